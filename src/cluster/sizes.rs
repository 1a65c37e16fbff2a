//! How large the work for each FunctionIngress and set is, so that limits apply before it is done.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Task, WorkItem};
use crate::api::{Key, Kind, Object};
use crate::model::{record, size};

/// A plan that is estimated at no more than this many bytes is not counted.
pub const SMALL_PLAN: usize = 1 << 20;

// These estimates, in bytes, come from the large inputs of `hack/bench`.
const PER_OBJECT: usize = 6 << 10;
const PER_VARIANT: usize = 16 << 10;
/// What each copy of an annotation or a label takes, besides its text.
const PER_COPY: usize = 100;
const PER_BYTE_OF_SPEC: usize = 8;
/// The server sends a spec back with each status that is written, even one that cannot be read.
const UNREADABLE: usize = 4 << 20;

/// What a task reads when it waits for the sets of this namespace to have fewer routes.
#[derive(Hash)]
pub(super) struct RoomForSets<'a>(pub &'a str);

/// The running estimates and counts, which are kept up to date as objects change.
#[derive(Clone, Default)]
pub struct Sizes {
    /// The estimate for each FunctionIngress and set whose plan is not small.
    large: BTreeMap<(Kind, Key), usize>,
    /// How many objects each FunctionIngress has, where those alone make its plan large.
    many_objects: BTreeMap<Key, usize>,
    /// For each namespace, the routes of all the FunctionIngresses that sets have made there.
    routes_of_sets: BTreeMap<String, usize>,
}

impl Sizes {
    /// An estimate of the bytes that a plan for this subject takes, or zero if it is small.
    pub fn of(&self, subject: &WorkItem) -> usize {
        match subject.task() {
            None | Some(Task::Orphans(_)) => {
                let key = subject.key();
                let objects = self.many_objects.get(key).copied().unwrap_or_default();
                let existing = objects * PER_OBJECT;
                existing.max(self.of_spec(Kind::FunctionIngress, key))
            }
            Some(Task::Member(set, _) | Task::Set(set)) => {
                self.of_spec(Kind::FunctionIngressSet, set)
            }
            Some(Task::ReferenceGrant(_) | Task::Grant(_)) => 0,
        }
    }

    fn of_spec(&self, kind: Kind, key: &Key) -> usize {
        self.large
            .get(&(kind, key.clone()))
            .copied()
            .unwrap_or_default()
    }

    pub(super) fn routes_of_sets(&self, namespace: &str) -> usize {
        self.routes_of_sets
            .get(namespace)
            .copied()
            .unwrap_or_default()
    }

    /// Takes note of a change to a FunctionIngress or a set.
    pub(super) fn note(
        &mut self,
        kind: Kind,
        key: &Key,
        old: Option<&Object>,
        new: Option<&Object>,
    ) {
        match new.map(estimate) {
            Some(size) if size > SMALL_PLAN => self.large.insert((kind, key.clone()), size),
            _ => self.large.remove(&(kind, key.clone())),
        };
        let before = old.map_or(0, routes_if_member);
        let after = new.map_or(0, routes_if_member);
        if before != after {
            match (self.routes_of_sets(key.namespace()) + after).saturating_sub(before) {
                0 => self.routes_of_sets.remove(key.namespace()),
                routes => self.routes_of_sets.insert(key.namespace().into(), routes),
            };
        }
    }

    /// Takes note of how many objects a FunctionIngress now has.
    pub(super) fn note_objects(&mut self, owner: &Key, count: usize) {
        if count * PER_OBJECT > SMALL_PLAN {
            self.many_objects.insert(owner.clone(), count);
        } else {
            self.many_objects.remove(owner);
        }
    }
}

/// How many routes a FunctionIngress counts for against the limit on sets. It has none unless a set made it.
fn routes_if_member(object: &Object) -> usize {
    match record::set_of(object) {
        Some(_) => size::against_set_limit(object),
        None => 0,
    }
}

/// Estimates the bytes of a plan for a FunctionIngress. A set's estimate is that of one of its FunctionIngresses.
fn estimate(object: &Object) -> usize {
    if object.unreadable.is_some() {
        return UNREADABLE;
    }
    let (stored, spec) = match (object.function_ingress(), object.set()) {
        (Some(spec), _) => (spec, spec),
        (_, Some(set)) => (set, &set["template"]["spec"]),
        _ => (&Value::Null, &Value::Null),
    };
    let mut copied = 0;
    for (key, value) in object.meta.annotations.iter().chain(&object.meta.labels) {
        // A large value is in memory once, however many objects have it.
        copied += PER_COPY + key.len() + if value.is_large() { 0 } else { value.len() };
    }
    let objects = size::routes_in(spec)
        .max(1)
        .saturating_mul(PER_OBJECT + copied);
    let rest = size::variants_in(spec) * PER_VARIANT + stored.to_string().len() * PER_BYTE_OF_SPEC;
    // A spec that is past the limits is refused, and takes no more than the largest that is not.
    objects.saturating_add(rest).min(64 * SMALL_PLAN)
}
