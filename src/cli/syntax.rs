//! Why a file is not YAML, in words for its author.

use serde_saphyr::Error;

/// Web pages and chat programs put these in, and they look like any space.
const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// How the parser's message starts or goes on, and what that means.
const CAUSES: [(&str, &str); 12] = [
    (
        "found a tab",
        "this line or the next is indented with a tab; use spaces",
    ),
    (
        "did not find expected key",
        "it is indented differently from the lines around it",
    ),
    (
        "did not find expected '-'",
        "it is indented differently from the other items of its list",
    ),
    (
        "mapping values are not allowed",
        "it is indented too far, or its value has \": \" and needs quotes",
    ),
    (
        "simple key expected",
        "it has no colon and space after its key",
    ),
    (
        "unknown anchor",
        "a value that starts with * needs quotes, as in \"*.example.com\"",
    ),
    (
        "unknown escape",
        "a backslash in double quotes starts an escape; use single quotes",
    ),
    ("unclosed quote", "a quote opens here and is never closed"),
    (
        "unclosed bracket",
        "a bracket opens here and is never closed",
    ),
    (
        "expected string scalar",
        "a value that starts with { needs quotes; if this is a template, render it first",
    ),
    (
        "budget breached",
        "it is too large once its anchors are expanded",
    ),
    ("recursion limit", "it is nested too deeply"),
];

/// Rewords the parser's error, with its line where that is known.
pub fn cause(error: &Error) -> String {
    let message = error.to_string();
    let cause = match error.without_snippet() {
        Error::DuplicateMappingKey { key: Some(key), .. } => {
            format!("{key} is given twice; keep one of them")
        }
        Error::DuplicateMappingKey { .. } => "a key is given twice; keep one of them".into(),
        Error::IOError { .. } => {
            return "it is not text in UTF-8 or UTF-16; save it as UTF-8".into();
        }
        _ => match CAUSES.iter().find(|(words, _)| message.contains(words)) {
            Some((_, cause)) => (*cause).into(),
            None => return format!("it is not valid YAML: {message}"),
        },
    };
    match error.location() {
        Some(location) => format!("line {}: {cause}", location.line()),
        None => cause,
    }
}

/// Reports the first no-break space that stands where YAML needs a space. The parser's own error for one points
/// anywhere but at it.
pub fn stray_space(bytes: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(bytes)
        .lines()
        .position(has_stray_space)?
        + 1;
    Some(format!(
        "line {line}: it has a no-break space, which looks like a space and is not one; type the spaces again"
    ))
}

/// Whether a line's first no-break space is in its indentation, or follows a key's colon or an item's dash.
fn has_stray_space(line: &str) -> bool {
    let Some((before, _)) = line.split_once(NO_BREAK_SPACES) else {
        return false;
    };
    let before = before.trim();
    let may_be_in_comment_or_quotes = before.contains(['#', '"', '\'']);
    before.is_empty() || (before.ends_with([':', '-']) && !may_be_in_comment_or_quotes)
}
