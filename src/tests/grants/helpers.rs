//! The cluster that the tests of grants start from, and a way to see what it serves.

use crate::api::Kind;
use crate::proxy;
use crate::served::ParsedObject;
use crate::tests::fake_cluster::{FakeCluster, key, yaml};
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::platform;

/// The prefix of ingress-nginx's annotations.
pub const NGINX: &str = "nginx.ingress.kubernetes.io";

/// A platform where `pay` is granted `pay.test`, its subdomains and `api.test/pay`, and `wide` the rest of `*.test`.
/// Of the Services in `pay`, `ws` is a function's, `out` is an ExternalName and `by-hand` has no selector.
pub fn with_grants() -> FakeCluster {
    let mut fake = platform(ENVOY);
    let annotations = format!(
        "[external-dns.alpha.kubernetes.io/*, {NGINX}/*, {NGINX}/proxy-buffer*, cert-manager.io/*]"
    );
    let domains = "[' Pay.Test. ', '*.pay.test', api.test/pay/]";
    fake.grant(
        "pay",
        &format!("namespaces: [pay], domains: {domains}, functionNamespaces: [shared], annotations: {annotations}"),
    );
    fake.grant("wide", "namespaces: [wide], domains: ['*.test']");
    fake.deploy_function("pay/ws", "{}");
    fake.put(
        Kind::Service,
        "pay/out",
        yaml("spec: {type: ExternalName, externalName: gateway.openfaas, selector: {a: b}}"),
    );
    fake.put(
        Kind::Service,
        "pay/by-hand",
        yaml("spec: {ports: [{port: 8080}]}"),
    );
    fake
}

/// Each host and mount that a FunctionIngress's objects serve.
pub fn served_locations(fake: &FakeCluster, name: &str) -> Vec<String> {
    let mut all = Vec::new();
    for object in fake.cluster.owned_by(&key(name)) {
        for location in ParsedObject::of(&object, proxy::profiles()).locations() {
            all.push(format!("{}{}", location.host, location.mount));
        }
    }
    all.sort();
    all.dedup();
    all
}
