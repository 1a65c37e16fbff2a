//! `diff`: what the operator would change in the cluster now, or once some files are applied.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::bail;
use clap::builder::styling::Style;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::Live;
use super::output::{self, BOLD, GREEN, RED};
use super::snapshot::{self, Extent, Snapshot};
use super::unapplied::Unapplied;
use super::written::{self, Objects, is_same};
use super::{beside, input, rivals};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::Cluster;
use crate::kube::encode;
use crate::model::{Reason, Report, record};
use crate::pipeline::in_memory;

#[derive(clap::Args)]
#[command(
    after_help = "It only reads. A flag that you give counts in place of the running operator's, so you can try one out.
It also names each FunctionIngress that is Ready now and would not be, and each in the files that would be refused.
Exits 0 if nothing would change, 1 if something would, and 2 on trouble.

Examples:
  ingress-operator diff
  ingress-operator diff -f api.yaml
  ingress-operator diff -A --default-class traefik"
)]
pub struct Args {
    /// A YAML or JSON file, a directory of them, or - for stdin, as if it were applied; may be repeated
    #[arg(long, short, value_name = "FILE")]
    filename: Vec<PathBuf>,
}

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let (mut namespaces, settings) = (shared.namespaces()?, shared.settings());
    let files = input::read_all(&args.filename, &shared.home_namespace().await?)?;
    let mut files = Unapplied::of(files.into_iter().map(|found| found.object));
    shared.warn_of_unwatched(files.add_namespaces(&mut namespaces));
    if settings.gateway_namespace.is_none()
        && files
            .objects()
            .any(|object| object.kind == Kind::DomainGrant)
    {
        output::warning(
            "the DomainGrants do nothing, because --gateway-service names no namespace",
        );
    }
    let extent = if args.filename.is_empty() {
        Extent::Watched
    } else {
        Extent::AllRoutes
    };
    let snapshot = Snapshot::take(connection, shared, namespaces, extent).await?;
    let capabilities = &snapshot.capabilities;
    if let Some(why) = capabilities.missing(Kind::FunctionIngress)
        && !connection.served().await?.old_crd
    {
        bail!(why);
    }
    if let Some(why) = capabilities.missing(Kind::Ingress) {
        bail!(why);
    }
    let (mut cluster, given) = (snapshot.cluster(), files.clone());
    files.note(&snapshot);
    let mut before = written::all(&cluster);
    // A Certificate that is taken over is nobody's before.
    before.extend(
        cluster
            .all(Kind::Certificate)
            .map(|object| ((object.key.clone(), object.kind), object)),
    );
    let applied = files.apply(&mut cluster);
    let reports = in_memory::settle_as_accepted(&mut cluster, &settings);

    if let Some(why) = snapshot.why_incomplete() {
        // A team may be able to read its grants and nothing else, and that is enough for these.
        let sure = reports
            .iter()
            .filter(|(key, report)| applied.contains(key) && !report.is_grant_in_doubt());
        for (key, outcome) in sure.map(|(key, report)| (key, report.outcome())) {
            if matches!(outcome.reason, Reason::InvalidSpec | Reason::NotAllowed) {
                output::error(format_args!(
                    "FunctionIngress {key} would not be Ready: {outcome}"
                ));
            }
        }
        bail!("{why}");
    }
    for failed in &snapshot.failed_lists {
        if failed.kind() != Kind::FunctionIngressSet || shared.has_sets() {
            output::warning(format_args!(
                "{}; an operator that can read them may do otherwise",
                failed.why
            ));
        }
    }
    if cluster.roster.keys().next().is_none() {
        output::warning(snapshot::NONE_FOUND);
    }

    let mut text = String::new();
    for (key, report) in reports {
        let is_new =
            applied.contains(&key) || (!applied.is_empty() && is_made_by_set(&cluster, &key));
        tell(&key, report, is_new, &cluster, &mut text)?;
    }
    for (object, problem) in beside::problems(&cluster, &settings, true) {
        match applied.contains(&object.key) {
            true => writeln!(text, "{RED}! {object} would not be Ready{RED:#}: {problem}")?,
            false => output::warning(format_args!("{object}: {problem}")),
        }
    }
    let live = if args.filename.is_empty() {
        None
    } else {
        Live::for_rivals(&snapshot, shared, given)
    };
    for rival in live.iter().flat_map(|live| rivals::of(&applied, live)) {
        if rival.is_certain {
            writeln!(text, "{RED}! {}{RED:#}", rival.message)?
        } else {
            output::warning(rival.message)
        }
    }
    compare(before, &cluster, capabilities, &mut text)?;
    output::print(&text)?;
    Ok(text.is_empty())
}

/// Whether a set has made it in memory.
fn is_made_by_set(cluster: &Cluster, key: &Key) -> bool {
    cluster
        .get(Kind::FunctionIngress, key)
        .is_some_and(|it| it.meta.uid.is_empty() && record::set_of(&it).is_some())
}

/// A refusal that is news goes in the result. Any other problem is a warning.
fn tell(
    key: &Key,
    report: Report,
    is_new: bool,
    cluster: &Cluster,
    text: &mut String,
) -> std::fmt::Result {
    let mut refusal = snapshot::new_refusal(cluster, key, &report);
    if let Some(refusal) = &refusal {
        writeln!(
            text,
            "{RED}! FunctionIngress {key} is Ready now, and would not be{RED:#}: {refusal}"
        )?;
    } else if is_new && (report.reason() < Reason::BackendNotFound || report.cannot_attach) {
        let refusal = refusal.insert(report.outcome());
        writeln!(
            text,
            "{RED}! FunctionIngress {key} would not be Ready{RED:#}: {refusal}"
        )?;
    }
    let others = report
        .outcomes()
        .into_iter()
        .filter(|problem| Some(problem) != refusal.as_ref())
        .map(|problem| problem.to_string());
    others
        .chain(report.warning_texts())
        .for_each(|message| output::warning(format_args!("FunctionIngress {key}: {message}")));
    Ok(())
}

fn compare(
    mut before: Objects,
    cluster: &Cluster,
    capabilities: &Capabilities,
    text: &mut String,
) -> anyhow::Result<()> {
    let all: BTreeSet<_> = before
        .keys()
        .cloned()
        .chain(written::all(cluster).into_keys())
        .collect();
    for (key, kind) in all {
        let (old, new) = (before.remove(&(key.clone(), kind)), cluster.get(kind, &key));
        if is_same(old.as_ref(), new.as_ref()) {
            continue;
        }
        let verb = match (&old, &new) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "update",
        };
        let yaml = |object: Option<Object>| match object.zip(capabilities.api_version(kind)) {
            Some((object, version)) => output::yaml(&encode(&object, version)),
            None => Ok(String::new()),
        };
        let (old, new) = (yaml(old)?, yaml(new)?);
        let name = format!("{} {key}", kind.name());
        writeln!(
            text,
            "{BOLD}--- {name}{BOLD:#}\n{BOLD}+++ {name} ({verb}){BOLD:#}"
        )?;
        // The first two lines are a header like the one above.
        for line in diffy::create_patch(&old, &new).to_string().lines().skip(2) {
            let style = match line.chars().next() {
                Some('+') => GREEN,
                Some('-') => RED,
                _ => Style::new(),
            };
            writeln!(text, "{style}{line}{style:#}")?;
        }
    }
    Ok(())
}
