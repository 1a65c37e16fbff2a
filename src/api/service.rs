//! Services, and references to their ports.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Labels;
use crate::values::{NameError, dns_label};

/// OpenFaaS gives each function a Service of its name, which selects this label with that name.
const FUNCTION_LABEL: &str = "faas_function";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub r#type: ServiceType,
    pub external_name: Option<String>,
    pub selector: Option<Labels>,
    pub ports: Vec<ServicePort>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ServiceType {
    ExternalName,
    #[default]
    #[serde(other, rename = "ClusterIP")]
    Other,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServicePort {
    pub name: Option<String>,
    pub port: i32,
    pub target_port: Option<Port>,
    pub app_protocol: Option<String>,
}

impl ServiceSpec {
    /// Whether the Service is only a DNS name. Such a Service need not list ports.
    pub fn is_external_name(&self) -> bool {
        self.r#type == ServiceType::ExternalName
    }

    /// Whether the Service leads to pods in its own namespace, and not to wherever its author says.
    pub fn selects_pods(&self) -> bool {
        !self.is_external_name() && self.selector.is_some()
    }

    /// Whether this is the Service that OpenFaaS made for the function `name`.
    pub fn is_for_function(&self, name: &str) -> bool {
        let Some(selector) = &self.selector else {
            return false;
        };
        selector
            .get(FUNCTION_LABEL)
            .is_some_and(|function| function == name)
    }

    /// The Service's port that has this number or this name.
    pub fn port(&self, port: &Port) -> Option<&ServicePort> {
        self.ports.iter().find(|listed| match port {
            Port::Number(number) => listed.port == *number,
            Port::Name(name) => listed.name.as_ref() == Some(name),
        })
    }

    /// Drops what none of the methods above asks about. A Service that is not a function's keeps its selector and its
    /// target ports, since the gateway's may have to be copied.
    pub fn keep_only_what_is_read(&mut self) {
        self.external_name = None;
        let Some(selector) = &mut self.selector else {
            return;
        };
        if selector.is_empty() {
            self.selector = None;
        } else if selector.contains_key(FUNCTION_LABEL) {
            selector.retain(|key, _| key == FUNCTION_LABEL);
            for port in &mut self.ports {
                port.target_port = None;
            }
        }
    }
}

/// A Service's port, by its number or its name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Port {
    Number(i32),
    Name(String),
}

/// Why a text names no Service or no port.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BackendError {
    #[error(
        "{typed:?} is not a port; give a number from 1 to 65535, or a port's name of at most 15 \
         characters"
    )]
    NotAPort { typed: String },
    #[error("write it as NAME:PORT, such as gateway:8080")]
    NoPort,
    #[error(transparent)]
    Name(#[from] NameError),
}

impl FromStr for Port {
    type Err = BackendError;

    fn from_str(typed: &str) -> Result<Self, BackendError> {
        match (typed.trim().parse::<i128>(), dns_label(typed)) {
            (Ok(number @ 1..=65535), _) => Ok(Self::Number(number as i32)),
            (Err(_), Ok(name)) if name.len() <= 15 && !name.contains("--") => Ok(Self::Name(name)),
            _ => Err(BackendError::NotAPort {
                typed: typed.to_string(),
            }),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// A port of a Service in the FunctionIngress's namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Backend {
    pub service: String,
    pub port: Port,
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(typed: &str) -> Result<Self, BackendError> {
        let (service, port) = typed.split_once(':').ok_or(BackendError::NoPort)?;
        Ok(Self {
            service: dns_label(service)?,
            port: port.parse()?,
        })
    }
}
