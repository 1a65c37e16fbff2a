//! What is served: where each request goes, and whether it is guarded, read from the objects alone.
//!
//! Each proxy's [`Reader`] turns Ingresses or HTTPRoutes into [`Entry`]s, and a [`Table`] of those routes a request.
//! The planner, the guard checks, conflicts with other people's Ingresses, the commands and the simulator all ask that
//! table. It has to predict the recordings of real proxies in `tests/conformance`.

mod check;
mod class;
mod entrance;
mod entries;
mod entry;
mod filters;
pub mod guards;
pub mod http_route;
mod ingress;
mod journey;
mod keys;
pub mod listener;
mod parsed_object;
pub mod path;
mod path_index;
mod profile;
mod profiles;
mod reader;
mod request;
mod routing_model;
mod surroundings;
mod table;
mod tables;

pub use check::Check;
pub use class::ClassEvidence;
pub use entrance::Entrance;
pub use entry::{Entry, RequestCondition, RequestPart, Share};
pub use filters::{Filter, FilterEffect, FilterSyntax, Filters, Visibility};
pub use journey::{End, Journey};
pub use keys::{Keys, Purpose, Script, fits};
pub use parsed_object::ParsedObject;
pub use path::{PathTest, encode};
pub use profile::{
    ExternalNames, Features, HostSharing, MatchOrder, Matching, OlderThan, Profile, RespellTrigger,
};
pub use profiles::Profiles;
pub use reader::{Edit, FirstSteps, Mark, Reader};
pub use request::Request;
pub use routing_model::RoutingModel;
pub use surroundings::{Listed, Lookup, Surroundings};
pub use table::{Contest, Loss, Table};
pub use tables::{ListenerId, LoadedRoute, Proxies, Tables};
