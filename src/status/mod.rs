//! The one place that settles a status, for each of our kinds, and the words in it.

mod conditions;
mod function_ingress;
mod grant;
mod set;
mod words;

pub use function_ingress::{current, outcome_in, settle};
pub use grant::{outcome as outcome_of_grant, settle as of_grant};
pub use set::settle as of_set;
pub use words::some_of;
