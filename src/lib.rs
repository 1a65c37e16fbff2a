//! A Kubernetes operator that gives OpenFaaS functions custom domains and TLS.
//!
//! Start at `pipeline.rs`, which is the whole way of a FunctionIngress. `docs/architecture.md` has the design.
//!
//! The product is the binary. [`run`] is the only public item, so that the rest is free to change.

mod api;
mod cli;
mod cluster;
mod kube;
mod model;
mod pipeline;
mod plan;
mod policy;
mod proxy;
mod resolve;
mod runtime;
mod served;
mod status;
mod tasks;
#[cfg(test)]
mod tests;
mod validate;
mod values;

pub use cli::run;
