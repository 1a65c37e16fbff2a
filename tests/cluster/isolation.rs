//! Nothing that one namespace stores, and no bug in one pass, stops the operator for the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::harness::hostile::*;
use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;
use crate::teams::TEAMS;

const MIDDLEWARES: &str = "traefik.ingress.kubernetes.io/router.middlewares";
const GUARD: &str = "policy: {allowFrom: [10.0.0.0/8]}";

/// Waits until a FunctionIngress whose spec cannot be parsed is `InvalidSpec`, with these words.
#[track_caller]
fn assert_invalid(cluster: &Cluster, name: &str, words: &str) {
    #[derive(serde::Deserialize)]
    struct WithoutSpec {
        status: Value,
    }
    let ready = || {
        let answer =
            cluster.call_for_text("GET", &cluster.path("FunctionIngress", name), &Value::Null);
        let object: WithoutSpec = serde_json::from_str(&answer.unwrap()).unwrap();
        object.status["conditions"][0].clone()
    };
    until(ready, |ready| {
        ready["reason"] == "InvalidSpec" && text(&ready["message"]).contains(words)
    });
}

#[track_caller]
fn patch_unparsed(cluster: &Cluster, kind: &str, name: &str, patch: &Value) {
    cluster
        .call_for_text("PATCH", &cluster.path(kind, name), patch)
        .unwrap();
}

#[track_caller]
fn assert_within_memory_limit(operator: &Operator) {
    assert!(
        operator.peak_mib() < memory_limit(),
        "it took {} MiB",
        operator.peak_mib()
    );
}

fn cluster_with_traefik() -> Cluster {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    crate::teams::set_up(&cluster);
    cluster
}

#[test]
fn a_function_ingress_that_cannot_be_read_is_invalid_and_the_others_go_on() {
    let cluster = cluster_with_traefik();
    cluster.set("Namespace", "stranger", "{}");
    // One is met in a list, and the others on a watch.
    cluster.create(
        "FunctionIngress",
        "stranger/listed",
        with_policy(json!({"x": nested()})),
    );
    let operator = cluster.operator(&["-A", TEAMS]);
    cluster.create(
        "FunctionIngress",
        "stranger/deep",
        with_policy(json!({"x": nested()})),
    );
    let reserved = json!({"$serde_json::private::RawValue": "x"});
    cluster.create(
        "FunctionIngress",
        "stranger/reserved",
        with_policy(reserved),
    );
    let set =
        json!({"spec": {"functions": {"x": nested()}, "template": {"spec": {"domain": "a.test"}}}});
    cluster.create("FunctionIngressSet", "stranger/set", set);
    cluster.fni("good", "domain: good.test, function: f");

    cluster.ready("good");
    for name in ["stranger/listed", "stranger/deep"] {
        assert_invalid(
            &cluster,
            name,
            "spec.policy.x: it is nested more than 64 deep",
        );
    }
    assert_invalid(
        &cluster,
        "stranger/reserved",
        "$serde_json::private::RawValue",
    );
    operator.logs(r#"function_ingress="reserved""#);
    operator.logs("FunctionIngressSet stranger/set: spec.functions.x: it is nested");

    cluster
        .cli("admin", &["routes", "-A", TEAMS])
        .says(0, &["good.test"]);
    let named = [
        "stranger/deep: InvalidSpec: spec.policy.x",
        "FunctionIngressSet stranger/set: InvalidSpec",
    ];
    cluster
        .cli("admin", &["doctor", "-A", TEAMS])
        .says(1, &named);
    let migrated = cluster.cli("admin", &["migrate", "-A", TEAMS]);
    migrated.says(
        1,
        &["good.test", "FunctionIngress stranger/deep cannot be read"],
    );
    assert!(
        !migrated.stdout.contains("name: deep"),
        "only its outline is known"
    );

    // A served route stays through such an edit, unless the edit also asks for a guard.
    let open = cluster.ingress("good");
    patch_unparsed(
        &cluster,
        "FunctionIngress",
        "good",
        &json!({"spec": {"policy": {"a": nested()}}}),
    );
    assert_invalid(&cluster, "good", "Served meanwhile: good.test/");
    assert_eq!(cluster.ingress("good"), open);
    patch_unparsed(
        &cluster,
        "FunctionIngress",
        "good",
        &yaml(&format!("spec: {{{GUARD}}}")),
    );
    until_eq(|| cluster.ingress("good"), Value::Null);
    patch_unparsed(
        &cluster,
        "FunctionIngress",
        "good",
        &json!({"spec": {"policy": {"a": null}}}),
    );
    cluster.ready("good");
    cluster.assert_quiet_restart(operator, &["-A", TEAMS]);
}

#[test]
fn a_middleware_that_cannot_be_read_affects_only_the_routes_that_list_it() {
    let cluster = cluster_with_traefik();
    cluster.create("Middleware", "theirs", with_plugin(nested()));
    let operator = cluster.operator(&[]);
    operator.logs("Middleware openfaas/theirs cannot be read (spec.plugin.x: it is nested");

    let on_traefik = "function: f, ingressType: traefik";
    cluster.fni("apart", &format!("domain: apart.test, {on_traefik}"));
    cluster.ready("apart");
    cluster.fni(
        "apart",
        &format!("domain: apart.test, {on_traefik}, {GUARD}"),
    );
    let status = cluster.ready("apart");

    // It is unknown, and not missing.
    let list = format!("{MIDDLEWARES}: openfaas-theirs@kubernetescrd");
    cluster.annotated(
        "lists-it",
        &list,
        &format!("domain: lists.test, {on_traefik}"),
    );
    cluster.ready("lists-it");
    until(
        || cluster.events("lists-it"),
        |events| events.contains(&"Warning CheckSpec".into()),
    );
    cluster
        .cli("admin", &["explain", "http://lists.test/"])
        .says(0, &["may guard the route or change the path"]);
    let doctor = cluster.cli("admin", &["doctor"]);
    assert!(
        doctor
            .stdout
            .contains("Middleware openfaas/theirs cannot be read"),
        "{doctor:?}"
    );

    // On one of ours, the same is a change by hand, and is undone.
    let ours = items(&status["resources"])
        .iter()
        .find(|resource| resource["kind"] == "Middleware");
    let name = text(&ours.unwrap()["name"]);
    let before = cluster.get("Middleware", name)["spec"].clone();
    patch_unparsed(&cluster, "Middleware", name, &with_plugin(nested()));
    assert_eq!(cluster.get("Middleware", name)["spec"], before);
    cluster.ready("apart");
}

#[test]
fn objects_that_would_expand_a_hundredfold_stay_within_the_charts_memory() {
    let cluster = cluster_with_traefik();
    cluster.create(
        "FunctionIngress",
        "listed",
        with_policy(json!({"x": tiny_maps(1_400_000)})),
    );
    cluster.create("Middleware", "listed", with_plugin(tiny_maps(1_000_000)));
    let operator = cluster.operator(&[]);
    cluster.create(
        "FunctionIngress",
        "watched",
        with_policy(json!({"x": tiny_maps(1_400_000)})),
    );
    // Each of these is just inside the limits, and so is read.
    for number in 0..20 {
        cluster.create(
            "FunctionIngress",
            &format!("inside-{number}"),
            with_policy(json!({"x": tiny_maps(69_000)})),
        );
    }

    for name in ["listed", "watched"] {
        assert_invalid(
            &cluster,
            name,
            "spec.policy.x: it has more than 10000 maps and lists",
        );
    }
    assert_invalid(&cluster, "inside-19", "spec.policy");
    cluster.fni(
        "good",
        "domain: good.test, function: f, ingressType: traefik",
    );
    cluster.ready("good");
    assert_within_memory_limit(&operator);
}

#[test]
fn sets_cost_memory_only_for_matches_and_few_large_plans_are_in_flight() {
    let cluster = cluster_for_sets();
    for number in 0..2000 {
        deploy(
            &cluster,
            &format!("f{number}"),
            if number < 16 { "large" } else { "plain" },
        );
    }
    for number in 0..200 {
        cluster.create(
            "FunctionIngressSet",
            &format!("none-{number}"),
            small_set("none"),
        );
    }
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let operator = cluster.operator(&[&proxy.master(), "--function-namespaces=openfaas-fn"]);
    let is_ready = |set: &Value| set["status"]["conditions"][0]["status"] == "True";
    until_eq(
        || {
            cluster
                .list("FunctionIngressSet")
                .iter()
                .filter(|set| is_ready(set))
                .count()
        },
        200,
    );
    assert_within_memory_limit(&operator);

    // A large plan begins with a Middleware, so each that starts stays in flight.
    let in_flight = Arc::new(AtomicUsize::new(0));
    let count = in_flight.clone();
    proxy.rule(move |request| {
        if request.method() == "POST" && request.uri().path().ends_with("/middlewares") {
            count.fetch_add(1, Relaxed);
            return Action::Stall;
        }
        Action::Forward(0)
    });
    for number in 0..16 {
        let mut spec = large_set("large")["spec"]["template"]["spec"].to_string();
        spec = spec.replace("{function}", &format!("f{number}"));
        cluster.fni(
            &format!("large-{number}"),
            spec.trim_start_matches('{').trim_end_matches('}'),
        );
    }
    // It is the youngest, so the others have had their chance by the time that it is served.
    cluster.fni("small", "domain: small.test, function: f");
    cluster.ready("small");
    assert_eq!(in_flight.load(Relaxed), 2);
    assert_within_memory_limit(&operator);
}

#[test]
fn a_pass_that_panics_fails_alone() {
    let cluster = Cluster::start("1.34");
    let operator = cluster.operator(&[]);
    cluster.fni("planning", "domain: planning.test, function: f");
    cluster.ready("planning");
    drop(operator);

    let mut operator = cluster
        .operator(&["FAILPOINTS=plan/openfaas/planning=panic;apply/openfaas/writing=2*panic"]);
    cluster.fni("writing", "domain: writing.test, function: f");
    cluster.fni("good", "domain: good.test, function: f");
    cluster.ready("good");
    cluster.problem("planning", "Unsupported", "the operator has a bug");
    cluster.problem(
        "planning",
        "Unsupported",
        "Served meanwhile: planning.test/",
    );
    operator.logs(r#"function_ingress="planning"}: the operator has a bug, and panicked"#);
    // It is tried again like any other failure.
    cluster.ready("writing");
    assert!(operator.metric("reconciles_total{result=\"error\"}") >= Some(3.0));

    // A route that asks for a guard is not left open for want of a plan.
    cluster.fni(
        "planning",
        &format!("domain: planning.test, function: f, {GUARD}"),
    );
    until_eq(|| cluster.ingress("planning"), Value::Null);
    assert!(operator.process.is_running());
}

#[test]
fn a_plan_that_never_ends_blocks_neither_the_endpoints_nor_the_lease_nor_sigterm() {
    let cluster = Cluster::start("1.34");
    // The first pass fails, which gives it a status. The next never ends.
    let mut operator = cluster.operator(&[
        "--leader-elect",
        "FAILPOINTS=plan/openfaas/endless=1*panic->pause",
    ]);
    cluster.fni("endless", "domain: endless.test, function: f");
    operator.logs("panicked");
    cluster.reason("endless", "Unsupported");
    cluster.fni("endless", "domain: endless.test, function: g");

    operator.logs("planning openfaas/endless has taken");
    let renewed = || cluster.get("Lease", "ingress-operator")["spec"]["renewTime"].clone();
    let last = renewed();
    until(renewed, |now| *now != last);
    assert_eq!(
        cluster.get("FunctionIngress", "endless")["status"]["observedGeneration"],
        1,
        "the plan has ended"
    );
    assert_eq!(
        [operator.status("/healthz"), operator.status("/readyz")],
        [200, 200]
    );
    assert!(operator.is_leader());
    assert!(operator.process.terminate().success());
    assert_eq!(
        cluster.get("Lease", "ingress-operator")["spec"]["holderIdentity"],
        Value::Null
    );
}
