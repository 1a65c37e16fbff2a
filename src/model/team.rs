//! A team is a namespace that publishes through a gateway in another. This is how it gets there, and what it needs a
//! grant for.

use serde::{Deserialize, Serialize};

use super::{Mount, Route, Settings};
use crate::api::{Backend, Key};
use crate::values::derived_name;

#[derive(Clone, Debug)]
pub struct Team {
    /// The gateway's Service.
    pub gateway: Key,
    /// Its name in the cluster's DNS.
    pub gateway_host: String,
    /// An Ingress cannot name a Service in another namespace. This one, of type ExternalName, stands for the gateway.
    pub stand_in: Backend,
}

/// Something that a team's routes use, apart from their hosts and mounts. This is stored in records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Use {
    /// A function, as the gateway's paths name it: `NAME.NAMESPACE`.
    Function(String),
    /// A Service in the team's namespace, with `bypassGateway`.
    Service(String),
    /// The Service that stands for the gateway, and the host that it has to lead to.
    StandIn(String, String),
    /// A path of the gateway's that is not a function's.
    GatewayPath(String),
    Annotation(String),
    /// All under this host and mount. On some Gateways, a match on a method or a header takes requests from longer paths.
    AllUnder(String, Mount),
    OwnRewrite,
}

/// All that one of a team's objects was written with, so that it can be held against the grants whatever the spec says
/// by then. This is stored in records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Uses {
    /// It has a say over its hosts, and not only over its mounts on them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole_hosts: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub everywhere: Vec<Use>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<(Mount, Use)>,
}

/// What a spec uses, each with the field that asks for it.
pub struct SpecUses<'a> {
    pub whole_hosts: Option<&'a str>,
    pub everywhere: Vec<(&'static str, Use)>,
    pub routes: Vec<(&'a Route, Vec<(String, Use)>)>,
}

impl Team {
    /// `None` unless the FunctionIngress is in a team's namespace.
    pub fn of(function_ingress: &Key, settings: &Settings) -> Option<Self> {
        let namespace = settings
            .gateway_namespace
            .as_ref()
            .filter(|own| *own != function_ingress.namespace())?;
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
        gateway.sibling(&derived_name(
            &format!("{}-from-{from}", gateway.name()),
            &[from],
        ))
    }
}
