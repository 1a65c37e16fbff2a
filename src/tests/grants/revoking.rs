//! What is withdrawn when a grant is narrowed or removed, and what stays.

use super::helpers::{served_locations, with_grants};
use crate::api::Kind;
use crate::api::json::items;
use crate::model::Reason;
use crate::proxy;
use crate::tests::fake_cluster::{FakeCluster, key, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::{PARENT, accept_all, platform};

/// Replaces the grant of the team `pay`.
fn grant_pay(fake: &mut FakeCluster, domains: &str, function_namespaces: &str) {
    let spec = format!(
        "namespaces: [pay], domains: [{domains}], functionNamespaces: [{function_namespaces}]"
    );
    fake.grant("pay", &spec);
}

/// Serves three mounts on two hosts. `how` is the field of the spec that chooses a class or a Gateway.
fn with_six_locations(how: &str) -> FakeCluster {
    let mut fake = platform("traefik.io/gateway-controller");
    grant_pay(&mut fake, "pay.test, alias.test", "shared");
    let routes = "routes: [{path: /a, function: a.shared}, {path: /b, function: b}]";
    fake.apply(
        "pay/api",
        &format!("{{domain: pay.test, aliases: [alias.test], function: f, {routes}, {how}}}"),
    );
    fake
}

/// Narrows the grant behind [`with_six_locations`] until it is gone, and checks what is left after each step.
fn revoke_step_by_step(fake: &mut FakeCluster, how: &str) {
    assert_eq!(served_locations(fake, "pay/api").len(), 6);

    // The alias is revoked.
    grant_pay(fake, "pay.test", "shared");
    assert_eq!(
        served_locations(fake, "pay/api"),
        ["pay.test/", "pay.test/a", "pay.test/b"],
        "{how}"
    );

    // The namespace of the function behind `/a` is revoked.
    grant_pay(fake, "pay.test", "");
    assert_eq!(
        served_locations(fake, "pay/api"),
        ["pay.test/", "pay.test/b"],
        "{how}"
    );

    // All of the host but one path is revoked.
    grant_pay(fake, "pay.test/b", "");
    assert_eq!(served_locations(fake, "pay/api"), ["pay.test/b"], "{how}");
    let mut rules = 0;
    for route in fake.all(Kind::HttpRoute) {
        rules += items(&route["spec"]["rules"]).len();
    }
    assert_eq!(
        rules,
        if how == PARENT { 2 } else { 0 },
        "no rule of a withdrawn mount is left"
    );

    fake.remove(Kind::DomainGrant, "/pay");
    assert_eq!(served_locations(fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn revoking_withdraws_what_was_revoked_and_no_more_until_it_is_granted_again() {
    for how in ["ingressType: nginx", "ingressType: traefik", PARENT] {
        let mut fake = with_six_locations(how);
        revoke_step_by_step(&mut fake, how);
        fake.assert_outcome("pay/api", Reason::NotAllowed, "Nothing is served meanwhile");
        assert_eq!(fake.cluster.owned_by(&key("pay/api")), []);
        assert_eq!(fake.cluster.all(Kind::ReferenceGrant).count(), 0);

        grant_pay(&mut fake, "pay.test, alias.test", "shared");
        assert_eq!(served_locations(&fake, "pay/api").len(), 6);
    }
}

#[test]
fn revoking_withdraws_what_was_revoked_and_no_more_while_the_spec_is_invalid() {
    for how in ["ingressType: nginx", "ingressType: traefik", PARENT] {
        let mut fake = with_six_locations(how);
        fake.apply("pay/api", "{domain: 'not a host', function: f}");
        revoke_step_by_step(&mut fake, how);
    }
}

#[test]
fn a_revoked_host_leaves_the_certificate_and_the_listeners() {
    let tls = "domain: pay.test, aliases: [alias.test], function: f, tls: {enabled: true, issuerRef: {name: ca}}";
    for how in ["ingressType: nginx", PARENT] {
        let mut fake = platform(ENVOY);
        fake.grant("alias", "namespaces: [pay], domains: [alias.test]");
        fake.apply("pay/api", &format!("{{{tls}, {how}}}"));
        accept_all(&mut fake);
        fake.assert_ready("pay/api");
        fake.remove(Kind::DomainGrant, "/alias");
        let mut left = Vec::new();
        for &kind in proxy::kinds() {
            for manifest in fake.all(kind) {
                left.push(manifest["spec"].to_string());
            }
        }
        assert!(
            left.iter().all(|spec| !spec.contains("alias.test")),
            "{left:?}"
        );
        assert_eq!(
            left.iter().filter(|spec| spec.contains("pay.test")).count(),
            if how == PARENT { 3 } else { 1 }
        );
    }
}

#[test]
fn a_revoked_annotation_or_a_service_that_comes_to_lead_out_withdraws_the_route() {
    let mut fake = with_grants();
    fake.apply_annotated(
        "pay/noted",
        "{external-dns.alpha.kubernetes.io/ttl: '60'}",
        "{domain: pay.test, function: f}",
    );
    fake.apply(
        "pay/ws",
        "{domain: pay.test, path: /ws, function: ws, bypassGateway: true}",
    );

    // A Service that is only missing withdraws nothing.
    fake.remove(Kind::Service, "pay/ws");
    fake.assert_outcome("pay/ws", Reason::BackendNotFound, "Routed meanwhile");

    // The Service comes back as an ExternalName, and the annotation is revoked.
    fake.put(
        Kind::Service,
        "pay/ws",
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas}"),
    );
    fake.grant("pay", "namespaces: [pay], domains: [pay.test]");
    for name in ["pay/noted", "pay/ws"] {
        fake.assert_outcome(name, Reason::NotAllowed, "Nothing is served");
    }

    // A new route is not served before its Service exists.
    fake.apply(
        "pay/early",
        "{domain: pay.test, path: /early, function: later, bypassGateway: true}",
    );
    fake.assert_outcome("pay/early", Reason::BackendNotFound, "Nothing is served");
}

#[test]
fn an_edit_beyond_the_grant_takes_nothing_down() {
    let mut fake = with_grants();
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    let before = fake.cluster.owned_by(&key("pay/api"));
    fake.apply("pay/api", "{domain: shop.test, function: f}");
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "Served meanwhile: pay.test/ on class nginx",
    );
    assert_eq!(fake.cluster.owned_by(&key("pay/api")), before);
}

#[test]
fn a_more_specific_grant_takes_its_host_from_a_wider_one() {
    let mut fake = with_grants();
    fake.apply("wide/shop", "{domain: shop.test, function: f}");
    fake.apply("shop/shop", "{domain: shop.test, function: f}");
    fake.grant("shop", "namespaces: [shop], domains: [shop.test]");
    fake.assert_outcome("wide/shop", Reason::NotAllowed, "Nothing is served");
    assert_eq!(fake.request_nginx("shop.test", "/x"), "/function/f.shop/x");
}

#[test]
fn routes_that_have_outlived_their_function_ingress_are_withdrawn_too() {
    for terminates in [false, true] {
        let mut fake = with_grants();
        fake.apply("pay/api", "{domain: pay.test, function: f}");
        if terminates {
            fake.edit(Kind::FunctionIngress, "pay/api", |object| {
                object.meta.terminating = true
            });
        } else {
            fake.delete("pay/api");
        }
        assert_eq!(served_locations(&fake, "pay/api"), ["pay.test/"]);
        fake.remove(Kind::DomainGrant, "/pay");
        assert_eq!(served_locations(&fake, "pay/api"), [] as [&str; 0]);
    }
}

#[test]
fn an_invalid_spec_does_not_keep_an_f5_master_once_its_grant_has_gone() {
    let mut fake = platform(ENVOY);
    let class = yaml("spec: {controller: nginx.org/ingress-controller}");
    fake.put(Kind::IngressClass, "/nginx", class);
    fake.deploy_function("pay/f", "{}");
    let route = "function: f, bypassGateway: true";
    fake.apply(
        "pay/api",
        &format!("{{domain: pay.test, {route}, routes: [{{path: /a, {route}}}]}}"),
    );
    fake.apply("pay/api", "{domain: pay.test}");
    assert_eq!(fake.all(Kind::Ingress).len(), 3);
    fake.remove(Kind::DomainGrant, "/pay");
    assert_eq!(fake.cluster.owned_by(&key("pay/api")), []);
}
