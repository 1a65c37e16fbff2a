//! Which locations are served at all, so that no write takes a working route down before its time.

use std::collections::BTreeMap;

use super::effect::Effect;
use crate::model::{Location, Mount};

#[derive(Default)]
pub struct Coverage {
    /// The hash of each object's effect there.
    by_location: BTreeMap<Location, Vec<u64>>,
    /// In how many places each mount is served, apart from redirects.
    by_mount: BTreeMap<Mount, usize>,
}

impl Coverage {
    pub fn replace(&mut self, old: &Effect, new: &Effect) {
        for (location, hash) in &old.serves {
            if let Some(hashes) = self.by_location.get_mut(location)
                && let Some(at) = hashes.iter().position(|found| found == hash)
            {
                hashes.swap_remove(at);
            }
            if !old.redirects
                && let Some(count) = self.by_mount.get_mut(&location.mount)
            {
                *count -= 1;
            }
        }
        for (location, hash) in &new.serves {
            self.by_location
                .entry(location.clone())
                .or_default()
                .push(*hash);
            if !new.redirects {
                *self.by_mount.entry(location.mount.clone()).or_default() += 1;
            }
        }
    }

    /// Counts a location as served, though by none of the FunctionIngress's objects.
    pub fn add_gap(&mut self, location: &Location) {
        let gap = Effect {
            serves: vec![(location.clone(), 0)],
            ..Effect::default()
        };
        self.replace(&Effect::default(), &gap);
    }

    pub fn at(&self, location: &Location) -> &[u64] {
        self.by_location.get(location).map_or(&[], Vec::as_slice)
    }

    pub fn has_mount(&self, mount: &Mount) -> bool {
        self.by_mount.get(mount).is_some_and(|count| *count > 0)
    }
}
