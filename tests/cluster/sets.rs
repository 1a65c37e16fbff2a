//! FunctionIngressSets. The guide's example runs here, through a real Traefik.

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

const FLAGS: [&str; 2] = [
    "--function-namespaces=openfaas-fn",
    "--default-class=traefik",
];

fn deploy(cluster: &Cluster, name: &str, expose: bool) {
    let spec = format!(
        "spec: {{selector: {{faas_function: {name}}}, ports: [{{name: http, port: 8080}}]}}"
    );
    cluster.set(
        "Service",
        &format!("openfaas-fn/{name}"),
        &format!("{{metadata: {{annotations: {{expose: '{expose}'}}}}, {spec}}}"),
    );
}

fn start() -> Cluster {
    let cluster = Cluster::start("1.34");
    cluster.apply(&read("crds/functioningresssets.yaml"));
    ["traefik", "cert-manager"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    cluster.namespace("openfaas-fn");
    cluster.class("traefik", "traefik.io/ingress-controller");
    // The tests' certificate is for this domain.
    cluster
        .apply(&read("examples/every-function/set.yaml").replace("fn.example.com", "example.test"));
    cluster
}

/// Waits for the set's counts and reason, such as `1/2 NameTaken`, at its current generation, and gives the message.
#[track_caller]
fn wait_for(cluster: &Cluster, summary: &str) -> String {
    let look = || {
        let set = cluster.get("FunctionIngressSet", "public");
        let (status, ready) = (&set["status"], &set["status"]["conditions"][0]);
        let found = format!(
            "{}/{} {}",
            status["readyFunctions"],
            status["functions"],
            text(&ready["reason"])
        );
        (
            status["observedGeneration"] == set["metadata"]["generation"],
            found,
            text(&ready["message"]).to_owned(),
        )
    };
    until(look, |(is_current, found, _)| {
        *is_current && found == summary
    })
    .2
}

#[test]
fn every_exposed_function_gets_a_url_with_one_wildcard_certificate() {
    let cluster = start();
    cluster.backend("gateway");
    cluster.certificate("fn-wildcard");
    let (traefik, _collector) = (
        cluster.traefik_for_ingress("3.7"),
        cluster.serve("collector", &["1.34"]),
    );
    let operator = cluster.operator(&FLAGS);
    assert_eq!(
        wait_for(&cluster, "0/0 Reconciled"),
        "No deployed function matches"
    );
    [("env", true), ("figlet", true), ("private", false)]
        .into_iter()
        .for_each(|(name, expose)| deploy(&cluster, name, expose));
    wait_for(&cluster, "2/2 Reconciled");
    let answers = || {
        ["env", "figlet", "private"]
            .map(|name| traefik.get_https(&format!("{name}.example.test"), "/x"))
    };
    let got = |name: &str| format!("gateway got /function/{name}.openfaas-fn/x");
    until_eq(answers, [&got("env"), &got("figlet"), "404"]);
    assert_eq!(traefik.get("env.example.test", "/x"), "301");
    assert_eq!(
        cluster.ready("public-env")["conditions"][2]["type"],
        "FunctionsDeployed"
    );
    assert_eq!(
        cluster
            .cli("admin", &[&["diff"], &FLAGS[..]].concat())
            .success(),
        ""
    );
    let _operator = cluster.assert_quiet_restart(operator, &FLAGS);

    cluster.patch(
        "FunctionIngressSet",
        "public",
        "spec: {template: {spec: {domain: 'https://{function}.example.test'}}}",
    );
    assert!(wait_for(&cluster, "2/2 InvalidSpec").starts_with("spec.template.spec.domain: "));
    assert_eq!(answers(), [&got("env"), &got("figlet"), "404"]);
    cluster.patch(
        "FunctionIngressSet",
        "public",
        "spec: {template: {spec: {domain: '{function}.example.test', timeout: 1m}}}",
    );
    wait_for(&cluster, "2/2 Reconciled");
    assert_eq!(
        cluster.get("FunctionIngress", "public-env")["spec"]["timeout"],
        "1m"
    );

    cluster.delete("Service", "openfaas-fn/figlet");
    deploy(&cluster, "private", true);
    until_eq(answers, [&got("env"), "404", &got("private")]);
    cluster.delete("FunctionIngressSet", "public");
    until_eq(
        || {
            [
                cluster.list("FunctionIngress").len(),
                cluster.list("Ingress").len(),
            ]
        },
        [0, 0],
    );
}

#[test]
fn a_refusal_or_another_writer_stops_only_its_own_function_and_a_failed_list_removes_nothing() {
    let cluster = start();
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let args = [FLAGS[0], FLAGS[1], &proxy.master()];
    let operator = cluster.operator(&args);
    ["a", "b"]
        .into_iter()
        .for_each(|name| deploy(&cluster, name, true));
    wait_for(&cluster, "2/2 Reconciled");
    proxy.rule(|request| {
        if request
            .uri()
            .path()
            .ends_with("/functioningresses/public-a")
        {
            Action::Refuse(403)
        } else {
            Action::Forward(0)
        }
    });
    cluster.patch(
        "FunctionIngressSet",
        "public",
        "spec: {template: {spec: {timeout: 1m}}}",
    );
    assert!(
        wait_for(&cluster, "1/2 WriteFailed")
            .contains("The function a is not: cannot update FunctionIngress openfaas/public-a")
    );
    assert_eq!(
        cluster.get("FunctionIngress", "public-b")["spec"]["timeout"],
        "1m"
    );
    proxy.rule(|_| Action::Forward(0));
    wait_for(&cluster, "2/2 Reconciled");

    let undo = || {
        cluster.patch("FunctionIngress", "public-b", "spec: {timeout: 2m}");
        cluster.get("FunctionIngressSet", "public")["status"]["conditions"][0]["message"].clone()
    };
    until(undo, |message| {
        text(message).contains("keeps changing spec.timeout of FunctionIngress openfaas/public-b")
    });

    drop(operator);
    cluster.delete("Service", "openfaas-fn/a");
    proxy.rule(|request| {
        if request.uri().path().ends_with("/openfaas-fn/services") {
            Action::Refuse(403)
        } else {
            Action::Forward(0)
        }
    });
    let _operator = cluster.operator(&args);
    assert!(wait_for(&cluster, "2/2 Unsupported").contains("Nothing is removed meanwhile"));
    proxy.rule(|_| Action::Forward(0));
    wait_for(&cluster, "1/1 Reconciled");
}

#[test]
fn render_shows_what_a_set_makes_of_the_functions_in_its_input() {
    let example = format!("{ROOT}/examples/every-function");
    cli(&["render", "-f", &example], "").says(0, &["makes nothing from this input"]);
    let function = "{apiVersion: v1, kind: Service, metadata: {name: env, namespace: openfaas-fn, annotations: {expose: 'true'}}, spec: {selector: {faas_function: env}}}";
    let rendered = documents(&cli(&["render", "-f", &example, "-f", "-"], function).success());
    let names = Vec::from_iter(
        rendered
            .iter()
            .map(|it| format!("{} {}", text(&it["kind"]), text(&it["metadata"]["name"]))),
    );
    assert_eq!(names, ["FunctionIngress public-env", "Ingress public-env"]);
    let same_for_all = read("examples/every-function/set.yaml").replace("{function}.", "");
    cli(&["render", "-f", "-"], same_for_all).says(
        1,
        &[
            "FunctionIngressSet openfaas/public: InvalidSpec",
            "put {function} in each host",
        ],
    );
}
