//! What a Gateway's controller has said about an HTTPRoute, a ListenerSet or a policy.

use super::{Answerer, Problem};
use crate::api::gateway::ParentRef;
use crate::api::{Kind, KindRole, Object, ReportedCondition, Spec};

/// Why `wanted` is not in service, given the object that has its name now.
pub fn check(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let present = present.filter(|present| present.spec == wanted.spec);
    let parents = match &wanted.spec {
        Spec::HttpRoute(spec) => spec.parent_refs.as_slice(),
        Spec::ListenerSet(spec) => std::slice::from_ref(&spec.parent_ref),
        _ if wanted.kind.has_role(KindRole::RoutePolicy) => return check_attached(wanted, present),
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
fn find<'a>(
    answers: &[&'a ReportedCondition],
    wanted: &[(&str, &str)],
) -> Option<&'a ReportedCondition> {
    wanted.iter().find_map(|(kind, status)| {
        answers
            .iter()
            .copied()
            .find(|answer| answer.r#type == *kind && answer.status == *status)
    })
}

/// `None` until a Gateway has answered the policy's current generation. One listener's refusal counts for all.
pub fn verdict_on_policy(policy: &Object) -> Option<Result<(), &ReportedCondition>> {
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
        .map(ReportedCondition::reason_and_message)
}

/// What `parent` says about the object's current generation.
fn answers<'a>(object: &'a Object, parent: &ParentRef) -> Vec<&'a ReportedCondition> {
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
