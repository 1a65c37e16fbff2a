//! A mistake in a policy, and the field that has it.

use std::error::Error;

/// Why a policy is invalid. Each caller on the way out adds its own field to `place`.
#[derive(Debug)]
pub struct PolicyError {
    /// Where the mistake is below `policy`, such as `.cors.origins[2]`.
    pub place: String,
    pub cause: Box<dyn Error + Send + Sync>,
}

impl PolicyError {
    pub fn new(cause: impl Error + Send + Sync + 'static) -> Self {
        Self {
            place: String::new(),
            cause: Box::new(cause),
        }
    }

    /// An error in `field` of the value that is being parsed.
    pub fn at(field: &str, cause: impl Error + Send + Sync + 'static) -> Self {
        Self::new(cause).within(field)
    }

    /// Puts `field` in front of the place.
    pub fn within(self, field: &str) -> Self {
        Self {
            place: format!(".{field}{}", self.place),
            ..self
        }
    }
}
