//! The first rule of order: **after each write, a request meets its old entry or its wanted one.**
//!
//! The rule looks only at the objects that exist and those that are wanted, so it holds across a refusal, a restart
//! and a further edit. It is why a longer path is written first: if `/` came before `/admin`, it would get requests for
//! `/admin` that it neither had nor is meant to have. For the same reason a longer path is the last to go.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::effect::Effect;
use super::gaps::{Gap, Gaps};
use super::samples::Samples;
use crate::model::{Location, Mount};
use crate::served::{ListenerId, Request, Tables};
use crate::values::Host;

/// Where each request goes now, and where it is meant to go.
pub struct Routing {
    now: Tables,
    /// A copy of `now`, on which a write is tried.
    trial: Tables,
    wanted: Tables,
    gaps: Gaps,
    samples: Samples,
}

/// What may become of one request. There are several outcomes if entries tie.
#[derive(Default)]
struct Answer {
    /// The host and the mount, in lower case, of the route that gets it.
    route: Option<(Host, Mount)>,
    outcomes: Vec<Outcome>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// With the hash of what the entry does.
    Entry(u64),
    Gap(Gap),
}

impl Routing {
    pub fn new(present: &[&Arc<Effect>], wanted: &[&Arc<Effect>], gaps: Gaps) -> Self {
        let (mut empty, mut samples) = (Tables::default(), Samples::default());
        for effect in present.iter().chain(wanted) {
            empty.add_places(&effect.loaded);
            samples.add_object(effect);
        }
        for (location, _) in gaps.all() {
            samples.add_location(location);
        }
        let filled_with = |effects: &[&Arc<Effect>]| {
            let mut tables = empty.clone();
            for effect in effects {
                replace(&mut tables, &Effect::default(), effect);
            }
            tables
        };
        let now = filled_with(present);
        Self {
            trial: now.clone(),
            now,
            wanted: filled_with(wanted),
            gaps,
            samples,
        }
    }

    /// Whether the rule lets one object go from `old` to `new`.
    pub fn allows(&mut self, old: &Effect, new: &Effect) -> bool {
        replace(&mut self.trial, old, new);
        let is_allowed = self.is_trial_right(old, new);
        replace(&mut self.trial, new, old);
        is_allowed
    }

    pub fn note(&mut self, old: &Effect, new: &Effect) {
        replace(&mut self.now, old, new);
        replace(&mut self.trial, old, new);
    }

    /// Whether a route at another location gets this one's requests now.
    pub fn is_caught(&self, at: &Location) -> bool {
        for place in self.now.around(at) {
            for request in self.samples.at(&at.host, &at.mount) {
                let answer = self.answer_now(place, &request);
                if answer.route.is_some() && !answer.is_from(at) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the route at this location gets requests now that another is meant to get.
    pub fn catches_others(&self, at: &Location) -> bool {
        for ((place, host), mounts) in self.under([at]) {
            for request in mounts.iter().flat_map(|mount| self.samples.at(host, mount)) {
                let (now, wanted) = (
                    self.answer_now(place, &request),
                    self.wanted_answer(place, &request),
                );
                if now.is_from(at) && !wanted.is_from(at) && !wanted.is_unsupported() {
                    return true;
                }
            }
        }
        false
    }

    fn is_trial_right(&self, old: &Effect, new: &Effect) -> bool {
        let (was, will_be) = (
            BTreeSet::from_iter(&old.serves),
            BTreeSet::from_iter(&new.serves),
        );
        let changed = was
            .symmetric_difference(&will_be)
            .map(|(location, _)| location);
        let mut checked = BTreeSet::new();
        for ((place, host), mounts) in self.under(changed) {
            // Most of a FunctionIngress's hosts have the same routes, and one of those speaks for all.
            let digests =
                [&self.now, &self.trial, &self.wanted].map(|tables| tables.digests(place, host));
            if self.gaps.is_empty() && !checked.insert((place, digests, mounts.clone())) {
                continue;
            }
            for request in mounts.iter().flat_map(|mount| self.samples.at(host, mount)) {
                if !self.goes_right(place, &request) {
                    return false;
                }
            }
        }
        true
    }

    /// The mounts whose requests routes at these locations could get, on each listener and host.
    fn under<'a>(
        &self,
        locations: impl IntoIterator<Item = &'a Location>,
    ) -> BTreeMap<(&ListenerId, &Host), BTreeSet<&Mount>> {
        let mut under: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let mut mounts_under = BTreeMap::new();
        for location in locations {
            let mounts = mounts_under
                .entry(&location.mount)
                .or_insert_with(|| self.samples.mounts_under(&location.mount));
            for place in self.now.around(location) {
                for host in self.samples.hosts_under(&location.host) {
                    under
                        .entry((place, host))
                        .or_default()
                        .extend(mounts.iter().copied());
                }
            }
        }
        under
    }

    /// The rule, for one request.
    fn goes_right(&self, place: &ListenerId, request: &Request) -> bool {
        let mut before = Answer::from_table(&self.now, place, request);
        let mut after = Answer::from_table(&self.trial, place, request);
        if after.outcomes == before.outcomes && after.route == before.route {
            return true;
        }
        let wanted = self.wanted_answer(place, request);
        // Another's route can go at any time, so it is no cover for one that cannot be served.
        if !wanted.is_unsupported() {
            self.lay_others_over(&mut before, place, request);
            self.lay_others_over(&mut after, place, request);
        }
        // On most proxies a host that has any route gets none of a wildcard's, so those cannot stand in for its own.
        if after.is_from_wider_host_than(&before) && after.is_from_wider_host_than(&wanted) {
            return false;
        }
        if after.outcomes == before.outcomes {
            return true;
        }

        if after.outcomes.is_empty() {
            return wanted.outcomes.is_empty();
        }
        // A mount that already gets an unsupported route's requests may go on getting them, or it could never be edited.
        if wanted.is_unsupported() && after.route == before.route {
            return true;
        }
        // What is right stays right.
        if before.may_be(&wanted) && !after.may_be(&wanted) {
            return false;
        }
        after
            .outcomes
            .iter()
            .all(|outcome| before.outcomes.contains(outcome) || wanted.outcomes.contains(outcome))
    }

    fn answer_now(&self, place: &ListenerId, request: &Request) -> Answer {
        let mut answer = Answer::from_table(&self.now, place, request);
        self.lay_others_over(&mut answer, place, request);
        answer
    }

    /// Other FunctionIngresses' routes are in no table here, so they are laid over its answer.
    fn lay_others_over(&self, answer: &mut Answer, place: &ListenerId, request: &Request) {
        for (location, gap) in self.gaps_over(place, request) {
            if *gap == Gap::Theirs {
                answer.lay_over(location, *gap);
            }
        }
    }

    /// A wanted object is not written where there is a gap, so there the gap is all that is wanted.
    fn wanted_answer(&self, place: &ListenerId, request: &Request) -> Answer {
        let mut answer = Answer::from_table(&self.wanted, place, request);
        for (location, gap) in self.gaps_over(place, request) {
            if answer.is_from(location) {
                answer = Answer::default();
            }
            answer.lay_over(location, *gap);
        }
        answer
    }

    fn gaps_over(&self, place: &ListenerId, request: &Request) -> Vec<&(Location, Gap)> {
        match &request.stands_for {
            Some(mount) => {
                self.gaps
                    .over(place, &request.host, mount, self.now.ignores_case(place))
            }
            None => Vec::new(),
        }
    }
}

fn replace(tables: &mut Tables, old: &Effect, new: &Effect) {
    if let Some(route) = &old.loaded {
        tables.remove(route);
    }
    if let Some(route) = &new.loaded {
        tables.insert(route);
    }
}

impl Answer {
    fn from_table(tables: &Tables, place: &ListenerId, request: &Request) -> Self {
        let mut answer = Self::default();
        for entry in tables.route(place, request) {
            if let (None, Some(mount)) = (&answer.route, &entry.mount) {
                answer.route = Some((entry.host_for(&request.host), mount.in_lower_case()));
            }
            answer.outcomes.push(Outcome::Entry(entry.effect));
        }
        answer
    }

    /// A gap gets the request if it is more specific than the route that has it, and ties if it is the same.
    fn lay_over(&mut self, location: &Location, gap: Gap) {
        let is_closer = self.route.as_ref().is_none_or(|(host, mount)| {
            (location.host.specificity(), location.mount.rank())
                > (host.specificity(), mount.rank())
        });
        if is_closer {
            self.route = Some((location.host.clone(), location.mount.in_lower_case()));
            self.outcomes.clear();
        }
        if self.is_from(location) {
            self.outcomes.push(Outcome::Gap(gap));
        }
    }

    fn is_from(&self, location: &Location) -> bool {
        self.route.as_ref().is_some_and(|(host, mount)| {
            *host == location.host && *mount == location.mount.in_lower_case()
        })
    }

    fn is_from_wider_host_than(&self, other: &Self) -> bool {
        match (&self.route, &other.route) {
            (Some((host, _)), Some((others, _))) => host.specificity() < others.specificity(),
            _ => false,
        }
    }

    fn is_unsupported(&self) -> bool {
        self.outcomes.contains(&Outcome::Gap(Gap::Unsupported))
    }

    /// Whether a request that gets this answer may well have the outcome of `other`.
    fn may_be(&self, other: &Self) -> bool {
        self.outcomes
            .iter()
            .any(|outcome| other.outcomes.contains(outcome))
    }
}
