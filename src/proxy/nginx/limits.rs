//! What makes ingress-nginx skip an Ingress, or makes nginx refuse the configuration that all hosts share.
//!
//! nginx then keeps its last configuration, so nobody's routes or guards change any more, and it cannot restart. The
//! admission webhook of release 1.15 does not try the configuration, so it is no protection.

use super::refusal::{Refusal, TooLong};
use super::{DOMAIN, values};
use crate::api::{Labels, Object};
use crate::model::Obstacle;
use crate::policy::Field;
use crate::served::fits;

/// nginx reads its configuration in pieces of 4,096 bytes, and one word has to fit in a piece. The rest is for what
/// ingress-nginx writes around a value.
const LONGEST_WORD: usize = 4000;
/// It writes each `$` of a path as `${literal_dollar}` in one place.
const DOLLAR: usize = 17;
/// With the default `proxy-headers-hash-bucket-size`.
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
    values::check_directives(annotations)?;
    check_paths(ingress)?;
    check_values(annotations)?;
    check_names(ingress)
}

fn check_not_skipped(ingress: &Object) -> Result<(), Obstacle> {
    for path in paths(ingress) {
        let before_semicolon = path.rsplit_once(';').map_or("", |(before, _)| before);
        let suspect = SUSPECT_IN_A_PATH
            .into_iter()
            .find(|text| path.contains(text));
        let directive = ["alias", "root"]
            .into_iter()
            .find(|word| before_semicolon.contains(word));
        if let Some(text) = suspect.or(directive) {
            return Err(Refusal::SuspectPath { text }.into());
        }
    }
    values::check_forms(&ingress.meta.annotations)
}

fn paths(ingress: &Object) -> impl Iterator<Item = &str> {
    let rules = ingress.ingress().into_iter().flat_map(|spec| &spec.rules);
    rules.flat_map(|rule| &rule.paths).map(|path| path.text())
}

fn check_paths(ingress: &Object) -> Result<(), Obstacle> {
    let has_login_service = values::get(&ingress.meta.annotations, "auth-url").is_some();
    for path in paths(ingress) {
        let quoted = path.len()
            + path.matches(['\\', '"']).count()
            + (DOLLAR - 1) * path.matches('$').count();
        // The location that asks the login service is named after the path in Base64.
        let encoded = if has_login_service {
            path.len().div_ceil(3) * 4
        } else {
            0
        };
        let bytes = quoted.max(encoded);
        if bytes > LONGEST_WORD {
            return Err(too_long(TooLong::Path, bytes, LONGEST_WORD));
        }
    }
    Ok(())
}

fn check_values(annotations: &Labels) -> Result<(), Obstacle> {
    for (name, value) in values::settings(annotations) {
        let items = || value.split(',').map(str::trim);
        let (bytes, limit, what) = match name {
            // All origins become one regex, in which each has brackets, a bar, and a backslash before each dot.
            "cors-allow-origin" => {
                let in_regex = |origin: &str| {
                    origin.len()
                        + 3
                        + origin.matches('.').count()
                        + 13 * origin.matches('*').count()
                };
                (
                    items().map(in_regex).sum(),
                    LONGEST_WORD,
                    TooLong::Origins(source_of(name)),
                )
            }
            "auth-response-headers" => (
                items().map(str::len).max().unwrap_or(0),
                LONGEST_HEADER_NAME,
                TooLong::HeaderName(source_of(name)),
            ),
            _ if LISTS.iter().any(|pattern| fits(pattern, name)) => continue,
            _ => (value.len(), LONGEST_WORD, TooLong::Value(source_of(name))),
        };
        if bytes > limit {
            return Err(too_long(what, bytes, limit));
        }
    }
    Ok(())
}

fn check_names(ingress: &Object) -> Result<(), Obstacle> {
    let bytes = ingress.key.namespace().len() + ingress.key.name().len();
    for name in ["limit-rps", "limit-rpm", "limit-connections"] {
        if bytes > LONGEST_NAMES_WITH_A_LIMIT
            && values::get(&ingress.meta.annotations, name).is_some()
        {
            return Err(too_long(
                TooLong::Names(source_of(name)),
                bytes,
                LONGEST_NAMES_WITH_A_LIMIT,
            ));
        }
    }
    Ok(())
}

/// The annotation, and the field that it may come from.
fn source_of(name: &str) -> String {
    let field = match name {
        "auth-response-headers" => Field::ForwardAuth,
        "limit-rps" | "limit-rpm" => Field::RateLimit,
        _ if name.starts_with("cors-") => Field::Cors,
        _ => return format!("{DOMAIN}/{name}"),
    };
    format!("{field} ({DOMAIN}/{name})")
}

fn too_long(what: TooLong, bytes: usize, limit: usize) -> Obstacle {
    Refusal::TooLong { what, bytes, limit }.into()
}
