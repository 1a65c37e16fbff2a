//! What NGINX Gateway Fabric does with the HTTPRoutes.

use crate::served::{Entry, Journey, Reader, Request, Surroundings, http_route, path};

pub static READER: Reader = Reader {
    pass,
    ..Reader::GATEWAY
};

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    http_route::pass(entry, request, journey, replace_prefix);
}

/// Applies `ReplacePrefixMatch` as this Gateway does: the slash after the prefix is replaced along with the prefix.
fn replace_prefix(prefix: &str, replacement: &str, path: &str) -> String {
    let prefix = regex_lite::escape(prefix.trim_end_matches('/'));
    let pattern = format!("^{prefix}(?:/(.*))?");
    path::set_whole(&pattern, &format!("{replacement}$1"), path).unwrap_or_default()
}
