//! The cluster as a command sees it. Each kind is listed once, and all of the command goes by that.

use std::time::Duration;

use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject};
use tokio::time::sleep;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::written::Objects;
use crate::api::{Capabilities, Key, Kind, KindRole, Object};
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

/// The kinds that can take a request, or decide what becomes of it, from any namespace.
fn routing_kinds() -> Vec<Kind> {
    let mut kinds = vec![
        Kind::Ingress,
        Kind::HttpRoute,
        Kind::ListenerSet,
        Kind::Service,
    ];
    kinds.extend(crate::proxy::profiles().kinds_with(KindRole::Filter));
    kinds.extend(crate::proxy::profiles().kinds_with(KindRole::RoutePolicy));
    kinds
}

/// How much of the cluster to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Only these kinds. Nothing is known of the others.
    Only(&'static [Kind]),
    /// What the operator reads.
    Watched,
    /// That, and what proxies route by in every other namespace.
    AllRoutes,
}

pub struct Snapshot {
    pub capabilities: Capabilities,
    namespaces: Namespaces,
    /// Every object that was listed, whole.
    pub objects: Objects,
    /// The lists that failed, of those that the operator makes too.
    pub failed_lists: Vec<FailedList>,
    /// The kinds that could be listed in the watched namespaces at most.
    pub unread_elsewhere: Vec<Kind>,
}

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
        let (client, served) = (connection.client().await?, connection.served().await?);
        let mut capabilities = served.capabilities(&shared.restrictions());
        if let Extent::Only(kinds) = extent {
            for kind in proxy::kinds()
                .iter()
                .copied()
                .filter(|kind| !kinds.contains(kind))
            {
                let why = format!("{} were not read", kind.about().plural);
                capabilities.versions.insert(kind, Err(why));
            }
        }
        let mut kinds: Vec<_> = capabilities.in_use().collect();
        // Before a takeover, the FunctionIngresses may be served only in their old version.
        if served.old_crd {
            kinds.push((Kind::FunctionIngress, OLD_CRD));
        }

        let mut snapshot = Self {
            capabilities,
            namespaces,
            objects: Objects::new(),
            failed_lists: Vec::new(),
            unread_elsewhere: Vec::new(),
        };
        for (kind, version) in kinds {
            let everywhere = extent == Extent::AllRoutes && routing_kinds().contains(&kind);
            snapshot
                .read_kind(connect(client, kind, version).as_ref(), kind, everywhere)
                .await;
        }
        Ok(snapshot)
    }

    async fn read_kind(&mut self, api: &dyn ObjectApi, kind: Kind, everywhere: bool) {
        if everywhere && self.namespaces.watched.is_some() {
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

    async fn list(&mut self, api: &dyn ObjectApi, namespace: Option<&str>) -> kube::Result<()> {
        let mut keep = |object: Object| {
            self.objects
                .insert((object.key.clone(), object.kind), object);
        };
        for _ in 1..ATTEMPTS {
            match api.list(namespace, &mut keep).await {
                Err(error) if matches!(code(&error), Some(429 | 500..)) => sleep(RETRY_AFTER).await,
                result => return result.map(drop),
            }
        }
        api.list(namespace, &mut keep).await.map(drop)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = &Object> {
        self.watched().filter(move |object| object.kind == kind)
    }

    /// Why a kind is not served, or could not be listed.
    pub fn why_unlisted(&self, kind: Kind) -> Option<String> {
        match self
            .failed_lists
            .iter()
            .find(|failed| failed.kind() == kind)
        {
            Some(failed) => Some(failed.why.clone()),
            None => self.capabilities.missing(kind),
        }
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
        // One of our own kinds is reported as invalid instead.
        let others = self
            .objects
            .values()
            .filter(|object| !object.kind.is_ours());
        gaps.extend(others.filter_map(Object::why_unreadable));
        gaps
    }
}

/// What this release would say of a FunctionIngress that the running operator calls Ready, if not the same.
pub fn new_refusal(cluster: &Cluster, key: &Key, report: &Report) -> Option<Outcome> {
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
