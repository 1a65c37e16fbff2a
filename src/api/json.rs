//! JSON, for manifests on their way in and out.

use serde::Serialize;
use serde_json::{Map, Value};

/// A JSON list's items. Other programs' objects can hold anything, so a value of another type has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string's text. A value of another type gives the empty text.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `value` as JSON, without the nulls that stand for unset fields.
pub fn to_json(value: impl Serialize) -> Value {
    let mut json = serde_json::to_value(value).unwrap_or_default();
    drop_nulls(&mut json);
    json
}

/// Removes every field whose value is null, as the API server does.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            for field in fields.values_mut() {
                drop_nulls(field);
            }
        }
        Value::Array(list) => {
            for item in list {
                drop_nulls(item);
            }
        }
        _ => {}
    }
}

/// The JSON merge patch (RFC 7386) that turns `old` into `new` and names no other field.
pub fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else {
        return new.clone();
    };
    let mut patch = Map::new();
    for key in old.keys() {
        if !new.contains_key(key) {
            patch.insert(key.clone(), Value::Null);
        }
    }
    for (key, new_value) in new {
        let old_value = old.get(key);
        if old_value != Some(new_value) {
            let change = merge_patch(old_value.unwrap_or(&Value::Null), new_value);
            patch.insert(key.clone(), change);
        }
    }
    Value::Object(patch)
}

/// serde's message for a value of the wrong shape, in the words of someone who writes YAML.
pub fn in_plain_words(error: &impl std::fmt::Display) -> String {
    let message = error.to_string();
    if let Some((place, field)) = message.split_once("missing field ") {
        return format!("{place}{} is missing", field.trim_matches('`'));
    }
    let Some((place, types)) = message.split_once("invalid type: ") else {
        return message;
    };
    let Some((found, wanted)) = types.rsplit_once(", expected ") else {
        return message;
    };
    let found = plain_type_name(found);
    let wanted = if is_integer_type(wanted) {
        "a whole number, without quotes"
    } else {
        plain_type_name(wanted)
    };
    format!("{place}it is {found}; write it as {wanted}")
}

/// Whether this is the name of one of Rust's integer types, such as `i64`.
fn is_integer_type(name: &str) -> bool {
    let bits = name.strip_prefix(['i', 'u']);
    bits.is_some_and(|bits| bits.parse::<u8>().is_ok())
}

/// Translates serde's description of a type, by how it starts. One that is not known stays as it is.
fn plain_type_name(description: &str) -> &str {
    const WORDS: [(&str, &str); 11] = [
        ("a sequence", "a list"),
        ("sequence", "a list"),
        ("a map", "an object with fields"),
        ("map", "an object with fields"),
        ("struct ", "an object with fields"),
        ("a boolean", "true or false, without quotes"),
        ("boolean", "true or false"),
        (
            "a string",
            "text, in quotes if it looks like something else",
        ),
        ("string", "text"),
        ("integer", "a whole number"),
        ("floating", "a fraction"),
    ];
    for (start, plain) in WORDS {
        if description.starts_with(start) {
            return plain;
        }
    }
    description
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_patch_names_only_what_changed() {
        let old = json!({"a": {"kept": 1, "gone": 2}, "list": [1, 2], "same": true});
        let new = json!({"a": {"kept": 1, "new": 3}, "list": [1], "same": true});
        assert_eq!(
            merge_patch(&old, &new),
            json!({"a": {"gone": null, "new": 3}, "list": [1]})
        );
    }
}
