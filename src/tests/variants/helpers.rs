//! The cluster that the tests of variants start from, and ways to edit and to ask it.

use crate::api::Kind;
use crate::tests::fake_cluster::{FakeCluster, yaml};
use crate::tests::simulator::models::{Answer, Model, Request};
use crate::tests::teams::{accept_all, platform, proxy_objects};

/// The controller name of Traefik as a Gateway.
pub const TRAEFIK: &str = "traefik.io/gateway-controller";

/// The gateway's Service selects pods, and the functions `f` and `v0` to `v7` have Services beside it.
pub fn on_gateway(controller: &str) -> FakeCluster {
    let mut fake = platform(controller);
    let gateway =
        "spec: {selector: {app: gateway}, ports: [{name: http, port: 8080, targetPort: web}]}";
    fake.put(Kind::Service, "gateway", yaml(gateway));
    for number in 0..8 {
        fake.deploy_function(&format!("v{number}"), "{}");
    }
    fake.deploy_function("f", "{}");
    fake
}

/// Applies a FunctionIngress for `f` on `a.test` with these further fields, and has the Gateway accept its routes.
pub fn apply(fake: &mut FakeCluster, name: &str, fields: &str) {
    fake.apply(name, &format!("{{domain: a.test, function: f, {fields}}}"));
    accept_all(fake);
}

/// What a proxy may answer to a request, given all that is in the cluster.
pub fn answers(fake: &FakeCluster, model: &Model, request: &Request) -> Vec<Answer> {
    let objects = proxy_objects(fake);
    model.serve(&Vec::from_iter(&objects), request)
}
