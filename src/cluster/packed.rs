//! How an object is kept in memory: only the fields that planning reads, as compressed MessagePack.

use std::collections::BTreeMap;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use serde::Deserialize;

use super::index::bears_on_host;
use crate::api::annotation::LAST_APPLIED;
use crate::api::{Backend, IngressBackend, Key, Kind, Labels, Meta, Object, Owner, Port, Spec, Status, annotation};
use crate::model::{Profiles, Record, comparable, record};

/// Of an annotation on someone else's Ingress: the longest name of a class.
const MAX_VALUE: usize = 253;

/// An object that takes more bytes than this has something new, and becomes a sample if there is room.
const NOVEL: usize = 200;
/// The bytes of one kind's samples. Packing takes longer with more.
const MAX_SAMPLES: usize = 4096;

#[derive(Clone)]
pub struct Packed {
    bytes: Box<[u8]>,
    /// The annotations that are shared with other objects, and so are not in the bytes. Few objects have any.
    large: Option<Box<Labels>>,
    /// How many bytes of samples there were when it was packed.
    samples: u16,
    pub version: u64,
    pub listing: u32,
}

/// Objects of one kind are much alike, so each is compressed with some of the first as LZ4's dictionary.
#[derive(Clone, Default)]
pub struct Packer {
    /// They are only ever added to.
    samples: BTreeMap<Kind, Vec<u8>>,
}

impl Packer {
    /// Leaves `object` as it will be when unpacked.
    pub fn pack(&mut self, object: &mut Object, listing: u32, profiles: Profiles) -> Packed {
        let version = object.version();
        trim(object, profiles);
        let large = Labels::from_iter(object.meta.annotations.extract_if(.., |_, value| value.is_large()));
        // The spec is a value of its own, so that it can be left unread.
        let mut plain = rmp_serde::to_vec(&(&object.meta, &object.status)).unwrap_or_default();
        plain.extend(rmp_serde::to_vec(&object.spec).unwrap_or_default());
        object.meta.annotations.extend(large.clone());

        let samples = self.samples.entry(object.kind).or_default();
        let (bytes, used) = (compress_prepend_size_with_dict(&plain, samples), samples.len() as u16);
        if bytes.len() > NOVEL && samples.len() + plain.len() <= MAX_SAMPLES {
            samples.extend(plain);
        }
        // A copy of the exact size: shrinking the buffer in place leaves holes in the heap.
        let (bytes, large) = (bytes.as_slice().into(), (!large.is_empty()).then(|| large.into()));
        Packed { bytes, large, samples: used, version, listing }
    }

    pub fn unpack(&self, packed: &Packed, kind: Kind, key: &Key) -> Option<Object> {
        let plain = self.plain(packed, kind)?;
        let mut values = rmp_serde::Deserializer::from_read_ref(&plain);
        let (mut meta, status) = <(Meta, Status)>::deserialize(&mut values).ok()?;
        let spec = Spec::deserialize(&mut values).ok()?;
        meta.annotations.extend(packed.large.iter().flat_map(|large| (**large).clone()));
        Some(Object { kind, key: key.clone(), meta, spec, status })
    }

    /// For an object whose spec is large, and is not needed.
    pub fn unpack_without_spec(&self, packed: &Packed, kind: Kind, key: &Key) -> Option<Object> {
        let (meta, status) = rmp_serde::from_slice(&self.plain(packed, kind)?).ok()?;
        Some(Object { kind, key: key.clone(), meta, spec: Spec::Unread, status })
    }

    pub fn are_same(&self, one: &Packed, other: &Packed, kind: Kind) -> bool {
        one.large == other.large && self.plain(one, kind) == self.plain(other, kind)
    }

    fn plain(&self, packed: &Packed, kind: Kind) -> Option<Vec<u8>> {
        decompress_size_prepended_with_dict(&packed.bytes, self.samples.get(&kind)?.get(..packed.samples.into())?).ok()
    }
}

/// What is only read loses its `resourceVersion` too, so that a change to another field wakes nobody.
fn trim(object: &mut Object, profiles: Profiles) {
    match object.kind {
        Kind::FunctionIngress => {
            object.meta.annotations.remove(LAST_APPLIED);
            return;
        }
        Kind::FunctionIngressSet | Kind::DomainGrant => {
            (object.meta.annotations, object.meta.labels) = Default::default();
            return;
        }
        Kind::ReferenceGrant if Record::of(object).is_some() => return,
        // Anyone's Certificate may be taken over.
        Kind::Certificate => return,
        _ if record::owner_of(object).is_some() => return,
        Kind::Gateway => {}
        _ => object.status = Status::None,
    }
    let mut annotations = Labels::new();
    match &mut object.spec {
        Spec::Ingress(spec) => {
            (spec.default_backend, spec.tls) = Default::default();
            let nowhere = IngressBackend::Service(Backend { service: String::new(), port: Port::Number(0) });
            spec.rules.iter_mut().flat_map(|rule| &mut rule.paths).for_each(|path| path.backend = nowhere.clone());
            let is_read = |key: &str| key == annotation::CLASS || bears_on_host(key, profiles);
            let read = object.meta.annotations.iter().filter(|(key, _)| is_read(key));
            annotations.extend(
                read.map(|(key, value)| (key.clone(), String::from_iter(value.chars().take(MAX_VALUE)).into())),
            );
        }
        Spec::Service(spec) => {
            spec.keep_only_what_is_read();
            // A set chooses among functions by these.
            let read = object.meta.annotations.iter().filter(|_| spec.is_for_function(object.key.name()));
            let read = read.filter(|(key, _)| ![LAST_APPLIED, record::ANNOTATION].contains(&key.as_str()));
            annotations.extend(read.map(|(key, value)| (key.clone(), comparable(value).into())));
        }
        Spec::HttpRoute(_) | Spec::ListenerSet(_) | Spec::Attached(_) | Spec::ReferenceGrant(_) => {
            object.spec = Spec::Unread
        }
        Spec::Middleware(spec) => spec.keep_only_kinds(),
        _ => {}
    }
    if let Status::Reported(reported) = &mut object.status {
        // They change with each route that attaches.
        (reported.conditions, reported.listeners) = Default::default();
    }
    let controller = object.controller().filter(|_| object.kind.is_owned() && object.kind != Kind::Service).cloned();
    let owners = Vec::from_iter(controller.map(|owner| Owner { uid: String::new(), ..owner }));
    object.meta = Meta { owners, annotations, ..Meta::default() };
}
