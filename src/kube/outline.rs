//! The outer levels of a spec that is too large or too deep to read whole.
//!
//! On an object that we wrote, they show which fields were added by hand, so a patch can remove
//! those. On a FunctionIngress they show which routes ask for a guard, so that none is left open.

use serde_json::{Map, Value};

use crate::api::function_ingress::MAX_ROUTES;
use crate::api::{Kind, split};
use crate::policy::Field;

/// That reaches the fields of a Service's ports.
const LEVELS: usize = 3;
/// The most items that are kept of one map or list. No spec that we read has more fields.
const MAX_ITEMS: usize = 32;

pub fn of(kind: Kind, json: &str) -> Value {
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

/// A route's plain fields, and the keys of its policy. However many others it has, none that names
/// a field is left out.
fn of_route(json: &str) -> Value {
    let mut route = outer_levels(json, 1);
    let [policy] = split::fields(json, ["policy"]).unwrap_or(["null"]);
    if policy.starts_with('{') {
        let mut keys = outer_levels(policy, 1);
        // Text that is not well formed has no further keys.
        let _ = split::for_each_field(policy, |key, _| {
            if Field::ALL
                .iter()
                .any(|field| key.eq_ignore_ascii_case(field.name()))
            {
                keys[key] = Value::Bool(true);
            }
        });
        route["policy"] = keys;
    }
    route
}

/// A map or a list below these levels is empty.
fn outer_levels(json: &str, levels: usize) -> Value {
    let most = if levels == 0 { 0 } else { MAX_ITEMS };
    if json.starts_with('[') {
        let items = split::first_items(json, most).unwrap_or_default();
        return items
            .into_iter()
            .map(|item| outer_levels(item, levels - 1))
            .collect();
    }
    if !json.starts_with('{') {
        return serde_json::from_str(json).unwrap_or_default();
    }
    let mut fields = Map::new();
    let _ = split::for_each_field(json, |key, value| {
        if fields.len() < most {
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
        let spec = of(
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
