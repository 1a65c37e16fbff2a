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

use super::Controller;
use super::backoff::backoff;
use super::reconcile::Job;
use super::task::TaskJob;
use crate::api::Key;
use crate::cluster::Task;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// After planning for this long, the one thread goes to the watches, the writes and the probes.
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

enum Planned {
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
        let mut retries = Retries::default();
        loop {
            let (turn, mut is_turn_over) = (Instant::now(), false);
            while busy.len() < concurrency && !stop.is_cancelled() && !is_turn_over {
                let is_free = |subject: Subject| {
                    !busy.contains(&subject) && !retries.resting.contains(&subject)
                };
                let Some((subject, planned)) = self.plan_next(is_free) else {
                    break;
                };
                let failures = retries.failures.get(&subject).copied().unwrap_or_default();
                busy.insert(subject.clone());
                running.push(async move {
                    match planned {
                        Planned::Pass(job) => (subject, self.reconcile(*job, failures).await),
                        Planned::Task(job) => (subject, self.run_task(*job, failures).await),
                    }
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
                Some((subject, next)) = running.next() => {
                    busy.remove(&subject);
                    if let (Subject::FunctionIngress(key), Next::Backoff) = (&subject, &next) {
                        self.state.lock().cluster.schedule.back_off(key);
                    }
                    retries.note(&subject, next);
                    // A pass that writes nothing never waits, and thousands in a row must not starve the Lease.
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

    /// Routes come before tasks.
    fn plan_next(&self, is_free: impl Fn(Subject) -> bool) -> Option<(Subject, Planned)> {
        let mut state = self.state.lock();
        while self.fence.is_open() && state.is_synced() {
            let schedule = &mut state.cluster.schedule;
            let Some(key) = schedule.next_due(|key| is_free(Subject::FunctionIngress(key.clone())))
            else {
                let task = schedule
                    .tasks
                    .next_due(|task| is_free(Subject::Task(task.clone())))?;
                let job = TaskJob::begin(&mut state, task.clone(), &self.settings);
                return Some((Subject::Task(task), Planned::Task(job.into())));
            };
            if let Some(job) = Job::begin(&mut state, &key, &self.settings) {
                return Some((Subject::FunctionIngress(key), Planned::Pass(job.into())));
            }
        }
        None
    }
}
