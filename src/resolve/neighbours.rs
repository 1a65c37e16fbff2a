//! The other routes on a host, as far as they change how a route has to be spelt.
//!
//! Most answers lead to a spelling that is right whether or not the neighbour is there. So a neighbour counts from
//! when it is planned until its object is gone. Only what a route's shape calls for is asked, because each lookup
//! becomes a dependency of the pass.

use super::foreign;
use super::resolved::Neighbours;
use crate::api::PathType;
use crate::cluster::{Claim, View};
use crate::model::{Location, Mount, Problem, Route, ValidSpec};
use crate::served::Profile;
use crate::values::Host;

/// The routes on one host of one class: the spec's own, and everyone else's.
pub struct Neighbourhood<'a> {
    pub host: &'a Host,
    pub class: &'a str,
    pub proxy: &'a Profile,
    pub spec: &'a ValidSpec,
    pub view: &'a View<'a>,
}

impl Neighbourhood<'_> {
    /// What the proxy has to know of the other routes here, to spell this one.
    pub fn around(&self, route: &Route) -> Neighbours {
        let mut neighbours = Neighbours::default();
        if route.mount.is_root() {
            return neighbours;
        }
        let bypasses_gateway = route.target.is_none();
        neighbours.above = self.prefix_above(route).map(str::len);
        if bypasses_gateway && self.spec.team.is_some() {
            // A team's route has to keep to its own segments, as it would below another mount.
            neighbours.above.get_or_insert(0);
        }
        if is_regex(route) {
            return neighbours;
        }
        if self.proxy.matching.exact_ties_with_prefix {
            self.note_twins(&route.mount, &mut neighbours);
        }
        if bypasses_gateway && self.proxy.matching.rewrites_affect_host {
            neighbours.rewrites = self.has_rewrite_that_affects(route);
            neighbours.regexes = self.has_users_regex();
        }
        neighbours
    }

    /// The path of the longest Prefix above a route, as far up as that matters to a route of its shape. For an Exact
    /// route through the gateway, only the nearest place is looked at.
    fn prefix_above<'r>(&self, route: &'r Route) -> Option<&'r str> {
        let levels = match route.mount {
            _ if route.target.is_none() => usize::MAX,
            Mount::Regex(_) => usize::MAX,
            Mount::Exact(_) => 1,
            Mount::Prefix(_) => 0,
        };
        let mut ancestors = route.mount.ancestors().take(levels);
        ancestors.find(|path| self.is_served_or_planned(&Mount::Prefix((*path).into())))
    }

    /// Twins are an Exact route and a Prefix with the same path.
    fn note_twins(&self, mount: &Mount, neighbours: &mut Neighbours) {
        if let Mount::Exact(path) = mount {
            let twin = Mount::Prefix(path.trim_end_matches('/').into());
            neighbours.prefix_twin = self.is_there_to_stay(&twin);
        } else {
            let twin = Mount::Exact(mount.path().into());
            neighbours.has_exact = self.is_served_or_planned(&twin);
            neighbours.exact_twin = self.is_there_to_stay(&twin);
        }
    }

    /// Whether some route on the host is rewritten, or in another way makes the proxy read this one's path as a regex.
    fn has_rewrite_that_affects(&self, route: &Route) -> bool {
        if self.spec.routes.iter().any(|own| self.makes_regexes(own)) {
            return true;
        }
        let claim = Claim::Rewrites(self.class.into(), self.host.as_str().into());
        if self.view.is_made_or_planned(&claim) {
            return true;
        }
        has_plain_path_type(route)
            && foreign::makes_regexes(self.host.as_str(), self.class, self.proxy, self.view)
    }

    /// Whether one of the spec's own routes makes every path on the host a regex.
    fn makes_regexes(&self, route: &Route) -> bool {
        let is_rewritten = route.target.is_some();
        is_rewritten
            || (has_plain_path_type(route) && !(self.proxy.matching.is_plain)(route.mount.path()))
    }

    /// Whether some route on the host has a regex of the user's own.
    fn has_users_regex(&self) -> bool {
        if self.spec.routes.iter().any(is_regex) {
            return true;
        }
        let claim = Claim::MatchesByRegex(self.class.into(), self.host.as_str().into());
        self.view.is_made_or_planned(&claim)
    }

    fn is_served_or_planned(&self, mount: &Mount) -> bool {
        self.is_in_spec(mount)
            || self
                .view
                .is_made_or_planned(&Claim::Serves(self.locate(mount)))
    }

    /// A twin changes what a route serves, so it counts only while it is served and is not about to leave.
    fn is_there_to_stay(&self, twin: &Mount) -> bool {
        if self.is_in_spec(twin) {
            return true;
        }
        let mut others = self.view.other_holders(&Claim::Serves(self.locate(twin)));
        others.next().is_some()
            && !self
                .view
                .is_made_or_planned(&Claim::Leaves(self.locate(twin)))
    }

    fn is_in_spec(&self, mount: &Mount) -> bool {
        self.spec.routes.iter().any(|route| route.mount == *mount)
    }

    fn locate(&self, mount: &Mount) -> Location {
        self.proxy.locate(self.class, self.host, mount)
    }
}

fn is_regex(route: &Route) -> bool {
    matches!(route.mount, Mount::Regex(_))
}

/// Whether the user gave the route a `pathType` that says that its path is no regex.
fn has_plain_path_type(route: &Route) -> bool {
    matches!(route.path_type, Some(PathType::Exact | PathType::Prefix))
}

/// A problem for each Exact route that ties with another FunctionIngress's Prefix. Such a route is not served for
/// certain until the Prefix has left it the bare path.
pub fn ties(class: &str, proxy: &Profile, spec: &ValidSpec, view: &View) -> Vec<Problem> {
    let mut problems = Vec::new();
    if !proxy.matching.exact_ties_with_prefix {
        return problems;
    }
    for route in &spec.routes {
        let Mount::Exact(_) = route.mount else {
            continue;
        };
        for host in spec.hosts() {
            let location = proxy.locate(class, host, &route.mount);
            if let Some((_, other)) = view.other_holders(&Claim::HasBarePath(location)).next() {
                problems.push(Problem::BarePathNotGivenUp {
                    field: route.field(),
                    other: other.clone(),
                    host: host.to_string(),
                    path: route.mount.path().to_string(),
                });
                break;
            }
        }
    }
    problems
}
