//! A cluster read once, or files that stand for one, for the commands that look and do not touch.

use std::path::PathBuf;

use futures::StreamExt;
use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject};
use kube::runtime::watcher::Event;

use super::flags::Shared;
use super::{input, output};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::{Cluster, Namespaces, Scope, Unreadable};
use crate::kube::discovery::OLD_CRD;
use crate::kube::transport::{cause, code, words};
use crate::kube::{Served, connect, resource};
use crate::model::{Problem, Reason, Report};
use crate::{pipeline, status};

pub const NONE_FOUND: &str = "there is no FunctionIngress in these namespaces; check --namespace";

/// The cluster, and why each scope that could not be listed could not. `note` sees each object before it is cut down.
pub async fn take(
    client: &Client,
    served: &Served,
    capabilities: &Capabilities,
    namespaces: &Namespaces,
    note: &mut dyn FnMut(&Object),
) -> (Cluster, Vec<(Scope, String)>) {
    let mut cluster = pipeline::empty_cluster();
    cluster.set_capabilities(capabilities.clone());
    cluster.set_namespaces(namespaces.clone());
    let mut refusals = Vec::new();
    // Before a takeover, the FunctionIngresses may be served only in their old version.
    let old = served.old_crd.then_some((Kind::FunctionIngress, OLD_CRD));
    for (kind, version) in capabilities.in_use().chain(old) {
        for scope in namespaces.scopes(kind) {
            let mut events = connect(client, kind, version).watch(scope.1.as_deref());
            let failure = loop {
                match events.next().await {
                    Some(Ok(Event::Init)) => {}
                    Some(Ok(Event::InitApply(object))) => {
                        note(&object);
                        cluster.put(object, 0);
                    }
                    Some(Ok(_)) | None => break None,
                    Some(Err(error)) => break Some(cause(error)),
                }
            };
            if let Some(error) = failure {
                let why = format!("{} cannot be read ({})", kind.about().plural, words(&error));
                cluster.set_unreadable(&scope, Some(Unreadable::new(code(&error), why.clone())));
                refusals.push((scope, why));
            }
        }
    }
    (cluster, refusals)
}

/// The same for a few kinds. Nothing is known of the others.
pub async fn take_only(
    kinds: &[Kind],
    client: &Client,
    served: &Served,
    capabilities: &Capabilities,
    namespaces: &Namespaces,
) -> (Cluster, Vec<(Scope, String)>) {
    take(
        client,
        served,
        &only(kinds, capabilities),
        namespaces,
        &mut |_| {},
    )
    .await
}

pub fn only(kinds: &[Kind], capabilities: &Capabilities) -> Capabilities {
    let mut capabilities = capabilities.clone();
    let others = capabilities
        .versions
        .iter_mut()
        .filter(|(kind, _)| !kinds.contains(kind));
    others.for_each(|(kind, version)| {
        *version = Err(format!("{} were not read", kind.about().plural))
    });
    capabilities
}

pub struct Files {
    pub cluster: Cluster,
    /// In the order given.
    pub sources: Vec<Source>,
}

/// Where an object of one of our own kinds comes from.
pub struct Source {
    pub kind: Kind,
    pub key: Key,
    pub file: String,
    pub has_namespace: bool,
}

/// An empty cluster of this 1.x release, or of the newest, with every optional CRD.
pub fn assumed(minor: Option<u64>, shared: &Shared) -> anyhow::Result<Cluster> {
    let mut cluster = pipeline::empty_cluster();
    cluster.set_capabilities(
        Served::assumed(minor.unwrap_or(u64::MAX)).capabilities(&shared.restrictions()),
    );
    // What the input lacks may well be in the cluster.
    cluster.set_namespaces(Namespaces {
        watched: Some(Vec::new()),
        ..shared.namespaces()?
    });
    let why = "that Service is not in the input; add it with another -f";
    cluster.set_unreadable(
        &(Kind::Service, None),
        Some(Unreadable::Forbidden(why.into())),
    );
    Ok(cluster)
}

/// The same, with what these files hold.
pub fn of_files(
    paths: &[PathBuf],
    minor: Option<u64>,
    shared: &Shared,
    note: &mut dyn FnMut(&Object),
) -> anyhow::Result<Files> {
    let (mut cluster, mut sources) = (assumed(minor, shared)?, Vec::new());
    for input::Found {
        mut object,
        file,
        has_namespace,
    } in input::read_all(paths, &shared.first_namespace()?)?
    {
        if matches!(
            object.kind,
            Kind::FunctionIngress | Kind::FunctionIngressSet | Kind::DomainGrant
        ) {
            // What does not exist yet would be created after what does, in the order given.
            if object.meta.created == 0 {
                object.meta.created = i64::from(u32::MAX) + sources.len() as i64;
            }
            sources.push(Source {
                kind: object.kind,
                key: object.key.clone(),
                file,
                has_namespace,
            });
        }
        note(&object);
        cluster.put(object, 0);
    }
    if sources.is_empty() {
        output::warning("the input has no FunctionIngress");
    }
    Ok(Files { cluster, sources })
}

/// What this release would say of a FunctionIngress that the running operator calls Ready, if not the same.
pub fn new_refusal(cluster: &Cluster, key: &Key, report: &Report) -> Option<Problem> {
    let stored = status::outcome_in(&status::current(&cluster.get(Kind::FunctionIngress, key)?))?;
    let outcome = report.outcome();
    // No Gateway answers for what is written only in memory.
    let is_unanswered =
        outcome.reason == Reason::NotAccepted && !report.cannot_attach && !report.is_class_unserved;
    (stored.reason == Reason::Reconciled && outcome.reason != Reason::Reconciled && !is_unanswered)
        .then_some(outcome)
}

/// A kind that only commands read.
pub fn api(
    client: &Client,
    api_version: &str,
    plural: &str,
    namespace: Option<&str>,
) -> Api<DynamicObject> {
    let resource = ApiResource {
        plural: plural.into(),
        ..resource(Kind::Service, api_version)
    };
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
        None => Api::all_with(client.clone(), &resource),
    }
}
