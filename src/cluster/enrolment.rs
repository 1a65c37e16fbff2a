//! What follows from a FunctionIngress being created, edited or deleted.

use super::{Cluster, Pruning, Task, WakeReason};
use crate::api::{Key, Object};
use crate::validate;

impl Cluster {
    pub(super) fn function_ingress_changed(
        &mut self,
        key: &Key,
        old: Option<&Object>,
        new: Option<&Object>,
    ) {
        let was_live = self.roster.has(key);
        let live = new.filter(|new| !new.meta.terminating);
        match live {
            Some(new) => {
                self.enrol(old, new);
                let reason = self.reason_for_pass(old, new);
                if reason != WakeReason::Change {
                    self.note_applicant(new);
                }
                self.schedule.wake(key, reason);
            }
            None => self.forget(key),
        }
        // Objects hold paths and shared objects only while their FunctionIngress lives, however late they are
        // collected.
        if was_live != live.is_some() {
            self.check_orphans(key);
            self.announce_objects_of(key);
        }
    }

    /// Puts a FunctionIngress on the roster, or brings its entry there up to date.
    fn enrol(&mut self, old: Option<&Object>, new: &Object) {
        self.schedule.add(&new.key, new.meta.created);
        let entry = self.roster.add(&new.key, new.meta.created);
        let by_present_crd = if self.capabilities.has_status {
            Pruning::No
        } else {
            Pruning::Maybe
        };
        entry.pruning = match old {
            Some(old) if is_same_generation(old, new) => {
                if old.spec != new.spec && new.meta.generation > 0 {
                    Pruning::Seen
                } else {
                    entry.pruning.max(by_present_crd)
                }
            }
            _ => by_present_crd,
        };
    }

    /// Why a change to a FunctionIngress makes its own pass due.
    fn reason_for_pass(&self, old: Option<&Object>, new: &Object) -> WakeReason {
        if old.is_some_and(|old| asks_for_the_same(old, new)) {
            WakeReason::Change
        } else if self.have_guards_changed(old, Some(new)) {
            WakeReason::GuardChange
        } else {
            WakeReason::Edit
        }
    }

    /// Whether an edit to a FunctionIngress or a set has changed the guards that it asks for.
    pub(super) fn have_guards_changed(&self, old: Option<&Object>, new: Option<&Object>) -> bool {
        let (Some(old), Some(new)) = (old, new) else {
            return false;
        };
        new.kind.is_ours()
            && validate::guard_settings(old, self.profiles)
                != validate::guard_settings(new, self.profiles)
    }

    /// Notes the hosts and mounts that a spec names, so that no younger FunctionIngress takes them before its pass.
    fn note_applicant(&mut self, function_ingress: &Object) {
        let (hosts, mounts) = validate::asked_hosts_and_mounts(function_ingress);
        let hosts = hosts.iter().map(|host| self.dependency(host)).collect();
        let mounts = mounts
            .iter()
            .map(|mount| self.dependency(&mount.in_lower_case()))
            .collect();
        self.applicants.insert(
            &function_ingress.key,
            function_ingress.meta.created,
            hosts,
            mounts,
        );
    }

    /// Wakes the task for the objects of a team's FunctionIngress that is gone. A team can delete a FunctionIngress so
    /// that its objects stay.
    pub(super) fn check_orphans(&mut self, owner: &Key) {
        if self.namespaces.is_team(owner.namespace()) && !self.roster.has(owner) {
            self.schedule
                .wake(Task::Orphans(owner.clone()), WakeReason::Change);
        }
    }

    /// Wakes whoever has read one of this owner's objects, or asked about a claim that they make.
    fn announce_objects_of(&mut self, owner: &Key) {
        for object in self.owned_by(owner) {
            for (claim, _) in self.claims_of(&object) {
                self.announce(&claim, owner);
            }
            self.wake_readers_of_object(object.kind, &object.key, WakeReason::Change);
        }
    }
}

fn is_same_generation(old: &Object, new: &Object) -> bool {
    old.meta.uid == new.meta.uid && old.meta.generation == new.meta.generation
}

/// Whether two versions of a FunctionIngress are equal in all that its routes are made from.
fn asks_for_the_same(old: &Object, new: &Object) -> bool {
    old.spec == new.spec
        && old.unreadable == new.unreadable
        && old.meta.annotations == new.meta.annotations
        && old.meta.labels == new.meta.labels
        && old.meta.uid == new.meta.uid
}
