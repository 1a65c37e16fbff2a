//! Which routes are being served without a kind of guard that their policy asks for.
//!
//! It goes by what the proxy would read off each object, so a guard that came from an annotation counts too.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use crate::api::json::to_json;
use crate::api::{IngressBackend, Object};
use crate::cluster::View;
use crate::model::{AskedOfRoutes, Consequence, Mount, Support, UnguardedRoute, ValidSpec, Wanted};
use crate::served::{LoadedRoute, ParsedObject, Tables, guards};

pub fn open(asked: &AskedOfRoutes, view: &View) -> Vec<UnguardedRoute> {
    let own = view
        .own
        .iter()
        .filter(|object| !asked.is_empty() && !object.meta.terminating);
    let routes: Vec<_> = own
        .map(|object| ParsedObject::of(object, view.profiles()))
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
            let in_force = guards::kinds_in_force(route, view);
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
            Some(UnguardedRoute {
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
    let unserved = BTreeSet::from_iter(wanted.unsupported.iter().chain(&wanted.lost_to_methods));
    if unserved.is_empty()
        || spec
            .routes
            .iter()
            .all(|route| route.policy.guards().is_empty())
    {
        return None;
    }
    let proxies = super::proxies(wanted, view);
    let mut tables = Tables::default();
    let mut loaded = Vec::new();
    for object in &view.own {
        let parsed = ParsedObject::of(object, view.profiles());
        if parsed.forwards() {
            loaded.push(LoadedRoute::of(Arc::new(object.clone()), &parsed, &proxies));
        }
    }
    tables.add_places(&loaded);
    for route in &loaded {
        tables.insert(route);
    }
    let route_at = |mount: &Mount| {
        spec.routes
            .iter()
            .find(|route| route.mount.in_lower_case() == mount.in_lower_case())
    };
    for &at in &unserved {
        let Some(longer) = route_at(&at.mount) else {
            continue;
        };
        for entry in tables.catching(at) {
            let Some(shorter) = entry.mount.as_ref().and_then(route_at) else {
                continue;
            };
            let is_unserved_too = [shorter.mount.clone(), shorter.mount.in_lower_case()]
                .into_iter()
                .any(|mount| unserved.contains(&at.with_mount(mount)));
            let in_force =
                guards::kinds_in_force(&ParsedObject::of(&entry.object, view.profiles()), view);
            let dropped = &in_force - &shorter.policy.guards();
            if let Some(&guard) = longer.policy.guards().intersection(&dropped).next()
                && !is_unserved_too
            {
                return Some(Consequence::EditWouldOpen {
                    shorter: shorter.mount.clone(),
                    longer: longer.mount.clone(),
                    guard,
                });
            }
        }
    }
    None
}

/// The Services that a mount leads to, and the functions that its rewrite names.
fn functions_at(mount: &Mount, route: &ParsedObject, view: &View) -> BTreeSet<String> {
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
    let filters = view
        .own
        .iter()
        .filter(|object| needs.contains(&Support::Own(object.id())));
    texts.extend(
        filters
            .filter_map(Object::proxy_spec)
            .map(|spec| spec.to_string().into()),
    );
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
