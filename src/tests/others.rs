//! One object does not harm others: other people's Ingresses, other functions, and the proxy itself.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, key, paths, yaml};
use crate::api::Kind;
use crate::model::Reason;

const NGINX: &str = "k8s.io/ingress-nginx";
const TRAEFIK: &str = "traefik.io/ingress-controller";
const SKIPPER: &str = "zalando.org/skipper";
const UNTYPED: &str = "ImplementationSpecific";

/// Adds or replaces someone else's Ingress, `web/shop`, which has one path on `a.b`.
fn put_theirs(
    fake: &mut FakeCluster,
    class: &str,
    their_annotations: &str,
    path_type: &str,
    path: &str,
) {
    let backend = yaml("service: {name: shop, port: {number: 80}}");
    let paths = json!([{"path": path, "pathType": path_type, "backend": backend}]);
    let spec =
        json!({"ingressClassName": class, "rules": [{"host": "a.b", "http": {"paths": paths}}]});
    fake.put(
        Kind::Ingress,
        "web/shop",
        json!({"metadata": {"annotations": yaml(their_annotations)}, "spec": spec}),
    );
}

/// Each row has a controller, the type and text of someone else's path, our path, and whether ours would take their
/// requests.
const OVERLAPS: &[(&str, &str, &str, &str, bool)] = &[
    (NGINX, "Prefix", "/api", "/", true),
    (NGINX, "Prefix", "/apis", "/", false),
    (NGINX, "Exact", "/V1/x", "/v1", true),
    (NGINX, "Exact", "/v1", "/v1", true),
    (NGINX, UNTYPED, "/v1(/|$)(.*)", "/v1", true),
    (NGINX, UNTYPED, "/v1(/|$)(.*)", "/v1/a", true),
    (NGINX, UNTYPED, "/v1(/|$)(.*)", "/v1/orders", false),
    (NGINX, "Prefix", "/", "/v1", false),
    (NGINX, "Prefix", "/v1x", "/v1", false),
    (NGINX, "Prefix", "/v1/orders", "/v1/(a|b|orders)", true),
    (TRAEFIK, "Prefix", "/api", "/", false),
    (TRAEFIK, "Exact", "/health", "/", true),
    (TRAEFIK, "Exact", "/healthz", "/", false),
    (TRAEFIK, "Prefix", "/", "/", true),
    ("zalando.org/skipper", UNTYPED, "/shop/cart", "/", true),
    (
        "haproxy-ingress.github.io/controller",
        UNTYPED,
        "/shop/cart",
        "/shop",
        true,
    ),
    (
        "haproxy.org/ingress-controller",
        UNTYPED,
        "/shop/cart",
        "/shop",
        false,
    ),
    (
        "nginx.org/ingress-controller",
        "Prefix",
        "/shop",
        "/v1",
        true,
    ),
];

#[test]
fn a_new_route_never_takes_the_requests_of_someone_elses_ingress() {
    for &(controller, path_type, their_path, our_path, takes) in OVERLAPS {
        let mut fake = FakeCluster::with_controller(controller);
        let spec = format!("{{domain: a.b, function: f, path: '{our_path}'}}");
        let their_annotations = if their_path.contains('(') {
            "nginx.ingress.kubernetes.io/use-regex: 'true'"
        } else {
            "{}"
        };
        put_theirs(&mut fake, "nginx", their_annotations, path_type, their_path);
        fake.apply("api", &spec);
        let expected = if takes {
            (Reason::RouteConflict, 0)
        } else {
            (Reason::Reconciled, 1)
        };
        assert_eq!(
            (fake.outcome("api").reason, fake.all(Kind::Ingress).len()),
            expected,
            "{controller}: {their_path}, {our_path}"
        );
        assert_eq!(
            fake.outcome("api").message.contains("Ingress web/shop"),
            takes
        );

        // An Ingress of another class is not in the way.
        put_theirs(
            &mut fake,
            "another-class",
            their_annotations,
            path_type,
            their_path,
        );
        fake.assert_ready("api");

        // An overlap that arises once ours is served is only a warning.
        put_theirs(&mut fake, "nginx", their_annotations, path_type, their_path);
        assert_eq!(
            (fake.outcome("api").reason, fake.warnings("api").len()),
            (Reason::Reconciled, takes.into()),
            "one that is served stays"
        );
    }
}

#[test]
fn an_edit_that_would_start_to_hide_someone_elses_path_is_not_written() {
    let mut fake = FakeCluster::new();
    put_theirs(&mut fake, "nginx", "{}", "Prefix", "/api");
    fake.apply("api", "{domain: a.b, function: f, bypassGateway: true}");
    fake.apply("api", "{domain: a.b, function: f}");
    fake.assert_outcome(
        "api",
        Reason::RouteConflict,
        "Ingress web/shop serves a.b/api",
    );
    assert_eq!(fake.request_nginx("a.b", "/api/1"), "/api/1");
    fake.cluster.remove(Kind::Ingress, &key("web/shop"));
    fake.settle();
    assert_eq!(fake.request_nginx("a.b", "/api/1"), "/function/f/api/1");
}

#[test]
fn an_acme_solver_and_a_canary_hold_no_path() {
    let solver = (
        "nginx.org/ingress-controller",
        "{}",
        "/.well-known/acme-challenge/token",
    );
    for (controller, their_annotations, path) in [
        solver,
        (NGINX, "nginx.ingress.kubernetes.io/canary: 'true'", "/"),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        put_theirs(&mut fake, "nginx", their_annotations, "Prefix", path);
        fake.apply("api", "{domain: a.b, function: f}");
        fake.assert_ready("api");
    }
}

#[test]
fn an_exact_bypass_path_stays_exact_when_anything_makes_regexes_of_its_host() {
    let exact = |path: &str| {
        format!("{{domain: a.b, function: f, bypassGateway: true, path: {path}, pathType: Exact}}")
    };
    let mut fake = FakeCluster::new();
    fake.apply("ping", &exact("/ping"));
    fake.apply("keys", &exact("/.well-known/keys.json"));
    assert_eq!(
        paths(&fake.ingress("keys")),
        ["/[.]well-known/keys[.]json$(.*)"],
        "the webhook refuses a dot in an Exact path"
    );
    assert_eq!(
        ["/ping", "/ping/x"].map(|path| fake.request_nginx("a.b", path)),
        ["/ping", "[Nowhere]"]
    );

    // The path is plain again once the host has no regex.
    fake.delete_and_collect("keys");
    assert_eq!(paths(&fake.ingress("ping")), ["Exact /ping"]);

    // Someone else's rewrite makes regexes of the host too.
    put_theirs(
        &mut fake,
        "nginx",
        "nginx.ingress.kubernetes.io/rewrite-target: /",
        "Prefix",
        "/shop",
    );
    assert_eq!(fake.request_nginx("a.b", "/ping/x"), "[Nowhere]");
}

/// Gives the reason that a FunctionIngress with this path gets on ingress-nginx.
fn reason_for_path(path: &str) -> Reason {
    let mut fake = FakeCluster::new();
    fake.put(
        Kind::FunctionIngress,
        "api",
        json!({"spec": {"domain": "a.b", "function": "f", "path": path}}),
    );
    fake.outcome("api").reason
}

#[test]
fn a_regex_that_both_pcre_and_go_compile_is_written() {
    for path in [
        r"/v\d+/(.*)",
        "/(?:a|b)/(.+?)",
        "/[^/]{1,8}/(.*)$",
        r"/[[:alpha:]_.-]\.x(.*)",
        "/(?i)a(.*)",
    ] {
        assert_eq!(reason_for_path(path), Reason::Reconciled, "{path}");
    }
}

#[test]
fn a_regex_beyond_what_both_pcre_and_go_compile_is_invalid() {
    for path in [
        "/a/x{2}{3}(.*)",
        "/a+{2}(.*)",
        "/a++(.*)",
        "/a$*(.*)",
        "/a{1001}(.*)",
        "/(a{100}){100}",
        "/(abcdefghijklmnop){900}",
        "/(?!a)(.*)",
        "/(?<=a+)(.*)",
        "/(?P<a>.*)",
        r"/\pL(.*)",
        r"/\u0041(.*)",
        r"/a\\(.*)",
        r"/(a)\1",
        "/[:alpha:](.*)",
        "/[a[b]](.*)",
        "/[é-ü](.*)",
        "/(?u)a(.*)",
    ] {
        assert_eq!(reason_for_path(path), Reason::InvalidSpec, "{path}");
    }
}

/// Each row has a controller, annotations and fields that it would serve wrongly, and words from their refusal.
const SERVED_WRONGLY: &[(&str, &str, &str, &str)] = &[
    (
        NGINX,
        "nginx.ingress.kubernetes.io/canary: '1'",
        "",
        "set bypassGateway: true on both",
    ),
    (
        NGINX,
        "{}",
        "path: /Users, routes: [{path: /users, function: g}]",
        "ignores case",
    ),
    (
        "webapprouting.kubernetes.azure.com/nginx",
        "{}",
        "function: location",
        "with \"location\" in an annotation",
    ),
    (
        "approuting.kubernetes.azure.com/x",
        "nginx.ingress.kubernetes.io/app-root: /root",
        "",
        "with \"root\"",
    ),
    (
        "nginx.org/ingress-controller",
        "nginx.org/path-regex: case_sensitive",
        "",
        "cannot rewrite under",
    ),
    (
        "nginx.org/ingress-controller",
        "{}",
        "path: /v1/variants",
        "has /var or /root",
    ),
    (
        "haproxy.org/ingress-controller",
        "{}",
        "path: /bücher",
        "beyond ASCII",
    ),
    (
        "haproxy-ingress.github.io/controller",
        "{}",
        "path: /bücher",
        "beyond ASCII",
    ),
    (
        SKIPPER,
        "{}",
        "domain: '', path: /v1",
        "would take requests from every host",
    ),
    (
        SKIPPER,
        "{}",
        "path: '/v1/(a|b)', routes: [{path: /, function: g}]",
        "only after the Prefix /",
    ),
    (
        SKIPPER,
        "zalando.org/ratelimit: '10 a second'",
        "",
        "not a chain of filters",
    ),
];

#[test]
fn what_a_proxy_would_serve_wrongly_is_not_published() {
    for &(controller, own_annotations, fields, words) in SERVED_WRONGLY {
        let mut fake = FakeCluster::with_controller(controller);
        let mut spec = json!({"domain": "a.b", "function": "f"});
        spec.as_object_mut()
            .unwrap()
            .extend(yaml(&format!("{{{fields}}}")).as_object().unwrap().clone());
        fake.apply_annotated("api", own_annotations, &spec.to_string());
        fake.assert_outcome("api", Reason::Unsupported, words);
        assert_eq!(fake.all(Kind::Ingress), [] as [Value; 0], "{fields}");
    }
}

#[test]
fn a_setting_that_reaches_every_function_gets_a_warning() {
    let haproxy_tech = "haproxy.org/ingress-controller";
    for (controller, key, fields, warns) in [
        (
            "haproxy-ingress.github.io/controller",
            "haproxy-ingress.github.io/limit-rps",
            "",
            true,
        ),
        (
            "haproxy-ingress.github.io/controller",
            "ingress.kubernetes.io/config-backend",
            "",
            true,
        ),
        (
            "haproxy-ingress.github.io/controller",
            "haproxy-ingress.github.io/limit-rps",
            "bypassGateway: true",
            false,
        ),
        // Each route has a back end of its own there.
        (
            haproxy_tech,
            "haproxy.org/backend-config-snippet",
            "",
            false,
        ),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        fake.apply_annotated(
            "api",
            &format!("{key}: x"),
            &format!("{{domain: a.b, function: f, {fields}}}"),
        );
        let mut expected = Vec::new();
        if warns {
            expected.push(format!(
                "{key} applies to the gateway's whole Service, and so to every function, \
                 unless another Ingress sets it first"
            ));
        }
        assert_eq!(fake.warnings("api"), expected);
    }
}

#[test]
fn cert_manager_is_kept_from_adding_a_challenge_that_would_be_rewritten() {
    let key = "acme.cert-manager.io/http01-edit-in-place";
    for (controller, bypasses, is_kept) in [
        (NGINX, false, false),
        (TRAEFIK, false, false),
        (NGINX, true, true),
        ("nginx.org/ingress-controller", false, true),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        fake.apply_annotated(
            "api",
            &format!("{key}: 'true'"),
            &format!("{{domain: a.b, function: f, bypassGateway: {bypasses}}}"),
        );
        assert_eq!(
            annotations(&fake.ingress("api")).get(key).is_some(),
            is_kept
        );
        assert_eq!(fake.warnings("api").is_empty(), is_kept);
    }
}

#[test]
fn an_async_route_warns_wherever_the_proxy_cannot_refuse_a_path_that_is_encoded_twice() {
    for (controller, path_type, expected) in [
        (NGINX, "Prefix", 1),
        (NGINX, "Exact", 0),
        (TRAEFIK, "Prefix", 0),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        fake.apply(
            "api",
            &format!("{{domain: a.b, function: f, path: /q, async: true, pathType: {path_type}}}"),
        );
        let warnings = fake.report("api").warning_texts();
        let about_encoding = warnings
            .iter()
            .filter(|warning| warning.contains("%252e%252e"));
        assert_eq!(about_encoding.count(), expected);
    }
}
