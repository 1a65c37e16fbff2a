//! Takes the flags of the operator that is running, so that a command sees the cluster as it does.

use std::time::Duration;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use super::connection::Connection;
use super::deployments::NAMESPACES;
use super::flags::SharedFlags;
use super::output;
use crate::api::Kind;

/// A command that cannot reach the cluster says so itself, and should not wait here first.
const PATIENCE: Duration = Duration::from_secs(5);

/// The deployed operator's flags, less those that the user has given. It says which it takes.
pub async fn flags(
    connection: &Connection,
    shared: &SharedFlags,
    given: &ArgMatches,
    command: &Command,
) -> Vec<String> {
    let Ok(Ok(deployments)) = tokio::time::timeout(PATIENCE, connection.deployments(shared)).await
    else {
        return Vec::new();
    };
    let mut found = deployments.all.clone();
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
pub async fn own_namespace(connection: &Connection, shared: &SharedFlags) -> Option<String> {
    let (client, usual) = (
        connection.client().await.ok()?,
        shared.first_namespace().ok()?,
    );
    let own = Some(client.default_namespace())
        .filter(|own| *own != usual && !shared.names_namespaces())?;
    let may = async |namespace| {
        super::doctor::may(client, "list", Kind::FunctionIngress, namespace).await
    };
    tokio::time::timeout(PATIENCE, async { may(own).await && !may(&usual).await })
        .await
        .ok()?
        .then(|| {
            output::note(format_args!("using the context's namespace, {own}"));
            own.into()
        })
}
