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
mod urgency;

pub use apply::{Applied, Writer, apply};
pub use meanwhile::conclude;
pub use urgency::urgency;

use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, Contention, Intentions, View, Wait};
use crate::model::{Problem, Reason, Report, Settings, ValidSpec, Wanted};
use crate::plan::{self, Plan};
use crate::policy::Guarding;
use crate::resolve::Resolved;
use crate::{proxy, resolve, validate};

/// What to do for one FunctionIngress.
pub struct Pass {
    pub function_ingress: Object,
    pub plan: Plan,
    /// What to say if all of the plan works. `None` while another FunctionIngress has to go first.
    pub report: Option<Report>,
}

/// Runs the stages that write nothing. Then come [`apply`] and [`conclude`], and `status` reports. Gives `None` if the
/// FunctionIngress is gone.
pub fn begin(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Pass> {
    run_stages(cluster, key, settings, None)
}

/// Begins a pass for a FunctionIngress whose spec is not to be followed, as if `problem` made it invalid.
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
    let function_ingress = cluster.get(Kind::FunctionIngress, key)?;
    if !cluster.roster.has(key) {
        return None;
    }
    let view = View::new(cluster, key);
    let draft = draft_pass(&function_ingress, refusal, settings, &view);
    let mut plan = draft.plan;

    // The cluster notes what was read and what will be written, so that passes keep out of each other's way.
    let change = plan.net_change();
    let intentions = Intentions {
        reads: view.reads(),
        replaced: change.before,
        written: change.after,
        contention: draft.contention,
        awaits: draft.awaits,
        incomplete: plan.incomplete,
        is_urgent: !plan.withdrawals.is_empty(),
        is_refused: draft.is_refused,
    };
    let report = match cluster.begin_pass(key, intentions) {
        None => Some(draft.report),
        Some(Wait::Briefly) => {
            plan = plan.only_revocations();
            None
        }
        Some(Wait::ForStuck(neighbour)) => {
            plan = plan.only_withdrawals();
            Some(held_up(draft.report, &neighbour))
        }
    };
    Some(Pass {
        function_ingress,
        plan,
        report,
    })
}

/// A pass as it would be if it had to wait for no other, with what the cluster needs in order to tell whether it does.
struct DraftPass {
    plan: Plan,
    report: Report,
    contention: Contention,
    /// The FunctionIngress that is still creating an object that the routes need.
    awaits: Option<Key>,
    /// The spec was refused as a whole.
    is_refused: bool,
}

/// Runs the stages `validate`, `resolve`, `proxy` and `plan`. A `refusal` takes the place of the first.
fn draft_pass(
    function_ingress: &Object,
    refusal: Option<Problem>,
    settings: &Settings,
    view: &View,
) -> DraftPass {
    let mut report = Report {
        guards_of_filters: Guarding::Maybe,
        ..Report::default()
    };
    let asked_guards = validate::asked_guards(function_ingress);
    let spec = match refusal {
        Some(problem) => Err(problem),
        None => admit(function_ingress, settings, view, &mut report),
    };
    let resolved = match &spec {
        Ok(spec) => resolve::resolve(spec, view, &mut report),
        Err(problem) => Err(problem.clone()),
    };
    let mut wanted = wanted_objects(spec.as_ref().ok(), &resolved, view, &mut report);
    let resolved = resolved.ok();

    // The wanted objects are compared with what exists, which gives each object's fate and the order of writes.
    // A route that lacks a guard or a grant is withdrawn unless it gets one, however wrong the rest of the spec is.
    let proxies = resolve::proxies(&wanted, view);
    let awaits = wanted.awaits.take();
    let present = resolve::present(function_ingress, &wanted, spec.is_ok(), settings, view);
    report.note_guards(&asked_guards, resolve::open(&asked_guards, view));
    let resolved_spec = resolved.as_ref().map(|resolved| resolved.spec);
    let plan = plan::plan(resolved_spec, wanted, &present, &proxies, &mut report);

    let is_refused = resolved.is_none();
    // A FunctionIngress with more than a conflict in its way cannot leave its paths, so nobody may count on a swap.
    let contention = match resolved {
        Some(resolved) if report.reason() >= Reason::RouteConflict => resolved.contention,
        _ => Contention::default(),
    };
    DraftPass {
        plan,
        report,
        contention,
        awaits,
        is_refused,
    }
}

/// Has each route's proxy spell it, which gives the objects that should exist. Those are unknown if the spec is
/// refused, or if following it would leave a route open.
fn wanted_objects(
    spec: Option<&ValidSpec>,
    resolved: &Result<Resolved, Problem>,
    view: &View,
    report: &mut Report,
) -> Wanted {
    let mut wanted = match resolved {
        Ok(resolved) => proxy::objects(resolved, report),
        Err(problem) => {
            report.problems.push(problem.clone());
            Wanted::unknown(&view.own, report)
        }
    };
    if let Some(spec) = spec
        && let Some(consequence) = resolve::would_open(spec, &wanted, view)
    {
        report.add_consequence(consequence);
        wanted = Wanted::unknown(&view.own, report);
        report.url = None;
    }
    wanted
}

/// Turns the spec as people type it into one that cannot be wrong, and that its namespace may have.
fn admit(
    function_ingress: &Object,
    settings: &Settings,
    view: &View,
    report: &mut Report,
) -> Result<ValidSpec, Problem> {
    resolve::check_pruned(function_ingress, view, report)?;
    let spec = validate::validate(function_ingress, settings)?;
    report.warnings.extend(spec.warnings.iter().cloned());
    resolve::check_grants(&spec, view, report)?;
    Ok(spec)
}

/// Adds to a report that only withdrawals are written until a neighbour, which has a problem of its own, has respelt a
/// path.
fn held_up(mut report: Report, neighbour: &Key) -> Report {
    report.url = None;
    report.problems.push(Problem::NeighbourIsStuck {
        neighbour: neighbour.clone(),
    });
    report
}

/// A cluster with nothing in it.
pub fn empty_cluster() -> Cluster {
    Cluster::new(proxy::profiles())
}
