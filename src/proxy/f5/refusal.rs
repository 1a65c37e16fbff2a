//! What the operator has to say about routes on F5 NGINX.

use crate::api::Key;
use crate::values::Host;

/// Why F5 NGINX cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "F5 NGINX gives {host} to one Ingress, and FunctionIngress {other} has yet to give it up; if \
         this lasts, fix what that one's status says"
    )]
    HostNotGivenUp { host: Host, other: Key },
    #[error(
        "{key} may guard the route, but F5 NGINX reads it only from the FunctionIngress that has the \
         master of {host}, which is another; use a host of its own"
    )]
    GuardOnAnothersMaster { key: String, host: Host },
    #[error("does not work with {key}")]
    RewritesUnderPathRegex { key: &'static str },
    #[error("is not of the form {start}PATH")]
    MalformedRewrites { start: String },
    #[error("F5 NGINX cannot tell an Exact {path} from a Prefix of it on one host; keep one")]
    ExactBesidePrefix { path: String },
    #[error("F5 NGINX cannot rewrite under {key}; remove it, or set rewrite: false")]
    PathRegex { key: &'static str },
    #[error(
        "F5 NGINX refuses a path that has /var or /root in it, or that starts with /etc/; choose another"
    )]
    ForbiddenPath,
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "{key} is not applied, because F5 NGINX reads it only from the FunctionIngress that has the \
         master of {host}; set it there"
    )]
    SettingOnAnothersMaster { key: String, host: Host },
}
