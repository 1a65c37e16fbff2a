//! Which locations are served at all, so that no write takes a working route down before its time.

use std::collections::BTreeMap;

use super::effect::{Effect, ServedLocation};
use crate::model::{Location, Mount};

/// A count of the objects that serve each location.
#[derive(Default)]
pub struct Coverage {
    by_location: BTreeMap<Location, ObjectsAtLocation>,
    /// At how many locations each mount's requests are sure to reach a back end.
    by_mount: BTreeMap<Mount, usize>,
}

/// The objects that serve one location.
#[derive(Default)]
struct ObjectsAtLocation {
    /// The hash of each object's effect there.
    hashes: Vec<u64>,
    /// How many of the objects only redirect.
    redirects: usize,
}

impl ObjectsAtLocation {
    /// Whether the location's requests are sure to reach a back end. A redirect may win against a route that has come
    /// to its location, for as long as both are there.
    fn reach_a_back_end(&self) -> bool {
        !self.hashes.is_empty() && self.redirects == 0
    }
}

impl Coverage {
    /// Counts an object as doing `new`, and no longer `old`.
    pub fn replace(&mut self, old: &Effect, new: &Effect) {
        self.remove(old);
        self.add(new);
    }

    /// Counts an object at each location that it serves.
    pub fn add(&mut self, effect: &Effect) {
        for served in &effect.serves {
            self.change(&served.location, |objects| {
                objects.hashes.push(served.hash);
                if effect.redirects {
                    objects.redirects += 1;
                }
            });
        }
    }

    /// Undoes [`Self::add`].
    fn remove(&mut self, effect: &Effect) {
        for served in &effect.serves {
            self.change(&served.location, |objects| {
                let Some(position) = objects.hashes.iter().position(|hash| *hash == served.hash)
                else {
                    return;
                };
                objects.hashes.swap_remove(position);
                if effect.redirects {
                    objects.redirects -= 1;
                }
            });
        }
    }

    /// Counts a location as served, though by none of the FunctionIngress's objects.
    pub fn add_gap(&mut self, location: &Location) {
        self.change(location, |objects| objects.hashes.push(0));
    }

    /// Whether anything serves a location, in whatever way.
    pub fn has_location(&self, location: &Location) -> bool {
        !self.hashes_at(location).is_empty()
    }

    /// Whether some object serves a location in just this way.
    pub fn contains(&self, served: &ServedLocation) -> bool {
        self.hashes_at(&served.location).contains(&served.hash)
    }

    fn hashes_at(&self, location: &Location) -> &[u64] {
        match self.by_location.get(location) {
            Some(objects) => &objects.hashes,
            None => &[],
        }
    }

    /// Whether a mount's requests reach a back end on any host.
    pub fn has_mount(&self, mount: &Mount) -> bool {
        self.by_mount.get(mount).is_some_and(|count| *count > 0)
    }

    /// Edits the objects at one location, and keeps its mount's count up to date.
    fn change(&mut self, location: &Location, edit: impl FnOnce(&mut ObjectsAtLocation)) {
        let objects = self.by_location.entry(location.clone()).or_default();
        let reached_before = objects.reach_a_back_end();
        edit(objects);
        if objects.reach_a_back_end() == reached_before {
            return;
        }
        let count = self.by_mount.entry(location.mount.clone()).or_default();
        if reached_before {
            *count -= 1;
        } else {
            *count += 1;
        }
    }
}
