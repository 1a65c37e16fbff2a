//! The types that pass from one stage of the pipeline to the next.

pub mod acceptance;
mod asked;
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
mod set;
pub mod size;
mod spec;
mod support;
mod team;
mod variant;
mod wanted;

pub use asked::{AskedOfRoute, AskedOfRoutes};
pub use grant::{Domain, Grant, GrantMistake};
pub use location::Location;
pub use mount::{MISSPELT_REST, Mount, PathError, escape};
pub use path_rule::PathRule;
pub use present::{Present, Revoked, UnguardedRoute};
pub use problem::{
    Answerer, Cause, Consequence, CopyLimit, Denial, Excess, Mistake, NoServiceToCopy, Obstacle,
    Outcome, Overlap, Place, Problem, Pruned, Reason, Replacement, ReservedEntry, RewriteFlaw,
    UnknownGateway, Unlisted, Warning,
};
pub use record::Record;
pub use report::{CertificateState, DeployedFunctions, Report};
pub use set::{Member, ValidSet, comparable};
pub use spec::{Issuer, Parent, Route, Secret, Settings, Tls, ValidSpec, field_of};
pub use support::{ListenerSet, SharedObject, Support};
pub use team::{SpecUses, Team, Use, Uses};
pub use variant::{Conditions, METHODS, Variant, When};
pub use wanted::{Keep, Wanted, WantedObject};
