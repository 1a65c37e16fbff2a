//! What is wrong with one field of a spec.

use super::cause::Cause;
use crate::model::Mount;
use crate::policy::PolicyField;
use crate::values::Host;

/// A mistake that the spec alone shows. In `status/words/mistake.rs`, each has the words that explain it.
#[derive(Clone, Debug, PartialEq)]
pub enum Mistake {
    /// The error comes from the file that parses the value.
    Value(Cause),
    TwoLogins {
        first: PolicyField,
        second: PolicyField,
        can_inherit: bool,
    },
    WrongType {
        cause: String,
    },
    TooManyItems {
        count: usize,
        limit: usize,
    },
    TooManyVariants {
        count: usize,
        limit: usize,
    },
    AnyHostAmongOthers,
    RedirectToWildcard {
        domain: Host,
    },
    RedirectsServedHost {
        from: Host,
        served: Host,
    },
    IssuerWithoutSecret,
    IssuerWithoutHost,
    IssuerKind {
        typed: String,
    },
    Timeout {
        typed: String,
    },
    ClassTooLong {
        limit: usize,
    },
    MultipliesTooMuch {
        what: &'static str,
        count: usize,
        limit: usize,
    },
    NoFunctionForVariants,
    MountedTwice {
        mount: Mount,
        first: String,
    },
    AsyncBypass,
    BypassToAnotherNamespace {
        namespace: String,
    },
    PortWithoutBypass,
    NamespaceTwice {
        function: String,
    },
    NoFunction,
    NotAFunction {
        typed: String,
    },
    UnknownSelector {
        field: String,
    },
    NoFunctionNamespace,
    FilledInBySet,
    SamePlaceForAll {
        place: String,
        placeholder: &'static str,
    },
    MemberNameTooLong,
    NothingLeftToShare,
    NotAMethod {
        typed: String,
        methods: String,
    },
    VariantWithoutMatch,
    WeightWithMatch,
    NotAPercentage {
        weight: i32,
    },
    WeightsTooHigh {
        given: i32,
    },
    MethodOutsideRoute {
        method: String,
    },
    UnreachableVariant,
    TooManyHeaders {
        limit: usize,
    },
    HeaderTooLong {
        limit: usize,
    },
    NotAHeader {
        name: String,
    },
    HostHeader,
    HeaderLikeRegex {
        value: String,
    },
    EmptyHeader {
        name: String,
    },
    HeaderCharacter {
        name: String,
        character: char,
    },
    HeaderTwice {
        name: String,
    },
}

impl<E: std::error::Error + Send + Sync + 'static> From<E> for Mistake {
    fn from(error: E) -> Self {
        Self::Value(Cause::new(error))
    }
}
