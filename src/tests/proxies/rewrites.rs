//! Which routes get our rewrite, which get the user's, and which are refused for want of one.

use serde_json::Value;

use super::written::F5;
use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, annotations, paths};

#[test]
fn an_unknown_proxy_gets_no_route_unless_the_user_rewrites_or_does_without() {
    let mut fake = FakeCluster::new();
    let spec = "{domain: a.b, function: fn, ingressType: kong}";
    for not_a_rewrite in [
        "{}",
        "{description: 'see https://wiki.test/function/a'}",
        "{example.com/auth-url: 'http://gateway:8080/function/auth'}",
    ] {
        fake.apply_annotated("api", not_a_rewrite, spec);
        fake.assert_outcome("api", Reason::Unsupported, "set rewrite: false");
        assert_eq!(fake.ingress("api"), Value::Null);
    }

    // The user's own rewrite is enough.
    fake.apply_annotated("api", "{konghq.com/rewrite: /function/fn/$1}", spec);
    assert_eq!(paths(&fake.ingress("api")), ["/(.*)"]);

    // So is `rewrite: false`, with warnings.
    fake.apply(
        "api",
        "{domain: a.b, function: fn, ingressType: kong, rewrite: false, path: /v1, timeout: 1m}",
    );
    assert_eq!(paths(&fake.ingress("api")), ["/v1"]);
    let expected = [
        "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published",
        "no IngressClass is called kong",
        "spec.timeout is not applied, because class kong has no setting for it on an Ingress",
    ];
    assert_eq!(fake.warnings("api"), expected);

    // A route that bypasses the gateway needs no rewrite.
    fake.apply(
        "api",
        "{domain: a.b, function: fn, ingressType: kong, bypassGateway: true}",
    );
    assert_eq!(paths(&fake.ingress("api")), ["/"]);
}

const REWRITE_TARGET: &str = "nginx.ingress.kubernetes.io/rewrite-target";

/// Gives the rewrite target of each Ingress.
fn rewrite_targets(fake: &FakeCluster) -> Vec<Value> {
    let mut targets = Vec::new();
    for ingress in fake.all(Kind::Ingress) {
        targets.push(annotations(&ingress)[REWRITE_TARGET].clone());
    }
    targets
}

#[test]
fn a_users_rewrite_is_for_the_top_level_route_alone() {
    let mut fake = FakeCluster::new();
    fake.apply_annotated(
        "api",
        &format!("{REWRITE_TARGET}: /async-function/a/$1"),
        "{domain: a.b, function: a, routes: [{path: /b, function: b}]}",
    );
    assert_eq!(
        rewrite_targets(&fake),
        ["/async-function/a/$1", "/function/b/$1"]
    );
}

#[test]
fn a_mention_of_a_function_is_not_taken_for_a_rewrite() {
    let haproxy = ("haproxy.org/path-rewrite", r"(.*) /function/fn\1");
    for (controller, mention, (key, ours)) in [
        (
            "zalando.org/skipper",
            r#"zalando.org/skipper-filter: webhook("http://gateway:8080/function/auth")"#,
            (
                "zalando.org/skipper-filter",
                r#"webhook("http://gateway:8080/function/auth") -> modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")"#,
            ),
        ),
        (
            "haproxy.org/ingress-controller",
            "haproxy.org/set-host: /function/fn",
            haproxy,
        ),
        (
            "haproxy.org/ingress-controller",
            "ingress.kubernetes.io/rewrite-target: /function/fn",
            haproxy,
        ),
        (
            F5,
            "nginx.org/location-snippets: auth_request /function/auth;",
            (
                "nginx.org/rewrites",
                "serviceName=gateway rewrite=/function/fn/",
            ),
        ),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        fake.apply_annotated("api", mention, "{domain: a.b, function: fn}");
        assert_eq!(annotations(&fake.ingress("api"))[key], ours, "{mention}");
    }
}

#[test]
fn a_rewrite_for_a_bypass_route_does_not_replace_another_routes() {
    let mut fake = FakeCluster::new();
    let spec = "{domain: a.b, function: app, bypassGateway: true, path: '/app/(.*)', \
        routes: [{path: /b, function: b}]}";
    fake.apply_annotated("api", &format!("{REWRITE_TARGET}: /$1"), spec);
    assert_eq!(rewrite_targets(&fake), ["/$1", "/function/b/$1"]);
}
