//! The second rule of order: **a write waits for the prerequisites that its proxy declares.**
//!
//! A route waits for the objects that it needs, and those stay for as long as it needs them. An Ingress waits for a path
//! that only one may have, and for the writes that its proxy wants before all others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Effect, ExclusivePath};
use super::fate::{Fates, Target};
use super::write::Write;
use crate::api::{Id, Kind};
use crate::model::{Present, Support};
use crate::served::{Edit, FirstSteps, ParsedObject, Profiles};

#[derive(Clone, Default)]
pub struct Prerequisites {
    /// What routes need, and is not yet as it should be.
    unready: BTreeSet<Support>,
    /// What the wanted routes get from someone else, so that ours can go.
    replaced: BTreeSet<Support>,
    /// How many of the objects that exist need each.
    needed: BTreeMap<Support, usize>,
    holders: BTreeMap<ExclusivePath, BTreeSet<Id>>,
    /// Those that have yet to be taken.
    pub first_steps: FirstSteps,
    /// The objects that are as they are wanted.
    finished: BTreeSet<Id>,
    /// What a refused write would have done is missing, so more has to wait.
    pub has_refusal: bool,
}

impl Prerequisites {
    /// How things stand before the first write. `effects` are those of the objects that exist.
    pub fn new(
        fates: &Fates,
        targets: &[(&Target, Arc<Effect>)],
        effects: &BTreeMap<Id, Arc<Effect>>,
        present: &Present,
        profiles: Profiles,
    ) -> Self {
        let mut start = Self {
            first_steps: first_steps(fates, present, profiles),
            ..Self::default()
        };
        for (id, effect) in effects {
            start.count(id, &Effect::default(), effect);
            if present.replaced.contains(id) {
                start.replaced.extend(effect.provides.clone());
            }
        }
        let provided: BTreeSet<_> = targets
            .iter()
            .filter_map(|(_, effect)| effect.provides.as_ref())
            .collect();
        for (target, effect) in targets {
            if target.is_settled() {
                start.finished.insert(target.new.id());
            } else {
                start.unready.extend(effect.provides.clone());
            }
            for need in &effect.needs {
                if matches!(need, Support::Shared(_)) && !provided.contains(need) {
                    start.replaced.insert(need.clone());
                }
            }
        }
        start
    }

    /// `old` is what the object does now.
    pub fn allows(&self, write: &Write, old: &Effect) -> bool {
        if write.is_delete() && self.has_to_stay(old) {
            return false;
        }
        if write.id.0 == Kind::Ingress {
            if !self.first_steps.delete.is_empty() {
                return write.is_delete() && self.first_steps.delete.contains(&write.id);
            }
            if self.has_refusal && !self.first_steps.write.is_empty() {
                return false;
            }
        }
        let lacks_something = write
            .effect
            .needs
            .iter()
            .any(|need| self.unready.contains(need));
        !lacks_something && !self.is_path_taken(&write.id, &write.effect)
    }

    pub fn note(&mut self, write: &Write, old: &Effect) {
        self.count(&write.id, old, &write.effect);
        self.first_steps.write.remove(&write.id);
        self.first_steps.delete.remove(&write.id);
        if !write.is_delete() && !write.is_partial {
            self.finished.insert(write.id.clone());
        }
        if let Some(support) = &write.effect.provides {
            self.unready.remove(support);
        }
    }

    pub fn is_finished(&self, id: &Id) -> bool {
        self.finished.contains(id)
    }

    pub fn is_needed(&self, support: &Support) -> bool {
        self.needed.get(support).is_some_and(|count| *count > 0)
    }

    /// Whether a webhook would refuse the object, because another has one of the paths that it is to get.
    pub fn is_path_taken(&self, id: &Id, new: &Effect) -> bool {
        let mut holders = new
            .exclusive_paths
            .iter()
            .filter_map(|path| self.holders.get(path));
        holders.any(|holders| !holders.is_empty() && !holders.contains(id))
    }

    /// Whether an object that is to be deleted is still of use. After a refusal, the next attempt needs the same helpers.
    fn has_to_stay(&self, effect: &Effect) -> bool {
        match &effect.provides {
            Some(support) if self.replaced.contains(support) => false,
            Some(support @ Support::Shared(_)) => self.has_refusal || self.is_needed(support),
            Some(support) => self.is_needed(support),
            None => self.has_refusal && effect.is_temporary,
        }
    }

    fn count(&mut self, id: &Id, old: &Effect, new: &Effect) {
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

/// Asks the proxy of each Ingress that is about to change or go.
fn first_steps(fates: &Fates, present: &Present, profiles: Profiles) -> FirstSteps {
    let mut steps = FirstSteps::default();
    if present.own.is_empty() {
        return steps;
    }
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
            edit.written
                .push((old, ParsedObject::of(&target.new, profiles)));
        }
    }
    for object in fates
        .deletes
        .iter()
        .filter(|object| object.kind == Kind::Ingress)
    {
        edit.deleted.push(ParsedObject::of(object, profiles));
    }
    let changing = edit
        .written
        .iter()
        .filter_map(|(old, _)| old.as_ref())
        .chain(&edit.deleted);
    let proxies = BTreeMap::from_iter(
        changing
            .filter_map(|old| old.proxy)
            .map(|proxy| (proxy.name, proxy)),
    );
    for proxy in proxies.values() {
        let FirstSteps { delete, write } = (proxy.reader.first_steps)(&edit);
        steps.delete.extend(delete);
        steps.write.extend(write);
    }
    steps
}
