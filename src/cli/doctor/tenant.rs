//! What someone can check who may use FunctionIngresses, and little else. They cannot see what the operator goes by, so
//! this goes by what it has reported.

use kube::Client;

use super::routes::Sources;
use super::{Findings, permissions};
use crate::api::json::{items, text};
use crate::api::{Kind, Object};
use crate::cli::flags::{DEFAULT_NAMESPACE, SharedFlags};
use crate::cli::snapshot::{Extent, NONE_FOUND, Snapshot};
use crate::cluster::Namespaces;
use crate::validate::validate;

/// The namespaces to check, if the caller is such a user. An operator writes Ingresses and statuses, and need not write
/// FunctionIngresses.
pub async fn namespaces(
    client: &Client,
    shared: &SharedFlags,
) -> anyhow::Result<Option<Namespaces>> {
    let may =
        async |verb, kind, namespace: &str| permissions::may(client, verb, kind, namespace).await;
    let (namespaces, first) = (shared.namespaces()?, shared.first_namespace()?);
    let is_team = namespaces
        .gateway
        .as_ref()
        .is_some_and(|gateway| *gateway != first);
    let is_user = may(
        if is_team { "list" } else { "create" },
        Kind::FunctionIngress,
        &first,
    )
    .await;
    // Where the gateway is, that may also be an operator that lacks the right to report, and has to be told so.
    let is_at_gateway = namespaces.gateway.as_deref().unwrap_or(DEFAULT_NAMESPACE) == first;
    let is_operator = async {
        may("create", Kind::Ingress, &first).await
            && (is_at_gateway || permissions::may_report(client, &first).await)
    };
    Ok((is_user && !is_operator.await).then_some(namespaces))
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
    let (mut sources, mut ready) = (Sources::default(), 0);
    for object in cluster.all(Kind::FunctionIngress) {
        let earlier = findings.problems;
        check_status(&object, findings);
        if let Ok(spec) = validate(&object, &shared.settings()) {
            sources.check(&spec, client, &cluster, findings).await;
        }
        ready += usize::from(findings.problems == earlier);
    }
    cluster
        .all(Kind::FunctionIngressSet)
        .for_each(|set| check_status(&set, findings));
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
        return findings.problem(format_args!(
            "{name}: the operator has not reported on its latest spec; if this lasts, ask whether it runs, and serves this namespace"
        ));
    }
    for condition in items(&status["conditions"])
        .iter()
        .filter(|condition| condition["status"] == "False")
    {
        findings.problem(format_args!(
            "{name}: {}: {}",
            text(&condition["reason"]),
            text(&condition["message"])
        ));
    }
}
