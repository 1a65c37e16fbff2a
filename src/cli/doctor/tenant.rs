//! The checks for a tenant: someone who may use FunctionIngresses, and little else. A tenant cannot see what the
//! operator goes by, so these checks go by what it has reported.

use kube::Client;

use super::access_review::{caller_may, may_write_status};
use super::findings::Findings;
use super::references::ReferenceChecker;
use crate::api::json::{items, text};
use crate::api::{Kind, Object};
use crate::cli::flags::{DEFAULT_NAMESPACE, SharedFlags};
use crate::cli::snapshot::{Extent, NONE_FOUND, Snapshot};
use crate::cluster::Namespaces;
use crate::validate::validate;

/// Gives the namespaces to check, if the caller is a tenant. An operator writes Ingresses and statuses, and need not
/// write FunctionIngresses.
pub async fn namespaces(
    client: &Client,
    shared: &SharedFlags,
) -> anyhow::Result<Option<Namespaces>> {
    let namespaces = shared.namespaces()?;
    let first = shared.first_namespace()?;
    let is_team = namespaces
        .gateway
        .as_ref()
        .is_some_and(|gateway| *gateway != first);
    let verb = if is_team { "list" } else { "create" };
    let is_user = caller_may(client, verb, Kind::FunctionIngress, &first).await;
    if is_user && !is_operator(client, &namespaces, &first).await {
        Ok(Some(namespaces))
    } else {
        Ok(None)
    }
}

async fn is_operator(client: &Client, namespaces: &Namespaces, namespace: &str) -> bool {
    if !caller_may(client, "create", Kind::Ingress, namespace).await {
        return false;
    }
    // Where the gateway is, the caller may be an operator that lacks the right to report, and has to be told so.
    let is_at_gateway = namespaces.gateway.as_deref().unwrap_or(DEFAULT_NAMESPACE) == namespace;
    is_at_gateway || may_write_status(client, namespace).await
}

/// What [`check`] needs of the cluster.
pub const EXTENT: Extent = Extent::Only(&[Kind::FunctionIngress, Kind::FunctionIngressSet]);

pub async fn check(
    client: &Client,
    snapshot: &Snapshot,
    shared: &SharedFlags,
    findings: &mut Findings,
) {
    let cluster = snapshot.cluster();
    findings.section("FunctionIngresses, as the operator reports them");
    for failed in &snapshot.failed_lists {
        if failed.kind().is_required() || !failed.is_forbidden() {
            findings.problem(&failed.why);
        }
    }
    let mut references = ReferenceChecker::default();
    let mut ready = 0;
    for object in cluster.all(Kind::FunctionIngress) {
        let problems_before = findings.problems;
        check_status(&object, findings);
        if let Ok(spec) = validate(&object, &shared.settings()) {
            references.check(&spec, client, &cluster, findings).await;
        }
        if findings.problems == problems_before {
            ready += 1;
        }
    }
    for set in cluster.all(Kind::FunctionIngressSet) {
        check_status(&set, findings);
    }
    match cluster.all(Kind::FunctionIngress).count() {
        0 => findings.note(NONE_FOUND),
        all if all == ready => findings.ok(format_args!("{ready} of {all} have no problem")),
        all => findings.note(format_args!("{ready} of {all} have no problem")),
    }
}

fn check_status(object: &Object, findings: &mut Findings) {
    let name = if object.kind == Kind::FunctionIngress {
        object.key.to_string()
    } else {
        object.to_string()
    };
    let status = object.own_status();
    if status["observedGeneration"] != object.meta.generation {
        findings.problem(format_args!(
            "{name}: the operator has not reported on its latest spec; if this lasts, ask whether it runs, and \
             serves this namespace"
        ));
        return;
    }
    for condition in items(&status["conditions"]) {
        if condition["status"] == "False" {
            let reason = text(&condition["reason"]);
            let message = text(&condition["message"]);
            findings.problem(format_args!("{name}: {reason}: {message}"));
        }
    }
}
