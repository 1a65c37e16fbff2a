//! The work that is not one FunctionIngress's: a set's members, a set's or a grant's status, and clearing away what no
//! FunctionIngress looks after.
//!
//! Like a pass, a task only reads the cluster and says what to write, and is due again when what it read has changed.
//! Each kind of task gives `None` in place of its [`Work`] once it has nothing left to look after.

mod grant;
mod leftovers;
mod member;
mod set;
mod work;

use k8s_openapi::jiff::Timestamp;

pub use set::check as check_set;
pub use work::Work;

use crate::cluster::{Cluster, Task, View};
use crate::model::{MemberState, Problem, Settings};
use crate::plan::Plan;

/// Works out what a task has to write, and notes in the cluster what the task depends on.
pub fn begin(cluster: &mut Cluster, task: &Task, settings: &Settings, now: Timestamp) -> Work {
    if let Task::Set(key) = task {
        set::start_members(cluster, key, settings);
    }
    let view = match task {
        Task::Orphans(key) => View::new(cluster, key),
        _ => View::for_task(cluster, task.key()),
    };
    let mut member = None;
    let work = match task {
        Task::Orphans(_) => leftovers::withdraw_orphans(settings, &view),
        Task::ReferenceGrant(key) => leftovers::delete_unused_reference_grant(key, &view),
        Task::Member(..) | Task::Set(_) if set::is_hidden(&view) => Some(Work::default()),
        Task::Member(_, function) => match member::reconcile(function, settings, &view) {
            Some(decision) => {
                member = decision.member;
                Some(decision.work)
            }
            None => None,
        },
        Task::Set(_) => {
            let members = cluster.members(task.key()).into_iter();
            set::report(settings, &view, members, now)
        }
        Task::Grant(key) => grant::report(key, &view, now),
    };
    // A task with nothing left to look after depends on nothing, and so is forgotten.
    let reads = if work.is_some() {
        view.reads()
    } else {
        Vec::new()
    };
    cluster.schedule.set_reads(task.clone(), reads);
    cluster.set_member(task, member);
    work.unwrap_or_default()
}

/// Notes that a task's write has been refused.
pub fn fail(cluster: &mut Cluster, task: &Task, plan: &Plan, problem: Problem) {
    let deletes = plan.writes().any(|write| write.new.is_none());
    let member = if deletes {
        MemberState::Left(problem)
    } else {
        MemberState::Failed(problem)
    };
    cluster.set_member(task, Some(member));
}
