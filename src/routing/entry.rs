//! One line of a proxy's routing table.

use super::Request;
use super::path::{Test, with_regex};
use crate::api::gateway::{Match, Rule};
use crate::api::json::{items, text};
use crate::api::{IngressBackend, Key, Object, PathType, Port, annotation, traefik};
use crate::model::Profile;

/// Why an entry that has become a share of another is left out. It is not listed.
pub(super) const MERGED: &str = "merged";

/// Of the entries that match, the one with the greatest gets the request.
pub type Rank = ([i64; 3], String);

/// One path of an Ingress, or one match of an HTTPRoute's rule, on one host.
#[derive(Clone)]
pub struct Entry<'a> {
    pub object: &'a Object,
    /// Empty for any host.
    pub host: &'a str,
    pub path: &'a str,
    /// `None` for ImplementationSpecific, and for an HTTPRoute's regex.
    pub path_type: Option<PathType>,
    /// It is an Ingress's default back end.
    pub is_default: bool,
    /// With their weights.
    pub services: Vec<(Key, i32)>,
    pub rule: Option<&'a Rule>,
    /// Why the proxy does not use it.
    pub left_out: Option<String>,
    /// In the order in which they run.
    pub middlewares: Vec<&'a Object>,
    /// For a minion: the Ingress that has the host's certificate and its redirect.
    pub(super) master: Option<&'a Object>,
    /// Its Ingress has a certificate for the host, or another has and the proxy counts that.
    pub(super) has_certificate: bool,
    /// What a canary asks for.
    pub(super) header: Option<(&'a str, &'a str)>,
    /// For one share of a rule: the Middlewares that are on its back end, which run last.
    pub(super) backend_middlewares: Vec<String>,
    /// An Ingress's.
    pub(super) port: Option<&'a Port>,
    pub(super) rule_index: usize,
    pub(super) matcher: Option<&'a Match>,
    pub(super) profile: &'static Profile,
    pub(super) test: Test,
    pub(super) rank: Rank,
}

/// Something that a match asks of a request, besides its path.
pub struct Condition<'a> {
    pub part: Part<'a>,
    value: &'a str,
    is_regex: bool,
}

#[derive(PartialEq)]
pub enum Part<'a> {
    Method,
    Header(&'a str),
    Query(&'a str),
}

impl<'a> Entry<'a> {
    /// They match and rank as the API describes, until a router says otherwise.
    pub(super) fn all(
        object: &'a Object,
        profile: &'static Profile,
        has_host: impl Fn(&str) -> bool,
    ) -> Vec<Self> {
        let new = |host, path: &'a str, path_type, services| Self {
            object,
            host,
            path,
            path_type,
            is_default: false,
            services,
            rule: None,
            left_out: None,
            middlewares: Vec::new(),
            master: None,
            has_certificate: false,
            header: None,
            backend_middlewares: Vec::new(),
            port: None,
            rule_index: 0,
            matcher: None,
            profile,
            test: match path_type {
                Some(PathType::Exact) => Test::Exact(path.into()),
                Some(_) => Test::Segments(path.into()),
                None => Test::Text(path.into()),
            },
            rank: (
                [
                    i64::from(path_type == Some(PathType::Exact)),
                    path.len() as i64,
                    0,
                ],
                String::new(),
            ),
        };
        let mut entries = Vec::new();
        if let Some(spec) = object.ingress() {
            let services = |backend: &IngressBackend| match backend {
                IngressBackend::Service(backend) => vec![(object.key.sibling(&backend.service), 1)],
                IngressBackend::Resource { .. } => Vec::new(),
            };
            let default = |host| {
                let entry = new(host, "", None, services(spec.default_backend.as_ref()?));
                Some(Self {
                    is_default: true,
                    ..entry
                })
            };
            for rule in spec.rules.iter().filter(|rule| has_host(&rule.host)) {
                for path in &rule.paths {
                    let path_type = path.path_type.filter(|_| !path.is_untyped());
                    let port = if let IngressBackend::Service(backend) = &path.backend {
                        Some(&backend.port)
                    } else {
                        None
                    };
                    entries.push(Self {
                        port,
                        ..new(&rule.host, path.text(), path_type, services(&path.backend))
                    });
                }
                entries.extend(default(&rule.host));
            }
            entries.extend(default("").filter(|_| spec.rules.is_empty() && has_host("")));
        }
        let Some(spec) = object.http_route() else {
            return entries;
        };
        let hosts = spec
            .hostnames
            .iter()
            .map(String::as_str)
            .chain(spec.hostnames.is_empty().then_some(""));
        for host in hosts.filter(|host| has_host(host)) {
            for (rule_index, rule) in spec.rules.iter().enumerate() {
                let services = Vec::from_iter(rule.backend_refs.iter().map(|backend| {
                    let namespace = backend
                        .namespace
                        .as_deref()
                        .unwrap_or(object.key.namespace());
                    (
                        Key::new(namespace, &backend.name),
                        backend.weight.unwrap_or(1),
                    )
                }));
                for matcher in rule
                    .matches
                    .iter()
                    .map(Some)
                    .chain(rule.matches.is_empty().then_some(None))
                {
                    let (path, path_type) =
                        match matcher.map(|it| (&*it.path.value, &*it.path.r#type)) {
                            None | Some(("", _)) => ("/", Some(PathType::Prefix)),
                            Some((path, "Exact")) => (path, Some(PathType::Exact)),
                            Some((path, "RegularExpression")) => (path, None),
                            Some((path, _)) => (path, Some(PathType::Prefix)),
                        };
                    entries.push(Self {
                        rule: Some(rule),
                        rule_index,
                        matcher,
                        ..new(host, path, path_type, services.clone())
                    });
                }
            }
        }
        entries
    }

    /// The annotation of this name, in one of the domains that the proxy reads.
    pub(super) fn annotation(&self, name: &str) -> Option<&'a str> {
        self.annotation_key(name)
            .and_then(|key| self.object.meta.annotations.get(key))
            .map(|value| value.trim())
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.annotation_key(name)
            .is_some_and(|key| annotation::is_true(&self.object.meta.annotations, key))
    }

    fn annotation_key(&self, name: &str) -> Option<&'a String> {
        let is_read = |domain| {
            self.profile
                .keys
                .iter()
                .any(|keys| keys.1.contains(&domain))
        };
        let is_it =
            |(domain, found): (_, &str)| found.eq_ignore_ascii_case(name) && is_read(domain);
        self.object
            .meta
            .annotations
            .keys()
            .find(|key| key.split_once('/').is_some_and(is_it))
    }

    pub(super) fn leave_out(&mut self, why: impl Into<String>) {
        self.left_out.get_or_insert_with(|| why.into());
    }

    pub(super) fn rank_by(&mut self, priority: i64) {
        self.rank = ([priority, 0, 0], String::new());
    }

    pub fn conditions(&self) -> Vec<Condition<'a>> {
        let new = |part, value, kind: &str| Condition {
            part,
            value,
            is_regex: kind == "RegularExpression",
        };
        let Some(matcher) = self.matcher else {
            return Vec::from_iter(
                self.header
                    .map(|(name, value)| new(Part::Header(name), value, "")),
            );
        };
        let method = matcher
            .method
            .as_deref()
            .map(|method| new(Part::Method, method, ""));
        let headers = matcher
            .headers
            .iter()
            .map(|it| new(Part::Header(&it.name), &it.value, &it.r#type));
        let queries = matcher.other.get("queryParams").into_iter().flat_map(items);
        let queries = queries.map(|it| {
            new(
                Part::Query(text(&it["name"])),
                text(&it["value"]),
                text(&it["type"]),
            )
        });
        method.into_iter().chain(headers).chain(queries).collect()
    }

    /// The same entry for each of its back ends that gets any requests, the largest share first, with its percentage.
    pub fn shares(&self) -> Vec<(i64, Self)> {
        let total: i64 = self
            .services
            .iter()
            .map(|(_, weight)| i64::from(*weight).max(0))
            .sum();
        let filters = |at: usize| {
            self.rule
                .and_then(|rule| rule.backend_refs.get(at))
                .into_iter()
                .flat_map(|it| &it.filters)
        };
        let mut all = Vec::from_iter(
            self.services
                .iter()
                .enumerate()
                .filter(|(_, (_, weight))| *weight > 0)
                .map(|(at, share)| {
                    let references = filters(at).filter_map(|filter| filter.extension_ref.as_ref());
                    let backend_middlewares = references
                        .map(|it| traefik::reference_to(&self.object.key.sibling(&it.name)))
                        .collect();
                    (
                        100 * i64::from(share.1) / total,
                        Self {
                            services: vec![share.clone()],
                            backend_middlewares,
                            ..self.clone()
                        },
                    )
                }),
        );
        all.sort_by_key(|(percent, _)| -percent);
        if all.is_empty() {
            vec![(
                100,
                Self {
                    services: Vec::new(),
                    ..self.clone()
                },
            )]
        } else {
            all
        }
    }

    /// Whether it matches this path, whatever others do.
    pub fn takes(&self, path: &str) -> bool {
        self.test.passes(path) == Some(true)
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
        self.conditions()
            .iter()
            .map(|condition| format!(", with {condition}"))
            .collect()
    }
}

impl Condition<'_> {
    pub(super) fn is_met_by(&self, request: &Request) -> bool {
        let fits = |found: &str| match self.is_regex {
            true => with_regex(self.value, |regex| regex.is_match(found)).unwrap_or_default(),
            false => found == self.value,
        };
        match self.part {
            Part::Method => fits(&request.method),
            Part::Header(name) => request
                .headers
                .iter()
                .any(|(key, value)| key.eq_ignore_ascii_case(name) && fits(value)),
            Part::Query(name) => request
                .query
                .split('&')
                .filter_map(|pair| pair.split_once('='))
                .any(|(key, value)| key == name && fits(value)),
        }
    }
}

impl std::fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (value, is) = (self.value, if self.is_regex { "~" } else { "=" });
        match self.part {
            Part::Method => write!(f, "the method {value}"),
            Part::Header(name) => write!(f, "the header {name}{is}{value}"),
            Part::Query(name) => write!(f, "the query {name}{is}{value}"),
        }
    }
}
