//! The part of a host that a route claims.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Conditions, regex};
use crate::api::gateway::{Match, Rule};
use crate::api::{IngressPath, PathType};

/// How openfaas/ingress-operator's users end a prefix.
pub const REST: &str = "/(.*)";
/// A typing error in its docs, which it cuts off on Traefik.
pub const MISSPELT_REST: &str = "/(*.)";
/// In bytes. nginx limits a word of its configuration to this.
const MAX_LENGTH: usize = 4096;
const MAX_SEGMENTS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mount {
    /// Whole segments, with no trailing slash: the root is empty.
    Prefix(String),
    Exact(String),
    Regex(String),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("is too long; a path has at most {MAX_LENGTH} bytes and {MAX_SEGMENTS} segments")]
    TooLong,
    #[error("{path:?} {fault}")]
    Malformed { path: String, fault: PathFault },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PathFault {
    #[error("has (*.), which is not a regex; write (.*), or give the plain prefix")]
    MisspeltRest,
    #[error("has an empty, . or .. segment, which no request can match; remove it")]
    EmptySegment,
    #[error("has a query; leave it out, as only the path is matched")]
    Query,
    #[error("has a path parameter; mount {above}, and the function gets the rest of the path")]
    Parameter { above: String },
    #[error("has {0:?}; a path takes letters, digits and {PLAIN}")]
    Character(char),
    #[error("is a regex, but pathType is {0}; give a plain path, or leave pathType out")]
    TypedRegex(PathType),
    #[error("is not a valid regex ({0}); fix it, or give a plain prefix")]
    Regex(#[from] regex::RegexError),
}

impl Mount {
    /// `path` starts with a slash.
    pub fn parse(path: &str, path_type: Option<PathType>) -> Result<Self, PathError> {
        if is_too_long(path) {
            return Err(PathError::TooLong);
        }
        Self::parse_checked(path, path_type).map_err(|fault| PathError::Malformed {
            path: path.into(),
            fault,
        })
    }

    fn parse_checked(path: &str, path_type: Option<PathType>) -> Result<Self, PathFault> {
        if path.contains("(*.)") {
            return Err(PathFault::MisspeltRest);
        }
        if path.contains("//") || path.split('/').any(|segment| matches!(segment, "." | "..")) {
            return Err(PathFault::EmptySegment);
        }
        if let Some((before, after)) = path.split_once('?')
            && !before.ends_with('(')
            && after.contains('=')
        {
            return Err(PathFault::Query);
        }
        if let Some(above) = before_parameter(path, '{') {
            return Err(PathFault::Parameter {
                above: above.into(),
            });
        }
        let literal = match path.strip_suffix(REST) {
            Some(prefix) if path_type != Some(PathType::Exact) => prefix,
            _ => path,
        };
        let is_regex = literal.contains(|c| REGEX.contains(c));
        let is_allowed = |c: char| {
            c.is_alphanumeric()
                || PLAIN.contains(c)
                || (is_regex && (REGEX.contains(c) || "!,<>".contains(c)))
        };
        if let Some(c) = literal.chars().find(|&c| !is_allowed(c)) {
            return Err(PathFault::Character(c));
        }
        match path_type {
            Some(typed @ (PathType::Prefix | PathType::Exact)) if is_regex => {
                Err(PathFault::TypedRegex(typed))
            }
            Some(PathType::Exact) => Ok(Self::Exact(literal.into())),
            _ if !is_regex => Ok(Self::Prefix(literal.trim_end_matches('/').into())),
            _ => {
                regex::check(path)?;
                Ok(Self::Regex(path.into()))
            }
        }
    }

    /// A path that is never rewritten, and whose type says that it is no regex, can hold what a URL can.
    pub fn parse_literal(path: &str, path_type: Option<PathType>) -> Result<Self, PathError> {
        let mount = Self::parse(&path.replace(|c| "*+()$!&,%".contains(c), "_"), path_type);
        match (Self::parse(path, path_type), mount, path_type) {
            (Err(_), Ok(_), Some(PathType::Exact)) => Ok(Self::Exact(path.into())),
            (Err(_), Ok(_), Some(PathType::Prefix)) => {
                Ok(Self::Prefix(path.trim_end_matches('/').into()))
            }
            (strict, ..) => strict,
        }
    }

    /// What a path in someone else's Ingress most likely claims. `None` if it is past the limits on ours.
    pub fn of_path(path: &IngressPath) -> Option<Self> {
        let text = Some(path.text()).filter(|text| !is_too_long(text))?;
        let (start, rest) = text.split_at(
            text.find(|c| REGEX.contains(c))
                .filter(|_| path.is_untyped())
                .unwrap_or(text.len()),
        );
        Some(match rest {
            _ if path.path_type == Some(PathType::Exact) => Self::Exact(text.into()),
            "" | "(.*)" | "?(.*)" | "(/|$)(.*)" | "*" => {
                Self::Prefix(start.trim_end_matches(['/', '.']).into())
            }
            _ => Self::Regex(text.into()),
        })
    }

    /// The whole segments that every request to it starts with.
    pub fn plain_start(&self) -> &str {
        let path = self.path();
        path.find(|c| REGEX.contains(c))
            .map_or(path, |at| &path[..path[..at].rfind('/').unwrap_or(0)])
    }

    /// The path, with `/` for the root.
    pub fn path(&self) -> &str {
        match self {
            Self::Prefix(path) if path.is_empty() => "/",
            Self::Prefix(path) | Self::Exact(path) | Self::Regex(path) => path,
        }
    }

    /// The path above the first segment that looks like the parameter `:id`.
    pub fn before_parameter(&self) -> Option<&str> {
        before_parameter(self.path(), ':')
    }

    /// As a proxy that ignores case compares it.
    pub fn in_lower_case(&self) -> Self {
        match self {
            Self::Prefix(path) => Self::Prefix(path.to_ascii_lowercase()),
            Self::Exact(path) => Self::Exact(path.to_ascii_lowercase()),
            regex => regex.clone(),
        }
    }

    pub fn is_root(&self) -> bool {
        matches!(self, Self::Prefix(path) if path.is_empty())
    }

    /// The paths of the Prefix mounts that would get this one's requests if it were not there, the longest first.
    /// For a regex, that goes by its text.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        let (Self::Prefix(path) | Self::Exact(path) | Self::Regex(path)) = self;
        let own = (matches!(self, Self::Exact(_)) && !path.ends_with('/')).then_some(path.as_str());
        own.into_iter()
            .chain(path.rmatch_indices('/').map(|(at, _)| &path[..at]))
    }

    /// Whether this mount is `other`, or one of its ancestors.
    pub fn covers(&self, other: &Self) -> bool {
        let Self::Prefix(path) = self else {
            return self == other;
        };
        other
            .path()
            .strip_prefix(path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The same on a proxy that ignores case.
    pub fn covers_in_any_case(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Prefix(path), _) => {
                other
                    .path()
                    .split_at_checked(path.len())
                    .is_some_and(|(start, rest)| {
                        start.eq_ignore_ascii_case(path)
                            && (rest.is_empty() || rest.starts_with('/'))
                    })
            }
            (Self::Exact(path), Self::Exact(theirs)) => path.eq_ignore_ascii_case(theirs),
            _ => self == other,
        }
    }

    /// An HTTPRoute's rule that matches a plain mount, and does nothing yet.
    pub fn rule(&self) -> Rule {
        Rule::matching(
            if matches!(self, Self::Exact(_)) {
                "Exact"
            } else {
                "PathPrefix"
            },
            self.path(),
        )
    }

    pub fn matcher(&self) -> Match {
        self.rule().matches.pop().unwrap_or_default()
    }

    /// Whether a rule is one of this mount's, whatever else it asks of a request.
    pub fn has_rule(&self, rule: &Rule) -> bool {
        rule.matches.first().is_some_and(|first| {
            first.path.value == self.path() && first.path == self.matcher().path
        })
    }

    /// What this mount's rules ask of a request besides its path.
    pub fn conditions_in(&self, rules: &[Rule]) -> Vec<Conditions> {
        self.matches_in(rules)
            .filter(|conditions| !conditions.is_empty())
            .collect()
    }

    /// Whether one of this mount's rules asks nothing of a request besides its path.
    pub fn takes_every_request_in(&self, rules: &[Rule]) -> bool {
        self.matches_in(rules)
            .any(|conditions| conditions.is_empty())
    }

    fn matches_in(&self, rules: &[Rule]) -> impl Iterator<Item = Conditions> {
        rules
            .iter()
            .filter(|rule| self.has_rule(rule))
            .flat_map(|rule| &rule.matches)
            .filter_map(Conditions::of)
    }

    /// Of two mounts that match a request, the one with the greater rank gets it.
    pub fn rank(&self) -> (usize, bool) {
        (self.path().len(), !matches!(self, Self::Prefix(_)))
    }
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.path(),
            if matches!(self, Self::Exact(_)) {
                " (Exact)"
            } else {
                ""
            }
        )
    }
}

fn is_too_long(path: &str) -> bool {
    path.len() > MAX_LENGTH || path.matches('/').count() > MAX_SEGMENTS
}

/// The path above the first segment that starts with `mark` and a letter.
fn before_parameter(path: &str, mark: char) -> Option<&str> {
    let is_parameter = |rest: &str| {
        rest.strip_prefix(mark)
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
    };
    let (at, _) = path
        .match_indices('/')
        .find(|(at, _)| is_parameter(&path[at + 1..]))?;
    Some(&path[..at.max(1)])
}

const PLAIN: &str = "/-._~:@=";
const REGEX: &str = r"()[]{}*+?|^$\";

/// A plain path as a regex. Brackets, because not every controller passes a backslash on.
pub fn escape(plain: &str) -> String {
    plain
        .chars()
        .map(|c| {
            if ".*+()$".contains(c) {
                format!("[{c}]")
            } else {
                c.into()
            }
        })
        .collect()
}
