//! Where a route or a variant sends its requests: to a function behind the gateway, or straight to a Service.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::error::{FieldMistake, InField, Result};
use super::path::RoutePath;
use crate::api::function_ingress::RouteSpec;
use crate::api::{Backend, Port};
use crate::model::{Mistake, Route};
use crate::policy::Policy;
use crate::values::{dns_label, given, is_plain_word};

/// The Service's port, for a route that bypasses the gateway and names none.
pub const DEFAULT_PORT: Port = Port::Number(8080);

/// Reads the destination of one route, and of each of its variants, with what they all have in common.
pub struct DestinationReader<'a> {
    /// The route's place in `spec.routes`, or `None` for the top-level route.
    pub index: Option<usize>,
    /// Whether the user's own rewrite uses the groups of the route's path.
    pub keeps_groups: bool,
    /// The namespace of the FunctionIngress.
    pub own_namespace: &'a str,
    /// The namespace of a function that is given none. `None` leaves that to the gateway.
    pub inherited_namespace: Option<&'a str>,
    pub gateway: &'a Backend,
}

impl DestinationReader<'_> {
    /// Makes a route with its path, back end and target. It has no policy, methods or variants yet.
    pub fn read(&self, typed: &RouteSpec) -> Result<Route, FieldMistake> {
        let function = function_name(&typed.function).in_field("function")?;
        let namespace = match given(&typed.function_namespace) {
            Some(namespace) => Some(dns_label(namespace).in_field("functionNamespace")?),
            None => None,
        };
        let path = RoutePath::parse(typed, self.keeps_groups)?;
        let (backend, target) = if typed.bypass_gateway == Some(true) {
            (self.own_service(typed, function, namespace)?, None)
        } else {
            let target = self.path_on_gateway(typed, function, namespace.as_deref())?;
            (self.gateway.clone(), Some(target))
        };
        Ok(Route {
            index: self.index,
            mount: path.mount,
            path: path.path,
            path_type: path.path_type,
            is_misspelt: path.is_misspelt,
            backend,
            target,
            policy: Policy::default(),
            redirects: false,
            methods: Vec::new(),
            variants: Vec::new(),
        })
    }

    /// The back end of a route that bypasses the gateway.
    fn own_service(
        &self,
        typed: &RouteSpec,
        function: &str,
        namespace: Option<String>,
    ) -> Result<Backend, FieldMistake> {
        if typed.r#async == Some(true) {
            return Err(FieldMistake::new("async", Mistake::AsyncBypass));
        }
        if let Some(namespace) = namespace
            && namespace != self.own_namespace
        {
            let mistake = Mistake::BypassToAnotherNamespace { namespace };
            return Err(FieldMistake::new("functionNamespace", mistake));
        }
        let service = dns_label(function).in_field("function")?;
        let port = match &typed.port {
            None => DEFAULT_PORT,
            Some(IntOrString::Int(number)) => {
                number.to_string().parse::<Port>().in_field("port")?
            }
            Some(IntOrString::String(text)) => text.parse::<Port>().in_field("port")?,
        };
        Ok(Backend { service, port })
    }

    /// Where the gateway serves the function, such as `/function/users.staging`.
    fn path_on_gateway(
        &self,
        typed: &RouteSpec,
        function: &str,
        namespace: Option<&str>,
    ) -> Result<String, FieldMistake> {
        if typed.port.is_some() {
            return Err(FieldMistake::new("port", Mistake::PortWithoutBypass));
        }
        let name_has_namespace = function.contains('.');
        if name_has_namespace && namespace.is_some() {
            let mistake = Mistake::NamespaceTwice {
                function: function.to_string(),
            };
            return Err(FieldMistake::new("function", mistake));
        }
        let endpoint = if typed.r#async == Some(true) {
            "async-function"
        } else {
            "function"
        };
        match namespace.or(self.inherited_namespace) {
            Some(namespace) if !name_has_namespace => {
                Ok(format!("/{endpoint}/{function}.{namespace}"))
            }
            _ => Ok(format!("/{endpoint}/{function}")),
        }
    }
}

/// Checks that the name is one path segment, which the gateway takes for a function's name.
fn function_name(typed: &str) -> Result<&str, Mistake> {
    let name = typed.trim();
    if name.is_empty() {
        return Err(Mistake::NoFunction);
    }
    if name.len() <= 253 && name.split('.').all(is_plain_word) {
        return Ok(name);
    }
    Err(Mistake::NotAFunction {
        typed: typed.to_string(),
    })
}
