//! One trait over every version of every kind. This module alone knows that Ingress has two shapes.

mod client;
mod model;
mod v1;
mod v1beta1;
mod wire;

use async_trait::async_trait;
use futures::stream::BoxStream;
use kube::runtime::watcher;
use serde_json::{Value, json};

pub use client::connect;
pub use model::{IngressBackend, IngressPath, IngressSpec, Rule, TlsEntry};

use self::wire::Wire;
use crate::capabilities::{Kind, NETWORKING_V1};
use crate::object::{Key, Object, Spec, to_json};

/// One kind, at the version that the cluster serves. Callers see only the model.
#[async_trait]
pub trait ObjectApi: Send + Sync {
    /// Lists in pages, then follows changes. `None` is every namespace.
    fn watch(&self, namespace: Option<&str>) -> BoxStream<'static, watcher::Result<watcher::Event<Object>>>;
    async fn get(&self, key: &Key) -> kube::Result<Object>;
    async fn create(&self, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs, and fails if the object is no longer `old`.
    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs, and fails if the object is no longer `old`.
    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object>;
    /// Fails if the object is no longer `old`.
    async fn delete(&self, old: &Object) -> kube::Result<()>;
}

/// Reads an object as `api_version` spells it. An Ingress that cannot be read counts as empty.
pub fn decode(kind: Kind, api_version: &str, mut wire: Wire) -> Object {
    let (key, meta) = (wire.key(), wire.take_meta());
    let Wire { spec, status, .. } = wire;
    let spec = match (kind, api_version) {
        (Kind::Ingress, NETWORKING_V1) => Spec::Ingress(serde_json::from_value(spec).map(v1::read).unwrap_or_default()),
        (Kind::Ingress, _) => Spec::Ingress(serde_json::from_value(spec).map(v1beta1::read).unwrap_or_default()),
        _ => Spec::Json(spec),
    };
    Object { kind, key, meta, spec, status }
}

/// The manifest of `object` as `api_version` spells it, with nothing that the server fills in.
pub fn encode(object: &Object, api_version: &str) -> Value {
    let spec = match &object.spec {
        Spec::Ingress(spec) if api_version == NETWORKING_V1 => to_json(v1::write(spec.clone())),
        Spec::Ingress(spec) => to_json(v1beta1::write(spec.clone())),
        Spec::Json(spec) => spec.clone(),
    };
    let meta = &object.meta;
    to_json(json!({
        "apiVersion": api_version,
        "kind": object.kind.name(),
        "metadata": {
            "name": object.key.name(),
            "namespace": object.key.namespace(),
            "annotations": (!meta.annotations.is_empty()).then_some(&meta.annotations),
            "labels": (!meta.labels.is_empty()).then_some(&meta.labels),
            "ownerReferences": (!meta.owners.is_empty()).then_some(&meta.owners),
        },
        "spec": spec,
    }))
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

    use super::*;
    use crate::capabilities::NETWORKING_V1BETA1;
    use crate::model::{Backend, PathType, Port};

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
            0 => IngressBackend::Resource { group: maybe(rng, word), kind: word(rng), name: word(rng) },
            1 => IngressBackend::Service(Backend { service: word(rng), port: Port::Name(word(rng)) }),
            _ => IngressBackend::Service(Backend { service: word(rng), port: Port::Number(rng.i32(1..65536)) }),
        }
    }

    fn path(rng: &mut Rng) -> IngressPath {
        let types = [None, Some(PathType::Exact), Some(PathType::Prefix), Some(PathType::ImplementationSpecific)];
        IngressPath { path: maybe(rng, word), path_type: types[rng.usize(0..4)], backend: backend(rng) }
    }

    #[test]
    fn a_round_trip_through_either_version_loses_nothing() {
        let mut rng = Rng::with_seed(22);
        for _ in 0..1000 {
            let spec = IngressSpec {
                class: maybe(&mut rng, word),
                default_backend: maybe(&mut rng, backend),
                tls: some(&mut rng, |rng| TlsEntry { hosts: some(rng, word), secret: maybe(rng, word) }),
                rules: some(&mut rng, |rng| Rule {
                    host: maybe(rng, word).unwrap_or_default(),
                    paths: some(rng, path),
                }),
            };
            let object = Object::new(Kind::Ingress, Key::new("a", "b"), Spec::Ingress(spec));
            for version in [NETWORKING_V1, NETWORKING_V1BETA1] {
                let wire = serde_json::from_value(encode(&object, version)).unwrap();
                assert_eq!(decode(Kind::Ingress, version, wire), object, "{version}");
            }
        }
    }
}
