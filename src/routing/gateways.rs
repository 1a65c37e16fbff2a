//! Gateway implementations. They match as Gateway API describes, and differ in how they replace a prefix.

use super::entry::{Condition, Part};
use super::path::{self, Test};
use super::router::Router;
use super::{End, Entry, Journey, Request};
use crate::api::PathType;
use crate::policy::Field::{AllowFrom, BasicAuth, Cors, ForwardAuth, MaxBodySize, RateLimit};

pub const AS_SPECIFIED: Router = Router {
    has_deep_wildcards: true,
    prepare: Router::CLEANS,
    load: |entries, _, _| entries.iter_mut().for_each(load),
    pass: |entry, request, journey| {
        pass(entry, request, journey, |prefix, with, path| {
            let rest = path
                .strip_prefix(prefix.trim_end_matches('/'))
                .unwrap_or(path);
            format!(
                "{}{rest}",
                with.strip_suffix('/')
                    .filter(|_| !rest.is_empty())
                    .unwrap_or(with)
            )
        })
    },
    ..Router::INGRESS
};

/// It swaps the prefix as text, so under `/` the slash after the replacement is lost.
const ENVOY: Router = Router {
    pass: |entry, request, journey| {
        pass(entry, request, journey, |prefix, with, path| {
            path.replacen(prefix, with.strip_suffix('/').unwrap_or(with), 1)
        })
    },
    ..AS_SPECIFIED
};

pub static ALL: [Router; 5] = [
    Router {
        name: "envoy-gateway",
        screen: redirect_escaped_slash,
        prepare: |sent| path::clean(&path::decode_unreserved(sent)),
        // A method counts as one more header.
        load: |entries, _, _| {
            for entry in entries {
                load(entry);
                let weight = |condition: &Condition| {
                    if matches!(condition.part, Part::Query(_)) {
                        1
                    } else {
                        100
                    }
                };
                entry.rank.0[2] = entry.conditions().iter().map(weight).sum();
            }
        },
        order: [
            Cors,
            BasicAuth,
            ForwardAuth,
            MaxBodySize,
            AllowFrom,
            RateLimit,
        ],
        ..ENVOY
    },
    Router {
        name: "istio",
        ..ENVOY
    },
    Router {
        name: "cilium",
        ..ENVOY
    },
    Router {
        name: "kong",
        oldest_wins: false,
        // Before the path, it counts the kinds of thing that a route matches on, and then its headers.
        load: |entries, _, _| {
            for entry in entries {
                load(entry);
                let ([kind, length, _], conditions) = (entry.rank.0, entry.conditions());
                let headers = conditions
                    .iter()
                    .filter(|it| matches!(it.part, Part::Header(_)))
                    .count() as i64;
                let kinds = i64::from(headers > 0)
                    + i64::from(conditions.iter().any(|it| it.part == Part::Method));
                entry.rank.0 = [100 * kinds + headers, kind, length];
            }
        },
        ..AS_SPECIFIED
    },
    Router {
        name: "nginx-gateway-fabric",
        pass: |entry, request, journey| {
            pass(entry, request, journey, |prefix, with, path| {
                let pattern = format!(
                    "^{}(?:/(.*))?",
                    regex_lite::escape(prefix.trim_end_matches('/'))
                );
                path::set_whole(&pattern, &format!("{with}$1"), path).unwrap_or_default()
            })
        },
        ..AS_SPECIFIED
    },
];

/// By default, Envoy Gateway sends the client to the same path with plain slashes.
fn redirect_escaped_slash(request: &Request) -> Option<End> {
    let unescaped = path::replace_all("(?i)%2f|%5c", "/", &request.path)?;
    if unescaped == request.path {
        return None;
    }
    let mark = if request.query.is_empty() { "" } else { "?" };
    let path = path::clean(&path::decode_unreserved(&unescaped));
    Some(End::Redirect(format!("{path}{mark}{}", request.query)))
}

/// Exact, then regex, then the longest prefix; then a method, the most headers, and the most query parameters.
fn load(entry: &mut Entry) {
    if entry.path_type.is_none() {
        entry.test = Test::Regex(format!("^(?:{})$", entry.path));
    }
    let conditions = entry
        .conditions()
        .into_iter()
        .map(|condition| match condition.part {
            Part::Method => 10_000,
            Part::Header(_) => 100,
            Part::Query(_) => 1,
        });
    let kind = entry
        .path_type
        .map_or(1, |typed| 2 * i64::from(typed == PathType::Exact));
    entry.rank.0 = [kind, entry.path.len() as i64, conditions.sum()];
}

/// Runs a rule's filters. `replace_prefix` gets the prefix that matched, its replacement, and the path.
pub fn pass(
    entry: &Entry,
    request: &Request,
    journey: &mut Journey,
    replace_prefix: fn(&str, &str, &str) -> String,
) {
    for filter in entry.rule.iter().flat_map(|rule| &rule.filters) {
        if let Some(cors) = &filter.cors {
            journey.meet(Some(Cors), cors.allow_origins.join(","), entry.object);
        }
        if let Some(change) = filter.url_rewrite.as_ref().map(|rewrite| &rewrite.path) {
            let by_prefix = change
                .replace_prefix_match
                .as_ref()
                .map(|with| replace_prefix(entry.path, with, &journey.path));
            journey.path = change
                .replace_full_path
                .clone()
                .or(by_prefix)
                .unwrap_or_else(|| journey.path.clone());
        }
        if let Some(to) = &filter.request_redirect {
            let port = to.port.map(|port| format!(":{port}")).unwrap_or_default();
            let authority = format!("{}{port}", to.hostname.as_ref().unwrap_or(&request.host));
            journey.end = End::Redirect(
                request.url_on(to.scheme.as_deref().unwrap_or(request.scheme()), &authority),
            );
            journey.doubts.extend(
                to.other
                    .get("path")
                    .map(|_| "its redirect also changes the path".into()),
            );
        }
    }
    let mut backends = entry.rule.iter().flat_map(|rule| &rule.backend_refs);
    if backends.any(|backend| {
        backend
            .filters
            .iter()
            .any(|filter| filter.extension_ref.is_none())
    }) {
        journey
            .doubts
            .push("a back end has filters of its own, which are not followed here".into());
    }
}
