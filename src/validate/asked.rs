//! What a spec asks for, as far as that can be read however wrong the rest of it is.

use serde::Deserialize;
use serde_json::{Value, json};

use super::path::RoutePath;
use super::stored::typed_guards;
use super::typed_route::{TypedRoute, typed_routes};
use crate::api::Object;
use crate::api::function_ingress::{FunctionIngressSpec, MAX_ALIASES, MAX_ROUTES};
use crate::api::json::{items, text};
use crate::model::{AskedOfRoutes, Mount, RouteGuards};
use crate::policy::{Fields, Policy, PolicyField, PolicySpec};
use crate::values::Host;

/// The guards that each route asks for. A guard whose value is wrong, or whose name is in the wrong case, is asked for
/// all the same.
pub fn asked_guards(object: &Object) -> AskedOfRoutes {
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    let top = own_guards(stored);
    let of_any_route: Fields = items(&stored["routes"])
        .iter()
        .flat_map(own_guards)
        .collect();
    if top.is_empty() && of_any_route.is_empty() {
        return AskedOfRoutes::default();
    }
    let mut routes = Vec::new();
    if let Some(spec) = readable_part(stored) {
        for typed in typed_routes(&spec, &object.meta.annotations) {
            routes.push(asked_of_route(&typed, stored, &top));
        }
    } else {
        // The routes cannot be told apart, so one with no mount stands for them all.
        routes.push(RouteGuards {
            mount: None,
            function: String::new(),
            guards: &top | &of_any_route,
        });
    }
    AskedOfRoutes { top, routes }
}

/// The hosts and the mounts that a FunctionIngress names.
pub fn asked_hosts_and_mounts(object: &Object) -> (Vec<Host>, Vec<Mount>) {
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    (asked_hosts(stored), asked_mounts(object, stored))
}

fn asked_hosts(stored: &Value) -> Vec<Host> {
    let aliases = items(&stored["aliases"]).iter().take(MAX_ALIASES);
    let redirected = items(&stored["redirectFrom"]).iter().take(MAX_ALIASES);
    let mut hosts = Vec::new();
    for typed in aliases.chain(redirected).chain([&stored["domain"]]) {
        if let Ok(host) = Host::parse(text(typed)) {
            hosts.push(host);
        }
    }
    hosts
}

fn asked_mounts(object: &Object, stored: &Value) -> Vec<Mount> {
    let mut mounts = Vec::new();
    if !items(&stored["redirectFrom"]).is_empty() {
        mounts.push(Mount::Prefix(String::new()));
    }
    if items(&stored["routes"]).len() <= MAX_ROUTES
        && let Some(spec) = readable_part(stored)
    {
        let routes = typed_routes(&spec, &object.meta.annotations);
        mounts.extend(routes.iter().filter_map(valid_mount));
    }
    mounts
}

fn asked_of_route(typed: &TypedRoute, stored_spec: &Value, top: &Fields) -> RouteGuards {
    let stored_route = typed.stored_item(stored_spec);
    let mut guards = own_guards(stored_route);
    if typed.inherits_policy() {
        // A route's own field replaces the top-level one, even if it lets everyone in.
        let replaced = typed_guards(stored_route);
        for field in top {
            if !replaced.iter().any(|(own, _)| own == field) {
                guards.insert(*field);
            }
        }
    }
    let function = typed.spec.function.trim();
    let without_namespace = function.split('.').next().unwrap_or_default();
    RouteGuards {
        mount: valid_mount(typed),
        function: without_namespace.into(),
        guards,
    }
}

fn valid_mount(typed: &TypedRoute) -> Option<Mount> {
    let path = RoutePath::parse(&typed.spec, typed.keeps_groups).ok()?;
    Some(path.mount)
}

/// The guards that a stored spec or route asks for in its own policy. One that lets everyone in asks for nothing.
fn own_guards(spec_or_route: &Value) -> Fields {
    let mut guards = Fields::new();
    for (field, value) in typed_guards(spec_or_route) {
        if !lets_everyone_in(field, value) {
            guards.insert(field);
        }
    }
    guards
}

/// Whether this value of a guard is valid, and yet is not sure to refuse anyone.
fn lets_everyone_in(field: PolicyField, value: &Value) -> bool {
    let alone = json!({field.name(): value});
    let Ok(typed) = PolicySpec::deserialize(&alone) else {
        return false;
    };
    let Ok(policy) = Policy::parse(&typed, &alone) else {
        return false;
    };
    !policy.keeps_someone_out()
}

/// The spec without the fields in which the CRD lets through what cannot be read.
fn readable_part(stored: &Value) -> Option<FunctionIngressSpec> {
    let mut readable = stored.clone();
    remove_loose_fields(&mut readable);
    if let Some(Value::Array(routes)) = readable.get_mut("routes") {
        for route in routes {
            remove_loose_fields(route);
        }
    }
    FunctionIngressSpec::deserialize(readable).ok()
}

fn remove_loose_fields(spec_or_route: &mut Value) {
    if let Some(fields) = spec_or_route.as_object_mut() {
        fields.retain(|name, _| !["policy", "port", "variants"].contains(&name.as_str()));
    }
}
