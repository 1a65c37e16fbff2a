//! The spec's routes as Ingresses. Each route has its own, since a rewrite applies to all the paths of an Ingress.

use std::collections::BTreeMap;

use super::copies::Copies;
use super::ingress_builder::{BuiltIngress, IngressBuilder};
use super::ingress_tls;
use super::output::Output;
use crate::api::{Id, Kind, Object};
use crate::model::{Problem, Report, Route, WantedObject};
use crate::proxy::guards::{self, RouteDestination};
use crate::proxy::registry::proxy_of;
use crate::proxy::{policy, rewrite_checks};
use crate::resolve::{ForeignIngresses, Neighbours, OnClass, PlacedRoute};

/// What the routes that have been built so far come to.
#[derive(Default)]
struct BuiltRoutes<'a> {
    ingresses: Vec<WantedObject>,
    /// The objects that the Ingresses refer to.
    supports: BTreeMap<Id, Object>,
    /// The routes that lead to a back end, and have lost no conflict.
    served: Vec<&'a Route>,
}

/// Adds the Ingresses and what they refer to, or reports why there are none.
pub fn add(class: &OnClass, out: &mut Output) {
    if let Err(problem) = try_add(class, out) {
        out.cannot_make(Kind::Ingress, problem);
    }
}

/// An error stops every Ingress. What stops only one route is reported on the way.
fn try_add(class: &OnClass, out: &mut Output) -> Result<(), Problem> {
    let Output { resolved, spec, .. } = *out;
    let destination = RouteDestination::on_class(resolved, class.proxy, &class.context.class);
    policy::check_set_once(class.proxy, resolved)?;
    guards::check(&destination, out.report).map_err(Problem::unsupported_as_a_whole)?;
    rewrite_checks::warn_if_nothing_rewrites(spec, out.report);

    let proxy = proxy_of(class.proxy);
    let shared_hosts = proxy.share_hosts(class, resolved, out.report);
    out.wanted.awaits.clone_from(&shared_hosts.awaited);
    let builder = IngressBuilder::new(class, resolved, &shared_hosts);
    let built = build_routes(class, &builder, out)?;
    if built.served.is_empty() {
        return Ok(());
    }
    guards::check_new_ingresses(&destination, &built.ingresses)
        .map_err(Problem::unsupported_as_a_whole)?;
    if let Some(problem) = &class.unserved {
        out.report.problems.push(problem.clone());
    }
    out.set_url(&built.served, spec.scheme(), None);

    let mut ingresses = Vec::new();
    for (host, rank, annotations) in shared_hosts.own.iter().rev() {
        ingresses.push(builder.host_holder(host, *rank, annotations));
    }
    ingresses.extend(built.ingresses);
    ingress_tls::add(&mut ingresses, proxy, out);
    for support in built.supports.into_values() {
        out.wanted.add(support);
    }
    out.wanted.objects.append(&mut ingresses);
    Ok(())
}

/// Builds each route that can be, and reports the others. An error means that they would take too much room.
fn build_routes<'a>(
    class: &'a OnClass<'a>,
    builder: &IngressBuilder<'a>,
    out: &mut Output,
) -> Result<BuiltRoutes<'a>, Problem> {
    let spec = out.spec;
    let class_name = &class.context.class.name;
    let mut foreign = ForeignIngresses::new(class_name, class.proxy, spec, out.resolved.view);
    let mut built = BuiltRoutes::default();
    for (placed, neighbours) in &class.routes {
        let route = placed.route;
        if !placed.lost.is_empty() {
            out.wanted.incomplete.set(Kind::Ingress);
            out.wanted.lost.extend(placed.lost.iter().cloned());
        }
        match build_beside_foreign(placed, neighbours, builder, &mut foreign, out.report) {
            Ok(ingresses) => built.add(placed, ingresses, out.report),
            Err(problem) => {
                for host in spec.hosts_of(route) {
                    out.wanted
                        .unsupported
                        .push(class.proxy.locate(class_name, host, &route.mount));
                }
                out.cannot_make(Kind::Ingress, problem);
            }
        }
        let copies = Copies {
            routes: built.ingresses.len(),
            others: built.supports.len(),
        };
        copies.check(spec)?;
    }
    Ok(built)
}

/// Builds a route's Ingresses, unless one would overlap with someone else's.
fn build_beside_foreign<'a>(
    placed: &PlacedRoute<'a>,
    neighbours: &[Neighbours],
    builder: &IngressBuilder<'a>,
    foreign: &mut ForeignIngresses,
    report: &mut Report,
) -> Result<Vec<BuiltIngress>, Problem> {
    let ingresses = builder.build(placed, neighbours)?;
    for built in &ingresses {
        foreign.check(placed.route, &built.ingress.object, report)?;
    }
    Ok(ingresses)
}

impl<'a> BuiltRoutes<'a> {
    /// Takes in one route's Ingresses, and reports the warnings of those that are to be written.
    fn add(&mut self, placed: &PlacedRoute<'a>, ingresses: Vec<BuiltIngress>, report: &mut Report) {
        if placed.lost.is_empty() && !placed.route.redirects {
            self.served.push(placed.route);
        }
        for BuiltIngress {
            ingress,
            supports,
            warnings,
        } in ingresses
        {
            if !ingress.is_withheld {
                for warning in warnings {
                    report.warn(warning);
                }
            }
            for support in supports {
                self.supports.insert(support.id(), support);
            }
            self.ingresses.push(ingress);
        }
    }
}
