//! The one scheduler, for passes and tasks alike: what is due, what waits and why, and what starts next.
//!
//! A subject is due when something that it last read has changed, or when its timer runs out. So to wait for anything,
//! even for another pass to end, is to read it. The schedule has no clock of its own, and is told the time.

mod backoff;
mod entry;
mod large_plans;
mod priority;
mod queue;
mod readers;
mod slots;
mod subject;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::time::Instant;

use slab::Slab;

use self::entry::{EntryId, RunState, ScheduleEntry};
use self::queue::Queue;
use self::readers::Readers;
use self::slots::Slot;
use super::{Dependency, Sizes};
use crate::api::Key;

pub use backoff::backoff;
pub use entry::{Interruption, NextRun, WakeReason};
pub use priority::Priority;
pub use slots::Slots;
pub use subject::{Task, WorkItem};

#[derive(Clone, Default)]
pub struct Schedule {
    entries: Slab<ScheduleEntry>,
    ids: BTreeMap<WorkItem, EntryId>,
    readers: Readers,
    /// The subjects that are due, and that nothing holds back.
    queue: Queue,
    timers: BTreeSet<(Instant, EntryId)>,
    /// The passes that may be more pressing than is known. The latest is last.
    unexamined: Vec<EntryId>,
}

/// A run that has started. It is handed back to [`Schedule::finish`].
pub struct Run {
    pub subject: WorkItem,
    /// How many runs in a row have failed before this one.
    pub failures: u32,
    id: EntryId,
    slot: Slot,
}

impl Schedule {
    /// Starts the first subject that is due and that there is room for.
    pub(super) fn start(&mut self, slots: &mut Slots, sizes: &Sizes) -> Option<Run> {
        let (priority, subject) = self.queue.next(slots, sizes)?;
        let id = *self.ids.get(&subject)?;
        self.update(id, |entry| entry.start(priority));
        let slot = slots.take(priority, subject.key().namespace(), sizes.of(&subject));
        Some(Run {
            subject,
            failures: self.entries[id].failures,
            id,
            slot,
        })
    }

    pub fn finish(&mut self, run: Run, next: NextRun, slots: &mut Slots, now: Instant) {
        slots.give_back(run.slot);
        self.update(run.id, |entry| entry.finish(next, now));
    }

    /// When [`Self::advance`] next has something to do.
    pub fn next_timer(&self) -> Option<Instant> {
        self.timers.first().map(|(when, _)| *when)
    }

    /// Ends each wait whose time is up.
    pub fn advance(&mut self, now: Instant) {
        while let Some(&(when, id)) = self.timers.first()
            && when <= now
        {
            self.update(id, ScheduleEntry::end_wait);
        }
    }

    /// How many subjects are due, or wait to carry on. A subject that backs off has a problem of its own, and does
    /// not count.
    pub fn depth(&self) -> usize {
        self.entries
            .iter()
            .filter(|(_, entry)| entry.is_waiting())
            .count()
    }

    /// Why a pass that is under way has to stop before its next write, if it has to.
    pub fn interruption(&self, function_ingress: &Key) -> Option<Interruption> {
        let entry = self.entry(function_ingress)?;
        match entry.state {
            RunState::Interrupted if entry.has_new_grants => Some(Interruption::Grants),
            RunState::Interrupted => Some(Interruption::Spec),
            _ => None,
        }
    }

    /// Whether a pass is due, and is not held up by a run of its own, which may take any time.
    pub(super) fn is_about_to_start(&self, function_ingress: &Key) -> bool {
        self.is_due(function_ingress)
            && self
                .entry(function_ingress)
                .is_some_and(|entry| !entry.is_running())
    }

    pub(super) fn has_new_grants(&self, function_ingress: &Key) -> bool {
        self.entry(function_ingress)
            .is_some_and(|entry| entry.has_new_grants)
    }

    /// Whether a subject is due. A pass that is only due last has its routes as they should be, so it does not count.
    pub(super) fn is_due(&self, subject: impl Into<WorkItem>) -> bool {
        let Some(entry) = self.entry(subject) else {
            return false;
        };
        !matches!(entry.due, None | Some(Priority::Last))
    }

    pub(super) fn is_backing_off(&self, function_ingress: &Key) -> bool {
        self.entry(function_ingress)
            .is_some_and(|entry| entry.state == RunState::BackingOff)
    }

    /// Adds a FunctionIngress, so that there can be passes over it.
    pub(super) fn add(&mut self, function_ingress: &Key, created: i64) {
        let id = self.id_or_new(function_ingress.into());
        self.update(id, |entry| entry.created = Some(created));
    }

    pub(super) fn remove(&mut self, function_ingress: &Key) {
        self.set_reads(function_ingress, Vec::new());
        if let Some(&id) = self.ids.get(&function_ingress.into()) {
            self.update(id, ScheduleEntry::abandon);
        }
    }

    /// Makes a subject due. A task begins to exist by being woken.
    pub fn wake(&mut self, subject: impl Into<WorkItem>, reason: WakeReason) {
        let id = self.id_or_new(subject.into());
        self.wake_entry(id, reason);
    }

    /// Whether a task is due, under way, or waiting for a change.
    pub fn has_task(&self, task: &Task) -> bool {
        self.entry(task.clone()).is_some()
    }

    /// Makes everything due, for a change that anyone may depend on.
    pub fn wake_all(&mut self) {
        for id in Vec::from_iter(self.ids.values().copied()) {
            self.wake_entry(id, WakeReason::Edit);
        }
    }

    /// Wakes every subject whose last run read `dependency`. `except` is the FunctionIngress that made the change.
    pub(super) fn wake_readers(
        &mut self,
        dependency: Dependency,
        reason: WakeReason,
        except: Option<&Key>,
    ) {
        for id in self.readers.of(dependency) {
            if !matches!(&self.entries[id].subject, WorkItem::Pass(key) if Some(key) == except) {
                self.wake_entry(id, reason);
            }
        }
    }

    /// Replaces what a subject depends on. A task that reads nothing is forgotten, until something wakes it again.
    pub fn set_reads(&mut self, subject: impl Into<WorkItem>, reads: Vec<Dependency>) {
        let Some(&id) = self.ids.get(&subject.into()) else {
            return;
        };
        let old_reads = std::mem::replace(&mut self.entries[id].reads, reads.as_slice().into());
        for dependency in old_reads {
            self.readers.remove(dependency, id);
        }
        for dependency in reads {
            self.readers.add(dependency, id);
        }
    }

    /// A FunctionIngress whose pass has come due for a reason that may be pressing. Only a look at its objects can
    /// tell.
    pub fn next_unexamined(&mut self) -> Option<Key> {
        while let Some(id) = self.unexamined.pop() {
            if let Some(entry) = self.entries.get_mut(id)
                && std::mem::take(&mut entry.is_unexamined)
            {
                return Some(entry.subject.key().clone());
            }
        }
        None
    }

    pub fn has_unexamined(&self) -> bool {
        !self.unexamined.is_empty()
    }

    /// Moves a pass forward, if it is due.
    pub fn raise(&mut self, function_ingress: &Key, priority: Priority) {
        if let Some(&id) = self.ids.get(&function_ingress.into())
            && self.entries[id].due.is_some()
        {
            self.update(id, |entry| entry.make_due(priority));
        }
    }

    /// Takes note that a plan has turned out to be urgent, so whatever it takes to finish it is too.
    pub(super) fn note_urgent(&mut self, function_ingress: &Key) {
        if let Some(&id) = self.ids.get(&function_ingress.into()) {
            self.update(id, |entry| entry.is_urgent = true);
        }
    }

    /// Takes note that one pass has to wait for another, which is then as pressing as the first.
    pub(super) fn note_wait(&mut self, waiter: &Key, awaited: &Key) {
        let is_urgent = self.entry(waiter).is_some_and(|entry| entry.is_urgent);
        let priority = if is_urgent {
            Priority::Urgent
        } else {
            Priority::Soon
        };
        if let Some(&id) = self.ids.get(&awaited.into()) {
            self.update(id, |entry| entry.inherit(priority));
        }
    }

    fn entry(&self, subject: impl Into<WorkItem>) -> Option<&ScheduleEntry> {
        self.entries.get(*self.ids.get(&subject.into())?)
    }

    fn id_or_new(&mut self, subject: WorkItem) -> EntryId {
        match self.ids.entry(subject) {
            btree_map::Entry::Occupied(known) => *known.get(),
            btree_map::Entry::Vacant(unknown) => {
                let id = self
                    .entries
                    .insert(ScheduleEntry::new(unknown.key().clone()));
                *unknown.insert(id)
            }
        }
    }

    fn wake_entry(&mut self, id: EntryId, reason: WakeReason) {
        let was_unexamined = self.entries[id].is_unexamined;
        self.update(id, |entry| entry.wake(reason));
        if !was_unexamined
            && let Some(entry) = self.entries.get(id)
            && entry.is_unexamined
        {
            self.unexamined.push(id);
        }
    }

    /// Every change to an entry goes through here, which keeps the queue and the timers in step with it.
    fn update(&mut self, id: EntryId, change: impl FnOnce(&mut ScheduleEntry)) {
        let entry = &mut self.entries[id];
        let old_position = entry.queue_position();
        let old_timer = entry.timer;
        change(entry);
        if entry.queue_position() != old_position {
            if let Some((priority, position)) = old_position {
                self.queue.remove(priority, &position);
            }
            if let Some((priority, position)) = entry.queue_position() {
                self.queue.insert(priority, position);
            }
        }
        if let Some(when) = old_timer {
            self.timers.remove(&(when, id));
        }
        if let Some(when) = entry.timer {
            self.timers.insert((when, id));
        }
        if entry.is_forgotten() {
            self.ids.remove(&self.entries.remove(id).subject);
        }
    }
}
