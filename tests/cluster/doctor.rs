//! `doctor` and `diff` against a cluster.

use crate::harness::*;

fn deployment(cluster: &Cluster, name: &str, image: &str, args: &str) {
    let pod = format!(
        "{{metadata: {{labels: {{app: x}}}}, spec: {{containers: [{{name: x, image: '{image}', args: {args}}}]}}}}"
    );
    cluster.set(
        "Deployment",
        name,
        &format!("spec: {{selector: {{matchLabels: {{app: x}}}}, template: {pod}}}"),
    );
}

#[test]
fn doctor_finds_each_problem_and_says_what_to_do() {
    let cluster = Cluster::bare("1.34");
    let doctor = || cluster.cli("operator", &["doctor"]);
    let apply = "ingress-operator crd | kubectl apply -f -";
    doctor().says(1, &["CRD is not installed", apply]);
    cluster
        .cli("operator", &["diff"])
        .says(2, &["CRD is not installed"]);
    cluster.put_all([crate::takeover::incumbent_crd("v1")]);
    doctor().says(1, &["CRD is an old one", apply]);
    cluster.apply(&read("crds/functioningresses.yaml"));
    cluster.install("cert-manager");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.certificate("there");
    cluster.set("Issuer", "there", "spec: {}");
    cluster.fni(
        "good",
        "domain: a.test, function: f, tls: {enabled: true, secretName: there}",
    );
    cluster.fni(
        "issued",
        "domain: b.test, function: f, tls: {enabled: true, issuerRef: {name: there}}",
    );
    doctor().says(
        1,
        &[
            "has not reported on the latest spec of openfaas/good, openfaas/issued",
            "1 problem",
        ],
    );
    let operator = cluster.operator(&[]);
    ["good", "issued"]
        .into_iter()
        .for_each(|name| drop(cluster.ready(name)));
    doctor().says(
        0,
        &["Kubernetes 1.34.3", "2 of 2 can be served", "No problems"],
    );
    drop(operator);
    let earlier_writes = cluster.writes().len();

    cluster.class("kong", "ingress-controllers.konghq.com/kong");
    cluster.fni("typo", "domain: c.test, function: f, ingressType: ngnix");
    cluster.fni("kong", "domain: c.test, function: f, ingressType: kong");
    cluster.fni(
        "no-service",
        "domain: d.test, function: feed, bypassGateway: true",
    );
    cluster.fni(
        "no-issuer",
        "domain: e.test, function: f, tls: {enabled: true, issuerRef: {name: acme, kind: ClusterIssuer}}",
    );
    cluster.fni(
        "no-secret",
        "domain: f.test, function: f, tls: {enabled: true}",
    );
    cluster.fni("second", "domain: a.test, function: g");
    cluster.fni(
        "parent",
        "domain: g.test, function: g, parentRefs: [{name: edge}]",
    );
    deployment(
        &cluster,
        "old",
        "ghcr.io/openfaas/ingress-operator:0.8.3",
        "[]",
    );
    let findings = [
        "no IngressClass is called ngnix; create it, or set ingressType to one of: kong, nginx",
        "a controller that the operator does not know",
        "openfaas/kong: Unsupported",
        "Service openfaas/feed does not exist; create it",
        "ClusterIssuer acme does not exist",
        "Secret openfaas/f.test-cert does not exist; create it",
        "openfaas/second: RouteConflict",
        "does not serve HTTPRoute; install its CRD",
        "kubectl -n openfaas scale deployment old --replicas=0",
        "10 problems",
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
    assert!(
        cluster.writes()[earlier_writes..]
            .iter()
            .all(|write| write.starts_with("create selfsubjectaccessreviews")),
        "it only asks"
    );
}

#[test]
fn doctor_says_what_an_upgrade_would_break() {
    let cluster = Cluster::start("1.18");
    let doctor =
        |args: &[&str]| cluster.cli("admin", &[&["doctor", "--target-version"], args].concat());
    cluster.fni("api", "domain: a.test, function: f");
    let _operator = cluster.operator(&["--leader-elect"]);
    cluster.ready("api");
    doctor(&["1.22"]).says(
        0,
        &["will be written as networking.k8s.io/v1", "nothing breaks"],
    );
    doctor(&["1.22", "--ingress-api", "v1beta1"]).says(1, &["set it to auto"]);
    cluster.fni("old", "domain: b.test, function: f, ingressType: traefik");
    cluster.ready("old");
    doctor(&["1.22"]).says(
        1,
        &["openfaas/old: Traefik 1.7 cannot run on 1.22", "1 problem"],
    );
    deployment(
        &cluster,
        "ours",
        "ingress-operator:0.1.0",
        "[--ingress-api, v1beta1]",
    );
    doctor(&["1.21"]).says(0, &["nothing breaks"]);
    doctor(&["1.22"]).says(1, &["Deployment openfaas/ours pins v1beta1"]);
}

#[test]
fn diff_shows_creations_changes_and_deletions_with_read_access_alone() {
    let cluster = Cluster::start("1.34");
    cluster.grant("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
    let diff = || cluster.cli("limited", &["diff"]);
    cluster.fni(
        "api",
        "domain: a.test, function: f, routes: [{path: /a, function: a}]",
    );
    diff().says(
        1,
        &["+++ Ingress openfaas/api (create)", "+  - host: a.test"],
    );
    let operator = cluster.operator(&[]);
    cluster.ready("api");
    drop(operator);
    assert_eq!(diff().success(), "");
    cluster.fni("api", "domain: b.test, function: f");
    diff().says(
        1,
        &[
            "openfaas/api (update)",
            "-  - host: a.test",
            "+  - host: b.test",
            "(delete)",
        ],
    );
    cluster
        .cli("limited", &["diff", "-A"])
        .says(2, &["forbidden"]);
}

#[test]
fn doctor_goes_by_the_deployed_operators_flags_and_finds_what_no_status_shows() {
    let cluster = Cluster::bare("1.34");
    cluster.namespace("shop");
    let values = ",watchNamespaces={openfaas,shop},defaultClass=public";
    let mut operator = crate::chart::deploy(&cluster, "helm-4.2", "install", values);
    cluster.class("public", "k8s.io/ingress-nginx");
    cluster.set("Secret", "shop/users", crate::policy::USERS);
    cluster.fni(
        "shop/api",
        "domain: a.test, function: f, policy: {basicAuth: {secretName: users}}",
    );
    cluster.ready("shop/api");
    // Neither is ours, whatever it is called.
    deployment(&cluster, "nginx", "nginx/nginx-ingress-operator:3.0", "[]");
    cluster.namespace("other");
    let backend = "{service: {name: gateway, port: {number: 8080}}}";
    cluster.set(
        "Ingress",
        "other/app",
        &format!("spec: {{ingressClassName: public, defaultBackend: {backend}}}"),
    );
    let cli = |args: &[&str]| cluster.cli("admin", args);
    let doctor = || cli(&["doctor"]);
    let taken = [
        "using the flags of Deployment openfaas/ingress-operator",
        "--default-class=public",
    ];
    doctor().says(
        0,
        &[
            taken[0],
            taken[1],
            "the operator is running",
            "1 of 1 can be served",
        ],
    );
    cli(&["diff"]).says(0, &taken);
    cli(&["diff", "--default-class", "other"]).says(1, &["--namespace=openfaas,shop", "other"]);
    cli(&[
        "create",
        "new",
        "--rule",
        "b.test/*=f",
        "-o",
        "yaml",
        "--dry-run=server",
    ])
    .says(0, &["namespace: openfaas"]);

    cli(&[
        "create",
        "new",
        "-n",
        "shop",
        "--rule",
        "b.test/*=f",
        "--dry-run=server",
    ])
    .says(0, &["--default-class=public"]);
    let file = cluster.write(
        "other.yaml",
        &read("examples/basic.yaml").replace("namespace: openfaas", "namespace: other"),
    );
    cli(&["diff", "-f", &file]).says(1, &["the operator does not watch other"]);

    cluster.set(
        "Service",
        "shop/ws",
        "spec: {selector: {app: ws}, ports: [{port: 8080}]}",
    );
    cluster.fni(
        "shop/ws",
        "domain: ws.test, function: ws, bypassGateway: true",
    );
    cluster.ready("shop/ws");
    doctor().says(
        1,
        &[
            "shop/ws: Service shop/ws has no ready endpoints",
            "1 problem",
        ],
    );
    cli(&["explain", "ws.test"]).says(0, &["has no ready endpoints"]);
    let slice = "metadata: {labels: {kubernetes.io/service-name: ws}}, addressType: IPv4, endpoints: [{addresses: [192.0.2.2]}]";
    cluster.set("EndpointSlice", "shop/ws", &format!("{{{slice}}}"));

    let publish = |path: &str, annotations: &str| {
        let path = format!(
            "{{path: {path}, pathType: Prefix, backend: {{service: {{name: gateway, port: {{number: 8080}}}}}}}}"
        );
        let spec = format!(
            "ingressClassName: public, rules: [{{host: gw.test, http: {{paths: [{path}]}}}}]"
        );
        cluster.set(
            "Ingress",
            "shop/gateway",
            &format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {{{spec}}}}}"),
        );
    };
    publish("/", "");
    doctor().says(
        1,
        &[
            "Ingress shop/gateway publishes the gateway on gw.test",
            "the guards of shop/api",
            "1 problem",
        ],
    );
    publish(
        "/",
        "nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8",
    );
    doctor().success();
    publish("/function/other", "");
    doctor().success();

    operator.process.terminate();
    doctor().says(
        1,
        &[
            "no operator is running",
            "kubectl -n openfaas describe deployment ingress-operator",
            "1 problem",
        ],
    );
    cluster.delete("Ingress", "shop/api");
    doctor().says(
        1,
        &[
            "the objects of shop/api are not what this release would write",
            "2 problems",
        ],
    );
    let mut crd = yaml(&read("crds/functioningresses.yaml"));
    let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    spec["properties"]["routes"]["items"]["properties"]
        .as_object_mut()
        .unwrap()
        .remove("async");
    cluster.put(crd);
    doctor().says(
        1,
        &["the FunctionIngress CRD is an old one, which drops spec.routes[].async"],
    );
}
