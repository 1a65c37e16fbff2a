//! What a team's routes need besides: a way to the gateway's namespace, and a note of what they were granted.

use std::collections::BTreeSet;

use super::Output;
use crate::api::gateway::ReferenceGrantSpec;
use crate::api::{IngressBackend, Kind, Object, Port, ServicePort, ServiceSpec, ServiceType, Spec};
use crate::model::{Obstacle, Problem, Route, SpecUses, Team, Use, Uses, WantedObject};
use crate::proxy::profiles;
use crate::resolve::Resolved;
use crate::served::{ExternalNames, Profile};

/// Refuses a route that cannot get to the gateway, or would get more than its own mount, as an Ingress.
pub fn check_ingress(
    route: &Route,
    proxy: &Profile,
    has_path_type: bool,
    resolved: &Resolved,
) -> Result<(), Problem> {
    let Some((team, found)) = resolved.spec.team.as_ref().zip(resolved.team.as_ref()) else {
        return Ok(());
    };
    let refuse = |cause: Obstacle| Err(super::unsupported(route, cause));
    match proxy.features.external_names {
        _ if route.backend != team.stand_in && !route.mount.is_root() && !has_path_type => {
            refuse(Obstacle::TeamNeedsPathType)
        }
        _ if route.backend != team.stand_in => Ok(()),
        ExternalNames::Refused(why) => refuse(Obstacle::ExternalNameRefused {
            namespace: team.gateway.namespace().to_string(),
            why,
        }),
        ExternalNames::Served | ExternalNames::NeedFlag(_) => found.port.clone().map(drop),
    }
}

/// The same as a rule of an HTTPRoute.
pub fn check_rule(route: &Route, resolved: &Resolved) -> Result<(), Problem> {
    match resolved
        .team
        .as_ref()
        .and_then(|found| found.no_reference_grants.as_ref())
        .filter(|_| route.target.is_some())
    {
        Some(why) => Err(super::unsupported(
            route,
            Obstacle::ReferenceGrantsUnavailable { why: why.clone() },
        )),
        None => Ok(()),
    }
}

/// It comes after the routes' objects.
pub fn add(out: &mut Output) {
    let spec = out.spec;
    let Some((team, found)) = spec.team.as_ref().zip(out.resolved.team.as_ref()) else {
        return;
    };
    let uses = team.uses(spec, profiles());
    let mut through_gateway = BTreeSet::new();
    for wanted in out
        .wanted
        .objects
        .iter_mut()
        .filter(|it| it.object.kind.is_route())
    {
        through_gateway.extend(names_gateway(&wanted.object, team).then_some(wanted.object.kind));
        wanted.record.uses = Some(uses_of(wanted, &uses, team));
    }
    if let (true, Ok(port)) = (through_gateway.contains(&Kind::Ingress), &found.port) {
        out.wanted
            .add(spec.object(Kind::Service, &team.stand_in.service, stand_in(team, *port)));
    }
    if through_gateway.contains(&Kind::HttpRoute) {
        let namespace = spec.key.namespace();
        let grant = Spec::ReferenceGrant(ReferenceGrantSpec::for_service(
            team.gateway.name(),
            namespace,
        ));
        out.wanted.add(Object::new(
            Kind::ReferenceGrant,
            Team::reference_grant(&team.gateway, namespace),
            grant,
        ));
    }
}

fn names_gateway(object: &Object, team: &Team) -> bool {
    let mut paths = object
        .ingress()
        .into_iter()
        .flat_map(|spec| &spec.rules)
        .flat_map(|rule| &rule.paths);
    let mut backends = object
        .http_route()
        .into_iter()
        .flat_map(|spec| &spec.rules)
        .flat_map(|it| &it.backend_refs);
    paths.any(|path| matches!(&path.backend, IngressBackend::Service(backend) if *backend == team.stand_in))
        || backends.any(|backend| backend.namespace.is_some())
}

fn uses_of(
    WantedObject { object, record, .. }: &WantedObject,
    uses: &SpecUses,
    team: &Team,
) -> Uses {
    let stand_in = Use::StandIn(team.stand_in.service.clone(), team.gateway_host.clone());
    let stand_in =
        (object.kind == Kind::Ingress && names_gateway(object, team)).then_some(stand_in);
    let is_here =
        |route: &Route| route.redirects == record.redirects && record.mounts.contains(&route.mount);
    let routes = uses.routes.iter().filter(|(route, _)| is_here(route));
    Uses {
        whole_hosts: uses.whole_hosts.is_some(),
        everywhere: uses
            .everywhere
            .iter()
            .map(|(_, used)| used.clone())
            .chain(stand_in)
            .collect(),
        at: routes
            .flat_map(|(route, all)| {
                all.iter()
                    .map(|(_, used)| (route.mount.clone(), used.clone()))
            })
            .collect(),
    }
}

fn stand_in(team: &Team, port: i32) -> Spec {
    let name = if let Port::Name(name) = &team.stand_in.port {
        name
    } else {
        "http"
    };
    Spec::Service(ServiceSpec {
        r#type: ServiceType::ExternalName,
        external_name: Some(team.gateway_host.clone()),
        selector: None,
        ports: vec![ServicePort {
            name: Some(name.into()),
            port,
            target_port: Some(Port::Number(port)),
            app_protocol: None,
        }],
    })
}
