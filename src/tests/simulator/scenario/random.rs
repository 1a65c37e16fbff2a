//! Random specs and random edits. A seed's story depends on the order in which numbers are drawn here.

use fastrand::Rng;
use serde_json::{Value, json};

use super::requests::HOSTS;
use super::{FILLER_FUNCTION, Route, RoutePolicy, Spec};
use crate::tests::simulator::guards::Policy;
use crate::tests::simulator::models::{self, EVERY_FIELD, Request};
use crate::tests::simulator::setup::Setup;
use crate::tests::simulator::variants::Variants;
use crate::tests::simulator::waivers::Waiver;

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
/// The mounts of routes that bypass the gateway. No other path starts with their text.
const BYPASS_MOUNTS: [&str; 3] = ["", "/w", "/a/w"];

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
            function: random_function(rng),
            bypasses,
            is_ornate: rng.bool(),
            ..Self::default()
        }
    }
}

impl Spec {
    pub fn random(rng: &mut Rng, setup: &Setup, is_teams: bool) -> Self {
        let mut spec = Self {
            is_teams,
            hosts: vec![random_host(rng)],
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
        for _ in 0..rng.usize(1..=3) {
            spec.add(Route::random(rng, setup), 0);
        }
        spec
    }

    /// Now and then changes a policy or `redirectFrom` as well.
    pub fn edit_policy(&mut self, rng: &mut Rng, setup: &Setup) {
        let index = rng.usize(..self.routes.len());
        // Mostly it asks only for what the proxy can do.
        let fields = match rng.u8(0..4) {
            0 => EVERY_FIELD,
            _ => setup.models().next().unwrap().policy,
        };
        match rng.u8(0..10) {
            0 | 1 => self.policy = Some(Policy::random(rng, fields)),
            2 | 3 => {
                let policy = Policy::random(rng, fields);
                self.routes[index].policy = Some(RoutePolicy {
                    policy,
                    inherits: rng.bool(),
                });
            }
            4 => self.policy = None,
            5 => {
                for route in &mut self.routes {
                    route.policy = None;
                }
            }
            6 => self.redirect_from = self.redirect_from.xor(Some(pick(rng, &HOSTS[..2]))),
            _ => {}
        }
    }

    /// Mostly changes one route's methods and variants as well.
    pub fn edit_variants(&mut self, rng: &mut Rng) {
        let is_canary = self.class.is_some();
        let eligible = self
            .routes
            .iter_mut()
            .filter(|route| route.function != FILLER_FUNCTION && (route.bypasses || !is_canary));
        match (rng.choice(Vec::from_iter(eligible)), rng.u8(0..5)) {
            (Some(route), 0..=2) => route.variants = Variants::random(rng, is_canary),
            (Some(route), 3) => route.variants = Variants::default(),
            _ => {}
        }
    }

    /// Inserts a route, unless its mount is taken.
    fn add(&mut self, route: Route, index: usize) {
        if self.routes.iter().all(|other| !other.has_mount_of(&route)) {
            self.routes.insert(index, route);
        }
    }

    /// Puts the spec on a class, the Gateway or both.
    fn choose_proxies(&mut self, rng: &mut Rng, setup: &Setup) {
        self.has_parent =
            setup.gateway.is_some() && (setup.classes.is_empty() || rng.u8(0..3) == 0);
        self.class = None;
        if let Some((class, _)) = rng.choice(&setup.classes)
            && (!self.has_parent || rng.bool())
        {
            self.class = Some(class);
        }
        if self.class.is_some() {
            self.routes
                .retain(|route| route.function != FILLER_FUNCTION);
        }
        if self.routes.is_empty() {
            self.routes.push(Route::random(rng, setup));
        }
    }

    /// Makes one to three changes at once.
    pub fn edit(&mut self, rng: &mut Rng, setup: &Setup) {
        self.has_typo = rng.u8(0..12) == 0;
        for _ in 0..rng.usize(1..=3) {
            self.make_one_change(rng, setup);
        }
    }

    fn make_one_change(&mut self, rng: &mut Rng, setup: &Setup) {
        let index = rng.usize(..self.routes.len());
        let other_index = rng.usize(..self.routes.len());
        match rng.u8(0..19) {
            0..=2 => self.routes[index].function = random_function(rng),
            3 | 4 => self.hosts[0] = random_host(rng),
            5 => self.hosts.push(random_host(rng)),
            6 => self.hosts.truncate(1),
            7 | 8 => self.add(Route::random(rng, setup), index),
            9 if self.routes.len() > 1 => {
                self.routes.remove(index);
            }
            9 | 10 => self.move_route(rng, setup, index),
            11 => self.swap_with_first_route(rng, other_index),
            12 => self.has_top = !self.has_top,
            13 => self.is_guarded = !self.is_guarded && (self.class.is_some() || rng.u8(0..3) == 0),
            14 => self.choose_tls(rng, setup),
            15 if self.class.is_none() && self.routes.len() < 8 => self.add_fillers(rng, index),
            16 => self.toggle_one_proxys_guard(rng, setup),
            17 => self.toggle_users_rewrite(rng, setup),
            _ => self.choose_proxies(rng, setup),
        }
    }

    /// Moves a route's function to a random mount, unless another route has that mount.
    fn move_route(&mut self, rng: &mut Rng, setup: &Setup, index: usize) {
        let moved = Route {
            function: self.routes[index].function.clone(),
            ..Route::random(rng, setup)
        };
        for (other_index, other) in self.routes.iter().enumerate() {
            if other_index != index && other.has_mount_of(&moved) {
                return;
            }
        }
        self.routes[index] = moved;
    }

    /// Has the top-level route and another trade places, with their functions or without.
    fn swap_with_first_route(&mut self, rng: &mut Rng, index: usize) {
        self.routes.swap(0, index);
        if rng.bool() {
            let function = self.routes[0].function.clone();
            self.routes[0].function = std::mem::replace(&mut self.routes[index].function, function);
        }
    }

    /// Chooses between no TLS, TLS, and TLS with a redirect to it.
    fn choose_tls(&mut self, rng: &mut Rng, setup: &Setup) {
        let can_redirect = !setup.has("kong");
        (self.has_tls, self.redirects) =
            pick(rng, &[(false, false), (true, false), (true, can_redirect)]);
    }

    /// Adds so many routes that the spec needs more than one HTTPRoute.
    fn add_fillers(&mut self, rng: &mut Rng, index: usize) {
        for number in 0..rng.usize(11..15) {
            let filler = Route {
                path: format!("/n/{number}"),
                is_exact: true,
                function: FILLER_FUNCTION.into(),
                ..Route::default()
            };
            self.add(filler, index);
        }
    }

    /// Guards the spec with one proxy's annotation, or takes such a guard away.
    fn toggle_one_proxys_guard(&mut self, rng: &mut Rng, setup: &Setup) {
        let proxies = setup.models().chain([&models::NGINX, &models::F5]);
        let guards: Vec<_> = proxies.map(|model| model.guard).collect();
        self.only_guard = self.only_guard.xor(Some(pick(rng, &guards)));
        self.is_guarded = self.only_guard.is_some();
    }

    fn toggle_users_rewrite(&mut self, rng: &mut Rng, setup: &Setup) {
        let rewrites: Vec<_> = setup.models().flat_map(|model| model.rewrites).collect();
        self.rewrite = self.rewrite.xor(rng.choice(rewrites).copied());
    }
}

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

/// A host, which is mostly the same one, so that specs overlap.
fn random_host(rng: &mut Rng) -> &'static str {
    match rng.u8(0..10) {
        0 => HOSTS[2],
        1 | 2 => HOSTS[3],
        3 | 4 => HOSTS[1],
        _ => HOSTS[0],
    }
}

fn random_function(rng: &mut Rng) -> String {
    format!("f{}", rng.u16(..1000))
}

/// Someone else's Ingress, whose one request has to go on reaching it.
pub fn foreign_ingress(rng: &mut Rng, class: &'static str) -> (Value, Request) {
    let backend = json!({"service": {"name": "theirs", "port": {"number": 80}}});
    let path_type = pick(rng, &["Exact", "Prefix", "ImplementationSpecific"]);
    let path = json!({"path": "/x", "pathType": path_type, "backend": backend});
    let spec = json!({"ingressClassName": class, "rules": [{"host": HOSTS[0], "http": {"paths": [path]}}]});
    (json!({"spec": spec}), Request::new(class, HOSTS[0], "/x"))
}
