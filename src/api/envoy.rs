//! Envoy Gateway's SecurityPolicy and BackendTrafficPolicy. One struct serves both, as their fields do not clash.

use super::foreign::foreign;
use super::gateway::{BackendRef, Cors, ParentRef, Reference};
use super::json::{items, to_json};
use super::{Key, Kind, Object};

foreign! {
    pub struct AttachedSpec {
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
pub fn gateways_of(policy: &Object) -> Vec<(Key, Option<String>)> {
    let Some(spec) = policy.attached().map(to_json) else {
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

impl AttachedSpec {
    /// Whether it has the setting that this field is written as.
    pub fn has(&self, field: crate::policy::Field) -> bool {
        match field {
            crate::policy::Field::AllowFrom => self.authorization.is_some(),
            crate::policy::Field::RateLimit => self.rate_limit.is_some(),
            crate::policy::Field::Cors => self.cors.is_some(),
            crate::policy::Field::BasicAuth => self.basic_auth.is_some(),
            crate::policy::Field::ForwardAuth => self.ext_auth.is_some(),
            crate::policy::Field::MaxBodySize => self.request_buffer.is_some(),
        }
    }
}
