//! Methods and variants: what is refused, and that the first variant that matches wins on every Gateway.

mod canaries;
mod helpers;
mod longer_routes;
mod objects;
mod precedence;
mod refused;
