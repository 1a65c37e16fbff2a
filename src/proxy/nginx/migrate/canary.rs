//! The annotations of a canary, as variants of the route that it takes requests from.

use serde_json::{Value, json};

use super::user_annotations::{SettingsOrWhyNot, UserAnnotations};
use crate::model::{Route, ValidSpec};
use crate::proxy::nginx::annotations::DOMAIN;

/// A canary is a FunctionIngress of its own, and a variant is a field of the one that it takes requests from. So no
/// field of the canary's can take the place of these annotations.
pub fn read(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    if !annotations.is_true("canary") {
        // Such an annotation only gets a duplicate path past ingress-nginx's own webhook.
        if annotations.is_leaving_nginx {
            return Ok(Vec::new());
        }
        return Err("it does not make a canary, and no field does the same".into());
    }
    let variants = json!(as_variants(annotations.spec)?);
    Err(format!(
        "add variants: {variants} to the FunctionIngress with the same hosts and path, and delete this one"
    ))
}

/// The variants that do what a FunctionIngress with these annotations does, or why none do.
pub fn as_variants(spec: &ValidSpec) -> Result<Vec<Value>, String> {
    let route = only_route(spec)?;
    check_settings(spec)?;
    let weight = weight(spec)?;
    let Some(header) = canary_setting(spec, "by-header") else {
        return Ok(vec![by_weight(route, weight)]);
    };
    let value = canary_setting(spec, "by-header-value");
    if weight == 0 {
        return Ok(vec![by_header(route, header, value.unwrap_or("always"))]);
    }
    let Some(value) = value else {
        let why = "a header that says `never` exempts a request from the weight, and no variant can; \
                   set canary-by-header-value: always to do without that";
        return Err(why.into());
    };
    Ok(vec![
        by_header(route, header, value),
        by_weight(route, weight),
    ])
}

/// The canary's route, if a variant can say all that the FunctionIngress does.
fn only_route(spec: &ValidSpec) -> Result<&Route, String> {
    let [route @ Route { target: None, .. }] = &spec.routes[..] else {
        return Err("only a canary with one route and bypassGateway can become a variant".into());
    };
    let fits_in_a_variant = spec.parents.is_empty()
        && spec.redirect_from.is_empty()
        && route.policy.is_empty()
        && route.variants.is_empty();
    if !fits_in_a_variant {
        let why = "its parentRefs, redirectFrom, policy or variants would be lost in a variant; remove those first";
        return Err(why.into());
    }
    Ok(route)
}

/// Refuses the settings of a canary that no variant has.
fn check_settings(spec: &ValidSpec) -> Result<(), String> {
    for name in ["by-cookie", "by-header-pattern", "weight-total"] {
        let Some(value) = canary_setting(spec, name) else {
            continue;
        };
        let is_default = name == "weight-total" && value == "100";
        if !is_default {
            return Err(format!("no variant does what canary-{name} does"));
        }
    }
    Ok(())
}

fn weight(spec: &ValidSpec) -> Result<u8, String> {
    let Some(text) = canary_setting(spec, "weight") else {
        return Ok(0);
    };
    text.parse()
        .map_err(|_| format!("{text:?} is not a weight"))
}

/// The value of `canary-NAME`. ingress-nginx takes an empty value for none, and Helm's templates leave many.
fn canary_setting<'a>(spec: &'a ValidSpec, name: &str) -> Option<&'a str> {
    let value = spec
        .annotations
        .get(&format!("{DOMAIN}/canary-{name}"))?
        .trim();
    if value.is_empty() { None } else { Some(value) }
}

fn by_weight(route: &Route, weight: u8) -> Value {
    json!({"function": route.backend.service, "port": route.backend.port, "weight": weight})
}

fn by_header(route: &Route, name: &str, value: &str) -> Value {
    json!({"function": route.backend.service, "port": route.backend.port, "headers": {name: value}})
}
