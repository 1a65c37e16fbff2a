//! The listeners of one parent's Gateway, sorted by what they can do for the routes.

use super::admission::Admission;
use super::parent::ResolvedParent;
use crate::api::gateway::{GatewaySpec, Listener, ParentReference};
use crate::api::{Key, Kind};
use crate::model::{Parent, ValidSpec};
use crate::served::listener::covers;
use crate::values::Host;

/// One parent's listeners. A listener is *usable* if it allows the routes and covers one of their hosts.
pub struct ParentListeners<'a> {
    pub admission: Admission<'a>,
    pub gateway: &'a GatewaySpec,
    pub parent: &'a Parent,
    /// The listener that the parent names, or all of them if it names none.
    pub named: Vec<&'a Listener>,
    /// The usable HTTP listeners, whether or not they are named.
    pub http: Vec<&'a Listener>,
    /// The usable HTTPS listeners that are to serve the routes.
    pub https: Vec<&'a Listener>,
    /// A usable HTTPS listener is among `named`.
    pub names_https: bool,
}

impl<'a> ParentListeners<'a> {
    /// Sorts the listeners for HTTPRoutes that have these hosts. Gives `None` if the Gateway cannot be seen.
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
        let names_https = https.iter().any(|listener| is_named(listener, parent));
        // When TLS is asked for, a parent that names the HTTP listener means the whole Gateway.
        let means_whole_gateway = spec.tls.is_some() && !names_https;
        if !means_whole_gateway {
            https.retain(|listener| {
                is_named(listener, parent) || is_named_for_tls(listener, parent, spec)
            });
        }
        let named = gateway
            .listeners
            .iter()
            .filter(|listener| is_named(listener, parent));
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

    /// Whether a listener that the parent names takes the routes.
    pub fn named_takes_routes(&self) -> bool {
        self.named
            .iter()
            .any(|listener| self.admission.takes(listener))
    }

    /// The first usable HTTP listener that the parent names.
    pub fn named_http(&self) -> Option<&'a Listener> {
        self.http
            .iter()
            .copied()
            .find(|listener| is_named(listener, self.parent))
    }

    /// The HTTP listeners that are to redirect to HTTPS: all the usable ones if the parent names a usable HTTPS
    /// listener, and otherwise those that it names.
    pub fn redirecting(&self) -> Vec<&'a Listener> {
        let mut listeners = self.http.clone();
        if !self.names_https {
            listeners.retain(|listener| is_named(listener, self.parent));
        }
        listeners
    }

    /// The `parentRef` that attaches a route to this one listener.
    pub fn reference_to(&self, listener: &Listener) -> ParentReference {
        ParentReference::new(Kind::Gateway, &self.parent.gateway, Some(&listener.name))
    }
}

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

/// A parent with no `sectionName` names every listener.
fn is_named(listener: &Listener, parent: &Parent) -> bool {
    match &parent.section {
        Some(section) => listener.name == *section,
        None => true,
    }
}

/// With TLS, the hosts may be spread over all the listeners that the spec's parents name on this parent's Gateway.
fn is_named_for_tls(listener: &Listener, parent: &Parent, spec: &ValidSpec) -> bool {
    spec.tls.is_some() && is_named_by_spec(listener, &parent.gateway, spec)
}

/// Whether one of the spec's parents has this listener as its `sectionName`.
pub fn is_named_by_spec(listener: &Listener, gateway: &Key, spec: &ValidSpec) -> bool {
    let mut parents = spec.parents.iter();
    parents
        .any(|parent| parent.gateway == *gateway && parent.section.as_ref() == Some(&listener.name))
}
