//! A policy on each proxy: it is applied, or refused by name. The golden files have what is written.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, yaml};
use super::gateway_api::{ENVOY, answer, answer_policies, spec, with_gateway};
use crate::api::Kind;
use crate::api::json::{items, text};
use crate::model::Reason;
use crate::policy::PolicyField;
use crate::proxy::envoy_gateway::kinds::{SECURITY_POLICY, TRAFFIC_POLICY};
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::proxy::{self, profiles};
use crate::served::Profile;

const TRAEFIK_GATEWAY: &str = "traefik.io/gateway-controller";
/// The annotation that lists an Ingress's Middlewares on Traefik.
const LIST: &str = "traefik.ingress.kubernetes.io/router.middlewares";

/// Returns a valid setting of a field, as it is typed in a policy.
fn sample(field: PolicyField) -> &'static str {
    match field {
        PolicyField::AllowFrom => "allowFrom: [10.0.0.0/8]",
        PolicyField::RateLimit => "rateLimit: {perSecond: 5}",
        PolicyField::Cors => "cors: {origins: ['*']}",
        PolicyField::BasicAuth => "basicAuth: {secretName: users}",
        PolicyField::ForwardAuth => "forwardAuth: {url: 'http://auth.openfaas.svc/check'}",
        PolicyField::MaxBodySize => "maxBodySize: 1Mi",
    }
}

/// Returns a cluster where a FunctionIngress has these fields, and the proxy has accepted whatever was written.
fn applied_on(proxy: &Profile, fields: &str) -> FakeCluster {
    let (mut fake, how) = match (proxy.kind, proxy.controllers.first()) {
        (Kind::HttpRoute, Some(controller)) => (
            with_gateway(controller, "{}"),
            "parentRefs: [{name: edge, namespace: infra}]",
        ),
        (_, Some(controller)) => (
            FakeCluster::with_controller(controller),
            "ingressType: nginx",
        ),
        (_, None) => (FakeCluster::without_middlewares(20), "ingressType: traefik"),
    };
    fake.apply(
        "api",
        &format!("{{domain: a.b, function: f, path: /a, {how}, {fields}}}"),
    );
    answer_policies(&mut fake, "True");
    answer(&mut fake, "True");
    fake
}

/// Returns the spec and the annotations of every object that the operator has written.
fn written(fake: &FakeCluster) -> Vec<Value> {
    let mut written = Vec::new();
    for &kind in proxy::kinds().iter() {
        if kind.is_owned() {
            for object in fake.all(kind) {
                written.push(json!([object["spec"], annotations(&object)]));
            }
        }
    }
    written
}

#[test]
fn each_field_changes_what_is_written_or_is_refused_by_name() {
    for proxy in profiles().known {
        let without = written(&applied_on(proxy, ""));
        for field in PolicyField::ALL {
            let fake = applied_on(proxy, &format!("policy: {{{}}}", sample(field)));
            if proxy.features.policy.contains(&field) {
                fake.assert_ready("api");
                assert!(
                    !written(&fake).is_empty() && written(&fake) != without,
                    "{field} on {}",
                    proxy.title
                );
            } else {
                let refusal = format!("{field} cannot be applied to one route on {}", proxy.title);
                fake.assert_outcome("api", Reason::Unsupported, &refusal);
                assert_eq!(written(&fake), [] as [Value; 0]);
            }
        }
    }
}

#[test]
fn redirect_from_is_written_or_is_unsupported() {
    for proxy in profiles().known {
        let fake = applied_on(proxy, "redirectFrom: [c.d]");
        let can_redirect = proxy.features.redirect_from || proxy.kind == Kind::HttpRoute;
        let expected = if can_redirect {
            Reason::Reconciled
        } else {
            Reason::Unsupported
        };
        assert_eq!(
            (
                fake.outcome("api").reason,
                json!(written(&fake)).to_string().contains("c.d")
            ),
            (expected, can_redirect),
            "{}",
            proxy.title
        );
    }
}

/// Returns an Ingress's rewrite, allowed ranges and body size on ingress-nginx, with spaces between them.
fn nginx_settings(ingress: &Value) -> String {
    let annotations = annotations(ingress);
    let mut settings = Vec::new();
    for name in [
        "rewrite-target",
        "whitelist-source-range",
        "proxy-body-size",
    ] {
        settings.push(text(&annotations[format!("nginx.ingress.kubernetes.io/{name}")]).to_owned());
    }
    settings.join(" ")
}

#[test]
fn a_routes_own_field_replaces_the_top_level_one_and_the_rest_are_inherited() {
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        "{domain: a.b, policy: {allowFrom: [10.0.0.0/8], maxBodySize: 1k}, routes: [
            {path: /a, function: a},
            {path: /b, function: b, policy: {allowFrom: [10.1.0.0/16]}},
            {path: /c, function: c, inheritPolicy: false, policy: {maxBodySize: 2k}},
            {path: /d, function: d, inheritPolicy: false}]}",
    );

    let mut all: Vec<_> = fake.all(Kind::Ingress).iter().map(nginx_settings).collect();
    all.sort();
    assert_eq!(
        all,
        [
            "/function/a/$1 10.0.0.0/8 1000",
            "/function/b/$1 10.1.0.0/16 1000",
            "/function/c/$1  2000",
            "/function/d/$1  "
        ]
    );
}

#[test]
fn routes_with_the_same_policy_share_its_objects() {
    let routes = "routes: [{path: /b, function: b}, {path: /c, function: c}, {path: /d, function: d, inheritPolicy: false}]";
    let fields =
        format!("policy: {{allowFrom: [10.0.0.0/8], rateLimit: {{perSecond: 5}}}}, {routes}");

    // Traefik has one Middleware for each field.
    let mut fake = with_gateway(TRAEFIK_GATEWAY, "{}");
    fake.apply("api", &spec(&format!("ingressType: traefik, {fields}")));
    let is_policy = |object: &&Value| {
        object["spec"]["ipAllowList"].is_object() || object["spec"]["rateLimit"].is_object()
    };
    assert_eq!(fake.all(MIDDLEWARE).iter().filter(is_policy).count(), 2);

    // Envoy Gateway has one policy of each kind, and a second HTTPRoute for the route that has no policy.
    let mut fake = with_gateway(ENVOY, "{}");
    fake.apply("api", &spec(&fields));
    assert_eq!(
        [Kind::HttpRoute, SECURITY_POLICY, TRAFFIC_POLICY].map(|kind| fake.all(kind).len()),
        [2, 1, 1]
    );
}

/// Returns the type of each Middleware that the Ingress lists, in order.
fn middleware_types(fake: &FakeCluster) -> Vec<String> {
    let annotations = annotations(&fake.ingress("api"));
    let mut types = Vec::new();
    for reference in text(&annotations[LIST]).split(',') {
        let name = reference
            .trim_start_matches("openfaas-")
            .trim_end_matches("@kubernetescrd");
        let middleware = fake.get(MIDDLEWARE, name);
        let spec = middleware["spec"].as_object().unwrap();
        types.push(spec.keys().next().unwrap().clone());
    }
    types
}

#[test]
fn traefik_redirects_then_applies_the_fields_in_order_then_rewrites() {
    let mut fake = FakeCluster::new();
    fake.put(MIDDLEWARE, "zip", yaml("spec: {compress: {}}"));
    let all = PolicyField::ALL
        .into_iter()
        .rev()
        .filter(|field| *field != PolicyField::ForwardAuth)
        .map(sample);
    let fields = format!(
        "tls: {{enabled: true, redirect: true}}, policy: {{{}}}",
        Vec::from_iter(all).join(", ")
    );
    fake.apply_annotated(
        "api",
        &format!("{LIST}: openfaas-zip@kubernetescrd"),
        &format!("{{domain: a.b, function: f, ingressType: traefik, {fields}}}"),
    );
    assert_eq!(
        middleware_types(&fake),
        [
            "compress",
            "redirectScheme",
            "ipAllowList",
            "rateLimit",
            "headers",
            "basicAuth",
            "buffering",
            "addPrefix"
        ]
    );
}

#[test]
fn a_field_that_the_proxys_own_annotation_sets_too_is_invalid() {
    for (class, annotation, field) in [
        (
            "nginx",
            "nginx.ingress.kubernetes.io/whitelist-source-range: 10.0.0.0/8",
            PolicyField::AllowFrom,
        ),
        (
            "nginx",
            "nginx.ingress.kubernetes.io/limit-rpm: '5'",
            PolicyField::RateLimit,
        ),
        (
            "nginx",
            "nginx.ingress.kubernetes.io/cors-allow-origin: '*'",
            PolicyField::Cors,
        ),
        (
            "nginx",
            "nginx.ingress.kubernetes.io/auth-secret: other",
            PolicyField::BasicAuth,
        ),
        (
            "nginx",
            "nginx.ingress.kubernetes.io/satisfy: any",
            PolicyField::ForwardAuth,
        ),
        (
            "nginx",
            "nginx.ingress.kubernetes.io/proxy-body-size: 1m",
            PolicyField::MaxBodySize,
        ),
        (
            "traefik",
            &format!("{LIST}: openfaas-chain@kubernetescrd"),
            PolicyField::Cors,
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.insert(
            MIDDLEWARE,
            "cors",
            yaml("spec: {headers: {accessControlAllowOriginList: ['*']}}"),
        );
        fake.insert(
            MIDDLEWARE,
            "chain",
            yaml("spec: {chain: {middlewares: [{name: cors}]}}"),
        );
        let spec_with = |field| {
            format!(
                "{{domain: a.b, function: f, ingressType: {class}, policy: {{{}}}}}",
                sample(field)
            )
        };
        fake.apply_annotated("api", annotation, &spec_with(field));
        fake.assert_outcome("api", Reason::InvalidSpec, &format!("{field} and "));
        assert_eq!(fake.ingress("api"), Value::Null);

        // The same annotation is fine beside another field.
        let other_field = if field == PolicyField::RateLimit {
            PolicyField::Cors
        } else {
            PolicyField::RateLimit
        };
        fake.apply_annotated("api", annotation, &spec_with(other_field));
        fake.assert_ready("api");
    }
}

#[test]
fn a_guard_in_every_routes_policy_stands_in_for_another_proxys() {
    let login = "nginx.ingress.kubernetes.io/auth-type: basic";
    for (fields, reason) in [
        (
            "policy: {basicAuth: {secretName: users}}",
            Reason::Reconciled,
        ),
        ("policy: {rateLimit: {perSecond: 1}}", Reason::Unsupported),
        ("policy: {allowFrom: [0.0.0.0/0]}", Reason::Unsupported),
        (
            "policy: {allowFrom: [10.0.0.0/8]}, routes: [{path: /b, function: b, inheritPolicy: false}]",
            Reason::Unsupported,
        ),
    ] {
        let mut fake = FakeCluster::new();
        fake.apply_annotated(
            "api",
            login,
            &format!("{{domain: a.b, function: f, ingressType: traefik, {fields}}}"),
        );
        fake.assert_outcome(
            "api",
            reason,
            if reason == Reason::Reconciled {
                ""
            } else {
                "set spec.policy.basicAuth"
            },
        );
    }
}

#[test]
fn what_a_proxy_can_only_come_close_to_is_said() {
    let nginx = profiles().named("nginx").unwrap();
    let envoy = profiles().named("envoy-gateway").unwrap();
    for (proxy, policy, warning) in [
        (nginx, "rateLimit: {perSecond: 10, burst: 50}", None),
        (
            nginx,
            "rateLimit: {perSecond: 10, burst: 15}",
            Some("has a burst of 20, and not 15"),
        ),
        (envoy, "rateLimit: {perMinute: 10}", None),
        (
            envoy,
            "rateLimit: {perSecond: 10, burst: 50}",
            Some("has a burst of 10, and not 50"),
        ),
        (
            envoy,
            sample(PolicyField::BasicAuth),
            Some("from the key .htpasswd of Secret users"),
        ),
        (envoy, sample(PolicyField::ForwardAuth), Some("only on 200")),
    ] {
        let fake = applied_on(proxy, &format!("policy: {{{policy}}}"));
        let said = fake.warnings("api").concat();
        assert!(
            warning.map_or(said.is_empty(), |words| said.contains(words)),
            "{policy}: {said}"
        );
    }
}

#[test]
fn a_setting_that_a_proxy_cannot_come_close_to_is_unsupported() {
    let nginx = profiles().named("nginx").unwrap();
    let envoy = profiles().named("envoy-gateway").unwrap();
    for (proxy, policy, words) in [
        (nginx, "forwardAuth: {url: 'http://a/b%20c'}", "refuses '%'"),
        (
            envoy,
            "forwardAuth: {url: 'https://auth.example.com'}",
            "asks only a Service",
        ),
        (
            envoy,
            "forwardAuth: {url: 'http://login.corp.svc.example.com'}",
            "asks only a Service",
        ),
        (envoy, "maxBodySize: 4Gi", "only below 4Gi"),
    ] {
        applied_on(proxy, &format!("policy: {{{policy}}}")).assert_outcome(
            "api",
            Reason::Unsupported,
            words,
        );
    }
}

#[test]
fn hosts_that_redirect_are_claimed_and_certified_like_aliases() {
    let tls = "tls: {enabled: true, issuerRef: {name: ca}}";
    let mut fake = FakeCluster::new();
    fake.apply(
        "api",
        &format!("{{domain: a.b, function: f, path: /v1, redirectFrom: [c.d], {tls}}}"),
    );
    assert_eq!(
        fake.ingress("api")["spec"]["tls"][0]["hosts"],
        json!(["a.b", "c.d"])
    );
    assert_eq!(
        [
            fake.request_nginx("c.d", "/x"),
            fake.request_nginx("a.b", "/x")
        ],
        ["[Redirected]", "[Nowhere]"]
    );

    // No other FunctionIngress can serve the host, or redirect it.
    fake.apply("other", "{domain: c.d, function: g}");
    fake.assert_outcome(
        "other",
        Reason::RouteConflict,
        "openfaas/api already has c.d/",
    );
    fake.apply("third", "{domain: e.f, function: g, redirectFrom: [c.d]}");
    fake.assert_outcome(
        "third",
        Reason::RouteConflict,
        "spec.redirectFrom: FunctionIngress openfaas/api already has c.d/",
    );
    assert_eq!(fake.request_nginx("e.f", "/x"), "/function/g/x");
}

/// Returns an HTTPRoute's hosts, and the names of the listeners that it attaches to.
fn hosts_and_listeners(route: &Value) -> Value {
    let parents = items(&route["spec"]["parentRefs"]);
    let listeners = Vec::from_iter(parents.iter().map(|parent| &parent["sectionName"]));
    json!([route["spec"]["hostnames"], listeners])
}

#[test]
fn on_a_gateway_a_host_that_redirects_gets_its_own_listener_and_is_certified() {
    let listener =
        |name, host| format!("{{name: {name}, protocol: HTTPS, port: 443, hostname: {host}}}");
    let mut fake = with_gateway(
        ENVOY,
        &format!(
            "listeners: [{}, {}]",
            listener("main", "a.b"),
            listener("old", "c.d")
        ),
    );
    fake.apply(
        "api",
        &spec("redirectFrom: [c.d], tls: {enabled: true, redirect: true, issuerRef: {name: ca}}"),
    );

    assert_eq!(
        json!(Vec::from_iter(
            fake.all(Kind::HttpRoute).iter().map(hosts_and_listeners)
        )),
        yaml("[[[a.b], [main]], [[c.d], [old]]]")
    );
    assert_eq!(
        fake.all(Kind::Certificate)[0]["spec"]["dnsNames"],
        json!(["a.b", "c.d"])
    );
}
