//! The other routes on a host, as far as they change how a route has to be spelt.
//!
//! Most answers lead to a spelling that is right whether or not the neighbour is there. So a neighbour counts from
//! when it is planned until its object is gone. Only what a route's shape calls for is asked, because each lookup
//! becomes a dependency of the pass.
//!
//! To *spell* a route is to write it in the form that one proxy understands. Its *mount* is the part of the host that
//! it claims: a Prefix, an Exact path or a regex. Its `target` is the path on the OpenFaaS gateway, such as
//! `/function/api`, and it has none if it *bypasses* the gateway and goes straight to a Service. A *claim* is what a
//! FunctionIngress's objects, or its plan, mean for the others.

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
    /// What the proxy has to know of the other routes here, to spell this one. For example, a function at `/` on
    /// ingress-nginx would catch the requests of a bypass route at `/ws`, unless that is spelt as a regex. A field that
    /// cannot matter to this route on this proxy is left at its default.
    pub fn around(&self, route: &Route) -> Neighbours {
        let mut neighbours = Neighbours::default();
        // The Prefix `/` has nothing above it and no Exact twin to make room for, and matches everything even as a
        // regex.
        if route.mount.is_root() {
            return neighbours;
        }
        let bypasses_gateway = route.target.is_none();
        neighbours.above = self.prefix_above(route).map(str::len);
        if bypasses_gateway && self.spec.team.is_some() {
            // A team's route has to keep to its own segments, so that `/a` does not get `/ab`. Proxies spell it so
            // below another mount, so it is given the root, whose length is 0, as if that were served.
            neighbours.above.get_or_insert(0);
        }
        // The user's regex is written as typed, so neither a twin nor a rewrite elsewhere changes its spelling.
        if is_regex(route) {
            return neighbours;
        }
        if self.proxy.matching.exact_ties_with_prefix {
            self.note_twins(&route.mount, &mut neighbours);
        }
        // On ingress-nginx, one rewrite turns every path on the host into a regex. Only a bypass route has to adapt:
        // the spelling of one through the gateway does not depend on these.
        if bypasses_gateway && self.proxy.matching.rewrites_affect_host {
            neighbours.rewrites = self.may_be_read_as_regex(route);
            neighbours.regexes = self.has_users_regex();
        }
        neighbours
    }

    /// The path of the longest served or planned Prefix that could take a route's requests: `/a` for `/a/b`, or the
    /// empty path for the root. It looks only as far up as matters to a route of this shape.
    fn prefix_above<'r>(&self, route: &'r Route) -> Option<&'r str> {
        let levels = match route.mount {
            // A bypass path is written as typed unless a Prefix at any level could hide it.
            _ if route.target.is_none() => usize::MAX,
            // On Skipper, a regex below any Prefix is refused.
            Mount::Regex(_) => usize::MAX,
            // The nearest ancestor of the Exact `/a` is the Prefix `/a`, which it has to outrank on ingress-nginx.
            Mount::Exact(_) => 1,
            // A Prefix through the gateway is spelt the same whatever is above it.
            Mount::Prefix(_) => 0,
        };
        let mut ancestors = route.mount.ancestors().take(levels);
        ancestors.find(|path| self.is_served_or_planned(&Mount::Prefix((*path).into())))
    }

    /// Notes whether an Exact or Prefix mount has a *twin*: a route of the other type with the same path.
    ///
    /// This is for F5 NGINX and haproxy-ingress, where the Prefix `/a` is written as the Exact `/a` and the Prefix
    /// `/a/`. It has to leave out the first if a twin has that.
    fn note_twins(&self, mount: &Mount, neighbours: &mut Neighbours) {
        if let Mount::Exact(path) = mount {
            // A Prefix mount has no trailing slash, so the Exact `/a/` is a twin of the Prefix `/a` too.
            let twin = Mount::Prefix(path.trim_end_matches('/').into());
            neighbours.prefix_twin = self.is_there_to_stay(&twin);
        } else {
            let twin = Mount::Exact(mount.path().into());
            neighbours.has_exact = self.is_served_or_planned(&twin);
            neighbours.exact_twin = self.is_there_to_stay(&twin);
        }
    }

    /// Whether ingress-nginx may read this bypass route's path as a regex, because of a route on the host: the spec's
    /// own, another FunctionIngress's, or someone else's Ingress. The Exact `/ws` would then also get `/wsx`, unless it
    /// is spelt with an anchor. The caller has checked `rewrites_affect_host`.
    fn may_be_read_as_regex(&self, route: &Route) -> bool {
        let own_routes = &self.spec.routes;
        if own_routes.iter().any(|own| self.may_force_regexes(own)) {
            return true;
        }
        let claim = Claim::Rewrites(self.class.into(), self.host.as_str().into());
        if self.view.is_made_or_planned(&claim) {
            return true;
        }
        // Someone else's Ingress matters only to a route whose `pathType` promises not to match as a regex does.
        is_typed_exact_or_prefix(route)
            && foreign::makes_regexes(self.host.as_str(), self.class, self.proxy, self.view)
    }

    /// Whether the Ingress for one of the spec's own routes may make ingress-nginx read every path on the host as a
    /// regex. It goes by the spec, as that Ingress may not exist yet, and holds only where `rewrites_affect_host`.
    ///
    /// There are two causes. A route through the gateway gets `rewrite-target`. An Exact or Prefix path that the
    /// admission webhook would refuse, such as `/v1.0` for its dot, is written as a regex with `use-regex`.
    ///
    /// The first is an over-estimate: with `rewrite: false` the operator writes no rewrite, though the user's
    /// annotations may have one. The bypass route that asks is then still spelt as regexes, which match the right
    /// requests. But it gets `use-regex` for that, which itself turns the host's other paths into regexes.
    fn may_force_regexes(&self, route: &Route) -> bool {
        let goes_through_gateway = route.target.is_some();
        let webhook_accepts = self.proxy.matching.is_plain;
        goes_through_gateway
            || (is_typed_exact_or_prefix(route) && !webhook_accepts(route.mount.path()))
    }

    /// Whether some FunctionIngress's route on the host has a regex of the user's own. ingress-nginx tries the longest
    /// text first, so `/(a|b)/(.*)` could take the requests of a bypass route at `/a/x`, which is then spelt as regexes
    /// too.
    fn has_users_regex(&self) -> bool {
        if self.spec.routes.iter().any(is_regex) {
            return true;
        }
        let claim = Claim::MatchesByRegex(self.class.into(), self.host.as_str().into());
        self.view.is_made_or_planned(&claim)
    }

    /// Whether this spec has the mount, or any FunctionIngress serves it here or is about to. One that is leaving
    /// counts until its object is gone, because the proxy still sees it.
    fn is_served_or_planned(&self, mount: &Mount) -> bool {
        self.is_in_spec(mount)
            || self
                .view
                .is_made_or_planned(&Claim::Serves(self.locate(mount)))
    }

    /// Whether this spec has the twin, or another FunctionIngress serves it and is not about to leave it.
    ///
    /// This is stricter than [`Self::is_served_or_planned`], because a Prefix gives up `/a` to its twin. If the twin
    /// were only planned, or went away, neither would serve `/a`.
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

    /// Whether one of the spec's own routes has the mount, written yet or not.
    fn is_in_spec(&self, mount: &Mount) -> bool {
        self.spec.routes.iter().any(|route| route.mount == *mount)
    }

    /// The mount on this host and class, in the form by which claims are looked up.
    fn locate(&self, mount: &Mount) -> Location {
        self.proxy.locate(self.class, self.host, mount)
    }
}

fn is_regex(route: &Route) -> bool {
    matches!(route.mount, Mount::Regex(_))
}

/// Whether the user wrote `pathType: Exact` or `Prefix`. The mount cannot tell, since a path with no `pathType` may
/// have a Prefix mount too.
fn is_typed_exact_or_prefix(route: &Route) -> bool {
    matches!(route.path_type, Some(PathType::Exact | PathType::Prefix))
}

/// A problem for each Exact route that ties with another FunctionIngress's Prefix, so that the status does not say
/// Ready too soon.
///
/// On F5 NGINX and haproxy-ingress, the Ingress for the Prefix `/a` also lists `/a` itself, the *bare path*. Either may
/// get those requests until that Ingress is rewritten without it.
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
                // One problem for a route is enough, however many of its hosts have a tie.
                break;
            }
        }
    }
    problems
}
