//! Everything known about a cluster, with no way to reach one.
//!
//! Planning reads the world through a [`View`], which notes each thing that it looked at. When one of those
//! changes, the FunctionIngress is due again. So nothing has to list what depends on what, and the work for
//! a change does not grow with the cluster.

mod claims;
mod packed;
mod view;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash, RandomState};

pub use claims::{Claim, Seat};
pub use view::{Lookup, View};

use self::packed::Packed;
use crate::capabilities::{Capabilities, Kind};
use crate::object::{Key, Object};
use crate::outcome::Reason;
use crate::record;

/// A kind in one namespace, or in all.
pub type Scope = (Kind, Option<String>);

/// Why a scope cannot be listed.
#[derive(Clone)]
pub enum Unreadable {
    /// By someone's choice, so the operator makes do with what it can see.
    Forbidden(String),
    /// By accident, so nothing is concluded from it.
    Failing(String),
}

/// Something that a plan can depend on, as a keyed 64-bit hash: a tenth of the memory of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Topic(u64);

/// When a FunctionIngress was created, then its name: the order in which ties are settled.
pub type Seniority = (i64, Key);

#[derive(Default)]
pub struct World {
    capabilities: Capabilities,
    objects: BTreeMap<(Kind, Key), Packed>,
    unreadable: BTreeMap<Scope, Unreadable>,
    /// The FunctionIngresses that are not being deleted.
    tenants: BTreeMap<Key, Tenant>,
    /// The owner, then the object.
    owned: BTreeSet<(Key, Kind, Key)>,
    /// For each claim, its detail and its holder: how many of the holder's objects make it.
    claims: BTreeMap<(Topic, Box<str>, Key), u32>,
    readers: BTreeSet<(Topic, Key)>,
    /// All the seats that each FunctionIngress in a conflict wants.
    waiting: BTreeMap<Key, Vec<Seat>>,
    /// Those of them that have given up a seat in a trade, and so come first for what they want.
    promised: BTreeSet<Key>,
    due: BTreeSet<Seniority>,
    hasher: RandomState,
}

#[derive(Default)]
struct Tenant {
    created: i64,
    reads: Box<[Topic]>,
    memo: Memo,
    attention: Attention,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Attention {
    /// Any change to what it read makes it due.
    #[default]
    Normal,
    /// It is due for a reason of its own, since its last plan began.
    Roused,
    /// It is backing off. Two that fail and share a claim would otherwise wake each other without end.
    Resting,
}

/// What was last said about a FunctionIngress, so that it is said once. Zero stands for nothing yet.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    pub reason: Option<Reason>,
    pub outcome: u64,
    pub warnings: u64,
}

impl World {
    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn set_capabilities(&mut self, capabilities: Capabilities) {
        for kind in Kind::ALL.into_iter().filter(|&kind| capabilities.api_version(kind).is_none()) {
            self.sweep(&(kind, None), None);
            self.unreadable.retain(|scope, _| scope.0 != kind);
        }
        self.capabilities = capabilities;
        self.rouse_all();
    }

    /// Notes why a scope cannot be listed, or that it can. What was last known of it stays.
    pub fn set_unreadable(&mut self, scope: &Scope, why: Option<Unreadable>) {
        let was = match &why {
            Some(why) => self.unreadable.insert(scope.clone(), why.clone()),
            None => self.unreadable.remove(scope),
        };
        if was.as_ref().map(std::mem::discriminant) != why.as_ref().map(std::mem::discriminant) {
            self.rouse_all();
        }
    }

    pub fn is_unreadable(&self, scope: &Scope) -> bool {
        self.unreadable.contains_key(scope)
    }

    pub fn get(&self, kind: Kind, key: &Key) -> Option<Object> {
        let ((_, key), packed) = self.objects.get_key_value(&(kind, key.clone()))?;
        packed.unpack(kind, key)
    }

    pub fn all(&self, kind: Kind) -> impl Iterator<Item = Object> {
        let range = self.objects.range((kind, Key::default())..).take_while(move |(id, _)| id.0 == kind);
        range.filter_map(|((kind, key), packed)| packed.unpack(*kind, key))
    }

    /// The `resourceVersion` at which an object was last put.
    pub fn version(&self, kind: Kind, key: &Key) -> Option<u64> {
        self.objects.get(&(kind, key.clone())).map(|packed| packed.version)
    }

    pub fn tenants(&self) -> impl Iterator<Item = &Key> {
        self.tenants.keys()
    }

    pub fn is_tenant(&self, key: &Key) -> bool {
        self.tenants.contains_key(key)
    }

    pub fn memo(&mut self, key: &Key) -> Option<&mut Memo> {
        self.tenants.get_mut(key).map(|tenant| &mut tenant.memo)
    }

    pub fn count(&self, reason: Reason) -> usize {
        self.tenants.values().filter(|tenant| tenant.memo.reason == Some(reason)).count()
    }

    pub fn owned_by(&self, owner: &Key) -> Vec<Object> {
        let from = (owner.clone(), Kind::FunctionIngress, Key::default());
        let range = self.owned.range(from..).take_while(|(of, ..)| of == owner);
        range.filter_map(|(_, kind, key)| self.get(*kind, key)).collect()
    }

    /// Adds or replaces an object. `listing` tells [`Self::sweep`] which list saw it.
    pub fn put(&mut self, mut object: Object, listing: u32) {
        object.key = self.shared(object.key);
        let packed = Packed::new(&mut object, listing);
        let (kind, key) = (object.kind, object.key.clone());
        let old = self.objects.insert((kind, key.clone()), packed);
        if old.as_ref().is_none_or(|old| self.objects.get(&(kind, key.clone())).is_none_or(|new| !new.same_as(old))) {
            self.changed(kind, &key, old.and_then(|old| old.unpack(kind, &key)).as_ref(), Some(&object));
        }
    }

    pub fn remove(&mut self, kind: Kind, key: &Key) {
        if let Some(old) = self.objects.remove(&(kind, key.clone())) {
            self.changed(kind, key, old.unpack(kind, key).as_ref(), None);
        }
    }

    /// Removes the objects in a scope that `listing` did not see: they were deleted while no watch ran.
    pub fn sweep(&mut self, (kind, namespace): &Scope, listing: Option<u32>) {
        let start = Key::new(namespace.as_deref().unwrap_or_default(), "");
        let in_scope =
            |of: &Kind, key: &Key| of == kind && namespace.as_ref().is_none_or(|name| name == key.namespace());
        let range = self.objects.range((*kind, start)..).take_while(|((of, key), _)| in_scope(of, key));
        let gone: Vec<_> =
            range.filter(|(_, packed)| Some(packed.listing) != listing).map(|(id, _)| id.1.clone()).collect();
        for key in gone {
            self.remove(*kind, &key);
        }
    }

    /// The oldest FunctionIngress that is due and that `ready` lets through. Oldest first is what gives a free
    /// path to the older of two that want it.
    pub fn next_due(&mut self, ready: impl Fn(&Key) -> bool) -> Option<Key> {
        let next = self.due.iter().find(|(_, key)| ready(key))?.clone();
        self.tenants.entry(next.1.clone()).and_modify(|tenant| tenant.attention = Attention::Normal);
        self.due.take(&next).map(|(_, key)| key)
    }

    pub fn due_count(&self) -> usize {
        self.due.len()
    }

    fn wake(&mut self, key: &Key) {
        if self.tenants.get(key).is_some_and(|tenant| tenant.attention != Attention::Resting) {
            self.due.extend(self.seniority(key));
        }
    }

    fn unwake(&mut self, key: &Key) {
        if let Some(entry) = self.seniority(key) {
            self.due.remove(&entry);
        }
    }

    /// Makes it due, even if it is resting.
    pub fn rouse(&mut self, key: &Key) {
        self.tenants.entry(key.clone()).and_modify(|tenant| tenant.attention = Attention::Roused);
        self.wake(key);
    }

    pub fn rouse_all(&mut self) {
        self.tenants.values_mut().for_each(|tenant| tenant.attention = Attention::Roused);
        self.due.extend(self.tenants.iter().map(|(key, tenant)| (tenant.created, key.clone())));
    }

    /// After a failure: it is not due until it is roused, by its timer or by an edit.
    pub fn rest(&mut self, key: &Key) {
        if let Some(tenant) = self.tenants.get_mut(key).filter(|tenant| tenant.attention != Attention::Roused) {
            tenant.attention = Attention::Resting;
            self.unwake(key);
        }
    }

    /// Notes what the latest plan for `key` read, and what it is waiting for.
    pub fn remember(&mut self, key: &Key, reads: Box<[Topic]>, waiting: Vec<Seat>) {
        let Some(tenant) = self.tenants.get_mut(key) else { return };
        for topic in std::mem::replace(&mut tenant.reads, reads) {
            self.readers.remove(&(topic, key.clone()));
        }
        self.readers.extend(tenant.reads.iter().map(|&topic| (topic, key.clone())));
        if self.waiting.remove(key).as_ref() != Some(&waiting) && self.promised.remove(key) {
            self.waiting.clone().keys().for_each(|other| self.wake(other));
        }
        if !waiting.is_empty() {
            self.waiting.insert(key.clone(), waiting);
        }
    }

    pub fn promise(&mut self, traders: Vec<Key>) {
        self.promised.extend(traders);
    }

    /// Makes (`held`) or withdraws the claims of one object. Planned objects claim too, while they are being
    /// written, so that two plans never hand out the same path.
    pub fn claim(&mut self, holder: &Key, object: &Object, held: bool) {
        for (claim, detail) in claims::made_by(object) {
            let entry = (self.topic(&claim), detail.into(), holder.clone());
            let count = self.claims.remove(&entry).unwrap_or_default();
            let new_count = if held { count + 1 } else { count.saturating_sub(1) };
            if new_count > 0 {
                self.claims.insert(entry, new_count);
            }
            if count == 0 || new_count == 0 {
                self.announce(&claim, holder);
            }
        }
    }

    fn changed(&mut self, kind: Kind, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        if kind == Kind::FunctionIngress {
            fn asked(object: &Object) -> impl PartialEq {
                (&object.spec, &object.meta.annotations, &object.meta.labels, &object.meta.uid)
            }
            if old.map(asked) != new.map(asked) {
                self.rouse(key);
            }
            return self.tenant_changed(key, new.filter(|new| !new.meta.terminating));
        }
        let owner = |object| Some((self.shared(record::owner_of(object)?), object));
        let (old, new) = (old.and_then(owner), new.and_then(owner));
        // The new claims come first, so that one that both make is never seen to lapse.
        for (owned, held) in [(&new, true), (&old, false)] {
            if let Some((owner, object)) = owned {
                self.claim(owner, object, held);
                self.wake(owner);
            }
        }
        if let Some((owner, _)) = old {
            self.owned.remove(&(owner, kind, key.clone()));
        }
        self.owned.extend(new.map(|(owner, _)| (owner, kind, key.clone())));
        self.wake_readers(self.topic(&(kind, key)), None);
    }

    fn tenant_changed(&mut self, key: &Key, new: Option<&Object>) {
        let was_tenant = self.is_tenant(key);
        self.unwake(key);
        if let Some(new) = new {
            self.tenants.entry(key.clone()).or_default().created = new.meta.created;
            self.wake(key);
        } else {
            self.remember(key, Box::default(), Vec::new());
            self.tenants.remove(key);
        }
        // Objects claim only for as long as their FunctionIngress lives, however late they are collected.
        if was_tenant != new.is_some() {
            for object in self.owned_by(key) {
                claims::made_by(&object).iter().for_each(|(claim, _)| self.announce(claim, key));
                self.wake_readers(self.topic(&(object.kind, &object.key)), None);
            }
        }
    }

    fn announce(&mut self, claim: &Claim, holder: &Key) {
        let topic = self.topic(claim);
        // With many on a host, one more changes nobody's answer, and waking them all would be quadratic.
        if !claim.only_presence_matters() || self.holders(topic, "").filter(|(_, key)| *key != holder).nth(1).is_none()
        {
            self.wake_readers(topic, Some(holder));
        }
    }

    fn wake_readers(&mut self, topic: Topic, except: Option<&Key>) {
        let readers = self.readers.range((topic, Key::default())..).take_while(|(of, _)| *of == topic);
        let woken: Vec<_> = readers.map(|(_, key)| key).filter(|&key| Some(key) != except).cloned().collect();
        woken.iter().for_each(|key| self.wake(key));
    }

    /// The living holders of a claim, in order of detail, starting at `from`.
    fn holders(&self, topic: Topic, from: &str) -> impl Iterator<Item = (&str, &Key)> + use<'_> {
        let range =
            self.claims.range((topic, from.into(), Key::default())..).take_while(move |(entry, _)| entry.0 == topic);
        range.map(|((_, detail, key), _)| (&**detail, key)).filter(|(_, key)| self.is_tenant(key))
    }

    fn seniority(&self, key: &Key) -> Option<Seniority> {
        self.tenants.get_key_value(key).map(|(key, tenant)| (tenant.created, key.clone()))
    }

    /// The copy of `key` that is already in memory, if there is one.
    fn shared(&self, key: Key) -> Key {
        let known = |kind| self.objects.get_key_value(&(kind, key.clone())).map(|(id, _)| id.1.clone());
        known(Kind::FunctionIngress).or_else(|| known(Kind::Ingress)).unwrap_or(key)
    }

    fn topic(&self, about: &impl Hash) -> Topic {
        Topic(self.hasher.hash_one(about))
    }
}
