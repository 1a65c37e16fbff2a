//! The part of a host that a route claims.

use std::fmt;

use regex_syntax::ast::parse::Parser;
use serde::{Deserialize, Serialize};

/// How openfaas/ingress-operator's users end a prefix.
pub const REST: &str = "/(.*)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathType {
    Prefix,
    Exact,
    ImplementationSpecific,
}

impl PathType {
    pub fn parse(typed: &str) -> Result<Self, String> {
        [Self::Prefix, Self::Exact, Self::ImplementationSpecific]
            .into_iter()
            .find(|known| known.to_string().eq_ignore_ascii_case(typed))
            .ok_or_else(|| format!("{typed:?} is not a path type; use Prefix, Exact or ImplementationSpecific"))
    }
}

impl fmt::Display for PathType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mount {
    /// Whole segments, with no trailing slash: the root is empty.
    Prefix(String),
    Exact(String),
    Regex(String),
}

impl Mount {
    /// `path` starts with a slash.
    pub fn parse(path: &str, path_type: Option<PathType>) -> Result<Self, String> {
        let refuse = |cause: &str| Err(format!("{path:?} {cause}"));
        if path.contains("(*.)") {
            return refuse("has (*.), which is not a regex; write (.*), or give the plain prefix");
        }
        if path.contains("//") || path.split('/').any(|segment| matches!(segment, "." | "..")) {
            return refuse("has an empty, . or .. segment, which no request can match; remove it");
        }
        if path.split_once('?').is_some_and(|(before, after)| !before.ends_with('(') && after.contains('=')) {
            return refuse("has a query; leave it out, as only the path is matched");
        }
        let literal = path.strip_suffix(REST).filter(|_| path_type != Some(PathType::Exact)).unwrap_or(path);
        let is_regex = literal.contains(|c| REGEX.contains(c));
        let allowed = |c: char| {
            c.is_alphanumeric() || PLAIN.contains(c) || (is_regex && (REGEX.contains(c) || "!,<>".contains(c)))
        };
        if let Some(c) = literal.chars().find(|&c| !allowed(c)) {
            return refuse(&format!("has {c:?}; a path takes letters, digits and {PLAIN}"));
        }
        match path_type {
            Some(typed @ (PathType::Prefix | PathType::Exact)) if is_regex => {
                refuse(&format!("is a regex, but pathType is {typed}; give a plain path, or leave pathType out"))
            }
            Some(PathType::Exact) => Ok(Self::Exact(literal.into())),
            _ if !is_regex => Ok(Self::Prefix(literal.trim_end_matches('/').into())),
            _ => match check_regex(path) {
                Ok(()) => Ok(Self::Regex(path.into())),
                Err(cause) => refuse(&format!("is not a valid regex ({cause}); mend it, or give a plain prefix")),
            },
        }
    }

    /// A path that is never rewritten, and whose type says that it is no regex, can hold what a URL can.
    pub fn parse_literal(path: &str, path_type: Option<PathType>) -> Result<Self, String> {
        let mount = Self::parse(&path.replace(|c| "*+()$!&,%".contains(c), "_"), path_type);
        match (Self::parse(path, path_type), mount, path_type) {
            (Err(_), Ok(_), Some(PathType::Exact)) => Ok(Self::Exact(path.into())),
            (Err(_), Ok(_), Some(PathType::Prefix)) => Ok(Self::Prefix(path.trim_end_matches('/').into())),
            (strict, ..) => strict,
        }
    }

    /// The path, with `/` for the root.
    pub fn path(&self) -> &str {
        match self {
            Self::Prefix(path) if path.is_empty() => "/",
            Self::Prefix(path) | Self::Exact(path) | Self::Regex(path) => path,
        }
    }

    pub fn is_root(&self) -> bool {
        matches!(self, Self::Prefix(path) if path.is_empty())
    }

    /// The Prefix mounts that would get this one's requests if it were not there.
    pub fn ancestors(&self) -> Vec<&str> {
        let (Self::Prefix(path) | Self::Exact(path)) = self else { return Vec::new() };
        let above = path.match_indices('/').map(|(at, _)| &path[..at]);
        above.chain(matches!(self, Self::Exact(_)).then_some(path.as_str())).collect()
    }
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.path(), if matches!(self, Self::Exact(_)) { " (Exact)" } else { "" })
    }
}

const PLAIN: &str = "/-._~:@=";
const REGEX: &str = r"()[]{}*+?|^$\";

/// A plain path as a regex. Brackets, because not every controller passes a backslash on.
pub fn escape(plain: &str) -> String {
    plain.chars().map(|c| if ".*+()$".contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

/// One bad regex stops nginx from reloading for everyone. Its dialect has look-arounds, which this parser lacks,
/// and no repeated repetitions, which this parser takes.
fn check_regex(regex: &str) -> Result<(), String> {
    if ["**", "+*", "?*"].iter().any(|twice| regex.contains(twice)) {
        return Err("a repetition is repeated; a plain prefix already matches everything below it".into());
    }
    let plain =
        ["(?=", "(?!", "(?<=", "(?<!"].iter().fold(regex.to_owned(), |text, opener| text.replace(opener, "(?:"));
    Parser::new().parse(&plain).map(drop).map_err(|error| error.kind().to_string())
}
