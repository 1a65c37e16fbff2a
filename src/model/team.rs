//! A team is a namespace that publishes through a gateway in another. This is how its routes get to that gateway.

use super::Settings;
use crate::api::{Backend, Key};
use crate::values::derived_name;

/// The way from a team's FunctionIngress to the gateway.
#[derive(Clone, Debug)]
pub struct Team {
    /// The gateway's Service.
    pub gateway: Key,
    /// The name of the gateway's Service in the cluster's DNS.
    pub gateway_host: String,
    /// An Ingress cannot name a Service in another namespace. This one, of type ExternalName, stands for the gateway.
    pub stand_in: Backend,
}

impl Team {
    /// Gives `None` unless the FunctionIngress is in a team's namespace.
    pub fn of(function_ingress: &Key, settings: &Settings) -> Option<Self> {
        let namespace = settings.gateway_namespace.as_ref()?;
        if namespace == function_ingress.namespace() {
            return None;
        }
        let Backend { service, port } = settings.gateway.clone();
        let gateway_host = format!("{service}.{namespace}.svc.{}", settings.cluster_domain);
        // A Service's name has to start with a letter.
        let stem = format!("gateway-{}", function_ingress.name());
        let name = derived_name(
            &stem,
            &[
                function_ingress.namespace(),
                &gateway_host,
                &port.to_string(),
            ],
        );
        Some(Self {
            gateway: Key::new(namespace, &service),
            gateway_host,
            stand_in: Backend {
                service: name,
                port,
            },
        })
    }

    /// The ReferenceGrant that lets the HTTPRoutes in a namespace name the gateway's Service.
    pub fn reference_grant(gateway: &Key, from: &str) -> Key {
        let stem = format!("{}-from-{from}", gateway.name());
        gateway.sibling(&derived_name(&stem, &[from]))
    }
}
