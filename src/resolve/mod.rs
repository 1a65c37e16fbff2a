//! What a plan has to ask of the cluster, whichever proxy it is for.

mod admission;
mod backends;
mod certificate;
mod class;
mod conflicts;
pub mod election;
mod filters;
mod foreign;
mod functions;
mod gateway_policies;
mod gateways;
mod grants;
mod listener_sets;
mod listeners;
mod neighbours;
mod open;
mod present;
mod pruned;
mod resolved;
mod variants;

pub use class::resolve as class;
pub use foreign::ForeignIngresses;
pub use functions::cannot_list as cannot_list_functions;
pub use grants::{Verdict, check as check_grants, of_functions as may_publish, revoked};
pub use open::{open, would_open};
pub use present::{present, proxies};
pub use pruned::check as check_pruned;
pub use resolved::*;

use self::conflicts::Conflicts;
use crate::api::Kind;
use crate::cluster::{Contention, View};
use crate::model::{Problem, Report, ValidSpec, Warning};
use crate::served::{FilterEffect, Filters};

/// An error means that nothing can be made of the spec.
pub fn resolve<'a>(
    spec: &'a ValidSpec,
    view: &'a View,
    report: &mut Report,
) -> Result<Resolved<'a>, Problem> {
    check_misspelt(spec, view, report)?;
    let filters = filters::resolve(spec, view)?;
    report.guards_of_filters = FilterEffect::of_all(&filters.listed).guards();
    let mut conflicts = Conflicts::new(spec, view);
    let certificate = certificate::request(spec, view);
    let team = spec.team.as_ref().map(|team| ForTeam {
        port: backends::stand_in_port(team, view),
        no_reference_grants: view.cannot_read(Kind::ReferenceGrant, team.gateway.namespace()),
        has_whole_hosts: spec.tls.is_some() && grants::has_whole_hosts(spec, view),
    });
    let class = spec
        .class
        .as_ref()
        .map(|name| on_class(name, spec, &filters, view, &mut conflicts, report));
    let gateways =
        (!spec.parents.is_empty()).then(|| gateways::resolve(spec, view, &mut conflicts, report));
    report.certificate = certificate::state(spec, view);
    report.functions = functions::deployed(spec, view);
    report.problems.extend(backends::missing(spec, view));
    let (contested, swaps_with) = conflicts.finish(report);
    Ok(Resolved {
        spec,
        own: &view.own,
        view,
        filters,
        class,
        gateways,
        certificate,
        team,
        route_version: view
            .capabilities()
            .api_version(Kind::HttpRoute)
            .unwrap_or_default(),
        contention: Contention {
            contested,
            swaps_with,
        },
    })
}

/// A path that ends in `/(*.)` is a mistake, except where openfaas/ingress-operator serves it.
fn check_misspelt(spec: &ValidSpec, view: &View, report: &mut Report) -> Result<(), Problem> {
    for route in spec.routes.iter().filter(|route| route.is_misspelt) {
        let (field, prefix) = (route.field(), route.mount.path().to_owned());
        let proxy = spec
            .class
            .as_ref()
            .map(|name| class::resolve(name, spec, view).1);
        if !proxy.is_some_and(|proxy| proxy.features.takes_misspelt_rest) {
            return Err(Problem::MisspeltRest { field, prefix });
        }
        report.warn(Warning::MisspeltRest { field, prefix });
    }
    Ok(())
}

fn on_class<'a>(
    name: &str,
    spec: &'a ValidSpec,
    filters: &Filters,
    view: &View,
    conflicts: &mut Conflicts<'a, '_>,
    report: &mut Report,
) -> Result<OnClass<'a>, Problem> {
    let (class, proxy) = class::resolve(name, spec, view);
    report.class = Some(class.name.clone());
    if let Some(why) = view.cannot_read(Kind::Ingress, spec.key.namespace()) {
        let is_served = view.capabilities().missing(Kind::Ingress).is_none();
        return Err(if is_served {
            Problem::IngressesUnreadable { why }
        } else {
            Problem::Unavailable { why }
        });
    }
    if let Some(syntax) = proxy.filters {
        filters::check_missing(filters, syntax, &class.name, view, report)?;
    }
    let unserved =
        class::unserved(&class, proxy, spec, view).inspect_err(|_| report.cannot_attach = true)?;
    report.is_class_unserved = unserved.is_some();
    report.problems.extend(
        spec.routes
            .iter()
            .filter_map(|route| neighbours::tie(route, &class.name, proxy, spec, view)),
    );
    let placed = conflicts.on_class(&class.name, proxy, report).into_iter();
    let routes = placed.map(|placed| {
        let neighbours = spec
            .hosts_of(placed.route)
            .into_iter()
            .map(|host| neighbours::of(placed.route, host, &class.name, proxy, spec, view));
        let neighbours = neighbours.collect();
        (placed, neighbours)
    });
    let routes = routes.collect();
    let context = Context {
        class,
        has_path_type: view.capabilities().has_path_type,
        has_beta_ingress: view.capabilities().has_beta_ingress,
    };
    Ok(OnClass {
        proxy,
        routes,
        context,

        unserved,
    })
}
