//! Noticing that another writer keeps undoing a write of ours, and answering it ever more slowly.
//!
//! An object is due to be written again, to the very same end, only if someone has undone the last write.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::calls::Apis;
use super::report::hash;
use super::{Controller, State};
use crate::api::json::merge_patch;
use crate::api::{Id, Key, Object};
use crate::cluster::backoff;
use crate::kube::encode;
use crate::model::{Problem, Record, record};
use crate::plan::{Plan, Write};

/// A change is made again at once this many times. Someone who tries a hand edit twice is no fight.
const FREE_ROUNDS: u32 = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A write that has stood for this long has won.
const QUIET: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Fights(BTreeMap<Key, BTreeMap<Id, Fight>>);

struct Fight {
    key: Key,
    goal: u64,
    /// The path of a field that was undone. Empty if the object was created or deleted.
    field: Vec<String>,
    /// How often it has been undone.
    rounds: u32,
    /// Since it was last undone.
    is_written: bool,
    last_write: Instant,
    /// After the last write, before the next.
    wait: Duration,
    writer: Option<String>,
}

/// A fight that has gone on for long enough to be reported.
pub struct Verdict {
    pub id: Id,
    /// That of the object.
    key: Key,
    pub field: Vec<String>,
    pub writer: Option<String>,
    /// It is too early to write again.
    pub is_held: bool,
    /// When to look again.
    pub delay: Duration,
}

impl Controller {
    /// Whether another writer keeps undoing what this owner's plans write. `fights` picks those that it is among.
    pub(super) async fn fight(
        &self,
        fights: fn(&mut State) -> &mut Fights,
        owner: &Key,
        plan: &Plan,
        apis: &Apis,
    ) -> Option<Verdict> {
        let mut verdict = {
            let state = &mut *self.state.lock();
            fights(state).before(owner, plan, apis);
            fights(state).verdict(owner)?
        };
        let is_undone = plan.writes().any(|write| write.id == verdict.id);
        if let (None, Some(field), Ok(api), true) = (
            &verdict.writer,
            verdict.field.last(),
            apis.of(verdict.id.0),
            is_undone,
        ) {
            verdict.writer = api.writer_of(&verdict.key, field).await;
            fights(&mut self.state.lock()).name_writer(owner, &verdict.id, verdict.writer.clone());
        }
        Some(verdict)
    }
}

impl Fights {
    /// Takes note of a plan that is about to be written.
    fn before(&mut self, owner: &Key, plan: &Plan, apis: &Apis) {
        for write in plan.writes() {
            let version = apis.of(write.id.0).map_or("", |api| api.api_version());
            let goal = goal_of(write, version);
            let fights = self.0.entry(owner.clone()).or_default();
            match fights
                .get_mut(&write.id)
                .filter(|fight| fight.goal == goal && !fight.is_over())
            {
                Some(fight) => {
                    fight.rounds += u32::from(std::mem::take(&mut fight.is_written));
                    // Once it is reported, the message stays the same.
                    if fight.rounds < FREE_ROUNDS {
                        let both = write.old.as_ref().zip(write.new.as_ref());
                        fight.field = both
                            .map(|(old, new)| first_difference(old, new, version))
                            .unwrap_or_default();
                    }
                }
                None => {
                    let (last_write, wait) = (Instant::now(), Duration::ZERO);
                    let key = write
                        .new
                        .iter()
                        .chain(&write.old)
                        .next()
                        .map(|it| it.key.clone())
                        .unwrap_or_default();
                    let fight = Fight {
                        key,
                        goal,
                        field: Vec::new(),
                        rounds: 0,
                        is_written: false,
                        last_write,
                        wait,
                        writer: None,
                    };
                    fights.insert(write.id.clone(), fight);
                }
            }
        }
        // What was undone, and is no longer wanted, is nothing to fight over.
        let is_planned = |id: &Id| plan.writes().any(|write| write.id == *id);
        self.0
            .get_mut(owner)
            .into_iter()
            .for_each(|fights| fights.retain(|id, fight| fight.is_written || is_planned(id)));
    }

    pub fn written(&mut self, owner: &Key, id: &Id) {
        if let Some(fight) = self.get(owner, id) {
            let excess = (fight.rounds + 1).saturating_sub(FREE_ROUNDS);
            let wait = if excess > 0 {
                backoff(excess, LONGEST_WAIT)
            } else {
                Duration::ZERO
            };
            (fight.is_written, fight.last_write, fight.wait) = (true, Instant::now(), wait);
        }
    }

    pub fn verdict(&self, owner: &Key) -> Option<Verdict> {
        let serious = self
            .0
            .get(owner)?
            .iter()
            .filter(|(_, fight)| fight.rounds >= FREE_ROUNDS && !fight.is_over());
        let held_for = |fight: &Fight| {
            if fight.is_written {
                Duration::ZERO
            } else {
                fight.wait.saturating_sub(fight.last_write.elapsed())
            }
        };
        let (id, fight) = serious.max_by_key(|(_, fight)| held_for(fight))?;
        let is_held = !held_for(fight).is_zero();
        let delay = if is_held {
            held_for(fight)
        } else {
            QUIET.saturating_sub(fight.last_write.elapsed())
        };
        Some(Verdict {
            id: id.clone(),
            key: fight.key.clone(),
            field: fight.field.clone(),
            writer: fight.writer.clone(),
            is_held,
            delay,
        })
    }

    pub fn name_writer(&mut self, owner: &Key, id: &Id, writer: Option<String>) {
        self.get(owner, id)
            .into_iter()
            .for_each(|fight| fight.writer.clone_from(&writer));
    }

    pub fn forget_quiet(&mut self) {
        self.0
            .values_mut()
            .for_each(|fights| fights.retain(|_, fight| !fight.is_over()));
        self.0.retain(|_, fights| !fights.is_empty());
    }

    fn get(&mut self, owner: &Key, id: &Id) -> Option<&mut Fight> {
        self.0.get_mut(owner)?.get_mut(id)
    }
}

impl Fight {
    fn is_over(&self) -> bool {
        self.last_write.elapsed()
            >= if self.is_written {
                QUIET
            } else {
                self.wait + QUIET
            }
    }
}

impl Verdict {
    pub fn problem(&self) -> Problem {
        Problem::Fight {
            writer: self.writer.clone(),
            kind: self.id.0,
            key: self.key.clone(),
            field: self.field.clone(),
        }
    }
}

/// What a write asks for, as a hash. Other writers' annotations are left out, since they may change with each round.
fn goal_of(write: &Write, api_version: &str) -> u64 {
    let ours = write.new.as_deref().cloned().map(|mut object| {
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
    });
    hash(&ours)
}

/// The path of the first field that differs. Our record comes last, since it changes along with the rest.
pub fn first_difference(old: &Object, new: &Object, api_version: &str) -> Vec<String> {
    let manifest = |object: &Object| {
        let mut object = object.clone();
        object
            .meta
            .annotations
            .insert(record::ANNOTATION.into(), "".into());
        encode(&object, api_version)
    };
    let patch = merge_patch(&manifest(old), &manifest(new));
    let (mut path, mut rest) = (Vec::new(), &patch);
    while let Some((key, inner)) = rest.as_object().and_then(|fields| fields.iter().next()) {
        path.push(key.clone());
        rest = inner;
    }
    if path.is_empty() {
        ["metadata", "annotations", record::ANNOTATION]
            .map(String::from)
            .into()
    } else {
        path
    }
}
