//! A FunctionIngressSet as people type it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Result, check_readable, deserialize, invalid, validate};
use crate::api::Object;
use crate::api::function_ingress_set::{FunctionIngressSetSpec, PLACEHOLDER};
use crate::model::{Mistake, Problem, Settings, Team, ValidSet, ValidSpec, comparable};
use crate::values::{dns_label, dns_name, given};

/// All but the template's spec. `default_namespace` is the gateway's, where that is known.
pub fn set(
    object: &Object,
    settings: &Settings,
    default_namespace: Option<&str>,
) -> Result<ValidSet> {
    check_readable(object)?;
    let stored = object.set().unwrap_or(&Value::Null);
    let spec: FunctionIngressSetSpec = deserialize(stored)?;
    let mut fields = stored["functions"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys());
    if let Some(field) =
        fields.find(|field| !["namespace", "annotations"].contains(&field.as_str()))
    {
        let cause = Mistake::UnknownSelector {
            field: field.to_string(),
        };
        return Err(invalid("spec.functions", cause));
    }
    let functions = spec.functions.unwrap_or_default();
    let own = Team::of(&object.key, settings).map(|_| object.key.namespace());
    let namespace = given(&functions.namespace).or(own).or(default_namespace);
    let Some(namespace) = namespace else {
        return Err(invalid(
            "spec.functions.namespace",
            Mistake::NoFunctionNamespace,
        ));
    };
    let metadata = spec.template.metadata.unwrap_or_default();
    Ok(ValidSet {
        key: object.key.clone(),
        namespace: dns_label(namespace)
            .map_err(|cause| invalid("spec.functions.namespace", cause))?,
        selector: functions
            .annotations
            .iter()
            .flatten()
            .map(|(key, value)| (key.clone(), comparable(value).into()))
            .collect(),
        annotations: metadata.annotations.unwrap_or_default(),
        labels: metadata.labels.unwrap_or_default(),
        spec: stored["template"]["spec"].clone(),
    })
}

/// Whether the template can be right for any function. It is tried on two, with the shortest names there are.
pub fn template(set: &ValidSet, settings: &Settings) -> Result<()> {
    for (field, filled) in [
        ("function", PLACEHOLDER),
        ("functionNamespace", &set.namespace),
    ] {
        if set.spec[field]
            .as_str()
            .is_some_and(|typed| !["", filled].contains(&typed.trim()))
        {
            return Err(invalid(
                &format!("spec.template.spec.{field}"),
                Mistake::FilledInBySet,
            ));
        }
    }
    let places = |spec: &ValidSpec| -> BTreeSet<String> {
        let on_hosts = |route| {
            spec.hosts_of(route)
                .into_iter()
                .map(move |host| format!("{host}{}", route.mount))
        };
        spec.all_routes().flat_map(on_hosts).collect()
    };
    let [one, other] =
        ["a", "b"].map(|name| valid_for(set, name, settings).map(|spec| places(&spec)));
    match one?.intersection(&other?).next() {
        Some(place) => {
            let cause = Mistake::SamePlaceForAll {
                place: place.to_string(),
                placeholder: PLACEHOLDER,
            };
            Err(invalid("spec.template.spec", cause))
        }
        None => Ok(()),
    }
}

/// Whether one function's FunctionIngress would be valid.
pub fn member(set: &ValidSet, function: &str, settings: &Settings) -> Result<()> {
    let key = ValidSet::key_for(&set.key, function);
    if dns_name(key.name()).is_err() {
        return Err(invalid("metadata.name", Mistake::MemberNameTooLong));
    }
    valid_for(set, function, settings).map(drop)
}

fn valid_for(set: &ValidSet, function: &str, settings: &Settings) -> Result<ValidSpec> {
    let valid = validate(&set.function_ingress(function), settings);
    valid.map_err(|problem| Problem::InTemplate(problem.into()))
}
