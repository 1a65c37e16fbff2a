//! Says what a pass did: in the status where that can be written, and once in an Event and the log.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;
use tracing::{info, warn};

use super::Controller;
use super::calls::{Failure, Written};
use super::reconcile::Job;
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object};
use crate::cluster::Memo;
use crate::cluster::NextRun;
use crate::kube::transport::{code, words};
use crate::model::{Problem, Reason, Report, record};
use crate::{pipeline, status};

/// Where status is forbidden, one write in each namespace tries again this often.
const STATUS_RETRY: Duration = Duration::from_secs(30);

/// A Gateway has this many seconds to answer before its silence is a Warning. The status says so at once.
const TIME_TO_ANSWER: u32 = 10;

#[derive(PartialEq)]
enum Status {
    Unchanged,
    Written,
    NotServed,
    Forbidden,
}

impl Controller {
    pub(super) async fn report(
        &self,
        job: &Job,
        mut report: Report,
        written: &Written,
    ) -> Result<NextRun, Failure> {
        let subject = &job.function_ingress;
        let owned = self.owned(&subject.key, written);
        pipeline::conclude(subject, &owned, &mut report);
        let status = self.write_status(job, &report, owned).await;
        // The FunctionIngress has changed or gone since the plan, which is then nothing to announce.
        if status
            .as_ref()
            .is_err_and(|failure| matches!(code(&failure.error), Some(404 | 409)))
        {
            return status.map(|_| NextRun::OnChange);
        }
        let (outcome, warnings) = (report.outcome(), report.warning_texts());
        let said = self.state.lock().cluster.roster.memo(&subject.key).copied();
        let mut memo = Memo {
            reason: Some(outcome.reason),
            outcome: hash(&(&subject.meta.uid, &outcome)),
            warnings: hash(&(&subject.meta.uid, &warnings)),
            quiet_until: 0,
        };
        let said = said.unwrap_or(memo);

        // A new process knows what was said only from the status, and must not say it all again.
        let wrote = job.plan.writes().any(|write| !write.is_optional);
        let outcome_is_news = match status::outcome_in(&status::current(subject)) {
            _ if said.outcome != 0 => said.outcome != memo.outcome,
            Some(stored) => stored != outcome,
            None => {
                wrote
                    || outcome.reason != Reason::Reconciled
                    || matches!(status, Ok(Status::Written))
            }
        };
        let wait = (outcome_is_news && report.worst().is_some_and(Problem::is_unanswered))
            .then(|| keep_quiet(&said, &mut memo))
            .flatten();
        self.state
            .lock()
            .cluster
            .roster
            .memo(&subject.key)
            .into_iter()
            .for_each(|stored| *stored = memo);
        if outcome_is_news && wait.is_none() {
            match outcome.reason {
                Reason::Reconciled => info!(url = report.url, "ready"),
                reason => warn!(%reason, "{}", outcome.message),
            }
            self.events.outcome(subject, outcome);
        }
        if said.warnings != memo.warnings
            && (said.warnings != 0 || wrote || !matches!(status, Ok(Status::Unchanged)))
        {
            for warning in &warnings {
                warn!("{warning}");
                self.events.warning(subject, warning);
            }
        }
        let retry = (status? == Status::Forbidden).then_some(STATUS_RETRY);
        Ok(wait.or(retry).map_or(NextRun::OnChange, NextRun::After))
    }

    /// While a kind is being listed afresh, the cache can be behind what the pass has just written.
    fn owned(&self, owner: &Key, written: &Written) -> Vec<Object> {
        let cached = self.state.lock().cluster.owned_by(owner);
        let mut owned: Written = cached
            .into_iter()
            .map(|object| (object.id(), Some(object)))
            .collect();
        for (id, new) in written {
            let cached = owned.entry(id.clone()).or_default();
            if new
                .as_ref()
                .is_none_or(|new| cached.as_ref().map(Object::version) < Some(new.version()))
            {
                *cached = new
                    .clone()
                    .filter(|new| record::owner_of(new).as_ref() == Some(owner));
            }
        }
        owned.into_values().flatten().collect()
    }

    async fn write_status(
        &self,
        job: &Job,
        report: &Report,
        owned: Vec<Object>,
    ) -> Result<Status, Failure> {
        let subject = &job.function_ingress;
        let namespace = subject.key.namespace();
        let new = {
            let state = self.state.lock();
            let capabilities = state.cluster.capabilities();
            if !capabilities.has_status {
                return Ok(Status::NotServed);
            }
            let new = status::settle(subject, report, &owned, capabilities, Timestamp::now());
            // There can be thousands, and the status that lists them is about to be in memory several times.
            drop(owned);
            if new == status::current(subject) {
                return Ok(Status::Unchanged);
            }
            if state
                .status_forbidden
                .get(namespace)
                .is_some_and(|when| when.elapsed() < STATUS_RETRY)
            {
                return Ok(Status::Forbidden);
            }
            to_json(new)
        };
        let call = async {
            job.apis
                .of(Kind::FunctionIngress)?
                .update_status(subject, &new)
                .await
        };
        let written = self.call("status", subject, call).await;
        let mut state = self.state.lock();
        match written {
            Ok(written) => {
                state.status_forbidden.remove(namespace);
                state.absorb(written, job.apis.listings);
                Ok(Status::Written)
            }
            Err(failure) if code(&failure.error) == Some(403) => {
                if state
                    .status_forbidden
                    .insert(namespace.into(), Instant::now())
                    .is_none()
                {
                    let words = words(&failure.error);
                    warn!(
                        "going without status in {namespace} ({words}); let the operator patch functioningresses/status"
                    );
                }
                Ok(Status::Forbidden)
            }
            Err(failure) => {
                if !matches!(code(&failure.error), Some(404 | 409)) {
                    warn!("cannot write the status: {}", words(&failure.error));
                }
                Err(failure)
            }
        }
    }
}

/// How much longer a Gateway has to answer, if its time is not up. The outcome then stays news.
fn keep_quiet(said: &Memo, memo: &mut Memo) -> Option<Duration> {
    let now = u32::try_from(Timestamp::now().as_second()).ok()?;
    let until = if said.quiet_until == 0 {
        now.saturating_add(TIME_TO_ANSWER)
    } else {
        said.quiet_until
    };
    let left = until
        .checked_sub(now)
        .filter(|left| (1..=TIME_TO_ANSWER).contains(left))?;
    (memo.quiet_until, memo.outcome) = (until, hash(&()));
    Some(Duration::from_secs(left.into()))
}

/// Never zero, which a memo takes for nothing.
pub(super) fn hash(what: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new()
        .hash_one(what)
        .max(1)
}
