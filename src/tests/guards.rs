//! No move, edit or takeover loses a guard, and no annotation stops working in silence.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use super::gateway_api::{ENVOY, answer, spec, with_gateway};
use crate::api::Kind;
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

/// The annotation that lists an Ingress's Middlewares on Traefik.
const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
/// A guard that only ingress-nginx reads.
const LOGIN: &str = "nginx.ingress.kubernetes.io/auth-type: basic";

/// A class, its controller, and guards that only it reads.
const PROXIES: [(&str, &str, &[&str]); 6] = [
    (
        "nginx",
        "k8s.io/ingress-nginx",
        &[
            LOGIN,
            "nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8",
            "nginx.ingress.kubernetes.io/auth-tls-secret: openfaas/ca",
            "nginx.ingress.kubernetes.io/configuration-snippet: 'allow 10.0.0.0/8; deny all;'",
        ],
    ),
    (
        "traefik",
        "traefik.io/ingress-controller",
        &[
            "traefik.ingress.kubernetes.io/router.middlewares: openfaas-login@kubernetescrd",
            "traefik.ingress.kubernetes.io/router.entryPoints: internal",
        ],
    ),
    (
        "f5",
        "nginx.org/ingress-controller",
        &[
            "nginx.org/basic-auth-secret: users",
            "nginx.com/jwt-key: keys",
        ],
    ),
    (
        "haproxy",
        "haproxy.org/ingress-controller",
        &[
            "haproxy.org/allow-list: 10.0.0.0/8",
            "ingress.kubernetes.io/auth-type: basic-auth",
        ],
    ),
    (
        "other-haproxy",
        "haproxy-ingress.github.io/controller",
        &[
            "haproxy-ingress.github.io/auth-secret: users",
            "ingress.kubernetes.io/oauth: oauth2_proxy",
        ],
    ),
    (
        "skipper",
        "zalando.org/skipper",
        &[
            "zalando.org/skipper-filter: 'compress() -> basicAuth(\"users\")'",
            "zalando.org/skipper-predicate: 'ClientIP(\"10.0.0.0/8\")'",
        ],
    ),
];

/// Returns a cluster with a Gateway, a class for each of [`PROXIES`] and for Contour, and two Middlewares.
fn with_every_proxy() -> FakeCluster {
    let mut fake = with_gateway(ENVOY, "{}");
    for (class, controller, _) in PROXIES {
        add_class(&mut fake, class, controller);
    }
    add_class(&mut fake, "contour", "projectcontour.io/ingress-controller");
    fake.insert(
        MIDDLEWARE,
        "login",
        yaml("spec: {basicAuth: {secret: users}}"),
    );
    fake.put(MIDDLEWARE, "zip", yaml("spec: {compress: {}}"));
    fake
}

/// Adds an IngressClass, without letting the operator run.
fn add_class(fake: &mut FakeCluster, class: &str, controller: &str) {
    fake.insert(
        Kind::IngressClass,
        &format!("/{class}"),
        json!({"spec": {"controller": controller}}),
    );
}

/// Returns the key of an annotation that is written as `key: value`.
fn key_of(annotation: &str) -> &str {
    annotation.split(':').next().unwrap()
}

/// Returns a spec for this class. On Contour it bypasses the gateway, so that it needs no rewrite.
fn spec_on(class: &str) -> String {
    format!(
        "{{domain: a.b, function: f, ingressType: {class}, bypassGateway: {}}}",
        class == "contour"
    )
}

/// Sets an annotation on an Ingress itself, and not through its FunctionIngress.
fn add_by_hand(fake: &mut FakeCluster, name: &str, annotation: &str) {
    let added: crate::api::Labels = serde_json::from_value(yaml(annotation)).unwrap();
    fake.edit(Kind::Ingress, name, |ingress| {
        ingress.meta.annotations.extend(added)
    });
}

/// Returns the first word of each Middleware's name in the Ingress's list, with `ours` for the operator's own.
fn listed_middlewares(fake: &FakeCluster) -> Vec<String> {
    let annotations = annotations(&fake.ingress("api"));
    let mut names = Vec::new();
    for reference in annotations[LIST].as_str().unwrap().split(',') {
        let name = reference.trim_start_matches("openfaas-");
        let first_word = name.split(['-', '@']).next().unwrap();
        names.push(first_word.replace("api", "ours"));
    }
    names
}

#[test]
fn a_guarded_route_stays_until_the_next_proxy_has_a_guard_too() {
    for (from, _, guards) in PROXIES {
        for guard in guards {
            let mut fake = with_every_proxy();
            let key = key_of(guard);
            fake.apply_annotated("api", guard, &spec_on(from));
            assert_eq!(
                (fake.outcome("api").reason, fake.warnings("api")),
                (Reason::Reconciled, vec![]),
                "{guard}"
            );
            let guarded = fake.all(Kind::Ingress);
            let others = Vec::from_iter(PROXIES.into_iter().filter(|(to, ..)| *to != from));

            // A move to a proxy that does not read the guard is refused, and the route stays as it is.
            let mut moves = Vec::from_iter(others.iter().map(|(to, ..)| spec_on(to)));
            moves.extend([spec_on("contour"), spec("")]);
            for edit in moves {
                fake.apply_annotated("api", guard, &edit);
                fake.assert_outcome(
                    "api",
                    Reason::Unsupported,
                    &format!("{key} guards the route on"),
                );
                assert!(
                    fake.outcome("api")
                        .message
                        .ends_with(&format!("Served meanwhile: a.b/ on class {from}")),
                    "{edit}"
                );
                assert_eq!(
                    (fake.all(Kind::Ingress), fake.all(Kind::HttpRoute)),
                    (guarded.clone(), vec![]),
                    "{guard}, {edit}"
                );
            }

            // With a guard of the next proxy beside it, the route moves.
            for (to, _, own) in others {
                fake.apply_annotated("api", &format!("{guard}\n{}", own[0]), &spec_on(to));
                fake.assert_ready("api");
                assert_eq!(fake.ingress("api")["spec"]["ingressClassName"], to);
            }
        }
    }
}

#[test]
fn what_only_may_guard_is_not_dropped_and_takes_no_guards_place() {
    let mut fake = with_every_proxy();
    for (annotations, class) in [
        (
            "nginx.ingress.kubernetes.io/configuration-snippet: 'if ($cookie_a) { return 302 /login; }'".into(),
            "traefik",
        ),
        (format!("{LIST}: mine@file"), "nginx"),
        ("alb.ingress.kubernetes.io/scheme: internal".into(), "nginx"),
        ("konghq.com/plugins: key-auth".into(), "contour"),
        (format!("{LOGIN}\n{LIST}: openfaas-zip@kubernetescrd"), "traefik"),
        (format!("{LOGIN}\n{LIST}: mine@file"), "traefik"),
        (format!("{LOGIN}\ntraefik.ingress.kubernetes.io/router.entrypoints: 'web, websecure'"), "traefik"),
        (format!("{LOGIN}\nzalando.org/skipper-filter: 'setRequestHeader(\"a\", \"b -> basicAuth\")'"), "skipper"),
    ] {
        fake.apply_annotated("api", &annotations, &spec_on(class));
        fake.assert_outcome("api", Reason::Unsupported, "would be lost");
        assert_eq!(fake.ingress("api"), Value::Null, "{annotations}");
    }
}

#[test]
fn any_other_annotation_of_another_proxy_gets_a_warning_with_the_field_that_replaces_it() {
    let own_way = "set the same there in its own way, or remove it";
    for (annotation, title, remedy) in [
        (
            "nginx.ingress.kubernetes.io/proxy-body-size: 8m",
            "ingress-nginx",
            "set spec.policy.maxBodySize",
        ),
        (
            "nginx.ingress.kubernetes.io/limit-rps: '5'",
            "ingress-nginx",
            "set spec.policy.rateLimit",
        ),
        (
            "nginx.ingress.kubernetes.io/permanent-redirect: 'https://c.d'",
            "ingress-nginx",
            own_way,
        ),
        (
            "nginx.ingress.kubernetes.io/enable-modsecurity: 'false'",
            "ingress-nginx",
            own_way,
        ),
        (
            "nginx.ingress.kubernetes.io/configuration-snippet: 'more_set_headers \"A: b; c\";'",
            "ingress-nginx",
            own_way,
        ),
        (
            "nginx.ingress.kubernetes.io/proxy-read-timeout: '120'",
            "ingress-nginx",
            "set spec.timeout",
        ),
        (
            "haproxy.org/ssl-redirect: 'true'",
            "HAProxy Technologies",
            "set spec.tls.redirect",
        ),
        (
            "traefik.ingress.kubernetes.io/router.entrypoints: websecure",
            "Traefik 2 or 3",
            own_way,
        ),
        (
            "traefik.ingress.kubernetes.io/router.middlewares: openfaas-zip@kubernetescrd",
            "Traefik 2 or 3",
            own_way,
        ),
        ("konghq.com/read-timeout: '1000'", "Kong", own_way),
    ] {
        for (spec, place) in [
            (spec_on("f5"), "class f5 (F5 NGINX)"),
            (spec(""), "an HTTPRoute"),
        ] {
            let mut fake = with_every_proxy();
            fake.apply_annotated("api", annotation, &spec);
            answer(&mut fake, "True");
            fake.assert_ready("api");
            let key = key_of(annotation);
            assert_eq!(
                fake.report("api").warning_texts(),
                [format!(
                    "{key} is for {title}, and does nothing on {place}; {remedy}"
                )]
            );
        }
    }
}

#[test]
fn the_usual_annotations_stay_ready_on_their_own_proxy_with_no_warning() {
    let everywhere = "
cert-manager.io/cluster-issuer: acme
cert-manager.io/duration: 2160h
external-dns.alpha.kubernetes.io/hostname: a.b
example.com/auth-owner: team-a";
    for (class, domain, own) in [
        (
            "nginx",
            "nginx.ingress.kubernetes.io",
            "proxy-read-timeout proxy-body-size enable-cors cors-allow-origin limit-rps affinity",
        ),
        (
            "traefik",
            "traefik.ingress.kubernetes.io",
            "router.tls router.priority router.tls.certresolver",
        ),
        (
            "f5",
            "nginx.org",
            "proxy-read-timeout client-max-body-size websocket-services hsts",
        ),
        (
            "haproxy",
            "haproxy.org",
            "cors-enable cors-allow-origin rate-limit-requests request-set-header",
        ),
        (
            "other-haproxy",
            "ingress.kubernetes.io",
            "cors-enable proxy-body-size hsts ssl-redirect",
        ),
        (
            "skipper",
            "zalando.org",
            "skipper-ingress-redirect skipper-loadbalancer",
        ),
    ] {
        let own: Vec<_> = own
            .split(' ')
            .map(|name| format!("{domain}/{name}: '1'"))
            .collect();
        let mut fake = with_every_proxy();
        fake.apply_annotated(
            "api",
            &format!("{}{everywhere}", own.join("\n")),
            &spec_on(class),
        );
        assert_eq!(
            (fake.outcome("api").reason, fake.warnings("api")),
            (Reason::Reconciled, vec![]),
            "{class}"
        );
    }
}

#[test]
fn the_status_says_that_a_route_is_open_while_its_guard_cannot_be_applied() {
    let missing = format!("{LIST}: openfaas-logon@kubernetescrd");
    for (served, guard, edit, place) in [
        (spec(""), LOGIN, spec(""), "Gateway infra/edge"),
        (
            spec_on("traefik"),
            LOGIN,
            spec_on("traefik"),
            "class traefik",
        ),
        (
            spec_on("traefik"),
            &missing,
            spec_on("traefik"),
            "class traefik",
        ),
        (
            spec_on("nginx"),
            LOGIN,
            "{domain: 'https://a.b', function: f}".into(),
            "class nginx",
        ),
    ] {
        let mut fake = with_every_proxy();
        fake.apply("api", &served);
        answer(&mut fake, "True");
        let before = [Kind::Ingress, Kind::HttpRoute].map(|kind| fake.all(kind));
        fake.apply_annotated("api", guard, &edit);
        let key = key_of(guard);
        let ending = format!(
            "meanwhile: a.b/ on {place}. It is open now on {place}, where {key} is not in force"
        );
        assert!(
            fake.outcome("api").message.ends_with(&ending),
            "{}",
            fake.outcome("api")
        );
        assert_eq!(
            [Kind::Ingress, Kind::HttpRoute].map(|kind| fake.all(kind)),
            before
        );
    }
}

#[test]
fn a_middleware_that_is_added_by_hand_stays_first_through_every_edit() {
    let mut fake = with_every_proxy();
    fake.apply("api", &spec_on("traefik"));
    let ours = annotations(&fake.ingress("api"))[LIST]
        .as_str()
        .unwrap()
        .to_owned();
    add_by_hand(
        &mut fake,
        "api",
        &format!("{LIST}: '{ours}, openfaas-login@kubernetescrd,'"),
    );
    assert_eq!(listed_middlewares(&fake), ["login", "ours"]);

    // The added Middleware comes before those that the FunctionIngress lists, and outlasts them.
    fake.apply_annotated(
        "api",
        &format!("{LIST}: openfaas-zip@kubernetescrd"),
        &spec_on("traefik"),
    );
    assert_eq!(listed_middlewares(&fake), ["login", "zip", "ours"]);
    fake.apply(
        "api",
        "{domain: c.d, function: g, path: /v1, ingressType: traefik}",
    );
    assert_eq!(
        listed_middlewares(&fake),
        ["login", "ours"],
        "one that the FunctionIngress listed goes with its annotation"
    );

    // Emptying the list by hand removes the added Middleware, and our own comes back.
    add_by_hand(&mut fake, "api", &format!("{LIST}: ''"));
    assert_eq!(listed_middlewares(&fake), ["ours"]);
}

#[test]
fn a_guard_that_is_added_by_hand_stops_an_edit_that_would_leave_it_behind() {
    let in_routes = |class| {
        format!("{{domain: a.b, ingressType: {class}, routes: [{{path: /v1, function: f}}]}}")
    };
    let at_top = |class: &str, more: &str| {
        format!("{{domain: a.b, function: f, path: /v1, ingressType: {class}, {more}}}")
    };
    let login = format!("{LIST}: openfaas-login@kubernetescrd");
    for (class, guard, edit) in [
        ("nginx", LOGIN, at_top("traefik", "")),
        ("nginx", LOGIN, in_routes("nginx")),
        ("traefik", &login, at_top("nginx", "")),
        ("traefik", &login, at_top("traefik", "aliases: [c.d]")),
        ("traefik", &login, spec("path: /v1")),
    ] {
        let mut fake = with_every_proxy();
        fake.apply("api", &at_top(class, "routes: [{path: /b, function: b}]"));
        add_by_hand(&mut fake, "api", guard);
        fake.apply("api", &at_top(class, "routes: [{path: /c, function: c}]"));
        fake.assert_ready("api");
        let before = fake.all(Kind::Ingress);
        fake.apply("api", &edit);
        fake.assert_outcome("api", Reason::Unsupported, key_of(guard));
        assert_eq!(
            (fake.all(Kind::Ingress), fake.all(Kind::HttpRoute)),
            (before, vec![]),
            "{edit}"
        );
    }
}

/// A guard that F5 NGINX reads only on the master of a host.
const MASTER_GUARD: &str = "nginx.org/server-snippets: 'deny all;'";
/// A second spec for the host, whose TLS gives it a claim to the master.
const F5_WITH_TLS: &str =
    "{domain: a.b, function: g, path: /b, ingressType: f5, tls: {enabled: true}}";

#[test]
fn a_guard_that_f5_reads_only_on_a_master_never_ends_up_on_a_minion() {
    for routes in ["[]", "[{path: /c, function: c}]"] {
        let mut fake = with_every_proxy();
        fake.apply_annotated(
            "api",
            MASTER_GUARD,
            &format!("{{domain: a.b, function: f, ingressType: f5, routes: {routes}}}"),
        );
        let before = fake.all(Kind::Ingress);
        fake.apply("other", F5_WITH_TLS);
        assert_eq!(fake.all(Kind::Ingress)[..before.len()], before);
    }
}

#[test]
fn on_an_f5_minion_a_masters_setting_gets_a_warning_and_its_guard_is_refused() {
    let mut fake = with_every_proxy();
    fake.apply("other", F5_WITH_TLS);
    fake.apply_annotated(
        "plain",
        "nginx.org/hsts: 'true'",
        "{domain: a.b, function: f, path: /c, ingressType: f5}",
    );
    let cause = "F5 NGINX reads it only from the FunctionIngress that has the master of a.b";
    assert_eq!(
        fake.warnings("plain"),
        [format!("nginx.org/hsts is not applied, because {cause}")]
    );
    fake.apply_annotated("api", MASTER_GUARD, &spec_on("f5"));
    fake.assert_outcome("api", Reason::Unsupported, cause);
}
