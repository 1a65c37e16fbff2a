//! The running operator. It keeps the [`Cluster`] current from watches, and makes the passes that come due in it.

mod admin;

mod calls;
mod deference;
mod events;
mod feed;
mod fights;
mod follow;
mod health;

mod leader;
mod metrics;
mod panics;
mod probe;

mod reconcile;
mod report;
pub mod supervisor;
mod task;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::events::Events;
use self::feed::Feed;
use self::fights::Fights;
use self::health::Health;
use self::metrics::Metrics;
use crate::api::{Capabilities, Key, Kind};
use crate::cluster::{Cluster, Namespaces, Scope};
use crate::kube::ObjectApi;
use crate::kube::transport::Fence;
use crate::model::Settings;
use crate::{pipeline, proxy};

/// A scrape waits this long for a plan to end, and then gives the gauges as they last were.
const SCRAPE_PATIENCE: Duration = Duration::from_secs(1);

pub type Watches = BTreeMap<Kind, JoinSet<()>>;

pub struct Controller {
    settings: Settings,
    fence: Fence,
    pub events: Events,
    pub metrics: Metrics,
    /// It is locked for as long as a plan takes.
    state: Mutex<State>,
    /// The object that is being planned, if any is, and since when.
    planning: Mutex<Option<(Key, Instant)>>,
    health: watch::Sender<Health>,
    /// Fires when something that the operator cannot do without has panicked.
    crashed: CancellationToken,
    /// Something may have come due.
    pub nudge: Notify,
    /// The last probe may be out of date.
    pub probe_wanted: Notify,
    /// Ticks after each probe that succeeds.
    pub probed: watch::Sender<()>,
}

struct State {
    cluster: Cluster,
    apis: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    feeds: BTreeMap<Scope, Feed>,
    /// Numbers the lists.
    listings: u32,
    /// When a status write was last forbidden in each namespace.
    status_forbidden: BTreeMap<String, Instant>,
    fights: Fights,
    /// The same for what tasks write, by the object itself.
    task_fights: Fights,
}

impl Controller {
    pub fn new(settings: Settings, fence: Fence, events: Events) -> Self {
        Self {
            settings,
            fence,
            events,
            metrics: Metrics::new(),
            state: Mutex::new(State {
                cluster: pipeline::empty_cluster(),
                apis: BTreeMap::new(),
                feeds: BTreeMap::new(),
                listings: 0,
                status_forbidden: BTreeMap::new(),

                fights: Fights::default(),
                task_fights: Fights::default(),
            }),
            planning: Mutex::default(),
            health: watch::Sender::new(Health::at_start()),
            crashed: CancellationToken::new(),
            nudge: Notify::new(),
            probe_wanted: Notify::new(),
            probed: watch::Sender::new(()),
        }
    }

    /// Starts to use these capabilities. The kinds whose version has changed are listed again, or `afresh` all.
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
            let version = capabilities.api_version(kind);
            // Another CRD shows other fields of the same objects.
            let has_new_schema = kind == Kind::FunctionIngress
                && capabilities.has_status != state.cluster.capabilities().has_status;
            if !afresh
                && !has_new_schema
                && version == state.cluster.capabilities().api_version(kind)
            {
                continue;
            }
            // Dropping the watches stops them. What they saw stays until the new ones know better.
            let tasks = watches.entry(kind).insert_entry(JoinSet::new()).into_mut();
            let mut earlier: BTreeMap<_, _> = state
                .feeds
                .extract_if(.., |scope, _| scope.0 == kind)
                .collect();
            state.apis.remove(&kind);
            let Some(api) = version.map(|version| connect(kind, version)) else {
                continue;
            };
            for scope in namespaces.scopes(kind) {
                let mut feed = earlier.remove(&scope).unwrap_or_default();
                feed.interrupt();
                state.feeds.insert(scope.clone(), feed);
                tasks.spawn(
                    self.clone()
                        .vital(follow::run(self.clone(), api.clone(), scope)),
                );
            }
            state.apis.insert(kind, api);
        }
        state.cluster.set_namespaces(namespaces.clone());
        state.cluster.set_capabilities(capabilities.clone());
        self.publish_health(&state);
    }

    /// Makes a change that can move a feed to another phase.
    fn change_feeds(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.publish_health(&state);
    }

    fn publish_health(&self, state: &State) {
        let new = state.health();
        self.health
            .send_if_modified(|health| std::mem::replace(health, new.clone()) != new);
        self.nudge.notify_one();
    }

    /// Runs something whose panic has to stop the operator, which would otherwise go on unawares.
    async fn vital(self: Arc<Self>, work: impl Future<Output = ()>) {
        if panics::catch_async(work).await.is_err() {
            self.crashed.cancel();
        }
    }

    /// This can block, so it needs a thread of its own.
    pub fn scrape(&self) -> String {
        let is_leader = self.fence.is_open();
        if let Some(state) = self.state.try_lock_for(SCRAPE_PATIENCE) {
            self.metrics.measure(&state.cluster, is_leader);
        }
        self.metrics.encode(is_leader)
    }
}

/// The simulator runs one story many times from the same point, so it copies what the operator knows.
#[cfg(test)]
impl Controller {
    pub fn without_events(settings: Settings) -> Self {
        let (events, _) = events::channel();
        Self::new(settings, Fence::open(), events)
    }

    pub async fn wait_for_lists(&self) {
        let mut health = self.health.subscribe();
        health.wait_for(|health| health.is_synced).await.unwrap();
    }

    pub fn memory(&self) -> Cluster {
        self.state.lock().cluster.clone()
    }

    pub fn set_memory(&self, cluster: Cluster) {
        self.state.lock().cluster = cluster;
    }
}
