//! What Traefik's Gateway does with the HTTPRoutes. It tries its routers in order of priority, whatever their hosts.

use std::sync::Arc;

use crate::api::gateway::Filter;
use crate::api::{Object, PathType};
use crate::proxy::traefik::chain::{self, Walk};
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

fn priority(entry: &Entry) -> i64 {
    let Some(spec) = entry.object.http_route() else {
        return 0;
    };
    let path = match entry.path_type {
        Some(PathType::Exact) => 100_000,
        Some(_) if entry.path == "/" => 1,
        _ => 10_000 + 100 * entry.path.len(),
    };
    let conditions = entry
        .conditions
        .iter()
        .map(|condition| match condition.part {
            RequestPart::Method => 1000,
            RequestPart::Header(_) => 100,
            RequestPart::Query(_) => 10,
        });
    let host = spec
        .hostnames
        .iter()
        .map(String::len)
        .max()
        .unwrap_or_default();
    (path + conditions.sum::<usize>() + host + spec.rules.len()
        - entry.rule_index.unwrap_or_default()) as i64
}

/// The names of the Middlewares among these filters of `route`.
fn middlewares<'a>(filters: impl IntoIterator<Item = &'a Filter>, route: &Object) -> Vec<String> {
    let extensions = filters
        .into_iter()
        .filter_map(|filter| filter.extension_ref.as_ref());
    extensions
        .map(|extension| reference_to(&route.key.sibling(&extension.name)))
        .collect()
}

fn of_rule(entry: &Entry) -> Vec<String> {
    middlewares(
        entry.rule().into_iter().flat_map(|rule| &rule.filters),
        &entry.object,
    )
}

fn check(entries: &mut [Arc<Entry>], _: &[Arc<Object>], around: &dyn Surroundings) {
    let mut walk = Walk::new(around);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        pass::check(entry, &of_rule(entry), &mut walk);
    }
}

/// The routes in one HTTPRoute of ours have one policy.
fn guards_beside(route: &ParsedObject, around: &dyn Surroundings, in_force: &mut InForce) {
    let rules = route
        .object
        .http_route()
        .into_iter()
        .flat_map(|spec| &spec.rules);
    let mut names = middlewares(rules.flat_map(|rule| &rule.filters), route.object);
    names.sort();
    names.dedup();
    in_force.add_filters(chain::look_up(
        &Vec::from_iter(names.iter().map(String::as_str)),
        around,
    ));
}

/// The Middlewares on a back end run last.
fn pass(entry: &Entry, request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    pass::pass(&of_rule(entry), request, journey, around);
    http_route::pass(entry, request, journey, replace_prefix);
    if let Some(backend) = entry
        .rule()
        .and_then(|rule| rule.backend_refs.get(journey.share))
    {
        pass::pass(
            &middlewares(&backend.filters, &entry.object),
            request,
            journey,
            around,
        );
    }
}

/// It joins the decoded path, and cleans the result.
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
