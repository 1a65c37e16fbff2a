//! Lays out a plan's writes, in three parts:
//!
//! 1. What routes need is written: filters, policies, Services, Certificates, ListenerSets and ReferenceGrants.
//! 2. The routes' objects are written and deleted, each as soon as the two rules allow. `search.rs` finds that order.
//! 3. What no route needs any more is deleted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::Effect;
use super::fate::{Fates, Target};
use super::progress::{Progress, Start};
use super::search::Search;
use super::write::{Step, Write};
use crate::api::{Kind, KindRole, Meta, Object, Status};
use crate::model::{Location, Mount, Present, Record, Support};
use crate::served::Proxies;

#[derive(Default)]
pub struct Order {
    pub steps: Vec<Step>,
    pub start: Start,
    /// The mounts that have to wait for a route that is withheld.
    pub waiting: BTreeSet<Mount>,
}

pub fn order(fates: &Fates, present: &Present, proxies: &Proxies) -> Order {
    if fates.targets.iter().all(Target::is_settled)
        && fates.handovers.is_empty()
        && fates.deletes.is_empty()
    {
        return Order::default();
    }
    let mut targets = Vec::new();
    for target in &fates.targets {
        targets.push((target, Arc::new(Effect::of(&target.new, proxies))));
    }
    let start = Start::new(fates, &targets, present, proxies);
    let mut progress = start.begin();

    let is_support = |write: &Write| progress.effect_of(write).provides.is_some();
    let (supports, mut pending): (Vec<_>, Vec<_>) =
        puts(&targets, &start).into_iter().partition(is_support);
    let deletes = fates.deletes.iter().rev().cloned().map(Write::delete);
    let (mut unneeded, mut leaving): (Vec<_>, Vec<_>) = deletes.partition(is_support);

    // The search would find its way from any order. This one is right at the first try for most edits.
    let specificity = |write: &Write| {
        progress
            .effect_of(write)
            .locations()
            .map(Location::specificity)
            .min()
    };
    pending.sort_by_cached_key(|write| {
        Reverse((
            start.prerequisites.first_steps.write.contains(&write.id),
            specificity(write),
        ))
    });
    leaving
        .sort_by_cached_key(|write| (progress.effect_of(write).is_temporary, specificity(write)));
    for write in &supports {
        progress.note(write);
    }
    let search = Search {
        progress: &mut progress,
        found: Vec::new(),
        pending,
        leaving,
        present,
        proxies,
    };
    let (routes, waiting) = search.run(&targets, &fates.lost);
    unneeded.retain(|write| progress.allows(write));

    let pauses_before_routes = switches_support(&routes, &targets, &start, &progress);
    // A Gateway may read routes before policies, and so find a route that has just gone, and then not find its guard.
    let pauses_after_routes = unneeded.iter().any(|write| {
        is_looked_up_by_route(write.id.0) || write.id.0.has_role(KindRole::RoutePolicy)
    });
    let mut steps = Vec::new();
    add(&mut steps, handovers(fates, proxies));
    add(&mut steps, in_order_of_need(supports, &routes, &progress));
    if pauses_before_routes {
        steps.push(Step::Pause);
    }
    add(&mut steps, routes);
    if pauses_after_routes {
        steps.push(Step::Pause);
    }
    add(&mut steps, unneeded);
    Order {
        steps,
        start,
        waiting: waiting_mounts(&waiting, fates),
    }
}

fn add(steps: &mut Vec<Step>, writes: Vec<Write>) {
    steps.extend(writes.into_iter().map(|write| Step::Write(write.into())));
}

/// The creates and updates.
fn puts(targets: &[(&Target, Arc<Effect>)], start: &Start) -> Vec<Write> {
    let mut puts = Vec::new();
    for (target, effect) in targets {
        if !target.needs_writing() {
            continue;
        }
        if start
            .prerequisites
            .first_steps
            .delete
            .contains(&target.new.id())
        {
            puts.push(Write::put(
                None,
                made_anew(&target.new).into(),
                effect.clone(),
            ));
        } else {
            puts.push(Write::put(
                target.old.clone(),
                target.new.clone(),
                effect.clone(),
            ));
        }
    }
    puts
}

/// A wanted object as it is created, once the one of its name has been deleted.
fn made_anew(object: &Object) -> Object {
    let Meta {
        annotations,
        labels,
        owners,
        ..
    } = object.meta.clone();
    Object {
        meta: Meta {
            annotations,
            labels,
            owners,
            ..Meta::default()
        },
        status: Status::None,
        ..object.clone()
    }
}

fn handovers(fates: &Fates, proxies: &Proxies) -> Vec<Write> {
    let mut writes = Vec::new();
    for (old, new) in &fates.handovers {
        let new = Arc::new(new.clone());
        let effect = Effect::of(&new, proxies);
        writes.push(Write {
            is_optional: Record::of(old).is_none(),
            ..Write::put(Some(old.clone().into()), new, effect.into())
        });
    }
    writes
}

/// In the order of their routes, so that the proxy's longer mounts are the first to be complete. What is only for routes
/// that have to wait is left out.
fn in_order_of_need(mut supports: Vec<Write>, routes: &[Write], end: &Progress) -> Vec<Write> {
    supports.retain(|write| {
        let is_only_for_routes =
            is_looked_up_by_route(write.id.0) || write.id.0 == Kind::ReferenceGrant;
        !is_only_for_routes
            || write
                .effect
                .provides
                .iter()
                .any(|support| end.prerequisites.is_needed(support))
    });
    let mut first_need = BTreeMap::new();
    for (place, route) in routes.iter().enumerate() {
        for need in &route.effect.needs {
            first_need.entry(need).or_insert(place);
        }
    }
    supports.sort_by_cached_key(|write| first_need.get(write.effect.provides.as_ref()?).copied());
    supports
}

/// A proxy drops a route while it does not see the route's filter or Service, and a shorter mount gets the requests. So it
/// is given time before a route that serves is moved to a new one, and before the old one goes.
fn is_looked_up_by_route(kind: Kind) -> bool {
    kind == Kind::Service || kind.has_role(KindRole::Filter)
}

/// Whether a route that exists may be moved to a filter or a Service that no route has needed so far.
fn switches_support(
    routes: &[Write],
    targets: &[(&Target, Arc<Effect>)],
    start: &Start,
    end: &Progress,
) -> bool {
    let comes_into_use = |support: &Support| {
        matches!(support, Support::Own((kind, _)) if is_looked_up_by_route(*kind))
            && !start.prerequisites.is_needed(support)
            && end.prerequisites.is_needed(support)
    };
    routes.iter().any(|write| write.old.is_some())
        && targets
            .iter()
            .filter_map(|(_, effect)| effect.provides.as_ref())
            .any(comes_into_use)
}

fn waiting_mounts(waiting: &[Write], fates: &Fates) -> BTreeSet<Mount> {
    let mut mounts = BTreeSet::new();
    for write in waiting {
        if let Some(record) = write.new.as_deref().and_then(Record::of)
            && !(record.redirects && fates.keep.ingresses)
        {
            mounts.extend(record.mounts);
        }
    }
    mounts
}
