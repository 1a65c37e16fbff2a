//! Which locations are served at all, so that no write takes a working route down before its time.

use std::collections::BTreeMap;

use super::effect::Effect;
use crate::model::{Location, Mount};

#[derive(Default)]
pub struct Coverage {
    by_location: BTreeMap<Location, Objects>,
    /// At how many locations each mount's requests are sure to reach a back end.
    by_mount: BTreeMap<Mount, usize>,
}

/// The objects that serve one location.
#[derive(Default)]
struct Objects {
    /// The hash of each one's effect there.
    hashes: Vec<u64>,
    /// How many of them only redirect.
    redirects: usize,
}

impl Objects {
    /// A redirect may win against a route that has come to its location, for as long as both are there.
    fn reach_a_back_end(&self) -> bool {
        !self.hashes.is_empty() && self.redirects == 0
    }
}

impl Coverage {
    pub fn replace(&mut self, old: &Effect, new: &Effect) {
        for (location, hash) in &old.serves {
            self.change(location, |objects| {
                if let Some(at) = objects.hashes.iter().position(|found| found == hash) {
                    objects.hashes.swap_remove(at);
                    objects.redirects -= usize::from(old.redirects);
                }
            });
        }
        for (location, hash) in &new.serves {
            self.change(location, |objects| {
                objects.hashes.push(*hash);
                objects.redirects += usize::from(new.redirects);
            });
        }
    }

    /// Counts a location as served, though by none of the FunctionIngress's objects.
    pub fn add_gap(&mut self, location: &Location) {
        self.change(location, |objects| objects.hashes.push(0));
    }

    pub fn at(&self, location: &Location) -> &[u64] {
        match self.by_location.get(location) {
            Some(objects) => &objects.hashes,
            None => &[],
        }
    }

    pub fn has_mount(&self, mount: &Mount) -> bool {
        self.by_mount.get(mount).is_some_and(|count| *count > 0)
    }

    fn change(&mut self, location: &Location, edit: impl FnOnce(&mut Objects)) {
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
