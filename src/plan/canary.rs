//! When a canary is written and deleted.
//!
//! A canary has no route of its own. It attaches to the Service of whichever Ingress has its path, and takes a part of all
//! the requests to that Service.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Behaviour, Effect};
use super::fate::{Fates, Target};
use super::{Progress, Write};
use crate::api::{Id, IngressBackend, Kind, Meta, Object, Status};
use crate::model::{Location, Meaning, Mount, Present, Profiles};

/// The canaries to delete before any Ingress is written, because their path is to lead to a Service that other routes may
/// have too, such as the gateway's. One whose function becomes the route's own is not among them. One that is
/// still wanted, at another path, is made anew.
pub fn in_the_way(
    fates: &Fates,
    targets: &[(&Target, Arc<Effect>)],
    present: &Present,
    profiles: Profiles,
) -> BTreeSet<Id> {
    let updated = targets
        .iter()
        .filter(|(target, effect)| effect.main.is_some() && target.needs_writing());
    let old = fates
        .deletes
        .iter()
        .chain(updated.filter_map(|(target, _)| target.old.as_ref()));
    let old = old.map(|object| Meaning::of(object, profiles));
    let canaries = Vec::from_iter(old.filter_map(|it| Some((it.record.canary_of.clone()?, it))));
    let changes =
        |it: &Target| !it.is_withheld && it.old.as_ref().is_none_or(|old| old.spec != it.new.spec);
    // An Exact path and a Prefix of the same text can be spelt alike.
    let place = |at: &Location| at.with_mount(Mount::Prefix(at.mount.path().into()));
    let mut wanted: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (target, effect) in targets
        .iter()
        .filter(|(target, _)| !canaries.is_empty() && changes(target))
    {
        effect
            .locations()
            .for_each(|at| wanted.entry(place(at)).or_default().push(&target.new));
    }
    let is_in_the_way = |(main, canary): &&(String, Meaning)| {
        let harmless = [
            backend(canary.object),
            Object::find(present.own, Kind::Ingress, main).and_then(backend),
        ];
        // A route that keeps its canary has been checked for a Service that no other route has.
        let is_its_route =
            |new: &Object| new.key.name() == main && !fates.deletes.contains(canary.object);
        let locations = canary.locations();
        let mut arriving = locations
            .iter()
            .filter_map(|at| wanted.get(&place(at)))
            .flatten();
        arriving.any(|new| !harmless.contains(&backend(new)) && !is_its_route(new))
    };
    canaries
        .iter()
        .filter(is_in_the_way)
        .map(|(_, canary)| canary.object.id())
        .collect()
}

/// A canary that is not in the way is written or deleted only once `main`, its route's own Ingress, is up to date and gets no
/// longer route's requests.
pub fn may_follow(progress: &Progress, canary: &Write, main: &Id) -> bool {
    let Some(effect) = progress.effects.get(main) else {
        return canary.new.is_none();
    };
    let is_astray = |at: &Location, request: Location| {
        let (now, wanted) = (
            progress.now.answer(&request),
            progress.wanted.answer(&request),
        );
        now.location.as_ref() == Some(at)
            && wanted.location != now.location
            && !wanted.behaviours.contains(&Behaviour::Unsupported)
    };
    progress.finished.contains(main)
        && !effect.locations().any(|at| {
            progress
                .requests
                .under(at)
                .any(|request| is_astray(at, request))
        })
}

/// A wanted canary as it is created, once the one of its name has been deleted.
pub fn anew(canary: &Object) -> Object {
    let Meta {
        annotations,
        labels,
        owners,
        ..
    } = canary.meta.clone();
    Object {
        meta: Meta {
            annotations,
            labels,
            owners,
            ..Meta::default()
        },
        status: Status::None,
        ..canary.clone()
    }
}

fn backend(ingress: &Object) -> Option<&IngressBackend> {
    let mut paths = ingress.ingress()?.rules.iter().flat_map(|rule| &rule.paths);
    paths
        .find(|path| !path.is_acme_challenge())
        .map(|path| &path.backend)
}
