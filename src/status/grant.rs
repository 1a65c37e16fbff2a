//! A DomainGrant's status.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::conditions::{self, some_of};
use super::words;
use crate::api::Object;
use crate::api::domain_grant::DomainGrantStatus;
use crate::api::function_ingress::READY;
use crate::api::json::to_json;
use crate::model::{Grant, Outcome, Reason};
use crate::served::Profiles;

pub fn settle(object: &Object, grant: &Grant, profiles: Profiles, now: Timestamp) -> Value {
    let old: DomainGrantStatus =
        serde::Deserialize::deserialize(object.own_status()).unwrap_or_default();
    let outcome = outcome(grant, profiles);
    let ready = vec![
        (READY, Some(conditions::ready(outcome.clone()))),
        conditions::stalled(Some(&outcome)),
    ];
    let generation = object.meta.generation;
    to_json(DomainGrantStatus {
        observed_generation: Some(generation),
        namespaces: Some(some_of(&grant.namespaces, ",")),
        domains: Some(some_of(&grant.domains, ",")),
        conditions: Some(conditions::settle(
            &old.conditions.unwrap_or_default(),
            ready,
            generation,
            now,
        )),
    })
}

pub fn outcome(grant: &Grant, profiles: Profiles) -> Outcome {
    if let Some(first) = grant.mistakes.first() {
        let others = match grant.mistakes.len() - 1 {
            0 => String::new(),
            more => format!(". There are {more} more mistakes"),
        };
        return words::outcome(
            Reason::InvalidSpec,
            format!(
                "{first}{others}. The other entries are in force, and until this is fixed its namespaces keep the routes that they have"
            ),
        );
    }
    if let Some(key) = grant
        .annotations
        .iter()
        .find(|key| !key.ends_with('*') && profiles.reroutes(key))
    {
        return words::outcome(
            Reason::InvalidSpec,
            format!(
                "spec.annotations: {key} can send requests to another host, path or function, so it cannot be granted; remove it. \
             The other entries are in force"
            ),
        );
    }
    words::outcome(
        Reason::Reconciled,
        match grant.namespaces.is_empty() {
            true => "It names no namespace, so it only keeps its domains out of wider grants",
            false => "Every entry is in force",
        },
    )
}
