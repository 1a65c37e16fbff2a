//! The Services that routes lead to.

use std::collections::BTreeSet;

use crate::api::{Key, Kind, Port};
use crate::cluster::View;
use crate::model::{NumberNeededBy, Problem, Team, ValidSpec};
use crate::served::Lookup;

/// A problem for each pair of a Service and a port that the routes lead to, and that does not exist. A Service that
/// cannot be read is taken to be right. These problems hold no write back, since a function may be deployed later.
pub fn service_problems(spec: &ValidSpec, view: &View) -> Vec<Problem> {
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

/// The number of the OpenFaaS gateway's port, for a team's stand-in: the ExternalName Service by which Ingresses in the
/// team's namespace reach the gateway in another. An error says why the stand-in cannot be written.
pub fn stand_in_port(team: &Team, view: &View) -> Result<i32, Problem> {
    let namespace = view.key.namespace();
    // The stand-in is itself a Service in this namespace, so it cannot be kept right where Services cannot be read.
    if let Some(why) = view.cannot_read(Kind::Service, namespace)
        && view.namespaces().is_watched(namespace)
    {
        return Err(Problem::StandInUnreadable { why });
    }
    port_number(
        NumberNeededBy::StandIn,
        &team.gateway,
        &team.stand_in.port,
        view,
    )
}

/// The number of a port that may be given by name. Neither an HTTPRoute nor a stand-in can name a port.
///
/// A number is given back as it is. [`service_problems`] checks that the Service has it.
pub fn port_number(
    needed_by: NumberNeededBy,
    service: &Key,
    port: &Port,
    view: &View,
) -> Result<i32, Problem> {
    match port {
        Port::Number(number) => Ok(*number),
        Port::Name(name) => match look_up_port(service, port, view)? {
            Some(number) => Ok(number),
            None => Err(Problem::PortNumberUnknown {
                needed_by,
                port: name.clone(),
            }),
        },
    }
}

/// The number that a Service lists for a port, such as 8080 for `http`. It is an error only if the Service or the port
/// is sure to be missing. Gives `None` where nothing can be said: the Service cannot be read, or is an ExternalName
/// Service, which passes on any numbered port without listing it.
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
