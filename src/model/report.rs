//! What the stages have found, for the status and for Events.

use super::{AskedOfRoutes, Consequence, Mount, Problem, Reason, UnguardedRoute, Warning};
use crate::api::{Key, ReportedCondition};
use crate::policy::Guarding;

#[derive(Default)]
pub struct Report {
    pub problems: Vec<Problem>,
    /// About routes that are written all the same.
    pub warnings: Vec<Warning>,
    /// Those of the warnings that `Ready` shows too.
    pub remarks: Vec<Warning>,
    /// Each with the reason of the problem that it follows from.
    pub consequences: Vec<(Reason, Consequence)>,
    pub url: Option<String>,
    pub class: Option<String>,
    /// The Gateways' addresses.
    pub addresses: Vec<String>,
    pub certificate: Option<(Key, CertificateState)>,
    /// `None` if no function's namespace is read.
    pub functions: Option<DeployedFunctions>,
    /// Whether the filters that the spec lists guard.
    pub guards_of_filters: Guarding,
    /// The mounts whose policy asks for a guard.
    pub guarded: Vec<Mount>,
    /// What lacked such a guard when the pass began.
    pub open: Vec<UnguardedRoute>,
    /// No controller is known to serve `class`.
    pub is_class_unserved: bool,
    /// The spec lacks fields that its objects were written from, and no older CRD is to blame.
    pub has_dropped_fields_on_purpose: bool,
    /// A Gateway or a class can be seen not to take the routes, and has not merely yet to answer.
    pub cannot_attach: bool,
}

/// What can be seen of the functions behind the gateway.
#[derive(Default)]
pub struct DeployedFunctions {
    pub missing: Vec<Key>,
    /// Those whose namespace is not read, as the gateway's paths name them.
    pub unseen: Vec<String>,
}

pub enum CertificateState {
    Missing,
    /// cert-manager has not reported on its current spec.
    Pending,
    /// It is ready, but not for this host. `holder` is the FunctionIngress that asks for it, if another does.
    Lacks {
        host: String,
        holder: Option<Key>,
    },
    Reported(ReportedCondition),
}

impl Report {
    pub fn warn(&mut self, warning: impl Into<Warning>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A warning that whoever reads only the status has to see.
    pub fn remark(&mut self, remark: Warning) {
        self.warn(remark.clone());
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn note_guards(&mut self, asked: &AskedOfRoutes, open: Vec<UnguardedRoute>) {
        let guarded = asked.routes.iter().filter(|route| !route.guards.is_empty());
        (self.guarded, self.open) = (
            guarded.filter_map(|route| route.mount.clone()).collect(),
            open,
        );
    }

    /// The first of the most pressing problems.
    pub fn worst(&self) -> Option<&Problem> {
        self.problems.iter().min_by_key(|problem| problem.reason())
    }

    pub fn reason(&self) -> Reason {
        self.worst().map_or(Reason::Reconciled, Problem::reason)
    }

    pub fn is_grant_in_doubt(&self) -> bool {
        self.problems
            .iter()
            .any(|problem| matches!(problem, Problem::GrantInDoubt { .. }))
    }

    /// Notes what follows from the problem that is the worst so far.
    pub fn add_consequence(&mut self, consequence: Consequence) {
        self.consequences.push((self.reason(), consequence));
    }

    /// Only the first problem of each reason has any.
    pub fn consequences_of(&self, problem: &Problem) -> impl Iterator<Item = &Consequence> {
        let reason = problem.reason();
        let is_first = self.problems.iter().find(|other| other.reason() == reason) == Some(problem);
        let all = self
            .consequences
            .iter()
            .filter(move |(of, _)| is_first && *of == reason);
        all.map(|(_, consequence)| consequence)
    }
}
