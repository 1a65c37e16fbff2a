//! From the objects that should exist, and those that do, to the writes that close the gap.
//!
//! `fate.rs` decides what becomes of each object, and `order.rs` in which order that happens.

mod canary;
mod effect;
mod fate;
mod merge;
mod order;
mod progress;
mod search;
mod table;
mod temporary;
mod withdraw;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use self::effect::Effect;
use crate::api::json::items;
use crate::api::{Id, Object};
use crate::model::{
    Consequence, Keep, Present, Problem, Profiles, Record, Report, Revoked, ValidSpec, Wanted,
};

pub use progress::Progress;
pub use withdraw::Withdrawal;

/// How far a proxy's view of one kind can lag behind its view of another. Traefik is the slowest: it reads Middlewares
/// and Ingresses separately, and by default takes in changes to each at most every 2 s.
pub const PAUSE: Duration = Duration::from_millis(2500);

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    /// For each object that lacks a guard or a grant, in case the steps do not give it one.
    pub withdrawals: Vec<Withdrawal>,
    /// How things stand before the first step. After a refusal, it says which of the others are still safe.
    pub start: Progress,
    /// The kinds of route of which some cannot be brought up to date.
    pub stale: Keep,
}

pub enum Step {
    Write(Box<Write>),
    /// Nothing more is written until the proxy has had time to see what was.
    Pause,
}

/// A create if there is no `old`, a delete if there is no `new`, and otherwise an update.
pub struct Write {
    pub id: Id,
    pub old: Option<Object>,
    pub new: Option<Object>,
    /// The routes work without it, so its failure holds nothing up.
    pub is_optional: bool,
    /// `new` is only `old` with a rule left out, on the way to what is wanted.
    pub is_partial: bool,
    /// What `new` does to requests.
    effect: Arc<Effect>,
}

/// `spec` is `None` if it is invalid.
pub fn plan(
    spec: Option<&ValidSpec>,
    wanted: Wanted,
    present: &Present,
    profiles: Profiles,
    report: &mut Report,
) -> Plan {
    let fates = fate::decide(wanted, present, profiles, report);
    let is_incomplete = fates.keep.ingresses || fates.keep.http_routes;
    let (plan, waiting) = order::order(&fates, present, profiles);
    let plan = Plan {
        stale: fates.keep,
        withdrawals: withdraw::withdrawals(
            &report.open,
            &present.revoked,
            &fates.targets,
            profiles,
        ),
        ..plan
    };
    let Some(spec) = spec else { return plan };

    if spec
        .routes
        .first()
        .is_some_and(|first| waiting.contains(&first.mount))
    {
        report.url = None;
    }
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
        let written: BTreeSet<_> = plan
            .writes()
            .chain(plan.withdrawals.iter().flat_map(|it| &it.ways))
            .map(|write| &write.id)
            .collect();
        let after = present
            .own
            .iter()
            .filter(|object| !written.contains(&object.id()));
        let mounts = after
            .filter_map(Record::of)
            .filter(|record| !record.redirects)
            .flat_map(|record| record.mounts);
        let left: BTreeSet<_> = mounts
            .filter(|mount| spec.routes.iter().all(|route| route.mount != *mount))
            .collect();
        if !left.is_empty() {
            report.add_consequence(Consequence::StillServed(left));
        }
    }
    plan
}

impl Write {
    fn put(old: Option<Object>, new: Object, effect: impl Into<Arc<Effect>>) -> Self {
        Self {
            id: new.id(),
            old,
            new: Some(new),
            is_optional: false,
            is_partial: false,
            effect: effect.into(),
        }
    }

    fn delete(old: &Object) -> Self {
        Self {
            id: old.id(),
            old: Some(old.clone()),
            new: None,
            is_optional: false,
            is_partial: false,
            effect: Arc::default(),
        }
    }
}

impl Plan {
    /// The write, if it takes any, that makes one object as it is wanted, or deletes it.
    pub fn for_one(old: Option<&Object>, wanted: Option<Object>) -> Self {
        let write = match (old, wanted) {
            (Some(old), None) => Some(Write::delete(old)),
            (None, None) => None,
            (old, Some(wanted)) => {
                let new = match old {
                    Some(old) => merge::merge(old, wanted),
                    None => wanted,
                };
                (old != Some(&new)).then(|| Write::put(old.cloned(), new, Effect::default()))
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

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.steps.iter().filter_map(|step| {
            if let Step::Write(write) = step {
                Some(&**write)
            } else {
                None
            }
        })
    }

    /// The objects that several steps or withdrawals are for.
    pub fn written_twice(&self) -> BTreeSet<&Id> {
        let (all, mut seen) = (
            self.writes()
                .chain(self.withdrawals.iter().flat_map(|it| &it.ways)),
            BTreeSet::new(),
        );
        all.map(|write| &write.id)
            .filter(|id| !seen.insert(*id))
            .collect()
    }

    /// The objects that are written: as they are before the first step, and as they will be after the last.
    pub fn net(&self) -> (Vec<&Object>, Vec<&Object>) {
        let mut net = BTreeMap::new();
        for write in self.writes() {
            net.entry(&write.id).or_insert((write.old.as_ref(), None)).1 = write.new.as_ref();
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
