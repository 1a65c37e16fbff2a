//! One operator process, under which the API server is replaced.

use crate::harness::*;

/// At each step, removes the TLS and the annotation that were written before it, then writes them again.
fn lives_through(versions: &[&str]) {
    let mut cluster = Cluster::start(versions[0]);
    let mut operator = cluster.operator(&[]);
    let full = "{metadata: {annotations: {note: x}}, spec: {domain: a.test, function: f, path: /a, tls: {enabled: true, issuerRef: {name: ca}}}}";
    cluster.set("FunctionIngress", "api", full);
    cluster.fni("untouched", "domain: b.test, function: f");
    cluster.ready("untouched");
    let uids = |cluster: &Cluster| {
        ["api", "untouched"].map(|name| cluster.ingress(name)["metadata"]["uid"].clone())
    };
    let before = uids(&cluster);

    for version in &versions[1..] {
        assert_eq!(cluster.ready("api")["url"], "https://a.test/a");
        cluster.run(version);
        cluster.fni("api", "domain: a.test, function: f");
        let written_as = cluster.api_version("Ingress");
        for name in ["api", "untouched"] {
            until_eq(
                || cluster.ready(name)["resources"][0]["apiVersion"].clone(),
                written_as,
            );
        }
        let ingress = cluster.ingress("api");
        assert_eq!(paths(&ingress), ["/(.*)"], "{version}");
        assert_eq!(
            json!([
                ingress["spec"]["tls"],
                annotation(&ingress, "note"),
                annotation(&ingress, "cert-manager.io/issuer")
            ]),
            yaml("[~, ~, ~]")
        );
        assert_eq!(uids(&cluster), before, "{version}");
        cluster.set("FunctionIngress", "api", full);
    }
    assert!(operator.process.is_running());
    assert_eq!(
        cluster.events("untouched"),
        ["Normal Reconciled"],
        "an upgrade is no change of outcome"
    );
}

#[test]
fn from_1_17_to_1_34() {
    lives_through(&["1.17", "1.18", "1.21", "1.22", "1.34"]);
}

#[test]
fn the_jump_from_1_18_to_1_22() {
    lives_through(&["1.18", "1.22"]);
}

#[test]
fn the_rollback_from_1_20_to_1_18() {
    lives_through(&["1.20", "1.18"]);
}

#[test]
fn a_pin_is_obeyed_and_once_it_is_not_served_it_is_reported_and_harms_nothing() {
    let mut cluster = Cluster::start("1.21");
    let mut operator = cluster.operator(&["--ingress-api", "v1beta1"]);
    cluster.fni("api", "domain: a.test, function: f");
    assert_eq!(
        cluster.ready("api")["resources"][0]["apiVersion"],
        "networking.k8s.io/v1beta1"
    );
    let before = cluster.ingress("api");
    assert_eq!(
        before["metadata"]["managedFields"][0]["apiVersion"],
        "networking.k8s.io/v1beta1"
    );

    cluster.run("1.22");
    cluster.fni("api", "domain: b.test, function: f");
    cluster.problem(
        "api",
        "Unsupported",
        "--ingress-api pins a version that this cluster does not serve",
    );
    operator.logs("set it to auto");
    assert_eq!(
        cluster.ingress("api")["metadata"]["resourceVersion"],
        before["metadata"]["resourceVersion"]
    );
    assert_eq!(
        (operator.status("/readyz"), operator.process.is_running()),
        (503, true)
    );
}
