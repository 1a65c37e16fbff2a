//! `doctor`: what is wrong, and how to fix it. It changes nothing.

mod installation;
mod passwords;
mod permissions;
mod routes;
mod serving;
mod tenant;
mod upgrade;

use std::fmt::{Display, Write};

use clap::builder::styling::Style;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::Live;
use super::output::{self, BOLD, GREEN, RED, YELLOW};
use super::snapshot::{Extent, Snapshot};
use super::{beside, rivals};
use crate::api::{Key, Kind};
use crate::kube::{discovery, parse_version};
use crate::pipeline::in_memory;
use crate::proxy;
use crate::values::dns_name;

pub use self::permissions::may;
#[derive(clap::Args)]
#[command(after_help = "It only reads. Exits 1 if it finds a problem.

Examples:
  ingress-operator doctor
  ingress-operator doctor --service-account openfaas/ingress-operator
  ingress-operator doctor -A --target-version 1.22")]
pub struct Args {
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

#[derive(Default)]
struct Findings {
    text: String,
    problems: usize,
}

impl Findings {
    fn section(&mut self, title: impl Display) {
        let gap = if self.text.is_empty() { "" } else { "\n" };
        let _ = writeln!(self.text, "{gap}{BOLD}{title}{BOLD:#}");
    }

    fn line(&mut self, style: Style, label: &str, finding: impl Display) {
        let _ = writeln!(self.text, "  {style}{label:7}{style:#}  {finding}");
    }

    fn ok(&mut self, finding: impl Display) {
        self.line(GREEN, "ok", finding);
    }

    fn note(&mut self, finding: impl Display) {
        self.line(YELLOW, "note", finding);
    }

    fn problem(&mut self, cause_and_fix: impl Display) {
        self.problems += 1;
        self.line(RED, "problem", cause_and_fix);
    }
}

pub async fn run(
    args: &Args,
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
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let (namespaces, settings) = (shared.namespaces()?, shared.settings());
    let client = connection.client().await?;
    let snapshot =
        Snapshot::take(connection, shared, namespaces.clone(), Extent::AllRoutes).await?;
    let capabilities = &snapshot.capabilities;
    let has_teams = namespaces.gateway.is_some();
    let is_shown = |kind: &Kind| {
        *kind != Kind::Service
            && !kind.is_second_of_its_name()
            && (has_teams || !kind.is_for_teams())
    };
    for kind in proxy::kinds().iter().copied().filter(is_shown) {
        match (capabilities.api_version(kind), capabilities.missing(kind)) {
            (Some(version), _) => findings.ok(format_args!("{} as {version}", kind.name())),
            (_, Some(why)) if kind.is_required() || kind == Kind::DomainGrant => {
                findings.problem(why)
            }
            _ => findings.ok(format_args!(
                "no {}, which is needed only for {}",
                kind.name(),
                kind.about().needed_for
            )),
        }
    }
    installation::check_crds(client, capabilities, findings).await;
    let operators = installation::check_operators(connection, shared, findings).await?;

    let mut cluster = snapshot.cluster();
    let has_sets = shared.has_sets() || cluster.all(Kind::FunctionIngressSet).next().is_some();
    check_lists(&snapshot, has_sets, findings);
    let lease = shared.lease(client.default_namespace())?;
    let specs = routes::specs(&cluster, &settings);
    let with_weights = specs.iter().filter(|spec| {
        spec.team.is_none() && !spec.parents.is_empty() && spec.gateway_share().is_some()
    });
    let with_weights = with_weights
        .map(|spec| spec.key.namespace().into())
        .collect();
    let duties = permissions::Duties {
        capabilities,
        namespaces: &namespaces,
        lease,
        has_sets,
        with_weights,
    };
    permissions::check(client, &duties, args.service_account.as_ref(), findings).await;

    let reports = in_memory::settle(&mut cluster, &settings);
    routes::check(client, &cluster, &reports, &settings, findings).await;
    for (object, problem) in beside::problems(&cluster, &settings, true) {
        findings.problem(format_args!("{object}: {problem}"));
    }
    if let Ok(live) = Live::of(&snapshot, shared) {
        if capabilities.has_status {
            serving::check_statuses(&live, operators.is_running, findings);
        }
        serving::check_endpoints(client, &specs, &live, findings).await;
        for rival in rivals::of(live.reports.keys(), &live) {
            if rival.is_certain {
                findings.problem(rival.message)
            } else {
                findings.note(rival.message)
            }
        }
        serving::check_ways_round(&specs, &live, findings);
    }
    for why in snapshot.gaps_in_routes() {
        findings.note(format_args!("not checked: {why}"));
    }
    if let Some(target) = &args.target_version {
        upgrade::check(
            target,
            connection.served().await?,
            &mut cluster,
            &reports,
            shared,
            &operators.deployed,
            findings,
        );
    }
    Ok(())
}

/// A list that fails for the caller most likely fails for the operator too, unless it is forbidden.
fn check_lists(snapshot: &Snapshot, has_sets: bool, findings: &mut Findings) {
    for failed in &snapshot.failed_lists {
        let (kind, why) = (failed.kind(), &failed.why);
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
