//! Envoy Gateway. Envoy swaps the raw prefix after its control plane has trimmed one slash, so under `/`, `/bar` would
//! become `/function/NAMEbar`. A second slash survives the trimming.
//!
//! A policy is a SecurityPolicy and a BackendTrafficPolicy, which spell out every default of their CRDs. They are
//! merged into the Gateway's own policies, so whatever they leave out of a setting is taken from there.

mod acceptance;
mod attach;
pub mod kinds;
mod merge;
mod passwords;
pub(super) mod read;
mod refusal;

use self::kinds::{
    AttachedSpec, Authorization, AuthorizationRule, BasicAuth, ClientSelector, ExtAuth, HttpAuth,
    Limit, LocalRateLimit, Principal, RateLimit, RateLimitRule, RequestBuffer, SourceCidr,
};
use self::refusal::{Caveat, Refusal};
use super::build::{Output, Packed};
use super::standard::gateway_cors;
use super::{Draft, Input, PasswordFile, Proxy};
use crate::api::gateway::{self, BackendRef, HeaderMatch, Match, Reference, Rule};
use crate::api::json::to_json;
use crate::api::{Kind, Object};
use crate::cluster::Cluster;
use crate::model::Obstacle;
use crate::policy::{self, Field, ForwardAuth, Period};
use crate::resolve::{OnGateways, Resolved};
use crate::served::{Features, MatchOrder, Matching, Profile, fits};

/// Each takes a match in a rule, and older CRDs allow 8.
const MAX_RESPONSE_HEADERS: usize = 8;

/// The CRDs' limits, in bytes.
const LONGEST_ORIGIN: usize = 253;
const LONGEST_HEADER_NAME: usize = 256;
/// Envoy or a browser puts these on requests that are in no way forged.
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

pub struct EnvoyGateway;

static PROFILE: Profile = Profile {
    name: "envoy-gateway",
    title: "Envoy Gateway",
    controllers: &["gateway.envoyproxy.io/gatewayclass-controller"],
    features: Features {
        policy: &[
            Field::AllowFrom,
            Field::RateLimit,
            Field::Cors,
            Field::BasicAuth,
            Field::ForwardAuth,
            Field::MaxBodySize,
        ],
        ..Features::USUAL
    },
    matching: Matching {
        isolates_listeners: true,
        match_order: MatchOrder::ByCount,
        ..Matching::USUAL
    },
    reader: &read::READER,
    kinds: &[
        kinds::SECURITY_POLICY,
        kinds::TRAFFIC_POLICY,
        kinds::ON_GATEWAYS[0],
        kinds::ON_GATEWAYS[1],
    ],
    ..Profile::GATEWAY
};

impl Proxy for EnvoyGateway {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn spell(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        draft.url_rewrite(
            input,
            if input.route.mount.is_root() {
                "//"
            } else {
                ""
            },
        );
        Ok(())
    }

    fn password_files(&self, cluster: &Cluster) -> Vec<PasswordFile> {
        passwords::files(cluster)
    }

    fn routes_to_replace(&self, all: &[Packed], resolved: &Resolved) -> Vec<String> {
        attach::to_replace(all, resolved)
    }

    fn attach_policies(
        &self,
        route: &mut Packed,
        gateways: &OnGateways,
        out: &mut Output,
    ) -> Vec<Object> {
        attach::policies(route, gateways, out)
    }

    fn spell_policy(&self, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
        let policy = &input.route.policy;
        check_lengths(policy)?;
        // Without this, a route's policy would replace the whole of the Gateway's, and any guard in it.
        let empty = AttachedSpec {
            merge_type: Some("StrategicMerge".into()),
            ..AttachedSpec::default()
        };
        let security = AttachedSpec {
            authorization: policy.allow_from.clone().map(|ranges| allow_only(ranges.0)),
            cors: policy.cors.as_ref().map(cors),
            basic_auth: policy
                .basic_auth
                .as_ref()
                .map(|login| basic_auth(&login.secret, draft)),
            ext_auth: policy
                .forward_auth
                .as_ref()
                .map(|login| ext_auth(login, input, draft))
                .transpose()?,
            ..empty.clone()
        };
        if policy
            .max_body_size
            .is_some_and(|size| size.bytes > u32::MAX.into())
        {
            return Err(Refusal::BodySize {
                field: Field::MaxBodySize,
            }
            .into());
        }
        let buffer = |bytes: u64| RequestBuffer {
            limit: bytes.to_string(),
            ..RequestBuffer::default()
        };
        let traffic = AttachedSpec {
            rate_limit: policy
                .rate_limit
                .as_ref()
                .map(|limit| rate_limit(limit, draft)),
            request_buffer: policy.max_body_size.map(|size| buffer(size.bytes)),
            ..empty.clone()
        };
        let both = [
            (kinds::SECURITY_POLICY, security),
            (kinds::TRAFFIC_POLICY, traffic),
        ];
        draft.attached.extend(
            both.into_iter()
                .filter(|(_, spec)| *spec != empty)
                .map(|(kind, spec)| (kind, to_json(spec))),
        );
        Ok(())
    }
}

fn check_lengths(policy: &policy::Policy) -> Result<(), Obstacle> {
    let mut origins = policy.cors.iter().flat_map(|cors| &cors.origins);
    if origins.any(|origin| origin.len() > LONGEST_ORIGIN) {
        return Err(Refusal::OriginTooLong {
            limit: LONGEST_ORIGIN,
            field: Field::Cors,
        }
        .into());
    }
    let mut names = policy
        .forward_auth
        .iter()
        .flat_map(|login| &login.response_headers);
    if names.any(|name| name.len() > LONGEST_HEADER_NAME) {
        return Err(Refusal::HeaderNameTooLong {
            limit: LONGEST_HEADER_NAME,
            field: Field::ForwardAuth,
        }
        .into());
    }
    Ok(())
}

fn cors(cors: &policy::Cors) -> gateway::Cors {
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
            field: Field::BasicAuth,
            secret: secret.to_string(),
        }
        .into(),
    );
    BasicAuth {
        users: Reference::new("", "Secret", secret),
        ..BasicAuth::default()
    }
}

fn ext_auth(login: &ForwardAuth, input: &Input, draft: &mut Draft) -> Result<ExtAuth, Obstacle> {
    let ([name, namespace, "svc"] | [name, namespace, "svc", "cluster", "local"], false) = (
        &Vec::from_iter(login.url.host.split('.'))[..],
        login.url.is_https,
    ) else {
        return Err(Refusal::LoginIsNoService.into());
    };
    let namespace = (*namespace != input.spec.key.namespace()).then(|| (*namespace).into());
    let service = BackendRef {
        namespace,
        ..BackendRef::service(name, login.url.port.unwrap_or(80).into())
    };
    if login.response_headers.len() > MAX_RESPONSE_HEADERS {
        return Err(Refusal::TooManyResponseHeaders {
            limit: MAX_RESPONSE_HEADERS,
        }
        .into());
    }
    let is_usual = |name: &&String| {
        USUAL_HEADERS
            .iter()
            .any(|usual| fits(usual, &name.to_ascii_lowercase()))
    };
    if let Some(name) = login.response_headers.iter().find(is_usual) {
        return Err(Refusal::UsualResponseHeader {
            name: name.to_string(),
        }
        .into());
    }
    let (view, kind) = (input.resolved.view, kinds::ON_GATEWAYS[0]);
    if view.capabilities().api_version(kind).is_some()
        && let Some(why) = input
            .spec
            .parents
            .iter()
            .find_map(|parent| view.cannot_read(kind, parent.gateway.namespace()))
    {
        return Err(Refusal::GatewayPoliciesUnknown {
            why: why.to_string(),
        }
        .into());
    }
    // Envoy leaves a client's own header in place unless the answer has one too. So a request that brings one gets a
    // rule with no back end, which outranks the route's.
    let bringing = |name: &String| {
        let (r#type, value) = ("RegularExpression".into(), ".*".into());
        let headers = vec![HeaderMatch {
            r#type,
            name: name.clone(),
            value,
            ..HeaderMatch::default()
        }];
        input
            .route
            .mount
            .rule()
            .matches
            .into_iter()
            .map(move |path| Match {
                headers: headers.clone(),
                ..path
            })
    };
    let matches: Vec<_> = login.response_headers.iter().flat_map(bringing).collect();
    draft.rules.extend((!matches.is_empty()).then(|| Rule {
        matches,
        ..Rule::default()
    }));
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

/// A rule takes one range, so each family of addresses needs its own.
fn rate_limit(limit: &policy::RateLimit, draft: &mut Draft) -> RateLimit {
    draft.check_burst(limit, limit.requests, "on Envoy Gateway it equals the rate");
    let unit = if limit.per == Period::Second {
        "Second"
    } else {
        "Minute"
    };
    let for_each_in = |range: &str| {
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
    };
    let local = LocalRateLimit {
        rules: ["0.0.0.0/0", "::/0"].map(for_each_in).into(),
        ..LocalRateLimit::default()
    };
    RateLimit {
        r#type: "Local".into(),
        local,
        ..RateLimit::default()
    }
}
