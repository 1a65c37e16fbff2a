//! Objects that anyone can store, and that cost a careless reader far more than their size.

use super::*;

/// The chart's limit on memory, in MiB.
pub fn memory_limit() -> f64 {
    let values = yaml(&read("chart/values.yaml"));
    text(&values["resources"]["limits"]["memory"])
        .trim_end_matches("Mi")
        .parse()
        .unwrap()
}

/// Lists within lists, deeper than serde_json parses.
pub fn nested() -> Value {
    let mut value = json!(1);
    for _ in 0..130 {
        value = Value::Array(vec![value]);
    }
    value
}

/// A list that takes this many bytes as JSON, and a hundred times that as a tree.
pub fn tiny_maps(bytes: usize) -> Value {
    Value::Array(vec![json!({"": 0}); bytes / r#"{"":0},"#.len()])
}

/// A FunctionIngress with this policy. `json!` would copy the policy.
pub fn with_policy(policy: Value) -> Value {
    let mut object = json!({"spec": {"domain": "hostile.test", "function": "f"}});
    object["spec"]["policy"] = policy;
    object
}

/// A Middleware whose plugin has these settings.
pub fn with_plugin(settings: Value) -> Value {
    let mut object = json!({});
    object["spec"]["plugin"]["x"] = settings;
    object
}

/// A cluster with the CRDs and the class for sets on Traefik, and the namespace `openfaas-fn`.
pub fn cluster_for_sets() -> Cluster {
    let cluster = Cluster::start("1.34");
    cluster.apply(&read("crds/functioningresssets.yaml"));
    cluster.install("traefik");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.class("traefik", "traefik.io/ingress-controller");
    cluster.set("Namespace", "openfaas-fn", "{}");
    cluster
}

/// Deploys a function that has the annotation `group`.
pub fn deploy(cluster: &Cluster, name: &str, group: &str) {
    let spec = json!({"clusterIP": "None", "selector": {"faas_function": name}, "ports": [{"port": 8080}]});
    let service = json!({"metadata": {"annotations": {"group": group}}, "spec": spec});
    cluster.create("Service", &format!("openfaas-fn/{name}"), service);
}

/// A set for the functions of one group, each of which gets one route.
pub fn small_set(group: &str) -> Value {
    let template = json!({"spec": {"domain": format!("{{function}}.{group}.test")}});
    json!({"spec": {"functions": {"annotations": {"group": group}}, "template": template}})
}

/// The same with 100 routes on 16 hosts on Traefik, which is 1,700 objects for each function.
pub fn large_set(group: &str) -> Value {
    let mut set = small_set(group);
    let spec = &mut set["spec"]["template"]["spec"];
    spec["ingressType"] = json!("traefik");
    spec["aliases"] = (0..15)
        .map(|n| format!("{{function}}.a{n}.{group}.test"))
        .collect();
    spec["routes"] = (0..100)
        .map(|n| json!({"path": format!("/r{n}"), "function": format!("r{n}")}))
        .collect();
    set
}
