//! Each topic, with each subject whose last run read it.

use std::collections::BTreeSet;

use super::EntryId;
use crate::cluster::Topic;

/// A pass reads many topics, so these pairs are much of the operator's memory. That is why an id has only 32 bits here,
/// which is still far more subjects than fit in memory.
#[derive(Clone, Default)]
pub struct Readers(BTreeSet<(Topic, u32)>);

impl Readers {
    pub fn add(&mut self, topic: Topic, reader: EntryId) {
        self.0.insert((topic, reader as u32));
    }

    pub fn remove(&mut self, topic: Topic, reader: EntryId) {
        self.0.remove(&(topic, reader as u32));
    }

    pub fn of(&self, topic: Topic) -> Vec<EntryId> {
        let pairs = self.0.range((topic, u32::MIN)..=(topic, u32::MAX));
        pairs.map(|&(_, reader)| reader as EntryId).collect()
    }
}
