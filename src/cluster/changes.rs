//! How objects enter and leave the cache. Each change brings the indexes and claims up to date, and makes whoever
//! read the object due.

use std::collections::BTreeSet;

use super::sizes::RoomForSets;
use super::store::{Put, Store};
use super::{Cluster, Dependency, Scope, Task, WakeReason, index, trim};
use crate::api::{Capabilities, Key, Kind, KindRole, Object};
use crate::model::{Grant, record};

impl Cluster {
    /// Adds or replaces an object that was known to exist when `listing` lists had begun.
    pub fn put(&mut self, mut object: Object, listing: u32) {
        let kind = object.kind;
        let version = object.version();
        if let Kind::OfProxy(of_proxy) = kind
            && of_proxy.role == KindRole::GatewayPolicy
            && (of_proxy.labels)(&object).is_empty()
        {
            // This policy is a route's. There may be thousands, and those that matter are read as the other kind.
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
        if let Some(store) = self.stores.get_mut(&kind)
            && let Some(old) = store.remove(key)
        {
            self.changed(kind, key, Some(&old), None);
        }
    }

    /// Removes the objects in a scope that have not been seen since `listing` began: they were deleted while no watch
    /// ran. With no `listing`, every object in the scope is removed.
    pub fn sweep(&mut self, (kind, namespace): &Scope, listing: Option<u32>) {
        let Some(store) = self.stores.get(kind) else {
            return;
        };
        for key in store.unseen(namespace.as_deref(), listing) {
            self.remove(*kind, &key);
        }
    }

    /// Notes what the API server serves, and forgets the objects of each kind that it does not.
    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        for &kind in self.profiles.kinds {
            if capabilities.api_version(kind).is_none() {
                self.sweep(&(kind, None), None);
                self.list_failures.retain(|scope, _| scope.0 != kind);
            }
        }
        self.capabilities = capabilities;
        self.schedule.wake_all();
    }

    /// The copy of `key` that is already in memory, if there is one.
    fn interned(&self, key: Key) -> Key {
        for kind in [Kind::FunctionIngress, Kind::Ingress] {
            if let Some(store) = self.stores.get(&kind)
                && let Some(stored) = store.key(&key)
            {
                return stored.clone();
            }
        }
        key
    }

    /// Does all that follows from an object being added, replaced or removed.
    fn changed(&mut self, kind: Kind, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        if matches!(kind, Kind::FunctionIngress | Kind::FunctionIngressSet) {
            self.note_size(kind, key, old, new);
        }
        if let Some(task) = task_for(kind, key) {
            self.schedule.wake(task, WakeReason::Change);
            // Only the object's own task cares about its status.
            if let (Some(old), Some(new)) = (old, new)
                && looks_the_same_to_others(old, new)
            {
                return;
            }
        }
        if kind == Kind::DomainGrant {
            self.note_grant(key, new);
        }
        if kind == Kind::IngressClass && old.is_some() != new.is_some() {
            // Classes rarely come or go, so no plan notes that it read the list of them.
            self.schedule.wake_all();
        }
        self.reindex(old, new);
        if kind == Kind::FunctionIngress {
            self.wake_readers_of_object(kind, key, WakeReason::Change);
            self.function_ingress_changed(key, old, new);
        } else {
            self.update_ownership(kind, key, old, new);
            let reason = self.wake_reason(kind, key, old, new);
            self.wake_readers_of_object(kind, key, reason);
        }
    }

    /// Why a change to an object other than a FunctionIngress makes its readers due.
    fn wake_reason(
        &self,
        kind: Kind,
        key: &Key,
        old: Option<&Object>,
        new: Option<&Object>,
    ) -> WakeReason {
        match kind {
            // A team's Service may have come to lead out of the namespace.
            Kind::Service if self.namespaces.is_team(key.namespace()) => WakeReason::Edit,
            Kind::FunctionIngressSet if self.have_guards_changed(old, new) => {
                WakeReason::GuardChange
            }
            _ => WakeReason::Change,
        }
    }

    fn note_size(&mut self, kind: Kind, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        let routes_before = self.sizes.routes_of_sets(key.namespace());
        self.sizes.note(kind, key, old, new);
        if self.sizes.routes_of_sets(key.namespace()) < routes_before {
            let room = self.dependency(&RoomForSets(key.namespace()));
            self.schedule.wake_readers(room, WakeReason::Change, None);
        }
    }

    fn note_grant(&mut self, key: &Key, new: Option<&Object>) {
        match new {
            Some(new) => self.grants.insert(key.clone(), Grant::read(new).into()),
            None => self.grants.remove(key),
        };
    }

    /// Brings up to date the claims and the list of objects of the FunctionIngress that owns an object, or owned it.
    fn update_ownership(
        &mut self,
        kind: Kind,
        key: &Key,
        old: Option<&Object>,
        new: Option<&Object>,
    ) {
        let old_owner = self.owner_of(old);
        let new_owner = self.owner_of(new);
        // The new claims come first, so that one that both versions make is never seen to lapse.
        if let (Some(owner), Some(new)) = (&new_owner, new) {
            self.add_claims(owner, new);
            self.wake_owner(owner);
        }
        if let (Some(owner), Some(old)) = (&old_owner, old) {
            self.remove_claims(owner, old);
            self.wake_owner(owner);
        }
        if old_owner == new_owner {
            return;
        }
        let id = (kind, key.clone());
        if let Some(owner) = old_owner {
            self.remove_owned(&owner, &id);
        }
        if let Some(owner) = new_owner {
            self.add_owned(&owner, id);
        }
    }

    fn owner_of(&self, object: Option<&Object>) -> Option<Key> {
        let owner = record::owner_of(object?)?;
        Some(self.interned(owner))
    }

    fn wake_owner(&mut self, owner: &Key) {
        self.schedule.wake(owner, WakeReason::OwnObjectChange);
        self.check_orphans(owner);
    }

    fn add_owned(&mut self, owner: &Key, id: (Kind, Key)) {
        let ids = self.owned.entry(owner.clone()).or_default();
        ids.insert(ids.partition_point(|other| *other < id), id);
        self.sizes.note_objects(owner, ids.len());
    }

    fn remove_owned(&mut self, owner: &Key, id: &(Kind, Key)) {
        let Some(ids) = self.owned.get_mut(owner) else {
            return;
        };
        ids.retain(|other| other != id);
        self.sizes.note_objects(owner, ids.len());
        if ids.is_empty() {
            self.owned.remove(owner);
        }
    }

    /// Moves an object from its old index keys to its new ones, and wakes the readers of both.
    fn reindex(&mut self, old: Option<&Object>, new: Option<&Object>) {
        if let Some(old) = old {
            for index_key in self.index_keys_of(old) {
                self.wake_readers_of_index_key(index_key, old.kind);
                self.index.remove(&(index_key, old.key.clone()));
            }
        }
        if let Some(new) = new {
            for index_key in self.index_keys_of(new) {
                self.wake_readers_of_index_key(index_key, new.kind);
                self.index.insert((index_key, new.key.clone()));
            }
        }
    }

    /// The index keys under which an object is indexed. An object that belongs to a FunctionIngress has none.
    fn index_keys_of(&self, object: &Object) -> BTreeSet<Dependency> {
        // Only the hashes are kept, since the index keys of one large Ingress can take 100 MB.
        let mut index_keys = BTreeSet::new();
        if record::owner_of(object).is_none() {
            index::for_each_index_key(object, self.profiles, |index_key| {
                index_keys.insert(self.dependency(&index_key));
            });
        }
        index_keys
    }

    fn wake_readers_of_index_key(&mut self, index_key: Dependency, changed_kind: Kind) {
        let reason = match changed_kind {
            Kind::DomainGrant => WakeReason::GrantChange,
            _ => WakeReason::Change,
        };
        self.schedule.wake_readers(index_key, reason, None);
    }
}

/// The task that looks after an object of this kind, if there is one.
fn task_for(kind: Kind, key: &Key) -> Option<Task> {
    match kind {
        Kind::FunctionIngressSet => Some(Task::Set(key.clone())),
        Kind::DomainGrant => Some(Task::Grant(key.clone())),
        Kind::ReferenceGrant => Some(Task::ReferenceGrant(key.clone())),
        _ => None,
    }
}

/// Whether two versions of an object that has a task are equal in all that other work reads.
fn looks_the_same_to_others(old: &Object, new: &Object) -> bool {
    old.spec == new.spec
        && old.unreadable == new.unreadable
        && old.meta.uid == new.meta.uid
        && old.meta.terminating == new.meta.terminating
        && old.meta.annotations == new.meta.annotations
}
