//! What follows from one object's change: the indexes and claims are brought up to date, and whoever read it is due.

use std::collections::BTreeSet;

use super::sizes::RoomForSets;
use super::{Claim, Cluster, Pruning, Task, WakeReason, claims, index};
use crate::api::{Key, Kind, Object};
use crate::model::{Grant, record};
use crate::served::ParsedObject;
use crate::validate;

impl Cluster {
    pub(super) fn changed(
        &mut self,
        kind: Kind,
        key: &Key,
        old: Option<&Object>,
        new: Option<&Object>,
    ) {
        if matches!(kind, Kind::FunctionIngress | Kind::FunctionIngressSet) {
            self.note_size(kind, key, old, new);
        }
        let task = match kind {
            Kind::FunctionIngressSet => Some(Task::Set(key.clone())),
            Kind::DomainGrant => Some(Task::Grant(key.clone())),
            Kind::ReferenceGrant => Some(Task::ReferenceGrant(key.clone())),
            _ => None,
        };
        if let Some(task) = task {
            self.schedule.wake(task, WakeReason::Change);
            fn meant(object: &Object) -> impl PartialEq {
                (
                    &object.spec,
                    &object.unreadable,
                    &object.meta.uid,
                    object.meta.terminating,
                    &object.meta.annotations,
                )
            }
            // Its status is nobody else's business.
            if old.map(meant) == new.map(meant) {
                return;
            }
        }
        if kind == Kind::DomainGrant {
            _ = match new {
                Some(new) => self.grants.insert(key.clone(), Grant::read(new).into()),
                None => self.grants.remove(key),
            };
        }
        if kind == Kind::IngressClass && old.is_some() != new.is_some() {
            // It is rare, so nobody notes that they read the list of them.
            self.schedule.wake_all();
        }
        self.reindex(old, new);
        if kind == Kind::FunctionIngress {
            self.schedule
                .wake_readers(self.topic(&(kind, key)), WakeReason::Change, None);
            return self.function_ingress_changed(key, old, new);
        }
        let has_new_guards = self.have_guards_changed(old, new);
        let owner = |object| Some((self.interned(record::owner_of(object)?), object));
        let (old, new) = (old.and_then(owner), new.and_then(owner));
        // The new claims come first, so that one that both make is never seen to lapse.
        for (owned, is_made) in [(&new, true), (&old, false)] {
            if let Some((owner, object)) = owned {
                self.count_claims(owner, object, is_made);
                self.schedule.wake(owner, WakeReason::OwnObjectChange);
                self.check_orphans(owner);
            }
        }
        self.change_owner(
            (kind, key.clone()),
            old.map(|(owner, _)| owner),
            new.map(|(owner, _)| owner),
        );
        let cause = match kind {
            // It may have come to lead out of the namespace.
            Kind::Service if self.namespaces.is_team(key.namespace()) => WakeReason::Edit,
            Kind::FunctionIngressSet if has_new_guards => WakeReason::GuardChange,
            _ => WakeReason::Change,
        };
        self.schedule
            .wake_readers(self.topic(&(kind, key)), cause, None);
    }

    fn note_size(&mut self, kind: Kind, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        let before = self.sizes.routes_of_sets(key.namespace());
        self.sizes.note(kind, key, old, new);
        if self.sizes.routes_of_sets(key.namespace()) < before {
            self.schedule.wake_readers(
                self.topic(&RoomForSets(key.namespace())),
                WakeReason::Change,
                None,
            );
        }
    }

    fn change_owner(&mut self, id: (Kind, Key), old: Option<Key>, new: Option<Key>) {
        if old == new {
            return;
        }
        if let Some(owner) = old
            && let Some(all) = self.owned.get_mut(&owner)
        {
            all.retain(|other| *other != id);
            self.sizes.note_objects(&owner, all.len());
            if all.is_empty() {
                self.owned.remove(&owner);
            }
        }
        if let Some(owner) = new {
            let all = self.owned.entry(owner.clone()).or_default();
            all.insert(all.partition_point(|other| *other < id), id);
            self.sizes.note_objects(&owner, all.len());
        }
    }

    /// A team can delete a FunctionIngress so that its objects stay.
    fn check_orphans(&mut self, owner: &Key) {
        if self.namespaces.is_team(owner.namespace()) && !self.roster.has(owner) {
            self.schedule
                .wake(Task::Orphans(owner.clone()), WakeReason::Change);
        }
    }

    fn reindex(&mut self, old: Option<&Object>, new: Option<&Object>) {
        for (object, is_there) in [(old, false), (new, true)] {
            let Some(object) = object.filter(|object| record::owner_of(object).is_none()) else {
                continue;
            };
            // Only the hashes are kept, since the headings of one large Ingress can take 100 MB.
            let mut topics = BTreeSet::new();
            index::for_each_heading(object, self.profiles, |heading| {
                topics.insert(self.topic(&heading));
            });
            for topic in topics {
                let entry = (topic, object.key.clone());
                let cause = if object.kind == Kind::DomainGrant {
                    WakeReason::GrantChange
                } else {
                    WakeReason::Change
                };
                self.schedule.wake_readers(topic, cause, None);
                _ = if is_there {
                    self.index.insert(entry)
                } else {
                    self.index.remove(&entry)
                };
            }
        }
    }

    fn function_ingress_changed(&mut self, key: &Key, old: Option<&Object>, new: Option<&Object>) {
        fn asked(object: &Object) -> impl PartialEq {
            (
                &object.spec,
                &object.unreadable,
                &object.meta.annotations,
                &object.meta.labels,
                &object.meta.uid,
            )
        }
        let (was_live, live) = (
            self.roster.has(key),
            new.filter(|new| !new.meta.terminating),
        );
        match live {
            Some(new) => {
                self.enrol(old, new);
                let cause = if old.map(asked) == Some(asked(new)) {
                    WakeReason::Change
                } else if self.have_guards_changed(old, Some(new)) {
                    WakeReason::GuardChange
                } else {
                    WakeReason::Edit
                };
                if cause != WakeReason::Change {
                    self.note_applicant(new);
                }
                self.schedule.wake(key, cause);
            }
            None => self.forget(key),
        }
        // Objects hold paths and shared objects only while their FunctionIngress lives, however late they are collected.
        if was_live != live.is_some() {
            self.check_orphans(key);
            for object in self.owned_by(key) {
                self.claims_of(&object)
                    .iter()
                    .for_each(|(claim, _)| self.announce(claim, key));
                self.schedule.wake_readers(
                    self.topic(&(object.kind, &object.key)),
                    WakeReason::Change,
                    None,
                );
            }
        }
    }

    /// Puts a FunctionIngress on the roster, or brings its entry there up to date.
    fn enrol(&mut self, old: Option<&Object>, new: &Object) {
        self.schedule.add(&new.key, new.meta.created);
        let entry = self.roster.add(&new.key, new.meta.created);
        let same = old.filter(|old| {
            (&old.meta.uid, old.meta.generation) == (&new.meta.uid, new.meta.generation)
        });
        let usual = if self.capabilities.has_status {
            Pruning::No
        } else {
            Pruning::Maybe
        };
        entry.pruning = match same {
            Some(old) if old.spec != new.spec && new.meta.generation > 0 => Pruning::Seen,
            Some(_) => entry.pruning.max(usual),
            None => usual,
        };
    }

    /// For an edit to a FunctionIngress or a set.
    fn have_guards_changed(&self, old: Option<&Object>, new: Option<&Object>) -> bool {
        match (old, new) {
            (Some(old), Some(new)) if new.kind.is_ours() => {
                validate::guard_settings(old, self.profiles)
                    != validate::guard_settings(new, self.profiles)
            }
            _ => false,
        }
    }

    pub(super) fn claims_of(&self, object: &Object) -> Vec<(Claim, String)> {
        claims::made_by(&ParsedObject::of(object, self.profiles))
    }

    fn count_claims(&mut self, holder: &Key, object: &Object, is_made: bool) {
        for (claim, detail) in self
            .claims_of(object)
            .into_iter()
            .filter(|(claim, _)| !matches!(claim, Claim::RewritesAt(_)))
        {
            let entry = (self.topic(&claim), detail.into(), holder.clone());
            let count = self.claims.remove(&entry).unwrap_or_default();
            let new_count = if is_made {
                count + 1
            } else {
                count.saturating_sub(1)
            };
            if new_count > 0 {
                self.claims.insert(entry, new_count);
            }
            if count == 0 || new_count == 0 {
                self.announce(&claim, holder);
            }
        }
    }

    /// Wakes those who asked about a claim that `holder` has started or stopped making.
    pub(super) fn announce(&mut self, claim: &Claim, holder: &Key) {
        let topic = self.topic(claim);
        // With many on a host, one more changes nobody's answer, and waking them all would be quadratic.
        let is_one_of_many = claim.only_presence_matters()
            && self
                .holders(topic, "")
                .filter(|(_, key)| *key != holder && self.roster.has(key))
                .nth(1)
                .is_some();
        if matches!(claim, Claim::Covers(_)) {
            // One FunctionIngress lists all of a shared secret's hosts. It is woken last, so that 100 new hosts cost one write.
            self.schedule
                .wake_readers(topic, WakeReason::OneOfManyChanges, Some(holder));
        } else if !is_one_of_many {
            self.schedule
                .wake_readers(topic, WakeReason::Change, Some(holder));
        }
        self.schedule.wake_readers(
            self.topic(&(claim, holder)),
            WakeReason::Change,
            Some(holder),
        );
    }
}
