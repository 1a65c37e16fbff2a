//! Holds each Ingress against what its proxy has declared that it can express.

use super::rewrite::Rewrite;
use super::{Draft, Input};
use crate::api::{PathType, annotation};
use crate::model::{Mount, Profile, Purpose, Route};

/// Refuses a route that the proxy cannot serve, however it is spelt.
pub fn check_route(profile: &Profile, input: &Input) -> Result<(), String> {
    let (Input { spec, route, .. }, class, title) = (input, &input.context.class, profile.title);
    if let Some(why) = &class.in_doubt {
        return Err(format!(
            "the controller of class {} is not known yet, as {why}",
            class.name
        ));
    }
    if !profile.features.any_host && spec.host.is_any() {
        return Err(format!("{title} needs a host name; set domain"));
    }
    if !profile.features.wildcard_hosts && input.hosts.iter().any(|host| host.is_wildcard()) {
        return Err(format!(
            "{title} has no wildcard hosts; list the hosts in aliases"
        ));
    }
    if !profile.features.unicode_paths && !route.mount.path().is_ascii() {
        return Err(format!(
            "{title} never matches a path with letters beyond ASCII; choose another path"
        ));
    }
    let is_twin = |other: &&Route| {
        other.index != route.index && other.mount.in_lower_case() == route.mount.in_lower_case()
    };
    let mut alike = spec
        .routes
        .iter()
        .filter(|other| other.mount.path().eq_ignore_ascii_case(route.mount.path()));
    if profile.matching.ignores_case
        && !route.redirects
        && let Some(twin) = alike.find(is_twin)
    {
        return Err(format!(
            "{title} ignores case, so it cannot tell {} from {} in {}; change one of them",
            route.mount,
            twin.mount,
            twin.field()
        ));
    }
    if let Some((key, _)) = profile.find(Purpose::Canary, &spec.annotations)
        && annotation::is_true(&spec.annotations, key)
        && route.target.is_some()
    {
        return Err(format!(
            "with {key}, the route would get the other Ingress's rewrite, so no request would reach its function, and \
             it can break every host; set bypassGateway: true on both"
        ));
    }
    if let Some((key, _)) = profile.find(Purpose::Canary, &spec.annotations)
        && annotation::is_true(&spec.annotations, key)
        && let Some(field) = route.policy.fields().next()
    {
        return Err(format!(
            "with {key}, {title} ignores {field} and goes by the other Ingress; set it there"
        ));
    }
    match (&route.mount, input.rewrite) {
        (Mount::Regex(path), Rewrite::Ours(_)) if !profile.features.regex_paths => Err(format!(
            "class {} takes no regex paths; write {path:?} as a plain prefix, or rewrite it yourself and set rewrite: false",
            class.name
        )),
        _ => Ok(()),
    }
}

/// Refuses a spelling that would not work here, and warns of each setting that will have no effect.
pub fn check_draft(profile: &Profile, input: &Input, draft: &mut Draft) -> Result<(), String> {
    let Input {
        spec,
        route,
        context,
        ..
    } = input;
    if !context.has_path_type && draft.paths.iter().any(|(_, kind)| *kind == PathType::Exact) {
        let class = &context.class.name;
        return Err(format!(
            "class {class} needs an Exact path for this, and those came with Kubernetes 1.18"
        ));
    }
    if let Some(host) = input
        .hosts
        .iter()
        .find(|host| context.others_masters.contains(host))
    {
        let place = format!(
            "{} reads it only from the FunctionIngress that has the master of {host}",
            profile.title
        );
        if let Some(key) = profile.masters_guard(&spec.annotations) {
            return Err(format!(
                "{key} may guard the route, but {place}, which is another; use a host of its own"
            ));
        }
        let ignored = spec
            .annotations
            .keys()
            .filter(|key| (profile.matching.is_for_master)(key));
        let ignored = ignored
            .map(String::as_str)
            .chain(spec.redirect().map(|_| "spec.tls.redirect"));
        draft.warnings.extend(
            ignored.map(|key| format!("{key} is not applied, because {place}; set it there")),
        );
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
        draft.warnings.push(format!(
            "{} is left out, because the rewrite would change the challenge's path too; cert-manager answers the \
             challenge from an Ingress of its own, so remove the annotation",
            annotation::EDIT_IN_PLACE
        ));
    }
    input.check_encoded_twice(draft);
    Ok(())
}
