//! Methods and variants: what is refused, and that the first variant that matches wins on every Gateway.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, yaml};
use super::gateway_api::ENVOY;
use super::simulator::models::{self, Answer, Model, Request, is_under};
use super::teams::{PARENT, accept_all, platform};
use crate::api::json::{items, text, to_json};
use crate::api::{Kind, Object};
use crate::model::Reason;
use crate::proxy;
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::proxy::traefik::middleware::MIDDLEWARE;

const TRAEFIK: &str = "traefik.io/gateway-controller";

/// The gateway's Service selects pods, and the functions `f` and `v0` to `v7` have Services beside it.
fn on_gateway(controller: &str) -> FakeCluster {
    let mut fake = platform(controller);
    let gateway =
        "spec: {selector: {app: gateway}, ports: [{name: http, port: 8080, targetPort: web}]}";
    fake.put(Kind::Service, "gateway", yaml(gateway));
    (0..8)
        .map(|n| format!("v{n}"))
        .chain(["f".into()])
        .for_each(|name| fake.function(&name, "{}"));
    fake
}

fn apply(fake: &mut FakeCluster, name: &str, fields: &str) {
    fake.apply(name, &format!("{{domain: a.test, function: f, {fields}}}"));
    accept_all(fake);
}

#[test]
fn a_mistake_is_named() {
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

#[test]
fn what_a_proxy_cannot_do_is_unsupported() {
    let header = "variants: [{function: v0, headers: {a: b}}]";
    let login = "policy: {forwardAuth: {url: 'http://a.openfaas.svc/', responseHeaders: [X-User]}}";
    let in_reverse = Vec::from_iter((0..8).map(|n| {
        let headers = Vec::from_iter((0..=n.min(2)).map(|at| format!("h{n}-{at}: a"))).join(", ");
        format!(
            "{{function: v{n}, headers: {{{headers}}}, methods: [{}]}}",
            if n == 7 { "PUT" } else { "" }
        )
    }));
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
            format!("variants: [{}], {PARENT}", in_reverse.join(", ")),
            "put variants with methods or more headers first",
        ),
    ] {
        let mut fake = on_gateway(ENVOY);
        apply(&mut fake, "api", &fields);
        fake.assert_outcome("api", Reason::Unsupported, words);
    }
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

#[test]
fn past_a_limit_of_an_http_route_the_refusal_names_it() {
    let variants = |sizes: &[usize]| {
        let each = sizes.iter().enumerate().map(|(n, size)| {
            json!({"function": format!("v{n}"), "headers": Value::from_iter((0..*size).map(|at| (format!("h{n}-{at}"), "a")))})
        });
        format!("variants: {}", Value::from_iter(each))
    };
    let every_method = "bypassGateway: true, methods: [GET, HEAD, POST, PUT, DELETE, CONNECT, OPTIONS, TRACE, PATCH]";
    for (fields, words) in [
        (
            format!("methods: [GET, POST, PUT, DELETE], {}", variants(&[1; 3])),
            "17 rules, and the limit is 16",
        ),
        (
            format!("bypassGateway: true, {}", variants(&[2, 8])),
            "one match on 10 headers, and the limit is 9",
        ),
        (
            format!("{every_method}, {}", variants(&[5, 5, 5, 5, 1, 1, 2, 2])),
            "135 matches, and the limit is 112",
        ),
        (
            format!("{every_method}, {}", variants(&[1, 2, 2, 2, 2, 2, 2, 2])),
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
    let mut fake = on_gateway(TRAEFIK);
    apply(
        &mut fake,
        "api",
        &format!("{}, {PARENT}", variants(&[1; 9])),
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
    for (own, warnings) in [
        ("", &[warning][..]),
        ("async: true", &[]),
        ("async: false", &[]),
    ] {
        let mut fake = on_gateway(TRAEFIK);
        apply(
            &mut fake,
            "api",
            &format!("async: true, variants: [{{function: v0, weight: 5, {own}}}], {PARENT}"),
        );
        assert_eq!(fake.report("api").warning_texts(), warnings);
    }
}

#[test]
fn a_team_needs_a_grant_for_each_variant_and_cannot_match_above_another_teams_path() {
    let mut fake = on_gateway(ENVOY);
    let with = |function| {
        format!(
            "{{domain: pay.test, function: f, variants: [{{function: {function}, methods: [PUT]}}], {PARENT}}}"
        )
    };
    fake.apply("pay/api", &with("g.secret"));
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "spec.variants: the namespace pay may not publish the functions in secret",
    );
    fake.apply("pay/api", &with("g"));
    accept_all(&mut fake);
    fake.assert_ready("pay/api");
    fake.grant("other", "namespaces: [other], domains: [pay.test/theirs]");
    fake.assert_outcome(
        "pay/api",
        Reason::NotAllowed,
        "could take requests from pay.test/theirs",
    );
    assert_eq!(fake.all(Kind::HttpRoute), [] as [Value; 0]);
}

#[test]
fn a_share_has_a_service_for_as_long_as_it_is_in_the_spec_and_a_weight_changes_one_object() {
    let mut fake = on_gateway(TRAEFIK);
    let mut with = |variants: &str| {
        apply(
            &mut fake,
            "api",
            &format!("variants: [{variants}], {PARENT}"),
        );
        fake.assert_ready("api");
        let ours = |kind| {
            Vec::from_iter(
                fake.all(kind)
                    .into_iter()
                    .filter(|it| text(&it["metadata"]["name"]).contains("api")),
            )
        };
        [Kind::Service, MIDDLEWARE, Kind::HttpRoute].map(ours)
    };
    let ([services, middlewares, before], after) = (
        with("{function: v0, weight: 0}"),
        with("{function: v0, weight: 100}"),
    );
    assert_eq!(
        services[0]["spec"],
        yaml(
            "{type: ClusterIP, selector: {app: gateway}, ports: [{name: http, port: 8080, targetPort: web}]}"
        )
    );
    assert!(after[..2] == [services, middlewares] && after[2] != before);
    assert_eq!(with("").map(|all| all.len()), [0, 0, 1]);
}

const PATHS: [&str; 5] = [
    "/",
    "/a",
    "/a/b",
    "/a/b/cdefg",
    "/a/b/a-long-path-that-outranks-a-method",
];
const HEADERS: [&str; 3] = ["x", "y", "z"];

fn random_route(rng: &mut Rng, path: &str, can_share: bool) -> Value {
    let methods =
        |rng: &mut Rng| Vec::from_iter(["GET", "POST"].into_iter().filter(|_| rng.u8(..4) == 0));
    let is_bypass = rng.u8(..4) == 0 && path != "/";
    let variants = (0..rng.usize(..4)).map(|n| {
        let headers = Vec::from_iter(HEADERS.into_iter().filter(|_| rng.u8(..5) < 2));
        let headers = serde_json::Map::from_iter(
            headers
                .into_iter()
                .map(|name| (name.into(), json!(rng.u8(1..3).to_string()))),
        );
        match rng.u8(..4) == 0 && (is_bypass || can_share) {
            true => json!({"function": format!("v{n}"), "weight": rng.choice([0, 10, 30])}),
            false => {
                json!({"function": format!("v{n}"), "headers": headers, "methods": methods(rng)})
            }
        }
    });
    let variants = Vec::from_iter(variants);
    json!({"path": path, "function": "f", "bypassGateway": is_bypass, "methods": methods(rng), "variants": variants})
}

/// What the specs alone say that a request may get: the Service, and the path that arrives.
fn expected(routes: &[Value], request: &Request) -> BTreeSet<(String, String)> {
    let has_method = |it: &Value| {
        items(&it["methods"]).is_empty() || items(&it["methods"]).contains(&json!(request.method))
    };
    let matching = routes
        .iter()
        .filter(|route| is_under(&request.path, text(&route["path"])) && has_method(route));
    let Some(route) = matching.max_by_key(|route| text(&route["path"]).len()) else {
        return BTreeSet::new();
    };
    let has_header = |(name, value): (&String, &Value)| {
        request
            .headers
            .contains(&(name.clone(), text(value).into()))
    };
    let matches = |it: &&Value| {
        it["headers"]
            .as_object()
            .is_some_and(|all| all.iter().all(has_header))
            && has_method(it)
    };
    let shares = items(&route["variants"])
        .iter()
        .filter(|it| it["weight"].as_i64() > Some(0));
    let chosen = items(&route["variants"])
        .iter()
        .find(matches)
        .map_or_else(|| shares.chain([route]).collect(), |it| vec![it]);
    let rest = &request.path[text(&route["path"]).trim_end_matches('/').len()..];
    let end = |it: &Value| match route["bypassGateway"] == true {
        true => (text(&it["function"]).into(), request.path.clone()),
        false => (
            "gateway".into(),
            format!("/function/{}{rest}", text(&it["function"])),
        ),
    };
    chosen.into_iter().map(end).collect()
}

/// Gives how many edits were served.
fn run(model: &Model, seed: u64) -> usize {
    let (mut rng, mut fake) = (Rng::with_seed(seed), on_gateway(model.controller));
    let has_policy = [ENVOY, TRAEFIK].contains(&model.controller);
    let (mut specs, mut served) = ([Value::Null, Value::Null], 0);
    let mut paths = PATHS;
    rng.shuffle(&mut paths);
    for _ in 0..12 {
        let which = rng.usize(..2);
        let routes = paths[2 * which..][..rng.usize(1..3)]
            .iter()
            .map(|path| random_route(&mut rng, path, model.controller == TRAEFIK));
        let policy = has_policy.then(|| json!({"allowFrom": ["10.0.0.0/8"]}));
        let spec = json!({"domain": "a.test", "routes": Vec::from_iter(routes), "policy": policy, "parentRefs": [{"name": "edge", "namespace": "infra"}]});
        specs[which] = to_json(spec);
        fake.put(
            Kind::FunctionIngress,
            ["one", "two"][which],
            json!({"spec": specs[which]}),
        );
        for _ in 0..2 {
            accept_policies(&mut fake);
            accept_all(&mut fake);
        }
        let names = ["one", "two"]
            .into_iter()
            .zip(&specs)
            .filter(|(_, spec)| !spec.is_null());
        // A spec that is refused keeps its old routes. So does Kong's bypass below a rewrite, which gets a warning.
        if names.into_iter().any(|(name, _)| {
            fake.outcome(name).reason != Reason::Reconciled || !fake.warnings(name).is_empty()
        }) {
            continue;
        }
        served += 1;
        // As Gateway API's CRDs require.
        for route in fake.all(Kind::HttpRoute) {
            let rules = items(&route["spec"]["rules"]);
            let is_valid = |rule: &Value| {
                items(&rule["matches"]).len() == 1
                    || !rule.to_string().contains("replacePrefixMatch")
            };
            assert!(rules.len() <= 16 && rules.iter().all(is_valid), "{route}");
        }
        let routes = Vec::from_iter(
            specs
                .iter()
                .flat_map(|spec| items(&spec["routes"]))
                .cloned(),
        );
        let objects = Vec::from_iter(
            proxy::kinds()
                .iter()
                .copied()
                .flat_map(|kind| fake.cluster.all(kind)),
        );
        for _ in 0..40 {
            let path = format!("{}/x", rng.choice(PATHS).unwrap().trim_end_matches('/'));
            let headers = HEADERS
                .map(|name| (name.to_owned(), rng.u8(..3).to_string()))
                .into();
            let request = Request {
                method: rng.choice(["GET", "POST", "PUT"]).unwrap(),
                headers,
                ..Request::new("http", "a.test", &path)
            };
            let ends = model
                .serve(&Vec::<&Object>::from_iter(&objects), &request)
                .into_iter()
                .filter_map(|answer| match answer {
                    Answer::Reached {
                        service,
                        path,
                        guards,
                        ..
                    } => {
                        assert_eq!(
                            guards.len(),
                            usize::from(has_policy),
                            "seed {seed}: {request:?} on {}",
                            model.name
                        );
                        Some((
                            if service.starts_with("gateway") {
                                "gateway".into()
                            } else {
                                service
                            },
                            path,
                        ))
                    }
                    _ => None,
                });
            assert_eq!(
                BTreeSet::from_iter(ends),
                expected(&routes, &request),
                "seed {seed}: {request:?} on {}\n{routes:#?}",
                model.name
            );
        }
    }
    served
}

fn accept_policies(fake: &mut FakeCluster) {
    for policy in Vec::from_iter(fake.cluster.all(SECURITY_POLICY)) {
        let status = crate::api::Status::Reported(crate::api::Reported::accepted().into());
        fake.cluster.put(Object { status, ..policy }, 0);
    }
    fake.settle();
}

#[test]
fn the_longest_path_and_then_the_first_variant_wins_with_the_routes_guards() {
    use models::{CILIUM, ENVOY_GATEWAY, ISTIO, KONG, NGINX_GATEWAY_FABRIC, TRAEFIK_GATEWAY};
    for model in [
        &ENVOY_GATEWAY,
        &ISTIO,
        &CILIUM,
        &NGINX_GATEWAY_FABRIC,
        &KONG,
        &TRAEFIK_GATEWAY,
    ] {
        let served: usize = super::simulator::seeds(0..8)
            .map(|seed| run(model, seed))
            .sum();
        assert!(
            served > 10,
            "only {served} edits were served on {}",
            model.name
        );
    }
}

#[test]
fn a_canary_follows_its_ingress_and_stays_while_that_does() {
    let mut fake = on_gateway(ENVOY);
    let spec = |more| {
        format!(
            "bypassGateway: true, routes: [{{path: /b, function: v7}}], variants: [{{function: v0, weight: 100}}{more}]"
        )
    };
    let canaries = |fake: &FakeCluster| {
        fake.all(Kind::Ingress)
            .iter()
            .filter(|it| text(&it["metadata"]["name"]).starts_with("0-canary-api-"))
            .count()
    };
    fake.put(
        Kind::Ingress,
        "api",
        yaml("spec: {rules: [{host: other.test}]}"),
    );
    apply(&mut fake, "api", &spec(""));
    fake.assert_outcome("api", Reason::NameTaken, "");
    assert_eq!(canaries(&fake), 0);
    fake.remove(Kind::Ingress, "api");
    assert_eq!(canaries(&fake), 1);
    apply(&mut fake, "api", &spec(", {function: v1, headers: {a: b}}"));
    fake.assert_outcome("api", Reason::Unsupported, "one variant");
    assert_eq!(canaries(&fake), 1);
    apply(&mut fake, "api", "path: /moved, bypassGateway: true");
    assert_eq!(canaries(&fake), 0);
}

#[test]
fn a_longer_route_keeps_its_redirect_and_holds_up_nobody_while_it_waits_for_its_gateway() {
    let mut fake = on_gateway(TRAEFIK);
    let anyone = "allowedRoutes: {namespaces: {from: All}}";
    let listeners = format!(
        "[{{name: http, protocol: HTTP, port: 80, {anyone}}}, {{name: https, protocol: HTTPS, port: 443, {anyone}}}]"
    );
    fake.put(
        Kind::Gateway,
        "infra/edge",
        yaml(&format!(
            "spec: {{gatewayClassName: class, listeners: {listeners}}}"
        )),
    );
    fake.apply(
        "admin",
        &format!(
            "{{domain: a.test, path: /api/admin, function: v0, tls: {{enabled: true, redirect: true}}, {PARENT}}}"
        ),
    );
    fake.apply(
        "api",
        &format!("{{domain: a.test, path: /api, function: f, methods: [POST], {PARENT}}}"),
    );
    fake.assert_outcome("api", Reason::NotAccepted, "has not answered");
    let objects = Vec::from_iter(fake.cluster.all(Kind::HttpRoute));
    let request = Request {
        method: "POST",
        ..Request::new("http", "a.test", "/api/admin/x")
    };
    assert_eq!(
        models::TRAEFIK_GATEWAY.serve(&Vec::from_iter(&objects), &request),
        [Answer::Redirected]
    );
}

#[test]
fn a_variant_has_the_routes_namespace_and_a_way_round_a_guard_is_named() {
    let mut fake = on_gateway(ENVOY);
    let admin =
        "{path: /admin, function: f.prod, methods: [GET], policy: {allowFrom: [10.0.0.0/8]}}";
    fake.apply("api", &format!("{{domain: a.test, function: f.prod, variants: [{{function: v, methods: [PUT]}}], routes: [{admin}], {PARENT}}}"));
    assert!(
        json!(fake.all(Kind::HttpRoute))
            .to_string()
            .contains("/function/v.prod")
    );
    assert!(
        fake.warnings("api")[0].contains("any other method gets to the same function through /")
    );
}

#[test]
fn a_canary_does_not_begin_to_take_the_requests_of_another_function_ingress() {
    let mut fake = on_gateway(ENVOY);
    let (other, words) = (
        "{domain: b.test, function: f, bypassGateway: true}",
        "openfaas/other has a route to Service openfaas/f",
    );
    let with =
        |weight| format!("bypassGateway: true, variants: [{{function: v0, weight: {weight}}}]");
    fake.apply("other", other);
    apply(&mut fake, "api", &with(10));
    fake.assert_outcome("api", Reason::Unsupported, words);
    assert_eq!(fake.all(Kind::Ingress).len(), 1);
    fake.delete_and_collect("other");
    fake.assert_ready("api");

    fake.apply("other", other);
    assert!(fake.warnings("api")[0].contains(words));
    apply(&mut fake, "api", &with(0));
    fake.assert_ready("api");

    fake.annotated(
        "other",
        "nginx.ingress.kubernetes.io/canary: 'true'",
        "{domain: a.test, function: v1, bypassGateway: true}",
    );
    assert!(
        matches!(&fake.warnings("api")[..], [only] if only.contains("openfaas/other is a canary for this route too"))
    );
}

#[test]
fn a_new_variant_waits_for_a_longer_route_that_cannot_be_kept_ahead_of_it() {
    // Traefik's Gateway has them in one HTTPRoute unless their policies differ.
    for (model, policy) in [
        (&models::KONG, "null"),
        (&models::TRAEFIK_GATEWAY, "{allowFrom: [10.0.0.0/8]}"),
    ] {
        let mut fake = on_gateway(model.controller);
        let with = |longer: &str, variant: &str| {
            let longer = format!("{{path: /a/w, function: v7, policy: {policy}, {longer}}}");
            format!("path: /a, variants: [{variant}], routes: [{longer}], {PARENT}")
        };
        let ends = |fake: &FakeCluster, path: &str| {
            let objects = Vec::from_iter(
                proxy::kinds()
                    .iter()
                    .copied()
                    .flat_map(|kind| fake.cluster.all(kind)),
            );
            let request = Request {
                method: "PUT",
                ..Request::new("http", "a.test", path)
            };
            let answers = model.serve(&Vec::from_iter(&objects), &request).into_iter();
            Vec::from_iter(answers.map(|it| {
                if let Answer::Reached { path, .. } = it {
                    path
                } else {
                    "".into()
                }
            }))
        };
        let too_many = format!(
            "methods: {:?}, variants: [{{function: v6, headers: {{a: b}}}}]",
            crate::model::METHODS
        );
        let (unsupported, put) = (too_many.as_str(), "methods: [PUT]");
        apply(&mut fake, "api", &with("", ""));
        apply(
            &mut fake,
            "api",
            &with(unsupported, &format!("{{function: v0, {put}}}")),
        );
        assert_eq!(ends(&fake, "/a/w/x"), ["/function/v7/x"]);
        fake.assert_outcome(
            "api",
            Reason::Unsupported,
            "so that no request goes astray: /a",
        );

        // One that the longer route is ahead of already can still be edited.
        apply(
            &mut fake,
            "api",
            &with("", &format!("{{function: v0, {put}}}")),
        );
        apply(
            &mut fake,
            "api",
            &with(unsupported, &format!("{{function: v1, {put}}}")),
        );
        assert_eq!(
            [ends(&fake, "/a/w/x"), ends(&fake, "/a/x")],
            [["/function/v7/x"], ["/function/v1/x"]]
        );
    }
}

#[test]
fn a_shorter_route_is_not_published_over_a_path_that_is_lost_to_a_route_with_methods() {
    let mut fake = on_gateway(ENVOY);
    let other = |methods| format!("path: /admin, methods: [{methods}], {PARENT}");
    apply(&mut fake, "other", &other("GET"));
    apply(
        &mut fake,
        "api",
        &format!("routes: [{{path: /admin, function: v0}}], {PARENT}"),
    );
    fake.assert_outcome(
        "api",
        Reason::RouteConflict,
        "so that no request goes astray: /",
    );
    assert_eq!(fake.all(Kind::HttpRoute).len(), 1);

    // Now no request for that path is left over.
    apply(&mut fake, "other", &other(""));
    assert_eq!(fake.all(Kind::HttpRoute).len(), 2);
}

#[test]
fn a_variant_can_have_its_own_namespace_async_and_port() {
    let written = |route: &str, variant: &str| {
        let mut fake = on_gateway(ENVOY);
        apply(
            &mut fake,
            "api",
            &format!("{route} variants: [{{function: v0, methods: [PUT], {variant}}}], {PARENT}"),
        );
        let rules = fake.get(Kind::HttpRoute, "api")["spec"]["rules"].clone();
        items(&rules)
            .iter()
            .find(|rule| rule["matches"][0]["method"] == "PUT")
            .unwrap()
            .clone()
    };
    let rule = written("path: /a,", "functionNamespace: next, async: true");
    assert_eq!(
        rule["filters"][0]["urlRewrite"]["path"]["replacePrefixMatch"],
        "/async-function/v0.next"
    );
    let rule = written("bypassGateway: true,", "port: 9090");
    assert_eq!(
        json!([
            rule["backendRefs"][0]["name"],
            rule["backendRefs"][0]["port"]
        ]),
        json!(["v0", 9090])
    );
}
