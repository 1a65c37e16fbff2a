//! The chart, with real Helm.

use crate::harness::*;

pub fn helm(cluster: &Cluster, helm: &str, verb: &str, values: &str) -> Output {
    let chart = format!("{ROOT}/chart");
    cluster.tool(
        helm,
        &[
            verb,
            "ingress-operator",
            &chart,
            "-n",
            "openfaas",
            "--set",
            values,
        ],
    )
}

/// Installs, then runs the operator with the Deployment's arguments and its ServiceAccount's token.
pub fn deploy(cluster: &Cluster, with: &str, verb: &str, values: &str) -> Operator {
    let port = free_port();
    helm(
        cluster,
        with,
        verb,
        &format!("listen.address=127.0.0.1,listen.port={port}{values}"),
    )
    .success();
    let pod = cluster.get("Deployment", "ingress-operator")["spec"]["template"]["spec"].clone();
    let args: Vec<_> = items(&pod["containers"][0]["args"])
        .iter()
        .map(text)
        .collect();
    let kubeconfig = cluster.kubeconfig_with(
        "account.kubeconfig",
        &format!(
            "token: {}",
            cluster.token_of(text(&pod["serviceAccountName"]))
        ),
    );
    Operator {
        port,
        ..cluster.operator_as(&kubeconfig, &args)
    }
    .ready()
}

#[track_caller]
pub fn assert_nothing_is_forbidden(operator: &Operator) {
    let log = operator.process.log();
    assert!(
        !log.contains("forbidden") && !log.contains("going without"),
        "{log}"
    );
}

#[test]
fn it_serves_on_1_18_with_exactly_what_the_chart_gives_it() {
    let cluster = Cluster::bare("1.18");
    helm(&cluster, "helm-3.9", "install", "ingressAPI=v1")
        .says(1, &["serves Ingress only as v1beta1"]);
    let operator = deploy(&cluster, "helm-3.9", "install", "");
    cluster.fni("api", "domain: a.test, function: f");
    cluster.ready("api");
    until_eq(|| cluster.events("api"), ["Normal Reconciled"]);
    assert_nothing_is_forbidden(&operator);
}

#[test]
fn a_certificate_changes_hands_where_owner_references_are_checked() {
    let mut cluster = Cluster::bare("1.34");
    cluster.flags = &["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"];
    cluster.run("1.34");
    ["gateway-api", "cert-manager"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    cluster.namespace("infra");
    crate::gateway_api::envoy_gateway(&cluster, "allowedListeners: {namespaces: {from: All}}");
    let owner = || {
        let owner =
            cluster.get("Certificate", "a.test-cert")["metadata"]["ownerReferences"][0].clone();
        format!("{} {}", text(&owner["kind"]), text(&owner["name"]))
    };
    let spec = "domain: a.test, function: f, tls: {enabled: true, issuerRef: {name: ca}}";
    let mut operator = deploy(&cluster, "helm-4.2", "install", "");
    cluster.fni("api", &format!("{spec}, {}", crate::gateway_api::PARENT));
    until_eq(owner, "FunctionIngress api");
    cluster.fni("api", spec);
    until_eq(owner, "Ingress api");
    cluster.ready("api");
    assert_eq!(
        annotation(
            &cluster.get("CustomResourceDefinition", "functioningresses.openfaas.com"),
            "argocd.argoproj.io/sync-options"
        ),
        "Prune=false,Delete=false"
    );

    operator.process.terminate();
    let _operator = deploy(
        &cluster,
        "helm-4.2",
        "upgrade",
        ",capabilities.gatewayAPI=false",
    );
    cluster.fni("next", &format!("{spec}, path: /next"));
    cluster.ready("next");
    cluster.delete("FunctionIngress", "api");
    cluster.delete("Ingress", "api");
    until_eq(owner, "Ingress next");
}

#[test]
fn it_serves_every_kind_on_1_34_with_exactly_what_the_chart_gives_it() {
    let cluster = Cluster::bare("1.34");
    ["traefik", "gateway-api", "cert-manager", "envoy"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    ["infra", "team"]
        .into_iter()
        .for_each(|name| cluster.namespace(name));
    crate::gateway_api::envoy_gateway(&cluster, "allowedListeners: {namespaces: {from: All}}");
    helm(&cluster, "helm-4.2", "install", "ingressAPI=v1beta1")
        .says(1, &["serves Ingress only as v1"]);
    helm(&cluster, "helm-4.2", "install", "replica=3").says(1, &["replica"]);
    cluster.patch(
        "Namespace",
        "openfaas",
        "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}",
    );

    let mut operator = deploy(
        &cluster,
        "helm-4.2",
        "install",
        ",watchNamespaces={openfaas,team}",
    );
    let pod = json!({"metadata": {"name": "probe"}, "spec": cluster.get("Deployment", "ingress-operator")["spec"]["template"]["spec"]});
    until_eq(|| cluster.dry_run("Pod", &pod), None);
    assert_eq!(
        cluster.get("PodDisruptionBudget", "ingress-operator")["spec"]["maxUnavailable"],
        1
    );
    let both = "domain: a.test, function: f, ingressType: traefik, parentRefs: [{name: edge, namespace: infra}], tls: {enabled: true, issuerRef: {name: ca}}";
    cluster.fni(
        "team/api",
        &format!("{both}, policy: {{allowFrom: [10.0.0.0/8], maxBodySize: 1Mi}}"),
    );
    assert_eq!(
        items(&cluster.reason("team/api", "NotAccepted")["resources"]).len(),
        9
    );
    cluster.fni("team/api", "domain: a.test, function: f");
    assert_eq!(items(&cluster.ready("team/api")["resources"]).len(), 1);
    assert_nothing_is_forbidden(&operator);
    let doctor = |flags: &[&str]| {
        cluster.cli(
            "admin",
            &[
                &[
                    "doctor",
                    "--service-account",
                    "openfaas/ingress-operator",
                    "--leader-elect",
                ],
                flags,
            ]
            .concat(),
        )
    };
    doctor(&["-n", "openfaas,team"]).says(0, &["everything that the operator does is allowed"]);
    doctor(&["-n", "infra"]).says(
        1,
        &[
            "grant that in a Role in infra",
            "cannot get, update leases",
            "check --namespace",
        ],
    );
    operator.process.terminate();
    cluster
        .fni("shared", "domain: c.test, function: f, variants: [{function: g, weight: 1}], parentRefs: [{name: edge}]");
    doctor(&[]).says(
        1,
        &["cannot create, patch, delete services, needed for weights through the gateway"],
    );
    cluster.delete("FunctionIngress", "shared");

    let off = ",allNamespaces=true,capabilities.traefik=false,capabilities.gatewayAPI=false,capabilities.certManager=false,capabilities.ingressClasses=false";
    let operator = deploy(&cluster, "helm-4.2", "upgrade", off);
    cluster.fni(
        "infra/api",
        "domain: b.test, function: f, ingressType: traefik",
    );
    cluster.problem("infra/api", "Unsupported", "Middleware is switched off");
    assert_nothing_is_forbidden(&operator);
    doctor(&["-A"]).says(
        1,
        &["--disable=", "everything that the operator does is allowed"],
    );
    doctor(&["-A", "--disable="]).says(
        1,
        &[
            "middlewares",
            "httproutes",
            "certificates",
            "ingressclasses",
        ],
    );
}

#[test]
fn a_packaged_release_made_on_1_20_can_be_upgraded_and_uninstalled_on_1_25() {
    let mut cluster = Cluster::bare("1.20");
    let folder = cluster.file("").display().to_string();
    cluster
        .tool(
            "helm-3.19",
            &["package", &format!("{ROOT}/chart"), "-d", &folder],
        )
        .success();
    let package = format!(
        "{folder}/ingress-operator-{}.tgz",
        env!("CARGO_PKG_VERSION")
    );
    let everything =
        "podDisruptionBudget.enabled=true,serviceMonitor.enabled=true,prometheusRule.enabled=true";
    cluster
        .tool(
            "helm-3.19",
            &[
                "install",
                "ingress-operator",
                &package,
                "-n",
                "openfaas",
                "--set",
                everything,
            ],
        )
        .success();
    cluster.fni("api", "domain: a.test, function: f");

    cluster.run("1.25");
    helm(&cluster, "helm-3.19", "upgrade", everything).success();
    assert_eq!(cluster.list("PodDisruptionBudget").len(), 1);
    cluster
        .tool(
            "helm-3.19",
            &["uninstall", "ingress-operator", "-n", "openfaas"],
        )
        .success();
    assert_eq!(
        (
            cluster.list("Deployment").len(),
            cluster.list("FunctionIngress").len()
        ),
        (0, 1)
    );
}

#[test]
fn monitoring_is_rendered_where_it_is_served_and_names_real_metrics() {
    let mut template = tool("helm-3.19");
    template.args([
        "template",
        &format!("{ROOT}/chart"),
        "--set",
        "serviceMonitor.enabled=true,prometheusRule.enabled=true,serviceMonitor.labels.release=x",
    ]);
    assert!(
        !Output::of(&mut template, "")
            .success()
            .contains("monitoring.coreos.com")
    );
    template.args([
        "-a",
        "monitoring.coreos.com/v1/ServiceMonitor",
        "-a",
        "monitoring.coreos.com/v1/PrometheusRule",
    ]);
    let objects = documents(&Output::of(&mut template, "").success());
    let of = |kind: &str| {
        objects
            .iter()
            .find(|object| object["kind"] == kind)
            .unwrap()
    };
    assert_eq!(
        of("ServiceMonitor")["spec"]["endpoints"][0]["port"],
        of("Service")["spec"]["ports"][0]["name"]
    );
    assert_eq!(of("ServiceMonitor")["metadata"]["labels"]["release"], "x");

    // Metrics are served although nothing answers on the API server's port.
    let (port, dir) = (free_port(), tempfile::tempdir().unwrap());
    let args = [
        format!("--master=http://127.0.0.1:{}", free_port()),
        format!("--listen=127.0.0.1:{port}"),
    ];
    let _operator = Process::start(binary().args(args), &dir.path().join("log"));
    let metrics = until(
        || get(port, "localhost", "/metrics").body,
        |body| !body.is_empty(),
    );
    for rule in items(&of("PrometheusRule")["spec"]["groups"][0]["rules"]) {
        let name = text(&rule["expr"])
            .split(['(', '{'])
            .find(|word| word.starts_with("ingress_operator_"))
            .unwrap();
        // That one has a series only for a FunctionIngress that is not Ready, which gitops.rs checks.
        assert!(
            metrics.lines().any(|line| line.starts_with(name)) || name.ends_with("_not_ready"),
            "{name}"
        );
    }
}

#[test]
fn odd_release_names_and_values_give_valid_objects() {
    let cluster = Cluster::bare("1.34");
    let values = "podSecurityContext=null,nodeSelector.zone=a,tolerations[0].operator=Exists,image.pullSecrets={pull},podLabels.team=x";
    cluster
        .tool(
            "helm-3.19",
            &[
                "install",
                "1.prod",
                &format!("{ROOT}/chart"),
                "-n",
                "openfaas",
                "--set",
                values,
            ],
        )
        .success();
    let pod = &cluster.get("Deployment", "ingress-operator-1-prod")["spec"]["template"];
    let set = json!([
        pod["metadata"]["labels"]["team"],
        pod["spec"]["nodeSelector"]["zone"],
        pod["spec"]["tolerations"],
        pod["spec"]["imagePullSecrets"]
    ]);
    assert_eq!(set, yaml("[x, a, [{operator: Exists}], [{name: pull}]]"));
}
