//! What the statements in a snippet of nginx's configuration may do. F5 NGINX takes the same snippets.

use crate::served::Script;

/// A snippet that goes into a `location` block.
pub static SNIPPET: Script = Script {
    separators: &[";", "{", "}"],
    rewrites: &["rewrite ", "break ", "ngx.req.set_uri"],
    guards: &[
        "deny ",
        "auth_request ",
        "auth_basic ",
        "auth_jwt ",
        "access_by_lua",
        "return 401",
        "return 403",
    ],
    harmless: &[
        "add_header ",
        "more_set_",
        "more_clear_",
        "proxy_set_header ",
        "proxy_hide_header ",
        "proxy_buffer",
        "proxy_cache",
        "proxy_http_version ",
        "proxy_connect_timeout ",
        "proxy_read_timeout ",
        "proxy_send_timeout ",
        "client_max_body_size ",
        "expires ",
        "gzip",
        "access_log ",
        "sub_filter",
        "set ",
        "rewrite ",
    ],
};

/// A snippet that goes into a `server` block. A rewrite there runs before a location is chosen, so ours follows it.
pub static SERVER_SNIPPET: Script = Script {
    rewrites: &[],
    ..SNIPPET
};
