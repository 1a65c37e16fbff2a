//! Turns the flags of `create` into FunctionIngresses.

use super::args::CreateArgs;
use crate::api::annotation::asks_for_certificate;
use crate::api::function_ingress::{FunctionIngressSpec, IssuerRef, RouteSpec, TlsSpec};
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object, PathType, Spec};
use crate::cli::output;
use crate::cli::rule::RuleFlag;
use crate::model::Mount;
use crate::values::{Host, derived_name, dns_name};

/// Builds one FunctionIngress for each host, in the order of the rules.
pub fn build(args: &CreateArgs, namespace: &str) -> anyhow::Result<Vec<Object>> {
    let mut objects = Vec::new();
    for host in hosts(&args.rule)? {
        let name = if objects.is_empty() {
            args.name.clone()
        } else {
            name_with_host(&args.name, &host)
        };
        let spec = Spec::FunctionIngress(to_json(spec(args, &host)));
        let mut object = Object::new(Kind::FunctionIngress, Key::new(namespace, &name), spec);
        object.meta.annotations = args.annotation.iter().cloned().collect();
        objects.push(object);
    }
    Ok(objects)
}

/// Lists each host of the rules once. With no rules, the default back end is for any host.
fn hosts(rules: &[RuleFlag]) -> anyhow::Result<Vec<Host>> {
    let mut hosts = Vec::new();
    for rule in rules {
        if let Some(word) = &rule.odd_option {
            output::warning(format_args!(
                "taking {word:?} after the comma for tls, as kubectl does"
            ));
        }
        if !hosts.contains(&rule.host) {
            hosts.push(rule.host.clone());
        }
    }
    if hosts.is_empty() {
        hosts.push(Host::parse("").map_err(anyhow::Error::msg)?);
    }
    Ok(hosts)
}

/// Names the FunctionIngress of any host but the first.
fn name_with_host(name: &str, host: &Host) -> String {
    let suffix = if host.is_any() {
        "any".into()
    } else {
        host.as_str().replace('*', "wildcard")
    };
    let long_name = format!("{name}-{suffix}");
    dns_name(&long_name).unwrap_or_else(|_| derived_name(&long_name, &[]))
}

fn spec(args: &CreateArgs, host: &Host) -> FunctionIngressSpec {
    let rules: Vec<_> = args.rule.iter().filter(|rule| rule.host == *host).collect();
    let mut routes = routes(host, &rules, args.default_backend.as_ref());
    let mut spec = FunctionIngressSpec {
        domain: host.as_str().into(),
        ingress_type: args.class.clone(),
        tls: tls(args, &rules),
        ..FunctionIngressSpec::default()
    };
    if let Some(top) = take_top_level_route(&mut routes) {
        spec.function = Some(top.function);
        spec.function_namespace = top.function_namespace;
        spec.path = top.path;
        spec.path_type = top.path_type;
        spec.bypass_gateway = top.bypass_gateway;
        spec.port = top.port;
    }
    if !routes.is_empty() {
        spec.routes = Some(routes);
    }
    if !args.parent.is_empty() {
        spec.parent_refs = Some(args.parent.clone());
    }
    spec
}

/// Lists the routes of one host. Where two have the same mount, the first is used.
fn routes(host: &Host, rules: &[&RuleFlag], default_backend: Option<&RouteSpec>) -> Vec<RouteSpec> {
    let mut routes = Vec::new();
    for rule in rules {
        match taken_mount(&rule.route, &routes) {
            Some(mount) => output::warning(format_args!(
                "{host}{mount} is given twice; the first rule is used"
            )),
            None => routes.push(rule.route.clone()),
        }
    }
    if let Some(route) = default_backend
        && taken_mount(route, &routes).is_none()
    {
        routes.push(route.clone());
    }
    routes
}

/// Gives the route's mount, if one of the earlier routes has it too.
fn taken_mount(route: &RouteSpec, earlier_routes: &[RouteSpec]) -> Option<Mount> {
    let mount = mount_of(route)?;
    for earlier in earlier_routes {
        if mount_of(earlier).as_ref() == Some(&mount) {
            return Some(mount);
        }
    }
    None
}

fn mount_of(route: &RouteSpec) -> Option<Mount> {
    let path_type = route
        .path_type
        .as_deref()
        .and_then(|typed| PathType::parse(typed).ok());
    Mount::parse_literal(route.path.as_deref().unwrap_or_default(), path_type).ok()
}

/// Takes out the first route, if it can be written at the top of the spec.
fn take_top_level_route(routes: &mut Vec<RouteSpec>) -> Option<RouteSpec> {
    // Routes inherit the top-level route's namespace, so one that has its own stays among them.
    if routes.first()?.function_namespace.is_some() && routes.len() > 1 {
        return None;
    }
    Some(routes.remove(0))
}

fn tls(args: &CreateArgs, rules: &[&RuleFlag]) -> Option<TlsSpec> {
    let issuer_ref = issuer_ref(args);
    let mut secret_name = rules.iter().find_map(|rule| rule.secret.clone());
    if secret_name.is_none() && issuer_ref.is_none() {
        return None;
    }
    // A bare `tls` is the controller's default certificate, unless an issuer is there to make one.
    let has_issuer =
        issuer_ref.is_some() || asks_for_certificate(&args.annotation.iter().cloned().collect());
    if has_issuer && secret_name.as_deref() == Some("") {
        secret_name = None;
    }
    Some(TlsSpec {
        enabled: Some(true),
        secret_name,
        issuer_ref,
        redirect: None,
    })
}

fn issuer_ref(args: &CreateArgs) -> Option<IssuerRef> {
    let (kind, name) = match &args.issuer {
        Some(name) => ("Issuer", name),
        None => ("ClusterIssuer", args.cluster_issuer.as_ref()?),
    };
    Some(IssuerRef {
        name: name.clone(),
        kind: Some(kind.into()),
        group: None,
    })
}
