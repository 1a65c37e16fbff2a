//! How much work may be under way at once, and how namespaces share that.
//!
//! A lane is the work of one priority in one namespace. While it is alone, a lane may fill every slot. Its writes may
//! then hang, so another lane does not wait for them: it borrows slots up to its even share, and the first lane starts
//! nothing more until the total is within the bound again.

use std::collections::BTreeMap;

use super::large_plans::LargePlans;
use super::priority::Priority;

/// Borrowing stops at this many times the concurrency.
const MOST_WITH_BORROWED: usize = 3;
/// Urgent work can go further, so that no number of slow edits keeps a guard out.
const MOST_WITH_URGENT: usize = 4;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    priority: Priority,
    namespace: String,
}

impl Lane {
    fn new(priority: Priority, namespace: &str) -> Self {
        Self {
            priority,
            namespace: namespace.into(),
        }
    }
}

/// The count of the slots that runs hold.
pub struct Slots {
    concurrency: usize,
    /// How many slots each lane has.
    lanes: BTreeMap<Lane, usize>,
    total: usize,
    /// How many of the slots are held by retries.
    retries: usize,
    large_plans: LargePlans,
}

/// What one run holds until it ends.
pub struct Slot {
    lane: Lane,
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

    /// Whether a new lane of this priority would have room. If not, no namespace has room for such work.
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
        let Some(&taken) = self.lanes.get(&Lane::new(priority, namespace)) else {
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

    /// How many slots one of so many lanes may borrow. With more lanes than slots, only urgent work borrows one.
    fn share(&self, priority: Priority, lanes: usize) -> usize {
        let even = self.concurrency.max(2) / lanes.max(1);
        if priority == Priority::Urgent {
            even.max(1)
        } else {
            even
        }
    }

    pub(super) fn take(&mut self, priority: Priority, namespace: &str, size: usize) -> Slot {
        let lane = Lane::new(priority, namespace);
        *self.lanes.entry(lane.clone()).or_default() += 1;
        self.total += 1;
        if priority == Priority::Retry {
            self.retries += 1;
        }
        self.large_plans.add(namespace, size);
        Slot { lane, size }
    }

    pub(super) fn give_back(&mut self, Slot { lane, size }: Slot) {
        self.large_plans.remove(&lane.namespace, size);
        if lane.priority == Priority::Retry {
            self.retries -= 1;
        }
        self.total -= 1;
        match self.lanes.get_mut(&lane) {
            Some(taken) if *taken > 1 => *taken -= 1,
            _ => {
                self.lanes.remove(&lane);
            }
        }
    }
}
