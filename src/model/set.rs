//! A FunctionIngressSet, and how each of its functions stands.

use serde_json::{Value, json};

use super::{Outcome, Problem, Reason};
use crate::api::function_ingress_set::PLACEHOLDER;
use crate::api::{Key, Kind, Labels, Object, Spec, annotation};
use crate::values::derived_name;

/// A set whose fields are known to be right, apart from those in its template's spec.
pub struct ValidSet {
    pub key: Key,
    /// The namespace of the set's functions.
    pub namespace: String,
    /// What each function has to be annotated with, as [`comparable`] gives it.
    pub selector: Labels,
    pub annotations: Labels,
    pub labels: Labels,
    /// The template's spec, as it is stored.
    pub spec: Value,
}

/// How one function stands in a set.
#[derive(Clone, PartialEq)]
pub enum MemberState {
    /// The function is about to be looked at, or its FunctionIngress is being written.
    Changing,
    /// The function's FunctionIngress has no status for its current spec yet.
    Pending,
    Ready,
    /// The function's FunctionIngress is not Ready, and this is what its status says.
    NotReady(Outcome),
    /// The function's FunctionIngress cannot be made as the template says.
    Failed(Problem),
    /// The function no longer matches, and its FunctionIngress cannot be deleted.
    Left(Problem),
}

impl MemberState {
    /// Whether the API server refused the last write of the function's FunctionIngress.
    pub fn was_refused(&self) -> bool {
        match self {
            Self::Failed(problem) | Self::Left(problem) => problem.reason() == Reason::WriteFailed,
            _ => false,
        }
    }
}

/// Gives an annotation's value in a form that is small enough to keep for every function, and equal only if the values
/// are.
pub fn comparable(value: &str) -> String {
    if value.len() > 16 {
        derived_name("longer", &[value])
    } else {
        value.into()
    }
}

impl ValidSet {
    /// Names the FunctionIngress that a set makes for a function.
    pub fn key_for(set: &Key, function: &str) -> Key {
        set.sibling(&format!("{}-{function}", set.name()))
    }

    /// Whether a Service is that of a function that the set is for.
    pub fn matches(&self, service: &Object) -> bool {
        let Some(spec) = service.service() else {
            return false;
        };
        let annotations = &service.meta.annotations;
        spec.is_for_function(service.key.name())
            && self
                .selector
                .iter()
                .all(|(key, value)| annotations.get(key) == Some(value))
    }

    /// Makes one function's FunctionIngress, as it is before its record and owner are added.
    pub fn function_ingress(&self, function: &str) -> Object {
        let mut spec = self.spec.clone();
        fill_spec(&mut spec, function);
        spec["function"] = json!(function);
        spec["functionNamespace"] = json!(self.namespace);

        let key = Self::key_for(&self.key, function);
        let mut object = Object::new(Kind::FunctionIngress, key, Spec::FunctionIngress(spec));
        object.meta.annotations = filled_labels(&self.annotations, function);
        object.meta.labels = filled_labels(&self.labels, function);
        // This annotation comes with a template that is pasted from a FunctionIngress.
        object.meta.annotations.remove(annotation::LAST_APPLIED);
        object
    }
}

/// Puts the function's name in place of the placeholder, in each field of a template's spec that can have one.
fn fill_spec(spec: &mut Value, function: &str) {
    for pointer in [
        "/domain",
        "/aliases",
        "/redirectFrom",
        "/path",
        "/tls/secretName",
    ] {
        fill_field(spec, pointer, function);
    }
    fill_variants(spec, function);
    for route in items_mut(spec, "routes") {
        fill_field(route, "/path", function);
        fill_field(route, "/function", function);
        fill_variants(route, function);
    }
}

fn fill_variants(route: &mut Value, function: &str) {
    for variant in items_mut(route, "variants") {
        fill_field(variant, "/function", function);
    }
}

/// Fills in the string, or each string of the list, that a JSON pointer leads to.
fn fill_field(holder: &mut Value, pointer: &str, function: &str) {
    let values = match holder.pointer_mut(pointer) {
        Some(Value::Array(list)) => list.as_mut_slice(),
        Some(value) => std::slice::from_mut(value),
        None => return,
    };
    for value in values {
        if let Value::String(text) = value {
            *text = text.replace(PLACEHOLDER, function);
        }
    }
}

fn items_mut<'a>(holder: &'a mut Value, list: &str) -> &'a mut [Value] {
    match holder.get_mut(list) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}

fn filled_labels(template: &Labels, function: &str) -> Labels {
    let mut filled = Labels::new();
    for (key, value) in template {
        filled.insert(key.clone(), value.replace(PLACEHOLDER, function).into());
    }
    filled
}
