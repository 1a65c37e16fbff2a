//! What Kong does with the HTTPRoutes.

use crate::served::{Entry, Reader, RequestPart, http_route};

pub static READER: Reader = Reader {
    oldest_wins: false,
    read,
    ..Reader::GATEWAY
};

/// In a rank, one more kind of condition counts for this many headers.
const KIND_WEIGHT: i64 = 100;

/// Before it compares paths, Kong counts the kinds of thing that a route matches on, and then the route's headers.
fn read(entry: &mut Entry) {
    http_route::read(entry);
    let mut headers = 0;
    let mut has_method = false;
    for condition in &entry.conditions {
        match condition.part {
            RequestPart::Header(_) => headers += 1,
            RequestPart::Method => has_method = true,
            RequestPart::Query(_) => {}
        }
    }
    let mut kinds = 0;
    if headers > 0 {
        kinds += 1;
    }
    if has_method {
        kinds += 1;
    }
    let [path_kind, length, _] = entry.rank;
    entry.rank = [KIND_WEIGHT * kinds + headers, path_kind, length];
}
