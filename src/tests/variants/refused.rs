//! Methods and variants that are refused, or that get a warning.

use serde_json::{Value, json};

use super::helpers::{TRAEFIK, apply, on_gateway};
use crate::api::Kind;
use crate::model::Reason;
use crate::tests::fake_cluster::yaml;
use crate::tests::gateway_api::ENVOY;
use crate::tests::teams::{PARENT, accept_all};

#[test]
fn a_mistake_in_methods_or_variants_is_named() {
    for (fields, words) in [
        (
            "methods: ['GET, POST']",
            r#"spec.methods: "GET, POST" is not a method"#,
        ),
        (
            "variants: [{function: a}]",
            "spec.variants[0]: it matches no request",
        ),
        (
            "variants: [{function: a, weight: 5, methods: [GET]}]",
            "spec.variants[0].weight: it goes with neither",
        ),
        (
            "variants: [{function: a, weight: 101}]",
            "101 is not a percentage",
        ),
        (
            "variants: [{function: a, weight: -1}]",
            "-1 is not a percentage",
        ),
        (
            "variants: [{function: a, weight: 70}, {function: b, weight: 31}]",
            "variants[1].weight: earlier variants have 70",
        ),
        (
            "methods: [GET], variants: [{function: a, methods: [PUT]}]",
            "the route does not match PUT",
        ),
        (
            "variants: [{function: a, methods: [PUT]}, {function: b, methods: [put], headers: {a: b}}]",
            "move it up",
        ),
        (
            "variants: [{function: a, headers: {'X Beta': a}}]",
            "only letters, digits and dashes",
        ),
        (
            "variants: [{function: a, headers: {a: 'b`) || Host(`c'}}]",
            "with no quote, backtick",
        ),
        (
            "variants: [{function: a, headers: {a: ''}}]",
            "a has no value",
        ),
        (
            "variants: [{function: a, headers: {A: b, a: c}}]",
            "a is given twice",
        ),
        (
            "methods: [GET], variants: [{function: a, methods: [GET]}, {function: b, weight: 1}]",
            "variants[1]: other variants get all",
        ),
        (
            "variants: [{function: a/b, weight: 1}]",
            "spec.variants[0].function",
        ),
        (
            "routes: [{function: g, path: /g, variants: [{function: a, port: 1, weight: 1}]}]",
            "spec.routes[0].variants[0].port",
        ),
    ] {
        let mut fake = on_gateway(ENVOY);
        apply(&mut fake, "api", &format!("{fields}, {PARENT}"));
        fake.assert_outcome("api", Reason::InvalidSpec, words);
    }
}

/// Eight variants, in which those with more headers or a method come last.
fn variants_with_the_most_specific_last() -> String {
    let mut variants = Vec::new();
    for number in 0..8_usize {
        let mut headers = Vec::new();
        for header in 0..=number.min(2) {
            headers.push(format!("h{number}-{header}: a"));
        }
        let headers = headers.join(", ");
        let methods = if number == 7 { "PUT" } else { "" };
        variants.push(format!(
            "{{function: v{number}, headers: {{{headers}}}, methods: [{methods}]}}"
        ));
    }
    variants.join(", ")
}

#[test]
fn what_a_proxy_cannot_do_is_unsupported() {
    let header = "variants: [{function: v0, headers: {a: b}}]";
    let login = "policy: {forwardAuth: {url: 'http://a.openfaas.svc/', responseHeaders: [X-User]}}";
    let in_reverse = variants_with_the_most_specific_last();
    for (fields, words) in [
        ("methods: [GET]".into(), "an Ingress cannot match methods"),
        (header.into(), "only with bypassGateway"),
        (
            format!("{header}, bypassGateway: true, ingressType: traefik"),
            "cannot send some of a route's requests elsewhere",
        ),
        (
            "bypassGateway: true, variants: [{function: v0, methods: [PUT]}]".into(),
            "matches no method",
        ),
        (
            format!(
                "{header}, bypassGateway: true, routes: [{{path: /a, function: f, bypassGateway: true}}]"
            ),
            "every route to f",
        ),
        (
            format!("variants: [{{function: v0, weight: 5}}], {PARENT}"),
            "not known to rewrite each share",
        ),
        (
            format!("{header}, {login}, {PARENT}"),
            "would let callers forge",
        ),
        (
            format!("variants: [{in_reverse}], {PARENT}"),
            "put variants with methods or more headers first",
        ),
    ] {
        let mut fake = on_gateway(ENVOY);
        apply(&mut fake, "api", &fields);
        fake.assert_outcome("api", Reason::Unsupported, words);
    }
}

#[test]
fn a_share_is_unsupported_if_the_gateways_service_has_no_selector() {
    let mut fake = on_gateway(TRAEFIK);
    fake.put(
        Kind::Service,
        "gateway",
        yaml("spec: {ports: [{port: 8080}]}"),
    );
    apply(
        &mut fake,
        "api",
        &format!("variants: [{{function: v0, weight: 5}}], {PARENT}"),
    );
    fake.assert_outcome(
        "api",
        Reason::Unsupported,
        "Service openfaas/gateway has no selector to copy",
    );
}

/// The field `variants`, with a variant for each count that matches on so many headers.
fn with_headers(header_counts: &[usize]) -> String {
    let mut variants = Vec::new();
    for (number, &count) in header_counts.iter().enumerate() {
        let mut headers = json!({});
        for header in 0..count {
            headers[format!("h{number}-{header}")] = json!("a");
        }
        variants.push(json!({"function": format!("v{number}"), "headers": headers}));
    }
    format!("variants: {}", Value::Array(variants))
}

#[test]
fn past_a_limit_of_an_http_route_the_refusal_names_it() {
    let every_method = "bypassGateway: true, methods: [GET, HEAD, POST, PUT, DELETE, CONNECT, OPTIONS, TRACE, PATCH]";
    for (fields, words) in [
        (
            format!(
                "methods: [GET, POST, PUT, DELETE], {}",
                with_headers(&[1; 3])
            ),
            "17 rules, and the limit is 16",
        ),
        (
            format!("bypassGateway: true, {}", with_headers(&[2, 8])),
            "one match on 10 headers, and the limit is 9",
        ),
        (
            format!(
                "{every_method}, {}",
                with_headers(&[5, 5, 5, 5, 1, 1, 2, 2])
            ),
            "135 matches, and the limit is 112",
        ),
        (
            format!(
                "{every_method}, {}",
                with_headers(&[1, 2, 2, 2, 2, 2, 2, 2])
            ),
            "in one rule than the limit of 64",
        ),
        (
            format!("path: /{}, bypassGateway: true", "a".repeat(1024)),
            "1025 bytes in an HTTPRoute, and the limit is 1024",
        ),
        (
            format!("path: /{}", "a".repeat(1000)),
            "bytes in an HTTPRoute, and the limit is 1024",
        ),
    ] {
        let mut fake = on_gateway(TRAEFIK);
        apply(&mut fake, "api", &format!("{fields}, {PARENT}"));
        fake.assert_outcome("api", Reason::Unsupported, words);
    }
}

#[test]
fn more_than_eight_variants_are_invalid() {
    let mut fake = on_gateway(TRAEFIK);
    apply(
        &mut fake,
        "api",
        &format!("{}, {PARENT}", with_headers(&[1; 9])),
    );
    fake.assert_outcome(
        "api",
        Reason::InvalidSpec,
        "spec.variants: has 9 items, and the limit is 8; give fewer",
    );
}

#[test]
fn a_variant_of_an_async_route_is_asked_to_say_whether_it_is_async() {
    let warning = "spec.variants[0]: the route is async, and this variant is not; give it async: true or false";
    for (field, warnings) in [
        ("", &[warning][..]),
        ("async: true", &[]),
        ("async: false", &[]),
    ] {
        let mut fake = on_gateway(TRAEFIK);
        apply(
            &mut fake,
            "api",
            &format!("async: true, variants: [{{function: v0, weight: 5, {field}}}], {PARENT}"),
        );
        assert_eq!(fake.report("api").warning_texts(), warnings);
    }
}

#[test]
fn a_team_needs_a_grant_for_each_variant_and_cannot_match_above_another_teams_path() {
    let mut fake = on_gateway(ENVOY);
    let spec = |function| {
        format!(
            "{{domain: pay.test, function: f, variants: [{{function: {function}, methods: [PUT]}}], {PARENT}}}"
        )
    };
    fake.apply("pay/api", &spec("g.secret"));
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "spec.variants: the namespace pay may not publish the functions in secret",
    );
    fake.apply("pay/api", &spec("g"));
    accept_all(&mut fake);
    fake.assert_ready("pay/api");

    // Another team is granted a path below the route.
    fake.grant("other", "namespaces: [other], domains: [pay.test/theirs]");
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "could take requests from pay.test/theirs",
    );
    assert_eq!(fake.all(Kind::HttpRoute), [] as [Value; 0]);
}
