//! `routes` and `explain`, against what real proxies do.

use fastrand::Rng;

use crate::gateway_api::is_in_own_network;
use crate::harness::*;
use crate::policy::{Stage, WAYS};

const SEGMENTS: [&str; 14] = [
    "v1", "v1", "users", "users", "usersx", "Users", "ws", "old", "theirs", "login", "x", "", "..",
    "a%20b",
];

fn explain(cluster: &Cluster, args: &[&str]) -> (i32, Value) {
    let output = cluster.cli("admin", &[&["explain", "-o", "json"], args].concat());
    (
        output.code,
        serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}")),
    )
}

fn their_ingress(
    cluster: &Cluster,
    name: &str,
    class: &str,
    annotations: &str,
    host: &str,
    paths: &[(&str, &str)],
) {
    let backend = "backend: {service: {name: ws, port: {number: 8080}}}";
    let paths = Vec::from_iter(
        paths
            .iter()
            .map(|(path, kind)| format!("{{path: '{path}', pathType: {kind}, {backend}}}")),
    );
    let spec = format!(
        "ingressClassName: {class}, rules: [{{host: '{host}', http: {{paths: [{}]}}}}]",
        paths.join(", ")
    );
    cluster.set(
        "Ingress",
        name,
        &format!("{{metadata: {{annotations: {{{annotations}}}}}, spec: {{{spec}}}}}"),
    );
}

fn write_routes(cluster: &Cluster) {
    let routes = "[{path: /v1/users, function: users}, {path: /v1/users, pathType: Exact, function: list}, \
                  {path: /ws, function: ws, bypassGateway: true}, {path: /login, function: f, policy: {basicAuth: {secretName: users}}}]";
    for (n, how) in WAYS.iter().enumerate() {
        cluster.fni(
            &format!("a{n}"),
            &format!("domain: a.p{n}.test, redirectFrom: [old.p{n}.test], function: home, routes: {routes}, {how}"),
        );
        cluster.fni(
            &format!("b{n}"),
            &format!("domain: b.p{n}.test, path: /v1, function: one, {how}"),
        );
        cluster.fni(
            &format!("w{n}"),
            &format!("domain: '*.w{n}.test', path: /users, function: wild, {how}"),
        );
    }
    let theirs = [
        ("/theirs", "Prefix"),
        ("/v1/users/x", "Exact"),
        ("/old", "ImplementationSpecific"),
    ];
    their_ingress(cluster, "theirs0", "nginx", "", "b.p0.test", &theirs);
    their_ingress(
        cluster,
        "moved0",
        "nginx",
        "nginx.ingress.kubernetes.io/rewrite-target: /new",
        "a.w0.test",
        &theirs[2..],
    );
    their_ingress(cluster, "theirs1", "traefik", "", "b.p1.test", &theirs);
    cluster.set(
        "Middleware",
        "strip",
        "spec: {stripPrefix: {prefixes: [/old]}}",
    );
    for (name, middleware, path) in [
        ("moved1", "strip", &theirs[2..]),
        ("broken1", "missing", &theirs[..1]),
    ] {
        let list = format!(
            "traefik.ingress.kubernetes.io/router.middlewares: openfaas-{middleware}@kubernetescrd"
        );
        their_ingress(cluster, name, "traefik", &list, "a.w1.test", path);
    }
    their_ingress(
        cluster,
        "port1",
        "traefik",
        "",
        "b.p1.test",
        &[("/v1/ws", "Prefix")],
    );
    let mut wrong_port = cluster.get("Ingress", "port1");
    wrong_port["spec"]["rules"][0]["http"]["paths"][0]["backend"]["service"]["port"]["number"] =
        json!(9999);
    cluster.put(wrong_port);
    let to_ws = "backendRefs: [{group: '', kind: Service, name: ws, port: 8080, weight: 1}]";
    let prefix = |path| format!("path: {{type: PathPrefix, value: {path}}}");
    let rewrite = "filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /new}}}]";
    let rules = [
        format!(
            "{{matches: [{{{}}}, {{{}, method: POST}}], {to_ws}}}",
            prefix("/theirs"),
            prefix("/v1")
        ),
        format!(
            "{{matches: [{{{}, headers: [{{type: Exact, name: X-Beta, value: 'yes'}}]}}], {rewrite}, {to_ws}}}",
            prefix("/v1")
        ),
        format!("{{matches: [{{{}}}], {rewrite}, {to_ws}}}", prefix("/old")),
    ];
    let parent = "{group: gateway.networking.k8s.io, kind: Gateway, name: edge, namespace: infra}";
    let spec = format!(
        "parentRefs: [{parent}], hostnames: [b.p2.test, a.w2.test], rules: [{}]",
        rules.join(", ")
    );
    cluster.set("HTTPRoute", "theirs2", &format!("spec: {{{spec}}}"));
}

/// In the form that [`Answer::brief`] has, but with where a redirect leads.
fn predicted(said: &Value) -> String {
    // What stands in for ingress-nginx here is Traefik's provider.
    let other = &said["onOtherController"];
    let said = if other["controller"] == "Traefik's ingress-nginx provider" {
        other
    } else {
        said
    };
    match (
        text(&said["service"]).strip_prefix("openfaas/"),
        said["redirect"].as_str(),
    ) {
        (_, Some(to)) => format!("to {to}"),
        _ if said["guards"] == json!(["basicAuth"]) => "401".into(),
        (Some(service), _) => format!("{service} got {}", text(&said["path"])),
        _ => "404".into(),
    }
}

#[test]
fn explain_predicts_every_request_through_each_provider() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster, proxies, ..
    } = &Stage::new();
    write_routes(cluster);
    let _operator = cluster.operator(&[]);
    for (n, proxy) in proxies.iter().enumerate() {
        ["a", "b", "w"]
            .into_iter()
            .for_each(|name| drop(cluster.ready(&format!("{name}{n}"))));
        let mut rng = Rng::with_seed(n as u64);
        let hosts = ["a.p", "a.p", "b.p", "b.p", "old.p", "a.w", "a.w", "x.y.w"]
            .map(|start| format!("{start}{n}.test"));
        let mut kinds = std::collections::BTreeSet::new();
        for _ in 0..std::env::var("EXPLAIN_REQUESTS").map_or(70, |count| count.parse().unwrap()) {
            let host = rng.choice(&hosts).unwrap();
            let path = format!(
                "/{}",
                Vec::from_iter((0..rng.usize(1..4)).map(|_| rng.choice(SEGMENTS).unwrap()))
                    .join("/")
            );
            let (method, header) = (
                rng.choice(["GET", "POST"]).unwrap(),
                rng.choice(["X-Beta: yes", "X-Beta: no"]).unwrap(),
            );
            let (code, said) = explain(
                cluster,
                &[&format!("http://{host}{path}"), "-X", method, "-H", header],
            );
            assert_eq!(code, i32::from(said["functionIngress"].is_null()));
            let real = || match (Call {
                method,
                path: &path,
                headers: &[header],
                ..Call::GET
            })
            .send(proxy, host)
            {
                answer if answer.location.is_empty() => answer.brief(),
                answer => format!("to {}", answer.location),
            };
            // The proxy may still be taking in the last objects.
            until(
                || (real(), method, header, host, &path, &said),
                |(real, ..)| *real == predicted(&said),
            );
            kinds.insert(predicted(&said).split(' ').next().unwrap().to_owned());
        }
        assert!(
            kinds.is_superset(&["404", "gateway", "to", "ws"].map(String::from).into()),
            "{kinds:?}"
        );
    }

    let said = explain(cluster, &["a.p1.test/v1/users/7?x=1"]).1;
    let fields = [
        "functionIngress",
        "function",
        "path",
        "functionPath",
        "guards",
    ]
    .map(|field| said[field].clone());
    assert_eq!(
        json!(fields),
        json!(["openfaas/a1", "users", "/function/users/7", "/7", []])
    );
    let cli = |args: &[&str]| cluster.cli("admin", args);
    cli(&["explain", "a.p2.test/login"])
        .says(0, &["basicAuth: users, from Middleware", "it matches too"]);
    cli(&["explain", "a.w1.test/theirs"]).says(
        1,
        &[
            "404",
            "the Middleware openfaas-missing@kubernetescrd does not exist",
        ],
    );
    cli(&["explain", "b.p2.test/v1", "-X", "post"])
        .says(1, &["someone else's", "with the method POST in HTTPRoute"]);
    until_eq(
        || proxies[1].get("b.p1.test", "/v1/ws"),
        predicted(&explain(cluster, &["b.p1.test/v1/ws"]).1),
    );
    cluster.delete("Secret", "users");
    cli(&["explain", "a.p0.test/login"]).says(
        0,
        &["basicAuth: users", "Secret openfaas/users does not exist"],
    );
    cli(&["explain", "typo.test"]).says(1, &["No Ingress or HTTPRoute is for the host typo.test"]);
    for (n, by) in ["class nginx", "class traefik", "Gateway infra/edge"]
        .into_iter()
        .enumerate()
    {
        let rows = yaml(&cli(&["routes", &format!("a.p{n}.test"), "-o", "json"]).success());
        assert!(
            items(&rows)
                .iter()
                .all(|row| row["proxy"] == by && row["note"].is_null()),
            "{rows}"
        );
        let brief = |row: &Value| {
            format!(
                "{} {} {}",
                text(&row["path"]),
                text(&row["function"]),
                row["guards"]
            )
        };
        let expected = [
            "/v1/users (Exact) list []",
            "/v1/users users []",
            r#"/login f ["basicAuth"]"#,
            "/ws ws []",
            "/ home []",
        ];
        assert_eq!(
            Vec::from_iter(items(&rows).iter().map(brief)),
            expected,
            "{by}"
        );
    }
}

#[test]
fn they_show_what_differs_from_a_spec_and_what_a_file_would_change() {
    let cluster = Cluster::start("1.34");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let cli = |args: &[&str]| cluster.cli("admin", args);
    cluster.fni("api", "domain: a.test, path: /v1, function: f");
    cluster.fni("tls", "domain: s.test, function: f, tls: {enabled: true}");
    let operator = cluster.operator(&[]);
    ["api", "tls"]
        .into_iter()
        .for_each(|name| drop(cluster.ready(name)));
    cli(&["explain", "s.test/x?y"]).says(0, &["Redirected to    https://s.test/x?y"]);
    cluster.fni("api", "domain: a.test, path: /v2//, function: f");
    cluster.reason("api", "InvalidSpec");
    cli(&["routes"]).says(
        0,
        &[
            "/v1 ",
            "differs from its spec: it is not Ready (InvalidSpec)",
        ],
    );
    cli(&["explain", "a.test/v2"]).says(
        1,
        &["the path is not", "openfaas/api is not Ready: InvalidSpec"],
    );
    drop(operator);
    cluster.fni("api", "domain: a.test, path: /v2, function: f");
    cli(&["routes", "a.test"]).says(
        0,
        &[
            "differs from its spec: the operator has changes to make",
            "/v2 ",
            "not served",
        ],
    );

    // Someone else's Ingress counts from any namespace, if it can be read.
    cluster.namespace("shop");
    their_ingress(
        &cluster,
        "shop/front",
        "nginx",
        "",
        "a.test",
        &[("/v1/cart/checkout", "Prefix")],
    );
    let url = "a.test/v1/cart/checkout";
    cli(&["explain", url]).says(
        1,
        &["in Ingress shop/front", "Service shop/ws does not exist"],
    );
    let dry_run = [
        "create",
        "cart",
        "--rule",
        "a.test/v1/cart/checkout*=g",
        "--dry-run=server",
    ];
    their_ingress(
        &cluster,
        "shop/later",
        "nginx",
        "",
        "a.test",
        &[("/v1/cart/checkout.*.*.*.*", "ImplementationSpecific")],
    );
    cli(&dry_run).says(
        1,
        &["in Ingress shop/later gets the requests for a.test/v1/cart/checkout"],
    );
    cluster.grant("[{apiGroups: ['*'], resources: ['*'], verbs: [list]}]");
    cluster
        .cli("limited", &["explain", url])
        .says(0, &["routes in other namespaces cannot be read"]);

    let manifest = "{apiVersion: openfaas.com/v1, kind: FunctionIngress, metadata: {name: api}, spec: {domain: a.test, path: /v3, function: g}}";
    let file = cluster.write("api.yaml", manifest);
    assert_eq!(
        explain(&cluster, &["a.test/v3/x", "-f", &file]).1["path"],
        "/function/g/x"
    );
    assert_eq!(explain(&cluster, &["a.test/v1/x", "-f", &file]).0, 1);
    crate::harness::cli(&["explain", "a.test/v3/x", "-f", "-"], manifest)
        .says(0, &["the files alone", "/function/g/x"]);
}
