//! What HAProxy Technologies' controller does with the Ingresses.

use crate::policy::Guarding;
use crate::served::{Check, Entry, Journey, Reader, Request, Surroundings, guards, path};

pub static READER: Reader = Reader {
    redirects_with_tls: true,
    shares_certificates: false,
    guards_before_redirect: true,
    pass,
    follows: &["path-rewrite", "backend-config-snippet"],
    ..Reader::INGRESS
};

fn pass(entry: &Entry, _: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    pass_snippet(entry, journey);
    for rule in entry.annotation("path-rewrite").unwrap_or_default().lines() {
        let (pattern, template) = rule.trim().split_once(' ').unwrap_or(("(.*)", rule));
        journey.rewrite(path::set_whole(pattern, template, &journey.path));
    }
}

/// Lines that only repeat the rewrite and the allow-list of the front end change nothing.
fn pass_snippet(entry: &Entry, journey: &mut Journey) {
    let is_snippet = |(key, _): &(&String, _)| key.ends_with("/backend-config-snippet");
    let Some((key, snippet)) = entry.object.meta.annotations.iter().find(is_snippet) else {
        return;
    };
    let Some(purpose) = entry.profile.purpose_of(key) else {
        return;
    };
    let rules = Vec::from_iter(
        entry
            .annotation("path-rewrite")
            .into_iter()
            .flat_map(str::lines),
    );
    let is_repeat = |line: &str| match line.strip_prefix("http-request replace-path ") {
        Some(rule) => rules
            .iter()
            .any(|own| rule == own.trim() || rule.strip_prefix("(.*) ") == Some(own.trim())),
        None if line.ends_with(" ingress_operator_allowed") => {
            entry.annotation("allow-list").is_some()
        }
        None => line == "http-request set-path %[var(txn.path)]" && !rules.is_empty(),
    };
    for line in snippet.lines().filter(|line| !is_repeat(line)) {
        match guards::with_purpose(purpose, line, Guarding::No) {
            _ if purpose.rewrites(line) => journey.doubt_path(key),
            Guarding::No => {}
            guards => journey.steps.push(Check::other(guards, line, key)),
        }
    }
}
