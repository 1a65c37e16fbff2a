//! Where one subject stands: whether it is due, and what it waits for.

use std::time::{Duration, Instant};

use super::backoff::backoff;
use super::queue::{Place, Priority};
use super::subject::{Subject, Task};
use crate::cluster::Dependency;

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Entry {
    pub subject: Subject,
    /// When its FunctionIngress was created. `None` for a task, and for a pass whose FunctionIngress has gone.
    pub created: Option<i64>,
    pub reads: Box<[Dependency]>,
    pub due: Option<Priority>,
    pub state: State,
    pub timer: Option<Instant>,
    /// How many runs in a row have failed.
    pub failures: u32,
    /// It stays urgent over a pause, a wait or a failure, until a run has ended well.
    pub is_urgent: bool,
    /// It has been made due for a reason of its own since its last run began, so it does not back off.
    pub is_forced: bool,
    /// It is due for a reason that may be pressing, and nobody has looked yet.
    pub is_unexamined: bool,
    /// What it is granted has changed since its last run began.
    pub has_new_grants: bool,
    /// Another pass waits for its next run, which then has at least this priority.
    pub inherited: Option<Priority>,
    /// The priority with which its last run began.
    pub started_as: Priority,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Idle,
    Running,
    /// It is running on a plan that is out of date, and makes no further write.
    Interrupted,
    /// Its last run has to be carried on, when its timer runs out or another pass has ended.
    Unfinished,
    /// Only urgent work starts before its timer runs out.
    Resting,
    /// It is not woken by others. Two that fail and share a claim would otherwise wake each other without end.
    BackingOff,
}

/// Why a plan that is being written is out of date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interruption {
    /// Its guards have been edited, or it has been deleted.
    Spec,
    Grants,
}

/// Why a subject is due.
#[derive(Clone, Copy, PartialEq)]
pub enum WakeReason {
    /// Something that it read has changed.
    Change,
    /// The same, where many more such changes are likely to follow.
    OneOfManyChanges,
    /// One of its own objects has changed. Unless that is its own doing, a guard may have gone.
    OwnObjectChange,
    /// It has been edited, or has some other reason of its own, so it is due even while it backs off.
    Edit,
    /// The same for a change to what it is granted, which also stops a run that is under way.
    GrantChange,
    /// The same again for a change to its guards, which is known to be urgent.
    GuardChange,
}

/// When a subject's next run is due.
#[derive(Clone, Copy)]
pub enum NextRun {
    OnChange,
    /// The same, after a run that had to wait and could not try anything, so earlier failures still count.
    StillOnChange,
    /// On a change too, but no sooner than this.
    Rest(Duration),
    /// On a change, or else after this long.
    After(Duration),
    /// The same, for a plan that carries on once the proxy has had time to catch up.
    Pause(Duration),
    Backoff,
}

impl Entry {
    pub fn new(subject: Subject) -> Self {
        Self {
            subject,
            created: None,
            reads: Box::default(),
            due: None,
            state: State::Idle,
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

    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running | State::Interrupted)
    }

    /// Whether it is a pass whose FunctionIngress has gone.
    fn is_gone(&self) -> bool {
        matches!(self.subject, Subject::Pass(_)) && self.created.is_none()
    }

    pub fn is_forgotten(&self) -> bool {
        let waits = self.due.is_some() || self.timer.is_some() || !self.reads.is_empty();
        self.created.is_none() && !waits && !self.is_running()
    }

    /// Where it is in the queue, if it is due and nothing holds it back.
    pub fn place(&self) -> Option<(Priority, Place)> {
        let due = self.due?;
        let priority = self.inherited.map_or(due, |inherited| inherited.min(due));
        if self.is_running() || (self.state == State::Resting && priority != Priority::Urgent) {
            return None;
        }
        let place = Place {
            is_from_the_start: self.state != State::Unfinished || self.timer.is_some(),
            created: self.created.unwrap_or(i64::MAX),
            subject: self.subject.clone(),
        };
        Some((priority, place))
    }

    pub fn wake(&mut self, cause: WakeReason) {
        let is_own = matches!(
            cause,
            WakeReason::Edit | WakeReason::GrantChange | WakeReason::GuardChange
        );
        let is_pass = matches!(self.subject, Subject::Pass(_));
        if self.is_gone() || (is_pass && self.state == State::BackingOff && !is_own) {
            return;
        }
        if self.state == State::BackingOff {
            self.state = State::Idle;
        }
        if self.state == State::Running
            && matches!(cause, WakeReason::GrantChange | WakeReason::GuardChange)
        {
            self.state = State::Interrupted;
        }
        self.is_forced |= is_own || !is_pass;
        self.has_new_grants |= cause == WakeReason::GrantChange;
        let is_tampered_with = cause == WakeReason::OwnObjectChange && !self.is_running();
        self.is_unexamined |= is_pass && (is_own || is_tampered_with);
        let is_for_orphans = matches!(self.subject.task(), Some(Task::Orphans(_)));
        if cause == WakeReason::GuardChange || is_for_orphans {
            self.make_due(Priority::Urgent);
        } else if cause == WakeReason::OneOfManyChanges && is_pass {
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
        self.due = Some(self.due.map_or(priority, |due| due.min(priority)));
    }

    pub fn start(&mut self, priority: Priority) {
        self.started_as = priority;
        self.is_urgent |= self.inherited.take() == Some(Priority::Urgent);
        (self.due, self.state, self.timer) = (None, State::Running, None);
        (self.is_forced, self.is_unexamined, self.has_new_grants) = (false, false, false);
    }

    pub fn finish(&mut self, next: NextRun, now: Instant) {
        if self.is_gone() {
            self.state = State::Idle;
            return;
        }
        self.failures = match next {
            NextRun::Backoff => self.failures.saturating_add(1),
            NextRun::StillOnChange => self.failures,
            _ => 0,
        };
        if matches!(
            next,
            NextRun::OnChange | NextRun::Rest(_) | NextRun::After(_)
        ) && !self.is_forced
        {
            self.is_urgent = false;
            if self
                .due
                .is_some_and(|priority| priority <= Priority::Ordinary)
            {
                // A run's own writes make it due again, and its plan stays in memory until that next run. So that one must
                // not wait behind thousands that are as pressing as this one was.
                self.due = Some(self.started_as.clamp(Priority::Soon, Priority::Ordinary));
            }
        }
        (self.state, self.timer) = match next {
            NextRun::OnChange => (State::Idle, None),
            NextRun::StillOnChange => (State::Unfinished, None),
            NextRun::Rest(time) => (State::Resting, Some(now + time)),
            NextRun::After(time) => (State::Idle, Some(now + time)),
            NextRun::Pause(time) => (State::Unfinished, Some(now + time)),
            NextRun::Backoff if self.is_forced => (State::Idle, None),
            NextRun::Backoff => {
                self.due = None;
                (
                    State::BackingOff,
                    Some(now + backoff(self.failures, LONGEST_BACKOFF)),
                )
            }
        };
    }

    /// Its timer has run out.
    pub fn end_wait(&mut self) {
        self.timer = None;
        match self.state {
            State::Resting => self.state = State::Idle,
            State::Unfinished => self.make_due(Priority::Soon),
            _ => {
                self.state = State::Idle;
                self.make_due(Priority::Retry);
            }
        }
    }
}
