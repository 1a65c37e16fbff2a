//! What Traefik's Gateway does with the HTTPRoutes. It tries its routers in order of priority, whatever their hosts.

use std::sync::Arc;

use crate::api::gateway::HttpRouteFilter;
use crate::api::{Object, PathType};
use crate::proxy::traefik::chain::{self, ChainWalker};
use crate::proxy::traefik::middleware::reference_to;
use crate::proxy::traefik::pass;
use crate::served::guards::InForce;
use crate::served::{
    Entry, Journey, ParsedObject, PathTest, Reader, Request, RequestPart, Surroundings, http_route,
    path,
};

pub static READER: Reader = Reader {
    falls_through: true,
    oldest_wins: false,
    read,
    check,
    guards_beside,
    pass,
    ..Reader::GATEWAY
};

fn read(entry: &mut Entry) {
    if entry.path_type.is_none() {
        entry.test = PathTest::Regex(entry.path.clone());
    }
    entry.rank_by(priority(entry));
}

/// The points that Traefik gives a match.
fn priority(entry: &Entry) -> i64 {
    let Some(spec) = entry.object.http_route() else {
        return 0;
    };
    let mut points = match entry.path_type {
        Some(PathType::Exact) => 100_000,
        Some(_) if entry.path == "/" => 1,
        _ => 10_000 + 100 * entry.path.len(),
    };
    for condition in &entry.conditions {
        points += match condition.part {
            RequestPart::Method => 1000,
            RequestPart::Header(_) => 100,
            RequestPart::Query(_) => 10,
        };
    }
    let longest_host = spec
        .hostnames
        .iter()
        .map(String::len)
        .max()
        .unwrap_or_default();
    let rule_index = entry.rule_index.unwrap_or_default();
    (points + longest_host + spec.rules.len() - rule_index) as i64
}

/// The references to the Middlewares among these filters of `route`.
fn middlewares(filters: &[HttpRouteFilter], route: &Object) -> Vec<String> {
    let mut references = Vec::new();
    for filter in filters {
        if let Some(extension) = &filter.extension_ref {
            references.push(reference_to(&route.key.sibling(&extension.name)));
        }
    }
    references
}

fn middlewares_of_rule(entry: &Entry) -> Vec<String> {
    match entry.rule() {
        Some(rule) => middlewares(&rule.filters, &entry.object),
        None => Vec::new(),
    }
}

fn check(entries: &mut [Arc<Entry>], _: &[Arc<Object>], around: &dyn Surroundings) {
    let mut walker = ChainWalker::new(around);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        pass::check(entry, &middlewares_of_rule(entry), &mut walker);
    }
}

/// The routes in one HTTPRoute of ours have one policy.
fn guards_beside(route: &ParsedObject, around: &dyn Surroundings, in_force: &mut InForce) {
    let mut references = Vec::new();
    if let Some(spec) = route.object.http_route() {
        for rule in &spec.rules {
            references.extend(middlewares(&rule.filters, route.object));
        }
    }
    references.sort();
    references.dedup();
    let references = Vec::from_iter(references.iter().map(String::as_str));
    in_force.add_filters(chain::look_up(&references, around));
}

/// The Middlewares on a back end run last.
fn pass(entry: &Entry, request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    pass::pass(&middlewares_of_rule(entry), request, journey, around);
    http_route::pass(entry, request, journey, replace_prefix);
    if let Some(rule) = entry.rule()
        && let Some(backend) = rule.backend_refs.get(journey.share)
    {
        let references = middlewares(&backend.filters, &entry.object);
        pass::pass(&references, request, journey, around);
    }
}

/// Traefik joins the replacement and the rest of the decoded path, and cleans the result.
fn replace_prefix(prefix: &str, replacement: &str, path: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let decoded = decoded
        .replace('%', "%25")
        .replace('?', "%3F")
        .replace('#', "%23");
    let joined = path::clean(&format!(
        "{replacement}/{}",
        decoded.strip_prefix(prefix).unwrap_or(&decoded)
    ));
    let slash = if decoded.ends_with('/') || joined == "/" {
        "/"
    } else {
        ""
    };
    format!("{}{slash}", joined.trim_end_matches('/'))
}
