//! What becomes of one request, in a form that can be compared before and after a write.
//!
//! A *gap* is a route of the spec that our objects do not serve, because it is unsupported or another FunctionIngress
//! has it. Gaps are in no routing table, so they are laid over a table's answer afterwards.

use super::gaps::{Gap, GapCause};
use crate::model::{Location, Mount, Specificity};
use crate::served::{ListenerId, Request, Tables};
use crate::values::Host;

/// Which route gets one request, and what that does with it. The default is that no route gets it.
#[derive(Default, PartialEq)]
pub struct RoutingAnswer {
    /// There are several if entries tie, and the request may then meet any of them.
    pub handlers: Vec<Handler>,
    pub route: Option<MatchedRoute>,
}

/// The route that gets a request.
#[derive(PartialEq)]
pub struct MatchedRoute {
    host: Host,
    /// The mount is in lower case.
    mount: Mount,
    /// Only the redirect of a host in `redirectFrom` is here, and not the route that the spec has at this mount.
    is_redirect: bool,
}

/// Something that a request may meet.
#[derive(Clone, Copy, PartialEq)]
pub enum Handler {
    /// One of our entries, by the hash of what it does. Two entries that do the same are equal, whatever their objects.
    Entry(u64),
    /// A route of the spec that our objects do not serve.
    Gap(GapCause),
}

impl RoutingAnswer {
    /// Routes a request by our own objects alone, with no regard to gaps. Each entry that ties for the request becomes
    /// a handler, and the first that has a mount names the route.
    pub fn from_tables(tables: &Tables, listener: &ListenerId, request: &Request) -> Self {
        let mut answer = Self::default();
        let entries = tables.route(listener, request);
        for entry in &entries {
            if answer.route.is_none()
                && let Some(mount) = &entry.mount
            {
                answer.route = Some(MatchedRoute {
                    host: entry.host_for(&request.host),
                    // Some proxies ignore case, so answers compare mounts without it.
                    mount: mount.in_lower_case(),
                    is_redirect: entries.iter().all(|tied| tied.is_redirect_from),
                });
            }
            answer.handlers.push(Handler::Entry(entry.effect));
        }
        answer
    }

    /// Takes in a gap that covers the request. The gap gets the request if it is more specific than the route that has
    /// it, and ties with that route if it has the same host and mount.
    ///
    /// So a gap at `/admin` takes `/admin/users` from `/`, but leaves it with a route at `/admin/users`.
    pub fn lay_over(&mut self, gap: &Gap) {
        let location = &gap.location;
        if self.is_less_specific_than(location) {
            self.route = Some(MatchedRoute {
                host: location.host.clone(),
                mount: location.mount.in_lower_case(),
                is_redirect: false,
            });
            self.handlers.clear();
        }
        // This holds both for a gap that has just taken the request, and for one that ties.
        if self.is_from(location) {
            self.handlers.push(Handler::Gap(gap.cause));
        }
    }

    /// Whether a route at `location`, which covers the request, would get it in place of the route that has it, if any
    /// has. This goes by what the spec means, as [`Location::specificity`] does, and not by any one proxy's ranking.
    fn is_less_specific_than(&self, location: &Location) -> bool {
        let Some(route) = &self.route else {
            return true;
        };
        Specificity::of(&route.host, &route.mount) < location.specificity()
    }

    /// Whether the route that gets the request has this location's host and mount.
    pub fn is_from(&self, location: &Location) -> bool {
        let Some(route) = &self.route else {
            return false;
        };
        route.host == location.host && route.mount == location.mount.in_lower_case()
    }

    /// Whether both answers have a route, and this one's host is the wider, as `*.example.com` is than `a.example.com`.
    ///
    /// This shows that a write has left a named host's request to a wildcard, which most proxies would not use for it.
    pub fn is_from_wider_host_than(&self, other: &Self) -> bool {
        match (&self.route, &other.route) {
            (Some(route), Some(other)) => route.host.specificity() < other.host.specificity(),
            _ => false,
        }
    }

    /// Whether the request is for a route that cannot be served. Only an answer with gaps laid over it can say so.
    pub fn is_unsupported(&self) -> bool {
        self.may_meet(&Handler::Gap(GapCause::Unsupported))
    }

    /// Whether this handler gets the request, or is one of those that tie for it.
    pub fn may_meet(&self, handler: &Handler) -> bool {
        self.handlers.contains(handler)
    }

    /// Whether the request may meet the same thing under both answers.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.handlers.iter().any(|handler| other.may_meet(handler))
    }
}
