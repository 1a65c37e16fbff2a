//! Several replicas, and what an operator shows of itself.

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

const ELECT: &str = "--leader-elect";

fn serves(cluster: &Cluster, leader: &Operator, name: &str) {
    cluster.fni(name, &format!("domain: {name}.test, function: f"));
    cluster.ready(name);
    leader.logs(&format!("created Ingress openfaas/{name}"));
}

#[test]
fn a_standby_is_ready_writes_nothing_and_takes_over_from_a_leader_that_stops_or_dies() {
    let cluster = Cluster::start("1.34");
    let mut first = cluster.operator(&[ELECT]);
    until_eq(|| first.is_leader(), true);
    let second = cluster.operator(&[ELECT]);
    serves(&cluster, &first, "one");
    assert!(first.is_leader() && !second.is_leader());
    assert!(
        !get(second.port, "localhost", "/metrics")
            .body
            .contains("api_writes_total")
    );

    assert!(first.process.terminate().success());
    first.logs("released the Lease");
    serves(&cluster, &second, "two");
    let third = cluster.operator(&[ELECT]);
    drop(second);
    serves(&cluster, &third, "three");
    assert_eq!(
        cluster.get("Lease", "ingress-operator")["spec"]["leaseTransitions"],
        2
    );
    assert_eq!(cluster.events("one"), ["Normal Reconciled"]);
}

#[test]
fn a_leader_that_cannot_renew_stops_writing_before_another_starts() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let mut cut_off = cluster.operator(&[ELECT, &proxy.master()]);
    until_eq(|| cut_off.is_leader(), true);
    let mut rival = cluster.operator(&[ELECT]);
    // It can still reach everything else, so only its own clock can stop it.
    proxy.rule(|request| {
        if request.uri().path().contains("/leases") {
            Action::Stall
        } else {
            Action::Forward(0)
        }
    });
    let is_taken_over = || {
        let leaders = [rival.is_leader(), cut_off.is_leader()];
        assert_ne!(leaders, [true, true]);
        leaders
    };
    until_eq(is_taken_over, [true, false]);
    serves(&cluster, &rival, "one");
    assert!(
        !get(cut_off.port, "localhost", "/metrics")
            .body
            .contains("api_writes_total")
    );
    assert_eq!(
        [cut_off.status("/healthz"), cut_off.status("/readyz")],
        [200, 503]
    );

    proxy.rule(|_| Action::Stall);
    proxy.cut();
    serves(&cluster, &rival, "two");
    proxy.rule(|_| Action::Forward(0));
    rival.process.terminate();
    serves(&cluster, &cut_off, "three");
    assert!(cut_off.process.is_running());
}

#[test]
fn metrics_count_what_happened_and_logs_are_json_with_a_span_and_no_token() {
    let cluster = Cluster::start("1.34");
    let operator = cluster.operator(&["--log-format", "json"]);
    serves(&cluster, &operator, "good");
    cluster.fni("bad", "domain: 'a b', function: f");
    until_eq(|| cluster.events("bad"), ["Warning InvalidSpec"]);
    for (series, value) in [
        ("function_ingresses{reason=\"Reconciled\"}", 1.0),
        ("function_ingresses{reason=\"InvalidSpec\"}", 1.0),
        (
            "api_writes_total{kind=\"Ingress\",verb=\"create\",result=\"success\"}",
            1.0,
        ),
        ("ingress_api{version=\"v1\"}", 1.0),
        ("ingress_api{version=\"v1beta1\"}", 0.0),
        ("reconciles_total{result=\"error\"}", 0.0),
        ("queue_depth", 0.0),
        ("leader", 1.0),
    ] {
        assert_eq!(operator.metric(series), Some(value), "{series}");
    }
    assert_eq!(
        operator.metric("reconcile_duration_seconds_count"),
        operator.metric("reconciles_total{result=\"success\"}")
    );

    let log = operator.process.log();
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let created = lines
        .iter()
        .find(|line| line["message"] == "created Ingress openfaas/good")
        .unwrap();
    assert_eq!(
        created["span"],
        json!({"name": "reconcile", "namespace": "openfaas", "function_ingress": "good"})
    );
    let passes = operator.metric("reconciles_total{result=\"success\"}");
    cluster.patch("Ingress", "good", "metadata: {labels: {theirs: x}}");
    until(
        || operator.metric("reconciles_total{result=\"success\"}"),
        |now| *now > passes,
    );
    assert_eq!(
        operator.process.log(),
        log,
        "a pass that changes nothing logs nothing"
    );

    drop(operator);
    let talkative = cluster.operator(&["RUST_LOG=trace,kube=trace"]);
    serves(&cluster, &talkative, "more");
    assert!(
        talkative.process.log().contains("TRACE")
            && !talkative.process.log().contains("operator-token")
    );
    cluster.write(
        "broken.kubeconfig",
        "users: [{name: a, user: {token: s3cret}}\nclusters: 7",
    );
    let refusal = cluster.cli("broken", &[]);
    assert!(
        refusal.code == 1 && !refusal.stderr.contains("s3cret"),
        "{refusal:?}"
    );
}

#[test]
fn a_replica_that_cannot_serve_leaves_a_free_lease_to_one_that_can() {
    let cluster = Cluster::start("1.34");
    let mut leader = cluster.operator(&[ELECT]);
    until_eq(|| leader.is_leader(), true);
    let unable = cluster.operator_as(
        &cluster.file("operator.kubeconfig"),
        &[ELECT, "--ingress-api=v1beta1"],
    );
    unable.logs("set it to auto");
    let able = cluster.operator(&[ELECT]);
    leader.process.terminate();
    serves(&cluster, &able, "one");
}
