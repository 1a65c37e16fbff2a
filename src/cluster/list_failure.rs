//! The two ways in which a list can fail, which plans have to tell apart.

/// Why a scope cannot be listed.
#[derive(Clone)]
pub enum ListFailure {
    /// Someone has chosen not to allow the list, so the operator makes do with what it can see.
    Forbidden(String),
    /// The list fails by accident, so nothing is concluded from what is missing.
    Failing(String),
}

impl ListFailure {
    /// Classifies a list that failed with this HTTP status, or with none.
    pub fn new(code: Option<u16>, why: String) -> Self {
        if code == Some(403) {
            Self::Forbidden(why)
        } else {
            Self::Failing(why)
        }
    }
}
