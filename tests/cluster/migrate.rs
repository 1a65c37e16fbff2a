//! `migrate`: on files, and with the same requests before and after on a cluster.

use crate::gateway_api::is_in_own_network;
use crate::harness::*;
use crate::policy::{GOT, LOGIN, PREFLIGHT, STRANGER, Stage, WRONG_LOGIN, cors_of};

const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";

/// `notes` are ingress-nginx's, without their domain.
fn manifest(notes: &str, fields: &str) -> Value {
    let notes = yaml(&format!("{{{notes}}}"));
    let with_domain = |(name, value): (&String, &Value)| {
        (
            if name.contains('/') {
                name.clone()
            } else {
                format!("nginx.ingress.kubernetes.io/{name}")
            },
            value.clone(),
        )
    };
    let annotations: Value = notes.as_object().unwrap().iter().map(with_domain).collect();
    let metadata = if notes == json!({}) {
        json!({"name": "api"})
    } else {
        json!({"name": "api", "annotations": annotations})
    };
    let spec = yaml(&format!("{{domain: a.test, function: fn, {fields}}}"));
    json!({"apiVersion": "openfaas.com/v1", "kind": "FunctionIngress", "metadata": metadata, "spec": spec})
}

fn middleware(name: &str, spec: &str) -> Value {
    json!({"apiVersion": "traefik.io/v1alpha1", "kind": "Middleware", "metadata": {"name": name}, "spec": yaml(&format!("{{{spec}}}"))})
}

/// Also checks that a second run changes nothing.
fn migrate(input: &Value, context: &[Value], flags: &[&str]) -> (Value, Output) {
    let run = |object: &Value| {
        let all = json!({"apiVersion": "v1", "kind": "List", "items": ([context, std::slice::from_ref(object)].concat())});
        cli(&[&["migrate", "-f", "-"], flags].concat(), all.to_string())
    };
    let first = run(input);
    let result = yaml(&first.stdout);
    let second = run(&result);
    assert_eq!(
        (&second.stdout, second.code),
        (&first.stdout, first.code),
        "{}",
        second.stderr
    );
    (result, first)
}

#[test]
fn nginx_annotations_become_fields_with_their_defaults_spelt_out() {
    let usual = "methods: [GET, PUT, POST, DELETE, PATCH, OPTIONS], maxAge: 1728000s, \
        headers: [DNT, Keep-Alive, User-Agent, X-Requested-With, If-Modified-Since, Cache-Control, Content-Type, Range, Authorization]";
    let hook = "routes: [{path: /b, function: b, inheritPolicy: false";
    for (notes, fields, expected) in [
        (
            "whitelist-source-range: '10.0.0.0/8, 192.0.2.7'",
            "",
            "policy: {allowFrom: [10.0.0.0/8, 192.0.2.7]}".to_owned(),
        ),
        (
            "whitelist-source-range: 1.0.0.0/8, allowlist-source-range: 2.0.0.0/8",
            "",
            "policy: {allowFrom: [2.0.0.0/8]}".into(),
        ),
        (
            "limit-rps: '10'",
            "",
            "policy: {rateLimit: {perSecond: 10, burst: 50}}".into(),
        ),
        (
            "limit-rpm: '60', limit-burst-multiplier: '2'",
            "",
            "policy: {rateLimit: {perMinute: 60, burst: 120}}".into(),
        ),
        (
            "enable-cors: 'true'",
            "",
            format!("policy: {{cors: {{origins: ['*'], {usual}}}}}"),
        ),
        (
            "enable-cors: 'true', cors-allow-origin: 'https://a.b, https://c.d'",
            "",
            format!(
                "policy: {{cors: {{origins: ['https://a.b', 'https://c.d'], credentials: true, {usual}}}}}"
            ),
        ),
        (
            "enable-cors: 'false', cors-allow-origin: 'https://a.b'",
            "",
            String::new(),
        ),
        (
            "auth-type: basic, auth-secret: openfaas/users, satisfy: any",
            "",
            "policy: {basicAuth: {secretName: users}}".into(),
        ),
        (
            "auth-url: 'http://sso/check', auth-response-headers: 'X-A, X-B'",
            "",
            "policy: {forwardAuth: {url: 'http://sso/check', responseHeaders: [X-A, X-B]}}".into(),
        ),
        (
            "proxy-body-size: 10M",
            "",
            "policy: {maxBodySize: 10Mi}".into(),
        ),
        (
            "proxy-body-size: 1k",
            "policy: {maxBodySize: 1024}",
            "policy: {maxBodySize: 1024}".into(),
        ),
        (
            "proxy-body-size: 1k",
            &format!("{hook}}}]"),
            format!("policy: {{maxBodySize: 1Ki}}, {hook}, policy: {{maxBodySize: 1Ki}}}}]"),
        ),
        (
            "proxy-read-timeout: '120', proxy-send-timeout: '120'",
            "",
            "timeout: 120s".into(),
        ),
        (
            "ssl-redirect: 'false'",
            "tls: {enabled: true}",
            "tls: {enabled: true, redirect: false}".into(),
        ),
        (
            "from-to-www-redirect: 'true'",
            "",
            "redirectFrom: [www.a.test]".into(),
        ),
        (
            "rewrite-target: /function/fn/$1, use-regex: 'true'",
            "",
            String::new(),
        ),
    ] {
        let (result, output) = migrate(&manifest(notes, fields), &[], &[]);
        assert_eq!(
            (result, output.code, &*output.stderr),
            (manifest("", &expected), 0, ""),
            "{notes}"
        );
    }
}

#[test]
fn what_cannot_be_carried_over_is_named_and_left_in_place() {
    for (notes, fields, words) in [
        (
            "auth-type: digest, auth-secret: users",
            "",
            "a policy has no \"digest\" login",
        ),
        (
            "auth-type: basic, auth-secret: other/users",
            "",
            "only from its own namespace",
        ),
        (
            "auth-type: basic, auth-secret: users, auth-secret-type: auth-map",
            "",
            "under the key auth",
        ),
        (
            "auth-type: basic, auth-secret: users, whitelist-source-range: 10.0.0.0/8, satisfy: any",
            "",
            "one guard is enough",
        ),
        ("auth-url: 'https://$host/oauth2/auth'", "", "has a $"),
        (
            "auth-url: 'http://sso', auth-method: POST",
            "",
            "auth-method changes what the service is asked",
        ),
        ("whitelist-source-range: office", "", "is not an IP address"),
        ("limit-rps: '1', limit-rpm: '10'", "", "these are two"),
        (
            "limit-rps: '1', limit-whitelist: 10.0.0.0/8",
            "",
            "cannot leave out the addresses",
        ),
        (
            "enable-cors: 'true', cors-allow-origin: app.test",
            "",
            "does not read \"app.test\" as an origin",
        ),
        (
            "enable-cors: 'true', cors-allow-origin: 'https://*.app.test'",
            "",
            "has a wildcard",
        ),
        ("proxy-body-size: 1Ki", "", "does not apply the size"),
        (
            "proxy-body-size: '0'",
            "",
            "lifts ingress-nginx's own limit",
        ),
        (
            "proxy-body-size: 2k",
            "policy: {maxBodySize: 1Ki}",
            "maxBodySize is set already, and differs",
        ),
        ("proxy-read-timeout: 60s", "", "does not take \"60s\""),
        ("force-ssl-redirect: 'true'", "", "needs tls.enabled"),
        (
            "permanent-redirect: 'https://b.test'",
            "",
            "sends every request to one URL",
        ),
        (
            "ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8",
            "",
            "set spec.policy.allowFrom by hand",
        ),
        (
            "canary: 'true', limit-rps: '1'",
            "bypassGateway: true",
            "as a field it would give Unsupported",
        ),
        (
            "affinity: cookie",
            "",
            "affinity is left in place: no field does the same",
        ),
        (
            "limit-rps: '1'",
            "timeout: soon",
            "InvalidSpec: spec.timeout",
        ),
    ] {
        let input = manifest(notes, fields);
        let (result, output) = migrate(&input, &[], &[]);
        assert_eq!(result, input);
        output.says(1, &["FunctionIngress openfaas/api: ", words]);
    }
}

#[test]
fn middlewares_become_fields_and_the_others_stay_in_the_list() {
    let context = [
        middleware("office", "ipWhiteList: {sourceRange: [10.0.0.0/8]}"),
        middleware("rate", "rateLimit: {average: 6, period: 30s}"),
        middleware(
            "both",
            "chain: {middlewares: [{name: office}, {name: rate}]}",
        ),
        middleware("https", "redirectScheme: {scheme: https, permanent: true}"),
        middleware(
            "cors",
            "headers: {accessControlAllowOriginList: ['*'], addVaryHeader: true}",
        ),
        middleware(
            "hsts",
            "headers: {accessControlAllowOriginList: ['*'], stsSeconds: 60}",
        ),
        middleware(
            "far",
            "ipAllowList: {sourceRange: [10.0.0.0/8], ipStrategy: {depth: 1}}",
        ),
        middleware("sso", "forwardAuth: {address: 'http://sso'}"),
        middleware(
            "token",
            "headers: {customRequestHeaders: {Authorization: internal}}",
        ),
        middleware("realm", "basicAuth: {secret: users, realm: ops}"),
        middleware("zip", "compress: {}"),
        middleware("loop", "chain: {middlewares: [{name: loop}]}"),
    ];
    let listing = |names: &str| {
        let list = Vec::from_iter(
            names
                .split(' ')
                .map(|name| format!("openfaas-{name}@kubernetescrd")),
        )
        .join(",");
        if names.is_empty() {
            String::new()
        } else {
            format!("{LIST}: '{list}'")
        }
    };
    let on = |fields: &str| format!("ingressType: traefik, {fields}");
    let simple =
        "cors: {origins: ['*'], methods: [GET, HEAD, POST], headers: [Accept], maxAge: 0s}";
    for (names, left, fields, words) in [
        (
            "both https",
            "",
            "policy: {allowFrom: [10.0.0.0/8], rateLimit: {perMinute: 12, burst: 1}}, tls: {enabled: true, redirect: true}",
            "",
        ),
        (
            "zip cors",
            "zip",
            &format!("policy: {{{simple}}}, tls: {{enabled: true}}"),
            "no field does what a compress Middleware does",
        ),
        ("hsts", "hsts", "tls: {enabled: true}", "headers.stsSeconds"),
        (
            "far",
            "far",
            "tls: {enabled: true}",
            "ipAllowList.ipStrategy",
        ),
        (
            "office far",
            "office far",
            "tls: {enabled: true}",
            "as a field it would give InvalidSpec",
        ),
        (
            "sso token",
            "sso token",
            "tls: {enabled: true}",
            "it has to run before openfaas-token",
        ),
        (
            "https realm",
            "https realm",
            "tls: {enabled: true}",
            "it has to run before openfaas-realm",
        ),
        ("gone", "gone", "tls: {enabled: true}", "cannot be found"),
        (
            "loop",
            "loop",
            "tls: {enabled: true}",
            "chains more than 32",
        ),
    ] {
        let (result, output) = migrate(
            &manifest(&listing(names), &on("tls: {enabled: true}")),
            &context,
            &[],
        );
        assert_eq!(result, manifest(&listing(left), &on(fields)));
        output.says(i32::from(!left.is_empty()), &[words]);
    }
}

#[test]
fn a_move_keeps_the_default_redirect_and_is_not_made_if_it_would_lose_a_guard() {
    let input = manifest(
        "kubernetes.io/ingress.class: nginx, proxy-body-size: '0', canary: 'false'",
        "tls: {enabled: true}",
    );
    let secure = "tls: {enabled: true, redirect: true}";
    assert_eq!(
        migrate(&input, &[], &["--to-class", "traefik"]).0,
        manifest("", &format!("ingressType: traefik, {secure}"))
    );
    let (result, output) = migrate(&input, &[], &["--to-parent", "infra/edge"]);
    assert_eq!(
        result,
        manifest(
            "",
            &format!("parentRefs: [{{name: edge, namespace: infra}}], {secure}")
        )
    );
    output.says(0, &["was not checked against its proxy"]);

    let input = manifest(
        "whitelist-source-range: 10.0.0.0/8, auth-tls-secret: ca",
        "",
    );
    let (result, output) = migrate(&input, &[], &["--to-class", "traefik"]);
    assert_eq!(
        result,
        manifest("auth-tls-secret: ca", "policy: {allowFrom: [10.0.0.0/8]}")
    );
    output.says(1, &["it is not moved, because nginx.ingress.kubernetes.io/auth-tls-secret decides which requests get to the function"]);
    for notes in [
        "auth-url: 'https://$host/auth'",
        "permanent-redirect: 'https://b.test'",
    ] {
        let input = manifest(notes, "");
        assert_eq!(migrate(&input, &[], &["--to-class", "traefik"]).0, input);
    }
    let context = [
        middleware("office", "ipAllowList: {sourceRange: [10.0.0.0/8]}"),
        middleware("zip", "compress: {}"),
    ];
    let input = manifest(
        &format!("{LIST}: 'openfaas-office@kubernetescrd,openfaas-zip@kubernetescrd'"),
        "ingressType: traefik",
    );
    let moved = manifest(
        &format!("{LIST}: openfaas-zip@kubernetescrd"),
        "ingressType: nginx, policy: {allowFrom: [10.0.0.0/8]}",
    );
    assert_eq!(migrate(&input, &context, &["--to-class", "nginx"]).0, moved);
    migrate(
        &manifest("limit-rps: '1'", ""),
        &[],
        &["--to-class", "skipper"],
    )
    .1
    .says(1, &["policy.rateLimit cannot be applied"]);
}

#[test]
fn what_will_not_be_quite_as_it_was_gets_a_warning() {
    for (notes, fields, flags, words) in [
        (
            "enable-cors: 'true'",
            "ingressType: traefik",
            &[][..],
            "it did nothing on Traefik 2 or 3",
        ),
        (
            "whitelist-source-range: '10.0.0.0/8,'",
            "",
            &[],
            "its stray comma",
        ),
        (
            "auth-url: 'http://sso', auth-method: GET",
            "",
            &["--to-class", "traefik"],
            "X-Original-URL",
        ),
    ] {
        migrate(&manifest(notes, fields), &[], flags)
            .1
            .says(0, &["warning", words]);
    }
}

#[test]
fn a_redirect_from_www_takes_no_host_that_is_served() {
    let mut site = manifest("", "");
    (site["metadata"]["name"], site["spec"]["domain"]) = (json!("www"), json!("www.a.test"));
    let all = json!([manifest("from-to-www-redirect: 'true'", ""), site]);
    let output = cli(&["migrate", "-f", "-", "-o", "json"], all.to_string());
    output.says(
        1,
        &["from-to-www-redirect is left in place: as a field it would give RouteConflict"],
    );
    assert_eq!(yaml(&output.stdout)["items"], all);
}

#[test]
fn the_guide_shows_what_it_prints() {
    let printed = cli(
        &[
            "migrate",
            "-f",
            &format!("{ROOT}/examples/leave-nginx.yaml"),
            "--to-class",
            "traefik",
        ],
        "",
    )
    .success();
    assert!(
        read("docs/guides/leave-ingress-nginx.md").contains(&printed),
        "{printed}"
    );
}

#[test]
fn the_same_requests_get_the_same_answers_before_and_after() {
    if !is_in_own_network() {
        return;
    }
    let Stage {
        cluster,
        proxies,
        sso,
    } = &Stage::new();
    let _operator = cluster.operator(&[]);
    let sso = format!("http://{sso}/oauth2/auth");
    let on_nginx = [
        "whitelist-source-range: 127.0.0.1/32, auth-type: basic, auth-secret: users".into(),
        format!("auth-url: '{sso}', auth-response-headers: X-Auth-Request-Email"),
        "enable-cors: 'true', cors-allow-origin: 'https://app.example.com', limit-rpm: '1'".into(),
    ];
    let cors = "accessControlAllowOriginList: ['https://app.example.com'], accessControlAllowMethods: [PUT], accessControlAllowHeaders: [X-A]";
    cluster.put_all([
        middleware("office", "ipAllowList: {sourceRange: [127.0.0.1]}"),
        middleware("login", "basicAuth: {secret: users}"),
        middleware(
            "m0",
            "chain: {middlewares: [{name: office}, {name: login}]}",
        ),
        middleware(
            "m1",
            &format!(
                "forwardAuth: {{address: '{sso}', authResponseHeaders: [X-Auth-Request-Email]}}"
            ),
        ),
        middleware(
            "m2",
            &format!("headers: {{{cors}, accessControlMaxAge: 100}}"),
        ),
        middleware("rate", "rateLimit: {average: 1, period: 1m, burst: 5}"),
    ]);
    let on_traefik = ["m0", "m1", "m2@kubernetescrd,openfaas-rate"]
        .map(|name| format!("{LIST}: 'openfaas-{name}@kubernetescrd'"));
    for (class, all) in [("nginx", on_nginx), ("traefik", on_traefik)] {
        for (number, notes) in all.iter().enumerate() {
            let mut object = manifest(notes, &format!("ingressType: {class}"));
            (object["metadata"]["name"], object["spec"]["domain"]) = (
                json!(format!("{class}{number}")),
                json!(format!("{class}{number}.test")),
            );
            cluster.put(object);
        }
    }

    // Each look comes from an address that has not used up its rate yet.
    let client = std::cell::Cell::new(0_u16);
    let answers = |class: &str, proxy: &Traefik| {
        let send = |number: u8, call: Call| call.send(proxy, &format!("{class}{number}.test"));
        let with = |headers| Call {
            headers,
            ..Call::GET
        };
        let [one, two] = [(); 2]
            .map(|()| client.replace(client.get() + 1))
            .map(|n| format!("127.1.{}.{}", n / 250, n % 250 + 1));
        let logins = [
            Call::GET,
            with(&[WRONG_LOGIN]),
            with(&[LOGIN]),
            Call {
                from: STRANGER,
                ..with(&[LOGIN])
            },
        ];
        let sessions = [Call::GET, with(&["Cookie: session=alice"])];
        let mut all = [
            &logins.map(|call| send(0, call).brief())[..],
            &sessions.map(|call| send(1, call).brief()),
        ]
        .concat();
        all.extend([(); 7].map(|()| {
            send(
                2,
                Call {
                    from: &one,
                    ..Call::GET
                },
            )
            .status
            .to_string()
        }));
        all.push(cors_of(&send(
            2,
            Call {
                from: &two,
                ..PREFLIGHT
            },
        )));
        all
    };
    let guarded = [
        "401",
        "401",
        GOT,
        "403",
        "401",
        &format!("{GOT} from alice@example.com"),
        "200",
        "200",
        "200",
        "200",
        "200",
        "429",
        "429",
    ];
    let before = [("nginx", 0), ("traefik", 1)].map(|(class, way)| {
        (
            class,
            until(
                || answers(class, &proxies[way]),
                |all| all[..13] == guarded && all[13].starts_with("https://app"),
            ),
        )
    });

    for (flags, way) in [
        (["--to-class", "traefik"], 1),
        (["--to-parent", "infra/edge"], 2),
        (["--to-class", "nginx"], 0),
    ] {
        let writes = cluster.settled_writes().len();
        let printed = cluster
            .cli("admin", &[&["migrate"][..], &flags].concat())
            .success();
        assert_eq!(cluster.settled_writes().len(), writes, "it only reads");
        assert!(!printed.contains("kubernetes.io/"), "{printed}");
        cluster
            .tool(
                "kubectl-1.34",
                &["replace", "-f", &cluster.write("moved.yaml", &printed)],
            )
            .success();
        for (class, expected) in &before {
            (0..3).for_each(|number| drop(cluster.ready(&format!("{class}{number}"))));
            until_eq(|| answers(class, &proxies[way]), expected.clone());
        }
        assert_eq!(
            cluster
                .cli("admin", &[&["migrate"][..], &flags].concat())
                .success(),
            printed
        );
    }
}
