//! One line of a proxy's routing table.

use std::fmt;
use std::sync::Arc;

use super::path::with_regex;
use super::{PathTest, Profile, Request};
use crate::api::gateway::HttpRouteRule;
use crate::api::{Key, Object, PathType, Port, annotation};
use crate::model::Mount;
use crate::values::Host;

/// One path of an Ingress on one host, or one match of an HTTPRoute's rule on all of its hosts.
#[derive(Clone)]
pub struct Entry {
    pub object: Arc<Object>,
    pub profile: &'static Profile,
    pub hosts: Vec<Host>,
    /// The path as the object has it.
    pub path: String,
    /// `None` for ImplementationSpecific, and for an HTTPRoute's regex.
    pub path_type: Option<PathType>,
    /// The entry is an Ingress's default back end.
    pub is_default: bool,
    /// The entry is ours, and is for a host in `redirectFrom`.
    pub is_redirect_from: bool,
    /// How the proxy compares the path.
    pub test: PathTest,
    pub conditions: Vec<RequestCondition>,
    /// Of the entries that match, the one with the greatest rank gets the request.
    pub rank: [i64; 3],
    pub shares: Vec<Share>,
    /// For an HTTPRoute, the index of the rule that the entry is from.
    pub rule_index: Option<usize>,
    /// What the path is meant for: as our record says, or as someone else's most likely is.
    pub mount: Option<Mount>,
    /// A hash of all that decides what becomes of a request here, whether or not the operator understands it.
    pub effect: u64,
    /// Why the proxy does not use the entry, if it does not.
    pub left_out: Option<String>,
    /// The Ingress that has the host's certificate and its redirect, if that is another.
    pub host_holder: Option<Arc<Object>>,
}

/// A back end, and how many of the entry's requests it gets.
#[derive(Clone)]
pub struct Share {
    pub service: Key,
    pub port: Option<Port>,
    pub weight: i32,
    /// The index of this one among the back ends of an HTTPRoute's rule.
    pub index: usize,
}

/// Something that a match asks of a request, besides its path.
#[derive(Clone)]
pub struct RequestCondition {
    pub part: RequestPart,
    pub value: String,
    pub is_regex: bool,
}

#[derive(Clone, PartialEq)]
pub enum RequestPart {
    Method,
    Header(String),
    Query(String),
}

impl Entry {
    /// Makes an entry that matches and ranks as the Ingress API describes, until the proxy's reader says otherwise.
    pub(super) fn new(
        object: &Arc<Object>,
        profile: &'static Profile,
        path: &str,
        path_type: Option<PathType>,
    ) -> Self {
        let test = match path_type {
            Some(PathType::Exact) => PathTest::Exact(path.into()),
            Some(_) => PathTest::Segments(path.into()),
            None => PathTest::Text(path.into()),
        };
        // An Exact path comes before any other, and then the longest.
        let type_rank = match path_type {
            Some(PathType::Exact) => 1,
            _ => 0,
        };
        Self {
            object: object.clone(),
            profile,
            hosts: Vec::new(),
            path: path.into(),
            path_type,
            is_default: false,
            is_redirect_from: false,
            test,
            conditions: Vec::new(),
            rank: [type_rank, path.len() as i64, 0],
            shares: Vec::new(),
            rule_index: None,
            mount: None,
            effect: 0,
            left_out: None,
            host_holder: None,
        }
    }

    /// The closest of the entry's hosts to the one that a request is for.
    pub fn host_for(&self, requested: &Host) -> Host {
        let covering = self.hosts.iter().filter(|host| host.covers(requested));
        covering
            .max_by_key(|host| host.specificity())
            .cloned()
            .unwrap_or_default()
    }

    pub fn rule(&self) -> Option<&HttpRouteRule> {
        self.object.http_route()?.rules.get(self.rule_index?)
    }

    /// The annotation of this name, in one of the domains that the proxy reads.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.profile
            .annotation(&self.object, name)
            .map(|(_, value)| value.trim())
    }

    /// Whether the annotation of this name is true.
    pub fn is_on(&self, name: &str) -> bool {
        let found = self.profile.annotation(&self.object, name);
        found.is_some_and(|(key, _)| annotation::is_true(&self.object.meta.annotations, key))
    }

    /// Notes why the proxy does not use the entry. The first reason stands.
    pub fn leave_out(&mut self, why: impl ToString) {
        self.left_out.get_or_insert_with(|| why.to_string());
    }

    /// Ranks the entry by one number alone.
    pub fn rank_by(&mut self, priority: i64) {
        self.rank = [priority, 0, 0];
    }

    /// Whether the entry matches this path, whatever other entries do.
    pub fn takes(&self, path: &str) -> bool {
        self.test.passes(path) == Some(true)
    }

    /// Whether the entry's own mount covers `mount`.
    pub(super) fn is_meant_for(&self, mount: &Mount) -> bool {
        match &self.mount {
            Some(own) if self.profile.matching.ignores_case => own.covers_in_any_case(mount),
            Some(own) => own.covers(mount),
            None => false,
        }
    }

    /// A path that the entry is likely to take: its own, up to where that becomes a regex.
    pub fn sample(&self) -> String {
        let mut plain = self.path.as_str();
        if self.path_type.is_none()
            && let Some((start, _)) = plain.split_once(|c| r"()[]{}*+?|$\".contains(c))
        {
            plain = start;
        }
        format!(
            "/{}",
            plain.trim_start_matches(['^', '/']).trim_end_matches('.')
        )
    }

    /// Describes the entry for people, such as `/api (Exact), with the method POST`.
    pub fn describe(&self) -> String {
        let path = match self.path_type {
            _ if self.is_default => "(default back end)".into(),
            _ if self.path.is_empty() => "/".into(),
            Some(PathType::Exact) => format!("{} (Exact)", self.path),
            _ => self.path.to_owned(),
        };
        path + &self.describe_conditions()
    }

    pub fn describe_conditions(&self) -> String {
        self.conditions
            .iter()
            .map(|condition| format!(", with {condition}"))
            .collect()
    }
}

impl RequestCondition {
    pub fn exact(part: RequestPart, value: &str) -> Self {
        Self {
            part,
            value: value.into(),
            is_regex: false,
        }
    }

    pub(super) fn is_met_by(&self, request: &Request) -> bool {
        // No regex is ever run for a sample, since anyone can write one that is slow.
        if self.is_regex && request.stands_for.is_some() {
            return false;
        }
        match &self.part {
            RequestPart::Method => self.accepts(&request.method),
            RequestPart::Header(name) => {
                let mut headers = request.headers.iter();
                headers.any(|(key, value)| key.eq_ignore_ascii_case(name) && self.accepts(value))
            }
            RequestPart::Query(name) => {
                let mut pairs = request
                    .query
                    .split('&')
                    .filter_map(|pair| pair.split_once('='));
                pairs.any(|(key, value)| key == name && self.accepts(value))
            }
        }
    }

    fn accepts(&self, value: &str) -> bool {
        if self.is_regex {
            with_regex(&self.value, |regex| regex.is_match(value)).unwrap_or_default()
        } else {
            value == self.value
        }
    }
}

impl fmt::Display for RequestCondition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = &self.value;
        let operator = if self.is_regex { "~" } else { "=" };
        match &self.part {
            RequestPart::Method => write!(f, "the method {value}"),
            RequestPart::Header(name) => write!(f, "the header {name}{operator}{value}"),
            RequestPart::Query(name) => write!(f, "the query {name}{operator}{value}"),
        }
    }
}
