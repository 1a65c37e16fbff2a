//! Things that break while the operator works. Nothing may be lost, and nothing wrongly deleted.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use axum::extract::Request;
use parking_lot::Mutex;

use crate::harness::proxy::{Action, Proxy, is_watch};
use crate::harness::*;

fn create(cluster: &Cluster, numbers: std::ops::Range<usize>) {
    numbers.for_each(|n| cluster.fni(&format!("f{n}"), &format!("domain: f{n}.test, function: f")));
}

/// Notes when each request that `is_meant` arrives, and treats it as `action` says for the count so far.
fn time_requests(
    proxy: &Proxy,
    is_meant: fn(&Request) -> bool,
    action: fn(usize) -> Action,
) -> Arc<Mutex<Vec<Instant>>> {
    let times = Arc::new(Mutex::new(Vec::new()));
    let seen = times.clone();
    proxy.rule(move |request| {
        if !is_meant(request) {
            return Action::Forward(0);
        }
        let mut seen = seen.lock();
        seen.push(Instant::now());
        action(seen.len())
    });
    times
}

#[track_caller]
fn assert_all_served(cluster: &Cluster, count: usize) {
    (0..count).for_each(|n| drop(cluster.ready(&format!("f{n}"))));
    assert_eq!(cluster.list("Ingress").len(), count);
    assert_eq!(
        cluster
            .writes()
            .iter()
            .find(|write| write.starts_with("delete")),
        None
    );
}

#[test]
fn a_burst_outlives_the_death_of_the_api_server_and_of_the_operator() {
    let mut cluster = Cluster::start("1.34");
    let slowly = ["--concurrency", "1"];
    create(&cluster, 0..150);
    let operator = cluster.operator(&slowly);
    cluster.ready("f0");
    cluster.kill();
    assert!(
        operator.metric("queue_depth") > Some(0.0),
        "the burst was over too soon"
    );
    until_eq(
        || [operator.status("/healthz"), operator.status("/readyz")],
        [200, 503],
    );
    cluster.run("1.34");
    assert_all_served(&cluster, 150);

    drop(operator);
    create(&cluster, 150..300);
    let operator = cluster.operator(&slowly);
    cluster.ready("f150");
    drop(operator);
    assert!(
        cluster.list("Ingress").len() < 300,
        "the burst was over too soon"
    );
    let operator = cluster.operator(&[]);
    assert_all_served(&cluster, 300);
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn stalls_broken_connections_and_server_errors_only_delay() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let operator = cluster.operator(&[&proxy.master()]);
    let (mut rng, mut stalls) = (fastrand::Rng::with_seed(6), 3);
    proxy.rule(move |request| match rng.u8(0..30) {
        0..=9
            if stalls > 0
                && request.uri().path().contains("/ingresses")
                && request.method() == "POST" =>
        {
            stalls -= 1;
            Action::Stall
        }
        0 => Action::Throttle(1),
        1 => Action::Refuse(500),
        2 => Action::Refuse(503),
        3 | 4 => Action::LoseAnswer,
        _ => Action::Forward(0),
    });
    for batch in 0..4 {
        create(&cluster, batch * 10..batch * 10 + 10);
        cluster.ready(&format!("f{}", batch * 10));
        proxy.cut();
    }
    assert_all_served(&cluster, 40);
    assert!(operator.metric("reconciles_total{result=\"error\"}") > Some(0.0));
    proxy.rule(|_| Action::Forward(0));
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn no_write_is_sent_before_retry_after_has_passed() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&proxy.master()]);
    let twice = |count| {
        if count < 3 {
            Action::Throttle(1)
        } else {
            Action::Forward(0)
        }
    };
    let times = time_requests(&proxy, |request| request.method() != "GET", twice);
    create(&cluster, 0..1);
    assert_all_served(&cluster, 1);
    assert!(
        times.lock()[..3]
            .windows(2)
            .all(|pair| (pair[1] - pair[0]).as_secs() >= 1)
    );
}

#[test]
fn servers_of_two_versions_can_take_turns() {
    let cluster = Cluster::start("1.21");
    let port = free_port();
    let _newer = cluster.api_server_at("1.22", port);
    let proxy = Proxy::start(&cluster, &[cluster.port, port]);
    let mut turn = 0;
    proxy.rule(move |_| {
        turn += 1;
        Action::Forward(turn % 2)
    });
    let _operator = cluster.operator(&[&proxy.master()]);
    create(&cluster, 0..10);
    assert_all_served(&cluster, 10);
    let first = cluster.list("Ingress");
    proxy.cut();
    create(&cluster, 10..20);
    assert_all_served(&cluster, 20);
    let all = cluster.list("Ingress");
    assert!(first.iter().all(|ingress| all.contains(ingress)));
}

#[test]
fn a_watch_that_goes_silent_and_then_expires_misses_no_deletion() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&proxy.master()]);
    create(&cluster, 0..2);
    assert_all_served(&cluster, 2);
    cluster.fni("waiting", "domain: f1.test, function: g");
    cluster.reason("waiting", "RouteConflict");

    let mut expired = std::collections::HashSet::new();
    proxy.rule(move |request| {
        if is_watch(request) && expired.insert(request.uri().path().to_owned()) {
            Action::Expire
        } else {
            Action::Forward(0)
        }
    });
    proxy.silence();
    cluster.delete("Ingress", "f0");
    cluster.delete("FunctionIngress", "f1");
    cluster.ready("waiting");
    until(|| cluster.ingress("f0"), Value::is_object);
}

#[test]
fn a_broken_aggregated_api_holds_up_only_what_needs_it() {
    let cluster = Cluster::start("1.34");
    for (group, version) in [("metrics.k8s.io", "v1beta1"), ("traefik.io", "v1alpha1")] {
        let spec = format!(
            "group: {group}, version: {version}, service: {{namespace: openfaas, name: missing}}, groupPriorityMinimum: 1, versionPriority: 1"
        );
        cluster.set(
            "APIService",
            &format!("{version}.{group}"),
            &format!("spec: {{{spec}}}"),
        );
        until(
            || {
                cluster
                    .call("GET", &format!("/apis/{group}/{version}"), &Value::Null)
                    .err()
            },
            |refusal| matches!(refusal, Some((503, _))),
        );
    }
    let _operator = cluster.operator(&[]);
    create(&cluster, 0..1);
    cluster.fni(
        "needs-it",
        "domain: a.test, function: f, ingressType: traefik",
    );
    cluster.problem("needs-it", "Unsupported", "middlewares cannot be read");
    assert_all_served(&cluster, 1);
}

#[test]
fn a_permission_can_be_revoked_and_restored() {
    let cluster = Cluster::start("1.34");
    let everything = "[{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]";
    cluster.grant(everything);
    let _operator = cluster
        .operator_as(&cluster.file("limited.kubeconfig"), &[])
        .ready();
    create(&cluster, 0..1);
    cluster.ready("f0");
    cluster.grant("[{apiGroups: [openfaas.com, ''], resources: ['*'], verbs: ['*']}]");
    until_eq(|| cluster.cli("limited", &["diff"]).code, 2);
    create(&cluster, 1..2);
    cluster.problem("f1", "WriteFailed", "forbidden");
    // An open watch outlasts its permission, so this waits for the next.
    cluster.problem("f0", "WriteFailed", "ingresses cannot be read");
    cluster.grant(everything);
    assert_all_served(&cluster, 2);
}

#[test]
fn a_rotated_token_file_is_read_again() {
    let cluster = Cluster::start("1.34");
    let binding = "{roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: Group, name: 'system:serviceaccounts'}]}";
    cluster.set("RoleBinding", "accounts", binding);
    let rotate = |account: &str| {
        cluster.set("ServiceAccount", account, "{}");
        cluster.write("token", &cluster.token_of(account))
    };
    let _operator = cluster
        .operator_as(
            &cluster.kubeconfig_with("rotating", &format!("tokenFile: {}", rotate("old"))),
            &[],
        )
        .ready();
    cluster.kubeconfig_with(
        "old.kubeconfig",
        &format!(
            "token: {}",
            std::fs::read_to_string(cluster.file("token")).unwrap()
        ),
    );

    rotate("new");
    cluster.delete("ServiceAccount", "old");
    until_eq(|| cluster.cli("old", &["diff"]).code, 2);
    create(&cluster, 0..1);
    let audit = || std::fs::read_to_string(cluster.audit_log()).unwrap();
    assert_all_served(&cluster, 1);
    let last = audit()
        .lines()
        .rfind(|line| line.contains("/ingresses"))
        .map(yaml)
        .unwrap();
    assert_eq!(
        last["user"]["username"],
        "system:serviceaccount:openfaas:new"
    );
}

#[test]
fn after_random_edits_and_restarts_the_cluster_is_what_render_gives() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    let (_collector, mut operator) = (cluster.serve("collector", &["1.34"]), cluster.operator(&[]));
    let mut rng = fastrand::Rng::with_seed(2026);
    for _ in 0..200 {
        let number = rng.u8(0..8);
        let name = format!("f{number}");
        let owned = cluster.list(if rng.bool() { "Ingress" } else { "Middleware" });
        let victim = rng.choice(&owned).map(|object| {
            cluster.path(
                if object["kind"] == "Middleware" {
                    "Middleware"
                } else {
                    "Ingress"
                },
                text(&object["metadata"]["name"]),
            )
        });
        match (rng.u8(0..20), victim) {
            (0, _) => {
                drop(operator);
                operator = cluster.operator(&[]);
            }
            (1 | 2, _) => drop(cluster.call(
                "DELETE",
                &cluster.path("FunctionIngress", &name),
                &Value::Null,
            )),
            (3 | 4, Some(victim)) => drop(cluster.call("DELETE", &victim, &Value::Null)),
            (5..=7, Some(victim)) => drop(cluster.call(
                "PATCH",
                &victim,
                &yaml("spec: {rules: [{host: by-hand.test}], addPrefix: {prefix: /by-hand}}"),
            )),
            _ => {
                // Paths and secrets are each one's own: who wins a shared one depends on who came first.
                let routes: Vec<_> = ["a", "a/b", "c"]
                    .into_iter()
                    .filter(|_| rng.bool())
                    .map(|path| json!({"path": format!("/{number}/{path}"), "function": "r"}))
                    .collect();
                let tls = rng
                    .bool()
                    .then(|| json!({"enabled": true, "secretName": name, "redirect": rng.bool()}));
                let spec = json!({
                    "domain": rng.choice(["a.test", "b.test"]), "path": format!("/{number}"), "function": rng.choice(["one", "two"]),
                    "ingressType": rng.choice(["nginx", "traefik"]), "routes": routes, "tls": tls,
                });
                let notes = rng.bool().then(|| json!({"note": rng.u8(..).to_string()}));
                cluster.put(
                    json!({"kind": "FunctionIngress", "metadata": {"name": name, "annotations": notes}, "spec": spec}),
                );
            }
        }
    }

    let essence = |objects: &[Value]| -> std::collections::BTreeMap<_, _> {
        objects
            .iter()
            .map(|object| {
                (
                    object["metadata"]["name"].to_string(),
                    json!([
                        object["metadata"]["annotations"],
                        object["metadata"]["ownerReferences"],
                        object["spec"]
                    ]),
                )
            })
            .collect()
    };
    let expected = yaml(
        &cli(
            &["render", "-f", "-", "-o", "json"],
            cluster.get("FunctionIngress", "").to_string(),
        )
        .success(),
    );
    assert!(items(&expected["items"]).len() > 10);
    until_eq(
        || essence(&[cluster.list("Ingress"), cluster.list("Middleware")].concat()),
        essence(items(&expected["items"])),
    );
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn refused_writes_back_off_although_their_objects_share_a_secret() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let _operator = cluster.operator(&[&proxy.master()]);
    let is_create = |request: &Request| {
        request.method() == "POST" && request.uri().path().ends_with("/ingresses")
    };
    let times = time_requests(&proxy, is_create, |_| Action::Refuse(403));
    for name in ["a", "b"] {
        cluster.fni(
            name,
            &format!("domain: a.test, function: f, path: /{name}, tls: {{enabled: true, issuerRef: {{name: ca}}}}"),
        );
    }
    let times = until(|| times.lock().clone(), |times| times.len() >= 10);
    // One of them has tried five times, and the first four waits add up to more than this.
    assert!((times[9] - times[0]).as_secs() >= 2);
    assert_eq!(cluster.events("a"), ["Warning WriteFailed"]);
}

#[test]
fn an_optional_api_that_hangs_or_throttles_holds_up_no_route() {
    let cluster = Cluster::start("1.34");
    cluster.install("cert-manager");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    proxy.rule(|request| match request.uri().path() {
        path if path.contains("cert-manager.io") => Action::Stall,
        path if path.ends_with("/events") => Action::Throttle(1),
        _ => Action::Forward(0),
    });
    let operator = cluster.operator(&[&proxy.master()]);
    create(&cluster, 0..20);
    assert_all_served(&cluster, 20);
    operator.logs("going without CertificateReady");
}

#[test]
fn a_deleted_function_ingress_is_not_served_again_from_a_stale_cache() {
    let cluster = Cluster::start("1.34");
    create(&cluster, 0..1);
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    proxy.rule(|request| {
        if is_watch(request) && request.uri().path().ends_with("/functioningresses") {
            Action::Stall
        } else {
            Action::Forward(0)
        }
    });
    let operator = cluster.operator(&[&proxy.master()]);
    until_eq(|| cluster.events("f0"), ["Normal Reconciled"]);
    cluster.delete("FunctionIngress", "f0");
    cluster.delete("Ingress", "f0");
    until(
        || operator.metric("reconciles_total{result=\"error\"}"),
        |errors| *errors > Some(0.0),
    );
    assert_eq!(cluster.ingress("f0"), Value::Null);
}

#[test]
fn a_watch_that_hangs_on_a_starting_server_is_not_waited_for() {
    let cluster = Cluster::start("1.34");
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let has_hung = Arc::new(AtomicBool::new(false));
    let hung = has_hung.clone();
    proxy.rule(move |request| {
        let hangs = is_watch(request)
            && request.uri().path().ends_with("/functioningresses")
            && !hung.swap(true, Relaxed);
        if hangs {
            Action::Stall
        } else {
            Action::Forward(0)
        }
    });
    let operator = cluster.operator(&[&proxy.master(), "RUST_LOG=debug"]);
    until_eq(|| has_hung.load(Relaxed), true);
    proxy.rule(|request| {
        if request.uri().path() == "/readyz" {
            Action::Refuse(500)
        } else {
            Action::Forward(0)
        }
    });
    proxy.cut();
    operator.logs("the API server is not ready");
    proxy.rule(|_| Action::Forward(0));
    create(&cluster, 0..1);
    assert_all_served(&cluster, 1);
    assert!(!operator.process.log().contains("did not answer in time"));
}

#[test]
fn a_page_that_is_too_large_is_asked_for_again_with_fewer_objects() {
    let cluster = Cluster::start("1.34");
    let note = format!("example.test/note: {}", "x".repeat(200_000));
    (0..8).for_each(|n| {
        cluster.annotated(
            &format!("f{n}"),
            &note,
            &format!("domain: f{n}.test, function: f"),
        )
    });
    let proxy = Proxy::start(&cluster, &[cluster.port]);
    let limits = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let seen = limits.clone();
    proxy.rule(move |request| {
        let query = request
            .uri()
            .query()
            .filter(|_| request.uri().path().ends_with("/functioningresses"));
        seen.lock().unwrap().extend(
            query
                .into_iter()
                .flat_map(|it| it.split('&'))
                .filter_map(|it| it.strip_prefix("limit=")?.parse::<u32>().ok()),
        );
        Action::Forward(0)
    });
    let _operator = cluster.operator(&[&proxy.master()]);
    (0..8).for_each(|n| drop(cluster.ready(&format!("f{n}"))));
    assert_eq!(limits.lock().unwrap()[..4], [100, 25, 6, 1]);
}
