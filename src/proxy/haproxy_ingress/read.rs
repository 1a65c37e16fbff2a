//! What HAProxy Ingress does with the Ingresses.

use crate::api::PathType;
use crate::served::{Entry, Journey, PathTest, Reader, Request, Surroundings};
use crate::values::Host;

pub static READER: Reader = Reader {
    falls_through: true,
    redirects_with_tls: true,
    read,
    pass,
    followed_annotations: &["rewrite-target"],
    ..Reader::INGRESS
};

/// How closely an entry names its host. A wildcard gets only what the named host has no path for, and any host only
/// what is left after that.
enum HostRank {
    Any,
    Wildcard,
    Named,
}

fn read(entry: &mut Entry) {
    let is_wildcard = entry.hosts.iter().any(Host::is_wildcard);
    let host_rank = if entry.hosts.iter().any(Host::is_named) {
        HostRank::Named
    } else if is_wildcard {
        HostRank::Wildcard
    } else {
        HostRank::Any
    };
    let [mut type_rank, length, _] = entry.rank;
    // On one host, a path with no type comes after every Prefix.
    if entry.path_type.is_some() {
        type_rank += 1;
    }
    entry.rank = [host_rank as i64, type_rank, length];
    if entry.path_type == Some(PathType::Prefix) && is_wildcard {
        entry.test = PathTest::Text(entry.path.clone());
    }
}

/// Rewrites as releases before 0.14.12 do. Later ones put back any trailing slash, where the target has none.
fn pass(entry: &Entry, _: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    if let Some(target) = entry.annotation("rewrite-target") {
        let slash = if entry.path == "/" { "/" } else { "" };
        journey.path = journey
            .path
            .replacen(&entry.path, &format!("{target}{slash}"), 1);
    }
}
