//! What a DomainGrant gives, what it does not, and what becomes of a route when it changes.

mod allowed;
mod faults;
mod helpers;
mod refused;
mod revoking;
mod switching_on;
mod waking;
