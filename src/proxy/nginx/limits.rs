//! What makes ingress-nginx skip an Ingress, or makes nginx refuse the configuration that all hosts share.
//!
//! nginx then keeps its last configuration, so nobody's routes or guards change any more, and it cannot restart. The
//! admission webhook of release 1.15 does not try the configuration, so it is no protection.

use super::annotations::{DOMAIN, setting, settings};
use super::form::comma_separated;
use super::refusal::{Refusal, TooLong};
use super::{directives, values};
use crate::api::{IngressPath, Labels, Object};
use crate::model::Obstacle;
use crate::policy::PolicyField;
use crate::served::fits;

/// nginx reads its configuration in pieces of 4,096 bytes, and one word has to fit in a piece. The rest is for what
/// ingress-nginx writes around a value.
const LONGEST_WORD: usize = 4000;
/// ingress-nginx writes each `$` of a path as `${literal_dollar}` in one place.
const ESCAPED_DOLLAR: usize = "${literal_dollar}".len();
/// How much longer a `*` makes an origin, once that is a regex.
const WILDCARD_GROWTH: usize = 13;
/// The longest name of a header that fits the default `proxy-headers-hash-bucket-size`.
const LONGEST_HEADER_NAME: usize = 46;
/// The namespace and the name of an Ingress are part of a variable's name, which has to fit the default
/// `variables-hash-bucket-size`.
const LONGEST_NAMES_WITH_A_LIMIT: usize = 133;
/// The annotations whose values do not become one word.
const LISTS: [&str; 7] = [
    "*-source-range",
    "limit-allowlist",
    "limit-whitelist",
    "*-snippet",
    "server-alias",
    "auth-response-headers",
    "cors-allow-origin",
];
/// ingress-nginx skips an Ingress that has one of these texts in a path.
const SUSPECT_IN_A_PATH: [&str; 7] = [
    "/etc/passwd",
    "/etc/shadow",
    "/etc/group",
    "/etc/nginx",
    "/etc/ingress-controller",
    "/var/run/secrets",
    "_by_lua",
];

pub fn check(ingress: &Object) -> Result<(), Obstacle> {
    let annotations = &ingress.meta.annotations;
    check_not_skipped(ingress)?;
    directives::check(annotations)?;
    check_path_lengths(ingress)?;
    check_value_lengths(annotations)?;
    check_name_length(ingress)
}

fn check_not_skipped(ingress: &Object) -> Result<(), Obstacle> {
    for path in paths(ingress) {
        if let Some(text) = suspect_text(path) {
            return Err(Refusal::SuspectPath { text }.into());
        }
    }
    values::check_forms(&ingress.meta.annotations)
}

/// The part of a path for which ingress-nginx would skip its Ingress.
fn suspect_text(path: &str) -> Option<&'static str> {
    for text in SUSPECT_IN_A_PATH {
        if path.contains(text) {
            return Some(text);
        }
    }
    let (before_semicolon, _) = path.rsplit_once(';')?;
    ["alias", "root"]
        .into_iter()
        .find(|directive| before_semicolon.contains(directive))
}

fn paths(ingress: &Object) -> impl Iterator<Item = &str> {
    let rules = match ingress.ingress() {
        Some(spec) => spec.rules.as_slice(),
        None => &[],
    };
    rules
        .iter()
        .flat_map(|rule| &rule.paths)
        .map(IngressPath::text)
}

fn check_path_lengths(ingress: &Object) -> Result<(), Obstacle> {
    let has_login_service = setting(&ingress.meta.annotations, "auth-url").is_some();
    for path in paths(ingress) {
        let mut bytes = quoted_length(path);
        if has_login_service {
            // The location that asks the login service is named after the path in Base64.
            bytes = bytes.max(path.len().div_ceil(3) * 4);
        }
        check_length(TooLong::Path, bytes, LONGEST_WORD)?;
    }
    Ok(())
}

/// The length of a path once ingress-nginx has escaped it.
fn quoted_length(path: &str) -> usize {
    path.len()
        + path.matches(['\\', '"']).count()
        + (ESCAPED_DOLLAR - 1) * path.matches('$').count()
}

fn check_value_lengths(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in settings(annotations) {
        match name {
            "cors-allow-origin" => {
                let bytes = comma_separated(value).map(length_in_regex).sum();
                check_length(TooLong::Origins(source_of(name)), bytes, LONGEST_WORD)?;
            }
            "auth-response-headers" => {
                let bytes = comma_separated(value).map(str::len).max().unwrap_or(0);
                check_length(
                    TooLong::HeaderName(source_of(name)),
                    bytes,
                    LONGEST_HEADER_NAME,
                )?;
            }
            _ if LISTS.iter().any(|pattern| fits(pattern, name)) => {}
            _ => check_length(TooLong::Value(source_of(name)), value.len(), LONGEST_WORD)?,
        }
    }
    Ok(())
}

/// All origins become one regex, in which each has brackets, a bar, and a backslash before each dot.
fn length_in_regex(origin: &str) -> usize {
    origin.len()
        + "()|".len()
        + origin.matches('.').count()
        + WILDCARD_GROWTH * origin.matches('*').count()
}

fn check_name_length(ingress: &Object) -> Result<(), Obstacle> {
    let bytes = ingress.key.namespace().len() + ingress.key.name().len();
    if bytes <= LONGEST_NAMES_WITH_A_LIMIT {
        return Ok(());
    }
    for name in ["limit-rps", "limit-rpm", "limit-connections"] {
        if setting(&ingress.meta.annotations, name).is_some() {
            check_length(
                TooLong::Names(source_of(name)),
                bytes,
                LONGEST_NAMES_WITH_A_LIMIT,
            )?;
        }
    }
    Ok(())
}

/// Names an annotation for a message, with the field that it may come from.
fn source_of(name: &str) -> String {
    let field = match name {
        "auth-response-headers" => PolicyField::ForwardAuth,
        "limit-rps" | "limit-rpm" => PolicyField::RateLimit,
        _ if name.starts_with("cors-") => PolicyField::Cors,
        _ => return format!("{DOMAIN}/{name}"),
    };
    format!("{field} ({DOMAIN}/{name})")
}

fn check_length(what: TooLong, bytes: usize, limit: usize) -> Result<(), Obstacle> {
    if bytes > limit {
        return Err(Refusal::TooLong { what, bytes, limit }.into());
    }
    Ok(())
}
