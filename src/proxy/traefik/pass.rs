//! What Middlewares do to a request.

use super::chain::Walk;
use super::middleware::MiddlewareSpec;
use crate::served::{End, Entry, Journey, Request, Surroundings, Visibility, path};

/// Traefik drops a router if one of its Middlewares is missing.
pub fn check(entry: &mut Entry, names: &[String], walk: &mut Walk) {
    for name in names {
        if let Some((name, _)) = walk
            .follow(name)
            .hidden
            .iter()
            .find(|(_, visibility)| *visibility >= Visibility::LikelyMissing)
        {
            return entry.leave_out(format!(
                "Traefik ignores it, because the Middleware {name} does not exist, or chains itself"
            ));
        }
    }
}

pub fn pass(names: &[String], request: &Request, journey: &mut Journey, around: &dyn Surroundings) {
    let mut walk = Walk::new(around);
    let chains = Vec::from_iter(names.iter().map(|name| walk.follow(name)));
    for (name, _) in chains.iter().flat_map(|chain| &chain.hidden) {
        journey.doubts.push(format!(
            "the Middleware {name} cannot be read, and may guard the route or change the path"
        ));
    }
    for found in chains.iter().flat_map(|chain| &chain.found) {
        let so_far = Request {
            path: path::encode(&journey.path),
            ..request.clone()
        };
        if let Some(to) = redirect(&found.spec, &so_far) {
            journey.end = End::Redirect(to);
            return;
        }
        journey.steps.extend(found.spec.steps(&found.describe()));
        journey.rewrite(rewrite(&found.spec, &journey.path));
    }
}

fn redirect(spec: &MiddlewareSpec, request: &Request) -> Option<String> {
    let url = request.url_on(request.scheme(), request.host.as_str());
    let to = match (&spec.redirect_scheme, &spec.redirect_regex) {
        (Some(redirect), _) => request.url_on(&redirect.scheme, request.host.as_str()),
        (_, Some(redirect)) => path::replace_all(&redirect.regex, &redirect.replacement, &url)?,
        _ => return None,
    };
    (to != url).then_some(to)
}

fn rewrite(spec: &MiddlewareSpec, path: &str) -> Option<String> {
    let rooted = |rest: &str| format!("/{}", rest.strip_prefix('/').unwrap_or(rest));
    if let Some(add) = &spec.add_prefix {
        return Some(rooted(&format!("{}{path}", add.prefix)));
    }
    if let Some(rule) = &spec.replace_path_regex {
        return path::replace_all(&rule.regex, &rule.replacement, path);
    }
    let mut prefixes = Vec::from_iter(
        spec.strip_prefix
            .iter()
            .flat_map(|strip| strip.prefixes.clone()),
    );
    for pattern in spec
        .strip_prefix_regex
        .iter()
        .flat_map(|strip| &strip.regex)
    {
        prefixes.extend(path::with_regex(pattern, |regex| {
            regex.find(path).map(|found| found.as_str().to_owned())
        })?);
    }
    let stripped = prefixes
        .iter()
        .find_map(|prefix| path.strip_prefix(prefix))
        .map(rooted);
    Some(
        stripped
            .or(spec
                .replace_path
                .as_ref()
                .map(|replace| replace.path.clone()))
            .unwrap_or_else(|| path.into()),
    )
}
