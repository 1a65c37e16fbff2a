//! What a task hands to the main loop.

use serde_json::Value;

use crate::api::Object;
use crate::plan::Plan;

/// What to do for one task. The default is to write nothing.
#[derive(Default)]
pub struct Work {
    /// The plan has one write at most, apart from withdrawals.
    pub plan: Plan,
    /// The set that has to be there still, if the write adopts a FunctionIngress for it.
    pub adopter: Option<Object>,
    /// An object, and the status that it should have.
    pub status: Option<(Object, Value)>,
}

impl Work {
    pub(super) fn carry_out(plan: Plan) -> Self {
        Self {
            plan,
            ..Self::default()
        }
    }

    pub(super) fn delete(object: &Object) -> Self {
        Self::carry_out(Plan::for_one(Some(object), None))
    }

    pub(super) fn write_status(object: Object, status: Value) -> Self {
        Self {
            status: Some((object, status)),
            ..Self::default()
        }
    }
}
