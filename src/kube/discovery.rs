//! Asks the API server what it serves.
//!
//! Only the group versions in use are asked for, because one broken aggregated API fails full discovery. Each
//! is searched for the resource, because 1.17 and 1.18 serve `networking.k8s.io/v1` without Ingress in it.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures::future::join_all;
use kube::Client;
use tokio::time::{Instant, timeout};

use super::transport::{code, words};
use super::{ServedApis, parse_version, schema};
use crate::api::{Kind, function_ingress as crd};
use crate::proxy;

pub const OLD_CRD: &str = "openfaas.com/v1alpha2";
/// After this long, a server that answers but is not ready is taken at its word all the same.
const PATIENCE: Duration = Duration::from_secs(20);
/// An aggregated API that hangs must not hold up the probe.
const OPTIONAL_DEADLINE: Duration = Duration::from_secs(3);

/// The server builds an OpenAPI document when it is first asked for it.
const SCHEMA_DEADLINE: Duration = Duration::from_secs(10);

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
        let request = http::Request::get("/readyz")
            .body(Vec::new())
            .map_err(kube::Error::HttpError);
        let answer = async { client.request_text(request?).await }.await;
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

/// For an optional API that fails to answer, `last` stands. With no `last` it counts as served: its watch then
/// fails, which holds up only what needs it, whereas absence would change what is written.
pub async fn probe(client: &Client, last: Option<&ServedApis>) -> Result<ServedApis, Error> {
    let all = || {
        proxy::kinds().iter().copied().flat_map(|kind| {
            super::versions(kind)
                .iter()
                .map(move |&version| (kind, version))
        })
    };
    let versions: BTreeSet<_> = all()
        .map(|(_, version)| version)
        .filter(|version| version.contains('/'))
        .collect();
    let ask = async |version: &&str| {
        if all().any(|(kind, of)| kind.is_required() && of == *version) {
            return resources(client, version).await;
        }
        timeout(OPTIONAL_DEADLINE, resources(client, version))
            .await
            .unwrap_or_else(|late| Err(kube::Error::Service(late.into())))
    };
    let answers = join_all(versions.iter().map(ask)).await;
    let answers: BTreeMap<_, _> = versions.into_iter().zip(answers).collect();

    let mut served = ServedApis::default();
    for (kind, version) in all() {
        let is_served = match answers.get(version) {
            None => true,
            Some(Ok(names)) => names.iter().any(|name| name == kind.about().plural),
            Some(Err(_)) if !kind.is_required() => {
                last.is_none_or(|last| last.kinds.contains(&(kind, version)))
            }
            Some(Err(error)) if code(error).is_none() => {
                return Err(Error::Unreachable(words(error)));
            }
            Some(Err(error)) => return Err(Error::Failed(version, words(error))),
        };
        served.kinds.extend(is_served.then_some((kind, version)));
    }
    if served.versions_of(Kind::Ingress).next().is_none() {
        return Err(Error::NoIngress);
    }
    let crd = answers
        .get(crd::API_VERSION)
        .into_iter()
        .flatten()
        .flatten();
    served.status_subresource = crd
        .into_iter()
        .any(|name| name == "functioningresses/status");
    if served.versions_of(Kind::FunctionIngress).next().is_none() {
        let old = resources(client, OLD_CRD)
            .await
            .map_err(|error| Error::Failed(OLD_CRD, words(&error)))?;
        served.old_crd = old
            .iter()
            .any(|name| name == Kind::FunctionIngress.about().plural);
    }
    for (kind, version) in served.kinds.clone() {
        let last = last.and_then(|last| last.schemas.get(&kind));
        let read = timeout(SCHEMA_DEADLINE, schema::read(client, kind, version, last)).await;
        if let Some(schema) = read.ok().flatten().or(last.cloned()) {
            served.schemas.insert(kind, schema);
        }
    }
    Ok(served)
}

async fn resources(client: &Client, api_version: &str) -> kube::Result<Vec<String>> {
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

/// For logs and advice. It never chooses an API.
pub async fn server_version(client: &Client) -> Option<semver::Version> {
    parse_version(&client.apiserver_version().await.ok()?.git_version).ok()
}
