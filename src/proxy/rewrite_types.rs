//! The terms in which `rewrite.rs` and the proxies' folders speak of a route's rewrite.

use crate::model::Route;

/// Who rewrites a route's path.
#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite<'a> {
    /// The route bypasses the gateway.
    None,
    /// The user's annotations or filters see to it.
    Users,
    /// The operator rewrites it to this prefix, such as `/function/users`.
    Ours(&'a str),
}

impl<'a> Rewrite<'a> {
    /// The rewrite of a route whose user has none of their own.
    pub fn usual_for(route: &'a Route) -> Self {
        match &route.target {
            Some(target) => Self::Ours(target),
            None => Self::None,
        }
    }
}

/// What the user's own steps may have done to a path by the time that our rewrite sees it.
#[derive(Clone, Copy, Default)]
pub struct EarlierSteps {
    /// The path may be the function's already.
    pub may_be_done: bool,
    /// Some step changes the path.
    pub has_moved: bool,
    /// The path no longer starts with the mount.
    pub has_lost_mount: bool,
    /// Some step leads to the gateway's queue.
    pub may_queue: bool,
}

/// How a user's own rewrite stands to ours, as the proxy's file reads it.
#[derive(Clone, Copy, PartialEq)]
pub enum RewriteOrder {
    /// The proxy runs it in place of ours.
    Instead,
    /// The proxy runs it, and then ours.
    Before,
    /// Each of its rules takes the place of ours for the requests that it matches.
    Sometimes,
}
