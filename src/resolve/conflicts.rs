//! Who gets a host and path that two FunctionIngresses want, or that someone else's Ingress has.
//!
//! Whoever serves it keeps it. If nobody does, it goes to the older, as `cluster/applicants.rs` arranges. Where two
//! already serve it, both stay, and the younger is told.
//!
//! A *location* is a path on one host of one class or Gateway. To *place* a route is to find which of its locations it
//! loses. A *rival* is another FunctionIngress at one of them. In a *swap*, each FunctionIngress wants a location that
//! another is leaving, as when two exchange `/a` and `/b`. They are let through together, or they would wait for ever.

use std::collections::BTreeSet;

use super::foreign;
use super::resolved::PlacedRoute;
use super::swaps::{self, Swaps};
use crate::api::Key;
use crate::cluster::{Claim, Contention, View};
use crate::model::{Location, Overlap, Problem, Report, Route, ValidSpec, Warning};
use crate::served::{Profile, Purpose};

/// Places one spec's routes among everyone else's, and collects the conflicts.
pub struct Conflicts<'a, 'v> {
    spec: &'a ValidSpec,
    view: &'v View<'v>,
    swaps: Swaps<'v>,
    /// The FunctionIngresses with which this one swaps locations.
    swap_partners: BTreeSet<Key>,
    /// The conflicts so far. They are kept apart from other problems, since only a conflict can start a swap.
    problems: Vec<Problem>,
}

/// Who serves one location, or is about to.
struct Occupants<'v> {
    /// This FunctionIngress does.
    includes_us: bool,
    rivals: Vec<&'v Key>,
}

impl<'a, 'v> Conflicts<'a, 'v> {
    pub fn new(spec: &'a ValidSpec, view: &'v View) -> Self {
        Self {
            spec,
            view,
            swaps: Swaps::new(view),
            swap_partners: BTreeSet::new(),
            problems: Vec::new(),
        }
    }

    /// Places each route on an ingress class, among other FunctionIngresses and then among other people's Ingresses. Of
    /// the latter, only one with the very same path counts here.
    pub fn on_class(
        &mut self,
        class: &str,
        proxy: &Profile,
        report: &mut Report,
    ) -> Vec<PlacedRoute<'a>> {
        let spec = self.spec;
        if proxy.is_on(Purpose::TakesShare, &spec.annotations) {
            // An ingress-nginx canary takes a share of another route's requests, so it is meant to have its path.
            return spec.all_routes().map(PlacedRoute::uncontested).collect();
        }
        let mut routes = self.place_all(|route| locations_on_class(route, class, proxy, spec));
        for placed in &mut routes {
            for location in locations_on_class(placed.route, class, proxy, spec) {
                if let Some(overlap) = foreign::on_same_path(&location, proxy, spec, self.view) {
                    self.settle_with_foreign_ingress(placed, location, overlap, report);
                }
            }
        }
        routes
    }

    /// Places each route on the Gateways in `parentRefs`, among other FunctionIngresses. Other people's HTTPRoutes are
    /// not checked.
    pub fn on_gateways(&mut self) -> Vec<PlacedRoute<'a>> {
        let spec = self.spec;
        self.place_all(|route| locations_on_gateways(route, spec))
    }

    /// Reports the conflicts, and gives what other FunctionIngresses need to recognise a swap: the locations that this
    /// one wants, and whom it swaps with. Call it once, after the routes are placed on both the class and the Gateways.
    pub fn finish(mut self, report: &mut Report) -> Contention {
        // Without a conflict, this one waits for nobody, so nobody needs to know what it wants.
        let contested = if self.problems.is_empty() {
            BTreeSet::new()
        } else {
            self.swaps.wanted
        };
        report.problems.append(&mut self.problems);
        Contention {
            contested,
            swaps_with: self.swap_partners.into_iter().collect(),
        }
    }

    /// Settles a location that someone else's Ingress has too. A route that already serves it stays, with a warning, so
    /// that creating an Ingress cannot take a live route down. A new route loses it.
    fn settle_with_foreign_ingress(
        &mut self,
        placed: &mut PlacedRoute,
        location: Location,
        overlap: Overlap,
        report: &mut Report,
    ) {
        let field = placed.route.field();
        if self.view.already_serves(&location) {
            report.warn(Warning::OverlapsForeignIngress { field, overlap });
            return;
        }
        self.report_first_loss(placed, Problem::OverlapsForeignIngress { field, overlap });
        placed.lost.push(location);
    }

    /// Reports a problem unless the route has lost a location already, so that a path that is taken on ten hosts gives
    /// one message. Call it before adding the location to `placed.lost`.
    fn report_first_loss(&mut self, placed: &PlacedRoute, problem: Problem) {
        if placed.lost.is_empty() {
            self.problems.push(problem);
        }
    }

    /// Places each of the spec's routes at the locations that `locate` gives for it.
    fn place_all(&mut self, locate: impl Fn(&Route) -> Vec<Location>) -> Vec<PlacedRoute<'a>> {
        // To see a swap, all that the spec wants has to be known before any route is placed.
        let mut located = Vec::new();
        for route in self.spec.all_routes() {
            let locations = locate(route);
            self.swaps
                .wanted
                .extend(locations.iter().map(Location::on_all_listeners));
            located.push((route, locations));
        }
        let mut routes = Vec::new();
        for (route, locations) in located {
            routes.push(self.place_route(route, locations));
        }
        routes
    }

    /// Finds which of a route's locations it loses. The route takes part in a swap only if it loses none, since a route
    /// that loses one is withheld, and so would not move to the others.
    fn place_route(&mut self, route: &'a Route, locations: Vec<Location>) -> PlacedRoute<'a> {
        let mut placed = PlacedRoute::uncontested(route);
        let mut swap_partners = BTreeSet::new();
        for location in locations {
            self.contest(location, &mut placed, &mut swap_partners);
        }
        if placed.lost.is_empty() {
            self.swap_partners.append(&mut swap_partners);
        }
        placed
    }

    /// Settles one of a route's locations against other FunctionIngresses, and notes the outcome in `placed`.
    ///
    /// If this one serves the location already, it keeps it, and only reports an older rival that serves it too. If it
    /// does not, it loses to any rival, except one that is leaving in a swap. That swap's members are added to
    /// `swap_partners`.
    fn contest(
        &mut self,
        location: Location,
        placed: &mut PlacedRoute,
        swap_partners: &mut BTreeSet<Key>,
    ) {
        let view = self.view;
        // Claims and swaps go by the location without its listener, so that routes on any listener find each other.
        let on_all_listeners = location.on_all_listeners();
        let Occupants {
            includes_us,
            rivals,
        } = self.occupants(&on_all_listeners, &location.listener);
        // During a swap, two Ingresses briefly have one path. These flags have ours written so that ingress-nginx's
        // webhook allows that.
        placed.has_rival |= !rivals.is_empty();
        placed.is_swapping |= rivals
            .iter()
            .any(|rival| self.swaps.is_leaving(rival, &on_all_listeners));

        let winner = if includes_us {
            self.first_older(&rivals)
        } else {
            self.first_in_the_way(&rivals, &on_all_listeners, swap_partners)
        };
        let Some(winner) = winner else {
            return;
        };
        let problem = Problem::PathTaken {
            field: placed.route.field(),
            rival: winner.clone(),
            location: location.clone().into(),
            is_served_by_both: includes_us,
            rival_exists: view.exists(winner),
        };
        self.report_first_loss(placed, problem);
        if !includes_us {
            // If the winner matches only GET, say, a POST falls to a shorter path, without this route's guards. The
            // flag keeps such a path of ours from being newly published.
            placed.is_lost_to_methods |=
                view.is_made_or_planned(&Claim::ServesSomeMethods(on_all_listeners));
            placed.lost.push(location);
        }
    }

    /// Who has a location on this listener of a Gateway. Routes on different listeners never get the same request, so
    /// they are no rivals. An empty name, ours or a holder's, means every listener, as it always does on an ingress
    /// class. `location` itself has to name no listener.
    fn occupants(&self, location: &Location, listener: &str) -> Occupants<'v> {
        let mut occupants = Occupants {
            includes_us: false,
            rivals: Vec::new(),
        };
        for (held_listener, holder) in swaps::holders(location, self.view) {
            let shares_listener =
                held_listener == listener || held_listener.is_empty() || listener.is_empty();
            if !shares_listener {
                continue;
            }
            if holder == self.view.key {
                occupants.includes_us = true;
            } else {
                occupants.rivals.push(holder);
            }
        }
        occupants
    }

    /// The first rival that is older than this FunctionIngress. Of two that both serve a location, only the younger
    /// reports the conflict.
    fn first_older(&self, rivals: &[&'v Key]) -> Option<&'v Key> {
        let view = self.view;
        rivals
            .iter()
            .copied()
            .find(|rival| view.seniority(rival) < view.seniority(view.key))
    }

    /// Who keeps this FunctionIngress from a location that it does not serve yet: a rival that stays there, or else one
    /// that was promised it in a swap and has yet to move in. A rival that gives it up in a swap with this one is not
    /// in the way, and that swap's members are added to `swap_partners`.
    fn first_in_the_way(
        &mut self,
        rivals: &[&'v Key],
        location: &Location,
        swap_partners: &mut BTreeSet<Key>,
    ) -> Option<&'v Key> {
        for &rival in rivals {
            match self.swaps.partners(rival, location) {
                Some(partners) => swap_partners.extend(partners.iter().cloned()),
                None => return Some(rival),
            }
        }
        self.view.promised(location)
    }
}

impl<'a> PlacedRoute<'a> {
    /// A route that has lost nothing and has no rival. Each starts so before its locations are settled. A canary stays
    /// so, since it is meant to have another route's path.
    fn uncontested(route: &'a Route) -> Self {
        Self {
            route,
            lost: Vec::new(),
            is_lost_to_methods: false,
            has_rival: false,
            is_swapping: false,
        }
    }
}

/// A route's location on each of its hosts. The proxy makes them, because it decides which paths are the same: on
/// ingress-nginx, `/API` is `/api`.
fn locations_on_class(
    route: &Route,
    class: &str,
    proxy: &Profile,
    spec: &ValidSpec,
) -> Vec<Location> {
    let hosts = spec.hosts_of(route).into_iter();
    hosts
        .map(|host| proxy.locate(class, host, &route.mount))
        .collect()
}

/// A route's location for each pair of a host and a parent. It is on all of the Gateway's listeners unless the parent
/// names one and the spec has no TLS, since with TLS a route attaches to more listeners than the one that is named.
fn locations_on_gateways(route: &Route, spec: &ValidSpec) -> Vec<Location> {
    let mut locations = Vec::new();
    for host in spec.hosts_of(route) {
        for parent in &spec.parents {
            let gateway = parent.gateway.to_string();
            let listener = parent.claimed_listener(spec);
            locations.push(Location::on_gateway(&gateway, listener, host, &route.mount));
        }
    }
    locations
}
