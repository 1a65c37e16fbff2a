//! What a DomainGrant gives a team.

use serde_json::Value;

use super::helpers::{NGINX, with_grants};
use crate::model::Reason;
use crate::tests::fake_cluster::key;
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

#[test]
fn what_is_granted_is_served() {
    for (namespace, annotations, spec) in [
        (
            "pay",
            "",
            "domain: pay.test, aliases: [a.b.pay.test, '*.x.pay.test'], redirectFrom: [www.pay.test], function: f",
        ),
        (
            "pay",
            "",
            "domain: '*.pay.test', function: f.shared, tls: {enabled: true, redirect: true}",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /pay, function: f, routes: [{path: /pay/x, pathType: Exact, function: g, functionNamespace: shared}]",
        ),
        (
            "pay",
            "",
            "domain: api.test, path: /pay/(.*), function: f, tls: {enabled: true, secretName: ''}",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: ws, bypassGateway: true",
        ),
        (
            "pay",
            "",
            "domain: pay.test, function: f, policy: {forwardAuth: {url: 'http://gateway.openfaas:8080/function/login.pay'}}",
        ),
        (
            "pay",
            "external-dns.alpha.kubernetes.io/ttl: '60', argocd.argoproj.io/sync-wave: '1'",
            "domain: pay.test, function: f",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-body-size: 1m"),
            "domain: api.test, path: /pay, function: f",
        ),
        (
            "pay",
            &format!("{NGINX}/proxy-buffering: 'on'"),
            "domain: pay.test, function: f",
        ),
        ("wide", "", "domain: shop.test, function: f"),
        ("wide", "", "domain: api.test, path: /payroll, function: f"),
        ("wide", "", "domain: '*.shop.test', function: f"),
    ] {
        let mut fake = with_grants();
        let name = format!("{namespace}/api");
        fake.apply_annotated(&name, &format!("{{{annotations}}}"), &format!("{{{spec}}}"));
        assert_eq!(
            fake.outcome(&name).reason,
            Reason::Reconciled,
            "{spec}: {}",
            fake.outcome(&name)
        );
    }
}

#[test]
fn a_team_with_only_a_path_says_nothing_of_the_hosts_certificate() {
    let mut fake = with_grants();
    fake.apply(
        "pay/api",
        "{domain: api.test, path: /pay, function: f, tls: {enabled: true, secretName: ''}}",
    );
    assert_eq!(
        fake.report("pay/api").url.as_deref(),
        Some("https://api.test/pay")
    );
    assert_eq!(fake.ingress("pay/api")["spec"]["tls"], Value::Null);
}

#[test]
fn a_mount_above_another_teams_path_is_served_with_a_warning() {
    let mut fake = with_grants();
    fake.apply("wide/site", "{domain: api.test, function: f}");
    fake.assert_ready("wide/site");
    assert!(
        fake.warnings("wide/site")[0].starts_with("DomainGrant pay keeps api.test/pay for others")
    );
}

#[test]
fn two_grants_with_one_entry_share_it() {
    let mut fake = with_grants();
    fake.grant("too", "namespaces: [too], domains: [pay.test]");
    fake.apply("pay/api", "{domain: pay.test, function: f}");
    fake.apply("too/api", "{domain: pay.test, path: /too, function: f}");
    fake.assert_ready("pay/api");
    fake.assert_ready("too/api");
}

#[test]
fn a_path_that_two_are_granted_at_once_goes_to_the_older() {
    for (older, younger) in [("a/api", "b/api"), ("b/api", "a/api")] {
        let mut fake = platform(ENVOY);
        // The older's namespace has had the last turn.
        for (name, function) in [(older, "f"), (younger, "f"), (older, "g")] {
            fake.apply(
                name,
                &format!("{{domain: both.test, function: {function}}}"),
            );
            fake.cluster.roster.memo(&key(name)).unwrap().reason = Some(Reason::NotAllowed);
        }
        fake.grant("both", "namespaces: [a, b], domains: [both.test]");
        fake.assert_ready(older);
    }
}
