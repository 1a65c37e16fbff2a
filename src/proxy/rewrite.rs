//! Whether a route's path is rewritten, to what, and by whom: us or the user. Each proxy's file then spells ours.
//!
//! A route through the gateway with no rewrite publishes the whole gateway. So a user's own takes the place of ours
//! only if it sends every request to a function, and where there is doubt the route is refused until `rewrite: false`.

use std::collections::BTreeSet;

use super::input::Input;
use super::proxy_trait::Proxy;
use super::reach::{self, Reach};
use super::users_rewrite::UsersRewrite;
use crate::api::{Labels, Text};
use crate::model::{Obstacle, PathRule, RewriteFlaw, Route, ValidSpec, Warning};
use crate::resolve::Class;
use crate::served::{Filter, FilterEffect, Purpose, Visibility};

pub use super::rewrite_types::{EarlierSteps, Rewrite, RewriteOrder};

/// The most bytes in an annotation that rewrites. There is a limit because it is read again for each route.
const MAX_TEXT: usize = 32 << 10;

/// What is decided about the rewrite of one Ingress.
#[derive(Clone)]
pub struct RewriteDecision<'a> {
    pub rewrite: Rewrite<'a>,
    pub earlier: EarlierSteps,
    /// The user's annotations that go on the route's Ingress.
    pub annotations: Labels,
    pub warnings: Vec<Warning>,
}

/// The user's annotations that bear on the rewrite, on one class.
pub struct Rewrites<'a> {
    proxy: &'static dyn Proxy,
    /// The annotations that change the path.
    rewriting: Vec<(&'a String, &'a Text)>,
    /// Why the proxy would skip a rewrite of ours, if it would.
    flaw: Result<(), Obstacle>,
}

impl<'a> Rewrites<'a> {
    pub fn new(proxy: &'static dyn Proxy, spec: &'a ValidSpec, class: &Class) -> Self {
        // No grant gives a team a rewrite of its own, so what only looks like one must not take the place of ours.
        let rewriting = if spec.team.is_some() {
            Vec::new()
        } else {
            proxy.rewrites(&spec.annotations, class)
        };
        Self {
            proxy,
            rewriting,
            flaw: proxy.check_annotations(&spec.annotations),
        }
    }

    /// Decides who rewrites the path on one Ingress, on which the user lists `filters`.
    pub fn decide<'i>(
        &self,
        input: &Input<'i>,
        filters: &[Filter],
    ) -> Result<RewriteDecision<'i>, Obstacle> {
        let Input { spec, route, .. } = *input;
        let mut decision = RewriteDecision {
            rewrite: input.rewrite,
            earlier: EarlierSteps::default(),
            annotations: spec.annotations.clone(),
            warnings: Vec::new(),
        };
        let effect = FilterEffect::of_all(filters);
        let mut users_rewrites = self.read_annotations(input, filters, &mut decision.annotations);
        if let Some(list) = read_filters(input, filters, effect.path_rules) {
            users_rewrites.push(list);
        }
        for users_rewrite in &users_rewrites {
            users_rewrite.check_function(route)?;
        }
        let Some(target) = &route.target else {
            return Ok(decision);
        };

        decision.earlier.may_be_done = effect.visibility != Visibility::Seen;
        decision.earlier.may_queue = users_rewrites
            .iter()
            .flat_map(UsersRewrite::rules)
            .any(leads_to_queue);
        let is_trusted = are_trusted(filters, input);
        if is_trusted && let Some(filter) = filters.first() {
            decision.warnings.push(self.warning_of_trust(filter, spec));
        }
        if is_trusted || !spec.rewrite {
            decision.rewrite = Rewrite::Users;
            return Ok(decision);
        }
        self.flaw.clone()?;
        for users_rewrite in &users_rewrites {
            if let Err(flaw) = decision.follow(users_rewrite, route, target) {
                return Err(users_rewrite.refusal(flaw, input));
            }
        }
        Ok(decision)
    }

    /// Reads the annotations that change this route's path. Those that are for another route alone are taken out of
    /// `annotations`. A script stays on every route, and a rewrite that names no function stays on one that bypasses
    /// the gateway.
    fn read_annotations(
        &self,
        input: &Input,
        filters: &[Filter],
        annotations: &mut Labels,
    ) -> Vec<UsersRewrite<'a>> {
        let is_for_this_route = is_meant_by_spec(input);
        let mut found = Vec::new();
        for &(key, text) in &self.rewriting {
            let is_script = matches!(
                self.proxy.profile().purpose_of(key),
                Some(Purpose::Script(_))
            );
            let stays = is_for_this_route
                || is_script
                || (input.route.target.is_none() && !text.contains("function/"));
            if !stays {
                annotations.remove(key);
                continue;
            }
            let reading = if text.len() > MAX_TEXT {
                Err(RewriteFlaw::TooLong {
                    kibibytes: MAX_TEXT >> 10,
                })
            } else {
                self.proxy.read_rewrite(key, text, input)
            };
            found.push(UsersRewrite {
                name: key.clone(),
                text,
                reading,
                is_for_this_route,
                is_trusted: are_trusted(filters, input),
            });
        }
        found
    }

    /// The warning that a list which starts with this filter cannot be checked.
    fn warning_of_trust(&self, first: &Filter, spec: &ValidSpec) -> Warning {
        let kind = first.kind.name();
        match self
            .proxy
            .profile()
            .annotation_for(Purpose::Filters, &spec.annotations)
        {
            Some((key, _)) => Warning::ListTrusted {
                key: key.clone(),
                kind,
            },
            None => Warning::ListByHandTrusted { kind },
        }
    }
}

/// Whether a rewrite in the spec's annotations is meant for this route. Unless `rewrite` is false, it is meant for the
/// top-level route alone: on another it would send requests to the wrong function.
fn is_meant_by_spec(input: &Input) -> bool {
    input.route.index.is_none() || !input.spec.rewrite
}

/// Whether there are filters, and they cannot be read and so are trusted to rewrite.
fn are_trusted(filters: &[Filter], input: &Input) -> bool {
    input.resolved.filters.are_trusted && !filters.is_empty()
}

/// A list of filters as one rewrite with these `rules`, if any filter may change the path. It is named after the first.
fn read_filters(
    input: &Input,
    filters: &[Filter],
    rules: Vec<PathRule>,
) -> Option<UsersRewrite<'static>> {
    let is_trusted = are_trusted(filters, input);
    let first = filters
        .iter()
        .find(|filter| is_trusted || !filter.effect.path_rules.is_empty())?;
    Some(UsersRewrite {
        name: first.describe(),
        text: "",
        reading: Ok((RewriteOrder::Before, rules)),
        is_for_this_route: is_meant_by_spec(input)
            || filters.iter().any(|filter| filter.is_by_hand),
        is_trusted,
    })
}

fn leads_to_queue(rule: &PathRule) -> bool {
    rule.replacement.starts_with("/async-function")
}

impl RewriteDecision<'_> {
    /// Tries a user's rewrite on the route's requests, and notes what that leaves for ours to do.
    fn follow(
        &mut self,
        users_rewrite: &UsersRewrite,
        route: &Route,
        target: &str,
    ) -> Result<(), RewriteFlaw> {
        let (turn, rules) = users_rewrite.reading.as_ref().map_err(RewriteFlaw::clone)?;
        if *turn == RewriteOrder::Before && !users_rewrite.is_for_this_route {
            self.earlier.has_moved = true;
            return Ok(());
        }
        // Rules that are alternatives are tried one at a time. More than the limit are refused, so those go together.
        let are_alternatives = *turn == RewriteOrder::Sometimes && rules.len() <= PathRule::MAX;
        let rules_per_try = if are_alternatives { 1 } else { usize::MAX };
        let mut reached = BTreeSet::new();
        for steps in rules.chunks(rules_per_try) {
            let reach = reach::try_rules(steps, &route.mount)?;
            self.note_reach(&reach, *turn, target)?;
            reached.extend(reach.targets);
        }
        let reaches_others = reached.iter().any(|found| !is_same_function(found, target));
        if reaches_others || rules.iter().any(takes_name_from_request) {
            self.warnings.push(Warning::RewriteReachesOthers {
                name: users_rewrite.name.to_string(),
                target: target.to_string(),
            });
        }
        Ok(())
    }

    /// A user's rewrite that sends every request to a function takes the place of ours. One that misses some is an
    /// error, unless ours runs after it and can finish the job.
    fn note_reach(
        &mut self,
        reach: &Reach,
        turn: RewriteOrder,
        target: &str,
    ) -> Result<(), RewriteFlaw> {
        let Some(miss) = &reach.miss else {
            if turn != RewriteOrder::Sometimes {
                self.rewrite = Rewrite::Users;
            }
            return Ok(());
        };
        let can_ours_finish =
            turn == RewriteOrder::Before && reach.targets.iter().all(|found| found == target);
        if !can_ours_finish {
            return Err(miss.clone());
        }
        self.earlier.may_be_done |= !reach.targets.is_empty();
        self.earlier.has_moved = true;
        self.earlier.has_lost_mount = !reach.keeps_mount;
        Ok(())
    }
}

/// Whether a path that a user's rewrite leads to is for the function of the route's own `target`.
fn is_same_function(reached: &str, target: &str) -> bool {
    match (
        reach::functions_in(reached).next(),
        reach::functions_in(target).next(),
    ) {
        (Some(reached), Some(own)) => reach::is_same_function(reached, own),
        _ => false,
    }
}

/// A rule that leaves the function's name to the request may reach others, by paths that were not tried.
fn takes_name_from_request(rule: &PathRule) -> bool {
    rule.replacement.contains("function/$")
}
