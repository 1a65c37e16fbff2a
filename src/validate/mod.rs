//! Turns a FunctionIngress as people type it into a [`ValidSpec`](crate::model::ValidSpec), or says which field is
//! wrong and how to fix it. Start at `spec.rs`, which calls the others in turn.

mod asked;
mod destination;
mod doubts;
mod error;
mod guard_settings;
mod hosts;
mod limits;
mod metadata;
mod newer_fields;
mod parents;
mod path;
mod routes;
mod set;
mod spec;
mod stored;
mod tls;
mod typed_route;
mod variants;

pub use asked::{asked_guards, asked_hosts_and_mounts};
pub use guard_settings::guard_settings;
pub use set::{member, set, template};
pub use spec::validate;
