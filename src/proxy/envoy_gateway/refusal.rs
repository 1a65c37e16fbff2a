//! What the operator has to say about routes on Envoy Gateway.

use crate::api::Key;
use crate::policy::PolicyField;

/// Why Envoy Gateway cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "the status of {policy} has room for only 16 listeners, and does not show whether it applies on \
         ListenerSet {set}; name one HTTP listener in sectionName"
    )]
    PolicyStatusFull { policy: String, set: Key },
    #[error(
        "ListenerSet {set} has not answered {policy}. Envoy Gateway applies a policy through a \
         ListenerSet only from 1.9; if this lasts, upgrade it, or give the Gateway an HTTPS listener of \
         its own for the host"
    )]
    ListenerSetSilent { set: Key, policy: String },
    #[error("Envoy Gateway takes a {field} only below 4Gi; lower it")]
    BodySize { field: PolicyField },
    #[error(
        "Envoy Gateway takes at most {limit} characters in an origin of {field}; remove the longer one"
    )]
    OriginTooLong { limit: usize, field: PolicyField },
    #[error(
        "Envoy Gateway takes at most {limit} characters in one of the responseHeaders of {field}; \
         shorten it"
    )]
    HeaderNameTooLong { limit: usize, field: PolicyField },
    #[error(
        "Envoy Gateway asks only a Service for policy.forwardAuth; write its url as \
         http://NAME.NAMESPACE.svc:PORT/PATH"
    )]
    LoginIsNoService,
    #[error(
        "policy.forwardAuth can have at most {limit} responseHeaders on Envoy Gateway; give fewer"
    )]
    TooManyResponseHeaders { limit: usize },
    #[error(
        "on Envoy Gateway, a request is refused if it has one of the responseHeaders of \
         policy.forwardAuth, and ordinary requests have {name}; remove it"
    )]
    UsualResponseHeader { name: String },
    #[error("policy.forwardAuth could clash with a SecurityPolicy of the Gateway's own, and {why}")]
    GatewayPoliciesUnknown { why: String },
    #[error(
        "it is not known yet whether this Envoy Gateway can merge a route's SecurityPolicy into the \
         Gateway's, whose login and allow-list would be lost; if this lasts, check that the operator can \
         get /openapi/v3"
    )]
    MergeUnknown,
    #[error(
        "this release of Envoy Gateway cannot merge a route's SecurityPolicy into the Gateway's, whose \
         login and allow-list would be lost; upgrade it and its CRDs to 1.8 or later, or remove the \
         guards and policy.cors"
    )]
    NoMerge,
    #[error(
        "{field} cannot be merged with {clashing} of {policy}, and Envoy would refuse the result; remove \
         it, or have the Gateway's policy use extAuth.http.pathOverride"
    )]
    LoginsClash {
        field: PolicyField,
        clashing: &'static str,
        policy: String,
    },
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "Envoy Gateway reads {field} from the key .htpasswd of Secret {secret}, and only SHA hashes; \
         fill that key with `htpasswd -s`"
    )]
    PasswordFormat { field: PolicyField, secret: String },
    #[error(
        "on Envoy Gateway, policy.forwardAuth lets a request through only on 200, and is told its \
         Authorization and Cookie headers, but not its path; check that the service works with that"
    )]
    LoginServiceDiffers,
    #[error("{field} replaces the same setting of {policy}, and does not add to it")]
    ReplacesGatewaysSetting { field: PolicyField, policy: String },
}
