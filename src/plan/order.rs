//! Lays out a plan's writes, in three parts:
//!
//! 1. The supports that routes need are written: filters, policies, Services, Certificates, ListenerSets and
//!    ReferenceGrants.
//! 2. The routes' objects are written and deleted, each as soon as the two rules allow. `search.rs` finds that order.
//! 3. The supports that no route needs any more are deleted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::Effect;
use super::fate::Fates;
use super::handover::Handover;
use super::progress::Progress;
use super::search::Search;
use super::start::Start;
use super::target::TargetWithEffect;
use super::write::{Step, Write};
use crate::api::{Kind, KindRole, Meta, Object, Status};
use crate::model::{Mount, Present, Record, Support};
use crate::served::Proxies;

/// A plan's steps, and what could not be given a place among them.
#[derive(Default)]
pub struct Order {
    pub steps: Vec<Step>,
    pub start: Start,
    /// The mounts that cannot be written yet, mostly because they would get the requests of a route that is not served.
    pub waiting: BTreeSet<Mount>,
}

/// Turns the objects' fates into steps, after each of which it is safe to stop.
pub fn order(fates: &Fates, present: &Present, proxies: &Proxies) -> Order {
    // With nothing to write, the routing tables need not be built.
    if fates.are_settled() {
        return Order::default();
    }
    let targets = read_targets(fates, proxies);
    let start = Start::new(fates, &targets, present, proxies);
    let mut progress = start.begin();

    let mut puts = SplitWrites::new(creates_and_updates(&targets, &start), &progress);
    let mut deletes = SplitWrites::new(deletes_in_reverse(fates), &progress);
    sort_most_specific_first(&mut puts.routes, &progress);
    sort_most_specific_last(&mut deletes.routes, &progress);

    // The supports come first, so the routes are ordered as if those were written already.
    for write in &puts.supports {
        progress.note(write);
    }
    let search = Search::new(&mut progress, puts.routes, deletes.routes, present, proxies);
    let routes = search.run(&targets, &fates.lost);

    // From here on, `progress` is how things stand after the routes' writes.
    drop_unneeded(&mut puts.supports, &progress);
    sort_by_first_need(&mut puts.supports, &routes.writes);
    // A support stays if a route that could not be changed still needs it.
    deletes.supports.retain(|write| progress.allows(write));

    let mut steps = Vec::new();
    add_steps(&mut steps, handover_writes(fates, proxies));
    add_steps(&mut steps, puts.supports);
    // A proxy such as Traefik drops a route whose filter it has not seen yet, so it is given time to see a new one.
    if switches_support(&routes.writes, &targets, &start, &progress) {
        steps.push(Step::Pause);
    }
    add_steps(&mut steps, routes.writes);
    if deletes.supports.iter().any(needs_pause_before_delete) {
        steps.push(Step::Pause);
    }
    add_steps(&mut steps, deletes.supports);
    Order {
        steps,
        start,
        waiting: waiting_mounts(&routes.waiting, fates),
    }
}

/// Writes, split by whether their object is a support or a route.
struct SplitWrites {
    supports: Vec<Write>,
    routes: Vec<Write>,
}

impl SplitWrites {
    /// Splits the writes, and keeps their order. Only the routes' writes go through the search.
    fn new(writes: Vec<Write>, progress: &Progress) -> Self {
        let (supports, routes) = writes
            .into_iter()
            .partition(|write| progress.effect_of(write).provides.is_some());
        Self { supports, routes }
    }
}

/// Reads what each wanted object will do, once, for all the later stages to share.
fn read_targets<'a>(fates: &'a Fates, proxies: &Proxies) -> Vec<TargetWithEffect<'a>> {
    let mut targets = Vec::new();
    for target in &fates.targets {
        let effect = Arc::new(Effect::of(&target.new, proxies));
        targets.push(TargetWithEffect { target, effect });
    }
    targets
}

/// Makes a write for each wanted object that is missing or out of date, and is not withheld.
fn creates_and_updates(targets: &[TargetWithEffect], start: &Start) -> Vec<Write> {
    let deleted_first = &start.prerequisites.first_steps.delete;
    let mut writes = Vec::new();
    for TargetWithEffect { target, effect } in targets {
        if !target.needs_writing() {
            continue;
        }
        // The proxy wants this object deleted before all else, as ingress-nginx does a canary that is in the way. By
        // the time of this write there is nothing to update, so it is a create.
        let write = if deleted_first.contains(&target.new.id()) {
            Write::put(None, Arc::new(made_anew(&target.new)), effect.clone())
        } else {
            Write::put(target.old.clone(), target.new.clone(), effect.clone())
        };
        writes.push(write);
    }
    writes
}

/// A wanted object as it is created once the one of its name has been deleted: without that one's status, or the
/// metadata that the API server gave it.
fn made_anew(object: &Object) -> Object {
    Object {
        meta: Meta {
            annotations: object.meta.annotations.clone(),
            labels: object.meta.labels.clone(),
            owners: object.meta.owners.clone(),
            ..Meta::default()
        },
        status: Status::None,
        ..object.clone()
    }
}

/// Makes a delete for each object that is to go. `fates` lists them by kind, each after those that it can refer to. In
/// reverse, none goes while another refers to it.
fn deletes_in_reverse(fates: &Fates) -> Vec<Write> {
    fates
        .deletes
        .iter()
        .rev()
        .cloned()
        .map(Write::delete)
        .collect()
}

/// Sorts the routes' creates and updates for the search: those that the proxy wants first, and then from the most
/// specific to the least. So a named host comes before a wildcard, and on one host `/admin` before `/`. An object with
/// many locations goes by its least specific one, as that is the one that could catch other routes' requests.
///
/// Safety does not depend on sorting by specificity. The rule in `requests.rs` would refuse `/` until `/admin` is
/// there, and the search would find its way from any order. This order saves time, as it is right at the first try for
/// most edits.
fn sort_most_specific_first(puts: &mut [Write], progress: &Progress) {
    puts.sort_by_cached_key(|write| {
        let is_first_step = progress.prerequisites.first_steps.write.contains(&write.id);
        Reverse((is_first_step, write.effect.least_specificity()))
    });
}

/// Sorts the routes' deletes for the search: `/` before `/admin`, and temporary objects after all others. As with
/// [`sort_most_specific_first`], this is the order that the rules are most likely to allow.
fn sort_most_specific_last(deletes: &mut [Write], progress: &Progress) {
    deletes.sort_by_cached_key(|write| {
        let effect = progress.effect_of(write);
        (effect.is_temporary, effect.least_specificity())
    });
}

/// Leaves out each filter, Service and ReferenceGrant that is only for routes that have to wait.
///
/// Nothing would use it yet. Supports of other kinds, such as Certificates and ListenerSets, are written regardless.
fn drop_unneeded(supports: &mut Vec<Write>, after_routes: &Progress) {
    supports.retain(|write| {
        if !is_looked_up_by_route(write.kind()) && write.kind() != Kind::ReferenceGrant {
            return true;
        }
        match &write.effect.provides {
            Some(support) => after_routes.prerequisites.is_needed(support),
            None => false,
        }
    });
}

/// Sorts supports in the order of the first route that needs each, so that the longer mounts are the first to be
/// complete. A support that none of these routes needs comes before all others.
fn sort_by_first_need(supports: &mut [Write], routes: &[Write]) {
    let mut first_need = BTreeMap::new();
    for (position, route) in routes.iter().enumerate() {
        for need in &route.effect.needs {
            first_need.entry(need).or_insert(position);
        }
    }
    supports.sort_by_cached_key(|write| {
        let support = write.effect.provides.as_ref()?;
        first_need.get(support).copied()
    });
}

/// Makes a write of each update that passes a Certificate to the Ingress that now asks for it.
///
/// An object without our record annotation, such as cert-manager's own Certificate, was not written by the operator.
/// The routes work without that write, so it is optional, and its failure holds nothing up.
fn handover_writes(fates: &Fates, proxies: &Proxies) -> Vec<Write> {
    let mut writes = Vec::new();
    for Handover { old, new } in &fates.handovers {
        let new = Arc::new(new.clone());
        let effect = Arc::new(Effect::of(&new, proxies));
        let mut write = Write::put(Some(Arc::new(old.clone())), new, effect);
        write.is_optional = Record::of(old).is_none();
        writes.push(write);
    }
    writes
}

fn add_steps(steps: &mut Vec<Step>, writes: Vec<Write>) {
    steps.extend(writes.into_iter().map(Box::new).map(Step::Write));
}

/// Whether objects of this kind are filters or Services, which a proxy looks up when it loads a route.
///
/// While it does not see one, it drops the route, and a shorter mount gets the requests. So the proxy is given time
/// before a route that serves is moved to a new one, and before the old one goes.
fn is_looked_up_by_route(kind: Kind) -> bool {
    kind == Kind::Service || kind.has_role(KindRole::Filter)
}

/// Whether a route that exists may be moved to a filter or a Service that no route has needed so far.
///
/// If so, the plan pauses before the routes' writes, or the proxy could drop a working route for want of a Middleware
/// that it has not seen yet. This over-estimates: it does not check that the route with the new need is one that
/// exists.
fn switches_support(
    routes: &[Write],
    targets: &[TargetWithEffect],
    start: &Start,
    after_routes: &Progress,
) -> bool {
    let only_creates_routes = routes.iter().all(|write| write.old.is_none());
    // A new route has served nothing yet, so there is nothing for a pause to protect.
    if only_creates_routes {
        return false;
    }
    for target in targets {
        if let Some(support @ Support::Own((kind, _))) = &target.effect.provides
            && is_looked_up_by_route(*kind)
            && !start.prerequisites.is_needed(support)
            && after_routes.prerequisites.is_needed(support)
        {
            return true;
        }
    }
    false
}

/// Whether the proxy has to see the routes' writes before this support is deleted.
///
/// That goes for an attached policy too. A Gateway may read routes before policies, and so find a route that has just
/// gone, and then not find its guard.
fn needs_pause_before_delete(support: &Write) -> bool {
    is_looked_up_by_route(support.kind()) || support.kind().has_role(KindRole::RoutePolicy)
}

/// The mounts of the writes that found no place in the order, for the status to name.
///
/// The status names paths without their hosts, so a redirect's `/` would be taken for the spec's own route at `/`.
/// Redirects are therefore left out, unless nothing else would show that the spec is not fully served.
fn waiting_mounts(waiting: &[Write], fates: &Fates) -> BTreeSet<Mount> {
    let mut mounts = BTreeSet::new();
    for write in waiting {
        let record = write
            .new
            .as_deref()
            .and_then(Record::of)
            .unwrap_or_default();
        let has_other_problem = fates.incomplete.covers(write.kind());
        if !(record.redirects && has_other_problem) {
            mounts.extend(record.mounts);
        }
    }
    mounts
}
