//! The promises about one route. The first is that it reaches its function.

use std::fmt::Display;

use super::promise::Promise;
use super::promise::PromiseState::{Broken, Kept, Unchecked};
use super::reply::Reply;
use super::site::{Site, UNUSED_NAME};
use super::{gateway_pages, guards, redirect};
use crate::cli::endpoints;
use crate::cli::explain::RequestTrace;
use crate::model::{Mount, Route, ValidSpec};
use crate::served::encode;

pub async fn check(site: &Site<'_>, route: &Route) -> Vec<Promise> {
    if !route.methods.is_empty() && route.methods.iter().all(|method| method != "GET") {
        return vec![Unchecked.because("it does not match GET, and nothing else is sent")];
    }
    let Some(path) = path_to_request(site.spec, route) else {
        return vec![Unchecked.because("its path is a regex, so it is not known what to ask for")];
    };
    let reply = match site.get(&path, &[]).await {
        Ok(reply) => reply,
        Err(why) => return vec![unreached(route, why)],
    };
    if !site.address.is_https && redirects_to_https(site, &path, &reply) {
        return vec![Unchecked.because(
            "the route and its guards, as the proxy redirects to HTTPS; set tls.enabled, so that it is checked there",
        )];
    }
    let mut reached = check_reached(site, route, &reply).await;
    if reached.state != Broken
        && let Some(why) = why_misrouted(site, route, &path)
    {
        reached = unreached(route, why);
    }
    let is_unreached = reached.state == Broken;

    let mut promises = vec![reached];
    promises.extend(guards::check(site, route, &path, &reply).await);
    if !route.variants.is_empty() {
        promises.push(Unchecked.because("its variants"));
    }
    if site.spec.redirect() == Some(true) {
        promises.push(redirect::check_to_https(site, route, &path).await);
    }
    let bases = gateway_pages::bases_under(route);
    if route.target.is_some() && !bases.is_empty() {
        let hidden = gateway_pages::check_hidden(site, &bases).await;
        if hidden.state != Kept {
            promises.push(hidden);
        } else if !is_unreached {
            promises.push(Kept.because("no path under it leads out to the gateway's own pages"));
        }
    }
    promises
}

/// Chooses a path that this route should get. There is none for a regex.
fn path_to_request(spec: &ValidSpec, route: &Route) -> Option<String> {
    let exact = Mount::Exact(route.mount.path().into());
    let has_exact_twin = spec.routes.iter().any(|other| other.mount == exact);
    match &route.mount {
        Mount::Regex(_) => None,
        Mount::Prefix(path) if has_exact_twin => Some(format!("{}/{UNUSED_NAME}", encode(path))),
        Mount::Prefix(path) if route.is_legacy() => Some(format!("{}/", encode(path))),
        mount => Some(encode(mount.path())),
    }
}

/// Whether the reply points to the same host and path over HTTPS.
fn redirects_to_https(site: &Site, path: &str, reply: &Reply) -> bool {
    let Ok(location) = reply.header("location").parse::<http::Uri>() else {
        return false;
    };
    location.scheme_str() == Some("https")
        && location.host() == Some(&site.name())
        && location.path() == path
}

fn function_name(route: &Route) -> &str {
    match &route.target {
        Some(target) => target.rsplit('/').next().unwrap_or(target),
        None => &route.backend.service,
    }
}

fn unreached(route: &Route, why: impl Display) -> Promise {
    Broken.because(format!("it does not reach {}: {why}", function_name(route)))
}

/// Judges from the reply whether the request reached the route's function.
async fn check_reached(site: &Site<'_>, route: &Route, reply: &Reply) -> Promise {
    let function = function_name(route);
    let status = reply.status;
    let service = site.spec.service_of(route);
    let is_guarded = !guards::promised(site.spec, route).is_empty();
    match status {
        _ if reply.says_not_deployed() => {
            unreached(route, "the gateway says that it is not deployed")
        }
        502..=504 if reply.is_from_function() => unreached(
            route,
            format!("the gateway got no answer from it ({status})"),
        ),
        _ if site.facts.without_pods.contains(&service) => {
            unreached(route, endpoints::none_ready(&service))
        }
        500.. if reply.is_from_function() => Kept.because(format!(
            "it reaches a function, but that answers with an error ({status})"
        )),
        _ if reply.is_from_function() => Kept.because(format!("it reaches a function ({status})")),
        405 if route.is_async() => {
            Kept.because("it reaches the gateway's queue, which takes only POST (405)")
        }
        300..=399 | 401 | 403 if is_guarded => Unchecked.because(format!(
            "whether it reaches {function}, as a guard answers first"
        )),
        429 | 503 if route.policy.rate_limit.is_some() => Unchecked.because(format!(
            "whether it reaches {function}, as the {status} may be the rate limit's"
        )),
        _ if route.target.is_some() => unreached(
            route,
            format!(
                "the answer ({status}) is not from a function; `explain` or the proxy's log may say why"
            ),
        ),
        // With no gateway on the way, nothing marks a function's answer. The proxy's own errors are told apart instead.
        500.. => unreached(route, format!("the answer is {status}")),
        404 => check_not_found(site, route, reply).await,
        _ => Kept.because(format!("it reaches a back end ({status})")),
    }
}

/// Tells the proxy's own 404 from a back end's, by asking for a host that has no route.
async fn check_not_found(site: &Site<'_>, route: &Route, reply: &Reply) -> Promise {
    match site
        .client
        .get(site.address, "nothing.invalid", "/", &[])
        .await
    {
        Ok(other) if other.status == 404 && other.body == reply.body => unreached(
            route,
            "it gets the same 404 as a host that has no route; `explain` may say why",
        ),
        _ => Unchecked.because(format!(
            "whether the 404 comes from {}",
            function_name(route)
        )),
    }
}

/// Says which other route gets the request, if the objects show that one does. The reply cannot show this: it does not
/// name its function, and a route that is gone leaves its requests to the one above it.
fn why_misrouted(site: &Site, route: &Route, path: &str) -> Option<String> {
    let findings = site.predict(path);
    let first = findings.first()?;
    if !first.doubts.is_empty()
        || findings
            .iter()
            .any(|finding| agrees_with_spec(finding, site.spec, route))
    {
        return None;
    }
    let winner = first.route.as_ref()?;
    Some(match &first.path {
        Some(path) => format!("the proxy gives the request to {winner}, as {path}"),
        None => format!("the proxy gives the request to {winner}"),
    })
}

fn agrees_with_spec(finding: &RequestTrace, spec: &ValidSpec, route: &Route) -> bool {
    if finding.function_ingress != Some(spec.key.to_string()) {
        return false;
    }
    // With a rewrite of the user's own, the spec does not say which path should arrive.
    if !spec.rewrite || finding.redirect.is_some() || !finding.doubts.is_empty() {
        return true;
    }
    route
        .with_variants()
        .any(|variant| arrives_at(finding, spec, variant))
}

/// Whether the request ends at the route's function or, if it bypasses the gateway, at its Service.
fn arrives_at(finding: &RequestTrace, spec: &ValidSpec, route: &Route) -> bool {
    let (Some(target), Some(path)) = (&route.target, &finding.path) else {
        return finding.service == Some(spec.service_of(route).to_string());
    };
    path.strip_prefix(target)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
