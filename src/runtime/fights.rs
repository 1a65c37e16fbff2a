//! Noticing that another writer keeps undoing a write of ours, and answering it ever more slowly.
//!
//! An object is due to be written again, to the very same end, only if someone has undone the last write.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::apis::Apis;
use super::difference::first_difference;
use super::hash::hash;
use crate::api::{Id, Key, Object};
use crate::cluster::backoff;
use crate::kube::encode;
use crate::model::{Problem, Record};
use crate::plan::{Plan, Write};

/// A change is made again at once this many times. Someone who tries a hand edit twice is no fight.
const FREE_ROUNDS: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A write that has stood for this long has won.
const QUIET: Duration = Duration::from_secs(15);

/// The recent writes of each owner, by object. Any of them may turn out to be a fight.
#[derive(Default)]
pub struct Fights(BTreeMap<Key, BTreeMap<Id, Fight>>);

/// One write, and how it has fared.
struct Fight {
    /// The key of the object.
    key: Key,
    /// A hash of what the write asks for.
    goal: u64,
    /// The path of a field that was undone. Empty if the object was created or deleted.
    field: Vec<String>,
    /// How often the write has been undone.
    rounds: u32,
    /// The write has been made since it was last undone.
    is_written: bool,
    last_write: Instant,
    /// How long after the last write the next has to wait.
    wait: Duration,
    /// The other writer, once it is known.
    writer: Option<String>,
}

/// A fight that has gone on for long enough to be reported.
pub struct SeriousFight {
    pub id: Id,
    /// The key of the object.
    pub key: Key,
    pub field: Vec<String>,
    pub writer: Option<String>,
    /// It is too early to write again.
    pub is_held: bool,
    /// When to look again.
    pub delay: Duration,
}

impl Fights {
    /// Takes note of a plan that is about to be written.
    pub fn note_plan(&mut self, owner: &Key, plan: &Plan, apis: &Apis) {
        for write in plan.writes() {
            let api_version = apis.of(write.id.0).map_or("", |api| api.api_version());
            let goal = goal_of(write, api_version);
            let fights = self.0.entry(owner.clone()).or_default();
            match fights.get_mut(&write.id) {
                Some(fight) if fight.goal == goal && !fight.is_over() => {
                    fight.note_repeat(write, api_version)
                }
                _ => {
                    fights.insert(write.id.clone(), Fight::new(write, goal));
                }
            }
        }
        // What was undone, and is no longer wanted, is nothing to fight over.
        if let Some(fights) = self.0.get_mut(owner) {
            fights
                .retain(|id, fight| fight.is_written || plan.writes().any(|write| write.id == *id));
        }
    }

    /// Takes note that a write has been made, and sets how long a repeat of it has to wait.
    pub fn note_written(&mut self, owner: &Key, id: &Id) {
        let Some(fight) = self.get(owner, id) else {
            return;
        };
        let excess = (fight.rounds + 1).saturating_sub(FREE_ROUNDS);
        fight.wait = if excess > 0 {
            backoff(excess, LONGEST_WAIT)
        } else {
            Duration::ZERO
        };
        fight.is_written = true;
        fight.last_write = Instant::now();
    }

    /// Of this owner's fights that are worth reporting, the one whose next write has the longest to wait.
    pub fn most_serious(&self, owner: &Key) -> Option<SeriousFight> {
        let fights = self.0.get(owner)?;
        let (id, fight) = fights
            .iter()
            .filter(|(_, fight)| fight.rounds >= FREE_ROUNDS && !fight.is_over())
            .max_by_key(|(_, fight)| fight.held_for())?;
        let held_for = fight.held_for();
        let is_held = !held_for.is_zero();
        let delay = if is_held {
            held_for
        } else {
            QUIET.saturating_sub(fight.last_write.elapsed())
        };
        Some(SeriousFight {
            id: id.clone(),
            key: fight.key.clone(),
            field: fight.field.clone(),
            writer: fight.writer.clone(),
            is_held,
            delay,
        })
    }

    pub fn name_writer(&mut self, owner: &Key, id: &Id, writer: Option<String>) {
        if let Some(fight) = self.get(owner, id) {
            fight.writer = writer;
        }
    }

    /// Drops the fights that are over.
    pub fn forget_quiet(&mut self) {
        for fights in self.0.values_mut() {
            fights.retain(|_, fight| !fight.is_over());
        }
        self.0.retain(|_, fights| !fights.is_empty());
    }

    fn get(&mut self, owner: &Key, id: &Id) -> Option<&mut Fight> {
        self.0.get_mut(owner)?.get_mut(id)
    }
}

impl Fight {
    fn new(write: &Write, goal: u64) -> Self {
        let key = match write.new.as_ref().or(write.old.as_ref()) {
            Some(object) => object.key.clone(),
            None => Key::default(),
        };
        Self {
            key,
            goal,
            field: Vec::new(),
            rounds: 0,
            is_written: false,
            last_write: Instant::now(),
            wait: Duration::ZERO,
            writer: None,
        }
    }

    /// Takes note that the same write is planned again. If it had been made, someone has undone it.
    fn note_repeat(&mut self, write: &Write, api_version: &str) {
        if self.is_written {
            self.is_written = false;
            self.rounds += 1;
        }
        // Once the fight is reported, the message stays the same.
        if self.rounds < FREE_ROUNDS {
            self.field = match (&write.old, &write.new) {
                (Some(old), Some(new)) => first_difference(old, new, api_version),
                _ => Vec::new(),
            };
        }
    }

    /// How much longer the write has to wait before it is made again.
    fn held_for(&self) -> Duration {
        if self.is_written {
            Duration::ZERO
        } else {
            self.wait.saturating_sub(self.last_write.elapsed())
        }
    }

    fn is_over(&self) -> bool {
        let lasts = if self.is_written {
            QUIET
        } else {
            self.wait + QUIET
        };
        self.last_write.elapsed() >= lasts
    }
}

impl SeriousFight {
    pub fn problem(&self) -> Problem {
        Problem::Fight {
            writer: self.writer.clone(),
            kind: self.id.0,
            key: self.key.clone(),
            field: self.field.clone(),
        }
    }
}

/// What a write asks for, as a hash.
fn goal_of(write: &Write, api_version: &str) -> u64 {
    let manifest = write
        .new
        .as_deref()
        .map(|new| our_part_of(new, api_version));
    hash(&manifest)
}

/// An object's manifest without other writers' annotations and labels, which may change with each round.
fn our_part_of(object: &Object, api_version: &str) -> String {
    let mut object = object.clone();
    let record = Record::of(&object).unwrap_or_default();
    object
        .meta
        .annotations
        .retain(|key, _| record.annotations.contains(key));
    object
        .meta
        .labels
        .retain(|key, _| record.labels.contains(key));
    encode(&object, api_version).to_string()
}
