//! Which of a route's requests go to another function.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Mount, Route};
use crate::api::gateway::{HeaderMatch, Match};

/// Those that Gateway API can match.
pub const METHODS: [&str; 9] = [
    "GET", "HEAD", "POST", "PUT", "DELETE", "CONNECT", "OPTIONS", "TRACE", "PATCH",
];

#[derive(Debug)]
pub struct Variant {
    /// It has the mount of the route that it belongs to. That one's policy applies, and is not repeated here.
    pub route: Route,
    pub when: When,
}

#[derive(Debug)]
pub enum When {
    /// The request meets any one of these. They keep within the route's own methods.
    Matches(Vec<Conditions>),
    /// Per cent of the requests that match no variant.
    Share(i32),
}

/// What one match asks of a request, besides its path. The default asks nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Conditions {
    pub method: Option<String>,
    /// By their names in lower case.
    pub headers: BTreeMap<String, String>,
}

impl Conditions {
    /// One for each method, or one for all if there are none.
    pub fn for_methods(methods: &[String], headers: &BTreeMap<String, String>) -> Vec<Self> {
        let methods = methods
            .iter()
            .cloned()
            .map(Some)
            .chain(methods.is_empty().then_some(None));
        methods
            .map(|method| Self {
                method,
                headers: headers.clone(),
            })
            .collect()
    }

    /// `None` for one with a regex, which is there to turn requests away.
    pub fn of(matcher: &Match) -> Option<Self> {
        let exact = |it: &HeaderMatch| {
            (it.r#type == "Exact").then(|| (it.name.to_ascii_lowercase(), it.value.clone()))
        };
        Some(Self {
            method: matcher.method.clone(),
            headers: matcher.headers.iter().map(exact).collect::<Option<_>>()?,
        })
    }

    pub fn at(&self, mount: &Mount) -> Match {
        let header = |(name, value): (&String, &String)| HeaderMatch {
            r#type: "Exact".into(),
            name: name.clone(),
            value: value.clone(),
            ..HeaderMatch::default()
        };
        Match {
            method: self.method.clone(),
            headers: self.headers.iter().map(header).collect(),
            ..mount.matcher()
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether each request that meets these meets `other`.
    pub fn implies(&self, other: &Self) -> bool {
        (other.method.is_none() || other.method == self.method)
            && other
                .headers
                .iter()
                .all(|(name, value)| self.headers.get(name) == Some(value))
    }

    /// `None` if no request meets both.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let headers = other
            .headers
            .clone()
            .into_iter()
            .chain(self.headers.clone())
            .collect();
        Some(Self {
            method: self.method.clone().or(other.method.clone()),
            headers,
        })
        .filter(|both| both.implies(other))
    }
}

impl Variant {
    pub fn share(&self) -> Option<i32> {
        if let When::Share(weight) = self.when {
            Some(weight)
        } else {
            None
        }
    }

    pub fn matches(&self) -> Option<&[Conditions]> {
        if let When::Matches(all) = &self.when {
            Some(all)
        } else {
            None
        }
    }
}
