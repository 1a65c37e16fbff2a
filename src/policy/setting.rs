//! What each field's file has to declare.

use super::error::PolicyError;
use super::syntax::Url;

/// What shared code needs to know about a field, whatever its value.
pub struct FieldInfo {
    /// Where the field is in a FunctionIngress.
    pub path: &'static str,
    /// The kind of guard, or `None` if the field does not decide who gets through.
    pub guard: Option<GuardKind>,
    /// Whether the proxy sends requests of its own for the field, to a place that the user names.
    pub calls_out: bool,
}

/// The kinds of guard. A route has one login at most. A guard that goes by neither of these needs a variant of its own.
#[derive(Clone, Copy)]
pub enum GuardKind {
    Addresses {
        /// Tells from a setting whether it keeps anyone out, since a list can let everyone in.
        guards: fn(&str) -> Guarding,
    },
    Login,
}

/// Whether something decides who gets through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarding {
    #[default]
    No,
    /// What may be a guard must not be dropped, and yet cannot take another guard's place.
    Maybe,
    Yes,
}

/// How a field's valid value is made from what was typed.
pub trait Parse: Sized {
    /// The field as users write it.
    type Typed;

    fn parse(typed: &Self::Typed) -> Result<Self, PolicyError>;
}

/// A field's valid value.
pub trait Setting {
    /// The part of the value that `explain` shows.
    fn summary(&self) -> String;

    /// The URL that a proxy calls for this field, which a team needs a grant for.
    fn url_called(&self) -> Option<&Url>;
}
