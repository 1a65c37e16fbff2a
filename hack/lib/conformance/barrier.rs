//! Finds out when the proxy has caught up. Few proxies say so, so one route is moved to a new host, and asked for there.
//! This also shows when an object has stopped the proxy from following changes at all.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use serde_json::json;
use tokio::sync::Mutex;

use crate::api;
use crate::report::Sent;
use crate::stage::{Entrance, Stage};

#[derive(Debug, thiserror::Error)]
#[error("the proxy does not follow changes")]
pub struct Stopped;

pub struct Barrier {
    name: String,
    /// How many moves have begun.
    begun: AtomicU64,
    /// The number of the last move that has ended, and whether the proxy followed it.
    ended: Mutex<(u64, bool)>,
}

impl Barrier {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            begun: AtomicU64::new(0),
            ended: Mutex::default(),
        }
    }

    /// Returns once the proxy serves a change that was made after this was called. Cases that wait together share a move.
    pub async fn pass(&self, stage: &Stage<'_>, entrance: &Entrance) -> anyhow::Result<()> {
        let begun_earlier = self.begun.load(SeqCst);
        let mut ended = self.ended.lock().await;
        if ended.0 <= begun_earlier {
            let number = self.begun.fetch_add(1, SeqCst) + 1;
            *ended = (number, self.move_route(number, stage, entrance).await?);
        }
        if ended.1 { Ok(()) } else { Err(Stopped.into()) }
    }

    async fn move_route(
        &self,
        number: u64,
        stage: &Stage<'_>,
        entrance: &Entrance,
    ) -> anyhow::Result<bool> {
        let host = stage.host_of(&format!("{}-{number}", self.name));
        let mut route = stage.function_ingress(&self.name);
        let (field, value) = &entrance.field;
        route["spec"] = json!({
            "domain": host, "function": "barrier", "bypassGateway": true, "port": stage.port_of("barrier"), *field: value,
        });
        stage.put(route).await?;
        // The Gateway itself may ask for a login.
        let credentials = [
            ("authorization", "Basic YTpzZWNyZXQ="),
            ("cookie", "session=nameless"),
        ];
        let headers = credentials
            .map(|(name, value)| (name.into(), value.into()))
            .into();
        let sent = Sent {
            method: "GET".into(),
            host,
            path: "/".into(),
            headers,
            ..Sent::default()
        };
        let is_served =
            async || Ok((entrance.client.send(&sent).await.brief() == "barrier /").then_some(()));
        Ok(api::until(stage.options.patience, is_served)
            .await?
            .is_some())
    }
}
