//! What a Gateway's controller has said about an HTTPRoute, a ListenerSet or a policy.

use super::{Answerer, Problem};
use crate::api::gateway::ParentReference;
use crate::api::{Kind, KindRole, Object, ReportedCondition, Spec};

/// A condition's type and status.
type TypeAndStatus = (&'static str, &'static str);

const ACCEPTED: TypeAndStatus = ("Accepted", "True");
const NOT_ACCEPTED: TypeAndStatus = ("Accepted", "False");
const PARENT_REFUSALS: [TypeAndStatus; 3] = [
    NOT_ACCEPTED,
    ("ResolvedRefs", "False"),
    ("Conflicted", "True"),
];
const POLICY_REFUSALS: [TypeAndStatus; 2] = [NOT_ACCEPTED, ("Overridden", "True")];
/// A policy's status has room for 16 parents and listeners, and may keep only the answers that say `Merged`.
const POLICY_ACCEPTANCES: [TypeAndStatus; 2] = [ACCEPTED, ("Merged", "True")];

/// Says why `wanted` is not in service, given the object that has its name now.
pub fn check(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let present = present.filter(|present| present.spec == wanted.spec);
    let parents = match &wanted.spec {
        Spec::HttpRoute(spec) => spec.parent_refs.as_slice(),
        Spec::ListenerSet(spec) => std::slice::from_ref(&spec.parent_ref),
        _ if wanted.kind.has_role(KindRole::RoutePolicy) => return check_policy(wanted, present),
        _ => return None,
    };
    parents
        .iter()
        .find_map(|parent| check_parent(wanted, present, parent))
}

fn check_parent(
    wanted: &Object,
    present: Option<&Object>,
    parent: &ParentReference,
) -> Option<Problem> {
    let answers = match present {
        Some(present) => current_answers(present, parent),
        None => Vec::new(),
    };
    let (kind, key) = parent.target(wanted.key.namespace());
    let by = Answerer::Parent {
        kind,
        key,
        listener: parent.section_name.clone(),
    };
    let object = wanted.to_string();
    if let Some(refusal) = find_answer(&answers, &PARENT_REFUSALS) {
        return Some(Problem::Refused {
            by,
            object,
            answer: refusal.clone().into(),
        });
    }
    if find_answer(&answers, &[ACCEPTED]).is_none() {
        return Some(Problem::Unanswered { by, object });
    }
    None
}

fn check_policy(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let by = Answerer::AnyGateway;
    let object = wanted.to_string();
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

/// Whether the Gateway has accepted or refused a policy. One listener's refusal counts for all.
///
/// The verdict is `None` until a Gateway has answered the policy's current generation.
pub fn verdict_on_policy(policy: &Object) -> Option<Result<(), &ReportedCondition>> {
    let mut answers = Vec::new();
    for ancestor in &policy.reported()?.ancestors {
        answers.extend(&ancestor.conditions);
    }
    keep_current(&mut answers, policy);
    if let Some(refusal) = find_answer(&answers, &POLICY_REFUSALS) {
        return Some(Err(refusal));
    }
    if find_answer(&answers, &POLICY_ACCEPTANCES).is_some() {
        return Some(Ok(()));
    }
    None
}

/// Whether some parent has accepted an HTTPRoute, even if that was before its last edit.
pub fn is_on_some_parent(route: &Object) -> bool {
    let Some(status) = route.reported() else {
        return false;
    };
    let mut answers = status.parents.iter().flat_map(|parent| &parent.conditions);
    answers.any(|answer| says(answer, ACCEPTED))
}

/// Says why `parent` has not accepted a route, if the parent has said so.
pub fn refusal_by(route: &Object, parent: &ParentReference) -> Option<String> {
    let refusal = find_answer(&current_answers(route, parent), &[NOT_ACCEPTED])?;
    Some(refusal.reason_and_message())
}

/// Collects what `parent` says about the object's current generation.
fn current_answers<'a>(object: &'a Object, parent: &ParentReference) -> Vec<&'a ReportedCondition> {
    let mut answers = Vec::new();
    let Some(status) = object.reported() else {
        return answers;
    };
    if object.kind == Kind::ListenerSet {
        answers.extend(&status.conditions);
        for listener in &status.listeners {
            answers.extend(&listener.conditions);
        }
    } else {
        for parent_status in &status.parents {
            if let Some(repeated) = &parent_status.parent_ref
                && is_same_parent(repeated, parent, object.key.namespace())
            {
                answers.extend(&parent_status.conditions);
            }
        }
    }
    keep_current(&mut answers, object);
    answers
}

/// Controllers may leave defaults out when they repeat a `parentRef`, so the two are compared with those filled in.
fn is_same_parent(one: &ParentReference, other: &ParentReference, namespace: &str) -> bool {
    one.target(namespace) == other.target(namespace) && one.section_name == other.section_name
}

fn keep_current(answers: &mut Vec<&ReportedCondition>, object: &Object) {
    answers.retain(|answer| answer.is_about(object.meta.generation));
}

/// Finds an answer that says one of the `sought` things, and prefers those that are listed first.
fn find_answer<'a>(
    answers: &[&'a ReportedCondition],
    sought: &[TypeAndStatus],
) -> Option<&'a ReportedCondition> {
    for &type_and_status in sought {
        for &answer in answers {
            if says(answer, type_and_status) {
                return Some(answer);
            }
        }
    }
    None
}

fn says(answer: &ReportedCondition, (r#type, status): TypeAndStatus) -> bool {
    answer.r#type == r#type && answer.status == status
}
