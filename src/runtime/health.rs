//! What the feeds mean for the work: whether this replica could serve, and what has to wait.

use super::State;
use super::feed::Phase;
use crate::api::{Key, Kind};
use crate::model::Reason;
use crate::{proxy, status};

const WAITING: &str = "waiting for the API server";

/// It is kept apart from the cache, so that `/readyz` and the Lease never wait for a plan.
#[derive(Clone, PartialEq)]
pub struct Health {
    /// Every list is complete, or has been given up on.
    pub is_synced: bool,
    /// What keeps this replica from serving at once, if it led.
    pub unready: Option<String>,
    /// The lists that keep failing, and that the operator can do without.
    pub lacking: Vec<String>,
}

impl Health {
    pub fn at_start() -> Self {
        Self {
            is_synced: false,
            unready: Some(WAITING.into()),
            lacking: Vec::new(),
        }
    }
}

impl State {
    /// Nothing is planned from a cache that is half rebuilt.
    pub(super) fn is_synced(&self) -> bool {
        self.feeds
            .values()
            .all(|feed| feed.phase() != Phase::Loading)
    }

    pub(super) fn health(&self) -> Health {
        let mut lacking = Vec::new();
        for ((kind, _), feed) in &self.feeds {
            if !kind.is_required() && feed.phase() == Phase::Unlisted {
                lacking.extend(feed.trouble().map(String::from));
            }
        }
        Health {
            is_synced: self.is_synced(),
            unready: self.why_unready(),
            lacking,
        }
    }

    fn why_unready(&self) -> Option<String> {
        for ((kind, _), feed) in &self.feeds {
            if kind.is_required() && matches!(feed.phase(), Phase::Stale | Phase::Unlisted) {
                return feed.trouble().map(String::from);
            }
        }
        if !self.is_synced() {
            return Some(WAITING.into());
        }
        for kind in proxy::kinds()
            .iter()
            .copied()
            .filter(|kind| kind.is_required())
        {
            if let Some(why) = self.cluster.capabilities().missing(kind) {
                return Some(why);
            }
            // One forbidden namespace among several is that namespace's problem.
            let mut feeds = self.feeds.iter().filter(|(scope, _)| scope.0 == kind);
            if feeds.all(|(_, feed)| feed.phase() == Phase::Forbidden) {
                return Some(format!("{} cannot be listed", kind.about().plural));
            }
        }
        None
    }

    /// Whether enough is listed for a pass over this FunctionIngress. If not, the list that is
    /// missing makes it due again.
    pub(super) fn can_plan(&self, key: &Key) -> bool {
        let phase = |kind| self.feed_of(kind, key).map(|feed| feed.phase());
        // What was last seen of a FunctionIngress that can no longer be watched may be long gone.
        if matches!(
            phase(Kind::FunctionIngress),
            None | Some(Phase::Unlisted | Phase::Forbidden)
        ) {
            return false;
        }
        if phase(Kind::Ingress) == Some(Phase::Unlisted) {
            return false;
        }
        // The route to which it gave way may be missing from the cache.
        let mut feeds = self.feeds.iter();
        let has_gap = feeds.any(|((kind, _), feed)| {
            *kind == Kind::Ingress && matches!(feed.phase(), Phase::Unlisted | Phase::Stale)
        });
        !(has_gap && self.has_given_way(key))
    }

    /// Whether the status says that the present spec is in a conflict.
    fn has_given_way(&self, key: &Key) -> bool {
        let Some(function_ingress) = self.cluster.get(Kind::FunctionIngress, key) else {
            return false;
        };
        let status = status::current(&function_ingress);
        status.observed_generation == Some(function_ingress.meta.generation)
            && status::outcome_in(&status)
                .is_some_and(|outcome| outcome.reason == Reason::RouteConflict)
    }
}
