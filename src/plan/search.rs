//! Finds a sequence of the routes' writes in which the two rules allow each.
//!
//! One location at a time, a safe sequence exists: each can arrive once the longer ones have, and leave once the shorter
//! ones are as they should be. An object can serve many, so temporary objects and narrowing split it where necessary.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::effect::Effect;
use super::fate::Target;
use super::merge::merge;
use super::progress::Progress;
use super::temporary;
use super::write::Write;
use crate::api::{Id, Object};
use crate::model::{Location, Present};
use crate::served::Proxies;

pub struct Search<'a> {
    pub progress: &'a mut Progress,
    /// The writes that have been taken, in order.
    pub found: Vec<Write>,
    /// Creates and updates that are not allowed yet, in the order in which to try them.
    pub pending: Vec<Write>,
    /// The same for deletes.
    pub leaving: Vec<Write>,
    pub present: &'a Present<'a>,
    pub proxies: &'a Proxies,
}

impl Search<'_> {
    /// Gives the sequence, and the creates and updates for which it has no place.
    pub fn run(
        mut self,
        targets: &[(&Target, Arc<Effect>)],
        lost: &[Location],
    ) -> (Vec<Write>, Vec<Write>) {
        self.take_first_deletes();
        while self.put_some() {}
        self.serve_the_rest(targets, lost);
        while self.put_some() || self.delete_some() || self.narrow_one() {}
        (self.found, self.pending)
    }

    /// Takes the write if the rules allow it, and otherwise gives it back.
    fn take(&mut self, write: Write) -> Result<(), Write> {
        if !self.progress.allows(&write) {
            return Err(write);
        }
        self.progress.note(&write);
        self.found.push(write);
        Ok(())
    }

    fn take_first_deletes(&mut self) {
        let ids = self.progress.prerequisites.first_steps.delete.clone();
        self.leaving.retain(|write| !ids.contains(&write.id));
        for (kind, name) in &ids {
            if let Some(object) = Object::find(self.present.own, *kind, name)
                && let Err(write) = self.take(Write::delete(object.clone()))
            {
                self.leaving.push(write);
            }
        }
    }

    /// Takes what it can, and says whether it took any. Writes that only add go first: if one of them is refused,
    /// nothing has been taken away yet.
    fn put_some(&mut self) -> bool {
        self.put_each_that(Self::only_adds) || self.put_each_that(|_, _| true)
    }

    fn put_each_that(&mut self, qualifies: fn(&Self, &Write) -> bool) -> bool {
        let count = self.found.len();
        for write in std::mem::take(&mut self.pending) {
            if !qualifies(self, &write) {
                self.pending.push(write);
            } else if let Err(write) = self.take(write) {
                self.pending.push(write);
            }
        }
        self.found.len() > count
    }

    fn only_adds(&self, write: &Write) -> bool {
        match self.progress.effects.get(&write.id) {
            Some(old) => old
                .locations()
                .all(|location| write.effect.has_location(location)),
            None => true,
        }
    }

    /// A temporary object stays while the write that it stands in for is waiting. Without it, an old object that has the
    /// same path could never give that up.
    fn delete_some(&mut self) -> bool {
        let count = self.found.len();
        let waiting = Vec::from_iter(self.pending.iter().map(|write| write.effect.clone()));
        let waiting = BTreeSet::from_iter(waiting.iter().flat_map(|effect| &effect.serves));
        for write in std::mem::take(&mut self.leaving) {
            let effect = self.progress.effect_of(&write);
            if effect.is_temporary && effect.serves.iter().any(|served| waiting.contains(served)) {
                self.leaving.push(write);
            } else if let Err(write) = self.take(write) {
                self.leaving.push(write);
            }
        }
        self.found.len() > count
    }

    /// Serves each wanted location that is not served as it should be yet, the most specific first. Where the route's own
    /// object cannot be written yet, a temporary one does it.
    fn serve_the_rest(&mut self, targets: &[(&Target, Arc<Effect>)], lost: &[Location]) {
        let lost = BTreeSet::from_iter(
            lost.iter()
                .map(|location| (&location.host, &location.mount)),
        );
        let mut wanted = Vec::new();
        for (target, effect) in targets {
            wanted.extend(effect.serves.iter().map(|served| (target, effect, served)));
        }
        wanted.sort_by_key(|(_, _, (location, _))| Reverse(location.specificity()));
        let mut tried = BTreeSet::new();
        for (target, effect, (location, hash)) in wanted {
            let id = target.new.id();
            if self.is_served(&id, effect, location, *hash)
                || lost.contains(&(&location.host, &location.mount))
            {
                continue;
            }
            if tried.insert((id.clone(), &location.mount)) {
                self.try_pending(&id);
            }
            if !self.is_served(&id, effect, location, *hash) {
                self.add_temporary(target, location, *hash);
            }
        }
    }

    /// An object that has the route's very path has to go before the route's own can come, so it does not count.
    fn is_served(&self, id: &Id, wanted: &Effect, at: &Location, hash: u64) -> bool {
        self.progress.served.at(at).contains(&hash)
            && !self.progress.prerequisites.is_path_taken(id, wanted)
    }

    fn try_pending(&mut self, id: &Id) {
        if let Some(at) = self.pending.iter().position(|write| write.id == *id) {
            let write = self.pending.remove(at);
            if let Err(write) = self.take(write) {
                self.pending.insert(at, write);
            }
        }
    }

    fn add_temporary(&mut self, target: &Target, at: &Location, hash: u64) {
        let copy = temporary::copy(
            &target.new,
            at,
            self.present.function_ingress,
            self.proxies.profiles,
        );
        let old = Object::find(self.present.own, copy.kind, copy.key.name());
        // While something is missing, a move cannot finish, so none is begun. But a withheld route is served on the
        // hosts where it can be, if a shorter mount would otherwise get its requests there.
        if self.progress.keep.covers(copy.kind)
            && old.is_none()
            && !(target.is_withheld && self.would_be_caught(at))
        {
            return;
        }
        let new = Arc::new(match old {
            Some(old) => merge(old, copy),
            None => copy,
        });
        if old == Some(&new) {
            return;
        }
        let effect = Effect::of_copy(&new, hash, self.proxies);
        let write = Write::put(old.cloned().map(Arc::new), new.clone(), effect.into());
        if self.take(write).is_ok() && old.is_none() {
            self.leaving.push(Write::delete(new));
        }
    }

    /// Whether a shorter mount gets a location's requests, or will once it is written.
    fn would_be_caught(&self, at: &Location) -> bool {
        let mut arriving = self.pending.iter().flat_map(|write| &write.effect.serves);
        self.progress.routing.is_caught(at)
            || arriving.any(|(above, hash)| {
                above.covers(at) && !self.progress.served.at(above).contains(hash)
            })
    }

    /// The last resort, for objects that each wait for a part of the other to go: removes rules from one of them. Shorter
    /// mounts are tried first, as those are what the longer ones wait for.
    fn narrow_one(&mut self) -> bool {
        let mut stuck = Vec::new();
        for write in self.pending.iter().chain(&self.leaving) {
            if let (Some(old), Some(now)) = (&write.old, self.progress.effects.get(&write.id))
                && !self.progress.keep.covers(write.id.0)
            {
                stuck.push((
                    now.locations().map(Location::specificity).min(),
                    old.clone(),
                ));
            }
        }
        stuck.sort_by_key(|(specificity, _)| *specificity);
        stuck.iter().any(|(_, old)| self.narrow(old))
    }

    /// Removes each rule that can go, all in one write. `old` is the object as it was before the plan.
    fn narrow(&mut self, old: &Arc<Object>) -> bool {
        let Some(start) = self.progress.effects.get(&old.id()).cloned() else {
            return false;
        };
        let Some(mut object) = start.loaded.as_ref().map(|loaded| loaded.object.clone()) else {
            return false;
        };
        let mut narrowest = None;
        for location in start.locations() {
            let Some(narrower) = temporary::without(&object, location).map(Arc::new) else {
                continue;
            };
            let effect = Effect::of(&narrower, self.proxies);
            let write = Write {
                is_partial: true,
                ..Write::put(Some(old.clone()), narrower.clone(), effect.into())
            };
            if narrower != object && self.progress.allows(&write) {
                self.progress.note(&write);
                (object, narrowest) = (narrower, Some(write));
            }
        }
        let has_narrowed = narrowest.is_some();
        self.found.extend(narrowest);
        has_narrowed
    }
}
