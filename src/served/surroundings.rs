//! The objects that routes refer to.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Key, Kind, Object, Port};

/// The result of looking for one object.
pub enum Lookup {
    Found(Box<Object>),
    Missing,
    /// The kind is not served, is switched off, or cannot be listed. This says which.
    Unknown(String),
}

/// The operator's view of the cluster, or the objects that a command has listed.
pub trait Surroundings {
    fn get(&self, kind: Kind, key: &Key) -> Lookup;

    /// The objects of a proxy's kind that have this among their labels. The operator finds only other people's
    /// objects that way.
    fn labelled(&self, kind: Kind, label: &str) -> Vec<Object>;

    /// Whether an object that is not found in this namespace is known not to exist.
    fn can_see(&self, kind: Kind, namespace: &str) -> bool;

    /// Whether the cluster has this kind, and it is read.
    fn has_kind(&self, kind: Kind) -> bool;

    fn lacks_service(&self, key: &Key) -> bool {
        matches!(self.get(Kind::Service, key), Lookup::Missing)
    }

    fn lacks_port(&self, key: &Key, port: &Port) -> bool {
        let found = self.get(Kind::Service, key).found();
        let spec = found.as_ref().and_then(Object::service);
        spec.is_some_and(|spec| !spec.is_external_name() && spec.port(port).is_none())
    }
}

impl Lookup {
    pub fn found(self) -> Option<Object> {
        match self {
            Self::Found(object) => Some(*object),
            Self::Missing | Self::Unknown(_) => None,
        }
    }
}

/// Surroundings whose objects are all at hand.
pub struct Listed<'a> {
    objects: BTreeMap<(Kind, &'a Key), &'a Object>,
    labelled: BTreeMap<(Kind, String), Vec<&'a Object>>,
    /// The kinds that could not be read, of which nothing is known to be missing.
    unread: BTreeSet<Kind>,
}

impl<'a> Listed<'a> {
    pub fn new(objects: impl IntoIterator<Item = &'a Object>, unread: &[Kind]) -> Self {
        let mut listed = Self {
            objects: BTreeMap::new(),
            labelled: BTreeMap::new(),
            unread: unread.iter().copied().collect(),
        };
        for object in objects {
            listed.objects.insert((object.kind, &object.key), object);
            if let Kind::OfProxy(kind) = object.kind {
                for label in (kind.labels)(object) {
                    listed
                        .labelled
                        .entry((object.kind, label))
                        .or_default()
                        .push(object);
                }
            }
        }
        listed
    }
}

impl Surroundings for Listed<'_> {
    fn get(&self, kind: Kind, key: &Key) -> Lookup {
        match self.objects.get(&(kind, key)) {
            Some(object) => Lookup::Found(Object::clone(object).into()),
            None if self.unread.contains(&kind) => Lookup::Unknown(String::new()),
            None => Lookup::Missing,
        }
    }

    fn labelled(&self, kind: Kind, label: &str) -> Vec<Object> {
        match self.labelled.get(&(kind, label.into())) {
            Some(objects) => objects.iter().copied().cloned().collect(),
            None => Vec::new(),
        }
    }

    fn can_see(&self, kind: Kind, _: &str) -> bool {
        !self.unread.contains(&kind)
    }

    fn has_kind(&self, _: Kind) -> bool {
        true
    }
}
