//! An HTTPRoute's entries and filters, as Gateway API describes them.

use std::sync::Arc;

use super::entry::Condition;
use super::{
    Check, End, Entry, Journey, ParsedObject, PathTest, Profile, Request, RequestPart, Share,
};
use crate::api::gateway::{Match, Rule};
use crate::api::json::{items, text};
use crate::api::{Key, Object, PathType};

pub(super) fn entries(
    object: &Arc<Object>,
    parsed: &ParsedObject,
    profile: &'static Profile,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let Some(spec) = object.http_route() else {
        return entries;
    };
    let (hosts, effects) = (parsed.hosts(), parsed.effects_of_mounts());
    let matches_everything = [Match::default()];
    for (rule_index, rule) in spec.rules.iter().enumerate() {
        let mount = effects.iter().find(|(mount, _)| mount.has_rule(rule));
        let matches = if rule.matches.is_empty() {
            &matches_everything[..]
        } else {
            &rule.matches
        };
        for matcher in matches {
            let (path, path_type) =
                match (matcher.path.value.as_str(), matcher.path.r#type.as_str()) {
                    ("", _) => ("/", Some(PathType::Prefix)),
                    (path, "Exact") => (path, Some(PathType::Exact)),
                    (path, "RegularExpression") => (path, None),
                    (path, _) => (path, Some(PathType::Prefix)),
                };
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

fn shares(rule: &Rule, route: &Object) -> Vec<Share> {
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

fn conditions(matcher: &Match) -> Vec<Condition> {
    let new = |part, value: &str, kind: &str| Condition {
        part,
        value: value.into(),
        is_regex: kind == "RegularExpression",
    };
    let mut conditions = Vec::from_iter(
        matcher
            .method
            .iter()
            .map(|method| Condition::exact(RequestPart::Method, method)),
    );
    for header in &matcher.headers {
        conditions.push(new(
            RequestPart::Header(header.name.clone()),
            &header.value,
            &header.r#type,
        ));
    }
    for query in matcher.other.get("queryParams").into_iter().flat_map(items) {
        conditions.push(new(
            RequestPart::Query(text(&query["name"]).into()),
            text(&query["value"]),
            text(&query["type"]),
        ));
    }
    conditions
}

/// Exact, then regex, then the longest prefix; then a method, the most headers, and the most query parameters.
pub fn read(entry: &mut Entry) {
    let kind = match entry.path_type {
        Some(PathType::Exact) => 2,
        None => 1,
        Some(_) => 0,
    };
    if entry.path_type.is_none() {
        entry.test = PathTest::Regex(format!("^(?:{})$", entry.path));
    }
    let weight = |condition: &Condition| match condition.part {
        RequestPart::Method => 10_000,
        RequestPart::Header(_) => 100,
        RequestPart::Query(_) => 1,
    };
    entry.rank = [
        kind,
        entry.path.len() as i64,
        entry.conditions.iter().map(weight).sum(),
    ];
}

/// Gives the path once `prefix` has been replaced in it, as the API describes.
pub fn replace_segments(prefix: &str, replacement: &str, path: &str) -> String {
    match path
        .strip_prefix(prefix.trim_end_matches('/'))
        .unwrap_or(path)
    {
        "" => replacement.into(),
        rest => format!(
            "{}{rest}",
            replacement.strip_suffix('/').unwrap_or(replacement)
        ),
    }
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
                .steps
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
            let port = to.port.map(|port| format!(":{port}")).unwrap_or_default();
            let authority = format!(
                "{}{port}",
                to.hostname.as_deref().unwrap_or(request.host.as_str())
            );
            journey.end = End::Redirect(
                request.url_on(to.scheme.as_deref().unwrap_or(request.scheme()), &authority),
            );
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
