//! What ingress-nginx does with the Ingresses, and what Traefik's provider does when it serves them instead.

use std::sync::Arc;

use super::annotations::ANNOTATIONS;
use super::{marks, order, webhook};
use crate::api::{Object, PathType, annotation};
use crate::policy::PolicyField::{AllowFrom, BasicAuth, Cors, ForwardAuth, MaxBodySize, RateLimit};
use crate::proxy::traefik::read::rule_length;
use crate::served::{
    End, Entry, Journey, PathTest, Reader, Request, RequestCondition, RequestPart, Share,
    Surroundings, path,
};

pub static READER: Reader = Reader {
    settles_ties_by_text: true,
    redirects_with_tls: true,
    screen: refuse_climbing,
    prepare: path::decoded_with_slashes_and_cleaned,
    read: |entry| read(entry, PathSyntax::of(&entry.object)),
    affects_host: makes_regexes,
    combine: |entries, affecting| combine(entries, affecting, read),
    guards_unmatched: true,
    order: &[
        MaxBodySize,
        Cors,
        RateLimit,
        AllowFrom,
        BasicAuth,
        ForwardAuth,
    ],
    pass,
    followed_annotations: &["rewrite-target"],
    twin: Some(("Traefik's ingress-nginx provider", &ON_TRAEFIK)),
    exclusive_paths: webhook::exclusive_paths,
    share_paths: webhook::share_paths,
    first_steps: order::first_steps,
    marks: marks::marks,
    ..Reader::INGRESS
};

static ON_TRAEFIK: Reader = Reader {
    falls_through: true,
    oldest_wins: false,
    redirects_with_tls: true,
    shares_certificates: false,
    prepare: path::decoded_and_cleaned,
    read: |entry| read_on_traefik(entry, PathSyntax::of(&entry.object)),
    affects_host: makes_regexes,
    combine: |entries, affecting| combine(entries, affecting, read_on_traefik),
    order: &[
        BasicAuth,
        MaxBodySize,
        AllowFrom,
        RateLimit,
        Cors,
        ForwardAuth,
    ],
    pass: pass_on_traefik,
    followed_annotations: &["rewrite-target"],
    ..Reader::INGRESS
};

/// nginx answers 400 to a path that leads above the root.
pub fn refuse_climbing(request: &Request) -> Option<End> {
    if path::climbs_out(&path::decode_with_slashes(&request.path)) {
        return Some(End::BadRequest);
    }
    None
}

/// How the paths on one host are read.
#[derive(Clone, Copy, PartialEq)]
enum PathSyntax {
    /// Each path is read as its `pathType` says.
    ByType,
    Regex,
}

impl PathSyntax {
    /// How an Ingress's paths are read if no other Ingress is on its hosts.
    fn of(ingress: &Object) -> Self {
        if makes_regexes(ingress) {
            Self::Regex
        } else {
            Self::ByType
        }
    }
}

/// Whether an Ingress turns every path on its hosts into a regex.
fn makes_regexes(ingress: &Object) -> bool {
    (has_rewrite(ingress) || is_on(ingress, "use-regex")) && !is_on(ingress, "canary")
}

fn has_rewrite(ingress: &Object) -> bool {
    match ANNOTATIONS.annotation(ingress, "rewrite-target") {
        Some((_, target)) => !target.trim().is_empty(),
        None => false,
    }
}

fn is_on(ingress: &Object, name: &str) -> bool {
    match ANNOTATIONS.annotation(ingress, name) {
        Some((key, _)) => annotation::is_true(&ingress.meta.annotations, key),
        None => false,
    }
}

fn read(entry: &mut Entry, syntax: PathSyntax) {
    if syntax == PathSyntax::Regex {
        entry.test = PathTest::Regex(format!("(?i)^{}", entry.path));
        entry.rank_by(entry.path.len() as i64);
    } else if entry.path_type.is_none() {
        entry.test = PathTest::Segments(entry.path.clone());
    }
}

fn read_on_traefik(entry: &mut Entry, syntax: PathSyntax) {
    let path = entry.path.as_str();
    let bare = path.trim_end_matches('/');
    let (test, rule) = match entry.path_type {
        Some(PathType::Exact) => (PathTest::Exact(path.into()), format!("Path({path:?})")),
        _ if syntax == PathSyntax::Regex => (
            PathTest::Regex(format!("(?i)^{path}")),
            format!("PathRegexp((?i)^{path:?})"),
        ),
        _ if bare.is_empty() => (PathTest::Text("/".into()), r#"PathPrefix("/")"#.into()),
        _ => (
            PathTest::Segments(bare.into()),
            format!("(Path({bare:?}) || PathPrefix({bare:?}/))"),
        ),
    };
    entry.test = test;
    entry.rank_by(rule_length(entry, &rule));
}

/// Reads a host's entries again as regexes if any Ingress there makes them so, and attaches canaries to their routes.
fn combine(
    entries: &mut Vec<Arc<Entry>>,
    making_regexes: &[Arc<Object>],
    read: fn(&mut Entry, PathSyntax),
) {
    let mut canaries = Vec::new();
    for mut entry in std::mem::take(entries) {
        // An entry that is a regex by itself is no canary's.
        if matches!(entry.test, PathTest::Regex(_)) || entry.is_default {
            entries.push(entry);
            continue;
        }
        if !making_regexes.is_empty() {
            read(Arc::make_mut(&mut entry), PathSyntax::Regex);
        }
        if entry.is_on("canary") {
            canaries.push(Arc::unwrap_or_clone(entry));
        } else {
            entries.push(entry);
        }
    }
    canaries.sort_by_key(|canary| canary.object.meta.created);
    let mut further = Vec::new();
    for canary in canaries {
        if let Some(entry) = attach(canary, entries) {
            further.push(Arc::new(entry));
        }
    }
    entries.append(&mut further);
}

/// A canary has no route of its own. It lends its Service to the route with the same path, whose annotations apply.
/// Gives the entry for the canary's header, or the canary itself if it is left out.
fn attach(mut canary: Entry, routes: &mut [Arc<Entry>]) -> Option<Entry> {
    let main = routes.iter_mut().find(|route| route.path == canary.path);
    let (Some(main), Some(share)) = (main, canary.shares.first().cloned()) else {
        canary.leave_out("it is a canary, and no route has the same path");
        return Some(canary);
    };
    if main.shares.len() > 1 {
        canary.leave_out("it is a canary, and an older one has the same path");
        return Some(canary);
    }
    let total = number(&canary, "canary-weight-total")
        .unwrap_or(100)
        .max(100);
    let weight = number(&canary, "canary-weight")
        .unwrap_or(0)
        .clamp(0, total);
    let mut by_header = Entry {
        shares: canary.shares.clone(),
        ..Entry::clone(main)
    };
    let main = Arc::make_mut(main);
    for own in &mut main.shares {
        own.weight = total - weight;
    }
    main.shares.push(Share { weight, ..share });

    let header = RequestPart::Header(canary.annotation("canary-by-header")?.into());
    let value = canary
        .annotation("canary-by-header-value")
        .unwrap_or("always");
    by_header
        .conditions
        .push(RequestCondition::exact(header, value));
    by_header.rank[2] += 1;
    Some(by_header)
}

fn number(entry: &Entry, annotation: &str) -> Option<i32> {
    entry.annotation(annotation)?.parse().ok()
}

/// Without a rewrite, nginx passes on the path as it was sent.
fn pass(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    if entry.annotation("rewrite-target").is_none_or(str::is_empty) {
        journey.path = request.path.clone();
    }
    apply_rewrite_target(entry, request, journey, path::set_whole);
}

/// Traefik's provider matches the decoded path, but rewrites the encoded one.
fn pass_on_traefik(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    journey.path = path::encode(&journey.path);
    apply_rewrite_target(entry, request, journey, path::replace_all);
}

/// `rewrite` takes a regex, its replacement and a path, and gives the new path.
fn apply_rewrite_target(
    entry: &Entry,
    request: &Request,
    journey: &mut Journey,
    rewrite: fn(&str, &str, &str) -> Option<String>,
) {
    let target = entry.annotation("rewrite-target").unwrap_or_default();
    if target.is_empty() || target == entry.path || entry.is_default {
        return;
    }
    journey.rewrite(rewrite(
        &format!("(?i){}", entry.path),
        target,
        &journey.path,
    ));
    if target.contains("://") {
        journey.end = End::Redirect(request.with_query(&path::encode(&journey.path)));
    }
}
