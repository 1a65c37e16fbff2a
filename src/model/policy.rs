//! A route's guards and limits, in a form that no proxy can misread. Each value is safe to write into an annotation, a
//! regex or a filter as it is.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::api::derived_name;
use crate::api::envoy::AttachedSpec;
use crate::api::json::to_json;

/// The fields of `policy`, in the order in which a request meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Field {
    AllowFrom,
    RateLimit,
    Cors,
    BasicAuth,
    ForwardAuth,
    MaxBodySize,
}

pub type Fields = BTreeSet<Field>;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Policy {
    pub allow_from: Option<AllowFrom>,
    pub rate_limit: Option<RateLimit>,
    pub cors: Option<Cors>,
    pub basic_auth: Option<BasicAuth>,
    pub forward_auth: Option<ForwardAuth>,
    pub max_body_size: Option<BodySize>,
}

/// CIDR ranges. There is at least one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AllowFrom(pub Vec<String>);

/// For each client address. No number is zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RateLimit {
    pub requests: u32,
    pub per: Period,
    pub burst: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Period {
    Second,
    Minute,
}

/// With every default filled in, since no two proxies have the same.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cors {
    /// As browsers send them, or `*` alone.
    pub origins: Vec<String>,
    pub methods: Vec<String>,
    pub headers: Vec<String>,
    pub expose_headers: Vec<String>,
    pub credentials: bool,
    pub max_age_seconds: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BasicAuth {
    pub secret: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ForwardAuth {
    pub is_https: bool,
    pub host: String,
    pub port: Option<u16>,
    /// With its query.
    pub path: String,
    pub response_headers: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BodySize {
    pub bytes: u64,
}

impl Field {
    pub const ALL: [Self; 6] = [
        Self::AllowFrom,
        Self::RateLimit,
        Self::Cors,
        Self::BasicAuth,
        Self::ForwardAuth,
        Self::MaxBodySize,
    ];

    /// Where it is in a FunctionIngress.
    pub fn path(self) -> &'static str {
        match self {
            Self::AllowFrom => "spec.policy.allowFrom",
            Self::RateLimit => "spec.policy.rateLimit",
            Self::Cors => "spec.policy.cors",
            Self::BasicAuth => "spec.policy.basicAuth",
            Self::ForwardAuth => "spec.policy.forwardAuth",
            Self::MaxBodySize => "spec.policy.maxBodySize",
        }
    }

    pub fn name(self) -> &'static str {
        self.path().trim_start_matches("spec.policy.")
    }

    pub fn is_guard(self) -> bool {
        matches!(self, Self::AllowFrom | Self::BasicAuth | Self::ForwardAuth)
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "policy.{}", self.name())
    }
}

impl Policy {
    pub fn has(&self, field: Field) -> bool {
        match field {
            Field::AllowFrom => self.allow_from.is_some(),
            Field::RateLimit => self.rate_limit.is_some(),
            Field::Cors => self.cors.is_some(),
            Field::BasicAuth => self.basic_auth.is_some(),
            Field::ForwardAuth => self.forward_auth.is_some(),
            Field::MaxBodySize => self.max_body_size.is_some(),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        Field::ALL.into_iter().filter(|field| self.has(*field))
    }

    pub fn guards(&self) -> Fields {
        self.fields().filter(|field| field.is_guard()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.fields().next().is_none()
    }

    /// Each field that this lacks is taken from `top`.
    pub fn over(self, top: &Self) -> Self {
        Self {
            allow_from: self.allow_from.or_else(|| top.allow_from.clone()),
            rate_limit: self.rate_limit.or(top.rate_limit),
            cors: self.cors.or_else(|| top.cors.clone()),
            basic_auth: self.basic_auth.or_else(|| top.basic_auth.clone()),
            forward_auth: self.forward_auth.or_else(|| top.forward_auth.clone()),
            max_body_size: self.max_body_size.or(top.max_body_size),
        }
    }

    /// A short text that is the same for equal policies. `None` for the empty one.
    pub fn fingerprint(&self) -> Option<String> {
        (!self.is_empty()).then(|| derived_name("policy", &[&to_json(self).to_string()]))
    }
}

impl AttachedSpec {
    /// Whether Envoy Gateway's policy has the setting that this field is written as.
    pub fn has(&self, field: Field) -> bool {
        match field {
            Field::AllowFrom => self.authorization.is_some(),
            Field::RateLimit => self.rate_limit.is_some(),
            Field::Cors => self.cors.is_some(),
            Field::BasicAuth => self.basic_auth.is_some(),
            Field::ForwardAuth => self.ext_auth.is_some(),
            Field::MaxBodySize => self.request_buffer.is_some(),
        }
    }
}

impl ForwardAuth {
    pub fn url(&self) -> String {
        let port = self.port.map(|port| format!(":{port}")).unwrap_or_default();
        format!(
            "http{}://{}{port}{}",
            if self.is_https { "s" } else { "" },
            self.host,
            self.path
        )
    }
}
