//! What users can rely on, tested with no server: FunctionIngresses go in, and objects and outcomes come out.

mod certificates;
mod conflicts;
mod fuzz;
mod gateway_api;
mod golden;
mod grant_property;
mod grants;
mod guards;
mod layers;
mod limits;
mod never_open;
mod order;
mod others;
mod ownership;
mod policy;
mod policy_typing;
mod proxies;
mod readiness;
mod rewrites;
mod sets;
mod sharing;
mod sim;
mod simulator;
mod teams;
mod typing;
mod variants;
