//! What NGINX Gateway Fabric does with the HTTPRoutes.

use crate::served::{Reader, http_route, path};

pub static READER: Reader = Reader {
    pass: |entry, request, journey, _| http_route::pass(entry, request, journey, replace_prefix),
    ..Reader::GATEWAY
};

fn replace_prefix(prefix: &str, replacement: &str, path: &str) -> String {
    let pattern = format!(
        "^{}(?:/(.*))?",
        regex_lite::escape(prefix.trim_end_matches('/'))
    );
    path::set_whole(&pattern, &format!("{replacement}$1"), path).unwrap_or_default()
}
