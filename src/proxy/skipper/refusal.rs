//! What the operator has to say about routes on Skipper.

/// Why the proxy cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("{key} is longer than the limit of {kibibytes} KiB; shorten it")]
    ChainTooLong { key: &'static str, kibibytes: usize },
    #[error("{key} is not a chain of filters, so Skipper would skip the rewrite with it; fix it")]
    MalformedChain { key: &'static str },
    #[error("{key} makes Skipper drop the rewrite; remove it")]
    DropsRewrite { key: String },
    #[error("has {filter}, which Skipper refuses")]
    MalformedFilter { filter: String },
    #[error("Skipper takes a colon or a star in a path for a parameter; choose another path")]
    ParameterInPath,
    #[error(
        "Skipper ranks paths before hosts, so this path would take requests from every host; set domain"
    )]
    PathOnAnyHost,
    #[error(
        "Skipper tries a regex only after the Prefix {above} on its host; write the path as a plain \
         prefix"
    )]
    RegexBelowPrefix { above: String },
    #[error(
        "Skipper redirects only a request that a load balancer has marked with X-Forwarded-Proto: http; \
         remove spec.tls.redirect, or if yours does that, set the annotation {key}: \"true\""
    )]
    Redirect { key: &'static str },
}
