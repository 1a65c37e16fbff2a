//! One function's FunctionIngress in a set. Each has a task of its own, so that one that fails holds up no other.

use super::{Work, set};
use crate::api::schema_version;
use crate::api::{Key, Kind, Object, crds};
use crate::cluster::{Heading, View};
use crate::model::{
    AskedOfRoute, Member, Problem, Reason, Record, Settings, ValidSet, record, size,
};
use crate::plan::Plan;
use crate::{resolve, status, validate};

/// For all the sets of one namespace. A set multiplies its template by the number of functions, so a
/// few kilobytes could otherwise ask for more objects than the operator or etcd can hold.
const MAX_ROUTES_OF_SETS: usize = 40_000;

/// `member` is left empty if the function does not count in the set's status.
pub fn keep(
    function: &str,
    settings: &Settings,
    view: &View,
    member: &mut Option<Member>,
) -> Option<Work> {
    let owner = set::live(view)?;
    let found = view
        .get(
            Kind::FunctionIngress,
            &ValidSet::key_for(view.key, function),
        )
        .found();
    let own = found
        .as_ref()
        .filter(|found| record::set_of(found).as_ref() == Some(view.key));
    *member = own.map(as_its_status_says);
    let as_it_is = own.map(|_| Work::default());
    let Ok(set) = set::resolve(&owner, settings, view) else {
        return as_it_is;
    };

    let service = view
        .get(Kind::Service, &Key::new(&set.namespace, function))
        .found();
    if !service.as_ref().is_some_and(|service| set.matches(service)) {
        let is_known = || resolve::cannot_list_functions(&set.namespace, view).is_none();
        return match own {
            Some(own) if own.meta.terminating => {
                *member = None;
                as_it_is
            }
            Some(own) if is_known() && has_moved_to_nothing(own, &set, view) => {
                *member = Some(Member::Left(Problem::NoFunctionsThere {
                    namespace: set.namespace.to_string(),
                }));
                as_it_is
            }
            Some(own) if is_known() && validate::template(&set, settings).is_ok() => {
                *member = Some(Member::Changing);
                Some(Work {
                    plan: Plan::for_one(Some(own), None),
                    ..Work::default()
                })
            }
            // The set starts this task again if the function comes to match.
            _ => as_it_is,
        };
    }

    let wanted = wanted(&set, function, &owner);
    let more_routes =
        size::against_set_limit(&wanted).saturating_sub(own.map_or(0, size::against_set_limit));
    if more_routes > 0 && !view.sets_have_room(more_routes, MAX_ROUTES_OF_SETS) {
        *member = Some(Member::Failed(Problem::SetsTooLarge {
            limit: MAX_ROUTES_OF_SETS,
        }));
        // As anywhere, a route is withdrawn sooner than served without a guard that is asked for.
        if own.is_some_and(|own| !own.meta.terminating && asks_for_new_guard(&wanted, own)) {
            return Some(Work {
                plan: Plan::for_one(own, None),
                ..Work::default()
            });
        }
        return Some(Work::default());
    }
    let plan = Plan::for_one(own, Some(wanted));
    if plan.steps.is_empty() || own.is_some_and(|own| own.meta.terminating) {
        return as_it_is;
    }
    if validate::template(&set, settings).is_err() {
        member.get_or_insert(Member::Pending);
        return Some(Work::default());
    }
    let taken = found.as_ref().filter(|_| own.is_none()).map(name_taken);
    if let Some(problem) = validate::member(&set, function, settings).err().or(taken) {
        *member = Some(Member::Failed(problem));
        return Some(Work::default());
    }
    *member = Some(Member::Changing);
    let adopts = own.is_some_and(|own| {
        own.controller()
            .is_none_or(|controller| controller.uid != owner.meta.uid)
    });
    Some(Work {
        plan,
        adopter: adopts.then_some(owner),
        status: None,
    })
}

/// That is more likely a typing error than a wish to take every URL down.
fn has_moved_to_nothing(own: &Object, set: &ValidSet, view: &View) -> bool {
    own.function_ingress()
        .is_some_and(|spec| spec["functionNamespace"] != *set.namespace)
        && view
            .find(&Heading::Functions(set.namespace.clone()))
            .next()
            .is_none()
}

fn wanted(set: &ValidSet, function: &str, owner: &Object) -> Object {
    let mut object = set.function_ingress(function);
    // So that it is noticed if an older CRD drops a guard on its way in.
    let needed = object.function_ingress().map(schema_version::needed_by);
    Record {
        has_newer_fields: needed > Some(schema_version::FIRST),
        ..Record::default()
    }
    .stamp(&mut object, &owner.key);
    object.meta.owners.push(owner.as_owner(crds::API_VERSION));
    object
}

fn as_its_status_says(own: &Object) -> Member {
    let status = status::current(own);
    let is_current =
        status.observed_generation == Some(own.meta.generation) && !own.meta.terminating;
    match status::outcome_in(&status).filter(|_| is_current) {
        None => Member::Pending,
        Some(outcome) if outcome.reason == Reason::Reconciled => Member::Ready,
        Some(problem) => Member::NotReady(problem),
    }
}

fn asks_for_new_guard(wanted: &Object, own: &Object) -> bool {
    let present = validate::asked_guards(own).routes;
    for route in validate::asked_guards(wanted).routes {
        let is_kept =
            |old: &AskedOfRoute| old.mount == route.mount && route.guards.is_subset(&old.guards);
        if !route.guards.is_empty() && !present.iter().any(is_kept) {
            return true;
        }
    }
    false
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
