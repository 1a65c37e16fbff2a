//! Where the certificate goes on a Gateway: on an HTTPS listener that the Gateway has, or in a ListenerSet.
//!
//! A ListenerSet adds listeners to a Gateway without editing it, which the operator never does. A listener is *usable*
//! if it allows the routes and its hostname covers one of their hosts. `listeners.https` has only usable ones.

use std::collections::BTreeSet;

use super::listener_sets::{self, SharedSets};
use super::parent_listeners::ParentListeners;
use super::resolved::Attachment;
use crate::api::gateway::Listener;
use crate::api::{Key, Kind};
use crate::cluster::View;
use crate::model::{Problem, Warning};
use crate::served::listener::covers;
use crate::values::Host;

const USUAL_HTTPS_PORT: i32 = 443;

/// Sees that each host has an HTTPS listener with the spec's certificate, for a spec that has `tls`. Gives the
/// ListenerSets to attach to, if the Gateway's own listeners lack the certificate and a set can bring it.
///
/// Otherwise it gives `None`. A host with no HTTPS listener at all is then added to `attachment` as a flaw, which means
/// that the route would not be served. A host that is served with another certificate is at most a warning.
pub fn provide(
    listeners: &ParentListeners,
    view: &View,
    attachment: &mut Attachment,
) -> Option<BTreeSet<Key>> {
    let admission = listeners.admission;
    let spec = admission.spec;
    let secret = spec.secret().map(|name| spec.key.sibling(name));
    let mut lacking_certificate = admission.hosts.to_vec();
    lacking_certificate.retain(|host| !has_certificate(host, secret.as_ref(), listeners));
    // If no host lacks the certificate, the Gateway's own listeners will do.
    let &first_lacking = lacking_certificate.first()?;

    if can_listener_set_help(&lacking_certificate, listeners, view)
        && let Some(secret) = &secret
    {
        // The Gateway's own HTTPS listener shows which port the proxy serves, such as 8443 with Traefik's chart.
        let port = listeners
            .https
            .first()
            .map_or(USUAL_HTTPS_PORT, |listener| listener.port);
        return Some(SharedSets::new(admission, secret, port, view).join(attachment));
    }

    if let Some(host) = first_host_without_https(listeners) {
        if let Some(problem) = why_no_https(host, secret, listeners) {
            attachment.flaws.push(problem);
        }
    } else if spec.issuer().is_some() {
        // HTTPS works, but the certificate that the user is having issued goes unused.
        attachment.warnings.push(Warning::OtherCertificate {
            gateway: admission.gateway.clone(),
            host: first_lacking.clone(),
            secret,
        });
    }
    None
}

/// Whether an HTTPS listener serves a host with this secret. Where the spec names no secret, any certificate will do.
fn has_certificate(host: &Host, secret: Option<&Key>, listeners: &ParentListeners) -> bool {
    let mut covering = listeners
        .https
        .iter()
        .filter(|listener| covers(listener, host));
    match secret {
        Some(secret) => {
            covering.any(|listener| refers_to_secret(listener, secret, listeners.admission.gateway))
        }
        None => covering.next().is_some(),
    }
}

/// Whether a listener has this secret among its certificates. A reference with no namespace means the Gateway's.
fn refers_to_secret(listener: &Listener, secret: &Key, gateway: &Key) -> bool {
    let Some(tls) = &listener.tls else {
        return false;
    };
    for reference in &tls.certificate_refs {
        let namespace = reference
            .namespace
            .as_deref()
            .unwrap_or(gateway.namespace());
        if Key::new(namespace, &reference.name) == *secret {
            return true;
        }
    }
    false
}

/// The first host that no usable HTTPS listener covers, with whatever certificate. Without a ListenerSet, that host
/// cannot be served over HTTPS at all.
fn first_host_without_https<'a>(listeners: &ParentListeners<'a>) -> Option<&'a Host> {
    let mut hosts = listeners.admission.hosts.iter().copied();
    hosts.find(|host| {
        !listeners
            .https
            .iter()
            .any(|listener| covers(listener, host))
    })
}

/// Whether it is worth writing a ListenerSet for these hosts: the Gateway allows one, at least one host is free to go
/// in it, and the operator can read that kind, as it cannot before Gateway API 1.5.
fn can_listener_set_help(hosts: &[&Host], listeners: &ParentListeners, view: &View) -> bool {
    let admission = listeners.admission;
    allows_listener_sets(listeners)
        && hosts
            .iter()
            .any(|host| listener_sets::can_have(host, admission, view))
        && view
            .cannot_read(Kind::ListenerSet, admission.spec.key.namespace())
            .is_none()
}

/// Whether the Gateway's `allowedListeners` takes a ListenerSet from the spec's namespace. Without that field, it takes
/// none.
fn allows_listener_sets(listeners: &ParentListeners) -> bool {
    let Some(allowed) = &listeners.gateway.allowed_listeners else {
        return false;
    };
    let admission = listeners.admission;
    match allowed.namespaces.from.as_str() {
        "All" => true,
        "Same" => admission.gateway.namespace() == admission.spec.key.namespace(),
        // Namespaces' labels cannot be read, so the set may be refused. That is risked only where a host would
        // otherwise have no HTTPS at all.
        "Selector" => first_host_without_https(listeners).is_some(),
        _ => false,
    }
}

/// The most helpful reason why a host has no usable HTTPS listener: one is there but keeps the routes out, the Gateway
/// has no listener for the host at all, or it has none for HTTPS.
fn why_no_https(host: &Host, secret: Option<Key>, listeners: &ParentListeners) -> Option<Problem> {
    let admission = listeners.admission;
    // This looks at all of the Gateway's listeners, since the reason lies with those that are not usable.
    let mut https_for_host = Vec::from_iter(admission.listeners);
    https_for_host.retain(|listener| listener.protocol == "HTTPS" && covers(listener, host));
    if https_for_host
        .iter()
        .any(|listener| !admission.allows(listener))
    {
        return admission.why_not_admitted(host, &https_for_host);
    }
    if !admission
        .listeners
        .iter()
        .any(|listener| covers(listener, host))
        && let Some(problem) =
            admission.why_not_admitted(host, &Vec::from_iter(admission.listeners))
    {
        return Some(problem);
    }
    Some(Problem::NoHttpsListener {
        gateway: admission.gateway.clone(),
        host: host.clone(),
        secret,
    })
}
