//! Takes into the cache what lists, watches and the answers to writes deliver, so that older news never wins.

use tracing::{info, warn};

use super::feed::{FeedFailure, FeedPhase};
use super::state::OperatorState;
use crate::api::Object;
use crate::cluster::{ListFailure, Scope};
use crate::kube::Change;
use crate::kube::transport::{code, words};

impl OperatorState {
    /// Gives the number of a list that is about to be asked for.
    pub(super) fn begin_list(&mut self) -> u32 {
        self.listings += 1;
        self.listings
    }

    /// Takes in one object of a list.
    pub(super) fn take_listed(&mut self, scope: &Scope, listing: u32, object: Object) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        if feed.listing != listing {
            feed.phase = FeedPhase::Loading;
            feed.listing = listing;
            feed.position = 0;
        }
        feed.position = feed.position.max(object.version());
        self.put(object, listing);
    }

    /// Notes that a list is complete, and removes whatever was not in it.
    pub(super) fn end_list(&mut self, scope: &Scope, listing: u32) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        if feed.listing != listing {
            feed.listing = listing;
            feed.position = 0;
        }
        feed.phase = FeedPhase::Live;
        feed.has_whole_list = true;
        if feed.trouble.take().is_some() {
            info!(
                "{} can be read again {}",
                scope.0.about().plural,
                whereabouts(scope)
            );
        }
        self.cluster.sweep(scope, Some(listing));
        self.cluster.set_list_failure(scope, None);
        if scope.0.is_required() {
            // Whatever failed during the outage need not sit out its backoff.
            self.cluster.schedule.wake_all();
        }
    }

    /// Takes in one event of a watch.
    pub(super) fn take_change(&mut self, scope: &Scope, change: Change) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        let (Change::Put(object) | Change::Deleted(object)) = &change;
        let listing = feed.listing;
        let version = object.version();
        feed.position = feed.position.max(version);
        // The answer to our own write can come before the watch's earlier news of the same object.
        let known = self.cluster.version(object.kind, &object.key);
        match change {
            Change::Put(object) if known < Some(version) => self.put(object, listing),
            Change::Deleted(object) if known <= Some(version) => {
                self.cluster.remove(object.kind, &object.key)
            }
            Change::Put(_) | Change::Deleted(_) => {}
        }
    }

    fn put(&mut self, object: Object, listing: u32) {
        // An unreadable object of one of our own kinds is named in the log by the line about its status.
        if let Some(why) = object.why_unreadable()
            && !object.kind.is_ours()
            && self.cluster.version(object.kind, &object.key) != Some(object.version())
        {
            warn!("{why}; only the routes that use it are affected");
        }
        self.cluster.put(object, listing);
    }

    /// Notes that a scope keeps failing, so that the operator goes on with what it has.
    pub(super) fn give_up(&mut self, scope: &Scope, failure: &FeedFailure) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        let error = failure.error();
        let is_forbidden = code(error) == Some(403);
        let why = why_unreadable(scope, error);
        if let FeedFailure::Watch(_) = failure {
            feed.phase = FeedPhase::Polled;
            if !feed.was_polled {
                feed.was_polled = true;
                warn!("going without prompt updates: {why}");
            }
            return;
        }

        let is_news = feed.trouble.replace(why.clone()).is_none();
        if scope.0.is_required() && feed.has_whole_list && !is_forbidden {
            feed.phase = FeedPhase::Stale;
            if is_news {
                warn!("going by the last list: {why}");
            }
            return;
        }
        feed.phase = if is_forbidden {
            FeedPhase::Forbidden
        } else {
            FeedPhase::Unlisted
        };
        feed.has_whole_list = false;
        if is_news {
            warn!("going without {}: {why}", scope.0.about().needed_for);
        }
        self.cluster
            .set_list_failure(scope, Some(ListFailure::new(code(error), why)));
    }

    /// Takes in the answer to a write that was sent when `listings` lists had begun, so that the next plan need
    /// not wait for the watch. If the watch or a list has got further, it knows better: the object may be gone.
    pub(super) fn absorb(&mut self, object: Object, listings: u32) {
        if let Some(feed) = self.feed_of(object.kind, &object.key)
            && feed.listing <= listings
            && feed.position < object.version()
        {
            self.cluster.put(object, listings);
        }
    }
}

/// Says where a scope is, for a message.
fn whereabouts((_, namespace): &Scope) -> String {
    match namespace {
        Some(namespace) => format!("in {namespace}"),
        None => "across the cluster".into(),
    }
}

/// Says that a scope cannot be read, and what to do about that.
fn why_unreadable(scope: &Scope, error: &kube::Error) -> String {
    let fix = match code(error) {
        Some(403) => "let the operator list and watch them",
        _ => "check that API",
    };
    format!(
        "{} cannot be read {} ({}); {fix}",
        scope.0.about().plural,
        whereabouts(scope),
        words(error)
    )
}
