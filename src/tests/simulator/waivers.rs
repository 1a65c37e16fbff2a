//! Each case in which the simulator lets a promise be broken. There are no others.
//!
//! `SIMULATOR_WITHOUT=Name` takes one out, which shows a story that needs it.

use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub enum Waiver {
    /// Kubernetes deletes a FunctionIngress's objects in any order, so its F5 masters may be the last to go.
    DeletionHasNoOrder,
    /// An F5 master has a say over its whole host, so it goes as soon as its grant does, and before another is made.
    RevokedMasterGoesAtOnce,
    /// A withdrawn route is deleted, so a shorter one gets its requests.
    WithdrawnRouteFallsThrough,
    /// A route that lacks a guard stays open for as long as the API server refuses to delete it.
    RefusedDeleteLeavesRouteOpen,
    /// When an Exact route is withdrawn, a Prefix that had left it the bare path takes a write to get that back.
    BarePathReturnsLate,
    /// A mount that gets the requests of an unsupported route can be edited, and those requests follow the edit.
    UnsupportedRouteFollowsShorterMount,
    /// A route may lose a method before the shorter ones are as they should be.
    MethodLeavesEarly,
    /// A canary is a second Ingress. It is written after its route's own, and may have to go before that changes.
    CanaryTakesItsOwnWrite,
    /// When a neighbour has to respell its path, its canary gets no requests until it has followed.
    NeighboursCanaryLags,
    /// A guard that attaches to a route is an object of its own. The route is closed while both change, and the guard
    /// can be on a route that needs none for a moment.
    AttachedGuardTakesItsOwnWrite,
    /// On most proxies, one route on a named host keeps all of that host's requests from a wildcard's routes.
    NamedHostHidesWildcard,
    /// Traefik's Gateway ranks paths and conditions before hosts, so a wildcard's route can take a named host's
    /// requests.
    WildcardPathOutranksNamedHost,
    /// An edit that only one of two proxies can serve is still written for that one.
    BadEditMovesBetweenProxies,
    /// Two edits can each need the other to go first. Both then say so, and stay as they are.
    EditsWaitForEachOther,
    /// A path that bypasses the gateway may match as text, so no story has a request that only starts with one.
    BypassMatchesAsText,
    /// On ingress-nginx, a plain Exact path matches more while its host changes to regexes or back, so no story has
    /// one.
    PlainExactPathOnNginx,
}

impl Waiver {
    pub fn applies(self) -> bool {
        static WITHOUT: LazyLock<Option<String>> =
            LazyLock::new(|| std::env::var("SIMULATOR_WITHOUT").ok());
        WITHOUT
            .as_ref()
            .is_none_or(|name| *name != format!("{self:?}"))
    }
}
