//! What can go wrong, as data. The words for all of it are in `status/words/`.

mod cause;
mod consequence;
mod denial;
mod mistake;
mod not_ready;
mod obstacle;
mod reason;
mod warning;

pub use cause::Cause;
pub use consequence::Consequence;
pub use denial::{Denial, ReservedEntry};
pub use mistake::Mistake;
pub use not_ready::{
    Answerer, CopyLimit, NumberNeededBy, Overlap, Problem, Pruned, UnknownGateway, Unlisted,
};
pub use obstacle::{Excess, NoServiceToCopy, Obstacle, Place, Replacement, RewriteFlaw};
pub use reason::{Outcome, Reason};
pub use warning::Warning;
