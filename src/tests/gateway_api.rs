//! HTTPRoutes, and what goes with them.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use crate::api::json::{items, text};
use crate::api::{Kind, Object, Status};
use crate::model::Reason;
use crate::proxy::envoy_gateway::kinds::ON_ROUTES;

pub const ENVOY: &str = "gateway.envoyproxy.io/gatewayclass-controller";
const ISSUER: &str = "tls: {enabled: true, issuerRef: {name: ca}}";

/// A Gateway's spec, with an HTTP listener for any host and an HTTPS one for `*.b`.
const HTTPS: &str = "{listeners: [{name: http, protocol: HTTP, port: 80}, \
    {name: https, protocol: HTTPS, port: 443, hostname: '*.b'}]}";

/// Makes a cluster with the Gateway `infra/edge`, which has one HTTP listener unless its spec gives others.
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

/// Gives a spec for the function `f` on `a.b`, through that Gateway, with these further fields.
pub fn spec(fields: &str) -> String {
    format!(
        "{{domain: a.b, function: f, parentRefs: [{{name: edge, namespace: infra}}], {fields}}}"
    )
}

/// Gives the conditions in which a controller says whether it accepts the current generation of an object.
fn accepted_conditions(object: &Object, status: &str) -> Value {
    json!([{
        "type": "Accepted",
        "status": status,
        "reason": "Because",
        "observedGeneration": object.meta.generation,
    }])
}

/// Answers for every ListenerSet, and for every parent of every HTTPRoute, as a Gateway's controller would.
pub fn answer(fake: &mut FakeCluster, status: &str) {
    for kind in [Kind::ListenerSet, Kind::HttpRoute] {
        for manifest in fake.all(kind) {
            let parent_refs = items(&manifest["spec"]["parentRefs"]);
            fake.edit(kind, text(&manifest["metadata"]["name"]), |object| {
                answer_for_parents(object, parent_refs, status);
            });
        }
    }
}

/// Gives an object the same answer for itself and for each parent, and a UID, as the API server would have.
fn answer_for_parents(object: &mut Object, parent_refs: &[Value], status: &str) {
    let conditions = accepted_conditions(object, status);
    let mut parents = Vec::new();
    for parent_ref in parent_refs {
        parents.push(json!({"parentRef": parent_ref, "conditions": conditions}));
    }
    let reported = json!({"parents": parents, "conditions": conditions});
    object.status = Status::Reported(serde_json::from_value(reported).unwrap());
    object.meta.uid = "made".into();
}

/// Answers for every policy, as Envoy Gateway would.
pub fn answer_policies(fake: &mut FakeCluster, status: &str) {
    for kind in ON_ROUTES {
        for mut object in Vec::from_iter(fake.cluster.all(kind)) {
            let conditions = accepted_conditions(&object, status);
            let reported = json!({"ancestors": [{"conditions": conditions}]});
            object.status = Status::Reported(serde_json::from_value(reported).unwrap());
            fake.cluster.put(object, 0);
        }
    }
    fake.settle();
}

/// Gives the kind and the section's name of each of a route's parents.
fn parent_sections(route: &Value) -> Value {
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
        // The guard is an annotation of the FunctionIngress.
        let mut fake = with_gateway(ENVOY, "{}");
        fake.apply_annotated("api", &format!("{key}: x"), &spec("ingressType: nginx"));
        fake.assert_outcome("api", Reason::Unsupported, key);
        let ingresses = if key.starts_with("nginx") { 1 } else { 0 };
        assert_eq!(fake.all(Kind::Ingress).len(), ingresses);
        assert_eq!(fake.all(Kind::HttpRoute).len(), 0);

        // The guard was added to the Ingress by hand.
        fake.apply("api", "{domain: a.b, function: f}");
        fake.edit(Kind::Ingress, "api", |ingress| {
            ingress
                .meta
                .annotations
                .insert(key.into(), "by hand".into());
        });
        fake.apply("api", &spec(""));
        fake.assert_outcome("api", Reason::Unsupported, key);
    }
}

/// Gives the field `routes`, with a path for each number from `first` to 99.
fn numbered_routes(first: usize) -> String {
    let mut routes = Vec::new();
    for number in first..100 {
        routes.push(format!("{{path: /{number}, function: f}}"));
    }
    format!("routes: [{}]", routes.join(","))
}

#[test]
fn routes_are_split_at_the_limit_and_stay_where_they_are() {
    let mut fake = with_gateway("traefik.io/gateway-controller", "{}");
    fake.apply("api", &spec(&numbered_routes(0)));
    let before = fake.all(Kind::HttpRoute);
    let sizes: Vec<_> = before
        .iter()
        .map(|route| items(&route["spec"]["rules"]).len())
        .collect();
    assert!(sizes.iter().all(|&size| size <= 16), "{sizes:?}");
    assert_eq!(sizes.iter().sum::<usize>(), 202, "{sizes:?}");

    // Removing a route changes only the HTTPRoute that had it.
    fake.apply("api", &spec(&numbered_routes(1)));
    assert_eq!(fake.all(Kind::HttpRoute)[1..], before[1..]);
}

#[test]
fn conflicts_are_for_one_parent_and_a_blocked_edit_loses_no_route() {
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("first", &spec("path: /a"));
    // An Ingress may have the same host and path.
    fake.apply("ingress", "{domain: a.b, function: f, path: /a}");
    fake.assert_ready("ingress");

    // Another route on the Gateway may not, and keeps what it had.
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
        [parent_sections(&routes[0]), parent_sections(&routes[1])],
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

/// Gives our one object of a kind, and fails if there are more or none.
#[track_caller]
fn only_object(fake: &FakeCluster, kind: Kind) -> Value {
    let [object] = <[_; 1]>::try_from(fake.all(kind)).unwrap();
    object
}

/// Gives the host of each listener of a ListenerSet.
pub fn listener_hosts(set: &Value) -> Vec<&str> {
    let listeners = items(&set["spec"]["listeners"]);
    listeners
        .iter()
        .map(|listener| text(&listener["hostname"]))
        .collect()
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

    // The first owns both objects, and the second takes them over once the first is deleted.
    for owner in ["first", "second"] {
        fake.assert_ready(owner);
        assert_eq!(
            parent_sections(&fake.get(Kind::HttpRoute, owner)),
            yaml("[[Gateway, ~], [ListenerSet, ~]]")
        );
        let set = only_object(&fake, Kind::ListenerSet);
        let certificate = only_object(&fake, Kind::Certificate);
        assert_eq!(listener_hosts(&set), ["a.b", "c.d"]);
        assert_eq!(certificate["spec"]["dnsNames"], json!(["a.b", "c.d"]));
        for object in [&set, &certificate] {
            assert_eq!(object["metadata"]["ownerReferences"][0]["name"], owner);
        }
        fake.delete(owner);
    }
}

#[test]
fn a_certificate_changes_hands_both_ways_with_its_spec_untouched() {
    let mut fake = with_gateway(ENVOY, HTTPS);
    let on_ingress = format!("{{domain: a.b, function: f, {ISSUER}}}");
    fake.apply("api", &on_ingress);
    let made = yaml(
        "metadata: {ownerReferences: [{apiVersion: networking.k8s.io/v1, kind: Ingress, \
         name: api, uid: '1', controller: true}]}
spec: {secretName: a.b-cert, dnsNames: [a.b], issuerRef: {name: ca}, usages: [server auth]}",
    );
    fake.put(Kind::Certificate, "a.b-cert", made.clone());
    for (spec, owner, ingress_asks_for_it) in [
        (
            spec(&format!("ingressType: nginx, {ISSUER}")),
            "FunctionIngress",
            false,
        ),
        (on_ingress, "Ingress", true),
    ] {
        fake.apply("api", &spec);
        let certificate = fake.get(Kind::Certificate, "a.b-cert");
        assert_eq!(certificate["spec"], made["spec"]);
        assert_eq!(
            text(&certificate["metadata"]["ownerReferences"][0]["kind"]),
            owner
        );
        let written = annotations(&fake.ingress("api"));
        assert_eq!(
            written.get("cert-manager.io/issuer").is_some(),
            ingress_asks_for_it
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
        fake.apply_annotated(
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
        assert_eq!(before.len(), 1);
        assert_eq!(fake.all(Kind::HttpRoute), before);
    }
}

#[test]
fn routes_conflict_on_the_listeners_that_they_end_up_on() {
    let mut fake = with_gateway(ENVOY, HTTPS);
    let on_section = |section, more| {
        format!(
            "{{domain: a.b, function: f, \
             parentRefs: [{{name: edge, namespace: infra, sectionName: {section}}}], {more}}}"
        )
    };
    fake.apply("first", &on_section("https", ""));
    fake.apply("second", &on_section("http", "tls: {enabled: true}"));
    fake.assert_outcome("second", Reason::RouteConflict, "first");
    fake.apply("second", &on_section("http", ""));
    fake.assert_outcome("second", Reason::NotAccepted, "has not answered");
}

#[test]
fn a_route_removed_from_the_ingresses_goes_although_the_httproute_is_refused() {
    let mut fake = with_gateway(ENVOY, "{}");
    let auth = "nginx.ingress.kubernetes.io/auth-type: basic";
    fake.apply_annotated(
        "api",
        auth,
        &spec("ingressType: nginx, routes: [{path: /admin, function: a}]"),
    );
    fake.apply_annotated("api", auth, &spec("ingressType: nginx"));
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
}
