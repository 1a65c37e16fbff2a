//! The API server: what it serves, and one trait over every version of every kind. This module alone knows that Ingress
//! has two shapes.

mod client;
mod decode;
pub mod discovery;
mod ingress;
mod list;
mod outline;
mod pacing;
mod schema;
pub mod transport;
mod versions;
mod watch;

use async_trait::async_trait;
use serde_json::Value;

pub use client::connect;
pub use decode::decode;
pub use list::Lister;
pub use versions::{IngressPin, Restrictions, ServedApis, parse_version, resource, versions};

use crate::api::json::to_json;
use crate::api::{Key, Object, Spec};

/// One kind, at the version that the cluster serves. Callers see only the model.
///
/// A `namespace` of `None` is every namespace.
#[async_trait]
pub trait ObjectApi: Send + Sync {
    fn api_version(&self) -> &'static str;
    /// Gives each object to `each`, and then returns the `resourceVersion` to watch from.
    async fn list(
        &self,
        namespace: Option<&str>,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> kube::Result<String>;
    /// Gives each change since a list to `each`, until one may have been missed. It then returns why.
    async fn watch(
        &self,
        namespace: Option<&str>,
        from: String,
        each: &mut (dyn FnMut(Change) + Send),
    ) -> kube::Error;
    async fn get(&self, key: &Key) -> kube::Result<Object>;
    /// Who, other than the operator, last set the field with this name, as far as `managedFields` shows.
    async fn writer_of(&self, key: &Key, field: &str) -> Option<String>;
    async fn create(&self, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs, and fails if the object is no longer `old`.
    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs, and fails if the object is no longer `old`.
    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object>;
    /// Fails if the object is no longer `old`.
    async fn delete(&self, old: &Object) -> kube::Result<()>;
}

/// What a watch reports.
pub enum Change {
    /// The object was created or changed.
    Put(Object),
    Deleted(Object),
}

/// The manifest of `object` as `api_version` spells it, with nothing that the server fills in.
pub fn encode(object: &Object, api_version: &str) -> Value {
    let spec = match &object.spec {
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
        // These are never written.
        Spec::Class(_) | Spec::Gateway(_) | Spec::Unread => Value::Null,
    };
    let meta = &object.meta;
    let metadata = [
        ("name", Some(object.key.name().into())),
        ("namespace", Some(object.key.namespace().into())),
        (
            "annotations",
            (!meta.annotations.is_empty()).then(|| to_json(&meta.annotations)),
        ),
        (
            "labels",
            (!meta.labels.is_empty()).then(|| to_json(&meta.labels)),
        ),
        (
            "ownerReferences",
            (!meta.owners.is_empty()).then(|| to_json(&meta.owners)),
        ),
    ];
    // `json!` would copy each part.
    Value::from_iter(
        [
            ("apiVersion", api_version.into()),
            ("kind", object.kind.name().into()),
            (
                "metadata",
                Value::from_iter(
                    metadata
                        .into_iter()
                        .filter_map(|(name, value)| Some((name, value?))),
                ),
            ),
        ]
        .into_iter()
        .chain((!spec.is_null()).then_some(("spec", spec))),
    )
}
