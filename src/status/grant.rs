//! A DomainGrant's status.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::conditions::{self, STALLED};
use super::words::{self, some_of};
use crate::api::Object;
use crate::api::domain_grant::DomainGrantStatus;
use crate::api::function_ingress::READY;
use crate::api::json::to_json;
use crate::model::{Grant, Outcome, Reason};
use crate::served::Profiles;

/// Makes the status of `object`, which `grant` was read from.
pub fn settle(object: &Object, grant: &Grant, profiles: Profiles, now: Timestamp) -> Value {
    let old: DomainGrantStatus =
        serde::Deserialize::deserialize(object.own_status()).unwrap_or_default();
    let outcome = outcome(grant, profiles);
    let ours = vec![
        (READY, Some(conditions::ready(outcome.clone()))),
        (STALLED, conditions::stalled(&outcome)),
    ];
    let generation = object.meta.generation;
    let conditions = conditions::settle(&old.conditions.unwrap_or_default(), ours, generation, now);
    to_json(DomainGrantStatus {
        observed_generation: Some(generation),
        namespaces: Some(some_of(&grant.namespaces, ",")),
        domains: Some(some_of(&grant.domains, ",")),
        conditions: Some(conditions),
    })
}

/// Gives what a grant's `Ready` condition says: its first mistake, or that it is in force.
pub fn outcome(grant: &Grant, profiles: Profiles) -> Outcome {
    if let Some(first) = grant.mistakes.first() {
        let others = match grant.mistakes.len() - 1 {
            0 => String::new(),
            more => format!(". There are {more} more mistakes"),
        };
        let message = format!(
            "{first}{others}. The other entries are in force, and until this is fixed its namespaces keep the \
             routes that they have"
        );
        return words::outcome(Reason::InvalidSpec, message);
    }
    for key in &grant.annotations {
        if !key.ends_with('*') && profiles.reroutes(key) {
            let message = format!(
                "spec.annotations: {key} can send requests to another host, path or function, so it cannot be \
                 granted; remove it. The other entries are in force"
            );
            return words::outcome(Reason::InvalidSpec, message);
        }
    }
    let message = if grant.namespaces.is_empty() {
        "It names no namespace, so it only keeps its domains out of wider grants"
    } else {
        "Every entry is in force"
    };
    words::outcome(Reason::Reconciled, message)
}
