//! The entries of one host, by the text that a path has to start with. A request then meets only the few that could
//! match.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use super::Entry;

#[derive(Clone, Default)]
pub struct PathIndex {
    /// The keys are in lower case.
    by_start: BTreeMap<Box<[u8]>, Vec<Arc<Entry>>>,
}

impl PathIndex {
    pub fn insert(&mut self, entry: &Arc<Entry>) {
        self.by_start
            .entry(start_of(entry))
            .or_default()
            .push(entry.clone());
    }

    pub fn remove(&mut self, entry: &Arc<Entry>) {
        let start = start_of(entry);
        if let Some(entries) = self.by_start.get_mut(&start) {
            entries.retain(|other| !Arc::ptr_eq(other, entry));
            if entries.is_empty() {
                self.by_start.remove(&start);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_start.is_empty()
    }

    pub fn all(&self) -> Vec<Arc<Entry>> {
        self.by_start.values().flatten().cloned().collect()
    }

    /// Every entry that may match this path, and some that do not.
    pub fn candidates(&self, path: &str) -> Vec<Arc<Entry>> {
        let path = path.to_ascii_lowercase();
        let mut rest = path.as_bytes();
        let mut found = Vec::new();
        // This finds the keys that the path starts with, the longest first. Any key that `rest` starts with is either
        // the last key up to `rest`, or a start of that key too. So `rest` can be cut to what the two have in common.
        while let Some((start, entries)) = self
            .by_start
            .range::<[u8], _>((Bound::Unbounded, Bound::Included(rest)))
            .next_back()
        {
            let common = start.iter().zip(rest).take_while(|(a, b)| a == b).count();
            if common < start.len() {
                rest = &rest[..common];
                continue;
            }
            found.extend(entries.iter().cloned());
            let Some(shorter) = common.checked_sub(1) else {
                break;
            };
            rest = &rest[..shorter];
        }
        found
    }
}

/// The key of an entry: the text that every path that it matches starts with, in lower case.
fn start_of(entry: &Entry) -> Box<[u8]> {
    entry
        .test
        .plain_start()
        .to_ascii_lowercase()
        .into_bytes()
        .into()
}
