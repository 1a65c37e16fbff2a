//! The spec of Envoy Gateway's SecurityPolicy and BackendTrafficPolicy.

use serde::Deserialize;

use crate::api::Object;
use crate::api::foreign::foreign;
use crate::api::gateway::{BackendRef, CorsFilter, Reference};
use crate::policy::PolicyField;
use crate::served::Check;

foreign! {
    /// The spec of either kind of policy. One struct serves both, as their fields do not clash.
    pub struct AttachedSpec {
        pub target_refs: Vec<Reference>,
        pub merge_type: Option<String>,
        pub authorization: Option<Authorization>,
        pub cors: Option<CorsFilter>,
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

    /// Gives the setting that a field of our policy is written as, if this spec has it.
    pub fn setting(&self, field: PolicyField) -> Option<String> {
        Some(match field {
            PolicyField::AllowFrom => {
                let rules = self.authorization.as_ref()?.rules.iter();
                Vec::from_iter(rules.flat_map(|rule| rule.principal.client_cidrs.clone())).join(",")
            }
            PolicyField::RateLimit => self.rate_limit.as_ref().map(|_| String::new())?,
            PolicyField::Cors => self.cors.as_ref()?.allow_origins.join(","),
            PolicyField::BasicAuth => self.basic_auth.as_ref()?.users.name.clone(),
            PolicyField::ForwardAuth => self.ext_auth.as_ref()?.http.path_override.clone(),
            PolicyField::MaxBodySize => self.request_buffer.as_ref()?.limit.clone(),
        })
    }

    pub fn has(&self, field: PolicyField) -> bool {
        self.setting(field).is_some()
    }

    /// Lists what a request meets in this spec. `policy` is the object that has it.
    pub fn checks(&self, policy: &Object) -> Vec<Check> {
        let mut checks = Vec::new();
        for field in PolicyField::ALL {
            if let Some(setting) = self.setting(field) {
                checks.push(Check::of_field(field, setting, policy));
            }
        }
        checks
    }

    /// Whether the two specs let the same requests through.
    pub fn guards_like(&self, other: &Self) -> bool {
        self.without_cors() == other.without_cors()
    }

    fn without_cors(&self) -> Self {
        Self {
            cors: None,
            ..self.clone()
        }
    }
}
