//! The Services that routes lead to.

use std::collections::BTreeSet;

use crate::api::{Key, Kind, Port};
use crate::cluster::View;
use crate::model::{Problem, Team, ValidSpec};
use crate::served::Lookup;

/// A problem for each of the routes' Services that is missing, or lacks the port.
pub fn missing(spec: &ValidSpec, view: &View) -> Vec<Problem> {
    let mut backends = BTreeSet::new();
    for route in spec.destinations() {
        backends.insert((spec.service_of(route), &route.backend.port));
    }
    let mut problems = Vec::new();
    for (service, port) in backends {
        if let Err(problem) = look_up_port(&service, port, view) {
            problems.push(problem);
        }
    }
    problems
}

/// The number of the gateway's port, for the Service that stands for it in a team's namespace.
pub fn stand_in_port(team: &Team, view: &View) -> Result<i32, Problem> {
    let namespace = view.key.namespace();
    if let Some(why) = view.cannot_read(Kind::Service, namespace)
        && view.namespaces().is_watched(namespace)
    {
        return Err(Problem::StandInUnreadable { why });
    }
    port_number(None, &team.gateway, &team.stand_in.port, view)
}

/// The number of a port that may be given by name. Neither an HTTPRoute nor a team's Service can name a port.
///
/// `route` is the field to blame for a failure, where the number is for an HTTPRoute.
pub fn port_number(
    route: Option<String>,
    service: &Key,
    port: &Port,
    view: &View,
) -> Result<i32, Problem> {
    match port {
        Port::Number(number) => Ok(*number),
        Port::Name(name) => match look_up_port(service, port, view)? {
            Some(number) => Ok(number),
            None => Err(Problem::PortNumberUnknown {
                route,
                port: name.clone(),
            }),
        },
    }
}

/// The number that a Service lists for a port. Gives `None` if the Service cannot be seen, or need not list the port.
fn look_up_port(service: &Key, port: &Port, view: &View) -> Result<Option<i32>, Problem> {
    let object = match view.get(Kind::Service, service) {
        Lookup::Found(object) => object,
        Lookup::Unknown(_) => return Ok(None),
        Lookup::Missing => {
            return Err(Problem::NoService {
                service: service.clone(),
            });
        }
    };
    let Some(spec) = object.service() else {
        return Ok(None);
    };
    match spec.port(port) {
        Some(listed) => Ok(Some(listed.port)),
        None if spec.is_external_name() && matches!(port, Port::Number(_)) => Ok(None),
        None => Err(Problem::NoPort {
            service: service.clone(),
            port: port.clone(),
            ports: spec.ports.clone(),
        }),
    }
}
