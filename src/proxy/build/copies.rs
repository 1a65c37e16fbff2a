//! A FunctionIngress's annotations and labels are copied to its objects, of which there can be thousands.

use crate::api::Labels;
use crate::model::{Problem, Reason, ValidSpec};

/// Over all the objects.
const MAX_COPIES: usize = 50_000;
const MAX_MIB: usize = 4;

/// Refuses a spec whose copies would be too many, on this many Ingresses or HTTPRoutes, and this many other objects. It is
/// asked while they are being made, so that the memory is never taken.
pub fn check(spec: &ValidSpec, routes: usize, others: usize) -> Result<(), Problem> {
    // A large value is in memory once.
    let size = |all: &Labels| all.iter().map(|(key, it)| key.len() + if it.is_large() { 0 } else { it.len() }).sum();
    let in_all =
        |each: &dyn Fn(&Labels) -> usize| routes * each(&spec.annotations) + (routes + others) * each(&spec.labels);
    if in_all(&Labels::len) <= MAX_COPIES && in_all(&size) <= MAX_MIB << 20 {
        return Ok(());
    }
    Err(Reason::Unsupported.because(format!(
        "metadata: its annotations and labels are copied to each of its objects, and the limit is {MAX_COPIES} copies or \
         {MAX_MIB} MiB in all; remove some, or move some routes to another FunctionIngress"
    )))
}
