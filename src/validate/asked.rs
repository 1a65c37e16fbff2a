//! What a spec asks for, as far as that can be read however wrong the rest of it is.

use serde::Deserialize;
use serde_json::{Value, json};

use super::routes::{as_typed, place};
use crate::api::Object;
use crate::api::function_ingress::{self as crd, MAX_ALIASES, MAX_ROUTES};
use crate::api::json::{items, text};
use crate::model::{AskedOfRoute, AskedOfRoutes, Mount};
use crate::policy::{Field, Fields, Guarding, Policy, PolicySpec};
use crate::served::{Profiles, Purpose, guards};
use crate::values::Host;

/// The guards that each route asks for. A guard whose value is wrong, or whose name is in the wrong case, is asked for
/// all the same.
pub fn asked_guards(object: &Object) -> AskedOfRoutes {
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    let top = guards_in(stored);
    let of_routes = Fields::from_iter(items(&stored["routes"]).iter().flat_map(guards_in));
    if top.is_empty() && of_routes.is_empty() {
        return AskedOfRoutes::default();
    }
    let Some(spec) = readable_part(stored) else {
        let anywhere = AskedOfRoute {
            mount: None,
            function: String::new(),
            guards: &top | &of_routes,
        };
        return AskedOfRoutes {
            top,
            routes: vec![anywhere],
        };
    };
    let mut routes = Vec::new();
    for (index, typed, keeps_groups) in as_typed(&spec, &object.meta.annotations) {
        let mut guards = index
            .map(|index| guards_in(&stored["routes"][index]))
            .unwrap_or_default();
        if typed.inherit_policy != Some(false) {
            let replaced = index
                .map(|index| guards_of(&stored["routes"][index]))
                .unwrap_or_default();
            guards.extend(
                top.iter()
                    .filter(|field| replaced.iter().all(|(own, _)| own != *field)),
            );
        }
        routes.push(AskedOfRoute {
            mount: place(&typed, keeps_groups).ok().map(|place| place.mount),
            function: typed
                .function
                .trim()
                .split('.')
                .next()
                .unwrap_or_default()
                .into(),
            guards,
        });
    }
    AskedOfRoutes { top, routes }
}

/// A guard that is set so as to let everyone in asks for nothing.
fn guards_in(holder: &Value) -> Fields {
    let mut guards = Fields::new();
    for (field, value) in guards_of(holder) {
        let alone = json!({field.name(): value});
        let policy = PolicySpec::deserialize(&alone)
            .ok()
            .and_then(|typed| Policy::parse(&typed, &alone).ok());
        if policy.is_none_or(|policy| policy.keeps_someone_out()) {
            guards.insert(field);
        }
    }
    guards
}

/// The hosts and the mounts that a FunctionIngress names.
pub fn asked_places(object: &Object) -> (Vec<Host>, Vec<Mount>) {
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    let (mut hosts, mut mounts) = (Vec::new(), Vec::new());
    let aliases = items(&stored["aliases"]).iter().take(MAX_ALIASES);
    let redirected = items(&stored["redirectFrom"]).iter().take(MAX_ALIASES);
    for typed in aliases.chain(redirected).chain([&stored["domain"]]) {
        hosts.extend(Host::parse(text(typed)).ok());
    }
    if !items(&stored["redirectFrom"]).is_empty() {
        mounts.push(Mount::Prefix(String::new()));
    }
    if items(&stored["routes"]).len() <= MAX_ROUTES
        && let Some(spec) = readable_part(stored)
    {
        for (_, typed, keeps_groups) in as_typed(&spec, &object.meta.annotations) {
            mounts.extend(place(&typed, keeps_groups).ok().map(|place| place.mount));
        }
    }
    (hosts, mounts)
}

/// All that decides who gets through, in a FunctionIngress or in a set's template. An edit that changes it is urgent.
pub fn guard_settings(object: &Object, profiles: Profiles) -> impl PartialEq {
    let (spec, annotations) = match object.set() {
        Some(set) => {
            let typed = set["template"]["metadata"]["annotations"]
                .as_object()
                .into_iter()
                .flatten();
            (
                &set["template"]["spec"],
                Vec::from_iter(typed.map(|(key, value)| (key, text(value)))),
            )
        }
        None => {
            let annotations = object
                .meta
                .annotations
                .iter()
                .map(|(key, value)| (key, &**value));
            (
                object.function_ingress().unwrap_or(&Value::Null),
                annotations.collect(),
            )
        }
    };
    let top = guards_of(spec);
    let mut of_routes = Vec::new();
    for route in items(&spec["routes"]) {
        let (own, stands_apart) = (guards_of(route), route["inheritPolicy"] == false);
        if !own.is_empty() || (stands_apart && !top.is_empty()) {
            of_routes.push((&route["path"], own, stands_apart));
        }
    }
    let is_about_a_guard = |(key, value): &(&String, &str)| {
        let is_setting = |purpose| matches!(purpose, Purpose::PartOf(field) | Purpose::NameOf(field) if field.is_guard());
        guards::on_any_proxy(profiles, key, value, Guarding::Maybe) != Guarding::No
            || profiles.purposes(key).any(is_setting)
    };
    (
        top,
        of_routes,
        Vec::from_iter(annotations.into_iter().filter(is_about_a_guard)),
    )
}

/// The guards in the policy of a spec or a route, each with its value as it was typed.
fn guards_of(holder: &Value) -> Vec<(Field, &Value)> {
    let mut guards = Vec::new();
    for (name, value) in holder["policy"].as_object().into_iter().flatten() {
        let field = Field::ALL
            .into_iter()
            .find(|field| name.eq_ignore_ascii_case(field.name()));
        if let Some(field) = field
            && field.is_guard()
        {
            guards.push((field, value));
        }
    }
    guards
}

/// The spec without the fields in which the CRD lets through what cannot be read.
fn readable_part(stored: &Value) -> Option<crd::FunctionIngressSpec> {
    fn strip(route: &mut Value) {
        if let Some(fields) = route.as_object_mut() {
            fields.retain(|name, _| !["policy", "port", "variants"].contains(&name.as_str()));
        }
    }
    let mut readable = stored.clone();
    strip(&mut readable);
    for route in readable
        .get_mut("routes")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        strip(route);
    }
    crd::FunctionIngressSpec::deserialize(readable).ok()
}
