//! Parses routes and parents as they are typed in flags.

use std::str::FromStr;

use anyhow::{Context, bail};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::api::function_ingress::{ParentRef, RouteSpec};
use crate::api::{PathType, Port};
use crate::values::{Host, dns_name};

const WRONG_SHAPE: &str = "write it as host/path[*]=function[.namespace][:port][,tls[=secret]]";

/// `host/path[*]=function[.namespace][:port][,tls[=secret]]`, which extends `kubectl create ingress`'s rule.
#[derive(Clone, Debug)]
pub struct RuleFlag {
    pub host: Host,
    pub route: RouteSpec,
    /// With TLS, the secret, which is empty if none is named.
    pub secret: Option<String>,
    /// What followed the comma, if that was not `tls`. kubectl takes any word for it.
    pub odd_option: Option<String>,
}

impl FromStr for RuleFlag {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> anyhow::Result<Self> {
        let typed = typed.trim();
        if typed.contains("://") {
            bail!("leave the scheme out; add ,tls for HTTPS");
        }
        let (route, option) = split_suffix(typed, ',');
        let (location, target) = route.split_once('=').context(WRONG_SHAPE)?;
        let (host, path) = location.split_at(location.find('/').context(WRONG_SHAPE)?);
        let (path, path_type) = match path.strip_suffix('*') {
            Some(prefix) => (prefix, PathType::Prefix),
            None => (path, PathType::Exact),
        };
        let mut rule = Self {
            host: Host::parse(host)?,
            route: route_to(target, path, path_type)?,
            secret: None,
            odd_option: None,
        };
        if let Some(option) = option {
            let (word, secret) = option.split_once('=').unwrap_or((option, ""));
            rule.secret = Some(secret.trim().into());
            if !word.trim().eq_ignore_ascii_case("tls") {
                rule.odd_option = Some(word.trim().into());
            }
        }
        Ok(rule)
    }
}

/// Makes a route to `function[.namespace][:port]`. With a port it goes straight to the Service, as kubectl means it.
/// Without one it goes through the gateway.
pub fn route_to(target: &str, path: &str, path_type: PathType) -> anyhow::Result<RouteSpec> {
    let (name, port) = split_suffix(target.trim(), ':');
    let port = port.map(Port::from_str).transpose()?;
    let (function, namespace) = split_suffix(name, '.');
    if function.is_empty() || namespace == Some("") {
        bail!("{target:?} is not function[.namespace][:port]");
    }
    let mut route = RouteSpec {
        function: function.into(),
        function_namespace: namespace.map(String::from),
        path: Some(path.into()),
        path_type: Some(path_type.to_string()),
        ..RouteSpec::default()
    };
    if let Some(port) = port {
        route.bypass_gateway = Some(true);
        route.port = Some(match port {
            Port::Number(number) => IntOrString::Int(number),
            Port::Name(name) => IntOrString::String(name),
        });
    }
    Ok(route)
}

/// Parses a parent Gateway, which is typed as `[NAMESPACE/]NAME[:LISTENER]`.
pub fn parent(typed: &str) -> anyhow::Result<ParentRef> {
    let (namespace, rest) = match typed.split_once('/') {
        Some((namespace, rest)) => (Some(namespace), rest),
        None => (None, typed),
    };
    let (name, section) = split_suffix(rest, ':');
    Ok(ParentRef {
        name: dns_name(name)?,
        namespace: namespace.map(dns_name).transpose()?,
        section_name: section.map(dns_name).transpose()?,
    })
}

/// Splits off whatever follows the first `separator`, if there is one.
fn split_suffix(text: &str, separator: char) -> (&str, Option<&str>) {
    match text.split_once(separator) {
        Some((start, suffix)) => (start, Some(suffix)),
        None => (text, None),
    }
}
