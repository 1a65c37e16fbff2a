//! What a release of ours wrote, kept so that every later one can be started on it.
//!
//! `tests/fixtures/NAME.yaml` has what users applied, and `NAME.out.json` all that the cluster then held. To record a
//! release, run its test with `RECORD_WITH` set to that release's binary.

use crate::harness::*;

/// An owner comes before what it owns, and what a route refers to comes before the route.
const KINDS: [&str; 12] = [
    "DomainGrant",
    "FunctionIngressSet",
    "FunctionIngress",
    "Service",
    "ReferenceGrant",
    "Certificate",
    "Middleware",
    "SecurityPolicy",
    "BackendTrafficPolicy",
    "ListenerSet",
    "Ingress",
    "HTTPRoute",
];
const OUR_KINDS: [&str; 3] = ["DomainGrant", "FunctionIngressSet", "FunctionIngress"];
const RECORD: &str = "ingress-operator.openfaas.com/record";

pub struct Recording {
    name: &'static str,
    /// The port of the Gateway's HTTPS listener, which differs in each run.
    pub https: u16,
}

impl Recording {
    pub fn named(name: &'static str) -> Self {
        Self { name, https: 443 }
    }

    /// Leaves the cluster as the release did, which ran with these flags.
    pub fn restore(&self, cluster: &Cluster, flags: &[&str]) {
        if let Some(binary) = std::env::var_os("RECORD_WITH") {
            return self.record(cluster, isolated(binary), flags);
        }
        let recorded = read(&self.output()).replace("\"HTTPS\"", &self.https.to_string());
        for mut object in serde_json::from_str::<Vec<Value>>(&recorded).unwrap() {
            let namespace = text(&object["metadata"]["namespace"]).to_owned();
            if let Some(owner) = object.pointer_mut("/metadata/ownerReferences/0") {
                let live = cluster.get(
                    text(&owner["kind"]),
                    &format!("{namespace}/{}", text(&owner["name"])),
                );
                owner["uid"] = live["metadata"]["uid"].clone();
            }
            let status = object["status"].take();
            let stored = cluster.put(object);
            if status.is_object() {
                cluster.set_status(text(&stored["kind"]), &name_of(&stored), &status);
            }
        }
    }

    fn output(&self) -> String {
        format!("tests/fixtures/{}.out.json", self.name)
    }

    fn record(&self, cluster: &Cluster, release: std::process::Command, flags: &[&str]) {
        cluster.apply(&read(&format!("tests/fixtures/{}.yaml", self.name)));
        let _operator = cluster
            .run_operator(release, &cluster.file("operator.kubeconfig"), flags)
            .ready();
        wait_until_ready(cluster);
        let manifests = Value::from_iter(written(cluster).iter().map(manifest));
        let recorded = format!("{manifests:#}\n").replace(
            &format!("\"port\": {},", self.https),
            "\"port\": \"HTTPS\",",
        );
        std::fs::write(format!("{ROOT}/{}", self.output()), recorded).unwrap();
    }
}

/// Waits until every FunctionIngress and set is Ready, and the operator has nothing left to do.
pub fn wait_until_ready(cluster: &Cluster) {
    cluster.settled_writes();
    let not_ready = || {
        let mut found = Vec::new();
        for object in written(cluster) {
            let ready = &object["status"]["conditions"][0];
            if text(&object["kind"]).starts_with("FunctionIngress")
                && ready["reason"] != "Reconciled"
            {
                found.push(format!("{}: {ready}", name_of(&object)));
            }
        }
        found
    };
    until(not_ready, Vec::is_empty);
    cluster.settled_writes();
}

/// Our resources, and the objects that the operator wrote for them, in every namespace.
pub fn written(cluster: &Cluster) -> Vec<Value> {
    let mut all = Vec::new();
    for kind in KINDS {
        let everywhere = cluster.path(kind, "").replace("/namespaces/openfaas", "");
        let list = match cluster.call("GET", &everywhere, &Value::Null) {
            Err((404, _)) => continue,
            answer => answer.unwrap(),
        };
        for mut object in items(&list["items"]).iter().cloned() {
            object["kind"] = json!(kind);
            if kind != "Service" || annotation(&object, RECORD).is_string() {
                all.push(object);
            }
        }
    }
    all
}

pub fn name_of(object: &Value) -> String {
    let metadata = &object["metadata"];
    format!(
        "{}/{}",
        text(&metadata["namespace"]),
        text(&metadata["name"])
    )
}

/// An object without what the server or the proxy adds.
fn manifest(object: &Value) -> Value {
    let mut manifest = json!({"kind": object["kind"], "spec": object["spec"]});
    for field in [
        "namespace",
        "name",
        "annotations",
        "labels",
        "ownerReferences",
    ] {
        if let Some(value) = object["metadata"].get(field) {
            manifest["metadata"][field] = value.clone();
        }
    }
    if let Some(uid) = manifest.pointer_mut("/metadata/ownerReferences/0/uid") {
        uid.take();
    }
    if OUR_KINDS.contains(&text(&object["kind"])) {
        manifest["status"] = object["status"].clone();
    }
    if let Some(spec) = manifest["spec"].as_object_mut() {
        spec.retain(|field, _| !field.starts_with("clusterIP"));
    }
    manifest
}
