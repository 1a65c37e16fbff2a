//! Checks what another Kubernetes version would change, by making the same plans again with its APIs.

use std::collections::BTreeMap;

use super::findings::Findings;
use super::routes;
use crate::api::{Capabilities, Key, Kind};
use crate::cli::deployments::DeployedOperator;
use crate::cli::flags::SharedFlags;
use crate::cluster::Cluster;
use crate::kube::ServedApis;
use crate::model::{Report, Settings};
use crate::pipeline::in_memory;

pub fn check(
    target: &semver::Version,
    served: &ServedApis,
    cluster: &mut Cluster,
    reports: &BTreeMap<Key, Report>,
    shared: &SharedFlags,
    operators: &[DeployedOperator],
    findings: &mut Findings,
) {
    findings.section(format_args!("On Kubernetes 1.{}", target.minor));
    let problems_before = findings.problems;
    let upgraded = served
        .upgraded_to(target.minor)
        .capabilities(&shared.restrictions());
    if !upgraded.serves_beta_ingress {
        check_pinned_operators(operators, findings);
    }

    let current_version = cluster.capabilities().api_version(Kind::Ingress);
    if let Some(why) = upgraded.why_missing(Kind::Ingress) {
        let current_version = current_version.unwrap_or("unserved");
        findings.problem(format_args!("{why} first (it is {current_version} now)"));
        return;
    }
    if let Some(version) = upgraded.api_version(Kind::Ingress)
        && current_version != Some(version)
    {
        findings.ok(format_args!(
            "the same Ingresses will be written as {version}, with no restart"
        ));
    }

    let settings = shared.settings();
    let stranded = check_proxies(cluster, &upgraded, &settings, findings);
    cluster.set_capabilities(upgraded);
    for (key, report) in &in_memory::settle(cluster, &settings) {
        if !stranded.contains(key) {
            check_new_problems(key, reports.get(key), report, findings);
        }
    }
    if findings.problems == problems_before {
        findings.ok("nothing breaks");
    }
}

fn check_pinned_operators(operators: &[DeployedOperator], findings: &mut Findings) {
    for operator in operators {
        if operator.has_flag("--ingress-api=v1beta1") {
            findings.problem(format_args!(
                "Deployment {} pins v1beta1, which is gone from 1.22; set ingressAPI to auto first",
                operator.key
            ));
        }
    }
}

/// Reports and returns the FunctionIngresses whose proxy is too old to run after the upgrade.
fn check_proxies(
    cluster: &Cluster,
    upgraded: &Capabilities,
    settings: &Settings,
    findings: &mut Findings,
) -> Vec<Key> {
    let mut stranded = Vec::new();
    for spec in routes::specs(cluster, settings) {
        let Some((_, proxy)) = routes::class_of(&spec, cluster) else {
            continue;
        };
        if let Some(old) = proxy.older_than
            && !(old.is_meant)(upgraded)
        {
            let newer = old.newer.title;
            findings.problem(format_args!(
                "{}: {} cannot run on 1.22 or later; move to {newer}, with its CRDs, first",
                spec.key, proxy.title
            ));
            stranded.push(spec.key);
        }
    }
    stranded
}

fn check_new_problems(key: &Key, before: Option<&Report>, after: &Report, findings: &mut Findings) {
    let old_problems = before.map(Report::outcomes).unwrap_or_default();
    for problem in after.outcomes() {
        if !old_problems.contains(&problem) {
            findings.problem(format_args!("{key}: {problem}"));
        }
    }
}
