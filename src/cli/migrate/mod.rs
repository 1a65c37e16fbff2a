//! `migrate`: the FunctionIngresses with fields in place of their proxy's annotations. It changes nothing.

mod canary;
mod convert;
mod one;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::bail;

use self::one::Migrated;
use super::connection::Connection;
use super::flags::SharedFlags;
use super::output::{self, Format};
use super::snapshot::{self, Extent, Snapshot};
use super::{files, rule};
use crate::api::function_ingress::{API_VERSION, ParentRef};
use crate::api::json::to_json;
use crate::api::{Key, Kind, KindRole, Object, Owner};
use crate::cluster::Cluster;
use crate::kube::encode;
use crate::model::{Reason, Report, Warning, record};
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
pub struct Args {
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

/// What there is to go by.
struct Found {
    cluster: Cluster,
    /// In the order in which to print them.
    function_ingresses: Vec<Key>,
    /// Those whose file gives no namespace.
    without_namespace: Vec<Key>,
    /// These two are not kept whole in `cluster`.
    filters: Vec<Object>,
    owners: BTreeMap<Key, Vec<Owner>>,
}

impl Args {
    fn moves(&self) -> bool {
        self.to_class.is_some() || self.to_parent.is_some()
    }
}

impl Args {
    pub fn reads_cluster(&self) -> bool {
        self.filename.is_empty()
    }
}

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    let settings = shared.settings();
    let mut found = find(args, shared, connection).await?;
    // Each is tried out beside the others as they are by then.
    let mut reports = in_memory::settle_as_accepted(&mut found.cluster, &settings);
    let (mut all, mut sets) = (Vec::new(), BTreeSet::new());
    let mut is_any_left_out = false;
    for key in found.function_ingresses.clone() {
        let Some(object) = found.cluster.get(Kind::FunctionIngress, &key) else {
            continue;
        };
        // Only its outline could be printed, and applying that would lose the rest.
        if let Some(why) = object.why_unreadable() {
            output::error(format_args!("{why}, so it is left out"));
            is_any_left_out = true;
            continue;
        }
        let migrated = one::migrate(&object, args, &mut found, &settings);
        // The set would undo any edit.
        if let Some(set) = record::set_of(&object) {
            sets.extend((migrated.object != object || !migrated.errors.is_empty()).then_some(set));
            one::edit(&object, &mut found.cluster);
            continue;
        }
        one::edit(&migrated.object, &mut found.cluster);
        reports.extend(in_memory::settle(&mut found.cluster, &settings));
        all.push(migrated);
    }
    canary::merge(&mut all, args.moves(), &mut found.cluster, &settings);
    reports.extend(in_memory::settle_as_accepted(&mut found.cluster, &settings));

    for set in &sets {
        output::error(format_args!(
            "FunctionIngressSet {set} is left as it is; make the same change in its template"
        ));
    }
    let (mut all_well, mut manifests) = (sets.is_empty() && !is_any_left_out, Vec::new());
    for mut migrated in all {
        let key = migrated.object.key.clone();
        all_well &= tell(
            &migrated,
            &reports.remove(&key).unwrap_or_default(),
            args.filename.is_empty(),
        );
        migrated.object.meta.owners = found.owners.remove(&key).unwrap_or_default();
        let mut manifest = encode(&migrated.object, API_VERSION);
        if found.without_namespace.contains(&key) {
            manifest["metadata"]["namespace"].take();
        }
        manifests.push(to_json(manifest));
    }
    output::objects(&manifests, args.output)?;
    Ok(all_well)
}

/// Says what is left, and what the operator would make of the result. False if there is any error.
fn tell(
    Migrated {
        object,
        errors,
        left,
        notes,
        ..
    }: &Migrated,
    report: &Report,
    has_cluster: bool,
) -> bool {
    // Only a running cluster can accept a route, and a file need not hold its Gateway or its class.
    let refusals = report
        .outcomes()
        .into_iter()
        .filter(|it| it.reason < Reason::BackendNotFound || (report.cannot_attach && has_cluster));
    let all: Vec<_> = errors
        .iter()
        .cloned()
        .chain(refusals.map(|problem| format!("the operator would say {problem}")))
        .collect();
    all.iter()
        .for_each(|message| output::error(format_args!("{object}: {message}")));

    // An annotation that is left in place has an error of its own already.
    let is_about_one_left =
        |warning: &&Warning| warning.annotation().is_some_and(|key| left.contains(key));
    let warnings = Vec::from_iter(
        report
            .warnings
            .iter()
            .filter(|it| !is_about_one_left(it))
            .map(Warning::text),
    );
    let unchecked = (report.cannot_attach && !has_cluster).then(|| {
        "it was not checked against its proxy; add the Gateway and its class, or the IngressClass, with -f".to_owned()
    });
    for warning in notes.iter().chain(&warnings).chain(&unchecked) {
        output::warning(format_args!("{object}: {warning}"));
    }
    all.is_empty()
}

async fn find(args: &Args, shared: &SharedFlags, connection: &Connection) -> anyhow::Result<Found> {
    let (mut filters, mut owners) = (Vec::new(), BTreeMap::new());
    let mut note = |object: &Object| match object.kind {
        // Its outline must not be taken for all that it does.
        _ if object.unreadable.is_some() => {}
        Kind::FunctionIngress => _ = owners.insert(object.key.clone(), object.meta.owners.clone()),
        kind if kind.has_role(KindRole::Filter) => filters.push(object.clone()),
        _ => {}
    };
    if !args.filename.is_empty() {
        let mut files = files::read(&args.filename, None, shared, &mut note)?;
        for set in files
            .sources
            .iter()
            .filter(|source| source.kind == Kind::FunctionIngressSet)
        {
            output::warning(format_args!(
                "{}: FunctionIngressSet {} is not converted, or printed",
                set.file, set.key
            ));
        }
        files
            .sources
            .retain(|source| source.kind == Kind::FunctionIngress);
        let without_namespace = files
            .sources
            .iter()
            .filter(|it| !it.has_namespace)
            .map(|it| it.key.clone())
            .collect();
        let function_ingresses = files.sources.into_iter().map(|source| source.key).collect();
        return Ok(Found {
            cluster: files.cluster,
            function_ingresses,
            without_namespace,
            filters,
            owners,
        });
    }
    let snapshot =
        Snapshot::take(connection, shared, shared.namespaces()?, Extent::Watched).await?;
    if let Some(why) = snapshot.why_unlisted(Kind::FunctionIngress) {
        bail!(why);
    }
    for failed in &snapshot.failed_lists {
        output::warning(&failed.why);
    }
    for object in snapshot.watched() {
        note(object);
    }
    let cluster = snapshot.cluster();
    let function_ingresses: Vec<_> = cluster
        .all(Kind::FunctionIngress)
        .map(|object| object.key)
        .collect();
    if function_ingresses.is_empty() {
        output::warning(snapshot::NONE_FOUND);
    }
    Ok(Found {
        cluster,
        function_ingresses,
        without_namespace: Vec::new(),
        filters,
        owners,
    })
}
