//! What Envoy Gateway's answers to a policy mean for the route that it attaches to.

use super::refusal::Refusal;
use super::spec::AttachedSpec;
use crate::api::{Key, Kind, Object, ReportedCondition};
use crate::model::acceptance::verdict_on_policy;
use crate::model::{Answerer, Cause, Problem, Reason};
use crate::policy::PolicyField;
use crate::served::Check;

/// Lists the guards that a policy puts on an HTTPRoute, on every one of the route's parents.
pub fn guarding_checks(policy: &Object, route: &Object) -> Vec<Check> {
    let Some(spec) = AttachedSpec::of(policy) else {
        return Vec::new();
    };
    let is_on_route = spec
        .target_refs
        .iter()
        .any(|target| target.name == route.key.name());
    let is_ignored =
        matches!(verdict_on_policy(policy), Some(Err(refusal)) if !fails_closed(refusal));
    if !is_on_route || is_ignored || silent_listener_set(policy, route).is_some() {
        return Vec::new();
    }
    let mut checks = spec.checks(policy);
    checks.retain(|check| check.field.is_some_and(PolicyField::is_guard));
    checks
}

/// Whether the Gateway itself answers 500 while it refuses the policy. It does when it cannot set a guard up, as while
/// a Secret is missing or the login service has no pods, and it then recovers with no help from the operator. Its
/// reason is the same as for a policy that it ignores, so only the message tells.
fn fails_closed(refusal: &ReportedCondition) -> bool {
    refusal.reason.as_deref() == Some("Invalid")
        && ["BasicAuth: ", "ExtAuth: "]
            .iter()
            .any(|start| refusal.message.starts_with(start))
}

/// Finds a ListenerSet among the route's parents that the policy's status does not name. Envoy Gateway 1.8 serves the
/// route there and applies no policy, so an answer for the Gateway does not speak for the ListenerSet.
pub fn silent_listener_set(policy: &Object, route: &Object) -> Option<Key> {
    silent_parent(Kind::ListenerSet, policy, route)
}

/// Whether the policy's status had no room for every parent and listener.
fn is_cut_short(policy: &Object) -> bool {
    let Some(status) = policy.reported() else {
        return false;
    };
    let mut conditions = status
        .ancestors
        .iter()
        .flat_map(|ancestor| &ancestor.conditions);
    conditions.any(|condition| condition.r#type == "Aggregated")
}

/// Finds the route's first parent of this kind that has not answered the policy.
fn silent_parent(kind: Kind, policy: &Object, route: &Object) -> Option<Key> {
    let namespace = route.key.namespace();
    for parent in &route.http_route()?.parent_refs {
        let (parent_kind, key) = parent.target(namespace);
        if parent_kind == kind && !has_answered(kind, &key, policy, namespace) {
            return Some(key);
        }
    }
    None
}

/// Whether the policy's status has an answer from a parent. In a status that is cut short, any parent of the same kind
/// counts. `namespace` is the route's.
fn has_answered(kind: Kind, parent: &Key, policy: &Object, namespace: &str) -> bool {
    let Some(status) = policy.reported() else {
        return false;
    };
    let is_cut_short = is_cut_short(policy);
    for ancestor in &status.ancestors {
        let Some(named) = &ancestor.parent_ref else {
            return true;
        };
        let (named_kind, named_key) = named.target(namespace);
        if named_kind == kind && (named_key == *parent || is_cut_short) {
            return true;
        }
    }
    false
}

/// Gives a problem if one of the route's parents has not answered the policy, since no parent speaks for another.
pub fn check_each_parent(policy: &Object, route: &Object) -> Option<Problem> {
    let verdict = verdict_on_policy(policy);
    if matches!(verdict, Some(Err(_))) {
        return None;
    }
    if let Some(set) = silent_listener_set(policy, route) {
        return Some(listener_set_problem(set, policy));
    }
    if verdict.is_some()
        && let Some(key) = silent_parent(Kind::Gateway, policy, route)
    {
        return Some(Problem::Unanswered {
            by: Answerer::Parent {
                kind: Kind::Gateway,
                key,
                listener: None,
            },
            object: policy.to_string(),
        });
    }
    None
}

fn listener_set_problem(set: Key, policy: &Object) -> Problem {
    if is_cut_short(policy) {
        let policy = policy.to_string();
        Problem::of_proxy(
            Reason::NotAccepted,
            Refusal::PolicyStatusFull { policy, set },
        )
    } else {
        let policy = policy.to_string();
        Problem::UnansweredOfProxy(Cause::new(Refusal::ListenerSetSilent { set, policy }))
    }
}
