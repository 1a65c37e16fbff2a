//! Upgrading from each release, under real requests through all three Traefik providers.

use std::collections::BTreeMap;

use crate::gateway_api::{condition, envoy_gateway, is_in_own_network, is_in_own_network_with};
use crate::harness::*;
use crate::policy::{GOT, LOGIN, STRANGER, Stage, WAYS};
use crate::recording::{Recording, name_of, wait_until_ready, written};
use crate::teams::TEAMS;
use crate::variants::add_endpoints;

/// The host that each of [`Stage::proxies`] serves.
const HOSTS: [&str; 3] = [
    "nginx.example.test",
    "traefik.example.test",
    "gateway.example.test",
];
const NGINX: usize = 0;
const GATEWAY: usize = 2;

/// A request to one proxy, and the answers that it may get.
struct Check {
    proxy: usize,
    host: String,
    call: Call<'static>,
    answers: Vec<&'static str>,
}

fn check(proxy: usize, call: Call<'static>, answer: &'static str) -> Check {
    Check {
        proxy,
        host: HOSTS[proxy].into(),
        call,
        answers: vec![answer],
    }
}

fn get(path: &'static str) -> Call<'static> {
    Call { path, ..Call::GET }
}

/// The requests that do not get their answer.
fn failures(stage: &Stage, checks: &[Check]) -> String {
    let mut failures = String::new();
    for Check {
        proxy,
        host,
        call,
        answers,
    } in checks
    {
        let got = call.send(&stage.proxies[*proxy], host).brief();
        if !answers.contains(&got.as_str()) {
            failures += &format!("{host}{}: {got}. ", call.path);
        }
    }
    failures
}

fn uids(cluster: &Cluster) -> BTreeMap<String, Value> {
    let mut uids = BTreeMap::new();
    for object in written(cluster) {
        uids.insert(
            format!("{} {}", text(&object["kind"]), name_of(&object)),
            object["metadata"]["uid"].clone(),
        );
    }
    uids
}

fn restore(stage: &Stage, name: &'static str, flags: &[&str]) {
    let mut recording = Recording::named(name);
    recording.https = stage.proxies[GATEWAY].https;
    recording.restore(&stage.cluster, flags);
}

/// Starts the operator while the requests are sent over and over.
fn assert_adopted(stage: &Stage, flags: &[&str], checks: &[Check]) {
    let cluster = &stage.cluster;
    until_eq(|| failures(stage, checks), "");
    let before = uids(cluster);
    let (mut operator, mut after) = (None, BTreeMap::new());
    let seen = under_load(
        || failures(stage, checks),
        || {
            operator = Some(cluster.operator(flags));
            wait_until_ready(cluster);
            after = uids(cluster);
            wait_for_the_proxies(stage);
        },
    );
    assert_eq!(Vec::from_iter(seen), [""]);
    assert_eq!(after, before, "nothing is made anew");
    cluster.assert_quiet_restart(operator.unwrap(), flags);
}

/// A proxy that serves a new route has also seen all that was written before it.
fn wait_for_the_proxies(stage: &Stage) {
    for (number, (proxy, how)) in stage.proxies.iter().zip(WAYS).enumerate() {
        let name = format!("last-{number}");
        stage
            .cluster
            .fni(&name, &format!("domain: {name}.test, function: fn, {how}"));
        until_eq(|| proxy.get(&format!("{name}.test"), "/x"), GOT);
        stage.cluster.ready(&name);
    }
}

#[test]
fn what_259beee_wrote_is_adopted_with_no_failed_request() {
    if !is_in_own_network() {
        return;
    }
    let stage = Stage::new();
    stage.cluster.install("cert-manager");
    stage.cluster.class("f5", "nginx.org/ingress-controller");
    restore(&stage, "release-259beee", &[]);

    let mut checks = Vec::new();
    for proxy in 0..HOSTS.len() {
        // ingress-nginx's rewrite gives a bare mount a slash.
        let list = if proxy == NGINX {
            "gateway got /function/list/"
        } else {
            "gateway got /function/list"
        };
        checks.extend([
            check(proxy, get("/a"), "gateway got /function/home/a"),
            check(proxy, get("/users"), list),
            check(proxy, get("/users/7"), "gateway got /function/users/7"),
            check(proxy, get("/ws/room"), "ws got /ws/room"),
        ]);
    }
    assert_adopted(&stage, &[], &checks);
}

#[test]
fn what_a6f19a5_wrote_is_adopted_with_no_failed_request_and_no_open_guard() {
    if !is_in_own_network_with("192.0.2.1 gateway.openfaas.svc.cluster.local") {
        return;
    }
    let stage = Stage::new();
    let cluster = &stage.cluster;
    for name in ["domaingrants", "functioningresssets"] {
        cluster.apply(&read(&format!("crds/{name}.yaml")));
    }
    for name in ["payments", "openfaas-fn"] {
        cluster.set("Namespace", name, "{}");
    }
    hostile::deploy(cluster, "figlet", "");
    cluster.patch("Service", "gateway", "spec: {selector: {app: gateway}}");
    let flags = ["-A", TEAMS, "--function-namespaces=openfaas-fn"];
    std::thread::scope(|scope| {
        scope.spawn(|| add_endpoints(cluster));
        restore(&stage, "release-a6f19a5", &flags);
    });

    let stranger = |path| Call {
        from: STRANGER,
        ..get(path)
    };
    let beta = |path| Call {
        headers: &["X-Beta: yes"],
        ..get(path)
    };
    let mut checks = Vec::new();
    for (proxy, host) in HOSTS.into_iter().enumerate() {
        checks.extend([
            check(proxy, get("/a"), "gateway got /function/home/a"),
            check(proxy, stranger("/a"), "403"),
            check(proxy, get("/admin/a"), "401"),
            check(
                proxy,
                Call {
                    headers: &[LOGIN],
                    ..get("/admin/a")
                },
                "gateway got /function/admin/a",
            ),
            check(proxy, stranger("/hook/a"), "gateway got /function/hook/a"),
            check(
                proxy,
                get("/pay/a"),
                "gateway got /function/charge.payments/a",
            ),
            check(
                proxy,
                get("/fn/figlet/a"),
                "gateway got /function/figlet.openfaas-fn/a",
            ),
            check(proxy, stranger("/fn/figlet/a"), "403"),
            Check {
                proxy,
                host: format!("old-{host}"),
                call: get("/a"),
                answers: vec!["301", "302", "308"],
            },
        ]);
    }
    for proxy in [NGINX, GATEWAY] {
        checks.extend([
            check(proxy, get("/feed/a"), "ws got /feed/a"),
            check(proxy, beta("/feed/a"), "gateway got /feed/a"),
            check(
                proxy,
                Call {
                    from: STRANGER,
                    ..beta("/feed/a")
                },
                "403",
            ),
        ]);
    }
    let mut shares = check(GATEWAY, get("/users/7"), "gateway got /function/users/7");
    shares.answers.push("gateway got /function/users-v2/7");
    checks.extend([
        shares,
        check(GATEWAY, beta("/users/7"), "gateway got /function/beta/7"),
        check(
            GATEWAY,
            Call {
                method: "POST",
                ..get("/users/7")
            },
            "gateway got /function/write/7",
        ),
    ]);
    assert_adopted(&stage, &flags, &checks);
}

/// Stands in for Envoy Gateway's controller, and accepts all that there is.
fn accept_all(cluster: &Cluster) {
    for object in written(cluster) {
        let conditions = [condition("Accepted", "True", "Accepted", &object)];
        let answer = |field: &str, parent: &Value| json!({(field): parent, "controllerName": "example.test/stand-in", "conditions": conditions});
        let kind = text(&object["kind"]);
        let status = match kind {
            "SecurityPolicy" | "BackendTrafficPolicy" => {
                json!({"ancestors": [answer("ancestorRef", &json!({"namespace": "infra", "name": "edge"}))]})
            }
            "HTTPRoute" => {
                json!({"parents": Value::from_iter(items(&object["spec"]["parentRefs"]).iter().map(|parent| answer("parentRef", parent)))})
            }
            "ListenerSet" => json!({"conditions": conditions}),
            _ => continue,
        };
        if object["status"] != status {
            cluster.set_status(kind, &name_of(&object), &status);
        }
    }
}

fn while_accepting(cluster: &Cluster, work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let working = scope.spawn(work);
        let accept_and_look = || {
            let is_finished = working.is_finished();
            accept_all(cluster);
            is_finished
        };
        until_eq(accept_and_look, true);
    });
}

/// Envoy does not run here, so no request is sent. What it would serve is shown to stay exactly as it was.
#[test]
fn what_a6f19a5_wrote_for_envoy_gateway_is_adopted_with_no_route_changed() {
    let cluster = Cluster::start("1.34");
    for set in ["gateway-api", "envoy", "cert-manager"] {
        cluster.install(set);
    }
    cluster.namespace("infra");
    envoy_gateway(&cluster, "allowedListeners: {namespaces: {from: All}}");
    while_accepting(&cluster, || {
        Recording::named("release-a6f19a5-envoy").restore(&cluster, &[])
    });
    let routes = || {
        Vec::from_iter(
            cluster
                .list("HTTPRoute")
                .iter()
                .map(|route| route["metadata"]["generation"].clone()),
        )
    };
    let before = (uids(&cluster), routes());

    let operator = cluster.operator(&[]);
    while_accepting(&cluster, || wait_until_ready(&cluster));
    assert_eq!((uids(&cluster), routes()), before);
    cluster.assert_quiet_restart(operator, &[]);
}
