//! One table of requests, for every field of a policy, through each Traefik provider. The guides' examples run here too.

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

fn write_the_table(Stage { cluster, sso, .. }: &Stage) {
    let cors = "cors: {origins: ['https://app.example.com/'], methods: [get, put], exposeHeaders: [X-Call-Id], credentials: true}";
    let login = "basicAuth: {secretName: users}";
    let routes = [
        ("office", "allowFrom: [127.0.0.1, '2001:db8::/32']".into()),
        ("rate", "rateLimit: {perMinute: 1, burst: 3}".into()),
        ("cors", cors.into()),
        ("anyone", "cors: {origins: ['*'], maxAge: 1h}".into()),
        ("login", login.into()),
        (
            "sso",
            format!(
                "forwardAuth: {{url: 'http://{sso}/oauth2/auth', responseHeaders: [X-Auth-Request-Email]}}"
            ),
        ),
        ("size", "maxBodySize: 1Ki".into()),
        ("all", format!("allowFrom: [127.0.0.1], {cors}, {login}")),
    ];
    let routes = routes.map(|(path, policy): (_, String)| {
        format!("{{path: /{path}, function: fn, inheritPolicy: false, policy: {{{policy}}}}}")
    });
    let inheriting = "{path: /inherits, function: fn, policy: {allowFrom: [127.0.0.9]}}, {path: /open, function: fn, inheritPolicy: false}";
    for (number, how) in WAYS.iter().enumerate() {
        let top = format!(
            "domain: p{number}.test, redirectFrom: [old{number}.test], function: fn, {how}"
        );
        let policy = format!("policy: {{allowFrom: [127.0.0.1], {login}}}");
        cluster.fni(
            &format!("p{number}"),
            &format!(
                "{top}, {policy}, routes: [{}, {inheriting}]",
                routes.join(", ")
            ),
        );
    }
}

fn check_the_table(proxy: &Traefik, way: usize) {
    let host = format!("p{way}.test");
    let send = |mount: &str, call: Call| {
        Call {
            path: &format!("{mount}/x"),
            ..call
        }
        .send(proxy, &host)
    };
    let (get, stranger) = (
        Call::GET,
        Call {
            from: STRANGER,
            ..Call::GET
        },
    );
    let with = |headers: &'static [&'static str]| Call { headers, ..get };
    let forged = "X-Auth-Request-Email: root@example.com";
    let table = [
        ("/open", stranger, GOT),
        ("/office", get, GOT),
        ("/office", stranger, "403"),
        (
            "/office",
            Call {
                headers: &["X-Forwarded-For: 127.0.0.1", "X-Real-Ip: 127.0.0.1"],
                ..stranger
            },
            "403",
        ),
        ("/login", get, "401"),
        ("/login", with(&[WRONG_LOGIN]), "401"),
        (
            "/login",
            Call {
                headers: &[LOGIN],
                ..stranger
            },
            GOT,
        ),
        ("/sso", get, "401"),
        (
            "/sso",
            Call {
                headers: &[forged],
                ..get
            },
            "401",
        ),
        (
            "/sso",
            Call {
                headers: &["Cookie: session=alice", forged],
                ..get
            },
            &format!("{GOT} from alice@example.com"),
        ),
        (
            "/sso",
            Call {
                headers: &["Cookie: session=nameless", forged],
                ..get
            },
            GOT,
        ),
        (
            "/size",
            Call {
                method: "POST",
                body_size: 1024,
                ..get
            },
            GOT,
        ),
        (
            "/size",
            Call {
                method: "POST",
                body_size: 1025,
                ..get
            },
            "413",
        ),
        ("/cors", with(&[ORIGIN]), GOT),
        ("/anyone", get, GOT),
        ("/all", get, "401"),
        ("/all", with(&[LOGIN]), GOT),
        (
            "/all",
            Call {
                headers: &[LOGIN],
                ..stranger
            },
            "403",
        ),
        ("", with(&[LOGIN]), GOT),
        ("", get, "401"),
        (
            "",
            Call {
                headers: &[LOGIN],
                ..stranger
            },
            "403",
        ),
        ("/inherits", with(&[LOGIN]), "403"),
        ("/inherits", stranger, "401"),
        (
            "/inherits",
            Call {
                headers: &[LOGIN],
                ..stranger
            },
            GOT,
        ),
    ];
    let wrong = |(mount, call, expected): &(&str, Call, &str)| {
        Some(send(mount, *call).brief())
            .filter(|got| got != expected)
            .map(|got| format!("{host}{mount} {:?}: {got}", call.headers))
    };
    until(
        || Vec::from_iter(table.iter().filter_map(wrong)),
        Vec::is_empty,
    );

    let allowed = "https://app.example.com GET,PUT Authorization,Content-Type true 600";
    assert_eq!(cors_of(&send("/cors", PREFLIGHT)), allowed, "{host}");
    assert_eq!(
        cors_of(&send("/anyone", PREFLIGHT)),
        "* GET,HEAD,POST,PUT,PATCH,DELETE Authorization,Content-Type  3600"
    );
    let from_page = send("/cors", with(&[ORIGIN]));
    let readable = [
        "access-control-allow-origin",
        "access-control-expose-headers",
    ]
    .map(|name| from_page.header(name));
    assert_eq!(readable, ["https://app.example.com", "X-Call-Id"], "{host}");
    assert_eq!(
        send("/cors", with(&["Origin: https://other.example"]))
            .header("access-control-allow-origin"),
        ""
    );
    // Traefik's provider for ingress-nginx asks for the password first, which ingress-nginx itself does not.
    let preflight = send("/all", PREFLIGHT);
    assert_eq!(
        (preflight.status, cors_of(&preflight) == allowed),
        if way == 0 { (401, false) } else { (200, true) }
    );

    // From an address of its own, once the route is known to be there.
    until_eq(
        || {
            send(
                "/rate",
                Call {
                    from: "127.0.0.3",
                    ..get
                },
            )
            .brief()
        },
        GOT,
    );
    assert_eq!(
        [(); 5].map(|()| send("/rate", get).status),
        [200, 200, 200, 429, 429],
        "{host}"
    );
    assert_eq!(
        send("/rate", stranger).status,
        200,
        "each address has its own"
    );

    let redirect = || {
        Call {
            path: "/a%20b/c?d=e%26f",
            ..get
        }
        .send(proxy, &format!("old{way}.test"))
    };
    let port = if way == 2 {
        format!(":{}", proxy.http)
    } else {
        String::new()
    };
    let expected = (
        if way == 0 { 302 } else { 301 },
        format!("http://{host}{port}/a%20b/c?d=e%26f"),
    );
    until_eq(
        || {
            Some(redirect())
                .map(|answer| (answer.status, answer.location))
                .unwrap()
        },
        expected,
    );
}

#[test]
fn a_policy_means_the_same_on_every_provider() {
    if !is_in_own_network() {
        return;
    }
    let stage = Stage::new();
    let cluster = &stage.cluster;
    cluster.install("traefik-containo");
    // Traefik 2 reads no EndpointSlices.
    cluster.set(
        "Endpoints",
        "gateway",
        "subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{name: http, port: 8080}]}]",
    );
    let older = cluster.traefik_for_ingress("2.11");
    let operator = cluster.operator(&[]);
    write_the_table(&stage);
    for (way, proxy) in stage.proxies.iter().enumerate().chain([(1, &older)]) {
        cluster.ready(&format!("p{way}"));
        check_the_table(proxy, way);
    }
    let _operator = cluster.assert_quiet_restart(operator, &[]);
    check_the_examples(&stage);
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
