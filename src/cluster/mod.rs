//! A compact copy of the cluster, with no way to reach the real one.
//!
//! A plan reads it through a [`View`], which notes each thing that it looked at. When one of those changes, the
//! FunctionIngress is due again. So nothing has to list what depends on what, and the work for a change does not
//! grow with the cluster.

mod applicants;
mod changes;
mod claims;
mod index;
mod members;
mod namespaces;
mod passes;
mod roster;
mod schedule;
mod sizes;
mod store;
mod trim;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::Arc;

use self::applicants::Applicants;
use self::members::Members;
use self::store::{Put, Store};
use crate::api::{Capabilities, Key, Kind, KindRole, Object};
use crate::model::{Grant, Location};
use crate::served::Profiles;

pub use claims::Claim;
pub use index::Heading;
pub use namespaces::Namespaces;
pub use passes::{Contention, Ending, Intentions, Wait};
pub use roster::{Memo, Pruning, Roster};
pub use schedule::{
    Interruption, NextRun, Priority, Run, Schedule, Slots, Subject, Task, WakeReason, backoff,
};
pub use sizes::{SMALL_PLAN, Sizes};

pub use view::View;

/// A kind in one namespace, or in all.
pub type Scope = (Kind, Option<String>);

/// Why a scope cannot be listed.
#[derive(Clone)]
pub enum ListFailure {
    /// By someone's choice, so the operator makes do with what it can see.
    Forbidden(String),
    /// By accident, so nothing is concluded from it.
    Failing(String),
}

impl ListFailure {
    /// For a list that failed with this HTTP status, or with none.
    pub fn new(code: Option<u16>, why: String) -> Self {
        if code == Some(403) {
            Self::Forbidden(why)
        } else {
            Self::Failing(why)
        }
    }
}

/// Something that a plan can depend on, as a keyed 64-bit hash: a tenth of the memory of its text.
/// It is packed, so that it needs no padding beside the 32-bit id of each of its readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(Rust, packed(4))]
pub struct Dependency(u64);

/// A claim, its detail, and the FunctionIngress that makes it.
type Entry = (Dependency, Box<str>, Key);

/// Claims in order, each once, with its details in order.
type Planned = Vec<(Claim, Vec<String>)>;

#[cfg_attr(test, derive(Clone))]
pub struct Cluster {
    pub schedule: Schedule,
    pub roster: Roster,
    sizes: Sizes,
    members: Members,
    applicants: Applicants,
    profiles: Profiles,
    capabilities: Capabilities,
    stores: BTreeMap<Kind, Store>,
    list_failures: BTreeMap<Scope, ListFailure>,
    namespaces: Namespaces,
    /// Each DomainGrant as it has been read, since every one of a team's passes asks about them.
    grants: BTreeMap<Key, Arc<Grant>>,
    /// The objects that belong to no FunctionIngress, under each of their headings.
    index: BTreeSet<(Dependency, Key)>,
    /// Each owner's objects, in order.
    owned: BTreeMap<Key, Vec<(Kind, Key)>>,
    /// The claims of objects that exist, each with the number of objects that make it.
    claims: BTreeMap<Entry, u32>,
    /// The claims that each FunctionIngress's latest plan would add.
    planned: BTreeSet<Entry>,
    planned_by: BTreeMap<Key, Planned>,
    /// All the locations that each FunctionIngress in a conflict wants.
    contested: BTreeMap<Key, BTreeSet<Location>>,
    /// Those of them that have given up a location in a swap, and so come first for what they want.
    promised: BTreeSet<Key>,
    /// Each FunctionIngress that waits for a neighbour, and that neighbour.
    waiting_for: BTreeMap<Key, Key>,
    hasher: RandomState,
}

impl Cluster {
    pub fn new(profiles: Profiles) -> Self {
        Self {
            schedule: Schedule::default(),
            roster: Roster::default(),
            sizes: Sizes::default(),
            members: Members::new(),
            applicants: Applicants::default(),
            profiles,
            capabilities: Capabilities::default(),
            stores: BTreeMap::new(),
            list_failures: BTreeMap::new(),
            namespaces: Namespaces::default(),
            grants: BTreeMap::new(),
            index: BTreeSet::new(),
            owned: BTreeMap::new(),
            claims: BTreeMap::new(),
            planned: BTreeSet::new(),
            planned_by: BTreeMap::new(),
            contested: BTreeMap::new(),
            promised: BTreeSet::new(),
            waiting_for: BTreeMap::new(),
            hasher: RandomState::new(),
        }
    }

    /// Starts the first pass or task that is due and that there is room for.
    pub fn start_next(&mut self, slots: &mut Slots) -> Option<Run> {
        let run = self.schedule.start(slots, &self.sizes)?;
        if let Subject::Pass(key) = &run.subject {
            self.schedule
                .wake_readers(self.next_plan_of(key), WakeReason::Change, None);
        }
        Some(run)
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        for kind in self
            .profiles
            .kinds
            .iter()
            .copied()
            .filter(|&kind| capabilities.api_version(kind).is_none())
        {
            self.sweep(&(kind, None), None);
            self.list_failures.retain(|scope, _| scope.0 != kind);
        }
        self.capabilities = capabilities;
        self.schedule.wake_all();
    }

    /// Of any other namespace, it is not known what is missing.
    pub fn set_namespaces(&mut self, namespaces: Namespaces) {
        self.namespaces = namespaces;
    }

    /// Notes why a scope cannot be listed, or that it can. What was last known of it stays.
    pub fn set_list_failure(&mut self, scope: &Scope, why: Option<ListFailure>) {
        let was = match &why {
            Some(why) => self.list_failures.insert(scope.clone(), why.clone()),
            None => self.list_failures.remove(scope),
        };
        if was.as_ref().map(std::mem::discriminant) != why.as_ref().map(std::mem::discriminant) {
            self.schedule.wake_all();
        }
    }

    fn list_failure(&self, kind: Kind, namespace: &str) -> Option<&ListFailure> {
        let across_the_cluster = self.list_failures.get(&(kind, None));
        across_the_cluster.or_else(|| self.list_failures.get(&(kind, Some(namespace.into()))))
    }

    /// Why a kind cannot be listed in a namespace, if that is only an accident.
    fn failing(&self, kind: Kind, namespace: &str) -> Option<&str> {
        match self.list_failure(kind, namespace)? {
            ListFailure::Failing(why) => Some(why),
            ListFailure::Forbidden(_) => None,
        }
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Option<Object> {
        self.stores.get(&kind)?.get(key)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Object> {
        self.stores.get(&kind).into_iter().flat_map(Store::all)
    }

    /// The `resourceVersion` at which an object was last put.
    pub fn version(&self, kind: Kind, key: &Key) -> Option<u64> {
        self.stores.get(&kind)?.version(key)
    }

    pub fn owned_by(&self, owner: &Key) -> Vec<Object> {
        self.owned
            .get(owner)
            .into_iter()
            .flatten()
            .filter_map(|(kind, key)| self.get(*kind, key))
            .collect()
    }

    /// Adds or replaces an object that was known to exist when `listing` lists had begun.
    pub fn put(&mut self, mut object: Object, listing: u32) {
        let (kind, version) = (object.kind, object.version());
        if let Kind::OfProxy(of_proxy) = kind
            && of_proxy.role == KindRole::GatewayPolicy
            && (of_proxy.labels)(&object).is_empty()
        {
            // It is a route's. There may be thousands, and those that matter are read as the other kind.
            return self.remove(kind, &object.key);
        }
        object.key = self.interned(object.key);
        trim::trim(&mut object, self.profiles);
        let store = self.stores.entry(kind).or_insert_with(|| Store::new(kind));
        match store.put(&mut object, version, listing) {
            Put::Unchanged => {}
            Put::Added => self.changed(kind, &object.key, None, Some(&object)),
            Put::Replaced(old) => self.changed(kind, &object.key, Some(&old), Some(&object)),
        }
    }

    pub fn remove(&mut self, kind: Kind, key: &Key) {
        if let Some(old) = self
            .stores
            .get_mut(&kind)
            .and_then(|store| store.remove(key))
        {
            self.changed(kind, key, Some(&old), None);
        }
    }

    /// Removes the objects in a scope that have not been seen since `listing` began: they were deleted while no watch ran.
    pub fn sweep(&mut self, (kind, namespace): &Scope, listing: Option<u32>) {
        let gone = self
            .stores
            .get(kind)
            .map(|store| store.unseen(namespace.as_deref(), listing));
        gone.into_iter()
            .flatten()
            .for_each(|key| self.remove(*kind, &key));
    }

    /// Those whose objects make a claim, in order of detail, starting at `from`. Some may have been deleted.
    fn holders(
        &self,
        topic: Dependency,
        from: &str,
    ) -> impl Iterator<Item = (&str, &Key)> + use<'_> {
        let range = self
            .claims
            .range((topic, from.into(), Key::default())..)
            .map(|(entry, _)| entry);
        range
            .take_while(move |entry| entry.0 == topic)
            .map(|(_, detail, key)| (&**detail, key))
    }

    /// The same for those who only plan to make it.
    fn planners(&self, topic: Dependency) -> impl Iterator<Item = (&str, &Key)> {
        let range = self
            .planned
            .range((topic, Box::default(), Key::default())..);
        range
            .take_while(move |entry| entry.0 == topic)
            .map(|(_, detail, key)| (&**detail, key))
    }

    /// The copy of `key` that is already in memory, if there is one.
    fn interned(&self, key: Key) -> Key {
        let known = |kind| self.stores.get(&kind)?.key(&key).cloned();
        known(Kind::FunctionIngress)
            .or_else(|| known(Kind::Ingress))
            .unwrap_or(key)
    }

    fn topic(&self, about: &impl Hash) -> Dependency {
        Dependency(self.hasher.hash_one(about))
    }
}
