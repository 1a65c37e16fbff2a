//! FunctionIngressSets, and whether functions are deployed.

mod deployed;
mod faults;
mod following;
mod helpers;
mod limits;
