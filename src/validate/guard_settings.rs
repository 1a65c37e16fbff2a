//! Picks out all that decides who gets through, so that two versions of an object can be compared.

use serde_json::Value;

use super::stored::typed_guards;
use crate::api::Object;
use crate::api::json::{items, text};
use crate::policy::{Guarding, PolicyField};
use crate::served::{Profiles, Purpose, guards};

/// The guards of a spec as they were typed, whether or not they are valid.
#[derive(PartialEq)]
struct GuardSettings<'a> {
    /// The guards in `spec.policy`.
    top: Vec<(PolicyField, &'a Value)>,
    /// The routes whose guards may differ from those.
    routes: Vec<RouteGuardSettings<'a>>,
    annotations: Vec<(&'a str, &'a str)>,
}

#[derive(PartialEq)]
struct RouteGuardSettings<'a> {
    path: &'a Value,
    own: Vec<(PolicyField, &'a Value)>,
    inherits_policy: bool,
}

/// All that decides who gets through, in a FunctionIngress or in a set's template. An edit that changes it is urgent.
pub fn guard_settings(object: &Object, profiles: Profiles) -> impl PartialEq {
    let spec = match object.set() {
        Some(set) => &set["template"]["spec"],
        None => object.function_ingress().unwrap_or(&Value::Null),
    };
    let top = typed_guards(spec);
    let mut routes = Vec::new();
    for route in items(&spec["routes"]) {
        let own = typed_guards(route);
        let inherits_policy = route["inheritPolicy"].as_bool().unwrap_or(true);
        let drops_top_guards = !inherits_policy && !top.is_empty();
        if !own.is_empty() || drops_top_guards {
            routes.push(RouteGuardSettings {
                path: &route["path"],
                own,
                inherits_policy,
            });
        }
    }
    let mut annotations = annotations_for_routes(object);
    annotations.retain(|(key, value)| is_about_a_guard(key, value, profiles));
    GuardSettings {
        top,
        routes,
        annotations,
    }
}

/// A FunctionIngress's own annotations, or those in a set's template.
fn annotations_for_routes(object: &Object) -> Vec<(&str, &str)> {
    let mut annotations = Vec::new();
    let Some(set) = object.set() else {
        for (key, value) in &object.meta.annotations {
            annotations.push((key.as_str(), value.as_str()));
        }
        return annotations;
    };
    if let Some(in_template) = set["template"]["metadata"]["annotations"].as_object() {
        for (key, value) in in_template {
            annotations.push((key.as_str(), text(value)));
        }
    }
    annotations
}

/// Whether an annotation may switch a guard on, or is a setting of one, on any proxy.
fn is_about_a_guard(key: &str, value: &str, profiles: Profiles) -> bool {
    guards::on_any_proxy(profiles, key, value, Guarding::Maybe) != Guarding::No
        || profiles.purposes(key).any(is_setting_of_a_guard)
}

fn is_setting_of_a_guard(purpose: Purpose) -> bool {
    matches!(purpose, Purpose::PartOf(field) | Purpose::NameOf(field) if field.is_guard())
}
