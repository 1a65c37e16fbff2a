//! What the operator has to say about routes on Traefik 2 and 3.

use crate::policy::PolicyField;

/// Why Traefik cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error(
        "Middleware {name}, or one that it chains, does not exist or chains itself, and Traefik drops a \
         route that lists it; {remedy}"
    )]
    MiddlewareMissing {
        name: String,
        remedy: MiddlewareRemedy,
    },
    #[error("Traefik rewrites through a Middleware, but {why}")]
    RewriteNeedsMiddleware { why: String },
    #[error("Traefik redirects through a Middleware, but {why}")]
    RedirectNeedsMiddleware { why: String },
    #[error("Traefik applies {field} through a Middleware, but {why}")]
    PolicyNeedsMiddleware { field: PolicyField, why: String },
    #[error(
        "without a named host, Traefik has no priority left for a path of more than {most_segments} segments; \
         shorten the path, or name the host"
    )]
    PathTooDeep { most_segments: usize },
}

/// What is not quite as the spec says, on a route that is served.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Caveat {
    #[error(
        "Middleware {name} cannot be found; check that it exists, or Traefik drops the route. If it \
         rewrites the path, set rewrite: false"
    )]
    MiddlewareUnseen { name: String },
}

/// What to do about a listed Middleware that is missing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MiddlewareRemedy {
    #[error("create it, or correct the name")]
    Create,
    #[error("create it, correct the name, or let the operator watch the namespace that has it")]
    CreateOrWatch,
    #[error("write it as NAMESPACE-NAME@kubernetescrd")]
    NameTheProvider,
}
