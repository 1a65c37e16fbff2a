//! The API server: what it serves, and one trait, [`ObjectApi`], over every version of every kind.
//!
//! # Where the Ingress version is chosen
//!
//! In [`ingress::choose_version`], in `ingress/choice.rs`: `v1` wherever it is served and otherwise `v1beta1`, unless
//! `--ingress-api` pins one. The whole way is:
//!
//! 1. [`discovery::probe`] asks the API server which versions it serves. The operator asks again every few seconds.
//! 2. [`ServedApis::capabilities`] picks a version of each kind, and calls `choose_version` for Ingress.
//! 3. [`connect`] gives an [`ObjectApi`] for that version.
//! 4. [`decode()`] and [`encode()`] pass each Ingress through that version's [`ingress::IngressShape`].
//!
//! This module alone knows that Ingress has two shapes.

mod client;
mod decode;
pub mod discovery;
mod encode;
mod errors;
mod fence;
mod ingress;
mod list;
mod object_api;
mod outline;
mod pacing;
mod schema;
mod served_apis;
pub mod transport;
mod versions;
mod watch;

pub use client::connect;
pub use decode::decode;
pub use encode::encode;
pub use ingress::IngressPin;
pub use list::Lister;
pub use object_api::{Change, ObjectApi};
pub use served_apis::{Restrictions, ServedApis};
pub use versions::{parse_version, resource, versions};
