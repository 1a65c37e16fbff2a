//! The order in which due work starts: by priority, then by namespaces in turn, and then oldest first.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};

use super::Subject;
use super::slots::Slots;
use crate::cluster::Sizes;

/// The first is the most pressing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// A guard has changed or is missing, or a route has lost its grant.
    Urgent,
    /// A pause has ended, or the work may bring a guard, or other work waits for it.
    Soon,
    Ordinary,
    /// Nothing has changed, but a timer has run out.
    Retry,
    /// The work takes in a change that others are likely to make too, so one run after all of them is enough.
    Last,
}

/// The order within one namespace and priority.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// Work that is half done goes before work that has not begun.
    pub is_from_the_start: bool,
    /// When its FunctionIngress was created. A task has the latest time that there is, so routes come first.
    pub created: i64,
    pub subject: Subject,
}

/// One start in this many goes to the next namespace in turn, whatever the priority of its work. So a namespace that always has
/// something urgent cannot starve the others.
const OPEN_TURN: usize = 4;

#[derive(Clone, Default)]
pub struct Queue {
    by_priority: BTreeMap<Priority, Turns>,
    starts: usize,
    /// The namespace that had the last open turn.
    last_open: String,
}

/// The work of one priority.
#[derive(Clone, Default)]
struct Turns {
    by_namespace: BTreeMap<String, BTreeSet<Place>>,
    /// The namespace that had the last turn.
    last: String,
}

impl Queue {
    pub fn insert(&mut self, priority: Priority, place: Place) {
        let namespace = place.subject.key().namespace().to_owned();
        let turns = self.by_priority.entry(priority).or_default();
        turns
            .by_namespace
            .entry(namespace)
            .or_default()
            .insert(place);
    }

    pub fn remove(&mut self, priority: Priority, place: &Place) {
        let namespace = place.subject.key().namespace();
        if let Some(turns) = self.by_priority.get_mut(&priority)
            && let Some(places) = turns.by_namespace.get_mut(namespace)
        {
            places.remove(place);
            if places.is_empty() {
                turns.by_namespace.remove(namespace);
            }
        }
    }

    /// The first subject that there is room for. Its namespace has then had its turn.
    pub fn next(&mut self, slots: &Slots, sizes: &Sizes) -> Option<(Priority, Subject)> {
        let is_open_turn = (self.starts + 1).is_multiple_of(OPEN_TURN);
        let mut waiting = BTreeSet::new();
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
            if let Some(subject) = turns.first_after(after, priority, slots, sizes, &mut waiting) {
                candidates.push((priority, subject));
            }
        }
        let (priority, subject) = candidates.into_iter().min_by_key(|(priority, subject)| {
            let namespace = subject.key().namespace();
            let has_had_its_turn = namespace <= self.last_open.as_str();
            (has_had_its_turn, namespace, *priority)
        })?;
        let (subject, namespace) = (subject.clone(), subject.key().namespace().to_owned());
        self.starts += 1;
        if is_open_turn {
            self.last_open.clone_from(&namespace);
        }
        self.by_priority.get_mut(&priority)?.last = namespace;
        Some((priority, subject))
    }
}

impl Turns {
    /// A namespace that has no room is added to `waiting`, so that it starts nothing less pressing meanwhile.
    fn first_after<'a>(
        &'a self,
        after: &str,
        priority: Priority,
        slots: &Slots,
        sizes: &Sizes,
        waiting: &mut BTreeSet<&'a str>,
    ) -> Option<&'a Subject> {
        if !slots.may_have_room(priority) {
            return None;
        }
        let later = self
            .by_namespace
            .range::<str, _>((Excluded(after), Unbounded));
        let earlier = self
            .by_namespace
            .range::<str, _>((Unbounded, Included(after)));
        for (namespace, places) in later.chain(earlier) {
            if waiting.contains(namespace.as_str()) || !slots.has_room(priority, namespace) {
                waiting.insert(namespace);
                continue;
            }
            let fits = |place: &&Place| slots.fits(namespace, sizes.of(&place.subject));
            if let Some(place) = places.iter().find(fits) {
                return Some(&place.subject);
            }
        }
        None
    }
}
