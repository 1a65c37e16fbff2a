//! Reads a spec as it is stored, which can be any JSON.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::error::{Result, invalid};
use crate::api::Object;
use crate::api::json::in_plain_words;
use crate::model::{Mistake, Problem};
use crate::policy::PolicyField;

pub fn check_readable(object: &Object) -> Result<()> {
    match &object.unreadable {
        Some(why) => Err(Problem::Unreadable { why: why.clone() }),
        None => Ok(()),
    }
}

/// Reads a stored spec as the type that it should have, or names the field that does not fit.
pub fn deserialize<T: DeserializeOwned>(stored: &Value) -> Result<T> {
    serde_path_to_error::deserialize(stored).map_err(|error| {
        let field = format!("spec.{}", error.path());
        let cause = in_plain_words(error.inner());
        invalid(field.trim_end_matches('.'), Mistake::WrongType { cause })
    })
}

/// The guards in the policy of a stored spec or route, each with its value as it was typed. A guard's name counts in
/// any case.
pub fn typed_guards(spec_or_route: &Value) -> Vec<(PolicyField, &Value)> {
    let Some(policy) = spec_or_route["policy"].as_object() else {
        return Vec::new();
    };
    let mut guards = Vec::new();
    for (name, value) in policy {
        for field in PolicyField::ALL {
            if field.is_guard() && name.eq_ignore_ascii_case(field.name()) {
                guards.push((field, value));
            }
        }
    }
    guards
}
