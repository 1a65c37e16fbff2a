//! What the feeds mean for the work: whether this replica could serve, and what has to wait.

use super::feed::FeedPhase;
use super::state::OperatorState;
use crate::api::{Key, Kind};
use crate::model::Reason;
use crate::{proxy, status};

const WAITING: &str = "waiting for the API server";

/// A summary of the feeds. It is kept apart from the cache, so that `/readyz` and the Lease never wait for a plan.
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

impl OperatorState {
    /// Whether no list is under way. Nothing is planned from a cache that is half rebuilt.
    pub(super) fn is_synced(&self) -> bool {
        self.feeds
            .values()
            .all(|feed| feed.phase != FeedPhase::Loading)
    }

    pub(super) fn health(&self) -> Health {
        let mut lacking = Vec::new();
        for ((kind, _), feed) in &self.feeds {
            if !kind.is_required()
                && feed.phase == FeedPhase::Unlisted
                && let Some(trouble) = &feed.trouble
            {
                lacking.push(trouble.clone());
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
            if kind.is_required() && matches!(feed.phase, FeedPhase::Stale | FeedPhase::Unlisted) {
                return feed.trouble.clone();
            }
        }
        if !self.is_synced() {
            return Some(WAITING.into());
        }
        for &kind in proxy::kinds() {
            if !kind.is_required() {
                continue;
            }
            if let Some(why) = self.cluster.capabilities().why_missing(kind) {
                return Some(why);
            }
            // One forbidden namespace among several is that namespace's problem.
            let mut feeds = self.feeds.iter().filter(|(scope, _)| scope.0 == kind);
            if feeds.all(|(_, feed)| feed.phase == FeedPhase::Forbidden) {
                return Some(format!("{} cannot be listed", kind.about().plural));
            }
        }
        None
    }

    /// Whether enough is listed for a pass over this FunctionIngress. If not, the list that is
    /// missing makes it due again.
    pub(super) fn can_plan(&self, key: &Key) -> bool {
        // What was last seen of a FunctionIngress that can no longer be watched may be long gone.
        if matches!(
            self.phase_of(Kind::FunctionIngress, key),
            None | Some(FeedPhase::Unlisted | FeedPhase::Forbidden)
        ) {
            return false;
        }
        if self.phase_of(Kind::Ingress, key) == Some(FeedPhase::Unlisted) {
            return false;
        }
        // The route to which the FunctionIngress gave way may be missing from the cache.
        !(self.may_lack_ingresses() && self.has_given_way(key))
    }

    fn phase_of(&self, kind: Kind, key: &Key) -> Option<FeedPhase> {
        Some(self.feed_of(kind, key)?.phase)
    }

    fn may_lack_ingresses(&self) -> bool {
        for ((kind, _), feed) in &self.feeds {
            if *kind == Kind::Ingress
                && matches!(feed.phase, FeedPhase::Unlisted | FeedPhase::Stale)
            {
                return true;
            }
        }
        false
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
