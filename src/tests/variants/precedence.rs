//! Random routes and requests: each request ends where the specs alone say, on every Gateway's model.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::helpers::{TRAEFIK, on_gateway};
use crate::api::json::{items, text, to_json};
use crate::api::{Kind, Object, Reported, Status};
use crate::model::Reason;
use crate::proxy::envoy_gateway::kinds::SECURITY_POLICY;
use crate::tests::fake_cluster::FakeCluster;
use crate::tests::gateway_api::ENVOY;
use crate::tests::simulator::models::{self, Answer, Model, Request, is_under};
use crate::tests::simulator::seeds;
use crate::tests::teams::{accept_all, proxy_objects};

const PATHS: [&str; 5] = [
    "/",
    "/a",
    "/a/b",
    "/a/b/cdefg",
    "/a/b/a-long-path-that-outranks-a-method",
];
const HEADERS: [&str; 3] = ["x", "y", "z"];

/// The two FunctionIngresses that share the host.
const NAMES: [&str; 2] = ["one", "two"];

/// Where a request ends: the Service, and the path that arrives there.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Destination {
    service: String,
    path: String,
}

fn random_methods(rng: &mut Rng) -> Vec<&'static str> {
    let mut methods = Vec::new();
    for method in ["GET", "POST"] {
        if rng.u8(..4) == 0 {
            methods.push(method);
        }
    }
    methods
}

fn random_headers(rng: &mut Rng) -> Value {
    let mut names = Vec::new();
    for name in HEADERS {
        if rng.u8(..5) < 2 {
            names.push(name);
        }
    }
    let mut headers = json!({});
    for name in names {
        headers[name] = json!(rng.u8(1..3).to_string());
    }
    headers
}

/// A route with up to three variants. Only Traefik is given shares that need a rewrite.
fn random_route(rng: &mut Rng, path: &str, model: &Model) -> Value {
    let is_bypass = rng.u8(..4) == 0 && path != "/";
    let can_share = is_bypass || model.controller == TRAEFIK;
    let mut variants = Vec::new();
    for number in 0..rng.usize(..4) {
        let function = format!("v{number}");
        let headers = random_headers(rng);
        if rng.u8(..4) == 0 && can_share {
            variants.push(json!({"function": function, "weight": rng.choice([0, 10, 30])}));
        } else {
            variants.push(
                json!({"function": function, "headers": headers, "methods": random_methods(rng)}),
            );
        }
    }
    let methods = random_methods(rng);
    json!({"path": path, "function": "f", "bypassGateway": is_bypass, "methods": methods, "variants": variants})
}

/// Whether the specs for this proxy have a guard.
fn has_policy(model: &Model) -> bool {
    [ENVOY, TRAEFIK].contains(&model.controller)
}

/// A spec with a route for the first of `paths`, or for each of the first two.
fn random_spec(rng: &mut Rng, paths: &[&str], model: &Model) -> Value {
    let mut routes = Vec::new();
    for path in &paths[..rng.usize(1..3)] {
        routes.push(random_route(rng, path, model));
    }
    let policy = if has_policy(model) {
        json!({"allowFrom": ["10.0.0.0/8"]})
    } else {
        Value::Null
    };
    let parents = json!([{"name": "edge", "namespace": "infra"}]);
    to_json(json!({"domain": "a.test", "routes": routes, "policy": policy, "parentRefs": parents}))
}

fn random_request(rng: &mut Rng) -> Request {
    let path = format!("{}/x", rng.choice(PATHS).unwrap().trim_end_matches('/'));
    let headers = HEADERS
        .map(|name| (name.to_owned(), rng.u8(..3).to_string()))
        .into();
    Request {
        method: rng.choice(["GET", "POST", "PUT"]).unwrap(),
        headers,
        ..Request::new("http", "a.test", &path)
    }
}

fn matches_method(route_or_variant: &Value, request: &Request) -> bool {
    let methods = items(&route_or_variant["methods"]);
    methods.is_empty() || methods.contains(&json!(request.method))
}

/// Whether a variant matches a request. A share has no `headers`, and matches none.
fn matches_variant(variant: &Value, request: &Request) -> bool {
    let Some(headers) = variant["headers"].as_object() else {
        return false;
    };
    for (name, value) in headers {
        if !request
            .headers
            .contains(&(name.clone(), text(value).into()))
        {
            return false;
        }
    }
    matches_method(variant, request)
}

/// Who may get a route's request: the first variant that matches, or else the route itself and each share above zero.
fn receivers<'a>(route: &'a Value, request: &Request) -> Vec<&'a Value> {
    let mut receivers = vec![route];
    for variant in items(&route["variants"]) {
        if matches_variant(variant, request) {
            return vec![variant];
        }
        if variant["weight"].as_i64() > Some(0) {
            receivers.push(variant);
        }
    }
    receivers
}

/// Where the specs alone say that a request may end.
fn expected_destinations(routes: &[Value], request: &Request) -> BTreeSet<Destination> {
    let mut destinations = BTreeSet::new();
    let matching = routes.iter().filter(|route| {
        is_under(&request.path, text(&route["path"])) && matches_method(route, request)
    });
    let Some(route) = matching.max_by_key(|route| text(&route["path"]).len()) else {
        return destinations;
    };
    let rest = &request.path[text(&route["path"]).trim_end_matches('/').len()..];
    for receiver in receivers(route, request) {
        let function = text(&receiver["function"]);
        let destination = if route["bypassGateway"] == true {
            Destination {
                service: function.into(),
                path: request.path.clone(),
            }
        } else {
            Destination {
                service: "gateway".into(),
                path: format!("/function/{function}{rest}"),
            }
        };
        destinations.insert(destination);
    }
    destinations
}

/// Asserts that a request ends where `routes` say, and passes their guard on the way.
fn check_request(
    model: &Model,
    objects: &[&Object],
    routes: &[Value],
    request: &Request,
    seed: u64,
) {
    let context = format!("seed {seed}: {request:?} on {}", model.name);
    let mut destinations = BTreeSet::new();
    for answer in model.serve(objects, request) {
        let Answer::Reached {
            mut service,
            path,
            guards,
            ..
        } = answer
        else {
            continue;
        };
        assert_eq!(guards.len(), usize::from(has_policy(model)), "{context}");
        // A share reaches the gateway through a Service of its own.
        if service.starts_with("gateway") {
            service = "gateway".into();
        }
        destinations.insert(Destination { service, path });
    }
    assert_eq!(
        destinations,
        expected_destinations(routes, request),
        "{context}\n{routes:#?}"
    );
}

/// Asserts what Gateway API's CRDs require of every HTTPRoute.
fn check_http_routes(fake: &FakeCluster) {
    for route in fake.all(Kind::HttpRoute) {
        let rules = items(&route["spec"]["rules"]);
        assert!(rules.len() <= 16, "{route}");
        for rule in rules {
            if rule.to_string().contains("replacePrefixMatch") {
                assert_eq!(items(&rule["matches"]).len(), 1, "{route}");
            }
        }
    }
}

/// Whether each spec is served as it stands. A spec that is refused keeps its old routes. So does Kong's bypass below
/// a rewrite, which gets a warning.
fn is_all_served(fake: &FakeCluster, specs: &[Value; 2]) -> bool {
    for (name, spec) in NAMES.into_iter().zip(specs) {
        if spec.is_null() {
            continue;
        }
        if fake.outcome(name).reason != Reason::Reconciled || !fake.warnings(name).is_empty() {
            return false;
        }
    }
    true
}

/// Makes random edits, and checks random requests after each. Gives how many edits were served.
fn check_random_edits(model: &Model, seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let mut fake = on_gateway(model.controller);
    let mut specs = [Value::Null, Value::Null];
    let mut served = 0;
    let mut paths = PATHS;
    rng.shuffle(&mut paths);
    for _ in 0..12 {
        let which = rng.usize(..2);
        specs[which] = random_spec(&mut rng, &paths[2 * which..], model);
        fake.put(
            Kind::FunctionIngress,
            NAMES[which],
            json!({"spec": specs[which]}),
        );
        for _ in 0..2 {
            accept_policies(&mut fake);
            accept_all(&mut fake);
        }
        if !is_all_served(&fake, &specs) {
            continue;
        }
        served += 1;
        check_http_routes(&fake);
        let routes = [items(&specs[0]["routes"]), items(&specs[1]["routes"])].concat();
        let objects = proxy_objects(&fake);
        let objects = Vec::from_iter(&objects);
        for _ in 0..40 {
            check_request(model, &objects, &routes, &random_request(&mut rng), seed);
        }
    }
    served
}

/// Accepts every SecurityPolicy, as Envoy Gateway would.
fn accept_policies(fake: &mut FakeCluster) {
    for policy in Vec::from_iter(fake.cluster.all(SECURITY_POLICY)) {
        let status = Status::Reported(Reported::accepted().into());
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
        let served: usize = seeds(0..8)
            .map(|seed| check_random_edits(model, seed))
            .sum();
        assert!(
            served > 10,
            "only {served} edits were served on {}",
            model.name
        );
    }
}
