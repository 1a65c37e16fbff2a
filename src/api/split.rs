//! Takes a JSON map or list apart, and leaves its values as text, however large or deep they are.
//!
//! serde_json's `RawValue` is made for this, but it reserves a key, and refuses any text that has
//! that key anywhere in it. Whoever stored that key in an object could make a whole list unreadable.

use serde::de::{Error as _, IgnoredAny};
use serde_json::{Deserializer, Error, Result};

/// The values of these fields of a map. A field that is missing gives `null`.
pub fn fields<'a, const N: usize>(json: &'a str, names: [&str; N]) -> Result<[&'a str; N]> {
    let mut values = ["null"; N];
    for_each_field(json, |key, value| {
        if let Some(index) = names.iter().position(|name| *name == key) {
            values[index] = value;
        }
    })?;
    Ok(values)
}

/// Calls `each` with the key of every field of a map, and its value as text.
pub fn for_each_field<'a>(json: &'a str, mut each: impl FnMut(String, &'a str)) -> Result<()> {
    Cursor(json).for_each_entry('{', '}', |cursor| {
        let key = serde_json::from_str(cursor.value()?)?;
        cursor.expect(':')?;
        each(key, cursor.value()?);
        Ok(())
    })
}

/// The items of a list. `null` has none.
pub fn items(json: &str) -> Result<Vec<&str>> {
    first_items(json, usize::MAX)
}

/// The first `most` items of a list. The rest are still stepped over, so a list that is cut short is an error.
pub fn first_items(json: &str, most: usize) -> Result<Vec<&str>> {
    let mut items = Vec::new();
    if json != "null" {
        Cursor(json).for_each_entry('[', ']', |cursor| {
            let item = cursor.value()?;
            if items.len() < most {
                items.push(item);
            }
            Ok(())
        })?;
    }
    Ok(items)
}

/// The text that is yet to be read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Steps through a map or a list, and has `read_entry` read what stands between its commas.
    fn for_each_entry(
        &mut self,
        open: char,
        close: char,
        mut read_entry: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.expect(open)?;
        if self.skip(close) {
            return Ok(());
        }
        loop {
            read_entry(self)?;
            if !self.skip(',') {
                return self.expect(close);
            }
        }
    }

    /// Steps over one value. serde_json does that without recursion, and keeps nothing.
    fn value(&mut self) -> Result<&'a str> {
        let mut values = Deserializer::from_str(self.0).into_iter::<IgnoredAny>();
        values
            .next()
            .ok_or_else(|| Error::custom("the JSON ends early"))??;
        let (value, rest) = self.0.split_at(values.byte_offset());
        self.0 = rest;
        Ok(value.trim_start())
    }

    /// Steps over this character, if it comes next.
    fn skip(&mut self, punctuation: char) -> bool {
        let Some(rest) = self.0.trim_start().strip_prefix(punctuation) else {
            return false;
        };
        self.0 = rest;
        true
    }

    fn expect(&mut self, punctuation: char) -> Result<()> {
        if self.skip(punctuation) {
            return Ok(());
        }
        Err(Error::custom(format_args!(
            "the JSON lacks a {punctuation:?}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_are_written() {
        let json = r#" { "a" : [1, {"b": "]}\""}] , "\u0062":-1.5e3,"c":null, "é": "é" } "#;
        let [a, b, missing, accent] = fields(json, ["a", "b", "d", "é"]).unwrap();
        assert_eq!([b, missing, accent], ["-1.5e3", "null", "\"é\""]);
        assert_eq!(items(a).unwrap(), ["1", r#"{"b": "]}\""}"#]);
        assert!(items("[ ]").unwrap().is_empty() && items("null").unwrap().is_empty());
    }

    #[test]
    fn text_that_is_cut_short_is_an_error() {
        let json = r#"{"a": [1, 2], "b": true}"#;
        for end in 0..json.len() {
            assert!(fields(&json[..end], ["a"]).is_err(), "{}", &json[..end]);
        }
    }

    /// This fails if a dependency switches serde_json's `raw_value` feature on. The text under that
    /// key would then be parsed as more JSON, past every limit.
    #[test]
    fn no_key_is_reserved() {
        let json = r#"{"$serde_json::private::RawValue":"[1]"}"#;
        assert_eq!(
            serde_json::from_str::<serde_json::Value>(json)
                .unwrap()
                .to_string(),
            json
        );
    }
}
