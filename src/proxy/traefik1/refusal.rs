//! What the operator has to say about routes on Traefik 1.7.

/// Why Traefik 1.7 cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("has a second rule, so Traefik 1.7 drops the route")]
    SecondModifier,
    #[error("is not a modifier that Traefik 1.7 knows")]
    UnknownModifier,
    #[error("Traefik 1.7 cannot rewrite a path with a colon in it; choose another path")]
    ColonInPath,
    #[error(
        "Traefik 1.7 takes one login, and auth-type sets another beside the policy's; remove one"
    )]
    TwoLogins,
}
