//! Guards and users' own rewrites, under real requests.

use crate::gateway_api::{PARENT, is_in_own_network, traefik_gateway};
use crate::harness::*;

const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
/// The user `a`, whose password no test sends.
const USERS: &str = "stringData: {auth: 'a:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ='}";

fn warnings(cluster: &Cluster, name: &str) -> String {
    let events = cluster.list("Event").into_iter();
    let about = events
        .filter(|event| event["involvedObject"]["name"] == name && event["reason"] == "CheckSpec");
    about
        .map(|event| format!("{}\n", text(&event["message"])))
        .collect()
}

#[test]
fn no_stranger_gets_through_while_a_guarded_route_moves() {
    if !is_in_own_network() {
        return;
    }
    let (cluster, gateway) = traefik_gateway();
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.class("traefik", "traefik.io/ingress-controller");
    cluster.set("Secret", "users", USERS);
    cluster.set("Middleware", "login", "spec: {basicAuth: {secret: users}}");
    let (nginx, traefik) = (
        cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]),
        cluster.traefik_for_ingress("3.7"),
    );
    let _operator = cluster.operator(&[]);
    let request = |host: &str| {
        [&nginx, &traefik, &gateway]
            .map(|proxy| proxy.get(host, "/x"))
            .join(" ")
    };

    let login = "nginx.ingress.kubernetes.io/auth-type: basic, nginx.ingress.kubernetes.io/auth-secret: users";
    let edit = |notes: &str, how: &str| {
        cluster.annotated(
            "api",
            notes,
            &format!("domain: a.test, function: fn, {how}"),
        )
    };
    edit(login, "ingressType: nginx");
    until_eq(|| request("a.test"), "401 404 404");
    let answers = under_load(
        || request("a.test"),
        || {
            for how in ["ingressType: traefik", PARENT] {
                edit(login, how);
                cluster.problem(
                    "api",
                    "Unsupported",
                    "auth-type guards the route on ingress-nginx",
                );
                assert_eq!(request("a.test"), "401 404 404");
            }
            edit(
                &format!("{login}, {LIST}: openfaas-login@kubernetescrd"),
                "ingressType: traefik",
            );
            cluster.ready("api");
            until_eq(|| request("a.test"), "404 401 404");
        },
    );
    assert_eq!(answers.iter().find(|answer| answer.contains("got")), None);

    let keys = [
        "enable-cors",
        "limit-rps",
        "permanent-redirect",
        "proxy-read-timeout",
    ]
    .map(|name| format!("nginx.ingress.kubernetes.io/{name}"));
    let (notes, spec) = (
        keys.clone().map(|key| format!("{key}: '1'")).join(", "),
        format!("domain: b.test, function: fn, {PARENT}"),
    );
    cluster.annotated("open", &notes, &spec);
    cluster.ready("open");
    until(
        || warnings(&cluster, "open"),
        |all| keys.iter().all(|key| all.contains(key)) && all.contains("set spec.timeout"),
    );
    cluster.annotated("open", login, &spec);
    cluster.problem(
        "open",
        "Unsupported",
        "It is open now on Gateway infra/edge",
    );
    until_eq(|| request("b.test"), "404 404 gateway got /function/fn/x");
}

#[test]
fn traefik_users_middlewares_keep_their_guard_and_no_request_leaves_its_function() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.backend("gateway");
    cluster.class("traefik", "traefik.io/ingress-controller");
    cluster.set("Secret", "users", USERS);
    cluster.set("Middleware", "login", "spec: {basicAuth: {secret: users}}");
    cluster.set(
        "Middleware",
        "strip",
        "spec: {stripPrefix: {prefixes: [/a]}}",
    );
    let traefik = cluster.traefik_for_ingress("3.7");

    let case = crate::takeover::recorded()
        .into_iter()
        .find(|case| case["ingress"]["metadata"]["name"] == "traefik")
        .unwrap();
    let rule =
        crate::takeover::restore(&cluster, &case, "openfaas.com/v1")["spec"]["rules"][0].clone();
    cluster.patch(
        "Ingress",
        "traefik",
        &format!("metadata: {{annotations: {{{LIST}: openfaas-login@kubernetescrd}}}}"),
    );
    let request = || traefik.get(text(&rule["host"]), text(&rule["http"]["paths"][0]["path"]));
    until_eq(request, "401");
    let mut operator = None;
    let answers = under_load(request, || {
        operator = Some(cluster.operator(&[]));
        cluster.ready("traefik");
    });
    assert_eq!(Vec::from_iter(answers), ["401"]);
    let ours = cluster.ready("traefik")["resources"][1]["name"].clone();
    assert_eq!(
        annotation(&cluster.ingress("traefik"), LIST),
        format!(
            "openfaas-login@kubernetescrd,openfaas-{}@kubernetescrd",
            text(&ours)
        )
    );

    let on = |fields: &str| format!("ingressType: traefik, function: fn, {fields}");
    cluster.annotated(
        "stripped",
        &format!("{LIST}: openfaas-strip@kubernetescrd"),
        &on("domain: a.test, path: /a"),
    );
    until_eq(
        || traefik.get("a.test", "/a/system/functions"),
        "gateway got /function/fn/system/functions",
    );
    assert_eq!(
        traefik.get("a.test", "/a/function/other"),
        "gateway got /function/fn/function/other"
    );

    cluster.fni("queued", &on("domain: b.test, async: true"));
    until_eq(
        || traefik.get("b.test", "/100%25/x"),
        "gateway got /async-function/fn/100%25/x",
    );
    for path in [
        "/%252e%252e/other",
        "/.%252E/other",
        "/..%252fother",
        "/%25%32e%25%32e/other",
    ] {
        assert_eq!(traefik.get("b.test", path), "500", "{path}");
    }

    cluster.fni("unicode", &on("domain: c.test, path: /bücher"));
    until_eq(
        || traefik.get("c.test", "/b%C3%BCcher/1"),
        "gateway got /function/fn/1",
    );

    let later = format!("{LIST}: openfaas-later@kubernetescrd");
    cluster.annotated("missing", &later, &on("domain: d.test"));
    cluster.annotated("stripped", &later, &on("domain: a.test, path: /a"));
    ["missing", "stripped"]
        .into_iter()
        .for_each(|name| cluster.problem(name, "BackendNotFound", "Middleware openfaas-later@"));
    assert_eq!(
        [traefik.get("d.test", "/x"), traefik.get("a.test", "/a/x")],
        ["404", "gateway got /function/fn/x"]
    );
    cluster.set("Middleware", "later", "spec: {basicAuth: {secret: users}}");
    until_eq(
        || [traefik.get("d.test", "/x"), traefik.get("a.test", "/a/x")],
        ["401", "401"],
    );
    ["missing", "stripped"]
        .into_iter()
        .for_each(|name| drop(cluster.ready(name)));
    cluster.assert_quiet_restart(operator.unwrap(), &[]);
}
