//! The operator's main loop. It plans each pass or task that the schedule starts, and carries several out at once.

use std::future::pending;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::task::{consume_budget, yield_now};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span, info_span};

use super::Controller;
use super::panics::{self, Panicked};
use super::pass_job::PassJob;
use super::state::OperatorState;
use super::task::TaskJob;
use crate::cluster::{Ending, NextRun, Priority, Run, Slots, Task, WorkItem};
use crate::pipeline;

/// After planning for this long, the thread goes to the watches and the writes.
const TURN: Duration = Duration::from_millis(2);

/// A pass or a task that is ready to be carried out.
struct PlannedRun {
    run: Run,
    span: Span,
    job: Result<AnyJob, Panicked>,
}

/// What planning a subject gave.
enum AnyJob {
    Pass(Box<PassJob>),
    Task(Box<TaskJob>),
    /// What the pass depends on cannot be read for now.
    Nothing,
}

impl Controller {
    /// Runs the main loop. Returns once `stop` has fired and the work under way has finished.
    pub async fn work(&self, concurrency: usize, stop: &CancellationToken) {
        let mut running = FuturesUnordered::new();
        let mut slots = Slots::new(concurrency);
        loop {
            let turn = Instant::now();
            while !stop.is_cancelled()
                && turn.elapsed() <= TURN
                && let Some(planned) = self.plan_next(&mut slots)
            {
                running.push(self.carry_out_job(planned));
            }
            self.examine_waiting_passes();
            let is_turn_over = turn.elapsed() > TURN;
            self.events.hold(!slots.is_idle());
            if is_turn_over {
                yield_now().await;
            }
            if stop.is_cancelled() && slots.is_idle() {
                return;
            }
            let (timer, can_examine) = {
                let state = self.state.lock();
                let schedule = &state.cluster.schedule;
                (
                    schedule.next_timer(),
                    schedule.has_unexamined() && self.may_plan(&state),
                )
            };
            tokio::select! {
                biased;
                Some((run, next)) = running.next() => {
                    self.finish(run, next, &mut slots);
                    // A pass that writes nothing never waits, and thousands in a row must not starve the watches.
                    consume_budget().await;
                }
                () = self.nudge.notified() => {}
                () = wait_for(timer) => self.state.lock().cluster.schedule.advance(Instant::now().into_std()),
                () = stop.cancelled(), if !stop.is_cancelled() => {}
                () = yield_now(), if is_turn_over || can_examine => {}
            }
        }
    }

    fn may_plan(&self, state: &OperatorState) -> bool {
        self.fence.is_open() && state.is_synced()
    }

    /// Plans the first subject that is due and that there is room for.
    fn plan_next(&self, slots: &mut Slots) -> Option<PlannedRun> {
        let state = &mut *self.state.lock();
        state.cluster.schedule.advance(Instant::now().into_std());
        if !self.may_plan(state) {
            return None;
        }
        let run = state.cluster.start_next(slots)?;
        let span = span_for(&run.subject);
        *self.planning.lock() = Some((run.subject.key().clone(), Instant::now()));
        let job = span.in_scope(|| panics::catch(|| self.plan(state, &run.subject)));
        *self.planning.lock() = None;
        Some(PlannedRun { run, span, job })
    }

    fn plan(&self, state: &mut OperatorState, subject: &WorkItem) -> AnyJob {
        match subject {
            WorkItem::Pass(key) => match PassJob::begin(state, key, &self.settings) {
                Some(job) => AnyJob::Pass(job.into()),
                None => AnyJob::Nothing,
            },
            WorkItem::Task(task) => {
                AnyJob::Task(TaskJob::begin(state, Task::clone(task), &self.settings).into())
            }
        }
    }

    /// Carries out a pass or a task. A panic in that, or in its planning, is a failure like any other.
    async fn carry_out_job(&self, PlannedRun { run, span, job }: PlannedRun) -> (Run, NextRun) {
        let started = Instant::now();
        let ended = match job {
            Ok(AnyJob::Pass(job)) => {
                panics::catch_async(self.reconcile(*job, run.failures))
                    .instrument(span)
                    .await
            }
            Ok(AnyJob::Task(job)) => {
                panics::catch_async(self.run_task(*job, run.failures))
                    .instrument(span)
                    .await
            }
            Ok(AnyJob::Nothing) => Ok(NextRun::StillOnChange),
            Err(panicked) => Err(panicked),
        };
        if let (Err(Panicked), WorkItem::Pass(key)) = (&ended, &run.subject) {
            self.state.lock().cluster.end_pass(key, Ending::Failed);
            self.metrics.pass_failed(started.elapsed());
        }
        (run, ended.unwrap_or(NextRun::Backoff))
    }

    fn finish(&self, run: Run, next: NextRun, slots: &mut Slots) {
        let schedule = &mut self.state.lock().cluster.schedule;
        schedule.finish(run, next, slots, Instant::now().into_std());
    }

    /// Finds which of the passes that have yet to start have to go first.
    fn examine_waiting_passes(&self) {
        let turn = Instant::now();
        let state = &mut *self.state.lock();
        while self.may_plan(state)
            && turn.elapsed() <= TURN
            && let Some(key) = state.cluster.schedule.next_unexamined()
        {
            let priority =
                panics::catch(|| pipeline::urgency(&state.cluster, &key, &self.settings));
            if let Ok(priority @ (Priority::Urgent | Priority::Soon)) = priority {
                state.cluster.schedule.raise(&key, priority);
            }
        }
    }
}

async fn wait_for(timer: Option<std::time::Instant>) {
    match timer {
        Some(when) => sleep_until(when.into()).await,
        None => pending().await,
    }
}

/// The span that makes whatever is logged during a pass or a task name its subject.
fn span_for(subject: &WorkItem) -> Span {
    let namespace = subject.key().namespace();
    let name = subject.key().name();
    match subject {
        WorkItem::Pass(_) => info_span!("reconcile", namespace, function_ingress = name),
        WorkItem::Task(_) => info_span!("task", namespace, name),
    }
}
