//! Real requests, through real ingress controllers.

use crate::harness::*;

const MIX: &str = "mix.example.test";

/// The name, then the spec.
const MOUNTS: &[(&str, &str)] = &[
    ("plain", "domain: plain.example.test, function: fn"),
    ("users", "domain: users.example.test, function: fn, path: /v1/users/"),
    ("root", "domain: mix.example.test, function: root"),
    ("x.y", "domain: mix.example.test, function: a, path: /a"),
    ("x-y", "domain: mix.example.test, function: ab, path: /a/b"),
    ("exact", "domain: mix.example.test, function: ping, path: /ping, pathType: Exact"),
    ("twin", "domain: mix.example.test, function: twin, path: /a/b, pathType: Exact"),
    ("legacy", "domain: mix.example.test, function: old, path: '/old/(.*)'"),
    ("dot", "domain: mix.example.test, function: dot, path: /v1.0"),
    ("ws", "domain: mix.example.test, function: ws, path: /ws, bypassGateway: true"),
    ("wild", "domain: '*.example.test', function: wild, routes: [{path: /z/z, function: deep}]"),
    (
        "api",
        "domain: a-long-name-for-the-api.example.test, aliases: [mix.example.test], functionNamespace: ns, routes: [{path: /api, function: api},
         {path: /api/q, function: q, async: true}, {path: /api/live, pathType: Prefix, function: ws, bypassGateway: true, port: http}]",
    ),
    ("under", "domain: mix.example.test, function: under, path: /api/u"),
];

/// The host, the request, and who gets what.
const REQUESTS: &[(&str, &str, &str)] = &[
    ("plain.example.test", "/a/b?x=1", "gateway got /function/fn/a/b?x=1"),
    ("plain.example.test", "/", "gateway got /function/fn/"),
    ("plain.example.test", "/system/functions", "gateway got /function/fn/system/functions"),
    ("plain.example.test", "/function/other", "gateway got /function/fn/function/other"),
    ("users.example.test", "/v1/users", "gateway got /function/fn"),
    ("users.example.test", "/v1/users/42?x=1", "gateway got /function/fn/42?x=1"),
    (MIX, "/b", "gateway got /function/root/b"),
    (MIX, "/a", "gateway got /function/a"),
    (MIX, "/a/", "gateway got /function/a/"),
    (MIX, "/aX", "gateway got /function/root/aX"),
    (MIX, "/a/c", "gateway got /function/a/c"),
    (MIX, "/a/bX", "gateway got /function/a/bX"),
    (MIX, "/a/b", "gateway got /function/twin"),
    (MIX, "/a/b/c", "gateway got /function/ab/c"),
    (MIX, "/ping", "gateway got /function/ping"),
    (MIX, "/ping/x", "gateway got /function/root/ping/x"),
    (MIX, "/old/42", "gateway got /function/old/42"),
    (MIX, "/v1.0/x", "gateway got /function/dot/x"),
    (MIX, "/v1x0/x", "gateway got /function/root/v1x0/x"),
    (MIX, "/ws", "ws got /ws"),
    (MIX, "/ws/room", "ws got /ws/room"),
    (MIX, "/api", "gateway got /function/api.ns"),
    (MIX, "/api/u/1", "gateway got /function/under/1"),
    (MIX, "/api/q/1", "gateway got /async-function/q.ns/1"),
    (MIX, "/api/live/1", "ws got /api/live/1"),
    (MIX, "/api/liveX", "gateway got /function/api.ns/liveX"),
    ("a-long-name-for-the-api.example.test", "/api/u", "gateway got /function/api.ns/u"),
    ("other.example.test", "/x", "gateway got /function/wild/x"),
    ("other.example.test", "/z/z/d", "gateway got /function/deep/d"),
    ("unknown.test", "/", "404"),
];

/// Requests that try to leave their mount. Each is refused, or reaches the gateway under a function that is
/// mounted on the host, or with a `..` that the gateway will not serve.
const ESCAPES: &[&str] = &[
    "/a/..%2fother",
    "/a/%2e%2e/other",
    "/a/%2E%2e%2Fother",
    "/..%2f..%2fsystem",
    "/a/x/..%2f..%2fother",
    "/a/%0a/..%2f..%2fother",
    "/function/other/%0a",
    "/a%2f..%2fother",
    "/%61/..%2fother",
];

/// `how` is the fields that send a FunctionIngress to the controller.
pub fn check_the_table(cluster: &Cluster, traefik: &Traefik, how: &str) {
    MOUNTS.iter().for_each(|(name, spec)| cluster.fni(name, &format!("{how}, {spec}")));
    MOUNTS.iter().for_each(|(name, _)| drop(cluster.ready(name)));
    let wrong = || -> Vec<_> {
        let answers = REQUESTS.iter().map(|(host, path, expected)| (host, path, expected, traefik.get(host, path)));
        answers
            .filter(|(.., expected, got)| {
                got != *expected && (expected.ends_with('/') || *got != format!("{expected}/"))
            })
            .collect()
    };
    until(wrong, Vec::is_empty);
    assert_eq!(wrong(), [], "once every route is live");
    assert!(!traefik.get("users.example.test", "/v1/usersX").contains("/function/fn"));
    for path in ESCAPES {
        let got = traefik.get(MIX, path);
        let is_contained =
            ["gateway got /function/a/", "gateway got /function/root/"].iter().any(|own| got.starts_with(own));
        assert!(is_contained || got.parse::<u16>().is_ok_and(|status| status >= 400), "{path}: {got}");
    }
}

pub fn check_https(cluster: &Cluster, traefik: &Traefik, how: &str) {
    const HOST: &str = "secure.example.test";
    cluster.certificate("secure.example.test-cert");
    cluster.fni(
        "secure",
        &format!("{how}, domain: {HOST}, function: fn, path: /v1, tls: {{enabled: true, redirect: true}}"),
    );
    cluster.ready("secure");
    until_eq(|| traefik.get_https(HOST, "/v1/x?y=1"), "gateway got /function/fn/x?y=1");
    let redirect = until(|| get(traefik.http, HOST, "/v1/x?y=1"), |answer| (301..=308).contains(&answer.status));
    assert_eq!(redirect.location.replace(&format!(":{}", traefik.https), ""), format!("https://{HOST}/v1/x?y=1"));
}

fn check_edits_under_load(cluster: &Cluster, traefik: &Traefik, how: &str) {
    const HOST: &str = "edited.test";
    let edit = |fields: &str, path, expected: &str| {
        cluster.fni("edited", &format!("{how}, domain: {HOST}, {fields}"));
        until_eq(|| traefik.get(HOST, path), format!("gateway got /function/{expected}"));
    };
    edit("function: one, path: /system", "/system/x", "one/x");
    let answers = under_load(
        || traefik.get(HOST, "/system/x"),
        || {
            for _ in 0..3 {
                edit("function: two, path: /system", "/system/x", "two/x");
                edit("function: two, path: /", "/system/x", "two/system/x");
                edit("function: one, path: /else", "/else/x", "one/x");
                edit("function: one, path: /system", "/system/x", "one/x");
            }
        },
    );
    let is_rewritten = |answer: &String| {
        answer == "404"
            || ["one", "two"].iter().any(|name| answer.starts_with(&format!("gateway got /function/{name}/")))
    };
    assert!(answers.len() > 2 && answers.iter().all(is_rewritten), "{answers:?}");
}

fn check_all(cluster: &Cluster, traefik: &Traefik, how: &str) {
    ["gateway", "ws"].into_iter().for_each(|name| cluster.backend(name));
    let operator = cluster.operator(&[]);
    check_the_table(cluster, traefik, how);
    // The ingress-nginx provider, unlike nginx, ranks by the length of the rule, and takes no priority.
    if !how.contains("nginx") {
        assert_eq!(traefik.get(MIX, "/z/z/d"), "gateway got /function/root/z/z/d", "a wildcard shadows a named host");
    }

    check_https(cluster, traefik, how);
    check_edits_under_load(cluster, traefik, how);
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn through_traefik_2() {
    let cluster = Cluster::start("1.34");
    ["traefik", "traefik-containo"].into_iter().for_each(|set| cluster.install(set));
    let traefik = cluster.traefik_for_ingress("2.11");
    check_all(&cluster, &traefik, "ingressType: traefik");

    // A user's own rewrite, still in the former API group.
    let _operator = cluster.operator(&[]);
    cluster.set(
        "Middleware",
        "mine",
        "{apiVersion: traefik.containo.us/v1alpha1, spec: {addPrefix: {prefix: /function/fn.ns}}}",
    );
    let list = "{traefik.ingress.kubernetes.io/router.middlewares: openfaas-mine@kubernetescrd}";
    cluster.set(
        "FunctionIngress",
        "own",
        &format!(
            "{{metadata: {{annotations: {list}}}, spec: {{domain: own.test, function: fn, ingressType: traefik}}}}"
        ),
    );
    until_eq(|| traefik.get("own.test", "/x"), "gateway got /function/fn.ns/x");
}

#[test]
fn through_traefik_3() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.class("edge", "traefik.io/ingress-controller");
    check_all(&cluster, &cluster.traefik_for_ingress("3.7"), "ingressType: edge");
}

#[test]
fn through_traefiks_ingress_nginx_provider() {
    let cluster = Cluster::start("1.34");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    check_all(&cluster, &cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]), "ingressType: nginx");
}

#[test]
fn through_traefik_2_on_1_17_which_has_no_path_types() {
    let cluster = Cluster::start("1.17");
    ["traefik", "traefik-containo"].into_iter().for_each(|set| cluster.install(set));
    check_all(&cluster, &cluster.traefik_for_ingress("2.11"), "ingressType: traefik");
}

#[test]
fn a_middleware_crd_or_an_ingress_class_that_comes_later_is_picked_up() {
    let cluster = Cluster::start("1.34");
    let _operator = cluster.operator(&[]);
    cluster.fni("api", "domain: a.test, function: f, ingressType: edge, timeout: 1m");
    cluster.problem("api", "Unsupported", "no rewrite is known for class edge");
    cluster.class("edge", "traefik.io/ingress-controller");
    cluster.problem("api", "Unsupported", "does not serve Middleware");
    assert_eq!(cluster.ingress("api"), Value::Null);
    cluster.put_all(stand_in_crds("traefik-containo"));
    assert_eq!(cluster.ready("api")["resources"][1]["apiVersion"], "traefik.containo.us/v1alpha1");
    until(|| cluster.events("api"), |events| events.contains(&"Warning CheckSpec".into()));
}

/// The class decides the dialect; offline, an IngressClass in the input can stand for it on any version.
fn every_dialects_objects_are_accepted_by(version: &str) {
    let cluster = Cluster::start(version);
    cluster.install("traefik");
    let mut accepted = 0;
    for controller in [
        "k8s.io/ingress-nginx",
        "traefik.io/ingress-controller",
        "nginx.org/ingress-controller",
        "haproxy.org/ingress-controller",
        "haproxy-ingress.github.io/controller",
        "zalando.org/skipper",
    ] {
        let mut input = vec![
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "IngressClass", "metadata": {"name": "nginx"}, "spec": {"controller": controller}}),
        ];
        input.extend(MOUNTS.iter().map(|(name, spec)| {
            let spec = yaml(&format!("{{timeout: 1m, tls: {{enabled: true, redirect: true, issuerRef: {{name: ca}}}}, {spec}}}"));
            json!({"apiVersion": "openfaas.com/v1", "kind": "FunctionIngress", "metadata": {"name": name}, "spec": spec})
        }));
        let rendered = yaml(
            &cli(&["render", "-f", "-", "-o", "json", "--kube-version", version], json!(input).to_string()).stdout,
        );
        assert!(items(&rendered["items"]).len() >= 3, "{controller}");
        for object in items(&rendered["items"]) {
            assert_eq!(cluster.dry_run(text(&object["kind"]), object), None, "{controller}");
            accepted += 1;
        }
    }
    assert!(accepted > 60, "{accepted}");
}

#[test]
fn every_dialects_objects_are_accepted_by_1_17() {
    every_dialects_objects_are_accepted_by("1.17");
}

#[test]
fn every_dialects_objects_are_accepted_by_1_34() {
    every_dialects_objects_are_accepted_by("1.34");
}

#[test]
fn traefik_1s_ingresses_are_accepted_and_give_way_to_middlewares_in_place() {
    let cluster = Cluster::start("1.17");
    cluster.service("ws", "127.0.0.1");
    let _operator = cluster.operator(&["--default-class", "traefik"]);
    MOUNTS.iter().for_each(|(name, spec)| cluster.fni(name, spec));
    MOUNTS.iter().for_each(|(name, _)| drop(cluster.ready(name)));
    let modifier = || annotation(&cluster.ingress("plain"), "traefik.ingress.kubernetes.io/request-modifier");
    assert_eq!(modifier(), "AddPrefix: /function/fn");
    cluster.install("traefik");
    until_eq(modifier, Value::Null);
}
