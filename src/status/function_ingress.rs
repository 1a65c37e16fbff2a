//! A FunctionIngress's status.

use k8s_openapi::jiff::Timestamp;

use super::conditions::{self, ConditionState, STALLED};
use super::words::{self, some_of};
use crate::api::function_ingress::{
    EDITED, FunctionIngressStatus, READY, ResourceRef, SPEC_INTACT,
};
use crate::api::{Capabilities, Key, Object};
use crate::model::{CertificateState, DeployedFunctions, Outcome, Reason, Record, Report};
use crate::values::Host;

/// Reads the status that a FunctionIngress has now.
pub fn current(function_ingress: &Object) -> FunctionIngressStatus {
    serde::Deserialize::deserialize(function_ingress.own_status()).unwrap_or_default()
}

/// Reads the outcome in a status's `Ready` condition.
pub fn outcome_in(status: &FunctionIngressStatus) -> Option<Outcome> {
    let conditions = status.conditions.as_ref()?;
    let ready = conditions
        .iter()
        .find(|condition| condition.r#type == READY)?;
    let reason = Reason::ALL
        .into_iter()
        .find(|reason| reason.to_string() == ready.reason)?;
    Some(words::outcome(reason, &ready.message))
}

/// Makes the status once the writes are done and `owned` is what exists. It equals the old status unless something in
/// it has changed.
pub fn settle(
    function_ingress: &Object,
    report: &Report,
    owned: &[Object],
    capabilities: &Capabilities,
    now: Timestamp,
) -> FunctionIngressStatus {
    let old = current(function_ingress);
    let generation = function_ingress.meta.generation;
    let outcome = report.outcome();
    let ours = vec![
        (READY, Some(conditions::ready(outcome.clone()))),
        (STALLED, conditions::stalled(&outcome)),
        (
            "CertificateReady",
            report.certificate.as_ref().map(certificate_ready),
        ),
        (
            "FunctionsDeployed",
            report.functions.as_ref().map(functions_deployed),
        ),
        (SPEC_INTACT, spec_intact(report)),
    ];
    let conditions = conditions::settle(&old.conditions.unwrap_or_default(), ours, generation, now);
    FunctionIngressStatus {
        observed_generation: Some(generation),
        schema_version: old.schema_version,
        url: url(report, outcome.reason, old.url, owned),
        class: report.class.clone().or(old.class),
        addresses: unless_empty(addresses(report, owned)),
        resources: unless_empty(resources(function_ingress, owned, capabilities)),
        conditions: Some(conditions),
    }
}

fn certificate_ready((key, state): &(Key, CertificateState)) -> ConditionState {
    match state {
        CertificateState::Missing => {
            ConditionState::pending(format!("Certificate {key} does not exist yet"))
        }
        CertificateState::Pending => ConditionState::pending(format!(
            "cert-manager has not reported on Certificate {key} yet"
        )),
        CertificateState::Lacks { host, holder } => {
            let cause = match holder {
                Some(holder) => format!(
                    "FunctionIngress {holder} asks for it, for all who share the secret; if this lasts, fix what \
                     that one's status says"
                ),
                None => "If this lasts, check who owns the Certificate, or use another secretName"
                    .into(),
            };
            let message = format!("Certificate {key} does not cover {host}. {cause}");
            ConditionState::false_because("HostNotCovered", message)
        }
        CertificateState::Reported(ready) => {
            let reason = ready.reason.as_deref().unwrap_or(READY);
            ConditionState::new(&ready.status, reason, &ready.message)
        }
    }
}

fn functions_deployed(DeployedFunctions { missing, unseen }: &DeployedFunctions) -> ConditionState {
    if !missing.is_empty() {
        let names = some_of(missing, ", ");
        let message = format!("Not deployed: {names}; deploy it, or correct its name");
        return ConditionState::false_because("FunctionNotFound", message);
    }
    if !unseen.is_empty() {
        let names = some_of(unseen, ", ");
        let message =
            format!("Cannot tell for {names}; add its namespace to --function-namespaces");
        return ConditionState::unknown_because("NamespaceNotRead", message);
    }
    ConditionState::true_because("Deployed", "Every function is deployed")
}

/// Notes that an edit removed fields, and not an older CRD. `resolve/pruned.rs` reads this back after a restart.
fn spec_intact(report: &Report) -> Option<ConditionState> {
    if !report.has_dropped_fields_on_purpose || report.reason() != Reason::Unsupported {
        return None;
    }
    let message =
        "The fields that the last good objects were written from have been removed by an edit";
    Some(ConditionState::true_because(EDITED, message))
}

/// Chooses between the spec's URL and the one that the status gave before.
fn url(
    report: &Report,
    reason: Reason,
    old_url: Option<String>,
    owned: &[Object],
) -> Option<String> {
    if !owned.iter().any(|object| object.kind.is_route()) {
        return None;
    }
    if report.url.is_some() && reason != Reason::WriteFailed {
        return report.url.clone();
    }
    // While the last good objects serve, so does the URL that was theirs.
    let old_url = old_url?;
    if reason != Reason::Reconciled && owned.iter().any(|object| serves(object, &old_url)) {
        return Some(old_url);
    }
    None
}

/// Whether an object still has the host and mount of a URL that the status gave earlier.
fn serves(object: &Object, url: &str) -> bool {
    let address = match url.split_once("://") {
        Some((_scheme, address)) => address,
        None => url,
    };
    let (authority, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    let host = Host::stored(authority.split(':').next().unwrap_or_default());
    let path = path.trim_end_matches('/');
    let mounts = Record::of(object).unwrap_or_default().mounts;
    object.hosts().contains(&host)
        && mounts
            .iter()
            .any(|mount| mount.path().trim_end_matches('/') == path)
}

/// Lists the Gateways' addresses, and then those that controllers have published on the objects, each once.
fn addresses(report: &Report, owned: &[Object]) -> Vec<String> {
    let published = owned
        .iter()
        .filter_map(Object::reported)
        .flat_map(|status| status.addresses());
    let mut addresses = Vec::new();
    for address in report.addresses.iter().chain(published) {
        if !addresses.contains(address) {
            addresses.push(address.clone());
        }
    }
    addresses
}

/// Lists the objects, starting with those that have the FunctionIngress's own name.
fn resources(
    function_ingress: &Object,
    owned: &[Object],
    capabilities: &Capabilities,
) -> Vec<ResourceRef> {
    let mut resources = Vec::new();
    for object in owned {
        if let Some(api_version) = capabilities.api_version(object.kind) {
            resources.push(ResourceRef {
                api_version: api_version.into(),
                kind: object.kind.name().into(),
                name: object.key.name().into(),
            });
        }
    }
    resources.sort_by_key(|resource| resource.name != function_ingress.key.name());
    resources
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    if items.is_empty() { None } else { Some(items) }
}
