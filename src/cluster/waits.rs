//! Every reason for which one FunctionIngress's plan waits for another's pass.

use std::collections::{BTreeMap, BTreeSet};

use super::roster::PassPhase;
use super::{Claim, Cluster, Dependency};
use crate::api::{Key, Kind};
use crate::model::Reason;

/// Why a plan must not be written yet. Its FunctionIngress is due again when that changes.
pub enum Wait {
    /// Another pass has to end first, as it soon will.
    Briefly,
    /// This neighbour has to respell a path first, and has a problem of its own.
    ForStuck(Key),
}

impl Cluster {
    /// Whether the plan for `key` has to wait for another FunctionIngress. What will end the wait is added to `reads`.
    pub(super) fn find_wait(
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
            reads.push(self.end_of_pass(&maker));
            self.schedule.note_wait(key, &maker);
            wait = Some(Wait::Briefly);
        }
        self.waiting_for.remove(key);
        if let Some((neighbour, kind)) = self.unsettled_neighbour(key) {
            reads.push(self.end_of_pass(&neighbour));
            self.wait_for_neighbour(key, &neighbour);
            wait = if self.is_stuck(&neighbour, kind) {
                Some(Wait::ForStuck(neighbour))
            } else {
                Some(Wait::Briefly)
            };
        }
        wait
    }

    /// The making of the next plan for `key`, as something to wait for.
    pub(super) fn next_plan_of(&self, key: &Key) -> Dependency {
        self.dependency(&("plan", key))
    }

    /// The end of a pass over `key`, as something to wait for.
    pub(super) fn end_of_pass(&self, key: &Key) -> Dependency {
        self.dependency(&("pass", key))
    }

    /// An older FunctionIngress that is due, and that asks for a path which the plan for `key` would take.
    fn older_applicant(&self, key: &Key) -> Option<Key> {
        let mut mounts_by_host: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (claim, _) in self.planned_by.get(key)? {
            if let Claim::Serves(location) = claim {
                let host = self.dependency(&location.host);
                let mount = self.dependency(&location.mount.in_lower_case());
                mounts_by_host.entry(host).or_default().insert(mount);
            }
        }
        let seniority = self.roster.seniority(key)?;
        for (host, mounts) in mounts_by_host {
            for (applicant, asked) in self.applicants.older_than(seniority.clone(), host) {
                if asked.iter().any(|mount| mounts.contains(mount))
                    && self.is_about_to_apply(applicant)
                {
                    return Some(applicant.clone());
                }
            }
        }
        None
    }

    /// Whether an applicant's pass is worth waiting for. An applicant that was last found to have no grant holds
    /// nobody up, however often it is edited, until its grants change.
    fn is_about_to_apply(&self, applicant: &Key) -> bool {
        let was_refused = self
            .roster
            .get(applicant)
            .is_some_and(|entry| entry.memo.reason == Some(Reason::NotAllowed));
        self.schedule.is_about_to_start(applicant)
            && (!was_refused || self.schedule.has_new_grants(applicant))
    }

    /// Notes the wait, and hurries both the neighbour and everyone that it waits for in turn.
    fn wait_for_neighbour(&mut self, key: &Key, neighbour: &Key) {
        self.waiting_for.insert(key.clone(), neighbour.clone());
        let mut waiter = key;
        while let Some(awaited) = self.waiting_for.get(waiter) {
            self.schedule.note_wait(key, awaited);
            waiter = awaited;
        }
    }

    /// A neighbour whose paths depend on what `key` is about to bring to their host, and who has yet to catch up. The
    /// kind is that of the neighbour's objects that have to change.
    fn unsettled_neighbour(&self, key: &Key) -> Option<(Key, Kind)> {
        for (claim, details) in self.planned_by.get(key)? {
            if !self.has_detail_that_nobody_holds(claim, details) {
                continue;
            }
            let kind = match claim {
                Claim::Outranks(_) => Kind::HttpRoute,
                _ => Kind::Ingress,
            };
            let adapts = self.dependency(&Claim::AdaptsTo(claim.clone().into()));
            let reserving = self
                .planners(adapts)
                .filter(|(_, planner)| self.roster.is_reserving(planner));
            for (_, neighbour) in self.holders(adapts, "").chain(reserving) {
                // A neighbour that waits for `key` is not waited for, so that every chain of waits has an end.
                if self.is_unsettled(neighbour, kind) && !self.is_or_waits_for(neighbour, key) {
                    return Some((neighbour.clone(), kind));
                }
            }
        }
        None
    }

    fn has_detail_that_nobody_holds(&self, claim: &Claim, details: &[String]) -> bool {
        let claim = self.dependency(claim);
        for detail in details {
            match self.holders(claim, detail).next() {
                Some((held, _)) if held == detail => {}
                _ => return true,
            }
        }
        false
    }

    /// Whether `neighbour` is `key` itself, or waits for it, even through others.
    fn is_or_waits_for(&self, neighbour: &Key, key: &Key) -> bool {
        let mut waiter = neighbour;
        while waiter != key {
            let Some(awaited) = self.waiting_for.get(waiter) else {
                return false;
            };
            waiter = awaited;
        }
        true
    }

    /// Whether a FunctionIngress cannot bring its routes of this kind up to date until someone fixes something.
    fn is_stuck(&self, key: &Key, kind: Kind) -> bool {
        let Some(entry) = self.roster.get(key) else {
            return false;
        };
        let has_given_up = entry.incomplete.covers(kind)
            && entry.phase == PassPhase::Idle
            && !self.schedule.is_due(key);
        entry.is_failing || entry.phase == PassPhase::Blocked || has_given_up
    }

    /// Whether a FunctionIngress's objects may be behind what it knows.
    fn is_unsettled(&self, key: &Key, kind: Kind) -> bool {
        let is_under_way = !matches!(self.roster.phase(key), None | Some(PassPhase::Idle));
        is_under_way
            || self.is_stuck(key, kind)
            || self.schedule.is_backing_off(key)
            || self.schedule.is_due(key)
    }
}
