//! `host/path[*]=function[.namespace][:port][,tls[=secret]]`, which extends `kubectl create ingress`'s rule.

use anyhow::{anyhow, bail};
use std::str::FromStr;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use crate::api::function_ingress::{ParentRef, RouteSpec};
use crate::api::{PathType, Port};
use crate::values::{Host, dns_name};

#[derive(Clone, Debug)]
pub struct Rule {
    pub host: Host,
    pub route: RouteSpec,
    /// With TLS, the secret, which is empty if none is named.
    pub secret: Option<String>,
    /// What followed the comma, if that was not `tls`. kubectl takes any word for it.
    pub odd_option: Option<String>,
}

impl FromStr for Rule {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> anyhow::Result<Self> {
        let shape =
            || anyhow!("write it as host/path[*]=function[.namespace][:port][,tls[=secret]]");
        let typed = typed.trim();
        if typed.contains("://") {
            bail!("leave the scheme out; add ,tls for HTTPS");
        }
        let (route, option) = typed
            .split_once(',')
            .map_or((typed, None), |(route, option)| (route, Some(option)));
        let (place, target) = route.split_once('=').ok_or_else(shape)?;
        let (host, path) = place.split_at(place.find('/').ok_or_else(shape)?);
        let (path, path_type) = path
            .strip_suffix('*')
            .map_or((path, PathType::Exact), |path| (path, PathType::Prefix));
        let option = option.map(|option| option.split_once('=').unwrap_or((option, "")));
        Ok(Self {
            host: Host::parse(host)?,
            route: route_to(target, path, path_type)?,
            secret: option.map(|(_, secret)| secret.trim().into()),
            odd_option: option
                .map(|(word, _)| word.trim().to_owned())
                .filter(|word| !word.eq_ignore_ascii_case("tls")),
        })
    }
}

/// With a port, straight to the Service, as kubectl means it. Without one, through the gateway.
pub fn route_to(target: &str, path: &str, path_type: PathType) -> anyhow::Result<RouteSpec> {
    let (name, port) = match target.trim().split_once(':') {
        Some((name, port)) => (name, Some(port.parse()?)),
        None => (target.trim(), None),
    };
    let (function, namespace) = name
        .split_once('.')
        .map_or((name, None), |(function, namespace)| {
            (function, Some(namespace))
        });
    if function.is_empty() || namespace == Some("") {
        bail!("{target:?} is not function[.namespace][:port]");
    }
    Ok(RouteSpec {
        function: function.into(),
        function_namespace: namespace.map(String::from),
        path: Some(path.into()),
        path_type: Some(path_type.to_string()),
        bypass_gateway: port.is_some().then_some(true),
        port: port.map(|port| match port {
            Port::Number(number) => IntOrString::Int(number),
            Port::Name(name) => IntOrString::String(name),
        }),
        ..RouteSpec::default()
    })
}

/// `[NAMESPACE/]NAME[:LISTENER]`.
pub fn parent(typed: &str) -> anyhow::Result<ParentRef> {
    let (namespace, rest) = typed
        .split_once('/')
        .map_or((None, typed), |(namespace, rest)| (Some(namespace), rest));
    let (name, section) = rest
        .split_once(':')
        .map_or((rest, None), |(name, section)| (name, Some(section)));
    Ok(ParentRef {
        name: dns_name(name)?,
        namespace: namespace.map(dns_name).transpose()?,
        section_name: section.map(dns_name).transpose()?,
    })
}
