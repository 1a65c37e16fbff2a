//! The annotations that become fields of a policy.

use regex_lite::Regex;

use super::user_annotations::{SettingsOrWhyNot, UserAnnotations};
use crate::api::annotation;
use crate::policy::{
    BasicAuthSpec, CorsSpec, ForwardAuthSpec, Guarding, PolicySpec, RateLimitSpec,
};
use crate::proxy::migration::SpecSetting;
use crate::proxy::nginx::annotations::ANNOTATIONS;
use crate::proxy::nginx::form::comma_separated;
use crate::served::guards;

const DEFAULT_CORS_METHODS: &str = "GET, PUT, POST, DELETE, PATCH, OPTIONS";
const DEFAULT_CORS_HEADERS: &str = "DNT,Keep-Alive,User-Agent,X-Requested-With,If-Modified-Since,Cache-Control,Content-Type,Range,Authorization";
const DEFAULT_CORS_MAX_AGE: u64 = 1_728_000;
const DEFAULT_BURST_MULTIPLIER: u64 = 5;

/// A policy needs no field for `satisfy`, as long as the annotation changes nothing.
pub fn satisfy(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    check_satisfy(annotations)?;
    Ok(Vec::new())
}

/// With one guard, `any` is the same as `all`.
fn check_satisfy(annotations: &UserAnnotations) -> Result<(), String> {
    if annotations.get("satisfy") != Some("any") {
        return Ok(());
    }
    let mut guard_count = 0;
    for (key, value) in &annotations.spec.annotations {
        if guards::on_proxy(&ANNOTATIONS, key, value) != Guarding::No {
            guard_count += 1;
        }
    }
    if guard_count > 1 {
        return Err(
            "with satisfy: any, one guard is enough, and in a policy all have to pass".into(),
        );
    }
    Ok(())
}

pub fn allow_from(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    check_satisfy(annotations)?;
    let list = annotations
        .get("allowlist-source-range")
        .or(annotations.get("whitelist-source-range"));
    let policy = PolicySpec {
        allow_from: list.map(items),
        ..PolicySpec::default()
    };
    let mut settings = vec![policy.into()];
    if let Some(list) = list
        && comma_separated(list).any(str::is_empty)
    {
        let note =
            "its stray comma made ingress-nginx refuse everyone, and those listed now get in";
        settings.push(SpecSetting::Note(note.into()));
    }
    Ok(settings)
}

pub fn rate_limit(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    for name in ["limit-allowlist", "limit-whitelist"] {
        if annotations.get(name).is_some() {
            return Err(format!(
                "rateLimit cannot leave out the addresses in {name}"
            ));
        }
    }
    let per_second = annotations.positive_number("limit-rps")?;
    let per_minute = annotations.positive_number("limit-rpm")?;
    let rate = match (per_second, per_minute) {
        (Some(_), Some(_)) => return Err("rateLimit has one rate, and these are two".into()),
        (Some(rate), None) | (None, Some(rate)) => rate,
        (None, None) => return Ok(Vec::new()),
    };
    let multiplier = annotations.positive_number("limit-burst-multiplier")?;
    let burst = rate * multiplier.unwrap_or(DEFAULT_BURST_MULTIPLIER);
    let limit = RateLimitSpec {
        per_second: per_second.map(u64::cast_signed),
        per_minute: per_minute.map(u64::cast_signed),
        burst: Some(burst.cast_signed()),
    };
    let policy = PolicySpec {
        rate_limit: Some(limit),
        ..PolicySpec::default()
    };
    Ok(vec![policy.into()])
}

pub fn cors(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    if !annotations.is_true("enable-cors") {
        return Ok(Vec::new());
    }
    let mut origins = list_or(annotations, "cors-allow-origin", "*");
    check_origins(&origins)?;
    let max_age = annotations
        .number("cors-max-age")?
        .unwrap_or(DEFAULT_CORS_MAX_AGE);
    let mut credentials = None;
    if origins.iter().any(|origin| origin == "*") {
        // With `*`, browsers have always refused credentials.
        origins.retain(|origin| origin == "*");
    } else if !annotations.is_false("cors-allow-credentials") {
        credentials = Some(true);
    }
    let cors = CorsSpec {
        origins: Some(origins),
        methods: Some(list_or(
            annotations,
            "cors-allow-methods",
            DEFAULT_CORS_METHODS,
        )),
        headers: Some(list_or(
            annotations,
            "cors-allow-headers",
            DEFAULT_CORS_HEADERS,
        )),
        expose_headers: list_unless_empty(annotations, "cors-expose-headers"),
        credentials,
        max_age: Some(format!("{max_age}s")),
    };
    let policy = PolicySpec {
        cors: Some(cors),
        ..PolicySpec::default()
    };
    Ok(vec![policy.into()])
}

fn check_origins(origins: &[String]) -> Result<(), String> {
    let readable = Regex::new(r"^([a-z]+://(\*\.)?[A-Za-z0-9.-]*(:\d+)?|\*|null)$")
        .map_err(|error| error.to_string())?;
    if let Some(origin) = origins.iter().find(|origin| !readable.is_match(origin)) {
        return Err(format!(
            "ingress-nginx does not read {origin:?} as an origin, and so allows none or all; correct it"
        ));
    }
    Ok(())
}

pub fn basic_auth(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    check_satisfy(annotations)?;
    match annotations.get("auth-type") {
        Some("basic") => {}
        Some(kind) => return Err(format!("a policy has no {kind:?} login")),
        None => return Err("without auth-type there is no login now".into()),
    }
    let mut login = BasicAuthSpec { secret_name: None };
    if let Some(secret) = annotations.get("auth-secret") {
        let own_namespace = format!("{}/", annotations.spec.key.namespace());
        let name = secret.strip_prefix(&own_namespace).unwrap_or(secret);
        if name.contains('/') {
            return Err("basicAuth takes a Secret only from its own namespace".into());
        }
        login.secret_name = Some(name.into());
    }
    if let Some(secret_type) = annotations.get("auth-secret-type")
        && secret_type != "auth-file"
    {
        return Err("basicAuth takes a Secret only with htpasswd lines under the key auth".into());
    }
    let policy = PolicySpec {
        basic_auth: Some(login),
        ..PolicySpec::default()
    };
    Ok(vec![policy.into()])
}

pub fn forward_auth(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    check_satisfy(annotations)?;
    let changes_question = [
        "auth-snippet",
        "auth-proxy-set-headers",
        "auth-method",
        "auth-request-redirect",
    ];
    for name in changes_question {
        if let Some(value) = annotations.get(name)
            && value != "GET"
        {
            return Err(format!(
                "{name} changes what the service is asked, and forwardAuth cannot"
            ));
        }
    }
    let login = ForwardAuthSpec {
        url: annotations.get("auth-url").map(String::from),
        response_headers: list_unless_empty(annotations, "auth-response-headers"),
    };
    let policy = PolicySpec {
        forward_auth: Some(login),
        ..PolicySpec::default()
    };
    let mut settings = vec![policy.into()];
    if annotations.is_leaving_nginx {
        let note = "only ingress-nginx sends the service X-Original-URL and X-Original-Method; \
                    check that it does not need them";
        settings.push(SpecSetting::Note(note.into()));
    }
    Ok(settings)
}

pub fn body_size(annotations: &UserAnnotations) -> SettingsOrWhyNot {
    let text = annotations.get("proxy-body-size").unwrap_or_default();
    let Some((number, unit)) = parse_size(text) else {
        return Err(format!(
            "ingress-nginx does not apply the size {text:?}; if it is meant, write it in maxBodySize"
        ));
    };
    if number == 0 {
        if annotations.is_leaving_nginx {
            return Ok(Vec::new());
        }
        return Err("it lifts ingress-nginx's own limit, and maxBodySize always sets one".into());
    }
    let policy = PolicySpec {
        max_body_size: Some(format!("{number}{unit}").into()),
        ..PolicySpec::default()
    };
    Ok(vec![policy.into()])
}

/// Splits a size of nginx's into its number, and its unit as Kubernetes writes that.
fn parse_size(text: &str) -> Option<(u64, &'static str)> {
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = match text.strip_prefix(digits)? {
        "" => "",
        "k" | "K" => "Ki",
        "m" | "M" => "Mi",
        "g" | "G" => "Gi",
        _ => return None,
    };
    Some((digits.parse().ok()?, unit))
}

/// The items of an annotation, or of `default` if it has no value.
fn list_or(annotations: &UserAnnotations, name: &str, default: &str) -> Vec<String> {
    match annotations.get(name) {
        None | Some("") => items(default),
        Some(list) => items(list),
    }
}

fn list_unless_empty(annotations: &UserAnnotations, name: &str) -> Option<Vec<String>> {
    let list = items(annotations.get(name)?);
    if list.is_empty() { None } else { Some(list) }
}

fn items(list: &str) -> Vec<String> {
    annotation::items(list).map(String::from).collect()
}
