//! What is valid in a spec, and is likely not what was meant.

use crate::api::function_ingress::{FunctionIngressSpec, VariantSpec};
use crate::model::{Route, ValidSpec, Warning, field_of};

/// Of all of a spec's policies together.
const MAX_ABOUT_POLICIES: usize = 5;

pub fn about(typed: &FunctionIngressSpec, valid: &ValidSpec) -> Vec<Warning> {
    let of_routes = typed
        .routes
        .iter()
        .flatten()
        .filter_map(|route| route.policy.as_ref());
    let about_policies = of_routes
        .chain(&typed.policy)
        .flat_map(|policy| policy.doubts());
    let mut warnings = Vec::from_iter(about_policies.take(MAX_ABOUT_POLICIES).map(Warning::from));

    warnings.extend(variant_not_async(None, typed.r#async, &typed.variants));
    for (index, route) in typed.routes.iter().flatten().enumerate() {
        warnings.extend(variant_not_async(
            Some(index),
            route.r#async,
            &route.variants,
        ));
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

fn variant_not_async(
    route: Option<usize>,
    is_async: Option<bool>,
    variants: &Option<Vec<VariantSpec>>,
) -> Option<Warning> {
    if is_async != Some(true) {
        return None;
    }
    let index = variants
        .iter()
        .flatten()
        .position(|variant| variant.r#async.is_none())?;
    Some(Warning::VariantNotAsync {
        field: field_of(route),
        index,
    })
}

fn about_methods(route: &Route, spec: &ValidSpec, warnings: &mut Vec<Warning>) {
    let is_way_round = |other: &&Route| {
        other.mount.covers(&route.mount)
            && (&other.target, &other.backend) == (&route.target, &route.backend)
            && !route.policy.guards().is_subset(&other.policy.guards())
    };
    if let Some(other) = spec.routes.iter().find(is_way_round) {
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
