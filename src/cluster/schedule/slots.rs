//! How much work may be under way at once, and how namespaces share that.
//!
//! A lane is the work of one priority in one namespace. While it is alone, a lane may fill every slot. Its writes may then
//! hang, so another lane does not wait for them: it borrows slots up to its even share, and the first lane starts nothing
//! more until the total is within the bound again.

use std::collections::BTreeMap;

use super::large_plans::LargePlans;
use super::queue::Priority;

/// Borrowing stops at this many times the concurrency.
const MOST_WITH_BORROWED: usize = 3;
/// Urgent work can go further, so that no number of slow edits keeps a guard out.
const MOST_WITH_URGENT: usize = 4;

pub struct Slots {
    concurrency: usize,
    /// How many each lane has.
    lanes: BTreeMap<(Priority, String), usize>,
    total: usize,
    retries: usize,
    large_plans: LargePlans,
}

/// What one run holds until it ends.
pub struct Slot {
    lane: (Priority, String),
    /// An estimate of the bytes that its plan takes.
    size: usize,
}

impl Slots {
    pub fn new(concurrency: usize) -> Self {
        Self {
            concurrency,
            lanes: BTreeMap::new(),
            total: 0,
            retries: 0,
            large_plans: LargePlans::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.total == 0
    }

    /// False if no namespace has room for work of this priority.
    pub(super) fn may_have_room(&self, priority: Priority) -> bool {
        let most = if priority == Priority::Urgent {
            MOST_WITH_URGENT
        } else {
            MOST_WITH_BORROWED
        };
        let can_borrow =
            self.total < most * self.concurrency && self.share(priority, self.lanes.len() + 1) > 0;
        self.total < self.concurrency || can_borrow
    }

    pub(super) fn has_room(&self, priority: Priority, namespace: &str) -> bool {
        let Some(&taken) = self.lanes.get(&(priority, namespace.into())) else {
            return self.may_have_room(priority);
        };
        // Slow failures never keep new work out.
        if priority == Priority::Retry && self.retries >= self.concurrency.div_ceil(2) {
            return false;
        }
        self.total < self.concurrency || taken < self.share(priority, self.lanes.len())
    }

    /// Whether there is memory for a plan of this size.
    pub(super) fn fits(&self, namespace: &str, size: usize) -> bool {
        self.large_plans.has_room(namespace, size)
    }

    /// With more lanes than slots, only urgent work borrows one.
    fn share(&self, priority: Priority, lanes: usize) -> usize {
        let even = self.concurrency.max(2) / lanes.max(1);
        if priority == Priority::Urgent {
            even.max(1)
        } else {
            even
        }
    }

    pub(super) fn take(&mut self, priority: Priority, namespace: &str, size: usize) -> Slot {
        let lane = (priority, namespace.to_owned());
        *self.lanes.entry(lane.clone()).or_default() += 1;
        self.total += 1;
        self.retries += usize::from(priority == Priority::Retry);
        self.large_plans.add(namespace, size);
        Slot { lane, size }
    }

    pub(super) fn give_back(&mut self, Slot { lane, size }: Slot) {
        self.large_plans.remove(&lane.1, size);
        self.retries -= usize::from(lane.0 == Priority::Retry);
        self.total -= 1;
        match self.lanes.get_mut(&lane) {
            Some(taken) if *taken > 1 => *taken -= 1,
            _ => _ = self.lanes.remove(&lane),
        }
    }
}
