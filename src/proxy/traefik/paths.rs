//! How a mount is spelt as the paths of an Ingress. Traefik's Prefix matches any text, and not only whole segments.

use super::annotations::DOMAIN;
use crate::api::PathType;
use crate::model::Mount;
use crate::proxy::input::Paths;
use crate::proxy::rewrite::Rewrite;
use crate::proxy::{Draft, Input};

/// Gives the route's paths, and adds the annotation that they may need to the draft.
pub fn spell(input: &Input, draft: &mut Draft) -> Paths {
    if needs_whole_segments(input) {
        segments(input, draft)
    } else {
        input.as_typed_plain()
    }
}

fn needs_whole_segments(input: &Input) -> bool {
    match input.rewrite {
        Rewrite::Ours(_) => true,
        // As text, `/s` would also match `/system`, which the user's Middleware may leave as it is.
        Rewrite::Users => is_segmented(input),
        Rewrite::None => match input.route.path_type {
            Some(PathType::Exact) => true,
            Some(PathType::Prefix) => input.neighbours.above.is_some(),
            _ => false,
        },
    }
}

/// Whether the mount is a plain path below the root, in a spec that has not switched rewriting off.
pub fn is_segmented(input: &Input) -> bool {
    let mount = &input.route.mount;
    input.spec.rewrite && !mount.is_root() && !matches!(mount, Mount::Regex(_))
}

fn segments(input: &Input, draft: &mut Draft) -> Paths {
    if input.context.has_path_type || input.route.mount.is_root() {
        return input.segments();
    }
    // Only Traefik 2 runs on a cluster this old, and it takes the same templates as 1.7.
    draft.suggest(DOMAIN, "router.pathmatcher", "Path");
    vec![(
        template(&input.route.mount),
        PathType::ImplementationSpecific,
    )]
}

/// A plain mount as a whole-path template for Traefik 1.7 and 2.
pub fn template(mount: &Mount) -> String {
    match mount {
        Mount::Prefix(path) => format!("{path}{{rest:$|/.*}}"),
        other => other.path().into(),
    }
}
