//! The hardest edit to put in order: on 16 hosts, `/` and another route trade functions while 8 hosts are replaced.

use crate::cases::Proxy;
use crate::harness::*;
use crate::load::*;
use crate::{Subject, median, row};

fn spec(routes: usize, is_edited: bool) -> String {
    let (top, first) = if is_edited {
        ("f0", "home")
    } else {
        ("home", "f0")
    };
    let mut listed = vec![format!("{{path: /r0, function: {first}}}")];
    listed.extend((1..routes).map(|n| format!("{{path: /r{n}, function: f{n}}}")));
    let mut aliases = Vec::new();
    for number in 0..15 {
        let start = if is_edited && number >= 7 {
            "new"
        } else {
            "old"
        };
        aliases.push(format!("{start}{number}.example.test"));
    }
    format!(
        "domain: example.test, function: {top}, aliases: [{}], routes: [{}]",
        aliases.join(", "),
        listed.join(", ")
    )
}

fn served(subject: &Subject, routes: usize) -> (Cluster, Operator) {
    let cluster = Proxy::Nginx.cluster();
    let operator = subject.start(&cluster, &[]).ready();
    cluster.fni("large", &spec(routes, false));
    cluster.ready("large");
    cluster.settled_writes();
    (cluster, operator)
}

/// From the edit until it is Ready, with all its writes.
fn cpu_for_edit(subject: &Subject, routes: usize) -> f64 {
    let (cluster, operator) = served(subject, routes);
    let before = cpu_seconds(&operator);
    cluster.fni("large", &spec(routes, true));
    cluster.ready("large");
    cpu_seconds(&operator) - before
}

/// The longest that a new route takes, of those that are created one after another until the edit is Ready.
fn slowest_new_route(subject: &Subject) -> f64 {
    let (cluster, _operator) = served(subject, 100);
    let mut watch = Watch::start(&cluster, "Ingress", "openfaas");
    cluster.fni("large", &spec(100, true));
    let (mut slowest, mut number) = (0.0_f64, 0);
    loop {
        number += 1;
        let create = || drop(cluster.put(function_ingress(number)));
        slowest = slowest.max(watch.time(&format!("function-{number}.example.test"), create));
        if cluster.get("FunctionIngress", "large")["status"]["observedGeneration"] == 2 {
            return slowest;
        }
    }
}

pub fn measure(subject: &Subject) {
    let cpu = |routes| {
        median(Vec::from_iter(
            (0..3).map(|_| cpu_for_edit(subject, routes)),
        ))
    };
    let (whole, tenth) = (cpu(100), cpu(10));
    row(
        "CPU for an edit of 100 routes on 16 hosts that replaces 8 of them",
        &format!("{whole:.2} s"),
        "2 s",
    );
    row(
        "The same, against that edit with 10 routes",
        &format!("{:.1} times {tenth:.2} s", whole / tenth),
        "20 times",
    );
    row(
        "An unrelated new route beside that edit, at worst",
        &format!("{:.2} s", slowest_new_route(subject)),
        "1 s",
    );
}
