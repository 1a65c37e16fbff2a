//! What ingress-nginx does with the Ingresses, and what Traefik's provider does when it serves them in its place.

use std::sync::Arc;

use super::{PROFILE, canary, order, respell};
use crate::api::{Object, PathType, annotation};
use crate::policy::Field::{AllowFrom, BasicAuth, Cors, ForwardAuth, MaxBodySize, RateLimit};
use crate::proxy::traefik::read::rule_length;
use crate::served::{
    End, Entry, Journey, PathTest, Purpose, Reader, Request, RequestCondition, RequestPart, Share,
    path,
};

pub static READER: Reader = Reader {
    settles_ties_by_text: true,
    redirects_with_tls: true,
    screen: refuse_climbing,
    prepare: path::decoded_with_slashes_and_cleaned,
    read: |entry| read(entry, makes_regexes(&entry.object)),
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
    pass: |entry, request, journey, _| {
        if entry.annotation("rewrite-target").is_none_or(str::is_empty) {
            journey.path = request.path.clone();
        }
        pass(entry, request, journey, path::set_whole);
    },
    follows: &["rewrite-target"],
    twin: Some(("Traefik's ingress-nginx provider", &ON_TRAEFIK)),
    exclusive_paths,
    share_paths: respell,
    first_steps: order::first_steps,
    marks: canary::marks,
    ..Reader::INGRESS
};

static ON_TRAEFIK: Reader = Reader {
    falls_through: true,
    oldest_wins: false,
    redirects_with_tls: true,
    shares_certificates: false,
    prepare: path::decoded_and_cleaned,
    read: |entry| read_on_traefik(entry, makes_regexes(&entry.object)),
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
    // It matches the decoded path, but rewrites the encoded one.
    pass: |entry, request, journey, _| {
        journey.path = path::encode(&journey.path);
        pass(entry, request, journey, path::replace_all);
    },
    follows: &["rewrite-target"],
    ..Reader::INGRESS
};

/// nginx answers 400 to a path that leads above the root.
pub fn refuse_climbing(request: &Request) -> Option<End> {
    path::climbs_out(&path::decode_with_slashes(&request.path)).then_some(End::BadRequest)
}

/// Whether an Ingress turns every path on its hosts into a regex.
fn makes_regexes(ingress: &Object) -> bool {
    let has_rewrite = PROFILE
        .annotation(ingress, "rewrite-target")
        .is_some_and(|(_, target)| !target.trim().is_empty());
    let is_on = |name| {
        PROFILE
            .annotation(ingress, name)
            .is_some_and(|(key, _)| annotation::is_true(&ingress.meta.annotations, key))
    };
    (has_rewrite || is_on("use-regex")) && !is_on("canary")
}

fn read(entry: &mut Entry, is_among_regexes: bool) {
    if is_among_regexes {
        entry.test = PathTest::Regex(format!("(?i)^{}", entry.path));
        entry.rank_by(entry.path.len() as i64);
    } else if entry.path_type.is_none() {
        entry.test = PathTest::Segments(entry.path.clone());
    }
}

fn read_on_traefik(entry: &mut Entry, is_among_regexes: bool) {
    let (path, bare) = (entry.path.as_str(), entry.path.trim_end_matches('/'));
    let (test, rule) = match entry.path_type {
        Some(PathType::Exact) => (PathTest::Exact(path.into()), format!("Path({path:?})")),
        _ if is_among_regexes => (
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

fn combine(
    entries: &mut Vec<Arc<Entry>>,
    making_regexes: &[Arc<Object>],
    read: fn(&mut Entry, bool),
) {
    let mut canaries = Vec::new();
    for mut entry in std::mem::take(entries) {
        // An entry that is a regex by itself is no canary's.
        if matches!(entry.test, PathTest::Regex(_)) || entry.is_default {
            entries.push(entry);
            continue;
        }
        if !making_regexes.is_empty() {
            read(Arc::make_mut(&mut entry), true);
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
        further.extend(attach(canary, entries).map(Arc::new));
    }
    entries.append(&mut further);
}

/// A canary has no route of its own. It lends its Service to the route with the same path, whose annotations apply. This
/// gives the entry for its header, or the canary itself if it is left out.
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
    let number = |name| {
        canary
            .annotation(name)
            .and_then(|text| text.parse::<i32>().ok())
    };
    let total = number("canary-weight-total").unwrap_or(100).max(100);
    let weight = number("canary-weight").unwrap_or(0).clamp(0, total);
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

fn pass(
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

/// Its webhook refuses a host and path that another Ingress has, unless either has the canary annotation.
fn exclusive_paths(ingress: &Object) -> Vec<(String, String)> {
    let mut paths = Vec::new();
    if let (Some(spec), None) = (
        ingress.ingress(),
        PROFILE.find(Purpose::TakesShare, &ingress.meta.annotations),
    ) {
        for rule in &spec.rules {
            let own = rule.paths.iter().filter(|path| !path.is_acme_challenge());
            paths.extend(own.filter_map(|path| Some((rule.host.clone(), path.path.clone()?))));
        }
    }
    paths
}
