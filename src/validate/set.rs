//! Validates a FunctionIngressSet, its template, and the FunctionIngress that it would make for each function.

use std::collections::BTreeSet;

use serde_json::Value;

use super::error::{InField, Result, invalid};
use super::spec::validate;
use super::stored::{check_readable, deserialize};
use crate::api::Object;
use crate::api::function_ingress_set::{FunctionIngressSetSpec, PLACEHOLDER};
use crate::model::{Mistake, Problem, Settings, Team, ValidSet, ValidSpec, comparable};
use crate::values::{dns_label, dns_name, given};

/// Validates all of a set but its template's spec. `default_namespace` is the gateway's, where that is known.
pub fn set(
    object: &Object,
    settings: &Settings,
    default_namespace: Option<&str>,
) -> Result<ValidSet> {
    const NAMESPACE_FIELD: &str = "spec.functions.namespace";
    check_readable(object)?;
    let stored = object.set().unwrap_or(&Value::Null);
    let spec: FunctionIngressSetSpec = deserialize(stored)?;
    check_selector_fields(&stored["functions"])?;

    let functions = spec.functions.unwrap_or_default();
    let default_namespace = match Team::of(&object.key, settings) {
        Some(_) => Some(object.key.namespace()),
        None => default_namespace,
    };
    let Some(namespace) = given(&functions.namespace).or(default_namespace) else {
        return Err(invalid(NAMESPACE_FIELD, Mistake::NoFunctionNamespace));
    };
    let selector = functions.annotations.unwrap_or_default();
    let metadata = spec.template.metadata.unwrap_or_default();
    Ok(ValidSet {
        key: object.key.clone(),
        namespace: dns_label(namespace).or_invalid(NAMESPACE_FIELD)?,
        selector: selector
            .iter()
            .map(|(key, value)| (key.clone(), comparable(value).into()))
            .collect(),
        annotations: metadata.annotations.unwrap_or_default(),
        labels: metadata.labels.unwrap_or_default(),
        spec: stored["template"]["spec"].clone(),
    })
}

/// Refuses a misspelt field of `spec.functions`. If it were ignored, every function would be published.
fn check_selector_fields(functions: &Value) -> Result<()> {
    let Some(fields) = functions.as_object() else {
        return Ok(());
    };
    for field in fields.keys() {
        if field != "namespace" && field != "annotations" {
            let mistake = Mistake::UnknownSelector {
                field: field.clone(),
            };
            return Err(invalid("spec.functions", mistake));
        }
    }
    Ok(())
}

/// Checks that the template can be right for any function. It is tried on two, with the shortest names there are.
pub fn template(set: &ValidSet, settings: &Settings) -> Result<()> {
    check_left_to_set(set, "function", PLACEHOLDER)?;
    check_left_to_set(set, "functionNamespace", &set.namespace)?;
    let first = hosts_and_mounts(&validate_for(set, "a", settings)?);
    let second = hosts_and_mounts(&validate_for(set, "b", settings)?);
    if let Some(shared) = first.intersection(&second).next() {
        let mistake = Mistake::SamePlaceForAll {
            place: shared.clone(),
            placeholder: PLACEHOLDER,
        };
        return Err(invalid("spec.template.spec", mistake));
    }
    Ok(())
}

/// Checks that a field which the set fills in is blank in the template, or already says the same.
fn check_left_to_set(set: &ValidSet, field: &str, filled_in: &str) -> Result<()> {
    let typed = set.spec[field].as_str().unwrap_or_default().trim();
    if typed.is_empty() || typed == filled_in {
        return Ok(());
    }
    let field = format!("spec.template.spec.{field}");
    Err(invalid(&field, Mistake::FilledInBySet))
}

/// Each host and mount that a spec serves, written as one text.
fn hosts_and_mounts(spec: &ValidSpec) -> BTreeSet<String> {
    let mut served = BTreeSet::new();
    for route in spec.all_routes() {
        for host in spec.hosts_of(route) {
            served.insert(format!("{host}{}", route.mount));
        }
    }
    served
}

/// Checks that one function's FunctionIngress would be valid.
pub fn member(set: &ValidSet, function: &str, settings: &Settings) -> Result<()> {
    let key = ValidSet::key_for(&set.key, function);
    if dns_name(key.name()).is_err() {
        return Err(invalid("metadata.name", Mistake::MemberNameTooLong));
    }
    validate_for(set, function, settings)?;
    Ok(())
}

fn validate_for(set: &ValidSet, function: &str, settings: &Settings) -> Result<ValidSpec> {
    let valid = validate(&set.function_ingress(function), settings);
    valid.map_err(|problem| Problem::InTemplate(problem.into()))
}
