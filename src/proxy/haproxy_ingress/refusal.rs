//! What the operator has to say about routes on HAProxy Ingress.

/// Why the proxy cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("has a space or a quote, so HAProxy Ingress ignores it")]
    OddRewriteTarget,
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "HAProxy Ingress has one timeout for the gateway's Service: the oldest Ingress's spec.timeout \
         applies to every function"
    )]
    SharedTimeout,
}
