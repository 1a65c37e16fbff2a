//! A plan's writes, as calls to the API server.

use std::collections::BTreeMap;

use tokio::time::Instant;
use tracing::info;

use super::Controller;
use super::apis::Apis;
use super::call_failure::CallFailure;
use crate::api::{Id, Key, Kind, Object};
use crate::cluster::Interruption;
use crate::kube::transport::{code, words};
use crate::pipeline::Writer;
use crate::plan::PAUSE;

/// A failure that is likely to pass by itself goes into the status only after this many in a row.
const QUIET_FAILURES: u32 = 5;

/// Each object that a pass has written, as the pass left it. `None` is for one that it deleted.
pub(super) type Written = BTreeMap<Id, Option<Object>>;

impl Controller {
    /// Makes one write, and counts it in the metrics.
    pub(super) async fn call<T>(
        &self,
        verb: &'static str,
        object: &Object,
        call: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, CallFailure> {
        let result = call.await;
        self.metrics.wrote(object.kind.name(), verb, result.is_ok());
        let error = match result {
            Ok(answer) => return Ok(answer),
            Err(error) => error,
        };
        // A missing object and a missing API both answer 404.
        if code(&error) == Some(404) {
            self.probe_wanted.notify_one();
        }
        Err(CallFailure::new(verb, object, error))
    }
}

/// The [`Writer`] that sends one plan's writes to the API server, and takes the answers into the cache.
pub(super) struct Calls<'a> {
    controller: &'a Controller,
    apis: &'a Apis,
    /// When the last write that a proxy has to see was made.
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

    /// Notes the time of a write that a proxy has to see, unless it was refused. A write that got no answer may have
    /// been made.
    fn note_write<T>(&mut self, object: &Object, result: &Result<T, CallFailure>) {
        if object.kind != Kind::Certificate && !result.as_ref().is_err_and(Self::is_refusal) {
            self.last_write = Instant::now();
        }
    }
}

impl Writer for Calls<'_> {
    type Error = CallFailure;

    async fn put(&mut self, old: Option<&Object>, new: &Object) -> Result<Object, CallFailure> {
        let Self {
            controller, apis, ..
        } = *self;
        let verb = if old.is_some() { "update" } else { "create" };
        let call = async {
            let api = apis.of(new.kind)?;
            match old {
                Some(old) => {
                    let stored = api.update(old, new).await?;
                    apis.check_stored(old, new, stored)
                }
                None => api.create(new).await,
            }
        };
        let result = controller.call(verb, new, call).await;
        self.note_write(new, &result);
        let written = result?;
        info!("{verb}d {written}");
        controller
            .state
            .lock()
            .absorb(written.clone(), apis.listings);
        self.written.insert(written.id(), Some(written.clone()));
        Ok(written)
    }

    async fn delete(&mut self, old: &Object) -> Result<(), CallFailure> {
        let Self {
            controller, apis, ..
        } = *self;
        let call = async { apis.of(old.kind)?.delete(old).await };
        let result = controller.call("delete", old, call).await;
        self.note_write(old, &result);
        result?;
        info!("deleted {old}");
        self.written.insert(old.id(), None);
        let cluster = &mut controller.state.lock().cluster;
        if cluster.version(old.kind, &old.key) == Some(old.version()) {
            cluster.remove(old.kind, &old.key);
        }
        Ok(())
    }

    /// Whether RBAC, a quota, validation or a webhook said no.
    fn is_refusal(failure: &CallFailure) -> bool {
        match code(&failure.error) {
            Some(400 | 403 | 413 | 422) => true,
            Some(_) => words(&failure.error).contains("webhook"),
            None => false,
        }
    }

    fn is_lasting(&self, failure: &CallFailure) -> bool {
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
