//! The fence that stops a replica from writing unless it is the leader.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// Whether this replica may write.
#[derive(Clone, Default)]
pub struct Fence(Arc<Mutex<FenceState>>);

#[derive(Default)]
struct FenceState {
    /// The end of this replica's term as leader, where there is an election.
    until: Option<Instant>,
    /// Another operator has a Lease that this one defers to.
    is_held: bool,
}

impl Fence {
    /// A fence with no term, which is open until it is given one or is held.
    pub fn open() -> Self {
        Self::default()
    }

    /// Ends the term at this moment.
    pub fn move_to(&self, moment: Instant) {
        self.0.lock().until = Some(moment);
    }

    /// Keeps the fence shut whatever the term is, or stops doing so.
    pub fn hold(&self, is_held: bool) {
        self.0.lock().is_held = is_held;
    }

    pub fn is_open(&self) -> bool {
        let state = self.0.lock();
        !state.is_held && state.until.is_none_or(|until| Instant::now() < until)
    }

    /// Resolves if the fence is shut, or else when the term ends, however often that is moved.
    pub async fn closing(&self) {
        while self.is_open() {
            let until = self.0.lock().until;
            match until {
                Some(until) => sleep_until(until).await,
                None => std::future::pending().await,
            }
        }
    }
}
