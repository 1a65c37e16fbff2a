//! What a pass over one FunctionIngress means for the others, from its plan to its last write.
//!
//! Others see what a plan would add in two ways. While it is being written, its paths and shared objects are reserved,
//! so that two plans never hand out the same one. And until the next plan, neighbours spell their paths as if it were
//! written, which is safe either way. So a write that is refused again and again makes nobody write twice.

use std::collections::{BTreeMap, BTreeSet};

use super::roster::Phase;
use super::{Claim, Cluster, Dependency, Planned, WakeReason};
use crate::api::{Key, Kind, Object};
use crate::model::{Keep, Location, Mount};

/// What a plan read, and what it is about to do.
pub struct Intentions<'a> {
    pub reads: Vec<Dependency>,
    /// The objects that it will create or change, as they will be.
    pub written: Vec<&'a Object>,
    /// The objects that it will change or delete, as they are.
    pub replaced: Vec<&'a Object>,
    pub contention: Contention,
    /// The FunctionIngress that is still creating an object that the routes need.
    pub awaits: Option<Key>,
    /// Even if it is written whole, some route of these kinds is left out of date.
    pub stale: Keep,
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
    /// Those whose locations the routes take in a swap.
    pub swaps_with: Vec<Key>,
}

/// Why a plan must not be written yet. Its FunctionIngress is due again when that changes.
pub enum Wait {
    /// Another pass has to end first, as it soon will.
    Briefly,
    /// This neighbour has to respell a path first, and has a problem of its own.
    ForStuck(Key),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// That includes a failure that is likely to pass by itself.
    Done,
    /// The rest of the plan is written after a pause.
    Paused,
    Failed,
}

impl Cluster {
    /// Takes note of the latest plan for `key`, and says whether it has to wait.
    pub fn begin_pass(&mut self, key: &Key, intentions: Intentions) -> Option<Wait> {
        let Intentions {
            mut reads,
            written,
            replaced,
            contention,
            awaits,
            stale,
            is_urgent,
            is_refused,
        } = intentions;
        if is_urgent {
            self.schedule.note_urgent(key);
        }
        self.set_planned(key, self.additions(key, &written, &replaced));
        if let Some(entry) = self.roster.get_mut(key) {
            entry.stale = stale;
        }
        let wait = self.find_wait(key, awaits, &mut reads);
        self.schedule.set_reads(key, reads);

        // What it was promised in a swap stays its own until it can reserve it.
        let keeps_promise = wait.is_some()
            && contention.contested.is_empty()
            && self.plans_to_take_what_was_promised(key);
        if !keeps_promise {
            self.set_contested(key, contention.contested);
        }
        self.promised.extend(contention.swaps_with);

        let phase = match wait {
            None => Phase::Writing,
            Some(Wait::Briefly) => Phase::Waiting,
            Some(Wait::ForStuck(_)) => Phase::Blocked,
        };
        if phase == Phase::Writing && !is_refused && !self.contested.contains_key(key) {
            self.applicants.remove(key);
        }
        if phase == Phase::Blocked && self.roster.phase(key) != Some(phase) {
            self.schedule
                .wake_readers(self.pass_of(key), WakeReason::Change, None);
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
            && planned
                .iter()
                .any(|(claim, _)| matches!(claim, Claim::Serves(at) if wanted.contains(at)))
    }

    /// Each reason for which a plan waits for another FunctionIngress. What will end the wait is added to `reads`.
    fn find_wait(
        &mut self,
        key: &Key,
        awaits: Option<Key>,
        reads: &mut Vec<Dependency>,
    ) -> Option<Wait> {
        let mut wait = None;
        if let Some(older) = self.older_applicant(key) {
            reads.push(self.next_plan_of(&older));
            self.schedule.note_wait(key, &older);
            wait = Some(Wait::Briefly);
        }
        if let Some(maker) = awaits {
            reads.push(self.pass_of(&maker));
            self.schedule.note_wait(key, &maker);
            wait = Some(Wait::Briefly);
        }
        self.waiting_for.remove(key);
        if let Some((neighbour, kind)) = self.unsettled_neighbour(key) {
            reads.push(self.pass_of(&neighbour));
            self.waiting_for.insert(key.clone(), neighbour.clone());
            let mut last = key;
            while let Some(awaited) = self.waiting_for.get(last) {
                self.schedule.note_wait(key, awaited);
                last = awaited;
            }
            wait = Some(if self.is_stuck(&neighbour, kind) {
                Wait::ForStuck(neighbour)
            } else {
                Wait::Briefly
            });
        }
        wait
    }

    pub fn end_pass(&mut self, key: &Key, ending: Ending) {
        if self.roster.phase(key) == Some(Phase::Writing) {
            self.set_phase(
                key,
                if ending == Ending::Paused {
                    Phase::Paused
                } else {
                    Phase::Idle
                },
            );
            if let Some(entry) = self.roster.get_mut(key) {
                entry.is_failing = ending == Ending::Failed;
            }
            self.schedule
                .wake_readers(self.pass_of(key), WakeReason::Change, None);
        }
    }

    #[cfg(test)]
    pub fn has_waiting_pass(&self) -> bool {
        !self.waiting_for.is_empty()
    }

    /// The FunctionIngress is gone.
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
            .wake_readers(self.pass_of(key), WakeReason::Change, None);
    }

    /// The claims that `key` does not make yet.
    fn additions(&self, key: &Key, written: &[&Object], replaced: &[&Object]) -> Planned {
        let of = |objects: &[&Object]| {
            let mut all = BTreeMap::<_, BTreeMap<_, u32>>::new();
            for (claim, detail) in objects.iter().flat_map(|object| self.claims_of(object)) {
                *all.entry(claim).or_default().entry(detail).or_default() += 1;
            }
            all
        };
        let count = |topic, detail: &str| self.claims.get(&(topic, detail.into(), key.clone()));
        let (new, old) = (of(written), of(replaced));
        let mut additions = Vec::new();
        for (claim, details) in &old {
            let Claim::Serves(
                location @ Location {
                    mount: Mount::Exact(_),
                    ..
                },
            ) = claim
            else {
                continue;
            };
            let stays = |detail| {
                new.get(claim)
                    .is_some_and(|details| details.contains_key(detail))
            };
            if details.iter().any(|(detail, times)| {
                count(self.topic(claim), detail) == Some(times) && !stays(detail)
            }) {
                additions.push((Claim::Leaves(location.clone()), vec![String::new()]));
            }
        }
        for (claim, details) in new
            .into_iter()
            .filter(|(claim, _)| claim.counts_when_planned())
        {
            let (topic, had) = (self.topic(&claim), old.get(&claim));
            let is_new = |it: &String| {
                count(topic, it).is_none() && had.is_none_or(|had| !had.contains_key(it))
            };
            let details = Vec::from_iter(details.into_keys().filter(is_new));
            additions.extend((!details.is_empty()).then_some((claim, details)));
        }
        additions.sort();
        additions
    }

    fn set_planned(&mut self, key: &Key, new: Planned) {
        let old = self.planned_by.remove(key).unwrap_or_default();
        for (these, those, is_added) in [(&new, &old, true), (&old, &new, false)] {
            for (claim, details) in these {
                let same = those
                    .binary_search_by_key(&claim, |it| &it.0)
                    .map_or(&[][..], |at| &those[at].1);
                let (topic, mut is_news) = (self.topic(claim), false);
                for detail in details
                    .iter()
                    .filter(|detail| same.binary_search(detail).is_err())
                {
                    let entry = (topic, detail.as_str().into(), key.clone());
                    // One that has come true was announced then.
                    is_news = is_news || !self.claims.contains_key(&entry);
                    _ = if is_added {
                        self.planned.insert(entry)
                    } else {
                        self.planned.remove(&entry)
                    };
                }
                if is_news {
                    self.announce(claim, key);
                }
            }
        }
        if !new.is_empty() {
            self.planned_by.insert(key.clone(), new);
        }
    }

    fn set_contested(&mut self, key: &Key, locations: BTreeSet<Location>) {
        if self.contested.remove(key).as_ref() != Some(&locations) && self.promised.remove(key) {
            for other in self.contested.keys() {
                self.schedule.wake(other, WakeReason::Change);
            }
        }
        if !locations.is_empty() {
            self.contested.insert(key.clone(), locations);
        }
    }

    /// When a reservation lapses unwritten, those who gave way to it may have what it was for.
    fn set_phase(&mut self, key: &Key, phase: Phase) {
        let was_reserving = self.roster.is_reserving(key);
        if let Some(entry) = self.roster.get_mut(key) {
            entry.phase = phase;
        }
        if was_reserving && !self.roster.is_reserving(key) {
            let is_made = |claim, detail: &str| {
                self.claims
                    .contains_key(&(self.topic(claim), detail.into(), key.clone()))
            };
            let lapsed =
                self.planned_by
                    .get(key)
                    .into_iter()
                    .flatten()
                    .filter(|(claim, details)| {
                        matches!(claim, Claim::Serves(_) | Claim::Holds(_))
                            && !details.iter().all(|it| is_made(claim, it))
                    });
            Vec::from_iter(lapsed.map(|(claim, _)| claim.clone()))
                .iter()
                .for_each(|claim| self.announce(claim, key));
        }
    }

    /// A neighbour whose paths depend on what `key` is about to bring to their host, and who has yet to catch up. With
    /// the kind of its objects that have to.
    fn unsettled_neighbour(&self, key: &Key) -> Option<(Key, Kind)> {
        let is_novel = |(claim, details): &&(Claim, Vec<String>)| {
            let topic = self.topic(claim);
            details.iter().any(|detail| {
                self.holders(topic, detail)
                    .next()
                    .is_none_or(|(found, _)| found != detail)
            })
        };
        let novel = self.planned_by.get(key)?.iter().filter(is_novel);
        let mut adapting = novel.flat_map(|(claim, _)| {
            let kind = if matches!(claim, Claim::Outranks(_)) {
                Kind::HttpRoute
            } else {
                Kind::Ingress
            };
            let topic = self.topic(&Claim::AdaptsTo(claim.clone().into()));
            let planning = self
                .planners(topic)
                .filter(|(_, other)| self.roster.is_reserving(other));
            self.holders(topic, "")
                .chain(planning)
                .map(move |(_, other)| (other, kind))
        });
        // One that waits for `key`, even through others, is not waited for. So a chain of them has an end.
        let waits_for_key = |other: &Key| {
            std::iter::successors(Some(other), |next| self.waiting_for.get(*next))
                .any(|next| next == key)
        };
        adapting
            .find(|(other, kind)| self.is_unsettled(other, *kind) && !waits_for_key(other))
            .map(|(other, kind)| (other.clone(), kind))
    }

    /// Whether it cannot bring its routes of this kind up to date until someone fixes something.
    fn is_stuck(&self, key: &Key, kind: Kind) -> bool {
        let Some(entry) = self.roster.get(key) else {
            return false;
        };
        let has_given_up =
            entry.stale.covers(kind) && entry.phase == Phase::Idle && !self.schedule.is_due(key);
        entry.is_failing || entry.phase == Phase::Blocked || has_given_up
    }

    /// Whether its objects may be behind what it knows.
    fn is_unsettled(&self, key: &Key, kind: Kind) -> bool {
        let is_under_way = self
            .roster
            .phase(key)
            .is_some_and(|phase| phase != Phase::Idle);
        is_under_way
            || self.is_stuck(key, kind)
            || self.schedule.is_backing_off(key)
            || self.schedule.is_due(key)
    }

    /// The making of the next plan for `key`, as something to wait for.
    pub(super) fn next_plan_of(&self, key: &Key) -> Dependency {
        self.topic(&("plan", key))
    }

    /// The end of a pass over `key`, as something to wait for.
    fn pass_of(&self, key: &Key) -> Dependency {
        self.topic(&("pass", key))
    }
}
