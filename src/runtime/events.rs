//! Events, sent from a bounded side queue so that they never delay a route.
//!
//! They are core/v1 Events, the only kind that every supported cluster serves.

use std::time::Duration;

use arcstr::ArcStr;
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use kube::api::PostParams;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tracing::warn;

use super::metrics::Metrics;
use crate::api::{Key, Kind, Object, function_ingress as crd};
use crate::cluster::backoff;
use crate::kube::transport::{code, remedy, words};
use crate::model::{Outcome, Reason};

/// The queue has room for the largest start that is measured. Beyond that, Events are dropped; the status still tells.
const CAPACITY: usize = 12_000;
/// While routes are being written, one Event goes out this often.
const TRICKLE: Duration = Duration::from_millis(250);
const ATTEMPTS: u32 = 6;

/// An Event about a FunctionIngress, as it waits in the queue.
struct Event {
    subject: Key,
    uid: Box<str>,
    /// The reason is `None` for a warning about a route that is written all the same.
    reason: Option<Reason>,
    message: ArcStr,
    time: Timestamp,
}

/// The end of the queue at which passes add Events.
pub struct Events {
    queue: mpsc::Sender<Event>,
    /// Routes are being written, so Events only trickle out.
    held: watch::Sender<bool>,
    last_message: Mutex<ArcStr>,
}

/// The end of the queue from which Events are sent.
pub struct Outbox {
    queue: mpsc::Receiver<Event>,
    held: watch::Receiver<bool>,
}

pub fn channel() -> (Events, Outbox) {
    let (queue, receiver) = mpsc::channel(CAPACITY);
    let (held, is_held) = watch::channel(false);
    (
        Events {
            queue,
            held,
            last_message: Mutex::default(),
        },
        Outbox {
            queue: receiver,
            held: is_held,
        },
    )
}

impl Events {
    pub fn outcome(&self, subject: &Object, outcome: Outcome) {
        self.push(subject, Some(outcome.reason), &outcome.message);
    }

    pub fn warning(&self, subject: &Object, message: &str) {
        self.push(subject, None, message);
    }

    /// Slows Events to a trickle, or lets them flow again.
    pub fn hold(&self, held: bool) {
        self.held
            .send_if_modified(|was| std::mem::replace(was, held) != held);
    }

    /// Shares the text of the last message if this one is equal to it. At a start, thousands in a row say the same.
    fn shared_text(&self, message: &str) -> ArcStr {
        let mut last = self.last_message.lock();
        if *last != message {
            *last = message.into();
        }
        last.clone()
    }

    fn push(&self, subject: &Object, reason: Option<Reason>, message: &str) {
        let event = Event {
            subject: subject.key.clone(),
            uid: subject.meta.uid.as_str().into(),
            reason,
            message: self.shared_text(message),
            time: Timestamp::now(),
        };
        if self.queue.try_send(event).is_err() {
            tracing::debug!("dropped an Event, as the queue is full");
        }
    }
}

impl Outbox {
    /// Sends until `finish` resolves and the queue is empty.
    pub async fn deliver(
        mut self,
        client: &Client,
        metrics: &Metrics,
        finish: impl Future<Output = ()>,
    ) {
        let mut finish = std::pin::pin!(finish);
        let mut complained = false;
        loop {
            let event = tokio::select! {
                biased;
                Some(event) = self.queue.recv() => event,
                () = &mut finish => return,
            };
            let _ = timeout(TRICKLE, self.held.wait_for(|held| !held)).await;
            let sent = send(client, &event).await;
            metrics.wrote("Event", "create", sent.is_ok());
            // A namespace that is being deleted refuses Events too, which is nobody's problem.
            if let Err(error) = sent
                && !words(&error).contains("being terminated")
                && code(&error) != Some(404)
                && !complained
            {
                complained = true;
                warn!(
                    "going without Events ({}){}",
                    words(&error),
                    remedy(&error, "create events")
                );
            }
        }
    }
}

fn manifest(event: &Event) -> Value {
    let Event {
        subject,
        uid,
        reason,
        message,
        time,
    } = event;
    let stem: String = subject.name().chars().take(200).collect();
    json!({
        "apiVersion": "v1",
        "kind": "Event",
        // The name is the same on each attempt, so a lost answer makes no second Event.
        "metadata": {"name": format!("{}.{:x}", stem.trim_end_matches(['.', '-']), time.as_nanosecond())},
        "involvedObject": {
            "apiVersion": crd::API_VERSION,
            "kind": Kind::FunctionIngress.name(),
            "namespace": subject.namespace(),
            "name": subject.name(),
            "uid": uid,
        },
        "type": if *reason == Some(Reason::Reconciled) { "Normal" } else { "Warning" },
        "reason": reason.map_or("CheckSpec".into(), |reason| reason.to_string()),
        "message": message.as_str(),
        "source": {"component": "ingress-operator"},
        "firstTimestamp": format!("{time:.0}"),
        "lastTimestamp": format!("{time:.0}"),
        "count": 1,
    })
}

/// Creates an Event, and tries again after a failure that may pass.
async fn send(client: &Client, event: &Event) -> kube::Result<()> {
    let body = manifest(event);
    let events = kube::core::Request::new(format!(
        "/api/v1/namespaces/{}/events",
        event.subject.namespace()
    ));
    let mut attempt = 0;
    loop {
        attempt += 1;
        let request = events
            .create(&PostParams::default(), body.to_string().into())
            .map_err(kube::Error::BuildRequest)?;
        let Err(error) = client.request_text(request).await else {
            return Ok(());
        };
        match code(&error) {
            Some(409) => return Ok(()),
            None | Some(401 | 429 | 500..) if attempt < ATTEMPTS => {
                sleep(backoff(attempt, Duration::from_secs(5))).await
            }
            _ => return Err(error),
        }
    }
}
