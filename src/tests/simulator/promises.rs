//! What users are promised, worked out from their specs alone.
//!
//! A request goes where the last good spec or a later one would send it, with that spec's guards. So it reaches no other
//! function and none of the gateway's own pages, no guard is lost, and it goes nowhere only if one of them says so. A route whose
//! guards are changing may be withdrawn or closed, and has to be if it cannot get them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::models::{Answer, Request, host_matches, is_under};
use super::scenario::{Route, Spec};

#[derive(Clone, Debug, Default)]
pub struct Promises {
    /// For each FunctionIngress, its valid specs from the last that was Ready. `None` is a time when it did not exist.
    pub specs: BTreeMap<&'static str, Vec<Option<Spec>>>,
    /// Every spec that anyone has had, and so every path that another may have lost.
    past: Vec<(&'static str, Option<Spec>)>,
    /// A request that someone else's Ingress gets.
    pub foreign: Option<Request>,
    /// Each FunctionIngress's latest spec, even if that is invalid.
    latest: BTreeMap<&'static str, Option<Spec>>,
    /// Those whose guards have changed since they were last Ready.
    pub may_withdraw: BTreeSet<&'static str>,
    /// A guard is an object of its own that attaches to the route. It can then be on a route that needs none, for a moment,
    /// and a route that needs one is closed while both change.
    pub guards_attach: bool,
}

/// What gets the requests to a host in `redirectFrom`.
static REDIRECT: LazyLock<Route> = LazyLock::new(Route::default);

/// Where one spec sends a request.
#[derive(Clone, Copy)]
struct Claim<'a> {
    /// A named host beats a wildcard, then an Exact path a Prefix, then the longer the shorter.
    rank: (bool, (bool, usize)),
    spec: &'a Spec,
    route: &'a Route,
}

/// Those of its routes that match, the winner first.
fn claims<'a>(spec: &'a Option<Spec>, request: &Request) -> Vec<Claim<'a>> {
    let Some(spec) = spec else { return Vec::new() };
    let is_there = spec.class == Some(request.entry_point)
        || (spec.has_parent && request.entry_point.starts_with("http"));
    if is_there && spec.redirect_from() == Some(&request.host) {
        return vec![Claim {
            rank: (true, REDIRECT.rank()),
            spec,
            route: &REDIRECT,
        }];
    }
    let hosts = spec
        .hosts
        .iter()
        .filter(|host| is_there && host_matches(host, &request.host));
    let Some(is_named) = hosts.map(|host| *host == request.host).max() else {
        return Vec::new();
    };
    let matches = |route: &&Route| {
        if route.is_exact {
            request.path == route.path
        } else {
            is_under(&request.path, &route.path)
        }
    };
    let claim = |route| Claim {
        rank: (is_named, Route::rank(route)),
        spec,
        route,
    };
    let mut claims: Vec<_> = spec
        .routes
        .iter()
        .filter(matches)
        .filter(|it| it.variants.lets_in(request))
        .map(claim)
        .collect();
    claims.sort_by_key(|claim| std::cmp::Reverse(claim.rank));
    claims
}

impl Claim<'_> {
    fn gives(&self, request: &Request, answer: &Answer, may_add_guards: bool) -> bool {
        let Self { spec, route, .. } = self;
        let redirects =
            route.function.is_empty() || (spec.redirects && request.entry_point == "http");
        let Answer::Reached {
            service,
            path,
            is_guarded,
            guards,
        } = answer
        else {
            return redirects && *answer == Answer::Redirected;
        };
        let rest = &request.path[route.path.len()..];
        let is_right_place = route
            .variants
            .functions(&route.function, request)
            .into_iter()
            .any(|function| {
                let got = path.strip_prefix(&format!("/function/{function}"));
                match route.bypasses {
                    true => service == function && *path == request.path,
                    // A share goes through a copy of the gateway's Service.
                    false => {
                        service.starts_with("gateway")
                            && got.is_some_and(|got| got == rest || (rest.is_empty() && got == "/"))
                    }
                }
            });
        let asked = spec.guards_of(route);
        let has_its_guards = *guards == asked || (may_add_guards && asked.is_empty());
        is_right_place && *is_guarded == spec.is_guarded() && has_its_guards && !redirects
    }
}

impl Promises {
    pub fn add(&mut self, name: &'static str, spec: Option<Spec>) {
        let guards = |spec: &Spec| {
            Vec::from_iter(
                spec.routes
                    .iter()
                    .map(|it| (it.path.clone(), it.is_exact, spec.guards_of(it))),
            )
        };
        let earlier = self.specs.entry(name).or_insert_with(|| vec![None]);
        let asks_anew = |new: &Spec| {
            self.guards_attach
                || earlier
                    .iter()
                    .flatten()
                    .any(|old| guards(old) != guards(new))
        };
        self.may_withdraw.extend(
            spec.iter()
                .filter(|new| new.has_policy_guard() && asks_anew(new))
                .map(|_| name),
        );
        self.latest.insert(name, spec.clone());
        let is_valid = spec.as_ref().is_none_or(Spec::is_valid);
        // A canary is written after its route's own Ingress. It goes first if that is withdrawn or gets another Service.
        let mut steps = Vec::new();
        for new in spec.iter().filter(|new| is_valid && new.class.is_some()) {
            steps.extend(
                earlier
                    .iter()
                    .map(Option::as_ref)
                    .chain([None])
                    .map(|old| new.with_variants_of(old)),
            );
            let with_canaries = earlier.iter().flatten().filter(|old| old.class.is_some());
            steps.extend(with_canaries.map(|old| old.without_variants_in_the_way_of(new)));
        }
        // A route may lose a method before the shorter ones are as they should be.
        for new in spec.iter().filter(|_| is_valid) {
            steps.extend(earlier.iter().flatten().map(|old| old.with_methods_of(new)));
        }
        let withdrawn = earlier
            .iter()
            .flatten()
            .filter(|old| old.class.is_some() && self.may_withdraw.contains(name));
        steps.extend(withdrawn.map(|old| old.with_variants_of(None)));
        for step in steps.into_iter().map(Some).filter(|step| *step != spec) {
            if !earlier.contains(&step) {
                self.past.push((name, step.clone()));
                earlier.insert(
                    if is_valid {
                        earlier.len()
                    } else {
                        earlier.len() - 1
                    },
                    step,
                );
            }
        }
        if is_valid {
            earlier.push(spec.clone());
            self.past.push((name, spec));
        }
    }

    /// A mount that gets the requests of a new route that is unsupported can be edited, and they follow the edit.
    pub fn allow_for_unsupported_routes(&mut self, name: &'static str) {
        let Some((specs, Some(new))) = self.specs.get_mut(name).zip(self.latest.get(name)) else {
            return;
        };
        for step in Vec::from_iter(
            specs
                .iter()
                .flatten()
                .map(|old| Some(new.with_mounts_of(old))),
        ) {
            if !specs.contains(&step) {
                specs.insert(specs.len() - 1, step.clone());
                self.past.push((name, step));
            }
        }
    }

    /// An edit can make a neighbour respell its path. That one's canary gets no requests until it has followed.
    pub fn without_neighbours_canaries(&self, edited: &str) -> Self {
        let mut promises = self.clone();
        let neighbours = promises
            .specs
            .iter_mut()
            .filter(|(name, _)| **name != edited);
        for spec in neighbours
            .flat_map(|(_, specs)| specs)
            .flatten()
            .filter(|spec| spec.class.is_some())
        {
            *spec = spec.with_variants_of(None);
        }
        promises
    }

    /// Whether a request gets to a mount without a kind of guard that the latest spec asks of it.
    pub fn is_open(&self, request: &Request, answer: &Answer) -> bool {
        let Answer::Reached { guards, .. } = answer else {
            return false;
        };
        let lacks = |name: &str, claim: Claim| {
            let latest = self.latest[name]
                .iter()
                .flat_map(|spec| spec.routes.iter().map(move |route| (spec, route)));
            let mut asked = latest
                .filter(|(_, route)| route.is_at(claim.route))
                .flat_map(|(spec, it)| spec.guards_of(it));
            asked.any(|(kind, _)| !guards.contains_key(kind))
        };
        let all = self
            .past
            .iter()
            .flat_map(|(name, spec)| claims(spec, request).into_iter().map(move |it| (name, it)));
        let mut giving = all
            .filter(|(_, claim)| claim.gives(request, answer, false))
            .peekable();
        giving.peek().is_some() && giving.all(|(name, claim)| lacks(name, claim))
    }

    /// Each FunctionIngress may be at any of its specs, whatever the others are at.
    pub fn allow(&self, request: &Request, answer: &Answer) -> bool {
        let place = |it: &Request| (it.entry_point, it.host.clone(), it.path.clone());
        if self
            .foreign
            .as_ref()
            .is_some_and(|foreign| place(foreign) == place(request))
        {
            return matches!(answer, Answer::Reached { service, .. } if service == "theirs");
        }
        let all = self.candidates(request);
        if *answer == Answer::Closed {
            let may_close = |(name, claims): (_, &Vec<Option<Claim>>)| {
                self.may_withdraw.contains(name)
                    && claims
                        .iter()
                        .flatten()
                        .any(|it| !it.spec.guards_of(it.route).is_empty())
            };
            return self.guards_attach && self.specs.keys().zip(&all).any(may_close);
        }
        // When an Exact route is withdrawn, a Prefix that had left it the bare path takes a write to get that back.
        // Until then the request goes nowhere, or to a shorter path.
        let may_lose_exact = self.past.iter().any(|(name, spec)| {
            self.may_withdraw.contains(name)
                && claims(spec, request)
                    .iter()
                    .any(|claim| claim.route.is_exact)
        });
        if *answer == Answer::Nowhere {
            return all.iter().all(|claims| claims.iter().any(Option::is_none)) || may_lose_exact;
        }
        let ties = matches!(request.entry_point, "f5" | "haproxy");
        all.iter().enumerate().any(|(owner, claims)| {
            let may_add_guards = self.guards_attach && claims.len() > 1;
            claims
                .iter()
                .flatten()
                .filter(|claim| claim.gives(request, answer, may_add_guards))
                .any(|claim| {
                    // Only one that is changing can be in the middle of handing the very same path over.
                    let gives_way = |theirs: &Vec<Option<Claim>>| {
                        let is_lower = |other: &Claim| {
                            other.rank < claim.rank
                                || (other.rank == claim.rank && theirs.len() > 1)
                                || (may_lose_exact && ties && other.route.path == request.path)
                        };
                        theirs
                            .iter()
                            .any(|other| other.as_ref().is_none_or(is_lower))
                    };
                    all.iter()
                        .enumerate()
                        .all(|(other, theirs)| other == owner || gives_way(theirs))
                })
        })
    }

    /// For each FunctionIngress, the routes that its specs could give the request to. `None` is no route.
    fn candidates(&self, request: &Request) -> Vec<Vec<Option<Claim<'_>>>> {
        let mut candidates = Vec::new();
        for (name, specs) in &self.specs {
            // A route that has lost a conflict is not there until its path is free and it has been written.
            let others = || {
                self.past
                    .iter()
                    .filter(|(other, _)| other != name)
                    .flat_map(|(_, spec)| claims(spec, request))
            };
            let is_contested =
                |claim: &Claim| specs.len() > 1 && others().any(|other| other.rank == claim.rank);
            let mut own = Vec::new();
            for claims in specs.iter().map(|spec| claims(spec, request)) {
                let contested = claims
                    .iter()
                    .take_while(|claim| is_contested(claim) || self.may_withdraw.contains(name))
                    .count();
                own.extend((0..=contested).map(|at| claims.get(at).copied()));
            }
            candidates.push(own);
        }
        candidates
    }

    /// The routes that an edit leaves as they are, although it may move them to other hosts or proxies.
    pub fn lasting(&self, name: &str) -> Vec<&Route> {
        let [Some(old), Some(new)] = &self.specs[name][..] else {
            return Vec::new();
        };
        if self.may_withdraw.contains(name) {
            return Vec::new();
        }
        let lasts = |route: &&Route| {
            let same = |it: &Route| (it.function.clone(), it.bypasses, it.variants.clone());
            new.routes
                .iter()
                .any(|kept| kept.is_at(route) && same(kept) == same(route))
        };
        // One that meets another FunctionIngress's on the same path may have to wait for that to give way.
        let others = || {
            self.specs
                .iter()
                .filter(|(other, _)| **other != name)
                .flat_map(|(_, specs)| specs.iter().flatten())
        };
        let is_alone = |route: &&Route| {
            others()
                .flat_map(|spec| &spec.routes)
                .all(|other| other.path != route.path)
        };
        old.routes
            .iter()
            .filter(lasts)
            .filter(is_alone)
            .filter(|route| route.function != "n")
            .collect()
    }
}
