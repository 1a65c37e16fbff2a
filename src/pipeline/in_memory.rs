//! The operator's own passes, over a cluster in memory. This is how `render`, `diff` and `doctor` know what the
//! operator would do.

use std::collections::BTreeMap;
use std::convert::Infallible;

use futures::FutureExt;
use k8s_openapi::jiff::Timestamp;

use super::{Writer, apply, begin, conclude};
use crate::api::{Key, Kind, Object, Reported, Role, Status};
use crate::cluster::{Cluster, Ending};
use crate::model::{Report, Settings, acceptance};
use crate::tasks;

/// Runs passes and tasks until none is due, and gives each FunctionIngress's last report. No status is written.
pub fn settle(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = run_passes(cluster, settings);
    while run_tasks(cluster, settings) {
        reports.extend(run_passes(cluster, settings));
    }
    reports.retain(|key, _| cluster.schedule.has(key));
    reports
}

/// Says whether any was due.
pub fn run_tasks(cluster: &mut Cluster, settings: &Settings) -> bool {
    let mut has_run = false;
    while let Some(task) = cluster.schedule.tasks.next_due(|_| true) {
        apply(
            &tasks::begin(cluster, &task, settings, Timestamp::UNIX_EPOCH).plan,
            cluster,
        )
        .now_or_never();
        has_run = true;
    }
    has_run
}

fn run_passes(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = BTreeMap::new();
    while let Some(key) = cluster.schedule.next_due(|_| true) {
        let Some(pass) = begin(cluster, &key, settings) else {
            continue;
        };
        // Nothing in memory waits or fails.
        apply(&pass.plan, cluster).now_or_never();
        cluster.end_pass(&key, Ending::Done);
        if let Some(mut report) = pass.report {
            conclude(&pass.function_ingress, &cluster.owned_by(&key), &mut report);
            reports.insert(key, report);
        }
    }
    reports
}

/// The same, as if Gateways accepted each policy that they have yet to answer, so that its route is seen as it will be.
pub fn settle_as_accepted(cluster: &mut Cluster, settings: &Settings) -> BTreeMap<Key, Report> {
    let mut reports = settle(cluster, settings);
    let is_unanswered = |policy: &Object| acceptance::verdict_on_policy(policy).is_none();
    for policy in Vec::from_iter(
        crate::proxy::profiles()
            .kinds_with(Role::RoutePolicy)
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
