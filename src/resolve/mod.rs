//! Every question that a plan asks of the cluster. The later stages look nothing up.

mod admission;
mod backends;
mod certificate;
mod class;
mod conflicts;
mod election;
mod foreign;
mod functions;
mod gateway_policies;
mod gateways;
mod grants;
mod listener_sets;
mod listeners;
mod masters;
mod middlewares;
mod neighbours;
mod open;
mod present;
mod pruned;
mod variants;

pub use class::resolve as class;
pub use functions::cannot_list as cannot_list_functions;
pub use grants::{Verdict, check as check_grants, of_functions as may_publish, revoked};
pub use open::{open, would_open};
pub use present::present;
pub use pruned::{check as check_pruned, has_policy_fields};

use std::collections::BTreeSet;

use self::conflicts::Conflicts;
use crate::api::Kind;
use crate::cluster::View;
use crate::model::{
    Context, ForTeam, Meaning, MiddlewareEffect, Middlewares, OnClass, Problem, Profile, Purpose,
    Report, Resolved, Standing, ValidSpec, Warning,
};
use crate::policy::Guards;
use crate::values::collapse;

/// An error means that nothing can be made of the spec.
pub fn resolve<'a>(
    spec: &'a ValidSpec,
    view: &'a View,
    report: &mut Report,
) -> Result<Resolved<'a>, Problem> {
    check_misspelt(spec, view, report)?;
    let middlewares = middlewares::resolve(spec, view)?;
    report.has_harmless_middlewares =
        MiddlewareEffect::of_all(&middlewares.listed).guards == Guards::No;
    let mut conflicts = Conflicts::new(spec, view);
    let certificate = certificate::request(spec, view);
    let team = spec.team.as_ref().map(|team| ForTeam {
        port: backends::stand_in_port(team, view),
        no_reference_grants: view.cannot_read(Kind::ReferenceGrant, team.gateway.namespace()),
        has_whole_hosts: spec.tls.is_some() && grants::has_whole_hosts(spec, view),
    });
    let has_tls = spec.tls.is_some() && team.as_ref().is_none_or(|team| team.has_whole_hosts);
    let mut awaits_master = None;
    let class = spec.class.as_ref().map(|name| {
        let mut class = on_class(name, spec, &middlewares, view, &mut conflicts, report)?;
        awaits_master = masters::resolve(
            spec,
            has_tls,
            certificate.as_ref(),
            view,
            &mut class,
            report,
        );
        Ok(class)
    });
    let gateways =
        (!spec.parents.is_empty()).then(|| gateways::resolve(spec, view, &mut conflicts, report));
    report.certificate = certificate::state(spec, view);
    report.functions = functions::deployed(spec, view);
    report.problems.extend(backends::missing(spec, view));
    let (contested, swaps_with) = conflicts.finish(report);
    Ok(Resolved {
        spec,
        own: &view.own,
        middlewares,
        class,
        gateways,
        certificate,
        team,
        route_version: view
            .capabilities()
            .api_version(Kind::HttpRoute)
            .unwrap_or_default(),
        standing: Standing {
            contested,
            swaps_with,
            awaits_master,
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
    middlewares: &Middlewares,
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
    if proxy.has_key_for(Purpose::Middlewares) {
        middlewares::check_missing(middlewares, &class.name, view, report)?;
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
    let routes = placed.map(|mut placed| {
        variants::check_canary(&mut placed, &class.name, proxy, spec, view, report);
        let neighbours = spec
            .hosts_of(placed.route)
            .into_iter()
            .map(|host| neighbours::of(placed.route, host, &class.name, proxy, spec, view));
        let neighbours = neighbours.collect();
        (placed, neighbours)
    });
    let namesake = Some(collapse(spec.key.name()))
        .filter(|name| proxy.matching.confuses_similar_names && name != spec.key.name())
        .and_then(|name| view.get(Kind::Ingress, &spec.key.sibling(&name)).found());
    let routes = routes.collect();
    let context = Context {
        class,
        has_path_type: view.capabilities().has_path_type,
        has_beta_ingress: view.capabilities().has_beta_ingress,
        shared_hosts: Vec::new(),
        others_masters: Vec::new(),
        namesake_rules: namesake
            .and_then(|other| Some(other.ingress()?.rules.len()))
            .unwrap_or(0),
        annotations_with_tls: annotations_with_tls(proxy, view),
    };
    Ok(OnClass {
        proxy,
        routes,
        context,
        masters: Vec::new(),
        unserved,
    })
}

fn annotations_with_tls(proxy: &Profile, view: &View) -> Option<BTreeSet<String>> {
    let mut keys = None;
    for object in view.own.iter() {
        if object.ingress().is_none_or(|spec| spec.tls.is_empty()) {
            continue;
        }
        let meaning = Meaning::of(object, view.profiles());
        if meaning.proxy.is_none_or(|other| other.name == proxy.name) {
            keys.get_or_insert_with(BTreeSet::new)
                .extend(meaning.record.annotations);
        }
    }
    keys
}
