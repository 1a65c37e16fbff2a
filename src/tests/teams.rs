//! How a team's routes get to the gateway in another namespace.

use serde_json::json;

use super::fake_cluster::{FakeCluster, key, paths, yaml};
use super::gateway_api::ENVOY;
use crate::api::json::text;
use crate::api::{Kind, Spec};
use crate::cluster::ListFailure;
use crate::kube::ServedApis;
use crate::model::Reason;

pub const PARENT: &str = "parentRefs: [{name: edge, namespace: infra}]";

/// `pay` has `pay.test`. There is a Gateway of this kind.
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
    for mut object in Vec::from_iter(
        fake.cluster
            .all(Kind::HttpRoute)
            .chain(fake.cluster.all(Kind::ListenerSet)),
    ) {
        let conditions = json!([{"type": "Accepted", "status": "True"}]);
        let parents = object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.parent_refs);
        let parents: Vec<_> = parents
            .map(|parent| json!({"parentRef": parent, "conditions": conditions}))
            .collect();
        let status =
            serde_json::from_value(json!({"parents": parents, "conditions": conditions})).unwrap();
        object.status = crate::api::Status::Reported(status);
        fake.cluster.put(object, 0);
    }
    fake.settle();
}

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
    assert_eq!(fake.request("pay.test", "/x"), "/function/f.pay/x");
    let service = fake.get(Kind::Service, &stand_in(&fake));
    let spec = "{type: ExternalName, externalName: gateway.openfaas.svc.corp.internal, ports: [{name: http, port: 8080, targetPort: 8080}]}";
    assert_eq!(service["spec"], yaml(spec));
    let backend =
        &fake.ingress("pay/api")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"];
    assert_eq!(
        *backend,
        json!({"name": service["metadata"]["name"], "port": {"name": "http"}})
    );

    fake.function("pay/f", "{}");
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, bypassGateway: true}",
    );
    fake.assert_ready("pay/api");
    assert_eq!(fake.all(Kind::Service), [] as [serde_json::Value; 0]);
}

#[test]
fn the_gateways_own_namespace_is_served_as_without_teams() {
    let (mut with, mut without) = (platform(ENVOY), FakeCluster::new());
    let spec =
        "{domain: anything.test, function: f, routes: [{path: '/r/(a|b)', function: g.other}]}";
    [&mut with, &mut without]
        .into_iter()
        .for_each(|fake| fake.annotated("api", "{a.test/b: c}", spec));
    with.assert_ready("api");
    let written = |fake: &FakeCluster| {
        Vec::from_iter(
            fake.cluster
                .owned_by(&key("api"))
                .into_iter()
                .map(|it| (it.spec, it.meta.annotations)),
        )
    };
    assert_eq!(written(&with), written(&without));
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
        fake.function("pay/f", "{}");
        fake.apply(
            "pay/api",
            "{domain: pay.test, function: f, bypassGateway: true}",
        );
        fake.assert_ready("pay/api");
    }
}

#[test]
fn a_service_that_stands_for_the_gateway_is_put_right_or_its_routes_are_withdrawn() {
    let redirect = |object: &mut crate::api::Object| {
        let Spec::Service(spec) = &mut object.spec else {
            panic!()
        };
        spec.external_name = Some("vault.secrets.svc".into());
    };
    let mut fake = platform(ENVOY);
    fake.apply(
        "pay/api",
        "{domain: pay.test, function: f, ingressType: traefik}",
    );
    let (name, ingress) = (stand_in(&fake), fake.ingress("pay/api"));
    let right = fake.get(Kind::Service, &name);
    fake.edit(Kind::Service, &name, |object| {
        redirect(object);
        object.meta.annotations.insert(
            "traefik.ingress.kubernetes.io/Service.Middlewares".into(),
            "pay-x@kubernetescrd".into(),
        );
    });
    assert_eq!(
        (fake.get(Kind::Service, &name), fake.ingress("pay/api")),
        (right, ingress)
    );

    // While the spec is invalid, nothing puts it right.
    fake.apply("pay/api", "{domain: 'not a host', function: f}");
    fake.edit(Kind::Service, &name, redirect);
    assert!(fake.ingress("pay/api").is_null());

    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.assert_ready("pay/api");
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
    let grants = |fake: &FakeCluster| {
        Vec::from_iter(
            fake.cluster
                .all(Kind::ReferenceGrant)
                .map(|it| fake.get(it.kind, &it.key.to_string())),
        )
    };
    fake.apply(
        "pay/one",
        &format!("{{domain: pay.test, function: f, {PARENT}}}"),
    );
    fake.apply(
        "pay/two",
        &format!("{{domain: pay.test, path: /two, function: g, {PARENT}}}"),
    );
    let [grant] = &grants(&fake)[..] else {
        panic!()
    };
    let spec = "{from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: pay}], to: [{group: '', kind: Service, name: gateway}]}";
    assert_eq!(
        (&grant["spec"], text(&grant["metadata"]["namespace"])),
        (&yaml(spec), "openfaas")
    );
    let backend = &fake.get(Kind::HttpRoute, "pay/one")["spec"]["rules"][0]["backendRefs"][0];
    assert_eq!(
        [&backend["namespace"], &backend["name"]],
        ["openfaas", "gateway"]
    );

    let name = format!("openfaas/{}", text(&grant["metadata"]["name"]));
    fake.remove(Kind::ReferenceGrant, &name);
    fake.edit(Kind::ReferenceGrant, &name, |object| {
        object.spec = Spec::ReferenceGrant(Default::default())
    });
    fake.delete_and_collect("pay/one");
    assert_eq!(grants(&fake), std::slice::from_ref(grant));

    let scope = (Kind::HttpRoute, None);
    fake.cluster
        .set_list_failure(&scope, Some(ListFailure::Failing("down".into())));
    fake.delete_and_collect("pay/two");
    assert_eq!(grants(&fake).len(), 1, "a route may be there unseen");
    fake.cluster.set_list_failure(&scope, None);
    fake.settle();
    assert_eq!(grants(&fake).len(), 0);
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
    fake.function("pay/ws", "{}");
    fake.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true, ingressType: traefik}",
    );
    assert_eq!(
        paths(&fake.ingress("pay/api")),
        ["Exact /pay", "Prefix /pay/"]
    );

    let mut old = FakeCluster::with_teams(ServedApis::assumed(17));
    old.grant("pay", "namespaces: [pay], domains: [pay.test]");
    old.function("pay/ws", "{}");
    old.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true}",
    );
    old.assert_outcome("pay/api", Reason::Unsupported, "whole segments");
}
