//! Each dependency, with each subject whose last run read it.

use std::collections::BTreeSet;

use super::entry::EntryId;
use crate::cluster::Dependency;

/// A pass reads many dependencies, so these pairs are much of the operator's memory. That is why an id has only 32
/// bits here, which is still far more subjects than fit in memory.
#[derive(Clone, Default)]
pub struct Readers(BTreeSet<(Dependency, u32)>);

impl Readers {
    pub fn add(&mut self, dependency: Dependency, reader: EntryId) {
        self.0.insert((dependency, reader as u32));
    }

    pub fn remove(&mut self, dependency: Dependency, reader: EntryId) {
        self.0.remove(&(dependency, reader as u32));
    }

    pub fn of(&self, dependency: Dependency) -> Vec<EntryId> {
        let pairs = self
            .0
            .range((dependency, u32::MIN)..=(dependency, u32::MAX));
        pairs.map(|&(_, reader)| reader as EntryId).collect()
    }
}
