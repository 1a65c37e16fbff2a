//! The writes that particular edits take. The simulator covers the breadth.

mod canaries;
mod mounts;
mod plans;
mod respelling;
mod supports;
mod withheld;
