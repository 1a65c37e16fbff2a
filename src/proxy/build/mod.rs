//! From what a proxy spells for each route to whole objects. Nothing here knows one proxy from another.

mod certificate;
mod copies;
mod http_route;
mod ingress;
mod packing;
mod precedence;
mod rules;
mod team;
mod variants;

use crate::api::Kind;
use crate::model::{Obstacle, Problem, Report, Route, ValidSpec, Wanted};
use crate::resolve::Resolved;

pub use packing::Packed;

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

/// What has been made so far.
pub struct Output<'a> {
    pub resolved: &'a Resolved<'a>,
    pub spec: &'a ValidSpec,
    pub wanted: Wanted,
    pub report: &'a mut Report,
}

impl Output<'_> {
    /// Reports why an object of this kind is not made.
    fn cannot_make(&mut self, kind: Kind, problem: Problem) {
        self.report.problems.push(problem);
        self.wanted.incomplete.set(kind);
    }

    /// Notes where the first route is served, if it is among `served`.
    fn set_url(&mut self, served: &[&Route], https: bool, port: Option<i32>) {
        let Self { spec, .. } = *self;
        let Some(route) = spec
            .routes
            .first()
            .filter(|first| served.iter().any(|route| route.index == first.index))
        else {
            return;
        };
        let path = if route.mount.is_root() {
            ""
        } else {
            route.mount.path()
        };
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        let url = format!(
            "http{}://{}{port}{path}",
            if https { "s" } else { "" },
            spec.host
        );
        self.report.url = Some(url).filter(|_| !spec.host.is_any());
    }
}

fn unsupported(route: &Route, obstacle: Obstacle) -> Problem {
    Problem::unsupported(route.field(), obstacle)
}
