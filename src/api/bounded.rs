//! Measures JSON from outside before it is turned into a tree.
//!
//! A tree takes up to a hundred times the memory of its text, and code that walks one uses the
//! stack. The API server limits neither, so anyone who can store an object could exhaust both.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

const MAX_DEPTH: usize = 64;
/// The largest valid FunctionIngress has about 160,000 values, nearly all of them addresses.
const MAX_VALUES: usize = 200_000;
/// The largest valid FunctionIngress has about 4,000 maps and lists.
pub const MAX_COLLECTIONS: usize = 10_000;
/// A message names this many steps of the way to the value at which a limit was passed.
const STEPS_NAMED: usize = 2;

/// Why some JSON is not read.
#[derive(Debug, PartialEq)]
pub struct ReadError {
    /// The start of the way to the value, such as `.policy.x`. It is empty for the whole.
    pub path: String,
    pub cause: String,
}

impl ReadError {
    /// Describes an error that serde met at some path.
    pub fn new(path: &serde_path_to_error::Path, error: &serde_json::Error) -> Self {
        let mut start = String::new();
        for step in path.iter().take(STEPS_NAMED) {
            if !matches!(step, serde_path_to_error::Segment::Seq { .. }) {
                start.push('.');
            }
            start.extend(step.to_string().escape_debug().take(100));
        }
        // A position in the server's answer would tell the user nothing.
        let position = format!(" at line {} column {}", error.line(), error.column());
        let cause = super::json::in_plain_words(&error.to_string().trim_end_matches(&position));
        Self {
            path: start,
            cause: cause.chars().take(300).collect(),
        }
    }
}

/// Parses `json` if it is within the limits.
pub fn parse(json: &str) -> Result<Value, ReadError> {
    check(json, MAX_COLLECTIONS)?;
    deserialize(json)
}

/// Reads JSON that has passed [`check`] as a `T`.
pub fn deserialize<T: serde::de::DeserializeOwned>(json: &str) -> Result<T, ReadError> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| ReadError::new(error.path(), error.inner()))
}

/// Checks the limits without keeping anything, and stops at the first that is passed.
pub fn check(json: &str, max_collections: usize) -> Result<(), ReadError> {
    let mut counter = JsonCounter {
        depth: 0,
        values: 0,
        collections: 0,
        max_collections,
    };
    let mut track = serde_path_to_error::Track::new();
    let mut parser = serde_json::Deserializer::from_str(json);
    counter
        .deserialize(serde_path_to_error::Deserializer::new(
            &mut parser,
            &mut track,
        ))
        .and_then(|()| parser.end())
        .map_err(|error| ReadError::new(&track.path(), &error))
}

/// A visitor that keeps only how much it has seen so far, and fails once that passes a limit.
struct JsonCounter {
    depth: usize,
    values: usize,
    collections: usize,
    max_collections: usize,
}

impl JsonCounter {
    fn add_value<E: Error>(&mut self) -> Result<(), E> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(E::custom(format_args!(
                "it has more than {MAX_VALUES} values"
            )));
        }
        Ok(())
    }

    fn enter_collection<E: Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        self.collections += 1;
        if self.depth > MAX_DEPTH {
            return Err(E::custom(format_args!(
                "it is nested more than {MAX_DEPTH} deep"
            )));
        }
        if self.collections > self.max_collections {
            let limit = self.max_collections;
            return Err(E::custom(format_args!(
                "it has more than {limit} maps and lists"
            )));
        }
        self.add_value()
    }
}

impl<'de> DeserializeSeed<'de> for &mut JsonCounter {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut JsonCounter {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        self.add_value()
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        self.add_value()
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<(), E> {
        self.add_value()
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<(), E> {
        self.add_value()
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        self.add_value()
    }

    fn visit_str<E: Error>(self, _: &str) -> Result<(), E> {
        self.add_value()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.enter_collection()?;
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        self.enter_collection()?;
        // The key is read as text, so that the path to an error has it.
        while fields.next_key::<String>()?.is_some() {
            fields.next_value_seed(&mut *self)?;
        }
        self.depth -= 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(json: &str) -> String {
        let ReadError { path, cause } = parse(json).unwrap_err();
        format!("{path}: {cause}")
    }

    fn nested(depth: usize) -> String {
        format!("{}{}", "[".repeat(depth), "]".repeat(depth))
    }

    fn list_of(item: &str, count: usize) -> String {
        format!("[{}]", vec![item; count].join(","))
    }

    #[test]
    fn json_at_each_limit_is_read() {
        for json in [
            nested(MAX_DEPTH),
            list_of("0", MAX_VALUES - 1),
            list_of("{}", MAX_COLLECTIONS - 1),
        ] {
            assert_eq!(parse(&json).unwrap().to_string(), json);
        }
    }

    #[test]
    fn json_past_a_limit_is_refused_and_the_place_is_named() {
        let in_policy = |value: String| refusal(&format!(r#"{{"policy": {{"x": {value}}}}}"#));
        assert_eq!(
            in_policy(nested(100_000)),
            ".policy.x: it is nested more than 64 deep"
        );
        assert_eq!(
            in_policy(list_of("0", MAX_VALUES)),
            ".policy.x: it has more than 200000 values"
        );
        assert_eq!(
            in_policy(list_of("{}", MAX_COLLECTIONS)),
            ".policy.x: it has more than 10000 maps and lists"
        );
    }

    #[test]
    fn a_key_cannot_break_the_line_that_names_it() {
        let message = refusal(&format!(r#"{{"a\n\u001b": {}}}"#, nested(100)));
        assert!(message.starts_with(r".a\n\u{1b}[0]: "), "{message}");
    }
}
