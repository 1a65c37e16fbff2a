//! The objects that are written for a variant on a Gateway.

use serde_json::{Value, json};

use super::helpers::{TRAEFIK, apply, on_gateway};
use crate::api::Kind;
use crate::api::json::{items, text};
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::tests::fake_cluster::{FakeCluster, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::PARENT;

/// The manifests of the objects that are written for `api`.
struct Written {
    services: Vec<Value>,
    middlewares: Vec<Value>,
    http_routes: Vec<Value>,
}

/// The manifests of a kind that are named after `api`.
fn named_after_api(fake: &FakeCluster, kind: Kind) -> Vec<Value> {
    let mut manifests = fake.all(kind);
    manifests.retain(|manifest| text(&manifest["metadata"]["name"]).contains("api"));
    manifests
}

/// Gives `api` these variants, and asserts that it is ready.
fn publish_variants(fake: &mut FakeCluster, variants: &str) -> Written {
    apply(fake, "api", &format!("variants: [{variants}], {PARENT}"));
    fake.assert_ready("api");
    Written {
        services: named_after_api(fake, Kind::Service),
        middlewares: named_after_api(fake, MIDDLEWARE),
        http_routes: named_after_api(fake, Kind::HttpRoute),
    }
}

#[test]
fn a_share_has_a_service_for_as_long_as_it_is_in_the_spec_and_a_weight_changes_one_object() {
    let mut fake = on_gateway(TRAEFIK);
    let before = publish_variants(&mut fake, "{function: v0, weight: 0}");
    assert_eq!(
        before.services[0]["spec"],
        yaml(
            "{type: ClusterIP, selector: {app: gateway}, ports: [{name: http, port: 8080, targetPort: web}]}"
        )
    );

    // A new weight changes only the HTTPRoute.
    let after = publish_variants(&mut fake, "{function: v0, weight: 100}");
    assert_eq!(after.services, before.services);
    assert_eq!(after.middlewares, before.middlewares);
    assert_ne!(after.http_routes, before.http_routes);

    // The Service and the Middlewares go with the share.
    let without = publish_variants(&mut fake, "");
    assert_eq!(without.services.len(), 0);
    assert_eq!(without.middlewares.len(), 0);
    assert_eq!(without.http_routes.len(), 1);
}

#[test]
fn a_variant_has_the_routes_namespace_and_a_way_round_a_guard_is_named() {
    let mut fake = on_gateway(ENVOY);
    let admin =
        "{path: /admin, function: f.prod, methods: [GET], policy: {allowFrom: [10.0.0.0/8]}}";
    fake.apply("api", &format!("{{domain: a.test, function: f.prod, variants: [{{function: v, methods: [PUT]}}], routes: [{admin}], {PARENT}}}"));

    // The variant's function is in the namespace of the route's.
    assert!(
        json!(fake.all(Kind::HttpRoute))
            .to_string()
            .contains("/function/v.prod")
    );

    // The guard on `/admin` is for GET alone.
    assert!(
        fake.warnings("api")[0].contains("any other method gets to the same function through /")
    );
}

/// The rule that is written for a variant that matches PUT, given further fields of the route and of the variant.
fn rule_for_put(route: &str, variant: &str) -> Value {
    let mut fake = on_gateway(ENVOY);
    apply(
        &mut fake,
        "api",
        &format!("{route} variants: [{{function: v0, methods: [PUT], {variant}}}], {PARENT}"),
    );
    let rules = fake.get(Kind::HttpRoute, "api")["spec"]["rules"].clone();
    items(&rules)
        .iter()
        .find(|rule| rule["matches"][0]["method"] == "PUT")
        .unwrap()
        .clone()
}

#[test]
fn a_variant_can_have_its_own_namespace_and_be_async() {
    let rule = rule_for_put("path: /a,", "functionNamespace: next, async: true");
    assert_eq!(
        rule["filters"][0]["urlRewrite"]["path"]["replacePrefixMatch"],
        "/async-function/v0.next"
    );
}

#[test]
fn a_variant_can_have_its_own_port() {
    let rule = rule_for_put("bypassGateway: true,", "port: 9090");
    assert_eq!(rule["backendRefs"][0]["name"], "v0");
    assert_eq!(rule["backendRefs"][0]["port"], 9090);
}
