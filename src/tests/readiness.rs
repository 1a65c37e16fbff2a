//! Ready is true, what is fine is not refused, and what is served stays served.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, yaml};
use super::gateway_api::{ENVOY, answer, spec, with_gateway};
use crate::api::json::{items, text};
use crate::api::{Kind, Spec, Status};
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
const REWRITE: &str = "nginx.ingress.kubernetes.io/rewrite-target";

#[test]
fn a_class_that_no_ingress_class_has_is_ready_only_once_it_has_an_address() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: f}");
    fake.apply(
        "skipper",
        "{domain: a.b, function: f, ingressType: skipper}",
    );
    fake.assert_ready("api");
    fake.put(
        Kind::IngressClass,
        "/traefik",
        yaml("spec: {controller: traefik.io/ingress-controller}"),
    );
    fake.assert_outcome(
        "api",
        Reason::NotAccepted,
        "one of: traefik. Written, and perhaps not served, meanwhile: a.b/",
    );
    fake.assert_ready("skipper");
    let status =
        serde_json::from_value(yaml("loadBalancer: {ingress: [{ip: 192.0.2.1}]}")).unwrap();
    fake.edit(Kind::Ingress, "api", |ingress| {
        ingress.status = Status::Reported(status)
    });
    fake.assert_ready("api");
}

#[test]
fn a_route_that_is_served_does_not_move_to_a_class_that_nothing_is_known_to_serve() {
    let mut fake = FakeCluster::with_controller("k8s.io/ingress-nginx");
    fake.apply("api", "{domain: a.b, function: f}");
    let served = fake.ingress("api");
    fake.apply("api", "{domain: a.b, function: f, ingressType: traefik}");
    fake.assert_outcome(
        "api",
        Reason::NotAccepted,
        "one of: nginx. Served meanwhile: a.b/ on class nginx",
    );
    assert_eq!(fake.ingress("api"), served);
    fake.put(
        Kind::IngressClass,
        "/traefik",
        yaml("spec: {controller: traefik.io/ingress-controller}"),
    );
    assert_eq!(fake.request_traefik("a.b", "/x"), "/function/f/x");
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
        let mut fake = FakeCluster::new();
        fake.cluster.set_namespaces(crate::cluster::Namespaces {
            watched: Some(vec!["openfaas".into()]),
            ..Default::default()
        });
        fake.put(
            MIDDLEWARE,
            "chain",
            yaml("spec: {chain: {middlewares: [{name: gone}]}}"),
        );
        fake.annotated(
            "api",
            &format!("{LIST}: {name}"),
            "{domain: a.b, function: f, ingressType: traefik}",
        );
        fake.put(MIDDLEWARE, "x.y", yaml("spec: {compress: {}}"));
        assert_eq!(
            (fake.outcome("api").reason, fake.all(Kind::Ingress).len()),
            (reason, 1),
            "{name}"
        );
    }
}

#[test]
fn a_class_annotation_that_nothing_knows_goes_by_the_ingress_type_or_by_the_adopted_rewrite() {
    let public = "kubernetes.io/ingress.class: public";
    let mut fake = FakeCluster::new();
    fake.annotated("api", public, "{domain: a.b, function: f}");
    fake.assert_outcome("api", Reason::Unsupported, "no rewrite is known");
    fake.annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: nginx}",
    );
    assert_eq!(
        annotations(&fake.ingress("api")),
        yaml(&format!("{public}\n{REWRITE}: /function/f/$1"))
    );
    fake.annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: traefik}",
    );
    assert_eq!(
        (
            fake.all(MIDDLEWARE).len(),
            annotations(&fake.ingress("api")).get(REWRITE)
        ),
        (1, None)
    );

    fake.put(
        Kind::IngressClass,
        "/public",
        yaml("spec: {controller: k8s.io/internal-ingress-nginx}"),
    );
    fake.cluster.remove(Kind::IngressClass, &key("/public"));
    fake.settle();
    assert_eq!(
        annotations(&fake.ingress("api"))[REWRITE],
        "/function/f/$1",
        "an IngressClass's word outlasts it"
    );

    let copy = json!({"metadata": {"name": "old", "annotations": yaml(public)}, "spec": {"domain": "c.d", "function": "f"}});
    let notes = json!({"com.openfaas.spec": copy.to_string(), "kubernetes.io/ingress.class": "public", REWRITE: "/function/f/$1"});
    fake.insert(
        Kind::Ingress,
        "old",
        json!({"metadata": {"annotations": notes}, "spec": {"rules": [{"host": "c.d"}]}}),
    );
    fake.annotated("old", public, "{domain: c.d, function: g}");
    assert_eq!(annotations(&fake.ingress("old"))[REWRITE], "/function/g/$1");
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
            let mut fake = with_gateway(ENVOY, "{}");
            let show = |fake: &mut FakeCluster, generation: i64, fields: &str| {
                let spec = yaml(&format!("{{domain: a.b, function: f, path: /a, {fields}}}"));
                fake.put(
                    Kind::FunctionIngress,
                    "api",
                    json!({"metadata": {"generation": generation}, "spec": spec}),
                );
                answer(fake, "True");
                [Kind::Ingress, Kind::HttpRoute].map(|kind| fake.all(kind))
            };
            let set_status = |fake: &mut FakeCluster, has_status| {
                fake.cluster.set_capabilities(crate::api::Capabilities {
                    has_status,
                    ..fake.cluster.capabilities().clone()
                });
            };
            let whole = show(&mut fake, 1, fields);
            set_status(&mut fake, !is_noticed_first);
            assert_eq!(show(&mut fake, 1, ""), whole, "{fields}");
            fake.assert_outcome("api", Reason::Unsupported, "older");
            set_status(&mut fake, true);
            assert_eq!(
                show(&mut fake, 1, ""),
                whole,
                "until the fields are seen again"
            );
            assert_eq!(show(&mut fake, 1, fields), whole);
            fake.assert_ready("api");
            assert_ne!(
                show(&mut fake, 2, ""),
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

        let mut fake = with_gateway(ENVOY, "{}");
        fake.put(kind, "winner", object);
        fake.apply("loser", &spec);
        fake.assert_outcome(
            "loser",
            Reason::RouteConflict,
            "only its objects exist, as after a restore",
        );
        fake.apply("winner", &spec);
        answer(&mut fake, "True");
        fake.assert_ready("winner");
        fake.assert_outcome(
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
        let mut fake = with_gateway(ENVOY, listeners);
        fake.apply("api", &spec(""));
        answer(&mut fake, "True");
        fake.assert_ready("api");
        let before = fake.all(Kind::HttpRoute);
        fake.apply("api", &edit);
        fake.assert_outcome("api", Reason::NotAccepted, words);
        assert_eq!(fake.all(Kind::HttpRoute), before, "{edit}");
    }
}

#[test]
fn each_host_may_have_a_listener_of_its_own() {
    let listener = |name| format!("{{name: {name}, protocol: HTTP, port: 80, hostname: {name}.b}}");
    let mut fake = with_gateway(
        ENVOY,
        &format!("listeners: [{}, {}]", listener("a"), listener("c")),
    );
    let parents = ["a", "c"]
        .map(|name| format!("{{name: edge, namespace: infra, sectionName: {name}}}"))
        .join(", ");
    fake.apply(
        "api",
        &format!("{{domain: a.b, aliases: [c.b], function: f, parentRefs: [{parents}]}}"),
    );
    answer(&mut fake, "True");
    fake.assert_ready("api");
}

#[test]
fn a_host_that_does_not_fit_in_the_listener_set_gets_another_and_pushes_nobody_out() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    let join = |fake: &mut FakeCluster, name: &str, hosts: &[String]| {
        let parents = json!([{"name": "edge", "namespace": "infra"}]);
        let tls = json!({"enabled": true, "secretName": "shared"});
        let spec = json!({"domain": hosts[0], "aliases": hosts[1..], "function": "f", "tls": tls, "parentRefs": parents});
        fake.put(Kind::FunctionIngress, name, json!({"spec": spec}));
        answer(fake, "True");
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
            &mut fake,
            name,
            &Vec::from_iter((0..16).map(|n| format!("{name}{n}.b"))),
        );
    }
    let full = fake.all(Kind::ListenerSet).remove(0);
    join(&mut fake, "a", &["a.b".into()]);
    let sets = fake.all(Kind::ListenerSet);
    assert_eq!((&sets[0], hosts(&sets[1])), (&full, vec!["a.b".to_owned()]));
    assert_eq!(
        fake.get(Kind::HttpRoute, "a")["spec"]["parentRefs"][1]["name"],
        sets[1]["metadata"]["name"]
    );
    ["a", "m", "n", "o", "p"]
        .into_iter()
        .for_each(|name| fake.assert_ready(name));

    fake.delete("m");
    answer(&mut fake, "True");
    assert_eq!(
        Vec::from_iter(
            fake.all(Kind::ListenerSet)
                .iter()
                .map(|set| hosts(set).len())
        ),
        [48, 1],
        "another takes both over"
    );
    ["a", "n", "o", "p"]
        .into_iter()
        .for_each(|name| fake.assert_ready(name));
    fake.delete_and_collect("a");
    assert_eq!(fake.all(Kind::ListenerSet).len(), 1);
}

#[test]
fn a_timeout_that_is_removed_by_hand_comes_back() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec("timeout: 2m"));
    for _ in 0..2 {
        fake.edit(Kind::HttpRoute, "api", |route| {
            let Spec::HttpRoute(spec) = &mut route.spec else {
                panic!()
            };
            (spec.rules[0].timeouts, route.meta.generation) = (None, route.meta.generation + 1);
        });
        assert_eq!(
            fake.get(Kind::HttpRoute, "api")["spec"]["rules"][0]["timeouts"],
            json!({"request": "120s"})
        );
    }
}
