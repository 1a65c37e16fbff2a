//! The second rule of order: **a write waits for the prerequisites that its proxy declares.**
//!
//! A route waits for the objects that it needs, and those stay for as long as it needs them. An Ingress waits for a
//! path that only one may have, and for the writes that its proxy wants before all others.
//!
//! A *support* is an object that a route needs, such as a Middleware. It is *shared* if several FunctionIngresses use
//! it and one holds it, as with a ListenerSet. Only ingress-nginx has exclusive paths, which its admission webhook lets
//! one Ingress have, and *first steps*, which are the writes that it wants before all others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Effect, ExclusivePath};
use super::fate::Fates;
use super::target::TargetWithEffect;
use super::write::Write;
use crate::api::{Id, Kind};
use crate::model::{Present, Support};
use crate::served::{Edit, FirstSteps, ParsedObject, Profiles};

/// What writes still have to wait for, after the writes that have been noted so far.
#[derive(Clone, Default)]
pub struct Prerequisites {
    /// The supports that are wanted, and are not yet as they should be.
    unready: BTreeSet<Support>,
    /// The supports that the wanted routes get from someone else, so that ours can go.
    replaced: BTreeSet<Support>,
    /// How many of the objects that exist need each support.
    needed: BTreeMap<Support, usize>,
    /// The Ingresses that have each exclusive path now.
    holders: BTreeMap<ExclusivePath, BTreeSet<Id>>,
    /// The writes that the proxy wants before all others, and that have yet to be made.
    pub first_steps: FirstSteps,
    /// The objects that are as they are wanted.
    finished: BTreeSet<Id>,
    /// A write has been refused. What it would have done is missing, so more has to wait.
    pub has_refusal: bool,
}

impl Prerequisites {
    /// Works out how things stand before the first write. `effects` are those of the objects that exist.
    pub fn new(
        fates: &Fates,
        targets: &[TargetWithEffect],
        effects: &BTreeMap<Id, Arc<Effect>>,
        present: &Present,
        profiles: Profiles,
    ) -> Self {
        let mut prerequisites = Self {
            first_steps: first_steps(fates, present, profiles),
            replaced: shared_supports_of_others(targets),
            ..Self::default()
        };
        for (id, effect) in effects {
            prerequisites.recount(id, &Effect::default(), effect);
            if let Some(support) = &effect.provides
                && present.replaced.contains(id)
            {
                prerequisites.replaced.insert(support.clone());
            }
        }
        for TargetWithEffect { target, effect } in targets {
            // A withheld support is never settled or written, so the routes that need it wait for the whole plan.
            if target.is_settled() {
                prerequisites.finished.insert(target.new.id());
            } else if let Some(support) = &effect.provides {
                prerequisites.unready.insert(support.clone());
            }
        }
        prerequisites
    }

    /// Whether a write has nothing left to wait for. `old` is what its object does now.
    pub fn allows(&self, write: &Write, old: &Effect) -> bool {
        if write.is_delete() && self.has_to_stay(old) {
            return false;
        }
        if write.kind() == Kind::Ingress {
            // While the proxy wants some Ingresses deleted first, those deletes are all that may happen to any Ingress.
            if !self.first_steps.delete.is_empty() {
                return write.is_delete() && self.first_steps.delete.contains(&write.id);
            }
            // The writes that it wants first are sorted to the front, so they hold up others only after a refusal.
            if self.has_refusal && !self.first_steps.write.is_empty() {
                return false;
            }
        }
        let lacks_support = write
            .effect
            .needs
            .iter()
            .any(|need| self.unready.contains(need));
        !lacks_support && !self.is_path_taken(&write.id, &write.effect)
    }

    /// Notes that a write has been made, so that what waited for it can follow. `old` is what its object did before.
    pub fn note(&mut self, write: &Write, old: &Effect) {
        self.recount(&write.id, old, &write.effect);
        self.first_steps.write.remove(&write.id);
        self.first_steps.delete.remove(&write.id);
        // A partial write only takes some rules away, and the object's real update or delete is still to come.
        if !write.is_delete() && !write.is_partial {
            self.finished.insert(write.id.clone());
        }
        if let Some(support) = &write.effect.provides {
            self.unready.remove(support);
        }
    }

    /// Whether an object is as it is wanted. A canary waits until its main Ingress is.
    pub fn is_finished(&self, id: &Id) -> bool {
        self.finished.contains(id)
    }

    /// Whether any object that exists needs a support, counting the writes so far as made.
    pub fn is_needed(&self, support: &Support) -> bool {
        self.needed.get(support).is_some_and(|count| *count > 0)
    }

    /// Whether a webhook would refuse the object, because another has one of the paths that it is to get.
    ///
    /// A path that the object has already is not in its way, even if another has it too.
    pub fn is_path_taken(&self, id: &Id, new: &Effect) -> bool {
        for path in &new.exclusive_paths {
            if let Some(holders) = self.holders.get(path)
                && !holders.is_empty()
                && !holders.contains(id)
            {
                return true;
            }
        }
        false
    }

    /// Whether an object that is to be deleted is still of use.
    ///
    /// A support stays while a route needs it, unless someone else's has replaced it. After a refusal, shared supports
    /// and temporary objects stay too, since the next attempt needs them.
    fn has_to_stay(&self, effect: &Effect) -> bool {
        match &effect.provides {
            Some(support) if self.replaced.contains(support) => false,
            Some(support @ Support::Shared(_)) => self.has_refusal || self.is_needed(support),
            Some(support) => self.is_needed(support),
            None => self.has_refusal && effect.is_temporary,
        }
    }

    /// Updates which supports are needed and who has each exclusive path, for an object that goes from `old` to `new`.
    fn recount(&mut self, id: &Id, old: &Effect, new: &Effect) {
        for need in &old.needs {
            if let Some(count) = self.needed.get_mut(need) {
                *count -= 1;
            }
        }
        for need in &new.needs {
            *self.needed.entry(need.clone()).or_default() += 1;
        }
        for path in &old.exclusive_paths {
            if let Some(holders) = self.holders.get_mut(path) {
                holders.remove(id);
            }
        }
        for path in &new.exclusive_paths {
            self.holders
                .entry(path.clone())
                .or_default()
                .insert(id.clone());
        }
    }
}

/// The shared supports that the wanted objects need, and that none of them provides.
///
/// Another FunctionIngress holds these now. So our old object for one can go, although our routes still need it.
fn shared_supports_of_others(targets: &[TargetWithEffect]) -> BTreeSet<Support> {
    let provided = BTreeSet::from_iter(
        targets
            .iter()
            .filter_map(|target| target.effect.provides.as_ref()),
    );
    let mut of_others = BTreeSet::new();
    for target in targets {
        for need in &target.effect.needs {
            if matches!(need, Support::Shared(_)) && !provided.contains(need) {
                of_others.insert(need.clone());
            }
        }
    }
    of_others
}

/// Asks the proxy of each Ingress that is about to change or go which writes have to come before all others.
///
/// ingress-nginx, for one, wants a path respelt before a rewrite on its host changes what that path matches.
fn first_steps(fates: &Fates, present: &Present, profiles: Profiles) -> FirstSteps {
    let mut steps = FirstSteps::default();
    // First steps are about Ingresses that exist, and a new FunctionIngress has none.
    if present.own.is_empty() {
        return steps;
    }
    let edit = edit_of_ingresses(fates, present, profiles);
    let updated = edit.written.iter().filter_map(|(old, _)| old.as_ref());
    // Each proxy is asked once, about the whole edit.
    let mut proxies = BTreeMap::new();
    for ingress in updated.chain(&edit.deleted) {
        if let Some(proxy) = ingress.proxy {
            proxies.insert(proxy.name, proxy);
        }
    }
    for proxy in proxies.values() {
        let FirstSteps { delete, write } = (proxy.reader.first_steps)(&edit);
        steps.delete.extend(delete);
        steps.write.extend(write);
    }
    steps
}

/// Lists the Ingresses that are to be written or deleted, in the form that a proxy is asked about.
fn edit_of_ingresses<'a>(fates: &'a Fates, present: &'a Present, profiles: Profiles) -> Edit<'a> {
    let mut edit = Edit {
        present: present.own,
        written: Vec::new(),
        deleted: Vec::new(),
    };
    for target in &fates.targets {
        if target.new.kind == Kind::Ingress && target.needs_writing() {
            let old = target
                .old
                .as_ref()
                .map(|old| ParsedObject::of(old, profiles));
            let new = ParsedObject::of(&target.new, profiles);
            edit.written.push((old, new));
        }
    }
    for object in &fates.deletes {
        if object.kind == Kind::Ingress {
            edit.deleted.push(ParsedObject::of(object, profiles));
        }
    }
    edit
}
