//! Conditions, for any of our kinds.

use k8s_openapi::jiff::Timestamp;

use crate::api::function_ingress::Condition;
use crate::model::{Outcome, Reason};

/// A condition's status, reason and message.
pub type Said = [String; 3];

pub fn ready(outcome: Outcome) -> Said {
    let is_ready = if outcome.reason == Reason::Reconciled {
        "True"
    } else {
        "False"
    };
    [is_ready.into(), outcome.reason.to_string(), outcome.message]
}

/// Readers of kstatus stop waiting at this, so it is only for what nothing but an edit of the object can fix.
pub fn stalled(outcome: Option<&Outcome>) -> (&'static str, Option<Said>) {
    let invalid = outcome.filter(|outcome| outcome.reason == Reason::InvalidSpec);
    (
        "Stalled",
        invalid.map(|outcome| {
            [
                "True".into(),
                outcome.reason.to_string(),
                outcome.message.clone(),
            ]
        }),
    )
}

/// Each of ours that has something to say, then other writers'. A condition keeps its time for as long as it keeps its truth.
pub fn settle(
    old: &[Condition],
    ours: Vec<(&str, Option<Said>)>,
    generation: i64,
    now: Timestamp,
) -> Vec<Condition> {
    let theirs: Vec<_> = old
        .iter()
        .filter(|old| ours.iter().all(|(kind, _)| old.r#type != *kind))
        .cloned()
        .collect();
    let condition = |(kind, said): (&str, Option<Said>)| {
        let [status, reason, message] = said?;
        let unchanged = old
            .iter()
            .find(|old| old.r#type == kind && old.status == status);
        let last_transition_time = unchanged.map_or_else(
            || format!("{now:.0}"),
            |old| old.last_transition_time.clone(),
        );
        let observed_generation = Some(generation);
        Some(Condition {
            r#type: kind.into(),
            status,
            reason,
            message,
            observed_generation,
            last_transition_time,
        })
    };
    ours.into_iter()
        .filter_map(condition)
        .chain(theirs)
        .collect()
}

/// The first few, and how many more there are.
pub fn some_of(all: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    const MOST: usize = 4;
    let mut all = all.into_iter();
    let named =
        Vec::from_iter(all.by_ref().take(MOST).map(|item| item.to_string())).join(separator);
    match all.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
