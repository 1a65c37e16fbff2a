//! JSON, for manifests on their way in and out.

use serde::Serialize;
use serde_json::Value;

/// A JSON list's items. Other programs' objects can hold anything, so a value of another type has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string's text, or nothing.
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
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The JSON merge patch (RFC 7386) that turns `old` into `new` and names no other field.
pub fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else {
        return new.clone();
    };
    let removed = old
        .keys()
        .filter(|key| !new.contains_key(*key))
        .map(|key| (key.clone(), Value::Null));
    let changed = new
        .iter()
        .filter(|&(key, value)| old.get(key) != Some(value))
        .map(|(key, value)| {
            (
                key.clone(),
                merge_patch(old.get(key).unwrap_or(&Value::Null), value),
            )
        });
    Value::Object(removed.chain(changed).collect())
}

/// serde's message for a value of the wrong shape, in the words of someone who writes YAML.
pub fn in_plain_words(error: &impl std::fmt::Display) -> String {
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
    let plain = |said: &str| {
        WORDS
            .iter()
            .find(|(start, _)| said.starts_with(start))
            .map(|(_, words)| *words)
    };
    let said = error.to_string();
    if let Some((place, field)) = said.split_once("missing field ") {
        return format!("{place}{} is missing", field.trim_matches('`'));
    }
    let parts = said
        .split_once("invalid type: ")
        .and_then(|(place, rest)| Some((place, rest.rsplit_once(", expected ")?)));
    let Some((place, (found, wanted))) = parts else {
        return said;
    };
    let is_number = wanted
        .strip_prefix(['i', 'u'])
        .is_some_and(|bits| bits.parse::<u8>().is_ok());
    let wanted = if is_number {
        "a whole number, without quotes"
    } else {
        plain(wanted).unwrap_or(wanted)
    };
    format!(
        "{place}it is {}; write it as {wanted}",
        plain(found).unwrap_or(found)
    )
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
