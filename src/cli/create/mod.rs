//! `create`: FunctionIngresses from the flags of `kubectl create ingress`.

mod submit;

use std::time::Duration;

use anyhow::ensure;

use super::connection::Connection;
use super::flags::SharedFlags;
use super::output::{self, Format};
use super::rule::{Rule, route_to};
use crate::api::annotation::asks_for_certificate;
use crate::api::function_ingress::{IssuerRef, ParentRef, RouteSpec, TlsSpec};
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object, PathType, Spec, Text, function_ingress as crd};
use crate::kube::encode;
use crate::model::Mount;
use crate::validate::validate;
use crate::values::{Host, derived_name, dns_name};

#[derive(clap::Args)]
#[command(
    after_help = "A rule is host/path[*]=function[.namespace][:port][,tls[=secret]]. With * the path is a Prefix, and without
it Exact. With a port the rule goes straight to that Service; without one, through the OpenFaaS gateway.
The first host's FunctionIngress is called NAME, and each further one NAME-HOST.

Examples:
  ingress-operator create api --rule 'api.example.com/*=nodeinfo' --wait
  ingress-operator create shop --cluster-issuer acme \\
      --rule 'shop.example.com/v1/orders*=orders' --rule 'shop.example.com/ws=feed:http'
  ingress-operator create api --parent infra/edge --rule 'api.example.com/*=nodeinfo' --dry-run=client -o yaml"
)]
pub struct Args {
    /// The FunctionIngress's name
    #[arg(value_parser = dns_name)]
    name: String,
    /// A host and path, and where its requests go; may be repeated
    #[arg(long, required_unless_present = "default_backend")]
    rule: Vec<Rule>,
    /// The ingress class
    #[arg(long)]
    class: Option<String>,
    /// An annotation; may be repeated
    #[arg(long, value_parser = annotation, value_name = "KEY=VALUE")]
    annotation: Vec<(String, Text)>,
    /// Where each host's other requests go
    #[arg(long, value_parser = |typed: &str| route_to(typed, "/", PathType::Prefix), value_name = "FUNCTION[:PORT]")]
    default_backend: Option<RouteSpec>,
    /// Serve HTTPS with certificates from this cert-manager Issuer
    #[arg(long, conflicts_with = "cluster_issuer", value_name = "NAME")]
    issuer: Option<String>,
    /// Serve HTTPS with certificates from this cert-manager ClusterIssuer
    #[arg(long, value_name = "NAME")]
    cluster_issuer: Option<String>,
    /// A Gateway, for HTTPRoutes in place of Ingresses; may be repeated
    #[arg(long, value_parser = super::rule::parent, value_name = "[NAMESPACE/]NAME[:LISTENER]")]
    parent: Vec<ParentRef>,
    /// Create nothing: check here, or also against the cluster and the routes that it has
    #[arg(long, value_enum, default_value_t, default_missing_value = "client", num_args = 0..=1, require_equals = true, value_name = "WHERE")]
    dry_run: DryRun,
    /// Print the FunctionIngresses
    #[arg(long, short, value_enum, ignore_case = true, value_name = "FORMAT")]
    output: Option<Format>,
    /// Wait until they are Ready, then print their URLs
    #[arg(long)]
    wait: bool,
    /// How long to wait
    #[arg(long, default_value = "2m", value_parser = crate::values::duration::parse, value_name = "TIME")]
    timeout: Duration,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum DryRun {
    #[default]
    None,
    Client,
    Server,
}

fn annotation(typed: &str) -> Result<(String, Text), String> {
    let pair = typed
        .split_once('=')
        .filter(|(key, _)| !key.trim().is_empty());
    pair.map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or_else(|| "write it as KEY=VALUE".into())
}

impl Args {
    pub fn reads_cluster(&self) -> bool {
        self.dry_run != DryRun::Client
    }
}

pub async fn run(
    args: &Args,
    shared: &SharedFlags,
    connection: &Connection,
) -> anyhow::Result<bool> {
    ensure!(
        !shared.names_namespaces()
            || shared
                .namespaces()?
                .watched
                .is_some_and(|names| names.len() == 1),
        "give one namespace to create in, with -n"
    );
    ensure!(
        !args.wait || args.dry_run == DryRun::None,
        "--wait has nothing to wait for in a dry run"
    );
    let objects = build(args, &shared.home_namespace().await?)?;
    for object in &objects {
        if let Err(problem) = validate(object, &shared.settings()) {
            anyhow::bail!("{object}: {}", problem.outcome().message);
        }
    }
    let client = match args.dry_run {
        DryRun::Client => None,
        DryRun::Server | DryRun::None => Some(connection.client().await?),
    };
    let existing = match &client {
        Some(_) => submit::rehearse(connection, &objects, args, shared).await?,
        None => Vec::new(),
    };
    for object in &objects {
        let is_new = !existing.contains(&object.key);
        if let Some(client) = client
            .as_ref()
            .filter(|_| is_new && args.dry_run == DryRun::None)
        {
            submit::create(client, object).await?;
        }
        let dry = if args.dry_run == DryRun::None {
            ""
        } else {
            " (dry run)"
        };
        let verb = if is_new { "created" } else { "unchanged" };
        let line = format!(
            "functioningress.openfaas.com/{} {verb}{dry}",
            object.key.name()
        );
        // With --wait, the result is the URL.
        match (args.output, args.wait) {
            (None, false) => output::print(&format!("{line}\n"))?,
            (_, true) => output::note(line),
            (Some(_), false) => {}
        }
    }
    if let Some(format) = args.output {
        output::objects(
            &objects
                .iter()
                .map(|object| encode(object, crd::API_VERSION))
                .collect::<Vec<_>>(),
            format,
        )?;
    }
    if let Some(client) = client.filter(|_| args.wait) {
        for url in submit::wait(client, &objects, args.timeout).await? {
            if args.output.is_some() {
                output::note(url)
            } else {
                output::print(&format!("{url}\n"))?
            }
        }
    }
    Ok(true)
}

/// One FunctionIngress for each host, in the order of the rules.
fn build(args: &Args, namespace: &str) -> anyhow::Result<Vec<Object>> {
    let mut hosts: Vec<Host> = Vec::new();
    for rule in &args.rule {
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
    let object = |(position, host): (usize, &Host)| {
        let long = format!(
            "{}-{}",
            args.name,
            if host.is_any() {
                "any".into()
            } else {
                host.as_str().replace('*', "wildcard")
            }
        );
        let name = if position == 0 {
            args.name.clone()
        } else {
            dns_name(&long).unwrap_or_else(|_| derived_name(&long, &[]))
        };
        let mut object = Object::new(
            Kind::FunctionIngress,
            Key::new(namespace, &name),
            Spec::FunctionIngress(to_json(spec(args, host))),
        );
        object.meta.annotations = args.annotation.iter().cloned().collect();
        object
    };
    Ok(hosts.iter().enumerate().map(object).collect())
}

fn spec(args: &Args, host: &Host) -> crd::FunctionIngressSpec {
    let rules = || args.rule.iter().filter(|rule| rule.host == *host);
    let mount = |route: &RouteSpec| {
        let path_type = route
            .path_type
            .as_deref()
            .and_then(|typed| PathType::parse(typed).ok());
        Mount::parse_literal(route.path.as_deref().unwrap_or_default(), path_type).ok()
    };
    let mut routes: Vec<RouteSpec> = Vec::new();
    for (route, is_rule) in rules()
        .map(|rule| (&rule.route, true))
        .chain(args.default_backend.iter().map(|route| (route, false)))
    {
        match mount(route).filter(|wanted| {
            routes
                .iter()
                .any(|earlier| mount(earlier).as_ref() == Some(wanted))
        }) {
            Some(taken) if is_rule => output::warning(format_args!(
                "{host}{taken} is given twice; the first rule is used"
            )),
            Some(_) => {}
            None => routes.push(route.clone()),
        }
    }

    let issuer = |name: &Option<String>, kind: &str| {
        Some(IssuerRef {
            name: name.clone()?,
            kind: Some(kind.into()),
            group: None,
        })
    };
    let issuer_ref =
        issuer(&args.issuer, "Issuer").or(issuer(&args.cluster_issuer, "ClusterIssuer"));
    let has_issuer =
        issuer_ref.is_some() || asks_for_certificate(&args.annotation.iter().cloned().collect());
    let secret = rules().find_map(|rule| rule.secret.clone());
    let tls = (secret.is_some() || issuer_ref.is_some()).then(|| TlsSpec {
        enabled: Some(true),
        // A bare `tls` is the controller's default certificate, unless an issuer is there to make one.
        secret_name: secret.filter(|name| !name.is_empty() || !has_issuer),
        issuer_ref,
        redirect: None,
    });

    // Routes inherit the top-level route's namespace, so one that has its own stays among them.
    let is_top = routes
        .first()
        .is_some_and(|first| first.function_namespace.is_none() || routes.len() == 1);
    let top = if is_top {
        routes.remove(0)
    } else {
        RouteSpec::default()
    };
    crd::FunctionIngressSpec {
        domain: host.as_str().into(),
        ingress_type: args.class.clone(),
        function: is_top.then_some(top.function),
        function_namespace: top.function_namespace,
        path: top.path,
        path_type: top.path_type,
        bypass_gateway: top.bypass_gateway,
        port: top.port,
        routes: (!routes.is_empty()).then_some(routes),
        parent_refs: (!args.parent.is_empty()).then(|| args.parent.clone()),
        tls,
        ..crd::FunctionIngressSpec::default()
    }
}
