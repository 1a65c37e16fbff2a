//! Envoy Gateway's SecurityPolicy and BackendTrafficPolicy. One struct serves both, as their fields do not clash.

use super::foreign::foreign;
use super::gateway::{BackendRef, Cors, Reference};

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
