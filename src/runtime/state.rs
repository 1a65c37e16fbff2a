//! What the operator knows and remembers, all of which is behind one lock.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::time::Instant;

use super::apis::Apis;
use super::feed::Feed;
use super::fights::Fights;
use crate::api::{Key, Kind};
use crate::cluster::{Cluster, Scope};
use crate::kube::ObjectApi;
use crate::pipeline;

pub struct OperatorState {
    pub cluster: Cluster,
    /// The API of each kind that is served, in the version that is in use.
    pub apis: BTreeMap<Kind, Arc<dyn ObjectApi>>,
    pub feeds: BTreeMap<Scope, Feed>,
    /// How many lists have begun, which is also the number of the latest.
    pub listings: u32,
    /// When a status write was last forbidden in each namespace.
    pub status_forbidden: BTreeMap<String, Instant>,
    /// The fights over what passes write, by FunctionIngress.
    pub pass_fights: Fights,
    /// The fights over what tasks write, by the object itself.
    pub task_fights: Fights,
}

/// The two kinds of work, whose fights are kept apart.
#[derive(Clone, Copy)]
pub enum WorkKind {
    Pass,
    Task,
}

impl OperatorState {
    pub fn new() -> Self {
        Self {
            cluster: pipeline::empty_cluster(),
            apis: BTreeMap::new(),
            feeds: BTreeMap::new(),
            listings: 0,
            status_forbidden: BTreeMap::new(),
            pass_fights: Fights::default(),
            task_fights: Fights::default(),
        }
    }

    /// The APIs through which a plan that is made now will be written.
    pub fn current_apis(&self) -> Apis {
        Apis::new(self.apis.clone(), self.listings)
    }

    /// The feed that would deliver this object.
    pub fn feed_of(&self, kind: Kind, key: &Key) -> Option<&Feed> {
        if let Some(across_the_cluster) = self.feeds.get(&(kind, None)) {
            return Some(across_the_cluster);
        }
        self.feeds.get(&(kind, Some(key.namespace().into())))
    }

    pub fn fights(&mut self, work: WorkKind) -> &mut Fights {
        match work {
            WorkKind::Pass => &mut self.pass_fights,
            WorkKind::Task => &mut self.task_fights,
        }
    }
}
