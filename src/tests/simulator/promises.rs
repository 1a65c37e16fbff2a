//! What users are promised, worked out from their specs alone.
//!
//! A request goes where the last good spec or a later one would send it, with that spec's guards. So it reaches no other
//! function and none of the gateway's own pages, no guard is lost, and it goes nowhere only if one of them says so. A route whose
//! guards are changing may be withdrawn or closed, and has to be if it cannot get them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::guards::BASIC_AUTH;
use super::models::{Answer, Request, host_matches, is_under};
use super::scenario::{HOSTS, Route, Spec, UNNAMED_HOST};
use super::setup::Setup;
use super::waivers::Waiver;
use crate::api::Key;

#[derive(Clone, Debug, Default)]
pub struct Promises {
    /// For each FunctionIngress, its valid specs from the last that was Ready. `None` is a time when it did not exist.
    pub specs: BTreeMap<&'static str, Vec<Option<Spec>>>,
    /// Every spec that anyone has had, and so every path that another may have lost.
    past: Vec<(&'static str, Option<Spec>)>,
    /// A request that someone else's Ingress gets.
    pub foreign: Option<Request>,
    /// Each FunctionIngress's latest spec, even if that is invalid.
    pub latest: BTreeMap<&'static str, Option<Spec>>,
    /// Those whose guards have changed since they were last Ready.
    pub may_withdraw: BTreeSet<&'static str>,
    /// The FunctionIngress that is in a team's namespace.
    pub team: Option<&'static str>,
    /// The team has no grant.
    pub is_revoked: bool,
    guards_attach: bool,
    /// The entry points at which a named host hides a wildcard's routes.
    hiding_wildcards: Vec<&'static str>,
    ranks_paths_first: bool,
    /// The entry points at which the user's own guard is the very annotation that `basicAuth` is spelt with.
    annotated_logins: Vec<&'static str>,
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
    let is_there = spec.is_at(request.entry_point);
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
    fn is_on_named_host(&self) -> bool {
        self.rank.0
    }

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
                let namespace = if spec.is_teams { ".team" } else { "" };
                let got = path.strip_prefix(&format!("/function/{function}{namespace}"));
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
    pub fn new(setup: &Setup, team: Option<&'static str>) -> Self {
        let mut hiding_wildcards = setup.entry_points();
        hiding_wildcards.retain(|at| {
            !setup.model_at(at).falls_through && Waiver::NamedHostHidesWildcard.applies()
        });
        let mut annotated_logins = setup.entry_points();
        annotated_logins.retain(|at| setup.model_at(at).name == "nginx");
        Self {
            team,
            annotated_logins,
            guards_attach: setup.has("envoy-gateway")
                && Waiver::AttachedGuardTakesItsOwnWrite.applies(),
            hiding_wildcards,
            ranks_paths_first: setup.has("traefik-gateway")
                && Waiver::WildcardPathOutranksNamedHost.applies(),
            ..Self::default()
        }
    }

    pub fn key_of(&self, name: &str) -> Key {
        Key::new(
            if self.team == Some(name) {
                "team"
            } else {
                "openfaas"
            },
            name,
        )
    }

    /// A user has edited a FunctionIngress, or with `None` deleted it.
    pub fn add(&mut self, name: &'static str, spec: Option<Spec>) {
        self.specs.entry(name).or_insert_with(|| vec![None]);
        self.latest.insert(name, spec.clone());
        let Some(new) = spec.filter(|spec| !(spec.is_teams && self.is_revoked)) else {
            return self.push(name, None);
        };
        let guards = |spec: &Spec| {
            Vec::from_iter(
                spec.routes
                    .iter()
                    .map(|it| (it.path.clone(), it.is_exact, spec.guards_of(it))),
            )
        };
        let changes_guards = self.specs[name]
            .iter()
            .flatten()
            .any(|old| guards(old) != guards(&new));
        if new.has_policy_guard() && (changes_guards || self.guards_attach) {
            self.may_withdraw.insert(name);
        }
        for step in self.steps_towards(&new, name) {
            self.add_step(name, step);
        }
        if new.is_valid() {
            self.push(name, Some(new));
        }
    }

    pub fn toggle_grant(&mut self) {
        let team = self.team.unwrap();
        self.is_revoked = !self.is_revoked;
        if self.is_revoked {
            self.may_withdraw.insert(team);
            for old in self.specs[team].clone().into_iter().flatten() {
                self.add_step(team, old.with_variants_of(None));
            }
        }
        self.add(team, self.latest[team].clone());
    }

    /// The FunctionIngress is Ready, so no earlier spec of its may be served any more.
    pub fn keep_only_latest(&mut self, name: &str) {
        let specs = self.specs.get_mut(name).unwrap();
        specs.drain(..specs.len() - 1);
        self.may_withdraw.remove(name);
    }

    fn push(&mut self, name: &'static str, spec: Option<Spec>) {
        self.specs.get_mut(name).unwrap().push(spec.clone());
        self.past.push((name, spec));
    }

    /// Allows a form that no spec has had, and that the objects may pass through.
    fn add_step(&mut self, name: &'static str, step: Spec) {
        let (specs, step) = (self.specs.get_mut(name).unwrap(), Some(step));
        if !specs.contains(&step) && step != self.latest[name] {
            specs.insert(0, step.clone());
            self.past.push((name, step));
        }
    }

    fn steps_towards(&self, new: &Spec, name: &str) -> Vec<Spec> {
        let mut steps = Vec::new();
        let has_canaries =
            |spec: &Spec| spec.class.is_some() && Waiver::CanaryTakesItsOwnWrite.applies();
        if new.is_valid() && has_canaries(new) {
            steps.push(new.with_variants_of(None));
        }
        for old in self.specs[name].iter().flatten() {
            if self.may_withdraw.contains(name) && has_canaries(old) {
                steps.push(old.with_variants_of(None));
            }
            if new.is_valid() && has_canaries(new) {
                steps.push(new.with_variants_of(Some(old)));
                steps.push(old.without_variants_in_the_way_of(new));
            }
            if new.is_valid() && Waiver::MethodLeavesEarly.applies() {
                steps.push(old.with_methods_of(new));
            }
        }
        steps
    }

    pub fn allow_for_unsupported_routes(&mut self, name: &'static str) {
        if let Some(new) = self.latest[name].clone()
            && Waiver::UnsupportedRouteFollowsShorterMount.applies()
        {
            for old in self.specs[name].clone().into_iter().flatten() {
                self.add_step(name, new.with_mounts_of(&old));
            }
        }
    }

    /// Whether a request may get this answer while an edit of `edited` is being written.
    pub fn allow_meanwhile(&self, edited: &str, request: &Request, answer: &Answer) -> bool {
        if self.allow(request, answer) {
            return true;
        }
        let mut without_canaries = self.clone();
        for (name, specs) in &mut without_canaries.specs {
            for spec in specs.iter_mut().flatten() {
                if *name != edited && spec.class.is_some() {
                    *spec = spec.with_variants_of(None);
                }
            }
        }
        Waiver::NeighboursCanaryLags.applies() && without_canaries.allow(request, answer)
    }

    /// Whether the request's host may have routes of its own, which hide those of a wildcard.
    fn may_be_hidden(&self, request: &Request) -> bool {
        let names_host = |spec: &Spec| {
            spec.is_at(request.entry_point) && spec.all_hosts().any(|host| host == request.host)
        };
        let is_foreign = self
            .foreign
            .as_ref()
            .is_some_and(|foreign| foreign.host == request.host);
        self.hiding_wildcards.contains(&request.entry_point)
            && (is_foreign || self.specs.values().flatten().flatten().any(names_host))
    }

    /// Whether a request gets to a mount without a kind of guard that the latest spec asks of it.
    pub fn is_open(&self, request: &Request, answer: &Answer) -> bool {
        let Answer::Reached {
            guards, is_guarded, ..
        } = answer
        else {
            return false;
        };
        let lacks = |name: &str, claim: Claim| {
            let latest = self.latest[name]
                .iter()
                .flat_map(|spec| spec.routes.iter().map(move |route| (spec, route)));
            let mut asked = latest
                .filter(|(_, route)| route.is_at(claim.route))
                .flat_map(|(spec, it)| spec.guards_of(it));
            let is_by_annotation = |kind| {
                kind == BASIC_AUTH
                    && *is_guarded
                    && self.annotated_logins.contains(&request.entry_point)
            };
            asked.any(|(kind, _)| !guards.contains_key(kind) && !is_by_annotation(kind))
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
        if *answer == Answer::Nowhere {
            let is_hidden = self.may_be_hidden(request);
            let may_give_none = |claim: &Option<Claim>| {
                claim.is_none_or(|claim| is_hidden && !claim.is_on_named_host())
            };
            return all.iter().all(|claims| claims.iter().any(may_give_none))
                || self.may_lose_exact(request);
        }
        if self.ranks_paths_first && self.may_go_to_wildcard(request, answer, &all) {
            return true;
        }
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

    /// Whether an Exact route for the request may be withdrawn.
    fn may_lose_exact(&self, request: &Request) -> bool {
        let has_exact = |spec| {
            claims(spec, request)
                .iter()
                .any(|claim| claim.route.is_exact)
        };
        Waiver::BarePathReturnsLate.applies()
            && self
                .past
                .iter()
                .any(|(name, spec)| self.may_withdraw.contains(name) && has_exact(spec))
    }

    /// Whether a wildcard's route gives this answer, and has a path or conditions that can beat the `rightful` routes.
    fn may_go_to_wildcard(
        &self,
        request: &Request,
        answer: &Answer,
        rightful: &[Vec<Option<Claim>>],
    ) -> bool {
        if request.host != HOSTS[0] {
            return false;
        }
        let unnamed = Request {
            host: UNNAMED_HOST.into(),
            ..request.clone()
        };
        for claim in self.candidates(&unnamed).iter().flatten().flatten() {
            let is_no_longer = |other: &Option<Claim>| {
                other.is_none_or(|other| other.route.rank() <= claim.route.rank())
            };
            let can_win = claim.route.variants.has_conditions()
                || rightful
                    .iter()
                    .all(|theirs| theirs.iter().any(is_no_longer));
            if can_win && claim.gives(request, answer, false) {
                return true;
            }
        }
        false
    }

    /// For each FunctionIngress, the routes that its specs could give the request to. `None` is no route.
    fn candidates(&self, request: &Request) -> Vec<Vec<Option<Claim<'_>>>> {
        let may_lack_bare_path =
            matches!(request.entry_point, "f5" | "haproxy") && self.may_lose_exact(request);
        let may_be_late = |claim: &Claim| {
            may_lack_bare_path && !claim.route.is_exact && claim.route.path == request.path
        };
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
            let may_be_withdrawn =
                self.may_withdraw.contains(name) && Waiver::WithdrawnRouteFallsThrough.applies();
            let mut own = Vec::new();
            for claims in specs.iter().map(|spec| claims(spec, request)) {
                let contested = claims
                    .iter()
                    .take_while(|claim| {
                        is_contested(claim) || may_be_withdrawn || may_be_late(claim)
                    })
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
