//! The policies that a Gateway's owner has put on the Gateway itself, or on one of its listeners.

use super::Attachment;
use super::gateways::ResolvedParent;
use crate::api::gateway::Listener;
use crate::api::{Key, Kind, KindRole, Object};
use crate::cluster::View;
use crate::model::ValidSpec;
use crate::served::Surroundings;
use crate::served::listener::{closest_policy, covers, policy_on};

/// Those that the routes' policies are merged into. A listener's policy takes the place of the Gateway's there.
pub fn over_routes(
    spec: &ValidSpec,
    parents: &[ResolvedParent],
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
            for kind in view.profiles().kinds_with(KindRole::GatewayPolicy) {
                let closest = closest_policy(kind, gateway, listener, view);
                policies.extend(closest.filter(|policy| !policies.contains(policy)));
            }
        }
    }
    policies
}

/// By name. `None` stands for those of a ListenerSet, which have only the whole Gateway's policies.
fn serving_listeners<'a>(
    spec: &ValidSpec,
    found: &'a ResolvedParent,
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
    view.profiles()
        .kinds_with(KindRole::GatewayPolicy)
        .any(|kind| policy_on(kind, gateway, Some(&listener.name), view).is_some())
}

/// Whether the cluster has a kind of policy that cannot be read for this Gateway.
pub fn are_unknown(gateway: &Key, view: &View) -> bool {
    let mut kinds = view.profiles().kinds_with(KindRole::GatewayPolicy);
    kinds.any(|kind| view.has_kind(kind) && view.cannot_read(kind, gateway.namespace()).is_some())
}
