//! A FunctionIngress's annotations and labels are copied to its objects, of which there can be thousands.

use crate::api::{Labels, Text};
use crate::model::{Problem, Reason, ValidSpec};

/// What one copy counts for, the limit on all of them, and that in words.
type Limit = (fn(&str, &Text) -> usize, usize, &'static str);

const LIMITS: [Limit; 3] = [
    (|_, _| 1, 50_000, "50,000 copies"),
    // These take memory. A large value is kept once.
    (
        |key, it| key.len() + if it.is_large() { 0 } else { it.len() },
        4 << 20,
        "4 MiB, apart from values of 1 KiB or more",
    ),
    // And these take room in etcd.
    (|key, it| key.len() + it.len(), 64 << 20, "64 MiB"),
];

/// Refuses a spec whose copies would be too many, on this many Ingresses or HTTPRoutes, and this many other objects. It is
/// asked while they are being made, so that the memory is never taken.
pub fn check(spec: &ValidSpec, routes: usize, others: usize) -> Result<(), Problem> {
    for (count, limit, words) in LIMITS {
        let sum = |all: &Labels| {
            all.iter()
                .map(|(key, value)| count(key, value))
                .sum::<usize>()
        };
        if routes * sum(&spec.annotations) + (routes + others) * sum(&spec.labels) > limit {
            return Err(Reason::Unsupported.because(format!(
                "metadata: its annotations and labels are copied to each of its objects, and the limit for all of those is \
                 {words}; remove some, or move some routes to another FunctionIngress"
            )));
        }
    }
    Ok(())
}
