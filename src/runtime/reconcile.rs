//! One pass over one FunctionIngress, against the real API server.

use std::time::Duration;

use tokio::time::Instant;
use tracing::debug;

use super::calls::{Apis, Calls, Failure};
use super::feed::Phase;
use super::panics::{self, Panicked};
use super::{Controller, State};
use crate::api::{Key, Kind, Object, Spec};
use crate::cluster::NextRun;
use crate::cluster::{Cluster, Ending};
use crate::model::{Problem, Report, Settings, Warning};
use crate::pipeline::{self, Applied, Pass, Writer};
use crate::plan::{PAUSE, Plan, Step};

/// How often a write that the routes can do without is tried.
const OPTIONAL_RETRY: Duration = Duration::from_secs(30);

/// One whose plan takes this long rests before its next, for a multiple of that time. The one that writes a shared object is
/// due whenever any of those who share it changes, and so takes in many changes at once.
const SLOW_PLAN: Duration = Duration::from_millis(if cfg!(debug_assertions) { 30 } else { 2 });
const REST_FACTOR: u32 = 50;
const LONGEST_REST: Duration = Duration::from_secs(2);

/// A pass that is planned, and what it takes to carry it out.
pub struct Job {
    pub(super) function_ingress: Object,
    pub(super) plan: Plan,
    report: Option<Report>,
    pub(super) apis: Apis,
    started: Instant,
    planning: Duration,
    /// Its real plan could not be made, and this one only says so.
    has_panicked: bool,
}

impl Job {
    pub(super) fn begin(state: &mut State, key: &Key, settings: &Settings) -> Option<Self> {
        if !state.can_plan(key) {
            return None;
        }
        let started = Instant::now();
        let planned = panics::catch(|| {
            fail::fail_point!(&format!("plan/{key}"));
            pipeline::begin(&mut state.cluster, key, settings)
        });
        let has_panicked = planned.is_err();
        let Pass {
            mut function_ingress,
            plan,
            report,
        } = match planned {
            Ok(pass) => pass?,
            Err(Panicked) => after_panic(&mut state.cluster, key, settings)?,
        };
        // The spec is not needed any more, and as a tree it can be far larger than the plan.
        function_ingress.spec = Spec::Unread;
        Some(Self {
            function_ingress,
            plan,
            report,
            apis: Apis::now(state),
            started,
            planning: started.elapsed(),
            has_panicked,
        })
    }

    pub fn key(&self) -> &Key {
        &self.function_ingress.key
    }
}

/// A pass that treats the spec as invalid, so that a route that lacks a guard or a grant is still
/// withdrawn. If planning that panics too, the pass only writes the status.
fn after_panic(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Pass> {
    let problem = Problem::Bug;
    if let Ok(pass) =
        panics::catch(|| pipeline::begin_refused(cluster, key, settings, problem.clone()))
    {
        return pass;
    }
    Some(Pass {
        function_ingress: cluster.get(Kind::FunctionIngress, key)?,
        plan: Plan::default(),
        report: Some(Report {
            problems: vec![problem],
            ..Report::default()
        }),
    })
}

impl Controller {
    pub(super) async fn reconcile(&self, mut job: Job, failures: u32) -> NextRun {
        let Some(report) = job.report.take() else {
            // It waits for another pass, so its plan has nothing but revocations.
            let mut calls = Calls::new(self, &job.apis, job.started, failures);
            return match pipeline::apply(&job.plan, &mut calls).await {
                Applied::Failed(_) => NextRun::Backoff,
                _ => NextRun::StillOnChange,
            };
        };
        fail::fail_point!(&format!("apply/{}", job.key()));
        let next = self.carry_out(&mut job, report, failures).await;
        self.metrics
            .reconciled(next.is_ok() && !job.has_panicked, job.started.elapsed());
        if job.has_panicked {
            return NextRun::Backoff;
        }
        match next {
            Ok(NextRun::OnChange) if job.planning > SLOW_PLAN => {
                NextRun::Rest((job.planning * REST_FACTOR).min(LONGEST_REST))
            }
            next => next.unwrap_or(NextRun::Backoff),
        }
    }

    async fn carry_out(
        &self,
        job: &mut Job,
        mut report: Report,
        failures: u32,
    ) -> Result<NextRun, Failure> {
        // A first pass undoes nobody, and there can be thousands at once.
        let is_first = self
            .state
            .lock()
            .cluster
            .roster
            .memo(job.key())
            .is_none_or(|memo| memo.reason.is_none());
        let fight = if is_first {
            None
        } else {
            self.fight(|state| &mut state.fights, job.key(), &job.plan, &job.apis)
                .await
        };
        report
            .problems
            .extend(fight.iter().map(|fight| fight.problem()));
        if let Some(fight) = fight.as_ref().filter(|fight| fight.is_held) {
            // What the other writer has undone may be a guard.
            job.plan = job.plan.only_withdrawals();
            let mut calls = Calls::new(self, &job.apis, job.started, failures);
            pipeline::apply(&job.plan, &mut calls).await;
            self.state
                .lock()
                .cluster
                .end_pass(job.key(), Ending::Failed);
            return self
                .report(job, report, &calls.written)
                .await
                .map(|_| NextRun::After(fight.delay));
        }
        let (applied, calls) = self.apply(job, failures).await;
        let Calls {
            written,
            last_write,
            ..
        } = &calls;
        let failure = match applied {
            Applied::Done(None) => {
                let next = self.report(job, report, written).await?;
                return Ok(fight.map_or(next, |fight| NextRun::After(fight.delay)));
            }
            Applied::Done(Some(failure)) => {
                report.warn(Warning::CertificateNotHandedOver {
                    failure: failure.to_string(),
                });
                return self
                    .report(job, report, written)
                    .await
                    .map(|_| NextRun::After(OPTIONAL_RETRY));
            }
            // The status waits too, so that Ready is true once it speaks of this generation.
            Applied::Paused => {
                return Ok(NextRun::Pause(PAUSE.saturating_sub(last_write.elapsed())));
            }
            Applied::Interrupted => return Ok(NextRun::StillOnChange),
            Applied::Failed(failure) => failure,
        };
        debug!("{failure}");
        if calls.is_lasting(&failure) {
            report.problems.insert(
                0,
                Problem::WriteFailed {
                    failure: failure.to_string(),
                },
            );
            self.report(job, report, written).await?;
        }
        Err(failure)
    }

    /// Reads the FunctionIngress from the server before a write for which the cache is not enough.
    async fn confirm(&self, job: &Job, failures: u32) -> Result<(), Failure> {
        let cached = &job.function_ingress;
        let has_writes = job.plan.writes().next().is_some() || !job.plan.withdrawals.is_empty();
        let is_stale = self
            .state
            .lock()
            .feed_of(cached.kind, &cached.key)
            .is_some_and(|feed| feed.phase() == Phase::Stale);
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
            return Err(Failure::to_read(
                cached,
                "it has changed since it was last listed",
            ));
        }
        Ok(())
    }

    async fn apply<'a>(&'a self, job: &'a Job, failures: u32) -> (Applied<Failure>, Calls<'a>) {
        // After a restart it is not known when the last write was, so the pause starts again.
        let paused_at = self.state.lock().cluster.roster.pauses.remove(job.key());
        let last_write = paused_at.map_or(job.started, Instant::from_std);
        let mut calls = Calls::new(self, &job.apis, last_write, failures);
        calls.pass_over = Some(job.key());
        let applied = match self.confirm(job, failures).await {
            Ok(()) => pipeline::apply(&job.plan, &mut calls).await,
            Err(failure) => Applied::Failed(failure),
        };
        let mut state = self.state.lock();
        let is_passing = matches!(&applied, Applied::Failed(failure) if !calls.is_lasting(failure));
        state.cluster.end_pass(
            job.key(),
            if is_passing {
                Ending::Done
            } else {
                applied.ending()
            },
        );
        if !matches!(applied, Applied::Done(_))
            && state.cluster.roster.has(job.key())
            && job
                .plan
                .steps
                .iter()
                .any(|step| matches!(step, Step::Pause))
        {
            state
                .cluster
                .roster
                .pauses
                .insert(job.key().clone(), calls.last_write.into_std());
        }
        calls
            .written
            .keys()
            .for_each(|id| state.fights.written(job.key(), id));
        self.nudge.notify_one();
        (applied, calls)
    }
}
