//! All of a spec's routes as rules, before they are packed into HTTPRoutes.

use super::copies::Copies;
use super::output::Output;
use super::rules::{self, Spelt};
use super::{attachment, variants};
use crate::api::Kind;
use crate::api::gateway::ParentReference;
use crate::model::{Location, Problem, Route};
use crate::resolve::{Attachment, OnGateways, PlacedRoute};

/// The routes that could be spelt.
#[derive(Clone, Default)]
pub struct SpeltRoutes<'a> {
    pub served: Vec<Spelt<'a>>,
    /// The routes that have lost a conflict.
    pub withheld: Vec<Spelt<'a>>,
}

impl<'a> SpeltRoutes<'a> {
    /// Spells the routes that lead to back ends, and reports those that cannot be.
    pub fn forwarding(gateways: &OnGateways<'a>, out: &mut Output) -> Self {
        let attachment = &gateways.attachment;
        let mut routes = Vec::from_iter(
            gateways
                .routes
                .iter()
                .filter(|placed| !placed.route.redirects),
        );
        // A mount's matches can depend on those of shorter ones.
        if out.spec.routes.iter().any(Route::has_conditions) {
            routes.sort_by_key(|placed| placed.route.mount.rank());
        }
        let mut all = Self::default();
        for placed in routes {
            note_lost(placed, attachment, out);
            match spell_forwarding(placed.route, &all.served, gateways, out) {
                Ok(spelt) => all.push(spelt, placed),
                Err(problem) => {
                    note_unsupported(placed.route, attachment, out);
                    out.cannot_make(Kind::HttpRoute, problem);
                }
            }
        }
        all
    }

    /// Spells the route that redirects the hosts in `redirectFrom` to the domain. `listeners` are those hosts'.
    pub fn redirecting_to_domain(
        gateways: &OnGateways<'a>,
        listeners: &Attachment,
        out: &mut Output,
    ) -> Self {
        let scheme = attachment::scheme(&gateways.attachment);
        let domain = out.spec.host.as_str();
        let mut all = Self::default();
        for placed in gateways
            .routes
            .iter()
            .filter(|placed| placed.route.redirects)
        {
            note_lost(placed, listeners, out);
            let spelt =
                Spelt::redirect(placed.route, scheme, Some(domain), gateways.attachment.port);
            all.push(spelt, placed);
        }
        all
    }

    /// For each of these routes, one that redirects its plain requests to HTTPS.
    pub fn redirecting_to_https(&self, port: Option<i32>) -> Self {
        Self {
            served: redirects_to_https(&self.served, port),
            withheld: redirects_to_https(&self.withheld, port),
        }
    }

    fn push(&mut self, spelt: Spelt<'a>, placed: &PlacedRoute) {
        if placed.lost.is_empty() {
            self.served.push(spelt);
        } else {
            self.withheld.push(spelt);
        }
    }
}

/// Spells one route with its methods and variants. `shorter` are the routes that are spelt already.
fn spell_forwarding<'a>(
    route: &'a Route,
    shorter: &[Spelt],
    gateways: &OnGateways,
    out: &mut Output,
) -> Result<Spelt<'a>, Problem> {
    let copies = Copies {
        routes: 0,
        others: out.wanted.objects.len(),
    };
    copies.check(out.spec)?;
    let plain = rules::spell_plain(route, gateways, out)?;
    let spelt = variants::add(plain, shorter, gateways, out)?;
    rules::check_length(&spelt)?;
    Ok(spelt)
}

fn redirects_to_https<'a>(routes: &[Spelt<'a>], port: Option<i32>) -> Vec<Spelt<'a>> {
    let mut redirects = Vec::new();
    for served in routes {
        let redirect = Spelt::redirect(served.route, "https", None, port);
        redirects.push(variants::restrict(redirect, served));
    }
    redirects
}

/// Tells the planner where another FunctionIngress serves a route's mount, on each listener that the route would have.
fn note_lost(placed: &PlacedRoute, attachment: &Attachment, out: &mut Output) {
    let namespace = out.spec.key.namespace();
    for lost in &placed.lost {
        out.wanted.incomplete.set(Kind::HttpRoute);
        for parent_ref in parent_refs(attachment) {
            let (kind, key) = parent_ref.target(namespace);
            let is_another_gateway = kind == Kind::Gateway && key.to_string() != lost.entry_point;
            if is_another_gateway {
                continue;
            }
            let location =
                Location::on_parent(parent_ref, namespace, &lost.host, &placed.route.mount);
            if placed.is_lost_to_methods {
                out.wanted.lost_to_methods.push(location.clone());
            }
            out.wanted.lost.push(location);
        }
    }
}

/// Tells the planner everywhere that a route would have been served, had it been possible to spell it.
fn note_unsupported(route: &Route, attachment: &Attachment, out: &mut Output) {
    let spec = out.spec;
    for host in spec.hosts() {
        for parent_ref in parent_refs(attachment) {
            let location =
                Location::on_parent(parent_ref, spec.key.namespace(), host, &route.mount);
            out.wanted.unsupported.push(location);
        }
    }
}

fn parent_refs(attachment: &Attachment) -> impl Iterator<Item = &ParentReference> {
    attachment.serving.iter().chain(&attachment.redirecting)
}
