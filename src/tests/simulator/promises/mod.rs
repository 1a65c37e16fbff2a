//! What users are promised, worked out from their specs alone.
//!
//! A request goes where the last good spec or a later one would send it, with that spec's guards. So it reaches no
//! other function and none of the gateway's own pages, no guard is lost, and it goes nowhere only if one of those specs
//! says so. A route whose guards are changing may be withdrawn or closed, and has to be if it cannot get them.
//!
//! This file keeps the history of specs, and `answers.rs` judges an answer by it.

mod answers;
mod route_match;

use std::collections::{BTreeMap, BTreeSet};

use super::models::Request;
use super::scenario::{FILLER_FUNCTION, Route, Spec};
use super::setup::Setup;
use super::waivers::Waiver;
use crate::api::Key;

/// The specs that each FunctionIngress may be served by, and the waivers that the cluster's proxies need.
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
    /// The FunctionIngresses whose guards have changed since they were last Ready.
    pub may_withdraw: BTreeSet<&'static str>,
    /// The FunctionIngress that is in a team's namespace.
    pub team: Option<&'static str>,
    /// The team has no grant.
    pub is_revoked: bool,
    /// A guard is an object of its own, which attaches to its route.
    guards_attach: bool,
    /// The entry points at which a named host hides a wildcard's routes.
    hiding_wildcards: Vec<&'static str>,
    /// The proxy compares paths and conditions before hosts.
    ranks_paths_first: bool,
    /// The entry points at which the user's own guard is the very annotation that `basicAuth` is spelt with.
    annotated_logins: Vec<&'static str>,
}

impl Promises {
    pub fn new(setup: &Setup, team: Option<&'static str>) -> Self {
        let mut hiding_wildcards = Vec::new();
        let mut annotated_logins = Vec::new();
        for entry_point in setup.entry_points() {
            let model = setup.model_at(entry_point);
            if !model.falls_through && Waiver::NamedHostHidesWildcard.applies() {
                hiding_wildcards.push(entry_point);
            }
            if model.name == "nginx" {
                annotated_logins.push(entry_point);
            }
        }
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
        if self.team == Some(name) {
            Key::new("team", name)
        } else {
            Key::new("openfaas", name)
        }
    }

    /// Notes that a user has edited a FunctionIngress, or with `None` deleted it.
    pub fn add(&mut self, name: &'static str, spec: Option<Spec>) {
        self.specs.entry(name).or_insert_with(|| vec![None]);
        self.latest.insert(name, spec.clone());
        let Some(new) = spec.filter(|spec| !(spec.is_teams && self.is_revoked)) else {
            return self.push(name, None);
        };
        let changes_guards = self
            .existing_specs(name)
            .any(|old| !have_same_guards(old, &new));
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

    /// Notes that the team's grant has been deleted, or is back.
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

    /// Notes that a FunctionIngress is Ready, so none of its earlier specs may be served any more.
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
        let specs = self.specs.get_mut(name).unwrap();
        let step = Some(step);
        if !specs.contains(&step) && step != self.latest[name] {
            specs.insert(0, step.clone());
            self.past.push((name, step));
        }
    }

    /// The forms that the objects may pass through on their way to `new`.
    fn steps_towards(&self, new: &Spec, name: &str) -> Vec<Spec> {
        let mut steps = Vec::new();
        if new.is_valid() && may_have_canaries(new) {
            steps.push(new.with_variants_of(None));
        }
        for old in self.existing_specs(name) {
            if self.may_withdraw.contains(name) && may_have_canaries(old) {
                steps.push(old.with_variants_of(None));
            }
            if new.is_valid() && may_have_canaries(new) {
                steps.push(new.with_variants_of(Some(old)));
                steps.push(old.without_variants_in_the_way_of(new));
            }
            if new.is_valid() && Waiver::MethodLeavesEarly.applies() {
                steps.push(old.with_methods_of(new));
            }
        }
        steps
    }

    /// Allows the latest spec with only the mounts of an earlier one, as its new routes may be the unsupported ones.
    pub fn allow_for_unsupported_routes(&mut self, name: &'static str) {
        if let Some(new) = self.latest[name].clone()
            && Waiver::UnsupportedRouteFollowsShorterMount.applies()
        {
            for old in self.specs[name].clone().into_iter().flatten() {
                self.add_step(name, new.with_mounts_of(&old));
            }
        }
    }

    /// The specs that a FunctionIngress may be served by, less the times when it did not exist.
    fn existing_specs(&self, name: &str) -> impl Iterator<Item = &Spec> {
        self.specs[name].iter().flatten()
    }

    /// The routes that an edit leaves as they are, although it may move them to other hosts or proxies.
    pub fn lasting_routes(&self, name: &str) -> Vec<&Route> {
        let [Some(old), Some(new)] = &self.specs[name][..] else {
            return Vec::new();
        };
        if self.may_withdraw.contains(name) {
            return Vec::new();
        }
        let mut lasting = Vec::new();
        for route in &old.routes {
            let is_kept = new.routes.iter().any(|kept| is_same_route(kept, route));
            // A route that meets another FunctionIngress's on the same path may have to wait for that to give way.
            if is_kept
                && !self.another_has_path(name, &route.path)
                && route.function != FILLER_FUNCTION
            {
                lasting.push(route);
            }
        }
        lasting
    }

    /// Whether a FunctionIngress other than `name` may have a route with this path, on any host.
    fn another_has_path(&self, name: &str, path: &str) -> bool {
        for (other, specs) in &self.specs {
            if *other == name {
                continue;
            }
            for spec in specs.iter().flatten() {
                if spec.routes.iter().any(|route| route.path == path) {
                    return true;
                }
            }
        }
        false
    }
}

/// Whether a spec's variants would be canaries, which are written apart from their routes.
fn may_have_canaries(spec: &Spec) -> bool {
    spec.class.is_some() && Waiver::CanaryTakesItsOwnWrite.applies()
}

/// Whether two specs list the same mounts in the same order, each with the same guards.
fn have_same_guards(old: &Spec, new: &Spec) -> bool {
    if old.routes.len() != new.routes.len() {
        return false;
    }
    for (old_route, new_route) in old.routes.iter().zip(&new.routes) {
        if !old_route.has_mount_of(new_route)
            || old.guards_of(old_route) != new.guards_of(new_route)
        {
            return false;
        }
    }
    true
}

/// Whether two routes send the same requests to the same functions in the same way.
fn is_same_route(a: &Route, b: &Route) -> bool {
    a.has_mount_of(b)
        && a.function == b.function
        && a.bypasses == b.bypasses
        && a.variants == b.variants
}
