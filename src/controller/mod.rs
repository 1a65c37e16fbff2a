//! Keeps the [`World`] current from watches, and carries out the plans that come due in it.

mod feed;
mod queue;
mod reconcile;
mod report;

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Client;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::feed::Feed;
use crate::capabilities::{Capabilities, Kind};
use crate::events::Events;
use crate::ingress::{self, ObjectApi};
use crate::metrics::Metrics;
use crate::model::Settings;
use crate::transport::Fence;
use crate::world::{Scope, World};

/// The namespaces that are watched. `None` is all of them.
#[derive(Clone, Debug)]
pub struct Namespaces(pub Option<Vec<String>>);

impl Namespaces {
    pub fn scopes(&self, kind: Kind) -> Vec<Scope> {
        match &self.0 {
            Some(names) if !kind.is_read_everywhere() => names.iter().map(|name| (kind, Some(name.clone()))).collect(),
            _ => vec![(kind, None)],
        }
    }
}

pub struct Controller {
    client: Client,
    settings: Settings,
    fence: Fence,
    pub events: Events,
    pub metrics: Metrics,
    state: Mutex<State>,
    /// Something may have come due.
    pub nudge: Notify,
    /// The last probe may be out of date.
    pub probe_wanted: Notify,
    /// Ticks after each probe that succeeds.
    pub probed: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    world: World,
    apis: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    feeds: BTreeMap<Scope, Feed>,
    /// Numbers the lists.
    listings: u32,
    /// When a status write was last forbidden in each namespace.
    status_forbidden: BTreeMap<String, Instant>,
}

impl State {
    /// Nothing is planned from a cache that is half rebuilt.
    fn is_synced(&self) -> bool {
        self.feeds.values().all(|feed| !feed.is_loading())
    }
}

impl Controller {
    pub fn new(client: Client, settings: Settings, fence: Fence, events: Events) -> Self {
        Self {
            client,
            settings,
            fence,
            events,
            metrics: Metrics::new(),
            state: Mutex::default(),
            nudge: Notify::new(),
            probe_wanted: Notify::new(),
            probed: watch::Sender::new(()),
        }
    }

    /// Starts to use these capabilities, and gives the watches. Dropping them stops them; what they saw stays.
    pub fn watch(self: &Arc<Self>, capabilities: &Capabilities, namespaces: &Namespaces) -> JoinSet<()> {
        let mut state = self.state.lock();
        state.world.set_capabilities(capabilities.clone());
        state.apis = capabilities
            .in_use()
            .map(|(kind, version)| (kind, ingress::connect(&self.client, kind, version)))
            .collect();
        let mut earlier = std::mem::take(&mut state.feeds);
        let mut watches = JoinSet::new();
        for (kind, api) in state.apis.clone() {
            for scope in namespaces.scopes(kind) {
                state.feeds.insert(scope.clone(), earlier.remove(&scope).map(Feed::restarted).unwrap_or_default());
                watches.spawn(feed::run(self.clone(), api.clone(), scope));
            }
        }
        self.nudge.notify_one();
        watches
    }

    /// What keeps this replica from serving at once, if it led.
    pub fn unready(&self) -> Option<String> {
        let state = self.state.lock();
        let capabilities = state.world.capabilities();
        if state.feeds.is_empty() || !state.is_synced() {
            return Some("waiting for the API server".into());
        }
        // One forbidden namespace among several is that namespace's problem.
        let is_forbidden =
            |kind| state.feeds.iter().filter(|(scope, _)| scope.0 == kind).all(|(_, feed)| feed.is_refused());
        let problem = |kind: Kind| {
            capabilities
                .missing(kind)
                .or_else(|| is_forbidden(kind).then(|| format!("{} cannot be listed", kind.about().plural)))
        };
        Kind::ALL.into_iter().filter(|kind| kind.is_required()).find_map(problem)
    }

    pub fn scrape(&self) -> String {
        self.metrics.scrape(&self.state.lock().world, self.fence.is_open())
    }
}
