//! The order of writes. One rule decides it:
//!
//! **A write may change where a request goes only to where the new spec sends it.**
//!
//! So after any number of writes, each request goes where it went before or where it should go now. The rule looks only
//! at the objects that exist, so it holds across a refusal, a restart and a further edit. From it follows that longer
//! mounts arrive first and leave last. [`allows`] is the rule, and [`order`] lays out a plan that keeps to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::{Behaviour, Effect};
use super::fate::{Fates, Target};
use super::progress::Progress;
use super::search::Search;
use super::table::{Answer, Table};
use super::{Plan, Step, Write, canary};
use crate::api::{Kind, Object};
use crate::model::{Location, Mount, Present, Profiles, Record, Support};

/// The steps, and the mounts that have to wait for a route that is withheld.
///
/// 1. What routes need is written: Middlewares, Services, Certificates, ListenerSets, ReferenceGrants, policies and masters.
/// 2. The routes' objects are written and deleted, each as soon as the rule allows. Where it allows none, a temporary
///    object serves a location until its own can.
/// 3. What no route needs any more is deleted.
pub fn order(fates: &Fates, present: &Present, profiles: Profiles) -> (Plan, BTreeSet<Mount>) {
    let is_settled = |target: &Target| !target.is_withheld && !target.needs_writing();
    if fates.targets.iter().all(is_settled)
        && fates.handovers.is_empty()
        && fates.deletes.is_empty()
    {
        return Default::default();
    }
    let targets: Vec<_> = fates
        .targets
        .iter()
        .map(|target| (target, Arc::new(Effect::of(&target.new, profiles))))
        .collect();
    let start = Progress::start(fates, &targets, present, profiles);
    let puts = targets.iter().filter(|(target, _)| target.needs_writing());
    let puts =
        puts.map(
            |(target, effect)| match start.canaries_in_the_way.contains(&target.new.id()) {
                true => Write::put(None, canary::anew(&target.new), effect.clone()),
                false => Write::put(target.old.clone(), target.new.clone(), effect.clone()),
            },
        );
    let is_support = |write: &Write| start.effect_of(write).provides.is_some();
    let (mut supports, mut pending): (Vec<_>, Vec<_>) = puts.partition(is_support);
    let (mut unneeded, mut leaving): (Vec<_>, Vec<_>) = fates
        .deletes
        .iter()
        .rev()
        .map(Write::delete)
        .partition(is_support);

    let rank = |write: &Write| start.effect_of(write).locations().map(Location::rank).min();
    pending.sort_by_cached_key(|write| Reverse((start.plain.contains(&write.id), rank(write))));
    leaving.sort_by_cached_key(|write| (start.effect_of(write).is_temporary, rank(write)));
    let mut search = Search {
        progress: start.clone(),
        found: Vec::new(),
        pending,
        leaving,
        present,
        profiles,
    };
    supports
        .iter()
        .for_each(|write| search.progress.note(write));
    search.delete_canaries_in_the_way();
    while search.put_some() {}
    search.bring_the_rest(&targets, &fates.lost);
    while search.put_some() || search.delete_some() || search.narrow_one() {}
    let Search {
        mut progress,
        found: routes,
        pending: waiting,
        ..
    } = search;
    unneeded.retain(|write| allows(&mut progress, write));

    // They come in the order of their routes, so that the proxy's longer mounts are the first to be complete.
    supports.retain(|write| {
        !matches!(
            write.id.0,
            Kind::Middleware | Kind::Service | Kind::ReferenceGrant
        ) || write.effect.provides.iter().any(|it| progress.needs(it))
    });
    let mut first_need = BTreeMap::new();
    for (place, route) in routes.iter().enumerate().rev() {
        first_need.extend(route.effect.needs.iter().map(|need| (need, place)));
    }
    supports.sort_by_cached_key(|support| {
        support
            .effect
            .provides
            .as_ref()
            .and_then(|it| first_need.get(it).copied())
    });
    let handovers = fates
        .handovers
        .iter()
        .map(|(old, new): &(Object, Object)| Write {
            is_optional: Record::of(old).is_none(),
            ..Write::put(Some(old.clone()), new.clone(), Effect::of(new, profiles))
        });

    // A proxy drops a route while it does not see the route's Middleware or Service, and a shorter mount gets the requests. So it
    // is given time before a route that serves is moved to a new one, and before the old one goes.
    let mut ours = targets
        .iter()
        .filter_map(|(_, effect)| effect.provides.as_ref());
    let switches = routes.iter().any(|write| write.old.is_some())
        && ours.any(|it| {
            matches!(it, Support::Middleware(_) | Support::Service(_))
                && !start.needs(it)
                && progress.needs(it)
        });
    // Envoy Gateway reads routes before policies, so it can find a route that has just gone, and then not find its guard.
    let retires = unneeded.iter().any(|write| {
        matches!(write.id.0, Kind::Middleware | Kind::Service)
            || Kind::ATTACHED.contains(&write.id.0)
    });

    let steps = |writes: Vec<Write>| writes.into_iter().map(|write| Step::Write(write.into()));
    let steps = steps(handovers.chain(supports).collect())
        .chain(switches.then_some(Step::Pause))
        .chain(steps(routes))
        .chain(retires.then_some(Step::Pause))
        .chain(steps(unneeded));
    let waiting = waiting
        .iter()
        .filter_map(|write| Record::of(write.new.as_ref()?));
    let waiting = waiting
        .filter(|record| !record.redirects || !fates.keep.ingresses)
        .flat_map(|record| record.mounts);
    (
        Plan {
            steps: steps.collect(),
            start,
            ..Plan::default()
        },
        waiting.collect(),
    )
}

/// Whether a write is safe now. It is tried on the routing table, which is then put back as it was.
pub fn allows(progress: &mut Progress, write: &Write) -> bool {
    let (old, new) = (progress.effects.get(&write.id).cloned(), &write.effect);
    if write.new.is_none() && old.as_ref().is_none_or(|old| has_to_stay(progress, old)) {
        return false;
    }
    if write.id.0 == Kind::Ingress && !progress.canaries_in_the_way.is_empty() {
        return write.new.is_none() && progress.canaries_in_the_way.contains(&write.id);
    }
    if progress
        .effect_of(write)
        .main
        .as_ref()
        .is_some_and(|main| !canary::may_follow(progress, write, main))
    {
        return false;
    }
    if new.needs.iter().any(|need| progress.unready.contains(need))
        || progress.is_duplicate(&write.id, new)
    {
        return false;
    }

    // One rewrite can change what every plain path on its host matches. Those go first, and if one is refused, all wait.
    if progress.has_refusal && write.id.0 == Kind::Ingress && !progress.plain.is_empty() {
        return false;
    }

    let old = old.unwrap_or_default();
    if outranks_an_unsupported_route(progress, &old, new) {
        return false;
    }

    // Each request that the write could affect, and whether it is under a location that the write adds or changes.
    let [was, will_be] = [&old, new].map(|effect| BTreeSet::from_iter(&effect.serves));
    let mut affected = BTreeMap::new();
    for (these, those, arrives) in [(&was, &will_be, false), (&will_be, &was, true)] {
        let requests = these
            .difference(those)
            .flat_map(|(location, _)| progress.requests.under(location));
        affected.extend(requests.map(|request| (request, arrives)));
    }
    let before: Vec<_> = affected
        .keys()
        .map(|request| progress.now.answer(request))
        .collect();
    progress.now.replace(&old.serves, &new.serves);
    let mut requests = affected.iter().zip(&before);
    let is_allowed = requests
        .all(|((request, arrives), before)| goes_right(progress, request, before, *arrives))
        && old.locations().all(|location| {
            !progress.now.at(location).is_empty() || may_drop(progress, location, write)
        });
    progress.now.replace(&new.serves, &old.serves);
    is_allowed
}

/// A route that has become unsupported stays as it was, so it gets no match to keep it ahead of a new one on a shorter mount.
fn outranks_an_unsupported_route(progress: &Progress, old: &Effect, new: &Effect) -> bool {
    let outranks_anew = |at: &&Location| {
        let is_new =
            |rival| !old.outranking.contains(rival) || old.locations().all(|was| was != *at);
        new.outranking
            .iter()
            .filter(|(mount, _)| *mount == at.mount)
            .any(is_new)
    };
    let is_kept_below = |at: &Location, request: &Location| {
        progress
            .wanted
            .answer(request)
            .behaviours
            .contains(&Behaviour::Unsupported)
            && progress
                .now
                .answer(request)
                .location
                .is_some_and(|kept| kept.mount.rank() > at.mount.rank())
    };
    progress.keep.http_routes
        && new
            .locations()
            .filter(outranks_anew)
            .any(|at| progress.requests.under(at).any(|it| is_kept_below(at, &it)))
}

/// The rule for one request, with the write in place.
fn goes_right(
    progress: &Progress,
    request: &Location,
    before: &Answer,
    is_under_arrival: bool,
) -> bool {
    let (after, wanted) = (
        progress.now.answer(request),
        progress.wanted.answer(request),
    );
    if after.location.is_none() {
        return before.location.is_none() || wanted.location.is_none();
    }
    // A mount that already gets an unsupported route's requests may go on getting them, or it could never be edited.
    if wanted.behaviours.contains(&Behaviour::Unsupported) && after.location == before.location {
        return true;
    }
    // What is right stays right. And a longer mount has to be right first: its old spelling might not hold its own
    // against the new mount above it.
    let is_longer_mount = is_under_arrival && wanted.location == Some(request.on_all_listeners());
    if (before.includes(&wanted) || is_longer_mount) && !after.includes(&wanted) {
        return false;
    }
    after
        .behaviours
        .iter()
        .all(|found| before.behaviours.contains(found) || wanted.behaviours.contains(found))
}

/// Whether a write, which is in place, may stop serving a location without taking a working route down.
fn may_drop(progress: &Progress, location: &Location, write: &Write) -> bool {
    if progress.keep.covers(write.id.0) {
        // An Ingress is one route, so when it stays on its hosts, a new path is that route's own edit.
        let stays = |to: &Location| location.with_mount(to.mount.clone()) == *to;
        return write.id.0 == Kind::Ingress
            && !progress.has_refusal
            && write.effect.locations().any(stays);
    }
    // A mount that moves to another host or proxy is never without one.
    let serves = |behaviour: &Behaviour| !matches!(behaviour, Behaviour::Redirects(_));
    let is_in = |table: &Table| {
        progress
            .requests
            .for_mount(&location.mount)
            .any(|at| table.at(&at).iter().any(serves))
    };
    is_in(&progress.now) || !is_in(&progress.wanted)
}

/// Whether an object that is to be deleted is still of use. After a refusal, the next attempt needs the same helpers.
fn has_to_stay(progress: &Progress, effect: &Effect) -> bool {
    match effect.provides.as_ref() {
        Some(support) if progress.replaced.contains(support) => false,
        Some(support) => {
            progress.needs(support)
                || (progress.has_refusal && matches!(support, Support::Shared(_)))
        }
        None => progress.has_refusal && effect.is_temporary,
    }
}
