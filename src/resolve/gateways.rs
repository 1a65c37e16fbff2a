//! Everything that has to be looked up to serve a spec's routes as HTTPRoutes on the Gateways in `parentRefs`.

use std::collections::BTreeMap;

use super::conflicts::Conflicts;
use super::parent::ResolvedParent;
use super::resolved::OnGateways;
use super::{backends, gateway_policies, listeners, variants};
use crate::api::{Backend, Kind};
use crate::cluster::View;
use crate::model::{NumberNeededBy, Problem, Report, ValidSpec};

/// Finds the Gateways and their listeners, and places each route among the others there. An error means that no
/// HTTPRoute can be written.
pub fn resolve<'a>(
    spec: &'a ValidSpec,
    view: &View,
    conflicts: &mut Conflicts<'a, '_>,
    report: &mut Report,
) -> Result<OnGateways<'a>, Problem> {
    // The status shows the first Gateway in place of a class, unless the spec has an ingress class too.
    if report.class.is_none()
        && let Some(first) = spec.parents.first()
    {
        report.class = Some(first.gateway.to_string());
    }
    if let Some(why) = view.cannot_read(Kind::HttpRoute, spec.key.namespace()) {
        return Err(Problem::HttpRoutesUnavailable { why });
    }
    let mut parents = Vec::new();
    for parent in &spec.parents {
        parents.push(ResolvedParent::look_up(parent, view));
    }
    report_addresses(&parents, report);

    let known_proxies: Vec<_> = parents
        .iter()
        .filter_map(ResolvedParent::known_proxy)
        .collect();
    let attachment = listeners::attach(spec, &Vec::from_iter(spec.hosts()), &parents, view);
    // The hosts in `redirectFrom` have their own HTTPRoute, and may belong to other listeners than the spec's hosts.
    let mut redirect_attachment = None;
    if let Some(route) = &spec.redirect_route {
        redirect_attachment = Some(listeners::attach(
            spec,
            &spec.hosts_of(route),
            &parents,
            view,
        ));
    }
    Ok(OnGateways {
        routes: conflicts.on_gateways(),
        ports: port_numbers(spec, view),
        outranking: variants::outranking(spec, &known_proxies, view),
        gateway_service: variants::gateway_service(spec, view),
        redirect_attachment,
        gateways_policies: gateway_policies::over_routes(spec, &parents, &attachment, view),
        attachment,
        proxies: parents.into_iter().map(|parent| parent.proxy).collect(),
        has_timeouts: view.capabilities().has_route_timeouts,
    })
}

/// An HTTPRoute has no address of its own, so those of its Gateways are reported.
fn report_addresses(parents: &[ResolvedParent], report: &mut Report) {
    for parent in parents {
        if let Some(gateway) = &parent.gateway
            && let Some(status) = gateway.reported()
        {
            report.addresses.extend(status.addresses().cloned());
        }
    }
}

/// The number of each back end's port, since an HTTPRoute cannot give a port by a name such as `http`. Each back end
/// has its own result, so that one failure does not hold up the other routes. A failure names the first route that has
/// that back end.
fn port_numbers<'a>(
    spec: &'a ValidSpec,
    view: &View,
) -> BTreeMap<&'a Backend, Result<i32, Problem>> {
    let mut numbers = BTreeMap::new();
    for route in spec.destinations() {
        numbers.entry(&route.backend).or_insert_with(|| {
            let service = spec.service_of(route);
            let needed_by = NumberNeededBy::HttpRoute {
                field: route.field(),
            };
            backends::port_number(needed_by, &service, &route.backend.port, view)
        });
    }
    numbers
}
