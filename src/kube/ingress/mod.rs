//! The two shapes of an Ingress, behind one trait. Nothing outside `kube/` sees either shape.
//!
//! [`choose_version`], in `choice.rs`, picks one of the versions that the server has. [`shape_of`] gives the
//! [`IngressShape`] for that version, and every read and write of an Ingress goes through it. So the operator follows a
//! cluster across 1.22 by listing again with the other shape.

mod choice;
mod omit_empty;
mod v1;
mod v1beta1;

use serde_json::Value;

pub use choice::{IngressPin, VERSIONS, choose_version, shape_of};
pub use v1::V1;
pub use v1beta1::V1beta1;

use crate::api::IngressSpec;
use crate::api::bounded::ReadError;

/// One API version's form of an Ingress's spec. [`V1`] and [`V1beta1`] implement it.
pub trait IngressShape: Sync {
    fn api_version(&self) -> &'static str;

    /// Turns the JSON of a spec in this version into the operator's own model.
    fn read(&self, json: &str) -> Result<IngressSpec, ReadError>;

    /// Turns the operator's own model into the JSON of a spec in this version.
    fn write(&self, spec: IngressSpec) -> Value;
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
        if rng.bool() { Some(make(rng)) } else { None }
    }

    fn list_of<T>(rng: &mut Rng, make: fn(&mut Rng) -> T) -> Vec<T> {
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
                tls: list_of(&mut rng, |rng| TlsEntry {
                    hosts: list_of(rng, word),
                    secret: maybe(rng, word),
                }),
                rules: list_of(&mut rng, |rng| Rule {
                    host: maybe(rng, word).unwrap_or_default(),
                    paths: list_of(rng, path),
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
