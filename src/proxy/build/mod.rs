//! From what a proxy spells for each route to whole objects. Nothing here knows one proxy from another.

mod attachment;
mod certificate;
mod copies;
mod http_route;
mod ingress;
mod ingress_builder;
mod ingress_tls;
mod output;
mod packing;
mod precedence;
mod rules;
mod spelt_routes;
mod team;
mod timeouts;
mod variants;

use crate::api::Kind;
use crate::model::{Report, Wanted};
use crate::resolve::Resolved;

pub use output::Output;
pub use packing::PackedRoute;

/// The objects that should exist.
pub fn objects(resolved: &Resolved, report: &mut Report) -> Wanted {
    let mut out = Output {
        resolved,
        spec: resolved.spec,
        wanted: Wanted::default(),
        report,
    };
    certificate::add(&mut out);
    match &resolved.class {
        Some(Ok(class)) => ingress::add(class, &mut out),
        Some(Err(problem)) => out.cannot_make(Kind::Ingress, problem.clone()),
        None => out.wanted.retired = Some(Kind::Ingress),
    }
    match &resolved.gateways {
        Some(Ok(gateways)) => http_route::add(gateways, &mut out),
        Some(Err(problem)) => out.cannot_make(Kind::HttpRoute, problem.clone()),
        None => out.wanted.retired = Some(Kind::HttpRoute),
    }
    team::add(&mut out);
    out.wanted
}
