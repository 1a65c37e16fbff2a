//! Bounds the memory of the plans that are being written.
//!
//! Small plans are bounded by `--concurrency`, and never wait for a large one. Large plans share a
//! budget, of which one namespace can take only a part.

use std::collections::HashMap;

use crate::cluster::SMALL_PLAN;

/// A large plan may start while fewer bytes than this are in flight, so the plan that passes the
/// bound is the last, and a plan of any size gets its turn.
const TOTAL: usize = 24 << 20;
const PER_NAMESPACE: usize = TOTAL / 2;

/// The estimated bytes of the large plans in flight.
#[derive(Default)]
pub struct LargePlans {
    total: usize,
    by_namespace: HashMap<String, usize>,
}

impl LargePlans {
    pub fn has_room(&self, namespace: &str, size: usize) -> bool {
        if size <= SMALL_PLAN {
            return true;
        }
        match self.by_namespace.get(namespace) {
            Some(used) => *used < PER_NAMESPACE && self.total < TOTAL,
            // However large one namespace's plan is, and however slow its writes, a second gets a turn.
            None => self.by_namespace.len() < 2 || self.total < TOTAL,
        }
    }

    pub fn add(&mut self, namespace: &str, size: usize) {
        if size > SMALL_PLAN {
            self.total += size;
            *self.by_namespace.entry(namespace.into()).or_default() += size;
        }
    }

    pub fn remove(&mut self, namespace: &str, size: usize) {
        if size > SMALL_PLAN
            && let Some(used) = self.by_namespace.get_mut(namespace)
        {
            self.total -= size;
            *used -= size;
            if *used == 0 {
                self.by_namespace.remove(namespace);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_takes_only_its_share_and_small_plans_never_wait() {
        let mut plans = LargePlans::default();
        assert!(plans.has_room("a", 10 * TOTAL));
        plans.add("a", PER_NAMESPACE);
        assert!(!plans.has_room("a", SMALL_PLAN + 1));
        assert!(plans.has_room("b", TOTAL));

        plans.add("b", TOTAL);
        assert!(!plans.has_room("c", SMALL_PLAN + 1));
        assert!(plans.has_room("a", SMALL_PLAN));

        plans.remove("b", TOTAL);
        plans.remove("a", PER_NAMESPACE);
        assert!(plans.has_room("a", TOTAL) && plans.by_namespace.is_empty());
    }

    #[test]
    fn one_huge_plan_leaves_room_for_another_namespace() {
        let mut plans = LargePlans::default();
        plans.add("a", 10 * TOTAL);
        assert!(plans.has_room("b", PER_NAMESPACE));
    }
}
