//! Paths as proxies clean, compare and rewrite them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use regex_lite::{Captures, Regex};

/// How a path is compared.
#[derive(Clone, Debug, PartialEq)]
pub enum PathTest {
    Exact(String),
    /// The path itself, and all below it.
    Segments(String),
    /// Anything that starts with this text.
    Text(String),
    /// A pattern, with its anchors if it has any.
    Regex(String),
}

impl PathTest {
    /// A text that each path that passes starts with, give or take its case. That still holds if the proxy comes to
    /// take a plain path for a regex.
    pub fn plain_start(&self) -> &str {
        let text = match self {
            Self::Exact(path) | Self::Segments(path) | Self::Text(path) => path,
            Self::Regex(pattern) => match pattern.trim_start_matches("(?i)").strip_prefix('^') {
                Some(anchored) => anchored,
                None => return "",
            },
        };
        if text.contains('|') {
            return "";
        }
        let first_special = text.find(|c| r".()[]{}*+?^$\".contains(c));
        let (start, rest) = text.split_at(first_special.unwrap_or(text.len()));
        let mut start = start.chars();
        // These quantifiers make the character before them optional.
        if rest.starts_with(['*', '?', '{']) {
            start.next_back();
        }
        start.as_str().trim_end_matches('/')
    }

    /// Whether a path passes the test. Gives `None` for a regex that cannot be read here.
    pub fn passes(&self, path: &str) -> Option<bool> {
        Some(match self {
            Self::Exact(exact) => path == exact,
            Self::Segments(prefix) => is_under(path, prefix),
            Self::Text(start) => path.starts_with(start),
            Self::Regex(pattern) => with_regex(pattern, |regex| regex.is_match(path))?,
        })
    }
}

impl fmt::Display for PathTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(path) => write!(f, "exactly {path}"),
            Self::Segments(path) => write!(f, "{path} or a path under it"),
            Self::Text(start) => write!(f, "a path that starts with {start}"),
            Self::Regex(pattern) => write!(f, "a match for the regex {pattern}"),
        }
    }
}

fn is_under(path: &str, prefix: &str) -> bool {
    path.strip_prefix(prefix.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Applies a function to a pattern's regex, which is compiled only once. Gives `None` if it does not compile.
pub fn with_regex<T>(pattern: &str, apply: impl FnOnce(&Regex) -> T) -> Option<T> {
    thread_local!(static COMPILED: RefCell<HashMap<String, Option<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|all| {
        all.entry(pattern.into())
            .or_insert_with(|| Regex::new(pattern).ok())
            .as_ref()
            .map(apply)
    })
}

/// Replaces the whole path with the template, if the pattern matches. Only one digit follows the `$` or `\` of a group.
pub fn set_whole(pattern: &str, template: &str, path: &str) -> Option<String> {
    let template = with_regex(r"[$\\](\d)", |group| {
        group.replace_all(template, "$${$1}").into_owned()
    })?;
    with_regex(pattern, |regex| {
        let Some(groups) = regex.captures(path) else {
            return path.into();
        };
        let mut result = String::new();
        groups.expand(&template, &mut result);
        result
    })
}

/// Replaces each match with the template, as Go does.
pub fn replace_all(pattern: &str, template: &str, path: &str) -> Option<String> {
    with_regex(pattern, |regex| {
        regex.replace_all(path, template).into_owned()
    })
}

/// Decodes each escape, apart from those of the characters that mean something in a URL.
pub fn decode(path: &str) -> String {
    if !path.contains('%') {
        return path.into();
    }
    let reserved = r"(?i)%(2[3-9A-CF]|21|3[ABDF]|40|5[BD])";
    let protected = with_regex(reserved, |escape| {
        escape.replace_all(path, escape_again).into_owned()
    });
    percent_decode_str(&protected.unwrap_or_default())
        .decode_utf8_lossy()
        .into_owned()
}

/// Escapes the `%` of an escape, so that decoding gives the escape back, in upper case.
fn escape_again(escape: &Captures) -> String {
    format!("%25{}", escape[1].to_uppercase())
}

/// Decodes as [`decode`] does, and `%2F` to a slash as well.
pub fn decode_with_slashes(path: &str) -> String {
    decode(path).replace("%2F", "/")
}

/// Decodes only what never needs an escape, and leaves every other escape as it is spelt.
pub fn decode_unreserved(path: &str) -> String {
    with_regex("%[0-9a-fA-F]{2}", |escape| {
        escape.replace_all(path, decode_if_unreserved).into_owned()
    })
    .unwrap_or_default()
}

fn decode_if_unreserved(escape: &Captures) -> String {
    let text = percent_decode_str(&escape[0]).decode_utf8_lossy();
    let is_unreserved = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c));
    if is_unreserved {
        text.into_owned()
    } else {
        escape[0].to_owned()
    }
}

/// Whether a path has a `%` that starts no escape.
pub fn has_broken_escape(path: &str) -> bool {
    !path.split('%').skip(1).all(starts_with_two_hex_digits)
}

fn starts_with_two_hex_digits(text: &str) -> bool {
    matches!(text.as_bytes(), [first, second, ..] if first.is_ascii_hexdigit() && second.is_ascii_hexdigit())
}

/// Whether a path's `..` segments lead above the root.
pub fn climbs_out(path: &str) -> bool {
    let mut depth = 0;
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if depth == 0 => return true,
            ".." => depth -= 1,
            _ => depth += 1,
        }
    }
    false
}

/// Escapes the characters that cannot be sent in a path as they are.
pub fn encode(path: &str) -> String {
    const UNSAFE: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'\\')
        .add(b'{')
        .add(b'}');
    utf8_percent_encode(path, UNSAFE).to_string()
}

/// Resolves `.` and `..`, and merges slashes.
pub fn clean(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => {
                segments.pop();
            }
            _ => segments.push(segment),
        }
    }
    let slash = if path.ends_with('/') && !segments.is_empty() {
        "/"
    } else {
        ""
    };
    format!("/{}{slash}", segments.join("/"))
}

/// The path that a proxy matches, if it decodes and cleans the one that was sent.
pub fn decoded_and_cleaned(sent: &str) -> String {
    clean(&decode(sent))
}

/// The path that a proxy matches, if it decodes and cleans the one that was sent, and takes `%2F` for a slash.
pub fn decoded_with_slashes_and_cleaned(sent: &str) -> String {
    clean(&decode_with_slashes(sent))
}
