//! What a pass over one FunctionIngress means for the others, from its plan to its last write.
//!
//! Others see what a plan would add in two ways. While it is being written, its paths and shared objects are reserved,
//! so that two plans never hand out the same one. And until the next plan, neighbours spell their paths as if it were
//! written, which is safe either way. So a write that is refused again and again makes nobody write twice.

use std::collections::BTreeSet;

use super::roster::PassPhase;
use super::{Claim, Cluster, Dependency, Run, Slots, Wait, WakeReason, WorkItem};
use crate::api::{Key, Object};
use crate::model::{IncompleteKinds, Location};

/// What a plan read, and what it is about to do.
pub struct Intentions<'a> {
    pub reads: Vec<Dependency>,
    /// The objects that the plan will create or change, as they will be.
    pub written: Vec<&'a Object>,
    /// The objects that the plan will change or delete, as they are.
    pub replaced: Vec<&'a Object>,
    pub contention: Contention,
    /// The FunctionIngress that is still creating an object that the routes need.
    pub awaits: Option<Key>,
    /// Even if the plan is written whole, some route of these kinds is left out of date.
    pub incomplete: IncompleteKinds,
    /// Some route lacks a guard or a grant.
    pub is_urgent: bool,
    /// The spec was refused as a whole, so the plan takes none of its paths.
    pub is_refused: bool,
}

/// How the FunctionIngress stands with others that are changing too.
#[derive(Default)]
pub struct Contention {
    /// Every location that the routes want, if another FunctionIngress has any of them.
    pub contested: BTreeSet<Location>,
    /// The FunctionIngresses whose locations the routes take in a swap.
    pub swaps_with: Vec<Key>,
}

/// How the writes of a pass ended.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// The pass is over. A failure that is likely to pass by itself counts as this too.
    Done,
    /// The rest of the plan is written after a pause.
    Paused,
    Failed,
}

impl Cluster {
    /// Starts the first pass or task that is due and that there is room for.
    pub fn start_next(&mut self, slots: &mut Slots) -> Option<Run> {
        let run = self.schedule.start(slots, &self.sizes)?;
        if let WorkItem::Pass(key) = &run.subject {
            self.schedule
                .wake_readers(self.next_plan_of(key), WakeReason::Change, None);
        }
        Some(run)
    }

    /// Takes note of the latest plan for `key`, and says whether it has to wait.
    pub fn begin_pass(&mut self, key: &Key, intentions: Intentions) -> Option<Wait> {
        let Intentions {
            mut reads,
            written,
            replaced,
            contention,
            awaits,
            incomplete,
            is_urgent,
            is_refused,
        } = intentions;
        if is_urgent {
            self.schedule.note_urgent(key);
        }
        self.set_planned(key, self.additions(key, &written, &replaced));
        if let Some(entry) = self.roster.get_mut(key) {
            entry.incomplete = incomplete;
        }
        let wait = self.find_wait(key, awaits, &mut reads);
        self.schedule.set_reads(key, reads);

        // A location that was promised in a swap stays promised until the plan can reserve it.
        let keeps_promise = wait.is_some()
            && contention.contested.is_empty()
            && self.plans_to_take_what_was_promised(key);
        if !keeps_promise {
            self.set_contested(key, contention.contested);
        }
        self.promised.extend(contention.swaps_with);

        let phase = match wait {
            None => PassPhase::Writing,
            Some(Wait::Briefly) => PassPhase::Waiting,
            Some(Wait::ForStuck(_)) => PassPhase::Blocked,
        };
        if phase == PassPhase::Writing && !is_refused && !self.contested.contains_key(key) {
            self.applicants.remove(key);
        }
        if phase == PassPhase::Blocked && self.roster.phase(key) != Some(phase) {
            self.schedule
                .wake_readers(self.end_of_pass(key), WakeReason::Change, None);
        }
        self.set_phase(key, phase);
        wait
    }

    fn plans_to_take_what_was_promised(&self, key: &Key) -> bool {
        let (Some(wanted), Some(planned)) = (self.contested.get(key), self.planned_by.get(key))
        else {
            return false;
        };
        self.promised.contains(key)
            && planned.iter().any(
                |(claim, _)| matches!(claim, Claim::Serves(location) if wanted.contains(location)),
            )
    }

    /// Takes note that the writes of a pass are over, and wakes the passes that waited for that.
    pub fn end_pass(&mut self, key: &Key, ending: Ending) {
        if self.roster.phase(key) != Some(PassPhase::Writing) {
            return;
        }
        let phase = match ending {
            Ending::Paused => PassPhase::Paused,
            Ending::Done | Ending::Failed => PassPhase::Idle,
        };
        self.set_phase(key, phase);
        if let Some(entry) = self.roster.get_mut(key) {
            entry.is_failing = ending == Ending::Failed;
        }
        self.schedule
            .wake_readers(self.end_of_pass(key), WakeReason::Change, None);
    }

    #[cfg(test)]
    pub fn has_waiting_pass(&self) -> bool {
        !self.waiting_for.is_empty()
    }

    /// Drops all that is remembered of a FunctionIngress that is gone, and wakes the passes that waited for it.
    pub(super) fn forget(&mut self, key: &Key) {
        self.set_planned(key, Vec::new());
        self.set_contested(key, BTreeSet::new());
        self.waiting_for.remove(key);
        self.schedule.remove(key);
        self.roster.remove(key);
        self.applicants.remove(key);
        self.schedule
            .wake_readers(self.next_plan_of(key), WakeReason::Change, None);
        self.schedule
            .wake_readers(self.end_of_pass(key), WakeReason::Change, None);
    }

    /// Notes all that `key` wants while it is in a conflict. A change to that ends any promise that it was made.
    fn set_contested(&mut self, key: &Key, locations: BTreeSet<Location>) {
        let has_changed = self.contested.remove(key).as_ref() != Some(&locations);
        if has_changed && self.promised.remove(key) {
            for other in self.contested.keys() {
                self.schedule.wake(other, WakeReason::Change);
            }
        }
        if !locations.is_empty() {
            self.contested.insert(key.clone(), locations);
        }
    }

    fn set_phase(&mut self, key: &Key, phase: PassPhase) {
        let was_reserving = self.roster.is_reserving(key);
        if let Some(entry) = self.roster.get_mut(key) {
            entry.phase = phase;
        }
        // When a reservation lapses unwritten, those who gave way to it may have what it was for.
        if was_reserving && !self.roster.is_reserving(key) {
            for claim in self.unwritten_reservations(key) {
                self.announce(&claim, key);
            }
        }
    }
}
