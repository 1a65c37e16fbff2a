//! Every sentence that the pipeline's stages have for users. No code reads one back.

mod consequence;
mod denial;
mod lists;
mod mistake;
mod obstacle;
mod problem;
mod warning;

use crate::model::{Outcome, Problem, Reason, Report, Warning};

pub use lists::some_of;

/// The most bytes in a message.
const MAX_MESSAGE: usize = 2000;

impl Report {
    /// What `Ready` says: the first of the most pressing problems, or that there is none.
    pub fn outcome(&self) -> Outcome {
        if let Some(worst) = self.worst() {
            return self.describe(worst);
        }
        let mut message = String::from("Every route is written");
        for remark in &self.remarks {
            message += &format!(". {remark}");
        }
        outcome(Reason::Reconciled, message)
    }

    /// Every problem, in words.
    pub fn outcomes(&self) -> Vec<Outcome> {
        self.problems
            .iter()
            .map(|problem| self.describe(problem))
            .collect()
    }

    pub fn warning_texts(&self) -> Vec<String> {
        self.warnings.iter().map(Warning::text).collect()
    }

    /// Puts a problem into words, followed by what it means for requests.
    fn describe(&self, problem: &Problem) -> Outcome {
        let reason = problem.reason();
        let mut message = shortened(problem.to_string());
        for consequence in self.consequences_of(problem) {
            message += &format!(". {}", consequence::describe(consequence, reason));
        }
        outcome(reason, message)
    }
}

impl Warning {
    pub fn text(&self) -> String {
        shortened(self.to_string())
    }
}

impl Problem {
    pub fn outcome(&self) -> Outcome {
        outcome(self.reason(), self.to_string())
    }
}

/// Makes an outcome, with a message that is not too long for a status.
pub fn outcome(reason: Reason, message: impl Into<String>) -> Outcome {
    Outcome {
        reason,
        message: shortened(message.into()),
    }
}

/// Cuts the middle out of a long message. A message names the field first and the remedy last, and what can be long is
/// the user's value between them.
fn shortened(mut message: String) -> String {
    if message.len() > MAX_MESSAGE {
        let head_end = message.floor_char_boundary(MAX_MESSAGE / 2);
        let tail_start = message.ceil_char_boundary(message.len() - MAX_MESSAGE / 2);
        message.replace_range(head_end..tail_start, "...");
    }
    message
}
