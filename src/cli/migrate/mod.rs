//! `migrate`: the FunctionIngresses with fields in place of their proxy's annotations. It changes nothing.

mod canary;
mod convert;
mod inventory;
mod one;
mod relocation;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use self::inventory::Inventory;
use self::one::Migrated;
use self::relocation::Relocation;
use super::connection::Connection;
use super::flags::SharedFlags;
use super::output::{self, Format};
use super::rule;
use crate::api::function_ingress::ParentRef;
use crate::api::{Key, Kind};
use crate::model::{Reason, Report, Settings, record};
use crate::pipeline::in_memory;
use crate::values::dns_name;

#[derive(clap::Args)]
#[command(
    after_help = "It only reads. What it cannot carry over it names and leaves in place, and then it exits 1.
With -f, the Middlewares, IngressClasses and Gateways in the input stand for those in the cluster.

Examples:
  ingress-operator migrate -f api.yaml > api.new.yaml
  ingress-operator migrate --to-class traefik > moved.yaml && kubectl replace -f moved.yaml
  ingress-operator migrate --to-parent infra/edge"
)]
pub struct MigrateArgs {
    /// A YAML or JSON file, a directory of them, or - for stdin; may be repeated [default: the cluster's FunctionIngresses]
    #[arg(long, short, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// Also move them to this ingress class
    #[arg(long, value_parser = dns_name, conflicts_with = "to_parent", value_name = "CLASS")]
    to_class: Option<String>,
    /// Also move them to this Gateway
    #[arg(long, value_parser = rule::parent, value_name = "[NAMESPACE/]NAME[:LISTENER]")]
    to_parent: Option<ParentRef>,
    /// YAML documents, or one JSON List
    #[arg(
        long,
        short,
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "FORMAT"
    )]
    output: Format,
}

impl MigrateArgs {
    pub fn reads_cluster(&self) -> bool {
        self.filename.is_empty()
    }

    fn relocation(&self) -> Relocation<'_> {
        Relocation {
            class: self.to_class.as_deref(),
            parent: self.to_parent.as_ref(),
        }
    }
}

/// What has become of all the FunctionIngresses.
#[derive(Default)]
struct MigratedBatch {
    /// The FunctionIngresses to print.
    migrated: Vec<Migrated>,
    /// What the operator would say of each.
    reports: BTreeMap<Key, Report>,
    /// The sets whose templates have to be changed by hand.
    sets_to_change: BTreeSet<Key>,
    is_any_left_out: bool,
}

pub async fn run(
    args: &MigrateArgs,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let mut inventory = if args.reads_cluster() {
        Inventory::of_cluster(connection, shared).await?
    } else {
        Inventory::of_files(&args.filename, shared)?
    };
    let mut batch = migrate_all(&mut inventory, args.relocation(), &shared.settings());

    for set in &batch.sets_to_change {
        output::error(format_args!(
            "FunctionIngressSet {set} is left as it is; make the same change in its template"
        ));
    }
    let mut is_all_well = batch.sets_to_change.is_empty() && !batch.is_any_left_out;
    let mut manifests = Vec::new();
    for migrated in batch.migrated {
        let object = &migrated.object;
        let report = batch.reports.remove(&object.key).unwrap_or_default();
        for error in errors(&migrated, &report, args) {
            output::error(format_args!("{object}: {error}"));
            is_all_well = false;
        }
        for warning in warnings(&migrated, &report, args) {
            output::warning(format_args!("{object}: {warning}"));
        }
        manifests.push(inventory.manifest(migrated.object));
    }
    output::objects(&manifests, args.output)?;
    Ok(is_all_well)
}

/// Migrates the FunctionIngresses in turn. Each is tried out beside the others as they are by then.
fn migrate_all(
    inventory: &mut Inventory,
    relocation: Relocation,
    settings: &Settings,
) -> MigratedBatch {
    let cluster = &mut inventory.cluster;
    let mut batch = MigratedBatch {
        reports: in_memory::settle_as_accepted(cluster, settings),
        ..MigratedBatch::default()
    };
    for key in &inventory.function_ingresses {
        let Some(object) = cluster.get(Kind::FunctionIngress, key) else {
            continue;
        };
        // Only an unreadable object's outline could be printed, and applying that would lose the rest.
        if let Some(why) = object.why_unreadable() {
            output::error(format_args!("{why}, so it is left out"));
            batch.is_any_left_out = true;
            continue;
        }
        let migrated = one::migrate(
            &object,
            relocation,
            &inventory.uncached.filters,
            cluster,
            settings,
        );
        // A set would undo any edit to one of its FunctionIngresses.
        if let Some(set) = record::set_of(&object) {
            if migrated.object != object || !migrated.errors.is_empty() {
                batch.sets_to_change.insert(set);
            }
            trial::edit(&object, cluster);
            continue;
        }
        trial::edit(&migrated.object, cluster);
        batch.reports.extend(in_memory::settle(cluster, settings));
        batch.migrated.push(migrated);
    }
    canary::merge(&mut batch.migrated, relocation, cluster, settings);
    batch
        .reports
        .extend(in_memory::settle_as_accepted(cluster, settings));
    batch
}

/// Lists what is left as it was, and what the operator would refuse in the result.
fn errors(migrated: &Migrated, report: &Report, args: &MigrateArgs) -> Vec<String> {
    let mut errors = migrated.errors.clone();
    for problem in report.outcomes() {
        // Only a running cluster can accept a route, and a file need not hold its Gateway or its class.
        if problem.reason < Reason::BackendNotFound
            || (report.cannot_attach && args.reads_cluster())
        {
            errors.push(format!("the operator would say {problem}"));
        }
    }
    errors
}

fn warnings(migrated: &Migrated, report: &Report, args: &MigrateArgs) -> Vec<String> {
    let mut warnings = migrated.notes.clone();
    for warning in &report.warnings {
        // An annotation that is left in place has an error of its own already.
        let has_error = warning
            .annotation()
            .is_some_and(|key| migrated.annotations_left.contains(key));
        if !has_error {
            warnings.push(warning.text());
        }
    }
    if report.cannot_attach && !args.reads_cluster() {
        warnings.push(
            "it was not checked against its proxy; add the Gateway and its class, or the IngressClass, with -f".into(),
        );
    }
    warnings
}
