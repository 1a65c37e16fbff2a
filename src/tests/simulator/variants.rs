//! A route's methods and variants in a scenario, and the functions that they let a request reach.

use fastrand::Rng;
use serde_json::{Value, json};

use super::models::{Model, Request};

const HEADER: (&str, &str) = ("x-beta", "1");

/// Which requests a variant gets.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Selector {
    Header,
    Put,
    Share(u8),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variants {
    all: Vec<(String, Selector)>,
    is_only_for_get: bool,
}

/// The request, and those that only a method or a header tells from it.
pub fn with_each_method_and_header(request: &Request) -> [Request; 4] {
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
    /// Random methods and variants. An Ingress can have only a single canary.
    pub fn random(rng: &mut Rng, is_canary: bool) -> Self {
        let share = Selector::Share(rng.choice([0, 30, 100]).unwrap());
        let is_only_for_get = !is_canary && rng.u8(..5) == 0;
        let mut selectors = vec![Selector::Header, share];
        if !is_canary && !is_only_for_get {
            selectors.push(Selector::Put);
        }
        rng.shuffle(&mut selectors);
        selectors.truncate(rng.usize(1..=if is_canary { 1 } else { 3 }));
        let mut all = Vec::new();
        for selector in selectors {
            // There are few names, so that a variant often stays while its route changes.
            all.push((format!("v{}", rng.u8(..4)), selector));
        }
        Self {
            all,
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
            .any(|(_, selector)| matches!(selector, Selector::Share(_)));
        match model.name {
            "nginx" => !self.all.is_empty(),
            "traefik-gateway" => has_share && !bypasses && is_teams,
            _ => has_share && !bypasses,
        }
    }

    /// Whether any of its matches asks for a method or a header.
    pub fn has_conditions(&self) -> bool {
        let mut selectors = self.all.iter().map(|(_, selector)| selector);
        self.is_only_for_get || selectors.any(|selector| !matches!(selector, Selector::Share(_)))
    }

    pub fn lets_in(&self, request: &Request) -> bool {
        !self.is_only_for_get || request.method == "GET"
    }

    pub fn take_methods_of(&mut self, other: &Self) {
        self.is_only_for_get |= other.is_only_for_get;
    }

    /// The functions that may get a request. `own` is the route's.
    pub fn functions<'a>(&'a self, own: &'a str, request: &Request) -> Vec<&'a str> {
        let mut shares = Vec::new();
        let mut rest = 100;
        for (function, selector) in &self.all {
            match *selector {
                Selector::Header if !request.headers.is_empty() => return vec![function],
                Selector::Put if request.method == "PUT" => return vec![function],
                Selector::Share(weight @ 1..) => {
                    shares = vec![function.as_str()];
                    rest = 100 - weight;
                }
                _ => {}
            }
        }
        if rest > 0 {
            shares.push(own);
        }
        shares
    }

    /// Adds `variants` and `methods` to a route's fields, if it has either.
    pub fn add_to(&self, route: &mut Value) {
        if *self == Self::default() {
            return;
        }
        let mut variants = Vec::new();
        for (function, selector) in &self.all {
            variants.push(match selector {
                Selector::Header => json!({"function": function, "headers": {HEADER.0: HEADER.1}}),
                Selector::Put => json!({"function": function, "methods": ["PUT"]}),
                Selector::Share(weight) => json!({"function": function, "weight": weight}),
            });
        }
        route["variants"] = json!(variants);
        route["methods"] = if self.is_only_for_get {
            json!(["GET"])
        } else {
            Value::Null
        };
    }
}
