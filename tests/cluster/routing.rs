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

/// The host, the request, and who gets what. `[/]` is a slash that ingress-nginx's rewrite adds, and no other.
const REQUESTS: &[(&str, &str, &str)] = &[
    (
        "plain.example.test",
        "/a/b?x=1",
        "gateway got /function/fn/a/b?x=1",
    ),
    ("plain.example.test", "/", "gateway got /function/fn/"),
    (
        "plain.example.test",
        "/system/functions",
        "gateway got /function/fn/system/functions",
    ),
    (
        "plain.example.test",
        "/function/other",
        "gateway got /function/fn/function/other",
    ),
    (
        "users.example.test",
        "/v1/users",
        "gateway got /function/fn[/]",
    ),
    (
        "users.example.test",
        "/v1/usersX",
        "gateway got /function/wild/v1/usersX",
    ),
    (
        "users.example.test",
        "/v1/users/42?x=1",
        "gateway got /function/fn/42?x=1",
    ),
    (MIX, "/b", "gateway got /function/root/b"),
    (MIX, "/a", "gateway got /function/a[/]"),
    (MIX, "/a/", "gateway got /function/a/"),
    (MIX, "/aX", "gateway got /function/root/aX"),
    (MIX, "/a/c", "gateway got /function/a/c"),
    (MIX, "/a/bX", "gateway got /function/a/bX"),
    (MIX, "/a/b", "gateway got /function/twin[/]"),
    (MIX, "/a/b/c", "gateway got /function/ab/c"),
    (MIX, "/ping", "gateway got /function/ping[/]"),
    (MIX, "/ping/x", "gateway got /function/root/ping/x"),
    (MIX, "/old/42", "gateway got /function/old/42"),
    (MIX, "/v1.0/x", "gateway got /function/dot/x"),
    (MIX, "/v1x0/x", "gateway got /function/root/v1x0/x"),
    (MIX, "/ws", "ws got /ws"),
    (MIX, "/ws/room", "ws got /ws/room"),
    (MIX, "/api", "gateway got /function/api.ns[/]"),
    (MIX, "/api/u/1", "gateway got /function/under/1"),
    (MIX, "/api/q/1", "gateway got /async-function/q.ns/1"),
    (MIX, "/api/live/1", "ws got /api/live/1"),
    (MIX, "/api/liveX", "gateway got /function/api.ns/liveX"),
    (
        "a-long-name-for-the-api.example.test",
        "/api/u",
        "gateway got /function/api.ns/u",
    ),
    ("other.example.test", "/x", "gateway got /function/wild/x"),
    (
        "other.example.test",
        "/z/z/d",
        "gateway got /function/deep/d",
    ),
    ("unknown.test", "/", "404"),
];

/// Requests that try to leave their mount, and what follows `/function` at the gateway through Traefik 2, through
/// Traefik 3 and through its Gateway. Each is refused, or stays under a function that is mounted on the host, perhaps with
/// an encoded `..` that the gateway will not serve.
const ESCAPES: &[(&str, [&str; 3])] = &[
    ("/a/..%2fother", ["/a/..%2fother", "/a/..%2Fother", "503"]),
    (
        "/a/%2e%2e/other",
        ["/a/%2e%2e/other", "/root/other", "/root/other"],
    ),
    (
        "/a/%2E%2e%2Fother",
        ["/a/%2E%2e%2Fother", "/a/..%2Fother", "503"],
    ),
    (
        "/..%2f..%2fsystem",
        ["/root/..%2f..%2fsystem", "/root/..%2F..%2Fsystem", "503"],
    ),
    (
        "/a/x/..%2f..%2fother",
        ["/a/x/..%2f..%2fother", "/a/x/..%2F..%2Fother", "503"],
    ),
    (
        "/a/%0a/..%2f..%2fother",
        ["/a/%0a/..%2f..%2fother", "/a/%0A/..%2F..%2Fother", "503"],
    ),
    (
        "/function/other/%0a",
        [
            "/root/function/other/%0a",
            "/root/function/other/%0A",
            "/root/function/other/%0A",
        ],
    ),
    (
        "/a%2f..%2fother",
        ["/a/a%2f..%2fother", "/root/a%2F..%2Fother", "503"],
    ),
    (
        "/%61/..%2fother",
        ["/a/%61/..%2fother", "/a/..%2Fother", "503"],
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Provider {
    Traefik2,
    Traefik3,
    Nginx,
    Gateway,
}

impl Provider {
    /// The fields that send a FunctionIngress there.
    fn fields(self) -> &'static str {
        match self {
            Self::Traefik2 => "ingressType: traefik",
            Self::Traefik3 => "ingressType: edge",
            Self::Nginx => "ingressType: nginx",
            Self::Gateway => crate::gateway_api::PARENT,
        }
    }
}

pub fn check_the_table(cluster: &Cluster, traefik: &Traefik, provider: Provider) {
    MOUNTS
        .iter()
        .for_each(|(name, spec)| cluster.fni(name, &format!("{}, {spec}", provider.fields())));
    MOUNTS
        .iter()
        .for_each(|(name, _)| drop(cluster.ready(name)));
    let slash = if provider == Provider::Nginx { "/" } else { "" };
    let wrong = || -> Vec<_> {
        let answers = REQUESTS
            .iter()
            .map(|(host, path, expected)| (host, path, expected, traefik.get(host, path)));
        answers
            .filter(|(.., expected, got)| *got != expected.replace("[/]", slash))
            .collect()
    };
    until(wrong, Vec::is_empty);
    assert_eq!(wrong(), [], "once every route is live");
    for (path, [on_2, on_3, on_gateway]) in ESCAPES {
        let expected = match provider {
            // Without path types a mount is a template, which matches no line break.
            Provider::Traefik2 if cluster.version == "1.17" && path.starts_with("/a/%0a") => {
                &format!("/root{path}")
            }
            Provider::Traefik2 => *on_2,
            Provider::Traefik3 | Provider::Nginx => on_3,
            Provider::Gateway => on_gateway,
        };
        assert_eq!(
            traefik
                .get(MIX, path)
                .replacen("gateway got /function", "", 1),
            expected,
            "{path}"
        );
    }
}

pub fn check_https(cluster: &Cluster, traefik: &Traefik, provider: Provider) {
    let how = provider.fields();
    const HOST: &str = "secure.example.test";
    cluster.certificate("secure.example.test-cert");
    cluster.fni(
        "secure",
        &format!(
            "{how}, domain: {HOST}, function: fn, path: /v1, tls: {{enabled: true, redirect: true}}"
        ),
    );
    cluster.ready("secure");
    until_eq(
        || traefik.get_https(HOST, "/v1/x?y=1"),
        "gateway got /function/fn/x?y=1",
    );
    let redirect = || {
        Some(get(traefik.http, HOST, "/v1/x?y=1")).map(|answer| (answer.status, answer.location))
    };
    let port = if provider == Provider::Gateway {
        format!(":{}", traefik.https)
    } else {
        String::new()
    };
    let status = if provider == Provider::Nginx {
        308
    } else {
        301
    };
    until_eq(
        redirect,
        Some((status, format!("https://{HOST}{port}/v1/x?y=1"))),
    );
}

/// `/system` is where the gateway has pages of its own, which a moment without a rewrite would show.
fn check_edits_under_load(cluster: &Cluster, traefik: &Traefik, how: &str) {
    const HOST: &str = "edited.test";
    let request = || traefik.get(HOST, "/system/x");
    let edit = |fields: &str, expected: &str| {
        cluster.fni("edited", &format!("{how}, domain: {HOST}, {fields}"));
        cluster.ready("edited");
        until_eq(request, expected);
    };
    let mut earlier = "gateway got /function/one/x";
    edit("function: one, path: /system", earlier);
    for (fields, answer) in [
        (
            "function: two, path: /system",
            "gateway got /function/two/x",
        ),
        (
            "function: two, path: /",
            "gateway got /function/two/system/x",
        ),
        ("function: one, path: /else", "404"),
    ] {
        assert_eq!(
            under_load(request, || edit(fields, answer)),
            [earlier.into(), answer.into()].into()
        );
        earlier = answer;
    }
}

fn check_all(cluster: &Cluster, traefik: &Traefik, provider: Provider) {
    ["gateway", "ws"]
        .into_iter()
        .for_each(|name| cluster.backend(name));
    let operator = cluster.operator(&[]);
    check_the_table(cluster, traefik, provider);
    // The ingress-nginx provider, unlike nginx, ranks by the length of the rule, and takes no priority.
    let function = if provider == Provider::Nginx {
        "deep"
    } else {
        "root/z/z"
    };
    assert_eq!(
        traefik.get(MIX, "/z/z/d"),
        format!("gateway got /function/{function}/d")
    );

    check_https(cluster, traefik, provider);
    check_edits_under_load(cluster, traefik, provider.fields());
    cluster.assert_quiet_restart(operator, &[]);
}

#[test]
fn through_traefik_2() {
    let cluster = Cluster::start("1.34");
    ["traefik", "traefik-containo"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    let traefik = cluster.traefik_for_ingress("2.11");
    check_all(&cluster, &traefik, Provider::Traefik2);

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
    until_eq(
        || traefik.get("own.test", "/x"),
        "gateway got /function/fn.ns/x",
    );
}

#[test]
fn through_traefik_3() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.class("edge", "traefik.io/ingress-controller");
    check_all(
        &cluster,
        &cluster.traefik_for_ingress("3.7"),
        Provider::Traefik3,
    );
}

#[test]
fn through_traefiks_ingress_nginx_provider() {
    let cluster = Cluster::start("1.34");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    check_all(
        &cluster,
        &cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]),
        Provider::Nginx,
    );
}

#[test]
fn through_traefik_2_on_1_17_which_has_no_path_types() {
    let cluster = Cluster::start("1.17");
    ["traefik", "traefik-containo"]
        .into_iter()
        .for_each(|set| cluster.install(set));
    check_all(
        &cluster,
        &cluster.traefik_for_ingress("2.11"),
        Provider::Traefik2,
    );
}

#[test]
fn a_middleware_crd_or_an_ingress_class_that_comes_later_is_picked_up() {
    let cluster = Cluster::start("1.34");
    let _operator = cluster.operator(&[]);
    cluster.fni(
        "api",
        "domain: a.test, function: f, ingressType: edge, timeout: 1m",
    );
    cluster.problem("api", "Unsupported", "no rewrite is known for class edge");
    cluster.class("edge", "traefik.io/ingress-controller");
    cluster.problem("api", "Unsupported", "does not serve Middleware");
    assert_eq!(cluster.ingress("api"), Value::Null);
    cluster.put_all(stand_in_crds("traefik-containo"));
    assert_eq!(
        cluster.ready("api")["resources"][1]["apiVersion"],
        "traefik.containo.us/v1alpha1"
    );
    until_eq(
        || cluster.events("api"),
        [
            "Warning Unsupported",
            "Warning Unsupported",
            "Normal Reconciled",
            "Warning CheckSpec",
        ],
    );
}

/// The class decides the proxy; offline, an IngressClass in the input can stand for it on any version.
fn every_proxys_objects_are_accepted_by(version: &str, counts: [usize; 6]) {
    let cluster = Cluster::start(version);
    cluster.install("traefik");
    let mut accepted = Vec::new();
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
            &cli(
                &["render", "-f", "-", "-o", "json", "--kube-version", version],
                json!(input).to_string(),
            )
            .stdout,
        );
        accepted.push(items(&rendered["items"]).len());
        for object in items(&rendered["items"]) {
            assert_eq!(
                cluster.dry_run(text(&object["kind"]), object),
                None,
                "{controller}"
            );
        }
    }
    assert_eq!(accepted, counts);
}

#[test]
fn every_proxys_objects_are_accepted_by_1_17() {
    every_proxys_objects_are_accepted_by("1.17", [16, 47, 5, 14, 2, 12]);
}

#[test]
fn every_proxys_objects_are_accepted_by_1_34() {
    every_proxys_objects_are_accepted_by("1.34", [16, 47, 22, 16, 16, 14]);
}

#[test]
fn traefik_1s_ingresses_are_accepted_and_keep_their_rewrite_beside_a_middleware() {
    let cluster = Cluster::start("1.17");
    cluster.service("ws", "127.0.0.1");
    let _operator = cluster.operator(&["--default-class", "traefik"]);
    MOUNTS
        .iter()
        .for_each(|(name, spec)| cluster.fni(name, spec));
    MOUNTS
        .iter()
        .for_each(|(name, _)| drop(cluster.ready(name)));
    let modifier = || {
        annotation(
            &cluster.ingress("plain"),
            "traefik.ingress.kubernetes.io/request-modifier",
        )
    };
    assert_eq!(modifier(), "AddPrefix: /function/fn");
    cluster.install("traefik");
    until(
        || {
            annotation(
                &cluster.ingress("plain"),
                "traefik.ingress.kubernetes.io/router.middlewares",
            )
        },
        Value::is_string,
    );
    assert_eq!(modifier(), "AddPrefix: /function/fn");
}
