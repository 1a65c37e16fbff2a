//! The types that pass from one stage of the pipeline to the next.

pub mod acceptance;
mod asked;
mod grant;
pub mod incumbent;
mod keys;
mod location;
mod meaning;
mod middlewares;
mod mount;
mod path_rule;
mod present;
mod problem;
mod profile;
pub mod record;
mod regex;
mod report;
mod resolved;
mod set;
pub mod size;
mod spec;
mod team;
mod variant;
mod wanted;

pub use asked::{AskedOfRoute, AskedOfRoutes};
pub use grant::{Domain, Grant, GrantMistake};
pub use keys::{Keys, Purpose, Script, fits};
pub use location::Location;
pub use meaning::{Meaning, Shared, Support};
pub use middlewares::{Middleware, MiddlewareEffect, Middlewares, Sight};
pub use mount::{MISSPELT_REST, Mount, PathError, escape};
pub use path_rule::PathRule;
pub use present::{Open, Present, Revoked};
pub use problem::{
    Answerer, Consequence, CopyLimit, Denial, Excess, Kept, Mistake, Obstacle, Outcome, Overlap,
    Place, Problem, Pruned, Reason, Replacement, RewriteFlaw, UnknownGateway, Unlisted, Warning,
};
pub use profile::{
    ExternalNames, Features, MatchOrder, Matching, OlderThan, Profile, Profiles, Threat,
};
pub use record::Record;
pub use report::{CertificateState, Deployed, Report};
pub use resolved::*;
pub use set::{Member, ValidSet, comparable};
pub use spec::{Issuer, Parent, Route, Secret, Settings, Tls, ValidSpec, field_of};
pub use team::{SpecUses, Team, Use, Uses};
pub use variant::{Conditions, METHODS, Variant, When};
pub use wanted::{Keep, Wanted, WantedObject};
