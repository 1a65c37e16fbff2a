//! An HTTPRoute's entries and filters, as Gateway API describes them.

use std::sync::Arc;

use super::{
    Check, End, Entry, Journey, ParsedObject, PathTest, Profile, Request, RequestCondition,
    RequestPart, Share,
};
use crate::api::gateway::{HttpRouteRule, Match};
use crate::api::json::{items, text};
use crate::api::{Key, Object, PathType};

/// Makes an entry for each match of each rule. An object that is not an HTTPRoute has none.
pub(super) fn entries(
    object: &Arc<Object>,
    parsed: &ParsedObject,
    profile: &'static Profile,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let Some(spec) = object.http_route() else {
        return entries;
    };
    let hosts = parsed.hosts();
    let effects = parsed.effects_of_mounts();
    let matches_everything = [Match::default()];
    for (rule_index, rule) in spec.rules.iter().enumerate() {
        let mount = effects.iter().find(|(mount, _)| mount.has_rule(rule));
        let matches = if rule.matches.is_empty() {
            &matches_everything[..]
        } else {
            &rule.matches
        };
        for matcher in matches {
            let (path, path_type) = path_and_type(matcher);
            entries.push(Entry {
                hosts: hosts.clone(),
                conditions: conditions(matcher),
                shares: shares(rule, object),
                rule_index: Some(rule_index),
                mount: mount.map(|(mount, _)| (*mount).clone()),
                effect: mount.map_or(0, |(_, effect)| *effect),
                ..Entry::new(object, profile, path, path_type)
            });
        }
    }
    entries
}

/// The path of a match, and its type, which is `None` for a regex. A match with no path takes every path.
fn path_and_type(matcher: &Match) -> (&str, Option<PathType>) {
    match (matcher.path.value.as_str(), matcher.path.r#type.as_str()) {
        ("", _) => ("/", Some(PathType::Prefix)),
        (path, "Exact") => (path, Some(PathType::Exact)),
        (path, "RegularExpression") => (path, None),
        (path, _) => (path, Some(PathType::Prefix)),
    }
}

fn shares(rule: &HttpRouteRule, route: &Object) -> Vec<Share> {
    let mut shares = Vec::new();
    for (index, backend) in rule.backend_refs.iter().enumerate() {
        let namespace = backend
            .namespace
            .as_deref()
            .unwrap_or(route.key.namespace());
        let service = Key::new(namespace, &backend.name);
        shares.push(Share {
            service,
            port: None,
            weight: backend.weight.unwrap_or(1),
            index,
        });
    }
    shares
}

fn conditions(matcher: &Match) -> Vec<RequestCondition> {
    let mut conditions = Vec::new();
    if let Some(method) = &matcher.method {
        conditions.push(RequestCondition::exact(RequestPart::Method, method));
    }
    for header in &matcher.headers {
        let part = RequestPart::Header(header.name.clone());
        conditions.push(condition(part, &header.value, &header.r#type));
    }
    if let Some(queries) = matcher.other.get("queryParams") {
        for query in items(queries) {
            let part = RequestPart::Query(text(&query["name"]).into());
            conditions.push(condition(part, text(&query["value"]), text(&query["type"])));
        }
    }
    conditions
}

fn condition(part: RequestPart, value: &str, match_type: &str) -> RequestCondition {
    RequestCondition {
        part,
        value: value.into(),
        is_regex: match_type == "RegularExpression",
    }
}

/// Sets an entry's test and rank. The order is Exact, then regex, then the longest prefix; and after that a method, the
/// most headers, and the most query parameters.
pub fn read(entry: &mut Entry) {
    if entry.path_type.is_none() {
        entry.test = PathTest::Regex(format!("^(?:{})$", entry.path));
    }
    let type_rank = match entry.path_type {
        Some(PathType::Exact) => 2,
        None => 1,
        Some(_) => 0,
    };
    let conditions_rank = entry.conditions.iter().map(weight).sum();
    entry.rank = [type_rank, entry.path.len() as i64, conditions_rank];
}

/// What a condition adds to its entry's rank. A method outweighs headers, and a header outweighs query parameters.
fn weight(condition: &RequestCondition) -> i64 {
    match condition.part {
        RequestPart::Method => 10_000,
        RequestPart::Header(_) => 100,
        RequestPart::Query(_) => 1,
    }
}

/// Gives the path once `prefix` has been replaced in it, as the API describes.
pub fn replace_segments(prefix: &str, replacement: &str, path: &str) -> String {
    let rest = path
        .strip_prefix(prefix.trim_end_matches('/'))
        .unwrap_or(path);
    if rest.is_empty() {
        return replacement.into();
    }
    let start = replacement.strip_suffix('/').unwrap_or(replacement);
    format!("{start}{rest}")
}

/// Runs a rule's filters. `replace_prefix` gets the prefix that matched, its replacement, and the path.
pub fn pass(
    entry: &Entry,
    request: &Request,
    journey: &mut Journey,
    replace_prefix: fn(&str, &str, &str) -> String,
) {
    let Some(rule) = entry.rule() else { return };
    for filter in &rule.filters {
        if let Some((field, setting)) = filter.as_policy() {
            journey
                .checks
                .push(Check::of_field(field, setting, &entry.object));
        }
        if let Some(rewrite) = &filter.url_rewrite {
            if let Some(path) = &rewrite.path.replace_full_path {
                journey.path = path.clone();
            } else if let Some(replacement) = &rewrite.path.replace_prefix_match {
                journey.path = replace_prefix(&entry.path, replacement, &journey.path);
            }
        }
        if let Some(to) = &filter.request_redirect {
            let scheme = to.scheme.as_deref().unwrap_or(request.scheme());
            let host = to.hostname.as_deref().unwrap_or(request.host.as_str());
            let authority = match to.port {
                Some(port) => format!("{host}:{port}"),
                None => host.to_owned(),
            };
            journey.end = End::Redirect(request.url_on(scheme, &authority));
            if to.other.contains_key("path") {
                journey
                    .doubts
                    .push("its redirect also changes the path".into());
            }
        }
    }
    let mut on_backends = rule
        .backend_refs
        .iter()
        .flat_map(|backend| &backend.filters);
    if on_backends.any(|filter| filter.extension_ref.is_none()) {
        journey
            .doubts
            .push("a back end has filters of its own, which are not followed here".into());
    }
}
