//! Finds a sequence of the routes' writes in which the two rules allow each.
//!
//! One location at a time, a safe sequence exists: each can arrive once the longer ones have, and leave once the
//! shorter ones are as they should be. But one object can serve many locations, so there are two ways to split it: a
//! temporary object serves one location ahead of it, and narrowing takes some of its rules away early.
//!
//! Nothing is sent from here. To *take* a write is to append it to the sequence, and to go on as if it had been made.
//!
//! A *put* is a create or an update. A *location* is a mount, such as the Prefix `/admin`, on one host of one class or
//! Gateway. The two rules are that each request meets its old entry or its wanted one, and that a write waits for its
//! prerequisites.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::effect::{Effect, ServedLocation};
use super::merge::merge;
use super::progress::Progress;
use super::target::{Target, TargetWithEffect};
use super::temporary;
use super::write::Write;
use crate::api::{Id, Object};
use crate::model::{Location, Present};
use crate::served::Proxies;

/// A search for a safe order, part of the way through.
pub struct Search<'a> {
    progress: &'a mut Progress,
    /// The writes that have been taken, in order.
    taken: Vec<Write>,
    /// The creates and updates that are not taken yet, in the order in which to try them.
    puts: Vec<Write>,
    /// The deletes that are not taken yet, in the order in which to try them.
    deletes: Vec<Write>,
    present: &'a Present<'a>,
    proxies: &'a Proxies,
}

/// What a search has found.
pub struct RouteSequence {
    /// The writes, in a safe order.
    pub writes: Vec<Write>,
    /// The creates and updates that the rules allow nowhere in that order.
    pub waiting: Vec<Write>,
}

/// Which creates and updates one round of the search tries.
#[derive(Clone, Copy, PartialEq)]
enum PutRound {
    OnlyAdditions,
    All,
}

impl<'a> Search<'a> {
    /// Begins a search, which notes each write that it takes in `progress`. The order of `puts` and `deletes` is the
    /// one in which they are tried, and safety does not depend on it.
    pub fn new(
        progress: &'a mut Progress,
        puts: Vec<Write>,
        deletes: Vec<Write>,
        present: &'a Present<'a>,
        proxies: &'a Proxies,
    ) -> Self {
        Self {
            progress,
            taken: Vec::new(),
            puts,
            deletes,
            present,
            proxies,
        }
    }

    /// Takes writes until the rules allow no more. `lost` has the locations that other FunctionIngresses serve.
    ///
    /// A delete that is never allowed is left out, so its object stays.
    pub fn run(mut self, targets: &[TargetWithEffect], lost: &[Location]) -> RouteSequence {
        self.take_first_deletes();
        // Each write that is taken may allow others, so the rest are tried again until a round takes none.
        while self.take_puts() {}
        self.serve_remaining_locations(targets, lost);
        // A delete is tried only when nothing can be written, and narrowing only when nothing can be deleted either.
        while self.take_puts() || self.take_deletes() || self.narrow_one() {}
        RouteSequence {
            writes: self.taken,
            waiting: self.puts,
        }
    }

    /// Takes the write if the rules allow it, and otherwise gives it back.
    fn try_take(&mut self, write: Write) -> Result<(), Write> {
        if !self.progress.allows(&write) {
            return Err(write);
        }
        self.progress.note(&write);
        self.taken.push(write);
        Ok(())
    }

    /// Takes the deletes that the proxy wants before all other writes. Any that is not allowed yet joins the others.
    ///
    /// On ingress-nginx, those are canaries that would otherwise take a part of another route's requests.
    fn take_first_deletes(&mut self) {
        let ids = self.progress.prerequisites.first_steps.delete.clone();
        self.deletes.retain(|write| !ids.contains(&write.id));
        for (kind, name) in &ids {
            // The delete is made afresh, since an object that is to be created again is not among `deletes`.
            let Some(object) = Object::find(self.present.own, *kind, name) else {
                continue;
            };
            if let Err(write) = self.try_take(Write::delete(object.clone())) {
                self.deletes.push(write);
            }
        }
    }

    /// Takes the creates and updates that are allowed, and says whether it took any. Writes that only add go first: if
    /// one of them is refused, nothing has been taken away yet.
    fn take_puts(&mut self) -> bool {
        self.take_round(PutRound::OnlyAdditions) || self.take_round(PutRound::All)
    }

    /// Tries each create and update of the round once, and says whether it took any. The rest keep their order, for the
    /// next round.
    fn take_round(&mut self, round: PutRound) -> bool {
        let taken_before = self.taken.len();
        for write in std::mem::take(&mut self.puts) {
            if round == PutRound::OnlyAdditions && !self.only_adds(&write) {
                self.puts.push(write);
            } else if let Err(write) = self.try_take(write) {
                self.puts.push(write);
            }
        }
        self.taken.len() > taken_before
    }

    /// Whether a write's object will still serve every location that it serves now.
    ///
    /// A create always does. The write may still change what happens at those locations.
    fn only_adds(&self, write: &Write) -> bool {
        let Some(old) = self.progress.effects.get(&write.id) else {
            return true;
        };
        old.locations()
            .all(|location| write.effect.has_location(location))
    }

    /// Tries each delete once, and says whether it took any.
    fn take_deletes(&mut self) -> bool {
        let taken_before = self.taken.len();
        let waiting_effects = Vec::from_iter(self.puts.iter().map(|write| write.effect.clone()));
        let waiting = BTreeSet::from_iter(waiting_effects.iter().flat_map(|effect| &effect.serves));
        for write in std::mem::take(&mut self.deletes) {
            // A temporary object stays while the write that it stands in for is waiting. Without it, an old object that
            // has the same path could never give that up.
            let effect = self.progress.effect_of(&write);
            let is_standing_in =
                effect.is_temporary && effect.serves.iter().any(|served| waiting.contains(served));
            if is_standing_in {
                self.deletes.push(write);
            } else if let Err(write) = self.try_take(write) {
                self.deletes.push(write);
            }
        }
        self.taken.len() > taken_before
    }

    /// Serves each wanted location that is not served as it should be yet, the most specific first. Where the route's
    /// own object cannot be written yet, a temporary one does it.
    ///
    /// When `domain` changes, for example, `/users` has to reach the new host before `/` and leave the old host after
    /// it. One write to its Ingress cannot do both.
    fn serve_remaining_locations(&mut self, targets: &[TargetWithEffect], lost: &[Location]) {
        let lost = BTreeSet::from_iter(
            lost.iter()
                .map(|location| (&location.host, &location.mount)),
        );
        let mut tried = BTreeSet::new();
        for (TargetWithEffect { target, effect }, served) in most_specific_first(targets) {
            let id = target.new.id();
            let Location { host, mount, .. } = &served.location;
            // A lost location is another FunctionIngress's, so not even a temporary object may serve it.
            if self.is_served_as_wanted(served, &id, effect) || lost.contains(&(host, mount)) {
                continue;
            }
            // The longer mounts have been seen to, so the route's own object may be allowed by now. It is tried once
            // for each of its mounts, and not again for each host.
            let is_first_try = tried.insert((id.clone(), mount));
            if is_first_try {
                self.retry_put(&id);
            }
            if !self.is_served_as_wanted(served, &id, effect) {
                self.add_temporary(target, served);
            }
        }
    }

    /// Whether some object already does at one location what the wanted object, which has this id and effect, will do.
    ///
    /// An object that has the route's very path has to go before the route's own can come, so it does not count.
    fn is_served_as_wanted(&self, served: &ServedLocation, id: &Id, wanted: &Effect) -> bool {
        self.progress.served.contains(served)
            && !self.progress.prerequisites.is_path_taken(id, wanted)
    }

    /// Tries one object's create or update, if that is not taken yet. It keeps its place if it is still not allowed.
    fn retry_put(&mut self, id: &Id) {
        let Some(position) = self.puts.iter().position(|write| write.id == *id) else {
            return;
        };
        let write = self.puts.remove(position);
        if let Err(write) = self.try_take(write) {
            self.puts.insert(position, write);
        }
    }

    /// Serves one of a target's locations with a temporary copy, if the rules allow that. The copy is created, or
    /// brought up to date if an earlier pass has left one.
    fn add_temporary(&mut self, target: &Target, served: &ServedLocation) {
        let location = &served.location;
        let function_ingress = self.present.function_ingress;
        let copy = temporary::copy(
            &target.new,
            location,
            function_ingress,
            self.proxies.profiles,
        );
        let old = Object::find(self.present.own, copy.kind, copy.key.name());

        // While something is missing, a move cannot finish, so none is begun. But a withheld route is served on the
        // hosts where it can be, if a shorter mount would otherwise get its requests there.
        if old.is_none() && self.progress.incomplete.covers(copy.kind) {
            let is_needed_anyway = target.is_withheld && self.would_be_caught(location);
            if !is_needed_anyway {
                return;
            }
        }

        let new = Arc::new(match old {
            Some(old) => merge(old, copy),
            None => copy,
        });
        // An earlier pass has left just this copy, so there is nothing to write.
        if old == Some(&new) {
            return;
        }
        let effect = Arc::new(Effect::of_copy(&new, served.hash, self.proxies));
        let write = Write::put(old.cloned().map(Arc::new), new.clone(), effect);
        let is_taken = self.try_take(write).is_ok();
        // A new copy has to be deleted in the end. The fate of one that existed has been decided already.
        if is_taken && old.is_none() {
            self.deletes.push(Write::delete(new));
        }
    }

    /// Whether a shorter mount gets a location's requests, or will once it is written.
    ///
    /// If `/` does so for a withheld `/admin`, then `/admin` gets a temporary object, although no move is begun
    /// otherwise while something is missing.
    fn would_be_caught(&self, location: &Location) -> bool {
        if self.progress.routing.is_caught(location) {
            return true;
        }
        for write in &self.puts {
            for arriving in &write.effect.serves {
                if arriving.location.covers(location) && !self.progress.served.contains(arriving) {
                    return true;
                }
            }
        }
        false
    }

    /// Removes rules from one object whose write is stuck, and says whether it could. This is the last resort, for
    /// objects that each wait for a part of the other to go.
    fn narrow_one(&mut self) -> bool {
        let mut stuck = Vec::new();
        // Only an object that exists has rules to remove, and none may be removed while the edit has a problem.
        for write in self.puts.iter().chain(&self.deletes) {
            if let Some(old) = &write.old
                && let Some(effect) = self.progress.effects.get(&write.id)
                && !self.progress.incomplete.covers(write.kind())
            {
                stuck.push((effect.least_specificity(), old.clone()));
            }
        }
        // Shorter mounts are tried first, as those are what the longer ones wait for.
        stuck.sort_by_key(|(specificity, _)| *specificity);
        for (_, old) in &stuck {
            if self.narrow(old) {
                return true;
            }
        }
        false
    }

    /// Removes each of an object's rules that can go, all in one write, and says whether any could. `old` is the object
    /// as it was before the plan.
    fn narrow(&mut self, old: &Arc<Object>) -> bool {
        let Some(effect_before) = self.progress.effects.get(&old.id()).cloned() else {
            return false;
        };
        // A canary has no entries of its own, so narrowing it would free nothing.
        let Some(route) = &effect_before.loaded else {
            return false;
        };

        // The rules are removed and noted one by one. Each write includes the earlier ones, so only the last is taken.
        let mut object = route.object.clone();
        let mut last_write = None;
        for location in effect_before.locations() {
            // An object's last rule can go only with its own update or delete.
            let Some(narrower) = temporary::without(&object, location).map(Arc::new) else {
                continue;
            };
            let effect = Arc::new(Effect::of(&narrower, self.proxies));
            let mut write = Write::put(Some(old.clone()), narrower.clone(), effect);
            write.is_partial = true;
            // Locations can share a rule, which may have gone already. A write that changes nothing must not count as
            // progress, or the search would never end.
            if narrower != object && self.progress.allows(&write) {
                self.progress.note(&write);
                object = narrower;
                last_write = Some(write);
            }
        }
        let Some(write) = last_write else {
            return false;
        };
        self.taken.push(write);
        true
    }
}

/// Every wanted location with its target, from the most specific to the least.
///
/// So `/admin` is seen to before `/`, which would otherwise catch its requests and not be allowed.
fn most_specific_first<'a>(
    targets: &'a [TargetWithEffect<'a>],
) -> Vec<(&'a TargetWithEffect<'a>, &'a ServedLocation)> {
    let mut locations = Vec::new();
    for target in targets {
        for served in &target.effect.serves {
            locations.push((target, served));
        }
    }
    locations.sort_by_key(|(_, served)| Reverse(served.location.specificity()));
    locations
}
