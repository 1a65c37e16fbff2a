//! The policies that a Gateway's owner has put on the Gateway itself, or on one of its listeners.
//!
//! Only Envoy Gateway has such policies, for example a SecurityPolicy with an allow-list for the whole Gateway.

use super::parent::ResolvedParent;
use super::resolved::Attachment;
use crate::api::gateway::{Listener, ParentReference};
use crate::api::{Key, Kind, KindRole, Object};
use crate::cluster::View;
use crate::model::ValidSpec;
use crate::served::Surroundings;
use crate::served::listener::{closest_policy, is_selected_by, meets, policy_on, speaks_http};

/// The Gateways' policies that apply to the routes, each once. The routes' own policies are merged into these, so the
/// proxy's code checks them for what such a merge would break or override. On a listener that has a policy, that one
/// takes the place of the Gateway's.
pub fn over_routes(
    spec: &ValidSpec,
    parents: &[ResolvedParent],
    attachment: &Attachment,
    view: &View,
) -> Vec<Object> {
    let mut policies = Vec::new();
    // With no policy of the routes' own, nothing is merged.
    if spec.routes.iter().all(|route| route.policy.is_empty()) {
        return policies;
    }
    for parent in parents {
        for listener in serving_listeners(spec, parent, attachment) {
            for kind in view.profiles().kinds_with(KindRole::GatewayPolicy) {
                if let Some(policy) = closest_policy(kind, &parent.parent.gateway, listener, view)
                    && !policies.contains(&policy)
                {
                    policies.push(policy);
                }
            }
        }
    }
    policies
}

/// The names of the listeners that serve the routes on a parent's Gateway, by which to look up their policies. `None`
/// stands for the listeners of a ListenerSet, which have only the whole Gateway's policies.
fn serving_listeners<'a>(
    spec: &ValidSpec,
    parent: &'a ResolvedParent,
    attachment: &Attachment,
) -> Vec<Option<&'a str>> {
    let mut names = Vec::new();
    for parent_ref in &attachment.serving {
        let (kind, key) = parent_ref.target(spec.key.namespace());
        if kind == Kind::ListenerSet {
            names.push(None);
        } else if key == parent.parent.gateway
            && let Some(gateway) = parent.gateway_spec()
        {
            for listener in &gateway.listeners {
                if serves_through(listener, parent_ref, spec) {
                    names.push(Some(listener.name.as_str()));
                }
            }
        }
    }
    names
}

/// Whether a `parentRef` may attach the routes to this listener of its Gateway. That needs only some requests in common,
/// so a route for `*.example.com` attaches to a listener for `shop.example.com`.
///
/// This ignores `allowedRoutes` on purpose. Those can change after the routes are written, and it is safer to check one
/// policy too many.
fn serves_through(listener: &Listener, parent_ref: &ParentReference, spec: &ValidSpec) -> bool {
    is_selected_by(listener, parent_ref.section_name.as_deref())
        && speaks_http(listener)
        && spec.hosts().any(|host| meets(listener, host))
}

/// Whether a listener has a policy that the Gateway's other listeners lack. A ListenerSet must not take a host from
/// such a listener, because the host's requests would then go round that policy.
pub fn has_own_policy(gateway: &Key, listener: &Listener, view: &View) -> bool {
    let mut kinds = view.profiles().kinds_with(KindRole::GatewayPolicy);
    kinds.any(|kind| policy_on(kind, gateway, Some(&listener.name), view).is_some())
}

/// Whether the cluster has a kind of policy that cannot be read in this Gateway's namespace. Any listener may then have
/// a policy that cannot be seen.
pub fn are_unknown(gateway: &Key, view: &View) -> bool {
    let mut kinds = view.profiles().kinds_with(KindRole::GatewayPolicy);
    kinds.any(|kind| view.has_kind(kind) && view.cannot_read(kind, gateway.namespace()).is_some())
}
