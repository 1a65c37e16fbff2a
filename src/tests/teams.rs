//! How a team's routes get to the gateway in another namespace.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, paths, yaml};
use super::gateway_api::ENVOY;
use crate::api::json::text;
use crate::api::{Kind, Object, Spec, Status};
use crate::cluster::ListFailure;
use crate::kube::ServedApis;
use crate::model::Reason;
use crate::proxy;

/// The field of a spec that attaches it to the Gateway of [`platform`].
pub const PARENT: &str = "parentRefs: [{name: edge, namespace: infra}]";

/// A cluster with teams, in which `pay` is granted `pay.test` and the Gateway `infra/edge` is this controller's.
pub fn platform(controller: &str) -> FakeCluster {
    let mut fake = FakeCluster::with_teams(ServedApis::assumed(34));
    let anyone = "allowedRoutes: {namespaces: {from: All}}";
    let gateway = format!(
        "spec: {{gatewayClassName: class, allowedListeners: {{namespaces: {{from: All}}}}, listeners: [{{name: http, protocol: HTTP, port: 80, {anyone}}}]}}"
    );
    fake.put(
        Kind::GatewayClass,
        "/class",
        json!({"spec": {"controllerName": controller}}),
    );
    fake.put(Kind::Gateway, "infra/edge", yaml(&gateway));
    fake.grant("pay", "namespaces: [pay], domains: [pay.test]");
    fake
}

/// Answers for every parent, as a Gateway's controller would.
pub fn accept_all(fake: &mut FakeCluster) {
    let mut objects = Vec::from_iter(fake.cluster.all(Kind::HttpRoute));
    objects.extend(fake.cluster.all(Kind::ListenerSet));
    for mut object in objects {
        let conditions = json!([{"type": "Accepted", "status": "True"}]);
        let mut parents = Vec::new();
        if let Some(spec) = object.http_route() {
            for parent in &spec.parent_refs {
                parents.push(json!({"parentRef": parent, "conditions": conditions}));
            }
        }
        let status =
            serde_json::from_value(json!({"parents": parents, "conditions": conditions})).unwrap();
        object.status = Status::Reported(status);
        fake.cluster.put(object, 0);
    }
    fake.settle();
}

/// Every object of a kind that a proxy reads, whoever owns it.
pub fn proxy_objects(fake: &FakeCluster) -> Vec<Object> {
    let mut objects = Vec::new();
    for &kind in proxy::kinds() {
        objects.extend(fake.cluster.all(kind));
    }
    objects
}

/// Points an ExternalName Service at something other than the gateway.
fn lead_elsewhere(service: &mut Object) {
    let Spec::Service(spec) = &mut service.spec else {
        panic!("not a Service")
    };
    spec.external_name = Some("vault.secrets.svc".into());
}

/// The manifest of every ReferenceGrant.
fn reference_grants(fake: &FakeCluster) -> Vec<Value> {
    let grants = fake.cluster.all(Kind::ReferenceGrant);
    grants
        .map(|grant| fake.get(grant.kind, &grant.key.to_string()))
        .collect()
}

/// The name of the Service that stands for the gateway in `pay`.
fn stand_in(fake: &FakeCluster) -> String {
    format!(
        "pay/{}",
        text(&fake.all(Kind::Service)[0]["metadata"]["name"])
    )
}

#[test]
fn an_ingress_gets_to_the_gateway_through_a_service_that_goes_when_it_is_not_needed() {
    let mut fake = platform(ENVOY);
    fake.settings.cluster_domain = "corp.internal".into();
    fake.settings.gateway = "gateway:http".parse().unwrap();
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.assert_ready("pay/api");
    assert_eq!(fake.request_nginx("pay.test", "/x"), "/function/f.pay/x");
    let service = fake.get(Kind::Service, &stand_in(&fake));
    let spec = "{type: ExternalName, externalName: gateway.openfaas.svc.corp.internal, ports: [{name: http, port: 8080, targetPort: 8080}]}";
    assert_eq!(service["spec"], yaml(spec));
    let backend =
        &fake.ingress("pay/api")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"];
    assert_eq!(
        *backend,
        json!({"name": service["metadata"]["name"], "port": {"name": "http"}})
    );

    // A route that bypasses the gateway needs no such Service.
    fake.deploy_function("pay/f", "{}");
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, bypassGateway: true}",
    );
    fake.assert_ready("pay/api");
    assert_eq!(fake.all(Kind::Service), [] as [Value; 0]);
}

#[test]
fn the_gateways_own_namespace_is_served_as_without_teams() {
    let mut with = platform(ENVOY);
    let mut without = FakeCluster::new();
    let spec =
        "{domain: anything.test, function: f, routes: [{path: '/r/(a|b)', function: g.other}]}";
    with.apply_annotated("api", "{a.test/b: c}", spec);
    without.apply_annotated("api", "{a.test/b: c}", spec);
    with.assert_ready("api");
    let written = with.cluster.owned_by(&key("api"));
    let expected = without.cluster.owned_by(&key("api"));
    assert_eq!(written.len(), expected.len());
    for (written, expected) in written.iter().zip(&expected) {
        assert_eq!(written.spec, expected.spec);
        assert_eq!(written.meta.annotations, expected.meta.annotations);
    }
}

#[test]
fn a_missing_gateway_is_named_by_its_own_namespace() {
    let mut fake = platform(ENVOY);
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.remove(Kind::Service, "openfaas/gateway");
    fake.assert_outcome(
        "pay/api",
        Reason::BackendNotFound,
        "Service openfaas/gateway does not exist",
    );
}

#[test]
fn a_proxy_that_cannot_follow_an_external_name_is_unsupported() {
    for (controller, words) in [
        ("nginx.org/ingress-controller", "NGINX Plus"),
        ("zalando.org/skipper", "ignores the path"),
    ] {
        let mut fake = platform(ENVOY);
        fake.put(
            Kind::IngressClass,
            "/nginx",
            json!({"spec": {"controller": controller}}),
        );
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        fake.assert_outcome("pay/api", Reason::Unsupported, words);
        assert_eq!(fake.cluster.owned_by(&key("pay/api")), []);

        // A route that bypasses the gateway needs no ExternalName.
        fake.deploy_function("pay/f", "{}");
        fake.apply(
            "pay/api",
            "{domain: pay.test, function: f, bypassGateway: true}",
        );
        fake.assert_ready("pay/api");
    }
}

#[test]
fn a_service_that_stands_for_the_gateway_is_put_right_or_its_routes_are_withdrawn() {
    let mut fake = platform(ENVOY);
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, ingressType: traefik}",
    );
    let name = stand_in(&fake);
    let ingress = fake.ingress("pay/api");
    let right = fake.get(Kind::Service, &name);
    fake.edit(Kind::Service, &name, |object| {
        lead_elsewhere(object);
        object.meta.annotations.insert(
            "traefik.ingress.kubernetes.io/Service.Middlewares".into(),
            "pay-x@kubernetescrd".into(),
        );
    });
    assert_eq!(fake.get(Kind::Service, &name), right);
    assert_eq!(fake.ingress("pay/api"), ingress);

    // While the spec is invalid, nothing puts it right.
    fake.apply("pay/api", "{domain: 'not a host', function: f}");
    fake.edit(Kind::Service, &name, lead_elsewhere);
    assert!(fake.ingress("pay/api").is_null());

    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.assert_ready("pay/api");

    // Someone else's Service takes the name.
    fake.put(
        Kind::Service,
        &name,
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas.svc.cluster.local}"),
    );
    fake.assert_outcome("pay/api", Reason::NameTaken, &name);
    assert!(fake.ingress("pay/api").is_null());
}

#[test]
fn a_namespace_has_a_reference_grant_for_as_long_as_one_of_its_routes_needs_it() {
    let mut fake = platform(ENVOY);
    fake.apply(
        "pay/one",
        &format!("{{domain: pay.test, function: f, {PARENT}}}"),
    );
    fake.apply(
        "pay/two",
        &format!("{{domain: pay.test, path: /two, function: g, {PARENT}}}"),
    );
    let [grant] = &reference_grants(&fake)[..] else {
        panic!("two routes should share one ReferenceGrant")
    };
    let spec = "{from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: pay}], to: [{group: '', kind: Service, name: gateway}]}";
    assert_eq!(grant["spec"], yaml(spec));
    assert_eq!(grant["metadata"]["namespace"], "openfaas");
    let backend = &fake.get(Kind::HttpRoute, "pay/one")["spec"]["rules"][0]["backendRefs"][0];
    assert_eq!(
        [&backend["namespace"], &backend["name"]],
        ["openfaas", "gateway"]
    );

    // The ReferenceGrant is put back after a deletion or an edit, and outlasts one of the routes.
    let name = format!("openfaas/{}", text(&grant["metadata"]["name"]));
    fake.remove(Kind::ReferenceGrant, &name);
    fake.edit(Kind::ReferenceGrant, &name, |object| {
        object.spec = Spec::ReferenceGrant(Default::default())
    });
    fake.delete_and_collect("pay/one");
    assert_eq!(reference_grants(&fake), std::slice::from_ref(grant));

    // It goes after the last route, but only once HTTPRoutes can be listed.
    let scope = (Kind::HttpRoute, None);
    fake.cluster
        .set_list_failure(&scope, Some(ListFailure::Failing("down".into())));
    fake.delete_and_collect("pay/two");
    assert_eq!(
        reference_grants(&fake).len(),
        1,
        "a route may be there unseen"
    );
    fake.cluster.set_list_failure(&scope, None);
    fake.settle();
    assert_eq!(reference_grants(&fake).len(), 0);
}

#[test]
fn without_reference_grants_a_teams_http_route_is_not_written() {
    let mut fake = platform(ENVOY);
    let scope = (Kind::ReferenceGrant, Some("openfaas".into()));
    fake.cluster.set_list_failure(
        &scope,
        Some(ListFailure::Forbidden("they are forbidden".into())),
    );
    fake.apply(
        "pay/api",
        &format!("{{domain: pay.test, function: f, {PARENT}}}"),
    );
    fake.assert_outcome(
        "pay/api",
        Reason::Unsupported,
        "through a ReferenceGrant, but they are forbidden",
    );
    assert_eq!(fake.cluster.owned_by(&key("pay/api")), []);
}

#[test]
fn a_teams_bypass_path_matches_whole_segments() {
    let mut fake = platform(ENVOY);
    fake.deploy_function("pay/ws", "{}");
    fake.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true, ingressType: traefik}",
    );
    assert_eq!(
        paths(&fake.ingress("pay/api")),
        ["Exact /pay", "Prefix /pay/"]
    );
}

#[test]
fn a_teams_bypass_path_is_unsupported_where_kubernetes_cannot_match_whole_segments() {
    let mut old = FakeCluster::with_teams(ServedApis::assumed(17));
    old.grant("pay", "namespaces: [pay], domains: [pay.test]");
    old.deploy_function("pay/ws", "{}");
    old.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true}",
    );
    old.assert_outcome("pay/api", Reason::Unsupported, "whole segments");
}
