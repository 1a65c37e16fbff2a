//! Edits that take several writes, under steady requests through a real Traefik.
//!
//! Each write is held back a little, so that the proxy serves requests from every state in between.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use axum::extract::Request;

use crate::gateway_api::{PARENT, is_in_own_network, traefik_gateway};
use crate::harness::proxy::{Action, Proxy};
use crate::harness::*;

const HOSTS: [&str; 3] = ["old.test", "new.test", "www.test"];
const PATHS: [&str; 2] = ["/x", "/users/1"];

/// A root function and `/users`, on some hosts.
#[derive(Clone, Copy)]
struct Version {
    hosts: &'static [&'static str],
    root: &'static str,
    users: &'static str,
    users_is_top_level: bool,
}

const FIRST: Version = Version {
    hosts: &["old.test"],
    root: "home",
    users: "users",
    users_is_top_level: false,
};

impl Version {
    /// What each request should get.
    fn answers(self) -> BTreeSet<String> {
        let on = |host: &&str| {
            let got = [
                format!("gateway got /function/{}/x", self.root),
                format!("gateway got /function/{}/1", self.users),
            ];
            let got = got.map(|answer| {
                if self.hosts.contains(host) {
                    answer
                } else {
                    "404".into()
                }
            });
            PATHS
                .iter()
                .zip(got)
                .map(|(path, answer)| format!("{host}{path}: {answer}"))
                .collect::<Vec<_>>()
        };
        HOSTS.iter().flat_map(on).collect()
    }
}

struct Stage<'a> {
    cluster: &'a Cluster,
    traefik: &'a Traefik,
    server: Proxy,
    /// The fields that send a FunctionIngress to the proxy.
    how: &'a str,
    /// Routes that come before the second one.
    padding: String,
    _operator: Operator,
}

fn slowly(request: &Request) -> Action {
    if request.method() == "GET" {
        Action::Forward(0)
    } else {
        Action::Delay(150)
    }
}

impl<'a> Stage<'a> {
    fn new(cluster: &'a Cluster, traefik: &'a Traefik, how: &'a str, padding: usize) -> Self {
        let server = Proxy::start(cluster, &[cluster.port]);
        let _operator = cluster.operator(&[&server.master()]);
        let padding = (0..padding)
            .map(|n| format!("{{path: /{n}, function: f}}, "))
            .collect();
        let stage = Self {
            cluster,
            traefik,
            server,
            how,
            padding,
            _operator,
        };
        stage.apply(FIRST);
        stage.wait_for(FIRST);
        stage.server.rule(slowly);
        stage
    }

    fn apply(&self, version: Version) {
        let mut routes = [
            format!("function: {}", version.root),
            format!("path: /users, function: {}", version.users),
        ];
        if version.users_is_top_level {
            routes.reverse();
        }
        let (Self { how, padding, .. }, [top, second], hosts) = (self, routes, version.hosts);
        self.cluster.fni(
            "api",
            &format!(
                "{how}, domain: {}, aliases: {:?}, {top}, routes: [{padding}{{{second}}}]",
                hosts[0],
                &hosts[1..]
            ),
        );
    }

    fn request(&self, number: usize) -> String {
        let (host, path) = (HOSTS[number / 2 % 3], PATHS[number % 2]);
        format!("{host}{path}: {}", self.traefik.get(host, path))
    }

    fn wait_for(&self, version: Version) {
        self.cluster.ready("api");
        until_eq(
            || {
                (0..6)
                    .map(|number| self.request(number))
                    .collect::<BTreeSet<_>>()
            },
            version.answers(),
        );
    }

    /// Every request gets exactly what the old spec says, and then what the new one says.
    #[track_caller]
    fn edit(&self, from: Version, to: Version, meanwhile: impl FnOnce()) {
        let count = AtomicUsize::new(0);
        let mut answers = under_load(
            || self.request(count.fetch_add(1, Relaxed)),
            || {
                self.apply(to);
                meanwhile();
                self.wait_for(to);
            },
        );
        // The load may not have come to every request before the edit.
        answers.extend(from.answers());
        assert_eq!(answers, &from.answers() | &to.answers());
    }

    /// Refuses one kind of write to the routes until the status says so, and requests have met what that leaves.
    fn refuse_for_a_while(&self, method: &'static str) {
        self.cluster.problem("api", "WriteFailed", method);
        under_load(|| self.request(0), || ());
        self.server.rule(slowly);
    }

    fn refuse(&self, is_meant: fn(&Request) -> bool) {
        self.server.rule(move |request| {
            let is_route = ["/ingresses", "/httproutes"]
                .iter()
                .any(|kind| request.uri().path().contains(kind));
            if is_route && is_meant(request) {
                Action::Refuse(403)
            } else {
                slowly(request)
            }
        });
    }

    fn check_all(&self) {
        let with_alias = Version {
            hosts: &["old.test", "www.test"],
            ..FIRST
        };
        self.edit(FIRST, with_alias, || ());
        let moved = Version {
            hosts: &["new.test", "www.test"],
            root: "home2",
            users: "users2",
            ..FIRST
        };
        self.edit(with_alias, moved, || ());
        let traded = Version {
            users_is_top_level: true,
            ..moved
        };
        self.edit(moved, traded, || ());

        self.refuse(|request| request.method() == "PATCH");
        let back = Version {
            hosts: &["old.test"],
            root: "home3",
            users: "users3",
            ..traded
        };
        self.edit(traded, back, || self.refuse_for_a_while("cannot update"));
    }
}

fn traefik_with_ingresses(flags: &[&str]) -> (Cluster, Traefik) {
    let cluster = Cluster::start("1.34");
    cluster.install("traefik");
    cluster.backend("gateway");
    let providers = [
        "--providers.kubernetesingress.allowExternalNameServices",
        "--providers.kubernetescrd",
    ];
    let traefik = cluster.traefik("3.7", &[&providers, flags].concat());
    (cluster, traefik)
}

#[test]
fn no_request_goes_astray_on_traefik() {
    let (cluster, traefik) = traefik_with_ingresses(&[]);
    Stage::new(&cluster, &traefik, "ingressType: traefik", 0).check_all();
    assert_eq!(
        [
            cluster.list("Ingress").len(),
            cluster.list("Middleware").len()
        ],
        [2, 2]
    );
}

#[test]
fn no_request_goes_astray_while_traefik_is_slow_to_see_a_new_middleware() {
    let (cluster, traefik) = traefik_with_ingresses(&["--providers.providersThrottleDuration=2s"]);
    let stage = Stage::new(&cluster, &traefik, "ingressType: traefik", 0);
    // That is Traefik's default. Once it has taken in a change to any Middleware, it takes in no other for 2 s.
    let list = "{traefik.ingress.kubernetes.io/router.middlewares: openfaas-other@kubernetescrd}";
    let rule = "{host: other.test, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: gateway, port: {number: 8080}}}}]}}";
    cluster.set(
        "Ingress",
        "other",
        &format!("{{metadata: {{annotations: {list}}}, spec: {{rules: [{rule}]}}}}"),
    );
    for prefix in ["/first", "/second", "/third"] {
        cluster.set(
            "Middleware",
            "other",
            &format!("spec: {{addPrefix: {{prefix: {prefix}}}}}"),
        );
        until_eq(
            || traefik.get("other.test", "/"),
            format!("gateway got {prefix}/"),
        );
    }
    stage.edit(
        FIRST,
        Version {
            users: "users2",
            ..FIRST
        },
        || (),
    );
}

#[test]
fn no_request_goes_astray_on_traefiks_ingress_nginx_provider() {
    let cluster = Cluster::start("1.34");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    cluster.backend("gateway");
    let traefik = cluster.traefik("3.7", &["--providers.kubernetesingressnginx"]);
    let stage = Stage::new(&cluster, &traefik, "ingressType: nginx", 0);

    // The routes trade places, and at no time do two Ingresses have one path, which nginx's webhook would refuse.
    let duplicates = || {
        let mut all: Vec<_> = cluster.list("Ingress").iter().flat_map(paths).collect();
        all.sort();
        all.windows(2)
            .filter(|pair| pair[0] == pair[1])
            .map(|pair| pair[0].clone())
            .collect::<String>()
    };
    let traded = Version {
        users_is_top_level: true,
        ..FIRST
    };
    assert_eq!(
        Vec::from_iter(under_load(duplicates, || stage.edit(FIRST, traded, || ()))),
        [""]
    );

    // While no Ingress can be created, the old ones stay.
    let before = cluster.list("Ingress");
    stage.refuse(|request| request.method() == "POST");
    stage.edit(traded, FIRST, || {
        cluster.problem("api", "WriteFailed", "cannot create");
        assert_eq!(cluster.list("Ingress"), before);
        stage.refuse_for_a_while("cannot create");
    });
    stage.check_all();
    assert_eq!(cluster.list("Ingress").len(), 2);
}

#[test]
fn no_request_goes_astray_on_traefiks_gateway() {
    if !is_in_own_network() {
        return;
    }
    let (cluster, traefik) = traefik_gateway();
    // Enough that the two routes are in different HTTPRoutes.
    Stage::new(&cluster, &traefik, PARENT, 7).check_all();
    assert_eq!(cluster.list("HTTPRoute").len(), 2);
}

#[test]
fn a_neighbour_is_not_rewritten_for_a_route_that_is_refused() {
    let cluster = Cluster::start("1.34");
    cluster.class("f5", "nginx.org/ingress-controller");
    cluster.class("nginx", "k8s.io/ingress-nginx");
    let server = Proxy::start(&cluster, &[cluster.port]);
    let operator = cluster.operator(&[&server.master()]);
    let tls = "function: f, tls: {enabled: true, secretName: shared, issuerRef: {name: ca}}";
    cluster.fni("asker", &format!("domain: a.test, {tls}"));
    cluster.fni(
        "master",
        "domain: f5.test, ingressType: f5, function: f, routes: [{path: /a, function: a}]",
    );
    ["asker", "master"]
        .into_iter()
        .for_each(|name| drop(cluster.ready(name)));
    let before = cluster.list("Ingress");

    let is_create = |request: &Request| {
        request.method() == "POST" && request.uri().path().ends_with("/ingresses")
    };
    server.rule(move |request| {
        if is_create(request) {
            Action::Refuse(403)
        } else {
            Action::Forward(0)
        }
    });
    cluster.fni("new-host", &format!("domain: b.test, {tls}"));
    cluster.fni(
        "new-master",
        "domain: f5.test, ingressType: f5, function: f, path: /b, tls: {enabled: true}",
    );
    let refusals = "api_writes_total{kind=\"Ingress\",verb=\"create\",result=\"error\"}";
    until(|| operator.metric(refusals), |count| *count >= Some(8.0));
    assert_eq!(cluster.list("Ingress"), before);
}
