//! From `parentRefs` to Gateways, and to their implementations.

use std::collections::BTreeMap;

use super::conflicts::Conflicts;
use super::{OnGateways, backends, gateway_policies, listeners, variants};
use crate::api::{Key, Kind, Object};
use crate::cluster::View;
use crate::model::{Parent, Problem, Report, UnknownGateway, ValidSpec};
use crate::served::{Lookup, Profile};

/// A parent, and what can be seen of it.
pub struct ResolvedParent<'a> {
    pub parent: &'a Parent,
    pub gateway: Option<Object>,
    /// An error says why no rewrite can be written for it.
    pub proxy: Result<&'static Profile, Problem>,
}

pub fn resolve<'a>(
    spec: &'a ValidSpec,
    view: &View,
    conflicts: &mut Conflicts<'a, '_>,
    report: &mut Report,
) -> Result<OnGateways<'a>, Problem> {
    report.class = report
        .class
        .take()
        .or_else(|| Some(spec.parents.first()?.gateway.to_string()));
    if let Some(why) = view.cannot_read(Kind::HttpRoute, spec.key.namespace()) {
        return Err(Problem::HttpRoutesUnavailable { why });
    }
    let parents: Vec<_> = spec
        .parents
        .iter()
        .map(|parent| find(parent, view))
        .collect();
    let statuses = parents
        .iter()
        .filter_map(|found| found.gateway.as_ref()?.reported());
    report
        .addresses
        .extend(statuses.flat_map(|status| status.addresses()).cloned());
    let mut ports = BTreeMap::new();
    for route in spec.destinations() {
        ports.entry(&route.backend).or_insert_with(|| {
            backends::number_for(
                Some(route.field()),
                &spec.service_of(route),
                &route.backend.port,
                view,
            )
        });
    }
    let known = Vec::from_iter(
        parents
            .iter()
            .filter_map(|found| found.proxy.as_ref().ok().copied()),
    );
    let attach = |route| listeners::attach(spec, &spec.hosts_of(route), &parents, view);
    let attachment = listeners::attach(spec, &Vec::from_iter(spec.hosts()), &parents, view);
    Ok(OnGateways {
        routes: conflicts.on_gateways(),
        ports,
        outranking: variants::outranking(spec, &known, view),
        gateway_service: variants::gateway_service(spec, view),

        redirect_attachment: spec.redirect_route.as_ref().map(attach),
        own_policies: gateway_policies::over_routes(spec, &parents, &attachment, view),
        attachment,
        proxies: parents.into_iter().map(|found| found.proxy).collect(),
        has_timeouts: view.capabilities().has_route_timeouts,
    })
}

fn find<'a>(parent: &'a Parent, view: &View) -> ResolvedParent<'a> {
    let key = &parent.gateway;
    let unknown = |cause| Problem::UnknownGateway {
        gateway: key.clone(),
        cause,
    };
    let without_gateway = |problem| ResolvedParent {
        parent,
        gateway: None,
        proxy: Err(problem),
    };
    let gateway = match view.get(Kind::Gateway, key) {
        Lookup::Found(gateway) => *gateway,
        Lookup::Missing => {
            return without_gateway(Problem::NoGateway {
                gateway: key.clone(),
            });
        }
        Lookup::Unknown(why) => return without_gateway(unknown(UnknownGateway::Unreadable(why))),
    };
    if let Some(why) = gateway.why_unreadable() {
        return without_gateway(unknown(UnknownGateway::Unreadable(why)));
    }
    ResolvedParent {
        parent,
        proxy: proxy_of(&gateway, view).map_err(unknown),
        gateway: Some(gateway),
    }
}

pub fn proxy_of(gateway: &Object, view: &View) -> Result<&'static Profile, UnknownGateway> {
    let name = gateway
        .gateway()
        .map_or("", |spec| &spec.gateway_class_name);
    let class = match view.get(Kind::GatewayClass, &Key::new("", name)) {
        Lookup::Found(class) => class,
        Lookup::Missing => return Err(UnknownGateway::NoClass(name.into())),
        Lookup::Unknown(why) => return Err(UnknownGateway::Unreadable(why)),
    };
    let controller = class.class_spec().map_or("", |spec| &spec.controller);
    let known = || view.profiles().of_kind(Kind::HttpRoute);
    view.profiles()
        .running_as(Kind::HttpRoute, controller)
        .ok_or_else(|| UnknownGateway::Controller {
            controller: controller.into(),
            known: known().map(|proxy| proxy.title).collect(),
        })
}
