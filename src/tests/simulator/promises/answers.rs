//! Which answers the promises allow a request to get.

use super::Promises;
use super::route_match::{MatchRank, RouteMatch, matching_routes};
use crate::tests::simulator::guards::BASIC_AUTH;
use crate::tests::simulator::models::{Answer, Request};
use crate::tests::simulator::scenario::{HOSTS, PathRank, Route, UNNAMED_HOST};
use crate::tests::simulator::waivers::Waiver;

/// What one FunctionIngress may do with a request, over all the specs that it may be served by.
struct Candidates<'a> {
    name: &'static str,
    /// Each route that it may give the request to. `None` means that it may have no route for the request.
    routes: Vec<Option<RouteMatch<'a>>>,
}

impl Candidates<'_> {
    fn is_changing(&self) -> bool {
        self.routes.len() > 1
    }

    /// Whether it may leave the request to another FunctionIngress's route of this rank.
    fn may_give_way_to(&self, rank: MatchRank) -> bool {
        for own in &self.routes {
            let Some(own) = own else { return true };
            // Only a FunctionIngress that is changing can be in the middle of handing the very same path over.
            if own.rank < rank || (own.rank == rank && self.is_changing()) {
                return true;
            }
        }
        false
    }

    /// Whether it may have no route for the request with a path that beats this one.
    fn may_have_no_path_above(&self, rank: PathRank) -> bool {
        for own in &self.routes {
            let Some(own) = own else { return true };
            if own.rank.path <= rank {
                return true;
            }
        }
        false
    }

    /// Whether it may leave the request unanswered.
    fn may_have_no_route(&self, are_wildcards_hidden: bool) -> bool {
        for own in &self.routes {
            let Some(own) = own else { return true };
            if are_wildcards_hidden && !own.rank.is_on_named_host {
                return true;
            }
        }
        false
    }
}

impl Promises {
    /// Whether a request may get this answer. Each FunctionIngress may be at any of its specs, whatever the others
    /// are at.
    pub fn allow(&self, request: &Request, answer: &Answer) -> bool {
        if self.is_for_foreign_ingress(request) {
            return matches!(answer, Answer::Reached { service, .. } if service == "theirs");
        }
        let everyone = self.candidates(request);
        match answer {
            Answer::Closed => self.may_be_closed(&everyone),
            Answer::Nowhere => self.may_go_nowhere(request, &everyone),
            Answer::Reached { .. } | Answer::Redirected => {
                (self.ranks_paths_first && self.may_go_to_wildcard(request, answer, &everyone))
                    || self.may_come_from_winner(request, answer, &everyone)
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

    /// Whether a request gets to a mount without a kind of guard that the latest spec asks of it. Where several routes,
    /// past or present, could have given the answer, each has to lack a guard.
    pub fn is_open(&self, request: &Request, answer: &Answer) -> bool {
        let Answer::Reached {
            guards, is_guarded, ..
        } = answer
        else {
            return false;
        };
        let has_annotated_login =
            *is_guarded && self.annotated_logins.contains(&request.entry_point);
        let is_met =
            |kind: &str| guards.contains_key(kind) || (kind == BASIC_AUTH && has_annotated_login);
        let mut is_open = false;
        for (name, spec) in &self.past {
            for matched in matching_routes(spec, request) {
                if !matched.gives(request, answer) {
                    continue;
                }
                if self
                    .guards_now_asked_at(name, matched.route)
                    .into_iter()
                    .all(is_met)
                {
                    return false;
                }
                is_open = true;
            }
        }
        is_open
    }

    /// The kinds of guard that a FunctionIngress's latest spec asks for at the mount of `served`.
    fn guards_now_asked_at(&self, name: &str, served: &Route) -> Vec<&'static str> {
        let Some(latest) = &self.latest[name] else {
            return Vec::new();
        };
        let mut kinds = Vec::new();
        for route in &latest.routes {
            if route.has_mount_of(served) {
                kinds.extend(latest.guards_of(route).into_keys());
            }
        }
        kinds
    }

    fn is_for_foreign_ingress(&self, request: &Request) -> bool {
        let Some(foreign) = &self.foreign else {
            return false;
        };
        foreign.entry_point == request.entry_point
            && foreign.host == request.host
            && foreign.path == request.path
    }

    /// Whether the request may meet a route that is closed while the guard that attaches to it changes.
    fn may_be_closed(&self, everyone: &[Candidates]) -> bool {
        if !self.guards_attach {
            return false;
        }
        for owner in everyone {
            if self.may_withdraw.contains(owner.name)
                && owner
                    .routes
                    .iter()
                    .flatten()
                    .any(RouteMatch::has_policy_guard)
            {
                return true;
            }
        }
        false
    }

    fn may_go_nowhere(&self, request: &Request, everyone: &[Candidates]) -> bool {
        let is_hidden = self.may_hide_wildcards(request);
        everyone
            .iter()
            .all(|owner| owner.may_have_no_route(is_hidden))
            || self.may_lose_exact(request)
    }

    /// Whether some route gives this answer, and every other FunctionIngress may give way to that route.
    fn may_come_from_winner(
        &self,
        request: &Request,
        answer: &Answer,
        everyone: &[Candidates],
    ) -> bool {
        for owner in everyone {
            // A guard that attaches can be on a route that needs none for a moment.
            let may_have_stray_guard = self.guards_attach && owner.is_changing();
            for matched in owner.routes.iter().flatten() {
                let gives_answer = if may_have_stray_guard && !matched.has_policy_guard() {
                    matched.gives_apart_from_policy(request, answer)
                } else {
                    matched.gives(request, answer)
                };
                let mut others = everyone.iter().filter(|other| other.name != owner.name);
                if gives_answer && others.all(|other| other.may_give_way_to(matched.rank)) {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the request's host may have routes of its own, which hide those of a wildcard.
    fn may_hide_wildcards(&self, request: &Request) -> bool {
        if !self.hiding_wildcards.contains(&request.entry_point) {
            return false;
        }
        if let Some(foreign) = &self.foreign
            && foreign.host == request.host
        {
            return true;
        }
        for spec in self.specs.values().flatten().flatten() {
            if spec.is_served_at(request.entry_point)
                && spec.all_hosts().any(|host| host == request.host)
            {
                return true;
            }
        }
        false
    }

    /// Whether an Exact route for the request may be withdrawn.
    fn may_lose_exact(&self, request: &Request) -> bool {
        if !Waiver::BarePathReturnsLate.applies() {
            return false;
        }
        for (name, spec) in &self.past {
            if self.may_withdraw.contains(name)
                && matching_routes(spec, request)
                    .iter()
                    .any(|matched| matched.route.is_exact)
            {
                return true;
            }
        }
        false
    }

    /// Whether a wildcard's route gives this answer, and has a path or conditions that can beat the `rightful` routes.
    fn may_go_to_wildcard(
        &self,
        request: &Request,
        answer: &Answer,
        rightful: &[Candidates],
    ) -> bool {
        if request.host != HOSTS[0] {
            return false;
        }
        let unnamed = Request {
            host: UNNAMED_HOST.into(),
            ..request.clone()
        };
        for owner in self.candidates(&unnamed) {
            for wildcard in owner.routes.iter().flatten() {
                let can_win = wildcard.route.variants.has_conditions()
                    || rightful
                        .iter()
                        .all(|other| other.may_have_no_path_above(wildcard.rank.path));
                if can_win && wildcard.gives(request, answer) {
                    return true;
                }
            }
        }
        false
    }

    /// For each FunctionIngress, the routes that its specs could give the request to.
    fn candidates(&self, request: &Request) -> Vec<Candidates<'_>> {
        let may_lack_bare_path =
            matches!(request.entry_point, "f5" | "haproxy") && self.may_lose_exact(request);
        let mut everyone = Vec::new();
        for (name, specs) in &self.specs {
            let may_be_withdrawn =
                self.may_withdraw.contains(name) && Waiver::WithdrawnRouteFallsThrough.applies();
            let mut routes = Vec::new();
            'specs: for spec in specs {
                // Where the best route may be missing, the next best may get the request, and so on.
                for matched in matching_routes(spec, request) {
                    routes.push(Some(matched));
                    let may_be_late = may_lack_bare_path
                        && !matched.route.is_exact
                        && matched.route.path == request.path;
                    let may_be_missing = may_be_withdrawn
                        || may_be_late
                        || (specs.len() > 1 && self.is_contested(name, matched.rank, request));
                    if !may_be_missing {
                        continue 'specs;
                    }
                }
                routes.push(None);
            }
            everyone.push(Candidates { name, routes });
        }
        everyone
    }

    /// Whether another FunctionIngress has ever had a route of this rank for the request. A route that has lost a
    /// conflict is not there until its path is free and it has been written.
    fn is_contested(&self, name: &str, rank: MatchRank, request: &Request) -> bool {
        for (other, spec) in &self.past {
            if *other != name
                && matching_routes(spec, request)
                    .iter()
                    .any(|rival| rival.rank == rank)
            {
                return true;
            }
        }
        false
    }
}
