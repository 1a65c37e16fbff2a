//! What another Kubernetes version would change: the same plans again, with its APIs.

use std::collections::BTreeMap;

use super::installation::Operator;
use super::{Findings, routes};
use crate::capabilities::{Capabilities, Kind, NETWORKING_V1BETA1, Served};
use crate::cli::flags::Shared;
use crate::object::Key;
use crate::render::dialect::traefik1;
use crate::simulate;
use crate::status::Report;
use crate::world::World;

pub fn check(
    target: &semver::Version,
    world: &mut World,
    reports: &BTreeMap<Key, Report>,
    shared: &Shared,
    operators: &[Operator],
    findings: &mut Findings,
) {
    findings.section(format_args!("On Kubernetes 1.{}", target.minor));
    let earlier = findings.problems;
    let now = world.capabilities().clone();
    let is_built_in = |&(kind, _): &(Kind, _)| matches!(kind, Kind::Ingress | Kind::IngressClass);
    let mut served = now.served.clone();
    served.kinds.retain(|entry| !is_built_in(entry));
    served.kinds.extend(Served::assumed(target.minor).kinds.into_iter().filter(is_built_in));
    let loses_beta = !served.kinds.contains(&(Kind::Ingress, NETWORKING_V1BETA1));
    let then = Capabilities::new(served, &shared.policy());

    for operator in operators.iter().filter(|operator| operator.pins_v1beta1 && loses_beta) {
        findings.problem(format_args!(
            "{} pins v1beta1, which is gone from 1.22; set ingressAPI to auto first",
            operator.name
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
            findings.ok(format_args!("the same Ingresses will be written as {version}, with no restart"));
        }
        _ => {}
    }

    let settings = shared.settings();
    let on_traefik_1 =
        |site: &_| routes::class_of(site, world).is_some_and(|class| class.dialect.name == traefik1::DIALECT.name);
    let stranded: Vec<_> = routes::sites(world, &settings)
        .into_iter()
        .filter(|site| loses_beta && on_traefik_1(site))
        .map(|site| site.key)
        .collect();
    for key in &stranded {
        findings.problem(format_args!(
            "{key}: Traefik 1.7 cannot run on 1.22 or later; move to Traefik 2 or 3, with its CRDs, first"
        ));
    }
    world.set_capabilities(then);
    for (key, report) in simulate::settle(world, &settings).iter().filter(|(key, _)| !stranded.contains(key)) {
        let is_new = |problem: &&_| reports.get(key).is_none_or(|now| !now.problems.contains(problem));
        report.problems.iter().filter(is_new).for_each(|problem| findings.problem(format_args!("{key}: {problem}")));
    }
    if findings.problems == earlier {
        findings.ok("nothing breaks");
    }
}
