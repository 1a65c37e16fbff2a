//! The part of a host that a route claims.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::regex;
use crate::api::{IngressPath, PathType};

/// How openfaas/ingress-operator's users end a prefix.
pub const REST: &str = "/(.*)";
/// A typing error for [`REST`] in openfaas/ingress-operator's docs. That operator cuts it off on Traefik.
pub const MISSPELT_REST: &str = "/(*.)";
/// The most bytes in a path. nginx limits a word of its configuration to this.
const MAX_LENGTH: usize = 4096;
const MAX_SEGMENTS: usize = 64;
/// The punctuation that any path may have.
const PLAIN: &str = "/-._~:@=";
/// The punctuation that makes a path a regex.
const REGEX: &str = r"()[]{}*+?|^$\";
/// The further punctuation that a path may have once it is a regex.
const ONLY_IN_REGEX: &str = "!,<>";
/// The further punctuation that a URL's path can hold.
const ONLY_IN_LITERAL: &str = "*+()$!&,%";

/// The paths that a route matches. This is stored in records.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mount {
    /// Whole segments, with no trailing slash: the root is empty.
    Prefix(String),
    Exact(String),
    Regex(String),
}

/// Why a path is not a mount.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("is too long; a path has at most {MAX_LENGTH} bytes and {MAX_SEGMENTS} segments")]
    TooLong,
    #[error("{path:?} {fault}")]
    Malformed { path: String, fault: PathFault },
}

/// What is wrong with a path's text. The words follow the path.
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
    /// Parses a path as people type it. `path` starts with a slash.
    pub fn parse(path: &str, path_type: Option<PathType>) -> Result<Self, PathError> {
        if is_too_long(path) {
            return Err(PathError::TooLong);
        }
        match Self::classify(path, path_type) {
            Ok(mount) => Ok(mount),
            Err(fault) => Err(PathError::Malformed {
                path: path.into(),
                fault,
            }),
        }
    }

    /// Decides which kind of mount a path is.
    fn classify(path: &str, path_type: Option<PathType>) -> Result<Self, PathFault> {
        check_common_mistakes(path)?;
        let stem = match path.strip_suffix(REST) {
            Some(prefix) if path_type != Some(PathType::Exact) => prefix,
            _ => path,
        };
        let is_regex = stem.contains(is_regex_syntax);
        for c in stem.chars() {
            let is_allowed = is_plain(c) || (is_regex && is_allowed_in_regex(c));
            if !is_allowed {
                return Err(PathFault::Character(c));
            }
        }
        match path_type {
            Some(typed @ (PathType::Prefix | PathType::Exact)) if is_regex => {
                Err(PathFault::TypedRegex(typed))
            }
            Some(PathType::Exact) => Ok(Self::Exact(stem.into())),
            _ if is_regex => {
                regex::check(path)?;
                Ok(Self::Regex(path.into()))
            }
            _ => Ok(Self::Prefix(stem.trim_end_matches('/').into())),
        }
    }

    /// Parses a path that is never rewritten. If its type says that it is no regex, it can hold what a URL can.
    pub fn parse_literal(path: &str, path_type: Option<PathType>) -> Result<Self, PathError> {
        let error = match Self::parse(path, path_type) {
            Ok(mount) => return Ok(mount),
            Err(error) => error,
        };
        let without_punctuation = path.replace(|c| ONLY_IN_LITERAL.contains(c), "_");
        if Self::parse(&without_punctuation, path_type).is_err() {
            return Err(error);
        }
        match path_type {
            Some(PathType::Exact) => Ok(Self::Exact(path.into())),
            Some(PathType::Prefix) => Ok(Self::Prefix(path.trim_end_matches('/').into())),
            _ => Err(error),
        }
    }

    /// Gives what a path in someone else's Ingress most likely claims, or `None` if it is past the limits on ours.
    pub fn of_path(path: &IngressPath) -> Option<Self> {
        let text = path.text();
        if is_too_long(text) {
            return None;
        }
        if path.path_type == Some(PathType::Exact) {
            return Some(Self::Exact(text.into()));
        }
        let (start, pattern) = match text.find(is_regex_syntax) {
            Some(index) if path.is_untyped() => text.split_at(index),
            _ => (text, ""),
        };
        match pattern {
            "" | "(.*)" | "?(.*)" | "(/|$)(.*)" | "*" => {
                Some(Self::Prefix(start.trim_end_matches(['/', '.']).into()))
            }
            _ => Some(Self::Regex(text.into())),
        }
    }

    /// Gives the whole segments that every request to the mount starts with.
    pub fn plain_start(&self) -> &str {
        let path = self.path();
        let Some((plain, _)) = path.split_once(is_regex_syntax) else {
            return path;
        };
        match plain.rsplit_once('/') {
            Some((segments, _)) => segments,
            None => "",
        }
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

    /// Gives the mount as a proxy that ignores case compares it.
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
        let own_path = match self {
            Self::Exact(_) if !path.ends_with('/') => Some(path.as_str()),
            _ => None,
        };
        let shorter_paths = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
        own_path.into_iter().chain(shorter_paths)
    }

    /// Whether this mount is `other`, or one of its ancestors.
    pub fn covers(&self, other: &Self) -> bool {
        let Self::Prefix(path) = self else {
            return self == other;
        };
        other
            .path()
            .strip_prefix(path)
            .is_some_and(is_segment_boundary)
    }

    /// Whether this mount covers `other` on a proxy that ignores case.
    pub fn covers_in_any_case(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Prefix(path), _) => match other.path().split_at_checked(path.len()) {
                Some((start, rest)) => {
                    start.eq_ignore_ascii_case(path) && is_segment_boundary(rest)
                }
                None => false,
            },
            (Self::Exact(path), Self::Exact(other_path)) => path.eq_ignore_ascii_case(other_path),
            _ => self == other,
        }
    }

    /// Of two mounts that match a request, the one with the greater rank is meant to get it. How a regex really
    /// ranks is up to each proxy, and its reader knows.
    pub fn rank(&self) -> MountRank {
        MountRank {
            path_length: self.path().len(),
            beats_a_prefix: !matches!(self, Self::Prefix(_)),
        }
    }
}

/// What decides between two mounts, with the weightier first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MountRank {
    pub path_length: usize,
    /// An Exact path or a regex comes before a Prefix of the same length.
    pub beats_a_prefix: bool,
}

impl fmt::Display for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path())?;
        if matches!(self, Self::Exact(_)) {
            f.write_str(" (Exact)")?;
        }
        Ok(())
    }
}

/// Refuses the things that people often write in a path, each with a message of its own.
fn check_common_mistakes(path: &str) -> Result<(), PathFault> {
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
    Ok(())
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || PLAIN.contains(c)
}

fn is_regex_syntax(c: char) -> bool {
    REGEX.contains(c)
}

fn is_allowed_in_regex(c: char) -> bool {
    is_regex_syntax(c) || ONLY_IN_REGEX.contains(c)
}

/// Whether a prefix ends with a whole segment, given the `rest` of the path after it.
fn is_segment_boundary(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with('/')
}

fn is_too_long(path: &str) -> bool {
    path.len() > MAX_LENGTH || path.matches('/').count() > MAX_SEGMENTS
}

/// The path above the first segment that starts with `mark` and a letter.
fn before_parameter(path: &str, mark: char) -> Option<&str> {
    for (slash, _) in path.match_indices('/') {
        if let Some(name) = path[slash + 1..].strip_prefix(mark)
            && name.starts_with(char::is_alphabetic)
        {
            // The root keeps its slash.
            return Some(&path[..slash.max(1)]);
        }
    }
    None
}

/// Writes a plain path as a regex. It escapes with brackets, because not every controller passes a backslash on.
pub fn escape(plain: &str) -> String {
    let mut regex = String::with_capacity(plain.len());
    for c in plain.chars() {
        if ".*+()$".contains(c) {
            regex.extend(['[', c, ']']);
        } else {
            regex.push(c);
        }
    }
    regex
}
