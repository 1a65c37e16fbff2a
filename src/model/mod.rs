//! A FunctionIngress once it is known to be valid. Nothing downstream checks these values again.

mod mount;
mod names;

use std::collections::BTreeMap;

pub use mount::{Mount, PathType, escape};
pub use names::{Backend, Host, Port, collapse, derived_name, dns_label, dns_name};

use crate::object::Key;

pub type Labels = BTreeMap<String, String>;

/// The operator's flags that decide what is written.
#[derive(Clone, Debug)]
pub struct Settings {
    pub default_class: String,
    pub gateway: Backend,
}

#[derive(Debug)]
pub struct Site {
    pub key: Key,
    /// The domain.
    pub host: Host,
    pub aliases: Vec<Host>,
    /// `None` when only HTTPRoutes are wanted.
    pub class: Option<String>,
    pub parents: Vec<Parent>,
    pub routes: Vec<Route>,
    /// False when the user's annotations do the rewriting.
    pub rewrite: bool,
    pub tls: Option<Tls>,
    pub timeout_seconds: Option<u64>,
    /// What is copied to the routes' objects.
    pub annotations: Labels,
    pub labels: Labels,
    pub warnings: Vec<String>,
}

impl Site {
    pub fn hosts(&self) -> impl Iterator<Item = &Host> {
        std::iter::once(&self.host).chain(&self.aliases)
    }

    pub fn redirect(&self) -> Option<bool> {
        self.tls.as_ref()?.redirect
    }

    /// The secret that other FunctionIngresses can share.
    pub fn secret(&self) -> Option<&str> {
        match &self.tls.as_ref()?.secret {
            Secret::Named(name) => Some(name),
            Secret::ControllerDefault | Secret::KeyVault => None,
        }
    }
}

#[derive(Debug)]
pub struct Route {
    /// The place in `spec.routes`; `None` for the top-level route.
    pub index: Option<usize>,
    pub mount: Mount,
    /// The path and its type as typed, for the cases in which they are written that way.
    pub path: Option<String>,
    pub path_type: Option<PathType>,
    pub backend: Backend,
    /// Where the gateway serves the function, such as `/function/users`. `None` when it is bypassed.
    pub target: Option<String>,
}

impl Route {
    pub fn field(&self) -> String {
        field_of(self.index)
    }

    /// Whether the path was typed as `/mount/(.*)`.
    pub fn is_legacy(&self) -> bool {
        matches!(self.mount, Mount::Prefix(_)) && self.path.as_ref().is_some_and(|path| path.ends_with(mount::REST))
    }
}

pub fn field_of(route: Option<usize>) -> String {
    route.map_or_else(|| "spec".into(), |index| format!("spec.routes[{index}]"))
}

#[derive(Debug)]
pub struct Tls {
    pub secret: Secret,
    pub issuer: Option<Issuer>,
    pub redirect: Option<bool>,
}

#[derive(Debug, PartialEq)]
pub enum Secret {
    Named(String),
    ControllerDefault,
    /// AKS app routing makes one for each Ingress.
    KeyVault,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Issuer {
    pub name: String,
    pub kind: String,
    pub group: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parent {
    pub gateway: Key,
    pub section: Option<String>,
}

/// Annotations that other programs define.
pub mod annotation {
    pub const CLASS: &str = "kubernetes.io/ingress.class";
    pub const CERT_MANAGER: &str = "cert-manager.io";
    pub const ISSUER: &str = "cert-manager.io/issuer";
    pub const CLUSTER_ISSUER: &str = "cert-manager.io/cluster-issuer";
    pub const ISSUER_KIND: &str = "cert-manager.io/issuer-kind";
    pub const ISSUER_GROUP: &str = "cert-manager.io/issuer-group";
    /// Asks for a certificate from cert-manager's default issuer.
    pub const TLS_ACME: &str = "kubernetes.io/tls-acme";
    pub const KEY_VAULT_URI: &str = "kubernetes.azure.com/tls-cert-keyvault-uri";
    pub const KEY_VAULT_MANAGED: &str = "kubernetes.azure.com/tls-cert-keyvault-managed";

    pub fn is_true(annotations: &super::Labels, key: &str) -> bool {
        annotations.get(key).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    pub fn asks_for_certificate(annotations: &super::Labels) -> bool {
        annotations.contains_key(ISSUER) || annotations.contains_key(CLUSTER_ISSUER) || is_true(annotations, TLS_ACME)
    }
}
