//! The FunctionIngresses of a story, in the simulator's own terms, which owe nothing to the operator's types.

mod manifest;
mod random;
mod requests;
mod steps;

pub use self::random::foreign_ingress;
pub use self::requests::{FOREIGN_HOST, HOSTS, UNNAMED_HOST, requests};
use super::guards::{Guards, Policy};
use super::models::Model;
use super::variants::Variants;

/// The function of the routes that are there only to fill more than one HTTPRoute.
pub const FILLER_FUNCTION: &str = "n";

/// Of two paths that match, the higher wins: an Exact path beats a Prefix, and then the longer beats the shorter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathRank {
    is_exact: bool,
    length: usize,
}

/// The part of a host that a route claims.
#[derive(Default, PartialEq)]
pub struct RouteMount<'a> {
    path: &'a str,
    is_exact: bool,
}

/// A route's own policy.
#[derive(Clone, Debug, PartialEq)]
struct RoutePolicy {
    policy: Policy,
    /// The fields that it lacks come from the top-level policy.
    inherits: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The path has no trailing slash, so the root is empty.
    pub path: String,
    pub is_exact: bool,
    pub function: String,
    pub bypasses: bool,
    /// `pathType` is spelt out, or the path has a trailing slash.
    is_ornate: bool,
    /// This is ignored while the route is the top-level one.
    policy: Option<RoutePolicy>,
    pub variants: Variants,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub hosts: Vec<&'static str>,
    pub class: Option<&'static str>,
    pub has_parent: bool,
    /// The FunctionIngress is in a team's namespace, which is granted no annotations.
    pub is_teams: bool,
    pub routes: Vec<Route>,
    /// The first route is the top-level one.
    has_top: bool,
    is_guarded: bool,
    /// The guard is in the words of this one proxy, which need not be the route's. Otherwise it is in every proxy's.
    only_guard: Option<(&'static str, &'static str)>,
    /// The annotation of the user's own rewrite, and its value.
    rewrite: Option<(&'static str, &'static str)>,
    has_tls: bool,
    /// HTTP is redirected to HTTPS.
    pub redirects: bool,
    has_typo: bool,
    policy: Option<Policy>,
    redirect_from: Option<&'static str>,
}

impl Route {
    pub fn rank(&self) -> PathRank {
        PathRank {
            is_exact: self.is_exact,
            length: self.path.len(),
        }
    }

    fn mount(&self) -> RouteMount<'_> {
        RouteMount {
            path: &self.path,
            is_exact: self.is_exact,
        }
    }

    pub fn has_mount_of(&self, other: &Self) -> bool {
        self.mount() == other.mount()
    }
}

impl Spec {
    /// One route's own policy, with what it inherits.
    pub fn policy_of(&self, route: &Route) -> Policy {
        let top = self.policy.clone().unwrap_or_default();
        let is_top = self.has_top && route.has_mount_of(&self.routes[0]);
        match &route.policy {
            Some(own) if !is_top && own.inherits => own.policy.over(&top),
            Some(own) if !is_top => own.policy.clone(),
            _ => top,
        }
    }

    pub fn guards_of(&self, route: &Route) -> Guards {
        self.policy_of(route).guards
    }

    pub fn is_served_at(&self, entry_point: &str) -> bool {
        self.class == Some(entry_point) || (self.has_parent && entry_point.starts_with("http"))
    }

    /// The spec's hosts, and the one in `redirectFrom`.
    pub fn all_hosts(&self) -> impl Iterator<Item = &'static str> {
        self.hosts.iter().copied().chain(self.redirect_from())
    }

    /// The mounts on one of the spec's hosts. A host in `redirectFrom` has only the root.
    pub fn mounts_on(&self, host: &str) -> Vec<RouteMount<'_>> {
        if self.redirect_from() == Some(host) {
            return vec![RouteMount::default()];
        }
        self.routes.iter().map(Route::mount).collect()
    }

    /// The Services that its routes lead to, apart from the gateway.
    pub fn services(&self) -> Vec<&str> {
        let mut services = Vec::new();
        for route in self.routes.iter().filter(|route| route.bypasses) {
            services.push(route.function.as_str());
            services.extend(route.variants.names());
        }
        services
    }

    /// Whether the user's own guard is an annotation that this proxy does not read.
    pub fn has_guard_unknown_to(&self, model: &Model) -> bool {
        let is_gateway = model.controller.contains("gateway");
        self.is_guarded()
            && (is_gateway || self.only_guard.is_some_and(|guard| guard != model.guard))
    }

    /// A rewrite of a route that bypasses the gateway is the user's own business, so no story has one.
    pub fn users_rewrite(&self) -> Option<(&'static str, &'static str)> {
        if self.is_teams || self.routes.iter().any(|route| route.bypasses) {
            return None;
        }
        self.rewrite
    }

    pub fn has_policy_guard(&self) -> bool {
        self.routes
            .iter()
            .any(|route| !self.guards_of(route).is_empty())
    }

    /// Whether the user's own annotation guards the spec. A policy's guard may stand in for one, so no spec has both.
    pub fn is_guarded(&self) -> bool {
        self.is_guarded && !self.has_policy_guard() && !self.is_teams
    }

    /// The host in `redirectFrom`, if the spec's own hosts leave that valid.
    pub fn redirect_from(&self) -> Option<&'static str> {
        let from = self.redirect_from?;
        if self.hosts.contains(&from) || self.hosts[0].starts_with('*') {
            return None;
        }
        Some(from)
    }

    pub fn is_valid(&self) -> bool {
        !self.has_typo
            && !self
                .routes
                .iter()
                .any(|route| self.policy_of(route).has_two_logins())
    }
}
