//! What Middlewares do to a request.

use super::chain::ChainWalker;
use super::middleware::MiddlewareSpec;
use crate::served::{End, Entry, Journey, Request, Surroundings, Visibility, path};

/// Traefik drops a router if one of its Middlewares is missing.
pub fn check(entry: &mut Entry, references: &[String], walker: &mut ChainWalker) {
    for reference in references {
        for hidden in walker.follow(reference).hidden {
            if hidden.visibility >= Visibility::LikelyMissing {
                let name = hidden.name;
                return entry.leave_out(format!(
                    "Traefik ignores it, because the Middleware {name} does not exist, or chains itself"
                ));
            }
        }
    }
}

/// Takes a request through these Middlewares, until one of them redirects it.
pub fn pass(
    references: &[String],
    request: &Request,
    journey: &mut Journey,
    around: &dyn Surroundings,
) {
    let mut walker = ChainWalker::new(around);
    let mut middlewares = Vec::new();
    for reference in references {
        let chain = walker.follow(reference);
        for hidden in chain.hidden {
            let name = hidden.name;
            journey.doubts.push(format!(
                "the Middleware {name} cannot be read, and may guard the route or change the path"
            ));
        }
        middlewares.extend(chain.loaded);
    }
    for middleware in middlewares {
        let so_far = Request {
            path: path::encode(&journey.path),
            ..request.clone()
        };
        if let Some(location) = redirect(&middleware.spec, &so_far) {
            journey.end = End::Redirect(location);
            return;
        }
        journey
            .checks
            .extend(middleware.spec.checks(&middleware.describe()));
        journey.rewrite(rewrite(&middleware.spec, &journey.path));
    }
}

/// The URL that a Middleware redirects a request to, if it does.
fn redirect(spec: &MiddlewareSpec, request: &Request) -> Option<String> {
    let url = request.url_on(request.scheme(), request.host.as_str());
    let location = if let Some(redirect) = &spec.redirect_scheme {
        request.url_on(&redirect.scheme, request.host.as_str())
    } else {
        let redirect = spec.redirect_regex.as_ref()?;
        path::replace_all(&redirect.regex, &redirect.replacement, &url)?
    };
    if location == url {
        None
    } else {
        Some(location)
    }
}

/// The path after a Middleware, or `None` if it has a regex that cannot be tried.
fn rewrite(spec: &MiddlewareSpec, path: &str) -> Option<String> {
    if let Some(add) = &spec.add_prefix {
        return Some(with_leading_slash(&format!("{}{path}", add.prefix)));
    }
    if let Some(rule) = &spec.replace_path_regex {
        return path::replace_all(&rule.regex, &rule.replacement, path);
    }
    for prefix in prefixes_to_strip(spec, path)? {
        if let Some(rest) = path.strip_prefix(&prefix) {
            return Some(with_leading_slash(rest));
        }
    }
    match &spec.replace_path {
        Some(replace) => Some(replace.path.clone()),
        None => Some(path.into()),
    }
}

/// The prefixes that a Middleware lists, and what its regexes match in this path. Gives `None` if one cannot be tried.
fn prefixes_to_strip(spec: &MiddlewareSpec, path: &str) -> Option<Vec<String>> {
    let mut prefixes = Vec::new();
    if let Some(strip) = &spec.strip_prefix {
        prefixes.extend_from_slice(&strip.prefixes);
    }
    if let Some(strip) = &spec.strip_prefix_regex {
        for pattern in &strip.regex {
            if let Some(matched) = path::with_regex(pattern, |regex| regex.find(path))? {
                prefixes.push(matched.as_str().to_owned());
            }
        }
    }
    Some(prefixes)
}

fn with_leading_slash(path: &str) -> String {
    format!("/{}", path.strip_prefix('/').unwrap_or(path))
}
