//! The listeners of one parent's Gateway, sorted by what they can do for the routes.
//!
//! A *parent* is one of the spec's `parentRefs`. It *names* the listener in its `sectionName`, or every listener if it
//! has no `sectionName`.

use super::admission::Admission;
use super::parent::ResolvedParent;
use crate::api::gateway::{GatewaySpec, Listener, ParentReference};
use crate::api::{Key, Kind};
use crate::model::{Parent, ValidSpec};
use crate::served::listener::{self, covers};
use crate::values::Host;

/// One parent's listeners. A listener is *usable* if it allows the routes and covers one of their hosts. That is more
/// than admitting them, because the operator picks a listener by itself only if it can serve a whole host.
pub struct ParentListeners<'a> {
    pub admission: Admission<'a>,
    pub gateway: &'a GatewaySpec,
    pub parent: &'a Parent,
    /// The listeners that the parent names, whether or not they are usable.
    pub named: Vec<&'a Listener>,
    /// The usable HTTP listeners, whether or not they are named.
    pub http: Vec<&'a Listener>,
    /// The usable HTTPS listeners that are to serve the routes.
    pub https: Vec<&'a Listener>,
    /// A usable HTTPS listener is among `named`.
    pub names_https: bool,
}

impl<'a> ParentListeners<'a> {
    /// Sorts the listeners for HTTPRoutes that have these hosts, so that the caller can choose which serve the routes
    /// and which redirect to HTTPS. Gives `None` if the Gateway cannot be seen.
    pub fn new(
        resolved: &'a ResolvedParent,
        spec: &'a ValidSpec,
        hosts: &'a [&'a Host],
    ) -> Option<Self> {
        let gateway = resolved.gateway_spec()?;
        let parent = resolved.parent;
        let admission = Admission {
            gateway: &parent.gateway,
            listeners: &gateway.listeners,
            isolates_listeners: resolved
                .known_proxy()
                .is_some_and(|proxy| proxy.matching.isolates_listeners),
            spec,
            hosts,
        };
        let mut https = usable_listeners("HTTPS", admission);
        let names_https = https
            .iter()
            .any(|listener| is_selected_by(listener, parent));
        // With TLS, a parent that names no usable HTTPS listener, as with `sectionName: http`, still has to be served
        // over HTTPS. So it is taken to mean all of the Gateway's usable HTTPS listeners.
        let means_whole_gateway = spec.tls.is_some() && !names_https;
        if !means_whole_gateway {
            https.retain(|listener| {
                is_selected_by(listener, parent) || is_named_for_tls(listener, parent, spec)
            });
        }
        let named = gateway
            .listeners
            .iter()
            .filter(|listener| is_selected_by(listener, parent));
        Some(Self {
            admission,
            gateway,
            parent,
            named: named.collect(),
            http: usable_listeners("HTTP", admission),
            https,
            names_https,
        })
    }

    /// Whether a listener that the parent names admits the routes. If none does, the Gateway would refuse an HTTPRoute
    /// with the `parentRef` as the user wrote it.
    pub fn any_selected_admits_routes(&self) -> bool {
        self.named
            .iter()
            .any(|listener| self.admission.admits(listener))
    }

    /// The first usable HTTP listener that the parent names. It decides the scheme and port for a spec without TLS.
    pub fn named_http(&self) -> Option<&'a Listener> {
        self.http
            .iter()
            .copied()
            .find(|listener| is_selected_by(listener, self.parent))
    }

    /// The HTTP listeners that are to redirect to HTTPS. A parent with `sectionName: https` says nothing of HTTP, so
    /// all the usable ones do. One with `sectionName: http` has chosen, so only that one does.
    pub fn redirecting(&self) -> Vec<&'a Listener> {
        let mut listeners = self.http.clone();
        if !self.names_https {
            listeners.retain(|listener| is_selected_by(listener, self.parent));
        }
        listeners
    }

    /// The `parentRef` that attaches a route to this one listener, so that HTTP can redirect while HTTPS serves.
    pub fn reference_to(&self, listener: &Listener) -> ParentReference {
        ParentReference::new(Kind::Gateway, &self.parent.gateway, Some(&listener.name))
    }
}

/// The listeners of a protocol, `HTTP` or `HTTPS`, whose `allowedRoutes` admit the routes and whose hostname covers at
/// least one of their hosts. One is enough, since other listeners may have the other hosts.
fn usable_listeners<'a>(protocol: &str, admission: Admission<'a>) -> Vec<&'a Listener> {
    let mut usable = Vec::new();
    for listener in admission.listeners {
        if listener.protocol == protocol
            && admission.allows(listener)
            && admission.hosts.iter().any(|host| covers(listener, host))
        {
            usable.push(listener);
        }
    }
    usable
}

/// Whether a parent means this listener. As in Gateway API, one with no `sectionName` means every listener.
fn is_selected_by(listener: &Listener, parent: &Parent) -> bool {
    listener::is_selected_by(listener, parent.section.as_deref())
}

/// Whether the spec has TLS, and any of its parents names this listener on this parent's Gateway. With one parent for
/// the listener of `a.example.com` and another for that of `b.example.com`, each parent then counts both, and neither
/// finds a host without HTTPS.
fn is_named_for_tls(listener: &Listener, parent: &Parent, spec: &ValidSpec) -> bool {
    spec.tls.is_some() && is_explicitly_named(listener, &parent.gateway, spec)
}

/// Whether one of the spec's parents has this listener as its `sectionName`. Unlike in `is_selected_by`, a parent with no
/// `sectionName` does not count.
pub fn is_explicitly_named(listener: &Listener, gateway: &Key, spec: &ValidSpec) -> bool {
    let mut parents = spec.parents.iter();
    parents
        .any(|parent| parent.gateway == *gateway && parent.section.as_ref() == Some(&listener.name))
}
