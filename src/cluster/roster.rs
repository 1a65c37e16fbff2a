//! The FunctionIngresses that are not being deleted, and what is remembered of each between passes.

use std::collections::BTreeMap;
use std::time::Instant;

use crate::api::Key;
use crate::model::{IncompleteKinds, Reason};

/// When a FunctionIngress was created, then its name: the order in which ties are settled.
pub type Seniority = (i64, Key);

#[derive(Clone, Default)]
pub struct Roster {
    entries: BTreeMap<Key, RosterEntry>,
    /// For each FunctionIngress whose plan has a pause, when the last write before it was made.
    pub pauses: BTreeMap<Key, Instant>,
}

/// What is remembered of one FunctionIngress.
#[derive(Clone, Default)]
pub(super) struct RosterEntry {
    pub created: i64,
    pub memo: Memo,
    pub phase: PassPhase,
    /// A write of its last pass failed.
    pub is_failing: bool,
    /// The kinds of which its last plan left some route out of date.
    pub incomplete: IncompleteKinds,
    pub pruning: Pruning,
}

/// Whether an older CRD has taken fields out of a FunctionIngress since it was last edited.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pruning {
    #[default]
    No,
    /// This generation was seen under an older CRD.
    Maybe,
    /// This generation was seen with two different specs.
    Seen,
}

/// How far a FunctionIngress's latest plan has got.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum PassPhase {
    #[default]
    Idle,
    /// The plan waits for another FunctionIngress's pass.
    Waiting,
    /// The plan waits for a FunctionIngress that is stuck.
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

impl Roster {
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.entries.keys()
    }

    pub fn has(&self, key: &Key) -> bool {
        self.entries.contains_key(key)
    }

    pub fn memo(&mut self, key: &Key) -> Option<&mut Memo> {
        self.entries.get_mut(key).map(|entry| &mut entry.memo)
    }

    /// How many FunctionIngresses were last reported with this reason.
    pub fn count(&self, reason: Reason) -> usize {
        self.entries
            .values()
            .filter(|entry| entry.memo.reason == Some(reason))
            .count()
    }

    /// The FunctionIngresses that were last said not to be Ready.
    pub fn not_ready(&self) -> impl Iterator<Item = (&Key, Reason)> {
        let reasons = self
            .entries
            .iter()
            .filter_map(|(key, entry)| Some((key, entry.memo.reason?)));
        reasons.filter(|(_, reason)| *reason != Reason::Reconciled)
    }

    pub(super) fn add(&mut self, key: &Key, created: i64) -> &mut RosterEntry {
        let entry = self.entries.entry(key.clone()).or_default();
        entry.created = created;
        entry
    }

    pub(super) fn remove(&mut self, key: &Key) {
        self.entries.remove(key);
        self.pauses.remove(key);
    }

    pub(super) fn get(&self, key: &Key) -> Option<&RosterEntry> {
        self.entries.get(key)
    }

    pub(super) fn get_mut(&mut self, key: &Key) -> Option<&mut RosterEntry> {
        self.entries.get_mut(key)
    }

    pub(super) fn seniority(&self, key: &Key) -> Option<Seniority> {
        let (key, entry) = self.entries.get_key_value(key)?;
        Some((entry.created, key.clone()))
    }

    pub(super) fn phase(&self, key: &Key) -> Option<PassPhase> {
        self.get(key).map(|entry| entry.phase)
    }

    /// Whether the paths and shared objects in the latest plan for `key` are kept from other plans.
    pub(super) fn is_reserving(&self, key: &Key) -> bool {
        matches!(
            self.phase(key),
            Some(PassPhase::Writing | PassPhase::Paused)
        )
    }
}
