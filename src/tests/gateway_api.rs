//! HTTPRoutes, and what goes with them.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use crate::api::json::{items, text};
use crate::api::{Kind, Status};
use crate::model::Reason;
use crate::proxy::envoy_gateway::kinds::ON_ROUTES;

pub const ENVOY: &str = "gateway.envoyproxy.io/gatewayclass-controller";
const ISSUER: &str = "tls: {enabled: true, issuerRef: {name: ca}}";
const HTTPS: &str = "{listeners: [{name: http, protocol: HTTP, port: 80}, {name: https, protocol: HTTPS, port: 443, hostname: '*.b'}]}";

pub fn with_gateway(controller: &str, spec: &str) -> FakeCluster {
    let mut fake = FakeCluster::new();
    let mut spec = yaml(spec);
    spec["gatewayClassName"] = json!("class");
    if spec["listeners"].is_null() {
        spec["listeners"] = yaml("[{name: http, protocol: HTTP, port: 80}]");
    }
    fake.put(
        Kind::GatewayClass,
        "/class",
        json!({"spec": {"controllerName": controller}}),
    );
    fake.put(Kind::Gateway, "infra/edge", json!({"spec": spec}));
    fake
}

pub fn spec(fields: &str) -> String {
    format!(
        "{{domain: a.b, function: f, parentRefs: [{{name: edge, namespace: infra}}], {fields}}}"
    )
}

/// Answers for every parent, as a Gateway's controller would.
pub fn answer(fake: &mut FakeCluster, status: &str) {
    for kind in [Kind::ListenerSet, Kind::HttpRoute] {
        for manifest in fake.all(kind) {
            fake.edit(kind, text(&manifest["metadata"]["name"]), |object| {
                let conditions = json!([{"type": "Accepted", "status": status, "reason": "Because", "observedGeneration": object.meta.generation}]);
                let parents: Vec<_> = items(&manifest["spec"]["parentRefs"]).iter().map(|parent| json!({"parentRef": parent, "conditions": conditions})).collect();
                let status = json!({"parents": parents, "conditions": conditions});
                object.status = Status::Reported(serde_json::from_value(status).unwrap());
                object.meta.uid = "made".into();
            });
        }
    }
}

/// Answers for every policy, as Envoy Gateway would.
pub fn answer_policies(fake: &mut FakeCluster, status: &str) {
    for kind in ON_ROUTES {
        for mut object in Vec::from_iter(fake.cluster.all(kind)) {
            let conditions = json!([{"type": "Accepted", "status": status, "reason": "Because", "observedGeneration": object.meta.generation}]);
            object.status = Status::Reported(
                serde_json::from_value(json!({"ancestors": [{"conditions": conditions}]})).unwrap(),
            );
            fake.cluster.put(object, 0);
        }
    }
    fake.settle();
}

fn sections(route: &Value) -> Value {
    items(&route["spec"]["parentRefs"])
        .iter()
        .map(|parent| json!([parent["kind"], parent["sectionName"]]))
        .collect()
}

#[test]
fn ready_follows_the_parents_answer_to_the_current_generation() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec("timeout: 2m"));
    fake.assert_outcome(
        "api",
        Reason::NotAccepted,
        "Gateway infra/edge has not answered",
    );
    assert_eq!(
        fake.get(Kind::HttpRoute, "api")["spec"]["rules"][0]["timeouts"],
        json!({"request": "120s"})
    );
    answer(&mut fake, "False");
    fake.assert_outcome("api", Reason::NotAccepted, "Because");
    answer(&mut fake, "True");
    fake.assert_ready("api");
    fake.apply("api", &spec("path: /b"));
    fake.assert_outcome("api", Reason::NotAccepted, "has not answered");
}

#[test]
fn without_a_known_safe_rewrite_only_a_bypass_is_written() {
    let mut unreadable = FakeCluster::new();
    unreadable.cluster.set_list_failure(
        &(Kind::Gateway, None),
        Some(crate::cluster::ListFailure::Forbidden("forbidden".into())),
    );
    for (mut fake, reason, words) in [
        (
            with_gateway("example.com/other", "{}"),
            Reason::Unsupported,
            "bypassGateway",
        ),
        (
            with_gateway("io.cilium/gateway-controller", "{}"),
            Reason::Unsupported,
            "mount the function under a path",
        ),
        (unreadable, Reason::Unsupported, "forbidden"),
        (
            FakeCluster::new(),
            Reason::NotAccepted,
            "Gateway infra/edge does not exist",
        ),
    ] {
        fake.apply("api", &spec(""));
        fake.assert_outcome("api", reason, words);
        assert!(fake.all(Kind::HttpRoute).is_empty());
        fake.apply("api", &spec("bypassGateway: true"));
        assert_eq!(fake.all(Kind::HttpRoute).len(), 1);
    }
}

#[test]
fn the_ingress_goes_only_once_the_httproute_is_accepted() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", "{domain: a.b, function: f}");
    fake.apply("api", &spec(""));
    answer(&mut fake, "False");
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
    answer(&mut fake, "True");
    assert!(fake.all(Kind::Ingress).is_empty());
}

#[test]
fn access_control_is_never_silently_lost() {
    for key in [
        "nginx.ingress.kubernetes.io/auth-url",
        "nginx.ingress.kubernetes.io/whitelist-source-range",
        "traefik.ingress.kubernetes.io/router.middlewares",
        "haproxy.org/allow-list",
        "haproxy.org/client-ca",
        "haproxy.router.openshift.io/ip_whitelist",
        "alb.ingress.kubernetes.io/inbound-cidrs",
        "ingress.pomerium.io/policy",
    ] {
        let mut fake = with_gateway(ENVOY, "{}");
        fake.annotated("api", &format!("{key}: x"), &spec("ingressType: nginx"));
        fake.assert_outcome("api", Reason::Unsupported, key);
        assert_eq!(
            (
                fake.all(Kind::Ingress).len(),
                fake.all(Kind::HttpRoute).len()
            ),
            (key.starts_with("nginx").into(), 0)
        );

        fake.apply("api", "{domain: a.b, function: f}");
        fake.edit(Kind::Ingress, "api", |ingress| {
            drop(
                ingress
                    .meta
                    .annotations
                    .insert(key.into(), "by hand".into()),
            )
        });
        fake.apply("api", &spec(""));
        fake.assert_outcome("api", Reason::Unsupported, key);
    }
}

#[test]
fn routes_are_split_at_the_limit_and_stay_where_they_are() {
    let mut fake = with_gateway("traefik.io/gateway-controller", "{}");
    let routes = |from: usize| {
        format!(
            "routes: [{}]",
            (from..100)
                .map(|n| format!("{{path: /{n}, function: f}}"))
                .collect::<Vec<_>>()
                .join(",")
        )
    };
    fake.apply("api", &spec(&routes(0)));
    let before = fake.all(Kind::HttpRoute);
    let sizes: Vec<_> = before
        .iter()
        .map(|route| items(&route["spec"]["rules"]).len())
        .collect();
    assert!(
        sizes.iter().all(|&size| size <= 16) && sizes.iter().sum::<usize>() == 202,
        "{sizes:?}"
    );
    fake.apply("api", &spec(&routes(1)));
    assert_eq!(fake.all(Kind::HttpRoute)[1..], before[1..]);
}

#[test]
fn conflicts_are_for_one_parent_and_a_blocked_edit_loses_no_route() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("first", &spec("path: /a"));
    fake.apply("ingress", "{domain: a.b, function: f, path: /a}");
    fake.assert_ready("ingress");
    fake.apply(
        "second",
        &spec("path: /b, routes: [{path: /c, function: c}]"),
    );
    let before = fake.get(Kind::HttpRoute, "second");
    fake.apply(
        "second",
        &spec("path: /a, routes: [{path: /c, function: c}]"),
    );
    fake.assert_outcome(
        "second",
        Reason::RouteConflict,
        "openfaas/first already has a.b/a on infra/edge",
    );
    assert_eq!(fake.get(Kind::HttpRoute, "second"), before);
}

#[test]
fn a_redirect_takes_the_http_listeners_and_leaves_the_route_the_https_ones() {
    let mut fake = with_gateway(ENVOY, HTTPS);
    fake.apply("api", &spec("tls: {enabled: true, redirect: true}"));
    let routes = fake.all(Kind::HttpRoute);
    assert_eq!(
        [sections(&routes[0]), sections(&routes[1])],
        [yaml("[[Gateway, https]]"), yaml("[[Gateway, http]]")]
    );
    assert_eq!(
        routes[1]["spec"]["rules"][0]["filters"][0]["requestRedirect"],
        yaml("{scheme: https, statusCode: 301}")
    );
    assert_eq!(fake.report("api").url.as_deref(), Some("https://a.b"));
}

#[test]
fn a_missing_listener_is_named_and_keeps_the_ingress() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &format!("{{domain: a.b, function: f, {ISSUER}}}"));
    fake.apply("api", &spec(ISSUER));
    answer(&mut fake, "True");
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "no HTTPS listener for a.b; add one with the secret openfaas/a.b-cert",
    );
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
}

#[test]
fn those_who_share_a_domain_share_one_certificate_and_one_listener_set() {
    let mut fake = with_gateway(ENVOY, "{allowedListeners: {namespaces: {from: All}}}");
    fake.apply("first", &spec(ISSUER));
    fake.apply(
        "second",
        &spec(&format!("path: /b, aliases: [c.d], {ISSUER}")),
    );
    answer(&mut fake, "True");
    fake.edit(Kind::Certificate, "a.b-cert", |certificate| {
        certificate.meta.uid = "made".into()
    });
    for owner in ["first", "second"] {
        fake.assert_ready(owner);
        assert_eq!(
            sections(&fake.get(Kind::HttpRoute, owner)),
            yaml("[[Gateway, ~], [ListenerSet, ~]]")
        );
        let [set, certificate] = [Kind::ListenerSet, Kind::Certificate]
            .map(|kind| <[_; 1]>::try_from(fake.all(kind)).unwrap()[0].clone());
        assert_eq!(
            items(&set["spec"]["listeners"])
                .iter()
                .map(|listener| text(&listener["hostname"]))
                .collect::<Vec<_>>(),
            ["a.b", "c.d"]
        );
        assert_eq!(certificate["spec"]["dnsNames"], json!(["a.b", "c.d"]));
        assert_eq!(
            [&set, &certificate]
                .map(|object| object["metadata"]["ownerReferences"][0]["name"].clone()),
            [owner, owner]
        );
        fake.delete(owner);
    }
}

#[test]
fn a_certificate_changes_hands_both_ways_with_its_spec_untouched() {
    let mut fake = with_gateway(ENVOY, HTTPS);
    let on_ingress = format!("{{domain: a.b, function: f, {ISSUER}}}");
    fake.apply("api", &on_ingress);
    let made = yaml(
        "metadata: {ownerReferences: [{apiVersion: networking.k8s.io/v1, kind: Ingress, name: api, uid: '1', controller: true}]}
spec: {secretName: a.b-cert, dnsNames: [a.b], issuerRef: {name: ca}, usages: [server auth]}",
    );
    fake.put(Kind::Certificate, "a.b-cert", made.clone());
    for (spec, owner, asks) in [
        (
            spec(&format!("ingressType: nginx, {ISSUER}")),
            "FunctionIngress",
            false,
        ),
        (on_ingress, "Ingress", true),
    ] {
        fake.apply("api", &spec);
        let certificate = fake.get(Kind::Certificate, "a.b-cert");
        assert_eq!(
            (
                &certificate["spec"],
                text(&certificate["metadata"]["ownerReferences"][0]["kind"])
            ),
            (&made["spec"], owner)
        );
        assert_eq!(
            annotations(&fake.ingress("api"))
                .get("cert-manager.io/issuer")
                .is_some(),
            asks
        );
    }
}

#[test]
fn an_edit_that_cannot_attach_leaves_the_route_that_does() {
    for (edit, reason, words) in [
        (
            "parentRefs: [{name: edge, namespace: infra, sectionName: htpp}]",
            Reason::NotAccepted,
            "use one of: http, https",
        ),
        (
            "parentRefs: [{name: egde, namespace: infra}]",
            Reason::NotAccepted,
            "does not exist",
        ),
        (
            "parentRefs: [{name: edge, namespace: infra}], aliases: [c.d], tls: {enabled: true, redirect: true}",
            Reason::Unsupported,
            "no HTTPS listener for c.d",
        ),
    ] {
        let mut fake = with_gateway(ENVOY, HTTPS);
        fake.annotated(
            "api",
            "example.com/author: me",
            &spec("bypassGateway: true"),
        );
        let before = fake.all(Kind::HttpRoute);
        fake.apply(
            "api",
            &format!("{{domain: a.b, function: f, bypassGateway: true, {edit}}}"),
        );
        fake.assert_outcome("api", reason, words);
        assert_eq!(
            (fake.all(Kind::HttpRoute), before.len()),
            (before.clone(), 1)
        );
    }
}

#[test]
fn routes_conflict_on_the_listeners_that_they_end_up_on() {
    let mut fake = with_gateway(ENVOY, HTTPS);
    let on = |section, more| {
        format!(
            "{{domain: a.b, function: f, parentRefs: [{{name: edge, namespace: infra, sectionName: {section}}}], {more}}}"
        )
    };
    fake.apply("first", &on("https", ""));
    fake.apply("second", &on("http", "tls: {enabled: true}"));
    fake.assert_outcome("second", Reason::RouteConflict, "first");
    fake.apply("second", &on("http", ""));
    fake.assert_outcome("second", Reason::NotAccepted, "has not answered");
}

#[test]
fn a_route_removed_from_the_ingresses_goes_although_the_httproute_is_refused() {
    let mut fake = with_gateway(ENVOY, "{}");
    let auth = "nginx.ingress.kubernetes.io/auth-type: basic";
    fake.annotated(
        "api",
        auth,
        &spec("ingressType: nginx, routes: [{path: /admin, function: a}]"),
    );
    fake.annotated("api", auth, &spec("ingressType: nginx"));
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
}
