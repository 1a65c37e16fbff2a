//! What Kong does with the HTTPRoutes.

use crate::served::{Entry, Reader, RequestPart, http_route};

pub static READER: Reader = Reader {
    oldest_wins: false,
    read,
    ..Reader::GATEWAY
};

/// Before the path, it counts the kinds of thing that a route matches on, and then its headers.
fn read(entry: &mut Entry) {
    http_route::read(entry);
    let [path_kind, length, _] = entry.rank;
    let headers = entry
        .conditions
        .iter()
        .filter(|it| matches!(it.part, RequestPart::Header(_)))
        .count() as i64;
    let has_method = entry
        .conditions
        .iter()
        .any(|it| it.part == RequestPart::Method);
    let kinds = i64::from(headers > 0) + i64::from(has_method);
    entry.rank = [100 * kinds + headers, path_kind, length];
}
