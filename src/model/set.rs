//! A FunctionIngressSet, and how each of its functions stands.

use serde_json::{Value, json};

use super::{Outcome, Problem, Reason};
use crate::api::function_ingress_set::PLACEHOLDER;
use crate::api::{Key, Kind, Labels, Object, Spec, annotation};
use crate::values::derived_name;

/// A set whose fields are known to be right, apart from those in its template's spec.
pub struct ValidSet {
    pub key: Key,
    /// Where its functions are.
    pub namespace: String,
    /// What each of them has to be annotated with, as [`comparable`] gives it.
    pub selector: Labels,
    pub annotations: Labels,
    pub labels: Labels,
    /// The template's spec, as it is stored.
    pub spec: Value,
}

/// How one function stands in a set.
#[derive(Clone, PartialEq)]
pub enum Member {
    /// It is about to be looked at, or its FunctionIngress is being written.
    Changing,
    /// Its FunctionIngress has no status for its current spec yet.
    Pending,
    Ready,
    /// With what its FunctionIngress's status says.
    NotReady(Outcome),
    /// Its FunctionIngress cannot be made as the template says.
    Failed(Problem),
    /// It no longer matches, and its FunctionIngress cannot be deleted.
    Left(Problem),
}

impl Member {
    /// Whether the API server refused its last write.
    pub fn was_refused(&self) -> bool {
        matches!(self, Self::Failed(problem) | Self::Left(problem) if problem.reason() == Reason::WriteFailed)
    }
}

/// An annotation's value in a form that is small enough to keep for every function, and equal only if the values are.
pub fn comparable(value: &str) -> String {
    if value.len() > 16 {
        derived_name("longer", &[value])
    } else {
        value.into()
    }
}

impl ValidSet {
    pub fn key_for(set: &Key, function: &str) -> Key {
        set.sibling(&format!("{}-{function}", set.name()))
    }

    /// Whether a Service is that of a function that the set is for.
    pub fn matches(&self, service: &Object) -> bool {
        service
            .service()
            .is_some_and(|spec| spec.is_for_function(service.key.name()))
            && self
                .selector
                .iter()
                .all(|(key, value)| service.meta.annotations.get(key) == Some(value))
    }

    /// One function's FunctionIngress, before its record and owner are added.
    pub fn function_ingress(&self, function: &str) -> Object {
        let mut spec = self.spec.clone();
        let fill = |holder: &mut Value, fields: &[&str]| {
            for field in fields {
                let values = match holder.pointer_mut(field) {
                    Some(Value::Array(list)) => list.iter_mut().collect(),
                    other => Vec::from_iter(other),
                };
                for value in values {
                    if let Value::String(text) = value {
                        *text = text.replace(PLACEHOLDER, function);
                    }
                }
            }
        };
        fill(
            &mut spec,
            &[
                "/domain",
                "/aliases",
                "/redirectFrom",
                "/path",
                "/tls/secretName",
            ],
        );
        fn each<'a>(
            holder: &'a mut Value,
            list: &str,
        ) -> impl Iterator<Item = &'a mut Value> + use<'a> {
            holder
                .get_mut(list)
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
        }
        each(&mut spec, "variants").for_each(|variant| fill(variant, &["/function"]));
        for route in each(&mut spec, "routes") {
            fill(route, &["/path", "/function"]);
            each(route, "variants").for_each(|variant| fill(variant, &["/function"]));
        }
        (spec["function"], spec["functionNamespace"]) = (json!(function), json!(self.namespace));
        let mut object = Object::new(
            Kind::FunctionIngress,
            Self::key_for(&self.key, function),
            Spec::FunctionIngress(spec),
        );
        let filled = |all: &Labels| {
            all.iter()
                .map(|(key, value)| (key.clone(), value.replace(PLACEHOLDER, function).into()))
                .collect()
        };
        (object.meta.annotations, object.meta.labels) =
            (filled(&self.annotations), filled(&self.labels));
        // It comes with a template that is pasted from a FunctionIngress.
        object.meta.annotations.remove(annotation::LAST_APPLIED);
        object
    }
}
