//! The cluster as one FunctionIngress's plan sees it, or one task.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::Hash;

use super::sizes::RoomForSets;
use super::{Claim, Cluster, Dependency, IndexKey, ListFailure, Namespaces, Pruning};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::model::{Grant, Location};
use crate::served::{Lookup, Profiles, Surroundings};

/// A reader of the cluster that notes each lookup, so that its subject is due again when an answer changes.
pub struct View<'a> {
    cluster: &'a Cluster,
    /// The FunctionIngress that is being planned, or the object that the task is about.
    pub key: &'a Key,
    /// The objects that belong to the FunctionIngress now.
    pub own: Vec<Object>,
    reads: RefCell<BTreeSet<Dependency>>,
}

impl<'a> View<'a> {
    pub fn new(cluster: &'a Cluster, key: &'a Key) -> Self {
        Self {
            cluster,
            key,
            own: cluster.owned_by(key),
            reads: RefCell::default(),
        }
    }

    /// Makes a view for a task, which owns no objects. `key` is that of the object that the task is about.
    pub fn for_task(cluster: &'a Cluster, key: &'a Key) -> Self {
        Self {
            cluster,
            key,
            own: Vec::new(),
            reads: RefCell::default(),
        }
    }

    /// Everything that has been looked up so far.
    pub fn reads(&self) -> Vec<Dependency> {
        self.reads.borrow().iter().copied().collect()
    }

    /// Runs `look` without noting its lookups, so that a change to what it saw wakes nobody. The caller has to make
    /// another lookup, before or afterwards, that covers what its answer does depend on.
    pub fn untracked<T>(&self, look: impl FnOnce() -> T) -> T {
        let reads = self.reads.take();
        let seen = look();
        self.reads.replace(reads);
        seen
    }

    pub fn profiles(&self) -> Profiles {
        self.cluster.profiles
    }

    pub fn capabilities(&self) -> &'a Capabilities {
        &self.cluster.capabilities
    }

    /// Why objects of this kind cannot be seen in this namespace, if so.
    pub fn cannot_read(&self, kind: Kind, namespace: &str) -> Option<String> {
        match self.cluster.list_failure(kind, namespace) {
            Some(ListFailure::Forbidden(why) | ListFailure::Failing(why)) => Some(why.clone()),
            None => self.capabilities().why_missing(kind),
        }
    }

    /// The error with which listing this kind is failing, unless it is a 403. That one is a choice of whoever wrote our
    /// Role, and will not pass by itself.
    pub fn why_failing(&self, kind: Kind) -> Option<&'a str> {
        self.cluster.failing(kind, self.key.namespace())
    }

    /// Looks an object up. An object that cannot be read is found too, with the outline of its spec.
    pub fn get(&self, kind: Kind, key: &Key) -> Lookup {
        self.read(&(kind, key));
        match self.cluster.get(kind, key) {
            Some(object) => Lookup::Found(Box::new(object)),
            None => self
                .cannot_read(kind, key.namespace())
                .map_or(Lookup::Missing, Lookup::Unknown),
        }
    }

    /// Looks an object up without its spec, which is much quicker for an object that many share.
    pub fn get_without_spec(&self, kind: Kind, key: &Key) -> Option<Object> {
        self.read(&(kind, key));
        self.cluster.stores.get(&kind)?.get_without_spec(key)
    }

    /// The names of the objects under an index key.
    pub fn find(&self, index_key: &IndexKey) -> impl Iterator<Item = &'a Key> + use<'a> {
        let dependency = self.read(index_key);
        self.cluster
            .index
            .range((dependency, Key::default())..)
            .take_while(move |(indexed, _)| *indexed == dependency)
            .map(|(_, key)| key)
    }

    /// The DomainGrants under an index key.
    pub fn grants(&self, index_key: &IndexKey) -> impl Iterator<Item = &'a Grant> + use<'a> {
        let cluster = self.cluster;
        self.find(index_key)
            .filter_map(|key| Some(&**cluster.grants.get(key)?))
    }

    pub fn grant(&self, key: &Key) -> Option<&'a Grant> {
        self.read(&(Kind::DomainGrant, key));
        Some(self.cluster.grants.get(key)?)
    }

    /// Whether the sets of this namespace can have `more` routes and stay within `limit`. If they
    /// cannot, the reader is due again when they have fewer.
    pub fn sets_have_room(&self, more: usize, limit: usize) -> bool {
        let namespace = self.key.namespace();
        let has_room = self.cluster.sizes.routes_of_sets(namespace) + more <= limit;
        if !has_room {
            self.read(&RoomForSets(namespace));
        }
        has_room
    }

    pub fn ingress_classes(&self) -> impl Iterator<Item = String> {
        self.cluster
            .all(Kind::IngressClass)
            .map(|class| class.key.name().into())
    }

    pub fn namespaces(&self) -> &'a Namespaces {
        &self.cluster.namespaces
    }

    pub fn pruning(&self) -> Pruning {
        self.cluster
            .roster
            .get(self.key)
            .map_or(Pruning::No, |entry| entry.pruning)
    }

    /// When a FunctionIngress was created, then its name. The lesser is the older.
    pub fn seniority(&self, key: &Key) -> impl Ord + use<> {
        self.cluster.roster.seniority(key)
    }

    /// The FunctionIngresses whose objects make a claim, with the detail.
    pub fn holders(&self, claim: &Claim) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        let cluster = self.cluster;
        cluster
            .holders(self.read(claim), "")
            .filter(|(_, key)| cluster.roster.has(key))
    }

    /// The FunctionIngresses that are not in the cache but may well exist soon, and whose objects make a claim.
    pub fn absent_holders(
        &self,
        claim: &Claim,
    ) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        let cluster = self.cluster;
        cluster
            .holders(self.read(claim), "")
            .filter(move |(_, holder)| is_absent_for_now(cluster, holder))
    }

    pub fn exists(&self, function_ingress: &Key) -> bool {
        self.cluster.roster.has(function_ingress)
    }

    /// The detail with which some object makes a claim, even one that is about to go.
    pub fn detail_of(&self, claim: &Claim) -> Option<&'a str> {
        let (detail, _) = self.cluster.holders(self.read(claim), "").next()?;
        Some(detail)
    }

    /// Each detail with which a proxy sees the claim, or will once another's plan is written.
    pub fn all_details(&self, claim: &Claim) -> impl Iterator<Item = &'a str> + use<'a> {
        let Self { cluster, key, .. } = *self;
        let dependency = self.read(claim);
        let planned_by_others = cluster
            .planners(dependency)
            .filter(move |(_, planner)| *planner != key);
        cluster
            .holders(dependency, "")
            .chain(planned_by_others)
            .map(|(detail, _)| detail)
    }

    /// The other FunctionIngresses whose objects make a claim, with the detail.
    pub fn other_holders(
        &self,
        claim: &Claim,
    ) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        let key = self.key;
        self.holders(claim)
            .filter(move |(_, holder)| *holder != key)
    }

    /// The other FunctionIngresses that are writing an object that will make the claim.
    pub fn reserving(&self, claim: &Claim) -> impl Iterator<Item = (&'a str, &'a Key)> + use<'a> {
        let Self { cluster, key, .. } = *self;
        cluster
            .planners(self.read(claim))
            .filter(move |(_, other)| *other != key && cluster.roster.is_reserving(other))
    }

    /// Whether one of this FunctionIngress's own objects serves a location already.
    pub fn already_serves(&self, location: &Location) -> bool {
        self.is_made_by(&Claim::Serves(location.clone()), self.key)
    }

    /// Whether one FunctionIngress makes a claim that has no detail. Others' doing so is not noted as read.
    pub fn is_made_by(&self, claim: &Claim, holder: &Key) -> bool {
        self.read(&(claim, holder));
        let dependency = self.cluster.dependency(claim);
        self.cluster.is_held_by(dependency, "", holder)
    }

    /// Whether a proxy sees the claim, even from an object that is about to go, or will once another's plan is
    /// written.
    pub fn is_made_or_planned(&self, claim: &Claim) -> bool {
        let dependency = self.read(claim);
        self.cluster.holders(dependency, "").next().is_some()
            || self
                .cluster
                .planners(dependency)
                .any(|(_, key)| key != self.key)
    }

    /// The distinct details with which others make a claim, in time that does not grow with their number.
    pub fn others_details(&self, claim: &Claim) -> Vec<&'a str> {
        let dependency = self.read(claim);
        let mut details = Vec::new();
        let mut next = self.first_detail_of_others(dependency, "");
        while let Some(detail) = next {
            details.push(detail);
            // Adding a NUL gives the first text that sorts after this detail, which skips all its other holders.
            next = self.first_detail_of_others(dependency, &format!("{detail}\0"));
        }
        details
    }

    /// The first detail, starting at `from`, with which another FunctionIngress that exists makes a claim.
    fn first_detail_of_others(&self, claim: Dependency, from: &str) -> Option<&'a str> {
        for (detail, holder) in self.cluster.holders(claim, from) {
            if holder != self.key && self.cluster.roster.has(holder) {
                return Some(detail);
            }
        }
        None
    }

    /// All that another FunctionIngress wants, if a conflict is holding it up.
    pub fn wanted_by(&self, other: &Key) -> Option<&'a BTreeSet<Location>> {
        self.cluster.contested.get(other)
    }

    /// The other FunctionIngress that was promised this location in a swap, and has yet to move there.
    pub fn promised(&self, location: &Location) -> Option<&'a Key> {
        if self.cluster.promised.contains(self.key) {
            return None;
        }
        for other in &self.cluster.promised {
            if let Some(wanted) = self.wanted_by(other)
                && wanted.contains(location)
            {
                return Some(other);
            }
        }
        None
    }

    /// Notes that the plan depends on `subject`.
    fn read(&self, subject: &impl Hash) -> Dependency {
        let dependency = self.cluster.dependency(subject);
        self.reads.borrow_mut().insert(dependency);
        dependency
    }
}

/// Whether a FunctionIngress is not in the cache, and either its namespace fails to be listed or it has an object with
/// no ownerReference to get it collected. The latter is how a backup looks while it is being restored.
fn is_absent_for_now(cluster: &Cluster, key: &Key) -> bool {
    if cluster.version(Kind::FunctionIngress, key).is_some() {
        return false;
    }
    if cluster
        .failing(Kind::FunctionIngress, key.namespace())
        .is_some()
    {
        return true;
    }
    let owned = cluster.owned_by(key);
    owned.iter().any(|object| object.controller().is_none())
}

impl Surroundings for View<'_> {
    fn get(&self, kind: Kind, key: &Key) -> Lookup {
        View::get(self, kind, key)
    }

    fn labelled(&self, kind: Kind, label: &str) -> Vec<Object> {
        let keys = self.find(&IndexKey::Labelled(kind, label.into()));
        keys.filter_map(|key| View::get(self, kind, key).found())
            .collect()
    }

    fn can_see(&self, kind: Kind, namespace: &str) -> bool {
        self.namespaces().is_watched(namespace) && self.cannot_read(kind, namespace).is_none()
    }

    fn has_kind(&self, kind: Kind) -> bool {
        self.capabilities().api_version(kind).is_some()
    }
}
