//! What the Gateway's controller has said about the objects as they are meant to be.

use serde_json::Value;

use crate::capabilities::Kind;
use crate::object::{Object, condition, items, text};
use crate::outcome::{Outcome, Reason};
use crate::world::View;

/// Why `desired` is not in service. An answer about an earlier generation is no answer.
pub fn check(desired: &Object, view: &View) -> Option<Outcome> {
    let refs = match desired.kind {
        Kind::HttpRoute => items(&desired.json()["parentRefs"]),
        Kind::ListenerSet => std::slice::from_ref(&desired.json()["parentRef"]),
        _ => return None,
    };
    let current = view.get(desired.kind, &desired.key).found().filter(|current| current.spec == desired.spec);
    refs.iter().find_map(|parent| {
        let mut name = format!("{} {}/{}", text(&parent["kind"]), text(&parent["namespace"]), text(&parent["name"]));
        if let Some(section) = parent["sectionName"].as_str() {
            name = format!("listener {section} of {name}");
        }
        let silence = || {
            Reason::NotAccepted
                .because(format!("{name} has not answered {desired}; if this lasts, check its controller"))
        };
        let Some(current) = &current else { return Some(silence()) };
        let answers: Vec<_> = match desired.kind {
            Kind::ListenerSet => [&current.status].into_iter().chain(items(&current.status["listeners"])).collect(),
            _ => items(&current.status["parents"])
                .iter()
                .filter(|answer| same_parent(&answer["parentRef"], parent, current))
                .collect(),
        };
        let fresh = |kind| {
            let conditions = answers.iter().filter_map(move |answer| condition(answer, kind));
            conditions
                .filter(|found| found["observedGeneration"].as_i64().is_none_or(|seen| seen >= current.meta.generation))
        };
        let bad = [("Accepted", "False"), ("ResolvedRefs", "False"), ("Conflicted", "True")];
        match bad.into_iter().find_map(|(kind, status)| fresh(kind).find(|found| found["status"] == status)) {
            Some(refusal) => {
                let reason =
                    if refusal["reason"] == "BackendNotFound" { Reason::BackendNotFound } else { Reason::NotAccepted };
                Some(reason.because(format!(
                    "{name} refused {desired}: {}: {}",
                    text(&refusal["reason"]),
                    text(&refusal["message"])
                )))
            }
            None => (!fresh("Accepted").any(|found| found["status"] == "True")).then(silence),
        }
    })
}

/// Controllers may leave defaults out when they repeat a `parentRef`.
fn same_parent(theirs: &Value, ours: &Value, route: &Object) -> bool {
    let defaults = [("kind", "Gateway"), ("namespace", route.key.namespace()), ("name", ""), ("sectionName", "")];
    defaults.into_iter().all(|(field, default)| theirs[field].as_str().unwrap_or(default) == text(&ours[field]))
}
