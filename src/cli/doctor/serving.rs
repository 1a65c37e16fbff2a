//! What the statuses do not show: that they are stale, that a back end has no pods, and ways round a guard.

use std::collections::{BTreeMap, BTreeSet};

use kube::Client;

use super::Findings;
use crate::api::{Key, Kind, Object};
use crate::cli::endpoints;
use crate::cli::live::{Live, owner_name};
use crate::model::{Reason, Record, ValidSpec, record};
use crate::served::guards::AskedGuards;
use crate::served::{End, Entry, Request, RoutingModel};
use crate::status::{self, some_of};
use crate::values::Host;

pub fn check_statuses(live: &Live, is_running: bool, findings: &mut Findings) {
    let all = || {
        live.reports
            .keys()
            .filter_map(|key| live.get(Kind::FunctionIngress, key))
    };
    let is_stale =
        |object: &&Object| object.own_status()["observedGeneration"] != object.meta.generation;
    let stale = BTreeSet::from_iter(all().filter(is_stale).map(|object| &object.key));
    let cause = if is_running {
        "the operator's logs say why"
    } else {
        "it is not running, or does not watch that namespace"
    };
    if !stale.is_empty() {
        findings.problem(format_args!(
            "the operator has not reported on the latest spec of {}, so the status is stale; if this lasts, {cause}",
            some_of(&stale, ", ")
        ));
    }
    let mut outdated = Vec::new();
    for key in live.outdated.iter().filter(|key| !stale.contains(key)) {
        // A plan does not show that the server refuses its writes.
        let said = live
            .get(Kind::FunctionIngress, key)
            .and_then(|it| status::outcome_in(&status::current(it)));
        match said.filter(|said| said.reason == Reason::WriteFailed) {
            Some(failure) => findings.problem(format_args!("{key}: {failure}")),
            None => outdated.push(key),
        }
    }
    let differs = format!(
        "the objects of {} are not what this release would write, as `diff` shows",
        some_of(&outdated, ", ")
    );
    match (outdated.is_empty(), is_running) {
        (true, _) => {}
        (false, true) => findings.note(format_args!(
            "{differs}; the operator may be another release, or have other flags"
        )),
        (false, false) => findings.problem(format_args!(
            "{differs}, so the status is stale; if this lasts, {cause}"
        )),
    }
}

pub async fn check_endpoints(
    client: &Client,
    specs: &[ValidSpec],
    live: &Live,
    findings: &mut Findings,
) {
    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for spec in specs {
        for route in spec.destinations() {
            users
                .entry(spec.service_of(route))
                .or_default()
                .insert(&spec.key);
        }
    }
    // A Service that is missing has been reported.
    users.retain(|key, _| live.needs_pods(key));
    for (service, users) in users {
        match endpoints::has_ready(client, &service).await {
            Ok(true) => {}
            Ok(false) => findings.problem(format_args!(
                "{}: {}",
                some_of(users, ", "),
                endpoints::none_ready(&service)
            )),
            Err(why) => findings.note(format_args!(
                "not checked: the endpoints of Service {service} ({why})"
            )),
        }
    }
}

/// Anyone who gets to the gateway's `/function/NAME` by another route has gone round that function's guards.
pub fn check_ways_round(specs: &[ValidSpec], live: &Live, findings: &mut Findings) {
    let mut guarded = BTreeMap::<(Key, &str), &Key>::new();
    for spec in specs {
        let by_annotation = live.reports.get(&spec.key).is_some_and(|it| {
            !AskedGuards::by(
                &spec.annotations,
                crate::proxy::profiles(),
                it.guards_of_filters,
            )
            .is_empty()
        });
        let routes = spec
            .routes
            .iter()
            .filter(|route| by_annotation || !route.policy.guards().is_empty());
        guarded.extend(
            routes
                .flat_map(|route| route.with_variants())
                .filter_map(|route| {
                    Some((
                        (
                            spec.service_of(route),
                            route.target.as_deref()?.rsplit('/').next()?,
                        ),
                        &spec.key,
                    ))
                }),
        );
    }
    let (around, mut open) = (live.surroundings(), BTreeMap::<_, BTreeSet<_>>::new());
    for entrance in live.entrances() {
        let served = entrance.served(None, &around);
        // What we write for a function leads only to that function.
        let may_lead_anywhere = |entry: &Entry| {
            entry.left_out.is_none()
                && (Record::of(&entry.object).is_none() || is_whole(entry, live))
        };
        for (host, entry) in served.table.entries(None, &around) {
            if !may_lead_anywhere(&entry) {
                continue;
            }
            let reached = guarded.iter().filter(|((gateway, function), _)| {
                reaches(&host, &entry, gateway, function, &served, live)
            });
            let reached = reached
                .filter(|(_, owner)| record::owner_of(&entry.object).as_ref() != Some(owner));
            let place = (
                owner_name(&entry.object),
                if host.is_any() {
                    "any host".into()
                } else {
                    host.to_string()
                },
            );
            for (_, owner) in reached {
                open.entry(place.clone()).or_default().insert(*owner);
            }
        }
    }
    for ((route, host), owners) in open {
        findings.problem(format_args!(
            "{route} publishes the gateway on {host} with no guard, so callers can go round the guards of {}; remove that route, \
             guard it, or limit it to the paths that need to be public",
            some_of(owners, ", ")
        ));
    }
}

/// Whether one of our routes passes paths to the gateway as they come.
fn is_whole(entry: &Entry, live: &Live) -> bool {
    let spec = record::owner_of(&entry.object)
        .and_then(|owner| live.get(Kind::FunctionIngress, &owner)?.function_ingress());
    spec.is_some_and(|spec| {
        spec["rewrite"] == false || spec["function"] == live.settings.gateway.service.as_str()
    })
}

fn reaches(
    host: &Host,
    entry: &Entry,
    gateway: &Key,
    function: &str,
    served: &RoutingModel,
    live: &Live,
) -> bool {
    if entry
        .shares
        .iter()
        .all(|share| live.behind(&share.service) != *gateway)
    {
        return false;
    }
    let (sample, name) = (entry.sample(), format!("/{function}"));
    let ends = [
        format!("/function{name}"),
        format!("/async-function{name}"),
        name,
        "/".into(),
    ];
    let paths = ["", sample.trim_end_matches('/')]
        .into_iter()
        .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
    let requests = paths
        .filter(|path| entry.takes(path))
        .map(|path| Request::get(true, host.as_str(), &path));
    requests.flat_map(|request| served.journeys(entry, &request)).any(|(_, journey)| {
        let is_there = matches!(&journey.end, End::Service(to) if live.destination(to, &journey.path).function() == Some(function));
        is_there && journey.steps.iter().all(|step| !step.may_guard() || step.is_open_to_strangers())
    })
}
