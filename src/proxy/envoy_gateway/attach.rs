//! Policies that attach to an HTTPRoute by its name, and when that route may serve.
//!
//! A Gateway answers for such a policy only once the route exists. So a route that needs a guard is first written with no
//! back ends, and gets them when its policy is accepted.
//!
//! The two cannot change in one write. So when a guard and its route both change, a new HTTPRoute takes the place of the
//! old: otherwise the old function could be reached through the new guard. A new longer mount with a guard of its own is
//! such a change too, since the route gets that mount's requests until it is served. So is a new ListenerSet among the
//! parents, which has to accept the guard first.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::acceptance::{check_each_parent, guarding_steps};
use super::kinds::{AttachedSpec, SECURITY_POLICY};
use super::merge;
use crate::api::gateway::{GROUP, HttpRouteSpec, Reference};
use crate::api::json::to_json;
use crate::api::{Kind, Object, Owner, Spec};
use crate::model::{Problem, Record, WantedObject, acceptance};
use crate::policy::Fields;
use crate::proxy::build::{Output, Packed};
use crate::resolve::{OnGateways, Resolved};

/// The names of the HTTPRoutes that have to stay as they are now, until others have replaced them.
pub fn to_replace(all: &[Packed], resolved: &Resolved) -> Vec<String> {
    // Each guarded mount that is not served yet, with its policy.
    let arriving = LazyCell::new(|| {
        let served = resolved
            .own
            .iter()
            .filter(|it| it.kind == Kind::HttpRoute)
            .filter_map(Record::of);
        let served = BTreeSet::from_iter(
            served
                .filter(|record| !record.redirects)
                .flat_map(|record| record.mounts),
        );
        let guarded = all
            .iter()
            .map(|(route, _)| &route.record)
            .filter(|record| !record.guards.is_empty());
        let mounts =
            guarded.flat_map(|record| record.mounts.iter().map(|mount| (mount, &record.policy)));
        Vec::from_iter(mounts.filter(|(mount, _)| !served.contains(mount)))
    });
    let stands_in = |Record { mounts, policy, .. }: &Record| {
        arriving.iter().any(|(longer, theirs)| {
            *theirs != policy && mounts.iter().any(|own| own.covers(longer))
        })
    };
    let needs_new_name = |(route, specs): &&Packed| {
        let Some(old) = Object::find(resolved.own, Kind::HttpRoute, route.object.key.name()) else {
            return false;
        };
        let changes_guards = |(kind, attached): &(Kind, Value)| {
            let policy = policy_for(route, *kind, attached, resolved);
            *kind == SECURITY_POLICY
                && present(&policy, resolved).is_some_and(|old| !has_same_guards(old, &policy))
        };
        let is_guarded = || Record::of(old).is_some_and(|record| !record.guards.is_empty());
        let moves_guards = specs.iter().any(changes_guards)
            && (old.spec != route.object.spec || stands_in(&route.record));
        let awaits_new_parent =
            !route.record.guards.is_empty() && gains_listener_set(old, &route.object);
        (moves_guards || awaits_new_parent) && is_guarded()
    };
    let written = all.iter().filter(|(route, _)| !route.is_withheld);
    written
        .filter(needs_new_name)
        .map(|(route, _)| route.object.key.name().into())
        .collect()
}

fn gains_listener_set(old: &Object, new: &Object) -> bool {
    let (Some(had), Some(has)) = (old.http_route(), new.http_route()) else {
        return false;
    };
    has.parent_refs.iter().any(|parent| {
        parent.target(new.key.namespace()).0 == Kind::ListenerSet
            && !had.parent_refs.contains(parent)
    })
}

/// Gives the HTTPRoute's policies, and closes it if it has to wait for a guard.
pub fn policies(
    (route, specs): &mut Packed,
    gateways: &OnGateways,
    out: &mut Output,
) -> Vec<Object> {
    let resolved = out.resolved;
    let old_route = Object::find(resolved.own, Kind::HttpRoute, route.object.key.name());
    let mut policies = Vec::new();
    for (kind, attached) in specs.iter() {
        let mut policy = policy_for(route, *kind, attached, resolved);
        let old_policy = present(&policy, resolved);
        let is_guard = *kind == SECURITY_POLICY && !route.record.guards.is_empty();
        let is_harmless = check_merge(&policy, old_policy, gateways, out);
        let is_open = match (is_guard, is_harmless) {
            (true, true) => may_serve(route, old_route, &policy, old_policy),
            (true, false) => false,
            (false, true) => true,
            // A route that is served goes on without the policy. A new one is not published without it.
            (false, false) => old_route
                .and_then(Object::http_route)
                .is_some_and(HttpRouteSpec::has_backends),
        };
        if !is_open {
            route.close();
            out.wanted.has_closed_route |= !route.is_withheld;
        }
        if !is_harmless {
            continue;
        }
        if *kind == SECURITY_POLICY
            && let Some(old) = old_route.filter(|old| !old.meta.uid.is_empty())
        {
            // The collector takes an object only once all of its owners are gone, so the guard outlasts the route.
            policy.meta.owners.push(Owner {
                controller: None,
                ..old.as_owner(resolved.route_version)
            });
        }
        if let Some(problem) = old_policy.and_then(|old| check_each_parent(old, &route.object)) {
            out.report.problems.push(problem);
            out.wanted.is_unattached = true;
        }
        route
            .record
            .attached
            .push((kind.name().into(), policy.key.name().into()));
        policies.extend((!route.is_withheld).then_some(policy));
    }
    policies
}

/// Reports what the policy would do to the Gateways' own, and says whether it may exist.
fn check_merge(
    policy: &Object,
    stored: Option<&Object>,
    gateways: &OnGateways,
    out: &mut Output,
) -> bool {
    match merge::check(policy, stored, gateways, out.resolved.view) {
        Ok(remarks) => {
            for remark in remarks {
                out.report.remark(remark);
            }
            true
        }
        Err(obstacle) => {
            out.report
                .problems
                .push(Problem::unsupported("spec.policy", obstacle));
            out.wanted.harmful.push(policy.id());
            out.wanted.is_unattached = true;
            false
        }
    }
}

/// A guard that changes alone is changed in place, and until the Gateway has seen that, the last good one holds.
fn may_serve(
    route: &WantedObject,
    old_route: Option<&Object>,
    policy: &Object,
    old_policy: Option<&Object>,
) -> bool {
    let (guards, Some(old_policy)) = (&route.record.guards, old_policy) else {
        return false;
    };
    let is_accepted = has_same_guards(old_policy, policy)
        && matches!(acceptance::verdict_on_policy(old_policy), Some(Ok(())));
    let is_served_as_it_is = old_route
        .filter(|old| old.spec == route.object.spec)
        .and_then(Record::of)
        .is_some_and(|record| record.guards.is_superset(guards));
    let in_force = Fields::from_iter(
        guarding_steps(old_policy, &route.object)
            .iter()
            .filter_map(|step| step.field),
    );
    (is_accepted || is_served_as_it_is) && in_force.is_superset(guards)
}

fn policy_for(
    route: &WantedObject,
    kind: Kind,
    attached: &Value,
    Resolved { spec, .. }: &Resolved,
) -> Object {
    let name = route.object.key.name();
    let mut attached = attached.clone();
    attached["targetRefs"] = to_json([Reference::new(GROUP, Kind::HttpRoute.name(), name)]);
    spec.object(
        kind,
        &spec.name_for(&["policy", name]),
        Spec::OfProxy(attached),
    )
}

fn present<'a>(policy: &Object, resolved: &Resolved<'a>) -> Option<&'a Object> {
    Object::find(resolved.own, policy.kind, policy.key.name())
}

fn has_same_guards(old: &Object, new: &Object) -> bool {
    AttachedSpec::of(old)
        .zip(AttachedSpec::of(new))
        .is_some_and(|(old, new)| old.guards_like(&new))
}
