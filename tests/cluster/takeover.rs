//! Replacing openfaas/ingress-operator, the incumbent, in place.

use crate::harness::*;

pub const SMALLEST_ROLE: &str = "[
    {apiGroups: [openfaas.com], resources: [functioningresses], verbs: [get, list, watch, create, update, patch, delete]},
    {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch, create, update, patch, delete]},
    {apiGroups: [''], resources: [events], verbs: [get, list, watch, create, update, patch, delete]}]";

/// A CRD with the incumbent's fields and one version, and no status.
pub fn incumbent_crd(version: &str) -> Value {
    if let Some(real) = real_crds(&format!("functioningress-{version}.crd.yaml")) {
        return yaml(&real);
    }
    let mut crd = yaml(&read("crds/functioningresses.yaml"));
    let mut spec =
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].take();
    let theirs = [
        "domain",
        "function",
        "functionNamespace",
        "path",
        "ingressType",
        "bypassGateway",
        "tls",
    ];
    spec["properties"]
        .as_object_mut()
        .unwrap()
        .retain(|field, _| theirs.contains(&field.as_str()));
    let tls = spec["properties"]["tls"]["properties"]
        .as_object_mut()
        .unwrap();
    tls.retain(|field, _| ["enabled", "issuerRef"].contains(&field.as_str()));
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    crd["spec"]["versions"] =
        json!([{"name": version, "served": true, "storage": true, "schema": schema}]);
    crd
}

pub fn recorded() -> Vec<Value> {
    serde_json::from_str(&read("tests/fixtures/incumbent-0.8.3-ingresses.json")).unwrap()
}

/// Stores a recorded case as the incumbent left it, and gives the Ingress.
pub fn restore(cluster: &Cluster, case: &Value, api_version: &str) -> Value {
    let (mut owner, mut ingress) = (case["functionIngress"].clone(), case["ingress"].clone());
    owner["apiVersion"] = json!(api_version);
    let reference = &mut ingress["metadata"]["ownerReferences"][0];
    (reference["uid"], reference["apiVersion"]) = (
        cluster.put(owner)["metadata"]["uid"].clone(),
        json!(api_version),
    );
    cluster.put(ingress)
}

fn working_annotations(ingress: &Value) -> Value {
    let mut all = ingress["metadata"]["annotations"].clone();
    all.as_object_mut().unwrap().retain(|key, _| {
        !["com.openfaas.spec", "ingress-operator.openfaas.com/record"].contains(&key.as_str())
    });
    all
}

#[test]
fn swapping_the_image_adopts_every_ingress_with_no_failed_request() {
    let cluster = Cluster::bare("1.34");
    cluster.put_all([incumbent_crd("v1")]);
    cluster.grant(SMALLEST_ROLE);
    cluster.backend("gateway");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let cases = recorded();
    let before: Vec<_> = cases
        .iter()
        .map(|case| restore(&cluster, case, "openfaas.com/v1"))
        .collect();
    let traefik = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    let request = || traefik.get("regex-path.example.test", "/v1/orders/7");
    until_eq(request, "gateway got /function/regex-path/7");

    let diff = cluster.cli("limited", &["diff"]);
    diff.says(
        1,
        &[
            "+++ Ingress openfaas/plain-path (update)",
            "+        path: /v1/orders/(.*)",
            "custom-class: Unsupported",
        ],
    );
    assert_eq!(cluster.writes(), [] as [&str; 0], "diff only reads");

    let kubeconfig = format!(
        "-kubeconfig={}",
        cluster.file("limited.kubeconfig").display()
    );
    let start = || {
        cluster
            .operator_as(
                "/nonexistent".as_ref(),
                &[
                    "ingress_namespace=openfaas",
                    "-logtostderr",
                    "-v=2",
                    &kubeconfig,
                ],
            )
            .ready()
    };
    let mut operator = None;
    let answers = under_load(request, || {
        operator = Some(start());
        cluster.settled_writes();
        until_eq(
            || traefik.get("plain-path.example.test", "/v1/orders/7"),
            "gateway got /function/plain-path/7",
        );
    });
    assert_eq!(
        Vec::from_iter(answers),
        ["gateway got /function/regex-path/7"]
    );

    for (case, old) in cases.iter().zip(&before) {
        let name = text(&old["metadata"]["name"]);
        let new = cluster.ingress(name);
        assert_eq!(new["metadata"]["uid"], old["metadata"]["uid"], "{name}");
        // What the incumbent needs in order to update it again.
        assert_eq!(
            yaml(text(&annotation(&new, "com.openfaas.spec")))["metadata"]["name"],
            name
        );
        if case["unchangedByTakeover"] == true {
            assert_eq!(
                (&new["spec"], working_annotations(&new)),
                (&old["spec"], working_annotations(old)),
                "{name}"
            );
        }
        let is_unsupported = ["traefik", "custom-class"].contains(&name);
        let events: &[_] = match name {
            _ if is_unsupported => &["Warning Unsupported"],
            // nginx cannot turn away a path that is encoded twice.
            "async-by-annotation" => &["Normal Reconciled", "Warning CheckSpec"],
            _ => &["Normal Reconciled"],
        };
        assert_eq!(cluster.events(name), events, "{name}");
        assert_eq!(new == *old, is_unsupported, "{name}");
    }
    let filter = annotation(&cluster.ingress("skipper"), "zalando.org/skipper-filter");
    assert_eq!(
        filter,
        r#"modPath("(?s)^(?:)?(/.*)?$", "/function/skipper${1}")"#
    );
    let log = operator.as_ref().unwrap().process.log();
    for switched_off in [
        "going without status",
        "services cannot be read",
        "ingressclasses cannot be read",
    ] {
        assert_eq!(log.matches(switched_off).count(), 1, "{log}");
    }
    assert_eq!(cluster.cli("limited", &["diff"]).success(), "");

    // With no status to remember them by, problems and warnings are told again after a restart.
    for name in ["traefik", "custom-class", "async-by-annotation"] {
        cluster.delete("FunctionIngress", name);
    }
    let operator = cluster.assert_quiet(|| {
        drop(operator);
        start()
    });

    cluster.apply(&read("crds/functioningresses.yaml"));
    operator.logs("let the operator patch functioningresses/status");
    cluster.grant("[{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]");
    cluster.ready("plain");
    cluster.problem("bypass", "BackendNotFound", "openfaas/bypass");
}

#[test]
fn our_crd_applies_over_v1alpha2_and_old_or_lost_owners_are_brought_up_to_date() {
    let cluster = Cluster::bare("1.34");
    cluster.put_all([incumbent_crd("v1alpha2")]);
    let before: Vec<_> = recorded()[..3]
        .iter()
        .map(|case| restore(&cluster, case, "openfaas.com/v1alpha2"))
        .collect();
    cluster.patch(
        "Ingress",
        "explicit-nginx",
        "metadata: {ownerReferences: ~}",
    );
    cluster.patch("Ingress", "regex-path", "metadata: {ownerReferences: [{apiVersion: openfaas.com/v1, kind: FunctionIngress, name: regex-path, uid: gone, controller: true}]}");
    cluster
        .cli("admin", &["diff"])
        .says(1, &["-  - apiVersion: openfaas.com/v1alpha2"]);

    cluster
        .tool("kubectl-1.34", &["apply", "-f", &format!("{ROOT}/crds")])
        .success();
    let _operator = cluster.operator(&[]);
    for old in before {
        let name = text(&old["metadata"]["name"]);
        cluster.ready(name);
        let mut owners = old["metadata"]["ownerReferences"].clone();
        owners[0]["apiVersion"] = json!("openfaas.com/v1");
        let new = cluster.ingress(name);
        assert_eq!(
            json!([new["metadata"]["uid"], new["metadata"]["ownerReferences"]]),
            json!([old["metadata"]["uid"], owners])
        );
    }
}

/// The steps of docs/guides/take-over.md, from a release that holds the incumbent and its CRD.
fn the_chart_takes_over_without_deleting_the_crd(helm: &str, extra: &[&str]) {
    let cluster = Cluster::bare("1.34");
    cluster.write(
        "openfaas/Chart.yaml",
        "{apiVersion: v2, name: openfaas, version: 1.0.0}",
    );
    cluster.write("openfaas/values.yaml", "ingressOperator: {create: true}");
    cluster.write(
        "openfaas/templates/crd.yaml",
        &format!(
            "{{{{ if .Values.ingressOperator.create }}}}\n{}{{{{ end }}}}",
            serde_saphyr::to_string(&incumbent_crd("v1")).unwrap()
        ),
    );
    let (theirs, ours) = (
        cluster.file("openfaas").display().to_string(),
        format!("{ROOT}/chart"),
    );
    cluster
        .tool(helm, &["install", "openfaas", &theirs, "-n", "openfaas"])
        .success();
    let ingress = restore(&cluster, &recorded()[0], "openfaas.com/v1");
    let crd = || cluster.get("CustomResourceDefinition", "functioningresses.openfaas.com");
    let uid = crd()["metadata"]["uid"].clone();

    let keep = [
        "helm.sh/resource-policy=keep",
        "argocd.argoproj.io/sync-options=Prune=false,Delete=false",
        "--overwrite",
    ];
    cluster
        .tool(
            "kubectl-1.34",
            &[
                &["annotate", "crd", "functioningresses.openfaas.com"][..],
                &keep,
            ]
            .concat(),
        )
        .success();
    let releases = cluster
        .tool(
            helm,
            &["list", "-n", "openfaas", "-f", "^openfaas$", "-o", "yaml"],
        )
        .success();
    let (_, version) = releases
        .lines()
        .find_map(|line| line.split_once("chart: openfaas-"))
        .unwrap();
    assert_eq!(version, "1.0.0");
    let upgrade_theirs = [
        "upgrade",
        "openfaas",
        &theirs,
        "-n",
        "openfaas",
        "--version",
        version,
        "--reuse-values",
        "--set",
    ];
    cluster
        .tool(
            helm,
            &[&upgrade_theirs[..], &["ingressOperator.create=false"]].concat(),
        )
        .success();
    cluster
        .tool(
            helm,
            &[
                &[
                    "install",
                    "ingress-operator",
                    &ours,
                    "-n",
                    "openfaas",
                    "--take-ownership",
                ],
                extra,
            ]
            .concat(),
        )
        .success();
    let operator = cluster.operator(&[]);
    cluster.ready("plain");
    drop(operator);

    cluster
        .tool(helm, &["uninstall", "ingress-operator", "-n", "openfaas"])
        .success();
    let back = ["ingressOperator.create=true", "--take-ownership"];
    cluster
        .tool(helm, &[&upgrade_theirs[..], &back, extra].concat())
        .success();
    assert_eq!(crd()["metadata"]["uid"], uid);
    assert_eq!(
        cluster.ingress("plain")["metadata"]["uid"],
        ingress["metadata"]["uid"]
    );
    assert_eq!(
        cluster.get("FunctionIngress", "plain")["spec"]["function"],
        "plain"
    );
}

#[test]
fn with_helm_3() {
    the_chart_takes_over_without_deleting_the_crd("helm-3.19", &[]);
}

#[test]
fn with_helm_4() {
    the_chart_takes_over_without_deleting_the_crd("helm-4.2", &["--force-conflicts"]);
}
