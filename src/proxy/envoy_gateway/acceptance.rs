//! What Envoy Gateway's answers to a policy mean for the route that it attaches to.

use super::kinds::AttachedSpec;
use super::refusal::Refusal;
use super::{Field, Kind};
use crate::api::{Key, ReportedCondition};
use crate::model::acceptance::verdict_on_policy;
use crate::model::{Answerer, Cause, Problem, Reason};
use crate::proxy::Object;
use crate::served::Check;

/// The guards that a policy puts on an HTTPRoute, on every one of the route's parents.
pub fn guarding_steps(policy: &Object, route: &Object) -> Vec<Check> {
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
    let mut steps = spec.steps(policy);
    steps.retain(|step| step.field.is_some_and(Field::is_guard));
    steps
}

/// Whether the Gateway itself answers 500 while it refuses the policy. It does when it cannot set a guard up, as while a
/// Secret is missing or the login service has no pods, and it then recovers with no help from the operator. Its reason is
/// the same as for a policy that it ignores, so only the message tells.
fn fails_closed(refusal: &ReportedCondition) -> bool {
    refusal.reason.as_deref() == Some("Invalid")
        && ["BasicAuth: ", "ExtAuth: "]
            .iter()
            .any(|start| refusal.message.starts_with(start))
}

/// A ListenerSet among the route's parents that the policy's status does not name. Envoy Gateway 1.8 serves the route
/// there and applies no policy, so an answer for the Gateway does not speak for it.
pub fn silent_listener_set(policy: &Object, route: &Object) -> Option<Key> {
    silent_parent(Kind::ListenerSet, policy, route)
}

/// Whether the status had no room for every parent and listener.
fn is_cut_short(policy: &Object) -> bool {
    let ancestors = policy
        .reported()
        .into_iter()
        .flat_map(|status| &status.ancestors);
    ancestors
        .flat_map(|ancestor| &ancestor.conditions)
        .any(|condition| condition.r#type == "Aggregated")
}

fn silent_parent(kind: Kind, policy: &Object, route: &Object) -> Option<Key> {
    let namespace = route.key.namespace();
    let ancestors = policy
        .reported()
        .map_or(&[][..], |status| &status.ancestors);
    let is_cut_short = is_cut_short(policy);
    let has_answered = |key: &Key| {
        ancestors.iter().any(|ancestor| match &ancestor.parent_ref {
            Some(named) => {
                let (named_kind, named_key) = named.target(namespace);
                named_kind == kind && (named_key == *key || is_cut_short)
            }
            None => true,
        })
    };
    let parents = route.http_route()?.parent_refs.iter();
    parents
        .map(|parent| parent.target(namespace))
        .find(|(parent_kind, key)| *parent_kind == kind && !has_answered(key))
        .map(|(_, key)| key)
}

/// One parent's answer does not speak for another.
pub fn check_each_parent(policy: &Object, route: &Object) -> Option<Problem> {
    let verdict = verdict_on_policy(policy);
    let problem = match (silent_listener_set(policy, route), verdict) {
        (_, Some(Err(_))) => return None,
        (Some(set), _) if is_cut_short(policy) => Problem::of_proxy(
            Reason::NotAccepted,
            Refusal::PolicyStatusFull {
                policy: policy.to_string(),
                set,
            },
        ),
        (Some(set), _) => Problem::UnansweredOfProxy(Cause::new(Refusal::ListenerSetSilent {
            set,
            policy: policy.to_string(),
        })),
        (None, None) => return None,
        (None, Some(Ok(()))) => Problem::Unanswered {
            by: Answerer::Parent {
                kind: Kind::Gateway,
                key: silent_parent(Kind::Gateway, policy, route)?,
                listener: None,
            },
            object: policy.to_string(),
        },
    };
    Some(problem)
}
