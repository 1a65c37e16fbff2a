//! One watch, feeding the world with one kind in one namespace or in all.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::watcher::{self, Event};
use tokio::time::{Instant, sleep};
use tracing::{debug, info, warn};

use super::{Controller, State};
use crate::backoff::backoff;
use crate::capabilities::Kind;
use crate::ingress::ObjectApi;
use crate::object::{Key, Object};
use crate::transport::{code, words};
use crate::world::Scope;

/// A watch that fails twice within this time is given up, and the kind is listed afresh.
const STEADY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Feed {
    phase: Phase,
    /// The number of its latest list.
    listing: u32,
    /// The highest `resourceVersion` that it has delivered since.
    position: u64,
    /// Whether a refusal has been logged, and its end has not.
    complained: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Loading,
    Live,
    /// The operator goes on without it.
    Refused,
}

impl Feed {
    pub fn restarted(self) -> Self {
        Self { phase: Phase::Loading, ..self }
    }

    pub fn is_loading(&self) -> bool {
        self.phase == Phase::Loading
    }

    pub fn is_refused(&self) -> bool {
        self.phase == Phase::Refused
    }
}

pub async fn run(controller: Arc<Controller>, api: Arc<dyn ObjectApi>, scope: Scope) {
    let mut probed = controller.probed.subscribe();
    let (mut failures, mut refusals) = (0, 0);
    loop {
        let (error, was_steady) = follow(&controller, api.as_ref(), &scope).await;
        if was_steady {
            (failures, refusals) = (0, 0);
        }
        failures += 1;
        refusals = if code(&error).is_some() { refusals + 1 } else { 0 };
        debug!(kind = scope.0.name(), namespace = scope.1, "watch failed: {}", words(&error));
        // Each attempt after the first follows a good probe, so these come from a server that is ready.
        let is_refused = (code(&error) == Some(403) && refusals >= 2) || (!scope.0.is_required() && refusals >= 3);
        if controller.state.lock().fail(&scope, is_refused.then(|| words(&error))) {
            controller.nudge.notify_one();
        } else {
            sleep(backoff(failures, Duration::from_secs(2))).await;
            controller.probe_wanted.notify_one();
        }
        probed.mark_unchanged();
        if probed.changed().await.is_err() {
            return;
        }
    }
}

/// Lists and watches until that fails, and says whether it had been working for a while.
async fn follow(controller: &Controller, api: &dyn ObjectApi, scope: &Scope) -> (kube::Error, bool) {
    let mut events = api.watch(scope.1.as_deref());
    let mut live_since = None;
    let mut was_steady = false;
    loop {
        let error = match events.next().await {
            Some(Ok(event)) => {
                match event {
                    Event::Init => live_since = None,
                    Event::InitDone => live_since = Some(Instant::now()),
                    _ => {}
                }
                controller.state.lock().apply(scope, event);
                controller.nudge.notify_one();
                continue;
            }
            Some(Err(watcher::Error::WatchError(status))) => kube::Error::Api(status),
            Some(Err(
                watcher::Error::InitialListFailed(error)
                | watcher::Error::WatchStartFailed(error)
                | watcher::Error::WatchFailed(error),
            )) => error,
            Some(Err(watcher::Error::NoResourceVersion)) | None => {
                kube::Error::Service("the watch lost its place".into())
            }
        };
        if live_since.replace(Instant::now()).is_none_or(|since: Instant| since.elapsed() <= STEADY) {
            return (error, was_steady);
        }
        was_steady = true;
        controller.probe_wanted.notify_one();
    }
}

fn place((_, namespace): &Scope) -> String {
    namespace.as_ref().map_or("across the cluster".into(), |namespace| format!("in {namespace}"))
}

impl State {
    fn apply(&mut self, scope: &Scope, event: Event<Object>) {
        let Some(feed) = self.feeds.get_mut(scope) else { return };
        let world = &mut self.world;
        if let Event::InitApply(object) | Event::Apply(object) | Event::Delete(object) = &event {
            feed.position = feed.position.max(object.version());
        }
        // The answer to our own write can come before the watch's earlier news of the same object.
        let is_news =
            |object: &Object| world.version(object.kind, &object.key).is_none_or(|known| known <= object.version());
        match event {
            Event::Init => {
                self.listings += 1;
                (feed.listing, feed.position) = (self.listings, 0);
                if feed.phase == Phase::Live {
                    feed.phase = Phase::Loading;
                }
            }
            Event::InitApply(object) => {
                feed.phase = Phase::Loading;
                world.put(object, feed.listing);
            }
            Event::InitDone => {
                feed.phase = Phase::Live;
                world.sweep(scope, Some(feed.listing));
                world.set_unreadable(scope, None);
                if std::mem::take(&mut feed.complained) {
                    info!("{} can be read again {}", scope.0.about().plural, place(scope));
                }
                if scope.0.is_required() {
                    // Whatever failed during the outage need not sit out its backoff.
                    world.wake_all();
                }
            }
            Event::Apply(object) if is_news(&object) => world.put(object, feed.listing),
            Event::Delete(object) if is_news(&object) => world.remove(object.kind, &object.key),
            Event::Apply(_) | Event::Delete(_) => {}
        }
    }

    /// Notes a failure, and says whether the operator is going on without this feed.
    fn fail(&mut self, scope: &Scope, refusal: Option<String>) -> bool {
        let Some(feed) = self.feeds.get_mut(scope) else { return false };
        if let Some(words) = refusal {
            let about = scope.0.about();
            let why = format!(
                "{} cannot be read {} ({words}); let the operator list and watch them",
                about.plural,
                place(scope)
            );
            if !std::mem::replace(&mut feed.complained, true) {
                warn!("going without {}: {why}", about.needed_for);
            }
            feed.phase = Phase::Refused;
            self.world.set_unreadable(scope, Some(why));
        } else if feed.phase == Phase::Live {
            feed.phase = Phase::Loading;
        }
        feed.is_refused()
    }

    fn feed_of(&self, kind: Kind, key: &Key) -> Option<&Feed> {
        self.feeds.get(&(kind, None)).or_else(|| self.feeds.get(&(kind, Some(key.namespace().into()))))
    }

    /// Takes in the answer to a write that was sent when `listings` lists had begun, so that the next plan need
    /// not wait for the watch. If the watch or a list has got further, it knows better: the object may be gone.
    pub(super) fn absorb(&mut self, object: Object, listings: u32) {
        if let Some(feed) = self.feed_of(object.kind, &object.key)
            && feed.listing <= listings
            && feed.position < object.version()
        {
            self.world.put(object, feed.listing);
        }
    }
}
