//! What HAProxy Technologies' controller does with the Ingresses.

use super::snippet::{ALLOWED, RESTORE_PATH};
use crate::policy::Guarding;
use crate::served::{Check, Entry, Journey, Reader, Request, Surroundings, guards, path};

pub static READER: Reader = Reader {
    redirects_with_tls: true,
    shares_certificates: false,
    guards_before_redirect: true,
    pass,
    followed_annotations: &["path-rewrite", "backend-config-snippet"],
    ..Reader::INGRESS
};

fn pass(entry: &Entry, _: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    pass_snippet(entry, journey);
    for rule in entry.annotation("path-rewrite").unwrap_or_default().lines() {
        let (pattern, template) = rule.trim().split_once(' ').unwrap_or(("(.*)", rule));
        journey.rewrite(path::set_whole(pattern, template, &journey.path));
    }
}

/// Follows a request through the back end's snippet.
fn pass_snippet(entry: &Entry, journey: &mut Journey) {
    let mut annotations = entry.object.meta.annotations.iter();
    let Some((key, snippet)) =
        annotations.find(|(key, _)| key.ends_with("/backend-config-snippet"))
    else {
        return;
    };
    let Some(purpose) = entry.profile.purpose_of(key) else {
        return;
    };
    let rules = Vec::from_iter(entry.annotation("path-rewrite").unwrap_or_default().lines());
    for line in snippet.lines() {
        if repeats_front_end(line, &rules, entry) {
            continue;
        }
        if purpose.rewrites(line) {
            journey.doubt_path(key);
            continue;
        }
        match guards::with_purpose(purpose, line, Guarding::No) {
            Guarding::No => {}
            guarding => journey.checks.push(Check::other(guarding, line, key)),
        }
    }
}

/// Whether a line of the snippet only repeats the front end's rewrite or its allow-list, and so changes nothing.
/// `rules` are the lines of `path-rewrite`.
fn repeats_front_end(line: &str, rules: &[&str], entry: &Entry) -> bool {
    if let Some(arguments) = line.strip_prefix("http-request replace-path ") {
        let whole_path = arguments.strip_prefix("(.*) ");
        return rules
            .iter()
            .any(|rule| arguments == rule.trim() || whole_path == Some(rule.trim()));
    }
    if let Some((_, ALLOWED)) = line.rsplit_once(' ') {
        return entry.annotation("allow-list").is_some();
    }
    line == RESTORE_PATH && !rules.is_empty()
}
