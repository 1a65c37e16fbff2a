//! Inputs that are made to exhaust the operator's memory, and ten times as many of each.

use crate::Subject;
use crate::harness::hostile::*;
use crate::harness::*;
use crate::shapes::memory_row;

const TIMES: [usize; 2] = [1, 10];

fn target() -> String {
    format!("{} MiB, the chart's limit", memory_limit())
}

pub fn specs(subject: &Subject) {
    for times in TIMES {
        let cluster = cluster_for_sets();
        for number in 0..times {
            let name = format!("hostile-{number}");
            cluster.create(
                "FunctionIngress",
                &name,
                with_policy(json!({"x": tiny_maps(1_400_000)})),
            );
            cluster.create("Middleware", &name, with_plugin(tiny_maps(1_000_000)));
        }
        cluster.fni(
            "good",
            "domain: good.test, function: f, ingressType: traefik",
        );
        let measure =
            format!("{times} each of a 1.4 MB policy and a 1 MB Middleware, made of tiny maps");
        memory_row(subject, &cluster, 1, &measure, &target());
    }
    for times in TIMES {
        let cluster = cluster_for_sets();
        for number in 0..2000 {
            deploy(&cluster, &format!("f{number}"), "plain");
        }
        for number in 0..200 * times {
            cluster.create(
                "FunctionIngressSet",
                &format!("none-{number}"),
                small_set("none"),
            );
        }
        let measure = format!(
            "{} sets that match nothing, over 2,000 functions",
            200 * times
        );
        memory_row(subject, &cluster, 0, &measure, &target());
    }
}

pub fn large_sets(subject: &Subject) {
    // Each function has 1,616 routes, so the limit on a namespace's sets has room for 24.
    for (functions, published) in [(16, 16), (160, 24)] {
        let cluster = cluster_for_sets();
        for number in 0..functions {
            deploy(&cluster, &format!("f{number}"), "large");
        }
        cluster.create("FunctionIngressSet", "large", large_set("large"));
        let measure = format!("A set of 100 routes on 16 hosts, over {functions} functions");
        memory_row(subject, &cluster, published, &measure, &target());
    }
}
