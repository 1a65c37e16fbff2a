//! What a failed call to the API server means, and how to say so.

use http_body_util::LengthLimitError;
use tokio::time::error::Elapsed;

/// The error for a call that has passed its deadline.
#[derive(Debug, thiserror::Error)]
#[error("the API server did not answer in time")]
pub struct Late;

impl From<Elapsed> for Late {
    fn from(_: Elapsed) -> Self {
        Self
    }
}

impl From<Late> for kube::Error {
    fn from(late: Late) -> Self {
        Self::Service(late.into())
    }
}

/// The HTTP status, if the server answered.
pub fn code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

/// The server's own words, or the root cause of not hearing any.
pub fn words(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) if status.message.is_empty() => format!("HTTP {}", status.code),
        // A condition's message has a limit, and a proxy's error page has none.
        kube::Error::Api(status) => status.message.chars().take(900).collect(),
        _ => anyhow::Chain::new(error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default(),
    }
}

/// Whether a call has passed its deadline.
pub fn is_late(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Service(cause) if cause.is::<Late>())
}

/// Whether an answer was longer than the request's `AnswerLimit`.
pub fn is_past_answer_limit(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Service(cause) if cause.is::<LengthLimitError>())
}

/// The remedy to add to a message about a failed call. Only a refusal is mended by granting a right.
pub fn remedy(error: &kube::Error, right: &str) -> String {
    match code(error) {
        Some(403) => format!("; let the operator {right}"),
        _ => String::new(),
    }
}
