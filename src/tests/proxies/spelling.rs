//! How ingress-nginx, both HAProxy controllers and Skipper are told to serve a route.

use super::written::{FULL, assert_written};
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, annotations};

#[test]
fn ingress_nginx_and_aks_app_routing_get_the_same_regexes_and_annotations() {
    for controller in [
        "k8s.io/ingress-nginx",
        "webapprouting.kubernetes.azure.com/nginx",
        "approuting.kubernetes.azure.com/x",
    ] {
        let expected = "
            nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1
            nginx.ingress.kubernetes.io/proxy-read-timeout: '120'
            nginx.ingress.kubernetes.io/proxy-send-timeout: '120'
            nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: '120'
            nginx.ingress.kubernetes.io/preserve-trailing-slash: 'true'
            nginx.ingress.kubernetes.io/ssl-redirect: 'true'
            nginx.ingress.kubernetes.io/force-ssl-redirect: 'true'";
        assert_written(
            &mut FakeCluster::with_controller(controller),
            FULL,
            &["/v1[.]0/users/(.*)", "/v1[.]0/users$(.*)"],
            expected,
        );
    }
}

#[test]
fn haproxy_technologies_rewrites_in_a_back_end_of_the_routes_own() {
    let expected = r"
        haproxy.org/path-rewrite: ^(/v1[.]0/users)?(/.*)?$ /function/fn\2
        haproxy.org/backend-config-snippet: |-
          http-request set-path %[var(txn.path)]
          http-request replace-path ^(/v1[.]0/users)?(/.*)?$ /function/fn\2
        haproxy.org/standalone-backend: 'true'
        haproxy.org/timeout-server: 120s
        haproxy.org/ssl-redirect: 'true'
        haproxy.org/ssl-redirect-port: '443'";
    assert_written(
        &mut FakeCluster::with_controller("haproxy.org/ingress-controller/haproxy"),
        FULL,
        &["Prefix /v1.0/users"],
        expected,
    );
}

#[test]
fn haproxy_ingress_gets_each_annotation_under_both_prefixes() {
    let expected = "
        haproxy-ingress.github.io/rewrite-target: /function/fn
        haproxy-ingress.github.io/timeout-server: 120s
        haproxy-ingress.github.io/ssl-redirect: 'true'
        ingress.kubernetes.io/rewrite-target: /function/fn
        ingress.kubernetes.io/timeout-server: 120s
        ingress.kubernetes.io/ssl-redirect: 'true'";
    let mut fake = FakeCluster::with_controller("haproxy-ingress.github.io/controller");
    assert_written(&mut fake, FULL, &["Prefix /v1.0/users"], expected);

    // On a wildcard host, the mount becomes two paths and the target ends in a slash.
    let on_wildcard = expected.replace("/function/fn", "/function/fn/");
    assert_written(
        &mut fake,
        &FULL.replace("a.b", "'*.b'"),
        &["Exact /v1.0/users", "Prefix /v1.0/users/"],
        &on_wildcard,
    );
}

#[test]
fn skipper_keeps_a_users_filters_and_refuses_ones_that_would_cancel_the_rewrite() {
    let expected = r#"
        kubernetes.io/ingress.class: skipper
        zalando.org/skipper-filter: backendTimeout("120s") -> modPath("(?s)^(?:/v1[.]0/users)?(/.*)?$", "/function/fn${1}")"#;
    let mut fake = FakeCluster::new();
    assert_written(
        &mut fake,
        "{ingressType: skipper, domain: a.b, function: fn, path: /v1.0/users, timeout: 2m}",
        &["Prefix /v1.0/users"],
        expected,
    );

    // The user's filters come before our rewrite.
    let spec = "{domain: a.b, function: fn, ingressType: skipper}";
    fake.apply_annotated(
        "api",
        r#"{zalando.org/skipper-filter: 'clientRatelimit(3, "1m") -> compress()'}"#,
        spec,
    );
    let chain = annotations(&fake.ingress("api"))["zalando.org/skipper-filter"].clone();
    assert_eq!(
        chain,
        r#"clientRatelimit(3, "1m") -> compress() -> modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")"#
    );

    // A chain that does not parse is refused.
    fake.apply_annotated("api", "{zalando.org/skipper-filter: 'compress('}", spec);
    fake.assert_outcome("api", Reason::Unsupported, "not a chain of filters");
}
