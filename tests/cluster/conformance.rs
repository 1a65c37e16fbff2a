//! `hack/conformance` on the proxies that can be fetched. Each has to do what its report in `tests/conformance` says.
//!
//! `UPDATE_GOLDEN=1 hack/test conformance::` rewrites those reports and their recordings.

use std::collections::BTreeMap;
use std::process::Command;

use crate::gateway_api::{gateway_for, is_in_own_network_with};
use crate::harness::*;

const HOSTS: &str = "192.0.2.1 gateway.conformance.svc.cluster.local login.conformance.svc.cluster.local login.conformance.svc";

/// Waits until Traefik listens. `cargo test` builds the program beside the operator.
fn conformance(cluster: &Cluster, traefik: &Traefik) -> Command {
    until_eq(|| traefik.get("nothing.test", "/"), "404");
    let built = std::path::Path::new(env!("CARGO_BIN_EXE_ingress-operator"));
    let mut command = isolated(built.with_file_name("examples").join("conformance"));
    command
        .arg("--operator")
        .arg(binary().get_program())
        .arg("--kubeconfig")
        .arg(cluster.file("admin.kubeconfig"))
        // A user's own settings must not reach the run's operator.
        .env("INGRESS_OPERATOR_MASTER", "https://127.0.0.1:1")
        .args(["--address=127.0.0.1", "--back-end-address=192.0.2.1"])
        .arg(format!("--http-port={}", traefik.http))
        .arg(format!("--https-port={}", traefik.https))
        .arg("--report")
        .arg(cluster.file("report.yaml"));
    command
}

/// With the controllers that delete what a run leaves.
fn prepared(cluster: Cluster) -> (Cluster, Process) {
    cluster.apply(&read("crds/domaingrants.yaml"));
    let collector = cluster.serve("collector", &[&cluster.version]);
    (cluster, collector)
}

/// A case that fails has to fail in the same way too.
fn outcomes(report: &Value) -> BTreeMap<String, Value> {
    let mut outcomes = BTreeMap::new();
    for (name, case) in report["cases"].as_object().unwrap() {
        let faults = if case["outcome"] == "failed" {
            items(&case["details"])
        } else {
            &[]
        };
        outcomes.insert(
            name.clone(),
            json!([case["outcome"], case["digest"], faults]),
        );
    }
    outcomes
}

fn check_against_report(name: &str, cluster: &Cluster, traefik: &Traefik, target: &[&str]) {
    let mut command = conformance(cluster, traefik);
    command
        .args(target)
        .args(["--disruptive", "--second-address=127.0.0.9", "--recording"])
        .arg(cluster.file("recording.jsonl"));
    let output = Output::of(&mut command, "");
    assert!(output.code < 2, "{output:?}");
    let folder = format!("{ROOT}/tests/conformance");
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::copy(
            cluster.file("report.yaml"),
            format!("{folder}/reports/{name}.yaml"),
        )
        .unwrap();
        std::fs::copy(
            cluster.file("recording.jsonl"),
            format!("{folder}/recordings/{name}.jsonl"),
        )
        .unwrap();
    }

    let report = yaml(&std::fs::read_to_string(cluster.file("report.yaml")).unwrap());
    let (found, expected) = (
        outcomes(&report),
        outcomes(&yaml(&read(&format!("{folder}/reports/{name}.yaml")))),
    );
    let differs = |case: &&String| found.get(*case) != expected.get(*case);
    let differing = Vec::from_iter(found.keys().chain(expected.keys()).filter(differs));
    assert!(
        differing.is_empty(),
        "{differing:?} are not as in the report:\n{}{}",
        output.stdout,
        output.stderr
    );
    assert_eq!(
        output.code,
        i32::from(!items(&report["failing"]).is_empty())
    );
    assert_nothing_is_left(cluster);
}

fn assert_nothing_is_left(cluster: &Cluster) {
    for kind in ["Namespace", "DomainGrant"] {
        let names = cluster
            .list(kind)
            .into_iter()
            .map(|object| text(&object["metadata"]["name"]).to_owned());
        assert_eq!(
            Vec::from_iter(names.filter(|name| name.starts_with("conformance"))),
            [""; 0]
        );
    }
}

fn through_traefik(name: &str, kubernetes: &str, version: &str, proxy: &str) {
    let (cluster, _collector) = prepared(Cluster::start(kubernetes));
    cluster.install("traefik");
    cluster.install("traefik-containo");
    if kubernetes != "1.17" {
        cluster.class("traefik", "traefik.io/ingress-controller");
    }
    let traefik = cluster.traefik_for_ingress(version);
    check_against_report(
        name,
        &cluster,
        &traefik,
        &["--class=traefik", "--proxy", proxy],
    );
}

#[test]
fn traefik_3() {
    if is_in_own_network_with(HOSTS) {
        through_traefik("traefik-3.7", "1.34", "3.7", "Traefik 3.7.1");
    }
}

#[test]
fn traefik_2() {
    if is_in_own_network_with(HOSTS) {
        through_traefik("traefik-2.11", "1.34", "2.11", "Traefik 2.11.2");
    }
}

#[test]
fn traefik_2_on_a_cluster_with_no_path_types() {
    if is_in_own_network_with(HOSTS) {
        through_traefik(
            "traefik-2.11-on-kubernetes-1.17",
            "1.17",
            "2.11",
            "Traefik 2.11.2",
        );
    }
}

#[test]
fn traefiks_provider_for_ingress_nginx() {
    if !is_in_own_network_with(HOSTS) {
        return;
    }
    let (cluster, _collector) = prepared(Cluster::start("1.34"));
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let traefik = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    let target = [
        "--class=nginx",
        "--proxy=Traefik 3.7.1, in place of ingress-nginx",
    ];
    check_against_report("traefik-3.7-for-ingress-nginx", &cluster, &traefik, &target);
}

#[test]
fn traefiks_gateway() {
    if !is_in_own_network_with(HOSTS) {
        return;
    }
    let (cluster, _collector) = prepared(Cluster::start("1.34"));
    let traefik = gateway_for(&cluster);
    let target = [
        "--gateway=infra/edge",
        "--proxy=Traefik 3.7.1, as a Gateway",
    ];
    check_against_report("traefik-3.7-gateway", &cluster, &traefik, &target);
}

#[test]
fn a_run_that_cannot_work_says_why_and_touches_nothing_of_others() {
    if !is_in_own_network_with(HOSTS) {
        return;
    }
    let (cluster, _collector) = prepared(Cluster::start("1.34"));
    cluster.install("traefik");
    cluster.class("traefik", "traefik.io/ingress-controller");
    let traefik = cluster.traefik_for_ingress("3.7");

    let run = |args: &[&str]| {
        Output::of(
            conformance(&cluster, &traefik)
                .arg("--proxy=Traefik")
                .args(args),
            "",
        )
    };

    run(&["--class=traefik", "no-such-case"]).says(2, &["no case or topic is called no-such-case"]);
    run(&["--gateway=infra/edge"]).says(2, &["Gateway edge does not exist"]);
    run(&["--class=traefik", "--namespace=openfaas"])
        .says(2, &["Namespace openfaas exists already"]);
    assert_eq!(
        cluster.get("Namespace", "openfaas")["status"]["phase"],
        "Active"
    );

    // The cases that could harm other routes are left out unless they are asked for.
    run(&["--class=traefik", "root", "any-host"])
        .says(0, &["1 passed, 0 unsupported, 0 failed, 1 not run"]);
    run(&["--class=traefik", "--disruptive", "--random=1..5"]).says(0, &["0 failed, 0 not run"]);
    let _rival = cluster.operator(&["--all-namespaces"]);
    run(&["--class=traefik", "--patience=20m", "root"])
        .says(2, &["another operator watches namespace conformance"]);
    assert_nothing_is_left(&cluster);
}
