//! What the operator knows of one kind, in one namespace or in all, and how current that is.

/// The progress of the lists and watches of one scope.
#[derive(Default)]
pub struct Feed {
    pub phase: FeedPhase,
    /// The number of the latest list that has delivered anything.
    pub listing: u32,
    /// The highest `resourceVersion` that the feed has delivered since.
    pub position: u64,
    /// The cache has a whole list, although that may be out of date.
    pub has_whole_list: bool,
    /// Why the operator is going on without a current list.
    pub trouble: Option<String>,
    /// The log has said that the scope cannot be watched.
    pub was_polled: bool,
}

/// How far the cache can be trusted for one scope.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FeedPhase {
    /// Nothing is planned until the list is complete, or has failed several times.
    #[default]
    Loading,
    /// The list is complete, and a watch keeps it current.
    Live,
    /// The scope can be listed but not watched, so it is listed after each probe.
    Polled,
    /// The kind is required and its list keeps failing, so the operator goes by the last one.
    Stale,
    /// The list keeps failing, so nothing is concluded from what is missing.
    Unlisted,
    /// The operator may not list the scope, and makes do with what it can see.
    Forbidden,
}

/// How one attempt to list and watch ended.
pub enum FeedFailure {
    List(kube::Error),
    Watch(kube::Error),
}

impl FeedFailure {
    pub fn error(&self) -> &kube::Error {
        let (Self::List(error) | Self::Watch(error)) = self;
        error
    }
}

impl Feed {
    /// Stops planning until the next list, unless the operator was going on without a watch anyway.
    pub fn interrupt(&mut self) {
        if self.phase == FeedPhase::Live {
            self.phase = FeedPhase::Loading;
        }
    }
}
