//! When a canary is written and deleted.
//!
//! A canary has no route of its own. It attaches to the Service of whichever Ingress has its path, and takes a part of all
//! the requests to that Service.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Behaviour, Effect};
use super::fate::{Fates, Target};
use super::{Progress, Write};
use crate::api::{Id, IngressBackend, Kind, Object};
use crate::model::{Location, Meaning, Mount, Present, Profiles};

/// The canaries to delete before any Ingress is written, because their path is to lead to a Service that other routes may
/// have too, such as the gateway's. One whose function becomes the route's own is not among them.
pub fn in_the_way(
    fates: &Fates,
    targets: &[(&Target, Arc<Effect>)],
    present: &Present,
    profiles: Profiles,
) -> BTreeSet<Id> {
    let deletes = fates.deletes.iter().map(|object| Meaning::of(object, profiles));
    let canaries = Vec::from_iter(deletes.filter_map(|it| Some((it.record.canary_of.clone()?, it))));
    let changes = |target: &Target| target.old.as_ref().is_none_or(|old| old.spec != target.new.spec);
    // An Exact path and a Prefix of the same text can be spelt alike.
    let place = |at: &Location| at.with_mount(Mount::Prefix(at.mount.path().into()));
    let mut wanted: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (target, effect) in targets.iter().filter(|(target, _)| !canaries.is_empty() && changes(target)) {
        effect.locations().for_each(|at| wanted.entry(place(at)).or_default().push(backend(&target.new)));
    }
    let is_in_the_way = |(main, canary): &&(String, Meaning)| {
        let harmless = [backend(canary.object), Object::find(present.own, Kind::Ingress, main).and_then(backend)];
        let locations = canary.locations();
        locations.iter().filter_map(|at| wanted.get(&place(at))).flatten().any(|backend| !harmless.contains(backend))
    };
    canaries.iter().filter(is_in_the_way).map(|(_, canary)| canary.object.id()).collect()
}

/// Any other follows `main`, its route's own Ingress, once that gets only the requests that it should. It goes only with
/// or after that.
pub fn may_follow(progress: &Progress, canary: &Write, main: &Id) -> bool {
    let Some(effect) = progress.effects.get(main) else { return canary.new.is_none() };
    let is_astray = |at: &Location, request: Location| {
        let (now, wanted) = (progress.now.answer(&request), progress.wanted.answer(&request));
        now.location.as_ref() == Some(at)
            && wanted.location != now.location
            && !wanted.behaviours.contains(&Behaviour::Unsupported)
    };
    progress.finished.contains(main)
        && !effect.locations().any(|at| progress.requests.under(at).any(|request| is_astray(at, request)))
}

fn backend(ingress: &Object) -> Option<&IngressBackend> {
    let mut paths = ingress.ingress()?.rules.iter().flat_map(|rule| &rule.paths);
    paths.find(|path| !path.is_acme_challenge()).map(|path| &path.backend)
}
