//! A plan's writes, as calls to the API server.

use crate::cluster::Interruption;
use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::time::Instant;
use tracing::info;

use super::fights::first_difference;
use super::{Controller, State};
use crate::api::{Id, Key, Kind, Object};
use crate::kube::ObjectApi;
use crate::kube::transport::{code, words};
use crate::pipeline::Writer;
use crate::plan::PAUSE;

/// A failure that is likely to pass by itself goes into the status only after this many in a row.
const QUIET_FAILURES: u32 = 5;

/// How things stood when a plan was made.
pub(super) struct Apis {
    /// The versions that it was made for.
    versions: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    /// How many lists had begun.
    pub listings: u32,
}

/// Each object that a pass has written, as it left it.
pub(super) type Written = BTreeMap<Id, Option<Object>>;

/// A call that did not work.
pub(super) struct Failure {
    /// Such as `create Ingress openfaas/api`.
    call: String,
    pub error: kube::Error,
}

impl Failure {
    /// For an object that the server no longer has as it is cached.
    pub fn to_read(cached: &Object, why: &'static str) -> Self {
        Self {
            call: format!("read {cached}"),
            error: kube::Error::Service(why.into()),
        }
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "cannot {}: {}", self.call, words(&self.error))
    }
}

impl Apis {
    pub fn now(state: &State) -> Self {
        Self {
            versions: state.apis.clone(),
            listings: state.listings,
        }
    }

    pub fn of(&self, kind: Kind) -> kube::Result<&dyn ObjectApi> {
        let api = self.versions.get(&kind).map(Arc::as_ref);
        api.ok_or_else(|| kube::Error::Service(format!("{} is not served", kind.name()).into()))
    }

    /// An ownerReference to something that is gone gets the object collected, so the cache is not enough here:
    /// the collector's work on a deleted owner looks just like a lost reference or a lost object.
    pub async fn confirm_owner(&self, cached: &Object) -> Result<Object, Failure> {
        let read = async { self.of(cached.kind)?.get(&cached.key).await };
        let live = read.await.map_err(|error| Failure {
            call: format!("read {cached}"),
            error,
        })?;
        if live.meta.uid != cached.meta.uid || live.meta.terminating {
            return Err(Failure::to_read(cached, "it is being deleted"));
        }
        Ok(live)
    }

    /// A mutating webhook can undo an update on its way in. The server then answers with the object as it was.
    fn check_stored(&self, old: &Object, new: &Object, stored: Object) -> kube::Result<Object> {
        if stored.meta.resource_version != old.meta.resource_version {
            return Ok(stored);
        }
        let field = first_difference(old, new, self.of(new.kind)?.api_version()).join(".");
        let message = format!(
            "the API server took the change to {field}, but did not store it; check for a mutating webhook"
        );
        Err(kube::Error::Api(
            kube::core::Status::failure(&message, "Invalid")
                .with_code(422)
                .boxed(),
        ))
    }
}

impl Controller {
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
            Failure {
                call: format!("{verb} {object}"),
                error,
            }
        })
    }
}

pub(super) struct Calls<'a> {
    controller: &'a Controller,
    apis: &'a Apis,
    /// The last that a proxy has to see.
    pub last_write: Instant,
    /// How many passes in a row have failed before this one.
    failures: u32,
    pub written: Written,
    /// The FunctionIngress, if these are the calls of a pass that can be interrupted.
    pub pass_over: Option<&'a Key>,
}

impl<'a> Calls<'a> {
    pub fn new(
        controller: &'a Controller,
        apis: &'a Apis,
        last_write: Instant,
        failures: u32,
    ) -> Self {
        Self {
            controller,
            apis,
            last_write,
            failures,
            written: Written::new(),
            pass_over: None,
        }
    }

    /// A write that got no answer may have been made.
    fn note<T>(&mut self, object: &Object, result: Result<T, Failure>) -> Result<T, Failure> {
        if object.kind != Kind::Certificate && !result.as_ref().is_err_and(Self::is_refusal) {
            self.last_write = Instant::now();
        }
        result
    }
}

impl Writer for Calls<'_> {
    type Error = Failure;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, Failure> {
        let Self {
            controller, apis, ..
        } = *self;
        let verb = if old.is_some() { "update" } else { "create" };
        let call = async {
            let api = apis.of(new.kind)?;
            match old {
                Some(old) => api
                    .update(old, new)
                    .await
                    .and_then(|stored| apis.check_stored(old, new, stored)),
                None => api.create(new).await,
            }
        };
        let written = self.note(new, controller.call(verb, new, call).await)?;
        info!("{verb}d {written}");
        controller
            .state
            .lock()
            .absorb(written.clone(), apis.listings);
        self.written.insert(written.id(), Some(written.clone()));
        Ok(written)
    }

    async fn delete(&mut self, old: &Object) -> Result<(), Failure> {
        let Self {
            controller, apis, ..
        } = *self;
        self.note(
            old,
            controller
                .call("delete", old, async {
                    apis.of(old.kind)?.delete(old).await
                })
                .await,
        )?;
        info!("deleted {old}");
        self.written.insert(old.id(), None);
        let cluster = &mut controller.state.lock().cluster;
        if cluster.version(old.kind, &old.key) == Some(old.version()) {
            cluster.remove(old.kind, &old.key);
        }
        Ok(())
    }

    /// By RBAC, a quota, validation or a webhook.
    fn is_refusal(failure: &Failure) -> bool {
        match code(&failure.error) {
            Some(400 | 403 | 413 | 422) => true,
            Some(_) => words(&failure.error).contains("webhook"),
            None => false,
        }
    }

    fn is_lasting(&self, failure: &Failure) -> bool {
        Self::is_refusal(failure) || self.failures >= QUIET_FAILURES
    }

    fn interruption(&self) -> Option<Interruption> {
        self.controller
            .state
            .lock()
            .cluster
            .schedule
            .interruption(self.pass_over?)
    }

    fn pause_has_elapsed(&mut self) -> bool {
        self.last_write.elapsed() >= PAUSE
    }
}
