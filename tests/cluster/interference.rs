//! An API server that loses its history or throttles one kind, and a controller that undoes the operator's work.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::harness::proxy::{Action, Proxy, is_watch};
use crate::harness::*;

#[test]
fn an_etcd_that_is_restored_behind_a_patient_load_balancer_is_listed_again() {
    let mut cluster = Cluster::start("1.34");
    cluster.backend("gateway");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.fni("api", "domain: a.test, function: old");
    let backup = cluster.back_up();
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let operator = cluster.operator(&[&proxy.master()]);
    for number in 0..50 {
        cluster.fni("api", &format!("domain: a.test, function: f{number}"));
        cluster.ready("api");
    }

    // The operator meets no error: its watches end cleanly, and its next calls wait until the server is back.
    let is_back = Arc::new(AtomicBool::new(false));
    let flag = is_back.clone();
    proxy.rule(move |_| Action::HoldUntil(flag.clone()));
    proxy.end();
    cluster.restore(&backup);
    is_back.store(true, Relaxed);

    cluster.fni("later", "domain: b.test, function: later");
    let nginx = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    until_eq(
        || ["a.test", "b.test"].map(|host| nginx.get(host, "/")),
        ["gateway got /function/old/", "gateway got /function/later/"],
    );
    assert!(
        !operator
            .process
            .log()
            .contains("the API server is answering"),
        "it was noticed by a failed probe"
    );
}

#[test]
fn a_kind_that_is_throttled_holds_up_only_what_needs_it() {
    let cluster = Cluster::start("1.34");
    ["traefik", "cert-manager"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&proxy.master()]);
    let throttled = Arc::new(parking_lot::Mutex::new(Vec::new()));
    let seen = throttled.clone();
    proxy.rule(move |request| {
        let kind = request.uri().path().rsplit('/').next().unwrap();
        if (kind == "services" && is_watch(request))
            || kind == "certificates"
            || (kind == "middlewares" && request.method() == "POST")
        {
            seen.lock().push((kind.to_owned(), is_watch(request)));
            return Action::Throttle(60);
        }
        Action::Forward(0)
    });
    proxy.cut();
    cluster.fni("waits", "domain: a.test, function: f, ingressType: traefik");
    cluster.fni("goes-on", "domain: b.test, function: f");
    cluster.ready("goes-on");
    cluster.problem("waits", "WriteFailed", "has asked the operator to wait");
    // Each would have been tried again, had the operator sat its minute out. A watch and a list wait
    // apart, and the cut can meet either, so a kind may be asked for once in each way.
    let refused_kinds = || {
        let calls = throttled.lock();
        calls.iter().map(|(kind, _)| kind.clone()).collect()
    };
    until_eq::<BTreeSet<String>, _>(
        refused_kinds,
        BTreeSet::from(["certificates", "middlewares", "services"].map(String::from)),
    );
    let calls = throttled.lock().clone();
    assert_eq!(BTreeSet::from_iter(&calls).len(), calls.len(), "{calls:?}");
}

#[test]
fn a_writer_that_keeps_undoing_a_field_is_answered_ever_more_slowly_and_named() {
    let cluster = Cluster::start("1.34");
    let _operator = cluster.operator(&[]);
    cluster.fni("api", "domain: a.test, function: f");
    cluster.ready("api");
    let is_ours = || annotation(&cluster.ingress("api"), REWRITE) == "/function/f/$1";
    let undo = json!({"metadata": {"annotations": {REWRITE: "/"}}});
    for _ in 0..10 {
        cluster
            .call(
                "PATCH",
                &format!("{}?fieldManager=rival", cluster.path("Ingress", "api")),
                &undo,
            )
            .unwrap();
        until_eq(is_ours, true);
    }
    cluster.problem(
        "api",
        "WriteFailed",
        &format!("rival keeps changing metadata.annotations.{REWRITE} of Ingress openfaas/api"),
    );
    let log = std::fs::read_to_string(cluster.audit_log()).unwrap();
    let patches = log
        .lines()
        .map(yaml)
        .filter(|event| event["verb"] == "patch" && event["objectRef"]["resource"] == "ingresses");
    let times: Vec<k8s_openapi::jiff::Timestamp> = patches
        .map(|event| text(&event["stageTimestamp"]).parse().unwrap())
        .collect();
    // The last four waits are at least 150, 300, 600 and 1,200 ms.
    assert!(
        times.len() == 10 && times[9].duration_since(times[5]).as_secs() >= 2,
        "{times:?}"
    );

    cluster.ready("api");
    until_eq(
        || cluster.events("api"),
        [
            "Normal Reconciled",
            "Warning WriteFailed",
            "Normal Reconciled",
        ],
    );
}

#[test]
fn a_change_that_a_webhook_undoes_on_its_way_in_is_not_called_ready() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&proxy.master()]);
    cluster.fni("api", "domain: a.test, function: old");
    cluster.ready("api");
    proxy.rule(|request| {
        match request.method() == "PATCH" && request.uri().path().ends_with("/ingresses/api") {
            true => Action::ChangeNothing,
            false => Action::Forward(0),
        }
    });
    cluster.fni("api", "domain: a.test, function: new");
    cluster.problem(
        "api",
        "WriteFailed",
        &format!("the change to metadata.annotations.{REWRITE}, but did not store it"),
    );
    proxy.rule(|_| Action::Forward(0));
    cluster.ready("api");
    assert_eq!(
        annotation(&cluster.ingress("api"), REWRITE),
        "/function/new/$1"
    );
}
