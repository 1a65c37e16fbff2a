//! Ties a mistake to the field that has it.

use crate::model::{Mistake, Problem};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// The problem that `field`, which is a whole path such as `spec.domain`, has this mistake.
pub fn invalid(field: &str, mistake: impl Into<Mistake>) -> Problem {
    Problem::Invalid {
        field: field.into(),
        mistake: mistake.into(),
    }
}

/// Refuses a list that is too long. This is for lists whose items do not depend on each other.
pub fn check_count(field: &str, count: usize, limit: usize) -> Result<()> {
    if count > limit {
        return Err(invalid(field, Mistake::TooManyItems { count, limit }));
    }
    Ok(())
}

/// A mistake in one field of an item, such as a route, from code that does not know where in the spec the item is.
pub struct FieldMistake {
    /// The field's name, or `None` if the item is wrong as a whole.
    field: Option<&'static str>,
    mistake: Mistake,
}

impl FieldMistake {
    pub fn new(field: &'static str, mistake: impl Into<Mistake>) -> Self {
        Self {
            field: Some(field),
            mistake: mistake.into(),
        }
    }

    pub fn of_whole_item(mistake: Mistake) -> Self {
        Self {
            field: None,
            mistake,
        }
    }

    /// Makes the problem, given the item's path, such as `spec.routes[2]`.
    pub fn within(self, item: &str) -> Problem {
        match self.field {
            Some(field) => invalid(&format!("{item}.{field}"), self.mistake),
            None => invalid(item, self.mistake),
        }
    }
}

/// Adds the field to the error from parsing its value.
pub trait InField<T> {
    /// Blames the field with this whole path, such as `spec.domain`.
    fn or_invalid(self, path: &str) -> Result<T>;

    /// Blames this field of the item that is being read.
    fn in_field(self, name: &'static str) -> Result<T, FieldMistake>;
}

impl<T, E: Into<Mistake>> InField<T> for Result<T, E> {
    fn or_invalid(self, path: &str) -> Result<T> {
        self.map_err(|cause| invalid(path, cause))
    }

    fn in_field(self, name: &'static str) -> Result<T, FieldMistake> {
        self.map_err(|cause| FieldMistake::new(name, cause))
    }
}
