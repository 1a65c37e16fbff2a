//! How each function stands in its FunctionIngressSet, as the set's tasks last found it.

use std::sync::Arc;

use super::{Cluster, Task, WakeReason};
use crate::api::Key;
use crate::model::MemberState;

impl Cluster {
    /// Gives a function its task, unless it has one.
    pub fn start_member(&mut self, set: &Key, function: Arc<str>) {
        let task = Task::Member(set.clone(), function.clone());
        if !self.schedule.has_task(&task) {
            self.members
                .entry(set.clone())
                .or_default()
                .insert(function, MemberState::Changing);
            self.schedule.wake(task, WakeReason::Change);
        }
    }

    /// Notes what a function's task has found, where `None` means that the function does not count.
    pub fn set_member(&mut self, task: &Task, member: Option<MemberState>) {
        let Task::Member(set, function) = task else {
            return;
        };
        let members = self.members.entry(set.clone()).or_default();
        match member {
            // A refusal stands while the write is tried again.
            Some(MemberState::Changing)
                if members.get(function).is_some_and(MemberState::was_refused) => {}
            Some(member) => {
                members.insert(function.clone(), member);
            }
            None => {
                members.remove(function);
            }
        }
        if members.is_empty() {
            self.members.remove(set);
        }
        self.schedule
            .wake(Task::Set(set.clone()), WakeReason::Change);
    }

    /// The functions of a set, in order of name.
    pub fn members(&self, set: &Key) -> Vec<(&str, &MemberState)> {
        let Some(last_found) = self.members.get(set) else {
            return Vec::new();
        };
        let mut members = Vec::new();
        for (function, member) in last_found {
            let task = Task::Member(set.clone(), function.clone());
            // What a task last found may no longer be true once it is due again.
            if self.schedule.is_due(task) && !member.was_refused() {
                members.push((&**function, &MemberState::Changing));
            } else {
                members.push((&**function, member));
            }
        }
        members
    }
}
