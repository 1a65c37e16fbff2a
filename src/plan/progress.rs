//! One FunctionIngress's objects, part of the way from how they were to how they should be.
//!
//! [`Progress::allows`] is the one place that says whether a write is safe. It applies the two rules of order, and adds
//! that no write takes a route down before its time.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::coverage::Coverage;
use super::effect::Effect;
use super::prerequisites::Prerequisites;
use super::requests::Routing;
use super::write::Write;
use crate::api::{Id, Kind};
use crate::model::{IncompleteKinds, Location};

/// How things stand after the writes that have been noted so far.
pub struct Progress {
    /// The effect of each object that exists.
    pub(super) effects: BTreeMap<Id, Arc<Effect>>,
    pub(super) routing: Routing,
    pub(super) prerequisites: Prerequisites,
    /// The locations that are served now.
    pub(super) served: Coverage,
    /// The locations that the spec has routes for.
    pub(super) wanted: Coverage,
    /// The kinds of route of which nothing that is served may be taken away.
    pub(super) incomplete: IncompleteKinds,
}

impl Progress {
    /// Whether a write is safe now. The checks try the write and undo it, so they leave nothing changed.
    pub fn allows(&mut self, write: &Write) -> bool {
        let old = match self.effects.get(&write.id) {
            Some(old) => old.clone(),
            // The object is being deleted already, or was never created, so there is nothing to delete.
            None if write.is_delete() => return false,
            None => Arc::default(),
        };
        self.prerequisites.allows(write, &old)
            && self.is_main_ingress_ready(write)
            && self.takes_nothing_down(write, &old)
            && self.routing.allows(&old, &write.effect)
    }

    /// Notes that a write has been made, so that later writes are judged from there. This does not check the write.
    pub fn note(&mut self, write: &Write) {
        let old = self.effects.remove(&write.id).unwrap_or_default();
        self.routing.note(&old, &write.effect);
        self.prerequisites.note(write, &old);
        self.served.replace(&old, &write.effect);
        if !write.is_delete() {
            self.effects.insert(write.id.clone(), write.effect.clone());
        }
    }

    /// What a write's object will do, or for a delete, what it does now.
    ///
    /// A delete's own effect is empty, so it could not show whether the object is a route, a support or a canary.
    pub(super) fn effect_of<'a>(&'a self, write: &'a Write) -> &'a Effect {
        match self.effects.get(&write.id) {
            Some(now) if write.is_delete() => now,
            _ => &write.effect,
        }
    }

    /// Whether a write need not wait for the Ingress that its object follows, if it follows one.
    ///
    /// A follower, such as a canary, takes a part of all that the main Ingress gets. So it is written or deleted only
    /// once that one is up to date, and gets no requests that are meant for a longer path.
    fn is_main_ingress_ready(&self, write: &Write) -> bool {
        let Some(main_id) = &self.effect_of(write).follows else {
            return true;
        };
        // What the proxy wants deleted first cannot wait for the main Ingress, which waits for it.
        if self.prerequisites.first_steps.delete.contains(&write.id) {
            return true;
        }
        // With no main Ingress, a follower may go but not come.
        let Some(main) = self.effects.get(main_id) else {
            return write.is_delete();
        };
        self.prerequisites.is_finished(main_id)
            && !main
                .locations()
                .any(|location| self.routing.catches_others(location))
    }

    /// Whether each location that an object served as `old` is still served after the write, or may be dropped.
    ///
    /// The rule for requests is not enough here. When `domain` changes, a 404 on the old host is just what is wanted,
    /// but it must not come before the new host works.
    fn takes_nothing_down(&mut self, write: &Write, old: &Effect) -> bool {
        self.served.replace(old, &write.effect);
        let is_harmless = old
            .locations()
            .all(|location| self.served.has_location(location) || self.may_drop(location, write));
        self.served.replace(&write.effect, old);
        is_harmless
    }

    /// Whether a write may leave a location unserved. `served` already counts the write as made.
    fn may_drop(&self, location: &Location, write: &Write) -> bool {
        if self.incomplete.covers(write.kind()) {
            // The edit has a problem, so no route may go. But an Ingress is one route, so when it stays on its hosts, a
            // new path is that route's own edit. After a refusal, not even that may take a path away.
            return write.kind() == Kind::Ingress
                && !self.prerequisites.has_refusal
                && write
                    .effect
                    .locations()
                    .any(|new| is_same_but_for_mount(location, new));
        }
        // A mount that moves to another host or proxy has to be served there before it leaves here. One that the spec
        // no longer has can simply go.
        self.served.has_mount(&location.mount) || !self.wanted.has_mount(&location.mount)
    }
}

/// Whether two locations have the same class or Gateway, listener and host, whatever their paths.
fn is_same_but_for_mount(old: &Location, new: &Location) -> bool {
    old.with_mount(new.mount.clone()) == *new
}
