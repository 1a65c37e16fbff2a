//! The built binary against real servers. `hack/test` fetches them; a test that cannot start one fails.
//!
//! These are one binary because linking is slow.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "the helpers are test code too"
)]

mod availability;
mod chart;
mod conformance;
mod create;
mod doctor;
mod edits;
mod explain;
mod failing_lists;
mod faults;
mod gateway_api;
mod gitops;
mod guards;
mod harness;
mod interference;
mod isolation;
mod lifecycle;
mod migrate;
mod never_open;
mod offline;
mod one_writer;
mod policy;
mod readiness;
mod recording;
mod release;
mod routing;
mod sets;
mod takeover;
mod teams;
mod tls;
mod upgrades;
mod variants;
mod verify;
