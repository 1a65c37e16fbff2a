//! The running operator. It keeps the [`Cluster`] current from watches, and makes the passes that come due in it.

mod admin;
mod backoff;
mod calls;
mod events;
mod feed;
mod fights;
mod leader;
mod metrics;
mod queue;
mod reconcile;
mod report;
pub mod supervisor;
mod task;

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Client;
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::events::Events;
use self::feed::Feed;
use self::fights::Fights;
use self::metrics::Metrics;
use crate::api::{Capabilities, Key, Kind};
use crate::cluster::{Cluster, Namespaces, Scope};
use crate::kube::transport::Fence;
use crate::kube::{ObjectApi, connect};
use crate::model::Settings;
use crate::pipeline;

pub type Watches = BTreeMap<Kind, JoinSet<()>>;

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

struct State {
    cluster: Cluster,
    apis: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    feeds: BTreeMap<Scope, Feed>,
    /// Numbers the lists.
    listings: u32,
    /// When a status write was last forbidden in each namespace.
    status_forbidden: BTreeMap<String, Instant>,
    /// For each FunctionIngress whose plan has a pause, when that began.
    pauses: BTreeMap<Key, Instant>,
    fights: Fights,
    /// The same for what tasks write, by the object itself.
    task_fights: Fights,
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
            state: Mutex::new(State {
                cluster: pipeline::empty_cluster(),
                apis: BTreeMap::new(),
                feeds: BTreeMap::new(),
                listings: 0,
                status_forbidden: BTreeMap::new(),
                pauses: BTreeMap::new(),
                fights: Fights::default(),
                task_fights: Fights::default(),
            }),
            nudge: Notify::new(),
            probe_wanted: Notify::new(),
            probed: watch::Sender::new(()),
        }
    }

    /// Starts to use these capabilities. The kinds whose version has changed are listed again, or `afresh` all.
    pub fn follow(
        self: &Arc<Self>,
        capabilities: &Capabilities,
        namespaces: &Namespaces,
        afresh: bool,
        watches: &mut Watches,
    ) {
        let mut state = self.state.lock();
        for kind in Kind::ALL {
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
            let Some(api) = version.map(|version| connect(&self.client, kind, version)) else {
                continue;
            };
            for scope in namespaces.scopes(kind) {
                let mut feed = earlier.remove(&scope).unwrap_or_default();
                feed.interrupt();
                state.feeds.insert(scope.clone(), feed);
                tasks.spawn(feed::run(self.clone(), api.clone(), scope));
            }
            state.apis.insert(kind, api);
        }
        state.cluster.set_namespaces(namespaces.clone());
        state.cluster.set_capabilities(capabilities.clone());
        self.nudge.notify_one();
    }

    /// What keeps this replica from serving at once, if it led.
    pub fn unready(&self) -> Option<String> {
        let state = self.state.lock();
        let capabilities = state.cluster.capabilities();
        if state.feeds.is_empty() || !state.is_synced() {
            return Some("waiting for the API server".into());
        }
        // One forbidden namespace among several is that namespace's problem.
        let is_forbidden = |kind| {
            state
                .feeds
                .iter()
                .filter(|(scope, _)| scope.0 == kind)
                .all(|(_, feed)| feed.is_blind())
        };
        let problem = |kind: Kind| {
            capabilities.missing(kind).or_else(|| {
                is_forbidden(kind).then(|| format!("{} cannot be listed", kind.about().plural))
            })
        };
        Kind::ALL
            .into_iter()
            .filter(|kind| kind.is_required())
            .find_map(problem)
    }

    pub fn scrape(&self) -> String {
        self.metrics
            .scrape(&self.state.lock().cluster, self.fence.is_open())
    }
}
