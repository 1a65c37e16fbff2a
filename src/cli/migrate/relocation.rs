//! Moves a FunctionIngress to another class or Gateway.

use serde_json::json;

use crate::api::function_ingress::ParentRef;
use crate::api::json::to_json;
use crate::api::{Object, Spec, annotation};

/// Where the user has asked for the FunctionIngresses to be moved. With neither field, they stay where they are.
#[derive(Clone, Copy)]
pub struct Relocation<'a> {
    pub class: Option<&'a str>,
    pub parent: Option<&'a ParentRef>,
}

impl Relocation<'_> {
    pub fn is_requested(self) -> bool {
        self.class.is_some() || self.parent.is_some()
    }

    pub fn apply_to(self, object: &Object) -> Object {
        let mut object = object.clone();
        if self.is_requested()
            && let Spec::FunctionIngress(spec) = &mut object.spec
        {
            object.meta.annotations.remove(annotation::CLASS);
            spec["ingressType"] = json!(self.class);
            spec["parentRefs"] = json!(self.parent.map(|parent| [parent]));
            // This drops whichever of the two is null.
            *spec = to_json(&spec);
        }
        object
    }
}
