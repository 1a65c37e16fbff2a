//! How soon the operator serves again. Each figure is the worst of five.

use std::time::Instant;

use crate::harness::*;
use crate::load::function_ingress;
use crate::{Subject, row};

fn worst(measure: &str, target: &str, each: impl FnMut(usize) -> f64) {
    row(
        measure,
        &format!("{:.1} s", (0..5).map(each).fold(0.0, f64::max)),
        target,
    );
}

/// Seconds from `since` until a new FunctionIngress has its Ingress.
fn serving(cluster: &Cluster, number: usize, since: Instant) -> f64 {
    let name = cluster.put(function_ingress(number))["metadata"]["name"].clone();
    until(|| cluster.ingress(text(&name)), Value::is_object);
    since.elapsed().as_secs_f64()
}

pub fn all(subject: &Subject) {
    // These need our flags, and a peer may never recover.
    if subject.is_peer {
        return;
    }
    worst(
        "Serving again once the server is ready, 1.18 to 1.22 to 1.34",
        "5 s",
        |_| {
            let mut cluster = Cluster::start("1.18");
            let _operator = subject.start(&cluster, &[]).ready();
            let upgrade = |(number, version)| {
                cluster.run(version);
                serving(&cluster, number, Instant::now())
            };
            ["1.22", "1.34"]
                .into_iter()
                .enumerate()
                .map(upgrade)
                .fold(0.0, f64::max)
        },
    );

    let cluster = Cluster::start("1.34");
    let replica = || subject.start(&cluster, &["--leader-elect"]).ready();
    let mut leader = replica();
    // The API server holds back the first create after a new CRD.
    serving(&cluster, 99, Instant::now());
    for (signal, target, first) in [("SIGTERM", "3 s", 0), ("SIGKILL", "20 s", 10)] {
        worst(&format!("Failover after {signal}"), target, |round| {
            until_eq(|| leader.is_leader(), true);
            let mut old = std::mem::replace(&mut leader, replica());
            let since = Instant::now();
            if signal == "SIGTERM" {
                old.process.terminate();
            }
            drop(old);
            serving(&cluster, first + round, since)
        });
    }

    cluster.fni(
        "waiting",
        "domain: a.test, function: f, parentRefs: [{name: edge}]",
    );
    worst(
        "Noticing that Gateway API's CRDs have come or gone",
        "15 s",
        |round| {
            let since = Instant::now();
            if round % 2 == 0 {
                cluster.install("gateway-api");
            } else {
                cluster.delete(
                    "CustomResourceDefinition",
                    "httproutes.gateway.networking.k8s.io",
                );
            }
            cluster.reason(
                "waiting",
                if round % 2 == 0 {
                    "NotAccepted"
                } else {
                    "Unsupported"
                },
            );
            since.elapsed().as_secs_f64()
        },
    );
}
