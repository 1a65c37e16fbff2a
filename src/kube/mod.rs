//! The API server: what it serves, and one trait over every version of every kind. This module alone knows that Ingress
//! has two shapes.

mod client;
mod decode;
pub mod discovery;
mod list;
mod outline;
mod pacing;
mod schema;
pub mod transport;
mod v1;
mod v1beta1;
mod versions;
mod watch;

use async_trait::async_trait;
use serde_json::Value;

pub use client::connect;
pub use decode::decode;
pub use list::Lister;
pub use versions::{IngressPin, Restrictions, Served, parse_version, resource, versions};

use self::versions::NETWORKING_V1;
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
        Spec::Ingress(spec) if api_version == NETWORKING_V1 => to_json(v1::write(spec.clone())),
        Spec::Ingress(spec) => to_json(v1beta1::write(spec.clone())),
        Spec::FunctionIngress(spec) | Spec::FunctionIngressSet(spec) | Spec::DomainGrant(spec) => {
            to_json(spec)
        }
        Spec::Service(spec) => to_json(spec),
        Spec::ReferenceGrant(spec) => to_json(spec),
        Spec::Certificate(spec) => to_json(spec),
        Spec::Middleware(spec) => to_json(spec),
        Spec::Attached(spec) => to_json(spec),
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

/// An API list, which is left out when empty.
fn write_list<T, U>(list: Vec<T>, write: impl FnMut(T) -> U) -> Option<Vec<U>> {
    (!list.is_empty()).then(|| list.into_iter().map(write).collect())
}

fn read_list<T, U>(list: Option<Vec<T>>, read: impl FnMut(T) -> U) -> Vec<U> {
    list.into_iter().flatten().map(read).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::versions::NETWORKING_V1BETA1;
    use super::*;
    use crate::api::{
        Backend, IngressBackend, IngressPath, IngressSpec, Kind, PathType, Port, Rule, TlsEntry,
    };

    fn word(rng: &mut Rng) -> String {
        (0..rng.usize(1..8)).map(|_| rng.lowercase()).collect()
    }

    fn maybe<T>(rng: &mut Rng, make: fn(&mut Rng) -> T) -> Option<T> {
        rng.bool().then(|| make(rng))
    }

    fn some<T>(rng: &mut Rng, make: fn(&mut Rng) -> T) -> Vec<T> {
        (0..rng.usize(0..4)).map(|_| make(rng)).collect()
    }

    fn backend(rng: &mut Rng) -> IngressBackend {
        match rng.u8(0..3) {
            0 => IngressBackend::Resource {
                group: maybe(rng, word),
                kind: word(rng),
                name: word(rng),
            },
            1 => IngressBackend::Service(Backend {
                service: word(rng),
                port: Port::Name(word(rng)),
            }),
            _ => IngressBackend::Service(Backend {
                service: word(rng),
                port: Port::Number(rng.i32(1..65536)),
            }),
        }
    }

    fn path(rng: &mut Rng) -> IngressPath {
        let types = [
            None,
            Some(PathType::Exact),
            Some(PathType::Prefix),
            Some(PathType::ImplementationSpecific),
        ];
        IngressPath {
            path: maybe(rng, word),
            path_type: types[rng.usize(0..4)],
            backend: backend(rng),
        }
    }

    #[test]
    fn a_round_trip_through_either_version_loses_nothing() {
        let mut rng = Rng::with_seed(22);
        for _ in 0..1000 {
            let spec = IngressSpec {
                class: maybe(&mut rng, word),
                default_backend: maybe(&mut rng, backend),
                tls: some(&mut rng, |rng| TlsEntry {
                    hosts: some(rng, word),
                    secret: maybe(rng, word),
                }),
                rules: some(&mut rng, |rng| Rule {
                    host: maybe(rng, word).unwrap_or_default(),
                    paths: some(rng, path),
                }),
            };
            let object = Object::new(Kind::Ingress, Key::new("a", "b"), Spec::Ingress(spec));
            for version in [NETWORKING_V1, NETWORKING_V1BETA1] {
                let json = encode(&object, version).to_string();
                assert_eq!(
                    decode(Kind::Ingress, version, &json).unwrap(),
                    object,
                    "{version}"
                );
            }
        }
    }
}
