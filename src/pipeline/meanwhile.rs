//! What requests meet while a FunctionIngress is not Ready.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, Object};
use crate::model::{Consequence, Place, Report, UnguardedRoute, acceptance};
use crate::proxy;
use crate::served::ParsedObject;
use crate::served::guards::AskedGuards;

/// Adds it to the problem that `Ready` shows. `owned` is what exists once the writes are done.
pub fn conclude(function_ingress: &Object, owned: &[Object], report: &mut Report) {
    if report.problems.is_empty() {
        return;
    }
    let is_served =
        |object: &&Object| object.kind == Kind::Ingress || acceptance::is_on_some_parent(object);
    let asked = AskedGuards::by(
        &function_ingress.meta.annotations,
        proxy::profiles(),
        report.guards_of_filters,
    );
    let mut served: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let mut missing_guard = None;
    for object in owned
        .iter()
        .filter(|object| !object.meta.terminating)
        .filter(is_served)
    {
        let parsed = ParsedObject::of(object, proxy::profiles());
        if !parsed.forwards() && !parsed.redirects() {
            continue;
        }
        let place = match parsed.record.parents.first() {
            Some((gateway, _)) => Place::Gateway(gateway.clone()),
            None => Place::Class(parsed.class().into()),
        };
        if parsed.forwards() {
            let is_as_it_was = |open: &&UnguardedRoute| {
                (
                    open.object.id(),
                    &open.object.spec,
                    &open.object.meta.annotations,
                ) == (object.id(), &object.spec, &object.meta.annotations)
            };
            let of_policy = report
                .open
                .iter()
                .find(is_as_it_was)
                .map(|open| open.guard.to_string());
            let missing = of_policy.or_else(|| asked.missing_on(&parsed).cloned());
            missing_guard = missing_guard.or(missing.map(|guard| (guard, place.clone())));
            report
                .guarded
                .retain(|mount| !parsed.record.mounts.contains(mount));
        }
        let addresses = served.entry(place).or_default();
        for host in parsed.hosts() {
            addresses.extend(
                parsed
                    .record
                    .mounts
                    .iter()
                    .map(|mount| format!("{host}{mount}")),
            );
            addresses.extend(parsed.record.mounts.is_empty().then(|| host.to_string()));
        }
    }

    let is_class_unserved = report.is_class_unserved;
    report.add_consequence(Consequence::ServedMeanwhile {
        served,
        is_class_unserved,
    });
    if !report.guarded.is_empty() {
        report.add_consequence(Consequence::NotServedUnguarded(report.guarded.clone()));
    }
    if let Some((guard, place)) = missing_guard {
        report.add_consequence(Consequence::Open { guard, place });
    }
}
