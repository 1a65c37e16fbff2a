//! The field that does what one Middleware does.

use serde_json::{Map, Value};

use crate::api::Object;
use crate::api::json::to_json;
use crate::model::ValidSpec;
use crate::policy::{BasicAuthSpec, CorsSpec, ForwardAuthSpec, PolicySpec, RateLimitSpec};
use crate::proxy::migration::SpecSetting;
use crate::proxy::traefik::middleware::{
    ForwardAuthOptions, Headers, MiddlewareSpec, RateLimitOptions,
};
use crate::values::duration;

const SECOND_IN_MILLISECONDS: i64 = 1000;
const MINUTE_IN_MILLISECONDS: i64 = 60_000;

/// The setting that takes the place of a Middleware in the spec that lists it, or why none can.
pub fn read(
    object: &Object,
    middleware: &MiddlewareSpec,
    spec: &ValidSpec,
) -> Result<SpecSetting, String> {
    let Some(kind) = only_kind(middleware) else {
        return Err(format!(
            "{object} is not of one kind, so Traefik refuses it"
        ));
    };
    let mut policy = PolicySpec::default();
    if let Some(list) = middleware.allow_list() {
        check_switched_off(&kind, &list.other)?;
        policy.allow_from = Some(list.source_range.clone());
    } else if let Some(limit) = &middleware.rate_limit {
        check_switched_off(&kind, &limit.other)?;
        policy.rate_limit = Some(rate_limit(limit)?);
    } else if let Some(headers) = &middleware.headers {
        check_switched_off(&kind, &headers.other)?;
        policy.cors = Some(cors(headers)?);
    } else if let Some(login) = &middleware.basic_auth {
        check_switched_off(&kind, &login.other)?;
        if object.key.namespace() != spec.key.namespace() {
            return Err("basicAuth takes a Secret only from its own namespace".into());
        }
        let secret_name = Some(login.secret.clone());
        policy.basic_auth = Some(BasicAuthSpec { secret_name });
    } else if let Some(login) = &middleware.forward_auth {
        check_switched_off(&kind, &login.other)?;
        policy.forward_auth = Some(forward_auth(&kind, login)?);
    } else if let Some(buffering) = &middleware.buffering {
        check_switched_off(&kind, &buffering.other)?;
        policy.max_body_size = Some(buffering.max_request_body_bytes.into());
    } else if let Some(redirect) = &middleware.redirect_scheme
        && redirect.scheme == "https"
    {
        check_switched_off(&kind, &redirect.other)?;
        if spec.tls.is_none() {
            return Err("tls.redirect needs tls.enabled".into());
        }
        return Ok(SpecSetting::RedirectToHttps(true));
    } else {
        return Err(format!("no field does what a {kind} Middleware does"));
    }
    Ok(policy.into())
}

/// The Middleware's kind, such as `rateLimit`, if it has exactly one.
fn only_kind(middleware: &MiddlewareSpec) -> Option<String> {
    let json = to_json(middleware);
    let kinds = json.as_object()?;
    if kinds.len() > 1 {
        return None;
    }
    kinds.keys().next().cloned()
}

/// A Middleware with options that no field has is carried over only if they are switched off.
fn check_switched_off(kind: &str, options: &Map<String, Value>) -> Result<(), String> {
    for (name, value) in options {
        if *value != false {
            return Err(format!("no field does what its {kind}.{name} does"));
        }
    }
    Ok(())
}

fn forward_auth(kind: &str, login: &ForwardAuthOptions) -> Result<ForwardAuthSpec, String> {
    if login.trust_forward_header {
        return Err(format!(
            "no field does what its {kind}.trustForwardHeader does"
        ));
    }
    Ok(ForwardAuthSpec {
        url: Some(login.address.clone()),
        response_headers: unless_empty(&login.auth_response_headers),
    })
}

fn rate_limit(limit: &RateLimitOptions) -> Result<RateLimitSpec, String> {
    let period = period_in_milliseconds(&limit.period);
    let mut spec = RateLimitSpec {
        per_second: None,
        per_minute: None,
        burst: Some(limit.burst.unwrap_or_default().max(1)),
    };
    if period != Some(MINUTE_IN_MILLISECONDS)
        && let Some(rate) = whole_rate(limit.average, period, SECOND_IN_MILLISECONDS)
    {
        spec.per_second = Some(rate);
    } else if let Some(rate) = whole_rate(limit.average, period, MINUTE_IN_MILLISECONDS) {
        spec.per_minute = Some(rate);
    } else {
        return Err("its rate is no whole number of requests a second or a minute".into());
    }
    Ok(spec)
}

/// Reads a period, which is a duration or a number of seconds. Gives `None` unless it is a time above zero.
fn period_in_milliseconds(period: &Value) -> Option<i64> {
    let milliseconds = match period {
        Value::Null => 1000,
        Value::String(text) if let Ok(time) = duration::parse(text) => {
            u64::try_from(time.as_millis()).ok()?
        }
        Value::String(text) => text.parse::<u64>().ok()?.saturating_mul(1000),
        other => other.as_u64()?.saturating_mul(1000),
    };
    if milliseconds == 0 {
        return None;
    }
    i64::try_from(milliseconds).ok()
}

/// Turns `average` requests in a period into those in `unit`, if that is a whole number. Both are in milliseconds.
fn whole_rate(average: i64, period: Option<i64>, unit: i64) -> Option<i64> {
    let period = period?;
    let requests = average.checked_mul(unit)?;
    if requests % period != 0 {
        return None;
    }
    Some(requests / period)
}

fn cors(headers: &Headers) -> Result<CorsSpec, String> {
    let origins = &headers.access_control_allow_origin_list;
    if let Some(origin) = origins.iter().find(|origin| origin.ends_with('/')) {
        return Err(format!(
            "no request has the origin {origin:?}, so it allows none; remove the slash"
        ));
    }
    let credentials = if headers.access_control_allow_credentials {
        Some(true)
    } else {
        None
    };
    Ok(CorsSpec {
        origins: unless_empty(origins),
        // Where Traefik lists nothing, a browser allows what it always does.
        methods: Some(list_or(
            &headers.access_control_allow_methods,
            &["GET", "HEAD", "POST"],
        )),
        headers: Some(list_or(&headers.access_control_allow_headers, &["Accept"])),
        expose_headers: unless_empty(&headers.access_control_expose_headers),
        credentials,
        max_age: Some(format!("{}s", headers.access_control_max_age)),
    })
}

fn list_or(list: &[String], default: &[&str]) -> Vec<String> {
    if list.is_empty() {
        return default.iter().copied().map(String::from).collect();
    }
    list.to_vec()
}

fn unless_empty(list: &[String]) -> Option<Vec<String>> {
    if list.is_empty() {
        None
    } else {
        Some(list.to_vec())
    }
}
