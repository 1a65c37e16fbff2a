//! How a team's routes get to the gateway in another namespace.

use serde_json::json;

use super::gateway_api::ENVOY;
use super::sim::{Sim, key, paths, yaml};
use crate::api::json::text;
use crate::api::{Kind, Spec};
use crate::cluster::ListFailure;
use crate::kube::Served;
use crate::model::Reason;

pub const PARENT: &str = "parentRefs: [{name: edge, namespace: infra}]";

/// `pay` has `pay.test`. There is a Gateway of this kind.
pub fn platform(controller: &str) -> Sim {
    let mut sim = Sim::with_teams(Served::assumed(34));
    let anyone = "allowedRoutes: {namespaces: {from: All}}";
    let gateway = format!(
        "spec: {{gatewayClassName: class, allowedListeners: {{namespaces: {{from: All}}}}, listeners: [{{name: http, protocol: HTTP, port: 80, {anyone}}}]}}"
    );
    sim.put(
        Kind::GatewayClass,
        "/class",
        json!({"spec": {"controllerName": controller}}),
    );
    sim.put(Kind::Gateway, "infra/edge", yaml(&gateway));
    sim.grant("pay", "namespaces: [pay], domains: [pay.test]");
    sim
}

/// Answers for every parent, as a Gateway's controller would.
pub fn accept_all(sim: &mut Sim) {
    for mut object in Vec::from_iter(
        sim.cluster
            .all(Kind::HttpRoute)
            .chain(sim.cluster.all(Kind::ListenerSet)),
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
        sim.cluster.put(object, 0);
    }
    sim.settle();
}

fn stand_in(sim: &Sim) -> String {
    format!(
        "pay/{}",
        text(&sim.all(Kind::Service)[0]["metadata"]["name"])
    )
}

#[test]
fn an_ingress_gets_to_the_gateway_through_a_service_that_goes_when_it_is_not_needed() {
    let mut sim = platform(ENVOY);
    sim.settings.cluster_domain = "corp.internal".into();
    sim.settings.gateway = "gateway:http".parse().unwrap();
    sim.apply("pay/api", "{domain: pay.test, function: f}");
    sim.assert_ready("pay/api");
    assert_eq!(sim.request("pay.test", "/x"), "/function/f.pay/x");
    let service = sim.get(Kind::Service, &stand_in(&sim));
    let spec = "{type: ExternalName, externalName: gateway.openfaas.svc.corp.internal, ports: [{name: http, port: 8080, targetPort: 8080}]}";
    assert_eq!(service["spec"], yaml(spec));
    let backend =
        &sim.ingress("pay/api")["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"];
    assert_eq!(
        *backend,
        json!({"name": service["metadata"]["name"], "port": {"name": "http"}})
    );

    sim.function("pay/f", "{}");
    sim.apply(
        "pay/api",
        "{domain: pay.test, function: f, bypassGateway: true}",
    );
    sim.assert_ready("pay/api");
    assert_eq!(sim.all(Kind::Service), [] as [serde_json::Value; 0]);
}

#[test]
fn the_gateways_own_namespace_is_served_as_without_teams() {
    let (mut with, mut without) = (platform(ENVOY), Sim::new());
    let spec =
        "{domain: anything.test, function: f, routes: [{path: '/r/(a|b)', function: g.other}]}";
    [&mut with, &mut without]
        .into_iter()
        .for_each(|sim| sim.annotated("api", "{a.test/b: c}", spec));
    with.assert_ready("api");
    let written = |sim: &Sim| {
        Vec::from_iter(
            sim.cluster
                .owned_by(&key("api"))
                .into_iter()
                .map(|it| (it.spec, it.meta.annotations)),
        )
    };
    assert_eq!(written(&with), written(&without));
}

#[test]
fn a_missing_gateway_is_named_by_its_own_namespace() {
    let mut sim = platform(ENVOY);
    sim.apply("pay/api", "{domain: pay.test, function: f}");
    sim.remove(Kind::Service, "openfaas/gateway");
    sim.assert_outcome(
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
        let mut sim = platform(ENVOY);
        sim.put(
            Kind::IngressClass,
            "/nginx",
            json!({"spec": {"controller": controller}}),
        );
        sim.apply("pay/api", "{domain: pay.test, function: f}");
        sim.assert_outcome("pay/api", Reason::Unsupported, words);
        assert_eq!(sim.cluster.owned_by(&key("pay/api")), []);
        sim.function("pay/f", "{}");
        sim.apply(
            "pay/api",
            "{domain: pay.test, function: f, bypassGateway: true}",
        );
        sim.assert_ready("pay/api");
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
    let mut sim = platform(ENVOY);
    sim.apply(
        "pay/api",
        "{domain: pay.test, function: f, ingressType: traefik}",
    );
    let (name, ingress) = (stand_in(&sim), sim.ingress("pay/api"));
    let right = sim.get(Kind::Service, &name);
    sim.edit(Kind::Service, &name, |object| {
        redirect(object);
        object.meta.annotations.insert(
            "traefik.ingress.kubernetes.io/Service.Middlewares".into(),
            "pay-x@kubernetescrd".into(),
        );
    });
    assert_eq!(
        (sim.get(Kind::Service, &name), sim.ingress("pay/api")),
        (right, ingress)
    );

    // While the spec is invalid, nothing puts it right.
    sim.apply("pay/api", "{domain: 'not a host', function: f}");
    sim.edit(Kind::Service, &name, redirect);
    assert!(sim.ingress("pay/api").is_null());

    sim.apply("pay/api", "{domain: pay.test, function: f}");
    sim.assert_ready("pay/api");
    sim.put(
        Kind::Service,
        &name,
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas.svc.cluster.local}"),
    );
    sim.assert_outcome("pay/api", Reason::NameTaken, &name);
    assert!(sim.ingress("pay/api").is_null());
}

#[test]
fn a_namespace_has_a_reference_grant_for_as_long_as_one_of_its_routes_needs_it() {
    let mut sim = platform(ENVOY);
    let grants = |sim: &Sim| {
        Vec::from_iter(
            sim.cluster
                .all(Kind::ReferenceGrant)
                .map(|it| sim.get(it.kind, &it.key.to_string())),
        )
    };
    sim.apply(
        "pay/one",
        &format!("{{domain: pay.test, function: f, {PARENT}}}"),
    );
    sim.apply(
        "pay/two",
        &format!("{{domain: pay.test, path: /two, function: g, {PARENT}}}"),
    );
    let [grant] = &grants(&sim)[..] else { panic!() };
    let spec = "{from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: pay}], to: [{group: '', kind: Service, name: gateway}]}";
    assert_eq!(
        (&grant["spec"], text(&grant["metadata"]["namespace"])),
        (&yaml(spec), "openfaas")
    );
    let backend = &sim.get(Kind::HttpRoute, "pay/one")["spec"]["rules"][0]["backendRefs"][0];
    assert_eq!(
        [&backend["namespace"], &backend["name"]],
        ["openfaas", "gateway"]
    );

    let name = format!("openfaas/{}", text(&grant["metadata"]["name"]));
    sim.remove(Kind::ReferenceGrant, &name);
    sim.edit(Kind::ReferenceGrant, &name, |object| {
        object.spec = Spec::ReferenceGrant(Default::default())
    });
    sim.delete_and_collect("pay/one");
    assert_eq!(grants(&sim), std::slice::from_ref(grant));

    let scope = (Kind::HttpRoute, None);
    sim.cluster
        .set_list_failure(&scope, Some(ListFailure::Failing("down".into())));
    sim.delete_and_collect("pay/two");
    assert_eq!(grants(&sim).len(), 1, "a route may be there unseen");
    sim.cluster.set_list_failure(&scope, None);
    sim.settle();
    assert_eq!(grants(&sim).len(), 0);
}

#[test]
fn without_reference_grants_a_teams_http_route_is_not_written() {
    let mut sim = platform(ENVOY);
    let scope = (Kind::ReferenceGrant, Some("openfaas".into()));
    sim.cluster.set_list_failure(
        &scope,
        Some(ListFailure::Forbidden("they are forbidden".into())),
    );
    sim.apply(
        "pay/api",
        &format!("{{domain: pay.test, function: f, {PARENT}}}"),
    );
    sim.assert_outcome(
        "pay/api",
        Reason::Unsupported,
        "through a ReferenceGrant, but they are forbidden",
    );
    assert_eq!(sim.cluster.owned_by(&key("pay/api")), []);
}

#[test]
fn a_teams_bypass_path_matches_whole_segments() {
    let mut sim = platform(ENVOY);
    sim.function("pay/ws", "{}");
    sim.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true, ingressType: traefik}",
    );
    assert_eq!(
        paths(&sim.ingress("pay/api")),
        ["Exact /pay", "Prefix /pay/"]
    );

    let mut old = Sim::with_teams(Served::assumed(17));
    old.grant("pay", "namespaces: [pay], domains: [pay.test]");
    old.function("pay/ws", "{}");
    old.apply(
        "pay/api",
        "{domain: pay.test, path: /pay, function: ws, bypassGateway: true}",
    );
    old.assert_outcome("pay/api", Reason::Unsupported, "whole segments");
}
