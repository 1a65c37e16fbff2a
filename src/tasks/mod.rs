//! The work that is not one FunctionIngress's: a set's members, a set's or a grant's status, and clearing away what no
//! FunctionIngress looks after. Like a pass, a task only reads the cluster and says what to write, and is due again when what it read
//! has changed.

mod member;
mod set;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

pub use set::check as check_set;

use crate::api::{Key, Kind, Object};
use crate::cluster::{Claim, Cluster, Task, View};
use crate::model::{Member, Problem, Record, Settings};
use crate::plan::Plan;
use crate::{resolve, status};

/// What to do for one task.
#[derive(Default)]
pub struct Work {
    /// It has one write at most, apart from withdrawals.
    pub plan: Plan,
    /// The set that has to be there still, if the write adopts a FunctionIngress for it.
    pub adopter: Option<Object>,
    /// An object, and the status that it should have.
    pub status: Option<(Object, Value)>,
}

pub fn begin(cluster: &mut Cluster, task: &Task, settings: &Settings, now: Timestamp) -> Work {
    if let Task::Set(key) = task {
        set::start_members(cluster, key, settings);
    }
    let view = match task {
        Task::Orphans(key) => View::new(cluster, key),
        _ => View::for_task(cluster, task.key()),
    };
    let mut member = None;
    let work = match task {
        Task::Orphans(_) => orphans(settings, &view),
        Task::ReferenceGrant(key) => reference_grant(key, &view),
        Task::Member(..) | Task::Set(_) if set::is_hidden(&view) => Some(Work::default()),
        Task::Member(_, function) => member::keep(function, settings, &view, &mut member),
        Task::Set(_) => set::report(
            settings,
            &view,
            cluster.members(task.key()).into_iter(),
            now,
        ),
        Task::Grant(key) => grant(key, &view, now),
    };
    // One with nothing left to look after is forgotten.
    let reads = if work.is_some() {
        view.reads()
    } else {
        Vec::new()
    };
    cluster.schedule.set_reads(task.clone(), reads);
    cluster.set_member(task, member);
    work.unwrap_or_default()
}

/// Notes that a task's write has been refused.
pub fn fail(cluster: &mut Cluster, task: &Task, plan: &Plan, problem: Problem) {
    let deletes = plan.writes().any(|write| write.new.is_none());
    cluster.set_member(
        task,
        Some(if deletes {
            Member::Left(problem)
        } else {
            Member::Failed(problem)
        }),
    );
}

fn grant(key: &Key, view: &View, now: Timestamp) -> Option<Work> {
    let object = view.get(Kind::DomainGrant, key).found()?;
    let status = status::of_grant(&object, view.grant(key)?, view.profiles(), now);
    let is_read = view.cannot_read(Kind::DomainGrant, "").is_none();
    Some(Work {
        status: is_read.then_some((object, status)),
        ..Work::default()
    })
}

/// It is in the gateway's namespace, so no FunctionIngress can own it and have it collected.
fn reference_grant(key: &Key, view: &View) -> Option<Work> {
    let object = view
        .get(Kind::ReferenceGrant, key)
        .found()
        .filter(|object| Record::of(object).is_some())?;
    // Another operator may serve the namespaces that this one does not.
    let is_in_sight = |namespace: &str| {
        view.namespaces().is_watched(namespace)
            && view.cannot_read(Kind::HttpRoute, namespace).is_none()
    };
    let is_unused = !view.is_made_or_planned(&Claim::RefersThrough(key.clone()))
        && object
            .reference_grant()?
            .from
            .iter()
            .all(|from| is_in_sight(&from.namespace))
        && !object.meta.terminating;
    Some(Work {
        plan: Plan::for_one(Some(&object).filter(|_| is_unused), None),
        ..Work::default()
    })
}

/// Otherwise a team could keep a domain for good, with `--cascade=orphan` or a finalizer.
fn orphans(settings: &Settings, view: &View) -> Option<Work> {
    if view.exists(view.key) || view.own.is_empty() {
        return None;
    }
    // One that was left behind before grants applied is no longer ours to judge.
    let is_older = |object: &Object| {
        object.kind.is_route() && Record::of(object).is_none_or(|it| it.uses.is_none())
    };
    // So that this is due again when the FunctionIngress comes back, or what can be read changes.
    view.get(Kind::FunctionIngress, view.key);
    let mut revoked = resolve::revoked(false, settings, view);
    revoked.retain(|part| !is_older(&part.object));
    Some(Work {
        plan: Plan::withdrawing(&revoked, view.profiles()),
        ..Work::default()
    })
}
