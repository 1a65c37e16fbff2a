//! The Services that routes lead to.

use std::collections::BTreeSet;

use crate::api::{Key, Kind, Port};
use crate::cluster::View;
use crate::model::{Problem, Team, ValidSpec};
use crate::served::Lookup;

pub fn missing(spec: &ValidSpec, view: &View) -> Vec<Problem> {
    let backends: BTreeSet<_> = spec
        .destinations()
        .map(|route| (spec.service_of(route), &route.backend.port))
        .collect();
    backends
        .into_iter()
        .filter_map(|(key, port)| port_number(&key, port, view).err())
        .collect()
}

/// The number of the gateway's port, for the Service that stands for it in a team's namespace.
pub fn stand_in_port(
    Team {
        gateway, stand_in, ..
    }: &Team,
    view: &View,
) -> Result<i32, Problem> {
    if let Some(why) = view
        .cannot_read(Kind::Service, view.key.namespace())
        .filter(|_| view.namespaces().is_watched(view.key.namespace()))
    {
        return Err(Problem::StandInUnreadable { why });
    }
    number_for(None, gateway, &stand_in.port, view)
}

/// An HTTPRoute cannot name a port, and nor can a team's Service. `route` is the field of the former.
pub fn number_for(
    route: Option<String>,
    key: &Key,
    port: &Port,
    view: &View,
) -> Result<i32, Problem> {
    match port {
        Port::Number(number) => Ok(*number),
        Port::Name(name) => {
            port_number(key, port, view)?.ok_or_else(|| Problem::PortNumberUnknown {
                route,
                port: name.clone(),
            })
        }
    }
}

/// The number of a back end's port, where its Service can be seen and lists it.
fn port_number(key: &Key, port: &Port, view: &View) -> Result<Option<i32>, Problem> {
    let found = match view.get(Kind::Service, key) {
        Lookup::Found(found) => found,
        Lookup::Unknown(_) => return Ok(None),
        Lookup::Missing => {
            return Err(Problem::NoService {
                service: key.clone(),
            });
        }
    };
    let Some(service) = found.service() else {
        return Ok(None);
    };
    match service.port(port) {
        Some(listed) => Ok(Some(listed.port)),
        None if service.is_external_name() && matches!(port, Port::Number(_)) => Ok(None),
        None => Err(Problem::NoPort {
            service: key.clone(),
            port: port.clone(),
            ports: service.ports.clone(),
        }),
    }
}
