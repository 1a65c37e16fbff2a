//! What a Gateway's controller has said about an HTTPRoute, a ListenerSet or a policy.

use super::{Field, Fields, Parent, Problem, Reason};
use crate::api::envoy::AttachedSpec;
use crate::api::gateway::ParentRef;
use crate::api::{Condition, Key, Kind, Object, Spec};

const SILENCE: &str = "has not answered";
pub const NO_LISTENER: &str = "has no listener yet";

/// Whether all that is wrong is that a Gateway has yet to answer, or the holder of a ListenerSet to write it.
pub fn is_unanswered(problem: &Problem) -> bool {
    problem.reason == Reason::NotAccepted
        && [SILENCE, NO_LISTENER]
            .iter()
            .any(|words| problem.message.contains(words))
}

/// Why `wanted` is not in service, given the object that has its name now.
pub fn check(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let parents = match &wanted.spec {
        Spec::HttpRoute(spec) => spec.parent_refs.as_slice(),
        Spec::ListenerSet(spec) => std::slice::from_ref(&spec.parent_ref),
        Spec::Attached(_) => return check_attached(wanted, present),
        _ => return None,
    };
    let present = present.filter(|present| present.spec == wanted.spec);
    parents.iter().find_map(|parent| {
        let (kind, key) = parent.target(wanted.key.namespace());
        let mut name = format!("{} {key}", kind.name());
        if let Some(section) = &parent.section_name {
            name = format!("listener {section} of {name}");
        }
        let answers = present
            .map(|present| answers(present, parent))
            .unwrap_or_default();
        let find = |(kind, status)| {
            answers
                .iter()
                .find(|found| found.r#type == kind && found.status == status)
        };
        match [
            ("Accepted", "False"),
            ("ResolvedRefs", "False"),
            ("Conflicted", "True"),
        ]
        .into_iter()
        .find_map(find)
        {
            Some(refusal) => {
                let lacks_back_end = refusal.reason.as_deref() == Some("BackendNotFound");
                let reason = if lacks_back_end {
                    Reason::BackendNotFound
                } else {
                    Reason::NotAccepted
                };
                Some(reason.because(format!("{name} refused {wanted}: {}", cause(refusal))))
            }
            None => find(("Accepted", "True")).is_none().then(|| {
                Reason::NotAccepted.because(format!(
                    "{name} {SILENCE} {wanted}; if this lasts, check its controller"
                ))
            }),
        }
    })
}

fn check_attached(wanted: &Object, present: Option<&Object>) -> Option<Problem> {
    let message = match present
        .filter(|present| present.spec == wanted.spec)
        .and_then(verdict_on_policy)
    {
        Some(Ok(())) => return None,
        Some(Err(refusal)) => format!("the Gateway refused {wanted}: {}", cause(refusal)),
        None => format!("the Gateway {SILENCE} {wanted}; if this lasts, check its controller"),
    };
    Some(Reason::NotAccepted.because(message))
}

/// A refusal's reason and message, as far as the controller gave them, ready to end a sentence of ours.
fn cause(refusal: &Condition) -> String {
    let parts = [
        refusal.reason.as_deref().unwrap_or_default(),
        refusal.message.trim_end_matches('.'),
    ];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(": ")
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
    let find = |(kind, status)| {
        answers
            .iter()
            .find(|found| found.r#type == kind && found.status == status)
    };
    match [("Accepted", "False"), ("Overridden", "True")]
        .into_iter()
        .find_map(find)
    {
        Some(refusal) => Some(Err(refusal)),
        None => find(("Accepted", "True")).map(|_| Ok(())),
    }
}

/// The kinds of guard that a policy puts on the HTTPRoute with this name, unless a Gateway has refused it.
pub fn guards_of(policy: &Object, route: &str) -> Fields {
    let is_on_route =
        |spec: &&AttachedSpec| spec.target_refs.iter().any(|target| target.name == route);
    let spec = policy
        .attached()
        .filter(is_on_route)
        .filter(|_| !matches!(verdict_on_policy(policy), Some(Err(_))));
    let all = spec.into_iter().flat_map(|spec| {
        [
            (Field::AllowFrom, spec.authorization.is_some()),
            (Field::BasicAuth, spec.basic_auth.is_some()),
            (Field::ForwardAuth, spec.ext_auth.is_some()),
        ]
    });
    all.filter_map(|(field, is_set)| is_set.then_some(field))
        .collect()
}

/// One Gateway's answer does not speak for another. One for a ListenerSet does not say whose it is.
pub fn check_each_gateway(policy: &Object, parents: &[Parent]) -> Option<Problem> {
    verdict_on_policy(policy)?.ok()?;
    let ancestors = || {
        policy
            .reported()
            .into_iter()
            .flat_map(|status| &status.ancestors)
    };
    let has_answered = |gateway: &Key| {
        let is_it = |named: &ParentRef| {
            named
                .kind
                .as_ref()
                .is_some_and(|kind| kind != Kind::Gateway.name())
                || (named.name == gateway.name()
                    && named
                        .namespace
                        .as_ref()
                        .is_none_or(|it| it == gateway.namespace()))
        };
        ancestors().any(|part| part.parent_ref.as_ref().is_none_or(is_it))
    };
    let silent = &parents
        .iter()
        .find(|parent| !has_answered(&parent.gateway))?
        .gateway;
    Some(Reason::NotAccepted.because(format!(
        "Gateway {silent} {SILENCE} {policy}; if this lasts, check its controller"
    )))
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
        .map(cause)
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
