//! What requests meet while a FunctionIngress is not Ready.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Kind, Object};
use crate::model::{Meaning, Mount, Open, Reason, Report, acceptance};
use crate::proxy::{self, AskedGuards};

/// Of each entry point, so that the message stays readable.
const MAX_NAMED: usize = 5;

/// Adds it to the problem that `Ready` shows. `owned` is what exists once the writes are done.
pub fn conclude(function_ingress: &Object, owned: &[Object], report: &mut Report) {
    let reason = report.outcome().reason;
    if reason == Reason::Reconciled {
        return;
    }
    let is_served =
        |object: &&Object| object.kind == Kind::Ingress || acceptance::is_on_some_parent(object);
    let asked = AskedGuards::by(&function_ingress.meta.annotations, report);
    let mut served: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    let mut missing_guard = None;
    for object in owned
        .iter()
        .filter(|object| !object.meta.terminating)
        .filter(is_served)
    {
        let meaning = Meaning::of(object, proxy::profiles());
        if !meaning.forwards() && !meaning.redirects() {
            continue;
        }
        let place = match meaning.record.parents.first() {
            Some((gateway, _)) => format!("Gateway {gateway}"),
            None => format!("class {}", meaning.class()),
        };
        if meaning.forwards() {
            let is_as_it_was = |open: &&Open| {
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
            let missing = of_policy.or_else(|| asked.missing_on(&meaning).cloned());
            missing_guard = missing_guard.or(missing.map(|guard| (guard, place.clone())));
            report
                .guarded
                .retain(|mount| !meaning.record.mounts.contains(mount));
        }
        let addresses = served.entry(place).or_default();
        for host in meaning
            .hosts()
            .into_iter()
            .map(|host| if host.is_empty() { "*" } else { host })
        {
            addresses.extend(
                meaning
                    .record
                    .mounts
                    .iter()
                    .map(|mount| format!("{host}{mount}")),
            );
            addresses.extend(meaning.record.mounts.is_empty().then(|| host.to_owned()));
        }
    }

    let describe = |(place, addresses): (&String, &BTreeSet<String>)| {
        let named = Vec::from_iter(addresses.iter().take(MAX_NAMED).map(String::as_str)).join(", ");
        match addresses.len().saturating_sub(MAX_NAMED) {
            0 => format!("{named} on {place}"),
            more => format!("{named} and {more} more on {place}"),
        }
    };
    let verb = match reason {
        // The route is there, and answers with an error.
        Reason::BackendNotFound => "Routed",
        _ if report.is_class_unserved => "Written, and perhaps not served,",
        _ => "Served",
    };
    report.add_to_outcome(
        &match Vec::from_iter(served.iter().map(describe)).join(", and ") {
            all if all.is_empty() => "Nothing is served meanwhile".into(),
            all => format!("{verb} meanwhile: {all}"),
        },
    );
    if !report.guarded.is_empty() {
        let named =
            Vec::from_iter(report.guarded.iter().take(MAX_NAMED).map(Mount::to_string)).join(", ");
        let more = if report.guarded.len() > MAX_NAMED {
            " and more"
        } else {
            ""
        };
        report.add_to_outcome(&format!(
            "Not served without the guards of its policy: {named}{more}"
        ));
    }
    if let Some((key, place)) = missing_guard {
        report.add_to_outcome(&format!(
            "It is open now on {place}, where {key} is not in force"
        ));
    }
}
