//! What a team is refused, and what it is told.

use super::helpers::{NGINX, served_locations, with_grants};
use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::{key, yaml};

#[test]
fn what_is_not_granted_is_refused_with_the_grant_that_it_needs() {
    let path_only = "domain: api.test, path: /pay, function: f";
    let own = "domain: pay.test, function: f";
    for (namespace, annotations, spec, words) in [
        (
            "nobody",
            "",
            "domain: a.example, path: /x, function: f",
            r#"namespaces: [nobody] and domains: ["a.example/x"]"#,
        ),
        (
            "pay",
            "",
            "domain: shop.test, function: f",
            "DomainGrant wide keeps *.test for others",
        ),
        ("pay", "", "domain: '', function: f", "every host"),
        (
            "pay",
            "",
            &format!("{own}, aliases: [notpay.test]"),
            "notpay.test",
        ),
        (
            "pay",
            "",
            &format!("{own}, redirectFrom: [api.test]"),
            "spec.redirectFrom: this is about the whole host",
        ),
        (
            "pay",
            "",
            "domain: api.test, function: f",
            r#"domains: ["api.test"]"#,
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /payroll, function: f",
            "api.test/payroll",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /Pay, function: f",
            "api.test/Pay",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, routes: [{{path: /other, function: g}}]"),
            "spec.routes[0]: ",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, tls: {{enabled: true}}"),
            "spec.tls: this is about the whole host",
        ),
        (
            "pay",
            "",
            &format!("{path_only}, tls: {{enabled: true, secretName: '', redirect: true}}"),
            "spec.tls.redirect: ",
        ),
        (
            "pay",
            "cert-manager.io/cluster-issuer: ca",
            path_only,
            "cert-manager.io/cluster-issuer: this is about the whole host",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-buffering: 'on'"),
            path_only,
            "about the whole host",
        ),
        (
            "wide",
            "",
            "domain: pay.test, function: f",
            "DomainGrant pay keeps pay.test for others",
        ),
        (
            "wide",
            "",
            "domain: x.pay.test, function: f",
            "keeps *.pay.test",
        ),
        (
            "wide",
            "",
            "domain: api.test, path: /PAY/x, function: f",
            "keeps api.test/pay",
        ),
        (
            "wide",
            "",
            "domain: '*.test', function: f",
            "*.test would get requests for ",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f.other",
            "functionNamespaces: [other]",
        ),
        (
            "pay",
            "",
            &format!("{own}, functionNamespace: openfaas-fn"),
            "functionNamespaces: [openfaas-fn]",
        ),
        (
            "pay",
            "",
            &format!("{own}, routes: [{{path: /a, function: g.other, async: true}}]"),
            "spec.routes[0].function: ",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f.other.pay",
            "is not NAME.NAMESPACE",
        ),
        (
            "pay",
            "",
            &format!("{own}, path: '/a/([0-9]+)'"),
            "is a regex",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: ws, bypassGateway: true, path: '/a(b)', pathType: Prefix",
            "for a regex",
        ),
        (
            "pay",
            "",
            &format!("{own}, rewrite: false"),
            "remove rewrite: false",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: out, bypassGateway: true",
            "is of type ExternalName",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: by-hand, bypassGateway: true",
            "has no selector",
        ),
        (
            "pay",
            "",
            &format!(
                "{own}, policy: {{forwardAuth: {{url: 'http://gateway.openfaas.svc:8080/function/x.other'}}}}"
            ),
            "[other]",
        ),
        (
            "pay",
            "",
            &format!(
                "{own}, policy: {{forwardAuth: {{url: 'http://gateway.openfaas:8080/system/info'}}}}"
            ),
            "/system/info",
        ),
        (
            "wide",
            "a.test/b: c",
            "domain: shop.test, function: f",
            "annotations: [a.test/b]",
        ),
        (
            "pay",
            &format!("{NGINX}/upstream-vhost: x"),
            own,
            "may not set",
        ),
        (
            "pay",
            &format!("{NGINX}/rewrite-target: /function/f.pay/$1"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            &format!("{NGINX}/server-alias: shop.test"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            &format!("{NGINX}/configuration-snippet: 'gzip on;'"),
            own,
            "no DomainGrant allows it",
        ),
        (
            "pay",
            "traefik.ingress.kubernetes.io/Router.Priority: '9999'",
            own,
            "no DomainGrant allows it",
        ),
    ] {
        let mut fake = with_grants();
        let name = format!("{namespace}/api");
        fake.apply_annotated(&name, &format!("{{{annotations}}}"), &format!("{{{spec}}}"));
        fake.assert_outcome(&name, Reason::NotAllowed, words);
        assert_eq!(fake.cluster.owned_by(&key(&name)), [], "{spec}");
    }
}

#[test]
fn a_granted_annotation_is_never_taken_for_a_rewrite() {
    let mut fake = with_grants();
    fake.put(
        Kind::IngressClass,
        "/contour",
        yaml("spec: {controller: projectcontour.io/ingress-controller}"),
    );
    let made_up = "external-dns.alpha.kubernetes.io/rewrite: /function/f.pay/";
    fake.apply_annotated(
        "pay/api",
        made_up,
        "{domain: pay.test, function: f, path: /, pathType: Prefix, ingressType: contour}",
    );
    fake.assert_outcome("pay/api", Reason::Unsupported, "");
    assert_eq!(served_locations(&fake, "pay/api"), [] as [&str; 0]);
}

#[test]
fn a_login_asks_only_a_granted_function_whatever_it_calls_the_gateway() {
    for url in [
        "http://gateway-external.openfaas/function/f.secret",
        "https://gw.test/%66unction/f.secret",
    ] {
        let mut fake = with_grants();
        fake.apply(
            "pay/api",
            &format!(
                "{{domain: pay.test, function: f, policy: {{forwardAuth: {{url: '{url}'}}}}}}"
            ),
        );
        fake.assert_outcome("pay/api", Reason::NotAllowed, "policy.forwardAuth.url");
    }
}

#[test]
fn a_team_may_not_set_a_login_by_annotation() {
    let mut fake = with_grants();
    fake.apply_annotated(
        "pay/api",
        &format!("{NGINX}/auth-url: http://a.test"),
        "{domain: pay.test, function: f}",
    );
    fake.assert_outcome("pay/api", Reason::NotAllowed, "may not set");

    // Nor may a team that has only a path set an annotation that is about the whole host.
    fake.apply_annotated(
        "pay/api",
        "external-dns.alpha.kubernetes.io/target: x",
        "{domain: api.test, path: /pay, function: f}",
    );
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "this is about the whole host",
    );
}
