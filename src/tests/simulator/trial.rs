//! One edit, run as it comes and then with each of its writes interrupted, and what has to hold meanwhile.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use fastrand::Rng;

use super::models::{Answer, Request};
use super::promises::Promises;
use super::refusals::{self, Refusal};
use super::reluctance::Reluctance;
use super::scenario::Route;
use super::server::{Interruption, LoggedWrite};
use super::setup::Setup;
use super::waivers::Waiver;
use super::world::World;
use crate::api::{Kind, Object, annotation};
use crate::model::{Location, Problem, Reason, Record};
use crate::proxy::profiles;
use crate::served::ParsedObject;

/// For each request, every answer that it may get.
type Answers = Vec<Vec<Answer>>;

/// An answer that a request did not get at first, with those that it did.
struct NewAnswer<'a> {
    request: &'a Request,
    answer: &'a Answer,
    at_first: &'a [Answer],
}

/// The check of one edit.
pub struct Trial<'a> {
    pub setup: &'a Setup,
    pub requests: &'a [Request],
    /// The seed and the edits so far, which a failure is told with.
    pub story: String,
    /// The FunctionIngress that was edited.
    pub name: &'static str,
    pub promises: Promises,
    /// What requests got once the user had made the edit. After a deletion that can be anything.
    pub at_first: Answers,
    /// The states that have been found right.
    pub checked: HashSet<String>,
    pub interruption: Option<Interruption>,
}

impl<'a> Trial<'a> {
    /// Checks the edit in every way that it can go. Gives the world and the promises to go on with, which now and then
    /// are those of an edit that was cut short.
    pub fn run(mut self, edited: &World<'a>, rng: &mut Rng) -> (World<'a>, Promises) {
        let mut whole = edited.clone();
        whole.run();
        let reason = whole
            .outcome(&self.promises.key_of(self.name))
            .map(|outcome| outcome.reason);
        if reason == Some(Reason::Unsupported) {
            self.promises.allow_for_unsupported_routes(self.name);
        }
        // A route that moves to a Gateway has to stay where it is until the Gateway takes it.
        let keeps_routes = reason == Some(Reason::Reconciled)
            || (reason == Some(Reason::NotAccepted)
                && matches!(whole.server.reluctance, Reluctance::RoutesOf(_)));
        self.check_writes(&whole, keeps_routes);
        self.check_bad_edit(edited, &whole);
        let writes = whole.server.log.len();
        let promises = self.check_settled(&whole);
        let mut next = (whole, promises);

        let cut_short_at = rng.usize(..=4 * writes);
        for number in 0..writes {
            let mut world = self.run_with(Interruption::Refuse(number), edited);
            self.check_closed(&world);
            self.retry_while_refused(&mut world);
            self.check_closed(&world);
            if number == cut_short_at {
                next = (world.clone(), self.promises.clone());
            }
            world.server.refused = None;
            world.wait_for_retries();
            world.run();
            self.check_writes(&world, keeps_routes);
            self.check_settled(&world);

            let world = self.run_with(Interruption::Restart(number), edited);
            self.check_writes(&world, keeps_routes);
            self.check_settled(&world);
        }
        next
    }

    /// Runs the edit on a copy of the world, with one write interrupted.
    fn run_with(&mut self, interruption: Interruption, edited: &World<'a>) -> World<'a> {
        self.interruption = Some(interruption);
        let mut world = edited.clone();
        world.server.interruption = Some(interruption);
        world.run();
        world.server.interruption = None;
        world
    }

    pub fn answers(&self, served: &[Arc<Object>]) -> Answers {
        self.setup.answers(
            &Vec::from_iter(served.iter().map(Arc::as_ref)),
            self.requests,
        )
    }

    /// Lets requests also get what they would from these objects, as if they had got that at first.
    pub fn allow_answers_of(&mut self, served: &[Arc<Object>]) {
        for (index, more) in self.answers(served).into_iter().enumerate() {
            self.at_first[index].extend(more);
        }
    }

    /// Fails the test, with the story, the writes and the outcomes.
    #[track_caller]
    fn fail(&self, world: &World, complaint: String) -> ! {
        let writes = Vec::from_iter(world.server.log.iter().map(LoggedWrite::to_string));
        let mut outcomes = String::new();
        for name in self.promises.latest.keys() {
            outcomes += &format!(
                "\n  {name}: {:?}",
                world.outcome(&self.promises.key_of(name))
            );
        }
        panic!(
            "with {:?}, {complaint}\n{}\nwrites:\n  {}\noutcomes:{outcomes}",
            self.interruption,
            self.story,
            writes.join("\n  "),
        );
    }

    /// After every write, each request keeps to the promises, and no route that lasts is out of reach.
    fn check_writes(&mut self, world: &World, keeps_routes: bool) {
        for (number, write) in world.server.log.iter().enumerate() {
            if !self.checked.insert(describe_state(&write.served)) {
                continue;
            }
            let moment = format!("after write {number} ({})", write.description);
            let answers = self.answers(&write.served);
            for NewAnswer {
                request,
                answer,
                at_first,
            } in self.new_answers(&answers)
            {
                if !self.promises.allow_meanwhile(self.name, request, answer) {
                    self.fail(
                        world,
                        format!("{moment}, {request:?} gets {answer:?}, and at first {at_first:?}"),
                    );
                }
            }
            for route in self.promises.lasting_routes(self.name) {
                if keeps_routes && is_reached(route, &self.at_first) && !is_reached(route, &answers)
                {
                    self.fail(world, format!("{moment}, nothing reaches {route:?}"));
                }
            }
        }
    }

    /// Each answer that its request did not get at first.
    fn new_answers<'b>(&'b self, all: &'b Answers) -> Vec<NewAnswer<'b>> {
        let mut new = Vec::new();
        for ((request, answers), at_first) in self.requests.iter().zip(all).zip(&self.at_first) {
            for answer in answers.iter().filter(|answer| !at_first.contains(answer)) {
                new.push(NewAnswer {
                    request,
                    answer,
                    at_first,
                });
            }
        }
        new
    }

    /// When the operator has done what it can, nothing is served without its guards or its grant.
    fn check_closed(&self, world: &World) {
        let refuses_a_delete = world
            .server
            .refused
            .as_ref()
            .is_some_and(|write| write.starts_with("delete"));
        if self.promises.may_withdraw.is_empty()
            || (refuses_a_delete && Waiver::RefusedDeleteLeavesRouteOpen.applies())
        {
            return;
        }
        let all = self.answers(&world.server.served());
        for (request, answers) in self.requests.iter().zip(all) {
            if answers
                .iter()
                .any(|answer| self.promises.is_open(request, answer))
            {
                self.fail(
                    world,
                    format!("{request:?} is left open, and gets {answers:?}"),
                );
            }
        }
        if self.promises.is_revoked && team_has_route(world) {
            self.fail(world, "a team has a route with no grant".into());
        }
    }

    /// Once nothing is refused, the edit is complete. Gives the promises that hold from then on.
    fn check_settled(&self, world: &World) -> Promises {
        let mut promises = self.promises.clone();
        let mut all_are_ready = true;
        for name in self.promises.latest.keys() {
            if world.is_ready_or_gone(&promises.key_of(name)) {
                promises.keep_only_latest(name);
            } else {
                all_are_ready = false;
            }
        }
        self.check_closed(world);
        self.check_outcomes(world, &promises);

        let all = self.answers(&world.server.served());
        for ((request, answers), at_first) in self.requests.iter().zip(&all).zip(&self.at_first) {
            let is_right = |answer| {
                promises.allow(request, answer) || (!all_are_ready && at_first.contains(answer))
            };
            if !answers.iter().all(is_right) {
                self.fail(world, format!("in the end {request:?} gets {answers:?}"));
            }
        }
        self.check_nothing_is_left_over(world);
        if all_are_ready {
            self.check_certificates(world);
        }

        let mut again = world.clone();
        again.restart();
        again.run();
        // Neighbours make room for a plan that is held up, and a restart forgets that plan until its next pass.
        if again.server.log.len() != world.server.log.len() && !world.waits_for_a_neighbour() {
            self.fail(&again, "a restart writes more".into());
        }
        promises
    }

    /// Each spec is Ready, unless the story predicts why not.
    fn check_outcomes(&self, world: &World, promises: &Promises) {
        let mut reasons = Vec::new();
        for name in promises.latest.keys() {
            if let Some(outcome) = world.outcome(&promises.key_of(name)) {
                reasons.push((name, outcome.reason));
            }
        }
        let unready = reasons
            .iter()
            .filter(|(_, reason)| *reason != Reason::Reconciled)
            .count();
        let may_wait_for_each_other = world.waits_for_a_neighbour() && unready > 1;
        for (name, reason) in reasons {
            let predicted = refusals::predict(name, promises, self.setup, &world.server.reluctance);
            let is_predicted = predicted
                .iter()
                .any(|refusal| refusal.reasons().contains(&reason));
            let is_expected = match reason {
                Reason::Reconciled => !predicted.iter().copied().any(Refusal::is_certain),
                Reason::RouteConflict | Reason::WriteFailed if may_wait_for_each_other => {
                    Waiver::EditsWaitForEachOther.applies() || is_predicted
                }
                _ => !world.has_no_safe_order(&promises.key_of(name)) && is_predicted,
            };
            if !is_expected {
                self.fail(
                    world,
                    format!("{name} is {reason}, and the story predicts {predicted:?}"),
                );
            }
        }
    }

    /// A FunctionIngress that is Ready or gone has no temporary object.
    fn check_nothing_is_left_over(&self, world: &World) {
        for name in self.promises.latest.keys() {
            let key = self.promises.key_of(name);
            let mut records = world.server.owned_by(&key).filter_map(Record::of);
            if world.is_ready_or_gone(&key) && records.any(|record| record.temporary) {
                self.fail(world, "a temporary object is left".into());
            }
        }
    }

    /// In each namespace that uses the shared secret, exactly one object asks for its certificate.
    fn check_certificates(&self, world: &World) {
        let mut askers = Vec::new();
        let mut users = BTreeSet::new();
        for object in world.server.objects() {
            let Some(record) = Record::of(object) else {
                continue;
            };
            if object.kind == Kind::Certificate
                || (object.kind == Kind::Ingress
                    && annotation::asks_for_certificate(&object.meta.annotations))
            {
                askers.push(object.key.namespace());
            }
            if record.secret.is_some() {
                users.insert(object.key.namespace());
            }
        }
        askers.sort();
        if askers != Vec::from_iter(users) {
            self.fail(world, format!("the certificate is asked for in {askers:?}"));
        }
    }

    /// After a bad edit, the locations that were served still are. Only the top-level route's path may have moved.
    fn check_bad_edit(&self, before: &World, after: &World) {
        let key = self.promises.key_of(self.name);
        let Some(outcome) = after.outcome(&key) else {
            return;
        };
        let is_bad = matches!(outcome.reason, Reason::InvalidSpec | Reason::Unsupported)
            || after.problems(&key).iter().any(is_lost_path);
        if !is_bad
            || (self.setup.models().count() > 1 && Waiver::BadEditMovesBetweenProxies.applies())
            || self.promises.may_withdraw.contains(self.name)
        {
            return;
        }
        let left: BTreeSet<Location> = after.server.owned_by(&key).flat_map(locations).collect();
        for old in before.server.owned_by(&key) {
            if old.kind == Kind::Ingress
                && let Some(new) = after.server.get(old.kind, &old.key)
                && have_different_mounts(old, new)
            {
                continue;
            }
            if !locations(old)
                .iter()
                .all(|location| left.contains(location))
            {
                self.fail(after, format!("a bad edit takes {old} down"));
            }
        }
    }

    /// A write that is refused for good is tried again and again, with and without a restart. Soon nothing else is
    /// written.
    fn retry_while_refused(&self, world: &mut World) {
        self.retry_until_nothing_is_written(world);
        world.restart();
        self.retry_until_nothing_is_written(world);
    }

    fn retry_until_nothing_is_written(&self, world: &mut World) {
        for _ in 0..8 {
            let writes = world.server.log.len();
            world.wait_for_retries();
            world.run();
            if world.server.log.len() == writes {
                return;
            }
        }
        self.fail(world, "each retry writes something".into());
    }
}

/// A text that is the same for two states only if every request gets the same answer in both.
fn describe_state(served: &[Arc<Object>]) -> String {
    let mut by_age = Vec::from_iter(served);
    by_age.sort_by_key(|object| object.meta.created);
    let mut parts = Vec::new();
    for object in by_age {
        parts.push((
            object.key.to_string(),
            &object.spec,
            &object.meta.annotations,
        ));
    }
    serde_json::to_string(&parts).unwrap()
}

/// Whether a problem is a path that is taken, unless both rivals serve it.
fn is_lost_path(problem: &Problem) -> bool {
    matches!(
        problem,
        Problem::PathTaken {
            is_served_by_both: false,
            ..
        }
    )
}

fn locations(object: &Object) -> Vec<Location> {
    ParsedObject::of(object, profiles()).locations()
}

fn have_different_mounts(old: &Object, new: &Object) -> bool {
    Record::of(old).map(|record| record.mounts) != Record::of(new).map(|record| record.mounts)
}

fn team_has_route(world: &World) -> bool {
    for object in world.server.objects() {
        if object.key.namespace() != "openfaas"
            && object.kind.is_route()
            && !only_holds_a_host_for_others(object, world)
        {
            return true;
        }
    }
    false
}

/// Whether an object is an F5 master with no certificate, on a host where the platform has routes that need one.
fn only_holds_a_host_for_others(object: &Object, world: &World) -> bool {
    let Some(record) = Record::of(object) else {
        return false;
    };
    if record.host_rank.is_none() || record.tls {
        return false;
    }
    for other in world.server.objects() {
        if other.kind == Kind::Ingress
            && other.key.namespace() == "openfaas"
            && other.host_names().contains(&object.host_names()[0])
        {
            return true;
        }
    }
    false
}

/// Whether any request reaches a route's function.
fn is_reached(route: &Route, answers: &Answers) -> bool {
    for answer in answers.iter().flatten() {
        let Answer::Reached { service, path, .. } = answer else {
            continue;
        };
        // A team's function has its namespace after a dot.
        if *service == route.function || path.split(['/', '.']).any(|part| part == route.function) {
            return true;
        }
    }
    false
}
