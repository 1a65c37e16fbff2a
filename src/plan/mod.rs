//! From the objects that should exist, and those that do, to the writes that make them the same.
//!
//! `fate.rs` decides what becomes of each object, and `order.rs` lays the writes out. Two rules decide their order:
//!
//! 1. After each write, a request meets its old entry or its wanted one (`requests.rs`).
//! 2. A write waits for the prerequisites that its proxy declares (`prerequisites.rs`).
//!
//! The first is why a longer path is written first. If `/` came before `/admin`, it would get the requests for `/admin`
//! in between, and pass them to the wrong function without the guards of `/admin`.
//!
//! `progress.rs` checks one write against the rules, and `search.rs` finds a sequence in which each passes. Whatever
//! still lacks a guard or a grant after that sequence is taken down by `withdraw.rs`.

mod answer;
mod coverage;
mod effect;
mod fate;
mod gaps;
mod handover;
mod merge;
mod order;
mod prerequisites;
mod progress;
mod requests;
mod samples;
mod search;
mod start;
mod target;
mod temporary;
mod withdraw;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use self::fate::Fates;
use crate::api::json::items;
use crate::api::{Id, Object};
use crate::model::{
    Consequence, IncompleteKinds, Mount, Present, Problem, Record, Report, Revoked, ValidSpec,
    Wanted,
};
use crate::served::{Profiles, Proxies};

pub use progress::Progress;
pub use start::Start;
pub use withdraw::Withdrawal;
pub use write::{Step, Write};

/// How far a proxy's view of one kind can lag behind its view of another. The slowest proxy reads its filters and
/// Ingresses separately, and by default takes in changes to each at most every 2 s.
pub const PAUSE: Duration = Duration::from_millis(2500);

/// The writes that bring some objects up to date.
#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// There is one for each object that lacks a guard or a grant, in case the steps do not give it one.
    pub withdrawals: Vec<Withdrawal>,
    /// How things stand before the first step. After a refusal, it says which of the others are still safe.
    pub start: Start,
    /// The kinds of route of which some cannot be brought up to date.
    pub incomplete: IncompleteKinds,
}

/// The objects that a plan's steps write.
#[derive(Default)]
pub struct NetChange<'a> {
    /// The objects that are updated or deleted, as they are before the first step.
    pub before: Vec<&'a Object>,
    /// The objects that are created or updated, as they will be after the last step.
    pub after: Vec<&'a Object>,
}

/// Plans the writes for one FunctionIngress, and reports what they cannot do. `spec` is `None` if it is invalid.
pub fn plan(
    spec: Option<&ValidSpec>,
    wanted: Wanted,
    present: &Present,
    proxies: &Proxies,
    report: &mut Report,
) -> Plan {
    let fates = fate::decide(wanted, present, proxies.profiles, report);
    let order = order::order(&fates, present, proxies);
    let withdrawals = withdraw::withdrawals(
        &report.open,
        &present.revoked,
        &fates.targets,
        proxies.profiles,
    );
    let plan = Plan {
        steps: order.steps,
        withdrawals,
        start: order.start,
        incomplete: fates.incomplete,
    };
    // The rest compares the plan with the spec's routes, and an invalid spec has none.
    let Some(spec) = spec else { return plan };

    report_waiting(order.waiting, spec, &fates, report);
    // A path that the spec no longer has may be the last good form of one that is withheld, so it stays. Whoever
    // removed it on purpose has to be told.
    if fates.are_incomplete() {
        let left = mounts_left_behind(&plan, spec, present);
        if !left.is_empty() {
            report.add_consequence(Consequence::StillServed(left));
        }
    }
    plan
}

/// Reports the mounts whose writes found no safe place in the plan, such as a new `/` that would catch the requests of
/// an unsupported `/admin`. If another problem explains the wait, it is only a consequence of that one.
fn report_waiting(waiting: BTreeSet<Mount>, spec: &ValidSpec, fates: &Fates, report: &mut Report) {
    if waiting.is_empty() {
        return;
    }
    // The status has the URL of the first route, and must not offer it while that route waits.
    if let Some(first) = spec.routes.first()
        && waiting.contains(&first.mount)
    {
        report.url = None;
    }
    if fates.are_incomplete() || fates.has_closed_route {
        report.add_consequence(Consequence::NotWritten(waiting));
    } else {
        // Nothing explains the wait. No edit is known that leads here, but if one does, it must not be called Ready.
        report
            .problems
            .push(Problem::NoSafeOrder { mounts: waiting });
    }
}

/// The mounts that the spec does not have, and that objects which the plan leaves alone go on serving.
///
/// The status names them, so that whoever took `/old` out of the spec learns that it is still up. Objects that only
/// redirect the hosts in `redirectFrom` are left out, since their `/` is no route of the spec.
fn mounts_left_behind(plan: &Plan, spec: &ValidSpec, present: &Present) -> BTreeSet<Mount> {
    let written = BTreeSet::from_iter(plan.possible_writes().map(|write| &write.id));
    let mut left = BTreeSet::new();
    for object in present.own {
        if !written.contains(&object.id())
            && let Some(record) = Record::of(object)
            && !record.redirects
        {
            left.extend(record.mounts);
        }
    }
    left.retain(|mount| spec.routes.iter().all(|route| route.mount != *mount));
    left
}

impl Plan {
    /// Plans the write, if it takes any, that makes one object as it is wanted, or deletes it if it is not wanted.
    ///
    /// This is for work outside a pass, such as writing a set's FunctionIngress, so the rules of order do not apply.
    pub fn for_one(old: Option<&Object>, wanted: Option<Object>) -> Self {
        let write = match (old, wanted) {
            (None, None) => return Self::default(),
            (None, Some(wanted)) => Write::unordered(None, wanted),
            (Some(old), None) => Write::delete(old.clone()),
            (Some(old), Some(wanted)) => {
                let new = merge::merge(old, wanted);
                if new == *old {
                    return Self::default();
                }
                Write::unordered(Some(old), new)
            }
        };
        Self {
            steps: vec![Step::Write(Box::new(write))],
            ..Self::default()
        }
    }

    /// Plans only to withdraw what has lost its grant, for objects that have no spec any more.
    pub fn withdrawing(revoked: &[Revoked], profiles: Profiles) -> Self {
        Self {
            withdrawals: withdraw::withdrawals(&[], revoked, &[], profiles),
            ..Self::default()
        }
    }

    /// Moves the withdrawals into a plan of their own, since they are made even while the steps have to wait.
    pub fn only_withdrawals(&mut self) -> Self {
        Self {
            withdrawals: std::mem::take(&mut self.withdrawals),
            ..Self::default()
        }
    }

    /// Moves the withdrawals that are for want of a grant into a plan of their own, and drops the others.
    ///
    /// This is for a pass that waits briefly for another. A missing guard is left for the writes that follow to mend,
    /// but a team must not be able to put off the loss of a grant.
    pub fn only_revocations(&mut self) -> Self {
        self.withdrawals
            .retain(|withdrawal| withdrawal.is_revocation);
        self.only_withdrawals()
    }

    /// The steps' writes, in order, without the pauses.
    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.steps.iter().filter_map(Step::as_write)
    }

    /// Every write that the plan may make: those of its steps, and then all that each withdrawal may attempt.
    pub fn possible_writes(&self) -> impl Iterator<Item = &Write> {
        let withdrawing = self
            .withdrawals
            .iter()
            .flat_map(|withdrawal| &withdrawal.attempts);
        self.writes().chain(withdrawing)
    }

    /// The objects that more than one of the [possible writes](Self::possible_writes) is for.
    ///
    /// A temporary object, for one, is created and then deleted. The later write needs the object as the server stored
    /// it, so the caller keeps the server's answer for these.
    pub fn written_twice(&self) -> BTreeSet<&Id> {
        let mut seen = BTreeSet::new();
        let mut twice = BTreeSet::new();
        for write in self.possible_writes() {
            if !seen.insert(&write.id) {
                twice.insert(&write.id);
            }
        }
        twice
    }

    /// What the steps change in all, without the forms that an object has in between.
    ///
    /// The scheduler is told this, so that other FunctionIngresses' passes keep out of this one's way.
    pub fn net_change(&self) -> NetChange<'_> {
        let mut first_and_last = BTreeMap::new();
        for write in self.writes() {
            let (_, last) = first_and_last.entry(&write.id).or_insert((write, write));
            *last = write;
        }
        let mut change = NetChange::default();
        for (first, last) in first_and_last.into_values() {
            if let Some(old) = &first.old {
                change.before.push(old);
            }
            if let Some(new) = &last.new {
                change.after.push(new);
            }
        }
        change
    }

    /// Whether a write puts our ownerReference on an object that lacks it, or brings back an object that has gone.
    ///
    /// If so, the caller first reads the FunctionIngress from the server. It may have been deleted without the cache
    /// knowing, and the garbage collector's work then looks just like a lost reference or a lost object.
    pub fn needs_live_owner(&self, function_ingress: &Object) -> bool {
        self.writes().any(|write| match (&write.old, &write.new) {
            (None, Some(new)) => is_listed_in_status(new, function_ingress),
            (Some(old), Some(_)) => !is_controlled_by(old, function_ingress),
            (_, None) => false,
        })
    }
}

/// Whether a FunctionIngress's status lists an object among its resources, which shows that it was written before.
fn is_listed_in_status(object: &Object, function_ingress: &Object) -> bool {
    let resources = items(&function_ingress.own_status()["resources"]);
    resources
        .iter()
        .any(|listed| listed["kind"] == object.kind.name() && listed["name"] == object.key.name())
}

/// Whether an object's controller ownerReference is to this FunctionIngress, and not to an earlier one of its name.
fn is_controlled_by(object: &Object, function_ingress: &Object) -> bool {
    object
        .controller()
        .is_some_and(|owner| owner.uid == function_ingress.meta.uid)
}
