//! The outer levels of a spec that is too large or too deep to read whole.
//!
//! They still show which routes ask for a guard, so a mistake elsewhere cannot leave one open. On an
//! object that we wrote, they show which fields were added by hand, so a patch can remove those.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::function_ingress::MAX_ROUTES;

/// That reaches the keys of `spec.routes[].policy`.
const LEVELS: usize = 4;
/// The most items that are kept of one map or list.
const MAX_ITEMS: usize = MAX_ROUTES;
/// The most values that are kept in all.
const MAX_VALUES: usize = 5000;

/// A map or a list below the outer levels is empty. JSON that is not well formed gives null.
pub fn of(json: &str) -> Value {
    let mut room = MAX_VALUES;
    let outline = Outline {
        levels: LEVELS,
        room: &mut room,
    };
    outline
        .deserialize(&mut serde_json::Deserializer::from_str(json))
        .unwrap_or_default()
}

struct Outline<'a> {
    /// How many levels of maps and lists are kept, counting this one.
    levels: usize,
    /// How many more values may be kept.
    room: &'a mut usize,
}

impl Outline<'_> {
    /// The reader for the next item of a map or list that has `kept` items, if that is kept too.
    fn next_item(&mut self, kept: usize) -> Option<Outline<'_>> {
        if kept >= MAX_ITEMS {
            return None;
        }
        let levels = self.levels.checked_sub(1)?;
        *self.room = self.room.checked_sub(1)?;
        Some(Outline {
            levels,
            room: self.room,
        })
    }
}

impl<'de> DeserializeSeed<'de> for Outline<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Outline<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while let Some(reader) = self.next_item(kept.len()) {
            match items.next_element_seed(reader)? {
                Some(item) => kept.push(item),
                None => return Ok(kept.into()),
            }
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = fields.next_key::<String>()? {
            if let Some(reader) = self.next_item(kept.len()) {
                kept.insert(key, fields.next_value_seed(reader)?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(kept.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn the_keys_of_each_policy_are_kept_whatever_is_beside_them() {
        let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
        let route = format!(
            r#"{{"path": "/a", "policy": {{"a": {deep}, "basicAuth": {{"secretName": "s"}}}}}}"#
        );
        let many = vec!["0"; 500].join(",");
        assert_eq!(
            super::of(&format!(
                r#"{{"policy": {{"x": [{many}]}}, "routes": [{route}]}}"#
            )),
            json!({"policy": {"x": vec![0; 100]}, "routes": [{"path": "/a", "policy": {"a": [], "basicAuth": {}}}]})
        );
    }
}
