//! Which of a Gateway's listeners would take a route, as far as the Gateway's spec shows.
//!
//! A listener *allows* routes by its `allowedRoutes`, and *admits* them for a host if its hostname also *meets* that
//! host, which means that they have some requests in common: `*.example.com` and `shop.example.com` meet, whichever of
//! them is the listener's. Knowing this beforehand keeps a route that serves from being replaced by one that is
//! refused.

use crate::api::Key;
use crate::api::gateway::Listener;
use crate::model::{Problem, ValidSpec};
use crate::served::listener::{self, meets};
use crate::values::Host;

/// A spec's HTTPRoutes, and the Gateway that they ask to attach to.
#[derive(Clone, Copy)]
pub struct Admission<'a> {
    pub gateway: &'a Key,
    /// All of the Gateway's own listeners.
    pub listeners: &'a [Listener],
    /// Of the listeners on one port, only the best for a host gets that host's requests.
    pub isolates_listeners: bool,
    pub spec: &'a ValidSpec,
    /// The HTTPRoutes' hosts.
    pub hosts: &'a [&'a Host],
}

impl<'a> Admission<'a> {
    /// Whether a listener allows HTTPRoutes from the spec's namespace.
    pub fn allows(self, listener: &Listener) -> bool {
        listener::allows(
            listener,
            self.gateway.namespace(),
            self.spec.key.namespace(),
        )
    }

    /// Whether a listener admits the routes for at least one of their hosts.
    pub fn admits(self, listener: &Listener) -> bool {
        self.allows(listener) && self.hosts.iter().any(|host| meets(listener, host))
    }

    /// Why the routes would get no requests for a host through any of `candidates`, the listeners that they would
    /// attach to. Either none admits them, or each that does loses the host to a more specific listener. Gives `None`
    /// if they would get requests.
    pub fn why_not_served(self, host: &Host, candidates: &[&Listener]) -> Option<Problem> {
        if let Some(problem) = self.why_not_admitted(host, candidates) {
            return Some(problem);
        }
        let better = self.listener_that_beats_all(host, candidates)?;
        Some(Problem::HostOnAnotherListener {
            gateway: self.gateway.clone(),
            host: host.to_string(),
            listener: better.name.to_string(),
            namespace: self.spec.key.namespace().to_string(),
        })
    }

    /// Why none of `candidates` both is for a host and allows the routes. Gives `None` if one does. The two causes are
    /// told apart because the user mends one in a listener's `hostname`, and the other in its `allowedRoutes`.
    pub fn why_not_admitted(self, host: &Host, candidates: &[&Listener]) -> Option<Problem> {
        let Some(first_for_host) = candidates.iter().find(|candidate| meets(candidate, host))
        else {
            return Some(Problem::NoListenerForHost {
                gateway: self.gateway.clone(),
                host: host.to_string(),
                hostnames: list_hostnames(candidates),
            });
        };
        if candidates
            .iter()
            .any(|candidate| self.admits_host(candidate, host))
        {
            return None;
        }
        Some(Problem::NamespaceNotAllowed {
            gateway: self.gateway.clone(),
            host: host.to_string(),
            listener: first_for_host.name.to_string(),
            namespace: self.spec.key.namespace().to_string(),
        })
    }

    /// Whether the Gateway would accept the routes on this listener for a host. Another listener may still get the
    /// requests.
    fn admits_host(self, listener: &Listener, host: &Host) -> bool {
        meets(listener, host) && self.allows(listener)
    }

    /// The listener to blame if every candidate that admits a host loses its requests to a more specific one. It is the
    /// one that beats the first candidate. A route for `shop.example.com` on the listener `*.example.com` is accepted,
    /// but gets nothing if that port also has a listener for `shop.example.com`.
    fn listener_that_beats_all(
        self,
        host: &Host,
        candidates: &[&Listener],
    ) -> Option<&'a Listener> {
        // On Traefik and Kong, a more specific listener takes nothing away. A route for any host takes its listener's
        // own hostname, so it has no one host that it could lose.
        if !self.isolates_listeners || host.is_any() {
            return None;
        }
        let mut first_better = None;
        for candidate in candidates {
            if self.admits_host(candidate, host) {
                // One candidate that keeps its requests is enough to serve the host, so that ends the search.
                let better = self.better_listener(candidate, host)?;
                first_better.get_or_insert(better);
            }
        }
        first_better
    }

    /// The listener that gets a host's requests in place of the candidate, because its hostname is more specific. Only
    /// listeners on one port compete for a request.
    fn better_listener(self, candidate: &Listener, host: &Host) -> Option<&'a Listener> {
        let on_same_port = self
            .listeners
            .iter()
            .filter(|other| other.port == candidate.port);
        let closest = listener::closest(on_same_port, host)?;
        let is_better =
            listener::host(closest).specificity() > listener::host(candidate).specificity();
        if is_better { Some(closest) } else { None }
    }
}

/// The listeners' hostnames, such as `a.example.com, *.example.org`, to show the user what the Gateway does serve.
fn list_hostnames(listeners: &[&Listener]) -> String {
    let mut hostnames = Vec::new();
    for listener in listeners {
        hostnames.push(listener.hostname.as_deref().unwrap_or_default());
    }
    hostnames.join(", ")
}
