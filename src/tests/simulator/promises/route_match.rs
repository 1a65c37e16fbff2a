//! Where one spec sends a request.

use std::cmp::Reverse;
use std::sync::LazyLock;

use crate::tests::simulator::models::{Answer, Request, host_matches, is_under};
use crate::tests::simulator::scenario::{PathRank, Route, Spec};

/// The route that gets the requests to a host in `redirectFrom`. It is at the root, and has no function.
static REDIRECT: LazyLock<Route> = LazyLock::new(Route::default);

/// Of two routes that match, the higher gets the request. A named host beats a wildcard, whatever the paths.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MatchRank {
    pub is_on_named_host: bool,
    pub path: PathRank,
}

/// A route of a spec that matches a request.
#[derive(Clone, Copy)]
pub struct RouteMatch<'a> {
    pub rank: MatchRank,
    pub spec: &'a Spec,
    pub route: &'a Route,
}

/// The routes of a spec that match a request, the winner first.
pub fn matching_routes<'a>(spec: &'a Option<Spec>, request: &Request) -> Vec<RouteMatch<'a>> {
    let Some(spec) = spec else { return Vec::new() };
    if !spec.is_served_at(request.entry_point) {
        return Vec::new();
    }
    if spec.redirect_from() == Some(&request.host) {
        let rank = MatchRank {
            is_on_named_host: true,
            path: REDIRECT.rank(),
        };
        return vec![RouteMatch {
            rank,
            spec,
            route: &REDIRECT,
        }];
    }
    let is_on_named_host = spec.hosts.contains(&request.host.as_str());
    if !is_on_named_host
        && !spec
            .hosts
            .iter()
            .any(|host| host_matches(host, &request.host))
    {
        return Vec::new();
    }
    let mut matches = Vec::new();
    for route in &spec.routes {
        if matches_path(route, &request.path) && route.variants.lets_in(request) {
            let rank = MatchRank {
                is_on_named_host,
                path: route.rank(),
            };
            matches.push(RouteMatch { rank, spec, route });
        }
    }
    matches.sort_by_key(|matched| Reverse(matched.rank));
    matches
}

fn matches_path(route: &Route, path: &str) -> bool {
    if route.is_exact {
        path == route.path
    } else {
        is_under(path, &route.path)
    }
}

impl RouteMatch<'_> {
    /// Whether the route gives this answer, with exactly the guards that its spec asks for.
    pub fn gives(&self, request: &Request, answer: &Answer) -> bool {
        if !self.gives_apart_from_policy(request, answer) {
            return false;
        }
        match answer {
            Answer::Reached { guards, .. } => *guards == self.spec.guards_of(self.route),
            _ => true,
        }
    }

    /// Whether the route gives this answer, whichever guards of a policy the request met on its way.
    pub fn gives_apart_from_policy(&self, request: &Request, answer: &Answer) -> bool {
        let redirects = self.route.function.is_empty()
            || (self.spec.redirects && request.entry_point == "http");
        let Answer::Reached {
            service,
            path,
            is_guarded,
            ..
        } = answer
        else {
            return redirects && *answer == Answer::Redirected;
        };
        !redirects && self.leads_to(request, service, path) && *is_guarded == self.spec.is_guarded()
    }

    pub fn has_policy_guard(&self) -> bool {
        !self.spec.guards_of(self.route).is_empty()
    }

    /// Whether the route may send the request to this Service, with this path.
    fn leads_to(&self, request: &Request, service: &str, path: &str) -> bool {
        let functions = self.route.variants.functions(&self.route.function, request);
        if self.route.bypasses {
            return functions.contains(&service) && path == request.path;
        }
        // A share goes through a copy of the gateway's Service, whose name is longer.
        if !service.starts_with("gateway") {
            return false;
        }
        let namespace = if self.spec.is_teams { ".team" } else { "" };
        let below_mount = &request.path[self.route.path.len()..];
        for function in functions {
            if let Some(rest) = path.strip_prefix(&format!("/function/{function}{namespace}"))
                && (rest == below_mount || (below_mount.is_empty() && rest == "/"))
            {
                return true;
            }
        }
        false
    }
}
