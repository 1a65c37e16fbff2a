//! What Helm, Argo CD, schema validators and Prometheus make of our objects, each asked itself.

use crate::gateway_api::{PARENT, accept, envoy_gateway};
use crate::harness::*;

/// A chart with these files, in a folder that goes when it is dropped.
fn chart(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("templates")).unwrap();
    for (name, content) in [("Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0}")]
        .iter()
        .chain(files)
    {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    folder
}

fn health(cluster: &Cluster, kind: &str, name: &str) -> String {
    let file = cluster.write("object.json", &cluster.get(kind, name).to_string());
    let settings = format!("{ROOT}/crds/argocd/argocd-cm.yaml");
    cluster
        .tool(
            "argocd",
            &[
                "admin",
                "settings",
                "resource-overrides",
                "health",
                &file,
                "--argocd-cm-path",
                &settings,
            ],
        )
        .success()
}

#[test]
fn helm_and_argo_cd_wait_for_the_operator_and_fail_on_an_invalid_spec() {
    let cluster = Cluster::start("1.34");
    crate::teams::set_up(&cluster);
    let template = "{apiVersion: openfaas.com/v1, kind: FunctionIngress, metadata: {name: api}, spec: {function: f, domain: '{{ .Values.domain }}'}}";
    let app = chart(&[("templates/api.yaml", template)]);
    let upgrade = |domain: &str, timeout| {
        let (folder, value) = (app.path().to_str().unwrap(), format!("domain={domain}"));
        cluster.tool(
            "helm-4.2",
            &[
                "upgrade",
                "--install",
                "app",
                folder,
                "-n",
                "openfaas",
                "--set",
                &value,
                "--wait",
                "--timeout",
                timeout,
            ],
        )
    };
    upgrade("a.test", "3s").says(1, &["FunctionIngress/openfaas/api not ready", "InProgress"]);
    cluster.set(
        "FunctionIngressSet",
        "all",
        "spec: {template: {spec: {domain: '{nothing}.test'}}}",
    );
    let ours = [
        ("FunctionIngress", "api"),
        ("DomainGrant", "search"),
        ("FunctionIngressSet", "all"),
    ];
    for (kind, name) in ours {
        assert_eq!(cluster.get(kind, name)["status"]["observedGeneration"], -1);
        assert!(health(&cluster, kind, name).starts_with("STATUS: Progressing"));
    }

    let operator = cluster.operator(&["-A", crate::teams::TEAMS]);
    upgrade("b.test", "90s").success();
    assert_eq!(
        health(&cluster, "FunctionIngress", "api"),
        "STATUS: Healthy\nMESSAGE: Every route is written\n"
    );
    until(
        || health(&cluster, "DomainGrant", "search"),
        |said| said.starts_with("STATUS: Healthy"),
    );
    until(
        || health(&cluster, "FunctionIngressSet", "all"),
        |said| said.starts_with("STATUS: Degraded"),
    );
    upgrade("https://b.test", "90s").says(1, &["status: Failed", "is a URL"]);
    assert!(
        health(&cluster, "FunctionIngress", "api")
            .starts_with("STATUS: Degraded\nMESSAGE: spec.domain")
    );

    // Only what is not Ready has a series.
    let series =
        r#"function_ingress_not_ready{namespace="openfaas",name="api",reason="InvalidSpec"}"#;
    until_eq(|| operator.metric(series), Some(1.0));
    upgrade("c.test", "90s").success();
    assert!(
        items(&cluster.ready("api")["conditions"])
            .iter()
            .all(|condition| condition["type"] != "Stalled")
    );
    until(
        || get(operator.port, "", "/metrics").body,
        |all| !all.contains("not_ready{"),
    );
}

#[test]
fn a_gateway_has_some_seconds_to_answer_before_there_is_a_warning() {
    let cluster = Cluster::start("1.34");
    cluster.install("gateway-api");
    cluster.namespace("infra");
    envoy_gateway(&cluster, "");
    let _operator = cluster.operator(&[]);
    for name in ["quick", "slow"] {
        cluster.fni(name, &format!("domain: {name}.test, function: f, {PARENT}"));
        cluster.problem(name, "NotAccepted", "has not answered");
        if name == "quick" {
            accept(&cluster, name);
        }
    }
    until_eq(|| cluster.events("slow"), ["Warning NotAccepted"]);
    assert_eq!(cluster.events("quick"), ["Normal Reconciled"]);
}

/// Helm checks a chart's values with the library that kubeconform uses.
#[test]
fn the_json_schemas_are_current_take_the_examples_and_refuse_a_misspelt_field() {
    let validate = |manifest: &Value| {
        let schema = read(&format!(
            "crds/schemas/{}_v1.json",
            text(&manifest["kind"]).to_lowercase()
        ));
        assert!(
            cli(&["crd", "--json-schema", text(&manifest["kind"])], "").success() == schema,
            "run hack/generate"
        );
        let app = chart(&[
            ("values.schema.json", &schema),
            ("values.yaml", &manifest.to_string()),
        ]);
        Output::of(tool("helm-4.2").arg("template").arg(app.path()), "")
    };
    let examples = [
        "api",
        "browser",
        "oauth2-proxy",
        "tls",
        "gateway-api",
        "teams/platform",
        "every-function/set",
    ];
    let all = examples
        .into_iter()
        .flat_map(|name| documents(&read(&format!("examples/{name}.yaml"))));
    all.filter(|it| text(&it["apiVersion"]).contains("openfaas.com"))
        .for_each(|example| drop(validate(&example).success()));
    let with = |fields: &str| {
        yaml(&format!(
            "{{apiVersion: openfaas.com/v1, kind: FunctionIngress, metadata: {{name: a}}, spec: {{domain: a.test, function: f, {fields}}}}}"
        ))
    };
    for fields in [
        "port: 80",
        "port: http",
        "policy: {maxBodySize: 1Mi}",
        "policy: {maxBodySize: 100}",
    ] {
        validate(&with(fields)).success();
    }
    for (fields, words) in [
        ("pth: /a", "pth"),
        ("policy: {basicauth: {}}", "basicauth"),
        ("routes: [{path: /a}]", "function"),
        ("tls: true", "tls"),
    ] {
        validate(&with(fields)).says(1, &[words]);
    }
}

#[test]
fn the_alerts_fire_as_promtool_runs_them() {
    let cluster = Cluster::bare("1.34");
    let (chart, served) = (
        format!("{ROOT}/chart"),
        "monitoring.coreos.com/v1/PrometheusRule",
    );
    let args = [
        "template",
        "ingress-operator",
        &chart,
        "-n",
        "openfaas",
        "--set",
        "prometheusRule.enabled=true",
        "-a",
        served,
    ];
    let rendered = documents(&cluster.tool("helm-4.2", &args).success());
    let rules = rendered
        .iter()
        .find(|object| object["kind"] == "PrometheusRule")
        .unwrap();
    cluster.write("rules.yaml", &rules["spec"].to_string());
    let tests = cluster.write("alerts.yaml", &read("tests/alerts.yaml"));
    cluster
        .tool("promtool", &["test", "rules", &tests])
        .says(0, &["SUCCESS"]);
}
