//! `verify`, through real proxies. Each promise is broken in turn, with the operator stopped so that it stays broken.

use crate::gateway_api::is_in_own_network;
use crate::harness::*;
use crate::policy::{Stage, WAYS};

fn verify(cluster: &Cluster, proxy: &Traefik, name: &str) -> Output {
    let [https, http] = [proxy.https, proxy.http].map(|port| format!("127.0.0.1:{port}"));
    let authority = cluster.file("ca.crt");
    cluster.cli(
        "admin",
        &[
            "verify",
            name,
            "--address",
            &https,
            "--http-address",
            &http,
            "--ca-file",
            authority.to_str().unwrap(),
        ],
    )
}

/// Waits until a promise is broken with these words.
#[track_caller]
fn breaks(look: impl Fn() -> Output, words: &str) {
    let is_found = |line: &str| line.starts_with("BROKEN") && line.contains(words);
    until(look, |output| {
        output.code == 1 && output.stdout.lines().any(is_found)
    });
}

fn ingress_with(cluster: &Cluster, owner: &str, path: &str) -> String {
    let is_it = |ingress: &Value| {
        text(&ingress["metadata"]["name"]).starts_with(owner)
            && paths(ingress).iter().any(|it| it.contains(path))
    };
    text(&cluster.list("Ingress").into_iter().find(is_it).unwrap()["metadata"]["name"]).into()
}

/// Like Envoy, Traefik's provider for ingress-nginx asks for the password before it looks at the address.
fn check_guards_that_answer_first(cluster: &Cluster, nginx: &Traefik) {
    let tls = "tls: {enabled: true, secretName: wildcard, redirect: true}";
    let policy = "policy: {allowFrom: [10.0.0.0/8], basicAuth: {secretName: users}}";
    cluster.fni(
        "both",
        &format!("domain: both.example.test, function: f, {tls}, {policy}"),
    );
    cluster.ready("both");
    until(|| verify(cluster, nginx, "both"), |output| output.code == 0).says(
        0,
        &[
            "allowFrom, as this proxy asks for the login first",
            "basicAuth refuses a stranger",
        ],
    );

    // HAProxy refuses a stranger before it redirects.
    let refusing = RUNTIME
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .unwrap();
    let (http, https) = (
        refusing.local_addr().unwrap().to_string(),
        format!("127.0.0.1:{}", nginx.https),
    );
    let routes = axum::Router::new().fallback(async || http::StatusCode::FORBIDDEN);
    RUNTIME.spawn(axum::serve(refusing, routes).into_future());
    cluster
        .cli(
            "admin",
            &[
                "verify",
                "both",
                "--address",
                &https,
                "--http-address",
                &http,
            ],
        )
        .says(
            0,
            &["the redirect to HTTPS, as allowFrom refuses this machine first"],
        );
    cluster.delete("FunctionIngress", "both");
}

#[test]
fn verify_passes_on_every_provider_and_catches_each_broken_promise() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster,
        proxies,
        sso,
    } = &Stage::new();
    cluster.certificate("wildcard");
    let routes = format!(
        "[{{path: /a, function: a}}, {{path: /ws, function: ws, bypassGateway: true}}, {{path: /job, function: j, async: true, pathType: Exact}}, \
         {{path: /login, function: f, policy: {{basicAuth: {{secretName: users}}}}}}, {{path: /office, function: f, policy: {{allowFrom: [10.0.0.0/8]}}}}, \
         {{path: /here, function: f, policy: {{allowFrom: [127.0.0.1]}}}}, \
         {{path: /sso, function: f, policy: {{forwardAuth: {{url: 'http://{sso}/oauth2/auth'}}}}}}]"
    );
    for (n, how) in WAYS.iter().enumerate() {
        let secret = if n < 2 { "secretName: wildcard, " } else { "" };
        let hosts = format!("domain: v{n}.example.test, redirectFrom: [old{n}.example.test]");
        cluster.fni(
            &format!("v{n}"),
            &format!(
                "{hosts}, function: home, routes: {routes}, tls: {{enabled: true, {secret}redirect: true}}, {how}"
            ),
        );
    }
    cluster.fni(
        "plain",
        "domain: plain.test, path: /only, function: f, ingressType: traefik",
    );
    let operator = cluster.operator(&[]);
    for (n, proxy) in proxies.iter().enumerate() {
        let name = format!("v{n}");
        cluster.ready(&name);
        until(|| verify(cluster, proxy, &name), |output| output.code == 0).says(
            0,
            &[
                "they call the functions",
                "the certificate is for this host",
                "it is redirected, with its path and query",
                "plain HTTP is redirected",
                "basicAuth refuses a stranger (401)",
                "forwardAuth refuses a stranger (401)",
                "allowFrom refuses this machine",
                "this machine (127.0.0.1) is in the list",
                "0 broken, 4 not checked",
            ],
        );
    }
    cluster.ready("plain");
    check_guards_that_answer_first(cluster, &proxies[0]);
    drop(operator);

    let (nginx, traefik) = (&proxies[0], &proxies[1]);
    let cli = |args: &[&str]| cluster.cli("admin", &[&["verify"], args].concat());
    cli(&["plain"]).says(
        1,
        &["its status has no address", "nothing could be checked"],
    );
    cli(&["plian"]).says(1, &["no FunctionIngress is called plian"]);
    cli(&["v1", "--address", &format!("127.0.0.1:{}", traefik.https)])
        .says(0, &["give --ca-file", "give --http-address"]);
    cluster.set_status(
        "FunctionIngress",
        "plain",
        &json!({"addresses": ["127.0.0.1"], "url": format!("http://plain.test:{}/only", traefik.http)}),
    );
    let plain = || cli(&["plain"]);
    until(plain, |output| output.code == 0).says(0, &["it reaches a function (200)"]);

    let backend = "backend: {service: {name: gateway, port: {number: 8080}}}";
    for (path, page) in [("/function", "/function/f"), ("/", "/system/functions")] {
        let rule = format!(
            "{{host: plain.test, http: {{paths: [{{path: {path}, pathType: Prefix, {backend}}}]}}}}"
        );
        cluster.set(
            "Ingress",
            "open",
            &format!("spec: {{ingressClassName: traefik, rules: [{rule}]}}"),
        );
        breaks(plain, &format!("the gateway itself answers {page}"));
    }
    // The function at the root answers every other path, so only the objects show this one.
    let rule = format!(
        "{{host: v1.example.test, http: {{paths: [{{path: /async-function, pathType: Prefix, {backend}}}]}}}}"
    );
    cluster.set(
        "Ingress",
        "open",
        &format!("spec: {{ingressClassName: traefik, rules: [{rule}]}}"),
    );
    breaks(
        || verify(cluster, traefik, "v1"),
        "the gateway itself answers /async-function/",
    );
    cluster.cli("admin", &["doctor"]).says(
        1,
        &["Ingress openfaas/open publishes the gateway on v1.example.test"],
    );
    cluster.delete("Ingress", "open");
    cluster.patch(
        "FunctionIngress",
        "plain",
        "spec: {functionNamespace: staging}",
    );
    breaks(plain, "it does not reach f.staging");
    cluster.patch(
        "FunctionIngress",
        "plain",
        "spec: {functionNamespace: null}",
    );
    cluster.delete("Ingress", "plain");
    breaks(plain, "it does not reach f: the answer (404)");

    let v0 = || verify(cluster, nginx, "v0");
    let edit = |path, annotations: &str| {
        cluster.patch(
            "Ingress",
            &ingress_with(cluster, "v0", path),
            &format!("metadata: {{annotations: {{{annotations}}}}}"),
        )
    };
    edit("/login", "nginx.ingress.kubernetes.io/auth-type: null");
    breaks(v0, "basicAuth lets in a stranger");
    edit("/sso", "nginx.ingress.kubernetes.io/auth-url: null");
    breaks(v0, "forwardAuth lets in a stranger");
    edit(
        "/office",
        "nginx.ingress.kubernetes.io/allowlist-source-range: 0.0.0.0/0, nginx.ingress.kubernetes.io/whitelist-source-range: 0.0.0.0/0",
    );
    breaks(v0, "allowFrom lets in 127.0.0.1");
    edit("/here", "nginx.ingress.kubernetes.io/rewrite-target: /$1");
    breaks(v0, "the gateway itself answers /here/system/functions");
    edit(
        "/job",
        "nginx.ingress.kubernetes.io/ssl-redirect: 'false', nginx.ingress.kubernetes.io/force-ssl-redirect: 'false'",
    );
    breaks(v0, "plain HTTP gets 200");

    // The function at the root answers for a route that is gone.
    let v1 = || verify(cluster, traefik, "v1");
    cluster.delete("Ingress", &ingress_with(cluster, "v1", "/a/"));
    breaks(v1, "it does not reach a: the proxy gives the request to");
    cluster.delete("EndpointSlice", "ws");
    breaks(v1, "Service openfaas/ws has no ready endpoints");
    cluster.delete("Secret", "wildcard");
    breaks(v1, "the certificate is for another host");

    // A redirect of the proxy's own says nothing about a login.
    let to_https = "--entryPoints.web.http.redirections.entryPoint.to=websecure";
    let redirecting = cluster.traefik("3.7", &["--providers.kubernetesingress", to_https]);
    cluster.patch(
        "FunctionIngress",
        "plain",
        "spec: {policy: {basicAuth: {secretName: users}}}",
    );
    let look = || {
        cli(&[
            "plain",
            "--address",
            &format!("127.0.0.1:{}", redirecting.http),
        ])
        .stdout
    };
    assert!(
        !until(look, |said| said.contains("the proxy redirects to HTTPS"))
            .contains("refuses a stranger")
    );
}
