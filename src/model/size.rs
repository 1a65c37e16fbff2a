//! How much a FunctionIngress's spec multiplies, counted from the spec as it is stored.
//!
//! These counts decide whether and when it is planned, so they cannot wait for it to be validated.

use serde_json::Value;

use crate::api::json::items;

/// Its routes, on every host, of every parent.
pub fn routes_in(spec: &Value) -> usize {
    let routes = items(&spec["routes"]).len() + usize::from(spec["function"].is_string());
    let hosts = 1 + items(&spec["aliases"]).len();
    let parents = items(&spec["parentRefs"]).len().max(1);
    let on_each_parent = routes.saturating_mul(hosts) + items(&spec["redirectFrom"]).len();
    on_each_parent.saturating_mul(parents)
}

/// The variants of all of its routes.
pub fn variants_in(spec: &Value) -> usize {
    let routes = items(&spec["routes"]).iter().chain([spec]);
    routes.map(|route| items(&route["variants"]).len()).sum()
}
