//! Checks each Ingress against what its proxy has declared that it can express.

use super::input::{Draft, Input};
use super::rewrite_types::Rewrite;
use crate::api::{PathType, annotation};
use crate::model::{Mount, Obstacle, Route, ValidSpec, Warning};
use crate::served::Profile;

/// Refuses a route that the proxy cannot serve, however it is spelt.
pub fn check_route(profile: &Profile, input: &Input) -> Result<(), Obstacle> {
    let Input { spec, route, .. } = input;
    let class = &input.context.class;
    let proxy = profile.title;
    if let Some(why) = &class.in_doubt {
        return Err(Obstacle::ControllerInDoubt {
            class: class.name.to_string(),
            why: why.to_string(),
        });
    }
    if !profile.features.any_host && spec.host.is_any() {
        return Err(Obstacle::AnyHost { proxy });
    }
    if !profile.features.wildcard_hosts && input.hosts.iter().any(|host| host.is_wildcard()) {
        return Err(Obstacle::WildcardHost { proxy });
    }
    if !profile.features.unicode_paths && !route.mount.path().is_ascii() {
        return Err(Obstacle::UnicodePath { proxy });
    }
    if profile.matching.ignores_case
        && !route.redirects
        && let Some(twin) = twin_in_another_case(route, spec)
    {
        return Err(Obstacle::DiffersOnlyInCase {
            proxy,
            mount: route.mount.clone(),
            twin: twin.mount.clone(),
            twin_field: twin.field(),
        });
    }
    if let Mount::Regex(path) = &route.mount
        && let Rewrite::Ours(_) = input.rewrite
        && !profile.features.regex_paths
    {
        return Err(Obstacle::RegexPath {
            class: class.name.to_string(),
            path: path.to_string(),
        });
    }
    Ok(())
}

/// Another of the spec's routes whose mount differs from this one's only in case.
fn twin_in_another_case<'a>(route: &Route, spec: &'a ValidSpec) -> Option<&'a Route> {
    spec.routes.iter().find(|other| {
        // Comparing the paths first saves making copies of most.
        other.mount.path().eq_ignore_ascii_case(route.mount.path())
            && other.index != route.index
            && other.mount.in_lower_case() == route.mount.in_lower_case()
    })
}

/// Refuses a spelling that would not work here, and warns of each setting that will have no effect.
pub fn check_draft(profile: &Profile, input: &Input, draft: &mut Draft) -> Result<(), Obstacle> {
    let Input {
        spec,
        route,
        context,
        ..
    } = input;
    if !context.has_path_type && draft.paths.iter().any(|(_, kind)| *kind == PathType::Exact) {
        let class = &context.class.name;
        return Err(Obstacle::NoExactPaths {
            class: class.to_string(),
        });
    }
    if spec.timeout_seconds.is_some() && !profile.features.timeout {
        input.cannot_set("spec.timeout", draft);
    }
    if spec.redirect().is_some() && !profile.features.redirect {
        input.cannot_set("spec.tls.redirect", draft);
    }
    if route.target.is_some()
        && !profile.features.spares_challenges
        && annotation::is_true(&draft.annotations, annotation::EDIT_IN_PLACE)
    {
        draft.annotations.remove(annotation::EDIT_IN_PLACE);
        draft.warnings.push(Warning::EditInPlaceLeftOut {
            key: annotation::EDIT_IN_PLACE,
        });
    }
    input.check_encoded_twice(draft);
    Ok(())
}
