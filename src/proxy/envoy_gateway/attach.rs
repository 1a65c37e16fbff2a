//! Policies that attach to an HTTPRoute by its name, and when that route may serve.
//!
//! A Gateway answers for such a policy only once the route exists. So a route that needs a guard is first written with
//! no back ends, and gets them when its policy is accepted.

use serde_json::Value;

use super::acceptance::{check_each_parent, guarding_checks};
use super::kinds::SECURITY_POLICY;
use super::merge;
use super::spec::AttachedSpec;
use crate::api::gateway::{GROUP, HttpRouteSpec, Reference};
use crate::api::json::to_json;
use crate::api::{Kind, Object, Owner, Spec};
use crate::model::{Problem, Record, WantedObject, acceptance};
use crate::policy::Fields;
use crate::proxy::build::{Output, PackedRoute};
use crate::resolve::{OnGateways, Resolved};

/// Gives the HTTPRoute's policies, and closes it if it has to wait for a guard.
pub fn policies(
    (route, specs): &mut PackedRoute,
    gateways: &OnGateways,
    out: &mut Output,
) -> Vec<Object> {
    let resolved = out.resolved;
    let old_route = Object::find(resolved.own, Kind::HttpRoute, route.object.key.name());
    let mut policies = Vec::new();
    for (kind, spec) in specs.iter() {
        let mut policy = policy_for(route, *kind, spec, resolved);
        let old_policy = stored_policy(&policy, resolved);
        let is_guard = *kind == SECURITY_POLICY && !route.record.guards.is_empty();
        let is_harmless = check_merge(&policy, old_policy, gateways, out);
        let is_open = if is_guard {
            is_harmless && may_serve(route, old_route, &policy, old_policy)
        } else {
            // A route that is served goes on without a harmful policy. A new one is not published without it.
            is_harmless || old_route.is_some_and(has_backends)
        };
        if !is_open {
            route.close();
            out.wanted.has_closed_route |= !route.is_withheld;
        }
        if !is_harmless {
            continue;
        }
        if *kind == SECURITY_POLICY
            && let Some(old) = old_route
        {
            outlast_route(&mut policy, old, resolved);
        }
        if let Some(old) = old_policy
            && let Some(problem) = check_each_parent(old, &route.object)
        {
            out.report.problems.push(problem);
            out.wanted.is_unattached = true;
        }
        let attached = (kind.name().into(), policy.key.name().into());
        route.record.attached.push(attached);
        if !route.is_withheld {
            policies.push(policy);
        }
    }
    policies
}

fn has_backends(route: &Object) -> bool {
    route.http_route().is_some_and(HttpRouteSpec::has_backends)
}

/// Makes a stored route a further owner of its policy. The garbage collector takes an object only once all of its
/// owners are gone, so the guard outlasts the route.
fn outlast_route(policy: &mut Object, route: &Object, resolved: &Resolved) {
    if !route.meta.uid.is_empty() {
        policy.meta.owners.push(Owner {
            controller: None,
            ..route.as_owner(resolved.route_version)
        });
    }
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

/// Whether a guarded route may have its back ends. A guard that changes alone is changed in place, and until the
/// Gateway has seen that, the last good one holds.
fn may_serve(
    route: &WantedObject,
    old_route: Option<&Object>,
    policy: &Object,
    old_policy: Option<&Object>,
) -> bool {
    let Some(old_policy) = old_policy else {
        return false;
    };
    let is_accepted = has_same_guards(old_policy, policy)
        && matches!(acceptance::verdict_on_policy(old_policy), Some(Ok(())));
    let is_served = old_route.is_some_and(|old| is_served_as_wanted(old, route));
    let checks = guarding_checks(old_policy, &route.object);
    let in_force = Fields::from_iter(checks.iter().filter_map(|check| check.field));
    (is_accepted || is_served) && in_force.is_superset(&route.record.guards)
}

/// Whether the stored route has the wanted spec already, and every kind of guard that is wanted.
fn is_served_as_wanted(old: &Object, wanted: &WantedObject) -> bool {
    old.spec == wanted.object.spec
        && Record::of(old).is_some_and(|record| record.guards.is_superset(&wanted.record.guards))
}

/// Builds the policy that has the spec `attached`, and targets the route.
pub fn policy_for(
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

pub fn stored_policy<'a>(policy: &Object, resolved: &Resolved<'a>) -> Option<&'a Object> {
    Object::find(resolved.own, policy.kind, policy.key.name())
}

pub fn has_same_guards(old: &Object, new: &Object) -> bool {
    match (AttachedSpec::of(old), AttachedSpec::of(new)) {
        (Some(old), Some(new)) => old.guards_like(&new),
        _ => false,
    }
}
