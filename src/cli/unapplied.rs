//! Files that are not applied yet, laid over a cluster in memory as `kubectl apply` would.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::snapshot::Snapshot;
use crate::api::{Key, Kind, Labels, Meta, Object, annotation, bounded};
use crate::cluster::{Cluster, Namespaces};

#[derive(Clone)]
pub struct Unapplied(BTreeMap<(Kind, Key), Object>);

impl Unapplied {
    pub fn of(objects: impl IntoIterator<Item = Object>) -> Self {
        let numbered = objects.into_iter().zip(0..).map(|(mut object, number)| {
            // What does not exist yet would be created after what does, in the order given.
            let Meta {
                annotations,
                labels,
                ..
            } = object.meta;
            object.meta = Meta {
                annotations,
                labels,
                created: i64::from(u32::MAX) + number,
                generation: 1,
                ..Meta::default()
            };
            ((object.kind, object.key.clone()), object)
        });
        Self(numbered.collect())
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.0.values()
    }

    /// Adds the namespaces of their FunctionIngresses and sets to those that are read, and gives those that were not.
    pub fn add_namespaces(&self, namespaces: &mut Namespaces) -> Vec<String> {
        let mut added = Vec::new();
        let ours = self
            .0
            .keys()
            .filter(|(kind, _)| matches!(kind, Kind::FunctionIngress | Kind::FunctionIngressSet));
        for (_, key) in ours {
            if !namespaces.is_watched(key.namespace()) {
                namespaces
                    .watched
                    .iter_mut()
                    .for_each(|watched| watched.push(key.namespace().into()));
                added.push(key.namespace().into());
            }
        }
        added
    }

    /// An object that the cluster has too is edited, and not made anew.
    pub fn note(&mut self, snapshot: &Snapshot) {
        for ((kind, key), object) in &mut self.0 {
            if let Some(live) = snapshot.objects.get(&(key.clone(), *kind)) {
                lay_over(object, live);
            }
        }
    }

    /// Gives the names of the objects of our own kinds among them.
    pub fn apply(self, cluster: &mut Cluster) -> BTreeSet<Key> {
        let keys = self
            .0
            .keys()
            .filter(|(kind, _)| kind.is_ours())
            .map(|(_, key)| key.clone())
            .collect();
        self.0
            .into_values()
            .for_each(|object| cluster.put(object, 0));
        keys
    }
}

/// Gives `object` what it would keep of `live` if it were applied.
fn lay_over(object: &mut Object, live: &Object) {
    let last = live.meta.annotations.get(annotation::LAST_APPLIED);
    let last: Value = last
        .and_then(|text| bounded::parse(text).ok())
        .unwrap_or_default();
    // An apply removes only what an earlier one set.
    let merged = |field: &str, live: &Labels, new: &Labels| {
        let kept = live
            .iter()
            .filter(|(key, _)| last["metadata"][field][key].is_null());
        kept.chain(new)
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    };
    object.meta = Meta {
        annotations: merged(
            "annotations",
            &live.meta.annotations,
            &object.meta.annotations,
        ),
        labels: merged("labels", &live.meta.labels, &object.meta.labels),
        generation: live.meta.generation + i64::from(live.spec != object.spec),
        ..live.meta.clone()
    };
    object.status = live.status.clone();
}
