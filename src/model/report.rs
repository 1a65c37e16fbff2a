//! What the stages have found, for the status and for Events.

use super::{AskedOfRoutes, Consequence, Mount, Problem, Reason, UnguardedRoute, Warning};
use crate::api::{Key, ReportedCondition};
use crate::policy::Guarding;

/// All that one pass has to tell the user.
#[derive(Default)]
pub struct Report {
    pub problems: Vec<Problem>,
    /// The warnings are about routes that are written all the same.
    pub warnings: Vec<Warning>,
    /// The warnings that `Ready` shows too.
    pub remarks: Vec<Warning>,
    /// Each consequence comes with the reason of the problem that it follows from.
    pub consequences: Vec<(Reason, Consequence)>,
    pub url: Option<String>,
    pub class: Option<String>,
    /// The Gateways' addresses.
    pub addresses: Vec<String>,
    pub certificate: Option<(Key, CertificateState)>,
    /// This is `None` if no function's namespace is read.
    pub functions: Option<DeployedFunctions>,
    /// Whether the filters that the spec lists guard.
    pub guards_of_filters: Guarding,
    /// The mounts whose policy asks for a guard.
    pub guarded: Vec<Mount>,
    /// The routes that lacked a guard of their policy when the pass began.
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
    /// The functions whose namespace is not read, as the gateway's paths name them.
    pub unseen: Vec<String>,
}

/// How far cert-manager has got with the Certificate for a FunctionIngress's secret.
pub enum CertificateState {
    Missing,
    /// cert-manager has not reported on the Certificate's current spec.
    Pending,
    /// The Certificate is ready, but not for this host. `holder` is the FunctionIngress that asks for it, if another
    /// does.
    Lacks {
        host: String,
        holder: Option<Key>,
    },
    /// The Certificate's `Ready` condition.
    Reported(ReportedCondition),
}

impl Report {
    pub fn warn(&mut self, warning: impl Into<Warning>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Adds a warning that whoever reads only the status has to see.
    pub fn remark(&mut self, remark: Warning) {
        self.warn(remark.clone());
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    /// Notes which mounts ask for a guard, and which routes lack one.
    pub fn note_guards(&mut self, asked: &AskedOfRoutes, open: Vec<UnguardedRoute>) {
        self.guarded.clear();
        for route in &asked.routes {
            if let Some(mount) = &route.mount
                && !route.guards.is_empty()
            {
                self.guarded.push(mount.clone());
            }
        }
        self.open = open;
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

    /// Gives what follows from a problem. Only the first problem of each reason has any consequences.
    pub fn consequences_of(&self, problem: &Problem) -> impl Iterator<Item = &Consequence> {
        let reason = problem.reason();
        let first_with_reason = self.problems.iter().find(|other| other.reason() == reason);
        let candidates = if first_with_reason == Some(problem) {
            self.consequences.as_slice()
        } else {
            &[]
        };
        candidates
            .iter()
            .filter(move |(cause, _)| *cause == reason)
            .map(|(_, consequence)| consequence)
    }
}
