//! Why a FunctionIngress is or is not Ready.

use std::fmt;

/// The reasons of the `Ready` condition, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    InvalidSpec,
    WriteFailed,
    NameTaken,
    Unsupported,
    RouteConflict,
    BackendNotFound,
    NotAccepted,
    Reconciled,
}

impl Reason {
    pub const ALL: [Self; 8] = [
        Self::InvalidSpec,
        Self::WriteFailed,
        Self::NameTaken,
        Self::Unsupported,
        Self::RouteConflict,
        Self::BackendNotFound,
        Self::NotAccepted,
        Self::Reconciled,
    ];

    pub fn because(self, message: impl Into<String>) -> Outcome {
        Outcome { reason: self, message: message.into() }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A reason, with the cause and the mend in words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{reason}: {message}")]
pub struct Outcome {
    pub reason: Reason,
    pub message: String,
}

impl Outcome {
    /// The one outcome to report for these problems: the first of the most pressing.
    pub fn of(problems: &[Outcome]) -> Self {
        let worst = problems.iter().min_by_key(|problem| problem.reason);
        worst.cloned().unwrap_or_else(|| Reason::Reconciled.because("Every route is written"))
    }
}
