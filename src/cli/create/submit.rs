//! Creates the FunctionIngresses, and waits until they are Ready.

use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use kube::Client;
use tokio::time::{Instant, sleep};

use crate::api::function_ingress::API_VERSION;
use crate::api::{Kind, Object};
use crate::cli::output;
use crate::kube::connect;
use crate::kube::transport::words;
use crate::model::Reason;
use crate::status;

/// How long to wait before saying what for. A healthy operator is done by then.
const QUIET: Duration = Duration::from_secs(2);
const POLL_EVERY: Duration = Duration::from_millis(200);

pub async fn create(client: &Client, object: &Object) -> anyhow::Result<()> {
    match connect(client, Kind::FunctionIngress, API_VERSION)
        .create(object)
        .await
    {
        Ok(_) => Ok(()),
        Err(error) => Err(cannot_create(object, &error)),
    }
}

pub fn cannot_create(object: &Object, error: &kube::Error) -> anyhow::Error {
    anyhow!("cannot create {object}: {}", words(error))
}

/// Gives the URLs once all the objects are Ready. Gives up at once on a problem that needs a change to the spec.
pub async fn wait(
    client: &Client,
    objects: &[Object],
    timeout: Duration,
) -> anyhow::Result<Vec<String>> {
    let api = connect(client, Kind::FunctionIngress, API_VERSION);
    let started = Instant::now();
    let mut urls = Vec::new();
    for object in objects {
        let mut last_shown = String::new();
        let url = loop {
            let why = match api.get(&object.key).await {
                Ok(live) => match rollout(&live)? {
                    Rollout::Ready { url } => break url,
                    Rollout::Pending { why } => why,
                },
                Err(error) => words(&error),
            };
            ensure!(
                started.elapsed() < timeout,
                "{object} is not Ready after {}: {why}",
                humantime::format_duration(timeout)
            );
            if why != last_shown && started.elapsed() > QUIET {
                output::note(format_args!("waiting for {object}: {why}"));
                last_shown = why;
            }
            sleep(POLL_EVERY).await;
        };
        output::note(format_args!("{object} is Ready"));
        if let Some(url) = url {
            urls.push(url);
        }
    }
    Ok(urls)
}

/// How far the operator has got with a FunctionIngress.
enum Rollout {
    Ready { url: Option<String> },
    Pending { why: String },
}

/// Reads the status. A problem that waiting cannot mend is an error.
fn rollout(object: &Object) -> anyhow::Result<Rollout> {
    let status = status::current(object);
    let Some(outcome) = status::outcome_in(&status) else {
        let why = "the operator has not reported on it; it has to be running, and to watch this namespace";
        return Ok(Rollout::Pending { why: why.into() });
    };
    match outcome.reason {
        Reason::Reconciled => Ok(Rollout::Ready { url: status.url }),
        Reason::BackendNotFound | Reason::NotAccepted | Reason::WriteFailed => {
            Ok(Rollout::Pending {
                why: outcome.to_string(),
            })
        }
        _ => bail!("{object} is not Ready: {outcome}"),
    }
}
