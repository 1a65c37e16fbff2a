//! A Kubernetes operator that gives OpenFaaS functions custom domains and TLS.
//!
//! Start at `pipeline.rs`, which is the whole way of a FunctionIngress. `docs/architecture.md` has the design.
//!
//! | To find | Read |
//! |---|---|
//! | Where the Ingress version, `v1` or `v1beta1`, is chosen | `choose_version`, in `kube/ingress/choice.rs` |
//! | How each Ingress version is read and written | `trait IngressShape`, in `kube/ingress/mod.rs` |
//! | Why a longer path is written first | `plan/requests.rs` |
//! | How to add a proxy, or a field of a policy | The steps in `docs/architecture.md` |
//! | What the program does with its arguments | `cli/mod.rs` |
//! | The operator's watches and main loop | `runtime/` |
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
