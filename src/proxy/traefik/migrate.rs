//! The Middlewares that a user lists, as fields.

use serde_json::{Map, Value};

use super::PROFILE;
use crate::api::json::to_json;
use crate::api::{Key, Object, annotation};
use crate::policy::{BasicAuthSpec, CorsSpec, ForwardAuthSpec, PolicySpec, RateLimitSpec};
use crate::proxy::migration::{AnnotationGroup, Migration, MigrationSource, SpecSetting};
use crate::proxy::traefik::middleware::{self, Headers, MiddlewareSpec, RateLimit};
use crate::served::Purpose;
use crate::values::duration;

/// The operator refuses a longer list.
const MAX_LISTED: usize = 100;
/// The most Middlewares that one item may stand for, through chains.
const MAX_CHAINED: usize = 32;

pub fn read(migration: &Migration) -> Vec<AnnotationGroup> {
    let Some((key, list)) = PROFILE.find(Purpose::Filters, &migration.spec.annotations) else {
        return Vec::new();
    };
    let read = |name: &str| AnnotationGroup {
        sources: vec![MigrationSource::Item {
            key: key.clone(),
            name: name.into(),
        }],
        settings: with_chained(name, migration),
    };
    let names: Vec<_> = annotation::items(list).take(MAX_LISTED).collect();
    let mut readings: Vec<_> = names.iter().copied().map(read).collect();
    // A policy runs after the Middlewares that are left. So each of those passes all that were before it.
    let mut passing: Vec<&str> = Vec::new();
    for (name, reading) in names.iter().zip(&mut readings).rev() {
        for later in &passing {
            reading.settings = reading
                .settings
                .clone()
                .and_then(|settings| passed_by(later, settings, migration));
        }
        passing.extend(reading.settings.is_err().then_some(*name));
    }
    readings
}

/// The settings, unless they would work otherwise once the Middleware `later` runs before them.
fn passed_by(
    later: &str,
    mut settings: Vec<SpecSetting>,
    migration: &Migration,
) -> Result<Vec<SpecSetting>, String> {
    let has = |is_it: fn(&PolicySpec) -> bool| {
        settings
            .iter()
            .any(|it| matches!(it, SpecSetting::Policy(policy) if is_it(policy)))
    };
    let is_login = has(|policy| policy.basic_auth.is_some() || policy.forward_auth.is_some());
    let comes_before_logins = has(|policy| policy.cors.is_some() || policy.rate_limit.is_some())
        || settings
            .iter()
            .any(|setting| matches!(setting, SpecSetting::RedirectToHttps(_)));
    let seen = find(later, migration).and_then(MiddlewareSpec::of);
    let Some(spec) = seen.filter(|spec| spec.chain.is_none() && !spec.other.contains_key("plugin"))
    else {
        let is_said = settings
            .iter()
            .any(|setting| matches!(setting, SpecSetting::Note(_)));
        settings.extend((!is_said).then(|| {
            SpecSetting::Note(format!(
                "{later} now runs before it; check that this does no harm"
            ))
        }));
        return Ok(settings);
    };
    let sets_headers = spec
        .headers
        .as_ref()
        .is_some_and(|headers| headers.other.contains_key("customRequestHeaders"));
    let changes_path = to_json(&spec).as_object().is_some_and(|kinds| {
        kinds
            .keys()
            .any(|kind| kind.contains("Prefix") || kind.contains("Path"))
    });
    let asks_to_log_in = spec.basic_auth.is_some()
        || spec.forward_auth.is_some()
        || spec.other.contains_key(middleware::DIGEST_AUTH);
    if (is_login && sets_headers)
        || (has(|policy| policy.forward_auth.is_some()) && changes_path)
        || (comes_before_logins && asks_to_log_in)
    {
        return Err(format!(
            "it has to run before {later}, and a policy runs after the list"
        ));
    }
    Ok(settings)
}

/// A chain is carried over whole, or not at all.
fn with_chained(name: &str, migration: &Migration) -> Result<Vec<SpecSetting>, String> {
    let (mut names, mut settings) = (vec![name.to_owned()], Vec::new());
    for _ in 0..MAX_CHAINED {
        let Some(name) = names.pop() else {
            return Ok(settings);
        };
        if !name.ends_with(middleware::PROVIDER) {
            return Err(format!(
                "{name} is not a Kubernetes object, so it cannot be read"
            ));
        }
        let found =
            find(&name, migration).and_then(|object| Some((object, MiddlewareSpec::of(object)?)));
        let (object, spec) = found.ok_or_else(|| {
            format!("Middleware {name} cannot be found; give its file or its namespace too")
        })?;
        match &spec.chain {
            Some(chain) => {
                names.extend(
                    chain
                        .middlewares
                        .iter()
                        .rev()
                        .map(|link| match &link.namespace {
                            _ if link.name.contains('@') => link.name.clone(),
                            Some(namespace) => {
                                middleware::reference_to(&Key::new(namespace, &link.name))
                            }
                            None => middleware::reference_to(&object.key.sibling(&link.name)),
                        }),
                )
            }
            None => settings.push(setting(object, &spec, migration)?),
        }
    }
    Err(format!("it chains more than {MAX_CHAINED} Middlewares"))
}

fn setting(
    object: &Object,
    spec: &MiddlewareSpec,
    migration: &Migration,
) -> Result<SpecSetting, String> {
    let json = to_json(spec);
    let kinds: Vec<_> = json.as_object().into_iter().flat_map(Map::keys).collect();
    let [kind] = kinds[..] else {
        return Err(format!(
            "{object} is not of one kind, so Traefik refuses it"
        ));
    };
    // A setting that no field has is carried over only if it is switched off.
    let has_only =
        |other: &Map<String, Value>| match other.iter().find(|(_, value)| **value != false) {
            Some((name, _)) => Err(format!("no field does what its {kind}.{name} does")),
            None => Ok(()),
        };
    let mut policy = PolicySpec::default();
    if let Some(list) = spec.ip_allow_list.as_ref().or(spec.ip_white_list.as_ref()) {
        has_only(&list.other)?;
        policy.allow_from = Some(list.source_range.clone());
    } else if let Some(limit) = &spec.rate_limit {
        has_only(&limit.other)?;
        policy.rate_limit = Some(rate_limit(limit)?);
    } else if let Some(headers) = &spec.headers {
        has_only(&headers.other)?;
        if let Some(origin) = headers
            .access_control_allow_origin_list
            .iter()
            .find(|origin| origin.ends_with('/'))
        {
            return Err(format!(
                "no request has the origin {origin:?}, so it allows none; remove the slash"
            ));
        }
        policy.cors = Some(cors(headers));
    } else if let Some(login) = &spec.basic_auth {
        has_only(&login.other)?;
        if object.key.namespace() != migration.spec.key.namespace() {
            return Err("basicAuth takes a Secret only from its own namespace".into());
        }
        policy.basic_auth = Some(BasicAuthSpec {
            secret_name: Some(login.secret.clone()),
        });
    } else if let Some(login) = &spec.forward_auth {
        has_only(&login.other)?;
        if login.trust_forward_header {
            return Err(format!(
                "no field does what its {kind}.trustForwardHeader does"
            ));
        }
        let response_headers = some(&login.auth_response_headers);
        policy.forward_auth = Some(ForwardAuthSpec {
            url: Some(login.address.clone()),
            response_headers,
        });
    } else if let Some(buffering) = &spec.buffering {
        has_only(&buffering.other)?;
        policy.max_body_size = Some(buffering.max_request_body_bytes.into());
    } else if let Some(redirect) = spec
        .redirect_scheme
        .as_ref()
        .filter(|it| it.scheme == "https")
    {
        has_only(&redirect.other)?;
        migration
            .spec
            .tls
            .as_ref()
            .ok_or("tls.redirect needs tls.enabled")?;
        return Ok(SpecSetting::RedirectToHttps(true));
    } else {
        return Err(format!("no field does what a {kind} Middleware does"));
    }
    Ok(policy.into())
}

fn some(list: &[String]) -> Option<Vec<String>> {
    (!list.is_empty()).then(|| list.to_vec())
}

fn rate_limit(limit: &RateLimit) -> Result<RateLimitSpec, String> {
    let milliseconds = match &limit.period {
        Value::Null => Some(1000),
        Value::String(text) if let Ok(time) = duration::parse(text) => {
            u64::try_from(time.as_millis()).ok()
        }
        Value::String(text) => text
            .parse::<u64>()
            .ok()
            .map(|seconds| seconds.saturating_mul(1000)),
        other => other.as_u64().map(|seconds| seconds.saturating_mul(1000)),
    };
    let period = milliseconds
        .and_then(|period| i64::try_from(period).ok())
        .filter(|period| *period > 0);
    let per = |unit: i64| {
        let (requests, period) = (limit.average.checked_mul(unit)?, period?);
        (requests % period == 0).then_some(requests / period)
    };
    let burst = Some(limit.burst.unwrap_or_default().max(1));
    match (per(1000).filter(|_| period != Some(60_000)), per(60_000)) {
        (Some(rate), _) => Ok(RateLimitSpec {
            per_second: Some(rate),
            per_minute: None,
            burst,
        }),
        (None, Some(rate)) => Ok(RateLimitSpec {
            per_second: None,
            per_minute: Some(rate),
            burst,
        }),
        (None, None) => Err("its rate is no whole number of requests a second or a minute".into()),
    }
}

/// Where Traefik lists nothing, a browser allows what it always does.
fn cors(headers: &Headers) -> CorsSpec {
    let or = |list, always: &[&str]| {
        some(list).or_else(|| Some(always.iter().map(|&item| item.into()).collect()))
    };
    CorsSpec {
        origins: some(&headers.access_control_allow_origin_list),
        methods: or(
            &headers.access_control_allow_methods,
            &["GET", "HEAD", "POST"],
        ),
        headers: or(&headers.access_control_allow_headers, &["Accept"]),
        expose_headers: some(&headers.access_control_expose_headers),
        credentials: headers.access_control_allow_credentials.then_some(true),
        max_age: Some(format!("{}s", headers.access_control_max_age)),
    }
}

/// As with `kubectl apply`, the last of one name counts. One in the former API group counts only if there is no other.
fn find<'a>(reference: &str, migration: &Migration<'a>) -> Option<&'a Object> {
    let named = migration
        .filters
        .iter()
        .filter(|object| middleware::reference_to(&object.key) == reference);
    named.max_by_key(|object| object.kind == middleware::MIDDLEWARE)
}
