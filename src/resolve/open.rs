//! Which routes are being served without a kind of guard that their policy asks for.
//!
//! It goes by what the proxy would read off each object, so a guard that came from an annotation counts too.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::middlewares;
use crate::api::json::to_json;
use crate::api::{IngressBackend, Kind, traefik};
use crate::cluster::{Lookup, View};
use crate::model::{
    AskedOfRoutes, Consequence, Location, Meaning, Mount, Open, Purpose, Sight, Support, ValidSpec,
    Wanted, acceptance,
};
use crate::policy::{Fields, Guards};

pub fn open(asked: &AskedOfRoutes, view: &View) -> Vec<Open> {
    let own = view
        .own
        .iter()
        .filter(|object| !asked.is_empty() && !object.meta.terminating);
    let routes: Vec<_> = own
        .map(|object| Meaning::of(object, view.profiles()))
        .filter(|it| !it.redirects())
        .collect();
    let served: BTreeSet<_> = routes
        .iter()
        .flat_map(|route| &route.record.mounts)
        .collect();
    // Of an Ingress that was adopted, the mount may not be known.
    let unknown = [Mount::Regex(String::new())];
    let open = routes
        .iter()
        .filter(|route| route.forwards())
        .filter_map(|route| {
            let in_force = in_force(route, view);
            let mounts = if route.record.mounts.is_empty() {
                &unknown[..]
            } else {
                &route.record.mounts
            };
            let lacks = |mount: &Mount| {
                let functions = LazyCell::new(|| functions_at(mount, route, view));
                let asked = asked.of(mount, &served, |function| functions.contains(function));
                Some((mount.clone(), *asked.difference(&in_force).next()?))
            };
            let (mounts, guards): (Vec<_>, Vec<_>) = mounts.iter().filter_map(lacks).unzip();
            Some(Open {
                guard: *guards.first()?,
                object: route.object.clone(),
                mounts,
            })
        });
    open.collect()
}

/// A route that cannot be served leaves its requests with the shorter mount that gets them now. That mount may be edited
/// meanwhile, unless it would lose a kind of guard that the longer route asks for. If it would, this says so.
pub fn would_open(spec: &ValidSpec, wanted: &Wanted, view: &View) -> Option<Consequence> {
    // All routes have the same hosts, so a place is an entry point and a mount.
    let place = |at: &Location| (at.entry_point.clone(), at.mount.in_lower_case());
    let unserved = BTreeSet::from_iter(
        wanted
            .unsupported
            .iter()
            .chain(&wanted.lost_to_methods)
            .map(place),
    );
    let own = view
        .own
        .iter()
        .filter(|_| !unserved.is_empty())
        .map(|object| Meaning::of(object, view.profiles()));
    let own = Vec::from_iter(own.filter(Meaning::forwards));
    let served = BTreeMap::from_iter(
        own.iter()
            .flat_map(|it| it.locations().into_iter().map(move |at| (place(&at), it))),
    );
    let route_at = |mount: &Mount| {
        spec.routes
            .iter()
            .find(|route| route.mount.in_lower_case() == *mount)
    };
    unserved.iter().find_map(|(entry_point, mount)| {
        let above = served
            .iter()
            .filter(|((on, above), _)| on == entry_point && above.covers(mount));
        let (at, object) = above
            .max_by_key(|((_, above), _)| above.rank())
            .filter(|(at, _)| !unserved.contains(at))?;
        let (longer, shorter) = (route_at(mount)?, route_at(&at.1)?);
        let dropped = &in_force(object, view) - &shorter.policy.guards();
        let guard = *longer.policy.guards().intersection(&dropped).next()?;
        Some(Consequence::EditWouldOpen {
            shorter: shorter.mount.clone(),
            longer: longer.mount.clone(),
            guard,
        })
    })
}

/// The Services that a mount leads to, and the functions that its rewrite names.
fn functions_at(mount: &Mount, route: &Meaning, view: &View) -> BTreeSet<String> {
    let (mut names, mut texts) = (
        BTreeSet::new(),
        Vec::from_iter(route.object.meta.annotations.values().cloned()),
    );
    for path in route
        .object
        .ingress()
        .into_iter()
        .flat_map(|spec| &spec.rules)
        .flat_map(|rule| &rule.paths)
    {
        if let IngressBackend::Service(backend) = &path.backend {
            names.insert(backend.service.clone());
        }
    }
    let rules = route
        .object
        .http_route()
        .into_iter()
        .flat_map(|spec| &spec.rules);
    for rule in rules.filter(|rule| mount.has_rule(rule)) {
        names.extend(rule.backend_refs.iter().map(|backend| backend.name.clone()));
        texts.push(
            to_json(Vec::from_iter(rule.all_filters()))
                .to_string()
                .into(),
        );
    }
    let needs = route.needs();
    let listed = view.own.iter().filter(|it| {
        it.kind == Kind::Middleware
            && needs.contains(&Support::Middleware(traefik::reference_to(&it.key)))
    });
    texts.extend(listed.map(|middleware| to_json(middleware.middleware()).to_string().into()));
    let after_root = texts
        .iter()
        .flat_map(|text| text.split("function/").skip(1));
    names.extend(
        after_root
            .filter_map(|rest| {
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c))
                    .next()
            })
            .map(String::from),
    );
    names
}

/// What cannot be looked at is taken to be as it was written. So is a Middleware that is missing, as Traefik then
/// serves nothing.
fn in_force(route: &Meaning, view: &View) -> Fields {
    let mut fields = Fields::new();
    for (key, value) in &route.object.meta.annotations {
        match route.proxy.and_then(|proxy| proxy.purpose_of(key)) {
            Some(Purpose::Policy(field)) if Purpose::Guard.guards(value) != Guards::No => {
                _ = fields.insert(field)
            }
            Some(script @ Purpose::Script(_))
                if route.record.annotations.contains(key)
                    && script.guards(value) == Guards::Yes =>
            {
                fields.extend(&route.record.guards)
            }
            _ => {}
        }
    }
    let mut listed = BTreeSet::new();
    for need in route.needs() {
        match need {
            Support::Middleware(name) => _ = listed.insert(name),
            Support::Attached((kind, name)) if kind == Kind::SecurityPolicy => {
                match view.get(kind, &route.object.key.sibling(&name)) {
                    Lookup::Found(policy) => {
                        fields.extend(acceptance::guards_of(&policy, route.object))
                    }
                    Lookup::Missing => {}
                    Lookup::Unknown(_) => fields.extend(&route.record.guards),
                }
            }
            Support::Attached(_)
            | Support::Service(_)
            | Support::ReferenceGrant(_)
            | Support::Shared(_) => {}
        }
    }
    let effect = middlewares::effect_of_all(&listed, view);
    fields.extend(
        route
            .record
            .guards
            .iter()
            .filter(|_| effect.sight != Sight::Seen),
    );
    fields.extend(effect.fields);
    fields
}
