//! Whether a Service has a pod to send requests to. The operator does not watch this, as it changes with every pod.

use kube::Client;
use kube::api::ListParams;

use super::snapshot::api;
use crate::api::Key;
use crate::api::json::items;
use crate::kube::transport::{code, words};

/// An error says why that cannot be told.
pub async fn has_ready(client: &Client, service: &Key) -> Result<bool, String> {
    let namespace = Some(service.namespace());
    let of_service =
        ListParams::default().labels(&format!("kubernetes.io/service-name={}", service.name()));
    match api(client, "discovery.k8s.io/v1", "endpointslices", namespace)
        .list(&of_service)
        .await
    {
        Ok(slices) => {
            let mut endpoints = slices
                .iter()
                .flat_map(|slice| items(&slice.data["endpoints"]));
            return Ok(endpoints.any(|endpoint| endpoint["conditions"]["ready"] != false));
        }
        // Kubernetes serves that version from 1.21.
        Err(error) if code(&error) == Some(404) => {}
        Err(error) => return Err(words(&error)),
    }
    let found = api(client, "v1", "endpoints", namespace)
        .get_opt(service.name())
        .await
        .map_err(|error| words(&error))?;
    Ok(found
        .iter()
        .flat_map(|it| items(&it.data["subsets"]))
        .any(|subset| !items(&subset["addresses"]).is_empty()))
}

pub fn none_ready(service: &Key) -> String {
    let (namespace, name) = (service.namespace(), service.name());
    format!(
        "Service {service} has no ready endpoints, so its requests fail; check its selector and its pods, starting with \
         `kubectl -n {namespace} describe service {name}`"
    )
}
