//! What the operator has to say about routes on Traefik 2 and 3.

use crate::policy::Field;

/// Why it cannot serve a route safely.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("Traefik rewrites through a Middleware, but {why}")]
    RewriteNeedsMiddleware { why: String },
    #[error("Traefik redirects through a Middleware, but {why}")]
    RedirectNeedsMiddleware { why: String },
    #[error("Traefik applies {field} through a Middleware, but {why}")]
    PolicyNeedsMiddleware { field: Field, why: String },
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
