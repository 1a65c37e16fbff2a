//! Checks what the statuses do not show: that they are stale, that a back end has no pods, and that someone else's
//! route gets the requests.

use std::collections::{BTreeMap, BTreeSet};

use kube::Client;

use super::findings::Findings;
use crate::api::{Key, Kind};
use crate::cli::live::LiveRoutes;
use crate::cli::{endpoints, rivals};
use crate::model::{Outcome, Reason, ValidSpec};
use crate::status::{self, some_of};

pub fn check_statuses(live: &LiveRoutes, is_operator_running: bool, findings: &mut Findings) {
    let cause = if is_operator_running {
        "the operator's logs say why"
    } else {
        "it is not running, or does not watch that namespace"
    };
    let stale = with_stale_status(live);
    if !stale.is_empty() {
        findings.problem(format_args!(
            "the operator has not reported on the latest spec of {}, so the status is stale; if this lasts, {cause}",
            some_of(&stale, ", ")
        ));
    }
    let mut outdated = Vec::new();
    for key in &live.outdated {
        if stale.contains(key) {
            continue;
        }
        match failed_write(key, live) {
            Some(failure) => findings.problem(format_args!("{key}: {failure}")),
            None => outdated.push(key),
        }
    }
    if outdated.is_empty() {
        return;
    }
    let differs = format!(
        "the objects of {} are not what this release would write, as `diff` shows",
        some_of(&outdated, ", ")
    );
    if is_operator_running {
        findings.note(format_args!(
            "{differs}; the operator may be another release, or have other flags"
        ));
    } else {
        findings.problem(format_args!(
            "{differs}, so the status is stale; if this lasts, {cause}"
        ));
    }
}

/// Finds the FunctionIngresses whose status is not about their latest spec.
fn with_stale_status(live: &LiveRoutes) -> BTreeSet<&Key> {
    let mut stale = BTreeSet::new();
    for key in live.reports.keys() {
        if let Some(object) = live.get(Kind::FunctionIngress, key)
            && object.own_status()["observedGeneration"] != object.meta.generation
        {
            stale.insert(key);
        }
    }
    stale
}

/// Reads a failed write from the stored status, since a plan does not show that the server refuses its writes.
fn failed_write(key: &Key, live: &LiveRoutes) -> Option<Outcome> {
    let status = status::current(live.get(Kind::FunctionIngress, key)?);
    status::outcome_in(&status).filter(|outcome| outcome.reason == Reason::WriteFailed)
}

pub async fn check_endpoints(
    client: &Client,
    specs: &[ValidSpec],
    live: &LiveRoutes,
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
    for (service, users) in users {
        // A Service that is missing has been reported already.
        if !live.needs_pods(&service) {
            continue;
        }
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

pub fn check_rivals(live: &LiveRoutes, findings: &mut Findings) {
    for rival in rivals::find(live.reports.keys(), live) {
        if rival.is_certain {
            findings.problem(rival.message);
        } else {
            findings.note(rival.message);
        }
    }
}
