//! A call to the API server that did not work, with the words to say so.

use std::fmt;

use crate::api::Object;
use crate::kube::transport::{code, words};
use crate::model::Problem;

pub struct CallFailure {
    /// What was tried, such as `create Ingress openfaas/api`.
    call: String,
    pub error: kube::Error,
}

impl CallFailure {
    pub fn new(verb: &str, object: &Object, error: kube::Error) -> Self {
        Self {
            call: format!("{verb} {object}"),
            error,
        }
    }

    /// The failure for an object that the server no longer has as it is cached.
    pub fn to_read(cached: &Object, why: &'static str) -> Self {
        Self::new("read", cached, kube::Error::Service(why.into()))
    }

    /// The failure as a status gives it.
    pub fn problem(&self) -> Problem {
        Problem::WriteFailed {
            failure: self.to_string(),
        }
    }

    /// Whether the object has changed or gone since it was read.
    pub fn is_out_of_date(&self) -> bool {
        matches!(code(&self.error), Some(404 | 409))
    }
}

impl fmt::Display for CallFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {}: {}", self.call, words(&self.error))
    }
}
