//! The cluster as a command sees it. Each kind is listed once, and all of the command goes by that.

use std::time::Duration;

use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject};
use tokio::time::sleep;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::kinds;
use super::written::{self, ObjectMap};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::{Cluster, ListFailure, Namespaces, Scope};
use crate::kube::discovery::OLD_CRD;
use crate::kube::transport::{code, words};
use crate::kube::{ObjectApi, connect, resource};
use crate::model::{Outcome, Reason, Report};
use crate::{pipeline, proxy, status};

pub const NONE_FOUND: &str = "there is no FunctionIngress in these namespaces; check --namespace";

/// How often a list is tried while the server is busy or has an error.
const ATTEMPTS: usize = 3;
const RETRY_AFTER: Duration = Duration::from_millis(300);

/// How much of the cluster to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Only these kinds. Nothing is known of the others.
    Only(&'static [Kind]),
    /// What the operator reads.
    Watched,
    /// What the operator reads, and what proxies route by in every other namespace.
    AllRoutes,
}

/// What was listed from the cluster, and what could not be.
pub struct Snapshot {
    pub capabilities: Capabilities,
    namespaces: Namespaces,
    /// Every object that was listed, whole.
    pub objects: ObjectMap,
    /// The lists that failed, of those that the operator makes too.
    pub failed_lists: Vec<FailedList>,
    /// The kinds that could be listed in the watched namespaces at most.
    pub unread_elsewhere: Vec<Kind>,
}

/// A list of one kind, in one namespace or in all, that failed.
pub struct FailedList {
    pub scope: Scope,
    /// The HTTP status, if the server answered.
    code: Option<u16>,
    /// A sentence that names the kind and the cause.
    pub why: String,
}

impl FailedList {
    pub fn kind(&self) -> Kind {
        self.scope.0
    }

    pub fn is_forbidden(&self) -> bool {
        self.code == Some(403)
    }
}

impl Snapshot {
    pub async fn take(
        connection: &Connection,
        shared: &SharedFlags,
        namespaces: Namespaces,
        extent: Extent,
    ) -> anyhow::Result<Self> {
        let client = connection.client().await?;
        let served = connection.served().await?;
        let mut capabilities = served.capabilities(&shared.restrictions());
        if let Extent::Only(wanted) = extent {
            for &kind in proxy::kinds() {
                if !wanted.contains(&kind) {
                    let why = format!("{} were not read", kind.about().plural);
                    capabilities.versions.insert(kind, Err(why));
                }
            }
        }
        let mut to_list: Vec<_> = capabilities.in_use().collect();
        // Before a takeover, the FunctionIngresses may be served only in their old version.
        if served.old_crd {
            to_list.push((Kind::FunctionIngress, OLD_CRD));
        }

        let mut snapshot = Self {
            capabilities,
            namespaces,
            objects: ObjectMap::new(),
            failed_lists: Vec::new(),
            unread_elsewhere: Vec::new(),
        };
        for (kind, version) in to_list {
            let api = connect(client, kind, version);
            snapshot.read_kind(api.as_ref(), kind, extent).await;
        }
        Ok(snapshot)
    }

    /// Lists a kind in every namespace if the extent calls for that and it can, or else where the operator would.
    async fn read_kind(&mut self, api: &dyn ObjectApi, kind: Kind, extent: Extent) {
        let is_wanted_everywhere = extent == Extent::AllRoutes && kinds::routing().contains(&kind);
        if is_wanted_everywhere && self.namespaces.watched.is_some() {
            match self.list(api, None).await {
                Ok(()) => return,
                Err(_) => self.unread_elsewhere.push(kind),
            }
        }
        for scope in self.namespaces.scopes(kind) {
            if let Err(error) = self.list(api, scope.1.as_deref()).await {
                let why = format!("{} cannot be read ({})", kind.about().plural, words(&error));
                self.failed_lists.push(FailedList {
                    scope,
                    code: code(&error),
                    why,
                });
            }
        }
    }

    /// Adds the objects of one list, which is tried again while the server is busy or has an error.
    async fn list(&mut self, api: &dyn ObjectApi, namespace: Option<&str>) -> kube::Result<()> {
        let mut keep = |object| written::insert(&mut self.objects, object);
        for _ in 1..ATTEMPTS {
            match api.list(namespace, &mut keep).await {
                Err(error) if matches!(code(&error), Some(429 | 500..)) => sleep(RETRY_AFTER).await,
                result => return result.map(drop),
            }
        }
        api.list(namespace, &mut keep).await.map(drop)
    }

    /// The objects of one kind that the operator reads too.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.watched().filter(move |object| object.kind == kind)
    }

    /// Why a kind is not served, or could not be listed.
    pub fn why_unlisted(&self, kind: Kind) -> Option<String> {
        for failed in &self.failed_lists {
            if failed.kind() == kind {
                return Some(failed.why.clone());
            }
        }
        self.capabilities.why_missing(kind)
    }

    /// The objects that the operator reads too.
    pub fn watched(&self) -> impl Iterator<Item = &Object> {
        self.objects
            .values()
            .filter(|object| self.namespaces.reads(object.kind, object.key.namespace()))
    }

    /// The operator's cache, as it would be after reading the same.
    pub fn cluster(&self) -> Cluster {
        let mut cluster = pipeline::empty_cluster();
        cluster.set_capabilities(self.capabilities.clone());
        cluster.set_namespaces(self.namespaces.clone());
        for object in self.watched() {
            cluster.put(object.clone(), 0);
        }
        for failed in &self.failed_lists {
            cluster.set_list_failure(
                &failed.scope,
                Some(ListFailure::new(failed.code, failed.why.clone())),
            );
        }
        cluster
    }

    /// Why FunctionIngresses or Ingresses could not be listed, without which little can be said.
    pub fn why_incomplete(&self) -> Option<&str> {
        let failed = self
            .failed_lists
            .iter()
            .find(|failed| failed.kind().is_required())?;
        Some(&failed.why)
    }

    /// Besides the lists that failed, what may get or change a request and cannot be seen.
    pub fn gaps_in_routes(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        if self.unread_elsewhere.iter().any(|kind| kind.is_route()) {
            gaps.push(
                "routes in other namespaces cannot be read, and one of them may come first".into(),
            );
        }
        for object in self.objects.values() {
            // An unreadable object of one of our own kinds is reported as invalid instead.
            if !object.kind.is_ours()
                && let Some(why) = object.why_unreadable()
            {
                gaps.push(why);
            }
        }
        gaps
    }
}

/// What this release would say of a FunctionIngress that the running operator calls Ready, if not the same.
pub fn new_refusal(cluster: &Cluster, key: &Key, report: &Report) -> Option<Outcome> {
    let stored = stored_outcome(&cluster.get(Kind::FunctionIngress, key)?)?;
    let outcome = report.outcome();
    let is_refused = outcome.reason != Reason::Reconciled && !is_unanswered(&outcome, report);
    if stored.reason == Reason::Reconciled && is_refused {
        Some(outcome)
    } else {
        None
    }
}

/// What the running operator has said in a FunctionIngress's status.
pub fn stored_outcome(function_ingress: &Object) -> Option<Outcome> {
    status::outcome_in(&status::current(function_ingress))
}

/// Whether a report's outcome says no more than that no Gateway has answered. None does for what is written only in
/// memory.
pub fn is_unanswered(outcome: &Outcome, report: &Report) -> bool {
    outcome.reason == Reason::NotAccepted && !report.cannot_attach && !report.is_class_unserved
}

/// The API for a resource that only commands read. A `namespace` of `None` is every namespace.
pub fn api(
    client: &Client,
    api_version: &str,
    plural: &str,
    namespace: Option<&str>,
) -> Api<DynamicObject> {
    // A URL has the plural and not the kind, so any kind will do here.
    let resource = ApiResource {
        plural: plural.into(),
        ..resource(Kind::Service, api_version)
    };
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
        None => Api::all_with(client.clone(), &resource),
    }
}
