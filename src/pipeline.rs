//! The whole way of a FunctionIngress. The operator, the commands and the simulator all take it.
//!
//! ```text
//! FunctionIngress -> validate -> resolve -> proxy -> plan -> apply -> status
//!                                   ^                          |
//!                                cluster <------ watches ------+
//! ```

mod apply;
pub mod in_memory;
mod meanwhile;

pub use apply::{Applied, Writer, apply};
pub use meanwhile::conclude;

use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, Intentions, View, Wait};
use crate::model::{Problem, Reason, Report, Settings, Wanted};
use crate::plan::Plan;
use crate::{plan, proxy, resolve, validate};

/// What to do for one FunctionIngress.
pub struct Pass {
    pub function_ingress: Object,
    pub plan: Plan,
    /// What to say if all of the plan works. `None` while another FunctionIngress has to go first.
    pub report: Option<Report>,
}

/// Runs the stages that write nothing. Then come [`apply`] and [`conclude`], and `status` reports. `None` if it is gone.
pub fn begin(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Pass> {
    run_stages(cluster, key, settings, None)
}

/// The same for a FunctionIngress whose spec is not to be followed, as if it were invalid.
pub fn begin_refused(
    cluster: &mut Cluster,
    key: &Key,
    settings: &Settings,
    problem: Problem,
) -> Option<Pass> {
    run_stages(cluster, key, settings, Some(problem))
}

fn run_stages(
    cluster: &mut Cluster,
    key: &Key,
    settings: &Settings,
    refusal: Option<Problem>,
) -> Option<Pass> {
    let function_ingress = cluster
        .get(Kind::FunctionIngress, key)
        .filter(|_| cluster.schedule.has(key))?;
    let view = View::new(cluster, key);
    let mut report = Report::default();

    // 1. The spec as people type it becomes one that cannot be wrong, unless an older CRD hides part of it.
    let is_whole = report.unless_failed(match refusal {
        Some(problem) => Err(problem),
        None => resolve::check_pruned(&function_ingress, &view),
    });
    let spec = is_whole.and_then(|()| validate::validate(&function_ingress, settings, &mut report));
    let asked_guards = validate::asked_guards(&function_ingress);
    // 2. The cluster is asked about a team's grants, then about proxies, ports, listeners, conflicts and shared objects.
    let spec = spec.filter(|spec| resolve::is_granted(spec, &view, &mut report));
    let resolved = spec
        .as_ref()
        .map(|spec| resolve::resolve(spec, &view, &mut report));
    let resolved = resolved.and_then(|resolved| report.unless_failed(resolved));
    // 3. Each route's proxy spells it, which gives the objects that should exist.
    let mut wanted = match &resolved {
        Some(resolved) => proxy::objects(resolved, &mut report),
        None => Wanted::unknown(&view.own, &report),
    };
    if let Some(cause) = spec
        .as_ref()
        .and_then(|spec| resolve::would_open(spec, &wanted, &view))
    {
        report.add_to_outcome(&format!(
            "None of the edit is applied until this is fixed, because {cause}"
        ));
        (wanted, report.url) = (Wanted::unknown(&view.own, &report), None);
    }
    // 4. Those are compared with what exists, which gives each object's fate and the order of writes.
    //    A route that lacks a guard or a grant is withdrawn unless it gets one, however wrong the rest of the spec is.
    let present = resolve::present(&function_ingress, &wanted, spec.is_some(), settings, &view);
    report.note_guards(&asked_guards, resolve::open(&asked_guards, &view));
    let mut plan = plan::plan(
        resolved.as_ref().map(|resolved| resolved.spec),
        wanted,
        &present,
        view.profiles(),
        &mut report,
    );

    // 5. The cluster notes what was read and what will be written, so that passes keep out of each other's way.
    let (replaced, written) = plan.net();
    let standing = resolved
        .map(|resolved| resolved.standing.given(&report))
        .unwrap_or_default();
    let intentions = Intentions {
        reads: view.reads(),
        replaced,
        written,
        standing,
        stale: plan.stale,
    };
    let (plan, report) = match cluster.begin_pass(key, intentions) {
        None => (plan, Some(report)),
        Some(Wait::Briefly) => (Plan::default(), None),
        Some(Wait::ForStuck(neighbour)) => {
            (plan.only_withdrawals(), Some(held_up(report, &neighbour)))
        }
    };
    Some(Pass {
        function_ingress,
        plan,
        report,
    })
}

fn held_up(mut report: Report, neighbour: &Key) -> Report {
    report.url = None;
    report.problems.push(Reason::RouteConflict.because(format!(
        "FunctionIngress {neighbour} has to update its route on the same host first, or this change would take its \
         requests; fix what that one's status says"
    )));
    report
}

/// A cluster with nothing in it.
pub fn empty_cluster() -> Cluster {
    Cluster::new(proxy::profiles())
}
