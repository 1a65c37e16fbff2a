//! How much a FunctionIngress's spec multiplies, counted from the spec as it is stored.
//!
//! The counts decide whether and when a spec is planned, so they cannot wait for it to be validated.

use serde_json::Value;

use super::record;
use crate::api::Object;
use crate::api::json::items;

/// Counts a spec's routes, once for every host of every parent.
pub fn routes_in(spec: &Value) -> usize {
    let mut routes = items(&spec["routes"]).len();
    if spec["function"].is_string() {
        routes += 1;
    }
    let hosts = 1 + items(&spec["aliases"]).len();
    let parents = items(&spec["parentRefs"]).len().max(1);
    let on_each_parent = routes.saturating_mul(hosts) + items(&spec["redirectFrom"]).len();
    on_each_parent.saturating_mul(parents)
}

/// Counts the variants of all of a spec's routes, the top-level one included.
pub fn variants_in(spec: &Value) -> usize {
    let routes = items(&spec["routes"]).iter().chain([spec]);
    routes.map(|route| items(&route["variants"]).len()).sum()
}

/// What a FunctionIngress counts for against the limit on sets: its routes, and one more for each
/// KiB of text, which takes about as much memory as a route does.
pub fn against_set_limit(function_ingress: &Object) -> usize {
    let Some(spec) = function_ingress.function_ingress() else {
        return 0;
    };
    let routes = routes_in(spec);
    let meta = &function_ingress.meta;
    let mut bytes = spec.to_string().len();
    for (key, value) in meta.annotations.iter().chain(&meta.labels) {
        if key != record::ANNOTATION {
            // Each route can have a copy.
            bytes = bytes.saturating_add(routes.saturating_mul(key.len() + value.len()));
        }
    }
    routes.saturating_add(bytes / 1024)
}
