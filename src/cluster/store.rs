//! The objects of one kind, kept as compressed MessagePack.

use std::collections::BTreeMap;

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use serde::Deserialize;

use crate::api::{Key, Kind, Labels, Meta, Object, Spec, Status};

/// An object that takes more bytes than this has something new, and becomes a sample if there is room.
const NOVEL: usize = 200;
/// The bytes of all samples. Packing takes longer with more.
const MAX_SAMPLES: usize = 4096;

#[derive(Clone)]
pub struct Store {
    kind: Kind,
    /// Boxed, because the tree's nodes are half empty.
    objects: BTreeMap<Key, Box<Packed>>,
    /// Objects of one kind are much alike, so some of the first are LZ4's dictionary. They are only ever added to.
    samples: Vec<u8>,
}

#[derive(Clone)]
struct Packed {
    bytes: Box<[u8]>,
    /// The annotations that are shared with other objects, and so are not in the bytes. Few objects have any.
    large: Option<Box<Labels>>,
    /// How many bytes of samples there were when it was packed.
    samples: u16,
    version: u64,
    listing: u32,
}

/// What [`Store::put`] found under the object's name.
pub enum Found {
    Same,
    Other(Option<Box<Object>>),
}

impl Store {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            objects: BTreeMap::new(),
            samples: Vec::new(),
        }
    }

    pub fn get(&self, key: &Key) -> Option<Object> {
        self.objects
            .get_key_value(key)
            .and_then(|(key, packed)| self.unpack(key, packed))
    }

    /// For an object whose spec is large, and is not needed.
    pub fn get_without_spec(&self, key: &Key) -> Option<Object> {
        let (meta, status) =
            rmp_serde::from_slice(&self.plain(key, self.objects.get(key)?)?).ok()?;
        Some(Object {
            kind: self.kind,
            key: key.clone(),
            meta,
            spec: Spec::Unread,
            status,
        })
    }

    pub fn all(&self) -> impl Iterator<Item = Object> {
        self.objects
            .iter()
            .filter_map(|(key, packed)| self.unpack(key, packed))
    }

    pub fn version(&self, key: &Key) -> Option<u64> {
        self.objects.get(key).map(|packed| packed.version)
    }

    /// The copy of `key` that is kept here.
    pub fn key(&self, key: &Key) -> Option<&Key> {
        self.objects.get_key_value(key).map(|(key, _)| key)
    }

    /// The objects in a namespace, or in all, that were last put by another list than this.
    pub fn unseen(&self, namespace: Option<&str>, listing: Option<u32>) -> Vec<Key> {
        let range = self
            .objects
            .range(Key::new(namespace.unwrap_or_default(), "")..);
        let range =
            range.take_while(|(key, _)| namespace.is_none_or(|name| name == key.namespace()));
        range
            .filter(|(_, packed)| Some(packed.listing) != listing)
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// `object` is left as it is.
    pub fn put(&mut self, object: &mut Object, version: u64, listing: u32) -> Found {
        let large = Labels::from_iter(
            object
                .meta
                .annotations
                .extract_if(.., |_, value| value.is_large()),
        );
        // The spec is a value of its own, so that it can be left unread.
        let mut plain = rmp_serde::to_vec(&(&object.meta, &object.status)).unwrap_or_default();
        plain.extend(rmp_serde::to_vec(&object.spec).unwrap_or_default());
        object.meta.annotations.extend(large.clone());
        let (key, large) = (&object.key, (!large.is_empty()).then(|| large.into()));

        let is_same = |old: &Packed| {
            old.large == large && self.plain(key, old).is_some_and(|old| old == plain)
        };
        if self.objects.get(key).is_some_and(|old| is_same(old)) {
            self.objects
                .get_mut(key)
                .into_iter()
                .for_each(|old| (old.version, old.listing) = (version, listing));
            return Found::Same;
        }
        let samples = self.samples.len() as u16;
        let bytes = compress_prepend_size_with_dict(&plain, &self.dictionary(key, samples));
        if bytes.len() > NOVEL && self.samples.len() + plain.len() <= MAX_SAMPLES {
            self.samples.extend(plain);
        }
        // A copy of the exact size: shrinking the buffer in place leaves holes in the heap.
        let packed = Packed {
            bytes: bytes.as_slice().into(),
            large,
            samples,
            version,
            listing,
        };
        let old = self.objects.insert(key.clone(), packed.into());
        Found::Other(old.and_then(|old| self.unpack(key, &old)).map(Box::new))
    }

    pub fn remove(&mut self, key: &Key) -> Option<Object> {
        self.objects
            .remove(key)
            .and_then(|old| self.unpack(key, &old))
    }

    fn unpack(&self, key: &Key, packed: &Packed) -> Option<Object> {
        let plain = self.plain(key, packed)?;
        let mut values = rmp_serde::Deserializer::from_read_ref(&plain);
        let (mut meta, status) = <(Meta, Status)>::deserialize(&mut values).ok()?;
        let spec = Spec::deserialize(&mut values).ok()?;
        meta.annotations
            .extend(packed.large.iter().flat_map(|large| (**large).clone()));
        Some(Object {
            kind: self.kind,
            key: key.clone(),
            meta,
            spec,
            status,
        })
    }

    fn plain(&self, key: &Key, packed: &Packed) -> Option<Vec<u8>> {
        decompress_size_prepended_with_dict(&packed.bytes, &self.dictionary(key, packed.samples))
            .ok()
    }

    /// An object's name comes up in it several times, so that is in the dictionary too.
    fn dictionary(&self, key: &Key, samples: u16) -> Vec<u8> {
        [&self.samples[..samples.into()], key.name().as_bytes()].concat()
    }
}
