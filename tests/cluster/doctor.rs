//! `doctor` and `diff` against a cluster.

use crate::harness::*;

fn deployment(cluster: &Cluster, name: &str, image: &str, args: &str) {
    let pod = format!(
        "{{metadata: {{labels: {{app: x}}}}, spec: {{containers: [{{name: x, image: '{image}', args: {args}}}]}}}}"
    );
    cluster.set("Deployment", name, &format!("spec: {{selector: {{matchLabels: {{app: x}}}}, template: {pod}}}"));
}

#[test]
fn doctor_finds_each_problem_and_gives_its_mend() {
    let cluster = Cluster::bare("1.34");
    let doctor = || cluster.cli("operator", &["doctor"]);
    let apply = "ingress-operator crd | kubectl apply -f -";
    doctor().says(1, &["CRD is not installed", apply]);
    cluster.cli("operator", &["diff"]).says(2, &["CRD is not installed"]);
    cluster.put_all([crate::takeover::incumbent_crd("v1")]);
    doctor().says(1, &["CRD is an old one", apply]);
    cluster.apply(&read("crds/functioningresses.yaml"));
    cluster.install("cert-manager");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.certificate("there");
    cluster.set("Issuer", "there", "spec: {}");
    cluster.fni("good", "domain: a.test, function: f, tls: {enabled: true, secretName: there}");
    cluster.fni("issued", "domain: b.test, function: f, tls: {enabled: true, issuerRef: {name: there}}");
    doctor().says(0, &["Kubernetes 1.34.3", "2 of 2 can be served", "No problems"]);

    cluster.class("kong", "ingress-controllers.konghq.com/kong");
    cluster.fni("typo", "domain: c.test, function: f, ingressType: ngnix");
    cluster.fni("kong", "domain: c.test, function: f, ingressType: kong");
    cluster.fni("no-service", "domain: d.test, function: feed, bypassGateway: true");
    cluster.fni(
        "no-issuer",
        "domain: e.test, function: f, tls: {enabled: true, issuerRef: {name: acme, kind: ClusterIssuer}}",
    );
    cluster.fni("no-secret", "domain: f.test, function: f, tls: {enabled: true}");
    cluster.fni("second", "domain: a.test, function: g");
    cluster.fni("parent", "domain: g.test, function: g, parentRefs: [{name: edge}]");
    deployment(&cluster, "old", "ghcr.io/openfaas/ingress-operator:0.8.3", "[]");
    let findings = [
        "no IngressClass is called ngnix; create it, or set ingressType to one of: kong, nginx",
        "whose dialect is unknown",
        "openfaas/kong: Unsupported",
        "Service openfaas/feed does not exist; create it",
        "ClusterIssuer acme does not exist",
        "Secret openfaas/f.test-cert does not exist; create it",
        "openfaas/second: RouteConflict",
        "does not serve HTTPRoute; install its CRD",
        "kubectl -n openfaas scale deployment old --replicas=0",
        "9 problems",
    ];
    doctor().says(1, &findings);

    cluster.grant(crate::takeover::SMALLEST_ROLE);
    let missing = [
        "cannot patch functioningresses/status",
        "cannot list, watch services",
        "cannot list, watch ingressclasses",
        "in a ClusterRole",
    ];
    cluster.cli("limited", &["doctor"]).says(1, &missing);
    assert!(cluster.writes().iter().all(|write| write.starts_with("create selfsubjectaccessreviews")), "it only asks");
}

#[test]
fn doctor_says_what_an_upgrade_would_break() {
    let cluster = Cluster::start("1.18");
    let doctor = |args: &[&str]| cluster.cli("admin", &[&["doctor", "--target-version"], args].concat());
    cluster.fni("api", "domain: a.test, function: f");
    doctor(&["1.22"]).says(0, &["will be written as networking.k8s.io/v1", "nothing breaks"]);
    doctor(&["1.22", "--ingress-api", "v1beta1"]).says(1, &["set it to auto"]);
    cluster.fni("old", "domain: b.test, function: f, ingressType: traefik");
    deployment(&cluster, "ours", "ingress-operator:0.1.0", "[--ingress-api=v1beta1]");
    doctor(&["1.21"]).says(0, &["nothing breaks"]);
    doctor(&["1.22"]).says(
        1,
        &["openfaas/old: Traefik 1.7 cannot run on 1.22", "Deployment openfaas/ours pins v1beta1", "2 problems"],
    );
}

#[test]
fn diff_shows_creations_changes_and_deletions_with_read_access_alone() {
    let cluster = Cluster::start("1.34");
    cluster.grant("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
    let diff = || cluster.cli("limited", &["diff"]);
    cluster.fni("api", "domain: a.test, function: f, routes: [{path: /a, function: a}]");
    diff().says(1, &["+++ Ingress openfaas/api (create)", "+  - host: a.test"]);
    let operator = cluster.operator(&[]);
    cluster.ready("api");
    drop(operator);
    assert_eq!(diff().success(), "");
    cluster.fni("api", "domain: b.test, function: f");
    diff().says(1, &["openfaas/api (update)", "-  - host: a.test", "+  - host: b.test", "(delete)"]);
    cluster.cli("limited", &["diff", "-A"]).says(2, &["forbidden"]);
}
