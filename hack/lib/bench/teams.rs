//! Many teams, and a set over many functions.

use std::time::Instant;

use crate::harness::*;
use crate::load::*;
use crate::{NO_TARGET, Subject, median, row};

const COUNT: usize = 1000;
const TEAMS: [&str; 2] = ["-A", "--gateway-service=openfaas/gateway:8080"];

fn with_crds() -> Cluster {
    let cluster = Cluster::bare("1.34");
    cluster.apply(&cli(&["crd", "--all"], "").success());
    cluster
}

/// CPU milliseconds for each object, with them spread over this many teams. Then what one grant's edit makes happen.
fn spread_over(subject: &Subject, teams: usize) -> (f64, [usize; 2]) {
    let cluster = with_crds();
    let names = || (0..teams).map(|number| format!("team-{number}"));
    create_all(
        &cluster,
        "Namespace",
        names().map(|name| json!({"metadata": {"name": name}})),
    );
    let grant = |name: String| {
        let spec = json!({"namespaces": [name], "domains": [format!("*.{name}.example.test")]});
        json!({"apiVersion": cluster.api_version("DomainGrant"), "kind": "DomainGrant", "metadata": {"name": name}, "spec": spec})
    };
    create_all(&cluster, "DomainGrant", names().map(grant));
    in_parallel(0..COUNT, async |number| {
        let (team, mut object) = (format!("team-{}", number % teams), function_ingress(number));
        object["spec"]["domain"] = json!(format!("function-{number}.{team}.example.test"));
        send(
            &cluster.client,
            "POST",
            &cluster.path("FunctionIngress", &format!("{team}/")),
            &object,
        )
        .await;
    });

    let mut audit = Audit::new(&cluster);
    let operator = subject.start(&cluster, &TEAMS);
    // The grants' statuses count, and so do the Events, which could otherwise come before them in one case alone.
    audit.until(|seen| seen.statuses >= COUNT + teams && seen.events >= COUNT);
    let cpu = cpu_seconds(&operator) * 1000.0 / COUNT as f64;

    let passes = || {
        operator
            .metric("reconciles_total{result=\"success\"}")
            .unwrap() as usize
    };
    let before = [passes(), audit.all];
    cluster.patch(
        "DomainGrant",
        "team-0",
        "spec: {functionNamespaces: [shared]}",
    );
    audit.until(|seen| seen.statuses > COUNT + teams);
    (cpu, [passes() - before[0], audit.all - before[1]])
}

pub fn grants(subject: &Subject) {
    let (one, many): (Vec<_>, Vec<_>) = (0..3)
        .map(|_| (spread_over(subject, 1), spread_over(subject, COUNT)))
        .unzip();
    let [passes, writes] = many.iter().map(|run| run.1).max().unwrap();
    let [one, many] = [one, many].map(|runs| median(runs.iter().map(|run| run.0).collect()));
    row(
        "CPU for each of 1,000 objects that share a grant, against a team and a grant each",
        &format!("{:.2} times: {one:.2} ms, {many:.2} ms", one / many),
        NO_TARGET,
    );
    row(
        "The same the other way round",
        &format!("{:.2} times", many / one),
        NO_TARGET,
    );
    row(
        "Editing one of those grants",
        &format!("{passes} passes, {writes} writes"),
        "Its own object, and its own status",
    );
}

fn with_set() -> Cluster {
    let cluster = with_crds();
    cluster.set("Namespace", "openfaas-fn", "{}");
    in_parallel(0..COUNT, async |number| {
        let name = format!("function-{number}");
        let spec = json!({"clusterIP": "None", "selector": {"faas_function": name}, "ports": [{"port": 8080}]});
        let service = json!({"metadata": {"name": name}, "spec": spec});
        send(
            &cluster.client,
            "POST",
            &cluster.path("Service", "openfaas-fn/"),
            &service,
        )
        .await;
    });
    cluster.set(
        "FunctionIngressSet",
        "all",
        "spec: {template: {spec: {domain: '{function}.example.test'}}}",
    );
    cluster
}

pub fn ready_status(name: &str) -> Value {
    json!({"status": {
        "observedGeneration": 1, "url": format!("http://{name}.example.test"), "class": "nginx",
        "resources": [{"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "name": name}],
        "conditions": [{"type": "Ready", "status": "True", "reason": "Reconciled", "message": "Every route is written",
            "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"}],
    }})
}

/// Seconds for a client that knows what to send, to send a FunctionIngress, an Ingress and a status for each function.
fn bare_set() -> f64 {
    let cluster = with_set();
    let mut input = items(&cluster.get("Service", "openfaas-fn/")["items"]).to_vec();
    input.iter_mut().for_each(|service| {
        (service["apiVersion"], service["kind"]) = (json!("v1"), json!("Service"))
    });
    input.push(cluster.patch(
        "FunctionIngressSet",
        "all",
        "spec: {functions: {namespace: openfaas-fn}}",
    ));
    let (objects, client) = (
        rendered(&input),
        connect(&cluster.file("operator.kubeconfig"), cluster.port),
    );
    let started = Instant::now();
    in_parallel(objects.chunks(2), async |pair| {
        let (name, mut ingress) = (text(&pair[0]["metadata"]["name"]), pair[1].clone());
        let made = send(
            &client,
            "POST",
            &cluster.path("FunctionIngress", ""),
            &pair[0],
        )
        .await;
        let uid = serde_json::from_str::<Value>(&made).unwrap()["metadata"]["uid"].take();
        let owner = json!({"apiVersion": "openfaas.com/v1", "kind": "FunctionIngress", "name": name, "uid": uid, "controller": true});
        ingress["metadata"]["ownerReferences"] = json!([owner]);
        send(&client, "POST", &cluster.path("Ingress", ""), &ingress).await;
        let mut status = ready_status(name);
        let mut deployed = status["status"]["conditions"][0].clone();
        deployed["type"] = json!("FunctionsDeployed");
        status["status"]["conditions"]
            .as_array_mut()
            .unwrap()
            .push(deployed);
        send(
            &client,
            "PATCH",
            &format!("{}/status", cluster.path("FunctionIngress", name)),
            &status,
        )
        .await;
    });
    started.elapsed().as_secs_f64()
}

fn our_set(subject: &Subject) -> f64 {
    let cluster = with_set();
    let mut audit = Audit::new(&cluster);
    let started = Instant::now();
    let _operator = subject.start(&cluster, &["--function-namespaces=openfaas-fn"]);
    audit.until(|seen| seen.statuses >= COUNT);
    while cluster.get("FunctionIngressSet", "all")["status"]["readyFunctions"] != COUNT {
        let so_far = audit.all;
        audit.until(|seen| seen.all > so_far);
    }
    started.elapsed().as_secs_f64()
}

pub fn set(subject: &Subject) {
    let (bares, ours): (Vec<_>, Vec<_>) = (0..5).map(|_| (bare_set(), our_set(subject))).unzip();
    let (bare, ours) = (median(bares), median(ours));
    row(
        "Start to a Ready set over 1,000 functions",
        &format!(
            "{:.2} times: {ours:.2} s, bare client {bare:.2} s",
            ours / bare
        ),
        NO_TARGET,
    );
}
