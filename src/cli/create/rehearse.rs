//! Tries every FunctionIngress before `create` writes any, so that a refusal leaves none of them behind.

use std::collections::BTreeSet;

use anyhow::{anyhow, bail, ensure};
use kube::api::{DynamicObject, PostParams};
use kube::{Api, Client};
use serde_json::Value;

use super::args::CreateArgs;
use super::submit::cannot_create;
use crate::api::function_ingress::{API_VERSION, APPLY};
use crate::api::{Key, Kind, Object};
use crate::cli::connection::Connection;
use crate::cli::flags::SharedFlags;
use crate::cli::live::LiveRoutes;
use crate::cli::snapshot::{Extent, Snapshot};
use crate::cli::unapplied::Unapplied;
use crate::cli::{output, rivals};
use crate::kube::transport::{code, words};
use crate::kube::{connect, encode, resource};
use crate::model::{Reason, Report, Team};
use crate::pipeline::in_memory;

/// Tries the objects on the API server, and then as the operator would. Gives the keys of those that already exist.
pub async fn rehearse(
    connection: &Connection,
    objects: &[Object],
    args: &CreateArgs,
    shared: &SharedFlags,
) -> anyhow::Result<Vec<Key>> {
    let client = connection.client().await?;
    let capabilities = connection
        .served()
        .await?
        .capabilities(&shared.restrictions());
    if let Some(why) = capabilities.why_missing(Kind::FunctionIngress) {
        bail!(why);
    }
    if args.wait && !capabilities.has_status {
        bail!("--wait needs status, which this CRD lacks; {APPLY}");
    }
    let resource = resource(Kind::FunctionIngress, API_VERSION);
    let dry_run = PostParams {
        dry_run: true,
        ..PostParams::default()
    };
    let mut existing = Vec::new();
    for object in objects {
        let api = Api::<DynamicObject>::namespaced_with(
            client.clone(),
            object.key.namespace(),
            &resource,
        );
        let manifest = serde_json::from_value(encode(object, API_VERSION))?;
        match api.create(&dry_run, &manifest).await {
            Ok(stored) => require_unpruned(object, &stored)?,
            Err(error) if code(&error) == Some(409) => {
                require_same_as_existing(client, object).await?;
                existing.push(object.key.clone());
            }
            Err(error) => return Err(cannot_create(object, &error)),
        }
    }
    try_as_operator(connection, objects, args, shared).await?;
    Ok(existing)
}

/// Fails unless the API server would store each field of the spec as it was sent.
fn require_unpruned(object: &Object, stored: &DynamicObject) -> anyhow::Result<()> {
    let Some(fields) = object.function_ingress().and_then(Value::as_object) else {
        return Ok(());
    };
    for (field, value) in fields {
        if stored.data["spec"][field] != *value {
            bail!(
                "the cluster would not keep spec.{field} of {object}; if its CRD is an earlier one, {APPLY}"
            );
        }
    }
    Ok(())
}

/// Fails unless the FunctionIngress that already has this name has the same spec and annotations.
async fn require_same_as_existing(client: &Client, object: &Object) -> anyhow::Result<()> {
    let live = connect(client, Kind::FunctionIngress, API_VERSION)
        .get(&object.key)
        .await;
    let live =
        live.map_err(|error| anyhow!("{object} exists, and cannot be read: {}", words(&error)))?;
    let has_annotations = object
        .meta
        .annotations
        .iter()
        .all(|(key, value)| live.meta.annotations.get(key) == Some(value));
    ensure!(
        !live.meta.terminating,
        "{object} is being deleted; try again once it has gone"
    );
    ensure!(
        live.spec == object.spec && has_annotations,
        "{object} already exists, with other rules; choose another name, or replace it by adding \
         `--dry-run=client -o yaml | kubectl apply -f -`"
    );
    Ok(())
}

/// Plans the objects in memory, since the API server takes a FunctionIngress that no grant covers, or whose route is
/// taken. Finding conflicts needs the whole cluster to be read, which only a dry run does.
async fn try_as_operator(
    connection: &Connection,
    objects: &[Object],
    args: &CreateArgs,
    shared: &SharedFlags,
) -> anyhow::Result<()> {
    let settings = shared.settings();
    let mut namespaces = shared.namespaces()?;
    let needs_grant = objects
        .iter()
        .any(|object| Team::of(&object.key, &settings).is_some());
    let extent = if args.is_dry_run() {
        Extent::AllRoutes
    } else if needs_grant {
        Extent::Only(&[Kind::DomainGrant, Kind::Service])
    } else {
        return Ok(());
    };
    let given = Unapplied::of(objects.to_vec());
    shared.warn_of_unwatched(given.add_namespaces(&mut namespaces));
    let snapshot = Snapshot::take(connection, shared, namespaces, extent).await?;
    if let Some(why) = snapshot.why_incomplete() {
        output::warning(format_args!("conflicts were not looked for: {why}"));
    }
    let has_all_routes = args.is_dry_run() && snapshot.why_incomplete().is_none();

    let mut cluster = snapshot.cluster();
    let mut unapplied = given.clone();
    unapplied.merge_with_stored(&snapshot);
    let new_keys = unapplied.apply(&mut cluster);
    for (key, report) in &in_memory::settle(&mut cluster, &settings) {
        if !new_keys.contains(key) {
            continue;
        }
        if report.is_grant_in_doubt() {
            let message = report.outcome().message;
            output::warning(format_args!(
                "FunctionIngress {key} may not be allowed: {message}"
            ));
            continue;
        }
        require_grant(key, report)?;
        if has_all_routes {
            require_free_routes(key, report)?;
        }
    }
    if args.is_dry_run()
        && let Some(live) = LiveRoutes::for_rivals(&snapshot, shared, given)
    {
        require_no_rivals(&new_keys, &live)?;
    }
    Ok(())
}

/// Fails if someone else's route would get the requests, and warns if one would tie.
fn require_no_rivals(keys: &BTreeSet<Key>, live: &LiveRoutes) -> anyhow::Result<()> {
    for rival in rivals::find(keys, live) {
        ensure!(!rival.is_certain, rival.message);
        output::warning(rival.message);
    }
    Ok(())
}

fn require_grant(key: &Key, report: &Report) -> anyhow::Result<()> {
    let outcome = report.outcome();
    if outcome.reason == Reason::NotAllowed {
        bail!("FunctionIngress {key}: {outcome}");
    }
    Ok(())
}

/// Fails if a route or a name is taken, and warns of a route that cannot be served for another reason.
fn require_free_routes(key: &Key, report: &Report) -> anyhow::Result<()> {
    let outcome = report.outcome();
    match outcome.reason {
        Reason::RouteConflict | Reason::NameTaken => bail!("FunctionIngress {key}: {outcome}"),
        Reason::Unsupported | Reason::BackendNotFound => {
            output::warning(format_args!("FunctionIngress {key}: {outcome}"));
        }
        _ => {}
    }
    Ok(())
}
