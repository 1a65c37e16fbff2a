//! Which locations are served at all, so that no write takes a working route down before its time.
//!
//! A *mount* is the part of a host that a route claims, such as the Prefix `/admin`. A *location* is a mount on one
//! host of one class or Gateway. The planner has one [`Coverage`] of what is served now, and one of what is wanted.

use std::collections::BTreeMap;

use super::effect::{Effect, ServedLocation};
use crate::model::{Location, Mount};

/// Stands in for the hash at a gap, where no object of ours has one. The value means nothing: it only makes the
/// location count as served, and is as unlikely as any other to equal a real object's hash.
const GAP_HASH: u64 = 0;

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
    /// For each object, a hash of what it does with a request there. Two objects that do the same give it twice.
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
    /// Counts an object as doing `new`, and no longer `old`, which has to have been counted. A call with the two
    /// swapped undoes this, so a write can be tried out.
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

    /// Undoes [`Self::add`], and assumes that this effect was added. Only one copy of each hash goes, since another
    /// object that does the same, such as a temporary one, still serves the location.
    fn remove(&mut self, effect: &Effect) {
        for served in &effect.serves {
            self.change(&served.location, |objects| {
                // The hash is there if the effect was added. If it were not, there would be nothing to undo.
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

    /// Counts a gap as served. That is a location of the spec that our objects will not serve, because the route is
    /// unsupported or another FunctionIngress has it.
    ///
    /// Every gap counts among what is wanted, since the spec still has its mount. Among what is served, the caller
    /// counts only those that another FunctionIngress serves.
    pub fn add_gap(&mut self, location: &Location) {
        self.change(location, |objects| objects.hashes.push(GAP_HASH));
    }

    /// Whether anything serves a location, even with a redirect. If so, a write has not taken it down.
    pub fn has_location(&self, location: &Location) -> bool {
        !self.hashes_at(location).is_empty()
    }

    /// Whether some object does just this with a location's requests, so that no temporary object has to.
    pub fn contains(&self, served: &ServedLocation) -> bool {
        self.hashes_at(&served.location).contains(&served.hash)
    }

    /// The hash of each object or gap at a location. There are none if nothing serves it.
    fn hashes_at(&self, location: &Location) -> &[u64] {
        match self.by_location.get(location) {
            Some(objects) => &objects.hashes,
            None => &[],
        }
    }

    /// Whether a mount's requests reach a back end on any host. When `domain` changes, this tells whether `/admin` has
    /// arrived on the new host, so that it may leave the old one. A redirect there is not enough.
    pub fn has_mount(&self, mount: &Mount) -> bool {
        self.by_mount.get(mount).is_some_and(|count| *count > 0)
    }

    /// Edits the objects at one location. Every edit goes through here, so that `by_mount` stays right and
    /// [`Self::has_mount`] need not look at each host.
    fn change(&mut self, location: &Location, edit: impl FnOnce(&mut ObjectsAtLocation)) {
        let objects = self.by_location.entry(location.clone()).or_default();
        let reached_before = objects.reach_a_back_end();
        edit(objects);
        // `by_mount` counts locations and not objects, so a second object at one location changes nothing.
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
