//! A FunctionIngress once it is known to be valid. Nothing downstream checks these values again.

use super::{Route, Team, Warning};
use crate::api::{Key, Kind, Labels, Object, Spec};
use crate::values::{Host, derived_name};

/// A FunctionIngress's spec and metadata, parsed and with the defaults filled in.
#[derive(Debug)]
pub struct ValidSpec {
    pub key: Key,
    /// The team is `None` where the FunctionIngress needs no grant.
    pub team: Option<Team>,
    /// The host in `spec.domain`.
    pub host: Host,
    pub aliases: Vec<Host>,
    pub redirect_from: Vec<Host>,
    /// The ingress class is `None` when only HTTPRoutes are wanted.
    pub class: Option<String>,
    /// `spec.ingressType`, where the user's own class annotation overrules it.
    pub overruled_class: Option<String>,
    pub parents: Vec<Parent>,
    pub routes: Vec<Route>,
    /// The route for the root of the hosts in `redirect_from`, if there are any. It is placed as other routes are.
    pub redirect_route: Option<Route>,
    /// This is false when the user's annotations do the rewriting.
    pub rewrite: bool,
    pub tls: Option<Tls>,
    pub timeout_seconds: Option<u64>,
    /// What the full name of a Service ends in.
    pub cluster_domain: String,
    /// Without the fields that openfaas/ingress-operator's CRD lacks, its top-level route or its TLS would differ.
    pub has_newer_fields: bool,
    /// The annotations and labels that are copied to the routes' objects.
    pub annotations: Labels,
    pub labels: Labels,
    /// What is valid, and is likely not what was meant.
    pub warnings: Vec<Warning>,
}

impl ValidSpec {
    /// Gives the hosts on which functions are served.
    pub fn hosts(&self) -> impl Iterator<Item = &Host> {
        std::iter::once(&self.host).chain(&self.aliases)
    }

    /// Gives every host, including those that only redirect.
    pub fn all_hosts(&self) -> impl Iterator<Item = &Host> {
        self.hosts().chain(&self.redirect_from)
    }

    pub fn hosts_of(&self, route: &Route) -> Vec<&Host> {
        if route.redirects {
            self.redirect_from.iter().collect()
        } else {
            self.hosts().collect()
        }
    }

    /// Gives every route, including the one that only redirects.
    pub fn all_routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().chain(&self.redirect_route)
    }

    /// The routes and their variants.
    pub fn destinations(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().flat_map(Route::with_variants)
    }

    /// The first variant that has a weight and goes through the gateway.
    pub fn gateway_share(&self) -> Option<&Route> {
        for route in &self.routes {
            for variant in &route.variants {
                if variant.share().is_some() && variant.route.target.is_some() {
                    return Some(&variant.route);
                }
            }
        }
        None
    }

    /// The Service that a route's requests go to in the end.
    pub fn service_of(&self, route: &Route) -> Key {
        match &self.team {
            Some(team) if route.backend == team.stand_in => team.gateway.clone(),
            _ => self.key.sibling(&route.backend.service),
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// Whether HTTP is to be redirected to HTTPS, if the spec says either way.
    pub fn redirect(&self) -> Option<bool> {
        self.tls.as_ref()?.redirect
    }

    pub fn issuer(&self) -> Option<&Issuer> {
        self.tls.as_ref()?.issuer.as_ref()
    }

    /// A stable name for a further object, which `parts` tell apart from the others.
    pub fn name_for(&self, parts: &[&str]) -> String {
        derived_name(self.key.name(), &[&[self.key.namespace()], parts].concat())
    }

    /// Makes an object in the FunctionIngress's namespace, with the FunctionIngress's labels.
    pub fn object(&self, kind: Kind, name: &str, spec: Spec) -> Object {
        let mut object = Object::new(kind, self.key.sibling(name), spec);
        object.meta.labels = self.labels.clone();
        object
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
pub struct Tls {
    pub secret: Secret,
    pub issuer: Option<Issuer>,
    pub redirect: Option<bool>,
}

impl Tls {
    /// Names the first field that is about a host as a whole. Serving HTTPS with the certificate that is there anyway
    /// is not about the whole host.
    pub fn field_for_whole_host(&self) -> Option<&'static str> {
        let Self {
            secret,
            issuer,
            redirect,
        } = self;
        if *secret != Secret::ControllerDefault || issuer.is_some() {
            Some("spec.tls")
        } else if redirect.is_some() {
            Some("spec.tls.redirect")
        } else {
            None
        }
    }
}

/// Where the certificate is kept.
#[derive(Debug, PartialEq)]
pub enum Secret {
    Named(String),
    ControllerDefault,
    /// AKS app routing makes a secret for each Ingress.
    KeyVault,
}

/// The cert-manager issuer in `spec.tls.issuerRef`.
#[derive(Clone, Debug, PartialEq)]
pub struct Issuer {
    pub name: String,
    pub kind: String,
    pub group: String,
}

/// One item of `spec.parentRefs`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parent {
    pub gateway: Key,
    /// The listener that `sectionName` names.
    pub section: Option<String>,
}
