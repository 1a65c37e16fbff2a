//! One line of a proxy's routing table.

use std::fmt;
use std::sync::Arc;

use super::path::with_regex;
use super::{ParsedObject, PathTest, Profile, Reader, Request, http_route, ingress};
use crate::api::gateway::Rule;
use crate::api::{Key, Object, PathType, Port, annotation};
use crate::model::Mount;
use crate::values::Host;

/// One path of an Ingress on one host, or one match of an HTTPRoute's rule on all of its hosts.
#[derive(Clone)]
pub struct Entry {
    pub object: Arc<Object>,
    pub profile: &'static Profile,
    pub hosts: Vec<Host>,
    /// As the object has it.
    pub path: String,
    /// `None` for ImplementationSpecific, and for an HTTPRoute's regex.
    pub path_type: Option<PathType>,
    /// It is an Ingress's default back end.
    pub is_default: bool,
    /// How the proxy compares the path.
    pub test: PathTest,
    pub conditions: Vec<Condition>,
    /// Of the entries that match, the one with the greatest gets the request.
    pub rank: [i64; 3],
    pub shares: Vec<Share>,
    /// The place of an HTTPRoute's rule.
    pub rule_index: Option<usize>,
    /// What the path is meant for: as our record says, or as someone else's most likely is.
    pub mount: Option<Mount>,
    /// A hash of all that decides what becomes of a request here, whether or not the operator understands it.
    pub effect: u64,
    /// Why the proxy does not use it.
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
    /// Its place among the back ends of an HTTPRoute's rule.
    pub index: usize,
}

/// Something that a match asks of a request, besides its path.
#[derive(Clone)]
pub struct Condition {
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
    /// All of an Ingress's or an HTTPRoute's entries, as this proxy reads them.
    pub fn all_of(
        object: &Arc<Object>,
        parsed: &ParsedObject,
        profile: &'static Profile,
        reader: &Reader,
    ) -> Vec<Self> {
        let mut entries = ingress::entries(object, parsed, profile);
        entries.extend(http_route::entries(object, parsed, profile));
        for entry in &mut entries {
            (reader.read)(entry);
            if entry.is_default {
                entry.rank_by(i64::MIN);
            }
        }
        entries
    }

    /// It matches and ranks as the Ingress API describes, until the proxy's reader says otherwise.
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
        Self {
            object: object.clone(),
            profile,
            hosts: Vec::new(),
            path: path.into(),
            path_type,
            is_default: false,
            test,
            conditions: Vec::new(),
            rank: [
                i64::from(path_type == Some(PathType::Exact)),
                path.len() as i64,
                0,
            ],
            shares: Vec::new(),
            rule_index: None,
            mount: None,
            effect: 0,
            left_out: None,
            host_holder: None,
        }
    }

    /// The closest of its hosts to the one that a request is for.
    pub fn host_for(&self, requested: &Host) -> Host {
        let covering = self.hosts.iter().filter(|host| host.covers(requested));
        covering
            .max_by_key(|host| host.specificity())
            .cloned()
            .unwrap_or_default()
    }

    pub fn rule(&self) -> Option<&Rule> {
        self.object.http_route()?.rules.get(self.rule_index?)
    }

    /// The annotation of this name, in one of the domains that the proxy reads.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.profile
            .annotation(&self.object, name)
            .map(|(_, value)| value.trim())
    }

    pub fn is_on(&self, name: &str) -> bool {
        let found = self.profile.annotation(&self.object, name);
        found.is_some_and(|(key, _)| annotation::is_true(&self.object.meta.annotations, key))
    }

    pub fn leave_out(&mut self, why: impl ToString) {
        self.left_out.get_or_insert_with(|| why.to_string());
    }

    pub fn rank_by(&mut self, priority: i64) {
        self.rank = [priority, 0, 0];
    }

    /// Whether it matches this path, whatever others do.
    pub fn takes(&self, path: &str) -> bool {
        self.test.passes(path) == Some(true)
    }

    /// Whether its mount has the requests of this one.
    pub(super) fn is_meant_for(&self, mount: &Mount) -> bool {
        match &self.mount {
            Some(own) if self.profile.matching.ignores_case => own.covers_in_any_case(mount),
            Some(own) => own.covers(mount),
            None => false,
        }
    }

    /// A path that it is likely to take: its own, up to where that becomes a regex.
    pub fn sample(&self) -> String {
        let end = self
            .path
            .find(|c| r"()[]{}*+?|$\".contains(c))
            .filter(|_| self.path_type.is_none());
        format!(
            "/{}",
            self.path[..end.unwrap_or(self.path.len())]
                .trim_start_matches(['^', '/'])
                .trim_end_matches('.')
        )
    }

    /// Such as `/api (Exact), with the method POST`.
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

impl Condition {
    pub fn exact(part: RequestPart, value: &str) -> Self {
        Self {
            part,
            value: value.into(),
            is_regex: false,
        }
    }

    pub(super) fn is_met_by(&self, request: &Request) -> bool {
        let fits = |found: &str| match self.is_regex {
            true if request.stands_for.is_some() => false,
            true => with_regex(&self.value, |regex| regex.is_match(found)).unwrap_or_default(),
            false => found == self.value,
        };
        match &self.part {
            RequestPart::Method => fits(&request.method),
            RequestPart::Header(name) => request
                .headers
                .iter()
                .any(|(key, value)| key.eq_ignore_ascii_case(name) && fits(value)),
            RequestPart::Query(name) => {
                let mut pairs = request
                    .query
                    .split('&')
                    .filter_map(|pair| pair.split_once('='));
                pairs.any(|(key, value)| key == name && fits(value))
            }
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, is) = (&self.value, if self.is_regex { "~" } else { "=" });
        match &self.part {
            RequestPart::Method => write!(f, "the method {value}"),
            RequestPart::Header(name) => write!(f, "the header {name}{is}{value}"),
            RequestPart::Query(name) => write!(f, "the query {name}{is}{value}"),
        }
    }
}
