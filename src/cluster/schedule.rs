//! Which FunctionIngresses are due for a pass, and what each last read.

use std::collections::{BTreeMap, BTreeSet};

use super::Topic;
use super::tasks::Tasks;
use crate::api::{Key, Kind};
use crate::model::{Keep, Reason};

/// When a FunctionIngress was created, then its name: the order in which ties are settled.
pub type Seniority = (i64, Key);

#[derive(Clone, Default)]
pub struct Schedule {
    pub tasks: Tasks,
    /// The FunctionIngresses that are not being deleted.
    entries: BTreeMap<Key, Entry>,
    readers: BTreeSet<(Topic, Key)>,
    due: BTreeSet<Seniority>,
    /// Those that are due once no other is.
    due_last: BTreeSet<Seniority>,
}

#[derive(Clone, Default)]
struct Entry {
    created: i64,
    reads: Box<[Topic]>,
    memo: Memo,
    waking: Waking,
    phase: Phase,
    /// A write of its last pass failed.
    is_failing: bool,
    /// Its last plan left some Ingress out of date.
    stale: Keep,
    pruning: Pruning,
}

/// Whether an older CRD has taken fields out of a FunctionIngress since it was last edited.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pruning {
    #[default]
    No,
    /// This generation was seen under one.
    Maybe,
    /// This generation was seen with two different specs.
    Seen,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Waking {
    /// Any change to what it read makes it due.
    #[default]
    OnChange,
    /// It has been made due for a reason of its own since its last plan began, so it does not back off.
    Forced,
    /// It is not woken by others. Two that fail and share a claim would otherwise wake each other without end.
    BackingOff,
}

/// How far its latest plan has got.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    Idle,
    /// It waits for another FunctionIngress's pass.
    Waiting,
    /// It waits for one that is stuck.
    Blocked,
    Writing,
    Paused,
}

/// What was last said about a FunctionIngress, as hashes, so that it is said once. Zero stands for nothing yet.
#[derive(Clone, Copy, Default)]
pub struct Memo {
    pub reason: Option<Reason>,
    pub outcome: u64,
    pub warnings: u64,
    /// While a Gateway has yet to answer: the second since the epoch from which that is worth saying.
    pub quiet_until: u32,
}

impl Schedule {
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.entries.keys()
    }

    pub fn has(&self, key: &Key) -> bool {
        self.entries.contains_key(key)
    }

    pub fn memo(&mut self, key: &Key) -> Option<&mut Memo> {
        self.entries.get_mut(key).map(|entry| &mut entry.memo)
    }

    pub fn count(&self, reason: Reason) -> usize {
        self.entries
            .values()
            .filter(|entry| entry.memo.reason == Some(reason))
            .count()
    }

    /// Those that were last said not to be Ready.
    pub fn not_ready(&self) -> impl Iterator<Item = (&Key, Reason)> {
        let reasons = self
            .entries
            .iter()
            .filter_map(|(key, entry)| Some((key, entry.memo.reason?)));
        reasons.filter(|(_, reason)| *reason != Reason::Reconciled)
    }

    pub fn due_count(&self) -> usize {
        self.due.len() + self.due_last.difference(&self.due).count()
    }

    /// The oldest FunctionIngress that is due and that `is_free` lets through. Oldest first is what gives a free
    /// path to the older of two that want it.
    pub fn next_due(&mut self, is_free: impl Fn(&Key) -> bool) -> Option<Key> {
        let next = self
            .due
            .iter()
            .chain(&self.due_last)
            .find(|(_, key)| is_free(key))?
            .1
            .clone();
        self.update(&next, |entry| entry.waking = Waking::OnChange);
        self.put_to_sleep(&next);
        Some(next)
    }

    /// Makes it due, even if it is backing off.
    pub fn force(&mut self, key: &Key) {
        self.update(key, |entry| entry.waking = Waking::Forced);
        self.wake(key);
    }

    pub fn force_all(&mut self) {
        self.tasks.wake_all();
        self.entries
            .values_mut()
            .for_each(|entry| entry.waking = Waking::Forced);
        self.due.extend(
            self.entries
                .iter()
                .map(|(key, entry)| (entry.created, key.clone())),
        );
    }

    /// After a failure: it is not due until it is forced, by its timer or by an edit.
    pub fn back_off(&mut self, key: &Key) {
        if let Some(entry) = self
            .entries
            .get_mut(key)
            .filter(|entry| entry.waking != Waking::Forced)
        {
            entry.waking = Waking::BackingOff;
            self.put_to_sleep(key);
        }
    }

    pub(super) fn add(&mut self, key: &Key, created: i64) {
        self.put_to_sleep(key);
        self.entries.entry(key.clone()).or_default().created = created;
        self.wake(key);
    }

    pub(super) fn remove(&mut self, key: &Key) {
        self.set_reads(key, Vec::new());
        self.put_to_sleep(key);
        self.entries.remove(key);
    }

    fn put_to_sleep(&mut self, key: &Key) {
        if let Some(place) = self.seniority(key) {
            self.due.remove(&place);
            self.due_last.remove(&place);
        }
    }

    fn can_be_woken(&self, key: &Key) -> bool {
        self.entries
            .get(key)
            .is_some_and(|entry| entry.waking != Waking::BackingOff)
    }

    pub(super) fn wake(&mut self, key: &Key) {
        if self.can_be_woken(key) {
            self.due.extend(self.seniority(key));
        }
    }

    pub(super) fn wake_readers(&mut self, topic: Topic, except: Option<&Key>) {
        self.tasks.wake_readers(topic);
        self.readers_of(topic)
            .iter()
            .filter(|&key| Some(key) != except)
            .for_each(|key| self.wake(key));
    }

    /// For a change that others are likely to make too, so that one pass takes in all of them.
    pub(super) fn wake_readers_last(&mut self, topic: Topic, except: &Key) {
        self.tasks.wake_readers(topic);
        for key in self.readers_of(topic) {
            if key != *except && self.can_be_woken(&key) {
                self.due_last.extend(self.seniority(&key));
            }
        }
    }

    /// For a change that may withdraw a route, and so must not wait for a backoff to end.
    pub(super) fn force_readers(&mut self, topic: Topic) {
        self.tasks.wake_readers(topic);
        self.readers_of(topic)
            .iter()
            .for_each(|key| self.force(key));
    }

    fn readers_of(&self, topic: Topic) -> Vec<Key> {
        let readers = self
            .readers
            .range((topic, Key::default())..)
            .take_while(|(of, _)| *of == topic);
        readers.map(|(_, key)| key.clone()).collect()
    }

    pub(super) fn set_reads(&mut self, key: &Key, reads: Vec<Topic>) {
        let Some(entry) = self.entries.get_mut(key) else {
            return;
        };
        for topic in std::mem::replace(&mut entry.reads, reads.as_slice().into()) {
            self.readers.remove(&(topic, key.clone()));
        }
        self.readers
            .extend(reads.into_iter().map(|topic| (topic, key.clone())));
    }

    pub(super) fn seniority(&self, key: &Key) -> Option<Seniority> {
        self.entries
            .get_key_value(key)
            .map(|(key, entry)| (entry.created, key.clone()))
    }

    pub(super) fn phase(&self, key: &Key) -> Option<Phase> {
        self.entries.get(key).map(|entry| entry.phase)
    }

    pub(super) fn set_phase(&mut self, key: &Key, phase: Phase) {
        self.update(key, |entry| entry.phase = phase);
    }

    pub(super) fn is_reserving(&self, key: &Key) -> bool {
        matches!(self.phase(key), Some(Phase::Writing | Phase::Paused))
    }

    /// Whether it cannot bring its routes of this kind up to date until someone fixes something.
    pub(super) fn is_stuck(&self, key: &Key, kind: Kind) -> bool {
        self.entries.get(key).is_some_and(|entry| {
            let has_given_up =
                entry.stale.covers(kind) && entry.phase == Phase::Idle && !self.is_due(key, entry);
            entry.is_failing || entry.phase == Phase::Blocked || has_given_up
        })
    }

    pub(super) fn set_stale(&mut self, key: &Key, stale: Keep) {
        self.update(key, |entry| entry.stale = stale);
    }

    pub(super) fn pruning(&self, key: &Key) -> Pruning {
        self.entries
            .get(key)
            .map_or(Pruning::No, |entry| entry.pruning)
    }

    pub(super) fn set_pruning(&mut self, key: &Key, pruning: Pruning) {
        self.update(key, |entry| entry.pruning = pruning);
    }

    pub(super) fn set_failing(&mut self, key: &Key, is_failing: bool) {
        self.update(key, |entry| entry.is_failing = is_failing);
    }

    /// Whether its objects may be behind what it knows.
    pub(super) fn is_unsettled(&self, key: &Key, kind: Kind) -> bool {
        let is_busy = |entry: &Entry| {
            entry.phase != Phase::Idle
                || entry.waking == Waking::BackingOff
                || self.is_due(key, entry)
        };
        self.is_stuck(key, kind) || self.entries.get(key).is_some_and(is_busy)
    }

    /// One that is only due last has its routes as they should be, so nobody has to wait for it.
    fn is_due(&self, key: &Key, entry: &Entry) -> bool {
        self.due.contains(&(entry.created, key.clone()))
    }

    fn update(&mut self, key: &Key, change: impl FnMut(&mut Entry)) {
        self.entries.get_mut(key).into_iter().for_each(change);
    }
}
