//! What the commands say of DomainGrants and FunctionIngressSets, whose statuses a cluster in memory does not get.

use crate::api::{Kind, Object};
use crate::cluster::{Cluster, View};
use crate::model::{MemberState, Outcome, Problem, Reason, Settings};
use crate::{proxy, status, tasks};

/// The warning for files that have grants although teams are switched off.
pub const GRANTS_UNUSED: &str =
    "the DomainGrants do nothing, because --gateway-service names no namespace";

/// The problems of each grant and set, once the cluster has settled. A set's FunctionIngresses have their own reports.
///
/// `has_all_functions` is false where files stand for the cluster.
pub fn problems(
    cluster: &Cluster,
    settings: &Settings,
    has_all_functions: bool,
) -> Vec<(Object, Outcome)> {
    let mut problems = Vec::new();
    for object in cluster.all(Kind::DomainGrant) {
        let Some(grant) = View::for_task(cluster, &object.key).grant(&object.key) else {
            continue;
        };
        let outcome = status::outcome_of_grant(grant, proxy::profiles());
        if outcome.reason != Reason::Reconciled {
            problems.push((object, outcome));
        }
    }
    for set in cluster.all(Kind::FunctionIngressSet) {
        match tasks::check_set(&set, settings, &View::for_task(cluster, &set.key)) {
            Err(Problem::FunctionsUnlisted { .. }) if !has_all_functions => {}
            Err(problem) => problems.push((set.clone(), problem.outcome())),
            Ok(()) => {}
        }
        for (function, member) in cluster.members(&set.key) {
            if let MemberState::Failed(problem) = member {
                let Outcome { reason, message } = problem.outcome();
                let message = format!("the function {function}: {message}");
                problems.push((set.clone(), Outcome { reason, message }));
            }
        }
    }
    problems
}
