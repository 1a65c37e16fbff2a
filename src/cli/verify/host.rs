//! The promises about a whole host: its certificate, its redirects, and that the gateway's own pages stay hidden.

use super::Verdict::{Broken, Kept, Unchecked};
use super::certificate::Verdict as Certificate;
use super::client::Reply;
use super::{Line, Site};
use crate::cli::explain::Finding;
use crate::model::{Mount, Route};
use crate::served::{Request, encode};

/// The gateway has no such page, so a guard or another application answers it as it does any path.
const NO_PAGE: &str = "/ingress-operator-verify";
const API: &str = "/system/functions";

pub async fn check(site: &Site<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    if site.address.is_https {
        lines.push(certificate(site).await);
    }
    if site.spec.redirect_from.contains(site.host) {
        let path = format!("{NO_PAGE}?a=b");
        let to = format!("{}://{}{path}", site.spec.scheme(), site.spec.host);
        lines.push(redirect(site.get(&path, &[]).await, "it", &to));
    } else {
        let mut line = hides_gateway(site, &[String::new()]).await;
        if let Some(address) = site
            .plain
            .filter(|_| site.address.is_https && line.0 == Kept)
        {
            // Plain HTTP may well be closed, which hides them too.
            line = Some(hides_gateway(&Site { address, ..*site }, &[String::new()]).await)
                .filter(|it| it.0 == Broken)
                .unwrap_or(line);
        }
        lines.push(line);
    }
    lines
}

async fn certificate(site: &Site<'_>) -> Line {
    if site.host.is_any() {
        return Unchecked.because("the certificate, as there is no host name to compare it with");
    }
    let untrusted =
        "the certificate is for this host, but no authority that is trusted here signed it";
    match site.client.certificate(site.address, &site.name()).await {
        Ok(Certificate::Right) => Kept.because("the certificate is for this host, in date and trusted"),
        Ok(Certificate::OtherHost) => Broken.because(
            "the certificate is for another host; check the one in the Secret. A proxy serves its own if that is missing, which `doctor` finds",
        ),
        Ok(Certificate::OutOfDate) => Broken.because("the certificate has expired, or is not valid yet"),
        Ok(Certificate::Untrusted) if site.client.judge.has_own_roots => Broken.because(untrusted),
        Ok(Certificate::Untrusted) => {
            Unchecked.because(format!("{untrusted}; if the authority is your own, give --ca-file"))
        }
        Err(why) => Broken.because(format!("no certificate was served: {why}")),
    }
}

pub async fn redirects_to_https(site: &Site<'_>, route: &Route, path: &str) -> Line {
    let Some(plain) = site.plain else {
        return Unchecked.because("the redirect to HTTPS; give --http-address");
    };
    let (host, path) = (site.name(), format!("{path}?a=b"));
    let reply = site.client.get(plain, &host, &path, &[]).await;
    // Some proxies turn a stranger away before they redirect.
    if route.policy.allow_from.is_some() && reply.as_ref().is_ok_and(|reply| reply.status == 403) {
        return Unchecked.because("the redirect to HTTPS, as allowFrom refuses this machine first");
    }
    redirect(reply, "plain HTTP", &format!("https://{host}{path}"))
}

fn redirect(reply: Result<Reply, String>, what: &str, to: &str) -> Line {
    // A proxy may add the port that it listens on.
    let parts = |url: &str| {
        let url: http::Uri = url.parse().ok()?;
        Some((
            url.scheme().cloned(),
            url.host().map(str::to_owned),
            url.path_and_query().cloned(),
        ))
    };
    match reply {
        Ok(reply) if !(300..400).contains(&reply.status) => Broken.because(format!(
            "{what} gets {}, and no redirect to {to}",
            reply.status
        )),
        Ok(reply) if parts(reply.header("location")) != parts(to) => Broken.because(format!(
            "{what} is redirected to {:?}, and not to {to}",
            reply.header("location")
        )),
        Ok(reply) => Kept.because(format!(
            "{what} is redirected, with its path and query ({})",
            reply.status
        )),
        Err(why) => Broken.because(format!("{what} is not redirected: {why}")),
    }
}

/// The route's own path, and the ways to climb out of its function that some proxy passes on.
pub fn ways_into(route: &Route) -> Vec<String> {
    let Mount::Prefix(path) = &route.mount else {
        return Vec::new();
    };
    ["", "/../..", "/%2e%2e/%2e%2e", "/..%2f.."]
        .map(|climb| format!("{}{climb}", encode(path)))
        .into()
}

pub async fn hides_gateway(site: &Site<'_>, bases: &[String]) -> Line {
    for base in bases {
        match published(site, base).await {
            Ok(None) => {}
            Ok(Some(page)) => {
                return Broken.because(format!(
                    "the gateway itself answers {page}; `explain` names the route that publishes it"
                ));
            }
            Err(why) => {
                return Unchecked
                    .because(format!("whether the gateway's own pages are hidden: {why}"));
            }
        }
    }
    Kept.because("the gateway's own pages stay hidden")
}

/// One of the gateway's own paths that gets through, under `base`.
async fn published(site: &Site<'_>, base: &str) -> Result<Option<String>, String> {
    let predict =
        |page: &str| (site.known.predict)(&Request::get(site.address.is_https, &site.name(), page));
    // A route of the user's own may be there.
    let is_free = |page: &String| {
        let is_there = |route: &Route| {
            route.mount.path().len() > base.len() + 1
                && route.mount.covers(&Mount::Exact(page.clone()))
        };
        !site.spec.routes.iter().any(is_there)
    };
    let other = site.get(&format!("{base}{NO_PAGE}"), &[]).await?;
    if let Some(page) = Some(format!("{base}{API}")).filter(is_free) {
        let (api, findings) = (site.get(&page, &[]).await?, predict(&page));
        let asks_login = api.status == 401 && api.header("www-authenticate").starts_with("Basic");
        let stands_out = api.status != other.status || other.is_from_function();
        let is_others = !findings.is_empty()
            && findings.iter().all(|it| {
                it.function_ingress.is_none()
                    && it.function.is_some()
                    && it.path == it.function_path
            });
        if (asks_login || api.status == 200) && stands_out && !api.is_from_function() && !is_others
        {
            return Ok(Some(page));
        }
    }
    let target = site
        .spec
        .routes
        .iter()
        .filter(|route| !route.is_async())
        .find_map(|route| route.target.as_ref());
    let called = target
        .map(|target| format!("{base}{target}"))
        .filter(is_free);
    if let Some(page) = called.filter(|_| !other.is_from_function())
        && site.get(&page, &[]).await?.is_from_function()
    {
        return Ok(Some(page));
    }
    // Where a function or a guard answers every path, the replies do not tell, and the objects do.
    let pages = [
        API,
        "/ui/",
        "/function/ingress-operator-verify",
        "/async-function/ingress-operator-verify",
    ];
    let is_open = |page: &String| {
        let is_gateways = |it: &Finding| {
            it.service.is_some()
                && it
                    .function
                    .as_ref()
                    .is_none_or(|name| *name == NO_PAGE[1..])
        };
        predict(page)
            .iter()
            .any(|it| is_gateways(it) && it.guards.is_empty() && it.doubts.is_empty())
    };
    Ok(pages
        .iter()
        .filter(|_| !base.contains(['.', '%']))
        .map(|page| format!("{base}{page}"))
        .find(is_open))
}
