//! Says what a pass did: in the status where that can be written, and once in an Event and the log.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;
use tracing::{info, warn};

use super::Controller;
use super::call_failure::CallFailure;
use super::calls::Written;
use super::hash::hash;
use super::pass_job::PassJob;
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Memo, NextRun};
use crate::kube::transport::{code, words};
use crate::model::{Problem, Reason, Report, record};
use crate::{pipeline, status};

/// Where status is forbidden, one write in each namespace tries again this often.
const STATUS_RETRY: Duration = Duration::from_secs(30);

/// A Gateway has this many seconds to answer before its silence is a Warning. The status says so at once.
const TIME_TO_ANSWER: u32 = 10;

/// What became of the status of a FunctionIngress.
#[derive(Clone, Copy, PartialEq)]
enum StatusWrite {
    Unchanged,
    Written,
    /// The CRD is an earlier one, which has no status.
    NotServed,
    Forbidden,
}

impl Controller {
    /// Writes the status, announces whatever is news, and says when the next pass is due.
    pub(super) async fn report(
        &self,
        job: &PassJob,
        mut report: Report,
        written: &Written,
    ) -> Result<NextRun, CallFailure> {
        let subject = &job.function_ingress;
        let owned = self.owned(&subject.key, written);
        pipeline::conclude(subject, &owned, &mut report);
        let status_write = match self.write_status(job, &report, owned).await {
            // The FunctionIngress has changed or gone since the plan, which is then nothing to announce.
            Err(failure) if failure.is_out_of_date() => return Err(failure),
            result => result,
        };
        let quiet_for = self.announce(job, &report, status_write.as_ref().ok().copied());
        match (quiet_for, status_write?) {
            (Some(wait), _) => Ok(NextRun::After(wait)),
            (None, StatusWrite::Forbidden) => Ok(NextRun::After(STATUS_RETRY)),
            (None, _) => Ok(NextRun::OnChange),
        }
    }

    /// Puts the outcome and the warnings in the log and in Events, unless they have been said before. If the outcome is
    /// kept back so that a Gateway can answer, this gives the time that is left. `status_write` is `None` if it failed.
    fn announce(
        &self,
        job: &PassJob,
        report: &Report,
        status_write: Option<StatusWrite>,
    ) -> Option<Duration> {
        let subject = &job.function_ingress;
        let outcome = report.outcome();
        let warnings = report.warning_texts();
        let last_memo = self.state.lock().cluster.roster.memo(&subject.key).copied();
        let mut memo = Memo {
            reason: Some(outcome.reason),
            outcome: hash(&(&subject.meta.uid, &outcome)),
            warnings: hash(&(&subject.meta.uid, &warnings)),
            quiet_until: 0,
        };
        let last_memo = last_memo.unwrap_or(memo);

        // A new process knows what was said only from the status, and must not say it all again.
        let wrote = job.plan.writes().any(|write| !write.is_optional);
        let outcome_is_news = if last_memo.outcome != 0 {
            last_memo.outcome != memo.outcome
        } else if let Some(stored) = status::outcome_in(&status::current(subject)) {
            stored != outcome
        } else {
            wrote
                || outcome.reason != Reason::Reconciled
                || status_write == Some(StatusWrite::Written)
        };
        let warnings_are_news = last_memo.warnings != memo.warnings
            && (last_memo.warnings != 0 || wrote || status_write != Some(StatusWrite::Unchanged));

        let mut quiet_for = None;
        if outcome_is_news && report.worst().is_some_and(Problem::is_unanswered) {
            quiet_for = keep_quiet(&last_memo, &mut memo);
        }
        self.remember(&subject.key, memo);
        if outcome_is_news && quiet_for.is_none() {
            match outcome.reason {
                Reason::Reconciled => info!(url = report.url, "ready"),
                reason => warn!(%reason, "{}", outcome.message),
            }
            self.events.outcome(subject, outcome);
        }
        if warnings_are_news {
            for warning in &warnings {
                warn!("{warning}");
                self.events.warning(subject, warning);
            }
        }
        quiet_for
    }

    fn remember(&self, key: &Key, memo: Memo) {
        if let Some(stored) = self.state.lock().cluster.roster.memo(key) {
            *stored = memo;
        }
    }

    /// The objects that a FunctionIngress has after its pass. While a kind is being listed afresh, the cache can be
    /// behind what the pass has just written.
    fn owned(&self, owner: &Key, written: &Written) -> Vec<Object> {
        let cached = self.state.lock().cluster.owned_by(owner);
        let mut owned: Written = cached
            .into_iter()
            .map(|object| (object.id(), Some(object)))
            .collect();
        for (id, new) in written {
            let known = owned.entry(id.clone()).or_default();
            match new {
                Some(new) if known.as_ref().map(Object::version) >= Some(new.version()) => {}
                Some(new) if record::owner_of(new).as_ref() == Some(owner) => {
                    *known = Some(new.clone())
                }
                // The pass has deleted the object, or handed it over.
                _ => *known = None,
            }
        }
        owned.into_values().flatten().collect()
    }

    async fn write_status(
        &self,
        job: &PassJob,
        report: &Report,
        owned: Vec<Object>,
    ) -> Result<StatusWrite, CallFailure> {
        let subject = &job.function_ingress;
        let namespace = subject.key.namespace();
        let new = {
            let state = self.state.lock();
            let capabilities = state.cluster.capabilities();
            if !capabilities.has_status {
                return Ok(StatusWrite::NotServed);
            }
            let new = status::settle(subject, report, &owned, capabilities, Timestamp::now());
            // There can be thousands of objects, and the status that lists them is about to be in memory several times.
            drop(owned);
            if new == status::current(subject) {
                return Ok(StatusWrite::Unchanged);
            }
            if let Some(when) = state.status_forbidden.get(namespace)
                && when.elapsed() < STATUS_RETRY
            {
                return Ok(StatusWrite::Forbidden);
            }
            to_json(new)
        };
        let call = async {
            job.apis
                .of(Kind::FunctionIngress)?
                .update_status(subject, &new)
                .await
        };
        let answer = self.call("status", subject, call).await;
        self.take_status_answer(job, answer)
    }

    /// Caches the FunctionIngress as a status write left it, or notes why the write failed.
    fn take_status_answer(
        &self,
        job: &PassJob,
        answer: Result<Object, CallFailure>,
    ) -> Result<StatusWrite, CallFailure> {
        let namespace = job.key().namespace();
        let mut state = self.state.lock();
        match answer {
            Ok(written) => {
                state.status_forbidden.remove(namespace);
                state.absorb(written, job.apis.listings);
                Ok(StatusWrite::Written)
            }
            Err(failure) if code(&failure.error) == Some(403) => {
                let last_refusal = state
                    .status_forbidden
                    .insert(namespace.into(), Instant::now());
                if last_refusal.is_none() {
                    let words = words(&failure.error);
                    warn!(
                        "going without status in {namespace} ({words}); let the operator patch functioningresses/status"
                    );
                }
                Ok(StatusWrite::Forbidden)
            }
            Err(failure) => {
                if !failure.is_out_of_date() {
                    warn!("cannot write the status: {}", words(&failure.error));
                }
                Err(failure)
            }
        }
    }
}

/// How much longer a Gateway has to answer, if its time is not up. `memo` is then changed so that the outcome stays
/// news.
fn keep_quiet(last_memo: &Memo, memo: &mut Memo) -> Option<Duration> {
    let now = u32::try_from(Timestamp::now().as_second()).ok()?;
    let until = match last_memo.quiet_until {
        0 => now.saturating_add(TIME_TO_ANSWER),
        until => until,
    };
    let left = until.checked_sub(now)?;
    if !(1..=TIME_TO_ANSWER).contains(&left) {
        return None;
    }
    memo.quiet_until = until;
    // This hash is neither zero nor that of any outcome.
    memo.outcome = hash(&());
    Some(Duration::from_secs(left.into()))
}
