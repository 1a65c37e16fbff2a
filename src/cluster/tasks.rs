//! Which tasks are due, and what each last read. A task is any work but a FunctionIngress's own pass.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Topic;
use crate::api::Key;
use crate::model::Member;

/// In the order in which they are taken.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Task {
    /// Holds the objects of a team's FunctionIngress against its grants once it is gone, or is being deleted.
    Orphans(Key),
    /// Deletes one of our ReferenceGrants once nothing needs it.
    ReferenceGrant(Key),
    /// Keeps a set's FunctionIngress for one function.
    Member(Key, Arc<str>),
    /// Finds a set's functions, and writes its status.
    Set(Key),
    /// Writes a DomainGrant's status.
    Grant(Key),
}

#[derive(Clone, Default)]
pub struct Tasks {
    reads: BTreeMap<Task, Box<[Topic]>>,
    readers: BTreeMap<Topic, BTreeSet<Task>>,
    due: BTreeSet<Task>,
    /// For each set, the functions that count in its status.
    members: BTreeMap<Key, BTreeMap<Arc<str>, Member>>,
}

impl Task {
    /// The object that it is about.
    pub fn key(&self) -> &Key {
        let (Self::Orphans(key)
        | Self::ReferenceGrant(key)
        | Self::Member(key, _)
        | Self::Set(key)
        | Self::Grant(key)) = self;
        key
    }
}

impl Tasks {
    pub fn next_due(&mut self, is_free: impl Fn(&Task) -> bool) -> Option<Task> {
        let next = self.due.iter().find(|task| is_free(task))?.clone();
        self.due.take(&next)
    }

    pub fn wake(&mut self, task: Task) {
        if let Task::Member(set, function) = &task {
            put(
                self.members.entry(set.clone()).or_default(),
                function,
                Member::Changing,
            );
        }
        self.due.insert(task);
    }

    /// Starts a task, unless it is waiting for a change or is due already.
    pub fn start(&mut self, task: Task) {
        if !self.reads.contains_key(&task) {
            self.wake(task);
        }
    }

    /// With none, the task is forgotten until something starts it again.
    pub fn set_reads(&mut self, task: &Task, reads: Vec<Topic>) {
        for topic in self.reads.remove(task).unwrap_or_default() {
            if self
                .readers
                .get_mut(&topic)
                .is_some_and(|readers| readers.remove(task) && readers.is_empty())
            {
                self.readers.remove(&topic);
            }
        }
        reads
            .iter()
            .for_each(|topic| _ = self.readers.entry(*topic).or_default().insert(task.clone()));
        if !reads.is_empty() {
            self.reads.insert(task.clone(), reads.into());
        }
    }

    /// Notes how a function stands in its set, where `None` is that it does not count.
    pub fn set_member(&mut self, task: &Task, member: Option<Member>) {
        let (Task::Member(set, function), false) = (task, self.due.contains(task)) else {
            return;
        };
        let members = self.members.entry(set.clone()).or_default();
        match member {
            Some(member) => put(members, function, member),
            None => _ = members.remove(function),
        }
        if members.is_empty() {
            self.members.remove(set);
        }
        self.due.insert(Task::Set(set.clone()));
    }

    /// In order of name.
    pub fn members(&self, set: &Key) -> impl Iterator<Item = (&str, &Member)> + Clone {
        self.members
            .get(set)
            .into_iter()
            .flatten()
            .map(|(function, member)| (&**function, member))
    }

    pub(super) fn wake_readers(&mut self, topic: Topic) {
        self.readers
            .get(&topic)
            .cloned()
            .into_iter()
            .flatten()
            .for_each(|task| self.wake(task));
    }

    pub(super) fn wake_all(&mut self) {
        Vec::from_iter(self.reads.keys().cloned())
            .into_iter()
            .for_each(|task| self.wake(task));
    }
}

/// A refusal stands while the write is tried again.
fn put(members: &mut BTreeMap<Arc<str>, Member>, function: &Arc<str>, member: Member) {
    if member != Member::Changing || !members.get(function).is_some_and(Member::was_refused) {
        members.insert(function.clone(), member);
    }
}
