//! Which routes and which hosts a Gateway's listener takes, as far as the Gateway's spec shows.
//!
//! A route attaches to a listener if three things hold:
//!
//! | The listener | Which goes by |
//! |---|---|
//! | [`is_selected_by`] the route | The `sectionName` in the route's `parentRefs` |
//! | [`allows`] the route | The listener's protocol and `allowedRoutes` |
//! | [`meets`] one of the route's hosts | The listener's `hostname` |
//!
//! A listener that [`covers`] a host does more than meet it: all of that host's requests are for it.

use super::Surroundings;
use crate::api::gateway::Listener;
use crate::api::{Key, Kind, Object};
use crate::values::Host;

pub fn host(listener: &Listener) -> Host {
    Host::stored(listener.hostname.as_deref().unwrap_or_default())
}

/// Whether a `parentRef` with this `sectionName` means the listener. One that has none means every listener.
pub fn is_selected_by(listener: &Listener, section_name: Option<&str>) -> bool {
    section_name.is_none_or(|name| name == listener.name)
}

/// Whether the listener has a protocol that an HTTPRoute can be served by.
pub fn speaks_http(listener: &Listener) -> bool {
    matches!(listener.protocol.as_str(), "HTTP" | "HTTPS")
}

/// Whether every request to a route's host is for the listener. A route for any host takes the listener's.
pub fn covers(listener: &Listener, route_host: &Host) -> bool {
    route_host.is_any() || host(listener).covers(route_host)
}

/// Whether some requests to a route's host are for the listener.
pub fn meets(listener: &Listener, route_host: &Host) -> bool {
    covers(listener, route_host) || route_host.covers(&host(listener))
}

/// Of listeners that compete for a request, the one whose hostname fits its host best.
pub fn closest<'a>(
    listeners: impl Iterator<Item = &'a Listener>,
    requested: &Host,
) -> Option<&'a Listener> {
    listeners
        .filter(|listener| host(listener).covers(requested))
        .max_by_key(|listener| host(listener).specificity())
}

/// Whether a listener in the namespace `own` allows HTTPRoutes from the namespace `from`.
///
/// Namespaces' labels cannot be read, so a selector is taken to allow the route unless it goes by their names.
pub fn allows(listener: &Listener, own: &str, from: &str) -> bool {
    let allowed = listener.allowed_routes.clone().unwrap_or_default();
    let is_namespace_allowed = match allowed.namespaces.from.as_str() {
        "Selector" => !allowed
            .namespaces
            .selector
            .is_some_and(|selector| selector.rules_out(from)),
        "Same" => own == from,
        "None" => false,
        // The API server fills this in. A Gateway in a file may be only a sketch, so there the route is allowed.
        _ => true,
    };
    let takes_kind = allowed.kinds.is_empty()
        || allowed
            .kinds
            .iter()
            .any(|kind| kind.kind.as_deref() == Some(Kind::HttpRoute.name()));
    is_namespace_allowed && takes_kind && speaks_http(listener)
}

/// The label of each policy that attaches to this whole Gateway, or to this one of its listeners.
pub fn policy_label(gateway: &Key, listener: Option<&str>) -> String {
    format!("{gateway}/{}", listener.unwrap_or_default())
}

/// The policy that attaches to a whole Gateway, or to one of its listeners. Of several, the oldest applies.
pub fn policy_on(
    kind: Kind,
    gateway: &Key,
    listener: Option<&str>,
    around: &dyn Surroundings,
) -> Option<Object> {
    let policies = around.labelled(kind, &policy_label(gateway, listener));
    policies
        .into_iter()
        .min_by_key(|policy| policy.meta.created)
}

/// The policy that applies on a listener. The listener's own takes the place of the Gateway's.
pub fn closest_policy(
    kind: Kind,
    gateway: &Key,
    listener: Option<&str>,
    around: &dyn Surroundings,
) -> Option<Object> {
    policy_on(kind, gateway, listener, around).or_else(|| policy_on(kind, gateway, None, around))
}
