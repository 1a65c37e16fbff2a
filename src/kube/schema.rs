//! Asks whether a proxy's CRD has a field that came with a later release.
//!
//! An older CRD drops the field without a word. That has to be known before the first write, and only the OpenAPI document
//! shows it.

use std::collections::BTreeMap;

use kube::Client;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::api::Kind;

#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// It has a hash of the document, which is several megabytes, and so is read again only when that changes.
    url: String,
    pub has_newer_field: bool,
}

impl Schema {
    pub fn assumed() -> Self {
        Self {
            url: String::new(),
            has_newer_field: true,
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
    schemas: BTreeMap<String, Node<TopFields>>,
}

#[derive(Deserialize)]
struct Node<Fields> {
    properties: Option<Fields>,
}

#[derive(Deserialize)]
struct TopFields {
    spec: Option<Node<BTreeMap<String, IgnoredAny>>>,
}

pub fn newer_field(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::OfProxy(kind) => kind.newer_field,
        _ => None,
    }
}

/// `None` if the server does not say, or the kind declares no newer field.
pub async fn read(
    client: &Client,
    kind: Kind,
    api_version: &str,
    last: Option<&Schema>,
) -> Option<Schema> {
    let field = newer_field(kind)?;
    let mut index: Index = get(client, "/openapi/v3").await?;
    let url = index.paths.remove(&format!("apis/{api_version}"))?.url;
    if let Some(last) = last
        && last.url == url
    {
        return Some(last.clone());
    }
    let (group, version) = api_version.split_once('/')?;
    let name = format!(
        "{}.{version}.{}",
        Vec::from_iter(group.rsplit('.')).join("."),
        kind.name()
    );
    let mut document: Document = get(client, &url).await?;
    let spec = document
        .components
        .schemas
        .remove(&name)?
        .properties
        .and_then(|fields| fields.spec);
    // A CRD that lists no fields keeps them all.
    let fields = spec.and_then(|spec| spec.properties);
    let has_newer_field = fields.is_none_or(|fields| fields.contains_key(field));
    Some(Schema {
        url,
        has_newer_field,
    })
}

async fn get<T: serde::de::DeserializeOwned>(client: &Client, url: &str) -> Option<T> {
    let request = http::Request::get(url).body(Vec::new()).ok()?;
    serde_json::from_str(&client.request_text(request).await.ok()?).ok()
}
