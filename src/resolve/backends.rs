//! The Services that routes lead to.

use std::collections::BTreeSet;

use crate::api::{Key, Kind, Port, ServicePort};
use crate::cluster::{Lookup, View};
use crate::model::{Problem, Reason, Team, ValidSpec};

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
        return Err(Reason::WriteFailed.because(format!(
            "an Ingress gets to the gateway through a Service in its own namespace, but {why}"
        )));
    }
    number_for("an ExternalName Service", gateway, &stand_in.port, view)
}

/// For something that cannot name a port.
pub fn number_for(what: &str, key: &Key, port: &Port, view: &View) -> Result<i32, Problem> {
    match port {
        Port::Number(number) => Ok(*number),
        Port::Name(name) => port_number(key, port, view)?.ok_or_else(|| {
            let cause = format!("{what} needs the number of port {name}, and Services cannot be read; give the number");
            Reason::Unsupported.because(cause)
        }),
    }
}

/// The number of a back end's port, where its Service can be seen and lists it.
fn port_number(key: &Key, port: &Port, view: &View) -> Result<Option<i32>, Problem> {
    let refuse =
        |cause: String| Err(Reason::BackendNotFound.because(format!("Service {key} {cause}")));
    let found = match view.get(Kind::Service, key) {
        Lookup::Found(found) => found,
        Lookup::Unknown(_) => return Ok(None),
        Lookup::Missing => return refuse("does not exist; create it, or correct its name".into()),
    };
    let Some(service) = found.service() else {
        return Ok(None);
    };
    let listed = service.ports.iter().find(|listed| match port {
        Port::Number(number) => listed.port == *number,
        Port::Name(name) => listed.name.as_ref() == Some(name),
    });
    match listed {
        Some(listed) => Ok(Some(listed.port)),
        None if service.is_external_name() && matches!(port, Port::Number(_)) => Ok(None),
        None => {
            let describe = |ServicePort { name, port, .. }: &ServicePort| match name {
                Some(name) => format!("{port} ({name})"),
                None => port.to_string(),
            };
            let has = service
                .ports
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join(", ");
            refuse(format!("has no port {port}; add it, or use one of: {has}"))
        }
    }
}
