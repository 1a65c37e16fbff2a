//! Ready is true, what is fine is not refused, and what is served stays served.

use serde_json::{Value, json};

use super::gateway_api::{ENVOY, answer, spec, with_gateway};
use super::sim::{Sim, annotations, key, yaml};
use crate::api::json::{items, text};
use crate::api::{Kind, Spec, Status};
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
const REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";

#[test]
fn a_class_that_no_ingress_class_has_is_ready_only_once_it_has_an_address() {
    let mut sim = Sim::new();
    sim.apply("api", "{domain: a.b, function: f}");
    sim.apply(
        "skipper",
        "{domain: a.b, function: f, ingressType: skipper}",
    );
    sim.assert_ready("api");
    sim.put(
        Kind::IngressClass,
        "/traefik",
        yaml("spec: {controller: traefik.io/ingress-controller}"),
    );
    sim.assert_outcome(
        "api",
        Reason::NotAccepted,
        "one of: traefik. Written, and perhaps not served, meanwhile: a.b/",
    );
    sim.assert_ready("skipper");
    let status =
        serde_json::from_value(yaml("loadBalancer: {ingress: [{ip: 192.0.2.1}]}")).unwrap();
    sim.edit(Kind::Ingress, "api", |ingress| {
        ingress.status = Status::Reported(status)
    });
    sim.assert_ready("api");
}

#[test]
fn a_route_that_is_served_does_not_move_to_a_class_that_nothing_is_known_to_serve() {
    let mut sim = Sim::with_controller("k8s.io/ingress-nginx");
    sim.apply("api", "{domain: a.b, function: f}");
    let served = sim.ingress("api");
    sim.apply("api", "{domain: a.b, function: f, ingressType: traefik}");
    sim.assert_outcome(
        "api",
        Reason::NotAccepted,
        "one of: nginx. Served meanwhile: a.b/ on class nginx",
    );
    assert_eq!(sim.ingress("api"), served);
    sim.put(
        Kind::IngressClass,
        "/traefik",
        yaml("spec: {controller: traefik.io/ingress-controller}"),
    );
    assert_eq!(sim.request_traefik("a.b", "/x"), "/function/f/x");
}

#[test]
fn a_middleware_is_missing_only_where_it_could_be_seen() {
    for (name, reason) in [
        ("openfaas-basic-auth@kubernetescrd", Reason::BackendNotFound),
        ("openfaas-chain@kubernetescrd", Reason::BackendNotFound),
        ("x.y", Reason::BackendNotFound),
        ("openfaas-x-y@kubernetescrd", Reason::Reconciled),
        ("openfaas-fn-login@kubernetescrd", Reason::Reconciled),
        ("kube-system-login@kubernetescrd", Reason::Reconciled),
        ("login@file", Reason::Reconciled),
    ] {
        let mut sim = Sim::new();
        sim.cluster.set_namespaces(crate::cluster::Namespaces {
            watched: Some(vec!["openfaas".into()]),
            ..Default::default()
        });
        sim.put(
            MIDDLEWARE,
            "chain",
            yaml("spec: {chain: {middlewares: [{name: gone}]}}"),
        );
        sim.annotated(
            "api",
            &format!("{LIST}: {name}"),
            "{domain: a.b, function: f, ingressType: traefik}",
        );
        sim.put(MIDDLEWARE, "x.y", yaml("spec: {compress: {}}"));
        assert_eq!(
            (sim.outcome("api").reason, sim.all(Kind::Ingress).len()),
            (reason, 1),
            "{name}"
        );
    }
}

#[test]
fn a_class_annotation_that_nothing_knows_goes_by_the_ingress_type_or_by_the_adopted_rewrite() {
    let public = "kubernetes.io/ingress.class: public";
    let mut sim = Sim::new();
    sim.annotated("api", public, "{domain: a.b, function: f}");
    sim.assert_outcome("api", Reason::Unsupported, "no rewrite is known");
    sim.annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: nginx}",
    );
    assert_eq!(
        annotations(&sim.ingress("api")),
        yaml(&format!("{public}\n{REWRITE}: /function/f/$1"))
    );
    sim.annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: traefik}",
    );
    assert_eq!(
        (
            sim.all(MIDDLEWARE).len(),
            annotations(&sim.ingress("api")).get(REWRITE)
        ),
        (1, None)
    );

    sim.put(
        Kind::IngressClass,
        "/public",
        yaml("spec: {controller: k8s.io/internal-ingress-nginx}"),
    );
    sim.cluster.remove(Kind::IngressClass, &key("/public"));
    sim.settle();
    assert_eq!(
        annotations(&sim.ingress("api"))[REWRITE],
        "/function/f/$1",
        "an IngressClass's word outlasts it"
    );

    let copy = json!({"metadata": {"name": "old", "annotations": yaml(public)}, "spec": {"domain": "c.d", "function": "f"}});
    let notes = json!({"com.openfaas.spec": copy.to_string(), "kubernetes.io/ingress.class": "public", REWRITE: "/function/f/$1"});
    sim.insert(
        Kind::Ingress,
        "old",
        json!({"metadata": {"annotations": notes}, "spec": {"rules": [{"host": "c.d"}]}}),
    );
    sim.annotated("old", public, "{domain: c.d, function: g}");
    assert_eq!(annotations(&sim.ingress("old"))[REWRITE], "/function/g/$1");
}

#[test]
fn an_older_crd_that_hides_fields_changes_nothing_that_was_written_from_them() {
    for fields in [
        "routes: [{path: /b, function: b}]",
        "aliases: [c.d]",
        "async: true",
        "pathType: Exact",
        "timeout: 2m",
        "parentRefs: [{name: edge, namespace: infra}]",
    ] {
        for is_noticed_first in [false, true] {
            let mut sim = with_gateway(ENVOY, "{}");
            let show = |sim: &mut Sim, generation: i64, fields: &str| {
                let spec = yaml(&format!("{{domain: a.b, function: f, path: /a, {fields}}}"));
                sim.put(
                    Kind::FunctionIngress,
                    "api",
                    json!({"metadata": {"generation": generation}, "spec": spec}),
                );
                answer(sim, "True");
                [Kind::Ingress, Kind::HttpRoute].map(|kind| sim.all(kind))
            };
            let set_status = |sim: &mut Sim, has_status| {
                sim.cluster.set_capabilities(crate::api::Capabilities {
                    has_status,
                    ..sim.cluster.capabilities().clone()
                });
            };
            let whole = show(&mut sim, 1, fields);
            set_status(&mut sim, !is_noticed_first);
            assert_eq!(show(&mut sim, 1, ""), whole, "{fields}");
            sim.assert_outcome("api", Reason::Unsupported, "older");
            set_status(&mut sim, true);
            assert_eq!(
                show(&mut sim, 1, ""),
                whole,
                "until the fields are seen again"
            );
            assert_eq!(show(&mut sim, 1, fields), whole);
            sim.assert_ready("api");
            assert_ne!(
                show(&mut sim, 2, ""),
                whole,
                "an edit still takes them away"
            );
        }
    }
}

#[test]
fn objects_that_are_restored_before_their_function_ingress_keep_its_path() {
    for (kind, spec) in [
        (Kind::Ingress, "{domain: a.b, function: f}".into()),
        (Kind::HttpRoute, spec("")),
    ] {
        let mut backed_up = with_gateway(ENVOY, "{}");
        backed_up.apply("winner", &spec);
        let mut object = backed_up.get(kind, "winner");
        object["metadata"]["ownerReferences"].take();

        let mut sim = with_gateway(ENVOY, "{}");
        sim.put(kind, "winner", object);
        sim.apply("loser", &spec);
        sim.assert_outcome(
            "loser",
            Reason::RouteConflict,
            "only its objects exist, as after a restore",
        );
        sim.apply("winner", &spec);
        answer(&mut sim, "True");
        sim.assert_ready("winner");
        sim.assert_outcome(
            "loser",
            Reason::RouteConflict,
            "openfaas/winner already has",
        );
    }
}

#[test]
fn an_edit_that_a_gateway_can_be_seen_to_refuse_is_not_written() {
    let listeners = "listeners: [
        {name: http, protocol: HTTP, port: 80, hostname: '*.b', allowedRoutes: {namespaces: {from: All}}},
        {name: own, protocol: HTTP, port: 80, hostname: own.b, allowedRoutes: {namespaces: {from: Same}}},
        {name: grpc, protocol: HTTP, port: 81, hostname: a.b, allowedRoutes: {kinds: [{kind: GRPCRoute}]}},
        {name: web, protocol: HTTP, port: 82, hostname: a.b, allowedRoutes: {namespaces: {
            from: Selector, selector: {matchLabels: {kubernetes.io/metadata.name: web}}}}},
        {name: https, protocol: HTTPS, port: 443, hostname: a.b, allowedRoutes: {namespaces: {from: Same}}}]";
    let on = |fields: &str, section: &str| {
        format!(
            "{{function: f, {fields}, parentRefs: [{{name: edge, namespace: infra, {section}}}]}}"
        )
    };
    for (edit, words) in [
        (
            on("domain: c.d", ""),
            "refuses c.d: NoMatchingListenerHostname",
        ),
        (
            on("domain: a.b, aliases: [c.d]", ""),
            "refuses c.d: NoMatchingListenerHostname",
        ),
        (
            on("domain: own.b", "sectionName: own"),
            "NotAllowedByListeners: its listener own",
        ),
        (
            on("domain: a.b", "sectionName: web"),
            "NotAllowedByListeners: its listener web",
        ),
        (
            on("domain: a.b", "sectionName: grpc"),
            "NotAllowedByListeners: its listener grpc",
        ),
        (
            on("domain: a.b, tls: {enabled: true}", ""),
            "NotAllowedByListeners: its listener https",
        ),
        (
            on("domain: own.b", ""),
            "gives own.b to its listener own, which the route is not on",
        ),
    ] {
        let mut sim = with_gateway(ENVOY, listeners);
        sim.apply("api", &spec(""));
        answer(&mut sim, "True");
        sim.assert_ready("api");
        let before = sim.all(Kind::HttpRoute);
        sim.apply("api", &edit);
        sim.assert_outcome("api", Reason::NotAccepted, words);
        assert_eq!(sim.all(Kind::HttpRoute), before, "{edit}");
    }
}

#[test]
fn each_host_may_have_a_listener_of_its_own() {
    let listener = |name| format!("{{name: {name}, protocol: HTTP, port: 80, hostname: {name}.b}}");
    let mut sim = with_gateway(
        ENVOY,
        &format!("listeners: [{}, {}]", listener("a"), listener("c")),
    );
    let parents = ["a", "c"]
        .map(|name| format!("{{name: edge, namespace: infra, sectionName: {name}}}"))
        .join(", ");
    sim.apply(
        "api",
        &format!("{{domain: a.b, aliases: [c.b], function: f, parentRefs: [{parents}]}}"),
    );
    answer(&mut sim, "True");
    sim.assert_ready("api");
}

#[test]
fn a_host_that_does_not_fit_in_the_listener_set_gets_another_and_pushes_nobody_out() {
    let mut sim = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    let join = |sim: &mut Sim, name: &str, hosts: &[String]| {
        let parents = json!([{"name": "edge", "namespace": "infra"}]);
        let tls = json!({"enabled": true, "secretName": "shared"});
        let spec = json!({"domain": hosts[0], "aliases": hosts[1..], "function": "f", "tls": tls, "parentRefs": parents});
        sim.put(Kind::FunctionIngress, name, json!({"spec": spec}));
        answer(sim, "True");
    };
    let hosts = |set: &Value| {
        Vec::from_iter(
            items(&set["spec"]["listeners"])
                .iter()
                .map(|it| text(&it["hostname"]).to_owned()),
        )
    };
    for name in ["m", "n", "o", "p"] {
        join(
            &mut sim,
            name,
            &Vec::from_iter((0..16).map(|n| format!("{name}{n}.b"))),
        );
    }
    let full = sim.all(Kind::ListenerSet).remove(0);
    join(&mut sim, "a", &["a.b".into()]);
    let sets = sim.all(Kind::ListenerSet);
    assert_eq!((&sets[0], hosts(&sets[1])), (&full, vec!["a.b".to_owned()]));
    assert_eq!(
        sim.get(Kind::HttpRoute, "a")["spec"]["parentRefs"][1]["name"],
        sets[1]["metadata"]["name"]
    );
    ["a", "m", "n", "o", "p"]
        .into_iter()
        .for_each(|name| sim.assert_ready(name));

    sim.delete("m");
    answer(&mut sim, "True");
    assert_eq!(
        Vec::from_iter(
            sim.all(Kind::ListenerSet)
                .iter()
                .map(|set| hosts(set).len())
        ),
        [48, 1],
        "another takes both over"
    );
    ["a", "n", "o", "p"]
        .into_iter()
        .for_each(|name| sim.assert_ready(name));
    sim.delete_and_collect("a");
    assert_eq!(sim.all(Kind::ListenerSet).len(), 1);
}

#[test]
fn a_timeout_that_is_removed_by_hand_comes_back() {
    let mut sim = with_gateway(ENVOY, "{}");
    sim.apply("api", &spec("timeout: 2m"));
    for _ in 0..2 {
        sim.edit(Kind::HttpRoute, "api", |route| {
            let Spec::HttpRoute(spec) = &mut route.spec else {
                panic!()
            };
            (spec.rules[0].timeouts, route.meta.generation) = (None, route.meta.generation + 1);
        });
        assert_eq!(
            sim.get(Kind::HttpRoute, "api")["spec"]["rules"][0]["timeouts"],
            json!({"request": "120s"})
        );
    }
}
