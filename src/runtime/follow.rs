//! Keeps one feed current: it lists, watches, and starts again when either fails.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tracing::debug;

use super::Controller;
use super::feed::Failure;
use crate::cluster::Scope;
use crate::cluster::backoff;
use crate::kube::ObjectApi;
use crate::kube::transport::{code, words};

/// A watch that has worked for this long starts its count of failures again.
const STEADY: Duration = Duration::from_secs(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

pub async fn run(controller: Arc<Controller>, api: Arc<dyn ObjectApi>, scope: Scope) {
    let mut probed = controller.probed.subscribe();
    let (mut failures, mut refusals) = (0, 0);
    loop {
        let started = Instant::now();
        let (failure, watched_for) = list_and_watch(&controller, api.as_ref(), &scope).await;
        debug!(
            kind = scope.0.name(),
            namespace = scope.1,
            "watch failed: {}",
            words(failure.error())
        );
        if watched_for > STEADY {
            (failures, refusals) = (0, 0);
        }
        let is_forbidden = code(failure.error()) == Some(403);
        failures += 1;
        refusals = if is_forbidden { refusals + 1 } else { 0 };

        // Each attempt after the first follows a good probe, so the server as a whole is not to blame.
        let patience = if started.elapsed() > STEADY { 2 } else { 3 };
        let gives_up = refusals >= 2 || failures >= patience;
        controller.change_feeds(|state| {
            if gives_up {
                state.give_up(&scope, &failure);
            } else if let Some(feed) = state.feeds.get_mut(&scope) {
                feed.interrupt();
            }
        });

        // Whatever the operator can do without waits for the next regular probe.
        let is_missed =
            scope.0.is_required() && !is_forbidden && matches!(failure, Failure::List(_));
        if !gives_up || is_missed {
            sleep(backoff(failures, LONGEST_BACKOFF)).await;
            controller.probe_wanted.notify_one();
        }
        probed.mark_unchanged();
        if probed.changed().await.is_err() {
            return;
        }
    }
}

/// Gives the failure that ended it, and for how long the watch had worked.
async fn list_and_watch(
    controller: &Controller,
    api: &dyn ObjectApi,
    scope: &Scope,
) -> (Failure, Duration) {
    let namespace = scope.1.as_deref();
    let listing = controller.state.lock().begin_list();
    let mut take_listed = |object| controller.state.lock().take_listed(scope, listing, object);
    let version = match api.list(namespace, &mut take_listed).await {
        Ok(version) => version,
        Err(error) => return (Failure::List(error), Duration::ZERO),
    };
    controller.change_feeds(|state| state.end_list(scope, listing));

    let started = Instant::now();
    let mut take_change = |change| {
        controller.state.lock().take_change(scope, change);
        controller.nudge.notify_one();
    };
    let error = api.watch(namespace, version, &mut take_change).await;
    (Failure::Watch(error), started.elapsed())
}
