//! What a route asks of a request besides its path, and how that and its mount are written as an HTTPRoute's matches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Mount;
use crate::api::gateway::{HeaderMatch, HttpRouteRule, Match};

/// The HTTP methods that Gateway API can match.
pub const METHODS: [&str; 9] = [
    "GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH",
];

/// What one match asks of a request, besides its path. The default asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Conditions {
    pub method: Option<String>,
    /// The exact value of each header, by its name in lower case.
    pub headers: BTreeMap<String, String>,
}

impl Conditions {
    /// Gives one match on `headers` for each method. With no methods, it gives one match that takes any method.
    pub fn for_methods(methods: &[String], headers: &BTreeMap<String, String>) -> Vec<Self> {
        if methods.is_empty() {
            return vec![Self {
                method: None,
                headers: headers.clone(),
            }];
        }
        let mut matches = Vec::with_capacity(methods.len());
        for method in methods {
            matches.push(Self {
                method: Some(method.clone()),
                headers: headers.clone(),
            });
        }
        matches
    }

    /// Reads an HTTPRoute's match. One with a regex for a header gives `None`, since it is there to turn requests away.
    pub fn from_match(matcher: &Match) -> Option<Self> {
        let mut headers = BTreeMap::new();
        for header in &matcher.headers {
            if header.r#type != "Exact" {
                return None;
            }
            headers.insert(header.name.to_ascii_lowercase(), header.value.clone());
        }
        Some(Self {
            method: matcher.method.clone(),
            headers,
        })
    }

    /// Writes the HTTPRoute's match for these conditions on `mount`.
    pub fn to_match(&self, mount: &Mount) -> Match {
        let mut headers = Vec::with_capacity(self.headers.len());
        for (name, value) in &self.headers {
            headers.push(HeaderMatch {
                r#type: "Exact".into(),
                name: name.clone(),
                value: value.clone(),
                ..HeaderMatch::default()
            });
        }
        Match {
            method: self.method.clone(),
            headers,
            ..mount.matcher()
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether each request that meets these conditions meets `other`.
    pub fn implies(&self, other: &Self) -> bool {
        if other.method.is_some() && other.method != self.method {
            return false;
        }
        other
            .headers
            .iter()
            .all(|(name, value)| self.headers.get(name) == Some(value))
    }

    /// Gives the conditions of the requests that meet both these and `other`, or `None` if no request does.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let mut both = other.clone();
        both.headers.extend(self.headers.clone());
        if self.method.is_some() {
            both.method = self.method.clone();
        }
        if both.implies(other) {
            Some(both)
        } else {
            None
        }
    }
}

impl Mount {
    /// Gives an HTTPRoute's rule that matches this plain mount, and does nothing yet.
    pub fn rule(&self) -> HttpRouteRule {
        let match_type = match self {
            Self::Exact(_) => "Exact",
            Self::Prefix(_) | Self::Regex(_) => "PathPrefix",
        };
        HttpRouteRule::matching(match_type, self.path())
    }

    /// Gives the match in [`Self::rule`].
    pub fn matcher(&self) -> Match {
        self.rule().matches.pop().unwrap_or_default()
    }

    /// Whether a rule is one of this mount's, whatever else it asks of a request.
    pub fn has_rule(&self, rule: &HttpRouteRule) -> bool {
        let Some(first) = rule.matches.first() else {
            return false;
        };
        first.path.value == self.path() && first.path == self.matcher().path
    }

    /// Collects what this mount's rules ask of a request besides its path.
    pub fn conditions_in(&self, rules: &[HttpRouteRule]) -> Vec<Conditions> {
        self.matches_in(rules)
            .filter(|conditions| !conditions.is_empty())
            .collect()
    }

    /// Whether one of this mount's rules asks nothing of a request besides its path.
    pub fn takes_every_request_in(&self, rules: &[HttpRouteRule]) -> bool {
        self.matches_in(rules)
            .any(|conditions| conditions.is_empty())
    }

    fn matches_in(&self, rules: &[HttpRouteRule]) -> impl Iterator<Item = Conditions> {
        rules
            .iter()
            .filter(|rule| self.has_rule(rule))
            .flat_map(|rule| &rule.matches)
            .filter_map(Conditions::from_match)
    }
}
