//! What a Gateway's controller has said about an HTTPRoute, a ListenerSet or a policy.

use super::{Answerer, Problem};
use crate::api::gateway::ParentRef;
use crate::api::{Condition, Key, Kind, Object, Spec};
use crate::policy::{Field, Fields};

/// Why `wanted` is not in service, given the object that has its name now.
pub fn check(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let present = present.filter(|present| present.spec == wanted.spec);
    let parents = match &wanted.spec {
        Spec::HttpRoute(spec) => spec.parent_refs.as_slice(),
        Spec::ListenerSet(spec) => std::slice::from_ref(&spec.parent_ref),
        Spec::Attached(_) => return check_attached(wanted, present),
        _ => return None,
    };
    parents
        .iter()
        .find_map(|parent| check_parent(wanted, present, parent))
}

fn check_parent(wanted: &Object, present: Option<&Object>, parent: &ParentRef) -> Option<Problem> {
    let answers = present
        .map(|present| answers(present, parent))
        .unwrap_or_default();
    let (kind, key) = parent.target(wanted.key.namespace());
    let by = Answerer::Parent {
        kind,
        key,
        listener: parent.section_name.clone(),
    };
    let object = wanted.to_string();
    let refusals = [
        ("Accepted", "False"),
        ("ResolvedRefs", "False"),
        ("Conflicted", "True"),
    ];
    match find(&answers, &refusals) {
        Some(refusal) => Some(Problem::Refused {
            by,
            object,
            answer: refusal.clone().into(),
        }),
        None if find(&answers, &[("Accepted", "True")]).is_some() => None,
        None => Some(Problem::Unanswered { by, object }),
    }
}

fn check_attached(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let (by, object) = (Answerer::AnyGateway, wanted.to_string());
    match present.and_then(verdict_on_policy) {
        Some(Ok(())) => None,
        Some(Err(refusal)) => Some(Problem::Refused {
            by,
            object,
            answer: refusal.clone().into(),
        }),
        None => Some(Problem::Unanswered { by, object }),
    }
}

/// The answer with the first of these types and statuses that any has.
fn find<'a>(answers: &[&'a Condition], wanted: &[(&str, &str)]) -> Option<&'a Condition> {
    wanted.iter().find_map(|(kind, status)| {
        answers
            .iter()
            .copied()
            .find(|answer| answer.r#type == *kind && answer.status == *status)
    })
}

/// `None` until a Gateway has answered the policy's current generation. One listener's refusal counts for all.
pub fn verdict_on_policy(policy: &Object) -> Option<Result<(), &Condition>> {
    let all = policy
        .reported()?
        .ancestors
        .iter()
        .flat_map(|part| &part.conditions);
    let answers: Vec<_> = all
        .filter(|answer| answer.is_about(policy.meta.generation))
        .collect();
    if let Some(refusal) = find(&answers, &[("Accepted", "False"), ("Overridden", "True")]) {
        return Some(Err(refusal));
    }
    // A status has room for 16 parents and listeners, and may keep only the answers that say `Merged`.
    find(&answers, &[("Accepted", "True"), ("Merged", "True")]).map(|_| Ok(()))
}

/// The kinds of guard that a policy puts on an HTTPRoute, on every one of the route's parents.
pub fn guards_of(policy: &Object, route: &Object) -> Fields {
    let Some(spec) = policy.attached() else {
        return Fields::new();
    };
    let is_on_route = spec
        .target_refs
        .iter()
        .any(|target| target.name == route.key.name());
    let is_ignored =
        matches!(verdict_on_policy(policy), Some(Err(refusal)) if !fails_closed(refusal));
    if !is_on_route || is_ignored || silent_listener_set(policy, route).is_some() {
        return Fields::new();
    }
    Field::ALL
        .into_iter()
        .filter(|field| field.is_guard() && spec.has(*field))
        .collect()
}

/// Whether the Gateway itself answers 500 while it refuses the policy. It does when it cannot set a guard up, as while a
/// Secret is missing or the login service has no pods, and it then recovers with no help from the operator. Its reason is
/// the same as for a policy that it ignores, so only the message tells.
fn fails_closed(refusal: &Condition) -> bool {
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
        (Some(set), _) if is_cut_short(policy) => Problem::PolicyStatusFull {
            policy: policy.to_string(),
            set,
        },
        (Some(set), _) => Problem::ListenerSetSilent {
            set,
            policy: policy.to_string(),
        },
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

/// Whether some parent has accepted an HTTPRoute, even if that was before its last edit.
pub fn is_on_some_parent(route: &Object) -> bool {
    let mut all = route
        .reported()
        .into_iter()
        .flat_map(|status| &status.parents)
        .flat_map(|part| &part.conditions);
    all.any(|condition| condition.r#type == "Accepted" && condition.status == "True")
}

/// Why `parent` has not accepted a route, if it has said so.
pub fn refusal_by(route: &Object, parent: &ParentRef) -> Option<String> {
    answers(route, parent)
        .into_iter()
        .find(|answer| answer.r#type == "Accepted" && answer.status == "False")
        .map(Condition::reason_and_message)
}

/// What `parent` says about the object's current generation.
fn answers<'a>(object: &'a Object, parent: &ParentRef) -> Vec<&'a Condition> {
    let Some(status) = object.reported() else {
        return Vec::new();
    };
    // Controllers may leave defaults out when they repeat a `parentRef`.
    let in_full = |parent: &ParentRef| {
        (
            parent.target(object.key.namespace()),
            parent.section_name.clone(),
        )
    };
    let mut answers: Vec<_> = if object.kind == Kind::ListenerSet {
        status
            .conditions
            .iter()
            .chain(status.listeners.iter().flat_map(|part| &part.conditions))
            .collect()
    } else {
        let parts = status
            .parents
            .iter()
            .filter(|part| part.parent_ref.as_ref().map(in_full) == Some(in_full(parent)));
        parts.flat_map(|part| &part.conditions).collect()
    };
    answers.retain(|answer| answer.is_about(object.meta.generation));
    answers
}
