//! One step of a user's own rewrite, in one form for every proxy.

use regex_lite::escape;

/// What `regex` matches in the path becomes `replacement`, in which `${1}` is the first group.
#[derive(Clone, Debug, PartialEq)]
pub struct PathRule {
    pub regex: String,
    pub replacement: String,
}

impl PathRule {
    /// The most rules that the operator follows in one rewrite.
    pub const MAX: usize = 8;

    pub fn replace(regex: &str, replacement: &str) -> Self {
        Self {
            regex: regex.into(),
            replacement: replacement.into(),
        }
    }

    pub fn add_prefix(prefix: &str) -> Self {
        Self::replace("^", prefix)
    }

    /// Takes off the first of these regexes that matches the start of the path.
    pub fn strip(regexes: impl IntoIterator<Item = String>) -> Self {
        let alternatives = Vec::from_iter(regexes).join("|");
        Self::replace(&format!("^(?:{alternatives})/?"), "/")
    }

    /// The whole path becomes `template`, in which `${1}` is what follows `mount` and its slash.
    pub fn set(mount: &str, template: &str) -> Self {
        let mount = escape(mount.trim_end_matches('/'));
        Self::replace(&format!("^(?:{mount})?/?(.*)$"), template)
    }
}
