//! The CRDs, and whether an operator is running.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::jiff::Timestamp;
use kube::{Api, Client};
use serde_json::Value;

use super::Findings;
use crate::api::function_ingress::APPLY;
use crate::api::json::{items, text, to_json};
use crate::api::{Capabilities, Key, Kind, crds};
use crate::cli::connection::Connection;
use crate::cli::deployments::{Deployed, Deployments};
use crate::cli::flags::SharedFlags;
use crate::cli::snapshot::api;

pub async fn check_crds(client: &Client, capabilities: &Capabilities, findings: &mut Findings) {
    if capabilities.missing(Kind::FunctionIngress).is_none() && !capabilities.has_status {
        return findings.problem(format_args!(
            "the FunctionIngress CRD is an old one, with no status and none of the newer fields; {APPLY}"
        ));
    }
    let installed = api(
        client,
        "apiextensions.k8s.io/v1",
        "customresourcedefinitions",
        None,
    );
    for ours in crds::all().map(to_json) {
        let Ok(live) = installed.get(text(&ours["metadata"]["name"])).await else {
            continue;
        };
        let (kind, version) = (
            text(&ours["spec"]["names"]["kind"]),
            &ours["spec"]["versions"][0],
        );
        let has = items(&live.data["spec"]["versions"])
            .iter()
            .find(|it| it["name"] == version["name"]);
        let schema = |version: &Value| version["schema"]["openAPIV3Schema"].clone();
        if let Some(lack) = first_lack(&schema(version), &has.map(schema).unwrap_or_default(), "") {
            let fix = if kind == Kind::FunctionIngress.name() {
                APPLY
            } else {
                crds::APPLY_ALL
            };
            findings.problem(format_args!(
                "the {kind} CRD is an old one, which {lack}; {fix}"
            ));
        }
    }
}

/// What our schema has at or below `path`, and the installed one does not.
fn first_lack(ours: &Value, installed: &Value, path: &str) -> Option<String> {
    if installed.is_null() && !path.is_empty() {
        return Some(format!("drops {}", path.trim_start_matches('.')));
    }
    let fields = ours["properties"].as_object().into_iter().flatten();
    let mut fields = fields.map(|(name, field)| {
        (
            field,
            &installed["properties"][name],
            format!("{path}.{name}"),
        )
    });
    (fields.find_map(|(ours, installed, path)| first_lack(ours, installed, &path)))
        .or_else(|| {
            first_lack(
                ours.get("items")?,
                &installed["items"],
                &format!("{path}[]"),
            )
        })
        .or_else(|| {
            let is_other = ours
                .get("default")
                .is_some_and(|default| *default != installed["default"]);
            is_other.then(|| format!("lacks the default for {}", path.trim_start_matches('.')))
        })
}

pub struct Operators {
    /// Ours that are meant to run.
    pub deployed: Vec<Deployed>,
    pub is_running: bool,
}

pub async fn check_operators(
    connection: &Connection,
    shared: &SharedFlags,
    findings: &mut Findings,
) -> anyhow::Result<Operators> {
    let client = connection.client().await?;
    let Deployments { all, refusal } = connection.deployments(shared).await?.clone();
    if let Some(why) = refusal {
        findings.note(format_args!(
            "not checked: whether openfaas/ingress-operator runs in another namespace ({why})"
        ));
    }
    let (mut ours, theirs): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|deployed| deployed.is_ours);
    for key in theirs
        .iter()
        .filter(|deployed| deployed.is_scaled_up)
        .map(|deployed| &deployed.key)
    {
        let (namespace, name) = (key.namespace(), key.name());
        findings.problem(format_args!(
            "openfaas/ingress-operator is still running as Deployment {key}, and the two would fight; \
             swap its image, or run `kubectl -n {namespace} scale deployment {name} --replicas=0`"
        ));
    }
    let namespace = shared.first_namespace()?;
    ours.retain(|deployed| {
        deployed.watches(&namespace) || shared.namespaces().is_ok_and(|it| it.watched.is_none())
    });
    let lease = shared.lease_key(client.default_namespace())?;
    let (holder, available) = (
        holder(client, &lease).await,
        ours.iter().find(|deployed| deployed.is_available),
    );
    // A Lease can be left from a time when the operator had one.
    let elects = shared.lease(client.default_namespace())?.is_some();
    let is_running =
        matches!(holder, Some(Ok(_))) || (available.is_some() && !(elects && holder.is_some()));
    match (holder, available.or(ours.first()).map(|deployed| &deployed.key)) {
        (Some(Ok(holder)), _) => findings.ok(format_args!("the operator is running: {holder} has Lease {lease}")),
        (_, Some(key)) if is_running => findings.ok(format_args!("the operator is running as Deployment {key}")),
        (holder, Some(key)) => findings.problem(format_args!(
            "no operator is running: {}. Routes are still served, but no change takes effect; start with \
             `kubectl -n {} describe deployment {}`",
            holder.and_then(Result::err).filter(|_| available.is_some()).unwrap_or(format!("Deployment {key} has no available pod")),
            key.namespace(),
            key.name()
        )),
        (Some(Err(why)), None) => findings.problem(format_args!(
            "no operator is running: {why}. Routes are still served, but no change takes effect; start it, or delete the Lease if it runs without one"
        )),
        (None, None) => findings.note("no Deployment or Lease of the operator was found, so only the statuses show whether it runs"),
    }
    ours.retain(|deployed| deployed.is_scaled_up);
    Ok(Operators {
        deployed: ours,
        is_running,
    })
}

/// Who leads, or why nobody does. `None` if no such Lease can be seen.
async fn holder(client: &Client, key: &Key) -> Option<Result<String, String>> {
    /// This machine's clock may be ahead of the operator's.
    const SKEW: i64 = 15;
    let spec = Api::<Lease>::namespaced(client.clone(), key.namespace())
        .get(key.name())
        .await
        .ok()?
        .spec?;
    let renewed = spec.renew_time?.0;
    let ends =
        renewed.as_second() + i64::from(spec.lease_duration_seconds.unwrap_or_default()) + SKEW;
    let holder = spec
        .holder_identity
        .filter(|holder| !holder.is_empty() && Timestamp::now().as_second() <= ends);
    Some(holder.ok_or_else(|| format!("nobody has renewed Lease {key} since {renewed:.0}")))
}
