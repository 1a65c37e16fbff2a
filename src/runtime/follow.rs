//! Keeps each feed current: it lists, watches, and starts again when either fails.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tracing::debug;

use super::Controller;
use super::feed::FeedFailure;
use crate::api::{Capabilities, Kind};
use crate::cluster::{Namespaces, Scope, backoff};
use crate::kube::ObjectApi;
use crate::kube::transport::{code, words};
use crate::proxy;

/// A watch that has worked for this long starts its count of failures again.
const STEADY: Duration = Duration::from_secs(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);

/// The tasks that follow the scopes of each kind. Dropping them stops them.
pub type Watches = BTreeMap<Kind, JoinSet<()>>;

impl Controller {
    /// Starts to use these capabilities. The kinds whose version has changed are listed again, or with `afresh`, all.
    pub fn follow(
        self: &Arc<Self>,
        connect: impl Fn(Kind, &'static str) -> Arc<dyn ObjectApi>,
        capabilities: &Capabilities,
        namespaces: &Namespaces,
        afresh: bool,
        watches: &mut Watches,
    ) {
        let mut state = self.state.lock();
        for &kind in proxy::kinds() {
            if !afresh && is_served_alike(kind, state.cluster.capabilities(), capabilities) {
                continue;
            }
            // This stops the old watches. What they saw stays until the new ones know better.
            let tasks = watches.entry(kind).insert_entry(JoinSet::new()).into_mut();
            let mut earlier_feeds: BTreeMap<_, _> = state
                .feeds
                .extract_if(.., |scope, _| scope.0 == kind)
                .collect();
            state.apis.remove(&kind);
            let Some(version) = capabilities.api_version(kind) else {
                continue;
            };
            let api = connect(kind, version);
            for scope in namespaces.scopes(kind) {
                let mut feed = earlier_feeds.remove(&scope).unwrap_or_default();
                feed.interrupt();
                state.feeds.insert(scope.clone(), feed);
                let following = follow_scope(self.clone(), api.clone(), scope);
                tasks.spawn(self.clone().vital(following));
            }
            state.apis.insert(kind, api);
        }
        state.cluster.set_namespaces(namespaces.clone());
        state.cluster.set_capabilities(capabilities.clone());
        self.publish_health(&state);
    }
}

/// Whether what was listed of a kind under the old capabilities still holds under the new ones.
fn is_served_alike(kind: Kind, old: &Capabilities, new: &Capabilities) -> bool {
    // Another CRD shows other fields of the same objects.
    let has_new_schema = kind == Kind::FunctionIngress && old.has_status != new.has_status;
    !has_new_schema && old.api_version(kind) == new.api_version(kind)
}

/// Lists and watches one scope, and after each failure waits for a good probe and tries again.
async fn follow_scope(controller: Arc<Controller>, api: Arc<dyn ObjectApi>, scope: Scope) {
    let mut probed = controller.probed.subscribe();
    let mut failures = 0;
    let mut refusals = 0;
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
            failures = 0;
            refusals = 0;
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
            scope.0.is_required() && !is_forbidden && matches!(failure, FeedFailure::List(_));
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

/// Lists a scope and then watches it. Gives the failure that ended the attempt, and for how long the watch had worked.
async fn list_and_watch(
    controller: &Controller,
    api: &dyn ObjectApi,
    scope: &Scope,
) -> (FeedFailure, Duration) {
    let namespace = scope.1.as_deref();
    let listing = controller.state.lock().begin_list();
    let mut take_listed = |object| controller.state.lock().take_listed(scope, listing, object);
    let version = match api.list(namespace, &mut take_listed).await {
        Ok(version) => version,
        Err(error) => return (FeedFailure::List(error), Duration::ZERO),
    };
    controller.change_feeds(|state| state.end_list(scope, listing));

    let started = Instant::now();
    let mut take_change = |change| {
        controller.state.lock().take_change(scope, change);
        controller.nudge.notify_one();
    };
    let error = api.watch(namespace, version, &mut take_change).await;
    (FeedFailure::Watch(error), started.elapsed())
}
