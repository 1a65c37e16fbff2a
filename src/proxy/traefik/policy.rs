//! A policy as Middlewares, for Traefik's Ingresses and for its Gateway.

use super::middleware::{
    BasicAuthOptions, Buffering, ForwardAuthOptions, GROUP, Headers, IpList, MIDDLEWARE,
    MiddlewareSpec, RateLimitOptions, why_unavailable,
};
use super::refusal::Refusal;
use crate::api::Object;
use crate::api::json::to_json;
use crate::model::Obstacle;
use crate::policy::{
    AllowFrom, BasicAuth, BodySize, Cors, ForwardAuth, Policy, PolicyField, RateLimit,
};
use crate::proxy::Input;

/// The fields that a Middleware can apply, on an Ingress or on an HTTPRoute.
pub const FIELDS: &[PolicyField] = &[
    PolicyField::AllowFrom,
    PolicyField::RateLimit,
    PolicyField::Cors,
    PolicyField::BasicAuth,
    PolicyField::ForwardAuth,
    PolicyField::MaxBodySize,
];

/// The API group in which Middlewares are written.
#[derive(Clone, Copy)]
enum MiddlewareGroup {
    Current,
    Former,
}

/// Gives a Middleware for each field, in order. Each is named after what it does, so routes that have the same share
/// it, and one write moves a route from its old policy to its new one.
pub fn middlewares(input: &Input) -> Result<Vec<Object>, Obstacle> {
    let policy = &input.route.policy;
    let group = match input.resolved.view.capabilities().api_version(MIDDLEWARE) {
        Some(version) if !version.starts_with(GROUP) => MiddlewareGroup::Former,
        _ => MiddlewareGroup::Current,
    };
    if let Some(why) = why_unavailable(input.resolved)
        && let Some(field) = policy.fields().next()
    {
        return Err(Refusal::PolicyNeedsMiddleware { field, why }.into());
    }
    let mut objects = Vec::new();
    for field in policy.fields() {
        let spec = middleware(policy, field, group);
        let name = input
            .spec
            .name_for(&["policy", &to_json(&spec).to_string()]);
        objects.push(input.spec.object(MIDDLEWARE, &name, spec.into()));
    }
    Ok(objects)
}

fn middleware(policy: &Policy, field: PolicyField, group: MiddlewareGroup) -> MiddlewareSpec {
    let mut spec = MiddlewareSpec::default();
    match field {
        PolicyField::AllowFrom => {
            let list = policy.allow_from.clone().map(ip_list);
            match group {
                MiddlewareGroup::Current => spec.ip_allow_list = list,
                // A Traefik that has only the former API group may be older than 2.10.
                MiddlewareGroup::Former => spec.ip_white_list = list,
            }
        }
        PolicyField::RateLimit => spec.rate_limit = policy.rate_limit.map(rate_limit),
        PolicyField::Cors => spec.headers = policy.cors.clone().map(cors_headers),
        PolicyField::BasicAuth => spec.basic_auth = policy.basic_auth.clone().map(basic_auth),
        PolicyField::ForwardAuth => {
            spec.forward_auth = policy.forward_auth.as_ref().map(forward_auth)
        }
        PolicyField::MaxBodySize => spec.buffering = policy.max_body_size.map(buffering),
    }
    spec
}

fn ip_list(ranges: AllowFrom) -> IpList {
    IpList {
        source_range: ranges.0,
        ..IpList::default()
    }
}

fn rate_limit(limit: RateLimit) -> RateLimitOptions {
    RateLimitOptions {
        average: limit.requests.into(),
        period: format!("1{}", limit.per.unit()).into(),
        burst: Some(limit.burst.into()),
        ..RateLimitOptions::default()
    }
}

fn cors_headers(cors: Cors) -> Headers {
    Headers {
        access_control_allow_origin_list: cors.origins,
        access_control_allow_methods: cors.methods,
        access_control_allow_headers: cors.headers,
        access_control_expose_headers: cors.expose_headers,
        access_control_allow_credentials: cors.credentials,
        access_control_max_age: cors.max_age_seconds,
        add_vary_header: true,
        ..Headers::default()
    }
}

fn basic_auth(login: BasicAuth) -> BasicAuthOptions {
    BasicAuthOptions {
        secret: login.secret,
        ..BasicAuthOptions::default()
    }
}

fn forward_auth(login: &ForwardAuth) -> ForwardAuthOptions {
    ForwardAuthOptions {
        address: login.url.to_string(),
        auth_response_headers: login.response_headers.clone(),
        ..ForwardAuthOptions::default()
    }
}

fn buffering(size: BodySize) -> Buffering {
    Buffering {
        max_request_body_bytes: size.bytes,
        ..Buffering::default()
    }
}
