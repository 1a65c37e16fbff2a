//! A route's methods and variants in a scenario, and the functions that they let a request reach.

use fastrand::Rng;
use serde_json::{Value, json};

use super::models::{Model, Request};

const HEADER: (&str, &str) = ("x-beta", "1");

#[derive(Clone, Copy, Debug, PartialEq)]
enum When {
    Header,
    Put,
    Share(u8),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variants {
    all: Vec<(String, When)>,
    is_only_for_get: bool,
}

/// The request, and those that only a method or a header tells from it.
pub fn and_its_like(request: &Request) -> [Request; 4] {
    let headers = vec![(HEADER.0.into(), HEADER.1.into())];
    let with_header = Request {
        headers,
        ..request.clone()
    };
    let put = |request: &Request| Request {
        method: "PUT",
        ..request.clone()
    };
    [
        put(request),
        put(&with_header),
        with_header,
        request.clone(),
    ]
}

impl Variants {
    /// What an Ingress can have is a single canary.
    pub fn random(rng: &mut Rng, is_canary: bool) -> Self {
        let share = When::Share(rng.choice([0, 30, 100]).unwrap());
        let is_only_for_get = !is_canary && rng.u8(..5) == 0;
        let mut whens = vec![When::Header, share];
        whens.extend((!is_canary && !is_only_for_get).then_some(When::Put));
        rng.shuffle(&mut whens);
        whens.truncate(rng.usize(1..=if is_canary { 1 } else { 3 }));
        // Few names, so that a variant often stays while its route changes.
        Self {
            all: whens
                .into_iter()
                .map(|when| (format!("v{}", rng.u8(..4)), when))
                .collect(),
            is_only_for_get,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|(function, _)| function.as_str())
    }

    /// ingress-nginx takes a variant only with Services that no other route has. Only Traefik's Gateway shares out
    /// requests through the gateway, and not for a team.
    pub fn may_be_refused(&self, bypasses: bool, is_teams: bool, model: &Model) -> bool {
        let has_share = self
            .all
            .iter()
            .any(|(_, when)| matches!(when, When::Share(_)));
        match model.name {
            "nginx" => !self.all.is_empty(),
            "traefik-gateway" => has_share && !bypasses && is_teams,
            _ => has_share && !bypasses,
        }
    }

    /// Whether any of its matches asks for a method or a header.
    pub fn has_conditions(&self) -> bool {
        let mut whens = self.all.iter().map(|(_, when)| when);
        self.is_only_for_get || whens.any(|when| !matches!(when, When::Share(_)))
    }

    pub fn lets_in(&self, request: &Request) -> bool {
        !self.is_only_for_get || request.method == "GET"
    }

    pub fn take_methods_of(&mut self, other: &Self) {
        self.is_only_for_get |= other.is_only_for_get;
    }

    /// `own` is the route's function.
    pub fn functions<'a>(&'a self, own: &'a str, request: &Request) -> Vec<&'a str> {
        let (mut shares, mut rest) = (Vec::new(), 100);
        for (function, when) in &self.all {
            match *when {
                When::Header if !request.headers.is_empty() => return vec![function],
                When::Put if request.method == "PUT" => return vec![function],
                When::Share(weight @ 1..) => {
                    (shares, rest) = (vec![function.as_str()], 100 - weight)
                }
                _ => {}
            }
        }
        shares.extend((rest > 0).then_some(own));
        shares
    }

    pub fn add_to(&self, route: &mut Value) {
        let variant = |(function, when): &(String, When)| match when {
            When::Header => json!({"function": function, "headers": {HEADER.0: HEADER.1}}),
            When::Put => json!({"function": function, "methods": ["PUT"]}),
            When::Share(weight) => json!({"function": function, "weight": weight}),
        };
        if *self != Self::default() {
            route["variants"] = self.all.iter().map(variant).collect();
            route["methods"] = json!(self.is_only_for_get.then_some(["GET"]));
        }
    }
}
