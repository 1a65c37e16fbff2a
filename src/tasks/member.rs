//! One function's FunctionIngress in a set. Each has a task of its own, so that one that fails holds up no other.

use super::set;
use super::work::Work;
use crate::api::{Key, Kind, Object, crds, schema_version};
use crate::cluster::{IndexKey, View};
use crate::model::{
    MemberState, Problem, Reason, Record, RouteGuards, Settings, ValidSet, record, size,
};
use crate::plan::Plan;
use crate::{resolve, status, validate};

/// The most routes in all the sets of one namespace. A set multiplies its template by the number of functions, so a
/// few kilobytes could otherwise ask for more objects than the operator or etcd can hold.
const MAX_ROUTES_OF_SETS: usize = 40_000;

/// What to write for one function, and how the function then stands in its set.
pub(super) struct MemberDecision {
    pub work: Work,
    /// This is `None` if the function does not count in the set's status.
    pub member: Option<MemberState>,
}

impl MemberDecision {
    fn new(work: Work, member: MemberState) -> Self {
        Self {
            work,
            member: Some(member),
        }
    }

    fn write_nothing(member: MemberState) -> Self {
        Self::new(Work::default(), member)
    }

    /// Leaves the set's FunctionIngress as it is. Without one, the task has nothing to look after.
    fn leave(own: Option<&Object>) -> Option<Self> {
        Some(Self::write_nothing(member_from_status(own?)))
    }
}

/// One function of a valid set, and what exists for it.
struct MemberTask<'a> {
    function: &'a str,
    set: ValidSet,
    /// The FunctionIngressSet as it is stored.
    owner: Object,
    /// The function's FunctionIngress, if the set has made one.
    own: Option<&'a Object>,
    /// Someone else's FunctionIngress that has the same name.
    in_the_way: Option<&'a Object>,
    settings: &'a Settings,
    view: &'a View<'a>,
}

/// Creates, updates or deletes one function's FunctionIngress, so that it is as the set says.
pub(super) fn reconcile(
    function: &str,
    settings: &Settings,
    view: &View,
) -> Option<MemberDecision> {
    let owner = set::live(view)?;
    let key = ValidSet::key_for(view.key, function);
    let found = view.get(Kind::FunctionIngress, &key).found();
    let (own, in_the_way) = match &found {
        Some(found) if record::set_of(found).as_ref() == Some(view.key) => (Some(found), None),
        other => (None, other.as_ref()),
    };
    let Ok(set) = set::resolve(&owner, settings, view) else {
        return MemberDecision::leave(own);
    };

    let task = MemberTask {
        function,
        set,
        owner,
        own,
        in_the_way,
        settings,
        view,
    };
    if task.function_matches() {
        task.publish()
    } else {
        task.unpublish()
    }
}

impl MemberTask<'_> {
    fn function_matches(&self) -> bool {
        let key = Key::new(&self.set.namespace, self.function);
        match self.view.get(Kind::Service, &key).found() {
            Some(service) => self.set.matches(&service),
            None => false,
        }
    }

    /// Writes the FunctionIngress of a function that matches.
    fn publish(self) -> Option<MemberDecision> {
        let wanted = self.wanted();
        if !self.has_room_for(&wanted) {
            return Some(self.refuse_as_too_large(&wanted));
        }
        let plan = Plan::for_one(self.own, Some(wanted));
        if plan.steps.is_empty() || self.own.is_some_and(|own| own.meta.terminating) {
            return MemberDecision::leave(self.own);
        }
        if validate::template(&self.set, self.settings).is_err() {
            let member = self.own.map_or(MemberState::Pending, member_from_status);
            return Some(MemberDecision::write_nothing(member));
        }
        if let Err(problem) = validate::member(&self.set, self.function, self.settings) {
            return Some(MemberDecision::write_nothing(MemberState::Failed(problem)));
        }
        if let Some(other) = self.in_the_way {
            return Some(MemberDecision::write_nothing(MemberState::Failed(
                name_taken(other),
            )));
        }
        let mut work = Work::carry_out(plan);
        if let Some(own) = self.own
            && !is_controlled_by(own, &self.owner)
        {
            work.adopter = Some(self.owner);
        }
        Some(MemberDecision::new(work, MemberState::Changing))
    }

    /// Deletes the FunctionIngress of a function that is gone, or no longer matches.
    fn unpublish(self) -> Option<MemberDecision> {
        // The set starts this task again if the function comes to match.
        let own = self.own?;
        if own.meta.terminating {
            return Some(MemberDecision {
                work: Work::default(),
                member: None,
            });
        }
        if resolve::cannot_list_functions(&self.set.namespace, self.view).is_some() {
            return MemberDecision::leave(self.own);
        }
        // A namespace with no functions is more likely a typing error than a wish to take every URL down.
        if self.has_moved_to_empty_namespace(own) {
            let namespace = self.set.namespace;
            let problem = Problem::NoFunctionsThere { namespace };
            return Some(MemberDecision::write_nothing(MemberState::Left(problem)));
        }
        if validate::template(&self.set, self.settings).is_err() {
            return MemberDecision::leave(self.own);
        }
        Some(MemberDecision::new(
            Work::delete(own),
            MemberState::Changing,
        ))
    }

    /// Makes the FunctionIngress that the function should have, with its record and its owner.
    fn wanted(&self) -> Object {
        let mut object = self.set.function_ingress(self.function);
        let mut record = Record::default();
        if let Some(spec) = object.function_ingress() {
            // The flag lets a pass notice if an older CRD drops a guard on its way in.
            record.has_newer_fields = schema_version::needed_by(spec) > schema_version::FIRST;
        }
        record.stamp(&mut object, &self.owner.key);
        object
            .meta
            .owners
            .push(self.owner.as_owner(crds::API_VERSION));
        object
    }

    fn has_room_for(&self, wanted: &Object) -> bool {
        let present_size = self.own.map_or(0, size::against_set_limit);
        let growth = size::against_set_limit(wanted).saturating_sub(present_size);
        growth == 0 || self.view.sets_have_room(growth, MAX_ROUTES_OF_SETS)
    }

    fn refuse_as_too_large(&self, wanted: &Object) -> MemberDecision {
        let member = MemberState::Failed(Problem::SetsTooLarge {
            limit: MAX_ROUTES_OF_SETS,
        });
        // As anywhere, a route is withdrawn sooner than served without a guard that is asked for.
        if let Some(own) = self.own
            && !own.meta.terminating
            && asks_for_new_guard(wanted, own)
        {
            return MemberDecision::new(Work::delete(own), member);
        }
        MemberDecision::write_nothing(member)
    }

    /// Whether the set's functions' namespace has changed since `own` was written, to one that has no functions.
    fn has_moved_to_empty_namespace(&self, own: &Object) -> bool {
        let namespace = &self.set.namespace;
        let Some(spec) = own.function_ingress() else {
            return false;
        };
        if spec["functionNamespace"] == *namespace {
            return false;
        }
        self.view
            .find(&IndexKey::Functions(namespace.clone()))
            .next()
            .is_none()
    }
}

/// Reads how a function stands from the status of its FunctionIngress.
fn member_from_status(own: &Object) -> MemberState {
    let status = status::current(own);
    if status.observed_generation != Some(own.meta.generation) || own.meta.terminating {
        return MemberState::Pending;
    }
    match status::outcome_in(&status) {
        None => MemberState::Pending,
        Some(outcome) if outcome.reason == Reason::Reconciled => MemberState::Ready,
        Some(outcome) => MemberState::NotReady(outcome),
    }
}

fn is_controlled_by(object: &Object, owner: &Object) -> bool {
    object
        .controller()
        .is_some_and(|controller| controller.uid == owner.meta.uid)
}

/// Whether `wanted` asks for a guard on some mount where `own` does not.
fn asks_for_new_guard(wanted: &Object, own: &Object) -> bool {
    let old_routes = validate::asked_guards(own).routes;
    for route in validate::asked_guards(wanted).routes {
        if !route.guards.is_empty() && !old_routes.iter().any(|old| has_guards_of(old, &route)) {
            return true;
        }
    }
    false
}

fn has_guards_of(old: &RouteGuards, new: &RouteGuards) -> bool {
    old.mount == new.mount && new.guards.is_subset(&old.guards)
}

fn name_taken(other: &Object) -> Problem {
    let owner = record::set_of(other)
        .map(|set| (Kind::FunctionIngressSet.name().into(), set.name().into()));
    Problem::NameTaken {
        kind: other.kind,
        key: other.key.clone(),
        owner,
    }
}
