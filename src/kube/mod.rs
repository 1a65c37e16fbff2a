//! The API server: what it serves, and one trait over every version of every kind. This module alone knows that Ingress
//! has two shapes.

mod client;
pub mod discovery;
mod pacing;
mod paging;
pub mod transport;
mod v1;
mod v1beta1;
mod versions;
mod wire;

use async_trait::async_trait;
use futures::stream::BoxStream;
use kube::runtime::watcher;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use client::connect;
pub use versions::{IngressPin, Restrictions, Served, parse_version, resource, versions};

use self::versions::NETWORKING_V1;
use self::wire::Wire;
use crate::api::json::to_json;
use crate::api::{Key, Kind, Object, Reported, Spec, Status};

/// One kind, at the version that the cluster serves. Callers see only the model.
#[async_trait]
pub trait ObjectApi: Send + Sync {
    fn api_version(&self) -> &'static str;
    /// How far the server's history has got.
    async fn revision(&self, namespace: Option<&str>) -> Option<u64>;
    /// Lists in pages, then follows changes. `None` is every namespace.
    fn watch(
        &self,
        namespace: Option<&str>,
    ) -> BoxStream<'static, watcher::Result<watcher::Event<Object>>>;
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

/// Reads an object as `api_version` spells it. A spec or a status that cannot be read counts as empty.
pub fn decode(kind: Kind, api_version: &str, mut wire: Wire) -> Object {
    let (key, meta) = (wire.key(), wire.take_meta());
    let Wire { spec, status, .. } = wire;
    let spec = match kind {
        Kind::FunctionIngress => Spec::FunctionIngress(spec),
        Kind::FunctionIngressSet => Spec::FunctionIngressSet(spec),
        Kind::DomainGrant => Spec::DomainGrant(spec),
        Kind::ReferenceGrant => Spec::ReferenceGrant(parse(spec)),
        Kind::Service => Spec::Service(parse(spec)),
        Kind::IngressClass | Kind::GatewayClass => Spec::Class(parse(spec)),
        Kind::Gateway => Spec::Gateway(parse(spec)),
        Kind::Certificate => Spec::Certificate(parse(spec)),
        Kind::Middleware | Kind::FormerMiddleware => Spec::Middleware(parse(spec)),
        Kind::SecurityPolicy | Kind::BackendTrafficPolicy => Spec::Attached(parse(spec)),
        Kind::ListenerSet => Spec::ListenerSet(parse(spec)),
        Kind::Ingress if api_version == NETWORKING_V1 => Spec::Ingress(v1::read(parse(spec))),
        Kind::Ingress => Spec::Ingress(v1beta1::read(parse(spec))),
        Kind::HttpRoute => Spec::HttpRoute(parse(spec)),
    };
    let status = match kind {
        Kind::FunctionIngress | Kind::FunctionIngressSet | Kind::DomainGrant => Status::Own(status),
        _ => Some(parse::<Box<Reported>>(status))
            .filter(|it| **it != Reported::default())
            .map_or(Status::None, Status::Reported),
    };
    Object {
        kind,
        key,
        meta,
        spec,
        status,
    }
}

fn parse<T: DeserializeOwned + Default>(mut json: Value) -> T {
    crate::api::json::drop_nulls(&mut json);
    serde_json::from_value(json).unwrap_or_default()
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
        Backend, IngressBackend, IngressPath, IngressSpec, PathType, Port, Rule, TlsEntry,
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
                let wire = serde_json::from_value(encode(&object, version)).unwrap();
                assert_eq!(decode(Kind::Ingress, version, wire), object, "{version}");
            }
        }
    }
}
