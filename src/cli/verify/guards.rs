//! The promise that each guard refuses a stranger: a caller with no credentials, a wrong password or a forged address.

use std::net::IpAddr;

use ipnet::IpNet;

use super::promise::Promise;
use super::promise::PromiseState::{Broken, Kept, Unchecked};
use super::reply::Reply;
use super::site::Site;
use crate::cli::explain::RequestTrace;
use crate::model::{Route, ValidSpec};
use crate::policy::{Guarding, PolicyField};
use crate::proxy::profiles;
use crate::served::{Purpose, guards};

/// The header that logs in as `ingress-operator-verify:not-a-password`.
const WRONG_LOGIN: (&str, &str) = (
    "authorization",
    "Basic aW5ncmVzcy1vcGVyYXRvci12ZXJpZnk6bm90LWEtcGFzc3dvcmQ=",
);

/// A guard that a spec asks for, in its policy or by an annotation.
pub struct PromisedGuard {
    /// The name of the field, or the key of the annotation.
    name: String,
    /// The kind of guard, if it is one that can be tried.
    field: Option<PolicyField>,
}

pub fn promised(spec: &ValidSpec, route: &Route) -> Vec<PromisedGuard> {
    let mut promised = Vec::new();
    for field in route.policy.guards() {
        promised.push(PromisedGuard {
            name: field.name().into(),
            field: Some(field),
        });
    }
    for (key, value) in &spec.annotations {
        let field = match guarding_purpose(key, value) {
            Some(Purpose::Policy(field)) if field.is_login() => Some(field),
            Some(_) => None,
            None => continue,
        };
        promised.push(PromisedGuard {
            name: key.clone(),
            field,
        });
    }
    promised
}

/// Gives what an annotation is for, if it may guard on some proxy.
fn guarding_purpose(key: &str, value: &str) -> Option<Purpose> {
    let mut purposes = profiles().purposes(key);
    purposes.find(|purpose| guards::with_purpose(*purpose, value, Guarding::Maybe) != Guarding::No)
}

/// Tries each guard of a route. `reply` is the answer to a plain request for `path`.
pub async fn check(site: &Site<'_>, route: &Route, path: &str, reply: &Reply) -> Vec<Promise> {
    let mut promises = Vec::new();
    let mut refused_by = None;
    for guard in promised(site.spec, route) {
        let name = &guard.name;
        if let Some(earlier) = &refused_by {
            promises.push(Unchecked.because(format!("{name}, as {earlier} refuses first")));
            continue;
        }
        let promise = match guard.field {
            None | Some(PolicyField::RateLimit | PolicyField::Cors | PolicyField::MaxBodySize) => {
                Unchecked.because(format!("{name}, as it is not known whom it should refuse"))
            }
            Some(PolicyField::AllowFrom) => check_allow_from(site, route, path, reply).await,
            Some(PolicyField::BasicAuth | PolicyField::ForwardAuth) => {
                check_login(site, route, path, reply, &guard).await
            }
        };
        if promise.state == Kept {
            refused_by = Some(guard.name);
        }
        promises.push(promise);
    }
    promises
}

async fn check_login(
    site: &Site<'_>,
    route: &Route,
    path: &str,
    reply: &Reply,
    guard: &PromisedGuard,
) -> Promise {
    let name = &guard.name;
    let may_redirect = guard.field == Some(PolicyField::ForwardAuth);
    let status = reply.status;
    match status {
        _ if reply.got_through(route) => Broken.because(format!(
            "{name} lets in a stranger with no credentials ({status})"
        )),
        300..=399 if !may_redirect => {
            Unchecked.because(format!("{name}, as a redirect comes first ({status})"))
        }
        300..=399 | 401 | 403 => match site.get(path, &[WRONG_LOGIN]).await {
            Ok(second) if second.got_through(route) => {
                Broken.because(format!("{name} lets in a stranger with a wrong password"))
            }
            Ok(_) => Kept.because(format!("{name} refuses a stranger ({status})")),
            Err(why) => Unchecked.because(format!("{name} with a wrong password: {why}")),
        },
        _ => Unchecked.because(format!("{name}, as the answer is {status}")),
    }
}

async fn check_allow_from(site: &Site<'_>, route: &Route, path: &str, reply: &Reply) -> Promise {
    let ranges = allowed_ranges(route);
    // A 401 shows that the list let this machine in only where the proxy asks for the login after it.
    if reply.got_through(route) || (reply.status == 401 && !is_login_first(site, path)) {
        return judge_admission(&ranges, reply);
    }
    match reply.status {
        403 => check_forged_address(site, route, path, &ranges).await,
        401 => Unchecked.because("allowFrom, as this proxy asks for the login first"),
        status => Unchecked.because(format!("allowFrom, as the answer is {status}")),
    }
}

fn allowed_ranges(route: &Route) -> Vec<IpNet> {
    match &route.policy.allow_from {
        Some(list) => list
            .0
            .iter()
            .filter_map(|range| range.parse().ok())
            .collect(),
        None => Vec::new(),
    }
}

/// Says whether the list was wrong to let this machine in.
fn judge_admission(ranges: &[IpNet], reply: &Reply) -> Promise {
    let Reply {
        status, from, to, ..
    } = reply;
    if ranges.iter().any(|range| range.contains(from)) {
        return Unchecked.because(format!(
            "allowFrom, as this machine ({from}) is in the list; run this from one that is not"
        ));
    }
    // Between a private network and a public proxy there is a NAT, whose address may well be in the list.
    let is_behind_nat = is_private(from) && !is_private(to);
    if is_behind_nat && ranges.iter().any(|range| !is_private(&range.addr())) {
        return Unchecked.because(
            "allowFrom, which let this machine in; the proxy sees a public address that is not known here",
        );
    }
    Broken.because(format!(
        "allowFrom lets in {from}, which is not in the list ({status}); if the guard is there, the proxy sees \
         another address"
    ))
}

/// Asks again after a refusal, with headers that claim an address in the list.
async fn check_forged_address(
    site: &Site<'_>,
    route: &Route,
    path: &str,
    ranges: &[IpNet],
) -> Promise {
    let allowed = match ranges.first().and_then(|range| range.hosts().next()) {
        Some(address) => address.to_string(),
        None => String::new(),
    };
    match site.get(path, &[("x-forwarded-for", &allowed), ("x-real-ip", &allowed)]).await {
        Ok(reply) if reply.got_through(route) || reply.status == 401 => Broken.because(
            "allowFrom lets in a stranger who forges X-Forwarded-For; make the proxy trust that only from its load \
             balancer",
        ),
        Ok(_) => Kept.because("allowFrom refuses this machine, even with a forged X-Forwarded-For (403)"),
        Err(why) => Unchecked.because(format!("allowFrom with a forged X-Forwarded-For: {why}")),
    }
}

/// Whether the proxy may ask for the login before it applies the list. It may wherever the objects cannot be read.
fn is_login_first(site: &Site, path: &str) -> bool {
    let findings = site.predict(path);
    let Some(finding) = findings.first() else {
        return true;
    };
    has_guard_before_list(finding)
        || finding
            .on_other_controller
            .as_deref()
            .is_some_and(has_guard_before_list)
}

fn has_guard_before_list(finding: &RequestTrace) -> bool {
    let position = finding
        .guards
        .iter()
        .position(|guard| guard == PolicyField::AllowFrom.name());
    matches!(position, Some(1..))
}

fn is_private(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_loopback(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_loopback(),
    }
}
