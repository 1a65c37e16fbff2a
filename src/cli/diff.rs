//! `diff`: what the operator would change in the cluster now, or once some files are applied.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::bail;
use clap::builder::styling::Style;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::live::LiveRoutes;
use super::output::{self, BOLD, GREEN, RED};
use super::snapshot::{self, Extent, Snapshot};
use super::unapplied::Unapplied;
use super::written::{self, ObjectMap, is_same};
use super::{beside, input, rivals};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::Cluster;
use crate::kube::encode;
use crate::model::{Reason, Report, Settings, record};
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
pub struct DiffArgs {
    /// A YAML or JSON file, a directory of them, or - for stdin, as if it were applied; may be repeated
    #[arg(long, short, value_name = "FILE")]
    filename: Vec<PathBuf>,
}

/// Prints the changes, and returns whether there are none.
pub async fn run(
    args: &DiffArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let has_files = !args.filename.is_empty();
    let settings = shared.settings();
    let mut namespaces = shared.namespaces()?;
    let manifests = input::read_all(&args.filename, &shared.home_namespace().await?)?;
    let files = Unapplied::from_manifests(manifests);
    shared.warn_of_unwatched(files.add_namespaces(&mut namespaces));
    warn_of_unused_grants(&files, &settings);

    let extent = if has_files {
        Extent::AllRoutes
    } else {
        Extent::Watched
    };
    let snapshot = Snapshot::take(connection, shared, namespaces, extent).await?;
    check_required_kinds(&snapshot.capabilities, connection).await?;
    let forecast = Forecast::new(&snapshot, files.clone(), &settings);
    if let Some(why) = snapshot.why_incomplete() {
        forecast.print_certain_refusals();
        bail!("{why}");
    }
    warn_of_failed_lists(&snapshot, shared);
    if forecast.cluster.roster.keys().next().is_none() {
        output::warning(snapshot::NONE_FOUND);
    }

    let mut text = String::new();
    for (key, report) in &forecast.reports {
        forecast.write_report(key, report, &mut text)?;
    }
    forecast.write_grants_and_sets(&settings, &mut text)?;
    if has_files && let Some(live) = LiveRoutes::for_rivals(&snapshot, shared, files) {
        forecast.write_rivals(&live, &mut text)?;
    }
    forecast.write_changes(&snapshot.capabilities, &mut text)?;
    output::print(&text)?;
    Ok(text.is_empty())
}

fn warn_of_unused_grants(files: &Unapplied, settings: &Settings) {
    let has_grants = files
        .objects()
        .any(|object| object.kind == Kind::DomainGrant);
    if has_grants && settings.gateway_namespace.is_none() {
        output::warning(beside::GRANTS_UNUSED);
    }
}

/// Fails unless the cluster serves Ingresses and FunctionIngresses. For the latter, the old CRD is enough.
async fn check_required_kinds(
    capabilities: &Capabilities,
    connection: &Connection,
) -> anyhow::Result<()> {
    if let Some(why) = capabilities.why_missing(Kind::FunctionIngress)
        && !connection.served().await?.old_crd
    {
        bail!(why);
    }
    if let Some(why) = capabilities.why_missing(Kind::Ingress) {
        bail!(why);
    }
    Ok(())
}

fn warn_of_failed_lists(snapshot: &Snapshot, shared: &SharedFlags) {
    for failed in &snapshot.failed_lists {
        if failed.kind() != Kind::FunctionIngressSet || shared.has_sets() {
            output::warning(format_args!(
                "{}; an operator that can read them may do otherwise",
                failed.why
            ));
        }
    }
}

/// What comes of applying the files and running the operator, all in memory.
///
/// The `write_` methods add what is news to the command's result, and print any other problem as a warning.
struct Forecast {
    /// The objects that the operator looks after, as they are stored now.
    before: ObjectMap,
    /// The cluster once the operator has done all that it would.
    cluster: Cluster,
    /// The objects of our own kinds that are in the files.
    applied: BTreeSet<Key>,
    reports: BTreeMap<Key, Report>,
}

impl Forecast {
    fn new(snapshot: &Snapshot, mut files: Unapplied, settings: &Settings) -> Self {
        let mut cluster = snapshot.cluster();
        let mut before = written::all(&cluster);
        // A Certificate that the operator would take over has no owner yet, so `written::all` leaves it out.
        for certificate in cluster.all(Kind::Certificate) {
            written::insert(&mut before, certificate);
        }
        files.merge_with_stored(snapshot);
        let applied = files.apply(&mut cluster);
        let reports = in_memory::settle_as_accepted(&mut cluster, settings);
        Self {
            before,
            cluster,
            applied,
            reports,
        }
    }

    /// Prints the refusals that hold although the snapshot is incomplete. A team may be able to read its grants and
    /// nothing else, and that is enough to tell that a spec is invalid or not allowed.
    fn print_certain_refusals(&self) {
        for (key, report) in &self.reports {
            if !self.applied.contains(key) || report.is_grant_in_doubt() {
                continue;
            }
            let outcome = report.outcome();
            if matches!(outcome.reason, Reason::InvalidSpec | Reason::NotAllowed) {
                output::error(format_args!(
                    "FunctionIngress {key} would not be Ready: {outcome}"
                ));
            }
        }
    }

    /// Whether a FunctionIngress is in the files, or a set would make it once they are applied.
    fn comes_from_files(&self, key: &Key) -> bool {
        self.applied.contains(key) || (!self.applied.is_empty() && self.is_newly_made_by_set(key))
    }

    fn is_newly_made_by_set(&self, key: &Key) -> bool {
        let Some(object) = self.cluster.get(Kind::FunctionIngress, key) else {
            return false;
        };
        // Only the API server gives an object a UID.
        object.meta.uid.is_empty() && record::set_of(&object).is_some()
    }

    fn write_report(&self, key: &Key, report: &Report, text: &mut String) -> std::fmt::Result {
        let mut refusal = snapshot::new_refusal(&self.cluster, key, report);
        if let Some(refusal) = &refusal {
            writeln!(
                text,
                "{RED}! FunctionIngress {key} is Ready now, and would not be{RED:#}: {refusal}"
            )?;
        } else if self.comes_from_files(key)
            && (report.reason() < Reason::BackendNotFound || report.cannot_attach)
        {
            let outcome = report.outcome();
            writeln!(
                text,
                "{RED}! FunctionIngress {key} would not be Ready{RED:#}: {outcome}"
            )?;
            refusal = Some(outcome);
        }
        for problem in report.outcomes() {
            if Some(&problem) != refusal.as_ref() {
                output::warning(format_args!("FunctionIngress {key}: {problem}"));
            }
        }
        for warning in report.warning_texts() {
            output::warning(format_args!("FunctionIngress {key}: {warning}"));
        }
        Ok(())
    }

    fn write_grants_and_sets(&self, settings: &Settings, text: &mut String) -> std::fmt::Result {
        let has_all_functions = true;
        for (object, problem) in beside::problems(&self.cluster, settings, has_all_functions) {
            if self.applied.contains(&object.key) {
                writeln!(text, "{RED}! {object} would not be Ready{RED:#}: {problem}")?;
            } else {
                output::warning(format_args!("{object}: {problem}"));
            }
        }
        Ok(())
    }

    fn write_rivals(&self, live: &LiveRoutes, text: &mut String) -> std::fmt::Result {
        for rival in rivals::find(&self.applied, live) {
            if rival.is_certain {
                writeln!(text, "{RED}! {}{RED:#}", rival.message)?;
            } else {
                output::warning(rival.message);
            }
        }
        Ok(())
    }

    /// Adds a unified diff for each object that would be created, changed or deleted.
    fn write_changes(&self, capabilities: &Capabilities, text: &mut String) -> anyhow::Result<()> {
        let after = written::all(&self.cluster);
        for id in BTreeSet::from_iter(self.before.keys().chain(after.keys())) {
            let (key, kind) = id;
            let old = self.before.get(id);
            let new = self.cluster.get(*kind, key);
            if is_same(old, new.as_ref()) {
                continue;
            }
            let verb = match (old, &new) {
                (None, _) => "create",
                (_, None) => "delete",
                _ => "update",
            };
            let name = format!("{} {key}", kind.name());
            writeln!(
                text,
                "{BOLD}--- {name}{BOLD:#}\n{BOLD}+++ {name} ({verb}){BOLD:#}"
            )?;
            let api_version = capabilities.api_version(*kind);
            let old_yaml = as_yaml(old, api_version)?;
            let new_yaml = as_yaml(new.as_ref(), api_version)?;
            write_hunks(&old_yaml, &new_yaml, text)?;
        }
        Ok(())
    }
}

/// An object's manifest, which is empty if there is no object or its kind is not in use.
fn as_yaml(object: Option<&Object>, api_version: Option<&str>) -> anyhow::Result<String> {
    match (object, api_version) {
        (Some(object), Some(api_version)) => output::yaml(&encode(object, api_version)),
        _ => Ok(String::new()),
    }
}

fn write_hunks(old: &str, new: &str, text: &mut String) -> std::fmt::Result {
    // The patch's first two lines are a header that does not name the object.
    for line in diffy::create_patch(old, new).to_string().lines().skip(2) {
        let style = match line.chars().next() {
            Some('+') => GREEN,
            Some('-') => RED,
            _ => Style::new(),
        };
        writeln!(text, "{style}{line}{style:#}")?;
    }
    Ok(())
}
