//! Why a FunctionIngress is or is not Ready.

use std::fmt;

/// In bytes.
const MAX_MESSAGE: usize = 2000;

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

    pub fn because(self, message: impl Into<String>) -> Problem {
        Problem {
            reason: self,
            message: shortened(message.into()),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A message names the field first and the remedy last. What can be long is the user's value between them.
pub(super) fn shortened(mut message: String) -> String {
    if message.len() > MAX_MESSAGE {
        let cut = message.floor_char_boundary(MAX_MESSAGE / 2)
            ..message.ceil_char_boundary(message.len() - MAX_MESSAGE / 2);
        message.replace_range(cut, "...");
    }
    message
}

/// A reason, with the cause and the remedy in words.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{reason}: {message}")]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
}
