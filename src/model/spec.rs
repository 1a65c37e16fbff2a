//! A FunctionIngress once it is known to be valid. Nothing downstream checks these values again.

use super::mount::REST;
use super::{Mount, Team, Variant, Warning};
use crate::api::{Backend, Key, Kind, Labels, Object, PathType, Spec};
use crate::policy::Policy;
use crate::values::{Host, derived_name};

/// The operator's flags that decide what is written.
#[derive(Clone, Debug)]
pub struct Settings {
    pub default_class: String,
    pub gateway: Backend,
    /// With this, the one gateway serves other namespaces too, as their grants allow.
    pub gateway_namespace: Option<String>,
    pub cluster_domain: String,
}

#[cfg(test)]
impl Default for Settings {
    fn default() -> Self {
        let gateway = Backend {
            service: "gateway".into(),
            port: crate::api::Port::Number(8080),
        };
        Self {
            default_class: "nginx".into(),
            gateway,
            gateway_namespace: None,
            cluster_domain: "cluster.local".into(),
        }
    }
}

#[derive(Debug)]
pub struct ValidSpec {
    pub key: Key,
    /// `None` where it needs no grant.
    pub team: Option<Team>,
    /// The domain.
    pub host: Host,
    pub aliases: Vec<Host>,
    pub redirect_from: Vec<Host>,
    /// `None` when only HTTPRoutes are wanted.
    pub class: Option<String>,
    /// `spec.ingressType`, where the user's own class annotation overrules it.
    pub overruled_class: Option<String>,
    pub parents: Vec<Parent>,
    pub routes: Vec<Route>,
    /// The root of the hosts in `redirect_from`, if there are any. It is placed as the others are.
    pub redirect_route: Option<Route>,
    /// False when the user's annotations do the rewriting.
    pub rewrite: bool,
    pub tls: Option<Tls>,
    pub timeout_seconds: Option<u64>,
    /// What the full name of a Service ends in.
    pub cluster_domain: String,
    /// Without the fields that openfaas/ingress-operator's CRD lacks, its top-level route or its TLS would differ.
    pub has_newer_fields: bool,
    /// What is copied to the routes' objects.
    pub annotations: Labels,
    pub labels: Labels,
    /// What is valid, and is likely not what was meant.
    pub warnings: Vec<Warning>,
}

impl ValidSpec {
    /// Those on which functions are served.
    pub fn hosts(&self) -> impl Iterator<Item = &Host> {
        std::iter::once(&self.host).chain(&self.aliases)
    }

    /// With those that only redirect.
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

    pub fn all_routes(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().chain(&self.redirect_route)
    }

    /// The routes and their variants.
    pub fn destinations(&self) -> impl Iterator<Item = &Route> {
        self.routes.iter().flat_map(Route::with_variants)
    }

    /// The first variant that has a weight and goes through the gateway.
    pub fn gateway_share(&self) -> Option<&Route> {
        let shares = self
            .routes
            .iter()
            .flat_map(|route| &route.variants)
            .filter(|variant| variant.share().is_some());
        shares
            .map(|variant| &variant.route)
            .find(|route| route.target.is_some())
    }

    /// The Service that a route's requests go to in the end.
    pub fn service_of(&self, route: &Route) -> Key {
        match self
            .team
            .as_ref()
            .filter(|team| route.backend == team.stand_in)
        {
            Some(team) => team.gateway.clone(),
            None => self.key.sibling(&route.backend.service),
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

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

    /// An object beside the FunctionIngress, with its labels.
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
pub struct Route {
    /// The place in `spec.routes`; `None` for the top-level route.
    pub index: Option<usize>,
    pub mount: Mount,
    /// The path and its type as typed, for the cases in which they are written that way.
    pub path: Option<String>,
    pub path_type: Option<PathType>,
    /// The path was typed with `/(*.)` after it.
    pub is_misspelt: bool,
    pub backend: Backend,
    /// Where the gateway serves the function, such as `/function/users`. `None` when it is bypassed.
    pub target: Option<String>,
    /// With what it inherits.
    pub policy: Policy,
    /// It sends every request to the domain, and none to its back end.
    pub redirects: bool,
    /// The only ones that it matches, unless there are none.
    pub methods: Vec<String>,
    pub variants: Vec<Variant>,
}

impl Route {
    /// Itself, and then each variant as a route.
    pub fn with_variants(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.variants.iter().map(|variant| &variant.route))
    }

    /// Whether it looks at more of a request than its path.
    pub fn has_conditions(&self) -> bool {
        !self.methods.is_empty()
            || self
                .variants
                .iter()
                .any(|variant| variant.matches().is_some())
    }

    pub fn field(&self) -> String {
        if self.redirects {
            "spec.redirectFrom".into()
        } else {
            field_of(self.index)
        }
    }

    /// What tells this route's objects apart in their names. For the top-level route that is not its path, so that
    /// an edit changes its Ingress in place.
    pub fn name_part(&self) -> String {
        match self.index {
            _ if self.redirects => "redirectFrom".into(),
            Some(_) => self.mount.to_string(),
            None => String::new(),
        }
    }

    /// The name of the function behind the gateway, and its namespace unless that is the gateway's default.
    pub fn function(&self) -> Option<(&str, Option<&str>)> {
        let name = self.target.as_ref()?.rsplit('/').next()?;
        Some(
            name.rsplit_once('.')
                .map_or((name, None), |(name, namespace)| (name, Some(namespace))),
        )
    }

    pub fn is_async(&self) -> bool {
        self.target
            .as_ref()
            .is_some_and(|target| target.starts_with("/async-"))
    }

    /// Whether the path was typed as `/mount/(.*)`.
    pub fn is_legacy(&self) -> bool {
        matches!(self.mount, Mount::Prefix(_))
            && self.path.as_ref().is_some_and(|path| path.ends_with(REST))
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

impl Tls {
    /// The first field that is about a host as a whole. Serving HTTPS with the certificate that is there anyway is not.
    pub fn field_for_whole_host(&self) -> Option<&'static str> {
        let Self {
            secret,
            issuer,
            redirect,
        } = self;
        let has_certificate = *secret != Secret::ControllerDefault || issuer.is_some();
        has_certificate
            .then_some("spec.tls")
            .or(redirect.map(|_| "spec.tls.redirect"))
    }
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
