//! Validates a whole FunctionIngress. The first mistake that is met is the one that is reported.

use serde_json::Value;

use super::error::{InField, Result, invalid};
use super::newer_fields::has_newer_fields;
use super::stored::{check_readable, deserialize};
use super::{doubts, hosts, limits, metadata, parents, routes, tls};
use crate::api::function_ingress::FunctionIngressSpec;
use crate::api::{Labels, Object, annotation};
use crate::model::{Mistake, Parent, Settings, Team, ValidSpec};
use crate::values::{Host, duration, given};

pub fn validate(object: &Object, settings: &Settings) -> Result<ValidSpec> {
    check_readable(object)?;
    let stored = object.function_ingress().unwrap_or(&Value::Null);
    let typed: FunctionIngressSpec = deserialize(stored)?;
    let key = &object.key;
    let annotations = metadata::without_bookkeeping(&object.meta.annotations);
    let team = Team::of(key, settings);
    let mut warnings = Vec::new();

    let host = Host::parse(&typed.domain).or_invalid("spec.domain")?;
    let parents = parents::parse(&typed, key)?;
    let aliases = hosts::aliases(&typed, &host)?;
    let routes = routes::parse(&typed, stored, key, &annotations, settings, team.as_ref())?;
    let redirect_from = hosts::redirect_from(&typed, &host, &aliases)?;
    let tls = tls::parse(&typed, key, &host, &annotations, &mut warnings)?;
    let timeout_seconds = given(&typed.timeout).map(timeout_seconds).transpose()?;

    let mut valid = ValidSpec {
        key: key.clone(),
        team,
        host,
        aliases,
        redirect_route: routes::redirect_route(&routes, &redirect_from),
        redirect_from,
        class: class(&typed, &parents, &annotations, settings),
        overruled_class: overruled_class(&typed, &annotations),
        parents,
        routes,
        rewrite: typed.rewrite.unwrap_or(true),
        tls,
        timeout_seconds,
        cluster_domain: settings.cluster_domain.clone(),
        has_newer_fields: false,
        annotations,
        labels: metadata::without_bookkeeping(&object.meta.labels),
        warnings: Vec::new(),
    };
    limits::check(&valid)?;
    valid.has_newer_fields = has_newer_fields(&typed, &valid);
    warnings.extend(doubts::about(&typed, &valid));
    valid.warnings = warnings;
    Ok(valid)
}

/// The ingress class, or `None` if only HTTPRoutes are wanted. The user's own annotation wins over `ingressType` and
/// over the default.
fn class(
    typed: &FunctionIngressSpec,
    parents: &[Parent],
    annotations: &Labels,
    settings: &Settings,
) -> Option<String> {
    let ingress_type = given(&typed.ingress_type);
    if ingress_type.is_none() && !parents.is_empty() {
        return None;
    }
    let class = match annotations.get(annotation::CLASS) {
        Some(annotated) => annotated.trim(),
        None => ingress_type.unwrap_or(&settings.default_class),
    };
    Some(class.into())
}

/// The value of `ingressType`, if the user's own annotation wins over it.
fn overruled_class(typed: &FunctionIngressSpec, annotations: &Labels) -> Option<String> {
    if !annotations.contains_key(annotation::CLASS) {
        return None;
    }
    given(&typed.ingress_type).map(String::from)
}

/// Rounds a timeout up to whole seconds, which is what every controller can express.
fn timeout_seconds(typed: &str) -> Result<u64> {
    if let Ok(timeout) = duration::parse(typed)
        && let seconds @ 1..=86_400 = timeout.as_millis().div_ceil(1000)
    {
        return Ok(seconds as u64);
    }
    let mistake = Mistake::Timeout {
        typed: typed.to_string(),
    };
    Err(invalid("spec.timeout", mistake))
}
