//! The half of `create` that talks to the cluster.

use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use kube::api::{DynamicObject, PostParams};
use kube::{Api, Client};
use tokio::time::{Instant, sleep};

use super::{Args, DryRun};
use crate::api::function_ingress::{self as crd, APPLY};
use crate::api::{Key, Kind, Object};
use crate::cli::connection::Connection;
use crate::cli::flags::SharedFlags;
use crate::cli::live::Live;
use crate::cli::snapshot::{Extent, Snapshot};
use crate::cli::unapplied::Unapplied;
use crate::cli::{output, rivals};
use crate::kube::transport::{code, words};
use crate::kube::{connect, encode, resource};
use crate::model::{Reason, Team};
use crate::pipeline::in_memory;
use crate::status;

/// A healthy operator is done by then, and there is nothing to say.
const QUIET: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(200);

/// Tries every object on the server first, so that a refusal leaves none of them behind. Gives those that already exist.
pub async fn rehearse(
    connection: &Connection,
    objects: &[Object],
    args: &Args,
    shared: &SharedFlags,
) -> anyhow::Result<Vec<Key>> {
    let (client, served) = (connection.client().await?, connection.served().await?);
    let capabilities = served.capabilities(&shared.restrictions());
    if let Some(why) = capabilities.missing(Kind::FunctionIngress) {
        bail!(why);
    }
    ensure!(
        !args.wait || capabilities.has_status,
        "--wait needs status, which this CRD lacks; {APPLY}"
    );
    let resource = resource(Kind::FunctionIngress, crd::API_VERSION);
    let mut existing = Vec::new();
    for object in objects {
        let api = Api::<DynamicObject>::namespaced_with(
            client.clone(),
            object.key.namespace(),
            &resource,
        );
        let wire = serde_json::from_value(encode(object, crd::API_VERSION))?;
        let dry_run = PostParams {
            dry_run: true,
            ..PostParams::default()
        };
        let stored = match api.create(&dry_run, &wire).await {
            Err(error) if code(&error) == Some(409) => {
                require_same(client, object).await?;
                existing.push(object.key.clone());
                continue;
            }
            stored => stored.map_err(|error| refused(object, &error))?,
        };
        let mut fields = object
            .function_ingress()
            .and_then(|spec| spec.as_object())
            .into_iter()
            .flatten();
        if let Some((field, _)) =
            fields.find(|&(field, value)| stored.data["spec"][field] != *value)
        {
            bail!(
                "the cluster would not keep spec.{field} of {object}; if its CRD is an earlier one, {APPLY}"
            );
        }
    }
    try_out(connection, objects, args.dry_run == DryRun::Server, shared).await?;
    Ok(existing)
}

/// An error unless the one that exists has the same spec and annotations.
async fn require_same(client: &Client, object: &Object) -> anyhow::Result<()> {
    let live = connect(client, Kind::FunctionIngress, crd::API_VERSION)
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

/// The API server takes a FunctionIngress that no grant covers, or whose route is taken, so that is tried out here.
/// Conflicts need the whole cluster to be read, which only a dry run does.
async fn try_out(
    connection: &Connection,
    objects: &[Object],
    is_dry: bool,
    shared: &SharedFlags,
) -> anyhow::Result<()> {
    let (settings, mut namespaces) = (shared.settings(), shared.namespaces()?);
    if !is_dry
        && objects
            .iter()
            .all(|object| Team::of(&object.key, &settings).is_none())
    {
        return Ok(());
    }
    let extent = if is_dry {
        Extent::AllRoutes
    } else {
        Extent::Only(&[Kind::DomainGrant, Kind::Service])
    };
    let mut new = Unapplied::of(objects.to_vec());
    shared.warn_of_unwatched(new.add_namespaces(&mut namespaces));
    let snapshot = Snapshot::take(connection, shared, namespaces, extent).await?;
    let unread = snapshot.why_incomplete();
    if let Some(why) = unread {
        output::warning(format_args!("conflicts were not looked for: {why}"));
    }
    let (mut cluster, given) = (snapshot.cluster(), new.clone());
    new.note(&snapshot);
    let new = new.apply(&mut cluster);
    for (key, report) in in_memory::settle(&mut cluster, &settings)
        .iter()
        .filter(|(key, _)| new.contains(key))
    {
        let outcome = report.outcome();
        match outcome.reason {
            _ if report.is_grant_in_doubt() => {
                output::warning(format_args!(
                    "FunctionIngress {key} may not be allowed: {}",
                    outcome.message
                ));
            }
            Reason::NotAllowed => bail!("FunctionIngress {key}: {outcome}"),
            _ if !is_dry || unread.is_some() => {}
            Reason::RouteConflict | Reason::NameTaken => bail!("FunctionIngress {key}: {outcome}"),
            Reason::Unsupported | Reason::BackendNotFound => {
                output::warning(format_args!("FunctionIngress {key}: {outcome}"))
            }
            _ => {}
        }
    }
    let live = if is_dry {
        Live::for_rivals(&snapshot, shared, given)
    } else {
        None
    };
    for rival in live.iter().flat_map(|live| rivals::of(&new, live)) {
        ensure!(!rival.is_certain, rival.message);
        output::warning(rival.message);
    }
    Ok(())
}

pub async fn create(client: &Client, object: &Object) -> anyhow::Result<()> {
    let created = connect(client, Kind::FunctionIngress, crd::API_VERSION)
        .create(object)
        .await;
    created.map(drop).map_err(|error| refused(object, &error))
}

fn refused(object: &Object, error: &kube::Error) -> anyhow::Error {
    anyhow!("cannot create {object}: {}", words(error))
}

/// The URLs, once all are Ready. Gives up at once on a problem that needs a change to the spec.
pub async fn wait(
    client: &Client,
    objects: &[Object],
    timeout: Duration,
) -> anyhow::Result<Vec<String>> {
    let api = connect(client, Kind::FunctionIngress, crd::API_VERSION);
    let started = Instant::now();
    let mut urls = Vec::new();
    for object in objects {
        let mut said = String::new();
        let url = loop {
            let status = api
                .get(&object.key)
                .await
                .map(|live| status::current(&live));
            let progress = match status.as_ref().map(|status| (status::outcome_in(status), status)) {
                Ok((Some(outcome), status)) => match outcome.reason {
                    Reason::Reconciled => break status.url.clone(),
                    Reason::BackendNotFound | Reason::NotAccepted | Reason::WriteFailed => outcome.to_string(),
                    _ => bail!("{object} is not Ready: {outcome}"),
                },
                Ok((None, _)) => {
                    "the operator has not reported on it; it has to be running, and to watch this namespace".into()
                }
                Err(error) => words(error),
            };
            ensure!(
                started.elapsed() < timeout,
                "{object} is not Ready after {}: {progress}",
                humantime::format_duration(timeout)
            );
            if progress != said && started.elapsed() > QUIET {
                output::note(format_args!("waiting for {object}: {progress}"));
                said = progress;
            }
            sleep(POLL_EVERY).await;
        };
        output::note(format_args!("{object} is Ready"));
        urls.extend(url);
    }
    Ok(urls)
}
