//! Why a proxy cannot serve a route safely.

use super::cause::Cause;
use crate::api::Key;
use crate::model::Mount;
use crate::policy::PolicyField;

/// What makes a route `Unsupported`. In `status/words/obstacle.rs`, each has the words that explain it.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    /// The cause comes from the proxy's own folder.
    OfProxy(Cause),
    RewritesToAnotherFunction {
        name: String,
        other: String,
        own: String,
        is_top: bool,
    },
    UnsafeRewrite {
        name: String,
        flaw: RewriteFlaw,
        is_in_force: bool,
    },
    HttpRouteTooLarge {
        excess: Excess,
        is_for_shorter_path: bool,
    },
    ParentsDiffer {
        has_policy: bool,
    },
    ControllerInDoubt {
        class: String,
        why: String,
    },
    AnyHost {
        proxy: &'static str,
    },
    WildcardHost {
        proxy: &'static str,
    },
    UnicodePath {
        proxy: &'static str,
    },
    DiffersOnlyInCase {
        proxy: &'static str,
        mount: Mount,
        twin: Mount,
        twin_field: String,
    },
    RegexPath {
        class: String,
        path: String,
    },
    NoExactPaths {
        class: String,
    },
    NoVariants {
        proxy: &'static str,
    },
    NoShareThroughGateway {
        proxy: &'static str,
    },
    PolicyField {
        field: PolicyField,
        proxy: &'static str,
        able: String,
    },
    RewritesEveryRoute {
        name: String,
    },
    RewriteByHand {
        key: String,
        object: String,
    },
    SecondRewrite {
        key: String,
        proxy: &'static str,
    },
    RewriteLostOnGateway {
        key: String,
    },
    OwnRewriteOnGateway,
    ScriptByHand {
        key: String,
        object: String,
        ours: String,
    },
    GuardLost {
        key: String,
        proxy: &'static str,
        place: Place,
        remedy: Replacement,
    },
    GuardByHandLeftBehind {
        key: String,
        old: String,
        new: String,
    },
    GuardByHandLost {
        key: String,
        object: String,
        place: Place,
        remedy: Replacement,
    },
    MethodsOnIngress,
    NoRedirectFrom {
        proxy: &'static str,
    },
    ConditionsBesideRefusal,
    NoGateway,
    OddPathOnGateway,
    PortUnknown,
    PolicyKindUnavailable {
        kind: &'static str,
        why: String,
    },
    PathTooLong {
        bytes: usize,
        limit: usize,
    },
    PolicyOnUnknownGateway {
        field: PolicyField,
    },
    BypassBelowRewrite,
    TeamNeedsPathType,
    ExternalNameRefused {
        namespace: String,
        why: &'static str,
    },
    ReferenceGrantsUnavailable {
        why: String,
    },
}

/// Why a user's own rewrite is not known to send every request to a function.
#[derive(Clone, Debug, PartialEq)]
pub enum RewriteFlaw {
    OfProxy(Cause),
    Unknown,
    TooManySteps { steps: usize, bytes: usize },
    Regex { regex: String, error: String },
    Misses { request: String, path: String },
    EndsOutside { replacement: String },
    TooLong { kibibytes: usize },
}

/// What an HTTPRoute would have too many of.
#[derive(Clone, Debug, PartialEq)]
pub enum Excess {
    Rules { count: usize, limit: usize },
    Matches { count: usize, limit: usize },
    MatchesInRule { limit: usize },
    Headers { count: usize, limit: usize },
}

/// Where routes are served.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Gateway(String),
    AnyHttpRoute,
    Class(String),
    /// A class, and the title of its proxy.
    ClassOf(String, &'static str),
}

/// What can take the place of a guard that a move would lose.
#[derive(Clone, Debug, PartialEq)]
pub enum Replacement {
    Field(&'static str),
    ProxysOwn,
    GatewaysPolicy,
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Obstacle {
    fn from(error: E) -> Self {
        Self::OfProxy(Cause::new(error))
    }
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for RewriteFlaw {
    fn from(error: E) -> Self {
        Self::OfProxy(Cause::new(error))
    }
}

/// Why the gateway's Service cannot be copied, for a variant that has a weight.
#[derive(Clone, Debug, PartialEq)]
pub enum NoServiceToCopy {
    NoWeight,
    ForTeam,
    NoSelector(Key),
    Missing(Key),
    Unreadable(String),
}
