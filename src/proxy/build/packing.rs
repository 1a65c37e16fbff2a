//! Fits routes into as few HTTPRoutes as the API's limit allows. The routes in one HTTPRoute have one policy.

use serde_json::Value;

use super::copies;
use super::rules::Spelt;
use crate::api::function_ingress::MAX_ROUTES;
use crate::api::gateway::{HttpRouteSpec, MAX_MATCHES, MAX_RULES, ParentRef};
use crate::api::{Kind, Object, Spec};
use crate::model::{Mount, Problem, Record, ValidSpec, WantedObject};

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
pub type Packed = (WantedObject, Vec<(Kind, Value)>);

/// One numbered HTTPRoute.
#[derive(Default)]
struct Bin<'a> {
    /// `None` if it does not exist.
    now: Option<Record>,
    is_retired: bool,
    routes: Vec<Spelt<'a>>,
    policy: Option<String>,
}

impl Packing<'_> {
    /// A route stays in the HTTPRoute that it is in, because a move takes two writes. Withheld routes take no room.
    pub fn pack(
        &self,
        role: &str,
        parents: &[ParentRef],
        [routes, withheld]: [Vec<Spelt>; 2],
    ) -> Result<Vec<Packed>, Problem> {
        let mut bins = self.present(role);
        bins.resize_with(bins.len() + routes.len(), Bin::default);
        let can_share = !self.ranks_low && self.priority.is_none();
        let policy_of =
            |spelt: &Spelt| spelt.route.policy.fingerprint().filter(|_| self.has_policy);
        let mut unplaced: Vec<_> = routes
            .into_iter()
            .map(|spelt| (policy_of(&spelt), spelt))
            .collect();
        // Those whose policy stays have the first claim. And an HTTPRoute gets another policy only from a route that it
        // has, as the routes that are leaving it would get that policy too.
        for round in 0..3 {
            for (policy, spelt) in std::mem::take(&mut unplaced) {
                let fits = |bin: &&mut Bin| {
                    let has_it = bin
                        .now
                        .as_ref()
                        .is_some_and(|now| now.mounts.contains(&spelt.route.mount));
                    let had_policy = bin.now.as_ref().is_none_or(|now| now.policy == policy);
                    let rules = || bin.routes.iter().chain([&spelt]).flat_map(|it| &it.rules);
                    let is_small = rules().count() <= MAX_RULES
                        && rules().map(|it| it.matches.len()).sum::<usize>() <= MAX_MATCHES;
                    let has_room =
                        bin.routes.is_empty() || (can_share && bin.policy == policy && is_small);
                    !bin.is_retired
                        && has_room
                        && [
                            has_it && had_policy,
                            has_it,
                            had_policy || !bin.routes.is_empty(),
                        ][round]
                };
                match bins.iter_mut().find(fits) {
                    Some(bin) => {
                        bin.routes.push(spelt);
                        bin.policy = policy;
                    }
                    None => unplaced.push((policy, spelt)),
                }
            }
        }

        copies::check(
            self.spec,
            bins.iter().filter(|bin| !bin.routes.is_empty()).count() + withheld.len(),
            0,
        )?;
        let used = bins
            .into_iter()
            .enumerate()
            .filter(|(_, bin)| !bin.routes.is_empty());
        let mut objects: Vec<_> = used
            .map(|(number, bin)| self.object(&self.name(role, number), parents, bin.routes))
            .collect();
        for spelt in withheld {
            let name = self.spec.name_for(&[role, &spelt.route.mount.to_string()]);
            let (route, attached) = self.object(&name, parents, vec![spelt]);
            objects.push((
                WantedObject {
                    is_withheld: true,
                    ..route
                },
                attached,
            ));
        }
        Ok(objects)
    }

    /// Each numbered HTTPRoute as it is now, up to the last that can exist.
    fn present<'a>(&self, role: &str) -> Vec<Bin<'a>> {
        let mut unmatched = self
            .own
            .iter()
            .filter(|object| object.kind == Kind::HttpRoute)
            .count();
        let mut bins = Vec::new();
        while unmatched > 0 && bins.len() <= 2 * MAX_ROUTES {
            let name = self.name(role, bins.len());
            let found = Object::find(self.own, Kind::HttpRoute, &name);
            unmatched -= usize::from(found.is_some());
            bins.push(Bin {
                now: found.and_then(Record::of),
                is_retired: self.retired.contains(&name),
                ..Bin::default()
            });
        }
        bins
    }

    fn name(&self, role: &str, number: usize) -> String {
        match (role, number) {
            ("httproute", 0) => self.spec.key.name().into(),
            _ => self.spec.name_for(&[role, &number.to_string()]),
        }
    }

    fn object(&self, name: &str, parents: &[ParentRef], mut routes: Vec<Spelt>) -> Packed {
        let spec = self.spec;
        routes.sort_by_key(|spelt| spelt.route.index);
        let claimed = spec.parents.iter().map(|parent| {
            (
                parent.gateway.to_string(),
                parent.claimed_listener(spec).into(),
            )
        });
        let mut record = Record {
            mounts: routes
                .iter()
                .map(|spelt| spelt.route.mount.clone())
                .collect(),
            outranking: routes
                .iter()
                .filter(|spelt| spelt.outranks)
                .map(|spelt| spelt.route.mount.clone())
                .collect(),
            has_variants: routes
                .iter()
                .any(|spelt| !spelt.route.methods.is_empty() || !spelt.route.variants.is_empty()),
            parents: claimed.collect(),
            secret: spec.secret().map(String::from),
            ..Record::default()
        };
        let (mut hosts, mut attached) = (Vec::new(), Vec::new());
        if let Some(first) = routes.first_mut() {
            (hosts, attached) = (
                spec.hosts_of(first.route),
                std::mem::take(&mut first.attached),
            );
            record.redirects = first.route.redirects;
            if self.has_policy {
                (record.policy, record.guards) = (
                    first.route.policy.fingerprint(),
                    first.route.policy.guards(),
                );
            }
        }
        let mut rules: Vec<_> = routes.into_iter().flat_map(|spelt| spelt.rules).collect();
        if self.ranks_low {
            rules.sort_by_key(|rule| !rule.backend_refs.is_empty());
        }
        let hostnames = hosts
            .iter()
            .filter(|host| !host.is_any())
            .map(|host| host.as_str().into())
            .collect();
        let route = HttpRouteSpec {
            parent_refs: parents.to_vec(),
            hostnames,
            rules,
            ..HttpRouteSpec::default()
        };
        let mut object = spec.object(Kind::HttpRoute, name, Spec::HttpRoute(route));
        object.meta.annotations = spec.annotations.clone();
        if let Some((key, (length, is_exact))) =
            self.priority.zip(record.mounts.first().map(Mount::rank))
        {
            object
                .meta
                .annotations
                .entry(key.into())
                .or_insert_with(|| (2 * length + usize::from(is_exact)).to_string().into());
        }
        (
            WantedObject {
                object,
                record,
                is_withheld: false,
            },
            attached,
        )
    }
}
