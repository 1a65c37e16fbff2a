//! The flags of `create`.

use std::time::Duration;

use crate::api::function_ingress::{ParentRef, RouteSpec};
use crate::api::{PathType, Text};
use crate::cli::output::Format;
use crate::cli::rule::{self, RuleFlag, route_to};
use crate::values::dns_name;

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
pub struct CreateArgs {
    /// The FunctionIngress's name
    #[arg(value_parser = dns_name)]
    pub(super) name: String,
    /// A host and path, and where its requests go; may be repeated
    #[arg(long, required_unless_present = "default_backend")]
    pub(super) rule: Vec<RuleFlag>,
    /// The ingress class
    #[arg(long)]
    pub(super) class: Option<String>,
    /// An annotation; may be repeated
    #[arg(long, value_parser = annotation, value_name = "KEY=VALUE")]
    pub(super) annotation: Vec<(String, Text)>,
    /// Where each host's other requests go
    #[arg(long, value_parser = |typed: &str| route_to(typed, "/", PathType::Prefix), value_name = "FUNCTION[:PORT]")]
    pub(super) default_backend: Option<RouteSpec>,
    /// Serve HTTPS with certificates from this cert-manager Issuer
    #[arg(long, conflicts_with = "cluster_issuer", value_name = "NAME")]
    pub(super) issuer: Option<String>,
    /// Serve HTTPS with certificates from this cert-manager ClusterIssuer
    #[arg(long, value_name = "NAME")]
    pub(super) cluster_issuer: Option<String>,
    /// A Gateway, for HTTPRoutes in place of Ingresses; may be repeated
    #[arg(long, value_parser = rule::parent, value_name = "[NAMESPACE/]NAME[:LISTENER]")]
    pub(super) parent: Vec<ParentRef>,
    /// Create nothing: check here, or also against the cluster and the routes that it has
    #[arg(long, value_enum, default_value_t, default_missing_value = "client", num_args = 0..=1, require_equals = true, value_name = "WHERE")]
    pub(super) dry_run: DryRun,
    /// Print the FunctionIngresses
    #[arg(long, short, value_enum, ignore_case = true, value_name = "FORMAT")]
    pub(super) output: Option<Format>,
    /// Wait until they are Ready, then print their URLs
    #[arg(long)]
    pub(super) wait: bool,
    /// How long to wait
    #[arg(long, default_value = "2m", value_parser = crate::values::duration::parse, value_name = "TIME")]
    pub(super) timeout: Duration,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum DryRun {
    #[default]
    None,
    Client,
    Server,
}

fn annotation(typed: &str) -> Result<(String, Text), String> {
    match typed.split_once('=') {
        Some((key, value)) if !key.trim().is_empty() => Ok((key.trim().into(), value.into())),
        _ => Err("write it as KEY=VALUE".into()),
    }
}

impl CreateArgs {
    pub fn reads_cluster(&self) -> bool {
        self.dry_run != DryRun::Client
    }

    pub(super) fn is_dry_run(&self) -> bool {
        self.dry_run != DryRun::None
    }
}
