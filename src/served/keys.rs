//! The annotations that a proxy reads, and what each is for.

use crate::policy::{Guarding, PolicyField};

/// A group of annotations: their purpose, their domains, and patterns for their names in each domain. Of a proxy's
/// groups, the first that has an annotation counts.
pub struct Keys(
    pub Purpose,
    pub &'static [&'static str],
    pub &'static [&'static str],
);

/// What an annotation is for. In each variant's description, "it" is the annotation.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It changes the path.
    Rewrite,
    /// It switches on something that decides who gets through.
    Guard,
    /// It switches on what this field of a policy does.
    Policy(PolicyField),
    /// It is a setting for what this field of a policy does.
    PartOf(PolicyField),
    /// It is the setting that tells one use of this field from another, such as the name of a Secret.
    NameOf(PolicyField),
    /// It answers every request with a redirect, so that none reaches the function.
    Redirect,
    /// When it is `any`, a request needs to pass only one guard.
    AnyOneGuard,
    /// It lists where the route is served, and may keep it private unless one of those is among these.
    PrivateUnless(&'static [&'static str]),
    /// It may guard, but cannot stand in for a login: a firewall, or the name of something that the operator cannot
    /// read.
    MayGuard,
    /// It holds raw configuration or filters.
    Script(&'static Script),
    /// It lists filters, which may guard or rewrite.
    Filters,
    /// When it is true, the Ingress takes a share of another's requests, and claims no path of its own.
    TakesShare,
    /// When it is true, every path on the Ingress's hosts is a regex.
    Regexes,
    /// It does what this field of the spec does on every proxy.
    SameAs(&'static str),
    Other,
}

/// A script's language, as far as it shows in how each statement starts.
#[derive(PartialEq)]
pub struct Script {
    pub separators: &'static [&'static str],
    pub rewrites: &'static [&'static str],
    pub guards: &'static [&'static str],
    /// Any statement that is in none of these lists may guard.
    pub harmless: &'static [&'static str],
}

impl Keys {
    pub fn has(&self, key: &str) -> bool {
        let Self(_, domains, patterns) = self;
        let name = domains
            .iter()
            .find_map(|domain| key.strip_prefix(domain)?.strip_prefix('/'));
        name.is_some_and(|name| patterns.iter().any(|pattern| fits(pattern, name)))
    }
}

/// Whether a text fits a pattern, which may start with `*`, end with one, or both.
pub fn fits(pattern: &str, text: &str) -> bool {
    let word = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => text.contains(word),
        (true, false) => text.ends_with(word),
        (false, true) => text.starts_with(word),
        (false, false) => text == word,
    }
}

impl Purpose {
    /// The field of the spec that does the same on every proxy.
    pub fn field(self) -> Option<&'static str> {
        match self {
            Self::SameAs(path) => Some(path),
            Self::Policy(field) | Self::PartOf(field) | Self::NameOf(field) => Some(field.path()),
            _ => None,
        }
    }

    /// Whether an annotation with this value changes the path. A script can name a function for other reasons, such as
    /// to ask it for permission.
    pub fn rewrites(self, value: &str) -> bool {
        match self {
            Self::Script(script) => script.rewriting(value).next().is_some(),
            other => other == Self::Rewrite,
        }
    }
}

impl Script {
    /// The statements that change the path.
    pub fn rewriting(&self, text: &str) -> impl Iterator<Item = String> {
        self.statements(text)
            .filter(|statement| starts_as(statement, self.rewrites))
    }

    /// Splits a script at each separator that is not in quotes, and leaves out comments and empty statements.
    fn statements(&self, text: &str) -> impl Iterator<Item = String> + use<> {
        let mut statements = Vec::new();
        let mut current = String::new();
        let mut open_quote = None;
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            let mut length = c.len_utf8();
            if let Some(quote) = open_quote {
                if c == quote && !current.ends_with('\\') {
                    open_quote = None;
                }
                current.push(c);
            } else if let Some(separator) = self.separator_at(c, rest) {
                statements.push(std::mem::take(&mut current));
                length = separator.len();
            } else if c == '#' && current.chars().next_back().is_none_or(char::is_whitespace) {
                length = rest.find('\n').unwrap_or(rest.len());
            } else {
                if matches!(c, '"' | '\'' | '`') {
                    open_quote = Some(c);
                }
                current.push(c);
            }
            rest = &rest[length..];
        }
        statements.push(current);
        let trimmed = statements
            .into_iter()
            .map(|statement| statement.trim().to_owned());
        trimmed.filter(|statement| !statement.is_empty())
    }

    /// The separator that `rest` starts with, if any. `first` is the first character of `rest`.
    fn separator_at(&self, first: char, rest: &str) -> Option<&'static str> {
        let mut separators = self.separators.iter().copied();
        separators.find(|separator| separator.starts_with(first) && rest.starts_with(*separator))
    }

    /// Whether a script guards, which goes by the strongest of its statements.
    pub(super) fn guards(&self, text: &str) -> Guarding {
        self.statements(text)
            .map(|statement| self.statement_guards(&statement))
            .max()
            .unwrap_or_default()
    }

    fn statement_guards(&self, statement: &str) -> Guarding {
        if starts_as(statement, self.guards) {
            Guarding::Yes
        } else if starts_as(statement, self.harmless) || starts_as(statement, self.rewrites) {
            Guarding::No
        } else {
            Guarding::Maybe
        }
    }
}

/// Whether a statement has one of these starts. Any run of white space counts as one space.
fn starts_as(statement: &str, starts: &[&str]) -> bool {
    let words: String = statement
        .split_whitespace()
        .take(3)
        .flat_map(|word| [word, " "])
        .collect();
    starts.iter().any(|start| words.starts_with(start))
}
