//! Declares Envoy Gateway's SecurityPolicy and BackendTrafficPolicy as kinds, and finds what each attaches to.

use serde::Deserialize;
use serde_json::Value;

use super::spec::AttachedSpec;
use crate::api::gateway::ParentReference;
use crate::api::json::{items, text, to_json};
use crate::api::{Feature, Kind, KindInfo, KindRole, Object, ProxyKind, Spec};
use crate::served::listener;

pub const SECURITY_POLICY: Kind = Kind::OfProxy(&SECURITY);
pub const TRAFFIC_POLICY: Kind = Kind::OfProxy(&TRAFFIC);
/// The two kinds of policy, where they attach to an HTTPRoute.
pub const ON_ROUTES: [Kind; 2] = [SECURITY_POLICY, TRAFFIC_POLICY];
/// The two kinds of policy, where they attach to a Gateway.
pub const ON_GATEWAYS: [Kind; 2] = [GATEWAY_SECURITY_POLICY, GATEWAY_TRAFFIC_POLICY];
pub const GATEWAY_SECURITY_POLICY: Kind = Kind::OfProxy(&GATEWAYS_SECURITY);
pub const GATEWAY_TRAFFIC_POLICY: Kind = Kind::OfProxy(&GATEWAYS_TRAFFIC);

static SECURITY: ProxyKind = ProxyKind {
    about: KindInfo {
        name: "SecurityPolicy",
        plural: "securitypolicies",
        feature: Some(Feature::GATEWAY_API),
        needed_for: "guards and CORS on Envoy Gateway",
    },
    versions: &["gateway.envoyproxy.io/v1alpha1"],
    role: KindRole::RoutePolicy,
    position: 0,
    namesake: None,
    // `mergeType` came with Envoy Gateway 1.8. Without it, a route's policy replaces the Gateway's.
    newer_field: Some("mergeType"),
    normalise: |spec| to_json(AttachedSpec::deserialize(spec).unwrap_or_default()),
    trim: |policy| policy.spec = Spec::Unread,
    labels: routes_of,
};

static TRAFFIC: ProxyKind = ProxyKind {
    about: KindInfo {
        name: "BackendTrafficPolicy",
        plural: "backendtrafficpolicies",
        needed_for: "limits on Envoy Gateway",
        ..SECURITY.about
    },
    position: 1,
    newer_field: None,
    ..SECURITY
};

static GATEWAYS_SECURITY: ProxyKind = ProxyKind {
    about: KindInfo {
        needed_for: "forwardAuth on Envoy Gateway, and seeing a Gateway's own guards",
        ..SECURITY.about
    },
    role: KindRole::GatewayPolicy,
    namesake: Some(&SECURITY),
    newer_field: None,
    labels: gateway_labels,
    ..SECURITY
};

static GATEWAYS_TRAFFIC: ProxyKind = ProxyKind {
    about: KindInfo {
        needed_for: "seeing a Gateway's own limits",
        ..TRAFFIC.about
    },
    position: 1,
    namesake: Some(&TRAFFIC),
    ..GATEWAYS_SECURITY
};

/// Gives a label for each Gateway or listener that a policy attaches to in its own namespace.
fn gateway_labels(policy: &Object) -> Vec<String> {
    let namespace = policy.key.namespace();
    let mut labels = Vec::new();
    for target in gateway_targets(policy) {
        let (_, gateway) = target.target(namespace);
        // A status also names the Gateways of any route that the policy is for, and those may be anyone's.
        if gateway.namespace() == namespace {
            labels.push(listener::policy_label(
                &gateway,
                target.section_name.as_deref(),
            ));
        }
    }
    labels
}

/// Lists the Gateways that a policy names or selects.
fn gateway_targets(policy: &Object) -> Vec<ParentReference> {
    let Some(spec) = policy.proxy_spec() else {
        return Vec::new();
    };
    let mut targets = Vec::new();
    for named in items(&spec["targetRefs"])
        .iter()
        .chain([&spec["targetRef"]])
    {
        if is_for_gateways(named)
            && let Ok(target) = ParentReference::deserialize(named)
        {
            targets.push(target);
        }
    }
    // The operator keeps no Gateway's labels, so what a selector has chosen is read off the status.
    if items(&spec["targetSelectors"]).iter().any(is_for_gateways)
        && let Some(status) = policy.reported()
    {
        for ancestor in &status.ancestors {
            if let Some(target) = &ancestor.parent_ref {
                targets.push(target.clone());
            }
        }
    }
    targets
}

fn is_for_gateways(target: &Value) -> bool {
    target["kind"] == Kind::Gateway.name()
}

/// Lists the HTTPRoutes that a policy attaches to, each as `namespace/name`.
fn routes_of(policy: &Object) -> Vec<String> {
    let Some(spec) = policy.proxy_spec() else {
        return Vec::new();
    };
    let mut routes = Vec::new();
    for target in items(&spec["targetRefs"]) {
        if target["kind"] == Kind::HttpRoute.name() {
            routes.push(policy.key.sibling(text(&target["name"])).to_string());
        }
    }
    routes
}
