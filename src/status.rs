//! The one place that settles a FunctionIngress's status.

use k8s_openapi::jiff::Timestamp;

use crate::capabilities::{Capabilities, Kind};
use crate::crd::{Condition, ResourceRef, Status};
use crate::model::Site;
use crate::object::{Object, condition, items, text};
use crate::outcome::{Outcome, Reason};
use crate::render::Rendered;
use crate::world::{Lookup, View};

const READY: &str = "Ready";
const CERTIFICATE_READY: &str = "CertificateReady";

/// What a plan found.
pub struct Report {
    /// The most pressing is the outcome.
    pub problems: Vec<Outcome>,
    pub warnings: Vec<String>,
    pub url: Option<String>,
    class: Option<String>,
    addresses: Vec<String>,
    /// `CertificateReady`'s status, reason and message.
    certificate: Option<[String; 3]>,
}

impl Report {
    pub fn new(site: Option<&Site>, rendered: Rendered, view: &View) -> Self {
        let Rendered { problems, warnings, url, class, addresses, .. } = rendered;
        Self { problems, warnings, url, class, addresses, certificate: site.and_then(|site| certificate(site, view)) }
    }

    pub fn outcome(&self) -> Outcome {
        Outcome::of(&self.problems)
    }
}

fn certificate(site: &Site, view: &View) -> Option<[String; 3]> {
    let key = site.key.sibling(site.secret()?);
    let pending = |message| Some(["Unknown".into(), "Pending".into(), message]);
    match view.get(Kind::Certificate, &key) {
        Lookup::Found(certificate) => match condition(&certificate.status, READY) {
            Some(ready)
                if ready["observedGeneration"].as_i64().is_none_or(|seen| seen >= certificate.meta.generation) =>
            {
                let reason = ready["reason"].as_str().unwrap_or(READY);
                Some([text(&ready["status"]), reason, text(&ready["message"])].map(String::from))
            }
            _ => pending(format!("cert-manager has not reported on Certificate {key} yet")),
        },
        Lookup::Missing if site.tls.as_ref()?.issuer.is_some() => {
            pending(format!("Certificate {key} does not exist yet"))
        }
        Lookup::Missing | Lookup::Unknown(_) => None,
    }
}

pub fn current(function_ingress: &Object) -> Status {
    serde::Deserialize::deserialize(&function_ingress.status).unwrap_or_default()
}

/// The outcome that a status holds.
pub fn outcome_in(status: &Status) -> Option<Outcome> {
    let ready = status.conditions.iter().flatten().find(|condition| condition.r#type == READY)?;
    let reason = Reason::ALL.into_iter().find(|reason| reason.to_string() == ready.reason)?;
    Some(reason.because(&ready.message))
}

/// The status once the writes are done and `owned` is what exists. It equals the old one unless something in it
/// has changed: a condition keeps its time for as long as it keeps its truth.
pub fn settle(
    function_ingress: &Object,
    report: &Report,
    owned: &[Object],
    capabilities: &Capabilities,
    now: Timestamp,
) -> Status {
    let old = current(function_ingress);
    let generation = Some(function_ingress.meta.generation);
    let outcome = report.outcome();
    let old_conditions = old.conditions.unwrap_or_default();
    let condition = |kind: &str, [status, reason, message]: [String; 3]| {
        let unchanged = old_conditions.iter().find(|old| old.r#type == kind && old.status == status);
        let last_transition_time =
            unchanged.map_or_else(|| format!("{now:.0}"), |old| old.last_transition_time.clone());
        Condition {
            r#type: kind.into(),
            status,
            reason,
            message,
            observed_generation: generation,
            last_transition_time,
        }
    };
    let is_ready = if outcome.reason == Reason::Reconciled { "True" } else { "False" };
    let mut conditions = vec![condition(READY, [is_ready.into(), outcome.reason.to_string(), outcome.message])];
    conditions.extend(report.certificate.clone().map(|mirrored| condition(CERTIFICATE_READY, mirrored)));
    conditions.extend(
        old_conditions.iter().filter(|old| ![READY, CERTIFICATE_READY].contains(&old.r#type.as_str())).cloned(),
    );

    let balancers = owned.iter().flat_map(|object| items(&object.status["loadBalancer"]["ingress"]));
    let mut addresses: Vec<String> = Vec::new();
    let published = balancers.filter_map(|entry| entry["ip"].as_str().or(entry["hostname"].as_str()));
    for address in report.addresses.iter().map(String::as_str).chain(published) {
        if !addresses.iter().any(|known| known == address) {
            addresses.push(address.into());
        }
    }
    let resource = |object: &Object| {
        let api_version = capabilities.api_version(object.kind)?.into();
        Some(ResourceRef { api_version, kind: object.kind.name().into(), name: object.key.name().into() })
    };
    let mut resources: Vec<_> = owned.iter().filter_map(resource).collect();
    resources.sort_by_key(|resource| resource.name != function_ingress.key.name());

    // While the last good objects serve, so does the URL that was theirs.
    let is_served = owned.iter().any(|object| matches!(object.kind, Kind::Ingress | Kind::HttpRoute));
    let is_written = outcome.reason != Reason::WriteFailed;
    Status {
        observed_generation: generation,
        url: report
            .url
            .clone()
            .filter(|_| is_written)
            .or(old.url.filter(|_| outcome.reason != Reason::Reconciled))
            .filter(|_| is_served),
        class: report.class.clone().or(old.class),
        addresses: (!addresses.is_empty()).then_some(addresses),
        resources: (!resources.is_empty()).then_some(resources),
        conditions: Some(conditions),
    }
}
