//! How each function stands in its FunctionIngressSet, as the set's tasks last found it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Cluster, Task, WakeReason};
use crate::api::Key;
use crate::model::Member;

/// For each set, the functions that count in its status.
pub type Members = BTreeMap<Key, BTreeMap<Arc<str>, Member>>;

impl Cluster {
    /// Gives a function its task, unless it has one.
    pub fn start_member(&mut self, set: &Key, function: Arc<str>) {
        let task = Task::Member(set.clone(), function.clone());
        if !self.schedule.has_task(&task) {
            self.members
                .entry(set.clone())
                .or_default()
                .insert(function, Member::Changing);
            self.schedule.wake(task, WakeReason::Change);
        }
    }

    /// Notes what a function's task has found, where `None` is that it does not count.
    pub fn set_member(&mut self, task: &Task, member: Option<Member>) {
        let Task::Member(set, function) = task else {
            return;
        };
        let members = self.members.entry(set.clone()).or_default();
        match member {
            // A refusal stands while the write is tried again.
            Some(Member::Changing) if members.get(function).is_some_and(Member::was_refused) => {}
            Some(member) => _ = members.insert(function.clone(), member),
            None => _ = members.remove(function),
        }
        if members.is_empty() {
            self.members.remove(set);
        }
        self.schedule
            .wake(Task::Set(set.clone()), WakeReason::Change);
    }

    /// In order of name. What was found of one whose task is due again may no longer be true.
    pub fn members(&self, set: &Key) -> Vec<(&str, &Member)> {
        let mut members = Vec::new();
        for (function, member) in self.members.get(set).into_iter().flatten() {
            let is_due = self
                .schedule
                .is_due(Task::Member(set.clone(), function.clone()));
            members.push((
                &**function,
                if is_due && !member.was_refused() {
                    &Member::Changing
                } else {
                    member
                },
            ));
        }
        members
    }
}
