//! Asks whether a proxy's CRD has a field that came with a later release.
//!
//! An older CRD drops the field without a word. That has to be known before the first write, and only the OpenAPI
//! document shows it.

use std::collections::BTreeMap;

use kube::Client;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::api::Kind;

/// What the OpenAPI document says of one proxy's kind.
#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    /// The document's URL, which has its hash. The document is several megabytes, so it is read again only when
    /// the URL changes.
    url: String,
    pub has_newer_field: bool,
}

impl Schema {
    /// The schema of an up-to-date CRD, for when there is no cluster to ask.
    pub fn assumed() -> Self {
        Self {
            url: String::new(),
            has_newer_field: true,
        }
    }
}

/// The answer at `/openapi/v3`, which says where the document of each API version is.
#[derive(Deserialize)]
struct OpenApiIndex {
    paths: BTreeMap<String, DocumentLink>,
}

#[derive(Deserialize)]
struct DocumentLink {
    #[serde(rename = "serverRelativeURL")]
    url: String,
}

#[derive(Deserialize)]
struct OpenApiDocument {
    components: Components,
}

#[derive(Deserialize)]
struct Components {
    schemas: BTreeMap<String, ObjectSchema<TopFields>>,
}

#[derive(Deserialize)]
struct ObjectSchema<Fields> {
    properties: Option<Fields>,
}

#[derive(Deserialize)]
struct TopFields {
    spec: Option<ObjectSchema<BTreeMap<String, IgnoredAny>>>,
}

/// The field of a kind's spec that its older CRDs lack, if its proxy declares one.
pub fn newer_field(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::OfProxy(kind) => kind.newer_field,
        _ => None,
    }
}

/// Reads a kind's schema. Gives `None` if the server does not say, or the kind declares no newer field.
pub async fn read(
    client: &Client,
    kind: Kind,
    api_version: &str,
    last: Option<&Schema>,
) -> Option<Schema> {
    let field = newer_field(kind)?;
    let mut index: OpenApiIndex = get(client, "/openapi/v3").await?;
    let url = index.paths.remove(&format!("apis/{api_version}"))?.url;
    if let Some(last) = last
        && last.url == url
    {
        return Some(last.clone());
    }
    let name = schema_name(kind, api_version)?;
    let mut document: OpenApiDocument = get(client, &url).await?;
    let schema = document.components.schemas.remove(&name)?;
    Some(Schema {
        url,
        has_newer_field: keeps_spec_field(schema, field),
    })
}

/// A kind's name in the document, which starts with its group backwards: `com.example.v1.Widget`.
fn schema_name(kind: Kind, api_version: &str) -> Option<String> {
    let (group, version) = api_version.split_once('/')?;
    let reversed_group = Vec::from_iter(group.rsplit('.')).join(".");
    Some(format!("{reversed_group}.{version}.{}", kind.name()))
}

fn keeps_spec_field(schema: ObjectSchema<TopFields>, field: &str) -> bool {
    if let Some(top_fields) = schema.properties
        && let Some(spec) = top_fields.spec
        && let Some(spec_fields) = spec.properties
    {
        return spec_fields.contains_key(field);
    }
    // A CRD that lists no fields keeps them all.
    true
}

async fn get<T: DeserializeOwned>(client: &Client, url: &str) -> Option<T> {
    let request = http::Request::get(url).body(Vec::new()).ok()?;
    serde_json::from_str(&client.request_text(request).await.ok()?).ok()
}
