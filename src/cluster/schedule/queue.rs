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

#[derive(Clone, Default)]
pub struct Queue(BTreeMap<Priority, Turns>);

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
        let turns = self.0.entry(priority).or_default();
        turns
            .by_namespace
            .entry(namespace)
            .or_default()
            .insert(place);
    }

    pub fn remove(&mut self, priority: Priority, place: &Place) {
        let namespace = place.subject.key().namespace();
        if let Some(turns) = self.0.get_mut(&priority)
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
        // A namespace whose more pressing work has to wait for a slot starts nothing less pressing.
        let mut waiting = BTreeSet::new();
        for (&priority, Turns { by_namespace, last }) in &mut self.0 {
            if !slots.may_have_room(priority) {
                continue;
            }
            let later = by_namespace.range::<str, _>((Excluded(last.as_str()), Unbounded));
            let earlier = by_namespace.range::<str, _>((Unbounded, Included(last.as_str())));
            for (namespace, places) in later.chain(earlier) {
                if waiting.contains(namespace) || !slots.has_room(priority, namespace) {
                    waiting.insert(namespace);
                    continue;
                }
                let fits = |place: &&Place| slots.fits(namespace, sizes.of(&place.subject));
                if let Some(place) = places.iter().find(fits) {
                    last.clone_from(namespace);
                    return Some((priority, place.subject.clone()));
                }
            }
        }
        None
    }
}
