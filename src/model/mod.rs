//! The types that pass from one stage of the pipeline to the next.

pub mod acceptance;
mod asked;
mod conditions;
mod grant;
pub mod incumbent;
mod location;
mod mount;
mod path_rule;
mod present;
mod problem;
pub mod record;
mod regex;
mod report;
mod route;
mod set;
mod settings;
pub mod size;
mod spec;
mod support;
mod team;
mod uses;
mod wanted;

pub use asked::{AskedOfRoutes, RouteGuards};
pub use conditions::{Conditions, METHODS};
pub use grant::{Domain, Grant, GrantMistake};
pub use location::{Location, Specificity};
pub use mount::{MISSPELT_REST, Mount, PathError, escape};
pub use path_rule::PathRule;
pub use present::{Present, Revoked, UnguardedRoute};
pub use problem::{
    Answerer, Cause, Consequence, CopyLimit, Denial, Excess, Mistake, NoServiceToCopy,
    NumberNeededBy, Obstacle, Outcome, Overlap, Place, Problem, Pruned, Reason, Replacement,
    ReservedEntry, RewriteFlaw, UnknownGateway, Unlisted, Warning,
};
pub use record::Record;
pub use report::{CertificateState, DeployedFunctions, Report};
pub use route::{Route, Variant, When, field_of};
pub use set::{MemberState, ValidSet, comparable};
pub use settings::Settings;
pub use spec::{Issuer, Parent, Secret, Tls, ValidSpec};
pub use support::{ListenerSet, SharedObject, Support};
pub use team::Team;
pub use uses::{SpecUses, Use, Uses};
pub use wanted::{IncompleteKinds, Wanted, WantedObject};
