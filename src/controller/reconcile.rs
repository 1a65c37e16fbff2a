//! One pass over one FunctionIngress: observe and plan, write, report.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tracing::{Instrument, debug, info, info_span};

use super::{Controller, State};
use crate::capabilities::Kind;
use crate::ingress::ObjectApi;
use crate::model::Settings;
use crate::object::{Id, Key, Object};
use crate::outcome::Reason;
use crate::plan::{self, Plan};
use crate::transport::{code, words};

/// A failure that is likely to pass by itself goes into the status only after this many in a row.
const QUIET_FAILURES: u32 = 5;

pub enum Next {
    /// Until something changes.
    Rest,
    After(Duration),
    Backoff,
}

pub struct Pass {
    pub(super) plan: Plan,
    /// The versions that the plan was made for.
    apis: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    pub(super) listings: u32,
    started: Instant,
}

/// A call that did not work.
pub(super) struct Failure {
    /// Such as `create Ingress openfaas/api`.
    call: String,
    pub(super) error: kube::Error,
}

impl Failure {
    /// The server understood, and said no: RBAC, a quota, validation or a webhook.
    fn is_refusal(&self) -> bool {
        match code(&self.error) {
            Some(400 | 403 | 413 | 422) => true,
            Some(_) => words(&self.error).contains("webhook"),
            None => false,
        }
    }
}

impl Pass {
    /// Plans, and claims what the plan will write before the lock is let go.
    pub(super) fn plan(state: &mut State, key: &Key, settings: &Settings) -> Option<Self> {
        // What was last seen of a FunctionIngress that can no longer be watched may be long gone.
        if state.feed_of(Kind::FunctionIngress, key).is_none_or(|feed| feed.is_blind()) {
            return None;
        }
        let started = Instant::now();
        let plan = plan::plan(&mut state.world, key, settings)?;
        plan.writes.iter().for_each(|write| state.world.claim(key, &write.new, true));
        Some(Self { plan, apis: state.apis.clone(), listings: state.listings, started })
    }

    pub fn key(&self) -> &Key {
        &self.plan.function_ingress.key
    }

    pub(super) fn api(&self, kind: Kind) -> kube::Result<&dyn ObjectApi> {
        let api = self.apis.get(&kind).map(Arc::as_ref);
        api.ok_or_else(|| kube::Error::Service(format!("{} is not served", kind.name()).into()))
    }
}

impl Controller {
    pub(super) async fn reconcile(&self, mut pass: Pass, failures: u32) -> (Key, Next) {
        let key = pass.key().clone();
        let span = info_span!("reconcile", namespace = key.namespace(), function_ingress = key.name());
        let next = async {
            let written = self.write(&pass).await;
            pass.plan.writes.iter().for_each(|write| self.state.lock().world.claim(&key, &write.new, false));
            let Err(failure) = written else { return self.report(&pass).await };

            let message = format!("cannot {}: {}", failure.call, words(&failure.error));
            debug!("{message}");
            if failure.is_refusal() || failures >= QUIET_FAILURES {
                pass.plan.report.problems.insert(0, Reason::WriteFailed.because(message));
                self.report(&pass).await?;
            }
            Err(failure)
        }
        .instrument(span)
        .await;
        self.metrics.reconciled(next.is_ok(), pass.started.elapsed());
        (key, next.unwrap_or(Next::Backoff))
    }

    async fn write(&self, pass: &Pass) -> Result<(), Failure> {
        let plan = &pass.plan;
        if plan.needs_live_owner() {
            self.confirm_owner(pass).await?;
        }
        // One route that is refused does not hold up the others.
        let mut refused: Vec<(Id, Failure)> = Vec::new();
        for plan::Write { old, new, needs } in &plan.writes {
            if refused.iter().any(|(id, _)| needs.contains(id)) {
                continue;
            }
            let verb = if old.is_some() { "update" } else { "create" };
            let call = async {
                let api = pass.api(new.kind)?;
                match old {
                    Some(old) => api.update(old, new).await,
                    None => api.create(new).await,
                }
            };
            match self.call(verb, new, call).await {
                Ok(written) => {
                    info!("{verb}d {written}");
                    self.state.lock().absorb(written, pass.listings);
                }
                Err(failure) if failure.is_refusal() => refused.push((new.id(), failure)),
                Err(failure) => return Err(failure),
            }
        }
        for object in refused.iter().filter_map(|(_, failure)| plan.in_the_way(&words(&failure.error))) {
            self.delete(pass, object).await?;
        }
        if let Some((_, failure)) = refused.into_iter().next() {
            return Err(failure);
        }
        for object in &plan.deletes {
            self.delete(pass, object).await?;
        }
        Ok(())
    }

    /// An ownerReference to something that is gone gets the object collected, so the cache is not enough here:
    /// the collector's work on a deleted FunctionIngress looks just like a lost reference or a lost object.
    async fn confirm_owner(&self, pass: &Pass) -> Result<(), Failure> {
        let cached = &pass.plan.function_ingress;
        let confirmed = async {
            let live = pass.api(Kind::FunctionIngress)?.get(&cached.key).await?;
            let is_alive = live.meta.uid == cached.meta.uid && !live.meta.terminating;
            if is_alive { Ok(()) } else { Err(kube::Error::Service("it is being deleted".into())) }
        };
        confirmed.await.map_err(|error| Failure { call: format!("read {cached}"), error })
    }

    async fn delete(&self, pass: &Pass, object: &Object) -> Result<(), Failure> {
        self.call("delete", object, async { pass.api(object.kind)?.delete(object).await }).await?;
        info!("deleted {object}");
        let world = &mut self.state.lock().world;
        if world.version(object.kind, &object.key) == Some(object.version()) {
            world.remove(object.kind, &object.key);
        }
        Ok(())
    }

    pub(super) async fn call<T>(
        &self,
        verb: &'static str,
        object: &Object,
        call: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, Failure> {
        let result = call.await;
        self.metrics.wrote(object.kind.name(), verb, result.is_ok());
        result.map_err(|error| {
            // A missing object and a missing API both answer 404.
            if code(&error) == Some(404) {
                self.probe_wanted.notify_one();
            }
            Failure { call: format!("{verb} {object}"), error }
        })
    }
}
