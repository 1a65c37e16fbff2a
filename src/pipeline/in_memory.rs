//! The operator's own passes, over a cluster in memory. This is how `render`, `diff` and `doctor` know what the
//! operator would do.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Instant;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;

use super::{Writer, apply, begin, conclude};
use crate::api::{Key, Kind, KindRole, Object, Reported, Status};
use crate::cluster::{Cluster, Ending, NextRun, Slots, Subject, Task, WakeReason};
use crate::model::{Report, Settings, acceptance};
use crate::tasks;

/// Runs passes and tasks until none is due, and gives each FunctionIngress's last report. No status is written.
pub fn settle(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let (mut reports, mut slots) = (BTreeMap::new(), Slots::new(1));
    while let Some(run) = cluster.start_next(&mut slots) {
        match &run.subject {
            Subject::Pass(key) => {
                reports.extend(run_pass(cluster, key, settings).map(|report| (key.clone(), report)))
            }
            Subject::Task(task) => run_task(cluster, task, settings),
        }
        cluster
            .schedule
            .finish(run, NextRun::OnChange, &mut slots, Instant::now());
    }
    reports.retain(|key, _| cluster.roster.has(key));
    reports
}

/// Runs only the tasks, which makes the FunctionIngresses of sets. Every pass is still due afterwards.
pub fn run_tasks(cluster: &mut Cluster, settings: &Settings) {
    let mut slots = Slots::new(1);
    while let Some(run) = cluster.start_next(&mut slots) {
        if let Subject::Task(task) = &run.subject {
            run_task(cluster, task, settings);
        }
        cluster
            .schedule
            .finish(run, NextRun::OnChange, &mut slots, Instant::now());
    }
    for key in cluster.roster.keys() {
        cluster.schedule.wake(key, WakeReason::Change);
    }
}

fn run_task(cluster: &mut Cluster, task: &Task, settings: &Settings) {
    let work = tasks::begin(cluster, task, settings, Timestamp::UNIX_EPOCH);
    apply(&work.plan, cluster).now_or_never();
}

/// Gives no report if it has to wait for another's pass.
fn run_pass(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Report> {
    let pass = begin(cluster, key, settings)?;
    // Nothing in memory waits or fails.
    apply(&pass.plan, cluster).now_or_never();
    cluster.end_pass(key, Ending::Done);
    let mut report = pass.report?;
    conclude(&pass.function_ingress, &cluster.owned_by(key), &mut report);
    Some(report)
}

/// The same, as if Gateways accepted each policy that they have yet to answer, so that its route is seen as it will be.
pub fn settle_as_accepted(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = settle(cluster, settings);
    let is_unanswered = |policy: &Object| acceptance::verdict_on_policy(policy).is_none();
    for policy in Vec::from_iter(
        crate::proxy::profiles()
            .kinds_with(KindRole::RoutePolicy)
            .flat_map(|kind| cluster.all(kind))
            .filter(is_unanswered),
    ) {
        Cluster::put(
            cluster,
            Object {
                status: Status::Reported(Reported::accepted().into()),
                ..policy
            },
            0,
        );
    }
    reports.extend(settle(cluster, settings));
    reports
}

impl Writer for Cluster {
    type Error = Infallible;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Infallible> {
        let mut stored = new.clone();
        stored.meta.generation = old.map_or(1, |old| {
            old.meta.generation + i64::from(old.spec != new.spec)
        });
        if old.is_none() && new.kind == Kind::FunctionIngress {
            // It is younger than any that exists.
            stored.meta.created = i64::MAX;
        }
        Cluster::put(self, stored.clone(), 0);
        Ok(stored)
    }

    async fn delete(&mut self, old: &Object) -> Result<(), Infallible> {
        self.remove(old.kind, &old.key);
        // As the garbage collector would.
        for owned in self
            .owned_by(&old.key)
            .iter()
            .filter(|_| old.kind == Kind::FunctionIngress)
        {
            self.remove(owned.kind, &owned.key);
        }
        Ok(())
    }

    fn is_refusal(_: &Infallible) -> bool {
        false
    }

    fn pause_has_elapsed(&mut self) -> bool {
        true
    }
}
