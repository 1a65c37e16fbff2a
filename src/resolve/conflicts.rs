//! Who gets a host and path that two FunctionIngresses want, or that someone else's Ingress has.
//!
//! Whoever serves it keeps it. If nobody does, it goes to the older, as `cluster/applicants.rs` arranges. Where two
//! already serve it, both stay, and the younger is told.

use std::collections::{BTreeMap, BTreeSet};

use super::{Placed, foreign};
use crate::api::Key;
use crate::cluster::{Claim, View};
use crate::model::{Location, Mount, Overlap, Problem, Report, Route, ValidSpec, Warning};
use crate::served::{Profile, Purpose};
use crate::values::Host;

pub struct Conflicts<'a, 'v> {
    spec: &'a ValidSpec,
    view: &'v View<'v>,
    /// Every location that the routes want, whether or not they get it.
    wanted: BTreeSet<Location>,
    /// What [`Self::swap_with`] said of each rival.
    swaps: BTreeMap<Key, Option<BTreeSet<Key>>>,
    swaps_with: BTreeSet<Key>,
    problems: Vec<Problem>,
}

impl<'a, 'v> Conflicts<'a, 'v> {
    pub fn new(spec: &'a ValidSpec, view: &'v View) -> Self {
        Self {
            spec,
            view,
            wanted: BTreeSet::new(),
            swaps: BTreeMap::new(),
            swaps_with: BTreeSet::new(),
            problems: Vec::new(),
        }
    }

    pub fn on_class(
        &mut self,
        class: &str,
        proxy: &Profile,
        report: &mut Report,
    ) -> Vec<Placed<'a>> {
        let (spec, competes) = (
            self.spec,
            !proxy.is_on(Purpose::TakesShare, &self.spec.annotations),
        );
        let locate = |host: &Host, mount: &Mount| {
            Vec::from_iter(competes.then(|| proxy.locate(class, host, mount)))
        };
        let mut all = self.place(locate);
        for placed in &mut all {
            let route = placed.route;
            for location in spec
                .hosts_of(route)
                .into_iter()
                .flat_map(|host| locate(host, &route.mount))
            {
                if let Some(overlap) = foreign::on_same_path(&location, proxy, spec, self.view) {
                    self.give_way(placed, location, overlap, report);
                }
            }
        }
        all
    }

    /// A new route never takes the path of someone else's Ingress. One that already has it stays.
    fn give_way(
        &mut self,
        placed: &mut Placed,
        location: Location,
        overlap: Overlap,
        report: &mut Report,
    ) {
        let field = placed.route.field();
        if self
            .view
            .is_made_by(&Claim::Serves(location.clone()), self.view.key)
        {
            return report.warn(Warning::OverlapsForeignIngress { field, overlap });
        }
        if placed.lost.is_empty() {
            self.problems
                .push(Problem::OverlapsForeignIngress { field, overlap });
        }
        placed.lost.push(location);
    }

    pub fn on_gateways(&mut self) -> Vec<Placed<'a>> {
        let spec = self.spec;
        self.place(|host, mount| {
            let parents = spec
                .parents
                .iter()
                .map(|parent| (parent.gateway.to_string(), parent.claimed_listener(spec)));
            parents
                .map(|(gateway, listener)| Location::on_gateway(&gateway, listener, host, mount))
                .collect()
        })
    }

    /// Reports the conflicts. Gives all that the routes want if there are any, and those with whom they swap.
    pub fn finish(mut self, report: &mut Report) -> (BTreeSet<Location>, Vec<Key>) {
        let contested = if self.problems.is_empty() {
            BTreeSet::new()
        } else {
            self.wanted
        };
        report.problems.append(&mut self.problems);
        (contested, self.swaps_with.into_iter().collect())
    }

    fn place(&mut self, locate: impl Fn(&Host, &Mount) -> Vec<Location>) -> Vec<Placed<'a>> {
        let spec = self.spec;
        let locations = |route: &Route| {
            spec.hosts_of(route)
                .into_iter()
                .flat_map(|host| locate(host, &route.mount))
                .collect()
        };
        let all: Vec<(_, Vec<_>)> = spec
            .all_routes()
            .map(|route| (route, locations(route)))
            .collect();
        self.wanted.extend(
            all.iter()
                .flat_map(|(_, locations)| locations)
                .map(Location::on_all_listeners),
        );
        all.into_iter()
            .map(|(route, locations)| self.place_route(route, locations))
            .collect()
    }

    fn place_route(&mut self, route: &'a Route, locations: Vec<Location>) -> Placed<'a> {
        let view = self.view;
        let mut placed = Placed {
            route,
            lost: Vec::new(),
            is_lost_to_methods: false,

            has_rival: false,
            is_swapping: false,
        };
        let mut swaps_with = BTreeSet::new();
        for location in locations {
            let whole = location.on_all_listeners();
            let overlaps = |other: &str| {
                other == location.listener || other.is_empty() || location.listener.is_empty()
            };
            let holders = self
                .holders(&whole)
                .filter(|(listener, _)| overlaps(listener))
                .map(|(_, holder)| holder);
            let (own, rivals): (Vec<_>, Vec<_>) = holders.partition(|holder| *holder == view.key);
            let is_serving = !own.is_empty();
            placed.has_rival |= !rivals.is_empty();
            placed.is_swapping |= rivals.iter().any(|rival| self.is_leaving(rival, &whole));
            let rival = if is_serving {
                rivals
                    .into_iter()
                    .find(|rival| view.seniority(rival) < view.seniority(view.key))
            } else {
                let stays = |rival: &&Key| {
                    if !self.swaps.contains_key(*rival) {
                        self.swaps.insert((*rival).clone(), self.swap_with(rival));
                    }
                    let swap = self
                        .swaps
                        .get(*rival)
                        .and_then(Option::as_ref)
                        .filter(|_| self.is_leaving(rival, &whole));
                    swaps_with.extend(swap.into_iter().flatten().cloned());
                    swap.is_none()
                };
                rivals.into_iter().find(stays).or(view.promised(&whole))
            };
            let Some(rival) = rival else { continue };
            if placed.lost.is_empty() {
                self.problems.push(Problem::PathTaken {
                    field: route.field(),
                    rival: rival.clone(),
                    location: location.clone().into(),
                    is_served_by_both: is_serving,
                    rival_exists: view.exists(rival),
                });
            }
            if !is_serving {
                placed.is_lost_to_methods |=
                    view.is_made_or_planned(&Claim::ServesSomeMethods(whole));
                placed.lost.push(location);
            }
        }
        if placed.lost.is_empty() {
            self.swaps_with.append(&mut swaps_with);
        }
        placed
    }

    /// Those who serve a location or are about to, each with its listener.
    fn holders(&self, location: &Location) -> impl Iterator<Item = (&'v str, &'v Key)> + use<'v> {
        let claim = Claim::Serves(location.clone());
        self.view
            .holders(&claim)
            .chain(self.view.reserving(&claim))
            .chain(self.view.absent_holders(&claim))
    }

    /// Whether a FunctionIngress that serves a location is known not to want it any more.
    fn is_leaving(&self, holder: &Key, location: &Location) -> bool {
        let wanted = if holder == self.view.key {
            Some(&self.wanted)
        } else {
            self.view.wanted_by(holder)
        };
        wanted.is_some_and(|wanted| !wanted.contains(location))
    }

    /// Everyone in the swap, if `rival` is only waiting, perhaps through others, for locations that we are leaving.
    /// Without this, two FunctionIngresses that swap paths would wait for each other for ever.
    fn swap_with(&self, rival: &Key) -> Option<BTreeSet<Key>> {
        let (mut members, mut unvisited) = (BTreeSet::from([rival.clone()]), vec![rival]);
        while let Some(member) = unvisited.pop() {
            let wanted = self.view.wanted_by(member)?.iter();
            let blockers =
                wanted.flat_map(|next| self.holders(next).map(move |(_, holder)| (holder, next)));
            let mut blockers = blockers.filter(|(holder, _)| *holder != member).peekable();
            blockers.peek()?;
            for (holder, location) in blockers {
                if !self.is_leaving(holder, location) {
                    return None;
                }
                unvisited.extend(
                    (members.insert(holder.clone()) && holder != self.view.key).then_some(holder),
                );
            }
        }
        members.remove(self.view.key).then_some(members)
    }
}
