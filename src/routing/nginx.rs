//! ingress-nginx, and Traefik's provider that serves its Ingresses in its place.

use super::path::{self, Test};
use super::router::Router;
use super::{End, Entry, Journey, Request, traefik};
use crate::api::PathType;
use crate::policy::Field::{AllowFrom, BasicAuth, Cors, ForwardAuth, MaxBodySize, RateLimit};

pub static NGINX: Router = Router {
    name: "nginx",
    redirects_with_tls: true,
    screen: refuse_climbing,
    prepare: Router::CLEANS_ALL,
    guards_unmatched: true,
    order: [
        MaxBodySize,
        Cors,
        RateLimit,
        AllowFrom,
        BasicAuth,
        ForwardAuth,
    ],
    load: |entries, _, _| {
        if has_regexes(entries) {
            for entry in entries.iter_mut() {
                entry.test = Test::Regex(format!("(?i)^{}", entry.path));
                entry.rank = ([entry.path.len() as i64, 0, 0], entry.path.into());
            }
        } else {
            for entry in entries.iter_mut().filter(|entry| entry.path_type.is_none()) {
                entry.test = Test::Segments(entry.path.into());
            }
        }
        attach_canaries(entries);
    },
    pass: |entry, request, journey| {
        if entry.annotation("rewrite-target").is_none_or(str::is_empty) {
            journey.path = request.path.clone();
        }
        pass(entry, request, journey, path::set_whole);
    },
    follows: &["rewrite-target"],
    twin: Some(&ON_TRAEFIK),
    ..Router::INGRESS
};

static ON_TRAEFIK: Router = Router {
    name: "Traefik's ingress-nginx provider",
    falls_through: true,
    oldest_wins: false,
    redirects_with_tls: true,
    shares_certificates: false,
    prepare: Router::CLEANS,
    load: |entries, _, _| {
        let has_regexes = has_regexes(entries);
        for entry in entries.iter_mut() {
            let (path, bare) = (entry.path, entry.path.trim_end_matches('/'));
            let (test, rule) = match entry.path_type {
                Some(PathType::Exact) => (Test::Exact(path.into()), format!("Path({path:?})")),
                _ if has_regexes => (
                    Test::Regex(format!("(?i)^{path}")),
                    format!("PathRegexp((?i)^{path:?})"),
                ),
                _ if bare.is_empty() => (Test::Text("/".into()), r#"PathPrefix("/")"#.into()),
                _ => (
                    Test::Segments(bare.into()),
                    format!("(Path({bare:?}) || PathPrefix({bare:?}/))"),
                ),
            };
            entry.test = test;
            entry.rank_by(traefik::rule_length(entry, &rule));
        }
        attach_canaries(entries);
    },
    order: [
        BasicAuth,
        MaxBodySize,
        AllowFrom,
        RateLimit,
        Cors,
        ForwardAuth,
    ],
    // It matches the decoded path, but rewrites the encoded one.
    pass: |entry, request, journey| {
        journey.path = path::encode(&journey.path);
        pass(entry, request, journey, path::replace_all);
    },
    follows: &["rewrite-target"],
    ..Router::INGRESS
};

/// nginx answers 400 to a path that leads above the root.
pub fn refuse_climbing(request: &Request) -> Option<End> {
    path::climbs_out(&path::decode_with_slashes(&request.path)).then_some(End::BadRequest)
}

/// A canary has no route of its own. It lends its Service to the route with the same path, whose annotations apply.
fn attach_canaries(entries: &mut [Entry]) {
    let mut by_age = Vec::from_iter(0..entries.len());
    by_age.sort_by_key(|&at| entries[at].object.meta.created);
    for at in by_age {
        let Some(canary) = Some(&entries[at])
            .filter(|it| it.is_on("canary") && it.header.is_none())
            .cloned()
        else {
            continue;
        };
        let is_main =
            |it: &&mut Entry| !it.is_on("canary") && it.header.is_none() && it.path == canary.path;
        let Some((main, (service, _))) = entries
            .iter_mut()
            .find(is_main)
            .zip(canary.services.first())
        else {
            entries[at].leave_out("it is a canary, and no route has the same path");
            continue;
        };
        if main.services.len() > 1 {
            entries[at].leave_out("it is a canary, and an older one has the same path");
            continue;
        }
        let number = |name| {
            canary
                .annotation(name)
                .and_then(|text| text.parse::<i32>().ok())
        };
        let total = number("canary-weight-total").unwrap_or(100).max(100);
        let weight = number("canary-weight").unwrap_or(0).clamp(0, total);
        let mut by_header = Entry {
            services: canary.services.clone(),
            ..main.clone()
        };
        main.services
            .iter_mut()
            .for_each(|own| own.1 = total - weight);
        main.services.push((service.clone(), weight));
        by_header.header = canary.annotation("canary-by-header").zip(
            canary
                .annotation("canary-by-header-value")
                .or(Some("always")),
        );
        by_header.rank.0[2] += 1;
        match by_header.header {
            Some(_) => entries[at] = by_header,
            None => entries[at].leave_out(super::entry::MERGED),
        }
    }
}

/// Whether one of them turns every path on the host into a regex.
fn has_regexes(entries: &[Entry]) -> bool {
    let asks = |entry: &Entry| {
        entry.is_on("use-regex")
            || entry
                .annotation("rewrite-target")
                .is_some_and(|it| !it.is_empty())
    };
    entries
        .iter()
        .any(|entry| !entry.is_on("canary") && asks(entry))
}

fn pass(
    entry: &Entry,
    request: &Request,
    journey: &mut Journey,
    rewrite: fn(&str, &str, &str) -> Option<String>,
) {
    let target = entry
        .annotation("rewrite-target")
        .filter(|target| !target.is_empty() && *target != entry.path);
    if let Some(target) = target.filter(|_| !entry.is_default) {
        journey.rewrite(rewrite(
            &format!("(?i){}", entry.path),
            target,
            &journey.path,
        ));
        if target.contains("://") {
            let mark = if request.query.is_empty() { "" } else { "?" };
            journey.end = End::Redirect(format!(
                "{}{mark}{}",
                path::encode(&journey.path),
                request.query
            ));
        }
    }
}
