//! Warns about what is valid in a spec, and is likely not what was meant.

use crate::api::function_ingress::{FunctionIngressSpec, VariantSpec};
use crate::model::{Route, ValidSpec, Warning, field_of};

/// The most warnings about all of a spec's policies together.
const MAX_ABOUT_POLICIES: usize = 5;

pub fn about(typed: &FunctionIngressSpec, valid: &ValidSpec) -> Vec<Warning> {
    let mut warnings = about_policies(typed);
    if typed.r#async == Some(true) {
        about_variants_of_async_route(None, &typed.variants, &mut warnings);
    }
    let listed_routes = typed.routes.as_deref().unwrap_or_default();
    for (index, route) in listed_routes.iter().enumerate() {
        if route.r#async == Some(true) {
            about_variants_of_async_route(Some(index), &route.variants, &mut warnings);
        }
    }
    for route in &valid.routes {
        if !route.methods.is_empty() {
            about_methods(route, valid, &mut warnings);
        }
        if let Some(above) = route.mount.before_parameter() {
            warnings.push(Warning::ParameterIsText {
                field: route.field(),
                above: above.into(),
            });
        }
    }
    warnings
}

fn about_policies(typed: &FunctionIngressSpec) -> Vec<Warning> {
    let routes = typed.routes.as_deref().unwrap_or_default();
    let policies = routes.iter().filter_map(|route| route.policy.as_ref());
    policies
        .chain(&typed.policy)
        .flat_map(|policy| policy.doubts())
        .take(MAX_ABOUT_POLICIES)
        .map(Warning::from)
        .collect()
}

/// A variant does not inherit `async` from its route, so this warns about the first that leaves it unset.
fn about_variants_of_async_route(
    route_index: Option<usize>,
    variants: &Option<Vec<VariantSpec>>,
    warnings: &mut Vec<Warning>,
) {
    let variants = variants.as_deref().unwrap_or_default();
    if let Some(index) = variants
        .iter()
        .position(|variant| variant.r#async.is_none())
    {
        warnings.push(Warning::VariantNotAsync {
            field: field_of(route_index),
            index,
        });
    }
}

/// Warns about what becomes of the methods that a route does not match.
fn about_methods(route: &Route, spec: &ValidSpec, warnings: &mut Vec<Warning>) {
    if let Some(other) = spec.routes.iter().find(|other| is_way_round(other, route)) {
        warnings.push(Warning::OtherMethodsGoRound {
            field: route.field(),
            mount: other.mount.clone(),
        });
    }
    if route.policy.needs_preflight() && !route.methods.iter().any(|method| method == "OPTIONS") {
        warnings.push(Warning::NoPreflight {
            field: route.field(),
        });
    }
}

/// Whether `other` covers the mount of `guarded` and leads to the same function, without all of its guards.
fn is_way_round(other: &Route, guarded: &Route) -> bool {
    other.mount.covers(&guarded.mount)
        && other.target == guarded.target
        && other.backend == guarded.backend
        && !guarded.policy.guards().is_subset(&other.policy.guards())
}
