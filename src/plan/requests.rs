//! The first rule of order: **after each write, a request meets its old entry or its wanted one.**
//! An *entry* is one line of a proxy's routing table.
//!
//! This rule is why a longer path is written first. Say that an edit adds `/admin`, which asks for a password, and `/`,
//! which does not. A request for `/admin/users` gets a 404 now, and is meant to meet `/admin`:
//!
//! | Written first | The request then meets | Allowed |
//! |---|---|---|
//! | `/` | `/`, which lets it through to the wrong function with no password | No: that is neither old nor wanted |
//! | `/admin` | `/admin` | Yes. `/` can follow, as the longer path keeps the request |
//!
//! For the same reason a longer path is the last to go: if `/admin` were deleted first, `/` would get its requests.
//!
//! [`Routing::allows`] tries a write on a copy of the routing tables and sends sample requests through them, and
//! [`is_old_or_wanted`] judges each answer. The rule looks only at the objects that exist and those that are wanted, so
//! it holds across a refusal, a restart and a further edit. `sort_most_specific_first`, in `order.rs`, offers it the
//! longer paths first, but only to save time.
//!
//! A *mount* is the part of a host that a route claims, such as the Prefix `/admin`, and a *location* is a mount on one
//! host of one class or Gateway. A *gap* is a location of the spec that our objects will not serve, because the route
//! is unsupported or another FunctionIngress has it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::answer::RoutingAnswer;
use super::effect::Effect;
use super::gaps::{Gap, GapCause, Gaps};
use super::samples::Samples;
use crate::model::{Location, Mount};
use crate::served::{ListenerId, Request, Tables};
use crate::values::Host;

/// Where each request goes now, and where it is meant to go.
pub struct Routing {
    /// The routes as the writes so far have left them.
    now: Tables,
    /// A copy of `now`, on which a write is tried and then undone.
    trial: Tables,
    /// The routes as they should be in the end.
    wanted: Tables,
    /// The routes of the spec that our objects will not serve, and that are therefore in none of those tables.
    gaps: Gaps,
    samples: Samples,
}

/// Some sampled mounts, for each listener and host.
type MountsByHost<'a> = BTreeMap<(&'a ListenerId, &'a Host), BTreeSet<&'a Mount>>;

impl Routing {
    /// Builds the tables and the samples from the effects of the objects that exist, and of those that are wanted.
    ///
    /// All the tables get the listeners of both, so that a request can be tried on a listener that the edit adds or
    /// leaves. Gaps are sampled too, since a shorter mount must not come to catch their requests.
    pub fn new(present: &[&Arc<Effect>], wanted: &[&Arc<Effect>], gaps: Gaps) -> Self {
        let mut empty = Tables::default();
        let mut samples = Samples::default();
        for effect in present.iter().chain(wanted) {
            empty.add_listeners(&effect.loaded);
            samples.add_object(effect);
        }
        for gap in gaps.all() {
            samples.add_location(&gap.location);
        }
        let now = with_routes(&empty, present);
        Self {
            trial: now.clone(),
            now,
            wanted: with_routes(&empty, wanted),
            gaps,
            samples,
        }
    }

    /// Whether the rule lets one object go from `old` to `new`. This tries the change, and then undoes it.
    ///
    /// `old` has to be what the object does now. An object that does not exist, before or after, has an empty effect.
    pub fn allows(&mut self, old: &Effect, new: &Effect) -> bool {
        replace_route(&mut self.trial, old, new);
        let is_allowed = self.trial_keeps_rule(old, new);
        replace_route(&mut self.trial, new, old);
        is_allowed
    }

    /// Notes that one object has gone from `old` to `new`, so that later writes are judged from there. `trial` changes
    /// too, as it has to equal `now` between trials.
    pub fn note(&mut self, old: &Effect, new: &Effect) {
        replace_route(&mut self.now, old, new);
        replace_route(&mut self.trial, old, new);
    }

    /// Whether a route at another location gets this location's requests now, as `/` does while `/admin` is missing.
    ///
    /// The search asks this of a route that may not be written yet, to see whether it needs a temporary object.
    pub fn is_caught(&self, location: &Location) -> bool {
        for listener in self.now.listeners_at(location) {
            for request in self.samples.requests_to(&location.host, &location.mount) {
                let answer = self.answer_now(listener, &request);
                if answer.route.is_some() && !answer.is_from(location) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the route at this location gets requests now that another route is meant to get.
    ///
    /// `/` does so while a wanted `/admin` has yet to be written. A canary of `/` waits until then, or it would take a
    /// part of those requests too.
    pub fn catches_others(&self, location: &Location) -> bool {
        for ((listener, host), mounts) in self.affected_mounts([location]) {
            for mount in mounts {
                for request in self.samples.requests_to(host, mount) {
                    let now = self.answer_now(listener, &request);
                    let wanted = self.wanted_answer(listener, &request);
                    // An unsupported route will never take its requests over, so there is nothing to wait for. A
                    // request that is meant to have no route at all does count.
                    let is_for_another = !wanted.is_from(location) && !wanted.is_unsupported();
                    if now.is_from(location) && is_for_another {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Whether every request keeps to the rule, now that one object has gone from `old` to `new` in `trial`.
    fn trial_keeps_rule(&self, old: &Effect, new: &Effect) -> bool {
        // Only requests under a location that comes, goes or changes can be affected, so no others are tried.
        let served_before = BTreeSet::from_iter(&old.serves);
        let served_after = BTreeSet::from_iter(&new.serves);
        let changed = served_before
            .symmetric_difference(&served_after)
            .map(|served| &served.location);

        let mut checked = BTreeSet::new();
        for ((listener, host), mounts) in self.affected_mounts(changed) {
            // Most of a FunctionIngress's hosts have the same routes, and then checking one of them is enough. Gaps are
            // in no table, so the digests tell that only if there are none.
            if self.gaps.is_empty() {
                let digests = self.digests(listener, host);
                let is_first_of_its_kind = checked.insert((listener, digests, mounts.clone()));
                if !is_first_of_its_kind {
                    continue;
                }
            }
            for mount in mounts {
                for request in self.samples.requests_to(host, mount) {
                    if !self.request_keeps_rule(listener, &request) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Sums up a host's routes in all three tables. Two hosts with the same digests route each path alike.
    fn digests(&self, listener: &ListenerId, host: &Host) -> [Vec<u64>; 3] {
        [
            self.now.digests(listener, host),
            self.trial.digests(listener, host),
            self.wanted.digests(listener, host),
        ]
    }

    /// The mounts whose requests routes at these locations could get, on each listener and host.
    ///
    /// For `/a` on `*.example.com`, those may be `/a` and `/a/b`, on the wildcard and on `www.example.com`. A write at
    /// the locations can affect no other request, so only these need to be tried.
    fn affected_mounts<'a>(
        &self,
        locations: impl IntoIterator<Item = &'a Location>,
    ) -> MountsByHost<'_> {
        let mut by_host = MountsByHost::new();
        // Many locations differ only in their host, so what is under each mount is looked up once.
        let mut looked_up = BTreeMap::new();
        for location in locations {
            let mounts = looked_up
                .entry(&location.mount)
                .or_insert_with(|| self.samples.mounts_under(&location.mount));
            for listener in self.now.listeners_at(location) {
                for host in self.samples.hosts_under(&location.host) {
                    let on_host = by_host.entry((listener, host)).or_default();
                    on_host.extend(mounts.iter().copied());
                }
            }
        }
        by_host
    }

    /// Whether one request meets its old entry or its wanted one, after the write that is being tried.
    fn request_keeps_rule(&self, listener: &ListenerId, request: &Request) -> bool {
        let mut before = RoutingAnswer::from_tables(&self.now, listener, request);
        let mut after = RoutingAnswer::from_tables(&self.trial, listener, request);
        // The write changes nothing for this request, so it does not matter what is wanted.
        if after == before {
            return true;
        }
        let wanted = self.wanted_answer(listener, request);
        // Where another FunctionIngress has a more specific route, that gets the request both before and after, so a
        // change to our shorter mount does no harm. Both answers are corrected to show that.
        //
        // The request of an unsupported route is judged by our tables alone. The other's route can go at any time, and
        // our shorter mount would then get the request without the guards that the unsupported route asks for.
        if !wanted.is_unsupported() {
            self.lay_others_over(&mut before, listener, request);
            self.lay_others_over(&mut after, listener, request);
        }
        // Say that a request for `a.example.com` had a route on that host, is meant to have one, and is now left to
        // `*.example.com`. On most proxies a host that has any route, even someone else's, gets none of a wildcard's.
        // So the wildcard can stand in only where the proxy falls through to it, as Traefik and HAProxy Ingress do.
        let is_left_to_wildcard =
            after.is_from_wider_host_than(&before) && after.is_from_wider_host_than(&wanted);
        if is_left_to_wildcard && !self.now.falls_through(listener) {
            return false;
        }
        is_old_or_wanted(&after, &before, &wanted)
    }

    /// What becomes of a request now, by our routes and other FunctionIngresses' together.
    fn answer_now(&self, listener: &ListenerId, request: &Request) -> RoutingAnswer {
        let mut answer = RoutingAnswer::from_tables(&self.now, listener, request);
        self.lay_others_over(&mut answer, listener, request);
        answer
    }

    /// Corrects an answer for the routes that other FunctionIngresses serve, which are in no table here.
    ///
    /// If another serves `/admin`, our tables say that our `/` gets `/admin/users`, though it does not. Unsupported
    /// gaps are skipped, since nothing serves them and their requests really do go where the tables say.
    fn lay_others_over(
        &self,
        answer: &mut RoutingAnswer,
        listener: &ListenerId,
        request: &Request,
    ) {
        for gap in self.gaps_over(listener, request) {
            if gap.cause == GapCause::ServedByAnother {
                answer.lay_over(gap);
            }
        }
    }

    /// What the spec means to become of a request. Gaps of both causes count, so the request of an unsupported `/admin`
    /// is meant for that gap, and never for `/`.
    fn wanted_answer(&self, listener: &ListenerId, request: &Request) -> RoutingAnswer {
        let mut answer = RoutingAnswer::from_tables(&self.wanted, listener, request);
        for gap in self.gaps_over(listener, request) {
            // A wanted object is not written where there is a gap, so there the gap is all that is wanted.
            if answer.is_from(&gap.location) {
                answer = RoutingAnswer::default();
            }
            answer.lay_over(gap);
        }
        answer
    }

    /// The gaps whose routes would match a sample request, as one at `/admin` does a sample of `/admin/users`.
    fn gaps_over(&self, listener: &ListenerId, request: &Request) -> Vec<&Gap> {
        // Gaps are matched by mount. Every sample names the one that it stands for, and only samples are routed here.
        let Some(mount) = &request.stands_for else {
            return Vec::new();
        };
        let ignores_case = self.now.ignores_case(listener);
        self.gaps
            .covering(listener, &request.host, mount, ignores_case)
    }
}

/// The rule itself: whether what a request meets `after` a write is what it met `before`, or what is `wanted`.
///
/// An answer's handlers are the entries or gaps that the request may meet: none for a 404, and several if they tie. The
/// first of these cases that applies decides:
///
/// 1. The request meets just what it did, which is allowed.
/// 2. It loses its route, which is allowed only if it is meant to have none.
/// 3. It is for an unsupported route, and stays with the mount that has it, which is allowed.
/// 4. It could meet its wanted entry and no longer can, which is refused.
/// 5. Otherwise, each handler that it may meet has to be an old one or a wanted one.
fn is_old_or_wanted(after: &RoutingAnswer, before: &RoutingAnswer, wanted: &RoutingAnswer) -> bool {
    if after.handlers == before.handlers {
        return true;
    }
    // This needs a case of its own, since the last test would pass with no handlers to look at.
    if after.handlers.is_empty() {
        return wanted.handlers.is_empty();
    }
    // If `/` already gets the requests of an unsupported `/admin`, they follow its edits. They have no wanted entry, so
    // `/` could otherwise never be edited.
    if wanted.is_unsupported() && after.route == before.route {
        return true;
    }
    // An old entry and the wanted one tie, and the write takes the wanted one away. The last test would let that step
    // back pass, since what is left is old.
    if before.overlaps(wanted) && !after.overlaps(wanted) {
        return false;
    }
    // Where entries tie, the request may meet any, so each has to be old or wanted.
    after
        .handlers
        .iter()
        .all(|handler| before.may_meet(handler) || wanted.may_meet(handler))
}

/// A copy of the `empty` tables, which have only listeners, with the routes of these objects in it. An object that is
/// not a route, such as a Middleware, adds nothing.
fn with_routes(empty: &Tables, effects: &[&Arc<Effect>]) -> Tables {
    let mut tables = empty.clone();
    for effect in effects {
        if let Some(route) = &effect.loaded {
            tables.insert(route);
        }
    }
    tables
}

/// Takes an object's old entries out of the tables, and puts its new ones in.
fn replace_route(tables: &mut Tables, old: &Effect, new: &Effect) {
    if let Some(route) = &old.loaded {
        tables.remove(route);
    }
    if let Some(route) = &new.loaded {
        tables.insert(route);
    }
}
