//! What the `Ready` condition holds.

use std::fmt;

/// The reasons of the `Ready` condition, the most pressing first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    InvalidSpec,
    WriteFailed,
    NotAllowed,
    NameTaken,
    Unsupported,
    RouteConflict,
    BackendNotFound,
    NotAccepted,
    Reconciled,
}

/// A reason, with its message. Only `status/` makes one, and no code goes by the message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    pub reason: Reason,
    pub message: String,
}

impl Reason {
    pub const ALL: [Self; 9] = [
        Self::InvalidSpec,
        Self::WriteFailed,
        Self::NotAllowed,
        Self::NameTaken,
        Self::Unsupported,
        Self::RouteConflict,
        Self::BackendNotFound,
        Self::NotAccepted,
        Self::Reconciled,
    ];
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}
