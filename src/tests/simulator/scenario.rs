//! Random FunctionIngresses, random edits, and the requests that tell their routes apart.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::guards::{Guards, Policy};
use super::models::{self, EVERY_FIELD, Model, Request};
use super::setup::Setup;
use super::variants::Variants;
use super::waivers::Waiver;

/// The last covers the first.
pub const HOSTS: [&str; 4] = ["a.b", "long-name.c", "*.w", "*.b"];
pub const FOREIGN_HOST: &str = HOSTS[0];
/// No spec names it, and the wildcard that covers the first host covers it too.
pub const UNNAMED_HOST: &str = "x.b";
const MOUNTS: [&str; 9] = [
    "",
    "",
    "/a",
    "/a/b",
    "/a/b/c",
    "/a.b",
    "/function",
    "/w",
    "/a/w",
];
/// No other path starts with the text of these.
const BYPASS_MOUNTS: [&str; 3] = ["", "/w", "/a/w"];
const PATHS: [&str; 20] = [
    "/",
    "/x",
    "/ab",
    "/a",
    "/a/",
    "/a/x",
    "/a/b",
    "/a/b/x",
    "/a/b/c",
    "/a/b/c/x",
    "/a.b/x",
    "/axb",
    "/function",
    "/function/other",
    "/system/functions",
    "/w",
    "/w/x",
    "/a/w",
    "/a/w/x",
    "/n/1",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// With no trailing slash.
    pub path: String,
    pub is_exact: bool,
    pub function: String,
    pub bypasses: bool,
    /// `pathType` is spelt out, or the path has a trailing slash.
    is_ornate: bool,
    /// Its own, and whether it inherits the rest. The top-level route has none.
    policy: Option<(Policy, bool)>,
    pub variants: Variants,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    pub hosts: Vec<&'static str>,
    pub class: Option<&'static str>,
    pub has_parent: bool,
    /// It is in a team's namespace, which is granted no annotations.
    pub is_teams: bool,
    pub routes: Vec<Route>,
    /// The first route is the top-level one.
    has_top: bool,
    is_guarded: bool,
    /// The guard is in the words of this one proxy, which need not be the route's. Otherwise it is in every proxy's.
    only_guard: Option<(&'static str, &'static str)>,
    /// The user's own.
    rewrite: Option<(&'static str, &'static str)>,
    has_tls: bool,
    pub redirects: bool,
    has_typo: bool,
    policy: Option<Policy>,
    redirect_from: Option<&'static str>,
}

pub fn requests(setup: &Setup) -> Vec<Request> {
    let mut requests = Vec::new();
    for entry_point in setup.entry_points() {
        for host in ["a.b", "long-name.c", "x.w", UNNAMED_HOST] {
            requests.extend(PATHS.map(|path| Request::new(entry_point, host, path)));
            if !Waiver::BypassMatchesAsText.applies() {
                requests.push(Request::new(entry_point, host, "/wx"));
            }
        }
    }
    requests
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn host(rng: &mut Rng) -> &'static str {
    match rng.u8(0..10) {
        0 => HOSTS[2],
        1 | 2 => HOSTS[3],
        3 | 4 => HOSTS[1],
        _ => HOSTS[0],
    }
}

fn function(rng: &mut Rng) -> String {
    format!("f{}", rng.u16(..1000))
}

impl Route {
    fn random(rng: &mut Rng, setup: &Setup) -> Self {
        let bypasses = rng.u8(0..5) == 0;
        let path = pick(rng, if bypasses { &BYPASS_MOUNTS } else { &MOUNTS });
        // Kubernetes 1.17 has no Exact paths.
        let has_plain_exact = setup.kubernetes >= 18
            && !(setup.has("nginx") && Waiver::PlainExactPathOnNginx.applies());
        let is_exact = !path.is_empty() && rng.u8(0..4) == 0 && (has_plain_exact || !bypasses);
        Self {
            path: path.into(),
            is_exact,
            function: function(rng),
            bypasses,
            is_ornate: rng.bool(),
            ..Self::default()
        }
    }

    pub fn rank(&self) -> (bool, usize) {
        (self.is_exact, self.path.len())
    }

    pub fn is_at(&self, other: &Self) -> bool {
        (&self.path, self.is_exact) == (&other.path, other.is_exact)
    }

    fn fields(&self) -> Value {
        let slash = if self.path.is_empty() || (self.is_ornate && !self.is_exact && !self.bypasses)
        {
            "/"
        } else {
            ""
        };
        let path_type = if self.is_exact {
            Some("Exact")
        } else {
            (self.is_ornate && self.bypasses).then_some("Prefix")
        };
        let mut fields = json!({"path": format!("{}{slash}", self.path), "pathType": path_type, "function": self.function, "bypassGateway": self.bypasses});
        self.variants.add_to(&mut fields);
        fields
    }
}

impl Spec {
    pub fn random(rng: &mut Rng, setup: &Setup, is_teams: bool) -> Self {
        let mut spec = Self {
            is_teams,
            hosts: vec![host(rng)],
            class: None,
            has_parent: false,
            routes: Vec::new(),
            has_top: rng.u8(0..5) > 0,
            is_guarded: false,
            only_guard: None,
            rewrite: None,
            has_tls: rng.bool(),
            redirects: false,
            has_typo: false,
            policy: None,
            redirect_from: None,
        };
        spec.choose_proxies(rng, setup);
        (0..rng.usize(1..=3)).for_each(|_| spec.add(Route::random(rng, setup), 0));
        spec
    }

    /// Makes one to three changes at once.
    pub fn edit(&mut self, rng: &mut Rng, setup: &Setup) {
        self.has_typo = rng.u8(0..12) == 0;
        for _ in 0..rng.usize(1..=3) {
            let [at, other] = [(); 2].map(|()| rng.usize(..self.routes.len()));
            match rng.u8(0..19) {
                0..=2 => self.routes[at].function = function(rng),
                3 | 4 => self.hosts[0] = host(rng),
                5 => self.hosts.push(host(rng)),
                6 => self.hosts.truncate(1),
                7 | 8 => self.add(Route::random(rng, setup), at),
                9 if self.routes.len() > 1 => drop(self.routes.remove(at)),
                9 | 10 => {
                    let function = self.routes[at].function.clone();
                    let moved = Route {
                        function,
                        ..Route::random(rng, setup)
                    };
                    if self
                        .routes
                        .iter()
                        .enumerate()
                        .all(|(index, route)| index == at || !route.is_at(&moved))
                    {
                        self.routes[at] = moved;
                    }
                }
                // The top-level route and another trade places, with their functions or without.
                11 => {
                    self.routes.swap(0, other);
                    if rng.bool() {
                        let function = self.routes[0].function.clone();
                        self.routes[0].function =
                            std::mem::replace(&mut self.routes[other].function, function);
                    }
                }
                12 => self.has_top = !self.has_top,
                13 => {
                    self.is_guarded =
                        !self.is_guarded && (self.class.is_some() || rng.u8(0..3) == 0)
                }
                14 => {
                    let can_redirect = !setup.has("kong");
                    (self.has_tls, self.redirects) =
                        pick(rng, &[(false, false), (true, false), (true, can_redirect)]);
                }
                // More than one HTTPRoute holds.
                15 if self.class.is_none() && self.routes.len() < 8 => {
                    let filler = |n| Route {
                        path: format!("/n/{n}"),
                        is_exact: true,
                        function: "n".into(),
                        ..Route::default()
                    };
                    (0..rng.usize(11..15)).for_each(|n| self.add(filler(n), at));
                }
                16 => {
                    let guards: Vec<_> = setup
                        .models()
                        .chain([&models::NGINX, &models::F5])
                        .map(|model| model.guard)
                        .collect();
                    self.only_guard = self.only_guard.xor(Some(pick(rng, &guards)));
                    self.is_guarded = self.only_guard.is_some();
                }
                17 => {
                    self.rewrite = self.rewrite.xor(
                        rng.choice(Vec::from_iter(
                            setup.models().flat_map(|model| model.rewrites),
                        ))
                        .copied(),
                    )
                }
                _ => self.choose_proxies(rng, setup),
            }
        }
    }

    /// Now and then changes a policy or `redirectFrom` as well.
    pub fn edit_policy(&mut self, rng: &mut Rng, setup: &Setup) {
        let at = rng.usize(..self.routes.len());
        // Mostly it asks only for what the proxy can do.
        let fields = match rng.u8(0..4) {
            0 => EVERY_FIELD,
            _ => setup.models().next().unwrap().policy,
        };
        match rng.u8(0..10) {
            0 | 1 => self.policy = Some(Policy::random(rng, fields)),
            2 | 3 => self.routes[at].policy = Some((Policy::random(rng, fields), rng.bool())),
            4 => self.policy = None,
            5 => self.routes.iter_mut().for_each(|route| route.policy = None),
            6 => self.redirect_from = self.redirect_from.xor(Some(pick(rng, &HOSTS[..2]))),
            _ => {}
        }
    }

    /// Mostly changes one route's methods and variants as well.
    pub fn edit_variants(&mut self, rng: &mut Rng) {
        let is_canary = self.class.is_some();
        let able = self
            .routes
            .iter_mut()
            .filter(|route| route.function != "n" && (route.bypasses || !is_canary));
        match (rng.choice(Vec::from_iter(able)), rng.u8(0..5)) {
            (Some(route), 0..=2) => route.variants = Variants::random(rng, is_canary),
            (Some(route), 3) => route.variants = Variants::default(),
            _ => {}
        }
    }

    /// The same with the variants that `other` has for each path, or with none.
    pub fn with_variants_of(&self, other: Option<&Self>) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            let theirs = other
                .into_iter()
                .flat_map(|other| &other.routes)
                .find(|it| it.is_at(route));
            route.variants = theirs.map(|it| it.variants.clone()).unwrap_or_default();
        }
        spec
    }

    /// Without the variants of the routes that lead to another Service in `next`.
    pub fn without_variants_in_the_way_of(&self, next: &Self) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            let leads_elsewhere = |new: &Route| !new.bypasses || new.function != route.function;
            if next
                .routes
                .iter()
                .any(|new| new.path == route.path && leads_elsewhere(new))
            {
                route.variants = Variants::default();
            }
        }
        spec
    }

    /// With only the routes at the mounts that `other` has too.
    pub fn with_mounts_of(&self, other: &Self) -> Self {
        let mut spec = self.clone();
        let stays = |route: &Route| other.routes.iter().any(|theirs| theirs.is_at(route));
        spec.has_top &= spec.routes.first().is_some_and(stays);
        spec.routes.retain(stays);
        spec
    }

    /// Without the methods that `next` takes away from its routes.
    pub fn with_methods_of(&self, next: &Self) -> Self {
        let mut spec = self.clone();
        for route in &mut spec.routes {
            if let Some(new) = next.routes.iter().find(|new| new.is_at(route)) {
                route.variants.take_methods_of(&new.variants);
            }
        }
        spec
    }

    /// One route's own policy, with what it inherits.
    pub fn policy_of(&self, route: &Route) -> Policy {
        let top = self.policy.clone().unwrap_or_default();
        let is_top = self.has_top && route.is_at(&self.routes[0]);
        match &route.policy {
            Some((own, true)) if !is_top => own.over(&top),
            Some((own, false)) if !is_top => own.clone(),
            _ => top,
        }
    }

    pub fn guards_of(&self, route: &Route) -> Guards {
        self.policy_of(route).guards
    }

    pub fn is_at(&self, entry_point: &str) -> bool {
        self.class == Some(entry_point) || (self.has_parent && entry_point.starts_with("http"))
    }

    /// With the host in `redirectFrom`.
    pub fn all_hosts(&self) -> impl Iterator<Item = &'static str> {
        self.hosts.iter().copied().chain(self.redirect_from())
    }

    /// Each path on one of its hosts, and whether that is Exact.
    pub fn mounts_on(&self, host: &str) -> Vec<(&str, bool)> {
        if self.redirect_from() == Some(host) {
            return vec![("", false)];
        }
        self.routes
            .iter()
            .map(|route| (route.path.as_str(), route.is_exact))
            .collect()
    }

    /// The Services that its routes lead to, apart from the gateway.
    pub fn services(&self) -> Vec<&str> {
        let mut services = Vec::new();
        for route in self.routes.iter().filter(|route| route.bypasses) {
            services.push(route.function.as_str());
            services.extend(route.variants.names());
        }
        services
    }

    pub fn has_guard_unknown_to(&self, model: &Model) -> bool {
        let is_gateway = model.controller.contains("gateway");
        self.is_guarded()
            && (is_gateway || self.only_guard.is_some_and(|guard| guard != model.guard))
    }

    /// A rewrite of a route that bypasses the gateway is the user's own business, so no story has one.
    pub fn users_rewrite(&self) -> Option<(&'static str, &'static str)> {
        if self.is_teams || self.routes.iter().any(|route| route.bypasses) {
            return None;
        }
        self.rewrite
    }

    pub fn has_policy_guard(&self) -> bool {
        self.routes
            .iter()
            .any(|route| !self.guards_of(route).is_empty())
    }

    /// By an annotation. A policy's guard may stand in for one, so no spec has both.
    pub fn is_guarded(&self) -> bool {
        self.is_guarded && !self.has_policy_guard() && !self.is_teams
    }

    /// Only where that is valid.
    pub fn redirect_from(&self) -> Option<&'static str> {
        let is_apart = |from: &&str| !self.hosts.contains(from) && !self.hosts[0].starts_with('*');
        self.redirect_from.filter(is_apart)
    }

    fn add(&mut self, route: Route, at: usize) {
        if self.routes.iter().all(|other| !other.is_at(&route)) {
            self.routes.insert(at, route);
        }
    }

    fn choose_proxies(&mut self, rng: &mut Rng, setup: &Setup) {
        self.has_parent =
            setup.gateway.is_some() && (setup.classes.is_empty() || rng.u8(0..3) == 0);
        self.class = rng
            .choice(&setup.classes)
            .map(|(class, _)| *class)
            .filter(|_| !self.has_parent || rng.bool());
        if self.class.is_some() {
            self.routes.retain(|route| route.function != "n");
        }
        if self.routes.is_empty() {
            self.routes.push(Route::random(rng, setup));
        }
    }

    pub fn is_valid(&self) -> bool {
        !self.has_typo
            && !self
                .routes
                .iter()
                .any(|route| self.policy_of(route).has_two_logins())
    }

    pub fn manifest(&self, setup: &Setup) -> Value {
        let mut routes: Vec<_> = self.routes.iter().map(Route::fields).collect();
        for (fields, route) in routes
            .iter_mut()
            .zip(&self.routes)
            .skip(self.has_top.into())
        {
            if let Some((policy, inherits)) = &route.policy {
                (fields["policy"], fields["inheritPolicy"]) = (policy.manifest(), json!(inherits));
            }
        }
        let mut spec = if self.has_top {
            routes.remove(0)
        } else {
            json!({})
        };
        spec["policy"] = json!(self.policy.as_ref().map(Policy::manifest));
        spec["redirectFrom"] = json!(self.redirect_from().map(|host| [host]));
        spec["domain"] = json!(format!(
            "{}{}",
            if self.has_typo { "https://" } else { "" },
            self.hosts[0]
        ));
        (spec["aliases"], spec["routes"], spec["ingressType"]) =
            (json!(self.hosts[1..]), json!(routes), json!(self.class));
        spec["parentRefs"] = json!(
            self.has_parent
                .then(|| [json!({"name": "edge", "namespace": "openfaas"})])
        );
        let tls = json!({"enabled": true, "secretName": "shared", "issuerRef": {"name": "ca"}, "redirect": self.redirects.then_some(true)});
        spec["tls"] = json!(self.has_tls.then_some(tls));
        let mut guards: Vec<_> = self.only_guard.map_or_else(
            || setup.models().map(|model| model.guard).collect(),
            |guard| vec![guard],
        );
        // Two proxies can have the same annotation.
        guards.sort_unstable();
        guards.dedup();
        let mut annotations = BTreeMap::new();
        for (key, value) in guards
            .into_iter()
            .filter(|_| self.is_guarded())
            .chain(self.users_rewrite())
        {
            let value = value.replace("FUNCTION", &self.routes[0].function);
            let joint = if key.ends_with("filter") { " -> " } else { "," };
            annotations
                .entry(key)
                .and_modify(|list| *list = format!("{list}{joint}{value}"))
                .or_insert(value);
        }
        json!({"metadata": {"annotations": annotations}, "spec": spec})
    }
}

/// Someone else's Ingress, whose one request has to go on reaching it.
pub fn foreign_ingress(rng: &mut Rng, class: &'static str) -> (Value, Request) {
    let backend = json!({"service": {"name": "theirs", "port": {"number": 80}}});
    let path = json!({"path": "/x", "pathType": pick(rng, &["Exact", "Prefix", "ImplementationSpecific"]), "backend": backend});
    let spec = json!({"ingressClassName": class, "rules": [{"host": HOSTS[0], "http": {"paths": [path]}}]});
    (json!({"spec": spec}), Request::new(class, HOSTS[0], "/x"))
}
