//! The promise that no route publishes the OpenFaaS gateway's own pages.

use super::promise::Promise;
use super::promise::PromiseState::{Broken, Kept, Unchecked};
use super::reply::Reply;
use super::site::{Site, UNUSED_NAME};
use crate::cli::explain::RequestTrace;
use crate::model::{Mount, Route};
use crate::served::encode;

const API: &str = "/system/functions";

/// Lists the route's own path, and the ways to climb out of its function that some proxy passes on.
pub fn bases_under(route: &Route) -> Vec<String> {
    let Mount::Prefix(path) = &route.mount else {
        return Vec::new();
    };
    ["", "/../..", "/%2e%2e/%2e%2e", "/..%2f.."]
        .map(|climb| format!("{}{climb}", encode(path)))
        .into()
}

/// Checks that none of the gateway's pages can be reached under any of these paths.
pub async fn check_hidden(site: &Site<'_>, bases: &[String]) -> Promise {
    for base in bases {
        match published_page(site, base).await {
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

/// Finds one of the gateway's own paths that gets through, under `base`.
async fn published_page(site: &Site<'_>, base: &str) -> Result<Option<String>, String> {
    // The gateway has no such page, so a guard or another application answers it as it does any path.
    let baseline = site.get(&format!("{base}/{UNUSED_NAME}"), &[]).await?;

    let page = format!("{base}{API}");
    if !has_own_route(site, base, &page) && is_api_answering(site, &page, &baseline).await? {
        return Ok(Some(page));
    }
    if let Some(target) = first_synchronous_target(site) {
        let page = format!("{base}{target}");
        if !has_own_route(site, base, &page)
            && !baseline.is_from_function()
            && site.get(&page, &[]).await?.is_from_function()
        {
            return Ok(Some(page));
        }
    }
    // Where a function or a guard answers every path, the replies do not tell, and the objects do.
    Ok(predicted_page(site, base))
}

/// Whether the spec has a route of its own for the page, below `base`.
fn has_own_route(site: &Site, base: &str, page: &str) -> bool {
    let page = Mount::Exact(page.into());
    site.spec
        .routes
        .iter()
        .any(|route| route.mount.path().len() > base.len() + 1 && route.mount.covers(&page))
}

/// Whether the gateway's API answers at this page. `baseline` is the reply for a page that does not exist.
async fn is_api_answering(site: &Site<'_>, page: &str, baseline: &Reply) -> Result<bool, String> {
    let reply = site.get(page, &[]).await?;
    let asks_for_login =
        reply.status == 401 && reply.header("www-authenticate").starts_with("Basic");
    let looks_like_api = (asks_for_login || reply.status == 200) && !reply.is_from_function();
    let stands_out = reply.status != baseline.status || baseline.is_from_function();
    let findings = site.predict(page);
    let is_other_application =
        !findings.is_empty() && findings.iter().all(goes_to_other_application);
    Ok(looks_like_api && stands_out && !is_other_application)
}

/// Whether someone else's route takes the request straight to a Service that is not the gateway.
fn goes_to_other_application(finding: &RequestTrace) -> bool {
    finding.function_ingress.is_none()
        && finding.function.is_some()
        && finding.path == finding.function_path
}

/// Gives the gateway's own path for one of the spec's functions, such as `/function/users`.
fn first_synchronous_target<'a>(site: &Site<'a>) -> Option<&'a str> {
    for route in &site.spec.routes {
        if !route.is_async()
            && let Some(target) = &route.target
        {
            return Some(target);
        }
    }
    None
}

/// Finds one of the gateway's own paths under `base` that the objects show to be open.
fn predicted_page(site: &Site, base: &str) -> Option<String> {
    if base.contains(['.', '%']) {
        return None;
    }
    let pages = [
        format!("{base}{API}"),
        format!("{base}/ui/"),
        format!("{base}/function/{UNUSED_NAME}"),
        format!("{base}/async-function/{UNUSED_NAME}"),
    ];
    pages
        .into_iter()
        .find(|page| site.predict(page).iter().any(reaches_gateway_unguarded))
}

fn reaches_gateway_unguarded(finding: &RequestTrace) -> bool {
    let is_gateway = finding.service.is_some()
        && matches!(finding.function.as_deref(), None | Some(UNUSED_NAME));
    is_gateway && finding.guards.is_empty() && finding.doubts.is_empty()
}
