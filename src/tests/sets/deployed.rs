//! The condition `FunctionsDeployed`.

use super::helpers::published;
use crate::api::json::text;
use crate::cluster::Namespaces;
use crate::tests::fake_cluster::FakeCluster;

/// The type, status, reason and message of the condition after `Ready`, joined by spaces. Each is empty if there is
/// no such condition.
fn functions_deployed(fake: &FakeCluster) -> String {
    let status = fake.status("api");
    let condition = &status["conditions"][1];
    ["type", "status", "reason", "message"]
        .map(|field| text(&condition[field]).to_owned())
        .join(" ")
}

#[test]
fn functions_deployed_says_what_can_be_seen_and_leaves_ready_alone() {
    let mut fake = published();
    let functions = vec!["openfaas-fn".into()];
    fake.cluster.set_namespaces(Namespaces {
        watched: Some(vec!["openfaas".into()]),
        functions,
        gateway: None,
    });
    for (routes, start) in [
        ("function: a", "FunctionsDeployed True Deployed"),
        ("function: a.unread", "   "),
        (
            "function: a, routes: [{path: /z, function: z.unread}]",
            "FunctionsDeployed Unknown NamespaceNotRead Cannot tell for z.unread",
        ),
        (
            "function: a, routes: [{path: /z, function: z}]",
            "FunctionsDeployed False FunctionNotFound Not deployed: openfaas-fn/z;",
        ),
    ] {
        fake.apply("api", &format!("{{domain: api.test, {routes}}}"));
        fake.assert_ready("api");
        let condition = functions_deployed(&fake);
        assert!(condition.starts_with(start), "{condition}");
    }
    fake.deploy_function("openfaas-fn/z", "{}");
    assert!(functions_deployed(&fake).starts_with("FunctionsDeployed True"));
}
