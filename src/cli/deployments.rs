//! Finds the operators that are deployed in a cluster.

use kube::Client;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::Value;

use super::container_flags::{self, DeployedFlag};
use super::flags::{DEFAULT_NAMESPACE, SharedFlags};
use crate::api::json::{items, text};
use crate::api::{Key, bounded, split};
use crate::kube::Lister;
use crate::kube::transport::words;

/// A Deployment of this operator, or of openfaas/ingress-operator.
#[derive(Clone)]
pub struct DeployedOperator {
    pub key: Key,
    /// The Deployment is of this operator, and not of the incumbent.
    pub is_ours: bool,
    /// The Deployment has pods, or is meant to.
    pub is_scaled_up: bool,
    pub is_available: bool,
    /// The flags that decide what the operator sees and writes.
    pub flags: Vec<DeployedFlag>,
}

impl DeployedOperator {
    /// Whether the operator has this flag, which is written as `--name` or `--name=value`.
    pub fn has_flag(&self, argument: &str) -> bool {
        self.flags.iter().any(|flag| flag.argument == argument)
    }

    pub fn watches(&self, namespace: &str) -> bool {
        self.flags
            .iter()
            .any(|flag| flag.covers_namespace(namespace))
    }
}

/// The Deployments of operators that could be found.
#[derive(Clone)]
pub struct Deployments {
    pub all: Vec<DeployedOperator>,
    /// Why Deployments could not be listed in every namespace. `all` then has those in the namespaces at hand.
    pub refusal: Option<String>,
}

impl Deployments {
    pub async fn find(client: &Client, shared: &SharedFlags) -> Self {
        let lister = Lister::new(client.clone());
        let refusal = match list_operators(&lister, "/apis/apps/v1/deployments").await {
            Ok(all) => return Self { all, refusal: None },
            Err(error) => Some(words(&error)),
        };
        let mut namespaces = shared
            .namespaces()
            .unwrap_or_default()
            .watched
            .unwrap_or_default();
        if !namespaces
            .iter()
            .any(|namespace| namespace == DEFAULT_NAMESPACE)
        {
            namespaces.push(DEFAULT_NAMESPACE.into());
        }
        let mut all = Vec::new();
        for namespace in namespaces {
            let url = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
            all.extend(list_operators(&lister, &url).await.unwrap_or_default());
        }
        Self { all, refusal }
    }
}

async fn list_operators(lister: &Lister, url: &str) -> kube::Result<Vec<DeployedOperator>> {
    let mut operators = Vec::new();
    let keep = |json: &str| {
        if let Some(operator) = read_operator(json) {
            operators.push(operator);
        }
        Ok(())
    };
    lister.list(url, ListParams::default(), keep).await?;
    Ok(operators)
}

/// Reads a Deployment of an operator. Gives `None` for any other Deployment, and for one that cannot be read.
fn read_operator(json: &str) -> Option<DeployedOperator> {
    #[derive(Deserialize)]
    struct Names {
        namespace: String,
        name: String,
    }

    let [metadata, spec, status] = split::fields(json, ["metadata", "spec", "status"]).ok()?;
    let Names { namespace, name } = serde_json::from_str(metadata).ok()?;
    let spec = bounded::parse(spec).ok()?;
    let status = bounded::parse(status).ok()?;
    let containers = items(&spec["template"]["spec"]["containers"]);
    let container = containers
        .iter()
        .find(|container| runs_operator(container))?;
    let key = Key::new(&namespace, &name);
    Some(DeployedOperator {
        is_ours: !text(&container["image"]).contains("openfaas/ingress-operator"),
        is_scaled_up: spec["replicas"] != 0 || status["replicas"].as_i64() > Some(0),
        is_available: status["availableReplicas"].as_i64() > Some(0),
        flags: container_flags::read(container, key.namespace()),
        key,
    })
}

/// Whether a container is this operator or the incumbent.
fn runs_operator(container: &Value) -> bool {
    // Other products have the same words in their names, so the whole name has to match.
    if image_name(text(&container["image"])) == Some("ingress-operator") {
        return true;
    }
    // Our chart's container is known whatever its image is called.
    let args = items(&container["args"]);
    container["name"] == "ingress-operator"
        && args
            .iter()
            .any(|arg| text(arg).starts_with("--ingress-api="))
}

/// The last part of an image's name, without its tag or digest.
fn image_name(image: &str) -> Option<&str> {
    image.rsplit('/').next()?.split([':', '@']).next()
}
