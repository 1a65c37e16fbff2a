//! An object as it comes off the wire, read as cheaply as it can be.
//!
//! kube's `DynamicObject` buffers every field twice, and builds `managedFields`, which is most of an object and
//! of no use here.

use std::borrow::Cow;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::Resource;
use kube::api::ObjectMeta;
use kube::core::{ApiResource, DynamicResourceScope};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::api::{Key, Labels, Meta, Owner};

#[derive(Clone, Debug, Deserialize)]
pub struct Wire {
    #[serde(deserialize_with = "metadata")]
    metadata: (ObjectMeta, Meta),
    #[serde(default)]
    pub spec: Value,
    #[serde(default)]
    pub status: Value,
}

impl Wire {
    pub fn key(&self) -> Key {
        let names = &self.metadata.0;
        Key::new(
            names.namespace.as_deref().unwrap_or_default(),
            names.name.as_deref().unwrap_or_default(),
        )
    }

    pub fn take_meta(&mut self) -> Meta {
        std::mem::take(&mut self.metadata.1)
    }
}

/// What kube's watcher needs, and what we do.
fn metadata<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(ObjectMeta, Meta), D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Fields {
        name: Option<String>,
        namespace: Option<String>,
        uid: Option<String>,
        resource_version: Option<String>,
        generation: Option<i64>,
        creation_timestamp: Option<Time>,
        deletion_timestamp: Option<Time>,
        annotations: Option<Labels>,
        labels: Option<Labels>,
        owner_references: Option<Vec<Owner>>,
    }
    let fields = Fields::deserialize(deserializer)?;
    let meta = Meta {
        uid: fields.uid.unwrap_or_default(),
        resource_version: fields.resource_version.clone().unwrap_or_default(),
        generation: fields.generation.unwrap_or_default(),
        created: fields
            .creation_timestamp
            .map_or(0, |time| time.0.as_second()),
        terminating: fields.deletion_timestamp.is_some(),
        annotations: fields.annotations.unwrap_or_default(),
        labels: fields.labels.unwrap_or_default(),
        owners: fields.owner_references.unwrap_or_default(),
    };
    let Fields {
        name,
        namespace,
        resource_version,
        ..
    } = fields;
    Ok((
        ObjectMeta {
            name,
            namespace,
            resource_version,
            ..ObjectMeta::default()
        },
        meta,
    ))
}

impl Resource for Wire {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(of: &ApiResource) -> Cow<'_, str> {
        of.kind.as_str().into()
    }

    fn group(of: &ApiResource) -> Cow<'_, str> {
        of.group.as_str().into()
    }

    fn version(of: &ApiResource) -> Cow<'_, str> {
        of.version.as_str().into()
    }

    fn plural(of: &ApiResource) -> Cow<'_, str> {
        of.plural.as_str().into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata.0
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata.0
    }
}
