//! The flags that the operator and its commands share, so that a command sees what the operator would.

use anyhow::anyhow;
use clap::builder::BoolishValueParser;

use super::output;
use super::target::ClusterFlags;
use crate::api::{Backend, Feature, Key};
use crate::cluster::Namespaces;
use crate::kube::{IngressPin, Restrictions};
use crate::model::Settings;
use crate::values::{NameError, dns_label, dns_name};

pub const DEFAULT_NAMESPACE: &str = "openfaas";

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster and defaults")]
pub struct SharedFlags {
    #[command(flatten)]
    pub target: ClusterFlags,
    /// The namespaces of the FunctionIngresses [default: $ingress_namespace, else openfaas]
    #[arg(
        long,
        short,
        global = true,
        env = "INGRESS_OPERATOR_NAMESPACE",
        value_name = "A,B"
    )]
    namespace: Vec<String>,
    /// Every namespace
    #[arg(long, short = 'A', global = true, env = "INGRESS_OPERATOR_ALL_NAMESPACES", value_parser = BoolishValueParser::new())]
    all_namespaces: bool,
    /// The Ingress version to write; auto is v1 wherever that is served
    #[arg(
        long,
        global = true,
        env = "INGRESS_OPERATOR_INGRESS_API",
        value_enum,
        ignore_case = true,
        default_value_t,
        value_name = "VERSION"
    )]
    ingress_api: IngressPin,
    /// Integrations to leave unused, although the cluster serves them
    #[arg(long, global = true, env = "INGRESS_OPERATOR_DISABLE", value_delimiter = ',', value_parser = parse_feature, value_name = "FEATURES", long_help = "Integrations to leave unused, although the cluster serves them: ingress-classes, traefik, cert-manager, gateway-api, function-ingress-sets")]
    disable: Vec<Option<Feature>>,
    /// The class of a FunctionIngress with no ingressType
    #[arg(long, global = true, env = "INGRESS_OPERATOR_DEFAULT_CLASS", default_value = "nginx", value_name = "CLASS", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    default_class: String,
    /// The OpenFaaS gateway's Service; PORT may be a name. With no NAMESPACE it is in each FunctionIngress's own. With one,
    /// other namespaces publish through it as DomainGrants allow
    #[arg(
        long,
        global = true,
        env = "INGRESS_OPERATOR_GATEWAY_SERVICE",
        default_value = "gateway:8080",
        value_parser = parse_gateway_service,
        value_name = "[NAMESPACE/]NAME:PORT"
    )]
    gateway_service: GatewayService,
    /// The cluster's DNS domain, by which other namespaces find the gateway
    #[arg(long, global = true, env = "INGRESS_OPERATOR_CLUSTER_DOMAIN", default_value = "cluster.local", value_parser = parse_cluster_domain, value_name = "DOMAIN")]
    cluster_domain: String,
    /// Where functions are read, besides the watched namespaces; the first is the gateway's default
    #[arg(long, global = true, env = "INGRESS_OPERATOR_FUNCTION_NAMESPACES", value_delimiter = ',', value_parser = parse_namespace, value_name = "A,B")]
    function_namespaces: Vec<Option<String>>,
    /// Write only while holding a Lease, so that several replicas can run
    #[arg(long, global = true, env = "INGRESS_OPERATOR_LEADER_ELECT", value_parser = BoolishValueParser::new())]
    leader_elect: bool,
    /// The Lease's name. Even with no election, nothing is written while another operator holds it
    #[arg(long, global = true, env = "INGRESS_OPERATOR_LEASE_NAME", default_value = "ingress-operator", value_parser = dns_name, value_name = "NAME")]
    lease_name: String,
    /// The Lease's namespace [default: the pod's, else the first that is watched]
    #[arg(long, global = true, env = "INGRESS_OPERATOR_LEASE_NAMESPACE", value_parser = dns_label, value_name = "NAME")]
    lease_namespace: Option<String>,
    /// The namespaces above were taken from the running operator.
    #[arg(skip)]
    pub has_operators_namespaces: bool,
}

/// The value of `--gateway-service`.
#[derive(Clone)]
struct GatewayService {
    /// With a namespace, the one gateway there serves teams in other namespaces too.
    namespace: Option<String>,
    backend: Backend,
}

/// Reads one item of `--disable`. Lists come with spaces, and from templates with empty items, which give `None`.
fn parse_feature(typed: &str) -> Result<Option<Feature>, String> {
    let name = typed.trim();
    if name.is_empty() {
        return Ok(None);
    }
    for kind in crate::proxy::kinds() {
        if let Some(feature) = kind.about().feature
            && feature.0.eq_ignore_ascii_case(name)
        {
            return Ok(Some(feature));
        }
    }
    Err("use ingress-classes, traefik, cert-manager, gateway-api or function-ingress-sets".into())
}

/// Reads one item of a list of namespaces. An empty item gives `None`.
fn parse_namespace(typed: &str) -> Result<Option<String>, NameError> {
    if typed.trim().is_empty() {
        return Ok(None);
    }
    Ok(Some(dns_label(typed)?))
}

fn parse_cluster_domain(typed: &str) -> Result<String, NameError> {
    dns_name(typed.trim().trim_matches('.'))
}

fn parse_gateway_service(typed: &str) -> anyhow::Result<GatewayService> {
    let (namespace, backend) = match typed.split_once('/') {
        Some((namespace, backend)) => (Some(namespace), backend),
        None => (None, typed),
    };
    if typed.contains("://") || backend.contains('.') {
        anyhow::bail!("write it as NAMESPACE/NAME:PORT, such as openfaas/gateway:8080");
    }
    Ok(GatewayService {
        namespace: namespace.map(dns_label).transpose()?,
        backend: backend.parse()?,
    })
}

impl SharedFlags {
    pub fn settings(&self) -> Settings {
        Settings {
            default_class: self.default_class.trim().into(),
            gateway: self.gateway_service.backend.clone(),
            gateway_namespace: self.gateway_service.namespace.clone(),
            cluster_domain: self.cluster_domain.clone(),
        }
    }

    fn has_teams(&self) -> bool {
        self.gateway_service.namespace.is_some()
    }

    pub fn restrictions(&self) -> Restrictions {
        let disabled = self.disable.iter().flatten().copied().collect();
        Restrictions {
            pin: self.ingress_api,
            disabled,
            has_teams: self.has_teams(),
        }
    }

    pub fn namespaces(&self) -> anyhow::Result<Namespaces> {
        let functions = self.function_namespaces.iter().flatten().cloned().collect();
        Ok(Namespaces {
            watched: self.watched()?,
            functions,
            gateway: self.gateway_service.namespace.clone(),
        })
    }

    /// The namespaces to watch, or `None` for all of them.
    fn watched(&self) -> anyhow::Result<Option<Vec<String>>> {
        let mut typed = self.namespace.join(",");
        if typed.trim().is_empty() {
            typed = std::env::var("ingress_namespace").unwrap_or_else(|_| DEFAULT_NAMESPACE.into());
        }
        // To openfaas/ingress-operator, an empty `ingress_namespace` means all of them.
        if self.all_namespaces || typed.is_empty() {
            return Ok(None);
        }
        let mut names = Vec::new();
        for name in typed.split(',').filter(|name| !name.trim().is_empty()) {
            let name = dns_label(name).map_err(|cause| anyhow!("--namespace: {cause}"))?;
            if !names.contains(&name) {
                names.push(name);
            }
        }
        anyhow::ensure!(
            !names.is_empty(),
            "--namespace: {typed:?} names no namespace"
        );
        Ok(Some(names))
    }

    /// Whether the user has said which namespaces are meant.
    pub fn names_namespaces(&self) -> bool {
        let is_set = self.all_namespaces
            || !self.namespace.is_empty()
            || std::env::var_os("ingress_namespace").is_some();
        is_set && !self.has_operators_namespaces
    }

    /// Warns that the running operator does not watch these namespaces, which were added for some files' sake.
    pub fn warn_of_unwatched(&self, namespaces: Vec<String>) {
        if !self.has_operators_namespaces {
            return;
        }
        for namespace in namespaces {
            output::warning(format_args!(
                "the operator does not watch {namespace}, so nothing there is served until it does"
            ));
        }
    }

    /// Whether the user has named particular namespaces, as opposed to all of them or none.
    pub fn names_some_namespaces(&self) -> bool {
        self.names_namespaces() && matches!(self.watched(), Ok(Some(_)))
    }

    /// Whether the flags are those of an operator that is meant to serve FunctionIngressSets. Any other operator serves
    /// them if it has the rights.
    pub fn has_sets(&self) -> bool {
        self.function_namespaces.iter().any(Option::is_some)
    }

    /// The namespace for what has to go in just one. That is the first that is watched, except that `openfaas` is
    /// preferred among those that were taken from the running operator.
    pub fn first_namespace(&self) -> anyhow::Result<String> {
        let watched = self.watched()?.unwrap_or_default();
        if self.has_operators_namespaces && watched.iter().any(|name| name == DEFAULT_NAMESPACE) {
            return Ok(DEFAULT_NAMESPACE.into());
        }
        Ok(watched
            .into_iter()
            .next()
            .unwrap_or(DEFAULT_NAMESPACE.into()))
    }

    /// Where a new object goes that names no namespace. With teams that is the context's, as it is for kubectl.
    pub async fn home_namespace(&self) -> anyhow::Result<String> {
        if self.has_teams() && !self.names_some_namespaces() && self.target.has_cluster() {
            return Ok(self.target.config().await?.default_namespace);
        }
        self.first_namespace()
    }

    /// The Lease, if there is an election.
    pub fn lease(&self, own_namespace: &str) -> anyhow::Result<Option<Key>> {
        if !self.leader_elect {
            return Ok(None);
        }
        Ok(Some(self.lease_key(own_namespace)?))
    }

    /// The Leases that this operator does not campaign for, and that another may hold.
    pub fn others_leases(&self, own_namespace: &str) -> anyhow::Result<Vec<Key>> {
        let named = self.lease_key(own_namespace)?;
        let usual = Key::new(DEFAULT_NAMESPACE, &self.lease_name);
        let mut leases = Vec::new();
        // The operator that the chart installs beside OpenFaaS may serve this one's namespaces too.
        if self.lease_namespace.is_none() && usual != named {
            leases.push(usual);
        }
        if !self.leader_elect {
            leases.push(named);
        }
        Ok(leases)
    }

    /// The Lease that the flags name, whether or not there is an election. `own_namespace` is the pod's.
    pub fn lease_key(&self, own_namespace: &str) -> anyhow::Result<Key> {
        let namespace = match &self.lease_namespace {
            Some(namespace) => namespace.clone(),
            None if self.target.is_in_cluster() => own_namespace.into(),
            None => self.first_namespace()?,
        };
        Ok(Key::new(&namespace, &self.lease_name))
    }
}
