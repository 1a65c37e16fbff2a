//! Users' own rewrites. Such a rewrite takes the place of ours only if no request can leave the functions.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use crate::api::Kind;
use crate::kube::ServedApis;
use crate::model::Reason;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const MIDDLEWARE_LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";
const NGINX: &str = "k8s.io/ingress-nginx";
const F5: &str = "nginx.org/ingress-controller";
const HAPROXY: &str = "haproxy.org/ingress-controller";
const HAPROXY_INGRESS: &str = "haproxy-ingress.github.io/controller";
const SKIPPER: &str = "zalando.org/skipper";
const CONTOUR: &str = "projectcontour.io/ingress-controller";
/// Stands for Traefik 1, which has no IngressClass and so no name for its controller.
const TRAEFIK_1: &str = "";

/// Makes a cluster with this controller, and a FunctionIngress `api` for `fn` at `/a`. That has one annotation, given
/// as `KEY: VALUE`, and these further fields.
fn cluster_with(controller: &str, annotation: &str, fields: &str) -> FakeCluster {
    let (mut fake, class) = if controller == TRAEFIK_1 {
        (FakeCluster::without_middlewares(20), "traefik")
    } else {
        (FakeCluster::new(), "edge")
    };
    fake.put(
        Kind::IngressClass,
        "/edge",
        json!({"spec": {"controller": controller}}),
    );
    if controller == TRAEFIK_1 {
        fake.cluster
            .remove(Kind::IngressClass, &super::fake_cluster::key("/edge"));
    }
    let (key, value) = annotation.split_once(": ").unwrap();
    let spec = format!("{{domain: a.b, function: fn, path: /a, ingressType: {class}, {fields}}}");
    fake.apply_annotated("api", &json!({key: value}).to_string(), &spec);
    fake
}

/// Each row has a controller, a rewrite that could publish the gateway, and words from its refusal.
const UNSAFE: &[(&str, &str, &str)] = &[
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /$1",
        "sends /a to /, which is under no function",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1?x=1",
        "has '?', so ingress-nginx ignores it",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /x/function/fn/$1",
        "under no function",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn/../../$1",
        "under no function",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$rest",
        "a variable",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: ",
        "under no function",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/configuration-snippet: rewrite ^/a/(.*) /$1 break;",
        "under no function",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/configuration-snippet: break;",
        "cannot be checked",
    ),
    (
        F5,
        "nginx.org/rewrites: serviceName=gateway rewrite=/",
        "under no function",
    ),
    (
        F5,
        "nginx.org/rewrites: serviceName=other rewrite=/function/fn/",
        "not of the form serviceName=gateway",
    ),
    (F5, "nginx.org/rewrite-target: /$1", "under no function"),
    (
        F5,
        "nginx.org/location-snippets: if ($a) {\n\trewrite\t^ /system/ break;\n}",
        "under no function",
    ),
    (
        HAPROXY,
        r"ingress.kubernetes.io/path-rewrite: /a(.*) \1",
        "under no function",
    ),
    (
        HAPROXY,
        r"haproxy.com/path-rewrite: /a/x(.*) /function/fn\1",
        "sends /a to /a",
    ),
    (
        HAPROXY,
        r"haproxy.org/path-rewrite: a b /function/fn",
        "not one or two words",
    ),
    (
        HAPROXY,
        "haproxy.org/backend-config-snippet: http-request set-path /function/fn",
        "cannot be checked",
    ),
    (
        HAPROXY_INGRESS,
        "ingress.kubernetes.io/rewrite-target: /",
        "under no function",
    ),
    (
        TRAEFIK_1,
        "ingress.kubernetes.io/request-modifier: AddPrefix: /v1",
        "under no function",
    ),
    (
        TRAEFIK_1,
        "ingress.kubernetes.io/rewrite-target: /",
        "under no function",
    ),
    (
        SKIPPER,
        r#"zalando.org/skipper-filter: modPath("^/a/x", "/async-function/fn")"#,
        "sends /a to /a",
    ),
    (
        CONTOUR,
        "example.com/note: see /function/fn",
        "no rewrite is known",
    ),
    (CONTOUR, "example.com/rewrite: /$1", "no rewrite is known"),
    (
        CONTOUR,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn/$1",
        "no rewrite is known",
    ),
];

#[test]
fn a_rewrite_that_could_publish_the_gateway_is_refused_until_rewrite_is_false() {
    for &(controller, annotation, words) in UNSAFE {
        let fake = cluster_with(controller, annotation, "");
        fake.assert_outcome("api", Reason::Unsupported, words);
        assert!(fake.outcome("api").message.contains("set rewrite: false"));
        assert_eq!(fake.ingress("api"), Value::Null, "{annotation}");
        let as_typed = cluster_with(controller, annotation, "rewrite: false");
        if annotation.contains("$rest") {
            as_typed.assert_outcome("api", Reason::Unsupported, "$rest is not a variable");
        } else {
            as_typed.assert_ready("api");
        }
    }
}

/// Each row has a controller, and a rewrite that leads to `fn` alone.
const SAFE: [(&str, &str); 9] = [
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn.ns/v2/$1",
    ),
    (
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /function/fn$uri",
    ),
    (
        F5,
        "nginx.org/rewrites: serviceName=gateway rewrite=/function/fn/",
    ),
    (
        HAPROXY,
        r"ingress.kubernetes.io/path-rewrite: /a(.*) /function/fn\1",
    ),
    (HAPROXY, "haproxy.org/path-rewrite: /function/fn"),
    (
        HAPROXY_INGRESS,
        "ingress.kubernetes.io/rewrite-target: /function/fn/",
    ),
    (
        TRAEFIK_1,
        "ingress.kubernetes.io/request-modifier: AddPrefix: /function/fn",
    ),
    (
        SKIPPER,
        r#"zalando.org/skipper-filter: compress() -> modPath(/^\/a/, "/function/fn")"#,
    ),
    (CONTOUR, "example.com/rewrite: /function/fn/$1"),
];

/// Gives each annotation of the Ingress `api` that mentions a function's path, as `KEY: VALUE`.
fn annotations_to_functions(fake: &FakeCluster) -> Vec<String> {
    let written = annotations(&fake.ingress("api"));
    let mut found = Vec::new();
    for (key, value) in written.as_object().unwrap() {
        // On HAProxy, the snippet is the same rewrite again.
        if value.to_string().contains("function/") && !key.ends_with("backend-config-snippet") {
            found.push(format!("{key}: {}", value.as_str().unwrap()));
        }
    }
    found
}

#[test]
fn a_rewrite_that_always_reaches_the_function_takes_the_place_of_ours() {
    for (controller, annotation) in SAFE {
        let fake = cluster_with(controller, annotation, "");
        assert_eq!(
            (fake.outcome("api").reason, fake.warnings("api")),
            (Reason::Reconciled, vec![]),
            "{annotation}"
        );
        assert_eq!(annotations_to_functions(&fake), [annotation]);
    }
}

#[test]
fn a_rewrite_that_names_a_function_is_never_applied_to_a_route_to_another() {
    for (controller, annotation) in SAFE {
        let fake = cluster_with(
            controller,
            annotation,
            "rewrite: false, routes: [{path: /b, function: b}]",
        );
        fake.assert_outcome("api", Reason::Unsupported, "spec.routes[0]: ");
        assert!(
            fake.all(Kind::Ingress)
                .iter()
                .all(|ingress| !ingress["spec"].to_string().contains("/b\"")),
            "{annotation}"
        );

        // The top-level route is refused too, if the rewrite names another function.
        let fake = cluster_with(controller, &annotation.replace("/fn", "/other"), "");
        fake.assert_outcome("api", Reason::Unsupported, "to the function other");
    }
}

#[test]
fn a_rewrite_that_names_the_function_in_another_namespace_is_for_another_function() {
    for (target, namespace, reason) in [
        ("fn", "openfaas-fn", Reason::Reconciled),
        ("fn.staging", "staging", Reason::Reconciled),
        ("fn", "staging", Reason::Unsupported),
        ("fn.prod", "staging", Reason::Unsupported),
    ] {
        let annotation =
            format!("nginx.ingress.kubernetes.io/rewrite-target: /function/{target}/$1");
        let fake = cluster_with(
            NGINX,
            &annotation,
            &format!("functionNamespace: {namespace}"),
        );
        assert_eq!(
            fake.outcome("api").reason,
            reason,
            "{target} in {namespace}"
        );
    }
}

#[test]
fn a_rewrite_that_can_reach_several_functions_gets_a_warning() {
    for (controller, annotation) in [
        (
            NGINX,
            "nginx.ingress.kubernetes.io/rewrite-target: /function/$1",
        ),
        (
            NGINX,
            "nginx.ingress.kubernetes.io/rewrite-target: /function/fn$1",
        ),
        (
            NGINX,
            "nginx.ingress.kubernetes.io/configuration-snippet: rewrite ^/a/(.*) /function/api-$1 break;",
        ),
        (
            F5,
            "nginx.org/rewrites: serviceName=gateway rewrite=/function/fn",
        ),
        (HAPROXY, r"haproxy.org/path-rewrite: /a/?(.*) /function/\1"),
        (
            TRAEFIK_1,
            "traefik.ingress.kubernetes.io/rewrite-target: /function/fn",
        ),
    ] {
        let fake = cluster_with(controller, annotation, "");
        fake.assert_ready("api");
        let key = annotation.split(':').next().unwrap();
        assert_eq!(
            fake.warnings("api"),
            [format!(
                "{key} lets requests reach functions other than /function/fn"
            )]
        );
    }
}

#[test]
fn a_snippet_that_only_redirects_leaves_ours_in_place() {
    let snippet = "nginx.ingress.kubernetes.io/configuration-snippet: rewrite ^/a$ /a/ redirect; \
        rewrite ^/a/old https://c.d;";
    let mut fake = FakeCluster::new();
    fake.apply_annotated(
        "api",
        snippet,
        "{domain: a.b, function: fn, path: /a, routes: [{path: /b, function: b}]}",
    );
    fake.assert_ready("api");
    assert_eq!(
        [
            fake.request_nginx("a.b", "/a/x"),
            fake.request_nginx("a.b", "/b/x")
        ],
        ["/function/fn/x", "/function/b/x"]
    );
}

#[test]
fn ours_finishes_what_a_users_middleware_leaves_undone() {
    for (middleware, answers) in [
        (
            "stripPrefix: {prefixes: [/a]}",
            [
                "/function/fn/",
                "/function/fn/a/x",
                "/function/fn/system/functions",
            ],
        ),
        (
            "stripPrefix: {prefixes: [/b]}",
            [
                "/function/fn/",
                "/function/fn/a/x",
                "/function/fn/system/functions",
            ],
        ),
        (
            "replacePathRegex: {regex: '^/a/?(.*)', replacement: $1}",
            [
                "/function/fn/",
                "/function/fn/a/x",
                "/function/fn/system/functions",
            ],
        ),
        (
            "replacePathRegex: {regex: '^/a/(.*)', replacement: /function/fn/v2/$1}",
            [
                "/function/fn/",
                "/function/fn/v2/a/x",
                "/function/fn/v2/system/functions",
            ],
        ),
        (
            "addPrefix: {prefix: /v2}",
            [
                "/function/fn/v2/a",
                "/function/fn/v2/a/a/x",
                "/function/fn/v2/a/system/functions",
            ],
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.put(MIDDLEWARE, "mine", yaml(&format!("spec: {{{middleware}}}")));
        fake.apply_annotated(
            "api",
            &format!("{MIDDLEWARE_LIST}: openfaas-mine@kubernetescrd"),
            "{domain: a.b, function: fn, path: /a, ingressType: traefik}",
        );
        fake.assert_ready("api");
        assert_eq!(
            ["/a", "/a/a/x", "/a/system/functions"].map(|path| fake.request_traefik("a.b", path)),
            answers,
            "{middleware}"
        );
    }
}

#[test]
fn a_rewrite_that_is_added_by_hand_under_another_key_is_not_left_to_beat_ours_in_silence() {
    let mut fake = cluster_with(HAPROXY, "a: b", "");
    let key = "ingress.kubernetes.io/path-rewrite";
    fake.edit(Kind::Ingress, "api", |ingress| {
        ingress.meta.annotations.insert(key.into(), "/".into());
    });
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        &format!("someone has added the rewrite {key}"),
    );
}

#[test]
fn an_unsafe_rewrite_that_is_served_already_stays_and_the_status_says_what_it_does() {
    let mut fake = cluster_with(
        NGINX,
        "nginx.ingress.kubernetes.io/rewrite-target: /$1",
        "rewrite: false",
    );
    fake.apply_annotated(
        "api",
        "nginx.ingress.kubernetes.io/rewrite-target: /$1",
        "{domain: a.b, function: fn, path: /a, ingressType: edge}",
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "The Ingress has it already, so the gateway's own pages may be published now",
    );
}

/// Gives the annotation with which Traefik 1 rewrites the paths of the Ingress `api`.
fn request_modifier(fake: &FakeCluster) -> Value {
    annotations(&fake.ingress("api"))["traefik.ingress.kubernetes.io/request-modifier"].clone()
}

#[test]
fn while_traefik_1_may_still_run_its_successors_ingress_rewrites_on_both() {
    let mut fake = cluster_with(TRAEFIK_1, "a: b", "");
    let before = request_modifier(&fake);
    for minor in [20, 22] {
        let upgraded = FakeCluster::serving(ServedApis::assumed(minor));
        fake.cluster
            .set_capabilities(upgraded.cluster.capabilities().clone());
        fake.settle();
        assert_eq!(request_modifier(&fake), before);
        assert_eq!(fake.request_traefik("a.b", "/a/x"), "/function/fn/x");
    }
}
