//! What bounds a set: its team's grants, and the number of routes in a namespace.

use serde_json::{Value, json};

use super::helpers::{
    HOST, apply_set, assert_summary, function_ingress_names, published, set_status,
};
use crate::api::Kind;
use crate::pipeline::in_memory;
use crate::tests::fake_cluster::key;
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

#[test]
fn a_teams_set_keeps_to_its_grants() {
    let mut fake = published();
    fake.deploy_function("pay/charge", "{}");
    apply_set(
        &mut fake,
        "pay/all",
        "",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_eq!(
        fake.request_nginx("pay.test", "/charge"),
        "/function/charge.pay/"
    );

    // The template moves to hosts that are not granted.
    apply_set(&mut fake, "pay/all", "", &format!("spec: {{{HOST}}}"));
    assert_summary(
        &mut fake,
        "pay/all",
        "0/1 NotAllowed",
        "Served meanwhile: pay.test/charge",
    );

    // Another namespace's functions are published only once they are granted.
    apply_set(
        &mut fake,
        "pay/theirs",
        "namespace: openfaas-fn",
        "spec: {domain: pay.test, path: '/{function}'}",
    );
    assert_summary(
        &mut fake,
        "pay/theirs",
        "0/0 NotAllowed",
        "functionNamespaces: [openfaas-fn]",
    );
    fake.grant(
        "more",
        "namespaces: [pay], domains: [], functionNamespaces: [openfaas-fn]",
    );
    assert_summary(&mut fake, "pay/theirs", "2/2 Reconciled", "");
}

/// A set that gives each function 1,616 routes: 101 paths on 16 hosts.
fn large_set(timeout: &str) -> Value {
    let aliases = Vec::from_iter((0..15).map(|n| format!("{{function}}.a{n}.test")));
    let routes =
        Vec::from_iter((0..100).map(|n| json!({"path": format!("/{n}"), "function": "f"})));
    let spec = json!({"domain": "{function}.test", "aliases": aliases, "routes": routes, "timeout": timeout});
    json!({"spec": {"template": {"spec": spec}}})
}

#[test]
fn the_sets_of_a_namespace_stop_growing_at_their_limit() {
    let mut fake = platform(ENVOY);
    // Only 24 of these functions fit. Only tasks are run, as the passes would take long.
    for number in 10..40 {
        fake.deploy_function(&format!("openfaas-fn/f{number}"), "{}");
    }
    fake.insert(Kind::FunctionIngressSet, "large", large_set("1s"));
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(function_ingress_names(&fake).len(), 24);
    let message = set_status(&mut fake, "large")["conditions"][0]["message"].to_string();
    assert!(
        message.contains("f34 is not: the sets of one namespace can have 40000 routes"),
        "{message}"
    );

    // Those that exist still follow an edit, and a function that goes makes room for another.
    fake.insert(Kind::FunctionIngressSet, "large", large_set("2s"));
    fake.cluster.remove(Kind::Service, &key("openfaas-fn/f10"));
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(
        function_ingress_names(&fake),
        Vec::from_iter((11..35).map(|number| format!("large-f{number}")))
    );
    assert_eq!(
        fake.get(Kind::FunctionIngress, "large-f11")["spec"]["timeout"],
        "2s"
    );

    // An edit that does not fit leaves none of them without the guard that it adds.
    let mut guarded = large_set("2s");
    guarded["spec"]["template"]["spec"]["policy"] = json!({"allowFrom": ["10.0.0.0/8"]});
    guarded["spec"]["template"]["metadata"] = json!({"annotations": {"note": "x".repeat(500)}});
    fake.insert(Kind::FunctionIngressSet, "large", guarded);
    in_memory::run_tasks(&mut fake.cluster, &fake.settings);
    assert_eq!(function_ingress_names(&fake).len(), 16);
    for name in function_ingress_names(&fake) {
        assert!(
            fake.get(Kind::FunctionIngress, &name)["spec"]["policy"].is_object(),
            "{name}"
        );
    }
}
