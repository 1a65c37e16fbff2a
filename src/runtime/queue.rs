//! Runs due passes and tasks, a bounded number at once and never two for one subject, and retries failures.

use std::collections::{HashMap, HashSet};
use std::future::poll_fn;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::task::yield_now;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::time::{DelayQueue, delay_queue};
use tracing::{Instrument, Span, info_span};

use super::backoff::backoff;
use super::in_flight::InFlight;
use super::panics::{self, Panicked};
use super::reconcile::Job;
use super::task::TaskJob;
use super::{Controller, State};
use crate::api::Key;
use crate::cluster::{Ending, Sizes, Task};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// After planning for this long, the thread goes to the watches and the writes.
const TURN: Duration = Duration::from_millis(2);

/// When the next pass is due.
pub enum Next {
    OnChange,
    /// The same, after a pass that could not try anything, so earlier failures still count.
    StillOnChange,
    /// The same, but no sooner than this.
    Rest(Duration),
    After(Duration),
    Backoff,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    FunctionIngress(Key),
    Task(Task),
}

impl Subject {
    fn key(&self) -> &Key {
        match self {
            Self::FunctionIngress(key) => key,
            Self::Task(task) => task.key(),
        }
    }

    /// An estimate of the bytes that its plan takes.
    fn plan_size(&self, sizes: &Sizes) -> usize {
        match self {
            Self::FunctionIngress(key) => sizes.of_pass(key),
            Self::Task(task) => sizes.of_task(task),
        }
    }

    /// What is logged during its pass or task names it.
    fn span(&self) -> Span {
        let (namespace, name) = (self.key().namespace(), self.key().name());
        match self {
            Self::FunctionIngress(_) => info_span!("reconcile", namespace, function_ingress = name),
            Self::Task(_) => info_span!("task", namespace, name),
        }
    }
}

/// A pass or a task that is ready to be carried out.
struct Planned {
    subject: Subject,
    /// What it counts for while it is in flight.
    size: usize,
    span: Span,
    job: Result<AnyJob, Panicked>,
}

enum AnyJob {
    Pass(Box<Job>),
    Task(Box<TaskJob>),
}

#[derive(Default)]
struct Retries {
    timers: DelayQueue<Subject>,
    pending: HashMap<Subject, delay_queue::Key>,
    failures: HashMap<Subject, u32>,
    resting: HashSet<Subject>,
    /// These end on time however busy the queue is, since the search for the next pass steps over all who rest.
    rests: DelayQueue<Subject>,
}

impl Retries {
    fn note(&mut self, subject: &Subject, next: Next) {
        if let Some(timer) = self.pending.remove(subject) {
            self.timers.remove(&timer);
        }
        let failures = self.failures.remove(subject).unwrap_or_default();
        let delay = match next {
            Next::OnChange => return,
            Next::StillOnChange => {
                return self
                    .failures
                    .extend((failures > 0).then(|| (subject.clone(), failures)));
            }
            Next::Rest(delay) => {
                self.rests.insert(subject.clone(), delay);
                self.resting.insert(subject.clone());
                return;
            }
            Next::After(delay) => delay,
            Next::Backoff => {
                self.failures
                    .insert(subject.clone(), failures.saturating_add(1));
                backoff(failures.saturating_add(1), LONGEST_BACKOFF)
            }
        };
        self.pending
            .insert(subject.clone(), self.timers.insert(subject.clone(), delay));
    }
}

impl Controller {
    /// Returns once `stop` has fired and the work under way has finished.
    pub async fn work(&self, concurrency: usize, stop: &CancellationToken) {
        let mut running = FuturesUnordered::new();
        let mut busy = HashSet::new();
        let mut in_flight = InFlight::default();
        let mut retries = Retries::default();
        loop {
            let (turn, mut is_turn_over) = (Instant::now(), false);
            while busy.len() < concurrency && !stop.is_cancelled() && !is_turn_over {
                let can_start = |subject: &Subject, size| {
                    !busy.contains(subject)
                        && !retries.resting.contains(subject)
                        && in_flight.has_room(subject.key().namespace(), size)
                };
                let Some(Planned {
                    subject,
                    size,
                    span,
                    job,
                }) = self.plan_next(can_start)
                else {
                    break;
                };
                let failures = retries.failures.get(&subject).copied().unwrap_or_default();
                busy.insert(subject.clone());
                in_flight.add(subject.key().namespace(), size);
                running.push(async move {
                    let next = self.run_job(&subject, job, failures).instrument(span).await;
                    (subject, size, next)
                });
                is_turn_over = turn.elapsed() > TURN;
            }
            self.events.hold(!busy.is_empty());
            if is_turn_over {
                yield_now().await;
            }
            if stop.is_cancelled() && busy.is_empty() {
                return;
            }
            tokio::select! {
            biased;
            Some((subject, size, next)) = running.next() => {
                               busy.remove(&subject);
                               in_flight.remove(subject.key().namespace(), size);
                               if let (Subject::FunctionIngress(key), Next::Backoff) = (&subject, &next) {
                                   self.state.lock().cluster.schedule.back_off(key);
                               }
                               retries.note(&subject, next);
                               // A pass that writes nothing never waits, and thousands in a row must not starve the watches.
                               tokio::task::consume_budget().await;
                           }
                           // Retries get half of the room at most, so that slow failures never keep new work out.
                           Some(timer) = poll_fn(|context| retries.timers.poll_expired(context)), if busy.len() < concurrency.div_ceil(2) => {
                               self.time_is_up(timer.into_inner(), &mut retries);
                           }
                           Some(rest) = retries.rests.next() => {
                               retries.resting.remove(rest.get_ref());
                           }
                           () = self.nudge.notified() => {}
                           () = yield_now(), if is_turn_over => {}
                           () = stop.cancelled(), if !stop.is_cancelled() => {}
                       }
        }
    }

    fn time_is_up(&self, subject: Subject, retries: &mut Retries) {
        retries.pending.remove(&subject);
        let state = &mut self.state.lock();
        match &subject {
            Subject::Task(task) => state.cluster.schedule.tasks.wake(task.clone()),
            Subject::FunctionIngress(key) if state.cluster.schedule.has(key) => {
                state.cluster.schedule.force(key)
            }
            Subject::FunctionIngress(key) => {
                retries.failures.remove(&subject);
                state.pauses.remove(key);
            }
        }
    }

    /// Carries a job out. A panic in it, or in its planning, is a failure like any other.
    async fn run_job(
        &self,
        subject: &Subject,
        job: Result<AnyJob, Panicked>,
        failures: u32,
    ) -> Next {
        let started = Instant::now();
        let ended = match job {
            Ok(AnyJob::Pass(job)) => panics::catch_async(self.reconcile(*job, failures)).await,
            Ok(AnyJob::Task(job)) => panics::catch_async(self.run_task(*job, failures)).await,
            Err(panicked) => Err(panicked),
        };
        if let (Err(Panicked), Subject::FunctionIngress(key)) = (&ended, subject) {
            self.state.lock().cluster.end_pass(key, Ending::Failed);
            self.metrics.reconciled(false, started.elapsed());
        }
        ended.unwrap_or(Next::Backoff)
    }

    /// Plans the first subject that is due and that `can_start` lets through, given its plan's size.
    fn plan_next(&self, can_start: impl Fn(&Subject, usize) -> bool) -> Option<Planned> {
        let state = &mut *self.state.lock();
        while self.fence.is_open() && state.is_synced() {
            let (schedule, sizes) = (&mut state.cluster.schedule, &state.cluster.sizes);
            let is_free = |subject: Subject| can_start(&subject, subject.plan_size(sizes));
            // Routes come before tasks.
            let subject =
                match schedule.next_due(|key| is_free(Subject::FunctionIngress(key.clone()))) {
                    Some(key) => Subject::FunctionIngress(key),
                    None => Subject::Task(
                        schedule
                            .tasks
                            .next_due(|task| is_free(Subject::Task(task.clone())))?,
                    ),
                };
            let (size, span) = (subject.plan_size(sizes), subject.span());
            *self.planning.lock() = Some((subject.key().clone(), Instant::now()));
            let planned = span.in_scope(|| panics::catch(|| self.plan(state, &subject)));
            *self.planning.lock() = None;
            if let Some(job) = planned.transpose() {
                return Some(Planned {
                    subject,
                    size,
                    span,
                    job,
                });
            }
        }
        None
    }

    /// Gives `None` if there is nothing to do for now.
    fn plan(&self, state: &mut State, subject: &Subject) -> Option<AnyJob> {
        Some(match subject {
            Subject::FunctionIngress(key) => {
                AnyJob::Pass(Job::begin(state, key, &self.settings)?.into())
            }
            Subject::Task(task) => {
                AnyJob::Task(TaskJob::begin(state, task.clone(), &self.settings).into())
            }
        })
    }
}
