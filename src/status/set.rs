//! A FunctionIngressSet's status.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::conditions::{self, Said};
use super::words;
use crate::api::Object;
use crate::api::function_ingress::READY;
use crate::api::function_ingress_set::FunctionIngressSetStatus;
use crate::api::json::to_json;
use crate::model::{Member, Outcome, Problem, Reason};

/// `problem` is the set's own, which comes before those of its functions.
pub fn settle<'a>(
    object: &Object,
    problem: Option<Problem>,
    members: impl Iterator<Item = (&'a str, &'a Member)> + Clone,
    now: Timestamp,
) -> Value {
    let old: FunctionIngressSetStatus =
        serde::Deserialize::deserialize(object.own_status()).unwrap_or_default();
    let count =
        |counts: fn(&Member) -> bool| members.clone().filter(|(_, member)| counts(member)).count();
    let (all, ready) = (
        count(|it| !matches!(it, Member::Left(_))),
        count(|it| *it == Member::Ready),
    );
    let problem = problem.as_ref().map(of_set_itself);
    let stalled = conditions::stalled(problem.as_ref());
    let said = problem.map_or_else(
        || of_members(members.clone(), ready, all),
        conditions::ready,
    );
    let generation = object.meta.generation;
    let conditions = conditions::settle(
        &old.conditions.unwrap_or_default(),
        vec![(READY, Some(said)), stalled],
        generation,
        now,
    );
    to_json(FunctionIngressSetStatus {
        observed_generation: Some(generation),
        functions: all.try_into().ok(),
        ready_functions: ready.try_into().ok(),
        conditions: Some(conditions),
    })
}

fn of_set_itself(problem: &Problem) -> Outcome {
    let meanwhile = match problem {
        Problem::FunctionsUnlisted { .. } => "Nothing is removed meanwhile",
        _ => "Its FunctionIngresses stay as they are meanwhile",
    };
    words::outcome(problem.reason(), format!("{problem}. {meanwhile}"))
}

fn of_members<'a>(
    mut members: impl Iterator<Item = (&'a str, &'a Member)> + Clone,
    ready: usize,
    all: usize,
) -> Said {
    let tally = format!("{ready} of {all} functions are ready");
    let failing = members.clone().find_map(|(function, member)| match member {
        Member::NotReady(outcome) => Some((format!("{function} is not"), outcome.clone())),
        Member::Failed(problem) => Some((format!("{function} is not"), problem.outcome())),
        Member::Left(problem) => Some((
            format!("{function} is gone, and is still published"),
            problem.outcome(),
        )),
        Member::Changing | Member::Pending | Member::Ready => None,
    });
    if let Some((subject, Outcome { reason, message })) = failing {
        return conditions::ready(words::outcome(
            reason,
            format!("{tally}. The function {subject}: {message}"),
        ));
    }
    match members.find(|(_, member)| **member != Member::Ready) {
        Some((function, _)) => [
            "Unknown".into(),
            "Pending".into(),
            format!("{tally}. The function {function} is not yet"),
        ],
        None if all == 0 => conditions::ready(words::outcome(
            Reason::Reconciled,
            "No deployed function matches",
        )),
        None => conditions::ready(words::outcome(
            Reason::Reconciled,
            "Every function is published",
        )),
    }
}
