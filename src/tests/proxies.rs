//! What each controller is told. Those that tests cannot run were checked against their source.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, paths, yaml};
use crate::api::Kind;
use crate::cluster::ListFailure;
use crate::kube::ServedApis;
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const F5: &str = "nginx.org/ingress-controller";
const FULL: &str = "{domain: a.b, function: fn, path: /v1.0/users, timeout: 2m, tls: {enabled: true, redirect: true}}";
const ON_TRAEFIK: &str = "{domain: a.b, function: fn, path: /v1, ingressType: traefik}";
const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";

#[track_caller]
fn assert_written(
    mut fake: FakeCluster,
    spec: &str,
    expected_paths: &[&str],
    expected: &str,
) -> FakeCluster {
    fake.apply("api", spec);
    fake.assert_ready("api");
    assert_eq!(paths(&fake.ingress("api")), expected_paths);
    assert_eq!(annotations(&fake.ingress("api")), yaml(expected));
    fake
}

#[test]
fn ingress_nginx_and_aks_app_routing() {
    for controller in [
        "k8s.io/ingress-nginx",
        "webapprouting.kubernetes.azure.com/nginx",
        "approuting.kubernetes.azure.com/x",
    ] {
        let expected = "
            nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1
            nginx.ingress.kubernetes.io/proxy-read-timeout: '120'
            nginx.ingress.kubernetes.io/proxy-send-timeout: '120'
            nginx.ingress.kubernetes.io/proxy-next-upstream-timeout: '120'
            nginx.ingress.kubernetes.io/preserve-trailing-slash: 'true'
            nginx.ingress.kubernetes.io/ssl-redirect: 'true'
            nginx.ingress.kubernetes.io/force-ssl-redirect: 'true'";
        assert_written(
            FakeCluster::with_controller(controller),
            FULL,
            &["/v1[.]0/users/(.*)", "/v1[.]0/users$(.*)"],
            expected,
        );
    }
}

#[test]
fn f5_is_known_by_its_controller_although_its_class_is_nginx() {
    let expected = "
        nginx.org/rewrites: serviceName=gateway rewrite=/function/fn/
        nginx.org/proxy-read-timeout: 120s
        nginx.org/proxy-send-timeout: 120s
        nginx.org/ssl-redirect: 'true'
        ingress.kubernetes.io/ssl-redirect: 'true'";
    let mut fake = assert_written(
        FakeCluster::with_controller(F5),
        FULL,
        &["Exact /v1.0/users", "Prefix /v1.0/users/"],
        expected,
    );
    assert_eq!(fake.ingress("api")["spec"]["ingressClassName"], "nginx");

    fake.cluster
        .remove(Kind::IngressClass, &super::fake_cluster::key("/nginx"));
    fake.settle();
    let rewrites = annotations(&fake.ingress("api"))["nginx.org/rewrites"].clone();
    assert_eq!(
        rewrites, "serviceName=gateway rewrite=/function/fn/",
        "the proxy outlasts its IngressClass"
    );
}

#[test]
fn a_shared_f5_host_has_one_master_with_the_tls() {
    let mut fake = FakeCluster::with_controller(F5);
    let roles = |fake: &FakeCluster| -> Vec<_> {
        let role = |ingress: &Value| {
            let (owner, marks) = (
                &ingress["metadata"]["ownerReferences"][0]["name"],
                annotations(ingress),
            );
            json!([
                owner,
                marks["nginx.org/mergeable-ingress-type"],
                ingress["spec"]["tls"][0]["secretName"],
                marks["cert-manager.io/issuer"],
                paths(ingress).len()
            ])
        };
        fake.all(Kind::Ingress).iter().map(role).collect()
    };
    fake.apply("a", "{domain: a.b, function: a}");
    fake.apply(
        "b",
        "{domain: a.b, function: b, path: /b, tls: {enabled: true, issuerRef: {name: ca}}}",
    );
    assert_eq!(
        json!(roles(&fake)),
        yaml("[[a, minion, ~, ~, 1], [b, minion, ~, ~, 2], [b, master, a.b-cert, ca, 0]]")
    );
    fake.apply("c", "{domain: a.b, function: c, path: /c}");
    fake.delete("b");
    assert_eq!(
        json!(roles(&fake)),
        yaml("[[a, minion, ~, ~, 1], [a, master, ~, ~, 0], [c, minion, ~, ~, 2]]")
    );
    fake.delete("a");
    assert_eq!(json!(roles(&fake)), yaml("[[c, ~, ~, ~, 2]]"));
}

#[test]
fn haproxy_technologies() {
    let expected = r"
        haproxy.org/path-rewrite: ^(/v1[.]0/users)?(/.*)?$ /function/fn\2
        haproxy.org/backend-config-snippet: |-
          http-request set-path %[var(txn.path)]
          http-request replace-path ^(/v1[.]0/users)?(/.*)?$ /function/fn\2
        haproxy.org/standalone-backend: 'true'
        haproxy.org/timeout-server: 120s
        haproxy.org/ssl-redirect: 'true'
        haproxy.org/ssl-redirect-port: '443'";
    assert_written(
        FakeCluster::with_controller("haproxy.org/ingress-controller/haproxy"),
        FULL,
        &["Prefix /v1.0/users"],
        expected,
    );
}

#[test]
fn haproxy_ingress() {
    let expected = "
        haproxy-ingress.github.io/rewrite-target: /function/fn
        haproxy-ingress.github.io/timeout-server: 120s
        haproxy-ingress.github.io/ssl-redirect: 'true'
        ingress.kubernetes.io/rewrite-target: /function/fn
        ingress.kubernetes.io/timeout-server: 120s
        ingress.kubernetes.io/ssl-redirect: 'true'";
    let fake = FakeCluster::with_controller("haproxy-ingress.github.io/controller");
    let fake = assert_written(fake, FULL, &["Prefix /v1.0/users"], expected);
    let on_wildcard = expected.replace("/function/fn", "/function/fn/");
    assert_written(
        fake,
        &FULL.replace("a.b", "'*.b'"),
        &["Exact /v1.0/users", "Prefix /v1.0/users/"],
        &on_wildcard,
    );
}

#[test]
fn skipper_keeps_a_users_filters_and_refuses_ones_that_would_cancel_the_rewrite() {
    let expected = r#"
        kubernetes.io/ingress.class: skipper
        zalando.org/skipper-filter: backendTimeout("120s") -> modPath("(?s)^(?:/v1[.]0/users)?(/.*)?$", "/function/fn${1}")"#;
    let mut fake = assert_written(
        FakeCluster::new(),
        "{ingressType: skipper, domain: a.b, function: fn, path: /v1.0/users, timeout: 2m}",
        &["Prefix /v1.0/users"],
        expected,
    );

    let spec = "{domain: a.b, function: fn, ingressType: skipper}";
    fake.annotated(
        "api",
        r#"{zalando.org/skipper-filter: 'clientRatelimit(3, "1m") -> compress()'}"#,
        spec,
    );
    let chain = annotations(&fake.ingress("api"))["zalando.org/skipper-filter"].clone();
    assert_eq!(
        chain,
        r#"clientRatelimit(3, "1m") -> compress() -> modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")"#
    );
    fake.annotated("api", "{zalando.org/skipper-filter: 'compress('}", spec);
    fake.assert_outcome("api", Reason::Unsupported, "not a chain of filters");
}

#[test]
fn traefik_1_is_assumed_only_on_an_old_cluster_with_no_middlewares() {
    let expected = "
        kubernetes.io/ingress.class: traefik
        traefik.ingress.kubernetes.io/rule-type: PathPrefix
        traefik.ingress.kubernetes.io/priority: '31'
        traefik.ingress.kubernetes.io/request-modifier: 'ReplacePathRegex: (?s)^(/v1[.]0/users)?(/.*)?$ /function/fn$2'
        traefik.ingress.kubernetes.io/redirect-entry-point: https";
    let spec = FULL.replacen('{', "{ingressType: traefik, ", 1);
    let fake = assert_written(
        FakeCluster::without_middlewares(20),
        &spec,
        &["/v1.0/users{rest:$|/.*}"],
        expected,
    );
    assert_eq!(
        fake.warnings("api"),
        ["spec.timeout is not applied, because class traefik has no setting for it on an Ingress"]
    );

    let mut fake = FakeCluster::without_middlewares(22);
    fake.apply("api", ON_TRAEFIK);
    fake.assert_outcome("api", Reason::Unsupported, "does not serve Middleware");
    assert!(fake.all(Kind::Ingress).is_empty());
}

#[test]
fn traefik_refuses_a_path_that_is_too_deep_to_rank_below_named_hosts() {
    for (mut fake, domain, most_segments) in [
        (FakeCluster::without_middlewares(20), "*.fn.io", 3),
        (FakeCluster::new(), "*.fn.io", 8),
        (FakeCluster::new(), "", 7),
    ] {
        let spec = |segments| {
            let path = "/x".repeat(segments);
            format!("{{domain: '{domain}', path: {path}, function: fn, ingressType: traefik}}")
        };
        fake.apply("api", &spec(most_segments));
        fake.assert_ready("api");
        let served = fake.ingress("api");
        fake.apply("api", &spec(most_segments + 1));
        let words = format!("more than {most_segments} segments");
        fake.assert_outcome("api", Reason::Unsupported, &words);
        assert_eq!(fake.ingress("api"), served);
    }
}

#[test]
fn a_middleware_crd_that_drops_out_of_sight_downgrades_nothing() {
    let mut fake = FakeCluster::serving(ServedApis::assumed(20));
    fake.apply("api", ON_TRAEFIK);
    let before = fake.ingress("api");
    fake.cluster.set_capabilities(
        FakeCluster::without_middlewares(20)
            .cluster
            .capabilities()
            .clone(),
    );
    fake.settle();
    fake.assert_outcome("api", Reason::Unsupported, "Middleware");
    assert_eq!(fake.ingress("api"), before);
}

#[test]
fn a_traefik_users_middlewares_stay_first_and_ours_is_left_out_if_theirs_rewrite() {
    let mut fake = FakeCluster::new();
    fake.put(
        MIDDLEWARE,
        "basic-auth",
        yaml("spec: {basicAuth: {secret: users}}"),
    );
    fake.put(
        MIDDLEWARE,
        "prefix",
        yaml("spec: {addPrefix: {prefix: /function/fn}}"),
    );
    fake.put(
        MIDDLEWARE,
        "both",
        yaml("spec: {chain: {middlewares: [{name: basic-auth}, {name: prefix}]}}"),
    );
    let list = |fake: &FakeCluster| {
        annotations(&fake.ingress("api"))[LIST]
            .as_str()
            .unwrap()
            .to_owned()
    };

    fake.annotated(
        "api",
        &format!("{LIST}: openfaas-basic-auth@kubernetescrd"),
        ON_TRAEFIK,
    );
    let ours = fake.all(MIDDLEWARE)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        list(&fake),
        format!("openfaas-basic-auth@kubernetescrd,openfaas-{ours}@kubernetescrd")
    );
    for theirs in [
        "openfaas-prefix@kubernetescrd",
        "openfaas-both@kubernetescrd",
    ] {
        fake.annotated("api", &format!("{LIST}: {theirs}"), ON_TRAEFIK);
        assert_eq!(
            (list(&fake), paths(&fake.ingress("api"))),
            (
                theirs.into(),
                vec!["Exact /v1".into(), "Prefix /v1/".into()]
            )
        );
        assert!(fake.all(MIDDLEWARE).is_empty());
    }
    fake.put(MIDDLEWARE, "prefix", yaml("spec: {headers: {}}"));
    assert_eq!(
        fake.all(MIDDLEWARE).len(),
        1,
        "ours returns when theirs stops rewriting"
    );

    fake.annotated("api", &format!("{LIST}: mine@file"), ON_TRAEFIK);
    let ours = fake.all(MIDDLEWARE)[0]["metadata"]["name"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        list(&fake),
        format!("mine@file,openfaas-{ours}@kubernetescrd")
    );
    assert_eq!(
        fake.warnings("api"),
        ["Middleware mine@file cannot be found"]
    );
}

#[test]
fn without_permission_on_middlewares_only_a_users_list_is_trusted() {
    let mut fake = FakeCluster::new();
    fake.cluster.set_list_failure(
        &(MIDDLEWARE, Some("openfaas".into())),
        Some(ListFailure::Forbidden("forbidden".into())),
    );
    fake.apply("api", ON_TRAEFIK);
    fake.assert_outcome("api", Reason::Unsupported, "forbidden");
    fake.annotated(
        "api",
        &format!("{LIST}: openfaas-x@kubernetescrd"),
        ON_TRAEFIK,
    );
    fake.assert_ready("api");
    assert_eq!(
        fake.warnings("api"),
        [format!(
            "{LIST} is trusted to rewrite the path, because Middlewares cannot be read"
        )]
    );
}

#[test]
fn no_rewrite_no_route() {
    let mut fake = FakeCluster::new();
    let spec = "{domain: a.b, function: fn, ingressType: kong}";
    for not_a_rewrite in [
        "{}",
        "{description: 'see https://wiki.test/function/a'}",
        "{example.com/auth-url: 'http://gateway:8080/function/auth'}",
    ] {
        fake.annotated("api", not_a_rewrite, spec);
        fake.assert_outcome("api", Reason::Unsupported, "set rewrite: false");
        assert_eq!(fake.ingress("api"), Value::Null);
    }
    fake.annotated("api", "{konghq.com/rewrite: /function/fn/$1}", spec);
    assert_eq!(paths(&fake.ingress("api")), ["/(.*)"]);
    fake.apply(
        "api",
        "{domain: a.b, function: fn, ingressType: kong, rewrite: false, path: /v1, timeout: 1m}",
    );
    assert_eq!(paths(&fake.ingress("api")), ["/v1"]);
    let expected = [
        "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published",
        "no IngressClass is called kong",
        "spec.timeout is not applied, because class kong has no setting for it on an Ingress",
    ];
    assert_eq!(fake.warnings("api"), expected);
    fake.apply(
        "api",
        "{domain: a.b, function: fn, ingressType: kong, bypassGateway: true}",
    );
    assert_eq!(paths(&fake.ingress("api")), ["/"]);
}

#[test]
fn a_regex_passes_as_typed_only_to_a_controller_that_takes_regexes() {
    let mut fake = FakeCluster::new();
    fake.apply("api", "{domain: a.b, function: fn, path: '/v[12]/(.+)'}");
    assert_eq!(paths(&fake.ingress("api")), ["/v[12]/(.+)"]);
    fake.apply(
        "other",
        "{domain: a.b, function: fn, path: '/v[12]/(.+)', ingressType: traefik}",
    );
    fake.assert_outcome("other", Reason::Unsupported, "takes no regex");
}

#[test]
fn a_users_rewrite_is_for_the_top_level_route_alone() {
    let mut fake = FakeCluster::new();
    let key = "nginx.ingress.kubernetes.io/rewrite-target";
    fake.annotated(
        "api",
        &format!("{key}: /async-function/a/$1"),
        "{domain: a.b, function: a, routes: [{path: /b, function: b}]}",
    );
    let targets: Vec<_> = fake
        .all(Kind::Ingress)
        .iter()
        .map(|ingress| annotations(ingress)[key].clone())
        .collect();
    assert_eq!(targets, ["/async-function/a/$1", "/function/b/$1"]);
}

#[test]
fn a_bypass_path_is_as_typed_until_another_mount_would_hide_it() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "ws",
        "{domain: a.b, function: ws, bypassGateway: true, path: /ws}",
    );
    fake.apply(
        "long",
        "{domain: a.b, function: ws, bypassGateway: true, path: /socket}",
    );
    assert_eq!(paths(&fake.ingress("ws")), ["/ws"]);
    fake.apply("root", "{domain: a.b, function: fn}");
    assert_eq!(
        (paths(&fake.ingress("ws")), paths(&fake.ingress("long"))),
        (
            vec!["/ws/(.*)".into(), "/ws$(.*)".into()],
            vec!["/socket".into()]
        )
    );
    fake.delete("root");
    assert_eq!(
        paths(&fake.ingress("ws")),
        ["/ws/(.*)", "/ws$(.*)"],
        "for as long as the proxy sees the root"
    );
    fake.delete_and_collect("root");
    assert_eq!(paths(&fake.ingress("ws")), ["/ws"]);
}

#[test]
fn the_class_goes_in_the_field_only_while_its_ingress_class_exists_and_no_annotation_overrules_it()
{
    let mut fake = FakeCluster::new();
    let class = |fake: &FakeCluster| {
        json!([
            fake.ingress("api")["spec"]["ingressClassName"],
            annotations(&fake.ingress("api"))["kubernetes.io/ingress.class"]
        ])
    };
    let spec = "{domain: a.b, function: fn, ingressType: nginx-internal}";
    fake.apply("api", spec);
    fake.assert_outcome("api", Reason::Unsupported, "nginx-internal");
    fake.put(
        Kind::IngressClass,
        "/nginx-internal",
        yaml("spec: {controller: k8s.io/ingress-nginx}"),
    );
    assert_eq!(class(&fake), json!(["nginx-internal", null]));
    assert_eq!(
        annotations(&fake.ingress("api")),
        yaml("nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1")
    );
    fake.put(
        Kind::IngressClass,
        "/nginx",
        yaml("spec: {controller: k8s.io/ingress-nginx}"),
    );
    fake.annotated("api", "kubernetes.io/ingress.class: nginx", spec);
    assert_eq!(class(&fake), json!([null, "nginx"]));
}

#[test]
fn a_mention_of_a_function_is_not_taken_for_a_rewrite() {
    let haproxy = ("haproxy.org/path-rewrite", r"(.*) /function/fn\1");
    for (controller, mention, (key, ours)) in [
        (
            "zalando.org/skipper",
            r#"zalando.org/skipper-filter: webhook("http://gateway:8080/function/auth")"#,
            (
                "zalando.org/skipper-filter",
                r#"webhook("http://gateway:8080/function/auth") -> modPath("(?s)^(?:)?(/.*)?$", "/function/fn${1}")"#,
            ),
        ),
        (
            "haproxy.org/ingress-controller",
            "haproxy.org/set-host: /function/fn",
            haproxy,
        ),
        (
            "haproxy.org/ingress-controller",
            "ingress.kubernetes.io/rewrite-target: /function/fn",
            haproxy,
        ),
        (
            F5,
            "nginx.org/location-snippets: auth_request /function/auth;",
            (
                "nginx.org/rewrites",
                "serviceName=gateway rewrite=/function/fn/",
            ),
        ),
    ] {
        let mut fake = FakeCluster::with_controller(controller);
        fake.annotated("api", mention, "{domain: a.b, function: fn}");
        assert_eq!(annotations(&fake.ingress("api"))[key], ours, "{mention}");
    }
}

#[test]
fn a_rewrite_for_a_bypass_route_does_not_replace_another_routes() {
    let mut fake = FakeCluster::new();
    let key = "nginx.ingress.kubernetes.io/rewrite-target";
    let spec = "{domain: a.b, function: app, bypassGateway: true, path: '/app/(.*)', routes: [{path: /b, function: b}]}";
    fake.annotated("api", &format!("{key}: /$1"), spec);
    let targets: Vec<_> = fake
        .all(Kind::Ingress)
        .iter()
        .map(|ingress| annotations(ingress)[key].clone())
        .collect();
    assert_eq!(targets, ["/$1", "/function/b/$1"]);
}

#[test]
fn losing_sight_of_middlewares_or_classes_publishes_nothing_unrewritten() {
    let mut fake = FakeCluster::new();
    let auth = format!("{LIST}: openfaas-auth@kubernetescrd");
    fake.put(
        MIDDLEWARE,
        "auth",
        yaml("spec: {basicAuth: {secret: users}}"),
    );
    fake.annotated("api", &auth, ON_TRAEFIK);
    let before = fake.ingress("api");
    fake.cluster.set_list_failure(
        &(MIDDLEWARE, None),
        Some(ListFailure::Forbidden("forbidden".into())),
    );
    fake.settle();
    assert_eq!(fake.ingress("api"), before);

    for (kind, spec) in [
        (MIDDLEWARE, ON_TRAEFIK),
        (Kind::IngressClass, "{domain: a.b, function: fn}"),
    ] {
        let mut fake = FakeCluster::new();
        fake.cluster
            .set_list_failure(&(kind, None), Some(ListFailure::Failing("HTTP 503".into())));
        fake.annotated("api", if kind == MIDDLEWARE { &auth } else { "{}" }, spec);
        fake.assert_outcome("api", Reason::Unsupported, "HTTP 503");
        assert_eq!(fake.ingress("api"), Value::Null);
    }
}

#[test]
fn a_regex_on_the_host_does_not_hide_a_bypass_path() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "ws",
        "{domain: a.b, function: ws, bypassGateway: true, path: /ws}",
    );
    fake.apply("rest", "{domain: a.b, function: fn, path: '/(.+)'}");
    assert_eq!(paths(&fake.ingress("ws")), ["/ws/(.*)", "/ws$(.*)"]);
}

#[test]
fn a_prefix_gives_up_its_bare_path_only_on_the_host_that_has_it_as_exact() {
    let mut fake = FakeCluster::with_controller("haproxy-ingress.github.io/controller");
    fake.apply(
        "exact",
        "{domain: c.d, function: e, path: /a, pathType: Exact}",
    );
    fake.apply(
        "api",
        "{domain: a.b, aliases: [c.d], function: fn, path: /a, bypassGateway: true}",
    );
    let all: Vec<_> = fake.all(Kind::Ingress).iter().map(paths).collect();
    assert_eq!(all, [vec!["/a"], vec!["Prefix /a/"], vec!["Exact /a"]]);
}

#[test]
fn two_who_each_ask_for_a_certificate_on_an_f5_host_have_one_master() {
    let mut fake = FakeCluster::with_controller(F5);
    for name in ["a", "b"] {
        let tls = format!("{{enabled: true, secretName: {name}, issuerRef: {{name: ca}}}}");
        fake.apply(
            name,
            &format!(
                "{{domain: a.b, aliases: [{name}.c], function: f, path: /{name}, tls: {tls}}}"
            ),
        );
    }
    assert_eq!(
        fake.all(Kind::Ingress)
            .iter()
            .filter(|ingress| paths(ingress).is_empty())
            .count(),
        1
    );
}

#[test]
fn a_class_that_no_ingress_class_matches_gets_a_warning() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, function: fn, bypassGateway: true, ingressType: ngnix}",
    );
    assert_eq!(fake.warnings("api"), ["no IngressClass is called ngnix"]);
}

#[test]
fn what_is_written_as_asked_but_looks_like_a_mistake_gets_a_warning() {
    for (fields, warning) in [
        (
            "rewrite: false",
            Some(
                "rewrite is false, and there is no annotation to rewrite with, so the whole gateway may be published",
            ),
        ),
        (
            "path: '/b/*'",
            Some(r#""/b/*" is taken for a regex, and the function gets only its first group"#),
        ),
        (
            "path: '/users/:id'",
            Some("spec.path: a segment such as :id matches only that very text"),
        ),
        (
            "path: '/v1/(*.)', ingressType: traefik",
            Some(
                "spec.path: it ends in /(*.), which is not a regex, and is taken for the prefix /v1",
            ),
        ),
        ("path: '/(?:a|b)/(.+)'", None),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply("api", &format!("{{domain: a.b, function: fn, {fields}}}"));
        fake.assert_ready("api");
        assert_eq!(fake.warnings("api"), warning.as_slice(), "{fields}");
    }
}
