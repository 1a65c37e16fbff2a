//! What the stages have found, for the status and for Events.

use super::problem::shortened;
use super::{AskedOfRoutes, Mount, Open, Problem, Reason};
use crate::api::{Condition, Key};

#[derive(Default)]
pub struct Report {
    pub problems: Vec<Problem>,
    /// About routes that are written all the same.
    pub warnings: Vec<String>,
    /// Those of the warnings that `Ready` shows too.
    pub remarks: Vec<String>,
    pub url: Option<String>,
    pub class: Option<String>,
    /// The Gateways' addresses.
    pub addresses: Vec<String>,
    pub certificate: Option<(Key, CertificateState)>,
    /// `None` if no function's namespace is read.
    pub functions: Option<Deployed>,
    /// The spec's list of Middlewares is known to hold no guard.
    pub has_harmless_middlewares: bool,
    /// The mounts whose policy asks for a guard.
    pub guarded: Vec<Mount>,
    /// What lacked such a guard when the pass began.
    pub open: Vec<Open>,
    /// No controller is known to serve `class`.
    pub is_class_unserved: bool,
    /// The spec is not refused by a grant, but it cannot be told to be granted either.
    pub is_grant_in_doubt: bool,
    /// A Gateway or a class can be seen not to take the routes, and has not merely yet to answer.
    pub cannot_attach: bool,
}

/// What can be seen of the functions behind the gateway.
#[derive(Default)]
pub struct Deployed {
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
    Reported(Condition),
}

impl Report {
    pub fn warn(&mut self, warning: impl Into<String>) {
        let warning = shortened(warning.into());
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A warning that whoever reads only the status has to see.
    pub fn remark(&mut self, remark: String) {
        self.warn(&remark);
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn note_guards(&mut self, asked: &AskedOfRoutes, open: Vec<Open>) {
        let guarded = asked.routes.iter().filter(|route| !route.guards.is_empty());
        (self.guarded, self.open) = (
            guarded.filter_map(|route| route.mount.clone()).collect(),
            open,
        );
    }

    /// Notes the problem, if there is one.
    pub fn unless_failed<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// What `Ready` says: the first of the most pressing problems, or that there is none.
    pub fn outcome(&self) -> Problem {
        if let Some(worst) = self.problems.iter().min_by_key(|problem| problem.reason) {
            return worst.clone();
        }
        let mut message = String::from("Every route is written");
        for remark in &self.remarks {
            message += ". ";
            message += remark;
        }
        Reason::Reconciled.because(message)
    }

    /// Adds a sentence to the problem that `Ready` shows.
    pub fn add_to_outcome(&mut self, sentence: &str) {
        if let Some(worst) = self
            .problems
            .iter_mut()
            .min_by_key(|problem| problem.reason)
        {
            *worst = worst
                .reason
                .because(format!("{}. {sentence}", worst.message));
        }
    }
}
