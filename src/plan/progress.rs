//! One FunctionIngress's objects, part of the way from how they were to how they should be.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::coverage::Coverage;
use super::effect::Effect;
use super::fate::{Fates, Target};
use super::gaps::{Gap, Gaps};
use super::merge::merge;
use super::prerequisites::Prerequisites;
use super::requests::Routing;
use super::temporary;
use super::write::Write;
use crate::api::{Id, Kind, Object};
use crate::model::{Keep, Location, Present};
use crate::served::Proxies;

/// How things stand before a plan's first write. A plan keeps this, and not the far larger tables that are built from it.
#[derive(Default)]
pub struct Start {
    /// Of each object that exists.
    present: BTreeMap<Id, Arc<Effect>>,
    wanted: Vec<Arc<Effect>>,
    gaps: Gaps,
    keep: Keep,
    pub(super) prerequisites: Prerequisites,
}

pub struct Progress {
    /// Of each object that exists.
    pub(super) effects: BTreeMap<Id, Arc<Effect>>,
    pub(super) routing: Routing,
    pub(super) prerequisites: Prerequisites,
    pub(super) served: Coverage,
    wanted: Coverage,
    /// Where nothing that is served may be taken away.
    pub(super) keep: Keep,
}

impl Start {
    pub(super) fn new(
        fates: &Fates,
        targets: &[(&Target, Arc<Effect>)],
        present: &Present,
        proxies: &Proxies,
    ) -> Self {
        let effects = present_effects(fates, targets, present, proxies);
        Self {
            prerequisites: Prerequisites::new(fates, targets, &effects, present, proxies.profiles),
            present: effects,
            wanted: targets.iter().map(|(_, effect)| effect.clone()).collect(),
            gaps: Gaps::of(fates),
            keep: fates.keep,
        }
    }

    pub(super) fn begin(&self) -> Progress {
        let (present, wanted) = (
            Vec::from_iter(self.present.values()),
            Vec::from_iter(&self.wanted),
        );
        let mut progress = Progress {
            effects: self.present.clone(),
            routing: Routing::new(&present, &wanted, self.gaps.clone()),
            prerequisites: self.prerequisites.clone(),
            served: Coverage::default(),
            wanted: Coverage::default(),
            keep: self.keep,
        };
        for effect in present {
            progress.served.replace(&Effect::default(), effect);
        }
        for effect in wanted {
            progress.wanted.replace(&Effect::default(), effect);
        }
        for (location, gap) in self.gaps.all() {
            progress.wanted.add_gap(location);
            if *gap == Gap::Theirs {
                progress.served.add_gap(location);
            }
        }
        progress
    }

    /// What a refused write would have replaced is not known, so after one nothing is taken away.
    pub fn after_refusal(&self) -> Progress {
        let mut progress = self.begin();
        progress.keep = Keep::EVERYTHING;
        progress.prerequisites.has_refusal = true;
        progress
    }
}

impl Progress {
    /// Whether a write is safe now.
    pub fn allows(&mut self, write: &Write) -> bool {
        let old = match self.effects.get(&write.id) {
            Some(old) => old.clone(),
            None if write.is_delete() => return false,
            None => Arc::default(),
        };
        self.prerequisites.allows(write, &old)
            && self.is_leader_ready(write)
            && self.takes_nothing_down(write, &old)
            && self.routing.allows(&old, &write.effect)
    }

    /// The write has been made.
    pub fn note(&mut self, write: &Write) {
        let old = self.effects.remove(&write.id).unwrap_or_default();
        self.routing.note(&old, &write.effect);
        self.prerequisites.note(write, &old);
        self.served.replace(&old, &write.effect);
        if !write.is_delete() {
            self.effects.insert(write.id.clone(), write.effect.clone());
        }
    }

    /// What the object will do, or for a delete, what it does now.
    pub(super) fn effect_of<'a>(&'a self, write: &'a Write) -> &'a Effect {
        match self.effects.get(&write.id) {
            Some(now) if write.is_delete() => now,
            _ => &write.effect,
        }
    }

    /// An Ingress that follows another takes a part of all that the other gets. So it is written or deleted only once the
    /// other is up to date, and gets no longer route's requests.
    fn is_leader_ready(&self, write: &Write) -> bool {
        let Some(leader) = &self.effect_of(write).follows else {
            return true;
        };
        if self.prerequisites.first_steps.delete.contains(&write.id) {
            return true;
        }
        let Some(effect) = self.effects.get(leader) else {
            return write.is_delete();
        };
        self.prerequisites.is_finished(leader)
            && !effect.locations().any(|at| self.routing.catches_others(at))
    }

    fn takes_nothing_down(&mut self, write: &Write, old: &Effect) -> bool {
        self.served.replace(old, &write.effect);
        let is_harmless = old
            .locations()
            .all(|location| !self.served.at(location).is_empty() || self.may_drop(location, write));
        self.served.replace(&write.effect, old);
        is_harmless
    }

    /// Whether a write, which is counted as made, may leave a location unserved.
    fn may_drop(&self, location: &Location, write: &Write) -> bool {
        if self.keep.covers(write.id.0) {
            // An Ingress is one route, so when it stays on its hosts, a new path is that route's own edit.
            let stays = |to: &Location| location.with_mount(to.mount.clone()) == *to;
            return write.id.0 == Kind::Ingress
                && !self.prerequisites.has_refusal
                && write.effect.locations().any(stays);
        }
        // A mount that moves to another host or proxy is never without one.
        self.served.has_mount(&location.mount) || !self.wanted.has_mount(&location.mount)
    }
}

/// The effect of each object that exists.
fn present_effects(
    fates: &Fates,
    targets: &[(&Target, Arc<Effect>)],
    present: &Present,
    proxies: &Proxies,
) -> BTreeMap<Id, Arc<Effect>> {
    let mut in_plan = BTreeMap::new();
    for old in fates
        .targets
        .iter()
        .filter_map(|target| target.old.as_ref())
        .chain(&fates.deletes)
    {
        in_plan.insert(old.id(), old);
    }
    let mut unchanged = BTreeMap::new();
    let mut wanted_at = BTreeMap::new();
    for (target, effect) in targets {
        if target.is_settled() {
            unchanged.insert(target.new.id(), effect);
        }
        wanted_at.extend(
            effect
                .serves
                .iter()
                .map(|(location, hash)| (location, (&*target.new, *hash))),
        );
    }

    let mut effects = BTreeMap::new();
    for object in present.own.iter().filter(|object| !object.meta.terminating) {
        let id = object.id();
        if let Some(&effect) = unchanged.get(&id) {
            effects.insert(id, effect.clone());
            continue;
        }
        let object = in_plan
            .get(&id)
            .map_or_else(|| Arc::new(object.clone()), |&shared| shared.clone());
        let mut effect = Effect::of(&object, proxies);
        if effect.is_temporary
            && let Some(hash) = hash_if_up_to_date(&object, &effect, &wanted_at, present, proxies)
        {
            effect = Effect::of_copy(&object, hash, proxies);
        }
        effects.insert(id, effect.into());
    }
    effects
}

/// A temporary object that is up to date does what the wanted one will.
fn hash_if_up_to_date(
    object: &Object,
    effect: &Effect,
    wanted_at: &BTreeMap<&Location, (&Object, u64)>,
    present: &Present,
    proxies: &Proxies,
) -> Option<u64> {
    let at = effect.locations().next()?;
    let (wanted, hash) = wanted_at.get(at)?;
    let copy = temporary::copy(wanted, at, present.function_ingress, proxies.profiles);
    (merge(object, copy) == *object).then_some(*hash)
}
