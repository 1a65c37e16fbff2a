//! What the operator has to say about routes on F5 NGINX.

/// Why it cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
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
