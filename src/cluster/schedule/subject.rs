//! The kinds of work that the operator does.

use std::sync::Arc;

use crate::api::Key;

/// What one run of work is about. There are never two runs for one subject at once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkItem {
    /// A pass over one FunctionIngress.
    Pass(Key),
    /// The task is boxed, since most subjects are passes and the schedule has each several times.
    Task(Box<Task>),
}

/// Any work but a FunctionIngress's own pass. Tasks of one namespace and priority are taken in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

impl WorkItem {
    /// The object that the work is about.
    pub fn key(&self) -> &Key {
        match self {
            Self::Pass(key) => key,
            Self::Task(task) => task.key(),
        }
    }

    pub fn task(&self) -> Option<&Task> {
        match self {
            Self::Pass(_) => None,
            Self::Task(task) => Some(task),
        }
    }
}

impl Task {
    /// The object that the task is about.
    pub fn key(&self) -> &Key {
        let (Self::Orphans(key)
        | Self::ReferenceGrant(key)
        | Self::Member(key, _)
        | Self::Set(key)
        | Self::Grant(key)) = self;
        key
    }
}

impl From<&Key> for WorkItem {
    fn from(function_ingress: &Key) -> Self {
        Self::Pass(function_ingress.clone())
    }
}

impl From<Task> for WorkItem {
    fn from(task: Task) -> Self {
        Self::Task(Box::new(task))
    }
}
