//! The spec's routes as Gateway API HTTPRoutes, with their policies and redirects.

use super::output::Output;
use super::packing::{self, PackedRoute, Packing};
use super::spelt_routes::SpeltRoutes;
use super::{attachment, timeouts};
use crate::api::{Kind, Object};
use crate::model::{Obstacle, Problem, Route, ValidSpec, Warning};
use crate::proxy::guards::{self, RouteDestination};
use crate::proxy::proxy_trait::Proxy;
use crate::proxy::registry::proxy_of;
use crate::proxy::rewrite_checks;
use crate::resolve::OnGateways;
use crate::served::Profile;

/// Adds the HTTPRoutes and what they need, or reports why there are none.
pub fn add(gateways: &OnGateways, out: &mut Output) {
    if let Err(obstacle) = check_annotations(gateways, out) {
        out.cannot_make(
            Kind::HttpRoute,
            Problem::unsupported("spec.parentRefs", obstacle),
        );
        return;
    }
    let attachment = &gateways.attachment;
    let routes = SpeltRoutes::forwarding(gateways, out);
    let served: Vec<_> = routes.served.iter().map(|spelt| spelt.route).collect();
    if served.is_empty() {
        out.report.cannot_attach |= !attachment.flaws.is_empty();
        return;
    }
    if attachment.flaws.is_empty() {
        out.set_url(&served, attachment::scheme(attachment), attachment.port);
    }
    if !attachment::prepare(attachment, out) {
        return;
    }
    for warning in &attachment.warnings {
        out.report.warn(warning.clone());
    }

    let mut packing = Packing {
        spec: out.spec,
        own: out.resolved.own,
        ranks_low: has_to_rank_low(gateways, out.spec),
        priority: gateways
            .known_proxies()
            .find_map(|proxy| proxy.matching.priority),
        has_policy: true,
        retired: Vec::new(),
    };
    if packing.ranks_low && may_outrank_named_hosts(&served, out.spec) {
        out.report.warn(Warning::WildcardOutranksHosts);
    }
    if let Err(problem) = add_forwarding(&routes, &mut packing, gateways, out) {
        out.report.url = None;
        out.cannot_make(Kind::HttpRoute, problem);
        return;
    }
    packing.has_policy = false;
    add_redirects(&routes, &packing, gateways, out);
}

/// Refuses a spec whose annotations have a rewrite or a guard that one of the Gateways would not apply.
fn check_annotations(gateways: &OnGateways, out: &mut Output) -> Result<(), Obstacle> {
    for proxy in &gateways.proxies {
        let proxy = proxy.as_deref().unwrap_or(&Profile::GATEWAY);
        rewrite_checks::check_for_gateway(out.spec, proxy)?;
        guards::check(
            &RouteDestination::on_gateway(out.resolved, proxy),
            out.report,
        )?;
    }
    Ok(())
}

/// Whether the spec has a wildcard host, on a Gateway that ranks paths before hosts.
fn has_to_rank_low(gateways: &OnGateways, spec: &ValidSpec) -> bool {
    gateways
        .known_proxies()
        .any(|proxy| proxy.matching.ranks_paths_before_hosts)
        && spec.hosts().any(|host| host.is_wildcard() || host.is_any())
}

/// Ranking low is sure to work only for the plain root of one host.
fn may_outrank_named_hosts(served: &[&Route], spec: &ValidSpec) -> bool {
    !spec.aliases.is_empty()
        || served
            .iter()
            .any(|route| !route.mount.is_root() || route.has_conditions())
}

/// Adds the HTTPRoutes that lead to back ends, each followed by the policies that attach to it.
fn add_forwarding(
    routes: &SpeltRoutes,
    packing: &mut Packing,
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<(), Problem> {
    let proxies = distinct_proxies(gateways);
    for mut packed in pack_forwarding(routes, packing, &proxies, gateways, out)? {
        let mut policies = Vec::new();
        for proxy in &proxies {
            policies.extend(proxy.attach_policies(&mut packed, gateways, out));
        }
        let (http_route, _) = packed;
        out.wanted.objects.push(http_route);
        for policy in policies {
            out.wanted.add(policy);
        }
    }
    Ok(())
}

fn distinct_proxies(gateways: &OnGateways) -> Vec<&'static dyn Proxy> {
    let mut proxies: Vec<_> = gateways.known_proxies().map(proxy_of).collect();
    proxies.sort_by_key(|proxy| proxy.profile().name);
    proxies.dedup_by_key(|proxy| proxy.profile().name);
    proxies
}

/// Packs the routes. A proxy may then say that some HTTPRoutes have to be replaced instead of changed, so their names
/// are retired and the routes are packed again, until none does.
fn pack_forwarding(
    routes: &SpeltRoutes,
    packing: &mut Packing,
    proxies: &[&dyn Proxy],
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Vec<PackedRoute>, Problem> {
    loop {
        let mut packed = packing.pack(
            packing::FORWARDING,
            &gateways.attachment.serving,
            routes.clone(),
        )?;
        for (http_route, _) in &mut packed {
            if let Some(old) = Object::find(
                out.resolved.own,
                Kind::HttpRoute,
                http_route.object.key.name(),
            ) {
                timeouts::leave_out_if_dropped(old, http_route, out.report);
            }
        }
        let mut to_replace = Vec::new();
        for proxy in proxies {
            to_replace.extend(proxy.routes_to_replace(&packed, out.resolved));
        }
        if to_replace.is_empty() {
            return Ok(packed);
        }
        packing.retired.extend(to_replace);
    }
}

/// Adds the HTTPRoutes that redirect to HTTPS, and those that redirect the hosts in `redirectFrom`.
fn add_redirects(routes: &SpeltRoutes, packing: &Packing, gateways: &OnGateways, out: &mut Output) {
    let mut outcomes = Vec::new();
    let plain_listeners = &gateways.attachment.redirecting;
    if !plain_listeners.is_empty() {
        let to_https = routes.redirecting_to_https(gateways.attachment.port);
        outcomes.push(packing.pack(packing::TO_HTTPS, plain_listeners, to_https));
    }
    if let Some(attachment) = &gateways.redirect_attachment {
        let to_domain = SpeltRoutes::redirecting_to_domain(gateways, attachment, out);
        if attachment::prepare(attachment, out) {
            let parents = [&attachment.serving[..], &attachment.redirecting].concat();
            outcomes.push(packing.pack(packing::TO_DOMAIN, &parents, to_domain));
        }
    }
    for outcome in outcomes {
        match outcome {
            Ok(packed) => out
                .wanted
                .objects
                .extend(packed.into_iter().map(|(http_route, _)| http_route)),
            Err(problem) => out.cannot_make(Kind::HttpRoute, problem),
        }
    }
}
