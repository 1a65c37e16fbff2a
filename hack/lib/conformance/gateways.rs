//! A Gateway that one case has to itself, for what depends on a Gateway's listeners and policies.

use std::net::SocketAddr;

use anyhow::Context;
use serde_json::{Value, json};

use crate::api::{self, items, named, text};
use crate::barrier::Barrier;
use crate::client::Client;
use crate::stage::{Entrance, GATEWAY_API, Stage};

pub fn manifest(case: &str, spec: &Value, stage: &Stage) -> Value {
    let mut gateway = named(GATEWAY_API, "Gateway", &stage.options.namespace, case);
    gateway["spec"] = spec.clone();
    gateway["spec"]["gatewayClassName"] = json!(stage.proxy.gateway_class);
    gateway
}

/// Waits for the Gateway's address. It has to have a listener for HTTP on any host, for the barrier's sake.
pub async fn entrance(gateway: &Value, stage: &Stage<'_>) -> anyhow::Result<Entrance> {
    let address = async || {
        let stored = stage.api.get(gateway).await?.unwrap_or_default();
        Ok(stored["status"]["addresses"][0]["value"]
            .as_str()
            .map(String::from))
    };
    let address = api::until(5 * stage.options.patience, address).await?;
    let address = address.context("its Gateway got no address")?;
    let mut found = tokio::net::lookup_host((address.as_str(), 0)).await?;
    let ip = found
        .next()
        .context("its Gateway's host name has no address")?
        .ip();

    let listeners = items(&gateway["spec"]["listeners"]);
    let socket_for = |protocol: &str| {
        let listener = listeners
            .iter()
            .find(|listener| listener["protocol"] == protocol);
        let port = listener.and_then(|listener| listener["port"].as_u64());
        SocketAddr::new(ip, port.unwrap_or(443) as u16)
    };
    let name = text(&gateway["metadata"]["name"]);
    Ok(Entrance {
        field: ("parentRefs", json!([{"name": name}])),
        client: Client {
            http: socket_for("HTTP"),
            https: socket_for("HTTPS"),
            ..stage.entrance.client.clone()
        },
        barrier: Barrier::new(&format!("{name}-barrier")),
    })
}
