//! Typing the program's name, or starting it beside the real one, changes nothing in a cluster.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

#[test]
fn the_bare_name_runs_the_operator_only_in_a_pod() {
    cli(&[], "").says(2, &["Usage:", "run "]);
    Output::of(binary().env("INGRESS_OPERATOR_NAMESPACE", "team"), "").says(2, &["Usage:"]);

    // Each of these gets as far as looking for a cluster, and there is none.
    let mut in_pod = binary();
    in_pod
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBECONFIG", "/nonexistent");
    Output::of(&mut in_pod, "").says(1, &["no usable kubeconfig"]);
    Output::of(binary().env("INGRESS_OPERATOR_LEADER_ELECT", "true"), "")
        .says(1, &["no usable kubeconfig"]);
    for args in [
        &["run"][..],
        &["-A"],
        &["-logtostderr"],
        &["-A", "run", "--concurrency", "2"],
    ] {
        cli(args, "").says(1, &["no usable kubeconfig"]);
    }
    cli(&["--concurrency", "2", "run"], "").says(2, &["write --concurrency after run"]);
}

#[test]
fn a_second_operator_writes_nothing_while_the_first_renews_its_lease() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.namespace("team");
    // These are the flags of the chart, as the README installs it.
    let lease = [
        "--leader-elect",
        "--lease-name=ingress-operator",
        "--lease-namespace=openfaas",
    ];
    let mut first = cluster.operator(&[&["-A", "--default-class=traefik"], &lease[..]].concat());
    for name in ["api", "team/api"] {
        cluster.fni(
            name,
            &format!("domain: {}.test, function: f", name.replace('/', ".")),
        );
        assert_eq!(cluster.ready(name)["class"], "traefik");
    }

    // One read of the Lease that fails is no reason to go on.
    let (proxy, mut failures) = (Proxy::start(&cluster, &[cluster.port]), 0..2);
    proxy.rule(move |request| {
        if request.uri().path().contains("/leases") && failures.next().is_some() {
            return Action::Refuse(500);
        }
        Action::Forward(0)
    });
    let others = [
        &["-A"][..],
        &["run", "-n", "team"],
        &[&proxy.master()],
        &["-n", "team", "--leader-elect"],
        &["run", "--leader-elect"],
    ]
    .map(|args| cluster.operator(args));
    for other in &others {
        other.logs("writing nothing, because the operator");
        other.logs("holds Lease openfaas/ingress-operator");
    }
    cluster.settled_writes();
    for other in &others {
        assert!(!other.is_leader());
        assert!(
            !get(other.port, "localhost", "/metrics")
                .body
                .contains("api_writes_total")
        );
    }

    let [second, rest @ ..] = others;
    drop(rest);
    first.process.terminate();
    second.logs("nobody renews Lease openfaas/ingress-operator any more");
    until_eq(|| cluster.ready("api")["class"].clone(), "nginx");

    // It gives way again to one that starts later.
    let _third = cluster.operator(&lease);
    until_eq(|| second.is_leader(), false);
}

#[test]
fn a_command_runs_the_exec_plugin_once_and_asks_for_nothing_twice() {
    let cluster = Cluster::start("1.34");
    cluster.fni("api", "domain: a.test, function: f");
    let (runs, version) = (cluster.file("runs"), "client.authentication.k8s.io/v1");
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": {"token": "admin-token"}});
    let script = format!(
        "#!/bin/sh\necho >>{}\necho '{credential}'\n",
        runs.display()
    );
    let plugin = cluster.write("plugin", &script);
    std::fs::set_permissions(&plugin, PermissionsExt::from_mode(0o755)).unwrap();
    let exec =
        format!("exec: {{apiVersion: {version}, command: {plugin}, interactiveMode: Never}}");
    cluster.kubeconfig_with("exec.kubeconfig", &exec);

    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let reads = Arc::new(Mutex::new(Vec::new()));
    let seen = reads.clone();
    proxy.rule(move |request| {
        if request.method() == "GET" {
            // A list in one namespace repeats one across the cluster.
            seen.lock()
                .push(request.uri().path().replace("/namespaces/openfaas", ""));
        }
        Action::Forward(0)
    });
    let file = format!("{ROOT}/examples/basic.yaml");
    for args in [
        &["routes"][..],
        &["explain", "http://a.test/"],
        &["verify"],
        &["doctor"],
        &["diff", "-f", &file],
        &["migrate"],
        &[
            "create",
            "new",
            "--rule",
            "new.test/*=f",
            "--dry-run=server",
        ],
    ] {
        std::fs::write(&runs, "").unwrap();
        let direct = cluster.cli("exec", args);
        assert_eq!(
            direct.code,
            cluster.cli("admin", args).code,
            "{args:?}: {direct:?}"
        );
        assert_eq!(std::fs::read_to_string(&runs).unwrap(), "\n", "{args:?}");

        cluster.cli("admin", &[args, &[&proxy.master()]].concat());
        let mut paths = std::mem::take(&mut *reads.lock());
        paths.sort();
        assert!(
            paths
                .iter()
                .any(|path| path.ends_with("/functioningresses")),
            "{args:?}: {paths:?}"
        );
        assert_eq!(
            paths.windows(2).find(|pair| pair[0] == pair[1]),
            None,
            "{args:?}"
        );
    }
}
