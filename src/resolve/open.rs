//! Which routes are being served without a kind of guard that their policy asks for.
//!
//! This goes by what the proxy would read off each object, so a guard that came from an annotation counts too.
//!
//! A *guard* is whatever decides who gets through, such as basic authentication, and a route that lacks one is *open*.
//! A *mount* is the part of a host that a route claims, such as the Prefix `/admin`. An object's *record* is the
//! annotation in which the operator notes what it wrote there.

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

/// The FunctionIngress's objects that forward requests without a kind of guard that is asked of them. They are
/// withdrawn unless the pass gives them that guard. `asked` is read from the stored spec, so that this works even when
/// the spec is invalid.
pub fn open(asked: &AskedOfRoutes, view: &View) -> Vec<UnguardedRoute> {
    // No route asks for a guard, so none can lack one.
    if asked.is_empty() {
        return Vec::new();
    }
    let mut routes = Vec::new();
    // An object that is being deleted needs no withdrawing. One that redirects lets nobody through, and its mounts must
    // not count as served below.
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

/// The mounts of one object that lack a guard, if any do, with the first missing guard for the status to name.
///
/// `served` has the mounts of all the FunctionIngress's objects. It shows which of the spec's routes are not served
/// yet, since a mount that the spec no longer has may be the old form of one of those.
fn unguarded_part(
    route: &ParsedObject,
    asked: &AskedOfRoutes,
    served: &BTreeSet<&Mount>,
    view: &View,
) -> Option<UnguardedRoute> {
    let in_force = guards::kinds_in_force(route, view);
    // An Ingress that was adopted may have no mounts in its record. The empty regex is no route's mount, so it is
    // judged as a mount that the spec no longer has.
    let unknown_mount = [Mount::Regex(String::new())];
    let mounts = if route.record.mounts.is_empty() {
        &unknown_mount[..]
    } else {
        &route.record.mounts
    };

    let mut unguarded_mounts = Vec::new();
    let mut first_missing = None;
    for mount in mounts {
        // The functions are needed only for a mount that the spec no longer has. After an edit from `/old` to `/new`,
        // the object for `/old` needs the guards of the route that has the same function.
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

/// Says so if writing `wanted` would take a guard away from the requests of a route that cannot be served. The caller
/// then leaves the objects as they are.
///
/// Say that an edit moves basic authentication from `/` to a new route at `/admin`, which the proxy cannot serve.
/// Requests for `/admin` still go to `/`. So `/` may be edited meanwhile, but not so that it loses that guard.
pub fn would_open(spec: &ValidSpec, wanted: &Wanted, view: &View) -> Option<Consequence> {
    // In both cases a shorter mount gets the requests. A location is lost to methods if another FunctionIngress holds
    // it, but matches only some methods there.
    let unserved = BTreeSet::from_iter(wanted.unsupported.iter().chain(&wanted.lost_to_methods));
    if unserved.is_empty() || !asks_for_guards(spec) {
        return None;
    }
    let tables = tables_as_served(wanted, view);
    for &location in &unserved {
        // Without a route in the spec, nothing asks for a guard at this location.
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

/// Whether any route's policy has a guard. If none has, there is no need to build routing tables.
fn asks_for_guards(spec: &ValidSpec) -> bool {
    spec.routes
        .iter()
        .any(|route| !route.policy.guards().is_empty())
}

/// The routing tables that the FunctionIngress's objects make now, before anything is written. They say which object
/// gets the requests of an unserved route. `wanted` only helps to tell which proxy reads each object.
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

/// The spec's route with this mount, ignoring letter case. On a proxy that ignores case, the location of a route at
/// `/Admin` has the mount `/admin`.
fn route_at<'a>(mount: &Mount, spec: &'a ValidSpec) -> Option<&'a Route> {
    let mount = mount.in_lower_case();
    spec.routes
        .iter()
        .find(|route| route.mount.in_lower_case() == mount)
}

/// A kind of guard that the edit would take from `longer`'s requests: `longer` asks for it and `serving` has it now,
/// but `shorter` no longer asks for it. `serving` is the object that serves `shorter`, and gets those requests.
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

/// Whether a mount cannot be served either, on the same host and class or Gateway as `beside`. Its edit is then not
/// written, so it keeps its guards. Both spellings are tried, as a location is in lower case only on a proxy that
/// ignores case.
fn is_unserved_too(mount: &Mount, beside: &Location, unserved: &BTreeSet<&Location>) -> bool {
    unserved.contains(&beside.with_mount(mount.clone()))
        || unserved.contains(&beside.with_mount(mount.in_lower_case()))
}

/// The names of the functions that an object's mount may lead to. They link a mount that the spec no longer has to the
/// route that has replaced it, whose guards it then needs.
///
/// A route that bypasses the gateway names its function as a Service, and any other does so in its rewrite, as in
/// `/function/api/$1`. The rewrite is in a different place for each proxy, so all the places are searched as text. This
/// can give too many names, such as `gateway`. One matters only if a route of the spec has that function.
fn functions_at(mount: &Mount, route: &ParsedObject, view: &View) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    // Each proxy has its own key for a rewrite, and a user's may be in a snippet, so every annotation is searched.
    for value in route.object.meta.annotations.values() {
        add_functions_in(value, &mut names);
    }
    // All of an Ingress's paths count, whereas an HTTPRoute's rules are narrowed to this mount's.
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
    // The rewrite may be in an object of the proxy's own that the route refers to, such as Traefik's Middleware.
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

/// Adds each name that follows `function/` in a text: `api` for `/function/api.staging/$1`.
///
/// No slash is asked for before `function/`, so that `/async-function/api`, which queues a call to the same function,
/// is found too. The namespace after the dot is dropped, because the spec's functions are compared without theirs.
/// Where no name follows, as in `/function/$1`, the empty name is added.
fn add_functions_in(text: &str, names: &mut BTreeSet<String>) {
    for rest in text.split("function/").skip(1) {
        if let Some(name) = rest.split(ends_name).next() {
            names.insert(name.into());
        }
    }
}

/// Whether a character cannot be part of a function's name, such as a slash, a quote, or the dot before a namespace.
fn ends_name(character: char) -> bool {
    !character.is_ascii_alphanumeric() && !"-_".contains(character)
}
