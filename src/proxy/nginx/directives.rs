//! The values of annotations that ingress-nginx passes on to nginx, which then refuses the configuration of every host.
//!
//! `tests/conformance/ingress-nginx-values.jsonl` has what release 1.15.1 does with each.

use std::ops::RangeInclusive;

use super::annotations::{setting, settings};
use super::form::{Form, URL, comma_separated};
use super::refusal::{Refusal, ValueRemedy};
use crate::api::Labels;
use crate::model::Obstacle;
use crate::served::fits;

const KIB: i64 = 1 << 10;
const MIB: i64 = 1 << 20;
const GIB: i64 = 1 << 30;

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

/// Each of these annotations becomes one argument of a directive, with no quotes around it.
const ONE_WORD: &[&str] = &["auth-signin*", "proxy-redirect-*", "proxy-ssl-ciphers"];

/// nginx reads `$name` in these annotations as a variable.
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

/// Refuses a value that ingress-nginx would pass on, and nginx would not take.
pub fn check(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in settings(annotations) {
        if let Some(remedy) = remedy_for(name, value, annotations) {
            return Err(stops_nginx(name, remedy));
        }
    }
    check_buffers(annotations)
}

fn stops_nginx(name: &str, remedy: ValueRemedy) -> Obstacle {
    let name = name.into();
    Refusal::StopsNginx { name, remedy }.into()
}

/// What to do about one annotation's value, or `None` if nginx takes it.
fn remedy_for(name: &str, value: &str, annotations: &Labels) -> Option<ValueRemedy> {
    let word_count = value.split_whitespace().count();
    if let Ok(number) = value.parse::<i64>()
        && let Some((_, range)) = RANGES.iter().find(|(pattern, _)| fits(pattern, name))
        && !range.contains(&number)
    {
        return Some(ValueRemedy::Range {
            least: (*range.start()).max(0),
            most: *range.end(),
        });
    }
    if word_count > 1 && ONE_WORD.iter().any(|pattern| fits(pattern, name)) {
        return Some(ValueRemedy::NoSpace);
    }
    if WITH_VARIABLES.contains(&name)
        && let Some(variable) = unknown_variable(value, annotations)
    {
        return Some(ValueRemedy::KnownVariable {
            variable: variable.to_string(),
        });
    }
    if name == "server-alias"
        && let Some(alias) = comma_separated(value).find(|alias| !is_server_name(alias))
    {
        return Some(ValueRemedy::ServerName {
            alias: alias.to_string(),
        });
    }
    let remedy = match name {
        "custom-http-errors" if value.contains("499") => ValueRemedy::No499,
        "proxy-cookie-path"
            if URL.fits(&value.replace(' ', "")) && word_count != 2 && value.trim() != "off" =>
        {
            ValueRemedy::TwoPaths
        }
        "proxy-next-upstream" if has_joined_conditions(value) => ValueRemedy::Spaces,
        "ssl-ciphers" if !names_a_cipher(value) => ValueRemedy::Cipher,
        "proxy-body-size" | "client-body-buffer-size"
            if Form::Size.fits(value) && bytes(value).is_none() =>
        {
            ValueRemedy::SmallerSize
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

/// The first variable in the value that nginx may not have.
fn unknown_variable<'a>(value: &'a str, annotations: &Labels) -> Option<&'a str> {
    for after_dollar in value.split('$').skip(1) {
        let variable = leading_name(after_dollar.trim_start_matches('{'));
        let is_group = variable.starts_with(|c| matches!(c, '1'..='9'));
        if !is_group && !is_predefined(variable) && !is_in_a_snippet(variable, annotations) {
            return Some(variable);
        }
    }
    None
}

fn leading_name(text: &str) -> &str {
    match text.split_once(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        Some((name, _)) => name,
        None => text,
    }
}

fn is_predefined(variable: &str) -> bool {
    let variable = variable.to_ascii_lowercase();
    VARIABLES.iter().any(|pattern| fits(pattern, &variable))
}

/// A variable that one of the Ingress's own snippets mentions may be set there.
fn is_in_a_snippet(variable: &str, annotations: &Labels) -> bool {
    for (name, text) in settings(annotations) {
        if name.ends_with("-snippet") && text.contains(&format!("${variable}")) {
            return true;
        }
    }
    false
}

/// Whether the value has a word such as `errortimeout`, which ingress-nginx takes for two conditions.
fn has_joined_conditions(value: &str) -> bool {
    const STARTS: [&str; 6] = [
        "error",
        "timeout",
        "invalid_header",
        "http_",
        "non_idempotent",
        "off",
    ];
    for word in value.split_whitespace() {
        let count: usize = STARTS.iter().map(|start| word.matches(start).count()).sum();
        if count > 1 {
            return true;
        }
    }
    false
}

fn names_a_cipher(value: &str) -> bool {
    const FAMILIES: [&str; 9] = [
        "AES", "ALL", "CHACHA20", "DEFAULT", "DH", "ECDSA", "HIGH", "RSA", "TLSv1",
    ];
    FAMILIES.iter().any(|family| value.contains(family))
}

/// nginx holds the sizes of its buffers against each other. One that the Ingress does not set is taken to have its
/// default.
fn check_buffers(annotations: &Labels) -> Result<(), Obstacle> {
    const BUFFER: &str = "proxy-buffer-size";
    const BUSY_BUFFERS: &str = "proxy-busy-buffers-size";
    const TEMPORARY_FILE: &str = "proxy-max-temp-file-size";

    let buffer = buffer_size(annotations, BUFFER)?.unwrap_or(4 * KIB);
    let busy_buffers = buffer_size(annotations, BUSY_BUFFERS)?;
    let temporary_file = buffer_size(annotations, TEMPORARY_FILE)?.unwrap_or(GIB);
    let count: i64 = match setting(annotations, "proxy-buffers-number").map(str::parse) {
        Some(Ok(count)) => count,
        _ => 4,
    };
    let all_but_one = buffer.saturating_mul(count - 1);

    if buffer == 0 || buffer > GIB {
        return Err(stops_nginx(BUFFER, ValueRemedy::BufferSize));
    }
    if let Some(busy_buffers) = busy_buffers
        && !(buffer..=all_but_one).contains(&busy_buffers)
    {
        return Err(stops_nginx(BUSY_BUFFERS, ValueRemedy::BusyBuffers));
    }
    if (1..buffer).contains(&temporary_file) {
        return Err(stops_nginx(TEMPORARY_FILE, ValueRemedy::TemporaryFile));
    }
    Ok(())
}

/// The bytes that one annotation gives, or `None` if it is not set to a size.
fn buffer_size(annotations: &Labels, name: &str) -> Result<Option<i64>, Obstacle> {
    let Some(value) = setting(annotations, name) else {
        return Ok(None);
    };
    if !Form::Size.fits(value) {
        return Ok(None);
    }
    match bytes(value) {
        Some(size) if !value.contains(['b', 'B', 'g', 'G']) => Ok(Some(size)),
        _ => Err(stops_nginx(name, ValueRemedy::SizeUnit)),
    }
}

/// A size such as `8m` in bytes, or `None` if nginx cannot count that far.
fn bytes(size: &str) -> Option<i64> {
    let size = size.replace(' ', "").to_ascii_lowercase();
    let unit: i64 = match size.chars().last()? {
        'k' => KIB,
        'm' => MIB,
        'g' => GIB,
        _ => 1,
    };
    size.trim_end_matches(['b', 'k', 'm', 'g'])
        .parse::<i64>()
        .ok()?
        .checked_mul(unit)
}
