//! Spells `forwardAuth` as the `extAuth` of a SecurityPolicy.

use super::kinds::GATEWAY_SECURITY_POLICY;
use super::refusal::{Caveat, Refusal};
use super::spec::{ExtAuth, HttpAuth};
use crate::api::gateway::{BackendRef, HeaderMatch, HttpRouteRule, Match};
use crate::model::{Mount, Obstacle};
use crate::policy::ForwardAuth;
use crate::proxy::{Draft, Input};
use crate::served::fits;

/// Each response header takes a match in a rule, and older CRDs allow 8.
const MAX_RESPONSE_HEADERS: usize = 8;

/// The headers that Envoy or a browser puts on requests that are in no way forged.
const USUAL_HEADERS: [&str; 17] = [
    "accept",
    "accept-encoding",
    "accept-language",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "host",
    "origin",
    "referer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "x-envoy-*",
    "x-forwarded-for",
    "x-forwarded-proto",
    "x-request-id",
];

pub fn spell(login: &ForwardAuth, input: &Input, draft: &mut Draft) -> Result<ExtAuth, Obstacle> {
    let service = login_service(login, input.spec.key.namespace())?;
    check_response_headers(&login.response_headers)?;
    check_gateway_policies_readable(input)?;
    let matches = matches_for_forged_headers(&login.response_headers, &input.route.mount);
    if !matches.is_empty() {
        // Envoy leaves a client's own header in place unless the answer has one too. So a request that brings one gets
        // a rule with no back end, which outranks the route's.
        draft.rules.push(HttpRouteRule {
            matches,
            ..HttpRouteRule::default()
        });
    }
    draft.warnings.push(Caveat::LoginServiceDiffers.into());
    let http = HttpAuth {
        backend_refs: vec![service],
        path_override: login.url.path.clone(),
        headers_to_backend: login.response_headers.clone(),
        ..HttpAuth::default()
    };
    Ok(ExtAuth {
        fail_open: false,
        headers_to_ext_auth: vec!["cookie".into()],
        http,
        ..ExtAuth::default()
    })
}

/// Finds the Service that the login's URL names, since Envoy Gateway can ask nothing else.
fn login_service(login: &ForwardAuth, own_namespace: &str) -> Result<BackendRef, Obstacle> {
    let labels = Vec::from_iter(login.url.host.split('.'));
    let ([name, namespace, "svc"] | [name, namespace, "svc", "cluster", "local"]) = labels[..]
    else {
        return Err(Refusal::LoginIsNoService.into());
    };
    if login.url.is_https {
        return Err(Refusal::LoginIsNoService.into());
    }
    let namespace = if namespace == own_namespace {
        None
    } else {
        Some(namespace.into())
    };
    Ok(BackendRef {
        namespace,
        ..BackendRef::service(name, login.url.port.unwrap_or(80).into())
    })
}

fn check_response_headers(names: &[String]) -> Result<(), Obstacle> {
    if names.len() > MAX_RESPONSE_HEADERS {
        return Err(Refusal::TooManyResponseHeaders {
            limit: MAX_RESPONSE_HEADERS,
        }
        .into());
    }
    for name in names {
        let lower_case = name.to_ascii_lowercase();
        if USUAL_HEADERS.iter().any(|usual| fits(usual, &lower_case)) {
            return Err(Refusal::UsualResponseHeader { name: name.clone() }.into());
        }
    }
    Ok(())
}

/// Refuses while a Gateway's own SecurityPolicies cannot be read, since a login in one could clash with the route's.
fn check_gateway_policies_readable(input: &Input) -> Result<(), Obstacle> {
    let view = input.resolved.view;
    if view
        .capabilities()
        .api_version(GATEWAY_SECURITY_POLICY)
        .is_none()
    {
        return Ok(());
    }
    for parent in &input.spec.parents {
        if let Some(why) = view.cannot_read(GATEWAY_SECURITY_POLICY, parent.gateway.namespace()) {
            return Err(Refusal::GatewayPoliciesUnknown {
                why: why.to_string(),
            }
            .into());
        }
    }
    Ok(())
}

/// Matches each request for the mount that brings one of these headers.
fn matches_for_forged_headers(names: &[String], mount: &Mount) -> Vec<Match> {
    let mut matches = Vec::new();
    for name in names {
        let any_value = HeaderMatch {
            r#type: "RegularExpression".into(),
            name: name.clone(),
            value: ".*".into(),
            ..HeaderMatch::default()
        };
        for path in mount.rule().matches {
            matches.push(Match {
                headers: vec![any_value.clone()],
                ..path
            });
        }
    }
    matches
}
