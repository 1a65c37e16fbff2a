//! The objects of one kind, packed as MessagePack.
//!
//! As structs and trees they would take several times the memory, and a spec made of tiny maps
//! would take a hundred times its size.

use std::collections::BTreeMap;

use rmp_serde::decode::Error;

use crate::api::{Key, Kind, Labels, Meta, Object, Spec, Status};

#[derive(Clone)]
pub struct Store {
    kind: Kind,
    /// The values are boxed, because the tree's nodes are half empty.
    objects: BTreeMap<Key, Box<StoredObject>>,
}

#[derive(Clone)]
struct StoredObject {
    packed: PackedObject,
    /// The `resourceVersion` at which the object was last put.
    version: u64,
    /// How many lists had begun when the object was last known to exist.
    listing: u32,
}

/// An object without its kind and key.
#[derive(Clone, PartialEq)]
struct PackedObject {
    /// The spec comes last, so that a reader can stop before it.
    bytes: Box<[u8]>,
    /// The annotations that are shared with other objects, and so are not in the bytes. Few objects have any, so the
    /// map is boxed.
    large_annotations: Option<Box<Labels>>,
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
        let (key, stored) = self.objects.get_key_value(key)?;
        Some(self.unpack(key, stored))
    }

    /// Unpacks an object without its spec, which is quicker if the spec is large.
    pub fn get_without_spec(&self, key: &Key) -> Option<Object> {
        let stored = self.objects.get(key)?;
        let (object, _spec) = was_checked(stored.packed.unpack_head(self.kind, key));
        Some(object)
    }

    pub fn all(&self) -> impl Iterator<Item = Object> {
        self.objects
            .iter()
            .map(|(key, stored)| self.unpack(key, stored))
    }

    pub fn version(&self, key: &Key) -> Option<u64> {
        self.objects.get(key).map(|stored| stored.version)
    }

    /// The copy of `key` that is kept here.
    pub fn key(&self, key: &Key) -> Option<&Key> {
        self.objects.get_key_value(key).map(|(key, _)| key)
    }

    /// The objects in a namespace, or in all, that have not been seen since this list began.
    pub fn unseen(&self, namespace: Option<&str>, listing: Option<u32>) -> Vec<Key> {
        let first = Key::new(namespace.unwrap_or_default(), "");
        let mut unseen = Vec::new();
        for (key, stored) in self.objects.range(first..) {
            if namespace.is_some_and(|namespace| namespace != key.namespace()) {
                break;
            }
            if listing.is_none_or(|listing| stored.listing < listing) {
                unseen.push(key.clone());
            }
        }
        unseen
    }

    /// Stores `object`. An object that would not come back whole is marked unreadable and loses its spec and status,
    /// here and for the caller, so that a stored object never counts as absent.
    pub fn put(&mut self, object: &mut Object, version: u64, listing: u32) -> Put {
        let mut packed = PackedObject::new(object);
        if let Err(error) = packed.unpack(self.kind, &object.key) {
            object.spec = Spec::Unread;
            object.status = Status::None;
            object.unreadable = Some(format!("spec: the operator cannot keep it ({error})"));
            packed = PackedObject::new(object);
        }
        if let Some(stored) = self.objects.get_mut(&object.key)
            && stored.packed == packed
        {
            stored.version = version;
            stored.listing = listing;
            return Put::Unchanged;
        }
        let stored = StoredObject {
            packed,
            version,
            listing,
        };
        match self.objects.insert(object.key.clone(), stored.into()) {
            Some(old) => Put::Replaced(self.unpack(&object.key, &old).into()),
            None => Put::Added,
        }
    }

    pub fn remove(&mut self, key: &Key) -> Option<Object> {
        let old = self.objects.remove(key)?;
        Some(self.unpack(key, &old))
    }

    fn unpack(&self, key: &Key, stored: &StoredObject) -> Object {
        was_checked(stored.packed.unpack(self.kind, key))
    }
}

#[expect(
    clippy::expect_used,
    reason = "`Store::put` keeps only bytes that can be unpacked"
)]
fn was_checked<T>(unpacked: Result<T, Error>) -> T {
    unpacked.expect("the cache holds an object that cannot be unpacked")
}

impl PackedObject {
    fn new(object: &mut Object) -> Self {
        let annotations = &mut object.meta.annotations;
        let large_annotations: Labels = annotations
            .extract_if(.., |_, value| value.is_large())
            .collect();
        let head = (&object.meta, &object.status, &object.unreadable);
        let mut bytes = rmp_serde::to_vec(&head).unwrap_or_default();
        bytes.extend(rmp_serde::to_vec(&object.spec).unwrap_or_default());
        object.meta.annotations.extend(large_annotations.clone());
        let large_annotations = if large_annotations.is_empty() {
            None
        } else {
            Some(Box::new(large_annotations))
        };
        // The copy has the exact size. Shrinking the buffer in place would leave holes in the heap.
        Self {
            bytes: bytes.as_slice().into(),
            large_annotations,
        }
    }

    fn unpack(&self, kind: Kind, key: &Key) -> Result<Object, Error> {
        let (mut object, spec) = self.unpack_head(kind, key)?;
        object.spec = rmp_serde::from_slice(spec)?;
        Ok(object)
    }

    /// Unpacks all of an object but its spec, and gives the bytes of the spec with it.
    fn unpack_head(&self, kind: Kind, key: &Key) -> Result<(Object, &[u8]), Error> {
        let mut bytes = &self.bytes[..];
        let (mut meta, status, unreadable): (Meta, _, _) = rmp_serde::from_read(&mut bytes)?;
        if let Some(large) = &self.large_annotations {
            meta.annotations.extend(Labels::clone(large));
        }
        Ok((
            Object {
                kind,
                key: key.clone(),
                meta,
                spec: Spec::Unread,
                status,
                unreadable,
            },
            bytes,
        ))
    }
}
