//! Checks that our operator is running, and that the incumbent is not.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::jiff::Timestamp;
use kube::{Api, Client};

use super::findings::Findings;
use crate::api::Key;
use crate::cli::connection::Connection;
use crate::cli::deployments::{DeployedOperator, Deployments};
use crate::cli::flags::SharedFlags;

/// How far this machine's clock may be ahead of the operator's.
const CLOCK_SKEW_SECONDS: i64 = 15;

/// What was found of our own operator.
pub struct Operators {
    /// The Deployments that are meant to run.
    pub deployed: Vec<DeployedOperator>,
    pub is_running: bool,
}

/// What the operator's Lease shows.
enum LeaseHolder {
    Leader { identity: String },
    Nobody { why: String },
}

pub async fn check(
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
    let namespace = shared.first_namespace()?;
    let checks_all_namespaces = shared
        .namespaces()
        .is_ok_and(|namespaces| namespaces.watched.is_none());
    let mut ours = Vec::new();
    for deployed in all {
        if !deployed.is_ours {
            check_incumbent(&deployed, findings);
        } else if deployed.watches(&namespace) || checks_all_namespaces {
            ours.push(deployed);
        }
    }
    let is_running = check_running(client, &ours, shared, findings).await?;
    ours.retain(|deployed| deployed.is_scaled_up);
    Ok(Operators {
        deployed: ours,
        is_running,
    })
}

fn check_incumbent(incumbent: &DeployedOperator, findings: &mut Findings) {
    if incumbent.is_scaled_up {
        let key = &incumbent.key;
        findings.problem(format_args!(
            "openfaas/ingress-operator is still running as Deployment {key}, and the two would fight; \
             swap its image, or run `kubectl -n {} scale deployment {} --replicas=0`",
            key.namespace(),
            key.name()
        ));
    }
}

/// Reports and returns whether an operator runs, going by its Lease and its Deployments.
async fn check_running(
    client: &Client,
    ours: &[DeployedOperator],
    shared: &SharedFlags,
    findings: &mut Findings,
) -> anyhow::Result<bool> {
    let lease = shared.lease_key(client.default_namespace())?;
    let holder = lease_holder(client, &lease).await;
    let elects_leader = shared.lease(client.default_namespace())?.is_some();
    let why_no_leader = match holder {
        Some(LeaseHolder::Leader { identity }) => {
            findings.ok(format_args!(
                "the operator is running: {identity} has Lease {lease}"
            ));
            return Ok(true);
        }
        Some(LeaseHolder::Nobody { why }) => Some(why),
        None => None,
    };

    if let Some(DeployedOperator { key, .. }) = ours.iter().find(|deployed| deployed.is_available) {
        // A Lease can be left from a time when the operator had one, so it counts only while leaders are elected.
        if elects_leader && let Some(why) = why_no_leader {
            report_stopped(key, &why, findings);
            return Ok(false);
        }
        findings.ok(format_args!("the operator is running as Deployment {key}"));
        return Ok(true);
    }
    if let Some(DeployedOperator { key, .. }) = ours.first() {
        report_stopped(
            key,
            &format!("Deployment {key} has no available pod"),
            findings,
        );
    } else if let Some(why) = why_no_leader {
        findings.problem(format_args!(
            "no operator is running: {why}. Routes are still served, but no change takes effect; start it, or \
             delete the Lease if it runs without one"
        ));
    } else {
        findings.note("no Deployment or Lease of the operator was found, so only the statuses show whether it runs");
    }
    Ok(false)
}

fn report_stopped(deployment: &Key, why: &str, findings: &mut Findings) {
    findings.problem(format_args!(
        "no operator is running: {why}. Routes are still served, but no change takes effect; start with \
         `kubectl -n {} describe deployment {}`",
        deployment.namespace(),
        deployment.name()
    ));
}

/// Reads who holds the Lease. Gives `None` if no such Lease can be seen.
async fn lease_holder(client: &Client, key: &Key) -> Option<LeaseHolder> {
    let leases = Api::<Lease>::namespaced(client.clone(), key.namespace());
    let spec = leases.get(key.name()).await.ok()?.spec?;
    let renewed = spec.renew_time?.0;
    let duration = i64::from(spec.lease_duration_seconds.unwrap_or_default());
    let expiry = renewed.as_second() + duration + CLOCK_SKEW_SECONDS;
    if let Some(identity) = spec.holder_identity
        && !identity.is_empty()
        && Timestamp::now().as_second() <= expiry
    {
        return Some(LeaseHolder::Leader { identity });
    }
    let why = format!("nobody has renewed Lease {key} since {renewed:.0}");
    Some(LeaseHolder::Nobody { why })
}
