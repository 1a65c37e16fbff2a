//! The order in which due work starts: by priority, then by namespaces in turn, and then oldest first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::WorkItem;
use super::priority::Priority;
use super::slots::Slots;
use crate::cluster::Sizes;

/// A subject's position within one namespace and priority. The fields are compared in order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueuePosition {
    /// Work that is half done goes before work that has not begun.
    pub is_from_the_start: bool,
    /// When the subject's FunctionIngress was created. A task has the latest time that there is, so routes come first.
    pub created: i64,
    pub subject: WorkItem,
}

/// One start in this many goes to the next namespace in turn, whatever the priority of its work. So a namespace that
/// always has something urgent cannot starve the others.
const OPEN_TURN: usize = 4;

/// The subjects that are due, and that nothing but a lack of room holds back.
#[derive(Clone, Default)]
pub struct Queue {
    by_priority: BTreeMap<Priority, Turns>,
    /// How many runs have started, which tells when a turn is open.
    starts: usize,
    /// The namespace that had the last open turn.
    last_open: String,
}

/// The work of one priority.
#[derive(Clone, Default)]
struct Turns {
    by_namespace: BTreeMap<String, BTreeSet<QueuePosition>>,
    /// The namespace that had the last turn.
    last: String,
}

/// The subject that one priority would start next. Of several in an open turn, the least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    /// The open turns have passed this namespace since they last began again from the first.
    has_had_open_turn: bool,
    namespace: &'a str,
    priority: Priority,
    subject: &'a WorkItem,
}

impl Queue {
    pub fn insert(&mut self, priority: Priority, position: QueuePosition) {
        let namespace = position.subject.key().namespace().to_owned();
        let turns = self.by_priority.entry(priority).or_default();
        turns
            .by_namespace
            .entry(namespace)
            .or_default()
            .insert(position);
    }

    pub fn remove(&mut self, priority: Priority, position: &QueuePosition) {
        let namespace = position.subject.key().namespace();
        if let Some(turns) = self.by_priority.get_mut(&priority)
            && let Some(positions) = turns.by_namespace.get_mut(namespace)
        {
            positions.remove(position);
            if positions.is_empty() {
                turns.by_namespace.remove(namespace);
            }
        }
    }

    /// The first subject that there is room for. Its namespace has then had its turn.
    pub fn next(&mut self, slots: &Slots, sizes: &Sizes) -> Option<(Priority, WorkItem)> {
        let is_open_turn = (self.starts + 1).is_multiple_of(OPEN_TURN);
        let mut without_room = BTreeSet::new();
        let mut candidates = Vec::new();
        for (&priority, turns) in &self.by_priority {
            if !candidates.is_empty() && (!is_open_turn || priority == Priority::Last) {
                break;
            }
            let after = if is_open_turn {
                &self.last_open
            } else {
                &turns.last
            };
            if let Some(subject) =
                turns.first_after(after, priority, slots, sizes, &mut without_room)
            {
                let namespace = subject.key().namespace();
                candidates.push(Candidate {
                    has_had_open_turn: namespace <= self.last_open.as_str(),
                    namespace,
                    priority,
                    subject,
                });
            }
        }
        let chosen = candidates.into_iter().min()?;
        let priority = chosen.priority;
        let subject = chosen.subject.clone();
        let namespace = chosen.namespace.to_owned();
        self.starts += 1;
        if is_open_turn {
            self.last_open.clone_from(&namespace);
        }
        self.by_priority.get_mut(&priority)?.last = namespace;
        Some((priority, subject))
    }
}

impl Turns {
    /// The first subject that there is room for, going round the namespaces from the one that follows `after`.
    /// A namespace that has no room is added to `without_room`, so that it starts nothing less pressing meanwhile.
    fn first_after<'a>(
        &'a self,
        after: &str,
        priority: Priority,
        slots: &Slots,
        sizes: &Sizes,
        without_room: &mut BTreeSet<&'a str>,
    ) -> Option<&'a WorkItem> {
        if !slots.may_have_room(priority) {
            return None;
        }
        let later = self
            .by_namespace
            .range::<str, _>((Excluded(after), Unbounded));
        let earlier = self
            .by_namespace
            .range::<str, _>((Unbounded, Included(after)));
        for (namespace, positions) in later.chain(earlier) {
            if without_room.contains(namespace.as_str()) || !slots.has_room(priority, namespace) {
                without_room.insert(namespace);
                continue;
            }
            for position in positions {
                if slots.fits(namespace, sizes.of(&position.subject)) {
                    return Some(&position.subject);
                }
            }
        }
        None
    }
}
