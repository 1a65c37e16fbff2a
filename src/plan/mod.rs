//! From the objects that should exist, and those that do, to the writes that close the gap.
//!
//! `fate.rs` decides what becomes of each object, and `order.rs` lays the writes out. Two rules decide their order:
//!
//! 1. After each write, a request meets its old entry or its wanted one (`requests.rs`).
//! 2. A write waits for the prerequisites that its proxy declares (`prerequisites.rs`).

mod coverage;
mod effect;
mod fate;
mod gaps;
mod merge;
mod order;
mod prerequisites;
mod progress;
mod requests;
mod samples;
mod search;
mod temporary;
mod withdraw;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use self::order::Order;
use crate::api::json::items;
use crate::api::{Id, Object};
use crate::model::{
    Consequence, Keep, Mount, Present, Problem, Record, Report, Revoked, ValidSpec, Wanted,
};
use crate::served::{Profiles, Proxies};

pub use progress::Start;
pub use withdraw::Withdrawal;
pub use write::{Step, Write};

/// How far a proxy's view of one kind can lag behind its view of another. The slowest reads its filters and Ingresses
/// separately, and by default takes in changes to each at most every 2 s.
pub const PAUSE: Duration = Duration::from_millis(2500);

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// For each object that lacks a guard or a grant, in case the steps do not give it one.
    pub withdrawals: Vec<Withdrawal>,
    /// How things stand before the first step. After a refusal, it says which of the others are still safe.
    pub start: Start,
    /// The kinds of route of which some cannot be brought up to date.
    pub stale: Keep,
}

/// `spec` is `None` if it is invalid.
pub fn plan(
    spec: Option<&ValidSpec>,
    wanted: Wanted,
    present: &Present,
    proxies: &Proxies,
    report: &mut Report,
) -> Plan {
    let fates = fate::decide(wanted, present, proxies.profiles, report);
    let Order {
        steps,
        start,
        waiting,
    } = order::order(&fates, present, proxies);
    let withdrawals = withdraw::withdrawals(
        &report.open,
        &present.revoked,
        &fates.targets,
        proxies.profiles,
    );
    let plan = Plan {
        steps,
        withdrawals,
        start,
        stale: fates.keep,
    };
    let Some(spec) = spec else { return plan };

    if spec
        .routes
        .first()
        .is_some_and(|first| waiting.contains(&first.mount))
    {
        report.url = None;
    }
    let is_incomplete = fates.keep.ingresses || fates.keep.http_routes;
    // No edit is known that leads here. If one does, it must not be called Ready.
    if !waiting.is_empty() && !is_incomplete && !fates.has_closed_route {
        report
            .problems
            .push(Problem::NoSafeOrder { mounts: waiting });
    } else if !waiting.is_empty() {
        report.add_consequence(Consequence::NotWritten(waiting));
    }
    // A path that the spec no longer has may be the last good form of one that is withheld, so it stays. Whoever
    // removed it on purpose has to be told.
    if is_incomplete {
        let left = mounts_left_behind(&plan, spec, present);
        if !left.is_empty() {
            report.add_consequence(Consequence::StillServed(left));
        }
    }
    plan
}

/// The mounts that the spec does not have, and that objects which the plan leaves alone go on serving.
fn mounts_left_behind(plan: &Plan, spec: &ValidSpec, present: &Present) -> BTreeSet<Mount> {
    let written = BTreeSet::from_iter(plan.writes_and_withdrawals().map(|write| &write.id));
    let mut left = BTreeSet::new();
    for object in present
        .own
        .iter()
        .filter(|object| !written.contains(&object.id()))
    {
        if let Some(record) = Record::of(object)
            && !record.redirects
        {
            left.extend(record.mounts);
        }
    }
    left.retain(|mount| spec.routes.iter().all(|route| route.mount != *mount));
    left
}

impl Plan {
    /// The write, if it takes any, that makes one object as it is wanted, or deletes it.
    pub fn for_one(old: Option<&Object>, wanted: Option<Object>) -> Self {
        let write = match (old, wanted) {
            (Some(old), None) => Some(Write::delete(old.clone())),
            (None, None) => None,
            (old, Some(wanted)) => {
                let new = match old {
                    Some(old) => merge::merge(old, wanted),
                    None => wanted,
                };
                (old != Some(&new)).then(|| Write::unordered(old, new))
            }
        };
        Self {
            steps: write
                .into_iter()
                .map(|write| Step::Write(write.into()))
                .collect(),
            ..Self::default()
        }
    }

    /// For objects that have no spec any more.
    pub fn withdrawing(revoked: &[Revoked], profiles: Profiles) -> Self {
        Self {
            withdrawals: withdraw::withdrawals(&[], revoked, &[], profiles),
            ..Self::default()
        }
    }

    /// What is left of it while it may not be written.
    pub fn only_withdrawals(&mut self) -> Self {
        Self {
            withdrawals: std::mem::take(&mut self.withdrawals),
            ..Self::default()
        }
    }

    pub fn only_revocations(&mut self) -> Self {
        self.withdrawals
            .retain(|withdrawal| withdrawal.is_revocation);
        self.only_withdrawals()
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.steps.iter().filter_map(|step| {
            if let Step::Write(write) = step {
                Some(&**write)
            } else {
                None
            }
        })
    }

    pub fn writes_and_withdrawals(&self) -> impl Iterator<Item = &Write> {
        let withdrawing = self
            .withdrawals
            .iter()
            .flat_map(|withdrawal| &withdrawal.ways);
        self.writes().chain(withdrawing)
    }

    /// The objects that several steps or withdrawals are for.
    pub fn written_twice(&self) -> BTreeSet<&Id> {
        let (mut seen, mut twice) = (BTreeSet::new(), BTreeSet::new());
        for write in self.writes_and_withdrawals() {
            if !seen.insert(&write.id) {
                twice.insert(&write.id);
            }
        }
        twice
    }

    /// The objects that are written: as they are before the first step, and as they will be after the last.
    pub fn net(&self) -> (Vec<&Object>, Vec<&Object>) {
        let mut net = BTreeMap::new();
        for write in self.writes() {
            net.entry(&write.id)
                .or_insert((write.old.as_deref(), None))
                .1 = write.new.as_deref();
        }
        (
            net.values().filter_map(|(old, _)| *old).collect(),
            net.values().filter_map(|(_, new)| *new).collect(),
        )
    }

    /// Whether a write puts our ownerReference on an object that lacks it, or brings back one that has gone.
    pub fn needs_live_owner(&self, function_ingress: &Object) -> bool {
        let is_ours = |old: &Object| {
            old.controller()
                .is_some_and(|owner| owner.uid == function_ingress.meta.uid)
        };
        let was_written = |new: &Object| {
            let written = items(&function_ingress.own_status()["resources"]);
            written
                .iter()
                .any(|old| old["kind"] == new.kind.name() && old["name"] == new.key.name())
        };
        self.writes().any(|write| match (&write.old, &write.new) {
            (None, Some(new)) => was_written(new),
            (Some(old), Some(_)) => !is_ours(old),
            (_, None) => false,
        })
    }
}
