//! A guard or a limit, whichever annotation or object it comes from.

use crate::policy::{Guarding, PolicyField};

/// A guard or a limit that a request meets.
#[derive(Clone)]
pub struct Check {
    /// `None` for a guard that a policy has no field for.
    pub field: Option<PolicyField>,
    pub guards: Guarding,
    pub setting: String,
    /// The annotation or the object that sets it.
    pub source: String,
}

impl Check {
    pub fn of_field(field: PolicyField, setting: impl Into<String>, source: impl ToString) -> Self {
        let setting = setting.into();
        Self {
            field: Some(field),
            guards: field.guards_with(&setting),
            setting,
            source: source.to_string(),
        }
    }

    pub fn other(guards: Guarding, setting: impl Into<String>, source: impl ToString) -> Self {
        Self {
            field: None,
            guards,
            setting: setting.into(),
            source: source.to_string(),
        }
    }

    pub fn may_guard(&self) -> bool {
        self.guards != Guarding::No
    }

    /// Whether the check is known to let most strangers in, as a list of every IPv4 address does.
    pub fn is_open_to_strangers(&self) -> bool {
        self.field.is_some() && self.guards != Guarding::Yes
    }

    pub fn name(&self) -> &str {
        self.field.map_or(&self.source, |field| field.name())
    }
}
