//! What requests meet while a FunctionIngress is not Ready.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, Object};
use crate::model::{Consequence, Place, Report, UnguardedRoute, acceptance};
use crate::proxy;
use crate::served::ParsedObject;
use crate::served::guards::AskedGuards;

/// Adds what requests meet meanwhile to the problem that `Ready` shows. `owned` is what exists after the writes.
pub fn conclude(function_ingress: &Object, owned: &[Object], report: &mut Report) {
    if report.problems.is_empty() {
        return;
    }
    let asked = AskedGuards::by(
        &function_ingress.meta.annotations,
        proxy::profiles(),
        report.guards_of_filters,
    );
    let mut served: BTreeMap<Place, BTreeSet<String>> = BTreeMap::new();
    let mut first_open = None;
    for object in owned {
        let Some(route) = as_serving_route(object) else {
            continue;
        };
        let place = place_of(&route);
        if route.forwards() {
            if first_open.is_none()
                && let Some(guard) = missing_guard(&route, &asked, &report.open)
            {
                first_open = Some(Consequence::Open {
                    guard,
                    place: place.clone(),
                });
            }
            report
                .guarded
                .retain(|mount| !route.record.mounts.contains(mount));
        }
        served.entry(place).or_default().extend(addresses(&route));
    }

    let is_class_unserved = report.is_class_unserved;
    report.add_consequence(Consequence::ServedMeanwhile {
        served,
        is_class_unserved,
    });
    if !report.guarded.is_empty() {
        report.add_consequence(Consequence::NotServedUnguarded(report.guarded.clone()));
    }
    if let Some(consequence) = first_open {
        report.add_consequence(consequence);
    }
}

/// Parses an object if it is a route that is in service, and that forwards or redirects requests.
fn as_serving_route(object: &Object) -> Option<ParsedObject<'_>> {
    let is_in_service = object.kind == Kind::Ingress || acceptance::is_on_some_parent(object);
    if object.meta.terminating || !is_in_service {
        return None;
    }
    let route = ParsedObject::of(object, proxy::profiles());
    if route.forwards() || route.redirects() {
        Some(route)
    } else {
        None
    }
}

fn place_of(route: &ParsedObject) -> Place {
    match route.record.parents.first() {
        Some((gateway, _)) => Place::Gateway(gateway.clone()),
        None => Place::Class(route.class().into()),
    }
}

/// Names a guard that a route lacks: a field of its policy, or else an annotation. `unguarded` has the routes that
/// lacked a policy's guard before the writes, which still holds for any that the writes did not change.
fn missing_guard(
    route: &ParsedObject,
    asked: &AskedGuards,
    unguarded: &[UnguardedRoute],
) -> Option<String> {
    for before in unguarded {
        if is_unchanged(&before.object, route.object) {
            return Some(before.guard.to_string());
        }
    }
    asked.missing_on(route).cloned()
}

fn is_unchanged(before: &Object, now: &Object) -> bool {
    before.id() == now.id()
        && before.spec == now.spec
        && before.meta.annotations == now.meta.annotations
}

/// Each host and mount that a route serves, such as `example.com/api`. Without mounts, it is the hosts alone.
fn addresses(route: &ParsedObject) -> Vec<String> {
    let mut addresses = Vec::new();
    for host in route.hosts() {
        for mount in &route.record.mounts {
            addresses.push(format!("{host}{mount}"));
        }
        if route.record.mounts.is_empty() {
            addresses.push(host.to_string());
        }
    }
    addresses
}
