//! A panic in a pass fails that pass. A panic anywhere else stops the operator, which is then started afresh.

use std::panic::{AssertUnwindSafe, catch_unwind};

use futures::FutureExt;
use tracing::error;

#[cfg(panic = "abort")]
compile_error!("a panic has to unwind, or one object could stop the operator");

/// What [`catch`] gives in place of a result. The panic has been logged by then.
pub struct Panicked;

/// Sends each panic's message to the log, in the span of the pass that it is in.
pub fn log_them() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or_default();
        let location = panic.location().map(ToString::to_string);
        error!(
            location,
            "the operator has a bug, and panicked: {message:?}"
        );
    }));
    if fail::has_failpoints() {
        // A test's fail points are set for as long as this exists.
        std::mem::forget(fail::FailScenario::setup());
    }
}

/// Runs `work`, and stops a panic in it. A plan changes the cache only in its last step, so a plan that panics leaves
/// the cache fit for use.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panicked> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| Panicked)
}

pub async fn catch_async<T>(work: impl Future<Output = T>) -> Result<T, Panicked> {
    AssertUnwindSafe(work)
        .catch_unwind()
        .await
        .map_err(|_| Panicked)
}
