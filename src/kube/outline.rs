//! The outer levels of a spec that is too large or too deep to read whole.
//!
//! On an object that we wrote, they show which fields were added by hand, so a patch can remove
//! those. On a FunctionIngress they show which routes ask for a guard, so that none is left open.

use serde_json::{Map, Value};

use crate::api::function_ingress::MAX_ROUTES;
use crate::api::{Kind, split};
use crate::policy::PolicyField;

/// How many levels are kept. Three reach the fields of a Service's ports.
const LEVELS: usize = 3;
/// The most items that are kept of one map or list. No spec that we read has more fields.
const MAX_ITEMS: usize = 32;

/// The outline of a spec, from its JSON text.
pub fn of_spec(kind: Kind, json: &str) -> Value {
    if kind != Kind::FunctionIngress {
        return outer_levels(json, LEVELS);
    }
    let mut spec = of_route(json);
    let [routes] = split::fields(json, ["routes"]).unwrap_or(["null"]);
    let routes = split::first_items(routes, MAX_ROUTES).unwrap_or_default();
    if !routes.is_empty() {
        spec["routes"] = routes.into_iter().map(of_route).collect();
    }
    spec
}

/// A route's plain fields, and the keys of its policy.
fn of_route(json: &str) -> Value {
    let mut route = outer_levels(json, 1);
    let [policy] = split::fields(json, ["policy"]).unwrap_or(["null"]);
    if policy.starts_with('{') {
        route["policy"] = of_policy(policy);
    }
    route
}

/// A policy's keys. However many others it has, none that names a [`PolicyField`] is left out.
fn of_policy(json: &str) -> Value {
    let mut policy = outer_levels(json, 1);
    // Text that is not well formed has no further keys, so the error is of no use.
    let _ = split::for_each_field(json, |key, _| {
        if names_policy_field(&key) {
            policy[key] = Value::Bool(true);
        }
    });
    policy
}

fn names_policy_field(key: &str) -> bool {
    PolicyField::ALL
        .iter()
        .any(|field| key.eq_ignore_ascii_case(field.name()))
}

/// Reads this many levels of some JSON. A map or a list below them is empty.
fn outer_levels(json: &str, levels: usize) -> Value {
    let max_items = if levels == 0 { 0 } else { MAX_ITEMS };
    if json.starts_with('[') {
        let items = split::first_items(json, max_items).unwrap_or_default();
        return items
            .into_iter()
            .map(|item| outer_levels(item, levels - 1))
            .collect();
    }
    if !json.starts_with('{') {
        return serde_json::from_str(json).unwrap_or_default();
    }
    let mut fields = Map::new();
    // Of text that is not well formed, the fields before the error are kept.
    let _ = split::for_each_field(json, |key, value| {
        if fields.len() < max_items {
            fields.insert(key, outer_levels(value, levels - 1));
        }
    });
    fields.into()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_guard_is_kept_whatever_comes_before_it() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let others = String::from_iter((0..500).map(|n| format!(r#""a{n}": [1, 2], "#)));
        let policy = format!(r#"{{"a": {deep}, {others} "basicAuth": {{"secretName": "s"}}}}"#);
        let route = format!(r#"{{"path": "/a", "policy": {policy}}}"#);
        let spec = of_spec(
            Kind::FunctionIngress,
            &format!(r#"{{"policy": {policy}, "routes": [{{}}, {route}]}}"#),
        );
        for policy in [&spec["policy"], &spec["routes"][1]["policy"]] {
            assert_eq!(
                (&policy["basicAuth"], &policy["a"]),
                (&json!(true), &json!([]))
            );
            assert_eq!(policy.as_object().unwrap().len(), MAX_ITEMS + 1);
        }
        assert_eq!(spec["routes"][1]["path"], "/a");
    }
}
