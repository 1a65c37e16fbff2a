//! What the operator has to say about routes on Traefik's Gateway.

/// Why Traefik's Gateway cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "a weight through the gateway needs a copy of the gateway's Service, and a Middleware, but {why}"
    )]
    ShareUnavailable { why: String },
}
