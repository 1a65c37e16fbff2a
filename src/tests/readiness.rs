//! Ready is true, what is fine is not refused, and what is served stays served.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, yaml};
use super::gateway_api::{ENVOY, answer, listener_hosts, spec, with_gateway};
use crate::api::{Capabilities, Kind, Spec, Status};
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const MIDDLEWARE_LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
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

    // Once the cluster has an IngressClass, a class that has none is in doubt.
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

    // An address shows that something serves it.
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
        fake.apply_annotated(
            "api",
            &format!("{MIDDLEWARE_LIST}: {name}"),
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
    // The annotation alone does not say which proxy this is.
    fake.apply_annotated("api", public, "{domain: a.b, function: f}");
    fake.assert_outcome("api", Reason::Unsupported, "no rewrite is known");

    // The proxy is taken from `ingressType`, and changes with it.
    fake.apply_annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: nginx}",
    );
    assert_eq!(
        annotations(&fake.ingress("api")),
        yaml(&format!("{public}\n{REWRITE}: /function/f/$1"))
    );
    fake.apply_annotated(
        "api",
        public,
        "{domain: a.b, function: f, ingressType: traefik}",
    );
    assert_eq!(fake.all(MIDDLEWARE).len(), 1);
    assert_eq!(annotations(&fake.ingress("api")).get(REWRITE), None);

    // An IngressClass overrules `ingressType`.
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

    // On an Ingress that the incumbent wrote, the rewrite shows the proxy.
    let copy = json!({
        "metadata": {"name": "old", "annotations": yaml(public)},
        "spec": {"domain": "c.d", "function": "f"},
    });
    let incumbents = json!({
        "com.openfaas.spec": copy.to_string(),
        "kubernetes.io/ingress.class": "public",
        REWRITE: "/function/f/$1",
    });
    fake.insert(
        Kind::Ingress,
        "old",
        json!({"metadata": {"annotations": incumbents}, "spec": {"rules": [{"host": "c.d"}]}}),
    );
    fake.apply_annotated("old", public, "{domain: c.d, function: g}");
    assert_eq!(annotations(&fake.ingress("old"))[REWRITE], "/function/g/$1");
}

/// Shows the operator this generation of `api` with these further fields, and gives its Ingresses and HTTPRoutes.
fn show_generation(fake: &mut FakeCluster, generation: i64, fields: &str) -> [Vec<Value>; 2] {
    let spec = yaml(&format!("{{domain: a.b, function: f, path: /a, {fields}}}"));
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"metadata": {"generation": generation}, "spec": spec}),
    );
    answer(fake, "True");
    [fake.all(Kind::Ingress), fake.all(Kind::HttpRoute)]
}

/// Says whether discovery finds a status on the CRD. An older CRD has none.
fn set_crd_has_status(fake: &mut FakeCluster, has_status: bool) {
    fake.cluster.set_capabilities(Capabilities {
        has_status,
        ..fake.cluster.capabilities().clone()
    });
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
            let whole = show_generation(&mut fake, 1, fields);

            // The fields vanish with no new generation, before or after discovery notices the older CRD.
            set_crd_has_status(&mut fake, !is_noticed_first);
            assert_eq!(show_generation(&mut fake, 1, ""), whole, "{fields}");
            fake.assert_outcome("api", Reason::Unsupported, "older");

            // The current CRD is back.
            set_crd_has_status(&mut fake, true);
            assert_eq!(
                show_generation(&mut fake, 1, ""),
                whole,
                "until the fields are seen again"
            );
            assert_eq!(show_generation(&mut fake, 1, fields), whole);
            fake.assert_ready("api");
            assert_ne!(
                show_generation(&mut fake, 2, ""),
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

        // Its FunctionIngress is restored, and takes the object back.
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

/// A Gateway's listeners, of which only `http` admits routes from the FunctionIngress's namespace.
const CHOOSY_LISTENERS: &str = "listeners: [
        {name: http, protocol: HTTP, port: 80, hostname: '*.b', allowedRoutes: {namespaces: {from: All}}},
        {name: own, protocol: HTTP, port: 80, hostname: own.b, allowedRoutes: {namespaces: {from: Same}}},
        {name: grpc, protocol: HTTP, port: 81, hostname: a.b, allowedRoutes: {kinds: [{kind: GRPCRoute}]}},
        {name: web, protocol: HTTP, port: 82, hostname: a.b, allowedRoutes: {namespaces: {
            from: Selector, selector: {matchLabels: {kubernetes.io/metadata.name: web}}}}},
        {name: https, protocol: HTTPS, port: 443, hostname: a.b, allowedRoutes: {namespaces: {from: Same}}}]";

#[test]
fn an_edit_that_a_gateway_can_be_seen_to_refuse_is_not_written() {
    let on_gateway = |fields: &str, section: &str| {
        format!(
            "{{function: f, {fields}, parentRefs: [{{name: edge, namespace: infra, {section}}}]}}"
        )
    };
    for (edit, words) in [
        (
            on_gateway("domain: c.d", ""),
            "refuses c.d: NoMatchingListenerHostname",
        ),
        (
            on_gateway("domain: a.b, aliases: [c.d]", ""),
            "refuses c.d: NoMatchingListenerHostname",
        ),
        (
            on_gateway("domain: own.b", "sectionName: own"),
            "NotAllowedByListeners: its listener own",
        ),
        (
            on_gateway("domain: a.b", "sectionName: web"),
            "NotAllowedByListeners: its listener web",
        ),
        (
            on_gateway("domain: a.b", "sectionName: grpc"),
            "NotAllowedByListeners: its listener grpc",
        ),
        (
            on_gateway("domain: a.b, tls: {enabled: true}", ""),
            "NotAllowedByListeners: its listener https",
        ),
        (
            on_gateway("domain: own.b", ""),
            "gives own.b to its listener own, which the route is not on",
        ),
    ] {
        let mut fake = with_gateway(ENVOY, CHOOSY_LISTENERS);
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

/// Adds a FunctionIngress for these hosts that uses the secret `shared`, and has the Gateway accept it.
fn share_secret(fake: &mut FakeCluster, name: &str, hosts: &[String]) {
    let spec = json!({
        "domain": hosts[0],
        "aliases": hosts[1..],
        "function": "f",
        "tls": {"enabled": true, "secretName": "shared"},
        "parentRefs": [{"name": "edge", "namespace": "infra"}],
    });
    fake.put(Kind::FunctionIngress, name, json!({"spec": spec}));
    answer(fake, "True");
}

#[test]
fn a_host_that_does_not_fit_in_the_listener_set_gets_another_and_pushes_nobody_out() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");

    // Four FunctionIngresses of 16 hosts fill a ListenerSet.
    for name in ["m", "n", "o", "p"] {
        let hosts = Vec::from_iter((0..16).map(|number| format!("{name}{number}.b")));
        share_secret(&mut fake, name, &hosts);
    }
    let full = fake.all(Kind::ListenerSet).remove(0);
    share_secret(&mut fake, "a", &["a.b".into()]);
    let sets = fake.all(Kind::ListenerSet);
    assert_eq!(sets[0], full);
    assert_eq!(listener_hosts(&sets[1]), ["a.b"]);
    assert_eq!(
        fake.get(Kind::HttpRoute, "a")["spec"]["parentRefs"][1]["name"],
        sets[1]["metadata"]["name"]
    );
    for name in ["a", "m", "n", "o", "p"] {
        fake.assert_ready(name);
    }

    fake.delete("m");
    answer(&mut fake, "True");
    let sets = fake.all(Kind::ListenerSet);
    let sizes = Vec::from_iter(sets.iter().map(|set| listener_hosts(set).len()));
    assert_eq!(sizes, [48, 1], "another takes both over");
    for name in ["a", "n", "o", "p"] {
        fake.assert_ready(name);
    }

    // The second ListenerSet goes with its last host.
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
                panic!("not an HTTPRoute")
            };
            spec.rules[0].timeouts = None;
            route.meta.generation += 1;
        });
        assert_eq!(
            fake.get(Kind::HttpRoute, "api")["spec"]["rules"][0]["timeouts"],
            json!({"request": "120s"})
        );
    }
}
