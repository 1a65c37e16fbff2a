//! The promise that each guard refuses a stranger: a caller with no credentials, a wrong password or a forged address.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Verdict::{Broken, Kept, Unchecked};
use super::client::Reply;
use super::route::got_through;
use super::{Line, Site};
use crate::cli::explain::Finding;
use crate::model::{Route, ValidSpec};
use crate::policy::{Field, Guarding};
use crate::proxy::profiles;
use crate::served::{Purpose, Request, guards};

/// `ingress-operator-verify:not-a-password`.
const WRONG_LOGIN: (&str, &str) = (
    "authorization",
    "Basic aW5ncmVzcy1vcGVyYXRvci12ZXJpZnk6bm90LWEtcGFzc3dvcmQ=",
);

/// Each guard's name, and its kind if it is one that can be tried.
pub fn asked(spec: &ValidSpec, route: &Route) -> Vec<(String, Option<Field>)> {
    let of_policy = route
        .policy
        .guards()
        .into_iter()
        .map(|field| (field.name().into(), Some(field)));
    let of_annotations = spec.annotations.iter().filter_map(|(key, value)| {
        match profiles().purposes(key).find(|purpose| {
            guards::with_purpose(*purpose, value, Guarding::Maybe) != Guarding::No
        })? {
            Purpose::Policy(field) if field.is_login() => Some((key.clone(), Some(field))),
            _ => Some((key.clone(), None)),
        }
    });
    of_policy.chain(of_annotations).collect()
}

/// `reply` is the answer to a plain request for `path`.
pub async fn check(site: &Site<'_>, route: &Route, path: &str, reply: &Reply) -> Vec<Line> {
    let (mut lines, mut refused_by) = (Vec::new(), None);
    for (name, field) in asked(site.spec, route) {
        let line = match (field, &refused_by) {
            (_, Some(earlier)) => Unchecked.because(format!("{name}, as {earlier} refuses first")),
            (None | Some(Field::RateLimit | Field::Cors | Field::MaxBodySize), _) => {
                Unchecked.because(format!("{name}, as it is not known whom it should refuse"))
            }
            (Some(Field::AllowFrom), _) => allow_from(site, route, path, reply).await,
            (Some(login_kind @ (Field::BasicAuth | Field::ForwardAuth)), _) => {
                login(
                    site,
                    route,
                    path,
                    reply,
                    &name,
                    login_kind == Field::ForwardAuth,
                )
                .await
            }
        };
        refused_by = refused_by.or((line.0 == Kept).then_some(name));
        lines.push(line);
    }
    lines
}

async fn login(
    site: &Site<'_>,
    route: &Route,
    path: &str,
    reply: &Reply,
    name: &str,
    may_redirect: bool,
) -> Line {
    let status = reply.status;
    match status {
        _ if got_through(route, reply) => Broken.because(format!(
            "{name} lets in a stranger with no credentials ({status})"
        )),
        300..=399 if !may_redirect => {
            Unchecked.because(format!("{name}, as a redirect comes first ({status})"))
        }
        300..=399 | 401 | 403 => match site.get(path, &[WRONG_LOGIN]).await {
            Ok(second) if got_through(route, &second) => {
                Broken.because(format!("{name} lets in a stranger with a wrong password"))
            }
            Ok(_) => Kept.because(format!("{name} refuses a stranger ({status})")),
            Err(why) => Unchecked.because(format!("{name} with a wrong password: {why}")),
        },
        _ => Unchecked.because(format!("{name}, as the answer is {status}")),
    }
}

async fn allow_from(site: &Site<'_>, route: &Route, path: &str, reply: &Reply) -> Line {
    let ranges = route
        .policy
        .allow_from
        .iter()
        .flat_map(|list| &list.0)
        .filter_map(|range| range.parse::<IpNet>().ok());
    let (
        ranges,
        Reply {
            status, from, to, ..
        },
    ) = (Vec::from_iter(ranges), reply);
    // Between a private network and a public proxy there is a NAT, whose address may well be in the list.
    let is_hidden = is_private(from)
        && !is_private(to)
        && ranges.iter().any(|range| !is_private(&range.addr()));
    // A 401 shows that the list let this machine in only where the proxy asks for the login after it.
    let is_login_later = !is_login_first(site, path);
    let has_passed_list =
        |reply: &Reply| got_through(route, reply) || (reply.status == 401 && is_login_later);
    let is_past = has_passed_list(reply);
    match status {
        403 if !is_past => {
            let allowed = ranges.first().and_then(|range| range.hosts().next()).map(|ip| ip.to_string()).unwrap_or_default();
            match site.get(path, &[("x-forwarded-for", &allowed), ("x-real-ip", &allowed)]).await {
                Ok(second) if got_through(route, &second) || second.status == 401 => Broken.because(
                    "allowFrom lets in a stranger who forges X-Forwarded-For; make the proxy trust that only from its load balancer",
                ),
                Ok(_) => Kept.because("allowFrom refuses this machine, even with a forged X-Forwarded-For (403)"),
                Err(why) => Unchecked.because(format!("allowFrom with a forged X-Forwarded-For: {why}")),
            }
        }
        401 if !is_past => Unchecked.because("allowFrom, as this proxy asks for the login first"),
        _ if !is_past => Unchecked.because(format!("allowFrom, as the answer is {status}")),
        _ if ranges.iter().any(|range| range.contains(from)) => {
            Unchecked.because(format!("allowFrom, as this machine ({from}) is in the list; run this from one that is not"))
        }
        _ if is_hidden => Unchecked.because("allowFrom, which let this machine in; the proxy sees a public address that is not known here"),
        _ => Broken.because(format!(
            "allowFrom lets in {from}, which is not in the list ({status}); if the guard is there, the proxy sees another address"
        )),
    }
}

/// Where the objects cannot be read, the order is not known, and the login may be first.
fn is_login_first(site: &Site, path: &str) -> bool {
    let findings = (site.known.predict)(&Request::get(site.address.is_https, &site.name(), path));
    let Some(finding) = findings.first() else {
        return true;
    };
    let has_login_first = |finding: &Finding| {
        let list = finding
            .guards
            .iter()
            .position(|guard| guard == Field::AllowFrom.name());
        list.is_some_and(|position| position > 0)
    };
    has_login_first(finding)
        || finding
            .on_other_controller
            .as_deref()
            .is_some_and(has_login_first)
}

fn is_private(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_private() || address.is_loopback(),
        IpAddr::V6(address) => address.is_unique_local() || address.is_loopback(),
    }
}
