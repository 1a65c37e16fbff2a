//! Reads a deployed operator's flags from the arguments and the environment of its container.

use std::ffi::OsString;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches};
use serde_json::Value;

use super::command_line::grammar;
use super::flags::DEFAULT_NAMESPACE;
use super::go_flags;
use crate::api::json::{items, text};

const NAMESPACE: &str = "namespace";
const ALL_NAMESPACES: &str = "all_namespaces";
/// The ids of the flags that say which namespaces are watched.
const NAMESPACE_FLAGS: [&str; 2] = [NAMESPACE, ALL_NAMESPACES];
/// The ids of the other flags that decide what the operator sees and writes.
const OTHER_FLAGS: [&str; 9] = [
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

/// The values that turn on a flag that takes no value.
const TRUE_WORDS: [&str; 6] = ["true", "1", "yes", "on", "t", "y"];

/// One flag of a deployed operator.
#[derive(Clone)]
pub struct DeployedFlag {
    /// clap's id for the flag.
    pub id: &'static str,
    /// The flag as `--name=value`, or as `--name` if it takes no value.
    pub argument: String,
}

impl DeployedFlag {
    /// Whether the flag says which namespaces are watched.
    pub fn names_namespaces(&self) -> bool {
        NAMESPACE_FLAGS.contains(&self.id)
    }

    /// Whether the flag has the operator watch this namespace.
    pub fn covers_namespace(&self, namespace: &str) -> bool {
        match self.id {
            ALL_NAMESPACES => true,
            NAMESPACE => self
                .argument
                .split(['=', ','])
                .any(|name| name.trim() == namespace),
            _ => false,
        }
    }
}

/// The flags that decide what a container's operator sees and writes. `pod_namespace` is where it runs.
pub fn read(container: &Value, pod_namespace: &str) -> Vec<DeployedFlag> {
    let grammar = grammar();
    let arguments = parse_arguments(container, grammar.clone());
    let environment = ContainerEnvironment {
        variables: items(&container["env"]),
        pod_namespace,
    };
    let mut flags = Vec::new();
    for id in NAMESPACE_FLAGS.into_iter().chain(OTHER_FLAGS) {
        if let Some(definition) = grammar.get_arguments().find(|arg| arg.get_id() == id)
            && let Some(value) =
                typed_value(&arguments, id).or_else(|| environment.value_for(definition))
            && let Some(argument) = as_argument(definition, &value)
        {
            flags.push(DeployedFlag { id, argument });
        }
    }
    if !flags.iter().any(DeployedFlag::names_namespaces) {
        flags.push(default_namespace_flag(&environment));
    }
    // The Lease defaults to the pod's namespace, which a command that runs elsewhere has to be told.
    if has_flag(&flags, "leader_elect") && !has_flag(&flags, "lease_namespace") {
        flags.push(DeployedFlag {
            id: "lease_namespace",
            argument: format!("--lease-namespace={pod_namespace}"),
        });
    }
    flags
}

fn has_flag(flags: &[DeployedFlag], id: &str) -> bool {
    flags.iter().any(|flag| flag.id == id)
}

/// Parses as much as it can of a container's arguments, and takes nothing from this process's own environment.
fn parse_arguments(container: &Value, grammar: clap::Command) -> ArgMatches {
    let mut words = vec![OsString::from("ingress-operator")];
    let after_program = items(&container["command"]).iter().skip(1);
    for word in after_program.chain(items(&container["args"])) {
        words.push(text(word).into());
    }
    grammar
        .mut_args(|arg| arg.env(None))
        .ignore_errors(true)
        .try_get_matches_from(go_flags::translate(words.into_iter()))
        .unwrap_or_default()
}

/// A flag's values in the arguments, joined by commas.
fn typed_value(arguments: &ArgMatches, id: &str) -> Option<String> {
    let Ok(Some(values)) = arguments.try_get_raw(id) else {
        return None;
    };
    if arguments.value_source(id) != Some(ValueSource::CommandLine) {
        return None;
    }
    Some(Vec::from_iter(values.map(|value| value.to_string_lossy())).join(","))
}

/// Writes a flag as one argument. A flag that takes no value and is turned off needs none.
fn as_argument(definition: &Arg, value: &str) -> Option<String> {
    let name = definition
        .get_long()
        .unwrap_or(definition.get_id().as_str());
    if definition.get_action().takes_values() {
        Some(format!("--{name}={value}"))
    } else if TRUE_WORDS.contains(&value.to_lowercase().as_str()) {
        Some(format!("--{name}"))
    } else {
        None
    }
}

/// The flag for what an operator watches when no flag says. That goes by the incumbent's `ingress_namespace`.
fn default_namespace_flag(environment: &ContainerEnvironment) -> DeployedFlag {
    match environment
        .get("ingress_namespace")
        .unwrap_or(DEFAULT_NAMESPACE)
    {
        "" => DeployedFlag {
            id: ALL_NAMESPACES,
            argument: "--all-namespaces".into(),
        },
        names => DeployedFlag {
            id: NAMESPACE,
            argument: format!("--namespace={names}"),
        },
    }
}

/// A container's environment variables, as far as its Deployment shows them.
struct ContainerEnvironment<'a> {
    variables: &'a [Value],
    pod_namespace: &'a str,
}

impl ContainerEnvironment<'_> {
    /// A variable's value. Of those that come from elsewhere, only the pod's namespace is known.
    fn get(&self, name: &str) -> Option<&str> {
        let variable = self
            .variables
            .iter()
            .rfind(|variable| variable["name"] == name)?;
        let source = &variable["valueFrom"];
        if source.is_null() {
            Some(text(&variable["value"]))
        } else if source["fieldRef"]["fieldPath"] == "metadata.namespace" {
            Some(self.pod_namespace)
        } else {
            None
        }
    }

    /// The value of a flag's variable, unless that is empty.
    fn value_for(&self, flag: &Arg) -> Option<String> {
        match self.get(flag.get_env()?.to_str()?)? {
            "" => None,
            value => Some(value.into()),
        }
    }
}
