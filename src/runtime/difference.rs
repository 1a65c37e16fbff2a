//! Names a field in which two versions of an object differ, for a message.

use serde_json::Value;

use crate::api::Object;
use crate::api::json::merge_patch;
use crate::kube::encode;
use crate::model::record;

/// The path of the first field that differs. Our record comes last, since it changes along with the rest.
pub fn first_difference(old: &Object, new: &Object, api_version: &str) -> Vec<String> {
    let patch = merge_patch(
        &without_record(old, api_version),
        &without_record(new, api_version),
    );
    let mut path = Vec::new();
    let mut rest = &patch;
    while let Some(fields) = rest.as_object()
        && let Some((key, inner)) = fields.iter().next()
    {
        path.push(key.clone());
        rest = inner;
    }
    if path.is_empty() {
        return ["metadata", "annotations", record::ANNOTATION]
            .map(String::from)
            .into();
    }
    path
}

/// An object's manifest, with its record left blank.
fn without_record(object: &Object, api_version: &str) -> Value {
    let mut object = object.clone();
    object
        .meta
        .annotations
        .insert(record::ANNOTATION.into(), "".into());
    encode(&object, api_version)
}
