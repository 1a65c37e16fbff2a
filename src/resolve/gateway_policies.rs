//! The policies that a Gateway's owner has put on the Gateway itself, or on one of its listeners.

use super::admission::covers;
use super::gateways::Found;
use crate::api::gateway::Listener;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Heading, View};
use crate::model::{Attachment, ValidSpec};

/// Those that the routes' policies are merged into. A listener's policy takes the place of the Gateway's there.
pub fn over_routes(
    spec: &ValidSpec,
    parents: &[Found],
    attachment: &Attachment,
    view: &View,
) -> Vec<Object> {
    let mut policies = Vec::new();
    if spec.routes.iter().all(|route| route.policy.is_empty()) {
        return policies;
    }
    for found in parents {
        let gateway = &found.parent.gateway;
        for listener in serving_listeners(spec, found, attachment) {
            for kind in Kind::ON_GATEWAYS {
                let closest =
                    on(kind, gateway, listener, view).or_else(|| on(kind, gateway, None, view));
                policies.extend(closest.filter(|policy| !policies.contains(policy)));
            }
        }
    }
    policies
}

/// By name. `None` stands for those of a ListenerSet, which have only the whole Gateway's policies.
fn serving_listeners<'a>(
    spec: &ValidSpec,
    found: &'a Found,
    attachment: &Attachment,
) -> Vec<Option<&'a str>> {
    let listeners = found
        .gateway
        .as_ref()
        .and_then(Object::gateway)
        .map_or(&[][..], |it| &it.listeners);
    let mut serving = Vec::new();
    for parent in &attachment.serving {
        match parent.target(spec.key.namespace()) {
            (Kind::ListenerSet, _) => serving.push(None),
            (_, gateway) if gateway == found.parent.gateway => {
                for listener in listeners {
                    let is_meant = parent
                        .section_name
                        .as_ref()
                        .is_none_or(|name| *name == listener.name);
                    if is_meant
                        && listener.protocol.starts_with("HTTP")
                        && spec.hosts().any(|host| covers(listener, host))
                    {
                        serving.push(Some(listener.name.as_str()));
                    }
                }
            }
            _ => {}
        }
    }
    serving
}

/// Whether a listener has a policy that the Gateway's other listeners lack.
pub fn listener_has_one(gateway: &Key, listener: &Listener, view: &View) -> bool {
    Kind::ON_GATEWAYS
        .into_iter()
        .any(|kind| on(kind, gateway, Some(&listener.name), view).is_some())
}

/// Why a Gateway's SecurityPolicies are not known, in a cluster that has the kind.
pub fn why_unknown(gateway: &Key, view: &View) -> Option<String> {
    view.capabilities()
        .api_version(Kind::GatewaySecurityPolicy)?;
    view.cannot_read(Kind::GatewaySecurityPolicy, gateway.namespace())
}

/// Of several, Envoy Gateway uses the oldest.
fn on(kind: Kind, gateway: &Key, listener: Option<&str>, view: &View) -> Option<Object> {
    let heading = Heading::PoliciesOn(kind, gateway.clone(), listener.map(String::from));
    let policies = view
        .find(&heading)
        .filter_map(|key| view.get(kind, key).found());
    policies.min_by_key(|policy| policy.meta.created)
}
