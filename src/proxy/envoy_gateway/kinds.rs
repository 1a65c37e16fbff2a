//! Envoy Gateway's SecurityPolicy and BackendTrafficPolicy. One struct serves both, as their fields do not clash.

use serde::Deserialize;

use crate::api::foreign::foreign;
use crate::api::gateway::{BackendRef, Cors, ParentRef, Reference};
use crate::api::json::{items, text, to_json};
use crate::api::{Feature, Key, Kind, KindInfo, KindRole, Object, ProxyKind, Spec};
use crate::policy::Field;
use crate::served::{Check, listener};

pub const SECURITY_POLICY: Kind = Kind::OfProxy(&SECURITY);
pub const TRAFFIC_POLICY: Kind = Kind::OfProxy(&TRAFFIC);
pub const ON_ROUTES: [Kind; 2] = [SECURITY_POLICY, TRAFFIC_POLICY];
/// The same two kinds where they attach to a Gateway.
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
    // It came with 1.8. Without it, a route's policy replaces the Gateway's.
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
    namesake: Some(SECURITY_POLICY),
    newer_field: None,
    labels: |policy| {
        gateways_of(policy)
            .iter()
            .map(|(gateway, name)| listener::policy_label(gateway, name.as_deref()))
            .collect()
    },
    ..SECURITY
};

static GATEWAYS_TRAFFIC: ProxyKind = ProxyKind {
    about: KindInfo {
        needed_for: "seeing a Gateway's own limits",
        ..TRAFFIC.about
    },
    position: 1,
    namesake: Some(TRAFFIC_POLICY),
    ..GATEWAYS_SECURITY
};

foreign! { pub struct AttachedSpec {
        pub target_refs: Vec<Reference>,
        pub merge_type: Option<String>,
        pub authorization: Option<Authorization>,
        pub cors: Option<Cors>,
        pub basic_auth: Option<BasicAuth>,
        pub ext_auth: Option<ExtAuth>,
        pub rate_limit: Option<RateLimit>,
        pub request_buffer: Option<RequestBuffer>,
    }

    pub struct Authorization {
        pub default_action: String,
        pub rules: Vec<AuthorizationRule>,
    }

    pub struct AuthorizationRule {
        pub action: String,
        pub principal: Principal,
    }

    pub struct Principal {
        #[serde(rename = "clientCIDRs")]
        pub client_cidrs: Vec<String>,
    }

    pub struct BasicAuth {
        pub users: Reference,
    }

    pub struct ExtAuth {
        pub fail_open: bool,
        pub headers_to_ext_auth: Vec<String>,
        pub http: HttpAuth,
    }

    pub struct HttpAuth {
        pub backend_refs: Vec<BackendRef>,
        pub path_override: String,
        pub headers_to_backend: Vec<String>,
    }

    pub struct RateLimit {
        pub r#type: String,
        pub local: LocalRateLimit,
    }

    pub struct LocalRateLimit {
        pub rules: Vec<RateLimitRule>,
    }

    pub struct RateLimitRule {
        pub client_selectors: Vec<ClientSelector>,
        pub limit: Limit,
    }

    pub struct ClientSelector {
        #[serde(rename = "sourceCIDR")]
        pub source_cidr: SourceCidr,
    }

    pub struct SourceCidr {
        pub r#type: String,
        pub value: String,
        pub invert: bool,
    }

    pub struct Limit {
        pub requests: u32,
        pub unit: String,
    }

    pub struct RequestBuffer {
        pub limit: String,
    }
}

impl AttachedSpec {
    pub fn of(policy: &Object) -> Option<Self> {
        Self::deserialize(policy.proxy_spec()?).ok()
    }

    /// The setting that this field of a policy is written as, if it has that.
    pub fn setting(&self, field: Field) -> Option<String> {
        Some(match field {
            Field::AllowFrom => {
                let rules = self.authorization.as_ref()?.rules.iter();
                Vec::from_iter(rules.flat_map(|rule| rule.principal.client_cidrs.clone())).join(",")
            }
            Field::RateLimit => self.rate_limit.as_ref().map(|_| String::new())?,
            Field::Cors => self.cors.as_ref()?.allow_origins.join(","),
            Field::BasicAuth => self.basic_auth.as_ref()?.users.name.clone(),
            Field::ForwardAuth => self.ext_auth.as_ref()?.http.path_override.clone(),
            Field::MaxBodySize => self.request_buffer.as_ref()?.limit.clone(),
        })
    }

    pub fn has(&self, field: Field) -> bool {
        self.setting(field).is_some()
    }

    /// `policy` is the object that has this spec.
    pub fn steps(&self, policy: &Object) -> Vec<Check> {
        let step = |field| Some(Check::of_field(field, self.setting(field)?, policy));
        Field::ALL.into_iter().filter_map(step).collect()
    }

    /// Whether the two let the same requests through.
    pub fn guards_like(&self, other: &Self) -> bool {
        Self {
            cors: None,
            ..self.clone()
        } == Self {
            cors: None,
            ..other.clone()
        }
    }
}

/// The Gateways of its own namespace that a policy attaches to, each with the one listener that it names, if it names one.
fn gateways_of(policy: &Object) -> Vec<(Key, Option<String>)> {
    let Some(spec) = policy.proxy_spec() else {
        return Vec::new();
    };
    let is_gateway = |target: &&serde_json::Value| target["kind"] == Kind::Gateway.name();
    let named = items(&spec["targetRefs"])
        .iter()
        .chain([&spec["targetRef"]]);
    let mut targets: Vec<ParentRef> = named
        .filter(is_gateway)
        .filter_map(|target| serde::Deserialize::deserialize(target).ok())
        .collect();
    // The operator keeps no Gateway's labels, so what a selector has chosen is read off the status.
    if items(&spec["targetSelectors"])
        .iter()
        .any(|selector| is_gateway(&selector))
    {
        let ancestors = policy
            .reported()
            .into_iter()
            .flat_map(|status| &status.ancestors);
        targets.extend(ancestors.filter_map(|ancestor| ancestor.parent_ref.clone()));
    }
    let locate = |target: ParentRef| (target.target(policy.key.namespace()).1, target.section_name);
    // A status also names the Gateways of any route that the policy is for, and those may be anyone's.
    let is_in_own_namespace =
        |(gateway, _): &(Key, _)| gateway.namespace() == policy.key.namespace();
    targets
        .into_iter()
        .map(locate)
        .filter(is_in_own_namespace)
        .collect()
}

/// The HTTPRoutes that a policy attaches to, each as `namespace/name`.
fn routes_of(policy: &Object) -> Vec<String> {
    let targets = policy
        .proxy_spec()
        .map_or(&[][..], |spec| items(&spec["targetRefs"]));
    let routes = targets
        .iter()
        .filter(|target| target["kind"] == Kind::HttpRoute.name());
    routes
        .map(|route| policy.key.sibling(text(&route["name"])).to_string())
        .collect()
}
