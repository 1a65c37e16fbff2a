//! What each field's file has to declare.

use std::error::Error;

use super::syntax::Url;

pub struct FieldInfo {
    /// Where the field is in a FunctionIngress.
    pub path: &'static str,
    /// `None` if it does not decide who gets through.
    pub guard: Option<GuardKind>,
    /// The proxy sends requests of its own for it, to a place that the user names.
    pub calls_out: bool,
}

/// The kinds of guard. A route has one login at most.
#[derive(Clone, Copy, PartialEq)]
pub enum GuardKind {
    Addresses,
    Login,
}

/// Whether something decides who gets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarding {
    #[default]
    No,
    /// It is too doubtful to drop, and too doubtful to take another guard's place.
    Maybe,
    Yes,
}

pub trait Parse: Sized {
    /// The field as users write it.
    type Typed;

    fn parse(typed: &Self::Typed) -> Result<Self, PolicyError>;
}

/// A field's valid value.
pub trait Setting {
    /// The part of it that `explain` shows.
    fn summary(&self) -> String;

    /// The URL that a proxy calls for it, which a team needs a grant for.
    fn url_called(&self) -> Option<&Url>;
}

#[derive(Debug)]
pub struct PolicyError {
    /// Where it is below `policy`, such as `.cors.origins[2]`.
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

    pub fn at(field: &str, cause: impl Error + Send + Sync + 'static) -> Self {
        Self::new(cause).within(field)
    }

    pub fn within(self, field: &str) -> Self {
        Self {
            place: format!(".{field}{}", self.place),
            ..self
        }
    }
}
