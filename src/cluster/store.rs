//! The objects of one kind, packed as MessagePack.
//!
//! As structs and trees they would take several times the memory, and a spec made of tiny maps
//! would take a hundred times its size.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::api::{Key, Kind, Labels, Meta, Object, Spec, Status};

#[derive(Clone)]
pub struct Store {
    kind: Kind,
    /// The values are boxed, because the tree's nodes are half empty.
    objects: BTreeMap<Key, Box<Entry>>,
}

#[derive(Clone)]
struct Entry {
    packed: Packed,
    /// The `resourceVersion` at which the object was last put.
    version: u64,
    /// How many lists had begun when the object was last known to exist.
    listing: u32,
}

/// An object without its kind and key.
#[derive(Clone, PartialEq)]
struct Packed {
    /// The metadata and the status, and after them the spec, so that a reader can stop before it.
    bytes: Box<[u8]>,
    /// The annotations that are shared with other objects, and so are not in the bytes.
    large_annotations: Labels,
}

/// What [`Store::put`] did.
pub enum Put {
    Unchanged,
    Added,
    Replaced(Box<Object>),
}

impl Store {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            objects: BTreeMap::new(),
        }
    }

    pub fn get(&self, key: &Key) -> Option<Object> {
        let (key, entry) = self.objects.get_key_value(key)?;
        Some(self.unpack(key, entry))
    }

    /// For an object whose spec is large, and is not needed.
    pub fn get_without_spec(&self, key: &Key) -> Option<Object> {
        let (meta, status) = rmp_serde::from_slice(&self.objects.get(key)?.packed.bytes).ok()?;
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
            .map(|(key, entry)| self.unpack(key, entry))
    }

    pub fn version(&self, key: &Key) -> Option<u64> {
        self.objects.get(key).map(|entry| entry.version)
    }

    /// The copy of `key` that is kept here.
    pub fn key(&self, key: &Key) -> Option<&Key> {
        self.objects.get_key_value(key).map(|(key, _)| key)
    }

    /// The objects in a namespace, or in all, that have not been seen since this list began.
    pub fn unseen(&self, namespace: Option<&str>, listing: Option<u32>) -> Vec<Key> {
        let first = Key::new(namespace.unwrap_or_default(), "");
        let mut unseen = Vec::new();
        for (key, entry) in self.objects.range(first..) {
            if namespace.is_some_and(|namespace| namespace != key.namespace()) {
                break;
            }
            if listing.is_none_or(|listing| entry.listing < listing) {
                unseen.push(key.clone());
            }
        }
        unseen
    }

    /// Stores `object`, which is left as it is.
    pub fn put(&mut self, object: &mut Object, version: u64, listing: u32) -> Put {
        let packed = Packed::new(object);
        if let Some(entry) = self.objects.get_mut(&object.key)
            && entry.packed == packed
        {
            (entry.version, entry.listing) = (version, listing);
            return Put::Unchanged;
        }
        let entry = Entry {
            packed,
            version,
            listing,
        };
        match self.objects.insert(object.key.clone(), entry.into()) {
            Some(old) => Put::Replaced(self.unpack(&object.key, &old).into()),
            None => Put::Added,
        }
    }

    pub fn remove(&mut self, key: &Key) -> Option<Object> {
        let old = self.objects.remove(key)?;
        Some(self.unpack(key, &old))
    }

    #[expect(clippy::expect_used, reason = "these are our own bytes")]
    fn unpack(&self, key: &Key, entry: &Entry) -> Object {
        entry
            .packed
            .unpack(self.kind, key)
            .expect("a stored object can be unpacked")
    }
}

impl Packed {
    fn new(object: &mut Object) -> Self {
        let annotations = &mut object.meta.annotations;
        let large_annotations: Labels = annotations
            .extract_if(.., |_, value| value.is_large())
            .collect();
        let mut bytes = rmp_serde::to_vec(&(&object.meta, &object.status)).unwrap_or_default();
        bytes.extend(rmp_serde::to_vec(&object.spec).unwrap_or_default());
        object.meta.annotations.extend(large_annotations.clone());
        // The copy has the exact size. Shrinking the buffer in place would leave holes in the heap.
        Self {
            bytes: bytes.as_slice().into(),
            large_annotations,
        }
    }

    fn unpack(&self, kind: Kind, key: &Key) -> Result<Object, rmp_serde::decode::Error> {
        let mut values = rmp_serde::Deserializer::from_read_ref(&self.bytes);
        let (mut meta, status) = <(Meta, Status)>::deserialize(&mut values)?;
        let spec = Spec::deserialize(&mut values)?;
        meta.annotations.extend(self.large_annotations.clone());
        Ok(Object {
            kind,
            key: key.clone(),
            meta,
            spec,
            status,
        })
    }
}
