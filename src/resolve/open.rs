//! Which routes are being served without a kind of guard that their policy asks for.
//!
//! This goes by what the proxy would read off each object, so a guard that came from an annotation counts too.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::proxies::proxies;
use crate::api::json::to_json;
use crate::api::{IngressBackend, Object};
use crate::cluster::View;
use crate::model::{
    AskedOfRoutes, Consequence, Location, Mount, Route, Support, UnguardedRoute, ValidSpec, Wanted,
};
use crate::policy::PolicyField;
use crate::served::{LoadedRoute, ParsedObject, Tables, guards};

/// The FunctionIngress's objects that forward requests without a kind of guard that is asked of them.
pub fn open(asked: &AskedOfRoutes, view: &View) -> Vec<UnguardedRoute> {
    if asked.is_empty() {
        return Vec::new();
    }
    let mut routes = Vec::new();
    for object in view.own.iter().filter(|object| !object.meta.terminating) {
        let parsed = ParsedObject::of(object, view.profiles());
        if !parsed.redirects() {
            routes.push(parsed);
        }
    }
    let served = routes
        .iter()
        .flat_map(|route| &route.record.mounts)
        .collect();

    let mut unguarded = Vec::new();
    for route in &routes {
        if route.forwards()
            && let Some(part) = unguarded_part(route, asked, &served, view)
        {
            unguarded.push(part);
        }
    }
    unguarded
}

/// The mounts of one object that lack a guard, if any do. `served` has the mounts of all the FunctionIngress's objects.
fn unguarded_part(
    route: &ParsedObject,
    asked: &AskedOfRoutes,
    served: &BTreeSet<&Mount>,
    view: &View,
) -> Option<UnguardedRoute> {
    let in_force = guards::kinds_in_force(route, view);
    // The mount of an Ingress that was adopted may not be known.
    let unknown_mount = [Mount::Regex(String::new())];
    let mounts = if route.record.mounts.is_empty() {
        &unknown_mount[..]
    } else {
        &route.record.mounts
    };

    let mut unguarded_mounts = Vec::new();
    let mut first_missing = None;
    for mount in mounts {
        let functions = LazyCell::new(|| functions_at(mount, route, view));
        let needed = asked.guards_for(mount, served, |function| functions.contains(function));
        if let Some(&missing) = needed.difference(&in_force).next() {
            unguarded_mounts.push(mount.clone());
            first_missing.get_or_insert(missing);
        }
    }
    Some(UnguardedRoute {
        guard: first_missing?,
        object: route.object.clone(),
        mounts: unguarded_mounts,
    })
}

/// Says so if writing `wanted` would take a guard away from the requests of a route that cannot be served.
///
/// Such a route leaves its requests with the shorter mount that gets them now. That mount may be edited meanwhile,
/// unless it would lose a kind of guard that the longer route asks for.
pub fn would_open(spec: &ValidSpec, wanted: &Wanted, view: &View) -> Option<Consequence> {
    let unserved = BTreeSet::from_iter(wanted.unsupported.iter().chain(&wanted.lost_to_methods));
    if unserved.is_empty() || !asks_for_guards(spec) {
        return None;
    }
    let tables = tables_as_served(wanted, view);
    for &location in &unserved {
        let Some(longer) = route_at(&location.mount, spec) else {
            continue;
        };
        for entry in tables.catching(location) {
            if let Some(mount) = &entry.mount
                && let Some(shorter) = route_at(mount, spec)
                && let Some(guard) = dropped_guard(&entry.object, shorter, longer, view)
                && !is_unserved_too(&shorter.mount, location, &unserved)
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

fn asks_for_guards(spec: &ValidSpec) -> bool {
    spec.routes
        .iter()
        .any(|route| !route.policy.guards().is_empty())
}

/// The routing tables that the FunctionIngress's objects make now, before anything is written.
fn tables_as_served(wanted: &Wanted, view: &View) -> Tables {
    let proxies = proxies(wanted, view);
    let mut routes = Vec::new();
    for object in &view.own {
        let parsed = ParsedObject::of(object, view.profiles());
        if parsed.forwards() {
            routes.push(LoadedRoute::of(Arc::new(object.clone()), &parsed, &proxies));
        }
    }
    let mut tables = Tables::default();
    tables.add_listeners(&routes);
    for route in &routes {
        tables.insert(route);
    }
    tables
}

/// The spec's route with this mount, in any case.
fn route_at<'a>(mount: &Mount, spec: &'a ValidSpec) -> Option<&'a Route> {
    let mount = mount.in_lower_case();
    spec.routes
        .iter()
        .find(|route| route.mount.in_lower_case() == mount)
}

/// A kind of guard that `longer` asks for and that `serving` has now, but that `shorter` no longer asks for. `serving`
/// is the object that serves `shorter`.
fn dropped_guard(
    serving: &Object,
    shorter: &Route,
    longer: &Route,
    view: &View,
) -> Option<PolicyField> {
    let in_force = guards::kinds_in_force(&ParsedObject::of(serving, view.profiles()), view);
    let dropped = &in_force - &shorter.policy.guards();
    longer
        .policy
        .guards()
        .intersection(&dropped)
        .next()
        .copied()
}

/// Whether a mount cannot be served either, on the host and entry point of `beside`. Its edit is then not written.
fn is_unserved_too(mount: &Mount, beside: &Location, unserved: &BTreeSet<&Location>) -> bool {
    unserved.contains(&beside.with_mount(mount.clone()))
        || unserved.contains(&beside.with_mount(mount.in_lower_case()))
}

/// The Services that a mount leads to, and the functions that its rewrite names.
///
/// The rewrite may be in an annotation, in a rule's filters or in an object of the proxy's own, so all are searched.
fn functions_at(mount: &Mount, route: &ParsedObject, view: &View) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for value in route.object.meta.annotations.values() {
        add_functions_in(value, &mut names);
    }
    if let Some(ingress) = route.object.ingress() {
        for path in ingress.rules.iter().flat_map(|rule| &rule.paths) {
            if let IngressBackend::Service(backend) = &path.backend {
                names.insert(backend.service.clone());
            }
        }
    }
    if let Some(http_route) = route.object.http_route() {
        for rule in http_route.rules.iter().filter(|rule| mount.has_rule(rule)) {
            for backend in &rule.backend_refs {
                names.insert(backend.name.clone());
            }
            let filters = to_json(Vec::from_iter(rule.all_filters()));
            add_functions_in(&filters.to_string(), &mut names);
        }
    }
    let needs = route.needs();
    for object in &view.own {
        if needs.contains(&Support::Own(object.id()))
            && let Some(spec) = object.proxy_spec()
        {
            add_functions_in(&spec.to_string(), &mut names);
        }
    }
    names
}

/// Adds each name that follows `function/` in a text, without its namespace.
fn add_functions_in(text: &str, names: &mut BTreeSet<String>) {
    for rest in text.split("function/").skip(1) {
        if let Some(name) = rest.split(ends_name).next() {
            names.insert(name.into());
        }
    }
}

fn ends_name(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"-_".contains(character)
}
