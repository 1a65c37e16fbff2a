//! How things stand before a plan's first write.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::coverage::Coverage;
use super::effect::Effect;
use super::fate::Fates;
use super::gaps::{GapCause, Gaps};
use super::merge::merge;
use super::prerequisites::Prerequisites;
use super::progress::Progress;
use super::requests::Routing;
use super::target::TargetWithEffect;
use super::temporary;
use crate::api::{Id, Object};
use crate::model::{IncompleteKinds, Location, Present};
use crate::served::Proxies;

/// All that it takes to build a [`Progress`]. A plan keeps this, and not the far larger tables that are built from it.
#[derive(Default)]
pub struct Start {
    /// The effect of each object that exists.
    present: BTreeMap<Id, Arc<Effect>>,
    /// The effect of each object that is wanted.
    wanted: Vec<Arc<Effect>>,
    gaps: Gaps,
    incomplete: IncompleteKinds,
    pub(super) prerequisites: Prerequisites,
}

impl Start {
    /// Reads what the existing objects do, and keeps that with what the wanted ones will. The search begins from this,
    /// and so does the check of the remaining writes after a refusal.
    pub(super) fn new(
        fates: &Fates,
        targets: &[TargetWithEffect],
        present: &Present,
        proxies: &Proxies,
    ) -> Self {
        let effects = present_effects(fates, targets, present, proxies);
        Self {
            prerequisites: Prerequisites::new(fates, targets, &effects, present, proxies.profiles),
            present: effects,
            wanted: targets.iter().map(|target| target.effect.clone()).collect(),
            gaps: Gaps::of(fates),
            incomplete: fates.incomplete,
        }
    }

    /// Builds the tables against which writes are checked, with no write made yet.
    pub(super) fn begin(&self) -> Progress {
        let present = Vec::from_iter(self.present.values());
        let wanted = Vec::from_iter(&self.wanted);
        let mut progress = Progress {
            effects: self.present.clone(),
            routing: Routing::new(&present, &wanted, self.gaps.clone()),
            prerequisites: self.prerequisites.clone(),
            served: Coverage::default(),
            wanted: Coverage::default(),
            incomplete: self.incomplete,
        };
        for effect in present {
            progress.served.add(effect);
        }
        for effect in wanted {
            progress.wanted.add(effect);
        }
        // A gap is a location of the spec that our objects will not serve. Its mount is still wanted, so it must not be
        // dropped as if the spec had lost it. It is served only if another FunctionIngress has it.
        for gap in self.gaps.all() {
            progress.wanted.add_gap(&gap.location);
            if gap.cause == GapCause::ServedByAnother {
                progress.served.add_gap(&gap.location);
            }
        }
        progress
    }

    /// Begins again under stricter rules, for the writes that are left once one has been refused. What the refused
    /// write would have replaced is not known, so nothing may be taken away.
    pub fn after_refusal(&self) -> Progress {
        let mut progress = self.begin();
        progress.incomplete = IncompleteKinds::EVERYTHING;
        progress.prerequisites.has_refusal = true;
        progress
    }
}

/// The wanted object that serves one location.
struct WantedAtLocation<'a> {
    object: &'a Object,
    /// The hash of what the object does there.
    hash: u64,
}

/// Reads the effect of each object that exists and is not being deleted already.
///
/// A temporary object that is up to date counts as doing just what the wanted object will. So a pass can go on from
/// where an earlier one stopped.
fn present_effects(
    fates: &Fates,
    targets: &[TargetWithEffect],
    present: &Present,
    proxies: &Proxies,
) -> BTreeMap<Id, Arc<Effect>> {
    let already_copied = old_objects(fates);
    let already_read = settled_effects(targets);
    let wanted = wanted_by_location(targets);

    let mut effects = BTreeMap::new();
    for object in present.own {
        if object.meta.terminating {
            continue;
        }
        let id = object.id();
        if let Some(&effect) = already_read.get(&id) {
            effects.insert(id, Arc::clone(effect));
            continue;
        }
        let object = match already_copied.get(&id) {
            Some(&shared) => Arc::clone(shared),
            None => Arc::new(object.clone()),
        };
        let mut effect = Effect::of(&object, proxies);
        if effect.is_temporary
            && let Some(hash) = hash_if_up_to_date(&object, &effect, &wanted, present, proxies)
        {
            effect = Effect::of_copy(&object, hash, proxies);
        }
        effects.insert(id, Arc::new(effect));
    }
    effects
}

/// The existing objects that `fates` holds. Sharing these saves a second copy of each.
fn old_objects(fates: &Fates) -> BTreeMap<Id, &Arc<Object>> {
    let mut objects = BTreeMap::new();
    for target in &fates.targets {
        if let Some(old) = &target.old {
            objects.insert(old.id(), old);
        }
    }
    for old in &fates.deletes {
        objects.insert(old.id(), old);
    }
    objects
}

/// The effects of the objects that are as they are wanted, and so need not be read a second time.
fn settled_effects<'a>(targets: &'a [TargetWithEffect]) -> BTreeMap<Id, &'a Arc<Effect>> {
    let mut effects = BTreeMap::new();
    for TargetWithEffect { target, effect } in targets {
        if target.is_settled() {
            effects.insert(target.new.id(), effect);
        }
    }
    effects
}

/// The wanted object at each location, for finding the one that a temporary object stands in for.
fn wanted_by_location<'a>(
    targets: &'a [TargetWithEffect],
) -> BTreeMap<&'a Location, WantedAtLocation<'a>> {
    let mut by_location = BTreeMap::new();
    for TargetWithEffect { target, effect } in targets {
        for served in &effect.serves {
            let wanted = WantedAtLocation {
                object: &target.new,
                hash: served.hash,
            };
            by_location.insert(&served.location, wanted);
        }
    }
    by_location
}

/// If a temporary object from an earlier pass is just the copy that would be made now, it does what the wanted object
/// will. This then gives the wanted object's hash, so that the two count as the same entry.
///
/// Gives `None` if the spec has since changed or dropped the route. The object is then an old entry like any other.
fn hash_if_up_to_date(
    object: &Object,
    effect: &Effect,
    wanted: &BTreeMap<&Location, WantedAtLocation>,
    present: &Present,
    proxies: &Proxies,
) -> Option<u64> {
    // A temporary object serves one mount on one host, so its first location tells what it is a copy of.
    let location = effect.locations().next()?;
    let wanted = wanted.get(location)?;
    let fresh_copy = temporary::copy(
        wanted.object,
        location,
        present.function_ingress,
        proxies.profiles,
    );
    if merge(object, fresh_copy) == *object {
        Some(wanted.hash)
    } else {
        None
    }
}
