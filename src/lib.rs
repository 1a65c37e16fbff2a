//! A Kubernetes operator that gives OpenFaaS functions custom domains and TLS.
//!
//! ```text
//! FunctionIngress -> validate -> model -> render -> plan -> write -> status
//!                                           ^         ^       |
//!                        discovery -> Capabilities    +-- World, fed by watches
//! ```
//!
//! Everything up to `plan`, and `status`, is pure. The controller carries plans out against a cluster;
//! `render`, `diff` and `doctor` carry the same plans out in memory.
//!
//! The product is the binary. [`run`] is the only public item, so that the rest is free to change.

mod admin;
mod backoff;
mod capabilities;
mod cli;
mod controller;
mod crd;
mod discovery;
mod events;
mod ingress;
mod leader;
mod metrics;
mod model;
mod object;
mod outcome;
mod plan;
mod record;
mod render;
mod simulate;
mod status;
mod supervisor;
#[cfg(test)]
mod tests;
mod transport;
mod validate;
mod world;

pub use cli::run;
