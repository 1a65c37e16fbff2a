//! One pass over one FunctionIngress, against the real API server.

use std::time::Duration;

use tokio::time::Instant;
use tracing::debug;

use super::Controller;
use super::call_failure::CallFailure;
use super::calls::{Calls, Written};
use super::feed::FeedPhase;
use super::fights::SeriousFight;
use super::pass_job::PassJob;
use super::state::WorkKind;
use crate::api::{Key, Object};
use crate::cluster::{Ending, NextRun};
use crate::model::{Report, Warning};
use crate::pipeline::{self, Applied, Writer};
use crate::plan::{PAUSE, Plan, Step};

/// How often a write that the routes can do without is tried.
const OPTIONAL_RETRY: Duration = Duration::from_secs(30);

/// A FunctionIngress whose plan takes this long rests before its next, for a multiple of that time. The writer of a
/// shared object is due whenever any of those who share it changes, and by resting takes in many changes at once.
const SLOW_PLAN: Duration = Duration::from_millis(if cfg!(debug_assertions) { 30 } else { 2 });
const REST_FACTOR: u32 = 50;
const LONGEST_REST: Duration = Duration::from_secs(2);

impl Controller {
    /// Carries out a planned pass, and says when the next is due.
    pub(super) async fn reconcile(&self, mut job: PassJob, failures: u32) -> NextRun {
        let Some(report) = job.report.take() else {
            // This pass waits for another, so its plan has nothing but revocations.
            let mut calls = Calls::new(self, &job.apis, job.started, failures);
            return match pipeline::apply(&job.plan, &mut calls).await {
                Applied::Failed(_) => NextRun::Backoff,
                _ => NextRun::StillOnChange,
            };
        };
        fail::fail_point!(&format!("apply/{}", job.key()));
        let next = self.carry_out(&mut job, report, failures).await;
        if next.is_ok() && !job.has_panicked {
            self.metrics.pass_succeeded(job.started.elapsed());
        } else {
            self.metrics.pass_failed(job.started.elapsed());
        }
        if job.has_panicked {
            return NextRun::Backoff;
        }
        match next {
            Ok(NextRun::OnChange) if job.planning_time > SLOW_PLAN => {
                NextRun::Rest((job.planning_time * REST_FACTOR).min(LONGEST_REST))
            }
            Ok(next) => next,
            Err(_) => NextRun::Backoff,
        }
    }

    /// Makes the plan's writes, and reports how they went.
    async fn carry_out(
        &self,
        job: &mut PassJob,
        mut report: Report,
        failures: u32,
    ) -> Result<NextRun, CallFailure> {
        let fight = self.fight_over_routes(job).await;
        if let Some(fight) = &fight {
            report.problems.push(fight.problem());
            if fight.is_held {
                let written = self.only_withdraw(job, failures).await;
                self.report(job, report, &written).await?;
                return Ok(NextRun::After(fight.delay));
            }
        }
        let (applied, calls) = self.apply(job, failures).await;
        match applied {
            Applied::Done(None) => {
                let next = self.report(job, report, &calls.written).await?;
                match fight {
                    Some(fight) => Ok(NextRun::After(fight.delay)),
                    None => Ok(next),
                }
            }
            Applied::Done(Some(failure)) => {
                report.warn(Warning::CertificateNotHandedOver {
                    failure: failure.to_string(),
                });
                self.report(job, report, &calls.written).await?;
                Ok(NextRun::After(OPTIONAL_RETRY))
            }
            // The status waits too, so that Ready is true once it speaks of this generation.
            Applied::Paused => {
                let left = PAUSE.saturating_sub(calls.last_write.elapsed());
                Ok(NextRun::Pause(left))
            }
            Applied::Interrupted => Ok(NextRun::StillOnChange),
            Applied::Failed(failure) => {
                debug!("{failure}");
                if calls.is_lasting(&failure) {
                    report.problems.insert(0, failure.problem());
                    self.report(job, report, &calls.written).await?;
                }
                Err(failure)
            }
        }
    }

    async fn fight_over_routes(&self, job: &PassJob) -> Option<SeriousFight> {
        // A first pass undoes nobody, and there can be thousands at once.
        if self.is_first_pass(job.key()) {
            return None;
        }
        self.find_fight(WorkKind::Pass, job.key(), &job.plan, &job.apis)
            .await
    }

    fn is_first_pass(&self, key: &Key) -> bool {
        let mut state = self.state.lock();
        let memo = state.cluster.roster.memo(key);
        memo.is_none_or(|memo| memo.reason.is_none())
    }

    /// Makes only the plan's withdrawals, while a fight holds its writes back. What the other writer has undone may be
    /// a guard.
    async fn only_withdraw(&self, job: &mut PassJob, failures: u32) -> Written {
        job.plan = job.plan.only_withdrawals();
        let mut calls = Calls::new(self, &job.apis, job.started, failures);
        pipeline::apply(&job.plan, &mut calls).await;
        self.state
            .lock()
            .cluster
            .end_pass(job.key(), Ending::Failed);
        calls.written
    }

    /// Reads the FunctionIngress from the server before a write for which the cache is not enough.
    async fn confirm(&self, job: &PassJob, failures: u32) -> Result<(), CallFailure> {
        let cached = &job.function_ingress;
        let has_writes = job.plan.writes().next().is_some() || !job.plan.withdrawals.is_empty();
        let is_stale = self.has_stale_feed(cached);
        // A status that is written from an old copy fails, and would go on failing.
        let must_read =
            (is_stale && (has_writes || failures > 0)) || job.plan.needs_live_owner(cached);
        if !must_read {
            return Ok(());
        }
        let live = job.apis.confirm_owner(cached).await?;
        // Another replica may have served a later spec, whose guards this plan would take away.
        if is_stale && live.version() != cached.version() {
            self.state.lock().absorb(live, job.apis.listings);
            return Err(CallFailure::to_read(
                cached,
                "it has changed since it was last listed",
            ));
        }
        Ok(())
    }

    fn has_stale_feed(&self, object: &Object) -> bool {
        let state = self.state.lock();
        let feed = state.feed_of(object.kind, &object.key);
        feed.is_some_and(|feed| feed.phase == FeedPhase::Stale)
    }

    /// Makes the plan's writes, up to any pause that has yet to pass.
    async fn apply<'a>(
        &'a self,
        job: &'a PassJob,
        failures: u32,
    ) -> (Applied<CallFailure>, Calls<'a>) {
        // After a restart it is not known when the last write was, so the pause starts again.
        let paused_at = self.state.lock().cluster.roster.pauses.remove(job.key());
        let last_write = paused_at.map_or(job.started, Instant::from_std);
        let mut calls = Calls::new(self, &job.apis, last_write, failures);
        calls.pass_over = Some(job.key());
        let applied = match self.confirm(job, failures).await {
            Ok(()) => pipeline::apply(&job.plan, &mut calls).await,
            Err(failure) => Applied::Failed(failure),
        };
        self.end_writes(job, &applied, &calls);
        (applied, calls)
    }

    /// Tells other passes that this one's writes are over, and keeps what its own next pass has to know.
    fn end_writes(&self, job: &PassJob, applied: &Applied<CallFailure>, calls: &Calls) {
        let key = job.key();
        let mut state = self.state.lock();
        let ending = match applied {
            Applied::Failed(failure) if !calls.is_lasting(failure) => Ending::Done,
            _ => applied.ending(),
        };
        state.cluster.end_pass(key, ending);
        let roster = &mut state.cluster.roster;
        if !matches!(applied, Applied::Done(_)) && roster.has(key) && has_pause(&job.plan) {
            roster
                .pauses
                .insert(key.clone(), calls.last_write.into_std());
        }
        for id in calls.written.keys() {
            state.pass_fights.note_written(key, id);
        }
        self.nudge.notify_one();
    }
}

fn has_pause(plan: &Plan) -> bool {
    plan.steps.iter().any(|step| matches!(step, Step::Pause))
}
