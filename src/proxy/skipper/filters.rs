//! The syntax of Skipper's filters, as users write them in an annotation.

use regex_lite::Regex;

use super::refusal::Refusal;
use crate::model::{Mount, PathRule, RewriteFlaw};

/// A filter's argument: a number, a string or a regex.
const ARGUMENT: &str = r#"-?[0-9.]+|"(\\.|[^"\\])*"|`[^`]*`|/(\\.|[^/\\])+/"#;

/// Whether `text` is one or more filters, with `->` between them.
pub fn is_chain(text: &str) -> bool {
    let argument = format!(r"\s*({ARGUMENT})\s*");
    let filter = format!(r"\s*[A-Za-z_]\w*\s*\((\s*|{argument}(,{argument})*)\)\s*");
    Regex::new(&format!("^{filter}(->{filter})*$")).is_ok_and(|chain| chain.is_match(text))
}

/// Reads what `setPath` and `modPath` filters do to the requests for `mount`.
pub fn read_rewrites(
    filters: impl Iterator<Item = String>,
    mount: &Mount,
) -> Result<Vec<PathRule>, RewriteFlaw> {
    let argument = Regex::new(ARGUMENT)?;
    let mut rules = Vec::new();
    for filter in filters {
        // Neither filter takes more than two arguments, so a third is enough to refuse it.
        let mut arguments = Vec::new();
        for found in argument.find_iter(&filter).take(3) {
            arguments.push(unquote(found.as_str()));
        }
        let sets_path = filter.starts_with("setPath");
        let rule = match &arguments[..] {
            [path] if sets_path => PathRule::set(mount.path(), &path.replace("${", "${1}${")),
            [regex, replacement] if !sets_path => PathRule::replace(regex, replacement),
            _ => return Err(Refusal::MalformedFilter { filter }.into()),
        };
        rules.push(rule);
    }
    Ok(rules)
}

/// Takes the quotes or the slashes off an argument. In a string, a backslash that escapes nothing stays.
fn unquote(argument: &str) -> String {
    if let Ok(text) = serde_json::from_str(argument) {
        return text;
    }
    let inner = argument.get(1..argument.len().saturating_sub(1));
    inner.unwrap_or_default().replace("\\/", "/")
}
