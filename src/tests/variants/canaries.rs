//! Variants on ingress-nginx, where each is a canary Ingress.

use super::helpers::{apply, on_gateway};
use crate::api::Kind;
use crate::api::json::text;
use crate::model::Reason;
use crate::tests::fake_cluster::{FakeCluster, yaml};
use crate::tests::gateway_api::ENVOY;

/// How many canary Ingresses `api` has.
fn canaries(fake: &FakeCluster) -> usize {
    fake.all(Kind::Ingress)
        .iter()
        .filter(|ingress| text(&ingress["metadata"]["name"]).starts_with("0-canary-api-"))
        .count()
}

#[test]
fn a_canary_follows_its_ingress_and_stays_while_that_does() {
    let mut fake = on_gateway(ENVOY);
    let spec = |more| {
        format!(
            "bypassGateway: true, routes: [{{path: /b, function: v7}}], variants: [{{function: v0, weight: 100}}{more}]"
        )
    };
    // There is no canary while someone else has the name of the route's Ingress.
    fake.put(
        Kind::Ingress,
        "api",
        yaml("spec: {rules: [{host: other.test}]}"),
    );
    apply(&mut fake, "api", &spec(""));
    fake.assert_outcome("api", Reason::NameTaken, "");
    assert_eq!(canaries(&fake), 0);
    fake.remove(Kind::Ingress, "api");
    assert_eq!(canaries(&fake), 1);

    // An edit that is refused keeps the canary.
    apply(&mut fake, "api", &spec(", {function: v1, headers: {a: b}}"));
    fake.assert_outcome("api", Reason::Unsupported, "one variant");
    assert_eq!(canaries(&fake), 1);

    // The canary goes with its variant.
    apply(&mut fake, "api", "path: /moved, bypassGateway: true");
    assert_eq!(canaries(&fake), 0);
}

#[test]
fn a_canary_does_not_begin_to_take_the_requests_of_another_function_ingress() {
    let mut fake = on_gateway(ENVOY);
    let other = "{domain: b.test, function: f, bypassGateway: true}";
    let words = "openfaas/other has a route to Service openfaas/f";
    let spec =
        |weight| format!("bypassGateway: true, variants: [{{function: v0, weight: {weight}}}]");

    // The canary is not written while another has a route to the same Service.
    fake.apply("other", other);
    apply(&mut fake, "api", &spec(10));
    fake.assert_outcome("api", Reason::Unsupported, words);
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
    fake.delete_and_collect("other");
    fake.assert_ready("api");

    // If the canary was there first, it gets a warning and can still be edited.
    fake.apply("other", other);
    assert!(fake.warnings("api")[0].contains(words));
    apply(&mut fake, "api", &spec(0));
    fake.assert_ready("api");

    // A second canary for the route is named.
    fake.apply_annotated(
        "other",
        "nginx.ingress.kubernetes.io/canary: 'true'",
        "{domain: a.test, function: v1, bypassGateway: true}",
    );
    assert!(
        matches!(&fake.warnings("api")[..], [only] if only.contains("openfaas/other is a canary for this route too"))
    );
}
