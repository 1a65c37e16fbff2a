//! Whatever a team writes, and however the grants change, every request that its objects serve is on a granted host and
//! path, and reaches a granted function. Requests go through the simulator's models, and what is granted is worked out
//! here, for each request, with none of the operator's code.

use fastrand::Rng;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::simulator::models::{self, Answer, Model, Request, host_matches, is_under};
use super::teams::{accept_all, platform};
use crate::api::{Kind, Object};
use crate::model::Location;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::proxy::{self, profiles};
use crate::served::ParsedObject;

const TEAMS: [&str; 2] = ["red", "blue"];
const ENTRIES: [&str; 9] = [
    "a.test",
    "*.test",
    "*.a.test",
    "b.test",
    "a.test/p",
    "a.test/p/q",
    "b.test/p",
    "*.test/p",
    "b.test/pq",
];
const HOSTS: [&str; 7] = [
    "a.test", "a.test", "b.test", "b.test", "x.a.test", "*.test", "*.a.test",
];
const PATHS: [&str; 14] = [
    "/",
    "/",
    "/p",
    "/p",
    "/p/",
    "/p/q",
    "/pq",
    "/P",
    "/p/(.*)",
    "/p(/|$)(.*)",
    "/p(.*)",
    "/p/x|/pq",
    "/p.",
    "/p/*",
];
const FUNCTIONS: [&str; 8] = [
    "f",
    "f",
    "f",
    "f",
    "f.shared",
    "f.secret",
    "f.secret.red",
    "f.blue",
];
const ANNOTATIONS: [(&str, &str); 8] = [
    ("note.test/a", "b"),
    (
        "nginx.ingress.kubernetes.io/rewrite-target",
        "/function/f.secret/$1",
    ),
    ("nginx.ingress.kubernetes.io/use-regex", "true"),
    ("traefik.ingress.kubernetes.io/router.priority", "9999"),
    (
        "traefik.ingress.kubernetes.io/router.middlewares",
        "openfaas-secret@kubernetescrd",
    ),
    ("haproxy.org/path-rewrite", "(.*) /function/f.secret\\1"),
    (
        "haproxy-ingress.github.io/rewrite-target",
        "/function/f.secret",
    ),
    (
        "zalando.org/skipper-filter",
        "setPath(\"/function/f.secret\")",
    ),
];

#[derive(Debug, Default)]
struct Granted {
    entries: Vec<&'static str>,
    has_shared: bool,
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn route(rng: &mut Rng) -> Value {
    let mut route = json!({"path": pick(rng, &PATHS), "function": pick(rng, &FUNCTIONS)});
    match rng.u8(..12) {
        0..3 => {
            (route["bypassGateway"], route["function"]) =
                (json!(true), json!(pick(rng, &["ws", "ws", "out"])))
        }
        3 => route["functionNamespace"] = json!(pick(rng, &["shared", "secret"])),
        4 => route["async"] = json!(true),
        _ => {}
    }
    route["pathType"] = json!(pick(
        rng,
        &[
            None,
            None,
            Some("Prefix"),
            Some("Exact"),
            Some("ImplementationSpecific")
        ]
    ));
    route
}

/// Most of it is where the team has a grant, or little would ever be served.
fn function_ingress(rng: &mut Rng, granted: &Granted, is_gateway: bool) -> Value {
    let mut spec = route(rng);
    spec["domain"] = json!(pick(rng, &HOSTS));
    if let (Some(entry), true) = (rng.choice(&granted.entries), rng.u8(..4) > 0) {
        let (host, path) = entry.split_at(entry.find('/').unwrap_or(entry.len()));
        spec["domain"] = json!(host);
        if !path.is_empty() && rng.bool() {
            spec["path"] = json!(path);
        }
    }
    let mut annotations = json!({});
    match rng.u8(..14) {
        0 | 1 => spec["routes"] = json!([route(rng)]),
        2 | 3 => spec["aliases"] = json!([pick(rng, &HOSTS)]),
        4 => spec["redirectFrom"] = json!([pick(rng, &HOSTS)]),
        5 => spec["rewrite"] = json!(false),
        6 => spec["domain"] = json!(pick(rng, &["", "not a host"])),
        7 | 8 => {
            let (key, value) = pick(rng, &ANNOTATIONS);
            annotations[key] = json!(value);
        }
        _ => {}
    }
    if is_gateway {
        spec["parentRefs"] = yaml("[{name: edge, namespace: infra}]");
    }
    json!({"metadata": {"annotations": annotations}, "spec": crate::api::json::to_json(spec)})
}

/// Each team's entries that cover a request, the most specific last.
fn covering(grants: &[Granted; 2], request: &Request) -> Vec<((usize, usize), usize)> {
    let mut all = Vec::new();
    for (team, granted) in grants.iter().enumerate() {
        for (host, path) in granted
            .entries
            .iter()
            .map(|entry| entry.split_at(entry.find('/').unwrap_or(entry.len())))
        {
            if host_matches(host, &request.host) && is_under(&request.path, path) {
                all.push((
                    (
                        if host == request.host {
                            usize::MAX
                        } else {
                            host.len()
                        },
                        path.len(),
                    ),
                    team,
                ));
            }
        }
    }
    all.sort();
    all
}

fn is_own(covering: &[((usize, usize), usize)], team: usize) -> bool {
    covering
        .iter()
        .any(|(rank, of)| *of == team && Some(rank) == covering.last().map(|(best, _)| best))
}

/// Gives how many requests reached something.
fn check(
    fake: &FakeCluster,
    model: &Model,
    entry_point: &'static str,
    grants: &[Granted; 2],
    story: &str,
) -> usize {
    let mut reached = 0;
    for (team, namespace) in TEAMS.into_iter().enumerate() {
        // Alone, its objects get all that they would if no other team served anything.
        let is_there = |object: &Object| [namespace, "openfaas"].contains(&object.key.namespace());
        let objects: Vec<_> = proxy::kinds()
            .iter()
            .copied()
            .flat_map(|kind| fake.cluster.all(kind))
            .filter(is_there)
            .collect();
        let objects: Vec<_> = objects.iter().collect();
        let locations: Vec<_> = objects
            .iter()
            .flat_map(|object| ParsedObject::of(object, profiles()).locations())
            .collect();
        for host in ["a.test", "b.test", "c.test", "x.a.test", "other.example"] {
            for path in [
                "/",
                "/p",
                "/p/x",
                "/p/q",
                "/p/q/x",
                "/pq",
                "/pq/x",
                "/px",
                "/system/functions",
            ] {
                let request = Request::new(entry_point, host, path);
                for answer in model
                    .serve(&objects, &request)
                    .into_iter()
                    .filter(|answer| *answer != Answer::Nowhere)
                {
                    let complaint = || {
                        format!(
                            "{namespace} answers {request:?} with {answer:?} on {}\n{story}",
                            model.name
                        )
                    };
                    // No proxy can leave a hole in a mount, so it gets what is below it where another team has a path
                    // and does not serve it. A wildcard gets no such leave for another team's host.
                    let all = covering(grants, &request);
                    let is_above = |(rank, _): &((usize, usize), _)| {
                        let is_as_narrow = |at: &Location| {
                            at.host.as_str() == host
                                || (host_matches(at.host.as_str(), host)
                                    && at.host.as_str().len() >= rank.0)
                        };
                        rank.1 > 0
                            && locations.iter().any(is_as_narrow)
                            && all.iter().any(|(_, of)| *of == team)
                    };
                    assert!(
                        is_own(&all, team) || all.last().is_some_and(is_above),
                        "{}",
                        complaint()
                    );
                    let Answer::Reached { service, path, .. } = &answer else {
                        continue;
                    };
                    let function = path
                        .trim_start_matches("/async-")
                        .trim_start_matches('/')
                        .strip_prefix("function/f.");
                    let is_granted = match function.and_then(|rest| rest.split('/').next()) {
                        _ if !service.starts_with("gateway") => {
                            service == "ws" && selects_pods(fake, namespace)
                        }
                        Some(of) => of == namespace || (of == "shared" && grants[team].has_shared),
                        None => false,
                    };
                    assert!(is_granted, "{}", complaint());
                    reached += 1;
                }
            }
        }
        // But no mount of its own is in that team's path.
        for at in &locations {
            let request = Request::new(
                entry_point,
                &at.host.as_str().replace('*', "c"),
                &at.mount.path().to_lowercase(),
            );
            let as_typed = Request {
                path: at.mount.path().into(),
                ..request.clone()
            };
            assert!(
                [request, as_typed]
                    .iter()
                    .any(|request| is_own(&covering(grants, request), team)),
                "{at:?}\n{story}"
            );
        }
    }
    reached
}

fn selects_pods(fake: &FakeCluster, namespace: &str) -> bool {
    fake.get(Kind::Service, &format!("{namespace}/ws"))["spec"]["type"] != "ExternalName"
}

fn run(model: &Model, is_gateway: bool, seed: u64) -> usize {
    let (mut rng, mut fake) = (Rng::with_seed(seed), platform(model.controller));
    fake.remove(Kind::DomainGrant, "/pay");
    fake.put(
        Kind::IngressClass,
        "/nginx",
        json!({"spec": {"controller": model.controller}}),
    );
    fake.put(
        MIDDLEWARE,
        "secret",
        yaml("spec: {addPrefix: {prefix: /function/f.secret}}"),
    );
    let out = yaml("spec: {type: ExternalName, externalName: gateway.openfaas}");
    for team in TEAMS {
        fake.function(&format!("{team}/ws"), "{}");
        fake.put(Kind::Service, &format!("{team}/out"), out.clone());
    }
    let (mut grants, mut story, mut reached) =
        (<[Granted; 2]>::default(), format!("seed {seed}:"), 0);
    for step in 0..24 {
        let team = if step < 2 { step } else { rng.usize(..2) };
        let (namespace, name) = (
            TEAMS[team],
            format!("{}/{}", TEAMS[team], pick(&mut rng, &["one", "two"])),
        );
        match if step < 2 { 0 } else { rng.u8(..20) } {
            0..3 => {
                let entries = (0..rng.usize(1..4))
                    .map(|_| pick(&mut rng, &ENTRIES))
                    .collect();
                grants[team] = Granted {
                    entries,
                    has_shared: rng.bool(),
                };
                let functions = Vec::from_iter(grants[team].has_shared.then_some("shared"));
                let spec = json!({"namespaces": [namespace], "domains": grants[team].entries, "functionNamespaces": functions, "annotations": ["*"]});
                story += &format!("\n  grant {spec}");
                fake.put(
                    Kind::DomainGrant,
                    &format!("/{namespace}"),
                    json!({"spec": spec}),
                );
            }
            3 if selects_pods(&fake, namespace) => {
                story += &format!("\n  {namespace}/ws leads out");
                fake.put(Kind::Service, &format!("{namespace}/ws"), out.clone());
            }
            4 if fake.cluster.roster.has(&key(&name)) => {
                story += &format!("\n  {name} is deleted, and its objects stay");
                fake.delete(&name);
            }
            _ => {
                let manifest = function_ingress(&mut rng, &grants[team], is_gateway);
                story += &format!("\n  {name}: {manifest}");
                fake.put(Kind::FunctionIngress, &name, manifest);
            }
        }
        accept_all(&mut fake);
        reached += check(
            &fake,
            model,
            if is_gateway { "http" } else { "nginx" },
            &grants,
            &story,
        );
    }
    reached
}

#[test]
fn whatever_a_team_writes_it_serves_only_what_it_is_granted() {
    let classes = [
        &models::NGINX,
        &models::TRAEFIK,
        &models::F5,
        &models::HAPROXY_TECH,
        &models::HAPROXY_INGRESS,
        &models::SKIPPER,
    ];
    let gateways = [
        &models::ENVOY_GATEWAY,
        &models::TRAEFIK_GATEWAY,
        &models::KONG,
    ];
    let all = classes
        .map(|model| (model, false))
        .into_iter()
        .chain(gateways.map(|model| (model, true)));
    for (number, (model, is_gateway)) in (0..).zip(all) {
        let seeds = super::simulator::seeds(20 * number..20 * number + 20);
        let reached: usize = seeds.map(|seed| run(model, is_gateway, seed)).sum();
        assert!(reached > 0, "no request was served on {}", model.name);
    }
}
