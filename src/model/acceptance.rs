//! What a Gateway's controller has said about an HTTPRoute, a ListenerSet or a policy.

use super::{Field, Fields, Problem, Reason};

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
        // A status has room for 16 parents and listeners, and may keep only the answers that say `Merged`.
        None => find(("Accepted", "True"))
            .or(find(("Merged", "True")))
            .map(|_| Ok(())),
    }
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
    let message = match (silent_listener_set(policy, route), verdict) {
        (_, Some(Err(_))) => return None,
        (Some(set), _) if is_cut_short(policy) => format!(
            "the status of {policy} has room for only 16 listeners, and does not show whether it applies on ListenerSet {set}; \
             name one HTTP listener in sectionName"
        ),
        (Some(set), _) => format!(
            "ListenerSet {set} {SILENCE} {policy}. Envoy Gateway applies a policy through a ListenerSet only from 1.9; if \
             this lasts, upgrade it, or give the Gateway an HTTPS listener of its own for the host"
        ),
        (None, None) => return None,
        (None, Some(Ok(()))) => format!(
            "Gateway {} {SILENCE} {policy}; if this lasts, check its controller",
            silent_parent(Kind::Gateway, policy, route)?
        ),
    };
    Some(Reason::NotAccepted.because(message))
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
