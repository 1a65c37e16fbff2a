//! The simulator's view of `served`: a proxy, what a user may write for it, and its answer to a request.

use super::guards::{
    self, ALLOW_FROM, BASIC_AUTH, CORS, FORWARD_AUTH, Guards, MAX_BODY_SIZE, Policy, RATE_LIMIT,
};
use crate::api::{Kind, Object};
use crate::proxy::profiles;
use crate::served::{self, End, Entry, Journey, Listed, RoutingModel};

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// An ingress class, or a listener of the one Gateway: `http` or `https`.
    pub entry_point: &'static str,
    pub host: String,
    pub path: String,
    pub method: &'static str,
    pub headers: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// `is_guarded` is by the user's own annotation, and `guards` are a policy's.
    Reached {
        service: String,
        path: String,
        is_guarded: bool,
        guards: Guards,
    },
    Redirected,
    /// The request meets a rule that has no back end.
    Closed,
    Nowhere,
}

/// What the simulator knows of one proxy.
pub struct Model {
    /// The name of the proxy's profile.
    pub name: &'static str,
    pub controller: &'static str,
    /// An annotation that guards on this proxy, and its value.
    pub guard: (&'static str, &'static str),
    /// Rewrites that a user may bring, safe and unsafe. `FUNCTION` stands for the top-level route's.
    pub rewrites: &'static [(&'static str, &'static str)],
    /// The fields of a policy that the manual says it applies.
    pub policy: &'static [&'static str],
    pub has_redirect_from: bool,
    /// A request that no route of its own host matches goes on to a wildcard's routes.
    pub falls_through: bool,
}

pub const EVERY_FIELD: &[&str] = &[
    ALLOW_FROM,
    BASIC_AUTH,
    FORWARD_AUTH,
    CORS,
    RATE_LIMIT,
    MAX_BODY_SIZE,
];

impl Request {
    pub fn new(entry_point: &'static str, host: &str, path: &str) -> Self {
        Self {
            entry_point,
            host: host.into(),
            path: path.into(),
            method: "GET",
            headers: Vec::new(),
        }
    }
}

pub fn host_matches(pattern: &str, host: &str) -> bool {
    pattern == host
        || pattern
            .strip_prefix('*')
            .is_some_and(|end| host.ends_with(end))
}

/// Whether a Prefix matches a path, by whole segments.
pub fn is_under(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Model {
    pub fn applies(&self, policy: &Policy) -> bool {
        policy.fields().all(|field| self.policy.contains(&field))
    }

    /// Every answer that the request may get. Of routes that tie, any may get it.
    pub fn serve(&self, objects: &[&Object], request: &Request) -> Vec<Answer> {
        self.serve_all(objects, request.entry_point, std::slice::from_ref(request))
            .concat()
    }

    /// Every answer that each of many requests to one entry point may get.
    pub fn serve_all(
        &self,
        objects: &[&Object],
        entry_point: &str,
        requests: &[Request],
    ) -> Vec<Vec<Answer>> {
        let around = Listed::new(objects.iter().copied(), &[Kind::Service]);
        let routes = objects
            .iter()
            .copied()
            .filter(|object| is_served_at(object, entry_point));
        let profile = profiles().named(self.name).unwrap();
        let served = RoutingModel::new(
            routes.collect(),
            profile,
            profile.reader,
            profiles(),
            &around,
        );
        requests
            .iter()
            .map(|request| self.answer(&served, request))
            .collect()
    }

    fn answer(&self, served: &RoutingModel, request: &Request) -> Vec<Answer> {
        let request = served::Request {
            method: request.method.into(),
            headers: request.headers.clone(),
            ..served::Request::get(request.entry_point != "http", &request.host, &request.path)
        };
        let mut answers = Vec::new();
        for entry in &served.table.route(&request, Some(served.around)) {
            for (_, journey) in served.journeys(entry, &request) {
                answers.push(self.answer_at_end_of(entry, journey));
            }
        }
        answers.dedup();
        if answers.is_empty() {
            vec![Answer::Nowhere]
        } else {
            answers
        }
    }

    fn answer_at_end_of(&self, entry: &Entry, journey: Journey) -> Answer {
        match journey.end {
            End::Redirect(_) => Answer::Redirected,
            End::Service(service) => Answer::Reached {
                service: service.name().into(),
                path: journey.path,
                is_guarded: self.has_users_guard(entry),
                guards: guards::in_force(&journey.checks),
            },
            _ if entry.path_type.is_some() => Answer::Closed,
            _ => Answer::Nowhere,
        }
    }

    /// Whether an entry has the annotation that guards on this proxy. It has no effect on the rule of an HTTPRoute.
    fn has_users_guard(&self, entry: &Entry) -> bool {
        let (key, guard) = self.guard;
        let annotation = entry.object.meta.annotations.get(key);
        entry.rule_index.is_none() && annotation.is_some_and(|value| value.contains(guard))
    }
}

/// Whether an object is an Ingress of this class, or an HTTPRoute on this listener.
fn is_served_at(object: &Object, entry_point: &str) -> bool {
    if object.class() == Some(entry_point) {
        return true;
    }
    let Some(route) = object.http_route() else {
        return false;
    };
    if !entry_point.starts_with("http") {
        return false;
    }
    for parent in &route.parent_refs {
        let listener = parent.section_name.as_deref();
        if listener.is_none() || listener == Some(entry_point) {
            return true;
        }
    }
    false
}

const USUAL: Model = Model {
    name: "",
    controller: "",
    guard: ("nginx.ingress.kubernetes.io/auth-type", "digest"),
    rewrites: &[],
    policy: &[],
    has_redirect_from: true,
    falls_through: false,
};

pub static NGINX: Model = Model {
    name: "nginx",
    controller: "k8s.io/ingress-nginx",
    rewrites: &[
        ("nginx.ingress.kubernetes.io/rewrite-target", "/$1"),
        (
            "nginx.ingress.kubernetes.io/rewrite-target",
            "/function/other/$1",
        ),
        (
            "nginx.ingress.kubernetes.io/rewrite-target",
            "/function/FUNCTION/$1",
        ),
    ],
    policy: EVERY_FIELD,
    ..USUAL
};

pub static TRAEFIK: Model = Model {
    name: "traefik",
    controller: "traefik.io/ingress-controller",
    guard: (
        "traefik.ingress.kubernetes.io/router.middlewares",
        "openfaas-login@kubernetescrd",
    ),
    rewrites: &[(
        "traefik.ingress.kubernetes.io/router.middlewares",
        "openfaas-strip@kubernetescrd",
    )],
    policy: EVERY_FIELD,
    falls_through: true,
    ..USUAL
};

pub static TRAEFIK_1: Model = Model {
    name: "traefik1",
    guard: ("ingress.kubernetes.io/auth-type", "digest"),
    rewrites: &[("ingress.kubernetes.io/request-modifier", "AddPrefix: /v1")],
    policy: &[ALLOW_FROM, BASIC_AUTH, FORWARD_AUTH, RATE_LIMIT],
    falls_through: true,
    ..USUAL
};

pub static F5: Model = Model {
    name: "f5",
    controller: "nginx.org/ingress-controller",
    guard: ("nginx.org/basic-auth-secret", "users"),
    rewrites: &[("nginx.org/rewrites", "serviceName=gateway rewrite=/")],
    policy: &[RATE_LIMIT, MAX_BODY_SIZE],
    has_redirect_from: false,
    ..USUAL
};

pub static HAPROXY_TECH: Model = Model {
    name: "haproxy",
    controller: "haproxy.org/ingress-controller",
    guard: ("haproxy.org/auth-type", "basic-auth"),
    rewrites: &[
        ("haproxy.com/path-rewrite", "/a(.*) \\1"),
        ("haproxy.com/path-rewrite", "^/a/x /function/FUNCTION"),
    ],
    policy: &[ALLOW_FROM],
    has_redirect_from: false,
    ..USUAL
};

pub static HAPROXY_INGRESS: Model = Model {
    name: "haproxy-ingress",
    controller: "haproxy-ingress.github.io/controller",
    guard: ("haproxy-ingress.github.io/auth-secret", "users"),
    rewrites: &[("ingress.kubernetes.io/rewrite-target", "/")],
    policy: &[ALLOW_FROM, CORS],
    has_redirect_from: false,
    falls_through: true,
};

pub static SKIPPER: Model = Model {
    name: "skipper",
    controller: "zalando.org/skipper",
    guard: ("zalando.org/skipper-filter", "basicAuth(\"users\")"),
    rewrites: &[("zalando.org/skipper-filter", "setPath(\"/function/other\")")],
    has_redirect_from: false,
    ..USUAL
};

pub static ENVOY_GATEWAY: Model = Model {
    name: "envoy-gateway",
    controller: "gateway.envoyproxy.io/gatewayclass-controller",
    policy: EVERY_FIELD,
    ..USUAL
};

pub static ISTIO: Model = Model {
    name: "istio",
    controller: "istio.io/gateway-controller",
    policy: &[CORS],
    ..USUAL
};

pub static CILIUM: Model = Model {
    name: "cilium",
    controller: "io.cilium/gateway-controller",
    ..USUAL
};

pub static KONG: Model = Model {
    name: "kong",
    controller: "konghq.com/kic-gateway-controller",
    ..USUAL
};

pub static NGINX_GATEWAY_FABRIC: Model = Model {
    name: "nginx-gateway-fabric",
    controller: "gateway.nginx.org/nginx-gateway-controller",
    policy: &[CORS],
    ..USUAL
};

pub static TRAEFIK_GATEWAY: Model = Model {
    name: "traefik-gateway",
    controller: "traefik.io/gateway-controller",
    policy: EVERY_FIELD,
    falls_through: true,
    ..USUAL
};
