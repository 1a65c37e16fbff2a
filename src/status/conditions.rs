//! Conditions, for any of our kinds.

use k8s_openapi::jiff::Timestamp;

use crate::api::function_ingress::Condition;
use crate::model::{Outcome, Reason};

pub const STALLED: &str = "Stalled";

/// What a condition says, apart from its type, its time and its generation.
pub struct ConditionState {
    pub status: String,
    pub reason: String,
    pub message: String,
}

impl ConditionState {
    pub fn true_because(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new("True", reason, message)
    }

    pub fn false_because(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new("False", reason, message)
    }

    pub fn unknown_because(reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self::new("Unknown", reason, message)
    }

    pub fn pending(message: String) -> Self {
        Self::unknown_because("Pending", message)
    }

    pub fn new(status: &str, reason: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            status: status.into(),
            reason: reason.into(),
            message: message.into(),
        }
    }
}

/// Gives the `Ready` condition for an outcome.
pub fn ready(Outcome { reason, message }: Outcome) -> ConditionState {
    if reason == Reason::Reconciled {
        ConditionState::true_because(reason.to_string(), message)
    } else {
        ConditionState::false_because(reason.to_string(), message)
    }
}

/// Gives the `Stalled` condition, if the outcome calls for one. Readers of kstatus stop waiting when they see it, so it
/// is only for what nothing but an edit of the object can fix.
pub fn stalled(outcome: &Outcome) -> Option<ConditionState> {
    if outcome.reason != Reason::InvalidSpec {
        return None;
    }
    Some(ConditionState::true_because(
        outcome.reason.to_string(),
        &outcome.message,
    ))
}

/// Makes a status's list of conditions: each of `ours` that has something to say, and then other writers'.
///
/// `ours` has every type that the operator writes, so that one with nothing to say is removed.
pub fn settle(
    old: &[Condition],
    ours: Vec<(&str, Option<ConditionState>)>,
    generation: i64,
    now: Timestamp,
) -> Vec<Condition> {
    let mut foreign = Vec::new();
    for condition in old {
        if ours.iter().all(|(r#type, _)| condition.r#type != *r#type) {
            foreign.push(condition.clone());
        }
    }
    let mut conditions = Vec::new();
    for (r#type, state) in ours {
        let Some(ConditionState {
            status,
            reason,
            message,
        }) = state
        else {
            continue;
        };
        let last_transition_time = transition_time(old, r#type, &status, now);
        conditions.push(Condition {
            r#type: r#type.into(),
            status,
            reason,
            message,
            observed_generation: Some(generation),
            last_transition_time,
        });
    }
    conditions.extend(foreign);
    conditions
}

/// A condition keeps its time for as long as it keeps its status.
fn transition_time(old: &[Condition], r#type: &str, status: &str, now: Timestamp) -> String {
    for condition in old {
        if condition.r#type == r#type && condition.status == status {
            return condition.last_transition_time.clone();
        }
    }
    format!("{now:.0}")
}
