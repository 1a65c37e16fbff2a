//! `doctor`: what is wrong, and how to fix it. It changes nothing.

mod access_review;
mod findings;
mod installation;
mod needs;
mod operators;
mod passwords;
mod permissions;
mod references;
mod routes;
mod serving;
mod tenant;
mod upgrade;
mod ways_round;

use kube::Client;

use self::findings::Findings;
use self::needs::Duties;
use self::operators::Operators;
use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::LiveRoutes;
use super::snapshot::{Extent, Snapshot};
use super::{beside, output};
use crate::api::{Key, Kind};
use crate::kube::{discovery, parse_version};
use crate::model::ValidSpec;
use crate::pipeline::in_memory;
use crate::values::dns_name;

pub use self::access_review::caller_may;

#[derive(clap::Args)]
#[command(after_help = "It only reads. Exits 1 if it finds a problem.

Examples:
  ingress-operator doctor
  ingress-operator doctor --service-account openfaas/ingress-operator
  ingress-operator doctor -A --target-version 1.22")]
pub struct DoctorArgs {
    /// Also report what an upgrade to this Kubernetes version would change
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    target_version: Option<semver::Version>,
    /// Check this ServiceAccount's permissions in place of your own
    #[arg(long, value_parser = account, value_name = "NAMESPACE/NAME")]
    service_account: Option<Key>,
}

fn account(typed: &str) -> anyhow::Result<Key> {
    let (namespace, name) = typed
        .split_once(['/', ':'])
        .ok_or(anyhow::anyhow!("write it as NAMESPACE/NAME"))?;
    Ok(Key::new(&dns_name(namespace)?, &dns_name(name)?))
}

pub async fn run(
    args: &DoctorArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let client = connection.client().await?;
    // A cluster that cannot be reached is an error, and not a list of findings.
    connection.served().await?;
    let mut findings = Findings::default();

    findings.section("Cluster");
    if let Some(version) = discovery::server_version(client).await {
        findings.ok(format_args!("Kubernetes {version}"));
    }
    let tenant = if args.service_account.is_none() {
        tenant::namespaces(client, shared).await?
    } else {
        None
    };
    match tenant {
        Some(namespaces) => {
            let snapshot = Snapshot::take(connection, shared, namespaces, tenant::EXTENT).await?;
            tenant::check(client, &snapshot, shared, &mut findings).await;
        }
        None => check_everything(args, shared, connection, &mut findings).await?,
    }
    findings.section(match findings.problems {
        0 => "No problems".into(),
        1 => "1 problem".into(),
        count => format!("{count} problems"),
    });
    output::print(&findings.text)?;
    Ok(findings.problems == 0)
}

async fn check_everything(
    args: &DoctorArgs,
    shared: &SharedFlags,
    connection: &Connection,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let namespaces = shared.namespaces()?;
    let settings = shared.settings();
    let client = connection.client().await?;
    let snapshot =
        Snapshot::take(connection, shared, namespaces.clone(), Extent::AllRoutes).await?;
    let capabilities = &snapshot.capabilities;
    installation::check_kinds(capabilities, &namespaces, findings);
    installation::check_crds(client, capabilities, findings).await;
    let operators = operators::check(connection, shared, findings).await?;

    let mut cluster = snapshot.cluster();
    let has_sets = shared.has_sets() || cluster.all(Kind::FunctionIngressSet).next().is_some();
    check_lists(&snapshot, has_sets, findings);
    let lease = shared.lease(client.default_namespace())?;
    let specs = routes::specs(&cluster, &settings);
    let duties = Duties {
        capabilities,
        namespaces: &namespaces,
        lease,
        has_sets,
        with_weights: needs::namespaces_with_weights(&specs),
    };
    permissions::check(client, &duties, args.service_account.as_ref(), findings).await;

    let reports = in_memory::settle(&mut cluster, &settings);
    routes::check(client, &cluster, &reports, &settings, findings).await;
    for (object, problem) in beside::problems(&cluster, &settings, true) {
        findings.problem(format_args!("{object}: {problem}"));
    }
    check_what_is_served(client, &snapshot, shared, &specs, &operators, findings).await;
    if let Some(target) = &args.target_version {
        let served = connection.served().await?;
        let deployed = &operators.deployed;
        upgrade::check(
            target,
            served,
            &mut cluster,
            &reports,
            shared,
            deployed,
            findings,
        );
    }
    Ok(())
}

async fn check_what_is_served(
    client: &Client,
    snapshot: &Snapshot,
    shared: &SharedFlags,
    specs: &[ValidSpec],
    operators: &Operators,
    findings: &mut Findings,
) {
    if let Ok(live) = LiveRoutes::of(snapshot, shared) {
        if snapshot.capabilities.has_status {
            serving::check_statuses(&live, operators.is_running, findings);
        }
        serving::check_endpoints(client, specs, &live, findings).await;
        serving::check_rivals(&live, findings);
        ways_round::check(specs, &live, findings);
    }
    for why in snapshot.gaps_in_routes() {
        findings.note(format_args!("not checked: {why}"));
    }
}

/// A list that fails for the caller most likely fails for the operator too, unless it is forbidden.
fn check_lists(snapshot: &Snapshot, has_sets: bool, findings: &mut Findings) {
    for failed in &snapshot.failed_lists {
        let kind = failed.kind();
        let why = &failed.why;
        if !failed.is_forbidden() {
            findings.problem(format_args!(
                "{why}, and they are needed for {}; check the API server's logs",
                kind.about().needed_for
            ));
        } else if kind != Kind::FunctionIngressSet || has_sets {
            findings.note(format_args!("not checked: {why}"));
        }
    }
}
