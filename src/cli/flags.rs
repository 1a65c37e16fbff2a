//! The flags that the operator and its commands share, so that a command sees what the operator would.

use anyhow::anyhow;
use clap::builder::BoolishValueParser;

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
    #[arg(long, global = true, env = "INGRESS_OPERATOR_DISABLE", value_delimiter = ',', value_parser = feature, value_name = "FEATURES", long_help = "Integrations to leave unused, although the cluster serves them: ingress-classes, traefik, cert-manager, gateway-api, function-ingress-sets")]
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
        value_parser = gateway_service,
        value_name = "[NAMESPACE/]NAME:PORT"
    )]
    gateway_service: (Option<String>, Backend),
    /// The cluster's DNS domain, by which other namespaces find the gateway
    #[arg(long, global = true, env = "INGRESS_OPERATOR_CLUSTER_DOMAIN", default_value = "cluster.local", value_parser = |typed: &str| dns_name(typed.trim().trim_matches('.')), value_name = "DOMAIN")]
    cluster_domain: String,
    /// Where functions are read, besides the watched namespaces; the first is the gateway's default
    #[arg(long, global = true, env = "INGRESS_OPERATOR_FUNCTION_NAMESPACES", value_delimiter = ',', value_parser = namespace, value_name = "A,B")]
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

/// Lists come with spaces, and from templates with empty items.
fn feature(typed: &str) -> Result<Option<Feature>, String> {
    let name = typed.trim();
    if name.is_empty() {
        return Ok(None);
    }
    let mut features = crate::proxy::kinds()
        .iter()
        .filter_map(|kind| kind.about().feature);
    match features.find(|feature| feature.0.eq_ignore_ascii_case(name)) {
        Some(feature) => Ok(Some(feature)),
        None => Err(
            "use ingress-classes, traefik, cert-manager, gateway-api or function-ingress-sets"
                .into(),
        ),
    }
}

fn namespace(typed: &str) -> Result<Option<String>, NameError> {
    Some(typed)
        .filter(|name| !name.trim().is_empty())
        .map(dns_label)
        .transpose()
}

fn gateway_service(typed: &str) -> anyhow::Result<(Option<String>, Backend)> {
    let (namespace, rest) = typed
        .split_once('/')
        .map_or((None, typed), |(namespace, rest)| (Some(namespace), rest));
    if typed.contains("://") || rest.contains('.') {
        anyhow::bail!("write it as NAMESPACE/NAME:PORT, such as openfaas/gateway:8080");
    }
    Ok((namespace.map(dns_label).transpose()?, rest.parse()?))
}

impl SharedFlags {
    pub fn settings(&self) -> Settings {
        let (gateway_namespace, gateway) = self.gateway_service.clone();
        let (default_class, cluster_domain) = (
            self.default_class.trim().into(),
            self.cluster_domain.clone(),
        );
        Settings {
            default_class,
            gateway,
            gateway_namespace,
            cluster_domain,
        }
    }

    pub fn restrictions(&self) -> Restrictions {
        let disabled = self.disable.iter().flatten().copied().collect();
        Restrictions {
            pin: self.ingress_api,
            disabled,
            has_teams: self.gateway_service.0.is_some(),
        }
    }

    pub fn namespaces(&self) -> anyhow::Result<Namespaces> {
        let functions = self.function_namespaces.iter().flatten().cloned().collect();
        Ok(Namespaces {
            watched: self.watched()?,
            functions,
            gateway: self.gateway_service.0.clone(),
        })
    }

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

    /// `namespaces` are those that were added for some files' sake.
    pub fn warn_of_unwatched(&self, namespaces: Vec<String>) {
        for namespace in namespaces.iter().filter(|_| self.has_operators_namespaces) {
            super::output::warning(format_args!(
                "the operator does not watch {namespace}, so nothing there is served until it does"
            ));
        }
    }

    /// The same, unless they have said that all are.
    pub fn names_some_namespaces(&self) -> bool {
        self.names_namespaces() && self.watched().is_ok_and(|watched| watched.is_some())
    }

    /// Whether the flags are those of an operator that is meant to serve FunctionIngressSets. Any other does if it may.
    pub fn has_sets(&self) -> bool {
        self.function_namespaces.iter().any(Option::is_some)
    }

    /// For what has to go in one namespace.
    pub fn first_namespace(&self) -> anyhow::Result<String> {
        let mut watched = self.watched()?.unwrap_or_default();
        watched.sort_by_key(|name| self.has_operators_namespaces && name != DEFAULT_NAMESPACE);
        Ok(watched
            .into_iter()
            .next()
            .unwrap_or_else(|| DEFAULT_NAMESPACE.into()))
    }

    /// Where a new object goes that names no namespace. With teams that is the context's, as it is for kubectl.
    pub async fn home_namespace(&self) -> anyhow::Result<String> {
        match self.gateway_service.0.is_some()
            && !self.names_some_namespaces()
            && self.target.has_cluster()
        {
            true => Ok(self.target.config().await?.default_namespace),
            false => self.first_namespace(),
        }
    }

    /// The Lease, if there is an election.
    pub fn lease(&self, own_namespace: &str) -> anyhow::Result<Option<Key>> {
        self.leader_elect
            .then(|| self.lease_key(own_namespace))
            .transpose()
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

    pub fn lease_key(&self, own_namespace: &str) -> anyhow::Result<Key> {
        let namespace = match &self.lease_namespace {
            Some(namespace) => namespace.clone(),
            None if self.target.is_in_cluster() => own_namespace.into(),
            None => self.first_namespace()?,
        };
        Ok(Key::new(&namespace, &self.lease_name))
    }
}
