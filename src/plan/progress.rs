//! One FunctionIngress's objects, part of the way from how they were to how they should be.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Behaviour, Effect};
use super::fate::{Fates, Target};
use super::merge::merge;
use super::table::{Requests, Table};
use super::{Write, canary, order, temporary};
use crate::api::{Id, Kind, Object};
use crate::model::{Keep, Present, Profiles, Support};

#[derive(Clone, Default)]
pub struct Progress {
    /// Of each object that exists.
    pub(super) effects: BTreeMap<Id, Arc<Effect>>,
    pub(super) now: Table,
    pub(super) wanted: Table,
    pub(super) requests: Requests,
    /// What routes need, and is not yet as it should be.
    pub(super) unready: BTreeSet<Support>,
    /// What the wanted routes get from someone else, so that ours can go.
    pub(super) replaced: BTreeSet<Support>,
    /// Where nothing that is served may be taken away.
    pub(super) keep: Keep,
    pub(super) has_refusal: bool,
    /// Objects with a plain path that has yet to be respelt for a rewrite on its host.
    pub(super) plain: BTreeSet<Id>,
    /// The canaries that have yet to go before any Ingress is written.
    pub(super) canaries_in_the_way: BTreeSet<Id>,
    /// The objects that are as they are wanted.
    pub(super) finished: BTreeSet<Id>,
    unique_paths: BTreeSet<([String; 3], Id)>,
    /// How often each is needed by the objects that exist.
    needed: BTreeMap<Support, usize>,
}

impl Progress {
    pub(super) fn start(
        fates: &Fates,
        targets: &[(&Target, Arc<Effect>)],
        present: &Present,
        profiles: Profiles,
    ) -> Self {
        let canaries_in_the_way = canary::in_the_way(fates, targets, present, profiles);
        let mut start = Self {
            keep: fates.keep,
            canaries_in_the_way,
            ..Self::default()
        };
        for object in present.own.iter().filter(|object| !object.meta.terminating) {
            let effect = Effect::of(object, profiles);
            let effect = as_wanted(object, &effect, targets, present, profiles).unwrap_or(effect);
            start.replaced.extend(
                effect
                    .provides
                    .clone()
                    .filter(|_| present.replaced.contains(&object.id())),
            );
            start.set(&object.id(), Some(effect.into()));
        }

        let mut lost: BTreeSet<_> = fates.lost.iter().collect();
        fates
            .lost_to_methods
            .iter()
            .for_each(|location| _ = lost.remove(location));
        let theirs: Vec<_> = lost
            .iter()
            .map(|&location| (location.clone(), Behaviour::Theirs))
            .collect();
        let unsupported = fates.unsupported.iter().chain(&fates.lost_to_methods);
        let unsupported = unsupported.map(|location| (location.clone(), Behaviour::Unsupported));
        let ours = targets
            .iter()
            .flat_map(|(_, effect)| effect.serves.iter().cloned())
            .chain(unsupported);
        let ours = ours.filter(|(location, _)| !lost.contains(location));
        start
            .wanted
            .replace(&[], &ours.chain(theirs.iter().cloned()).collect::<Vec<_>>());
        start.now.replace(&[], &theirs);
        start.requests = Requests::for_tables([&start.now, &start.wanted]);

        let provided: BTreeSet<_> = targets
            .iter()
            .filter_map(|(_, effect)| effect.provides.as_ref())
            .collect();
        for (target, effect) in targets {
            start.unready.extend(
                effect
                    .provides
                    .clone()
                    .filter(|_| target.is_withheld || target.needs_writing()),
            );
            start
                .finished
                .extend((!target.is_withheld && !target.needs_writing()).then(|| target.new.id()));
            let was_plain = start
                .effects
                .get(&target.new.id())
                .is_some_and(|old| old.is_plain);
            start.plain.extend(
                (was_plain && !effect.is_plain && target.needs_writing()).then(|| target.new.id()),
            );
            let shared = effect
                .needs
                .iter()
                .filter(|need| matches!(need, Support::Shared(_)));
            start
                .replaced
                .extend(shared.filter(|need| !provided.contains(need)).cloned());
        }
        start
    }

    /// What a refused write would have replaced is not known, so after one nothing is taken away.
    pub fn after_refusal(&self) -> Self {
        Self {
            keep: Keep::EVERYTHING,
            has_refusal: true,
            ..self.clone()
        }
    }

    pub fn allows(&mut self, write: &Write) -> bool {
        order::allows(self, write)
    }

    /// The write has been made.
    pub fn note(&mut self, write: &Write) {
        self.set(&write.id, write.new.as_ref().map(|_| write.effect.clone()));
        self.plain.remove(&write.id);
        self.canaries_in_the_way.remove(&write.id);
        self.finished
            .extend((write.new.is_some() && !write.is_partial).then(|| write.id.clone()));
        if let Some(support) = &write.effect.provides {
            self.unready.remove(support);
        }
    }

    /// What the object will do, or for a delete, what it does now.
    pub(super) fn effect_of<'a>(&'a self, write: &'a Write) -> &'a Effect {
        self.effects
            .get(&write.id)
            .filter(|_| write.new.is_none())
            .unwrap_or(&write.effect)
    }

    pub(super) fn needs(&self, support: &Support) -> bool {
        self.needed.get(support).is_some_and(|count| *count > 0)
    }

    /// Whether a webhook would refuse the object, because another has one of the paths that it is to get.
    pub(super) fn is_duplicate(&self, id: &Id, new: &Effect) -> bool {
        new.unique_paths.iter().any(|path| {
            let from = (path.clone(), (Kind::FunctionIngress, String::new()));
            let mut holders = self
                .unique_paths
                .range(from..)
                .take_while(|(taken, _)| taken == path)
                .peekable();
            holders.peek().is_some() && holders.all(|(_, holder)| holder != id)
        })
    }

    fn set(&mut self, id: &Id, new: Option<Arc<Effect>>) {
        let old = self.effects.remove(id).unwrap_or_default();
        self.now
            .replace(&old.serves, new.as_ref().map_or(&[], |new| &new.serves));
        for path in &old.unique_paths {
            self.unique_paths.remove(&(path.clone(), id.clone()));
        }
        for need in &old.needs {
            self.needed
                .get_mut(need)
                .into_iter()
                .for_each(|count| *count -= 1);
        }
        if let Some(new) = new {
            new.needs
                .iter()
                .for_each(|need| *self.needed.entry(need.clone()).or_default() += 1);
            self.unique_paths.extend(
                new.unique_paths
                    .iter()
                    .map(|path| (path.clone(), id.clone())),
            );
            self.effects.insert(id.clone(), new);
        }
    }
}

/// A temporary object that is up to date does what the wanted one will.
fn as_wanted(
    object: &Object,
    effect: &Effect,
    targets: &[(&Target, Arc<Effect>)],
    present: &Present,
    profiles: Profiles,
) -> Option<Effect> {
    let at = effect.locations().next().filter(|_| effect.is_temporary)?;
    let (_, wanted) = targets.iter().find(|(target, wanted)| {
        wanted.locations().any(|location| location == at)
            && merge(
                object,
                temporary::copy(&target.new, at, present.function_ingress, profiles),
            ) == *object
    })?;
    Some(temporary::effect(wanted, at, object, profiles))
}
