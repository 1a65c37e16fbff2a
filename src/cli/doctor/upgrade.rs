//! What another Kubernetes version would change: the same plans again, with its APIs.

use std::collections::BTreeMap;

use super::{Findings, routes};
use crate::api::{Key, Kind};
use crate::cli::deployments::Deployed;
use crate::cli::flags::SharedFlags;
use crate::cluster::Cluster;
use crate::kube::ServedApis;
use crate::model::Report;
use crate::pipeline::in_memory;

pub fn check(
    target: &semver::Version,
    served: &ServedApis,
    cluster: &mut Cluster,
    reports: &BTreeMap<Key, Report>,
    shared: &SharedFlags,
    operators: &[Deployed],
    findings: &mut Findings,
) {
    findings.section(format_args!("On Kubernetes 1.{}", target.minor));
    let earlier = findings.problems;
    let now = cluster.capabilities().clone();
    let then = served
        .upgraded_to(target.minor)
        .capabilities(&shared.restrictions());
    let loses_beta = !then.has_beta_ingress;

    for operator in operators
        .iter()
        .filter(|operator| operator.has_flag("--ingress-api=v1beta1") && loses_beta)
    {
        findings.problem(format_args!(
            "Deployment {} pins v1beta1, which is gone from 1.22; set ingressAPI to auto first",
            operator.key
        ));
    }
    match (then.missing(Kind::Ingress), then.api_version(Kind::Ingress)) {
        (Some(why), _) => {
            return findings.problem(format_args!(
                "{why} first (it is {} now)",
                now.api_version(Kind::Ingress).unwrap_or("unserved")
            ));
        }
        (_, Some(version)) if now.api_version(Kind::Ingress) != Some(version) => {
            findings.ok(format_args!(
                "the same Ingresses will be written as {version}, with no restart"
            ));
        }
        _ => {}
    }

    let settings = shared.settings();
    let mut stranded = Vec::new();
    for spec in routes::specs(cluster, &settings) {
        let Some((_, proxy)) = routes::class_of(&spec, cluster) else {
            continue;
        };
        if let Some(old) = proxy.older_than.filter(|old| !(old.is_meant)(&then)) {
            let newer = old.newer.title;
            findings.problem(format_args!(
                "{}: {} cannot run on 1.22 or later; move to {newer}, with its CRDs, first",
                spec.key, proxy.title
            ));
            stranded.push(spec.key);
        }
    }
    cluster.set_capabilities(then);
    for (key, report) in in_memory::settle(cluster, &settings)
        .iter()
        .filter(|(key, _)| !stranded.contains(key))
    {
        let is_new = |problem: &&_| {
            reports
                .get(key)
                .is_none_or(|now| !now.outcomes().contains(problem))
        };
        report
            .outcomes()
            .iter()
            .filter(is_new)
            .for_each(|problem| findings.problem(format_args!("{key}: {problem}")));
    }
    if findings.problems == earlier {
        findings.ok("nothing breaks");
    }
}
