//! What was found of each promise that a FunctionIngress makes, and the count of them all.

use crate::cli::output::{self, GREEN, RED, YELLOW};

#[derive(Clone, Copy, PartialEq)]
pub enum PromiseState {
    Kept,
    Broken,
    Unchecked,
}

/// What was found of one promise. It is one line of the output.
pub struct Promise {
    pub state: PromiseState,
    detail: String,
}

impl PromiseState {
    pub fn because(self, detail: impl Into<String>) -> Promise {
        Promise {
            state: self,
            detail: detail.into(),
        }
    }
}

/// How many promises have been printed in each state.
#[derive(Default)]
pub struct Tally {
    pub kept: usize,
    pub broken: usize,
    pub unchecked: usize,
}

impl Tally {
    /// Prints and counts a promise. `subject` says which FunctionIngress, host or route made it.
    pub fn print(&mut self, subject: &str, promise: Promise) -> anyhow::Result<()> {
        let (count, style, label) = match promise.state {
            PromiseState::Kept => (&mut self.kept, GREEN, "ok"),
            PromiseState::Broken => (&mut self.broken, RED, "BROKEN"),
            PromiseState::Unchecked => (&mut self.unchecked, YELLOW, "not checked"),
        };
        *count += 1;
        let detail = promise.detail;
        output::print(&format!(
            "{style}{label:11}{style:#}  {subject}: {detail}\n"
        ))
    }
}
