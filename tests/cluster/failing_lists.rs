//! A list or a write that keeps failing is named with its true cause, and holds up only what needs it.

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

/// Answers 429 to each list or watch whose path ends so, and lets everything else through.
fn throttle_lists(proxy: &Proxy, end: &'static str) {
    proxy.rule(move |request| {
        if request.method() == "GET" && request.uri().path().ends_with(end) {
            return Action::Throttle(1);
        }
        Action::Forward(0)
    });
}

#[track_caller]
fn assert_unready(operator: &Operator, words: &str) {
    let readyz = || {
        let answer = get(operator.port, "localhost", "/readyz");
        (answer.status, answer.body)
    };
    until(readyz, |(status, body)| {
        *status == 503 && body.contains(words)
    });
}

#[test]
fn what_is_already_listed_is_served_while_a_required_list_is_throttled() {
    let cluster = Cluster::start("1.34");
    cluster.namespace("other");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let flags = [&proxy.master(), "--namespace=openfaas,other"];
    let operator = cluster.operator(&flags);
    cluster.fni("other/holder", "domain: shared.test, function: f");
    cluster.ready("other/holder");
    cluster.fni("loser", "domain: shared.test, function: g");
    cluster.reason("loser", "RouteConflict");

    throttle_lists(&proxy, "/ingresses");
    proxy.cut();
    assert_unready(&operator, "ingresses cannot be read in openfaas (HTTP 429)");
    operator.logs("going by the last list: ingresses cannot be read");
    for function in ["first", "second"] {
        cluster.fni("api", &format!("domain: a.test, function: {function}"));
        cluster.ready("api");
        assert_eq!(
            annotation(&cluster.ingress("api"), REWRITE),
            format!("/function/{function}/$1")
        );
    }
    cluster
        .cli("admin", &["doctor", &proxy.master()])
        .says(1, &["problem  ingresses cannot be read (HTTP 429)"]);
    assert!(!operator.process.log().contains("let the operator"));
    proxy.rule(|_| Action::Forward(0));
    drop(operator.ready());

    // One namespace that has never been listed holds up no other, and loses no route to it.
    for (end, name) in [
        ("/other/ingresses", "one"),
        ("/other/functioningresses", "two"),
    ] {
        throttle_lists(&proxy, end);
        let operator = cluster.operator_as(&cluster.file("operator.kubeconfig"), &flags);
        assert_unready(&operator, "cannot be read in other");
        cluster.fni(name, &format!("domain: {name}.test, function: f"));
        cluster.ready(name);
        cluster.settled_writes();
        assert_eq!(cluster.ingress("loser"), Value::Null);
        cluster.ready("other/holder");
    }
}

#[test]
fn a_lost_connection_is_not_taken_for_a_missing_right() {
    let cluster = hostile::cluster_for_sets();
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    proxy.rule(|request| match request.uri().path() {
        path if path.ends_with("/functioningresssets/lost/status") => Action::LoseAnswer,
        path if path.ends_with("/functioningresssets/refused/status") => Action::Refuse(403),
        path if path.ends_with("/events") => Action::Refuse(422),
        path if path.ends_with("/middlewares") => Action::Refuse(500),
        _ => Action::Forward(0),
    });
    let operator = cluster.operator(&[&proxy.master(), "--function-namespaces=openfaas-fn"]);
    for name in ["lost", "refused"] {
        cluster.create("FunctionIngressSet", name, hostile::small_set("none"));
    }
    cluster.fni("api", "domain: a.test, function: f");

    for (words, is_a_right) in [
        ("FunctionIngressSet openfaas/lost:", false),
        ("FunctionIngressSet openfaas/refused:", true),
        ("going without Events", false),
        ("middlewares cannot be read", false),
    ] {
        operator.logs(words);
        let log = operator.process.log();
        let line = log.lines().find(|line| line.contains(words)).unwrap();
        assert_eq!(line.contains("let the operator"), is_a_right, "{line}");
    }

    // The operator can do without an optional kind, and says so.
    let readyz = get(operator.port, "localhost", "/readyz");
    assert!(
        readyz.status == 200 && readyz.body.contains("middlewares cannot be read"),
        "{}",
        readyz.body
    );
    cluster
        .cli("admin", &["doctor", &proxy.master()])
        .says(1, &["problem  middlewares cannot be read"]);
}

#[test]
fn a_standby_whose_list_is_stale_does_not_undo_what_the_leader_served() {
    let cluster = Cluster::start("1.34");
    let mut leader = cluster.operator(&["--leader-elect"]);
    cluster.fni(
        "api",
        "domain: a.test, function: f, policy: {allowFrom: [10.0.0.0/7]}",
    );
    cluster.ready("api");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let standby = cluster.operator(&["--leader-elect", &proxy.master()]);
    throttle_lists(&proxy, "/functioningresses");
    proxy.cut();
    standby.logs("going by the last list: functioningresses");

    cluster.fni(
        "api",
        "domain: a.test, function: f, policy: {allowFrom: [10.0.0.0/8]}",
    );
    cluster.ready("api");
    let guarded = cluster.ingress("api");
    leader.process.terminate();
    until(
        || standby.metric("reconciles_total{result=\"success\"}"),
        |passes| *passes > Some(0.0),
    );
    assert_eq!(cluster.ingress("api"), guarded);
}
