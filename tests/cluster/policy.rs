//! All three of Traefik's providers on one cluster, and the guides' policies through each.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::gateway_api::{PARENT, is_in_own_network, traefik_gateway};
use crate::harness::*;

/// The user `a`, whose password is `secret`.
pub const USERS: &str = "stringData: {auth: 'a:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ='}";
pub const LOGIN: &str = "Authorization: Basic YTpzZWNyZXQ=";
pub const WRONG_LOGIN: &str = "Authorization: Basic YTp3cm9uZw==";
pub const STRANGER: &str = "127.0.0.9";
pub const ORIGIN: &str = "Origin: https://app.example.com";
pub const PREFLIGHT: Call = Call {
    method: "OPTIONS",
    headers: &[ORIGIN, "Access-Control-Request-Method: PUT"],
    ..Call::GET
};
pub const GOT: &str = "gateway got /function/fn/x";

/// The ways in which a FunctionIngress is sent to each of [`Stage::proxies`].
pub const WAYS: [&str; 3] = ["ingressType: nginx", "ingressType: traefik", PARENT];

pub struct Stage {
    pub cluster: Cluster,
    pub proxies: [Traefik; 3],
    /// The address of a stand-in for oauth2-proxy.
    pub sso: String,
}

impl Stage {
    /// It needs a network of its own.
    pub fn new() -> Self {
        let (cluster, gateway) = traefik_gateway();
        cluster.class("nginx", "k8s.io/ingress-nginx");
        cluster.class("traefik", "traefik.io/ingress-controller");
        ["users", "ops-login"]
            .into_iter()
            .for_each(|name| drop(cluster.set("Secret", name, USERS)));
        let nginx = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let sso = listener.local_addr().unwrap().to_string();
        std::thread::spawn(move || answer_as_oauth2_proxy(&listener));
        Self {
            proxies: [nginx, cluster.traefik_for_ingress("3.7"), gateway],
            cluster,
            sso,
        }
    }
}

fn answer_as_oauth2_proxy(listener: &TcpListener) {
    for mut stream in listener.incoming().flatten() {
        let head: Vec<_> = BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let answer = match head
            .iter()
            .find_map(|line| line.strip_prefix("Cookie: session="))
        {
            _ if head
                .first()
                .is_none_or(|line| !line.contains(" /oauth2/auth ")) =>
            {
                "404 Not Found"
            }
            Some("alice") => "202 Accepted\r\nX-Auth-Request-Email: alice@example.com",
            Some("nameless") => "202 Accepted",
            _ => "401 Unauthorized",
        };
        let _ = write!(
            stream,
            "HTTP/1.1 {answer}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
        );
    }
}

/// What a browser goes by, in one line.
pub fn cors_of(answer: &Answer) -> String {
    let names = [
        "allow-origin",
        "allow-methods",
        "allow-headers",
        "allow-credentials",
        "max-age",
    ];
    names
        .map(|name| answer.header(&format!("access-control-{name}")))
        .join(" ")
}

#[test]
fn the_guides_policies_work_on_every_provider() {
    if !is_in_own_network() {
        return;
    }
    let stage = Stage::new();
    let operator = stage.cluster.operator(&[]);
    check_the_examples(&stage);
    for function_ingress in stage.cluster.list("FunctionIngress") {
        stage
            .cluster
            .ready(text(&function_ingress["metadata"]["name"]));
    }
    stage.cluster.assert_quiet_restart(operator, &[]);
}

fn check_the_examples(
    Stage {
        cluster,
        proxies,
        sso,
    }: &Stage,
) {
    cluster.set(
        "Service",
        "oauth2-proxy",
        "spec: {ports: [{name: http, port: 4180}]}",
    );
    let endpoints = "addressType: IPv4, ports: [{name: http, port: 8080}], endpoints: [{addresses: [192.0.2.2], conditions: {ready: true}}]";
    cluster.set(
        "EndpointSlice",
        "oauth2-proxy",
        &format!(
            "{{metadata: {{labels: {{kubernetes.io/service-name: oauth2-proxy}}}}, {endpoints}}}"
        ),
    );
    for (proxy, how) in proxies.iter().zip(WAYS) {
        for file in ["password", "oauth2-proxy", "browser"] {
            let text = read(&format!("examples/{file}.yaml"))
                .replace("oauth2-proxy.openfaas.svc.cluster.local:4180", sso);
            cluster.apply(&text.replace("\nspec:\n", &format!("\nspec:\n  {how}\n")));
        }
        let send = |host: &str, path, headers| {
            Call {
                path,
                headers,
                ..Call::GET
            }
            .send(proxy, &format!("{host}.example.com"))
            .brief()
        };
        let answers = || {
            [
                send("ops", "/", &[]),
                send("ops", "/", &[LOGIN]),
                send("ops", "/hook/x", &[]),
                send("wiki", "/", &[]),
                send("wiki", "/oauth2/start", &[]),
                send("wiki", "/", &["Cookie: session=alice"]),
                PREFLIGHT
                    .send(proxy, "quotes.example.com")
                    .header("access-control-allow-origin"),
            ]
        };
        let expected = [
            "401",
            "gateway got /function/dashboard/",
            "gateway got /function/hook/x",
            "401",
            "ws got /oauth2/start",
            "gateway got /function/wiki/ from alice@example.com",
            "https://app.example.com",
        ];
        until_eq(answers, expected);
    }
}
