//! What the commands say of DomainGrants and FunctionIngressSets, whose statuses a cluster in memory does not get.

use crate::api::{Kind, Object};
use crate::cluster::{Cluster, View};
use crate::model::{Member, Outcome, Problem, Reason, Settings};
use crate::{proxy, status, tasks};

/// Each one's problems, once the cluster has settled. Those of a set's FunctionIngresses are in their own reports.
/// `has_all_functions` is false where files stand for the cluster.
pub fn problems(
    cluster: &Cluster,
    settings: &Settings,
    has_all_functions: bool,
) -> Vec<(Object, Outcome)> {
    let mut problems = Vec::new();
    for object in cluster.all(Kind::DomainGrant) {
        let grant = View::for_task(cluster, &object.key).grant(&object.key);
        let outcome = grant.map(|grant| status::outcome_of_grant(grant, proxy::profiles()));
        problems.extend(
            outcome
                .filter(|it| it.reason != Reason::Reconciled)
                .map(|problem| (object.clone(), problem)),
        );
    }
    for set in cluster.all(Kind::FunctionIngressSet) {
        match tasks::check_set(&set, settings, &View::for_task(cluster, &set.key)) {
            Err(Problem::FunctionsUnlisted { .. }) if !has_all_functions => {}
            Err(problem) => problems.push((set.clone(), problem.outcome())),
            Ok(()) => {}
        }
        for (function, member) in cluster.members(&set.key) {
            if let Member::Failed(problem) = member {
                let Outcome { reason, message } = problem.outcome();
                let message = format!("the function {function}: {message}");
                problems.push((set.clone(), Outcome { reason, message }));
            }
        }
    }
    problems
}
