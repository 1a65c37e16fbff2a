//! Turns an object into the manifest that is sent to the API server, or printed.

use serde_json::{Map, Value};

use super::ingress;
use crate::api::json::to_json;
use crate::api::{Object, Spec};

/// The manifest of `object` as `api_version` spells it, with nothing that the server fills in.
pub fn encode(object: &Object, api_version: &str) -> Value {
    // `json!` would copy each part.
    let mut manifest = Map::new();
    manifest.insert("apiVersion".into(), api_version.into());
    manifest.insert("kind".into(), object.kind.name().into());
    manifest.insert("metadata".into(), encode_metadata(object));
    let spec = encode_spec(&object.spec, api_version);
    if !spec.is_null() {
        manifest.insert("spec".into(), spec);
    }
    manifest.into()
}

fn encode_metadata(object: &Object) -> Value {
    let meta = &object.meta;
    let mut metadata = Map::new();
    metadata.insert("name".into(), object.key.name().into());
    metadata.insert("namespace".into(), object.key.namespace().into());
    if !meta.annotations.is_empty() {
        metadata.insert("annotations".into(), to_json(&meta.annotations));
    }
    if !meta.labels.is_empty() {
        metadata.insert("labels".into(), to_json(&meta.labels));
    }
    if !meta.owners.is_empty() {
        metadata.insert("ownerReferences".into(), to_json(&meta.owners));
    }
    metadata.into()
}

fn encode_spec(spec: &Spec, api_version: &str) -> Value {
    match spec {
        Spec::Ingress(spec) => ingress::shape_of(api_version).write(spec.clone()),
        Spec::FunctionIngress(spec) | Spec::FunctionIngressSet(spec) | Spec::DomainGrant(spec) => {
            to_json(spec)
        }
        Spec::Service(spec) => to_json(spec),
        Spec::ReferenceGrant(spec) => to_json(spec),
        Spec::Certificate(spec) => to_json(spec),
        Spec::OfProxy(spec) => spec.clone(),
        Spec::ListenerSet(spec) => to_json(spec),
        Spec::HttpRoute(spec) => to_json(spec),
        // These kinds are never written.
        Spec::Class(_) | Spec::Gateway(_) | Spec::Unread => Value::Null,
    }
}
