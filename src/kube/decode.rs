//! Reads one object from its JSON text.
//!
//! Lists and watches hand each object over as text, so one that cannot be read affects no other.
//! Such an object comes back with its name and metadata, and with [`Object::unreadable`] set.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{ingress, outline};
use crate::api::bounded::{self, ReadError};
use crate::api::json::drop_nulls;
use crate::api::{Key, Kind, Labels, Meta, Object, Owner, Reported, Spec, Status, split};

/// The parts of an object's metadata that the operator uses.
///
/// kube's own `ObjectMeta` would build a tree of `managedFields`, which has no bounds and no use here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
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

/// Reads an object as `api_version` spells it.
///
/// Decoding fails only on metadata of the wrong shape, which a file can have and an API server does not store.
pub fn decode(kind: Kind, api_version: &str, json: &str) -> serde_json::Result<Object> {
    let [metadata, spec, status] = split::fields(json, ["metadata", "spec", "status"])?;
    let (key, meta) = serde_json::from_str::<Metadata>(metadata)?.into_model();
    let (spec, unreadable) = match read_spec(kind, api_version, spec) {
        Ok(spec) => (spec, None),
        Err(ReadError { path, cause }) => (
            outline_of_spec(kind, api_version, spec),
            Some(format!("spec{path}: {cause}")),
        ),
    };
    let status = read_status(kind, status);
    Ok(Object {
        kind,
        key,
        meta,
        spec,
        status,
        unreadable,
    })
}

impl Metadata {
    fn into_model(self) -> (Key, Meta) {
        let key = Key::new(
            &self.namespace.unwrap_or_default(),
            &self.name.unwrap_or_default(),
        );
        let meta = Meta {
            uid: self.uid.unwrap_or_default(),
            resource_version: self.resource_version.unwrap_or_default(),
            generation: self.generation.unwrap_or_default(),
            created: self.creation_timestamp.map_or(0, |time| time.0.as_second()),
            terminating: self.deletion_timestamp.is_some(),
            annotations: self.annotations.unwrap_or_default(),
            labels: self.labels.unwrap_or_default(),
            owners: self.owner_references.unwrap_or_default(),
        };
        (key, meta)
    }
}

fn read_spec(kind: Kind, api_version: &str, json: &str) -> Result<Spec, ReadError> {
    Ok(match kind {
        Kind::FunctionIngress => Spec::FunctionIngress(bounded::parse(json)?),
        Kind::FunctionIngressSet => Spec::FunctionIngressSet(bounded::parse(json)?),
        Kind::DomainGrant => Spec::DomainGrant(bounded::parse(json)?),
        Kind::Service => Spec::Service(read_built_in(json)?),
        Kind::IngressClass | Kind::GatewayClass => Spec::Class(read_struct(json)?),
        Kind::Gateway => Spec::Gateway(read_struct(json)?),
        Kind::Certificate => Spec::Certificate(read_struct(json)?),
        Kind::OfProxy(kind) => {
            let fields: serde_json::Map<String, Value> = read_struct(json)?;
            Spec::OfProxy((kind.normalise)(fields.into()))
        }
        Kind::ReferenceGrant => Spec::ReferenceGrant(read_struct(json)?),
        Kind::ListenerSet => Spec::ListenerSet(read_struct(json)?),
        Kind::HttpRoute => Spec::HttpRoute(read_struct(json)?),
        Kind::Ingress => Spec::Ingress(ingress::shape_of(api_version).read(json)?),
    })
}

/// What can still be told of a spec that cannot be read: its outline, or else an empty one of its kind.
fn outline_of_spec(kind: Kind, api_version: &str, json: &str) -> Spec {
    let outline = outline::of_spec(kind, json).to_string();
    if let Ok(spec) = read_spec(kind, api_version, &outline) {
        return spec;
    }
    read_spec(kind, api_version, "null").unwrap_or(Spec::Unread)
}

/// Reads one of our structs for another project's kind. A null stands for a field that is not set.
fn read_struct<T: DeserializeOwned + Default>(json: &str) -> Result<T, ReadError> {
    let mut tree = bounded::parse(json)?;
    if tree.is_null() {
        return Ok(T::default());
    }
    drop_nulls(&mut tree);
    serde_path_to_error::deserialize(tree)
        .map_err(|error| ReadError::new(error.path(), error.inner()))
}

/// Reads the spec of one of Kubernetes's own kinds, with no limit on the number of maps and lists.
///
/// An Ingress with thousands of paths would be past that limit. The API server gives its
/// own kinds a fixed shape, and they never become trees, so the other limits are enough.
pub fn read_built_in<T: DeserializeOwned + Default>(json: &str) -> Result<T, ReadError> {
    bounded::check(json, usize::MAX)?;
    Ok(bounded::deserialize::<Option<T>>(json)?.unwrap_or_default())
}

/// Reads a status. One that cannot be read counts as none, and on our own kinds is then written anew.
fn read_status(kind: Kind, json: &str) -> Status {
    if kind.is_ours() {
        return Status::Own(bounded::parse(json).unwrap_or(Value::Null));
    }
    match read_struct::<Reported>(json) {
        Ok(reported) if reported != Reported::default() => Status::Reported(reported.into()),
        _ => Status::None,
    }
}
