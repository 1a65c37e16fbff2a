//! What the simulated Gateway refuses to accept.

use crate::api::{Key, Kind, Object};

/// What the Gateway refuses, for the time of one edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reluctance {
    #[default]
    None,
    /// Every HTTPRoute of this FunctionIngress, which has none yet.
    RoutesOf(Key),
    /// Every policy that is created after this `resourceVersion`.
    PoliciesAfter(i64),
}

impl Reluctance {
    pub fn refuses(&self, object: &Object) -> bool {
        match self {
            Self::None => false,
            Self::RoutesOf(owner) => object.kind == Kind::HttpRoute && is_owned_by(object, owner),
            Self::PoliciesAfter(version) => is_policy(object) && object.meta.created > *version,
        }
    }
}

pub fn is_policy(object: &Object) -> bool {
    object.kind.name().ends_with("Policy")
}

pub fn is_owned_by(object: &Object, owner: &Key) -> bool {
    let controller = object.controller();
    controller.is_some_and(|controller| object.key.sibling(&controller.name) == *owner)
}
