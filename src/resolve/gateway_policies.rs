//! The policies that a Gateway's owner has put on the Gateway itself, or on one of its listeners.

use super::admission::covers;
use super::gateways::Found;
use crate::api::gateway::Listener;
use crate::api::{Key, Kind, Object};
use crate::cluster::{Heading, View};
use crate::model::ValidSpec;

/// Those that may apply to the spec's requests.
pub fn over_routes(spec: &ValidSpec, parents: &[Found], view: &View) -> Vec<Object> {
    let mut policies = Vec::new();
    if spec.routes.iter().all(|route| route.policy.is_empty()) {
        return policies;
    }
    for found in parents {
        let Some(gateway) = found.gateway.as_ref().and_then(Object::gateway) else {
            continue;
        };
        // With TLS, the routes attach to more listeners than the one that they name.
        let named = found.parent.claimed_listener(spec);
        let may_serve = |listener: &&Listener| {
            (named.is_empty() || listener.name == named)
                && spec.hosts().any(|host| covers(listener, host))
        };
        let key = &found.parent.gateway;
        policies.extend(on(key, None, view));
        for listener in gateway.listeners.iter().filter(may_serve) {
            policies.extend(on(key, Some(&listener.name), view));
        }
    }
    policies
}

/// Whether a listener has a policy that the Gateway's other listeners lack.
pub fn listener_has_one(gateway: &Key, listener: &Listener, view: &View) -> bool {
    !on(gateway, Some(&listener.name), view).is_empty()
}

/// Why the Gateways' SecurityPolicies are not known, if they are not.
pub fn why_unknown(parents: &[Found], view: &View) -> Option<String> {
    parents.iter().find_map(|found| {
        view.cannot_read(
            Kind::GatewaySecurityPolicy,
            found.parent.gateway.namespace(),
        )
    })
}

fn on(gateway: &Key, listener: Option<&str>, view: &View) -> Vec<Object> {
    let mut policies = Vec::new();
    for kind in Kind::ON_GATEWAYS {
        let heading = Heading::PoliciesOn(kind, gateway.clone(), listener.map(String::from));
        for key in view.find(&heading) {
            policies.extend(view.get(kind, key).found());
        }
    }
    policies
}
