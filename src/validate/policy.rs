//! A `policy` as people type it.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::Value;

use super::{Result, given, invalid};
use crate::api::dns_name;
use crate::api::function_ingress as crd;
use crate::api::policy::{CorsSpec, ForwardAuthSpec, PolicySpec, RateLimitSpec};
use crate::model::policy::{AllowFrom, BasicAuth, BodySize, Cors, ForwardAuth, Period, RateLimit};
use crate::model::{Field, Host, Policy, duration};

const MAX_ADDRESSES: usize = 1000;
/// In each of the other lists.
const MAX_ITEMS: usize = 64;
/// In bytes: of a URL, and of an item of a list.
const MAX_LENGTH: usize = 1024;
const MAX_RATE: i64 = 1_000_000;
const YEAR: u64 = 365 * 86_400;
const METHODS: [&str; 9] = [
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE",
];

type Checked<T> = std::result::Result<T, String>;

/// `stored` is the same as JSON, with any fields that `typed` has no place for.
pub fn policy(typed: Option<&PolicySpec>, stored: &Value, at: &str) -> Result<Policy> {
    let Some(typed) = typed else {
        return Ok(Policy::default());
    };
    let names = Field::ALL.map(Field::name);
    if let Some(key) = stored
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys())
        .find(|key| !names.contains(&&***key))
    {
        return Err(invalid(
            &format!("{at}.policy"),
            format!("{key:?} is not a field; use {}", names.join(", ")),
        ));
    }
    let at = |field: Field| format!("{at}.{field}");
    // A template gives this for a list with nothing in it.
    if let Some(field) = Field::ALL
        .into_iter()
        .find(|field| field.is_guard() && stored.get(field.name()).is_some_and(Value::is_null))
    {
        return Err(invalid(
            &at(field),
            "has no value; give one, or leave the field out",
        ));
    }
    let basic_auth = typed.basic_auth.as_ref().map(|typed| {
        let secret =
            required(&typed.secret_name, "name a Secret with htpasswd lines").and_then(dns_name);
        secret.map_err(|cause| invalid(&format!("{}.secretName", at(Field::BasicAuth)), cause))
    });
    let size = typed.max_body_size.as_ref().map(body_size).transpose();
    Ok(Policy {
        allow_from: list(
            &typed.allow_from,
            &at(Field::AllowFrom),
            MAX_ADDRESSES,
            range,
        )?
        .map(AllowFrom),
        rate_limit: typed
            .rate_limit
            .as_ref()
            .map(|typed| rate_limit(typed, &at(Field::RateLimit)))
            .transpose()?,
        cors: typed
            .cors
            .as_ref()
            .map(|typed| cors(typed, &at(Field::Cors)))
            .transpose()?,
        basic_auth: basic_auth.transpose()?.map(|secret| BasicAuth { secret }),
        forward_auth: typed
            .forward_auth
            .as_ref()
            .map(|it| forward_auth(it, &at(Field::ForwardAuth)))
            .transpose()?,
        max_body_size: size.map_err(|cause| invalid(&at(Field::MaxBodySize), cause))?,
    })
}

/// A warning for each range that is written as one address in it, since `/3` may have been meant as `/32`.
pub fn wide_ranges(spec: &crd::Spec) -> impl Iterator<Item = String> {
    let policies = spec
        .routes
        .iter()
        .flatten()
        .filter_map(|route| route.policy.as_ref())
        .chain(&spec.policy);
    let ranges = policies
        .flat_map(|policy| policy.allow_from.iter().flatten())
        .filter_map(|typed| typed.trim().parse::<IpNet>().ok());
    let wide = ranges.filter(|range| range.trunc() != *range).take(5);
    wide.map(|range| {
        format!(
            "{}: {range} lets in all of {}; write that, or leave the /{} out",
            Field::AllowFrom,
            range.trunc(),
            range.prefix_len()
        )
    })
}

fn required<'a>(typed: &'a Option<String>, remedy: &str) -> Checked<&'a str> {
    given(typed).ok_or_else(|| format!("is required; {remedy}"))
}

/// Each item in its clean form, once.
fn list(
    typed: &Option<Vec<String>>,
    field: &str,
    limit: usize,
    clean: fn(&str) -> Checked<String>,
) -> Result<Option<Vec<String>>> {
    let Some(typed) = typed else { return Ok(None) };
    if typed.is_empty() {
        return Err(invalid(
            field,
            "is empty; give at least one, or leave the field out",
        ));
    }
    if typed.len() > limit {
        return Err(invalid(
            field,
            format!(
                "has {} items, and the limit is {limit}; give fewer",
                typed.len()
            ),
        ));
    }
    let mut items: Vec<String> = Vec::new();
    for (index, item) in typed.iter().enumerate() {
        let cleaned = match item.trim() {
            text if text.len() > MAX_LENGTH => {
                Err(format!("is longer than the limit of {MAX_LENGTH} bytes"))
            }
            text if text.contains([',', ' ']) => {
                Err("is a list; give each as an item of its own".into())
            }
            text => clean(text),
        };
        let item = cleaned
            .map_err(|cause| invalid(&format!("{field}[{index}]"), format!("{item:?} {cause}")))?;
        if !items
            .iter()
            .any(|earlier| earlier.eq_ignore_ascii_case(&item))
        {
            items.push(item);
        }
    }
    Ok(Some(items))
}

fn range(typed: &str) -> Checked<String> {
    let (address, length) = typed
        .split_once('/')
        .map_or((typed, None), |(address, length)| (address, Some(length)));
    let range = address
        .trim_matches(['[', ']'])
        .parse::<IpAddr>()
        .ok()
        .and_then(|address| match length {
            Some(length) => IpNet::new(address, length.parse().ok()?).ok(),
            None => Some(address.into()),
        });
    let range =
        range.ok_or("is not an IP address or a CIDR range; write it as 192.0.2.7 or 10.0.0.0/8")?;
    Ok(range.trunc().to_string())
}

fn rate_limit(typed: &RateLimitSpec, field: &str) -> Result<RateLimit> {
    let count = |name: &str, number: i64| match number {
        1..=MAX_RATE => Ok(number as u32),
        _ => Err(invalid(
            &format!("{field}.{name}"),
            format!("is {number}; give a number from 1 to {MAX_RATE}"),
        )),
    };
    let (requests, per) = match (typed.per_second, typed.per_minute) {
        (Some(number), None) => (count("perSecond", number)?, Period::Second),
        (None, Some(number)) => (count("perMinute", number)?, Period::Minute),
        _ => {
            return Err(invalid(
                field,
                "needs one rate; give either perSecond or perMinute",
            ));
        }
    };
    Ok(RateLimit {
        requests,
        per,
        burst: typed
            .burst
            .map_or(Ok(requests), |number| count("burst", number))?,
    })
}

fn cors(typed: &CorsSpec, field: &str) -> Result<Cors> {
    let at = |name: &str| format!("{field}.{name}");
    let or = |list: Option<Vec<String>>, usual: &[&str]| {
        list.unwrap_or(usual.iter().map(|&it| it.into()).collect())
    };
    let origins = list(&typed.origins, &at("origins"), MAX_ITEMS, origin)?;
    let origins = origins.ok_or_else(|| {
        invalid(
            &at("origins"),
            "is required; list the pages' origins, or \"*\"",
        )
    })?;
    let credentials = typed.credentials == Some(true);
    if origins.iter().any(|origin| origin == "*") && origins.len() > 1 {
        return Err(invalid(
            &at("origins"),
            "\"*\" already means every origin; give it alone, or remove it",
        ));
    }
    if origins == ["*"] && credentials {
        return Err(invalid(
            &at("credentials"),
            "browsers refuse credentials with the origin \"*\"; list the origins",
        ));
    }
    let max_age = given(&typed.max_age).unwrap_or("10m");
    let seconds = duration::parse(max_age).map(|time| time.as_secs());
    let Ok(max_age_seconds @ 0..=YEAR) = seconds else {
        return Err(invalid(
            &at("maxAge"),
            format!("{max_age:?} is not a time of up to a year; write it as 600s or 10m"),
        ));
    };
    Ok(Cors {
        origins,
        methods: or(
            list(&typed.methods, &at("methods"), MAX_ITEMS, method)?,
            &METHODS[..6],
        ),
        headers: or(
            list(&typed.headers, &at("headers"), MAX_ITEMS, header)?,
            &["Authorization", "Content-Type"],
        ),
        expose_headers: or(
            list(
                &typed.expose_headers,
                &at("exposeHeaders"),
                MAX_ITEMS,
                header,
            )?,
            &[],
        ),
        credentials,
        max_age_seconds,
    })
}

/// As a browser sends it: in lower case, with no path and no default port.
fn origin(typed: &str) -> Checked<String> {
    if typed == "*" {
        return Ok(typed.into());
    }
    let url = url(typed)?;
    if !url.path.trim_matches('/').is_empty() {
        return Err("has a path; an origin is only a scheme, a host and a port".into());
    }
    let port = url
        .port
        .filter(|port| *port != if url.is_https { 443 } else { 80 });
    Ok(ForwardAuth {
        port,
        path: String::new(),
        ..url
    }
    .url())
}

fn method(typed: &str) -> Checked<String> {
    let known = METHODS
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(typed));
    known
        .map(String::from)
        .ok_or_else(|| format!("is not a method; use {}", METHODS.join(", ")))
}

fn header(typed: &str) -> Checked<String> {
    match typed {
        "*" => Err("does not work on every proxy; list the headers".into()),
        _ if !typed.is_empty()
            && typed
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) =>
        {
            Ok(typed.into())
        }
        _ => Err("is not a header's name; use letters, digits and dashes".into()),
    }
}

fn forward_auth(typed: &ForwardAuthSpec, field: &str) -> Result<ForwardAuth> {
    let text = required(&typed.url, "give the URL to ask about each request");
    let url = text.and_then(|text| url(text).map_err(|cause| format!("{text:?} {cause}")));
    let url = url.map_err(|cause| invalid(&format!("{field}.url"), cause))?;
    let headers = list(
        &typed.response_headers,
        &format!("{field}.responseHeaders"),
        MAX_ITEMS,
        header,
    )?;
    Ok(ForwardAuth {
        response_headers: headers.unwrap_or_default(),
        ..url
    })
}

fn url(typed: &str) -> Checked<ForwardAuth> {
    if typed.len() > MAX_LENGTH {
        return Err(format!("is longer than the limit of {MAX_LENGTH} bytes"));
    }
    let (is_https, rest) = match typed.split_once("://") {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (true, rest),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (false, rest),
        _ => {
            return Err(
                "has no scheme that every proxy takes; start it with https:// or http://".into(),
            );
        }
    };
    if rest.contains('$') {
        return Err(
            "has a $, which only some proxies take for a variable; write the URL out".into(),
        );
    }
    let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    if authority.contains('*') {
        return Err("has a wildcard, which proxies read in different ways; name each host".into());
    }
    if authority.contains(['@', '[']) {
        return Err("has a user name or an IPv6 address; give a host name".into());
    }
    if let Some(c) = path
        .chars()
        .find(|&c| !c.is_ascii_alphanumeric() && !"-._~/:,?&=%+@".contains(c))
    {
        return Err(format!("has {c:?}; remove it"));
    }
    let (host, port) = authority
        .split_once(':')
        .map_or((authority, None), |(host, port)| (host, Some(port)));
    let port = port.map(|port| {
        port.parse()
            .ok()
            .filter(|port| *port > 0)
            .ok_or("has no valid port; give 1 to 65535")
    });
    let host = match Host::parse(host) {
        Ok(name) if !name.is_any() => name.as_str().into(),
        _ => host
            .parse::<IpAddr>()
            .map_err(|_| "has no valid host; use letters, digits, dashes and dots")?
            .to_string(),
    };
    let path = if path.starts_with('/') {
        path.into()
    } else {
        format!("/{path}")
    };
    Ok(ForwardAuth {
        is_https,
        host,
        port: port.transpose()?,
        path,
        response_headers: Vec::new(),
    })
}

fn body_size(typed: &Value) -> Checked<BodySize> {
    const UNITS: [(&str, u64); 8] = [
        ("Ki", 1 << 10),
        ("Mi", 1 << 20),
        ("Gi", 1 << 30),
        ("Ti", 1 << 40),
        ("k", 1_000),
        ("M", 1_000_000),
        ("G", 1_000_000_000),
        ("T", 1_000_000_000_000),
    ];
    let text = typed
        .as_str()
        .map_or_else(|| typed.to_string(), |text| text.trim().into());
    if let Some(number) = text
        .strip_suffix('m')
        .filter(|number| number.parse::<f64>().is_ok())
    {
        return Err(format!(
            "{text:?} is megabytes to nginx, but thousandths of a byte here; write {number}Mi"
        ));
    }
    let with_unit = UNITS
        .into_iter()
        .find_map(|(unit, size)| Some((text.strip_suffix(unit)?, size)));
    let (number, size) = with_unit.unwrap_or((&text, 1));
    match number
        .trim_end()
        .parse::<f64>()
        .map(|number| number * size as f64)
    {
        Ok(bytes) if (1.0..=(1_u64 << 40) as f64).contains(&bytes) => Ok(BodySize {
            bytes: bytes.round() as u64,
        }),
        _ => Err(format!(
            "{text:?} is not a size from 1 byte to 1Ti; write it as 512Ki or 10Mi"
        )),
    }
}
