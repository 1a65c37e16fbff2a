//! Checks the classes in use, and then each FunctionIngress.

use std::collections::BTreeMap;

use kube::Client;

use super::findings::Findings;
use super::passwords;
use super::references::ReferenceChecker;
use crate::api::{Key, Kind};
use crate::cli::snapshot::{NONE_FOUND, new_refusal};
use crate::cluster::{Cluster, View};
use crate::model::{Report, Settings, ValidSpec};
use crate::resolve::{self, Class};
use crate::served::{ExternalNames, Profile};
use crate::validate::validate;

/// Gives the valid specs, in the order of their keys.
pub fn specs(cluster: &Cluster, settings: &Settings) -> Vec<ValidSpec> {
    cluster
        .all(Kind::FunctionIngress)
        .filter_map(|object| validate(&object, settings).ok())
        .collect()
}

/// Gives the spec's class and the proxy that serves it, unless the spec wants only HTTPRoutes.
pub fn class_of(spec: &ValidSpec, cluster: &Cluster) -> Option<(Class, &'static Profile)> {
    Some(resolve::class(
        spec.class.as_ref()?,
        spec,
        &View::new(cluster, &spec.key),
    ))
}

pub async fn check(
    client: &Client,
    cluster: &Cluster,
    reports: &BTreeMap<Key, Report>,
    settings: &Settings,
    findings: &mut Findings,
) {
    let specs = specs(cluster, settings);
    check_classes(&specs, cluster, findings);

    findings.section("FunctionIngresses");
    let mut references = ReferenceChecker::default();
    let mut without_problems = 0;
    for (key, report) in reports {
        let problems_before = findings.problems;
        check_report(key, report, cluster, findings);
        if let Ok(index) = specs.binary_search_by_key(&key, |spec| &spec.key) {
            references
                .check(&specs[index], client, cluster, findings)
                .await;
        }
        check_functions(key, report, findings);
        if findings.problems == problems_before {
            without_problems += 1;
        }
    }
    passwords::check(client, cluster, findings).await;
    let summary = format!(
        "{without_problems} of {} can be served as written",
        reports.len()
    );
    match reports.len() {
        0 => findings.note(NONE_FOUND),
        all if all == without_problems => findings.ok(summary),
        _ => findings.note(summary),
    }
}

fn check_classes(specs: &[ValidSpec], cluster: &Cluster, findings: &mut Findings) {
    let mut in_use = BTreeMap::new();
    for spec in specs {
        if let Some((class, proxy)) = class_of(spec, cluster) {
            in_use.insert(class.name.clone(), (class, proxy));
        }
    }
    let existing: Vec<_> = cluster
        .all(Kind::IngressClass)
        .map(|class| class.key.name().to_owned())
        .collect();
    if !in_use.is_empty() {
        findings.section("Classes");
    }
    for (name, (class, proxy)) in in_use {
        let title = proxy.title;
        if let ExternalNames::NeedFlag(flag) = proxy.features.external_names
            && specs
                .iter()
                .any(|spec| is_team_route_to_gateway(spec, &class, cluster))
        {
            findings.note(format_args!(
                "teams' routes on {name} are served only if {title} runs with {flag}; check that"
            ));
        }
        match &class.controller {
            Some(controller) if proxy.name != Profile::UNKNOWN => {
                findings.ok(format_args!("{name} is {title} ({controller})"));
            }
            Some(controller) => findings.note(format_args!(
                "{name} is {controller}, a controller that the operator does not know; its routes need \
                 bypassGateway, or their own rewrite and rewrite: false"
            )),
            None if existing.is_empty() => findings.note(format_args!(
                "no IngressClass is visible, so {name} is named by annotation, and is taken to be {title}; check \
                 that a controller serves it"
            )),
            None => findings.problem(format_args!(
                "no IngressClass is called {name}; create it, or set ingressType to one of: {}",
                existing.join(", ")
            )),
        }
    }
}

/// Whether a team's spec goes through the OpenFaaS gateway on this class, which takes an ExternalName Service.
fn is_team_route_to_gateway(spec: &ValidSpec, class: &Class, cluster: &Cluster) -> bool {
    spec.team.is_some()
        && spec.routes.iter().any(|route| route.target.is_some())
        && class_of(spec, cluster).is_some_and(|(own, _)| own.name == class.name)
}

/// Passes on what the operator would say of a FunctionIngress.
fn check_report(key: &Key, report: &Report, cluster: &Cluster, findings: &mut Findings) {
    let refusal = new_refusal(cluster, key, report);
    for problem in &report.outcomes() {
        if Some(problem) == refusal.as_ref() {
            findings.problem(format_args!(
                "{key} is Ready now, and would not be with this release: {problem}"
            ));
        } else {
            findings.problem(format_args!("{key}: {problem}"));
        }
    }
    for warning in report.warning_texts() {
        findings.note(format_args!("{key}: {warning}"));
    }
}

fn check_functions(key: &Key, report: &Report, findings: &mut Findings) {
    let Some(functions) = &report.functions else {
        return;
    };
    for function in &functions.missing {
        findings.problem(format_args!(
            "{key}: the function {function} is not deployed; deploy it, or correct its name"
        ));
    }
}
