//! Upgrading from the last release, and rolling back to it, under real requests through all three Traefik providers.

use std::collections::BTreeMap;

use crate::gateway_api::{is_in_own_network, traefik_gateway};
use crate::harness::*;

const INPUT: &str = "tests/fixtures/release-259beee.yaml";
const RECORDING: &str = "tests/fixtures/release-259beee.out.json";
const KINDS: [&str; 4] = ["Certificate", "Middleware", "Ingress", "HTTPRoute"];

const PATHS: [&str; 4] = ["/a", "/users", "/users/7", "/ws/room"];
const ANSWERS: [&str; 4] = [
    "gateway got /function/home/a",
    "gateway got /function/list",
    "gateway got /function/users/7",
    "ws got /ws/room",
];

struct Stage {
    cluster: Cluster,
    /// Each with the host that it serves.
    proxies: [(Traefik, &'static str); 3],
}

impl Stage {
    fn new() -> Self {
        let (cluster, gateway) = traefik_gateway();
        cluster.install("cert-manager");
        cluster.class("nginx", "k8s.io/ingress-nginx");
        cluster.class("traefik", "traefik.io/ingress-controller");
        cluster.class("f5", "nginx.org/ingress-controller");
        let proxies = [
            (
                cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]),
                "nginx.example.test",
            ),
            (cluster.traefik_for_ingress("3.7"), "traefik.example.test"),
            (gateway, "gateway.example.test"),
        ];
        cluster.apply(&read(INPUT));
        Self { cluster, proxies }
    }

    /// The requests that do not get their answer.
    fn failures(&self) -> String {
        let mut failures = String::new();
        for (proxy, host) in &self.proxies {
            for (path, answer) in PATHS.into_iter().zip(ANSWERS) {
                // ingress-nginx's rewrite gives a bare mount a slash.
                let slash = if host.starts_with("nginx") && path == "/users" {
                    "/"
                } else {
                    ""
                };
                let got = proxy.get(host, path);
                if got != format!("{answer}{slash}") {
                    failures += &format!("{host}{path}: {got}. ");
                }
            }
        }
        failures
    }

    fn wait_until_served(&self) {
        documents(&read(INPUT))
            .iter()
            .for_each(|object| drop(self.cluster.ready(text(&object["metadata"]["name"]))));
        self.cluster.settled_writes();
        until_eq(|| self.failures(), "");
    }

    /// What has been written, without what the server adds.
    fn manifests(&self) -> Vec<Value> {
        let manifest = |kind: &str, object: Value| {
            let mut metadata = object["metadata"].clone();
            let kept = ["name", "annotations", "labels", "ownerReferences"];
            metadata
                .as_object_mut()
                .unwrap()
                .retain(|field, _| kept.contains(&field.as_str()));
            metadata["ownerReferences"][0]["uid"].take();
            let manifest = json!({"kind": kind, "metadata": metadata, "spec": object["spec"]});
            // The listeners' ports differ in each run.
            let https = self.proxies[2].0.https;
            serde_json::from_str(
                &manifest
                    .to_string()
                    .replace(&format!("\"port\":{https},"), "\"port\":\"HTTPS\","),
            )
            .unwrap()
        };
        let of = |kind| {
            self.cluster
                .list(kind)
                .into_iter()
                .map(move |object| manifest(kind, object))
        };
        KINDS.into_iter().flat_map(of).collect()
    }

    fn restore(&self, recording: &str) {
        let recording = recording.replace("\"HTTPS\"", &self.proxies[2].0.https.to_string());
        for mut object in serde_json::from_str::<Vec<Value>>(&recording).unwrap() {
            let owner = &mut object["metadata"]["ownerReferences"][0];
            owner["uid"] =
                self.cluster.get("FunctionIngress", text(&owner["name"]))["metadata"]["uid"]
                    .clone();
            self.cluster.put(object);
        }
    }

    fn uids(&self, kinds: &[&str]) -> BTreeMap<String, Value> {
        let of = |kind: &&str| {
            let entry = |object: Value| {
                (
                    format!("{kind} {}", object["metadata"]["name"]),
                    object["metadata"]["uid"].clone(),
                )
            };
            self.cluster
                .list(kind)
                .into_iter()
                .map(entry)
                .collect::<Vec<_>>()
        };
        kinds.iter().flat_map(of).collect()
    }
}

#[test]
fn what_the_release_wrote_is_adopted_with_no_failed_request() {
    if !is_in_own_network() {
        return;
    }
    let stage = Stage::new();
    stage.restore(&read(RECORDING));
    until_eq(|| stage.failures(), "");
    let before = stage.uids(&KINDS);
    let mut operator = None;
    let failures = under_load(
        || stage.failures(),
        || {
            operator = Some(stage.cluster.operator(&[]));
            stage.wait_until_served();
        },
    );
    assert_eq!(Vec::from_iter(failures), [""]);
    assert_eq!(stage.uids(&KINDS), before, "nothing is made anew");
    stage.cluster.assert_quiet_restart(operator.unwrap(), &[]);
}

/// `UPDATE_GOLDEN=1 hack/test release::` rewrites the recording.
#[test]
fn after_a_rollback_the_release_has_what_it_would_have_written_itself() {
    if !is_in_own_network() {
        return;
    }
    let stage = Stage::new();
    let operator = stage.cluster.operator(&[]);
    stage.wait_until_served();
    drop(operator);
    let routes = ["Ingress", "HTTPRoute", "Certificate"];
    let before = stage.uids(&routes);

    let _released = stage.cluster.released_operator();
    stage.wait_until_served();
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(
            format!("{ROOT}/{RECORDING}"),
            format!("{:#}\n", json!(stage.manifests())),
        )
        .unwrap();
    }
    until_eq(
        || json!(stage.manifests()),
        serde_json::from_str::<Value>(&read(RECORDING)).unwrap(),
    );
    assert_eq!(stage.uids(&routes), before, "no route is made anew");
}
