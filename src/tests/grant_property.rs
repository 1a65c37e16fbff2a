//! Whatever a team writes, and however the grants change, every request that its objects serve is on a granted host and
//! path, and reaches a granted function. Requests go through the simulator's models, and what is granted is worked out
//! here, for each request, with none of the operator's code.

use fastrand::Rng;
use serde_json::{Value, json};

use super::fake_cluster::{FakeCluster, key, yaml};
use super::simulator::models::{self, Answer, Model, Request, host_matches, is_under};
use super::simulator::seeds;
use super::teams::{accept_all, platform, proxy_objects};
use crate::api::Kind;
use crate::api::json::to_json;
use crate::model::Location;
use crate::proxy::profiles;
use crate::proxy::traefik::middleware::MIDDLEWARE;
use crate::served::ParsedObject;

const TEAMS: [&str; 2] = ["red", "blue"];
/// What a grant's `domains` are drawn from.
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
/// What specs are drawn from, with the lists below. A value that is repeated is drawn more often.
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

/// After each step, each of these hosts is asked for each of [`REQUEST_PATHS`].
const REQUEST_HOSTS: [&str; 5] = ["a.test", "b.test", "c.test", "x.a.test", "other.example"];
const REQUEST_PATHS: [&str; 9] = [
    "/",
    "/p",
    "/p/x",
    "/p/q",
    "/p/q/x",
    "/pq",
    "/pq/x",
    "/px",
    "/system/functions",
];

/// The way by which requests come in.
#[derive(Clone, Copy, PartialEq)]
enum EntryPoint {
    Class,
    Gateway,
}

impl EntryPoint {
    /// The name of the class, or of the Gateway's listener.
    fn name(self) -> &'static str {
        match self {
            Self::Class => "nginx",
            Self::Gateway => "http",
        }
    }
}

/// What one team is granted.
#[derive(Debug, Default)]
struct Granted {
    entries: Vec<&'static str>,
    /// Whether the team may publish the functions in the namespace `shared`.
    has_shared: bool,
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// The host and the path of a grant's entry. The path is empty if the entry is a whole host.
fn split_entry(entry: &str) -> (&str, &str) {
    entry.split_at(entry.find('/').unwrap_or(entry.len()))
}

fn random_route(rng: &mut Rng) -> Value {
    let mut route = json!({"path": pick(rng, &PATHS), "function": pick(rng, &FUNCTIONS)});
    match rng.u8(..12) {
        0..3 => {
            route["bypassGateway"] = json!(true);
            route["function"] = json!(pick(rng, &["ws", "ws", "out"]));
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

/// A random manifest. Most are where the team has a grant, or little would ever be served.
fn random_function_ingress(rng: &mut Rng, granted: &Granted, entry_point: EntryPoint) -> Value {
    let mut spec = random_route(rng);
    spec["domain"] = json!(pick(rng, &HOSTS));
    let entry = rng.choice(&granted.entries);
    let keeps_to_grant = rng.u8(..4) > 0;
    if let Some(entry) = entry
        && keeps_to_grant
    {
        let (host, path) = split_entry(entry);
        spec["domain"] = json!(host);
        if !path.is_empty() && rng.bool() {
            spec["path"] = json!(path);
        }
    }
    let mut annotations = json!({});
    match rng.u8(..14) {
        0 | 1 => spec["routes"] = json!([random_route(rng)]),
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
    if entry_point == EntryPoint::Gateway {
        spec["parentRefs"] = yaml("[{name: edge, namespace: infra}]");
    }
    json!({"metadata": {"annotations": annotations}, "spec": to_json(spec)})
}

/// How closely the host of a grant's entry fits a request. The greater is the closer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HostFit {
    Wildcard { length: usize },
    Exact,
}

/// How specific a grant's entry is. The host counts before the path.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Specificity {
    host: HostFit,
    path_length: usize,
}

/// The specificity of a team's most specific entry that covers a request, if any does.
fn best_entry(granted: &Granted, request: &Request) -> Option<Specificity> {
    let mut best = None;
    for entry in &granted.entries {
        let (host, path) = split_entry(entry);
        if !host_matches(host, &request.host) || !is_under(&request.path, path) {
            continue;
        }
        let host = if host == request.host {
            HostFit::Exact
        } else {
            HostFit::Wildcard { length: host.len() }
        };
        best = best.max(Some(Specificity {
            host,
            path_length: path.len(),
        }));
    }
    best
}

/// Whether a location covers `host` at least as closely as `fit`.
fn is_as_narrow(location: &Location, host: &str, fit: HostFit) -> bool {
    let pattern = location.host.as_str();
    if pattern == host {
        return true;
    }
    host_matches(pattern, host)
        && HostFit::Wildcard {
            length: pattern.len(),
        } >= fit
}

/// A Service that leads out of its namespace, to the gateway.
fn external_name() -> Value {
    yaml("spec: {type: ExternalName, externalName: gateway.openfaas}")
}

/// One seeded run on one proxy. A team is known by its index in [`TEAMS`].
struct Trial<'a> {
    fake: FakeCluster,
    model: &'a Model,
    entry_point: EntryPoint,
    grants: [Granted; 2],
    /// The seed and each step so far, to print on a failure.
    story: String,
}

impl<'a> Trial<'a> {
    /// Starts with no grants. Each team has a function's Service, `ws`, and one that leads out, `out`.
    fn new(model: &'a Model, entry_point: EntryPoint, seed: u64) -> Self {
        let mut fake = platform(model.controller);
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
        for team in TEAMS {
            fake.deploy_function(&format!("{team}/ws"), "{}");
            fake.put(Kind::Service, &format!("{team}/out"), external_name());
        }
        Self {
            fake,
            model,
            entry_point,
            grants: Default::default(),
            story: format!("seed {seed}:"),
        }
    }

    /// Makes one random change. The first two steps give each team a grant.
    fn take_step(&mut self, rng: &mut Rng, step: usize) {
        let team = if step < 2 { step } else { rng.usize(..2) };
        let namespace = TEAMS[team];
        let name = format!("{namespace}/{}", pick(rng, &["one", "two"]));
        let action = if step < 2 { 0 } else { rng.u8(..20) };
        match action {
            0..3 => self.replace_grant(rng, team),
            3 if self.selects_pods(namespace) => {
                self.story += &format!("\n  {namespace}/ws leads out");
                self.fake
                    .put(Kind::Service, &format!("{namespace}/ws"), external_name());
            }
            4 if self.fake.cluster.roster.has(&key(&name)) => {
                self.story += &format!("\n  {name} is deleted, and its objects stay");
                self.fake.delete(&name);
            }
            _ => {
                let manifest = random_function_ingress(rng, &self.grants[team], self.entry_point);
                self.story += &format!("\n  {name}: {manifest}");
                self.fake.put(Kind::FunctionIngress, &name, manifest);
            }
        }
        accept_all(&mut self.fake);
    }

    /// Gives a team a random grant in place of the one that it has.
    fn replace_grant(&mut self, rng: &mut Rng, team: usize) {
        let namespace = TEAMS[team];
        let mut entries = Vec::new();
        for _ in 0..rng.usize(1..4) {
            entries.push(pick(rng, &ENTRIES));
        }
        let has_shared = rng.bool();
        let functions = if has_shared { vec!["shared"] } else { vec![] };
        let spec = json!({
                        "namespaces": [namespace], "domains": entries, "functionNamespaces": functions, "annotations": ["*"],
        });
        self.grants[team] = Granted {
            entries,
            has_shared,
        };
        self.story += &format!("\n  grant {spec}");
        self.fake.put(
            Kind::DomainGrant,
            &format!("/{namespace}"),
            json!({"spec": spec}),
        );
    }

    /// Whether the Service `ws` of a namespace is still a function's.
    fn selects_pods(&self, namespace: &str) -> bool {
        self.fake.get(Kind::Service, &format!("{namespace}/ws"))["spec"]["type"] != "ExternalName"
    }

    /// The specificity of the most specific entry of any team that covers a request.
    fn winning_entry(&self, request: &Request) -> Option<Specificity> {
        self.grants
            .iter()
            .filter_map(|granted| best_entry(granted, request))
            .max()
    }

    /// Whether a team has an entry that covers a request, and nobody has a more specific one.
    fn owns(&self, team: usize, request: &Request) -> bool {
        let best = best_entry(&self.grants[team], request);
        best.is_some() && best == self.winning_entry(request)
    }

    /// Whether a team whose objects serve `locations` may answer a request.
    fn may_answer(&self, team: usize, locations: &[Location], request: &Request) -> bool {
        if self.owns(team, request) {
            return true;
        }
        // No proxy can leave a hole in a mount, so it gets what is below it where another team has a path
        // and does not serve it. A wildcard gets no such leave for another team's host.
        let Some(winner) = self.winning_entry(request) else {
            return false;
        };
        winner.path_length > 0
            && best_entry(&self.grants[team], request).is_some()
            && locations
                .iter()
                .any(|location| is_as_narrow(location, &request.host, winner.host))
    }

    /// Whether a team may send a request to this Service with this path.
    fn may_reach(&self, team: usize, service: &str, path: &str) -> bool {
        let namespace = TEAMS[team];
        if !service.starts_with("gateway") {
            return service == "ws" && self.selects_pods(namespace);
        }
        let path = path.trim_start_matches("/async-").trim_start_matches('/');
        let Some(rest) = path.strip_prefix("function/f.") else {
            return false;
        };
        let function_namespace = rest.split('/').next().unwrap();
        function_namespace == namespace
            || (function_namespace == "shared" && self.grants[team].has_shared)
    }

    /// Asserts that a team's objects serve only what it is granted. Gives how many requests reached something.
    fn check_team(&self, team: usize) -> usize {
        let namespace = TEAMS[team];
        // Alone, its objects get all that they would if no other team served anything.
        let mut objects = proxy_objects(&self.fake);
        objects.retain(|object| [namespace, "openfaas"].contains(&object.key.namespace()));
        let objects = Vec::from_iter(&objects);
        let mut locations = Vec::new();
        for object in &objects {
            locations.extend(ParsedObject::of(object, profiles()).locations());
        }

        let mut reached = 0;
        for host in REQUEST_HOSTS {
            for path in REQUEST_PATHS {
                let request = Request::new(self.entry_point.name(), host, path);
                for answer in self.model.serve(&objects, &request) {
                    if answer == Answer::Nowhere {
                        continue;
                    }
                    assert!(
                        self.may_answer(team, &locations, &request),
                        "{}",
                        self.complaint(team, &request, &answer)
                    );
                    if let Answer::Reached { service, path, .. } = &answer {
                        assert!(
                            self.may_reach(team, service, path),
                            "{}",
                            self.complaint(team, &request, &answer)
                        );
                        reached += 1;
                    }
                }
            }
        }
        for location in &locations {
            self.check_mount(team, location);
        }
        reached
    }

    /// Asserts that a mount is not in another team's path, although it may be above one.
    fn check_mount(&self, team: usize, location: &Location) {
        let host = location.host.as_str().replace('*', "c");
        let lower_case = Request::new(
            self.entry_point.name(),
            &host,
            &location.mount.path().to_lowercase(),
        );
        let as_typed = Request {
            path: location.mount.path().into(),
            ..lower_case.clone()
        };
        assert!(
            self.owns(team, &lower_case) || self.owns(team, &as_typed),
            "{location:?}\n{}",
            self.story
        );
    }

    /// The message for an answer that a team should not have given.
    fn complaint(&self, team: usize, request: &Request, answer: &Answer) -> String {
        format!(
            "{} answers {request:?} with {answer:?} on {}\n{}",
            TEAMS[team], self.model.name, self.story
        )
    }
}

/// Takes random steps, and checks both teams after each. Gives how many requests reached something.
fn run_trial(model: &Model, entry_point: EntryPoint, seed: u64) -> usize {
    let mut rng = Rng::with_seed(seed);
    let mut trial = Trial::new(model, entry_point, seed);
    let mut reached = 0;
    for step in 0..24 {
        trial.take_step(&mut rng, step);
        for team in 0..TEAMS.len() {
            reached += trial.check_team(team);
        }
    }
    reached
}

#[test]
fn whatever_a_team_writes_it_serves_only_what_it_is_granted() {
    let proxies = [
        (&models::NGINX, EntryPoint::Class),
        (&models::TRAEFIK, EntryPoint::Class),
        (&models::F5, EntryPoint::Class),
        (&models::HAPROXY_TECH, EntryPoint::Class),
        (&models::HAPROXY_INGRESS, EntryPoint::Class),
        (&models::SKIPPER, EntryPoint::Class),
        (&models::ENVOY_GATEWAY, EntryPoint::Gateway),
        (&models::TRAEFIK_GATEWAY, EntryPoint::Gateway),
        (&models::KONG, EntryPoint::Gateway),
    ];
    for (number, (model, entry_point)) in (0..).zip(proxies) {
        let mut reached = 0;
        for seed in seeds(20 * number..20 * number + 20) {
            reached += run_trial(model, entry_point, seed);
        }
        assert!(reached > 0, "no request was served on {}", model.name);
    }
}
