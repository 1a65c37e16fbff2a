//! How a mount is spelt as the paths of an Ingress.
//!
//! One rewrite turns every path on its host into an unanchored regex, and the longest text is tried first. So a
//! prefix is `/a/(.*)` and `/a$(.*)`: unlike `/a(/|$)(.*)` they sort by the mount's length, and leave the rest
//! in `$1`, where users' own `rewrite-target`s expect it.

use super::annotations::{ANNOTATIONS, DOMAIN};
use super::webhook;
use crate::api::{IngressPath, PathType};
use crate::model::{Mount, escape};
use crate::proxy::input::Paths;
use crate::proxy::rewrite::Rewrite;
use crate::proxy::{Draft, Input};
use crate::served::{Purpose, RespellTrigger};

/// Gives the route's paths, and adds the annotations that they need to the draft.
pub fn spell(input: &Input, draft: &mut Draft) -> Paths {
    let Input { spec, route, .. } = input;
    match &route.target {
        Some(_) if !spec.rewrite => input.as_typed(),
        // A user's rewrite keeps our paths, which are made to suit it. If theirs is in a snippet, ours stays too.
        Some(target) => {
            if input.rewrite != Rewrite::Users {
                input.check_capture(draft);
            }
            draft.suggest(DOMAIN, "rewrite-target", format!("{target}/$1"));
            regexes(input)
        }
        None if bypass_needs_regexes(input) => {
            draft.suggest(DOMAIN, "use-regex", true);
            regexes(input)
        }
        None => {
            // nginx tells an Exact path from a Prefix of the same text, but the webhook does not.
            let is_exact_root = route.mount == Mount::Exact("/".into());
            if is_exact_root || input.neighbours.above == Some(route.mount.path().len()) {
                webhook::exempt(&mut draft.annotations);
            }
            input.as_typed()
        }
    }
}

/// The route's mount as regexes that leave the rest of the path in `$1`.
pub fn regexes(input: &Input) -> Paths {
    let paths = match &input.route.mount {
        Mount::Regex(regex) => vec![regex.clone()],
        Mount::Prefix(path) if path.is_empty() || input.route.is_legacy() => {
            vec![format!("{}/(.*)", escape(path))]
        }
        Mount::Prefix(path) => vec![
            format!("{}/(.*)", escape(path)),
            format!("{}$(.*)", escape(path)),
        ],
        // A second anchor makes it longer than the same path of a Prefix, so it is tried first.
        Mount::Exact(path) if input.neighbours.above == Some(path.len()) => {
            vec![format!("{}$$(.*)", escape(path))]
        }
        Mount::Exact(path) => vec![format!("{}$(.*)", escape(path))],
    };
    paths
        .into_iter()
        .map(|path| (path, PathType::ImplementationSpecific))
        .collect()
}

/// Whether a route that bypasses the gateway has to be spelt as regexes, although it has no rewrite.
fn bypass_needs_regexes(input: &Input) -> bool {
    let Input {
        route, neighbours, ..
    } = input;
    if route.is_legacy() || route.mount.is_root() || matches!(route.mount, Mount::Regex(_)) {
        return false;
    }
    let path = route.mount.path();
    match route.path_type {
        Some(PathType::Exact) if !input.context.has_path_type => true,
        // As an unanchored regex, the path would match more than its type says.
        Some(PathType::Exact | PathType::Prefix) => {
            neighbours.rewrites
                || !webhook::is_plain(path)
                || ANNOTATIONS.is_on(Purpose::Regexes, &input.spec.annotations)
        }
        _ => {
            let is_hidden = neighbours
                .above
                .is_some_and(|above| hides(&path[..above], path));
            (is_hidden && neighbours.rewrites) || neighbours.regexes
        }
    }
}

/// Whether a rewritten Prefix is tried before a plain path below it.
fn hides(above: &str, path: &str) -> bool {
    escape(above).len() + "/(.*)".len() >= path.len()
}

/// The neighbours that would make [`regexes`] or [`bypass_needs_regexes`] choose otherwise.
pub fn respell_triggers(path: &IngressPath, mount: &Mount) -> Vec<RespellTrigger> {
    let text = path.text();
    let is_exact = matches!(mount, Mount::Exact(_));
    let mut triggers = Vec::new();
    if text.contains('(') {
        let has_one_anchor = text.ends_with("$(.*)") && !text.ends_with("$$(.*)");
        if is_exact && has_one_anchor {
            triggers.push(RespellTrigger::Prefix(mount.path().into()));
        }
    } else if path.is_untyped() {
        for above in mount.ancestors() {
            if hides(above, mount.path()) {
                triggers.push(RespellTrigger::RewrittenPrefix(above.into()));
            }
        }
        triggers.push(RespellTrigger::AnyRegex);
    } else {
        if is_exact {
            triggers.push(RespellTrigger::Prefix(mount.path().into()));
        }
        triggers.push(RespellTrigger::AnyRewrite);
    }
    triggers
}
