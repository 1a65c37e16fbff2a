//! The promises to redirect: from plain HTTP to HTTPS, and from a host in `redirectFrom` to the domain.

use http::Uri;

use super::promise::Promise;
use super::promise::PromiseState::{Broken, Kept, Unchecked};
use super::reply::Reply;
use super::site::{Site, UNUSED_NAME};
use crate::model::Route;

pub async fn check_to_domain(site: &Site<'_>) -> Promise {
    let path = format!("/{UNUSED_NAME}?a=b");
    let expected = format!("{}://{}{path}", site.spec.scheme(), site.spec.host);
    check_reply(site.get(&path, &[]).await, "it", &expected)
}

pub async fn check_to_https(site: &Site<'_>, route: &Route, path: &str) -> Promise {
    let Some(plain) = site.plain else {
        return Unchecked.because("the redirect to HTTPS; give --http-address");
    };
    let host = site.name();
    let path = format!("{path}?a=b");
    let reply = site.client.get(plain, &host, &path, &[]).await;
    // Some proxies turn a stranger away before they redirect.
    if route.policy.allow_from.is_some() && reply.as_ref().is_ok_and(|reply| reply.status == 403) {
        return Unchecked.because("the redirect to HTTPS, as allowFrom refuses this machine first");
    }
    check_reply(reply, "plain HTTP", &format!("https://{host}{path}"))
}

/// Checks that a reply redirects to the expected URL. `subject` is what the message calls the request.
fn check_reply(reply: Result<Reply, String>, subject: &str, expected: &str) -> Promise {
    let reply = match reply {
        Ok(reply) => reply,
        Err(why) => return Broken.because(format!("{subject} is not redirected: {why}")),
    };
    let status = reply.status;
    let location = reply.header("location");
    if !(300..400).contains(&status) {
        Broken.because(format!(
            "{subject} gets {status}, and no redirect to {expected}"
        ))
    } else if !is_same_but_for_port(location, expected) {
        Broken.because(format!(
            "{subject} is redirected to {location:?}, and not to {expected}"
        ))
    } else {
        Kept.because(format!(
            "{subject} is redirected, with its path and query ({status})"
        ))
    }
}

/// Compares two URLs without their ports, since a proxy may add the one that it listens on.
fn is_same_but_for_port(location: &str, expected: &str) -> bool {
    match (location.parse::<Uri>(), expected.parse::<Uri>()) {
        (Ok(location), Ok(expected)) => {
            location.scheme() == expected.scheme()
                && location.host() == expected.host()
                && location.path_and_query() == expected.path_and_query()
        }
        (Err(_), Err(_)) => true,
        _ => false,
    }
}
