//! Everything that proxies route by, whoever wrote it, for the commands that follow requests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::bail;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::snapshot::{Extent, FailedList, Snapshot};
use super::unapplied::Unapplied;
use super::written::{self, Objects};
use super::{files, input, output};
use crate::api::{Capabilities, Key, Kind, KindRole, Object};
use crate::cluster::Cluster;
use crate::model::{Outcome, Reason, Report, Settings, record};
use crate::pipeline::in_memory;
use crate::served::{Entrance, Listed};
use crate::{proxy, status};

pub struct Live {
    objects: Objects,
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
pub enum Destination {
    /// With the rest of the path.
    Function {
        name: String,
        path: String,
        is_async: bool,
    },
    /// The OpenFaaS gateway, and no function in it.
    GatewayPage,
    Service(Key),
}

impl Live {
    /// As the cluster is, or as it will be once these files are applied and the operator has acted on them.
    pub async fn read(
        connection: &Connection,
        shared: &SharedFlags,
        files: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let (routes, found) = input::read_with_routes(files, &shared.home_namespace().await?)?;
        let unapplied = Unapplied::of(found.into_iter().map(|found| found.object));
        let mut namespaces = shared.namespaces()?;
        shared.warn_of_unwatched(unapplied.add_namespaces(&mut namespaces));
        let snapshot = Snapshot::take(connection, shared, namespaces, Extent::AllRoutes).await?;
        Self::with(&snapshot, shared, unapplied, routes)
    }

    /// As the cluster is in a snapshot that has all routes.
    pub fn of(snapshot: &Snapshot, shared: &SharedFlags) -> anyhow::Result<Self> {
        Self::with(snapshot, shared, Unapplied::of([]), Vec::new())
    }

    /// The same once some objects are applied, for a command that can do without. It warns if it has to.
    pub fn for_rivals(
        snapshot: &Snapshot,
        shared: &SharedFlags,
        unapplied: Unapplied,
    ) -> Option<Self> {
        let live = Self::with(snapshot, shared, unapplied, Vec::new());
        if let Err(why) = &live {
            output::warning(format_args!(
                "other routes on the same hosts were not checked: {why}"
            ));
        }
        live.ok()
    }

    fn with(
        snapshot: &Snapshot,
        shared: &SharedFlags,
        mut unapplied: Unapplied,
        routes: Vec<Object>,
    ) -> anyhow::Result<Self> {
        if let Some(why) = snapshot.why_incomplete() {
            bail!("{why}");
        }
        let mut unread = snapshot.unread_elsewhere.clone();
        unread.extend(snapshot.failed_lists.iter().map(FailedList::kind));
        unread.extend(filter_kinds().filter(|kind| snapshot.capabilities.missing(*kind).is_some()));
        let mut gaps = Vec::new();
        for failed in &snapshot.failed_lists {
            if failed.kind() != Kind::FunctionIngressSet {
                gaps.push(failed.why.clone());
            }
        }
        gaps.extend(snapshot.gaps_in_routes());

        unapplied.note(snapshot);
        let live = Self::new(snapshot.objects.clone(), unread, gaps, shared);
        let has_files = unapplied.objects().chain(&routes).next().is_some();
        Ok(live.settle(snapshot.cluster(), has_files.then_some((unapplied, routes))))
    }

    /// A cluster that has only what these files hold.
    pub fn of_files(paths: &[PathBuf], shared: &SharedFlags) -> anyhow::Result<Self> {
        let (routes, found) = input::read_with_routes(paths, &shared.first_namespace()?)?;
        let unapplied = Unapplied::of(found.into_iter().map(|found| found.object));
        let live = Self::new(
            Objects::new(),
            filter_kinds().chain([Kind::Service]).collect(),
            Vec::new(),
            shared,
        );
        Ok(live.settle(files::assumed(None, shared)?, Some((unapplied, routes))))
    }

    fn new(objects: Objects, unread: Vec<Kind>, gaps: Vec<String>, shared: &SharedFlags) -> Self {
        Self {
            objects,
            unread,
            capabilities: Capabilities::default(),
            reports: BTreeMap::new(),
            outdated: BTreeSet::new(),
            settings: shared.settings(),
            gaps,
        }
    }

    fn settle(mut self, mut cluster: Cluster, files: Option<(Unapplied, Vec<Object>)>) -> Self {
        self.capabilities = cluster.capabilities().clone();
        let Some((unapplied, routes)) = files else {
            let before = written::all(&cluster);
            self.reports = in_memory::settle(&mut cluster, &self.settings);
            self.outdated = written::outdated(&before, &cluster);
            return self;
        };
        let given = unapplied.objects().cloned().chain(routes.iter().cloned());
        self.objects
            .extend(given.map(|object| ((object.key.clone(), object.kind), object)));
        routes.into_iter().for_each(|route| cluster.put(route, 0));
        unapplied.apply(&mut cluster);
        let before = written::all(&cluster);
        self.reports = in_memory::settle_as_accepted(&mut cluster, &self.settings);
        self.objects.retain(|id, _| !before.contains_key(id));
        self.objects.extend(written::all(&cluster));
        // What does not exist yet would be younger than all that does.
        self.objects
            .values_mut()
            .filter(|it| it.meta.created == 0)
            .for_each(|it| it.meta.created = i64::MAX);
        self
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
        // No Gateway answers for what is written only in memory, so there the status knows best.
        if outcome.reason == Reason::NotAccepted
            && !report.cannot_attach
            && !report.is_class_unserved
        {
            let stored =
                status::outcome_in(&status::current(self.get(Kind::FunctionIngress, key)?));
            return stored.filter(|stored| stored.reason == Reason::NotAccepted);
        }
        (outcome.reason != Reason::Reconciled).then_some(outcome)
    }

    /// The Service that one stands for, by its external name or as our copy of the gateway's. Or else the Service itself.
    pub fn behind(&self, service: &Key) -> Key {
        let is_copy = |it: &Object| {
            record::owner_of(it).is_some() && it.service().is_some_and(|spec| spec.selects_pods())
        };
        if self.get(Kind::Service, service).is_some_and(is_copy) {
            return service.sibling(&self.settings.gateway.service);
        }
        let name = self
            .get(Kind::Service, service)
            .and_then(|found| found.service()?.external_name.as_deref());
        match name.map(|name| Vec::from_iter(name.split('.'))).as_deref() {
            Some([name, namespace] | [name, namespace, "svc", ..])
                if self
                    .get(Kind::Service, &Key::new(namespace, name))
                    .is_some() =>
            {
                Key::new(namespace, name)
            }
            Some([name, namespace, "svc", ..]) => Key::new(namespace, name),
            _ => service.clone(),
        }
    }

    pub fn destination(&self, service: &Key, path: &str) -> Destination {
        let service = self.behind(service);
        let is_there = match &self.settings.gateway_namespace {
            Some(namespace) => namespace == service.namespace(),
            // Any application may call a Service that. It is the one for the FunctionIngresses beside it.
            None => self
                .reports
                .range(service.sibling("")..)
                .next()
                .is_some_and(|(key, _)| key.namespace() == service.namespace()),
        };
        if service.name() != self.settings.gateway.service || !is_there {
            return Destination::Service(service);
        }
        let (queued, direct) = (
            path.strip_prefix("/async-function/"),
            path.strip_prefix("/function/"),
        );
        match queued
            .or(direct)
            .map(|rest| rest.split_at(rest.find('/').unwrap_or(rest.len())))
        {
            None | Some(("", _)) => Destination::GatewayPage,
            Some((name, rest)) => {
                let path = if rest.is_empty() { "/" } else { rest }.into();
                Destination::Function {
                    name: name.into(),
                    path,
                    is_async: queued.is_some(),
                }
            }
        }
    }
}

impl Destination {
    /// A Service that a route bypasses the gateway for is the function's own.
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
    record::owner_of(route).map_or_else(
        || route.to_string(),
        |owner| format!("FunctionIngress {owner}"),
    )
}

fn filter_kinds() -> impl Iterator<Item = Kind> {
    proxy::profiles()
        .kinds_with(KindRole::Filter)
        .filter(|kind| !kind.is_second_of_its_name())
}
