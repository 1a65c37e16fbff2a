//! What the operator knows of one kind, in one namespace or in all, and how current that is.

use tracing::{info, warn};

use super::State;
use crate::api::{Key, Kind, Object};
use crate::cluster::{ListFailure, Scope};
use crate::kube::Change;
use crate::kube::transport::{code, words};

#[derive(Default)]
pub struct Feed {
    phase: Phase,
    /// The number of the latest list that has delivered anything.
    listing: u32,
    /// The highest `resourceVersion` that it has delivered since.
    position: u64,
    /// The cache has a whole list, although that may be out of date.
    has_whole_list: bool,
    /// Why the operator is going on without a current list.
    trouble: Option<String>,
    /// The log has said that it cannot be watched.
    was_polled: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Nothing is planned until its list is complete, or has failed several times.
    #[default]
    Loading,
    Live,
    /// It can be listed but not watched, so it is listed after each probe.
    Polled,
    /// It is a required kind whose list keeps failing, so the operator goes by the last one.
    Stale,
    /// Its list keeps failing, so nothing is concluded from it.
    Unlisted,
    /// The operator may not list it, and makes do with what it can see.
    Forbidden,
}

/// How one attempt to list and watch ended.
pub enum Failure {
    List(kube::Error),
    Watch(kube::Error),
}

impl Failure {
    pub fn error(&self) -> &kube::Error {
        let (Self::List(error) | Self::Watch(error)) = self;
        error
    }
}

impl Feed {
    pub fn phase(&self) -> Phase {
        self.phase
    }

    pub fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// Stops planning until the next list, unless the operator was going on without a watch anyway.
    pub fn interrupt(&mut self) {
        if self.phase == Phase::Live {
            self.phase = Phase::Loading;
        }
    }
}

fn place((_, namespace): &Scope) -> String {
    match namespace {
        Some(namespace) => format!("in {namespace}"),
        None => "across the cluster".into(),
    }
}

impl State {
    /// Gives the number of a list that is about to be asked for.
    pub(super) fn begin_list(&mut self) -> u32 {
        self.listings += 1;
        self.listings
    }

    pub(super) fn take_listed(&mut self, scope: &Scope, listing: u32, object: Object) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        if feed.listing != listing {
            (feed.phase, feed.listing, feed.position) = (Phase::Loading, listing, 0);
        }
        feed.position = feed.position.max(object.version());
        self.put(object, listing);
    }

    pub(super) fn end_list(&mut self, scope: &Scope, listing: u32) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        if feed.listing != listing {
            (feed.listing, feed.position) = (listing, 0);
        }
        (feed.phase, feed.has_whole_list) = (Phase::Live, true);
        if feed.trouble.take().is_some() {
            info!(
                "{} can be read again {}",
                scope.0.about().plural,
                place(scope)
            );
        }
        self.cluster.sweep(scope, Some(listing));
        self.cluster.set_list_failure(scope, None);
        if scope.0.is_required() {
            // Whatever failed during the outage need not sit out its backoff.
            self.cluster.schedule.wake_all();
        }
    }

    pub(super) fn take_change(&mut self, scope: &Scope, change: Change) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        let (Change::Put(object) | Change::Deleted(object)) = &change;
        let (listing, version) = (feed.listing, object.version());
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
        // One of our own kinds is named by the line about its status.
        if let Some(why) = object.why_unreadable()
            && !object.kind.is_ours()
            && self.cluster.version(object.kind, &object.key) != Some(object.version())
        {
            warn!("{why}; only the routes that use it are affected");
        }
        self.cluster.put(object, listing);
    }

    /// Notes that a scope keeps failing, so that the operator goes on with what it has.
    pub(super) fn give_up(&mut self, scope: &Scope, failure: &Failure) {
        let Some(feed) = self.feeds.get_mut(scope) else {
            return;
        };
        let (about, error) = (scope.0.about(), failure.error());
        let is_forbidden = code(error) == Some(403);
        let fix = if is_forbidden {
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
        if let Failure::Watch(_) = failure {
            feed.phase = Phase::Polled;
            if !std::mem::replace(&mut feed.was_polled, true) {
                warn!("going without prompt updates: {why}");
            }
            return;
        }

        let is_news = feed.trouble.replace(why.clone()).is_none();
        if scope.0.is_required() && feed.has_whole_list && !is_forbidden {
            feed.phase = Phase::Stale;
            if is_news {
                warn!("going by the last list: {why}");
            }
            return;
        }
        feed.phase = if is_forbidden {
            Phase::Forbidden
        } else {
            Phase::Unlisted
        };
        feed.has_whole_list = false;
        if is_news {
            warn!("going without {}: {why}", about.needed_for);
        }
        self.cluster
            .set_list_failure(scope, Some(ListFailure::new(code(error), why)));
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
            self.cluster.put(object, listings);
        }
    }
}
