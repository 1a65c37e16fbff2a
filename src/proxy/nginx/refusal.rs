//! What the operator has to say about routes on ingress-nginx.

use super::annotations::DOMAIN;
use super::form::Form;
use crate::api::Key;
use crate::policy::PolicyField;

/// Why ingress-nginx cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "with {key}, the route would get the other Ingress's rewrite, so no request would reach its \
         function, and it can break every host; set bypassGateway: true on both"
    )]
    CanaryThroughGateway { key: String },
    #[error(
        "with {key}, ingress-nginx ignores {field} and goes by the other Ingress; set it there"
    )]
    CanaryWithPolicy { key: String, field: PolicyField },
    #[error(transparent)]
    NeighbourHasService(SharedService),
    #[error("{what} would take {bytes} bytes in nginx's configuration, and past {limit} nginx refuses that for every host; {}", what.remedy())]
    TooLong {
        what: TooLong,
        bytes: usize,
        limit: usize,
    },
    #[error(
        "ingress-nginx takes one variant on a route, and only with bypassGateway; use a Gateway for that"
    )]
    OneVariant,
    #[error("variants and {key} both make a canary; remove one of them")]
    CanaryTwice { key: String },
    #[error(
        "on ingress-nginx a canary would affect every route to {service}; give this route Services of \
         its own"
    )]
    SharedService { service: String },
    #[error(
        "ingress-nginx matches no method, and one header, whose value has only letters, digits and \
         -._~/:; use a Gateway for that"
    )]
    VariantMatch,
    #[error("ingress-nginx skips an Ingress that has {text} in a path; choose another path")]
    SuspectPath { text: &'static str },
    #[error("has {character:?}, so ingress-nginx ignores it and does not rewrite at all")]
    OddRewriteTarget { character: char },
    #[error("has {statement:?}, which cannot be checked")]
    UnknownStatement { statement: String },
    #[error("ingress-nginx refuses {character:?} in the url of {field}; remove it")]
    OddLoginUrl { character: char, field: PolicyField },
    #[error("ingress-nginx skips {login} under this path; choose another")]
    LoginUnderChallenge { login: String },
    #[error("has a variable other than $1 to $9, so it cannot be checked")]
    UnknownVariable,
    #[error(
        "AKS app routing does not serve an Ingress with {word:?} in an annotation, as in {key}: {value}; \
         {origin}"
    )]
    BlockedOnAks {
        word: &'static str,
        key: String,
        value: String,
        origin: Origin,
    },
    #[error(
        "nginx would refuse its configuration for every host, because of the value of {DOMAIN}/{name}; \
         {remedy}"
    )]
    StopsNginx { name: String, remedy: ValueRemedy },
    #[error(
        "ingress-nginx refuses the value of {DOMAIN}/{name}, and would then skip this Ingress or its \
         guards; give {form}"
    )]
    SkipsIngress { name: String, form: Form },
}

/// What to do about a value that nginx would not take.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ValueRemedy {
    #[error("give a number from {least} to {most}")]
    Range { least: i64, most: i64 },
    #[error("remove the space")]
    NoSpace,
    #[error("${variable} is not a variable that nginx is known to have")]
    KnownVariable { variable: String },
    #[error("{alias:?} is not a host, a wildcard at one end of one, or a regex after ~")]
    ServerName { alias: String },
    #[error("leave 499 out")]
    No499,
    #[error("give two paths, or off")]
    TwoPaths,
    #[error("put a space between its words")]
    Spaces,
    #[error("name a cipher that OpenSSL has")]
    Cipher,
    #[error("give a smaller size")]
    SmallerSize,
    #[error("give a size in bytes, k or m")]
    SizeUnit,
    #[error("give a size from 1k to 1024m")]
    BufferSize,
    #[error(
        "give at least proxy-buffer-size, and at most that times one less than proxy-buffers-number"
    )]
    BusyBuffers,
    #[error("give 0, or at least proxy-buffer-size")]
    TemporaryFile,
}

/// Where the value of an annotation comes from. A message shows it as the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Origin {
    #[error("change it")]
    Annotation,
    #[error("change the field that it comes from")]
    Field,
    #[error("rename the function, or set bypassGateway: true")]
    FunctionName,
}

/// What is too long. Each text names the annotation or the field.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TooLong {
    #[error("its path")]
    Path,
    #[error("{0}")]
    Value(String),
    #[error("{0}")]
    Origins(String),
    #[error("{0}")]
    HeaderName(String),
    #[error("with {0}, the namespace and the name")]
    Names(String),
}

impl TooLong {
    fn remedy(&self) -> &'static str {
        match self {
            Self::Path | Self::Value(_) => "shorten it",
            Self::Origins(_) => "give fewer origins",
            Self::HeaderName(_) => "give each header a shorter name",
            Self::Names(_) => "give the FunctionIngress a shorter name",
        }
    }
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "{field}.variants: FunctionIngress {other} is a canary for this route too, and only the older \
         counts; delete it"
    )]
    SecondCanary { field: String, other: Key },
    #[error("{field}.variants: {shared}")]
    NeighbourHasService {
        field: String,
        shared: SharedService,
    },
}

/// The Service of a route with a variant, which another FunctionIngress has a route to as well.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error(
    "FunctionIngress {other} has a route to Service {service} too, and ingress-nginx sends requests \
     from both to the variant; give this route a Service of its own, or use a Gateway"
)]
pub struct SharedService {
    pub other: Key,
    pub service: Key,
}
