//! The moves from which `order.rs` builds the sequence of the routes' writes. Each is taken only if its rule allows.
//!
//! One location at a time, a safe sequence exists: each can arrive once the longer ones have, and leave once the shorter
//! ones are as they should be. An object can serve many, so temporary objects and narrowing split it where necessary.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::effect::Effect;
use super::fate::Target;
use super::merge::merge;
use super::{Progress, Write, temporary};
use crate::api::Object;
use crate::model::{Location, Present, Profiles};

pub struct Search<'a> {
    pub progress: Progress,
    /// The writes that have been taken, in order.
    pub found: Vec<Write>,
    /// Creates and updates that are not allowed yet, in the order in which to try them.
    pub pending: Vec<Write>,
    /// The same for deletes.
    pub leaving: Vec<Write>,
    pub present: &'a Present<'a>,
    pub profiles: Profiles,
}

impl Search<'_> {
    /// Takes the write if the rule allows it, and otherwise gives it back.
    fn take(&mut self, write: Write) -> Option<Write> {
        if !self.progress.allows(&write) {
            return Some(write);
        }
        self.progress.note(&write);
        self.found.push(write);
        None
    }

    /// Takes what it can, and says whether it took any. Writes that only add go first: if one of them is refused,
    /// nothing has been taken away yet.
    pub fn put_some(&mut self) -> bool {
        let count = self.pending.len();
        [false, true].into_iter().any(|may_drop| {
            for write in std::mem::take(&mut self.pending) {
                let is_kept = |location| write.effect.locations().any(|kept| kept == location);
                let only_adds = self
                    .progress
                    .effects
                    .get(&write.id)
                    .is_none_or(|old| old.locations().all(is_kept));
                let left = if only_adds || may_drop {
                    self.take(write)
                } else {
                    Some(write)
                };
                self.pending.extend(left);
            }
            self.pending.len() < count
        })
    }

    pub fn delete_canaries_in_the_way(&mut self) {
        let ids = self.progress.canaries_in_the_way.clone();
        self.leaving.retain(|write| !ids.contains(&write.id));
        for canary in self
            .present
            .own
            .iter()
            .filter(|object| !ids.is_empty() && ids.contains(&object.id()))
        {
            let left = self.take(Write::delete(canary));
            self.leaving.extend(left);
        }
    }

    /// A temporary object stays while the write that it stands in for is waiting. Without it, an old object that has the
    /// same path could never give that up.
    pub fn delete_some(&mut self) -> bool {
        let count = self.leaving.len();
        let waiting = BTreeSet::from_iter(
            self.pending
                .iter()
                .flat_map(|write| &write.effect.serves)
                .cloned(),
        );
        for write in std::mem::take(&mut self.leaving) {
            let effect = self.progress.effect_of(&write);
            let stands_in =
                effect.is_temporary && effect.serves.iter().any(|entry| waiting.contains(entry));
            let left = if stands_in {
                Some(write)
            } else {
                self.take(write)
            };
            self.leaving.extend(left);
        }
        self.leaving.len() < count
    }

    /// Serves each wanted location that is not served as it should be yet, the most specific first.
    pub fn bring_the_rest(&mut self, targets: &[(&Target, Arc<Effect>)], lost: &[Location]) {
        let lost: BTreeSet<_> = lost
            .iter()
            .map(|location| (&location.host, &location.mount))
            .collect();
        let mut entries: Vec<_> = targets
            .iter()
            .flat_map(|target| target.1.serves.iter().map(move |entry| (target, entry)))
            .collect();
        entries.sort_by_key(|(_, (location, _))| Reverse(location.rank()));
        let mut tried = BTreeSet::new();
        for ((target, effect), (location, behaviour)) in entries {
            let id = target.new.id();
            // An object that has the route's very path has to go before the route's own can come.
            let is_served = |Self { progress, .. }: &Self| {
                progress.now.at(location).contains(behaviour) && !progress.is_duplicate(&id, effect)
            };
            if is_served(self) || lost.contains(&(&location.host, &location.mount)) {
                continue;
            }
            if tried.insert((id.clone(), &location.mount))
                && let Some(at) = self.pending.iter().position(|write| write.id == id)
            {
                let write = self.pending.remove(at);
                self.take(write)
                    .into_iter()
                    .for_each(|write| self.pending.insert(at, write));
            }
            if !is_served(self) {
                self.add_temporary(target, effect, location);
            }
        }
    }

    fn add_temporary(&mut self, target: &Target, effect: &Effect, at: &Location) {
        let copy = temporary::copy(
            &target.new,
            at,
            self.present.function_ingress,
            self.profiles,
        );
        let old = Object::find(self.present.own, copy.kind, copy.key.name());
        // While something is missing, a move cannot finish, so none is begun. But a withheld route is served on the
        // hosts where it can be, if a shorter mount would otherwise get its requests there.
        let arrives = |(above, does): &(Location, _)| {
            above.covers(at) && !self.progress.now.at(above).contains(does)
        };
        let is_caught = || {
            self.progress
                .now
                .answer(at)
                .location
                .is_some_and(|above| above != at.on_all_listeners())
        };
        let shields = || {
            target.is_withheld
                && (is_caught()
                    || self
                        .pending
                        .iter()
                        .flat_map(|write| &write.effect.serves)
                        .any(arrives))
        };
        if self.progress.keep.covers(copy.kind) && old.is_none() && !shields() {
            return;
        }
        let effect = temporary::effect(effect, at, &copy, self.profiles);
        let (removal, new) = match old {
            Some(old) => (None, merge(old, copy)),
            None => (Some(Write::delete(&copy)), copy),
        };
        if old != Some(&new) && self.take(Write::put(old.cloned(), new, effect)).is_none() {
            self.leaving.extend(removal);
        }
    }

    /// The last resort, for objects that each wait for a part of the other to go: removes one rule from one of them.
    pub fn narrow_one(&mut self) -> bool {
        let stuck = self
            .pending
            .iter()
            .chain(&self.leaving)
            .filter(|write| !self.progress.keep.covers(write.id.0));
        let stuck: Vec<_> = stuck.filter_map(|write| write.old.clone()).collect();
        stuck.into_iter().any(|old| {
            let latest = self
                .found
                .iter()
                .rfind(|write| write.id == old.id())
                .and_then(|write| write.new.clone());
            let object = latest.unwrap_or_else(|| old.clone());
            Effect::of(&object, self.profiles)
                .locations()
                .filter_map(|at| temporary::without(&object, at))
                .any(|new| {
                    let effect = Effect::of(&new, self.profiles);
                    self.take(Write {
                        is_partial: true,
                        ..Write::put(Some(old.clone()), new, effect)
                    })
                    .is_none()
                })
        })
    }
}
