//! What HAProxy Ingress does with the Ingresses.

use crate::api::PathType;
use crate::served::{Entry, Journey, PathTest, Reader, Request, Surroundings};
use crate::values::Host;

pub static READER: Reader = Reader {
    falls_through: true,
    redirects_with_tls: true,
    read,
    pass,
    follows: &["rewrite-target"],
    ..Reader::INGRESS
};

/// A wildcard gets only what the named host has no path for, and any host only what is left after that. On one host, a path
/// with no type comes after every Prefix.
fn read(entry: &mut Entry) {
    let is_wildcard = entry.hosts.iter().any(Host::is_wildcard);
    let closeness = if entry.hosts.iter().any(Host::is_named) {
        2
    } else {
        i64::from(is_wildcard)
    };
    let [is_exact, length, _] = entry.rank;
    entry.rank = [
        closeness,
        is_exact + i64::from(entry.path_type.is_some()),
        length,
    ];
    if entry.path_type == Some(PathType::Prefix) && is_wildcard {
        entry.test = PathTest::Text(entry.path.clone());
    }
}

/// As releases before 0.14.12 do it: later ones put back any trailing slash, where the target has none.
fn pass(entry: &Entry, _: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    if let Some(target) = entry.annotation("rewrite-target") {
        let slash = if entry.path == "/" { "/" } else { "" };
        journey.path = journey
            .path
            .replacen(&entry.path, &format!("{target}{slash}"), 1);
    }
}
