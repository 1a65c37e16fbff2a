//! Where one subject stands: whether it is due, and what it waits for.

use std::time::{Duration, Instant};

use super::backoff::backoff;
use super::priority::Priority;
use super::queue::QueuePosition;
use super::subject::{Task, WorkItem};
use crate::cluster::Dependency;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// The index of an entry in the schedule.
pub type EntryId = usize;

/// All that the schedule knows of one subject.
#[derive(Clone)]
pub struct ScheduleEntry {
    pub subject: WorkItem,
    /// When the subject's FunctionIngress was created. `None` for a task, and for a pass whose FunctionIngress has
    /// gone.
    pub created: Option<i64>,
    /// What the last run read.
    pub reads: Box<[Dependency]>,
    /// The priority with which the subject is due, if it is.
    pub due: Option<Priority>,
    pub state: RunState,
    pub timer: Option<Instant>,
    /// How many runs in a row have failed.
    pub failures: u32,
    /// The subject stays urgent over a pause, a wait or a failure, until a run has ended well.
    pub is_urgent: bool,
    /// The subject has been made due for a reason of its own since its last run began, so it does not back off.
    pub is_forced: bool,
    /// The subject is due for a reason that may be pressing, and nobody has looked yet.
    pub is_unexamined: bool,
    /// What the subject is granted has changed since its last run began.
    pub has_new_grants: bool,
    /// Another pass waits for the subject's next run, which then has at least this priority.
    pub inherited: Option<Priority>,
    /// The priority with which the last run began.
    pub started_as: Priority,
}

/// Whether a subject is running, or else how its last run left it.
#[derive(Clone, Copy, PartialEq)]
pub enum RunState {
    Idle,
    Running,
    /// The run has a plan that is out of date, and makes no further write.
    Interrupted,
    /// The last run has to be carried on, when the timer runs out or another pass has ended.
    Unfinished,
    /// Only urgent work starts before the timer runs out.
    Resting,
    /// The last run failed, and others do not wake the pass. Two passes that fail and share a claim would otherwise
    /// wake each other without end.
    BackingOff,
}

/// Why a plan that is being written is out of date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    /// The FunctionIngress's guards have been edited, or it has been deleted.
    Spec,
    /// What the FunctionIngress is granted has changed.
    Grants,
}

/// Why a subject is due.
#[derive(Clone, Copy, PartialEq)]
pub enum WakeReason {
    /// Something that the subject read has changed.
    Change,
    /// Something that the subject read has changed, and many more such changes are likely to follow.
    OneOfManyChanges,
    /// An object of the FunctionIngress has changed. Unless that is its own doing, a guard may have gone.
    OwnObjectChange,
    /// The subject has been edited, or has some other reason of its own, so it is due even while it backs off.
    Edit,
    /// What the subject is granted has changed. This counts as an edit, and also stops a run that is under way.
    GrantChange,
    /// The subject's guards have changed. This counts as an edit, stops a run that is under way, and is urgent.
    GuardChange,
}

/// When a subject's next run is due.
#[derive(Clone, Copy)]
pub enum NextRun {
    /// The next run is due when something that this one read changes.
    OnChange,
    /// The next run is due on a change. This one had to wait and could not try anything, so earlier failures still
    /// count.
    StillOnChange,
    /// The next run is due on a change, but no sooner than this.
    Rest(Duration),
    /// The next run is due on a change, or else after this long.
    After(Duration),
    /// The plan carries on after this long, when the proxy has had time to catch up. A change makes it due too.
    Pause(Duration),
    /// This run failed, and the next is due after a wait that grows with each failure.
    Backoff,
}

impl ScheduleEntry {
    pub fn new(subject: WorkItem) -> Self {
        Self {
            subject,
            created: None,
            reads: Box::default(),
            due: None,
            state: RunState::Idle,
            timer: None,
            failures: 0,
            is_urgent: false,
            is_forced: false,
            is_unexamined: false,
            has_new_grants: false,
            inherited: None,
            started_as: Priority::Ordinary,
        }
    }

    /// Whether the subject is due, or waits to carry on.
    pub fn is_waiting(&self) -> bool {
        self.due.is_some() || self.state == RunState::Unfinished
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, RunState::Running | RunState::Interrupted)
    }

    /// Whether the subject is a pass whose FunctionIngress has gone.
    fn is_gone(&self) -> bool {
        matches!(self.subject, WorkItem::Pass(_)) && self.created.is_none()
    }

    /// Whether nothing is left to remember, so that the entry can be dropped.
    pub fn is_forgotten(&self) -> bool {
        let waits = self.due.is_some() || self.timer.is_some() || !self.reads.is_empty();
        self.created.is_none() && !waits && !self.is_running()
    }

    /// Where the subject is in the queue, if it is due and nothing holds it back.
    pub fn queue_position(&self) -> Option<(Priority, QueuePosition)> {
        let due = self.due?;
        let priority = most_pressing(due, self.inherited);
        if self.is_running() || (self.state == RunState::Resting && priority != Priority::Urgent) {
            return None;
        }
        let position = QueuePosition {
            is_from_the_start: self.state != RunState::Unfinished || self.timer.is_some(),
            created: self.created.unwrap_or(i64::MAX),
            subject: self.subject.clone(),
        };
        Some((priority, position))
    }

    pub fn wake(&mut self, reason: WakeReason) {
        let is_edit = matches!(
            reason,
            WakeReason::Edit | WakeReason::GrantChange | WakeReason::GuardChange
        );
        let is_pass = matches!(self.subject, WorkItem::Pass(_));
        if self.is_gone() || (is_pass && self.state == RunState::BackingOff && !is_edit) {
            return;
        }
        if self.state == RunState::BackingOff {
            self.state = RunState::Idle;
        }
        if self.state == RunState::Running
            && matches!(reason, WakeReason::GrantChange | WakeReason::GuardChange)
        {
            self.state = RunState::Interrupted;
        }
        self.is_forced |= is_edit || !is_pass;
        self.has_new_grants |= reason == WakeReason::GrantChange;
        let is_tampered_with = reason == WakeReason::OwnObjectChange && !self.is_running();
        self.is_unexamined |= is_pass && (is_edit || is_tampered_with);
        let is_for_orphans = matches!(self.subject.task(), Some(Task::Orphans(_)));
        if reason == WakeReason::GuardChange || is_for_orphans {
            self.make_due(Priority::Urgent);
        } else if reason == WakeReason::OneOfManyChanges && is_pass {
            self.make_due(Priority::Last);
        } else {
            self.make_due(Priority::Ordinary);
        }
    }

    pub fn make_due(&mut self, priority: Priority) {
        self.is_urgent |= priority == Priority::Urgent;
        let priority = if self.is_urgent {
            Priority::Urgent
        } else {
            priority
        };
        self.due = Some(most_pressing(priority, self.due));
    }

    /// Takes note that a pass of this priority waits for the subject's next run.
    pub fn inherit(&mut self, priority: Priority) {
        self.inherited = Some(most_pressing(priority, self.inherited));
    }

    /// Takes note that the FunctionIngress has gone. A run that is under way stops before its next write.
    pub fn abandon(&mut self) {
        let state = if self.is_running() {
            RunState::Interrupted
        } else {
            RunState::Idle
        };
        *self = Self {
            state,
            ..Self::new(self.subject.clone())
        };
    }

    pub fn start(&mut self, priority: Priority) {
        self.started_as = priority;
        self.is_urgent |= self.inherited.take() == Some(Priority::Urgent);
        self.due = None;
        self.state = RunState::Running;
        self.timer = None;
        self.is_forced = false;
        self.is_unexamined = false;
        self.has_new_grants = false;
    }

    pub fn finish(&mut self, next: NextRun, now: Instant) {
        if self.is_gone() {
            self.state = RunState::Idle;
            return;
        }
        self.failures = match next {
            NextRun::Backoff => self.failures.saturating_add(1),
            NextRun::StillOnChange => self.failures,
            _ => 0,
        };
        let has_ended_well = matches!(
            next,
            NextRun::OnChange | NextRun::Rest(_) | NextRun::After(_)
        );
        if has_ended_well && !self.is_forced {
            self.is_urgent = false;
            if let Some(Priority::Urgent | Priority::Soon | Priority::Ordinary) = self.due {
                // A run's own writes make it due again, and its plan stays in memory until that next run. So the next
                // run must not wait behind thousands that are as pressing as this one was.
                self.due = Some(self.started_as.clamp(Priority::Soon, Priority::Ordinary));
            }
        }
        (self.state, self.timer) = match next {
            NextRun::OnChange => (RunState::Idle, None),
            NextRun::StillOnChange => (RunState::Unfinished, None),
            NextRun::Rest(time) => (RunState::Resting, Some(now + time)),
            NextRun::After(time) => (RunState::Idle, Some(now + time)),
            NextRun::Pause(time) => (RunState::Unfinished, Some(now + time)),
            NextRun::Backoff if self.is_forced => (RunState::Idle, None),
            NextRun::Backoff => {
                self.due = None;
                (
                    RunState::BackingOff,
                    Some(now + backoff(self.failures, LONGEST_BACKOFF)),
                )
            }
        };
    }

    /// Takes note that the timer has run out.
    pub fn end_wait(&mut self) {
        self.timer = None;
        match self.state {
            RunState::Resting => self.state = RunState::Idle,
            RunState::Unfinished => self.make_due(Priority::Soon),
            _ => {
                self.state = RunState::Idle;
                self.make_due(Priority::Retry);
            }
        }
    }
}

fn most_pressing(priority: Priority, other: Option<Priority>) -> Priority {
    match other {
        Some(other) => priority.min(other),
        None => priority,
    }
}
