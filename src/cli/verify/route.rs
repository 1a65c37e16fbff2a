//! The promises about one route. The first is that it reaches its function.

use super::Verdict::{Broken, Kept, Unchecked};
use super::client::Reply;
use super::{Line, Site, guards, host};
use crate::cli::endpoints;
use crate::cli::explain::Finding;
use crate::model::{Mount, Route};
use crate::served::{Request, encode};

/// How the gateway starts its answer for a function that is not deployed.
const NOT_DEPLOYED: &str = "error finding function";

pub async fn check(site: &Site<'_>, route: &Route) -> Vec<Line> {
    if !route.methods.is_empty() && route.methods.iter().all(|method| method != "GET") {
        return vec![Unchecked.because("it does not match GET, and nothing else is sent")];
    }
    let has_exact_twin = site
        .spec
        .routes
        .iter()
        .any(|other| other.mount == Mount::Exact(route.mount.path().into()));
    let path = match &route.mount {
        Mount::Regex(_) => {
            return vec![
                Unchecked.because("its path is a regex, so it is not known what to ask for"),
            ];
        }
        Mount::Prefix(path) if has_exact_twin => {
            format!("{}/ingress-operator-verify", encode(path))
        }
        Mount::Prefix(path) if route.is_legacy() => format!("{}/", encode(path)),
        mount => encode(mount.path()),
    };
    let reply = match site.get(&path, &[]).await {
        Ok(reply) => reply,
        Err(why) => {
            return vec![Broken.because(format!("it does not reach {}: {why}", function(route)))];
        }
    };
    let location = reply
        .header("location")
        .parse::<http::Uri>()
        .ok()
        .filter(|to| to.scheme_str() == Some("https"));
    if !site.address.is_https
        && location.is_some_and(|to| to.host() == Some(&site.name()) && to.path() == path)
    {
        return vec![Unchecked.because(
            "the route and its guards, as the proxy redirects to HTTPS; set tls.enabled, so that it is checked there",
        )];
    }
    let mut lines = vec![match reaches(site, route, &reply).await {
        line if line.0 == Broken => line,
        line => strays(site, route, &path).unwrap_or(line),
    }];
    let is_dead = lines.iter().any(|line| line.0 == Broken);
    lines.extend(guards::check(site, route, &path, &reply).await);
    lines.extend((!route.variants.is_empty()).then(|| Unchecked.because("its variants")));
    if site.spec.redirect() == Some(true) {
        lines.push(host::redirects_to_https(site, route, &path).await);
    }
    let ways = host::ways_into(route);
    if route.target.is_some() && !ways.is_empty() {
        let Line(verdict, what) = host::hides_gateway(site, &ways).await;
        match verdict {
            Kept if is_dead => {}
            Kept => {
                lines.push(Kept.because("no path under it leads out to the gateway's own pages"))
            }
            _ => lines.push(Line(verdict, what)),
        }
    }
    lines
}

fn function(route: &Route) -> &str {
    route
        .target
        .as_deref()
        .and_then(|target| target.rsplit('/').next())
        .unwrap_or(&route.backend.service)
}

/// Whether the proxy passed the request on, as far as the reply shows.
pub fn got_through(route: &Route, reply: &Reply) -> bool {
    let is_gateways =
        reply.body.starts_with(NOT_DEPLOYED) || (route.is_async() && reply.status == 405);
    reply.is_from_function() || is_gateways || (200..300).contains(&reply.status)
}

async fn reaches(site: &Site<'_>, route: &Route, reply: &Reply) -> Line {
    let (function, status) = (function(route), reply.status);
    let dead = |why: String| Broken.because(format!("it does not reach {function}: {why}"));
    let service = site.spec.service_of(route);
    let is_guarded = !guards::asked(site.spec, route).is_empty();
    match status {
        _ if reply.body.starts_with(NOT_DEPLOYED) => {
            dead("the gateway says that it is not deployed".into())
        }
        502..=504 if reply.is_from_function() => {
            dead(format!("the gateway got no answer from it ({status})"))
        }
        _ if site.known.without_pods.contains(&service) => dead(endpoints::none_ready(&service)),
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
        _ if route.target.is_some() => dead(format!(
            "the answer ({status}) is not from a function; `explain` or the proxy's log may say why"
        )),
        // With no gateway on the way, nothing marks a function's answer. The proxy's own errors are told apart instead.
        500.. => dead(format!("the answer is {status}")),
        404 => match site
            .client
            .get(site.address, "nothing.invalid", "/", &[])
            .await
        {
            Ok(other) if (other.status, &other.body) == (404, &reply.body) => dead(
                "it gets the same 404 as a host that has no route; `explain` may say why".into(),
            ),
            _ => Unchecked.because(format!("whether the 404 comes from {function}")),
        },
        _ => Kept.because(format!("it reaches a back end ({status})")),
    }
}

/// A reply does not name its function, and a route that is gone leaves its requests to the one above it.
fn strays(site: &Site, route: &Route, path: &str) -> Option<Line> {
    let findings = (site.known.predict)(&Request::get(site.address.is_https, &site.name(), path));
    let leads_to = |found: &Finding, to: &Route| match (&to.target, &found.path) {
        (Some(target), Some(path)) => path
            .strip_prefix(target)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        _ => found.service == Some(site.spec.service_of(to).to_string()),
    };
    // With a rewrite of the user's own, the spec does not say which path should arrive.
    let is_right = |found: &Finding| {
        let is_open = !site.spec.rewrite || found.redirect.is_some() || !found.doubts.is_empty();
        found.function_ingress == Some(site.spec.key.to_string())
            && (is_open || route.with_variants().any(|to| leads_to(found, to)))
    };
    let first = findings
        .first()
        .filter(|first| first.doubts.is_empty() && !findings.iter().any(is_right))?;
    let (taker, arrives) = (
        first.route.as_ref()?,
        first
            .path
            .as_ref()
            .map(|path| format!(", as {path}"))
            .unwrap_or_default(),
    );
    Some(Broken.because(format!(
        "it does not reach {}: the proxy gives the request to {taker}{arrives}",
        function(route)
    )))
}
