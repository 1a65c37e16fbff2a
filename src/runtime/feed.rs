//! One watch, feeding the cluster with one kind in one namespace or in all.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::watcher::Event;
use tokio::time::{Instant, sleep, timeout};
use tracing::{debug, info, warn};

use super::backoff::backoff;
use super::{Controller, State};
use crate::api::Kind;
use crate::api::{Key, Object};
use crate::cluster::{Scope, Unreadable};
use crate::kube::ObjectApi;
use crate::kube::transport::{cause, code, words};

/// A watch that has worked for this long starts its count of failures again.
const STEADY: Duration = Duration::from_secs(10);

/// Asking for the revision must not hold up the probe.
const REVISION_DEADLINE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Feed {
    phase: Phase,
    /// The number of its latest list.
    listing: u32,
    /// The highest `resourceVersion` that it has delivered since.
    position: u64,
    /// Whether the operator has said that it is going without it.
    complained: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Loading,
    Live,
    /// It can be listed but not watched, so it is listed after each probe.
    Polled,
    /// The operator goes on without it.
    Blind,
}

impl Feed {
    /// Nothing is planned until it has been listed again, unless the operator was going on without that anyway.
    pub fn interrupt(&mut self) {
        if self.phase == Phase::Live {
            self.phase = Phase::Loading;
        }
    }

    pub fn is_loading(&self) -> bool {
        self.phase == Phase::Loading
    }

    pub fn is_blind(&self) -> bool {
        self.phase == Phase::Blind
    }
}

/// How one attempt to list and watch ended.
struct Ending {
    error: kube::Error,
    has_listed: bool,
    /// It had been working for a while.
    was_steady: bool,
}

pub async fn run(controller: Arc<Controller>, api: Arc<dyn ObjectApi>, scope: Scope) {
    let mut probed = controller.probed.subscribe();
    let (mut failures, mut forbidden) = (0, 0);
    loop {
        let started = Instant::now();
        let ending = follow(&controller, api.as_ref(), &scope).await;
        if ending.was_steady {
            (failures, forbidden) = (0, 0);
        }
        failures += 1;
        forbidden = if code(&ending.error) == Some(403) {
            forbidden + 1
        } else {
            0
        };
        debug!(
            kind = scope.0.name(),
            namespace = scope.1,
            "watch failed: {}",
            words(&ending.error)
        );
        // Each attempt after the first follows a good probe, so the server as a whole is not to blame.
        let patience = if started.elapsed() > STEADY { 2 } else { 3 };
        let can_go_on = if ending.has_listed {
            code(&ending.error).is_some()
        } else {
            !scope.0.is_required()
        };
        let gives_up = forbidden >= 2 || (can_go_on && failures >= patience);
        if controller
            .state
            .lock()
            .fail(&scope, gives_up.then_some(&ending))
        {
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

/// Lists and watches until that fails. A watch that failed is never resumed: the server may have lost its history.
async fn follow(controller: &Controller, api: &dyn ObjectApi, scope: &Scope) -> Ending {
    let mut events = api.watch(scope.1.as_deref());
    let mut live_since = None;
    let error = loop {
        match events.next().await {
            Some(Ok(event)) => {
                match event {
                    Event::Init => live_since = None,
                    Event::InitDone => live_since = Some(Instant::now()),
                    _ => {}
                }
                controller.state.lock().apply(scope, event);
                controller.nudge.notify_one();
            }
            Some(Err(error)) => break cause(error),
            None => break kube::Error::Service("the watch ended".into()),
        }
    };
    Ending {
        error,
        has_listed: live_since.is_some(),
        was_steady: live_since.is_some_and(|since| since.elapsed() > STEADY),
    }
}

fn place((_, namespace): &Scope) -> String {
    namespace
        .as_ref()
        .map_or("across the cluster".into(), |namespace| {
            format!("in {namespace}")
        })
}

impl State {
    fn apply(&mut self, scope: &Scope, event: Event<Object>) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        let cluster = &mut self.cluster;
        if let Event::InitApply(object) | Event::Apply(object) | Event::Delete(object) = &event {
            feed.position = feed.position.max(object.version());
        }
        // The answer to our own write can come before the watch's earlier news of the same object.
        let known = |object: &Object| cluster.version(object.kind, &object.key);
        match event {
            Event::Init => {
                self.listings += 1;
                (feed.listing, feed.position) = (self.listings, 0);
                feed.interrupt();
            }
            Event::InitApply(object) => {
                feed.phase = Phase::Loading;
                cluster.put(object, feed.listing);
            }
            Event::InitDone => {
                feed.phase = Phase::Live;
                cluster.sweep(scope, Some(feed.listing));
                if cluster.is_unreadable(scope) {
                    feed.complained = false;
                    cluster.set_unreadable(scope, None);
                    info!(
                        "{} can be read again {}",
                        scope.0.about().plural,
                        place(scope)
                    );
                }
                if scope.0.is_required() {
                    // Whatever failed during the outage need not sit out its backoff.
                    cluster.schedule.force_all();
                }
            }
            Event::Apply(object) if known(&object) < Some(object.version()) => {
                cluster.put(object, feed.listing)
            }
            Event::Delete(object) if known(&object) <= Some(object.version()) => {
                cluster.remove(object.kind, &object.key)
            }
            Event::Apply(_) | Event::Delete(_) => {}
        }
    }

    /// Notes a failure, and says whether the operator is going on regardless.
    fn fail(&mut self, scope: &Scope, given_up: Option<&Ending>) -> bool {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return false;
        };
        if let Some(Ending {
            error, has_listed, ..
        }) = given_up
        {
            let about = scope.0.about();
            let fix = if code(error) == Some(403) {
                "let the operator list and watch them"
            } else {
                "check that API"
            };
            let why = format!(
                "{} cannot be read {} ({}); {fix}",
                about.plural,
                place(scope),
                words(error)
            );
            if !std::mem::replace(&mut feed.complained, true) {
                warn!(
                    "going without {}: {why}",
                    if *has_listed {
                        "prompt updates"
                    } else {
                        about.needed_for
                    }
                );
            }
            feed.phase = if *has_listed {
                Phase::Polled
            } else {
                Phase::Blind
            };
            self.cluster.set_unreadable(
                scope,
                (!has_listed).then(|| Unreadable::new(code(error), why)),
            );
        }
        feed.interrupt();
        !feed.is_loading()
    }

    pub(super) fn feed_of(&self, kind: Kind, key: &Key) -> Option<&Feed> {
        self.feeds
            .get(&(kind, None))
            .or_else(|| self.feeds.get(&(kind, Some(key.namespace().into()))))
    }

    /// Takes in the answer to a write that was sent when `listings` lists had begun, so that the next plan need
    /// not wait for the watch. If the watch or a list has got further, it knows better: the object may be gone.
    pub(super) fn absorb(&mut self, object: Object, listings: u32) {
        if let Some(feed) = self.feed_of(object.kind, &object.key)
            && feed.listing <= listings
            && feed.position < object.version()
        {
            self.cluster.put(object, feed.listing);
        }
    }
}

impl Controller {
    /// Whether the server's history is shorter than it was, as after a restore. `last` is its length at the last look.
    pub(super) async fn has_gone_back(&self, last: &mut u64) -> bool {
        let (api, scope, position) = {
            let state = self.state.lock();
            let mut live = state
                .feeds
                .iter()
                .filter(|(scope, feed)| scope.0 == Kind::FunctionIngress && !feed.is_blind());
            let Some((api, (scope, feed))) =
                state.apis.get(&Kind::FunctionIngress).zip(live.next())
            else {
                return false;
            };
            (api.clone(), scope.clone(), feed.position)
        };
        let Ok(Some(now)) = timeout(REVISION_DEADLINE, api.revision(scope.1.as_deref())).await
        else {
            return false;
        };
        now < std::mem::replace(last, now).max(position)
    }
}
