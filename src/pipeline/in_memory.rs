//! The operator's own passes, over a cluster in memory. This is how `render`, `diff` and `doctor` know what the
//! operator would do.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Instant;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;

use super::{Writer, apply, begin, conclude};
use crate::api::{Key, Kind, KindRole, Object, Reported, Status};
use crate::cluster::{Cluster, Ending, NextRun, Slots, Task, WakeReason, WorkItem};
use crate::model::{Report, Settings, acceptance};
use crate::tasks;

/// Runs passes and tasks until none is due, and gives each FunctionIngress's last report. No status is written.
pub fn settle(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = BTreeMap::new();
    let mut slots = Slots::new(1);
    while let Some(run) = cluster.start_next(&mut slots) {
        match &run.subject {
            WorkItem::Pass(key) => {
                if let Some(report) = run_pass(cluster, key, settings) {
                    reports.insert(key.clone(), report);
                }
            }
            WorkItem::Task(task) => run_task(cluster, task, settings),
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
        if let WorkItem::Task(task) = &run.subject {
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

/// Runs one FunctionIngress's pass. Gives no report if it has to wait for another's.
fn run_pass(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Report> {
    let pass = begin(cluster, key, settings)?;
    // Nothing in memory waits or fails.
    apply(&pass.plan, cluster).now_or_never();
    cluster.end_pass(key, Ending::Done);
    let mut report = pass.report?;
    conclude(&pass.function_ingress, &cluster.owned_by(key), &mut report);
    Some(report)
}

/// Settles as if Gateways accepted each policy that they have yet to answer, so that its route is seen as it will be.
pub fn settle_as_accepted(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = settle(cluster, settings);
    for mut policy in unanswered_policies(cluster) {
        policy.status = Status::Reported(Reported::accepted().into());
        Cluster::put(cluster, policy, 0);
    }
    reports.extend(settle(cluster, settings));
    reports
}

fn unanswered_policies(cluster: &Cluster) -> Vec<Object> {
    let mut unanswered = Vec::new();
    for kind in crate::proxy::profiles().kinds_with(KindRole::RoutePolicy) {
        for policy in cluster.all(kind) {
            if acceptance::verdict_on_policy(&policy).is_none() {
                unanswered.push(policy);
            }
        }
    }
    unanswered
}

impl Writer for Cluster {
    type Error = Infallible;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Infallible> {
        let mut stored = new.clone();
        stored.meta.generation = match old {
            None => 1,
            Some(old) if old.spec == new.spec => old.meta.generation,
            Some(old) => old.meta.generation + 1,
        };
        if old.is_none() && new.kind == Kind::FunctionIngress {
            // A new FunctionIngress is younger than any that exists.
            stored.meta.created = i64::MAX;
        }
        Cluster::put(self, stored.clone(), 0);
        Ok(stored)
    }

    async fn delete(&mut self, old: &Object) -> Result<(), Infallible> {
        self.remove(old.kind, &old.key);
        // In a real cluster, the garbage collector deletes a FunctionIngress's objects.
        if old.kind == Kind::FunctionIngress {
            for owned in self.owned_by(&old.key) {
                self.remove(owned.kind, &owned.key);
            }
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
