//! `render`: what the operator would write, with no cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::files::{self, Files, ObjectSource};
use super::flags::SharedFlags;
use super::output::{self, Format};
use super::{beside, stand_ins};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::{Cluster, IndexKey, View};
use crate::kube::{encode, parse_version};
use crate::model::{Reason, Report, Settings};
use crate::pipeline::in_memory;
use crate::validate::validate;

#[derive(clap::Args)]
#[command(
    after_help = "DomainGrants, IngressClasses, Gateways, GatewayClasses, Middlewares and Services in the input stand for
those in the cluster, and are not printed. Exits 1 if the operator would refuse a FunctionIngress, a set or a grant.

Examples:
  ingress-operator render -f api.yaml
  ingress-operator render -f api.yaml --kube-version 1.18 -o json
  kubectl get fni,ingressclass -n openfaas -o yaml | ingress-operator render -f -"
)]
pub struct RenderArgs {
    /// A YAML or JSON file, a directory of them, or - for stdin; may be repeated
    #[arg(long, short, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The Kubernetes version to render for [default: the newest]
    #[arg(long, value_parser = parse_version, value_name = "VERSION")]
    kube_version: Option<semver::Version>,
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

/// A FunctionIngress whose objects are printed.
struct RenderedIngress<'a> {
    key: Key,
    /// The FunctionIngress in the input, or the set there that makes it.
    source: &'a ObjectSource,
}

/// Prints the objects, and returns whether the operator would refuse nothing.
pub fn run(args: &RenderArgs, shared: &SharedFlags) -> anyhow::Result<bool> {
    let minor = args.kube_version.as_ref().map(|version| version.minor);
    let Files {
        mut cluster,
        sources,
    } = files::read(&args.filename, minor, shared, &mut |_| {})?;
    let settings = shared.settings();
    in_memory::run_tasks(&mut cluster, &settings);
    let function_ingresses = function_ingresses(&sources, &cluster);

    let mut on_classes = Vec::new();
    for RenderedIngress { key, .. } in &function_ingresses {
        if let Some(object) = cluster.get(Kind::FunctionIngress, key)
            && let Ok(spec) = validate(&object, &settings)
        {
            if spec.class.is_some() {
                on_classes.push(object.key);
            }
            stand_ins::add_missing(&mut cluster, &spec);
        }
    }
    let reports = in_memory::settle_as_accepted(&mut cluster, &settings);

    let mut objects = Vec::from_iter(cluster.all(Kind::ReferenceGrant));
    let mut is_all_well = true;
    for rendered in &function_ingresses {
        let RenderedIngress { key, source } = rendered;
        if let Some(report) = reports.get(key) {
            is_all_well &= print_report(&format!("{}: FunctionIngress {key}", source.file), report);
            objects.extend(objects_written_for(rendered, &cluster));
        }
    }
    is_all_well &= print_problems_of_grants_and_sets(&sources, &cluster, &settings);
    advise_on_grants(&reports, &cluster, &settings);
    advise_on_classes(&on_classes, &reports, &cluster);
    output::objects(&manifests(objects, cluster.capabilities()), args.output)?;
    Ok(is_all_well)
}

/// The FunctionIngresses in the input, and those that its sets make, in the order given.
fn function_ingresses<'a>(
    sources: &'a [ObjectSource],
    cluster: &Cluster,
) -> Vec<RenderedIngress<'a>> {
    let mut all = Vec::new();
    for source in sources {
        match source.kind {
            Kind::FunctionIngress => all.push(RenderedIngress {
                key: source.key.clone(),
                source,
            }),
            Kind::FunctionIngressSet => {
                for key in made_by_set(source, cluster) {
                    if find_source(sources, Kind::FunctionIngress, &key).is_none() {
                        all.push(RenderedIngress { key, source });
                    }
                }
            }
            _ => {}
        }
    }
    all
}

/// The FunctionIngresses that a set makes. If there are none, the user is warned.
fn made_by_set(set: &ObjectSource, cluster: &Cluster) -> Vec<Key> {
    let made: Vec<_> = View::for_task(cluster, &set.key)
        .find(&IndexKey::MadeBy(set.key.clone()))
        .cloned()
        .collect();
    if made.is_empty() {
        output::warning(format_args!(
            "{}: FunctionIngressSet {} makes nothing from this input; add its functions' Services with another -f",
            set.file, set.key
        ));
    }
    made
}

fn find_source<'a>(sources: &'a [ObjectSource], kind: Kind, key: &Key) -> Option<&'a ObjectSource> {
    sources
        .iter()
        .find(|source| source.kind == kind && source.key == *key)
}

/// A FunctionIngress's objects, after the FunctionIngress itself if a set makes it.
fn objects_written_for(rendered: &RenderedIngress, cluster: &Cluster) -> Vec<Object> {
    let key = &rendered.key;
    let mut objects = cluster.owned_by(key);
    // Within a kind, the object that has the FunctionIngress's own name comes first.
    objects.sort_by_key(|object| (object.kind, object.key != *key));
    if rendered.source.kind == Kind::FunctionIngressSet
        && let Some(function_ingress) = cluster.get(Kind::FunctionIngress, key)
    {
        objects.insert(0, function_ingress);
    }
    objects
}

fn manifests(objects: Vec<Object>, capabilities: &Capabilities) -> Vec<Value> {
    let mut manifests = Vec::new();
    for mut object in objects {
        // The API server refuses an ownerReference with no UID.
        object.meta.owners.retain(|owner| !owner.uid.is_empty());
        if let Some(api_version) = capabilities.api_version(object.kind) {
            manifests.push(encode(&object, api_version));
        }
    }
    manifests
}

/// Prints what the operator would say of a FunctionIngress, and returns false if that is a refusal.
fn print_report(subject: &str, report: &Report) -> bool {
    for warning in report.warning_texts() {
        output::warning(format_args!("{subject}: {warning}"));
    }
    let mut refusals = Vec::new();
    let mut not_accepted = Vec::new();
    for problem in report.outcomes() {
        // Only a running cluster can accept a route, or have the back ends.
        match problem.reason {
            Reason::NotAccepted => not_accepted.push(problem),
            Reason::BackendNotFound => {}
            _ => refusals.push(problem),
        }
    }
    if let Some(problem) = not_accepted.into_iter().next() {
        if report.is_class_unserved {
            output::warning(format_args!("{subject}: {problem}"));
        }
        if report.cannot_attach {
            refusals.push(problem);
        }
    }
    for refusal in &refusals {
        output::error(format_args!("{subject}: {refusal}"));
    }
    refusals.is_empty()
}

/// Prints each problem as an error, and returns whether there are none.
fn print_problems_of_grants_and_sets(
    sources: &[ObjectSource],
    cluster: &Cluster,
    settings: &Settings,
) -> bool {
    let has_all_functions = false;
    let problems = beside::problems(cluster, settings, has_all_functions);
    for (object, problem) in &problems {
        let file = match find_source(sources, object.kind, &object.key) {
            Some(source) => source.file.as_str(),
            None => "",
        };
        output::error(format_args!("{file}: {object}: {problem}"));
    }
    problems.is_empty()
}

/// Says so if the input needs DomainGrants and has none, or has some that do nothing.
fn advise_on_grants(reports: &BTreeMap<Key, Report>, cluster: &Cluster, settings: &Settings) {
    let has_grants = cluster.all(Kind::DomainGrant).next().is_some();
    let needs_grants = reports
        .values()
        .any(|report| report.reason() == Reason::NotAllowed);
    if needs_grants && !has_grants {
        output::note("The input has no DomainGrant. Add the cluster's with another -f.");
    }
    if has_grants && settings.gateway_namespace.is_none() {
        output::warning(beside::GRANTS_UNUSED);
    }
}

/// Says so if one of the FunctionIngresses `on_classes` may be unsupported only for want of its IngressClass.
fn advise_on_classes(on_classes: &[Key], reports: &BTreeMap<Key, Report>, cluster: &Cluster) {
    if cluster.all(Kind::IngressClass).next().is_some() {
        return;
    }
    for key in on_classes {
        if let Some(report) = reports.get(key)
            && report.reason() == Reason::Unsupported
        {
            output::note(
                "The input has no IngressClass. To tell a class's controller, add it with another -f.",
            );
            return;
        }
    }
}
