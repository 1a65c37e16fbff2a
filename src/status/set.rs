//! A FunctionIngressSet's status.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::conditions::{self, ConditionState, STALLED};
use super::words;
use crate::api::Object;
use crate::api::function_ingress::READY;
use crate::api::function_ingress_set::FunctionIngressSetStatus;
use crate::api::json::to_json;
use crate::model::{MemberState, Outcome, Problem, Reason};

/// How many functions a set has, and how many of them are ready.
#[derive(Clone, Copy, Default)]
struct MemberCounts {
    functions: usize,
    ready: usize,
}

/// Makes a set's status. `problem` is the set's own, which comes before those of its functions.
pub fn settle<'a>(
    object: &Object,
    problem: Option<Problem>,
    members: impl Iterator<Item = (&'a str, &'a MemberState)> + Clone,
    now: Timestamp,
) -> Value {
    let old: FunctionIngressSetStatus =
        serde::Deserialize::deserialize(object.own_status()).unwrap_or_default();
    let counts = count(members.clone());
    let own_outcome = problem.as_ref().map(outcome_of_set_itself);
    let stalled = own_outcome.as_ref().and_then(conditions::stalled);
    let ready = match own_outcome {
        Some(outcome) => conditions::ready(outcome),
        None => readiness_of_members(members, counts),
    };
    let ours = vec![(READY, Some(ready)), (STALLED, stalled)];
    let generation = object.meta.generation;
    let conditions = conditions::settle(&old.conditions.unwrap_or_default(), ours, generation, now);
    to_json(FunctionIngressSetStatus {
        observed_generation: Some(generation),
        functions: counts.functions.try_into().ok(),
        ready_functions: counts.ready.try_into().ok(),
        conditions: Some(conditions),
    })
}

fn count<'a>(members: impl Iterator<Item = (&'a str, &'a MemberState)>) -> MemberCounts {
    let mut counts = MemberCounts::default();
    for (_, member) in members {
        if !matches!(member, MemberState::Left(_)) {
            counts.functions += 1;
        }
        if *member == MemberState::Ready {
            counts.ready += 1;
        }
    }
    counts
}

fn outcome_of_set_itself(problem: &Problem) -> Outcome {
    let meanwhile = match problem {
        Problem::FunctionsUnlisted { .. } => "Nothing is removed meanwhile",
        _ => "Its FunctionIngresses stay as they are meanwhile",
    };
    words::outcome(problem.reason(), format!("{problem}. {meanwhile}"))
}

/// Gives the `Ready` condition that names the first function that has failed, or else the first that is not yet ready.
fn readiness_of_members<'a>(
    members: impl Iterator<Item = (&'a str, &'a MemberState)>,
    MemberCounts { functions, ready }: MemberCounts,
) -> ConditionState {
    let tally = format!("{ready} of {functions} functions are ready");
    let mut first_pending = None;
    for (function, member) in members {
        let (state, Outcome { reason, message }) = match member {
            MemberState::Ready => continue,
            MemberState::Changing | MemberState::Pending => {
                first_pending.get_or_insert(function);
                continue;
            }
            MemberState::NotReady(outcome) => ("is not", outcome.clone()),
            MemberState::Failed(problem) => ("is not", problem.outcome()),
            MemberState::Left(problem) => ("is gone, and is still published", problem.outcome()),
        };
        let message = format!("{tally}. The function {function} {state}: {message}");
        return conditions::ready(words::outcome(reason, message));
    }
    if let Some(function) = first_pending {
        return ConditionState::pending(format!("{tally}. The function {function} is not yet"));
    }
    let message = if functions == 0 {
        "No deployed function matches"
    } else {
        "Every function is published"
    };
    conditions::ready(words::outcome(Reason::Reconciled, message))
}
