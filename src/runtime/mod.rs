//! The running operator. It keeps the cached cluster current from watches, and makes the passes that come due in it.

mod admin;
mod apis;
mod call_failure;
mod calls;
mod deference;
mod difference;
mod events;
mod feed;
mod fights;
mod follow;
mod hash;
mod health;
mod intake;
mod leader;
mod metrics;
mod other_writer;
mod panics;
mod pass_job;
mod probe;
mod reconcile;
mod report;
mod state;
pub mod supervisor;
mod task;
mod work;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::events::Events;
use self::health::Health;
use self::metrics::Metrics;
use self::state::OperatorState;
use crate::api::Key;
#[cfg(test)]
use crate::cluster::Cluster;
use crate::kube::transport::Fence;
use crate::model::Settings;

#[cfg(test)]
pub use follow::Watches;

/// A scrape waits this long for a plan to end, and then gives the gauges as they last were.
const SCRAPE_PATIENCE: Duration = Duration::from_secs(1);

/// All that the operator's watches, passes and endpoints share.
pub struct Controller {
    settings: Settings,
    /// Writes go out only while the fence is open.
    fence: Fence,
    pub events: Events,
    pub metrics: Metrics,
    /// This lock is held for as long as a plan takes.
    state: Mutex<OperatorState>,
    /// The object that is being planned, if any is, and since when.
    planning: Mutex<Option<(Key, Instant)>>,
    health: watch::Sender<Health>,
    /// Fires when something that the operator cannot do without has panicked.
    crashed: CancellationToken,
    /// Tells the main loop that something may have come due.
    pub nudge: Notify,
    /// Asks for a probe, since the last one may be out of date.
    pub probe_wanted: Notify,
    /// Ticks after each probe that succeeds.
    pub probed: watch::Sender<()>,
}

impl Controller {
    pub fn new(settings: Settings, fence: Fence, events: Events) -> Self {
        Self {
            settings,
            fence,
            events,
            metrics: Metrics::new(),
            state: Mutex::new(OperatorState::new()),
            planning: Mutex::default(),
            health: watch::Sender::new(Health::at_start()),
            crashed: CancellationToken::new(),
            nudge: Notify::new(),
            probe_wanted: Notify::new(),
            probed: watch::Sender::new(()),
        }
    }

    /// Makes a change that can move a feed to another phase.
    fn change_feeds(&self, change: impl FnOnce(&mut OperatorState)) {
        let mut state = self.state.lock();
        change(&mut state);
        self.publish_health(&state);
    }

    fn publish_health(&self, state: &OperatorState) {
        let new = state.health();
        self.health.send_if_modified(|health| {
            let has_changed = *health != new;
            *health = new;
            has_changed
        });
        self.nudge.notify_one();
    }

    /// Runs something whose panic has to stop the operator, which would otherwise go on unawares.
    async fn vital(self: Arc<Self>, work: impl Future<Output = ()>) {
        if panics::catch_async(work).await.is_err() {
            self.crashed.cancel();
        }
    }

    /// Gives the text of `/metrics`. This can block, so it needs a thread of its own.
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
