//! What the commands say of DomainGrants and FunctionIngressSets, whose statuses a cluster in memory does not get.

use crate::api::{Kind, Object};
use crate::cluster::{Cluster, View};
use crate::model::{Member, Problem, Reason, Settings};
use crate::tasks::{self, SetProblem};
use crate::{proxy, status};

/// Each one's problems, once the cluster has settled. Those of a set's FunctionIngresses are in their own reports.
/// `has_all_functions` is false where files stand for the cluster.
pub fn problems(
    cluster: &Cluster,
    settings: &Settings,
    has_all_functions: bool,
) -> Vec<(Object, Problem)> {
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
        let own = match tasks::check_set(&set, settings, &View::for_task(cluster, &set.key)) {
            Err(SetProblem::Refused(problem)) => Some(problem),
            Err(SetProblem::Unlisted(problem)) => has_all_functions.then_some(problem),
            Ok(()) => None,
        };
        let failed =
            cluster.schedule.tasks.members(&set.key).filter_map(
                |(function, member)| match member {
                    Member::Failed(Problem { reason, message }) => {
                        Some(reason.because(format!("the function {function}: {message}")))
                    }
                    _ => None,
                },
            );
        problems.extend(
            own.into_iter()
                .chain(failed)
                .map(|problem| (set.clone(), problem)),
        );
    }
    problems
}
