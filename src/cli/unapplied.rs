//! Files that are not applied yet, laid over a cluster in memory as `kubectl apply` would.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::input::InputManifest;
use super::snapshot::Snapshot;
use crate::api::{Key, Kind, Labels, Meta, Object, annotation, bounded};
use crate::cluster::{Cluster, Namespaces};

/// The creation time for an object that does not exist yet. It would be created after all that do, and in the order
/// of its `position` in the input.
pub fn future_creation_time(position: usize) -> i64 {
    i64::from(u32::MAX) + position as i64
}

/// Objects from files, as they would be stored if they were applied.
#[derive(Clone)]
pub struct Unapplied(BTreeMap<(Kind, Key), Object>);

impl Unapplied {
    /// Takes each object for a new one, and so keeps only the annotations and labels of its metadata.
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        let mut unapplied = BTreeMap::new();
        for (position, mut object) in objects.into_iter().enumerate() {
            object.meta = Meta {
                annotations: object.meta.annotations,
                labels: object.meta.labels,
                created: future_creation_time(position),
                generation: 1,
                ..Meta::default()
            };
            unapplied.insert((object.kind, object.key.clone()), object);
        }
        Self(unapplied)
    }

    pub fn from_manifests(manifests: Vec<InputManifest>) -> Self {
        Self::of(manifests.into_iter().map(|manifest| manifest.object))
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.values()
    }

    /// Adds the namespaces of the FunctionIngresses and sets to those that are watched, and returns the new ones.
    pub fn add_namespaces(&self, namespaces: &mut Namespaces) -> Vec<String> {
        let mut added = Vec::new();
        for (kind, key) in self.0.keys() {
            let needs_watching = matches!(kind, Kind::FunctionIngress | Kind::FunctionIngressSet);
            if needs_watching && !namespaces.is_watched(key.namespace()) {
                if let Some(watched) = &mut namespaces.watched {
                    watched.push(key.namespace().into());
                }
                added.push(key.namespace().into());
            }
        }
        added
    }

    /// Makes each object that the cluster has too an edit of that one, and no longer a new one.
    pub fn merge_with_stored(&mut self, snapshot: &Snapshot) {
        for ((kind, key), object) in &mut self.0 {
            if let Some(stored) = snapshot.objects.get(&(key.clone(), *kind)) {
                lay_over(object, stored);
            }
        }
    }

    /// Puts the objects in the cluster, and returns the keys of those of our own kinds.
    pub fn apply(self, cluster: &mut Cluster) -> BTreeSet<Key> {
        let mut ours = BTreeSet::new();
        for ((kind, key), object) in self.0 {
            if kind.is_ours() {
                ours.insert(key);
            }
            cluster.put(object, 0);
        }
        ours
    }
}

/// Gives `object` what it would keep of `stored` if it were applied.
fn lay_over(object: &mut Object, stored: &Object) {
    let last_applied = match stored.meta.annotations.get(annotation::LAST_APPLIED) {
        Some(json) => bounded::parse(json).unwrap_or_default(),
        None => Value::Null,
    };
    let last_metadata = &last_applied["metadata"];
    let mut generation = stored.meta.generation;
    if stored.spec != object.spec {
        generation += 1;
    }
    object.meta = Meta {
        annotations: merge(
            &stored.meta.annotations,
            &last_metadata["annotations"],
            &object.meta.annotations,
        ),
        labels: merge(
            &stored.meta.labels,
            &last_metadata["labels"],
            &object.meta.labels,
        ),
        generation,
        ..stored.meta.clone()
    };
    object.status = stored.status.clone();
}

/// Merges labels or annotations as an apply does, which removes only what the last apply set.
fn merge(stored: &Labels, last_applied: &Value, new: &Labels) -> Labels {
    let mut merged = stored.clone();
    merged.retain(|key, _| last_applied[key].is_null());
    merged.extend(new.clone());
    merged
}
