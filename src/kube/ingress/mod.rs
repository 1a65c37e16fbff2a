//! The two shapes of an Ingress, behind one trait. Nothing outside `kube/` knows that there are two.
//!
//! Discovery says which version the server has, [`shape_of`] gives the shape for that version, and every read and write
//! of an Ingress goes through it. So the operator follows a cluster across 1.22 by listing again with the other shape.

mod v1;
mod v1beta1;

use serde_json::Value;

pub use v1::V1;
pub use v1beta1::V1beta1;

use crate::api::IngressSpec;
use crate::api::bounded::ReadError;

/// One API version's form of an Ingress's spec.
pub trait IngressShape: Sync {
    fn api_version(&self) -> &'static str;

    /// From the JSON of a spec in this version to the operator's own model.
    fn read(&self, json: &str) -> Result<IngressSpec, ReadError>;

    fn write(&self, spec: IngressSpec) -> Value;
}

pub fn shape_of(api_version: &str) -> &'static dyn IngressShape {
    if api_version == V1.api_version() {
        &V1
    } else {
        &V1beta1
    }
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

    use super::{V1, V1beta1};
    use crate::api::{
        Backend, IngressBackend, IngressPath, IngressSpec, Key, Kind, Object, PathType, Port, Rule,
        Spec, TlsEntry,
    };
    use crate::kube::{decode, encode};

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
            for version in [V1::API_VERSION, V1beta1::API_VERSION] {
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
