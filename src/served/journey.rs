//! What a request meets once an entry has it, and where it ends.

use super::Check;
use crate::api::Key;
use crate::policy::PolicyField;

/// One request's way through an entry's guards and rewrite.
pub struct Journey {
    /// The guards and limits that the request meets, in order.
    pub checks: Vec<Check>,
    /// The path as the back end gets it.
    pub path: String,
    pub end: End,
    /// What was met and not understood.
    pub doubts: Vec<String>,
    /// The Gateway and the listener that the request has come in on, where that is known.
    pub listener: Option<(Key, Option<String>)>,
    /// The index of the request's back end among those of an HTTPRoute's rule.
    pub share: usize,
}

/// Where a request ends.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    Service(Key),
    Redirect(String),
    NoBackend,
    MissingService(Key),
    /// The proxy refuses the path as it is spelt.
    BadRequest,
    /// No route has the path.
    NotFound,
}

impl Journey {
    /// Sorts the checks by their fields, into the order in which a proxy applies them. A check with no field comes
    /// first.
    pub fn sort_checks(&mut self, order: &[PolicyField]) {
        self.checks
            .sort_by_key(|check| order.iter().position(|field| Some(*field) == check.field));
    }

    /// Changes the path. `None` stands for a rewrite that could not be read, which leaves the path in doubt.
    pub fn rewrite(&mut self, path: Option<String>) {
        match path {
            Some(path) => self.path = path,
            None => self
                .doubts
                .push("its rewrite cannot be read here, so another path may arrive".into()),
        }
    }

    pub fn doubt_path(&mut self, annotation: &str) {
        self.doubts.push(format!(
            "{annotation} may change the path, and is not followed here"
        ));
    }
}
