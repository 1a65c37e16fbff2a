//! Input as people type it.

use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, annotations, paths, yaml};
use crate::api::Kind;
use crate::model::Reason;

/// Returns the Ingresses that are written for a spec, which has to become ready.
fn rendered(spec: &str) -> Vec<Value> {
    let mut fake = FakeCluster::new();
    fake.apply("a", spec);
    fake.assert_ready("a");
    // The record notes whether a newer field was typed, and not only what it means.
    serde_json::from_str(
        &json!(fake.all(Kind::Ingress))
            .to_string()
            .replace(r#",\"newerFields\":true"#, ""),
    )
    .unwrap()
}

#[test]
fn untidy_input_gives_the_same_objects_as_clean_input() {
    for (untidy, clean) in [
        (
            "domain: ' API.Example.COM. ', function: ' f '",
            "domain: api.example.com, function: f",
        ),
        (
            "domain: Bücher.example, function: f",
            "domain: xn--bcher-kva.example, function: f",
        ),
        (
            "domain: '*.Bücher.example', function: f",
            "domain: '*.xn--bcher-kva.example', function: f",
        ),
        (
            "domain: a.b, aliases: [C.d., c.d, A.B], function: f",
            "domain: a.b, aliases: [c.d], function: f",
        ),
        (
            "domain: a.b, function: f, ingressType: NGINX",
            "domain: a.b, function: f",
        ),
        (
            "domain: a.b, function: f, path: '', ingressType: '', functionNamespace: ''",
            "domain: a.b, function: f",
        ),
        (
            "domain: a.b, function: f, path: '/(.*)'",
            "domain: a.b, function: f, path: /",
        ),
        (
            "domain: a.b, function: f, path: ' v1/users/ '",
            "domain: a.b, function: f, path: /v1/users",
        ),
        (
            "domain: a.b, function: f, path: /a, pathType: exact",
            "domain: a.b, function: f, path: /a, pathType: Exact",
        ),
        (
            "domain: a.b, function: f, path: '^/a/(.*)'",
            "domain: a.b, function: f, path: '/a/(.*)'",
        ),
        (
            "domain: a.b, function: f, path: '/a(/|$)(.*)'",
            "domain: a.b, function: f, path: /a",
        ),
        (
            "domain: a.b, function: f, ingressType: traefik, path: '/a(/|$)(.*)', bypassGateway: true",
            "domain: a.b, function: f, ingressType: traefik, path: /a, pathType: Prefix, bypassGateway: true",
        ),
        (
            "domain: a.b, function: f, ingressType: traefik, path: '/a/(*.)'",
            "domain: a.b, function: f, ingressType: traefik, path: /a",
        ),
        (
            "domain: a.b, function: f.other",
            "domain: a.b, function: f, functionNamespace: other",
        ),
        (
            "domain: a.b, function: f, timeout: 1m 29.5S",
            "domain: a.b, function: f, timeout: 90s",
        ),
        (
            "domain: a.b, function: f, bypassGateway: true, port: '8080'",
            "domain: a.b, function: f, bypassGateway: true",
        ),
        (
            "domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: ' acme', kind: clusterissuer}}",
            "domain: a.b, function: f, tls: {enabled: true, issuerRef: {name: acme, kind: ClusterIssuer}}",
        ),
    ] {
        assert_eq!(
            rendered(&format!("{{{untidy}}}")),
            rendered(&format!("{{{clean}}}")),
            "{untidy}"
        );
    }
}

#[test]
fn a_wrong_spec_names_its_field_and_cause_and_writes_nothing() {
    let aliases = Vec::from_iter((0..16).map(|n| format!("h{n}.b")));
    let aliases = format!("aliases: [{}]", aliases.join(","));
    let routes = Vec::from_iter((0..101).map(|n| format!("{{path: /{n}, function: f}}")));
    let routes = format!("routes: [{}]", routes.join(","));
    for (fields, words) in [
        (
            "domain: 'https://a.b'",
            "spec.domain: \"https://a.b\" is a URL",
        ),
        ("domain: 'a.b:443'", "has a port"),
        ("domain: 'a.b,c.d'", "put the others in aliases"),
        ("domain: 10.0.0.1", "is an IP address"),
        ("domain: '::1'", "is an IP address"),
        ("domain: 'a.*.b'", "misplaced *"),
        ("domain: 'a_b.c'", "is not a host name"),
        ("domain: .", "is not a host name"),
        (
            "domain: 7",
            "spec.domain: it is a whole number; write it as text",
        ),
        ("aliases: ['']", "spec.aliases[0]"),
        ("function: a/../b", "spec.function"),
        ("function: ..", "spec.function"),
        ("function: 'f$1'", "spec.function"),
        ("function: ''", "spec.function: is required"),
        ("functionNamespace: 'a/b'", "spec.functionNamespace"),
        ("path: '/a/(*.)'", "write (.*)"),
        ("path: '/a/(.*'", "not a valid regex"),
        ("path: '/a\";return 200;'", "spec.path"),
        (
            "path: '/users/{id}/posts'",
            "has a path parameter; mount /users,",
        ),
        ("path: '/a b'", "spec.path"),
        ("path: '/api/**'", "a plain prefix already matches"),
        ("path: '/(?=a)('", "not a valid regex"),
        ("path: '/search?q=1'", "has a query"),
        ("path: /a/../b", ".. segment"),
        ("path: '/a/(.*)', pathType: Exact", "is a regex"),
        ("pathType: Regex", "spec.pathType"),
        ("port: 80", "only with bypassGateway"),
        ("bypassGateway: true, port: 70000", "spec.port"),
        ("bypassGateway: true, async: true", "spec.async"),
        (
            "bypassGateway: true, functionNamespace: other",
            "create this FunctionIngress in other",
        ),
        (
            "routes: [{path: '/(.*)', function: g}]",
            "spec.routes[0].path: / is already mounted by spec",
        ),
        ("timeout: '30'", "write it as 90s"),
        ("timeout: 0s", "spec.timeout"),
        (
            "tls: {enabled: true, secretName: 'a b'}",
            "spec.tls.secretName",
        ),
        (
            "tls: {enabled: true, secretName: '', issuerRef: {name: a}}",
            "an issuer needs a secret",
        ),
        (
            "tls: {enabled: true, issuerRef: {name: a, kind: ClusterIsuer}}",
            "spec.tls.issuerRef.kind",
        ),
        ("parentRefs: [{name: a/b}]", "spec.parentRefs[0].name"),
        (&aliases, "has 16 items, and the limit is 15"),
        (&routes, "has 101 items, and the limit is 100"),
    ] {
        let mut spec = json!({"domain": "a.b", "function": "f"});
        spec.as_object_mut()
            .unwrap()
            .extend(yaml(&format!("{{{fields}}}")).as_object().unwrap().clone());
        let mut fake = FakeCluster::new();
        fake.put(Kind::FunctionIngress, "a", json!({"spec": spec}));
        fake.assert_outcome("a", Reason::InvalidSpec, words);
        assert!(fake.all(Kind::Ingress).is_empty(), "{fields}");
    }
}

/// Makes text from up to five pieces that have a meaning in a host, a path or a regex, or are not ASCII.
fn junk(rng: &mut fastrand::Rng) -> String {
    let pieces = [
        "/", ".", "*", "(.*)", "(", ")", "é", "𝔞", "a", "-", "$", "\\", " ", "\n", ":", "%", "1",
        "{", "[",
    ];
    let mut junk = String::new();
    for _ in 0..rng.usize(0..6) {
        junk += pieces[rng.usize(..pieces.len())];
    }
    junk
}

#[test]
fn no_text_in_any_field_makes_the_operator_panic() {
    let mut rng = fastrand::Rng::with_seed(7);

    let mut ready = 0;
    for round in 0..3000 {
        let class = ["nginx", "traefik", "skipper"][round % 3];
        let mut spec = json!({"domain": "a.b", "function": "f", "ingressType": class, "path": junk(&mut rng), "bypassGateway": round % 2 == 0});
        let field = ["domain", "function", "timeout", "pathType", "ignored"][round % 5];
        spec[field] = json!(junk(&mut rng));
        let mut fake = FakeCluster::new();
        fake.put(Kind::FunctionIngress, "a", json!({"spec": spec}));
        let is_ready = fake.outcome("a").reason == Reason::Reconciled;
        assert_eq!(
            fake.all(Kind::Ingress).len(),
            usize::from(is_ready),
            "{spec}"
        );
        if is_ready {
            ready += 1;
        }
    }
    assert!(ready > 100, "only {ready} specs got past validation");
}

/// Finds the Ingress whose first path starts with `start`.
fn ingress_for<'a>(ingresses: &'a [Value], start: &str) -> &'a Value {
    ingresses
        .iter()
        .find(|ingress| paths(ingress)[0].starts_with(start))
        .unwrap()
}

#[test]
fn routes_inherit_the_namespace_and_choose_their_own_way_in() {
    let ingresses = rendered(
        "{domain: a.b, functionNamespace: fn, routes: [{path: /a, function: a}, {path: /b, function: b, functionNamespace: x, async: true},
          {path: /websocket, function: c, bypassGateway: true, port: http}]}",
    );

    let target = |path| {
        annotations(ingress_for(&ingresses, path))["nginx.ingress.kubernetes.io/rewrite-target"]
            .clone()
    };
    assert_eq!(
        [target("/a"), target("/b"), target("/w")],
        [
            json!("/function/a.fn/$1"),
            json!("/async-function/b.x/$1"),
            json!(null)
        ]
    );
    assert_eq!(
        ingress_for(&ingresses, "/w")["spec"]["rules"][0]["http"]["paths"][0]["backend"],
        yaml("service: {name: c, port: {name: http}}")
    );
}

#[test]
fn the_largest_spec_is_written() {
    let aliases: Vec<_> = (0..15).map(|n| format!("h{n}.b")).collect();
    let routes: Vec<_> = (0..100)
        .map(|n| json!({"path": format!("/{n}"), "function": "f"}))
        .collect();
    let ingresses = rendered(
        &json!({"domain": "a.b", "function": "f", "aliases": aliases, "routes": routes})
            .to_string(),
    );
    assert_eq!(ingresses.len(), 101);
    assert!(
        ingresses
            .iter()
            .all(|ingress| ingress["spec"]["rules"].as_array().unwrap().len() == 16)
    );
}

#[test]
fn a_prefix_in_nginxs_spelling_stays_as_typed_for_a_rewrite_that_uses_its_groups() {
    let mut fake = FakeCluster::new();
    let rewrite = "nginx.ingress.kubernetes.io/rewrite-target: /function/f/$2";
    fake.apply_annotated(
        "a",
        rewrite,
        "{domain: a.b, function: f, path: '/api(/|$)(.*)'}",
    );
    assert_eq!(
        (fake.request_nginx("a.b", "/api/1"), fake.warnings("a")),
        ("/function/f/1".into(), vec![])
    );
}
