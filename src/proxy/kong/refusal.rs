//! What the operator has to say about routes on Kong.

/// Why the proxy cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "konghq.com/strip-path would change the path beside the rewrite to the function; remove it"
    )]
    StripPath,
}
