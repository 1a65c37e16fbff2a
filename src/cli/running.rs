//! The operators that are deployed, and their flags, so that a command sees the cluster as the operator does.

use std::ffi::OsString;
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use kube::api::{DynamicObject, ListParams};
use kube::{Client, ResourceExt};
use serde_json::Value;

use super::flags::Shared;
use super::snapshot::api;
use super::{go_flags, output};
use crate::api::json::{items, text};
use crate::api::{Key, Kind};
use crate::kube::transport::words;

/// A command that cannot reach the cluster says so itself, and should not wait here first.
const PATIENCE: Duration = Duration::from_secs(5);
const NAMESPACES: [&str; 2] = ["namespace", "all_namespaces"];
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
pub struct Deployed {
    pub key: Key,
    pub is_ours: bool,
    /// It has pods, or is meant to.
    pub is_scaled_up: bool,
    pub is_available: bool,
    /// By the ids of the flags. One that takes no value has none.
    flags: Vec<(&'static str, String)>,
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

/// Those in every namespace. If that cannot be listed, those in the namespaces at hand, and why not.
pub async fn deployments(client: &Client, shared: &Shared) -> (Vec<Deployed>, Option<String>) {
    let list = async |namespace| {
        api(client, "apps/v1", "deployments", namespace)
            .list(&ListParams::default())
            .await
    };
    let error = match list(None).await {
        Ok(all) => return (all.iter().filter_map(read).collect(), None),
        Err(error) => words(&error),
    };
    let mut near = shared
        .namespaces()
        .unwrap_or_default()
        .watched
        .unwrap_or_default();
    near.extend(
        [super::flags::DEFAULT_NAMESPACE.into()]
            .into_iter()
            .filter(|usual| !near.contains(usual))
            .collect::<Vec<_>>(),
    );
    let mut found = Vec::new();
    for namespace in &near {
        found.extend(
            list(Some(namespace))
                .await
                .iter()
                .flatten()
                .filter_map(read),
        );
    }
    (found, Some(error))
}

fn read(deployment: &DynamicObject) -> Option<Deployed> {
    let (spec, status) = (&deployment.data["spec"], &deployment.data["status"]);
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
    let key = Key::new(&deployment.namespace()?, &deployment.name_any());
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
            match variable("ingress_namespace").unwrap_or(super::flags::DEFAULT_NAMESPACE) {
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

/// The deployed operator's flags, less those that the user has given. It says which it takes.
pub async fn flags(shared: &Shared, given: &ArgMatches, command: &Command) -> Vec<String> {
    let look = async { anyhow::Ok(deployments(&shared.client().await?, shared).await.0) };
    let Ok(Ok(mut found)) = tokio::time::timeout(PATIENCE, look).await else {
        return Vec::new();
    };
    found.retain(|deployed| deployed.is_ours);
    let namespace = shared.first_namespace().unwrap_or_default();
    if found.len() > 1 || shared.names_some_namespaces() {
        found.retain(|deployed| deployed.watches(&namespace));
    }
    if found.iter().any(|deployed| deployed.is_scaled_up) {
        found.retain(|deployed| deployed.is_scaled_up);
    }
    let [deployed] = &found[..] else {
        if found.len() > 1 {
            output::warning(format_args!(
                "several operators watch {namespace}, so none of their flags are used"
            ));
        }
        return Vec::new();
    };
    let is_given = |id: &str| match NAMESPACES.contains(&id) {
        true => shared.names_namespaces(),
        false => given
            .value_source(id)
            .is_some_and(|source| source != ValueSource::DefaultValue),
    };
    let is_valid = |flag: &String| {
        command
            .clone()
            .try_get_matches_from(["ingress-operator", flag])
            .is_ok()
    };
    let flags = deployed
        .flags
        .iter()
        .filter(|(id, flag)| !is_given(id) && is_valid(flag))
        .map(|(_, flag)| flag.clone());
    let flags = Vec::from_iter(flags);
    if !flags.is_empty() {
        output::note(format_args!(
            "using the flags of Deployment {}: {}",
            deployed.key,
            flags.join(" ")
        ));
    }
    flags
}

/// Someone who may not list FunctionIngresses where the operator's are, such as a team, means their context's namespace.
pub async fn own_namespace(shared: &Shared) -> Option<String> {
    let (client, usual) = (shared.client().await.ok()?, shared.first_namespace().ok()?);
    let own = Some(client.default_namespace())
        .filter(|own| *own != usual && !shared.names_namespaces())?;
    let may = async |namespace| {
        super::doctor::may(&client, "list", Kind::FunctionIngress, namespace).await
    };
    tokio::time::timeout(PATIENCE, async { may(own).await && !may(&usual).await })
        .await
        .ok()?
        .then(|| {
            output::note(format_args!("using the context's namespace, {own}"));
            own.into()
        })
}
