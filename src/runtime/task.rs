//! One task, against the real API server.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use tokio::time::Instant;
use tracing::{debug, info, warn};

use super::Controller;
use super::apis::Apis;
use super::call_failure::CallFailure;
use super::calls::Calls;
use super::state::{OperatorState, WorkKind};
use crate::api::json::text;
use crate::api::{Object, Spec};
use crate::cluster::{NextRun, Task};
use crate::kube::transport::{remedy, words};
use crate::model::{Problem, Settings};
use crate::pipeline::{self, Applied, Writer};
use crate::tasks::{self, Work};

/// How long a set's task rests between runs. It goes through all the set's functions each time, and is due whenever
/// one of them changes.
const SET_REST: Duration = Duration::from_millis(100);

/// A task that is planned, and what it takes to carry it out.
pub struct TaskJob {
    task: Task,
    work: Work,
    apis: Apis,
}

impl TaskJob {
    pub(super) fn begin(state: &mut OperatorState, task: Task, settings: &Settings) -> Self {
        let mut work = tasks::begin(&mut state.cluster, &task, settings, Timestamp::now());
        if let Some((object, _)) = &mut work.status {
            // Writing a status does not need the spec, which as a tree can be large.
            object.spec = Spec::Unread;
        }
        Self {
            task,
            work,
            apis: state.current_apis(),
        }
    }
}

impl Controller {
    /// Carries out a planned task, and says when its next run is due.
    pub(super) async fn run_task(&self, job: TaskJob, failures: u32) -> NextRun {
        let done = match &job.work.status {
            Some((object, status)) => {
                self.write_task_status(&job.apis, object, status, failures)
                    .await
            }
            None => self.write_for_task(&job, failures).await,
        };
        match done {
            Ok(NextRun::OnChange) if matches!(job.task, Task::Set(_)) => NextRun::Rest(SET_REST),
            Ok(next) => next,
            Err(failure) => {
                debug!("{failure}");
                NextRun::Backoff
            }
        }
    }

    /// Makes the writes of a task's plan, unless a fight holds them back.
    async fn write_for_task(&self, job: &TaskJob, failures: u32) -> Result<NextRun, CallFailure> {
        let TaskJob { task, work, apis } = job;
        let object = work
            .plan
            .writes()
            .find_map(|write| write.new.as_ref().or(write.old.as_ref()));
        if let Some(object) = object
            && let Some(fight) = self
                .find_fight(WorkKind::Task, &object.key, &work.plan, apis)
                .await
            && fight.is_held
        {
            self.fail_task(job, fight.problem());
            return Ok(NextRun::After(fight.delay));
        }
        if let Some(set) = &work.adopter {
            apis.confirm_owner(set).await?;
        }
        let mut calls = Calls::new(self, apis, Instant::now(), failures);
        let Applied::Failed(failure) = pipeline::apply(&work.plan, &mut calls).await else {
            if let Some(object) = object {
                self.state
                    .lock()
                    .task_fights
                    .note_written(&object.key, &object.id());
            }
            return Ok(NextRun::OnChange);
        };
        if calls.is_lasting(&failure) {
            self.fail_task(job, failure.problem());
            // A set gives its members' failures in its status. No other task has a status to give them in.
            if !matches!(task, Task::Member(..)) && failures == 0 {
                warn!("{failure}");
            }
        }
        Err(failure)
    }

    fn fail_task(&self, job: &TaskJob, problem: Problem) {
        let cluster = &mut self.state.lock().cluster;
        tasks::fail(cluster, &job.task, &job.work.plan, problem);
    }

    async fn write_task_status(
        &self,
        apis: &Apis,
        old: &Object,
        new: &Value,
        failures: u32,
    ) -> Result<NextRun, CallFailure> {
        if old.own_status() == new {
            return Ok(NextRun::OnChange);
        }
        let call = async { apis.of(old.kind)?.update_status(old, new).await };
        match self.call("status", old, call).await {
            Ok(written) => {
                log_new_readiness(old, new);
                self.state.lock().absorb(written, apis.listings);
                Ok(NextRun::OnChange)
            }
            Err(failure) => {
                if failures == 0 && !failure.is_out_of_date() {
                    let right = format!("patch {}/status", old.kind.about().plural);
                    warn!(
                        "cannot write the status of {old}: {}{}",
                        words(&failure.error),
                        remedy(&failure.error, &right)
                    );
                }
                Err(failure)
            }
        }
    }
}

/// Logs the Ready condition of a new status, if its reason is not that of the object's old one.
fn log_new_readiness(old: &Object, new_status: &Value) {
    let old_ready = &old.own_status()["conditions"][0];
    let ready = &new_status["conditions"][0];
    if old_ready["reason"] == ready["reason"] {
        return;
    }
    match text(&ready["status"]) {
        "True" => info!("{old} is ready"),
        "False" => warn!(
            reason = text(&ready["reason"]),
            "{old}: {}",
            text(&ready["message"])
        ),
        _ => {}
    }
}
