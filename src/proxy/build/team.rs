//! What a team's routes need besides: a way to the gateway's namespace, and a note of what they were granted.

use super::output::{Output, unsupported};
use crate::api::gateway::ReferenceGrantSpec;
use crate::api::{IngressBackend, Kind, Object, Port, ServicePort, ServiceSpec, ServiceType, Spec};
use crate::model::{Obstacle, Problem, Route, SpecUses, Team, Use, Uses, WantedObject};
use crate::proxy::registry::profiles;
use crate::resolve::{OnClass, Resolved};
use crate::served::ExternalNames;

/// Refuses a route that cannot get to the gateway, or would get more than its own mount, as an Ingress.
pub fn check_ingress(route: &Route, class: &OnClass, resolved: &Resolved) -> Result<(), Problem> {
    let (Some(team), Some(for_team)) = (&resolved.spec.team, &resolved.team) else {
        return Ok(());
    };
    let bypasses_gateway = route.backend != team.stand_in;
    if bypasses_gateway {
        if !route.mount.is_root() && !class.context.has_path_type {
            return Err(unsupported(route, Obstacle::TeamNeedsPathType));
        }
        return Ok(());
    }
    match class.proxy.features.external_names {
        ExternalNames::Refused(why) => {
            let namespace = team.gateway.namespace().to_string();
            Err(unsupported(
                route,
                Obstacle::ExternalNameRefused { namespace, why },
            ))
        }
        ExternalNames::Served | ExternalNames::NeedFlag(_) => match &for_team.port {
            Ok(_) => Ok(()),
            Err(problem) => Err(problem.clone()),
        },
    }
}

/// Refuses a route that cannot get to the gateway as a rule of an HTTPRoute, for want of a ReferenceGrant.
pub fn check_rule(route: &Route, resolved: &Resolved) -> Result<(), Problem> {
    if route.target.is_some()
        && let Some(for_team) = &resolved.team
        && let Some(why) = &for_team.no_reference_grants
    {
        return Err(unsupported(
            route,
            Obstacle::ReferenceGrantsUnavailable { why: why.clone() },
        ));
    }
    Ok(())
}

/// Notes in each route's record what it uses, and adds the Service and the ReferenceGrant through which the routes get
/// to the gateway. The routes' objects have to be in `out` already.
pub fn add(out: &mut Output) {
    let spec = out.spec;
    let (Some(team), Some(for_team)) = (&spec.team, &out.resolved.team) else {
        return;
    };
    let uses = team.list_uses(spec, profiles());
    let mut needs_stand_in = false;
    let mut needs_reference_grant = false;
    for wanted in &mut out.wanted.objects {
        if wanted.object.kind.is_route() {
            needs_stand_in |= names_stand_in(&wanted.object, team);
            needs_reference_grant |= names_another_namespace(&wanted.object);
            wanted.record.uses = Some(uses_of(wanted, &uses, team));
        }
    }
    if needs_stand_in && let Ok(port) = for_team.port {
        out.wanted
            .add(spec.object(Kind::Service, &team.stand_in.service, stand_in(team, port)));
    }
    if needs_reference_grant {
        out.wanted.add(reference_grant(team, spec.key.namespace()));
    }
}

/// Whether an object is an Ingress that leads to the Service that stands for the gateway.
fn names_stand_in(object: &Object, team: &Team) -> bool {
    let Some(ingress) = object.ingress() else {
        return false;
    };
    let mut paths = ingress.rules.iter().flat_map(|rule| &rule.paths);
    paths.any(|path| matches!(&path.backend, IngressBackend::Service(backend) if *backend == team.stand_in))
}

/// Whether an object is an HTTPRoute with a back end in another namespace, which can only be the gateway.
fn names_another_namespace(object: &Object) -> bool {
    let Some(http_route) = object.http_route() else {
        return false;
    };
    let mut backends = http_route.rules.iter().flat_map(|rule| &rule.backend_refs);
    backends.any(|backend| backend.namespace.is_some())
}

/// The part of what the spec uses that one Ingress or HTTPRoute does.
fn uses_of(wanted: &WantedObject, spec_uses: &SpecUses, team: &Team) -> Uses {
    let mut uses = Uses {
        whole_hosts: spec_uses.field_for_whole_hosts.is_some(),
        ..Uses::default()
    };
    for (_, used) in &spec_uses.everywhere {
        uses.everywhere.push(used.clone());
    }
    if names_stand_in(&wanted.object, team) {
        let service = team.stand_in.service.clone();
        uses.everywhere
            .push(Use::StandIn(service, team.gateway_host.clone()));
    }
    let record = &wanted.record;
    for (route, route_uses) in &spec_uses.routes {
        if route.redirects == record.redirects && record.mounts.contains(&route.mount) {
            for (_, used) in route_uses {
                uses.at.push((route.mount.clone(), used.clone()));
            }
        }
    }
    uses
}

/// The ReferenceGrant that lets the HTTPRoutes in a team's namespace name the gateway's Service.
fn reference_grant(team: &Team, namespace: &str) -> Object {
    let key = Team::reference_grant(&team.gateway, namespace);
    let spec = ReferenceGrantSpec::for_service(team.gateway.name(), namespace);
    Object::new(Kind::ReferenceGrant, key, Spec::ReferenceGrant(spec))
}

/// The ExternalName Service that stands for the gateway in a team's namespace.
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
