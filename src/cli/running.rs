//! Takes the flags of the operator that is running, so that a command sees the cluster as it does.

use std::ffi::OsString;
use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Parser};
use kube::Client;
use tokio::time::timeout;

use super::command_line::{Cli, grammar};
use super::connection::Connection;
use super::container_flags::DeployedFlag;
use super::deployments::DeployedOperator;
use super::flags::SharedFlags;
use super::{doctor, output};
use crate::api::Kind;

/// A command that cannot reach the cluster says so itself, and should not wait here first.
const PATIENCE: Duration = Duration::from_secs(5);

/// Parses `args` again, with the flags of the running operator wherever the user has given none.
pub async fn with_operators_flags(
    mut cli: Cli,
    mut args: Vec<OsString>,
    connection: &Connection,
) -> Cli {
    if let Some(namespace) = contexts_namespace(connection, &cli.shared).await {
        args.insert(1, format!("--namespace={namespace}").into());
        cli = Cli::parse_from(&args);
    }
    let given = grammar().get_matches_from(&args);
    let flags = flags_to_take(connection, &cli.shared, &given).await;
    let has_operators_namespaces = !flags.is_empty() && !cli.shared.names_namespaces();
    args.splice(1..1, flags.into_iter().map(OsString::from));
    cli = Cli::parse_from(&args);
    cli.shared.has_operators_namespaces = has_operators_namespaces;
    cli
}

/// The deployed operator's flags, less those that the user has given. The user is told which are taken.
async fn flags_to_take(
    connection: &Connection,
    shared: &SharedFlags,
    given: &ArgMatches,
) -> Vec<String> {
    let Some(operator) = find_operator(connection, shared).await else {
        return Vec::new();
    };
    let mut flags = Vec::new();
    for flag in &operator.flags {
        if !is_given(flag, shared, given) && is_valid(flag) {
            flags.push(flag.argument.clone());
        }
    }
    if !flags.is_empty() {
        output::note(format_args!(
            "using the flags of Deployment {}: {}",
            operator.key,
            flags.join(" ")
        ));
    }
    flags
}

/// The one Deployment of this operator that the command is about. If there are several, the user is warned.
async fn find_operator<'a>(
    connection: &'a Connection,
    shared: &SharedFlags,
) -> Option<&'a DeployedOperator> {
    let Ok(Ok(deployments)) = timeout(PATIENCE, connection.deployments(shared)).await else {
        return None;
    };
    let mut candidates = Vec::from_iter(deployments.all.iter().filter(|deployed| deployed.is_ours));
    let namespace = shared.first_namespace().unwrap_or_default();
    if candidates.len() > 1 || shared.names_some_namespaces() {
        candidates.retain(|deployed| deployed.watches(&namespace));
    }
    if candidates.iter().any(|deployed| deployed.is_scaled_up) {
        candidates.retain(|deployed| deployed.is_scaled_up);
    }
    if candidates.len() > 1 {
        output::warning(format_args!(
            "several operators watch {namespace}, so none of their flags are used"
        ));
        return None;
    }
    candidates.pop()
}

/// Whether the user has set a flag, as an argument or in the environment.
fn is_given(flag: &DeployedFlag, shared: &SharedFlags, given: &ArgMatches) -> bool {
    if flag.names_namespaces() {
        return shared.names_namespaces();
    }
    !matches!(
        given.value_source(flag.id),
        None | Some(ValueSource::DefaultValue)
    )
}

fn is_valid(flag: &DeployedFlag) -> bool {
    let args = ["ingress-operator", flag.argument.as_str()];
    grammar().try_get_matches_from(args).is_ok()
}

/// The namespace of the kubeconfig's context, if the user may list FunctionIngresses there and not where the operator's
/// are. Such a user, who may be a team, means their own namespace.
async fn contexts_namespace(connection: &Connection, shared: &SharedFlags) -> Option<String> {
    let client = connection.client().await.ok()?;
    let usual = shared.first_namespace().ok()?;
    let own = client.default_namespace();
    if own == usual || shared.names_namespaces() {
        return None;
    }
    let ask = async { may_list(client, own).await && !may_list(client, &usual).await };
    let may_list_only_own = timeout(PATIENCE, ask).await.ok()?;
    if !may_list_only_own {
        return None;
    }
    output::note(format_args!("using the context's namespace, {own}"));
    Some(own.into())
}

async fn may_list(client: &Client, namespace: &str) -> bool {
    doctor::caller_may(client, "list", Kind::FunctionIngress, namespace).await
}
