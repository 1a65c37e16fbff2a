//! Asks whether the SecurityPolicy CRD has `mergeType`, which came with Envoy Gateway 1.8.
//!
//! An older CRD drops the field without a word, and the policy then replaces the Gateway's. That has to be known before
//! the first write, and only the OpenAPI document shows it.

use std::collections::BTreeMap;

use kube::Client;
use serde::Deserialize;
use serde::de::IgnoredAny;

const GROUP_VERSION: &str = "apis/gateway.envoyproxy.io/v1alpha1";

#[derive(Clone, Debug, PartialEq)]
pub struct PolicySchema {
    /// It has a hash of the document, which is several megabytes, and so is read again only when that changes.
    url: String,
    pub has_merge_type: bool,
}

impl PolicySchema {
    pub fn assumed() -> Self {
        Self {
            url: String::new(),
            has_merge_type: true,
        }
    }
}

#[derive(Deserialize)]
struct Index {
    paths: BTreeMap<String, IndexEntry>,
}

#[derive(Deserialize)]
struct IndexEntry {
    #[serde(rename = "serverRelativeURL")]
    url: String,
}

#[derive(Deserialize)]
struct Document {
    components: Components,
}

#[derive(Deserialize)]
struct Components {
    schemas: Schemas,
}

#[derive(Deserialize)]
struct Schemas {
    #[serde(rename = "io.envoyproxy.gateway.v1alpha1.SecurityPolicy")]
    security_policy: Schema<PolicyFields>,
}

#[derive(Deserialize)]
struct Schema<Fields> {
    properties: Option<Fields>,
}

#[derive(Deserialize)]
struct PolicyFields {
    spec: Option<Schema<BTreeMap<String, IgnoredAny>>>,
}

/// `None` if the server does not say.
pub async fn read(client: &Client, last: Option<&PolicySchema>) -> Option<PolicySchema> {
    let mut index: Index = get(client, "/openapi/v3").await?;
    let url = index.paths.remove(GROUP_VERSION)?.url;
    if let Some(last) = last
        && last.url == url
    {
        return Some(last.clone());
    }
    let document: Document = get(client, &url).await?;
    let spec = document
        .components
        .schemas
        .security_policy
        .properties
        .and_then(|fields| fields.spec);
    // A CRD that lists no fields keeps them all.
    let fields = spec.and_then(|spec| spec.properties);
    let has_merge_type = fields.is_none_or(|fields| fields.contains_key("mergeType"));
    Some(PolicySchema {
        url,
        has_merge_type,
    })
}

async fn get<T: serde::de::DeserializeOwned>(client: &Client, url: &str) -> Option<T> {
    let request = http::Request::get(url).body(Vec::new()).ok()?;
    serde_json::from_str(&client.request_text(request).await.ok()?).ok()
}
