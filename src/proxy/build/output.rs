//! The objects and problems of one FunctionIngress, while they are being made.

use crate::api::Kind;
use crate::model::{Obstacle, Problem, Report, Route, ValidSpec, Wanted};
use crate::resolve::Resolved;

/// What has been made so far.
pub struct Output<'a> {
    pub resolved: &'a Resolved<'a>,
    pub spec: &'a ValidSpec,
    pub wanted: Wanted,
    pub report: &'a mut Report,
}

impl Output<'_> {
    /// Reports why an object of this kind is not made.
    pub(super) fn cannot_make(&mut self, kind: Kind, problem: Problem) {
        self.report.problems.push(problem);
        self.wanted.incomplete.set(kind);
    }

    /// Notes where the spec's first route is served, if it is among `served`.
    pub(super) fn set_url(&mut self, served: &[&Route], scheme: &str, port: Option<i32>) {
        let Some(first) = self.spec.routes.first() else {
            return;
        };
        if !served.iter().any(|route| route.index == first.index) {
            return;
        }
        let host = &self.spec.host;
        let path = if first.mount.is_root() {
            ""
        } else {
            first.mount.path()
        };
        self.report.url = match port {
            _ if host.is_any() => None,
            Some(port) => Some(format!("{scheme}://{host}:{port}{path}")),
            None => Some(format!("{scheme}://{host}{path}")),
        };
    }
}

/// The problem of a route that the proxy cannot serve safely.
pub fn unsupported(route: &Route, obstacle: Obstacle) -> Problem {
    Problem::unsupported(route.field(), obstacle)
}
