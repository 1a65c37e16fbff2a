//! What Traefik's Middlewares do to a request.

use super::{End, Entry, Journey, Request, Surroundings, path};
use crate::api::traefik::{self, MiddlewareSpec};
use crate::api::{Key, Object};
use crate::policy::Field;

/// More than this many, with those that they chain, is taken for a chain that leads back to itself.
const MOST: usize = 256;

/// Finds the Middlewares with these names. Traefik drops a router if one is missing.
pub fn load<'a>(entry: &mut Entry<'a>, mut names: Vec<String>, around: &Surroundings<'a>) {
    names.reverse();
    while let Some(name) = names.pop() {
        match around.middlewares.get(&name) {
            _ if entry.middlewares.len() > MOST => {
                return entry.leave_out("its Middlewares chain each other in a loop");
            }
            Some(found) => {
                entry.middlewares.push(found);
                names.extend(chained(found).rev());
            }
            None if around.lacks_middleware(&name) => {
                return entry.leave_out(format!(
                    "Traefik ignores it, because the Middleware {name} does not exist"
                ));
            }
            None => {}
        }
    }
}

fn chained(object: &Object) -> impl DoubleEndedIterator<Item = String> {
    let links = object
        .middleware()
        .and_then(|spec| spec.chain.as_ref())
        .into_iter()
        .flat_map(|chain| &chain.middlewares);
    links.map(|link| match link.name.contains('@') {
        true => link.name.clone(),
        false => traefik::reference_to(&Key::new(
            link.namespace.as_deref().unwrap_or(object.key.namespace()),
            &link.name,
        )),
    })
}

/// Runs those that [`load`] found for these names.
pub fn pass(entry: &Entry, names: Vec<String>, request: &Request, journey: &mut Journey) {
    let is_found = |name: &String| {
        entry
            .middlewares
            .iter()
            .any(|object| traefik::reference_to(&object.key) == *name)
    };
    let all = names
        .into_iter()
        .chain(entry.middlewares.iter().flat_map(|object| chained(object)));
    for name in all.filter(|name| !is_found(name)) {
        journey.doubts.push(format!(
            "the Middleware {name} cannot be read, and may guard the route or change the path"
        ));
    }
    for (object, spec) in entry
        .middlewares
        .iter()
        .filter_map(|object| Some((object, object.middleware()?)))
    {
        if let Some(to) = redirect(
            spec,
            &Request {
                path: path::encode(&journey.path),
                ..request.clone()
            },
        ) {
            journey.end = End::Redirect(to);
            return;
        }
        meet(object, spec, journey);
        journey.rewrite(rewrite(spec, &journey.path));
    }
}

fn redirect(spec: &MiddlewareSpec, request: &Request) -> Option<String> {
    let url = request.url_on(request.scheme(), &request.host);
    let to = match (&spec.redirect_scheme, &spec.redirect_regex) {
        (Some(redirect), _) => request.url_on(&redirect.scheme, &request.host),
        (_, Some(redirect)) => path::replace_all(&redirect.regex, &redirect.replacement, &url)?,
        _ => return None,
    };
    (to != url).then_some(to)
}

fn meet(object: &Object, spec: &MiddlewareSpec, journey: &mut Journey) {
    let origins = spec
        .headers
        .as_ref()
        .map(|headers| headers.access_control_allow_origin_list.join(","));
    let all = [
        (
            Field::AllowFrom,
            spec.ip_allow_list
                .as_ref()
                .or(spec.ip_white_list.as_ref())
                .map(|it| it.source_range.join(",")),
        ),
        (
            Field::RateLimit,
            spec.rate_limit
                .as_ref()
                .map(|limit| limit.average.to_string()),
        ),
        (Field::Cors, origins.filter(|origins| !origins.is_empty())),
        (
            Field::BasicAuth,
            spec.basic_auth.as_ref().map(|auth| auth.secret.clone()),
        ),
        (
            Field::ForwardAuth,
            spec.forward_auth.as_ref().map(|auth| auth.address.clone()),
        ),
        (
            Field::MaxBodySize,
            spec.buffering
                .as_ref()
                .map(|limit| limit.max_request_body_bytes.to_string()),
        ),
    ];
    for (field, setting) in all {
        setting
            .into_iter()
            .for_each(|setting| journey.meet(Some(field), setting, object));
    }
    for kind in spec
        .other
        .keys()
        .filter(|kind| !traefik::HARMLESS.contains(&kind.as_str()))
    {
        journey.meet(None, kind, object);
    }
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
