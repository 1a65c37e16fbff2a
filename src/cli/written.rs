//! The objects that the operator writes, so that they can be compared before and after it has run in memory.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Key, Kind, Object, Status};
use crate::cluster::Cluster;
use crate::model::{Record, record};

/// Whole objects, in order of namespace and name, and then of kind.
pub type ObjectMap = BTreeMap<(Key, Kind), Object>;

/// Adds an object to a map, in place of any of the same key and kind.
pub fn insert(objects: &mut ObjectMap, object: Object) {
    objects.insert((object.key.clone(), object.kind), object);
}

/// Every object that the operator looks after.
pub fn all(cluster: &Cluster) -> ObjectMap {
    let mut objects = ObjectMap::new();
    for key in cluster.roster.keys() {
        for object in cluster.owned_by(key) {
            insert(&mut objects, object);
        }
    }
    for function_ingress in cluster.all(Kind::FunctionIngress) {
        if record::set_of(&function_ingress).is_some() {
            insert(&mut objects, function_ingress);
        }
    }
    for reference_grant in cluster.all(Kind::ReferenceGrant) {
        if Record::of(&reference_grant).is_some() {
            insert(&mut objects, reference_grant);
        }
    }
    objects
}

/// Whether two objects differ in nothing but their status. `None` is an object that does not exist.
pub fn is_same(old: Option<&Object>, new: Option<&Object>) -> bool {
    old.map(without_status) == new.map(without_status)
}

fn without_status(object: &Object) -> Object {
    Object {
        status: Status::None,
        ..object.clone()
    }
}

/// The FunctionIngresses whose objects were not `before` as they are now.
pub fn outdated(before: &ObjectMap, cluster: &Cluster) -> BTreeSet<Key> {
    let after = all(cluster);
    let mut owners = BTreeSet::new();
    for (id, object) in before.iter().chain(&after) {
        if !is_same(before.get(id), after.get(id))
            && let Some(owner) = record::owner_of(object)
        {
            owners.insert(owner);
        }
    }
    owners
}
