//! Plans one pass, under the lock, and keeps only what it takes to carry that out afterwards.

use std::time::Duration;

use tokio::time::Instant;

use super::apis::Apis;
use super::panics::{self, Panicked};
use super::state::OperatorState;
use crate::api::{Key, Kind, Object, Spec};
use crate::cluster::Cluster;
use crate::model::{Problem, Report, Settings};
use crate::pipeline::{self, Pass};
use crate::plan::Plan;

/// A pass that is planned, and what it takes to carry it out.
pub struct PassJob {
    /// The FunctionIngress, without its spec.
    pub function_ingress: Object,
    pub plan: Plan,
    /// What to say if all of the plan works. `None` while another FunctionIngress has to go first.
    pub report: Option<Report>,
    pub apis: Apis,
    pub started: Instant,
    pub planning_time: Duration,
    /// The real plan could not be made, and this one only says so.
    pub has_panicked: bool,
}

impl PassJob {
    /// Plans a pass. Gives `None` if the FunctionIngress is gone, or if too little is listed to plan it.
    pub(super) fn begin(state: &mut OperatorState, key: &Key, settings: &Settings) -> Option<Self> {
        if !state.can_plan(key) {
            return None;
        }
        let started = Instant::now();
        let planned = panics::catch(|| {
            fail::fail_point!(&format!("plan/{key}"));
            pipeline::begin(&mut state.cluster, key, settings)
        });
        let has_panicked = planned.is_err();
        let Pass {
            mut function_ingress,
            plan,
            report,
        } = match planned {
            Ok(pass) => pass?,
            Err(Panicked) => after_panic(&mut state.cluster, key, settings)?,
        };
        // The spec is not needed any more, and as a tree it can be far larger than the plan.
        function_ingress.spec = Spec::Unread;
        Some(Self {
            function_ingress,
            plan,
            report,
            apis: state.current_apis(),
            started,
            planning_time: started.elapsed(),
            has_panicked,
        })
    }

    pub fn key(&self) -> &Key {
        &self.function_ingress.key
    }
}

/// A pass that treats the spec as invalid, so that a route that lacks a guard or a grant is still
/// withdrawn. If planning that panics too, the pass only writes the status.
fn after_panic(cluster: &mut Cluster, key: &Key, settings: &Settings) -> Option<Pass> {
    let problem = Problem::Bug;
    if let Ok(pass) =
        panics::catch(|| pipeline::begin_refused(cluster, key, settings, problem.clone()))
    {
        return pass;
    }
    Some(Pass {
        function_ingress: cluster.get(Kind::FunctionIngress, key)?,
        plan: Plan::default(),
        report: Some(Report {
            problems: vec![problem],
            ..Report::default()
        }),
    })
}
