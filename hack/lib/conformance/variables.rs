//! Fills in what a case leaves open: `${host}` and the other variables, `${x*50}` for fifty times `x`, and in an item of a
//! list `${1..64}`, which makes 64 items of it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Context;
use regex_lite::{Captures, Regex};
use serde_json::Value;

use crate::table::{Case, Template};

pub type Variables = BTreeMap<&'static str, String>;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([a-zA-Z]+)\}").unwrap());
static REPEAT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^{}]+)\*(\d+)\}").unwrap());
static RANGE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{(\d+)\.\.(\d+)\}").unwrap());

pub fn fill_in(template: &Template, variables: &Variables) -> anyhow::Result<Case> {
    let context = || format!("case {}", template.name);
    let filled = fill_value(&template.text, variables);
    if let Some(unknown) = VARIABLE.find(&filled.to_string()) {
        anyhow::bail!("{}: there is no variable {}", context(), unknown.as_str());
    }
    serde_path_to_error::deserialize(filled).with_context(context)
}

fn fill_value(value: &Value, variables: &Variables) -> Value {
    match value {
        Value::String(text) => fill_text(text, variables),
        Value::Array(items) => items
            .iter()
            .flat_map(multiply)
            .map(|item| fill_value(&item, variables))
            .collect(),
        Value::Object(fields) => {
            let mut filled = serde_json::Map::new();
            for (key, value) in fields {
                filled.insert(replace(key, variables), fill_value(value, variables));
            }
            filled.into()
        }
        other => other.clone(),
    }
}

/// A text that is one variable, and that holds a number, becomes that number.
fn fill_text(text: &str, variables: &Variables) -> Value {
    let filled = replace(text, variables);
    match filled.parse::<u16>() {
        Ok(number) if VARIABLE.is_match(text) => number.into(),
        _ => filled.into(),
    }
}

fn replace(text: &str, variables: &Variables) -> String {
    let text = VARIABLE.replace_all(text, |found: &Captures| {
        let value = variables.get(&found[1]).map(String::as_str);
        value.unwrap_or(&found[0]).to_owned()
    });
    let repeat = |found: &Captures| found[1].repeat(found[2].parse().unwrap_or_default());
    REPEAT.replace_all(&text, repeat).into_owned()
}

/// One item for each number of a range that is in the item itself, or in one of its own fields.
fn multiply(item: &Value) -> Vec<Value> {
    let texts: Vec<&str> = match item {
        Value::Object(fields) => fields.values().filter_map(Value::as_str).collect(),
        other => other.as_str().into_iter().collect(),
    };
    let Some(range) = texts.into_iter().find_map(|text| RANGE.captures(text)) else {
        return vec![item.clone()];
    };
    let [first, last] = [1, 2].map(|group| range[group].parse::<u32>().unwrap_or_default());
    let text = item.to_string();
    let whole_value = format!("\"{}\"", &range[0]);
    let mut items = Vec::new();
    for number in (first..=last).map(|number| number.to_string()) {
        let text = text
            .replace(&whole_value, &number)
            .replace(&range[0], &number);
        items.extend(serde_json::from_str::<Value>(&text).ok());
    }
    items
}
