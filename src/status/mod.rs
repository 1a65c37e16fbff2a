//! The one place that settles a status: here a FunctionIngress's.

mod conditions;
mod grant;
mod set;
mod words;

use k8s_openapi::jiff::Timestamp;

use self::conditions::Said;
use crate::api::function_ingress::{
    EDITED, FunctionIngressStatus, READY, ResourceRef, SPEC_INTACT,
};
use crate::api::{Capabilities, Key, Object};
use crate::model::{CertificateState, DeployedFunctions, Outcome, Reason, Record, Report};
use crate::values::Host;

pub use conditions::some_of;
pub use grant::{outcome as outcome_of_grant, settle as of_grant};
pub use set::settle as of_set;

fn functions(DeployedFunctions { missing, unseen }: &DeployedFunctions) -> Said {
    let (status, reason, message) = if !missing.is_empty() {
        (
            "False",
            "FunctionNotFound",
            format!(
                "Not deployed: {}; deploy it, or correct its name",
                some_of(missing, ", ")
            ),
        )
    } else if !unseen.is_empty() {
        let names = some_of(unseen, ", ");
        (
            "Unknown",
            "NamespaceNotRead",
            format!("Cannot tell for {names}; add its namespace to --function-namespaces"),
        )
    } else {
        ("True", "Deployed", "Every function is deployed".into())
    };
    [status.into(), reason.into(), message]
}

fn certificate((key, state): &(Key, CertificateState)) -> Said {
    let pending = |message| ["Unknown".into(), "Pending".into(), message];
    match state {
        CertificateState::Missing => pending(format!("Certificate {key} does not exist yet")),
        CertificateState::Pending => pending(format!(
            "cert-manager has not reported on Certificate {key} yet"
        )),
        CertificateState::Lacks { host, holder } => {
            let cause = match holder {
                Some(holder) => format!(
                    "FunctionIngress {holder} asks for it, for all who share the secret; if this lasts, fix what that one's status says"
                ),
                None => "If this lasts, check who owns the Certificate, or use another secretName"
                    .into(),
            };
            [
                "False".into(),
                "HostNotCovered".into(),
                format!("Certificate {key} does not cover {host}. {cause}"),
            ]
        }
        CertificateState::Reported(ready) => [
            ready.status.clone(),
            ready.reason.clone().unwrap_or_else(|| READY.into()),
            ready.message.clone(),
        ],
    }
}

/// `resolve/pruned.rs` reads this back after a restart.
fn spec_intact(report: &Report) -> Option<Said> {
    let is_needed = report.has_dropped_fields_on_purpose && report.reason() == Reason::Unsupported;
    let message =
        "The fields that the last good objects were written from have been removed by an edit";
    is_needed.then(|| ["True".into(), EDITED.into(), message.into()])
}

pub fn current(function_ingress: &Object) -> FunctionIngressStatus {
    serde::Deserialize::deserialize(function_ingress.own_status()).unwrap_or_default()
}

/// The outcome that a status holds.
pub fn outcome_in(status: &FunctionIngressStatus) -> Option<Outcome> {
    let ready = status
        .conditions
        .iter()
        .flatten()
        .find(|condition| condition.r#type == READY)?;
    let reason = Reason::ALL
        .into_iter()
        .find(|reason| reason.to_string() == ready.reason)?;
    Some(words::outcome(reason, &ready.message))
}

/// The status once the writes are done and `owned` is what exists. It equals the old one unless something in it
/// has changed.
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
    let said = vec![
        (READY, Some(conditions::ready(outcome.clone()))),
        conditions::stalled(Some(&outcome)),
        (
            "CertificateReady",
            report.certificate.as_ref().map(certificate),
        ),
        (
            "FunctionsDeployed",
            report.functions.as_ref().map(functions),
        ),
        (SPEC_INTACT, spec_intact(report)),
    ];
    let conditions = conditions::settle(&old.conditions.unwrap_or_default(), said, generation, now);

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
    let resource = |object: &Object| {
        let api_version = capabilities.api_version(object.kind)?.into();
        Some(ResourceRef {
            api_version,
            kind: object.kind.name().into(),
            name: object.key.name().into(),
        })
    };
    let mut resources: Vec<_> = owned.iter().filter_map(resource).collect();
    resources.sort_by_key(|resource| resource.name != function_ingress.key.name());

    // While the last good objects serve, so does the URL that was theirs.
    let is_served = owned.iter().any(|object| object.kind.is_route());
    let is_written = outcome.reason != Reason::WriteFailed;
    FunctionIngressStatus {
        observed_generation: Some(generation),
        schema_version: old.schema_version,
        url: report
            .url
            .clone()
            .filter(|_| is_written)
            .or(old.url.filter(|url| {
                outcome.reason != Reason::Reconciled && owned.iter().any(|it| serves(it, url))
            }))
            .filter(|_| is_served),
        class: report.class.clone().or(old.class),
        addresses: (!addresses.is_empty()).then_some(addresses),
        resources: (!resources.is_empty()).then_some(resources),
        conditions: Some(conditions),
    }
}

/// Whether an object still has the host and mount of a URL that the status gave earlier.
fn serves(object: &Object, url: &str) -> bool {
    let place = url.split_once("://").map_or(url, |(_, place)| place);
    let (authority, path) = place.split_at(place.find('/').unwrap_or(place.len()));
    let host = Host::stored(authority.split(':').next().unwrap_or_default());
    let mounts = Record::of(object).unwrap_or_default().mounts;
    object.hosts().contains(&host)
        && mounts
            .iter()
            .any(|mount| mount.path().trim_end_matches('/') == path.trim_end_matches('/'))
}
