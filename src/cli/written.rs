//! The objects that the operator writes, so that they can be compared before and after it has run in memory.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Key, Kind, Object, Status};
use crate::cluster::Cluster;
use crate::model::{Record, record};

pub type Objects = BTreeMap<(Key, Kind), Object>;

/// All that the operator looks after.
pub fn all(cluster: &Cluster) -> Objects {
    let owned = cluster.roster.keys().flat_map(|key| cluster.owned_by(key));
    let of_sets = cluster
        .all(Kind::FunctionIngress)
        .filter(|object| record::set_of(object).is_some());
    let grants = cluster
        .all(Kind::ReferenceGrant)
        .filter(|object| Record::of(object).is_some());
    owned
        .chain(of_sets)
        .chain(grants)
        .map(|object| ((object.key.clone(), object.kind), object))
        .collect()
}

pub fn is_same(old: Option<&Object>, new: Option<&Object>) -> bool {
    let without_status = |object: Option<&Object>| {
        object.cloned().map(|it| Object {
            status: Status::None,
            ..it
        })
    };
    without_status(old) == without_status(new)
}

/// The FunctionIngresses whose objects were not `before` as they are now.
pub fn outdated(before: &Objects, cluster: &Cluster) -> BTreeSet<Key> {
    let after = all(cluster);
    let changed = before
        .iter()
        .chain(&after)
        .filter(|(id, _)| !is_same(before.get(id), after.get(id)));
    changed
        .filter_map(|(_, object)| record::owner_of(object))
        .collect()
}
