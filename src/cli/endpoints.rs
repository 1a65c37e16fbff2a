//! Whether a Service has a pod to send requests to. The operator does not watch this, as it changes with every pod.

use kube::Client;
use kube::api::{DynamicObject, ListParams};

use super::snapshot::api;
use crate::api::Key;
use crate::api::json::items;
use crate::kube::transport::{code, words};

/// Whether a Service has a ready endpoint. An error says why that cannot be told.
pub async fn has_ready(client: &Client, service: &Key) -> Result<bool, String> {
    let answer = match has_ready_in_slices(client, service).await {
        // Kubernetes serves that version of EndpointSlice only from 1.21.
        Err(error) if code(&error) == Some(404) => has_ready_in_endpoints(client, service).await,
        answer => answer,
    };
    answer.map_err(|error| words(&error))
}

async fn has_ready_in_slices(client: &Client, service: &Key) -> kube::Result<bool> {
    let selector = format!("kubernetes.io/service-name={}", service.name());
    let slices = api(
        client,
        "discovery.k8s.io/v1",
        "endpointslices",
        Some(service.namespace()),
    )
    .list(&ListParams::default().labels(&selector))
    .await?;
    Ok(slices.iter().any(slice_has_ready))
}

fn slice_has_ready(slice: &DynamicObject) -> bool {
    let endpoints = items(&slice.data["endpoints"]);
    endpoints
        .iter()
        .any(|endpoint| endpoint["conditions"]["ready"] != false)
}

async fn has_ready_in_endpoints(client: &Client, service: &Key) -> kube::Result<bool> {
    let api = api(client, "v1", "endpoints", Some(service.namespace()));
    let Some(endpoints) = api.get_opt(service.name()).await? else {
        return Ok(false);
    };
    let subsets = items(&endpoints.data["subsets"]);
    Ok(subsets
        .iter()
        .any(|subset| !items(&subset["addresses"]).is_empty()))
}

/// The message for a Service that has no ready endpoint.
pub fn none_ready(service: &Key) -> String {
    let namespace = service.namespace();
    let name = service.name();
    format!(
        "Service {service} has no ready endpoints, so its requests fail; check its selector and its pods, starting with \
         `kubectl -n {namespace} describe service {name}`"
    )
}
