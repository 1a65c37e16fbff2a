//! How soon a new guard or a revocation is written while the operator has much else to do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use http::Method;

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;
use crate::load::*;
use crate::{Subject, cases, row};

const EDITS: usize = 1000;
const LATENCY_MS: u64 = 100;
const RANGE: &str = "10.0.0.0/8";
const TRAEFIK: &str = "ingressType: traefik";

/// A cluster with a route to guard and a team to revoke, which the operator reaches through a proxy.
struct Stage<'a> {
    subject: &'a Subject,
    cluster: Cluster,
    proxy: Proxy,
}

impl<'a> Stage<'a> {
    /// The two are younger than this many other routes, so age is no help to them.
    fn new(subject: &'a Subject, others: usize) -> (Self, Operator) {
        let cluster = cases::Proxy::Traefik.cluster();
        cluster.apply(&cli(&["crd", "--all"], "").success());
        for namespace in ["team", "hangs", "openfaas-fn"] {
            cluster.set("Namespace", namespace, "{}");
            cluster.set(
                "DomainGrant",
                namespace,
                &format!("spec: {{namespaces: [{namespace}], domains: ['*.{namespace}.test']}}"),
            );
        }
        create_all(
            &cluster,
            "FunctionIngress",
            (0..others).map(|number| with_spec(number, TRAEFIK)),
        );
        cluster.fni(
            "to-guard",
            &format!("domain: guarded.test, function: f, {TRAEFIK}"),
        );
        cluster.fni(
            "team/to-revoke",
            &format!("domain: a.team.test, function: f, {TRAEFIK}"),
        );
        let proxy = Proxy::start(&cluster, &[cluster.port]);
        let stage = Self {
            subject,
            cluster,
            proxy,
        };
        let operator = stage.start();
        wait_until_ready(&operator, others + 2);
        (stage, operator)
    }

    fn start(&self) -> Operator {
        let flags = [
            "-A",
            "--gateway-service=openfaas/gateway:8080",
            "--function-namespaces=openfaas-fn",
            &self.proxy.master(),
        ];
        self.subject.start(&self.cluster, &flags).ready()
    }

    fn edit_all(&self) {
        in_parallel(0..EDITS, async |number| {
            let path = self
                .cluster
                .path("FunctionIngress", &format!("function-{number}"));
            send(
                &self.cluster.client,
                "PATCH",
                &path,
                &json!({"spec": {"function": "edited"}}),
            )
            .await;
        });
    }

    fn add_latency(&self) {
        self.proxy.rule(|_| Action::Delay(LATENCY_MS));
    }

    /// Adds the guard, and then deletes the grant.
    fn report(&self, beside: &str) {
        let cluster = &self.cluster;
        let patch = format!("spec: {{policy: {{allowFrom: [{RANGE}]}}}}");
        let guard = Watch::start(cluster, "Middleware", "openfaas").time(RANGE, || {
            drop(cluster.patch("FunctionIngress", "to-guard", &patch))
        });
        let revocation = Watch::start(cluster, "Ingress", "team")
            .time("DELETED", || cluster.delete("DomainGrant", "team"));
        row(
            &format!("A new guard and a revocation, to their first write, {beside}"),
            &format!("{guard:.2} s and {revocation:.2} s"),
            "1 s",
        );
    }
}

fn wait_until_ready(operator: &Operator, count: usize) {
    until_eq(
        || operator.metric(r#"function_ingresses{reason="Reconciled"}"#),
        Some(count as f64),
    );
}

fn beside_edits(subject: &Subject) {
    let (stage, _operator) = Stage::new(subject, EDITS);
    // No write gets through until every edit has been made, so that all of them are waiting.
    let are_made = Arc::new(AtomicBool::new(false));
    let flag = are_made.clone();
    stage.proxy.rule(move |_| Action::HoldUntil(flag.clone()));
    stage.edit_all();
    stage.add_latency();
    are_made.store(true, Relaxed);
    stage.report("beside 1,000 waiting edits at 100 ms of latency");
}

fn after_a_restart(subject: &Subject) {
    let (stage, operator) = Stage::new(subject, EDITS);
    drop(operator);
    stage.edit_all();
    stage.add_latency();
    let _operator = stage.start();
    stage.report("when the operator has just started with those edits waiting");
}

fn beside_a_namespace_that_hangs(subject: &Subject) {
    let (stage, operator) = Stage::new(subject, 0);
    stage.proxy.rule(|request| {
        let hangs =
            request.method() != Method::GET && request.uri().path().contains("/namespaces/hangs/");
        if hangs {
            Action::Stall
        } else {
            Action::Delay(LATENCY_MS)
        }
    });
    for number in 0..64 {
        stage.cluster.fni(
            &format!("hangs/f{number}"),
            &format!("domain: f{number}.hangs.test, function: f, {TRAEFIK}"),
        );
    }
    until(
        || operator.metric("queue_depth"),
        |depth| *depth > Some(0.0),
    );
    stage.report("beside a namespace of 64 whose writes hang");
}

fn on_a_set(subject: &Subject) {
    const FUNCTIONS: usize = 500;
    let (stage, operator) = Stage::new(subject, 0);
    let cluster = &stage.cluster;
    for number in 0..FUNCTIONS {
        hostile::deploy(cluster, &format!("f{number}"), "all");
    }
    cluster.set(
        "FunctionIngressSet",
        "all",
        &format!("spec: {{template: {{spec: {{domain: '{{function}}.test', {TRAEFIK}}}}}}}"),
    );
    wait_until_ready(&operator, FUNCTIONS + 2);
    stage.add_latency();
    let patch = format!("spec: {{template: {{spec: {{policy: {{allowFrom: [{RANGE}]}}}}}}}}");
    let time = Watch::start(cluster, "Middleware", "openfaas").time(RANGE, || {
        drop(cluster.patch("FunctionIngressSet", "all", &patch))
    });
    row(
        "A new guard on a set of 500, to its first write, at 100 ms of latency",
        &format!("{time:.2} s"),
        "1 s",
    );
}

pub fn measure(subject: &Subject) {
    beside_edits(subject);
    after_a_restart(subject);
    beside_a_namespace_that_hangs(subject);
    on_a_set(subject);
}
