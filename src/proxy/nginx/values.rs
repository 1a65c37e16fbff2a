//! The values of annotations that ingress-nginx cannot take.
//!
//! It meets a wrong value in one of three ways. For most it uses its default, and those are left to it. For some it skips
//! the whole Ingress and goes on serving the last one, without any guard that has been added since. And some it passes on
//! to nginx, which then refuses the configuration of every host. `tests/conformance/ingress-nginx-values.jsonl` has what
//! release 1.15.1 does with each.

use std::ops::RangeInclusive;

use super::DOMAIN;
use super::refusal::{Refusal, Remedy};
use crate::api::Labels;
use crate::model::Obstacle;
use crate::served::fits;

/// What a value has to be, or else the Ingress is skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Boolean,
    Integer,
    Size,
    OneOf(&'static [&'static str]),
    /// Letters, digits and these.
    Text(&'static str),
    Addresses,
    ErrorCodes,
    ServiceName,
    CommonName,
}

const NAME: Form = Form::Text("-._~/: ");
const URL: Form = Form::Text("-._~/:,?&=");
const SERVER_NAME: Form = Form::Text(r"-._~/:^$[](){}*+?|&=\");
const LOAD_BALANCERS: &[&str] = &[
    "round_robin",
    "chash",
    "chashsubset",
    "sticky_balanced",
    "sticky_persistent",
    "ewma",
];

/// An annotation, the one without which it is not read, and its form.
#[rustfmt::skip]
const FORMS: &[(&str, Option<&str>, Form)] = &[
    ("auth-type", None, Form::OneOf(&["basic", "digest"])),
    ("auth-realm", Some("auth-type"), NAME),
    ("auth-secret-type", Some("auth-type"), Form::OneOf(&["auth-file", "auth-map"])),
    ("auth-url", None, Form::Text("-._~/:,?&=$ ")),
    // For these three it drops only the login, and serves the route.
    ("auth-request-redirect", Some("auth-url"), URL),
    ("auth-cache-duration", Some("auth-url"), Form::Text("-._~/:, ")),
    ("auth-always-set-cookie", Some("auth-url"), Form::Boolean),
    ("auth-tls-secret", None, NAME),
    ("auth-tls-error-page", Some("auth-tls-secret"), Form::Text("-._/:@")),
    ("auth-tls-match-cn", Some("auth-tls-secret"), Form::CommonName),
    ("auth-tls-pass-certificate-to-upstream", Some("auth-tls-secret"), Form::Boolean),
    ("client-body-buffer-size", None, Form::Size),
    ("connection-proxy-header", None, Form::OneOf(&["close", "keep-alive"])),
    ("custom-http-errors", None, Form::ErrorCodes),
    ("default-backend", None, Form::ServiceName),
    ("fastcgi-index", None, Form::Text("-._")),
    ("fastcgi-params-configmap", None, NAME),
    ("from-to-www-redirect", None, Form::Boolean),
    ("http2-push-preload", None, Form::Boolean),
    ("limit-allowlist", None, Form::Addresses),
    ("limit-whitelist", None, Form::Addresses),
    ("limit-connections", None, Form::Integer),
    ("limit-rpm", None, Form::Integer),
    ("limit-rps", None, Form::Integer),
    ("load-balance", None, Form::OneOf(LOAD_BALANCERS)),
    ("permanent-redirect", None, URL),
    ("permanent-redirect-code", None, Form::Integer),
    ("temporal-redirect", None, URL),
    ("temporal-redirect-code", None, Form::Integer),
    ("relative-redirects", None, Form::Boolean),
    ("proxy-ssl-secret", None, NAME),
    ("server-alias", None, Form::Text(r"-._~/:^$[](){}*+?|&=\,")),
    ("ssl-ciphers", None, Form::Text("-_!:+@=")),
    ("ssl-passthrough", None, Form::Boolean),
    ("upstream-hash-by", None, Form::Text("-._${} ")),
    ("upstream-hash-by-subset", None, Form::Boolean),
    ("upstream-hash-by-subset-size", None, Form::Integer),
    ("upstream-vhost", None, SERVER_NAME),
    ("x-forwarded-prefix", None, Form::Text("-._~/:$ ")),
];

const ANY_COUNT: RangeInclusive<i64> = 0..=i32::MAX as i64;

/// The numbers that nginx takes. For a value that is no number, ingress-nginx uses its default.
const RANGES: &[(&str, RangeInclusive<i64>)] = &[
    ("proxy-connect-timeout", ANY_COUNT),
    ("proxy-read-timeout", ANY_COUNT),
    ("proxy-send-timeout", ANY_COUNT),
    ("proxy-next-upstream-timeout", ANY_COUNT),
    ("proxy-next-upstream-tries", ANY_COUNT),
    ("*-verify-depth", ANY_COUNT),
    ("limit-rate*", i64::MIN..=*ANY_COUNT.end()),
    ("limit-connections", i64::MIN..=65_535),
    ("limit-burst-multiplier", 1..=*ANY_COUNT.end()),
    ("proxy-buffers-number", 3..=65_535),
];

/// Each of these becomes one argument of a directive, with no quotes around it.
const ONE_WORD: &[&str] = &["auth-signin*", "proxy-redirect-*", "proxy-ssl-ciphers"];

/// nginx reads `$name` in these as a variable.
const WITH_VARIABLES: &[&str] = &[
    "app-root",
    "auth-cache-key",
    "auth-signin",
    "auth-url",
    "mirror-host",
    "mirror-target",
    "proxy-ssl-name",
    "rewrite-target",
    "upstream-vhost",
    "x-forwarded-prefix",
];

/// The variables that nginx and ingress-nginx's own configuration define.
#[rustfmt::skip]
const VARIABLES: &[&str] = &[
    "arg_*", "args", "auth_cookie", "best_http_host", "binary_remote_addr", "connection", "connection_requests",
    "connection_upgrade", "content_length", "content_type", "cookie_*", "document_root", "document_uri", "escaped_request_uri",
    "geoip2_*", "host", "hostname", "http2", "http_*", "https", "ingress_name", "is_args", "location_path", "msec", "namespace",
    "nginx_version", "opentelemetry_*", "pass_access_scheme", "pass_port", "pass_server_port", "pid",
    "proxy_add_x_forwarded_for", "proxy_alternative_upstream_name", "proxy_host", "proxy_port", "proxy_protocol_addr",
    "proxy_protocol_port", "proxy_protocol_server_addr", "proxy_protocol_server_port", "proxy_upstream_name", "query_string",
    "realip_remote_addr", "realip_remote_port", "remote_addr", "remote_port", "remote_user", "req_id", "request", "request_body",
    "request_id", "request_length", "request_method", "request_time", "request_uri", "scheme", "sent_http_*", "server_addr",
    "server_name", "server_port", "server_protocol", "service_name", "service_port", "ssl_cipher", "ssl_client_cert",
    "ssl_client_escaped_cert", "ssl_client_fingerprint", "ssl_client_i_dn", "ssl_client_raw_cert", "ssl_client_s_dn",
    "ssl_client_serial", "ssl_client_v_end", "ssl_client_v_start", "ssl_client_verify", "ssl_protocol", "ssl_server_name",
    "ssl_session_id", "status", "time_iso8601", "time_local", "upstream_cookie_*", "upstream_http_*", "uri",
];

/// The annotations of ingress-nginx's that have a value, by their short names.
pub fn settings(annotations: &Labels) -> impl Iterator<Item = (&str, &str)> {
    annotations.iter().filter_map(|(key, value)| {
        let name = key.strip_prefix(DOMAIN)?.strip_prefix('/')?;
        (!value.is_empty()).then_some((name, value.as_str()))
    })
}

pub fn get<'a>(annotations: &'a Labels, name: &str) -> Option<&'a str> {
    let value = annotations.get(&format!("{DOMAIN}/{name}"))?;
    (!value.is_empty()).then_some(value.as_str())
}

/// Refuses a value for which ingress-nginx would skip the Ingress.
pub fn check_forms(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in settings(annotations) {
        let Some((_, companion, form)) = FORMS.iter().find(|row| row.0 == name) else {
            continue;
        };
        let is_read = companion.is_none_or(|other| get(annotations, other).is_some());
        if is_read && !form.fits(value) {
            return Err(Refusal::SkipsIngress {
                name: name.into(),
                form: *form,
            }
            .into());
        }
    }
    Ok(())
}

/// Refuses a value that ingress-nginx would pass on, and nginx would not take.
pub fn check_directives(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in settings(annotations) {
        if let Some(remedy) = remedy_for(name, value, annotations) {
            return Err(Refusal::StopsNginx {
                name: name.into(),
                remedy,
            }
            .into());
        }
    }
    check_buffers(annotations)
}

fn remedy_for(name: &str, value: &str, annotations: &Labels) -> Option<Remedy> {
    let words = value.split_whitespace().count();
    if let Ok(number) = value.parse::<i64>()
        && let Some((_, range)) = RANGES.iter().find(|(pattern, _)| fits(pattern, name))
        && !range.contains(&number)
    {
        return Some(Remedy::Range {
            least: (*range.start()).max(0),
            most: *range.end(),
        });
    }
    if words > 1 && ONE_WORD.iter().any(|pattern| fits(pattern, name)) {
        return Some(Remedy::NoSpace);
    }
    if WITH_VARIABLES.contains(&name)
        && let Some(variable) = unknown_variable(value, annotations)
    {
        return Some(Remedy::KnownVariable {
            variable: variable.to_string(),
        });
    }
    if name == "server-alias"
        && let Some(alias) = value
            .split(',')
            .map(str::trim)
            .find(|alias| !is_server_name(alias))
    {
        return Some(Remedy::ServerName {
            alias: alias.to_string(),
        });
    }
    let remedy = match name {
        "custom-http-errors" if value.contains("499") => Remedy::No499,
        "proxy-cookie-path"
            if URL.fits(&value.replace(' ', "")) && words != 2 && value.trim() != "off" =>
        {
            Remedy::TwoPaths
        }
        "proxy-next-upstream" if has_joined_conditions(value) => Remedy::Spaces,
        "ssl-ciphers" if !names_a_cipher(value) => Remedy::Cipher,
        "proxy-body-size" | "client-body-buffer-size"
            if Form::Size.fits(value) && bytes(value).is_none() =>
        {
            Remedy::SmallerSize
        }
        _ => return None,
    };
    Some(remedy)
}

fn is_server_name(alias: &str) -> bool {
    if let Some(regex) = alias.strip_prefix('~') {
        return !regex.is_empty() && regex_syntax::parse(regex).is_ok();
    }
    let name = alias
        .strip_prefix("*.")
        .or(alias.strip_suffix(".*"))
        .unwrap_or(alias);
    !name.contains('*')
        && !name.contains("..")
        && (alias.is_empty() || !name.trim_matches('.').is_empty())
}

/// A variable that one of the Ingress's own snippets mentions may be set there.
fn unknown_variable<'a>(value: &'a str, annotations: &Labels) -> Option<&'a str> {
    let is_in_snippet = |variable: &str| {
        settings(annotations).any(|(name, text)| {
            name.ends_with("-snippet") && text.contains(&format!("${variable}"))
        })
    };
    for rest in value.split('$').skip(1) {
        let rest = rest.trim_start_matches('{');
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let variable = &rest[..end.unwrap_or(rest.len())];
        let is_group = variable.starts_with(|c| matches!(c, '1'..='9'));
        let is_known = VARIABLES
            .iter()
            .any(|pattern| fits(pattern, &variable.to_ascii_lowercase()));
        if !is_group && !is_known && !is_in_snippet(variable) {
            return Some(variable);
        }
    }
    None
}

/// Such as `errortimeout`, which ingress-nginx takes for two conditions.
fn has_joined_conditions(value: &str) -> bool {
    const STARTS: [&str; 6] = [
        "error",
        "timeout",
        "invalid_header",
        "http_",
        "non_idempotent",
        "off",
    ];
    value.split_whitespace().any(|word| {
        let count: usize = STARTS.iter().map(|start| word.matches(start).count()).sum();
        count > 1
    })
}

fn names_a_cipher(value: &str) -> bool {
    const FAMILIES: [&str; 9] = [
        "AES", "ALL", "CHACHA20", "DEFAULT", "DH", "ECDSA", "HIGH", "RSA", "TLSv1",
    ];
    FAMILIES.iter().any(|family| value.contains(family))
}

/// nginx holds these sizes against each other. Those that the Ingress does not set are taken to have their defaults.
fn check_buffers(annotations: &Labels) -> Result<(), Obstacle> {
    let refusal = |name: &str, remedy: Remedy| {
        Err(Refusal::StopsNginx {
            name: name.into(),
            remedy,
        }
        .into())
    };
    let mut sizes = [None; 3];
    let names = [
        "proxy-buffer-size",
        "proxy-busy-buffers-size",
        "proxy-max-temp-file-size",
    ];
    for (size, name) in sizes.iter_mut().zip(names) {
        if let Some(value) = get(annotations, name).filter(|value| Form::Size.fits(value)) {
            *size = bytes(value);
            if size.is_none() || value.contains(['b', 'B', 'g', 'G']) {
                return refusal(name, Remedy::SizeUnit);
            }
        }
    }
    let [buffer, busy, temporary_file] = sizes;
    let (buffer, temporary_file) = (buffer.unwrap_or(4 << 10), temporary_file.unwrap_or(1 << 30));
    let count = get(annotations, "proxy-buffers-number").and_then(|text| text.parse().ok());
    let all_but_one = buffer.saturating_mul(count.unwrap_or(4) - 1);
    if buffer == 0 || buffer > 1 << 30 {
        refusal(names[0], Remedy::BufferSize)
    } else if busy.is_some_and(|busy| !(buffer..=all_but_one).contains(&busy)) {
        refusal(names[1], Remedy::BusyBuffers)
    } else if (1..buffer).contains(&temporary_file) {
        refusal(names[2], Remedy::TemporaryFile)
    } else {
        Ok(())
    }
}

/// `None` if nginx cannot count that far.
fn bytes(size: &str) -> Option<i64> {
    let size = size.replace(' ', "").to_ascii_lowercase();
    let unit: i64 = match size.chars().last()? {
        'k' => 1 << 10,
        'm' => 1 << 20,
        'g' => 1 << 30,
        _ => 1,
    };
    size.trim_end_matches(['b', 'k', 'm', 'g'])
        .parse::<i64>()
        .ok()?
        .checked_mul(unit)
}

impl Form {
    fn fits(self, value: &str) -> bool {
        let items = || value.split(',').map(str::trim);
        match self {
            Self::Boolean => [
                "1", "t", "T", "true", "True", "TRUE", "0", "f", "F", "false", "False", "FALSE",
            ]
            .contains(&value),
            Self::Integer => value.parse::<i64>().is_ok(),
            Self::Size => {
                let size = value.replace(' ', "").to_ascii_lowercase();
                let digits = size.strip_suffix(['b', 'k', 'm', 'g']).unwrap_or(&size);
                !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit())
            }
            Self::OneOf(choices) => choices.contains(&value.trim()),
            Self::Text(marks) => {
                let has_only_marks = |text: &str| {
                    text.chars()
                        .all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
                };
                // A space after a comma is fine in a list of hosts, but not in a URL.
                has_only_marks(value)
                    || (marks.contains('*') && has_only_marks(&Vec::from_iter(items()).join(",")))
            }
            Self::Addresses => items().all(|item| {
                item.parse::<ipnet::IpNet>().is_ok() || item.parse::<std::net::IpAddr>().is_ok()
            }),
            Self::ErrorCodes => items()
                .filter(|item| !item.is_empty())
                .all(|item| matches!(item.parse(), Ok(400..=599))),
            Self::ServiceName => {
                value.starts_with(|c: char| c.is_ascii_lowercase())
                    && crate::values::dns_label(value).is_ok_and(|clean| clean == value)
            }
            Self::CommonName => value.starts_with("CN="),
        }
    }
}
