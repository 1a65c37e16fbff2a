//! Fits routes into as few HTTPRoutes as the API's limit allows. The routes in one HTTPRoute have one policy.

use serde_json::Value;

use super::copies::Copies;
use super::rules::Spelt;
use super::spelt_routes::SpeltRoutes;
use crate::api::function_ingress::MAX_ROUTES;
use crate::api::gateway::{HttpRouteSpec, MAX_MATCHES, MAX_RULES, ParentReference};
use crate::api::{Kind, Object, Spec};
use crate::model::{Mount, Problem, Record, ValidSpec, WantedObject};

/// The role of the HTTPRoutes that lead to back ends. A role goes into its objects' names, so it can never change.
pub const FORWARDING: &str = "httproute";
/// The role of the HTTPRoutes that redirect to HTTPS.
pub const TO_HTTPS: &str = "redirect";
/// The role of the HTTPRoutes for the hosts in `redirectFrom`.
pub const TO_DOMAIN: &str = "redirectFrom";

/// How one FunctionIngress's routes are to be packed.
pub struct Packing<'a> {
    pub spec: &'a ValidSpec,
    pub own: &'a [Object],
    /// Makes each route the last rule of an HTTPRoute of its own. Where paths rank before hosts, that is the only way
    /// for a wildcard to lose to a named host with the same path.
    pub ranks_low: bool,
    /// Gives each route an HTTPRoute of its own too, with its rank in this annotation.
    pub priority: Option<&'static str>,
    /// False where the rules only redirect, so that the routes' policies do not matter.
    pub has_policy: bool,
    /// The names of HTTPRoutes that are to get no routes.
    pub retired: Vec<String>,
}

/// An HTTPRoute, and the kind and spec of each policy that is to attach to it.
pub type PackedRoute = (WantedObject, Vec<(Kind, Value)>);

/// One numbered HTTPRoute, while it is being filled.
#[derive(Default)]
struct Bin<'a> {
    /// The record of the HTTPRoute as it is now, if it exists.
    stored: Option<Record>,
    is_retired: bool,
    routes: Vec<Spelt<'a>>,
    /// The fingerprint of those routes' policy.
    policy: Option<String>,
}

/// How well a bin suits a route. Every route is offered one kind of fit before any is offered the next.
#[derive(Clone, Copy)]
enum Fit {
    /// The HTTPRoute has the route now, with the same policy.
    SameRouteAndPolicy,
    /// The HTTPRoute has the route now.
    SameRoute,
    /// Any HTTPRoute whose policy this route would not be the first to change. An HTTPRoute gets another policy only
    /// from a route that it has, as the routes that are leaving it would get that policy too.
    AnyWithRoom,
}

impl Bin<'_> {
    fn suits(&self, fit: Fit, route: &Spelt, policy: &Option<String>) -> bool {
        let has_route = self
            .stored
            .as_ref()
            .is_some_and(|stored| stored.mounts.contains(&route.route.mount));
        let keeps_policy = self
            .stored
            .as_ref()
            .is_none_or(|stored| stored.policy == *policy);
        match fit {
            Fit::SameRouteAndPolicy => has_route && keeps_policy,
            Fit::SameRoute => has_route,
            Fit::AnyWithRoom => keeps_policy || !self.routes.is_empty(),
        }
    }

    /// Whether the HTTPRoute would stay within the API's limits with one more route.
    fn is_within_limits_with(&self, route: &Spelt) -> bool {
        let mut rules = 0;
        let mut matches = 0;
        for spelt in self.routes.iter().chain([route]) {
            for rule in &spelt.rules {
                rules += 1;
                matches += rule.matches.len();
            }
        }
        rules <= MAX_RULES && matches <= MAX_MATCHES
    }
}

impl Packing<'_> {
    /// The HTTPRoutes of one role. A withheld route takes no room in them, and gets one of its own.
    pub fn pack(
        &self,
        role: &str,
        parents: &[ParentReference],
        routes: SpeltRoutes,
    ) -> Result<Vec<PackedRoute>, Problem> {
        let bins = self.fill_bins(role, routes.served);
        let filled = bins.iter().filter(|bin| !bin.routes.is_empty()).count();
        let copies = Copies {
            routes: filled + routes.withheld.len(),
            others: 0,
        };
        copies.check(self.spec)?;

        let mut packed = Vec::new();
        for (number, bin) in bins.into_iter().enumerate() {
            if !bin.routes.is_empty() {
                packed.push(self.http_route(&self.name(role, number), parents, bin.routes));
            }
        }
        for spelt in routes.withheld {
            let name = self.spec.name_for(&[role, &spelt.route.mount.to_string()]);
            let (mut http_route, policies) = self.http_route(&name, parents, vec![spelt]);
            http_route.is_withheld = true;
            packed.push((http_route, policies));
        }
        Ok(packed)
    }

    /// Puts each route in a bin. A route stays in the HTTPRoute that it is in, because a move takes two writes.
    fn fill_bins<'a>(&self, role: &str, routes: Vec<Spelt<'a>>) -> Vec<Bin<'a>> {
        let mut bins = self.existing_bins(role);
        bins.resize_with(bins.len() + routes.len(), Bin::default);
        let mut unplaced = Vec::new();
        for route in routes {
            let policy = if self.has_policy {
                route.route.policy.fingerprint()
            } else {
                None
            };
            unplaced.push((route, policy));
        }
        for fit in [Fit::SameRouteAndPolicy, Fit::SameRoute, Fit::AnyWithRoom] {
            for (route, policy) in std::mem::take(&mut unplaced) {
                let mut candidates = bins.iter_mut();
                match candidates.find(|bin| {
                    bin.suits(fit, &route, &policy) && self.has_room(bin, &route, &policy)
                }) {
                    Some(bin) => {
                        bin.routes.push(route);
                        bin.policy = policy;
                    }
                    None => unplaced.push((route, policy)),
                }
            }
        }
        bins
    }

    fn has_room(&self, bin: &Bin, route: &Spelt, policy: &Option<String>) -> bool {
        if bin.is_retired {
            return false;
        }
        let can_share = !self.ranks_low && self.priority.is_none();
        bin.routes.is_empty()
            || (can_share && bin.policy == *policy && bin.is_within_limits_with(route))
    }

    /// An empty bin for each numbered HTTPRoute, up to the last that can exist.
    fn existing_bins<'a>(&self, role: &str) -> Vec<Bin<'a>> {
        let mut not_found_yet = self
            .own
            .iter()
            .filter(|object| object.kind == Kind::HttpRoute)
            .count();
        let mut bins = Vec::new();
        while not_found_yet > 0 && bins.len() <= 2 * MAX_ROUTES {
            let name = self.name(role, bins.len());
            let mut bin = Bin {
                is_retired: self.retired.contains(&name),
                ..Bin::default()
            };
            if let Some(existing) = Object::find(self.own, Kind::HttpRoute, &name) {
                bin.stored = Record::of(existing);
                not_found_yet -= 1;
            }
            bins.push(bin);
        }
        bins
    }

    fn name(&self, role: &str, number: usize) -> String {
        if role == FORWARDING && number == 0 {
            return self.spec.key.name().into();
        }
        self.spec.name_for(&[role, &number.to_string()])
    }

    /// The HTTPRoute for some routes. They all have the same hosts and policy, so the first speaks for all.
    fn http_route(
        &self,
        name: &str,
        parents: &[ParentReference],
        mut routes: Vec<Spelt>,
    ) -> PackedRoute {
        routes.sort_by_key(|spelt| spelt.route.index);
        let record = self.record(&routes);
        let mut spec = HttpRouteSpec {
            parent_refs: parents.to_vec(),
            ..HttpRouteSpec::default()
        };
        let mut policies = Vec::new();
        if let Some(first) = routes.first_mut() {
            policies = std::mem::take(&mut first.attached);
            for host in self.spec.hosts_of(first.route) {
                if !host.is_any() {
                    spec.hostnames.push(host.as_str().into());
                }
            }
        }
        for spelt in routes {
            spec.rules.extend(spelt.rules);
        }
        if self.ranks_low {
            // The rule that serves goes after those that turn requests away.
            spec.rules.sort_by_key(|rule| !rule.backend_refs.is_empty());
        }

        let mut object = self
            .spec
            .object(Kind::HttpRoute, name, Spec::HttpRoute(spec));
        object.meta.annotations = self.spec.annotations.clone();
        if let Some(key) = self.priority
            && let Some(mount) = record.mounts.first()
            && !object.meta.annotations.contains_key(key)
        {
            object
                .meta
                .annotations
                .insert(key.into(), priority_of(mount).to_string().into());
        }
        (
            WantedObject {
                object,
                record,
                is_withheld: false,
            },
            policies,
        )
    }

    fn record(&self, routes: &[Spelt]) -> Record {
        let spec = self.spec;
        let mut record = Record {
            secret: spec.secret().map(String::from),
            ..Record::default()
        };
        for parent in &spec.parents {
            let listener = parent.claimed_listener(spec);
            record
                .parents
                .push((parent.gateway.to_string(), listener.into()));
        }
        for Spelt {
            route, outranks, ..
        } in routes
        {
            record.mounts.push(route.mount.clone());
            if *outranks {
                record.outranking.push(route.mount.clone());
            }
            record.has_variants |= !route.methods.is_empty() || !route.variants.is_empty();
        }
        if let Some(Spelt { route, .. }) = routes.first() {
            record.redirects = route.redirects;
            if self.has_policy {
                record.policy = route.policy.fingerprint();
                record.guards = route.policy.guards();
            }
        }
        record
    }
}

/// The number for a proxy's priority annotation. The longer path wins, and an Exact one beats a Prefix of its length.
fn priority_of(mount: &Mount) -> usize {
    let rank = mount.rank();
    if rank.beats_a_prefix {
        2 * rank.path_length + 1
    } else {
        2 * rank.path_length
    }
}
