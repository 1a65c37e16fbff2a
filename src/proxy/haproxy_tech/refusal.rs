//! What the operator has to say about routes on HAProxy Technologies' controller.

/// Why the proxy cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("changes the path in a way that cannot be checked")]
    SnippetChangesPath,
    #[error("has a line that is not one or two words, so HAProxy does not rewrite at all")]
    MalformedRewrite,
    #[error(
        "without a back end of its own, HAProxy serves a route with no rewrite and no guard until it has \
         reloaded; remove {key}"
    )]
    SharedBackend { key: String },
}
