//! Asks the API server what it serves.
//!
//! Only the group versions in use are asked for, because one broken aggregated API fails full discovery. Each
//! is searched for the resource, because 1.17 and 1.18 serve `networking.k8s.io/v1` without Ingress in it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::join_all;
use kube::Client;
use tokio::time::{Instant, timeout};

use super::errors::{code, words};
use super::schema;
use super::served_apis::ServedApis;
use super::versions::{all_kinds_and_versions, parse_version, versions};
use crate::api::{Kind, function_ingress};
use crate::proxy;

/// The only version that the oldest FunctionIngress CRD serves.
pub const OLD_CRD: &str = "openfaas.com/v1alpha2";
/// After this long, a server that answers but is not ready is taken at its word all the same.
const PATIENCE: Duration = Duration::from_secs(20);
/// An aggregated API that hangs must not hold up the probe.
const OPTIONAL_DEADLINE: Duration = Duration::from_secs(3);
/// The server builds an OpenAPI document when it is first asked for it.
const SCHEMA_DEADLINE: Duration = Duration::from_secs(10);

/// For each API version, the names of its resources, or the failure to get them.
type ResourceLists = BTreeMap<&'static str, kube::Result<Vec<String>>>;

/// Why it cannot be told what the API server serves.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot reach the API server: {0}")]
    Unreachable(String),
    #[error("the API server is not ready: {0}")]
    NotReady(String),
    #[error("cannot discover {0}: {1}")]
    Failed(&'static str, String),
    #[error("the API server serves no Ingress, as can seem so in the middle of an upgrade")]
    NoIngress,
}

/// A server that is starting denies whole APIs, so nothing that it says is believed until it is ready.
#[derive(Default)]
pub struct Readiness {
    unready_since: Option<Instant>,
}

impl Readiness {
    pub async fn check(&mut self, client: &Client) -> Result<(), Error> {
        let answer = get_readyz(client).await;
        let since = self.unready_since.take().unwrap_or_else(Instant::now);
        let Err(error) = answer else { return Ok(()) };
        let Some(code) = code(&error) else {
            return Err(Error::Unreachable(words(&error)));
        };
        self.unready_since = Some(since);
        if code == 404 || since.elapsed() > PATIENCE {
            Ok(())
        } else {
            Err(Error::NotReady(format!("HTTP {code}")))
        }
    }
}

async fn get_readyz(client: &Client) -> kube::Result<String> {
    let request = http::Request::get("/readyz")
        .body(Vec::new())
        .map_err(kube::Error::HttpError)?;
    client.request_text(request).await
}

/// Asks which versions of each kind are served. `last` is the result of the previous probe.
pub async fn probe(client: &Client, last: Option<&ServedApis>) -> Result<ServedApis, Error> {
    let lists = list_all_resources(client).await;
    let mut served = ServedApis::default();
    for (kind, version) in all_kinds_and_versions() {
        if is_served(kind, version, &lists, last)? {
            served.kinds.push((kind, version));
        }
    }
    if !served.serves(Kind::Ingress) {
        return Err(Error::NoIngress);
    }
    if let Some(Ok(names)) = lists.get(function_ingress::API_VERSION) {
        served.status_subresource = names.iter().any(|name| name == "functioningresses/status");
    }
    if !served.serves(Kind::FunctionIngress) {
        served.old_crd = has_old_crd(client).await?;
    }
    read_schemas(client, &mut served, last).await;
    Ok(served)
}

/// Asks, all at once, for the resources of every API version that the operator could use.
async fn list_all_resources(client: &Client) -> ResourceLists {
    let mut api_versions = BTreeSet::new();
    for (_, version) in all_kinds_and_versions() {
        // The core API, whose version names no group, is always served.
        if version.contains('/') {
            api_versions.insert(version);
        }
    }
    let mut calls = Vec::new();
    for version in &api_versions {
        calls.push(list_resources_in_time(client, version));
    }
    let answers = join_all(calls).await;
    api_versions.into_iter().zip(answers).collect()
}

/// Lists an API version's resources, with a short deadline if the operator can do without that version.
async fn list_resources_in_time(client: &Client, api_version: &str) -> kube::Result<Vec<String>> {
    if has_required_kind(api_version) {
        return list_resources(client, api_version).await;
    }
    match timeout(OPTIONAL_DEADLINE, list_resources(client, api_version)).await {
        Ok(answer) => answer,
        Err(late) => Err(kube::Error::Service(late.into())),
    }
}

fn has_required_kind(api_version: &str) -> bool {
    proxy::kinds()
        .iter()
        .any(|&kind| kind.is_required() && versions(kind).contains(&api_version))
}

/// Whether a kind is served at this version.
///
/// For an optional API that fails to answer, `last` stands. With no `last` the API counts as served: its watch then
/// fails, which holds up only what needs it, whereas absence would change what is written.
fn is_served(
    kind: Kind,
    version: &'static str,
    lists: &ResourceLists,
    last: Option<&ServedApis>,
) -> Result<bool, Error> {
    match lists.get(version) {
        // Only the core API is not asked about.
        None => Ok(true),
        Some(Ok(names)) => Ok(has_resource(names, kind)),
        Some(Err(_)) if !kind.is_required() => {
            Ok(last.is_none_or(|last| last.kinds.contains(&(kind, version))))
        }
        Some(Err(error)) if code(error).is_none() => Err(Error::Unreachable(words(error))),
        Some(Err(error)) => Err(Error::Failed(version, words(error))),
    }
}

fn has_resource(names: &[String], kind: Kind) -> bool {
    names.iter().any(|name| name == kind.about().plural)
}

async fn has_old_crd(client: &Client) -> Result<bool, Error> {
    match list_resources(client, OLD_CRD).await {
        Ok(names) => Ok(has_resource(&names, Kind::FunctionIngress)),
        Err(error) => Err(Error::Failed(OLD_CRD, words(&error))),
    }
}

/// Fills in [`ServedApis::schemas`]. Where the server does not say in time, the schema from the `last` probe stands.
async fn read_schemas(client: &Client, served: &mut ServedApis, last: Option<&ServedApis>) {
    for &(kind, version) in &served.kinds {
        let last_schema = last.and_then(|last| last.schemas.get(&kind));
        let read = schema::read(client, kind, version, last_schema);
        if let Ok(Some(schema)) = timeout(SCHEMA_DEADLINE, read).await {
            served.schemas.insert(kind, schema);
        } else if let Some(schema) = last_schema {
            served.schemas.insert(kind, schema.clone());
        }
    }
}

/// The names of an API version's resources. A version that is not served has none.
async fn list_resources(client: &Client, api_version: &str) -> kube::Result<Vec<String>> {
    match client.list_api_group_resources(api_version).await {
        Ok(list) => Ok(list
            .resources
            .into_iter()
            .map(|resource| resource.name)
            .collect()),
        Err(error) if code(&error) == Some(404) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// The server's Kubernetes version, which is for logs and advice, and never chooses an API.
pub async fn server_version(client: &Client) -> Option<semver::Version> {
    parse_version(&client.apiserver_version().await.ok()?.git_version).ok()
}
