//! A policy as Middlewares, for Traefik's Ingresses and for its Gateway.

use super::refusal::Refusal;
use crate::api::Object;
use crate::api::json::to_json;
use crate::model::Obstacle;
use crate::policy::{Field, Policy};
use crate::proxy::Input;
use crate::proxy::traefik::middleware::{
    BasicAuth, Buffering, ForwardAuth, GROUP, Headers, IpList, MIDDLEWARE, MiddlewareSpec,
    RateLimit,
};

/// One for each field, in order. Each is named after what it does, so routes that have the same share it, and one write
/// moves a route from its old policy to its new one.
pub fn middlewares(input: &Input) -> Result<Vec<Object>, Obstacle> {
    let policy = &input.route.policy;
    // A Traefik that has only the former API group may be older than 2.10.
    let version = input.resolved.view.capabilities().api_version(MIDDLEWARE);
    let is_former = version.is_some_and(|version| !version.starts_with(GROUP));
    if let Some((field, why)) = policy
        .fields()
        .next()
        .zip(super::why_unavailable(input.resolved))
    {
        return Err(Refusal::PolicyNeedsMiddleware {
            field,
            why: why.to_string(),
        }
        .into());
    }
    let object = |field| {
        let spec = middleware(policy, field, is_former);
        let name = input
            .spec
            .name_for(&["policy", &to_json(&spec).to_string()]);
        input.spec.object(MIDDLEWARE, &name, spec.into())
    };
    Ok(policy.fields().map(object).collect())
}

fn middleware(policy: &Policy, field: Field, is_former: bool) -> MiddlewareSpec {
    let mut spec = MiddlewareSpec::default();
    match field {
        Field::AllowFrom => {
            let list = if is_former {
                &mut spec.ip_white_list
            } else {
                &mut spec.ip_allow_list
            };
            *list = policy.allow_from.clone().map(|ranges| IpList {
                source_range: ranges.0,
                ..IpList::default()
            });
        }
        Field::RateLimit => {
            spec.rate_limit = policy.rate_limit.map(|limit| RateLimit {
                average: limit.requests.into(),
                period: format!("1{}", limit.per.unit()).into(),
                burst: Some(limit.burst.into()),
                ..RateLimit::default()
            });
        }
        Field::Cors => {
            spec.headers = policy.cors.clone().map(|cors| Headers {
                access_control_allow_origin_list: cors.origins,
                access_control_allow_methods: cors.methods,
                access_control_allow_headers: cors.headers,
                access_control_expose_headers: cors.expose_headers,
                access_control_allow_credentials: cors.credentials,
                access_control_max_age: cors.max_age_seconds,
                add_vary_header: true,
                ..Headers::default()
            });
        }
        Field::BasicAuth => {
            spec.basic_auth = policy.basic_auth.clone().map(|it| BasicAuth {
                secret: it.secret,
                ..BasicAuth::default()
            });
        }
        Field::ForwardAuth => {
            spec.forward_auth = policy.forward_auth.as_ref().map(|login| ForwardAuth {
                address: login.url.to_string(),
                auth_response_headers: login.response_headers.clone(),
                ..ForwardAuth::default()
            });
        }
        Field::MaxBodySize => {
            let buffering = |bytes| Buffering {
                max_request_body_bytes: bytes,
                ..Buffering::default()
            };
            spec.buffering = policy.max_body_size.map(|size| buffering(size.bytes));
        }
    }
    spec
}
