//! What the operator has to say about routes on Cilium.

/// Why the proxy cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "no rewrite of / is safe on every release of Cilium; mount the function under a path, or set \
         bypassGateway: true"
    )]
    RootRewrite,
}
