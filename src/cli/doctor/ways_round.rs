//! Looks for ways round a guard. Anyone who gets to the gateway's `/function/NAME` by another route has gone round that
//! function's guards.

use std::collections::{BTreeMap, BTreeSet};

use super::findings::Findings;
use crate::api::{Key, Kind, Object};
use crate::cli::live::{LiveRoutes, owner_name};
use crate::model::{Record, ValidSpec, record};
use crate::proxy;
use crate::served::guards::AskedGuards;
use crate::served::{End, Entry, Journey, Request, RoutingModel};
use crate::status::some_of;
use crate::values::Host;

/// A function, and the Service of the gateway that serves it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GatewayFunction<'a> {
    gateway: Key,
    name: &'a str,
}

/// A route that publishes the gateway on a host, as the message names the two.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct WayRound {
    route: String,
    host: String,
}

impl WayRound {
    fn new(entry: &Entry, host: &Host) -> Self {
        let host = if host.is_any() {
            "any host".into()
        } else {
            host.to_string()
        };
        Self {
            route: owner_name(&entry.object),
            host,
        }
    }
}

pub fn check(specs: &[ValidSpec], live: &LiveRoutes, findings: &mut Findings) {
    let guarded = guarded_functions(specs, live);
    let around = live.surroundings();
    let mut bypassed = BTreeMap::<WayRound, BTreeSet<&Key>>::new();
    for entrance in live.entrances() {
        let served = entrance.served(None, &around);
        for (host, entry) in served.table.entries(None, &around) {
            if !may_lead_anywhere(&entry, live) {
                continue;
            }
            for (function, &owner) in &guarded {
                if reaches_unguarded(&host, &entry, function, &served, live)
                    && record::owner_of(&entry.object).as_ref() != Some(owner)
                {
                    bypassed
                        .entry(WayRound::new(&entry, &host))
                        .or_default()
                        .insert(owner);
                }
            }
        }
    }
    for (WayRound { route, host }, owners) in bypassed {
        findings.problem(format_args!(
            "{route} publishes the gateway on {host} with no guard, so callers can go round the guards of {}; remove \
             that route, guard it, or limit it to the paths that need to be public",
            some_of(owners, ", ")
        ));
    }
}

/// Maps each guarded function behind a gateway to a FunctionIngress that guards it.
fn guarded_functions<'a>(
    specs: &'a [ValidSpec],
    live: &LiveRoutes,
) -> BTreeMap<GatewayFunction<'a>, &'a Key> {
    let mut guarded = BTreeMap::new();
    for spec in specs {
        let guards_all_routes = is_guarded_by_annotation(spec, live);
        for route in &spec.routes {
            if !guards_all_routes && route.policy.guards().is_empty() {
                continue;
            }
            for variant in route.with_variants() {
                if let Some(target) = &variant.target
                    && let Some(name) = target.rsplit('/').next()
                {
                    let gateway = spec.service_of(variant);
                    guarded.insert(GatewayFunction { gateway, name }, &spec.key);
                }
            }
        }
    }
    guarded
}

fn is_guarded_by_annotation(spec: &ValidSpec, live: &LiveRoutes) -> bool {
    let Some(report) = live.reports.get(&spec.key) else {
        return false;
    };
    !AskedGuards::by(
        &spec.annotations,
        proxy::profiles(),
        report.guards_of_filters,
    )
    .is_empty()
}

/// Whether an entry could lead to any function. What we write for a function leads only to that function.
fn may_lead_anywhere(entry: &Entry, live: &LiveRoutes) -> bool {
    entry.left_out.is_none()
        && (Record::of(&entry.object).is_none() || passes_paths_as_they_come(entry, live))
}

/// Whether one of our routes passes paths to the gateway as they come.
fn passes_paths_as_they_come(entry: &Entry, live: &LiveRoutes) -> bool {
    let Some(owner) = record::owner_of(&entry.object) else {
        return false;
    };
    let Some(spec) = live
        .get(Kind::FunctionIngress, &owner)
        .and_then(Object::function_ingress)
    else {
        return false;
    };
    spec["rewrite"] == false || spec["function"] == live.settings.gateway.service.as_str()
}

/// Whether a stranger can get to the function through this entry.
fn reaches_unguarded(
    host: &Host,
    entry: &Entry,
    function: &GatewayFunction,
    served: &RoutingModel,
    live: &LiveRoutes,
) -> bool {
    let leads_to_gateway = entry
        .shares
        .iter()
        .any(|share| live.service_behind(&share.service) == function.gateway);
    if !leads_to_gateway {
        return false;
    }
    for path in paths_to_try(entry, function.name) {
        if !entry.takes(&path) {
            continue;
        }
        let request = Request::get(true, host.as_str(), &path);
        for (_, journey) in served.journeys(entry, &request) {
            if ends_at(&journey, function.name, live) && is_open_to_strangers(&journey) {
                return true;
            }
        }
    }
    false
}

/// Lists the paths that might name a function, both from the root and under the entry's own path.
fn paths_to_try(entry: &Entry, function: &str) -> Vec<String> {
    let sample = entry.sample();
    let mut paths = Vec::new();
    for base in ["", sample.trim_end_matches('/')] {
        paths.push(format!("{base}/function/{function}"));
        paths.push(format!("{base}/async-function/{function}"));
        paths.push(format!("{base}/{function}"));
        paths.push(format!("{base}/"));
    }
    paths
}

fn ends_at(journey: &Journey, function: &str, live: &LiveRoutes) -> bool {
    let End::Service(service) = &journey.end else {
        return false;
    };
    live.destination(service, &journey.path).function() == Some(function)
}

fn is_open_to_strangers(journey: &Journey) -> bool {
    journey
        .checks
        .iter()
        .all(|check| !check.may_guard() || check.is_open_to_strangers())
}
