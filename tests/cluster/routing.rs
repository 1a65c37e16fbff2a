//! Classes and their controllers. `conformance.rs` has the requests that every proxy has to answer alike.

use crate::harness::*;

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

#[test]
fn traefik_2_serves_the_named_certificate_and_a_rewrite_in_its_former_api_group() {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.install("traefik-containo");
    cluster.backend("gateway");
    cluster.service("ws", "127.0.0.1");
    let traefik = cluster.traefik_for_ingress("2.11");
    let operator = cluster.operator(&[]);
    cluster.certificate("secure.example.test-cert");
    cluster.fni(
        "secure",
        "domain: secure.example.test, function: fn, ingressType: traefik, tls: {enabled: true}",
    );
    cluster.set(
        "Middleware",
        "mine",
        "{apiVersion: traefik.containo.us/v1alpha1, spec: {addPrefix: {prefix: /function/fn.ns}}}",
    );
    cluster.annotated(
        "own",
        "traefik.ingress.kubernetes.io/router.middlewares: openfaas-mine@kubernetescrd",
        "domain: own.test, function: fn, ingressType: traefik",
    );
    until_eq(
        || traefik.get_https("secure.example.test", "/x"),
        "gateway got /function/fn/x",
    );
    until_eq(
        || traefik.get("own.test", "/x"),
        "gateway got /function/fn.ns/x",
    );

    // Whatever the server has filled in, a restart finds nothing to write.
    for (name, spec) in MOUNTS {
        cluster.fni(name, &format!("ingressType: traefik, {spec}"));
    }
    for (name, _) in MOUNTS {
        cluster.ready(name);
    }
    cluster.assert_quiet_restart(operator, &[]);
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
        // A redirect is unsupported on Skipper, so nothing would be written for it.
        let redirect = controller != "zalando.org/skipper";
        input.extend(MOUNTS.iter().map(|(name, spec)| {
            let spec = yaml(&format!("{{timeout: 1m, tls: {{enabled: true, redirect: {redirect}, issuerRef: {{name: ca}}}}, {spec}}}"));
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
