//! Everything that proxies route by, whoever wrote it, for the commands that follow requests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::bail;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::input::{self, InputObjects};
use super::snapshot::{self, Extent, FailedList, Snapshot};
use super::unapplied::Unapplied;
use super::written::{self, ObjectMap};
use super::{files, kinds, output};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::cluster::Cluster;
use crate::model::{Outcome, Reason, Report, Settings, record};
use crate::pipeline::in_memory;
use crate::proxy;
use crate::served::{Entrance, Listed};

/// The objects that proxies route by, and what the operator makes of the FunctionIngresses among them.
pub struct LiveRoutes {
    objects: ObjectMap,
    /// The kinds of which there may be more objects than those above.
    unread: Vec<Kind>,
    capabilities: Capabilities,
    /// What the operator would say of each FunctionIngress.
    pub reports: BTreeMap<Key, Report>,
    /// The FunctionIngresses whose objects the operator would change.
    pub outdated: BTreeSet<Key>,
    pub settings: Settings,
    /// What could not be read.
    pub gaps: Vec<String>,
}

/// What a Service and a path come to.
#[derive(PartialEq)]
pub enum RequestDestination {
    /// A function behind the OpenFaaS gateway.
    Function {
        name: String,
        /// What follows the function's name.
        path: String,
        is_async: bool,
    },
    /// The OpenFaaS gateway, and no function in it.
    GatewayPage,
    /// Any Service but the OpenFaaS gateway.
    Service(Key),
}

impl LiveRoutes {
    /// Reads the cluster as it is, or as it will be once these files are applied and the operator has acted on them.
    pub async fn read(
        connection: &Connection,
        shared: &SharedFlags,
        files: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let InputObjects { routes, manifests } =
            input::read_with_routes(files, &shared.home_namespace().await?)?;
        let unapplied = Unapplied::from_manifests(manifests);
        let mut namespaces = shared.namespaces()?;
        shared.warn_of_unwatched(unapplied.add_namespaces(&mut namespaces));
        let snapshot = Snapshot::take(connection, shared, namespaces, Extent::AllRoutes).await?;
        Self::from_snapshot(&snapshot, shared, unapplied, routes)
    }

    /// The cluster as it is in a snapshot that has all routes.
    pub fn of(snapshot: &Snapshot, shared: &SharedFlags) -> anyhow::Result<Self> {
        Self::from_snapshot(snapshot, shared, Unapplied::of([]), Vec::new())
    }

    /// The cluster in a snapshot once some objects are applied, for a command that can do without it. If the snapshot
    /// is incomplete, this warns and gives `None`.
    pub fn for_rivals(
        snapshot: &Snapshot,
        shared: &SharedFlags,
        unapplied: Unapplied,
    ) -> Option<Self> {
        match Self::from_snapshot(snapshot, shared, unapplied, Vec::new()) {
            Ok(live) => Some(live),
            Err(why) => {
                output::warning(format_args!(
                    "other routes on the same hosts were not checked: {why}"
                ));
                None
            }
        }
    }

    /// A cluster that has only what these files hold.
    pub fn of_files(paths: &[PathBuf], shared: &SharedFlags) -> anyhow::Result<Self> {
        let InputObjects { routes, manifests } =
            input::read_with_routes(paths, &shared.first_namespace()?)?;
        let cluster = files::assumed(None, shared)?;
        let mut live = Self::empty(&cluster, shared);
        live.unread = kinds::filters().chain([Kind::Service]).collect();
        live.settle_with_files(cluster, Unapplied::from_manifests(manifests), routes);
        Ok(live)
    }

    fn from_snapshot(
        snapshot: &Snapshot,
        shared: &SharedFlags,
        mut unapplied: Unapplied,
        routes: Vec<Object>,
    ) -> anyhow::Result<Self> {
        if let Some(why) = snapshot.why_incomplete() {
            bail!("{why}");
        }
        let cluster = snapshot.cluster();
        let mut live = Self {
            objects: snapshot.objects.clone(),
            unread: unread_kinds(snapshot),
            gaps: gaps_in(snapshot),
            ..Self::empty(&cluster, shared)
        };
        if unapplied.objects().next().is_none() && routes.is_empty() {
            live.settle_as_stored(cluster);
        } else {
            unapplied.merge_with_stored(snapshot);
            live.settle_with_files(cluster, unapplied, routes);
        }
        Ok(live)
    }

    fn empty(cluster: &Cluster, shared: &SharedFlags) -> Self {
        Self {
            objects: ObjectMap::new(),
            unread: Vec::new(),
            capabilities: cluster.capabilities().clone(),
            reports: BTreeMap::new(),
            outdated: BTreeSet::new(),
            settings: shared.settings(),
            gaps: Vec::new(),
        }
    }

    /// Runs the operator in memory to learn what it would say and change. The objects stay as they are stored.
    fn settle_as_stored(&mut self, mut cluster: Cluster) {
        let before = written::all(&cluster);
        self.reports = in_memory::settle(&mut cluster, &self.settings);
        self.outdated = written::outdated(&before, &cluster);
    }

    /// Applies the files and runs the operator in memory. What it writes takes the place of what it had written.
    fn settle_with_files(
        &mut self,
        mut cluster: Cluster,
        unapplied: Unapplied,
        routes: Vec<Object>,
    ) {
        for object in unapplied.objects().chain(&routes) {
            written::insert(&mut self.objects, object.clone());
        }
        for route in routes {
            cluster.put(route, 0);
        }
        unapplied.apply(&mut cluster);
        let before = written::all(&cluster);
        self.reports = in_memory::settle_as_accepted(&mut cluster, &self.settings);
        self.objects.retain(|id, _| !before.contains_key(id));
        self.objects.extend(written::all(&cluster));
        for object in self.objects.values_mut() {
            // What does not exist yet would be younger than all that does.
            if object.meta.created == 0 {
                object.meta.created = i64::MAX;
            }
        }
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Option<&Object> {
        self.objects.get(&(key.clone(), kind))
    }

    pub fn routes(&self) -> impl Iterator<Item = &Object> {
        self.objects
            .values()
            .filter(|object| object.kind.is_route())
    }

    pub fn surroundings(&self) -> Listed<'_> {
        Listed::new(self.objects.values(), &self.unread)
    }

    pub fn entrances(&self) -> Vec<Entrance<'_>> {
        Entrance::all(
            &Vec::from_iter(self.objects.values()),
            proxy::profiles(),
            &self.capabilities,
        )
    }

    /// Whether a Service exists, and is more than a name for something else.
    pub fn needs_pods(&self, service: &Key) -> bool {
        self.get(Kind::Service, service)
            .and_then(Object::service)
            .is_some_and(|spec| !spec.is_external_name())
    }

    /// Why a FunctionIngress is not served as it is written, if so.
    pub fn problem_of(&self, key: &Key) -> Option<Outcome> {
        let report = self.reports.get(key)?;
        let outcome = report.outcome();
        if snapshot::is_unanswered(&outcome, report) {
            // Only the stored status can tell what the Gateway has answered.
            let stored = snapshot::stored_outcome(self.get(Kind::FunctionIngress, key)?);
            return stored.filter(|stored| stored.reason == Reason::NotAccepted);
        }
        if outcome.reason == Reason::Reconciled {
            return None;
        }
        Some(outcome)
    }

    /// The Service that this one stands for, by its external name or as our copy of the gateway's. Any other Service
    /// stands for itself.
    pub fn service_behind(&self, service: &Key) -> Key {
        if let Some(object) = self.get(Kind::Service, service)
            && let Some(spec) = object.service()
        {
            let is_copy_of_gateway = record::owner_of(object).is_some() && spec.selects_pods();
            if is_copy_of_gateway {
                return service.sibling(&self.settings.gateway.service);
            }
            if let Some(dns_name) = spec.external_name.as_deref()
                && let Some(named) = self.service_named(dns_name)
            {
                return named;
            }
        }
        service.clone()
    }

    /// The Service that a DNS name stands for, if any.
    fn service_named(&self, dns_name: &str) -> Option<Key> {
        match Vec::from_iter(dns_name.split('.')).as_slice() {
            [name, namespace, "svc", ..] => Some(Key::new(namespace, name)),
            // A name of two labels may as well be outside the cluster, so it counts only if the Service exists.
            [name, namespace] => {
                let key = Key::new(namespace, name);
                self.get(Kind::Service, &key)?;
                Some(key)
            }
            _ => None,
        }
    }

    /// Where a request ends that reaches a Service with this path.
    pub fn destination(&self, service: &Key, path: &str) -> RequestDestination {
        let service = self.service_behind(service);
        if self.is_gateway(&service) {
            RequestDestination::in_gateway(path)
        } else {
            RequestDestination::Service(service)
        }
    }

    /// Whether a Service is the OpenFaaS gateway.
    fn is_gateway(&self, service: &Key) -> bool {
        if service.name() != self.settings.gateway.service {
            return false;
        }
        if let Some(namespace) = &self.settings.gateway_namespace {
            return namespace == service.namespace();
        }
        // Any application may give a Service that name. It is the gateway only where FunctionIngresses are beside it.
        let first_from_namespace = self.reports.range(service.sibling("")..).next();
        first_from_namespace.is_some_and(|(key, _)| key.namespace() == service.namespace())
    }
}

impl RequestDestination {
    /// Where the OpenFaaS gateway sends a request for this path.
    fn in_gateway(path: &str) -> Self {
        let queued = path.strip_prefix("/async-function/");
        let Some(call) = queued.or(path.strip_prefix("/function/")) else {
            return Self::GatewayPage;
        };
        let (name, path) = match call.find('/') {
            Some(slash) => call.split_at(slash),
            None => (call, "/"),
        };
        if name.is_empty() {
            return Self::GatewayPage;
        }
        Self::Function {
            name: name.into(),
            path: path.into(),
            is_async: queued.is_some(),
        }
    }

    /// The function's name. A Service that a route bypasses the gateway for is the function's own.
    pub fn function(&self) -> Option<&str> {
        match self {
            Self::Function { name, .. } => Some(name),
            Self::Service(key) => Some(key.name()),
            Self::GatewayPage => None,
        }
    }
}

/// The FunctionIngress that a route belongs to, or else the route itself.
pub fn owner_name(route: &Object) -> String {
    match record::owner_of(route) {
        Some(owner) => format!("FunctionIngress {owner}"),
        None => route.to_string(),
    }
}

/// The kinds of which a snapshot may lack some objects.
fn unread_kinds(snapshot: &Snapshot) -> Vec<Kind> {
    let mut unread = snapshot.unread_elsewhere.clone();
    unread.extend(snapshot.failed_lists.iter().map(FailedList::kind));
    for kind in kinds::filters() {
        if snapshot.capabilities.why_missing(kind).is_some() {
            unread.push(kind);
        }
    }
    unread
}

/// A sentence for each thing that a snapshot lacks, and that could get or change a request.
fn gaps_in(snapshot: &Snapshot) -> Vec<String> {
    let mut gaps = Vec::new();
    for failed in &snapshot.failed_lists {
        if failed.kind() != Kind::FunctionIngressSet {
            gaps.push(failed.why.clone());
        }
    }
    gaps.extend(snapshot.gaps_in_routes());
    gaps
}
