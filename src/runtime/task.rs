//! One task, against the real API server.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use tokio::time::Instant;
use tracing::{debug, info, warn};

use super::calls::{Apis, Calls, Failure};
use super::{Controller, State};
use crate::api::json::text;
use crate::api::{Object, Spec};
use crate::cluster::NextRun;
use crate::cluster::Task;
use crate::kube::transport::{code, remedy, words};
use crate::model::{Problem, Settings};
use crate::pipeline::{self, Applied, Writer};
use crate::tasks::{self, Work};

/// A set goes through all its functions each time, and is due whenever one of them changes.
const SET_REST: Duration = Duration::from_millis(100);

/// A task that is planned, and what it takes to carry it out.
pub struct TaskJob {
    task: Task,
    work: Work,
    apis: Apis,
}

impl TaskJob {
    pub(super) fn begin(state: &mut State, task: Task, settings: &Settings) -> Self {
        let mut work = tasks::begin(&mut state.cluster, &task, settings, Timestamp::now());
        if let Some((object, _)) = &mut work.status {
            // Writing a status does not need the spec, which as a tree can be large.
            object.spec = Spec::Unread;
        }
        Self {
            task,
            work,
            apis: Apis::now(state),
        }
    }
}

impl Controller {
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

    async fn write_for_task(
        &self,
        TaskJob { task, work, apis }: &TaskJob,
        failures: u32,
    ) -> Result<NextRun, Failure> {
        let fail = |problem| {
            tasks::fail(&mut self.state.lock().cluster, task, &work.plan, problem);
        };
        let subject = work
            .plan
            .writes()
            .find_map(|write| write.new.as_ref().or(write.old.as_ref()));
        if let Some(subject) = subject
            && let Some(fight) = self
                .fight(
                    |state| &mut state.task_fights,
                    &subject.key,
                    &work.plan,
                    apis,
                )
                .await
            && fight.is_held
        {
            fail(fight.problem());
            return Ok(NextRun::After(fight.delay));
        }
        if let Some(set) = &work.adopter {
            apis.confirm_owner(set).await?;
        }
        let mut calls = Calls::new(self, apis, Instant::now(), failures);
        let Applied::Failed(failure) = pipeline::apply(&work.plan, &mut calls).await else {
            subject.iter().for_each(|subject| {
                self.state
                    .lock()
                    .task_fights
                    .written(&subject.key, &subject.id())
            });
            return Ok(NextRun::OnChange);
        };
        if calls.is_lasting(&failure) {
            fail(Problem::WriteFailed {
                failure: failure.to_string(),
            });
            // A set says this in its status. Nothing else has one to say it in.
            if !matches!(task, Task::Member(..)) && failures == 0 {
                warn!("{failure}");
            }
        }
        Err(failure)
    }

    async fn write_task_status(
        &self,
        apis: &Apis,
        old: &Object,
        new: &Value,
        failures: u32,
    ) -> Result<NextRun, Failure> {
        if old.own_status() == new {
            return Ok(NextRun::OnChange);
        }
        let call = async { apis.of(old.kind)?.update_status(old, new).await };
        let written = self
            .call("status", old, call)
            .await
            .inspect_err(|failure| {
                if failures == 0 && !matches!(code(&failure.error), Some(404 | 409)) {
                    let right = format!("patch {}/status", old.kind.about().plural);
                    warn!(
                        "cannot write the status of {old}: {}{}",
                        words(&failure.error),
                        remedy(&failure.error, &right)
                    );
                }
            })?;
        let (was, ready) = (&old.own_status()["conditions"][0], &new["conditions"][0]);
        match text(&ready["status"]) {
            _ if was["reason"] == ready["reason"] => {}
            "True" => info!("{old} is ready"),
            "False" => warn!(
                reason = text(&ready["reason"]),
                "{old}: {}",
                text(&ready["message"])
            ),
            _ => {}
        }
        self.state.lock().absorb(written, apis.listings);
        Ok(NextRun::OnChange)
    }
}
