//! A route with methods or variants never takes the requests of a longer route.

use super::helpers::{TRAEFIK, answers, apply, on_gateway};
use crate::api::Kind;
use crate::model::{METHODS, Reason};
use crate::tests::fake_cluster::{FakeCluster, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::simulator::models::{self, Answer, Model, Request};
use crate::tests::teams::PARENT;

#[test]
fn a_longer_route_keeps_its_redirect_and_holds_up_nobody_while_it_waits_for_its_gateway() {
    let mut fake = on_gateway(TRAEFIK);
    let anyone = "allowedRoutes: {namespaces: {from: All}}";
    let listeners = format!(
        "[{{name: http, protocol: HTTP, port: 80, {anyone}}}, {{name: https, protocol: HTTPS, port: 443, {anyone}}}]"
    );
    fake.put(
        Kind::Gateway,
        "infra/edge",
        yaml(&format!(
            "spec: {{gatewayClassName: class, listeners: {listeners}}}"
        )),
    );
    fake.apply(
        "admin",
        &format!(
            "{{domain: a.test, path: /api/admin, function: v0, tls: {{enabled: true, redirect: true}}, {PARENT}}}"
        ),
    );
    fake.apply(
        "api",
        &format!("{{domain: a.test, path: /api, function: f, methods: [POST], {PARENT}}}"),
    );
    fake.assert_outcome("api", Reason::NotAccepted, "has not answered");
    let objects = Vec::from_iter(fake.cluster.all(Kind::HttpRoute));
    let request = Request {
        method: "POST",
        ..Request::new("http", "a.test", "/api/admin/x")
    };
    assert_eq!(
        models::TRAEFIK_GATEWAY.serve(&Vec::from_iter(&objects), &request),
        [Answer::Redirected]
    );
}

/// The path that arrives for each answer to a PUT. It is empty for an answer that reaches nothing.
fn put_arrives_as(fake: &FakeCluster, model: &Model, path: &str) -> Vec<String> {
    let request = Request {
        method: "PUT",
        ..Request::new("http", "a.test", path)
    };
    let mut paths = Vec::new();
    for answer in answers(fake, model, &request) {
        match answer {
            Answer::Reached { path, .. } => paths.push(path),
            _ => paths.push(String::new()),
        }
    }
    paths
}

#[test]
fn a_new_variant_waits_for_a_longer_route_that_cannot_be_kept_ahead_of_it() {
    // Traefik's Gateway has them in one HTTPRoute unless their policies differ.
    for (model, policy) in [
        (&models::KONG, "null"),
        (&models::TRAEFIK_GATEWAY, "{allowFrom: [10.0.0.0/8]}"),
    ] {
        let mut fake = on_gateway(model.controller);
        let spec = |longer: &str, variant: &str| {
            let longer = format!("{{path: /a/w, function: v7, policy: {policy}, {longer}}}");
            format!("path: /a, variants: [{variant}], routes: [{longer}], {PARENT}")
        };
        let unsupported =
            format!("methods: {METHODS:?}, variants: [{{function: v6, headers: {{a: b}}}}]");
        let put = "methods: [PUT]";
        apply(&mut fake, "api", &spec("", ""));
        apply(
            &mut fake,
            "api",
            &spec(&unsupported, &format!("{{function: v0, {put}}}")),
        );
        assert_eq!(put_arrives_as(&fake, model, "/a/w/x"), ["/function/v7/x"]);
        fake.assert_outcome(
            "api",
            Reason::Unsupported,
            "so that no request goes astray: /a",
        );

        // One that the longer route is ahead of already can still be edited.
        apply(
            &mut fake,
            "api",
            &spec("", &format!("{{function: v0, {put}}}")),
        );
        apply(
            &mut fake,
            "api",
            &spec(&unsupported, &format!("{{function: v1, {put}}}")),
        );
        assert_eq!(
            [
                put_arrives_as(&fake, model, "/a/w/x"),
                put_arrives_as(&fake, model, "/a/x")
            ],
            [["/function/v7/x"], ["/function/v1/x"]]
        );
    }
}

#[test]
fn a_shorter_route_is_not_published_over_a_path_that_is_lost_to_a_route_with_methods() {
    let mut fake = on_gateway(ENVOY);
    let other = |methods| format!("path: /admin, methods: [{methods}], {PARENT}");
    apply(&mut fake, "other", &other("GET"));
    apply(
        &mut fake,
        "api",
        &format!("routes: [{{path: /admin, function: v0}}], {PARENT}"),
    );
    fake.assert_outcome(
        "api",
        Reason::RouteConflict,
        "so that no request goes astray: /",
    );
    assert_eq!(fake.all(Kind::HttpRoute).len(), 1);

    // Now no request for that path is left over.
    apply(&mut fake, "other", &other(""));
    assert_eq!(fake.all(Kind::HttpRoute).len(), 2);
}
