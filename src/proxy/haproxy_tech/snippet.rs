//! HAProxy's configuration in a back end: what a user's lines may do, and the lines that repeat the front end's rules.

use super::refusal::Refusal;
use crate::model::{PathRule, RewriteFlaw};
use crate::proxy::rewrite::RewriteOrder;
use crate::served::Script;

/// The name of the ACL in our snippet.
pub const ALLOWED: &str = "ingress_operator_allowed";
/// The line that undoes any rewrite by the front end. `txn.path` is the path as it came.
pub const RESTORE_PATH: &str = "http-request set-path %[var(txn.path)]";
/// A line of HAProxy's configuration has at most 64 words.
const RANGES_IN_A_LINE: usize = 32;

/// How the lines of a snippet start, by what they do.
pub static SCRIPT: Script = Script {
    separators: &["\n"],
    rewrites: &[
        "http-request set-path",
        "http-request replace-path",
        "http-request set-uri",
        "http-request replace-uri",
    ],
    guards: &[
        "http-request deny",
        "http-request auth",
        "http-request reject",
        "tcp-request content reject",
    ],
    harmless: &[
        "http-response ",
        "http-request set-header ",
        "http-request add-header ",
        "http-request del-header ",
        "timeout ",
        "option ",
        "compression ",
        "acl ",
    ],
};

/// Refuses a user's snippet that changes the path. A back end's snippet runs for every route to the gateway, each line
/// under its own conditions.
pub fn read_script() -> Result<(RewriteOrder, Vec<PathRule>), RewriteFlaw> {
    Err(Refusal::SnippetChangesPath.into())
}

/// Gives the lines that the controller makes of `path-rewrite`. They start from the path as it came, so they are right
/// whether or not the front end has already rewritten it.
pub fn rewrite_lines(rules: &str) -> Vec<String> {
    let mut lines = vec![RESTORE_PATH.to_owned()];
    for rule in rules.trim().lines() {
        match Vec::from_iter(rule.split_whitespace())[..] {
            [path] => lines.push(format!("http-request replace-path (.*) {path}")),
            [regex, path] => lines.push(format!("http-request replace-path {regex} {path}")),
            _ => {}
        }
    }
    lines
}

/// Gives the lines that turn away every client outside these ranges.
pub fn allow_lines(ranges: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    for chunk in ranges.chunks(RANGES_IN_A_LINE) {
        lines.push(format!("acl {ALLOWED} src {}", chunk.join(" ")));
    }
    lines.push(format!("http-request deny unless {ALLOWED}"));
    lines
}
