//! Methods, headers and weights, by real requests. The guide's example runs here too.

use std::collections::{BTreeMap, BTreeSet};

use crate::gateway_api::{PARENT, is_in_own_network};
use crate::harness::*;
use crate::policy::{LOGIN, Stage};

/// Does what the EndpointSlice controller would for the Services that the operator makes.
pub fn add_endpoints(cluster: &Cluster) {
    let copies = || {
        Vec::from_iter(
            cluster
                .list("Service")
                .into_iter()
                .filter(|it| text(&it["metadata"]["name"]).starts_with("gateway-")),
        )
    };
    for service in until(copies, |all| !all.is_empty()) {
        assert_eq!(service["spec"]["selector"], json!({"app": "gateway"}));
        let name = text(&service["metadata"]["name"]);
        let endpoints = "addressType: IPv4, ports: [{name: http, port: 8080}], endpoints: [{addresses: [192.0.2.1], conditions: {ready: true}}]";
        cluster.set(
            "EndpointSlice",
            name,
            &format!(
                "{{metadata: {{labels: {{kubernetes.io/service-name: {name}}}}}, {endpoints}}}"
            ),
        );
    }
}

/// Of 100 requests, how many get each answer.
fn hundred(send: impl Fn() -> String) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    (0..100).for_each(|_| *counts.entry(send()).or_default() += 1);
    counts.into_iter().collect()
}

/// Takes a weight from 0 to 100 and back, under load. `answers` are those of the route's own function, and of the variant.
fn roll_out(
    cluster: &Cluster,
    set: impl Fn(usize),
    send: impl Fn() -> String + Sync,
    answers: [&str; 2],
) {
    until_eq(|| hundred(&send), [(answers[0].to_owned(), 100)]);
    let is_ours =
        |write: &&String| !write.contains("functioningresses") && !write.contains("events");
    let writes = || cluster.settled_writes().iter().filter(is_ours).count();
    for weight in [10, 100, 0] {
        let (before, shares) = (writes(), [(answers[0], 100 - weight), (answers[1], weight)]);
        let seen = under_load(&send, || {
            set(weight);
            let is_near = |(answer, share): (&str, usize), all: &Vec<(String, usize)>| {
                let count = all.iter().find(|it| it.0 == answer).map_or(0, |it| it.1);
                count.abs_diff(share) <= if share % 100 == 0 { 0 } else { 5 }
            };
            until(
                || hundred(&send),
                |all| shares.into_iter().all(|share| is_near(share, all)),
            );
        });
        assert!(
            seen.is_subset(&BTreeSet::from(answers.map(String::from))),
            "{seen:?}"
        );
        assert_eq!(writes() - before, 1, "{:?}", cluster.writes());
    }
}

#[test]
fn traefiks_gateway_serves_the_first_variant_that_matches_and_splits_the_rest() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster,
        proxies: [.., proxy],
        ..
    } = &Stage::new();
    cluster.patch("Service", "gateway", "spec: {selector: {app: gateway}}");
    let _operator = cluster.operator(&[]);
    let variants = "[{function: beta, headers: {X-Beta: '1'}}, {function: write, methods: [post]}, {function: both, headers: {A: a, B: b}}]";
    cluster.fni(
        "below",
        &format!("domain: v.test, path: /api/b, function: below, {PARENT}"),
    );
    let routes = "[{path: /api/own, function: own, inheritPolicy: false}]";
    let policy = "policy: {basicAuth: {secretName: users}}";
    cluster.fni("order", &format!("domain: v.test, path: /api, function: f, methods: [GET, POST], variants: {variants}, routes: {routes}, {policy}, {PARENT}"));
    let table: [(&str, &str, &[&str], &str); 11] = [
        ("GET", "/api/x", &[LOGIN], "f/x"),
        ("GET", "/api/x", &[LOGIN, "X-Beta: 2"], "f/x"),
        ("GET", "/api/x", &[LOGIN, "x-beta: 1"], "beta/x"),
        ("POST", "/api/x", &[LOGIN], "write/x"),
        ("POST", "/api/x", &[LOGIN, "X-Beta: 1"], "beta/x"),
        ("GET", "/api/x", &[LOGIN, "A: a", "B: b"], "both/x"),
        (
            "GET",
            "/api/x",
            &[LOGIN, "A: a", "B: b", "X-Beta: 1"],
            "beta/x",
        ),
        ("POST", "/api/x", &[LOGIN, "A: a", "B: b"], "write/x"),
        ("POST", "/api/own/x", &["X-Beta: 1"], "own/x"),
        (
            "POST",
            "/api/b/x",
            &["X-Beta: 1", "A: a", "B: b"],
            "below/x",
        ),
        ("PUT", "/api/b/x", &[], "below/x"),
    ];
    let send = |method, path, headers: &[&str]| {
        Call {
            method,
            path,
            headers,
            ..Call::GET
        }
        .send(proxy, "v.test")
        .brief()
    };
    until_eq(
        || table.map(|(method, path, headers, _)| send(method, path, headers)),
        table.map(|row| format!("gateway got /function/{}", row.3)),
    );
    assert_eq!(
        [
            send("POST", "/api/x", &["X-Beta: 1"]),
            send("PUT", "/api/x", &[LOGIN])
        ],
        ["401", "404"]
    );
    assert_eq!(
        send(
            "POST",
            "/api/..%2fother",
            &[LOGIN, "X-Beta: 1", "A: a", "B: b"]
        ),
        "503"
    );
    cluster
        .cli(
            "admin",
            &["explain", "v.test/api/x", "-X", "POST", "-H", "X-Beta: 1"],
        )
        .says(0, &["beta, which sees /x", "basicAuth"]);

    let example = read("examples/canary/users.yaml");
    let set =
        |weight: usize| cluster.apply(&example.replace("weight: 0", &format!("weight: {weight}")));
    set(0);
    add_endpoints(cluster);
    let send = || proxy.get("users.example.com", "/x");
    roll_out(
        cluster,
        set,
        send,
        [
            "gateway got /function/users/x",
            "gateway got /function/users-v2/x",
        ],
    );
    set(10);
    until(
        || {
            cluster
                .cli("admin", &["routes", "users.example.com"])
                .stdout
        },
        |all| all.contains("users 90%, users-v2 10%"),
    );
    cluster
        .cli("admin", &["explain", "users.example.com/x"])
        .says(
            0,
            &["10% go to users-v2, and arrive as /function/users-v2/x"],
        );

    // Each share has the route's guards.
    cluster.patch(
        "FunctionIngress",
        "users",
        "spec: {policy: {allowFrom: [10.0.0.0/8]}}",
    );
    until_eq(|| hundred(send), [("403".to_owned(), 100)]);
}

#[test]
fn a_bypass_variant_is_a_canary_on_ingress_nginx_and_a_weight_on_a_gateway() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster,
        proxies: [nginx, _, gateway],
        ..
    } = &Stage::new();
    let _operator = cluster.operator(&[]);
    // Any two Services do, and these two are there.
    let set = |how: &str, when: &str| {
        let route = "domain: c.test, path: /feed, function: ws, bypassGateway: true, policy: {allowFrom: [127.0.0.1]}";
        cluster.fni(
            "feed",
            &format!("{route}, variants: [{{function: gateway, {when}}}], {how}"),
        );
    };
    let answers = ["ws got /feed/x", "gateway got /feed/x"];
    for (proxy, how) in [(nginx, "ingressType: nginx"), (gateway, PARENT)] {
        let send = |call: Call| {
            Call {
                path: "/feed/x",
                ..call
            }
            .send(proxy, "c.test")
            .brief()
        };
        let beta = Call {
            headers: &["X-Beta: yes"],
            ..Call::GET
        };
        let stranger = crate::policy::STRANGER;
        set(how, "headers: {X-Beta: 'yes'}");
        until_eq(
            || {
                [
                    Call::GET,
                    beta,
                    Call {
                        from: stranger,
                        ..beta
                    },
                ]
                .map(send)
            },
            [answers[0], answers[1], "403"],
        );
        cluster.ready("feed");
        cluster
            .cli("admin", &["explain", "c.test/feed/x", "-H", "X-Beta: yes"])
            .says(0, &["at Service openfaas/gateway", "allowFrom"]);

        set(how, "weight: 0");
        until_eq(|| send(beta), answers[0]);
        roll_out(
            cluster,
            |weight| set(how, &format!("weight: {weight}")),
            || send(Call::GET),
            answers,
        );
        set(how, "weight: 100");
        until_eq(
            || {
                [
                    Call::GET,
                    Call {
                        from: stranger,
                        ..Call::GET
                    },
                ]
                .map(send)
            },
            [answers[1], "403"],
        );
    }
}

#[test]
fn a_canary_is_made_anew_when_its_old_path_goes_through_the_gateway() {
    let cluster = Cluster::start("1.34");
    ["f", "v"]
        .into_iter()
        .for_each(|name| cluster.service(name, "192.0.2.1"));
    let _operator = cluster.operator(&[]);
    let canary_after = |fields: &str| {
        let route = "domain: c.test, function: f, bypassGateway: true, variants: [{function: v, weight: 5}]";
        cluster.fni("feed", &format!("{route}, {fields}"));
        cluster.ready("feed");
        cluster
            .list("Ingress")
            .into_iter()
            .find(|it| text(&it["metadata"]["name"]).starts_with("0-canary-"))
            .unwrap()
    };
    let before = canary_after("path: /old");
    let after = canary_after("path: /new, routes: [{path: /old, function: g}]");
    assert_ne!(after["metadata"]["uid"], before["metadata"]["uid"]);
    assert!(
        text(&after["spec"]["rules"][0]["http"]["paths"][0]["path"]).starts_with("/new"),
        "{after}"
    );
}

#[test]
fn migrate_makes_a_canary_a_variant_of_the_route_whose_requests_it_takes() {
    let manifest = |metadata: &str, fields: &str| {
        format!(
            "---\n{{apiVersion: openfaas.com/v1, kind: FunctionIngress, metadata: {{{metadata}}}, spec: {{domain: a.test, {fields}}}}}\n"
        )
    };
    let canary = |notes: &[&str]| {
        let notes = Vec::from_iter(
            notes
                .iter()
                .map(|note| format!("nginx.ingress.kubernetes.io/canary-{note}")),
        )
        .join(", ");
        let metadata = format!(
            "name: next, annotations: {{nginx.ingress.kubernetes.io/canary: 'true', {notes}}}"
        );
        manifest(&metadata, "path: /b, function: v2, bypassGateway: true")
    };
    let main = manifest(
        "name: api",
        "function: f, routes: [{path: /b, function: v1, bypassGateway: true}]",
    );
    let (by_weight, by_header) = (
        ["weight: '20'"],
        ["by-header: X-Beta", "by-header-value: a", "weight: '20'"],
    );
    let migrate =
        |input: String, flags: &[&str]| cli(&[&["migrate", "-f", "-"], flags].concat(), input);

    let merged = migrate(canary(&by_weight) + &main, &[]);
    merged.says(
        0,
        &["openfaas/api: its canary openfaas/next has become a variant"],
    );
    let [printed] = &documents(&merged.stdout)[..] else {
        panic!("{}", merged.stdout)
    };
    assert_eq!(
        printed["spec"]["routes"][0]["variants"],
        yaml("[{function: v2, port: 8080, weight: 20}]")
    );
    assert_eq!(migrate(merged.stdout.clone(), &[]).success(), merged.stdout);
    let with_blanks = canary(&["weight: '20'", "by-header: ''", "by-cookie: ''"]);
    assert_eq!(
        migrate(with_blanks + &main, &[]).stdout,
        merged.stdout,
        "an empty value is none"
    );
    assert_eq!(
        migrate(canary(&by_weight) + "---\n" + &merged.stdout, &[]).stdout,
        merged.stdout,
        "until it is deleted"
    );

    let second = canary(&["weight: '50'"]).replace(
        "name: next",
        "name: idle, creationTimestamp: '2026-02-01T00:00:00Z'",
    );
    let first = canary(&by_weight).replace(
        "name: next",
        "name: next, creationTimestamp: '2026-01-01T00:00:00Z'",
    );
    migrate(second + &first + &main, &[]).says(
        1,
        &[
            "openfaas/next has become a variant",
            "idle: it cannot become a variant in openfaas/api",
        ],
    );

    let with = |fields: &str| {
        canary(&by_weight).replace("path: /b", &format!("{fields}, path: /b")) + &main
    };
    for (input, flags, words) in [
        (
            with("policy: {allowFrom: [10.0.0.0/8]}"),
            &[][..],
            "would be lost in a variant",
        ),
        (
            with("parentRefs: [{name: edge}]"),
            &[],
            "would be lost in a variant",
        ),
        (
            with("aliases: [b.test]"),
            &["--to-parent", "infra/edge"],
            "because its canary openfaas/next would get no requests",
        ),
        (with("tls: {enabled: true}"), &[], "has other tls"),
        (
            canary(&by_weight),
            &["--to-parent", "infra/edge"],
            "it is not moved",
        ),
        (
            canary(&by_weight),
            &[],
            r#"add variants: [{"function":"v2","port":8080,"weight":20}]"#,
        ),
        (
            canary(&["by-cookie: beta"]) + &main,
            &[],
            "no variant does what canary-by-cookie does",
        ),
        (
            canary(&by_header) + &main,
            &[],
            "ingress-nginx takes one variant on a route",
        ),
    ] {
        let output = migrate(input, flags);
        output.says(1, &[words]);
        assert!(
            !output.stdout.contains("namespace: infra"),
            "nothing is moved"
        );
        assert!(
            output.stdout.contains("name: next") && !output.stdout.contains("variants"),
            "{}",
            output.stdout
        );
    }
}
