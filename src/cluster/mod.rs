//! A compact copy of the cluster, with no way to reach the real one.
//!
//! A plan reads the copy through a [`View`], which notes each thing that it looked at. When one of those changes, the
//! FunctionIngress is due again. So nothing has to list what depends on what, and the work for a change does not
//! grow with the cluster.

mod applicants;
mod changes;
mod claim;
mod dependency;
mod enrolment;
mod holders;
mod index;
mod list_failure;
mod members;
mod namespaces;
mod object_claims;
mod passes;
mod planned;
mod roster;
mod schedule;
mod sizes;
mod store;
mod trim;
mod view;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, RandomState};
use std::mem::discriminant;
use std::sync::Arc;

use self::applicants::Applicants;
use self::claim::{IndexedClaim, PlannedClaims};
use self::store::Store;
use crate::api::{Capabilities, Key, Kind, Object};
use crate::model::{Grant, Location, MemberState};
use crate::served::Profiles;

pub use claim::Claim;
pub use dependency::Dependency;
pub use index::IndexKey;
pub use list_failure::ListFailure;
pub use namespaces::{Namespaces, Scope};
pub use passes::{Contention, Ending, Intentions};
pub use roster::{Memo, Pruning, Roster};
pub use schedule::{
    Interruption, NextRun, Priority, Run, Schedule, Slots, Task, WakeReason, WorkItem, backoff,
};
pub use sizes::{SMALL_PLAN, Sizes};
pub use view::View;
pub use waits::Wait;

/// The cached objects, the indexes over them, and the schedule of the work that their changes cause.
#[cfg_attr(test, derive(Clone))]
pub struct Cluster {
    pub schedule: Schedule,
    pub roster: Roster,
    sizes: Sizes,
    /// For each set, the functions that count in its status.
    members: BTreeMap<Key, BTreeMap<Arc<str>, MemberState>>,
    applicants: Applicants,
    profiles: Profiles,
    capabilities: Capabilities,
    stores: BTreeMap<Kind, Store>,
    list_failures: BTreeMap<Scope, ListFailure>,
    namespaces: Namespaces,
    /// Each DomainGrant as it has been read, since every one of a team's passes asks about them.
    grants: BTreeMap<Key, Arc<Grant>>,
    /// The objects that belong to no FunctionIngress, under each of their index keys.
    index: BTreeSet<(Dependency, Key)>,
    /// Each owner's objects, in order.
    owned: BTreeMap<Key, Vec<(Kind, Key)>>,
    /// The claims of objects that exist, each with the number of objects that make it.
    claims: BTreeMap<IndexedClaim, u32>,
    /// The claims that each FunctionIngress's latest plan would add.
    planned: BTreeSet<IndexedClaim>,
    /// The claims in `planned` again, by the FunctionIngress that plans them.
    planned_by: BTreeMap<Key, PlannedClaims>,
    /// All the locations that each FunctionIngress in a conflict wants.
    contested: BTreeMap<Key, BTreeSet<Location>>,
    /// The FunctionIngresses in `contested` that have given up a location in a swap. They come first for what they
    /// want.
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
            members: BTreeMap::new(),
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

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    /// Says which namespaces are read. In any other, an object that is not cached may still exist.
    pub fn set_namespaces(&mut self, namespaces: Namespaces) {
        self.namespaces = namespaces;
    }

    /// Notes why a scope cannot be listed, or that it can. What was last known of it stays.
    pub fn set_list_failure(&mut self, scope: &Scope, why: Option<ListFailure>) {
        let earlier = match &why {
            Some(why) => self.list_failures.insert(scope.clone(), why.clone()),
            None => self.list_failures.remove(scope),
        };
        if earlier.as_ref().map(discriminant) != why.as_ref().map(discriminant) {
            self.schedule.wake_all();
        }
    }

    fn list_failure(&self, kind: Kind, namespace: &str) -> Option<&ListFailure> {
        if let Some(across_the_cluster) = self.list_failures.get(&(kind, None)) {
            return Some(across_the_cluster);
        }
        self.list_failures.get(&(kind, Some(namespace.into())))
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
        let objects = self.stores.get(&kind).map(Store::all);
        objects.into_iter().flatten()
    }

    /// The `resourceVersion` at which an object was last put.
    pub fn version(&self, kind: Kind, key: &Key) -> Option<u64> {
        self.stores.get(&kind)?.version(key)
    }

    pub fn owned_by(&self, owner: &Key) -> Vec<Object> {
        let Some(ids) = self.owned.get(owner) else {
            return Vec::new();
        };
        ids.iter()
            .filter_map(|(kind, key)| self.get(*kind, key))
            .collect()
    }

    fn wake_readers_of_object(&mut self, kind: Kind, key: &Key, reason: WakeReason) {
        let object = self.dependency(&(kind, key));
        self.schedule.wake_readers(object, reason, None);
    }

    /// The dependency that stands for `subject`. Whoever reads it and whoever changes it must pass equal values.
    fn dependency(&self, subject: &impl Hash) -> Dependency {
        Dependency(self.hasher.hash_one(subject))
    }
}
