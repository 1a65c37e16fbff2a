//! Spells a route's policy as a SecurityPolicy and a BackendTrafficPolicy.

use super::ext_auth;
use super::kinds::{SECURITY_POLICY, TRAFFIC_POLICY};
use super::refusal::{Caveat, Refusal};
use super::spec::{
    AttachedSpec, Authorization, AuthorizationRule, BasicAuth, ClientSelector, Limit,
    LocalRateLimit, Principal, RateLimit, RateLimitRule, RequestBuffer, SourceCidr,
};
use crate::api::gateway::{self, Reference};
use crate::api::json::to_json;
use crate::model::Obstacle;
use crate::policy::{self, Period, PolicyField};
use crate::proxy::standard::gateway_cors;
use crate::proxy::{Draft, Input};

/// The CRDs' limits, in bytes.
const LONGEST_ORIGIN: usize = 253;
const LONGEST_HEADER_NAME: usize = 256;

pub fn spell(input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    check_lengths(&input.route.policy)?;
    let security = security_spec(input, draft)?;
    let traffic = traffic_spec(&input.route.policy, draft)?;
    let empty = empty_spec();
    if security != empty {
        draft.attached.push((SECURITY_POLICY, to_json(security)));
    }
    if traffic != empty {
        draft.attached.push((TRAFFIC_POLICY, to_json(traffic)));
    }
    Ok(())
}

fn empty_spec() -> AttachedSpec {
    AttachedSpec {
        // Without this, a route's policy would replace the whole of the Gateway's, and any guard in it.
        merge_type: Some("StrategicMerge".into()),
        ..AttachedSpec::default()
    }
}

fn security_spec(input: &Input, draft: &mut Draft) -> Result<AttachedSpec, Obstacle> {
    // Every field is named here, so that a new one does not compile until it is in one of the two kinds of policy.
    let policy::Policy {
        allow_from,
        cors: cross_origin,
        basic_auth: password,
        forward_auth,
        // These two are in `traffic_spec`.
        rate_limit: _,
        max_body_size: _,
    } = &input.route.policy;
    let mut spec = empty_spec();
    if let Some(ranges) = allow_from {
        spec.authorization = Some(allow_only(ranges.0.clone()));
    }
    spec.cors = cross_origin.as_ref().map(cors);
    if let Some(login) = password {
        spec.basic_auth = Some(basic_auth(&login.secret, draft));
    }
    if let Some(login) = forward_auth {
        spec.ext_auth = Some(ext_auth::spell(login, input, draft)?);
    }
    Ok(spec)
}

fn traffic_spec(policy: &policy::Policy, draft: &mut Draft) -> Result<AttachedSpec, Obstacle> {
    let mut spec = empty_spec();
    if let Some(size) = policy.max_body_size {
        if size.bytes > u32::MAX.into() {
            return Err(Refusal::BodySize {
                field: PolicyField::MaxBodySize,
            }
            .into());
        }
        spec.request_buffer = Some(RequestBuffer {
            limit: size.bytes.to_string(),
            ..RequestBuffer::default()
        });
    }
    if let Some(limit) = &policy.rate_limit {
        spec.rate_limit = Some(rate_limit(limit, draft));
    }
    Ok(spec)
}

fn check_lengths(policy: &policy::Policy) -> Result<(), Obstacle> {
    if let Some(cors) = &policy.cors
        && cors
            .origins
            .iter()
            .any(|origin| origin.len() > LONGEST_ORIGIN)
    {
        return Err(Refusal::OriginTooLong {
            limit: LONGEST_ORIGIN,
            field: PolicyField::Cors,
        }
        .into());
    }
    if let Some(login) = &policy.forward_auth
        && login
            .response_headers
            .iter()
            .any(|name| name.len() > LONGEST_HEADER_NAME)
    {
        return Err(Refusal::HeaderNameTooLong {
            limit: LONGEST_HEADER_NAME,
            field: PolicyField::ForwardAuth,
        }
        .into());
    }
    Ok(())
}

fn cors(cors: &policy::Cors) -> gateway::CorsFilter {
    let seconds = cors.max_age_seconds;
    let max_age = format!("{}h{}m{}s", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let mut written = gateway_cors(cors, max_age.into());
    written.allow_credentials = Some(cors.credentials);
    if written.expose_headers.is_empty() {
        // An empty list would be merged as if it were left out. A page can read this header in any case.
        written.expose_headers.push("Content-Length".into());
    }
    written
}

fn allow_only(client_cidrs: Vec<String>) -> Authorization {
    let principal = Principal {
        client_cidrs,
        ..Principal::default()
    };
    let rules = vec![AuthorizationRule {
        action: "Allow".into(),
        principal,
        ..AuthorizationRule::default()
    }];
    Authorization {
        default_action: "Deny".into(),
        rules,
        ..Authorization::default()
    }
}

fn basic_auth(secret: &str, draft: &mut Draft) -> BasicAuth {
    draft.warnings.push(
        Caveat::PasswordFormat {
            field: PolicyField::BasicAuth,
            secret: secret.to_string(),
        }
        .into(),
    );
    BasicAuth {
        users: Reference::new("", "Secret", secret),
        ..BasicAuth::default()
    }
}

fn rate_limit(limit: &policy::RateLimit, draft: &mut Draft) -> RateLimit {
    draft.check_burst(limit, limit.requests, "on Envoy Gateway it equals the rate");
    // A rule takes one range, so each family of addresses needs its own.
    let local = LocalRateLimit {
        rules: vec![
            limit_each_client_in("0.0.0.0/0", limit),
            limit_each_client_in("::/0", limit),
        ],
        ..LocalRateLimit::default()
    };
    RateLimit {
        r#type: "Local".into(),
        local,
        ..RateLimit::default()
    }
}

fn limit_each_client_in(range: &str, limit: &policy::RateLimit) -> RateLimitRule {
    let unit = if limit.per == Period::Second {
        "Second"
    } else {
        "Minute"
    };
    let source_cidr = SourceCidr {
        r#type: "Distinct".into(),
        value: range.into(),
        ..SourceCidr::default()
    };
    RateLimitRule {
        client_selectors: vec![ClientSelector {
            source_cidr,
            ..ClientSelector::default()
        }],
        limit: Limit {
            requests: limit.requests,
            unit: unit.into(),
            ..Limit::default()
        },
        ..RateLimitRule::default()
    }
}
