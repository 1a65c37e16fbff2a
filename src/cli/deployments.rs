//! The operators that are deployed, and their flags.

use std::ffi::OsString;

use clap::parser::ValueSource;
use kube::Client;
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::Value;

use super::flags::{DEFAULT_NAMESPACE, SharedFlags};
use super::go_flags;
use crate::api::json::{items, text};
use crate::api::{Key, bounded, split};
use crate::kube::Lister;
use crate::kube::transport::words;

pub const NAMESPACES: [&str; 2] = ["namespace", "all_namespaces"];
/// The flags that decide what the operator sees and writes, besides those.
const OTHERS: [&str; 9] = [
    "ingress_api",
    "disable",
    "default_class",
    "gateway_service",
    "cluster_domain",
    "function_namespaces",
    "leader_elect",
    "lease_name",
    "lease_namespace",
];

/// A Deployment of this operator, or of openfaas/ingress-operator.
#[derive(Clone)]
pub struct Deployed {
    pub key: Key,
    pub is_ours: bool,
    /// It has pods, or is meant to.
    pub is_scaled_up: bool,
    pub is_available: bool,
    /// By the ids of the flags. One that takes no value has none.
    pub flags: Vec<(&'static str, String)>,
}

impl Deployed {
    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|(_, found)| found == flag)
    }

    pub fn watches(&self, namespace: &str) -> bool {
        let lists = |flag: &str| flag.split(['=', ',']).any(|name| name.trim() == namespace);
        self.flags
            .iter()
            .any(|(id, flag)| *id == NAMESPACES[1] || (*id == NAMESPACES[0] && lists(flag)))
    }
}

#[derive(Clone)]
pub struct Deployments {
    pub all: Vec<Deployed>,
    /// Why they could not be listed in every namespace. `all` then has those in the namespaces at hand.
    pub refusal: Option<String>,
}

impl Deployments {
    pub async fn find(client: &Client, shared: &SharedFlags) -> Self {
        let lister = Lister::new(client.clone());
        let refusal = match list(&lister, "/apis/apps/v1/deployments").await {
            Ok(all) => return Self { all, refusal: None },
            Err(error) => Some(words(&error)),
        };
        let mut near = shared
            .namespaces()
            .unwrap_or_default()
            .watched
            .unwrap_or_default();
        if !near.iter().any(|namespace| namespace == DEFAULT_NAMESPACE) {
            near.push(DEFAULT_NAMESPACE.into());
        }
        let mut all = Vec::new();
        for namespace in near {
            let url = format!("/apis/apps/v1/namespaces/{namespace}/deployments");
            all.extend(list(&lister, &url).await.unwrap_or_default());
        }
        Self { all, refusal }
    }
}

async fn list(lister: &Lister, url: &str) -> kube::Result<Vec<Deployed>> {
    let mut operators = Vec::new();
    let keep = |json: &str| {
        operators.extend(read(json));
        Ok(())
    };
    lister.list(url, ListParams::default(), keep).await?;
    Ok(operators)
}

/// Gives `None` for any other Deployment, even one that cannot be read.
fn read(json: &str) -> Option<Deployed> {
    #[derive(Deserialize)]
    struct Names {
        namespace: String,
        name: String,
    }

    let [metadata, spec, status] = split::fields(json, ["metadata", "spec", "status"]).ok()?;
    let Names { namespace, name } = serde_json::from_str(metadata).ok()?;
    let (spec, status) = (bounded::parse(spec).ok()?, bounded::parse(status).ok()?);
    let containers = items(&spec["template"]["spec"]["containers"]);
    // Other products have the same words in their names. Our chart's container is known whatever its image is called.
    let is_it = |container: &&Value| {
        let image = text(&container["image"])
            .rsplit('/')
            .next()
            .and_then(|name| name.split([':', '@']).next());
        let has_our_flag = items(&container["args"])
            .iter()
            .any(|arg| text(arg).starts_with("--ingress-api="));
        image == Some("ingress-operator")
            || (container["name"] == "ingress-operator" && has_our_flag)
    };
    let container = containers.iter().find(is_it)?;
    let key = Key::new(&namespace, &name);
    Some(Deployed {
        is_ours: !text(&container["image"]).contains("openfaas/ingress-operator"),
        is_scaled_up: spec["replicas"] != 0 || status["replicas"].as_i64() > Some(0),
        is_available: status["availableReplicas"].as_i64() > Some(0),
        flags: flags_of(container, key.namespace()),
        key,
    })
}

/// From its arguments and its environment, each as `--name=value`.
fn flags_of(container: &Value, own_namespace: &str) -> Vec<(&'static str, String)> {
    let variable = |name: &str| {
        let found = items(&container["env"])
            .iter()
            .rfind(|variable| variable["name"] == name)?;
        match text(&found["valueFrom"]["fieldRef"]["fieldPath"]) {
            "metadata.namespace" => Some(own_namespace),
            _ => found["valueFrom"].is_null().then(|| text(&found["value"])),
        }
    };
    let command = super::command();
    let words = items(&container["command"])
        .iter()
        .skip(1)
        .chain(items(&container["args"]))
        .map(text);
    let words = go_flags::translate(
        ["ingress-operator"]
            .into_iter()
            .chain(words)
            .map(OsString::from),
    );
    let parsed = command
        .clone()
        .mut_args(|arg| arg.env(None))
        .ignore_errors(true)
        .try_get_matches_from(words)
        .unwrap_or_default();
    let mut flags = Vec::new();
    for id in NAMESPACES.into_iter().chain(OTHERS) {
        let Some(arg) = command.get_arguments().find(|arg| arg.get_id() == id) else {
            continue;
        };
        let typed = parsed
            .try_get_raw(id)
            .ok()
            .flatten()
            .filter(|_| parsed.value_source(id) == Some(ValueSource::CommandLine));
        let typed = typed
            .map(|values| Vec::from_iter(values.map(|value| value.to_string_lossy())).join(","));
        let value = typed.or_else(|| {
            variable(arg.get_env()?.to_str()?)
                .filter(|it| !it.is_empty())
                .map(String::from)
        });
        let long = arg.get_long().unwrap_or(id);
        flags.extend(value.and_then(|value| {
            match arg.get_action().takes_values() {
                true => Some((id, format!("--{long}={value}"))),
                false => ["true", "1", "yes", "on", "t", "y"]
                    .contains(&&*value.to_lowercase())
                    .then(|| (id, format!("--{long}"))),
            }
        }));
    }
    if !flags.iter().any(|(id, _)| NAMESPACES.contains(id)) {
        flags.push(
            match variable("ingress_namespace").unwrap_or(DEFAULT_NAMESPACE) {
                "" => (NAMESPACES[1], "--all-namespaces".into()),
                names => (NAMESPACES[0], format!("--namespace={names}")),
            },
        );
    }
    let has = |wanted| flags.iter().any(|(id, _)| *id == wanted);
    if has("leader_elect") && !has("lease_namespace") {
        flags.push((
            "lease_namespace",
            format!("--lease-namespace={own_namespace}"),
        ));
    }
    flags
}
