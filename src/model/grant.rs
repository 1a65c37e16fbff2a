//! A DomainGrant, read as people type it. An entry with a mistake is left out, and the others still count.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::{Host, Mount};
use crate::api::domain_grant::{MAX_ITEMS, Spec};
use crate::api::{Object, dns_label, dns_name};

#[derive(Default)]
pub struct Grant {
    pub name: String,
    pub namespaces: BTreeSet<String>,
    pub domains: BTreeSet<Domain>,
    pub function_namespaces: BTreeSet<String>,
    /// Keys, each of which may end in `*`.
    pub annotations: BTreeSet<String>,
    /// Each names its field, the cause and the remedy.
    pub mistakes: Vec<String>,
    /// It could not be read whole, so it has only the first entries of each list.
    pub is_outline: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Domain {
    /// A name or a wildcard.
    pub host: String,
    /// Whole segments, with no trailing slash. Empty for the whole host.
    pub path: String,
}

impl Grant {
    pub fn read(object: &Object) -> Self {
        let stored = object.domain_grant().unwrap_or(&Value::Null);
        let mut mistakes = Vec::from_iter(object.unreadable.clone());
        let spec: Spec = serde_path_to_error::deserialize(stored).unwrap_or_else(|error| {
            mistakes.push(format!(
                "spec: {}",
                crate::api::json::in_plain_words(&error)
            ));
            Spec::default()
        });
        let (functions, annotations) = (
            spec.function_namespaces.unwrap_or_default(),
            spec.annotations,
        );
        Self {
            name: object.key.name().into(),
            is_outline: object.unreadable.is_some(),
            namespaces: list(&spec.namespaces, "namespaces", dns_label, &mut mistakes),
            domains: list(&spec.domains, "domains", Domain::parse, &mut mistakes),
            function_namespaces: list(&functions, "functionNamespaces", dns_label, &mut mistakes),
            annotations: list(
                &annotations.unwrap_or_default(),
                "annotations",
                annotation,
                &mut mistakes,
            ),
            mistakes,
        }
    }

    /// Whether a mistake may have left out a namespace that it was meant to name.
    pub fn may_lack_a_namespace(&self) -> bool {
        self.is_outline
            || self
                .mistakes
                .iter()
                .any(|mistake| mistake.starts_with("spec.namespaces"))
    }

    /// Its entries for exactly this name or wildcard.
    pub fn on<'a>(&'a self, host: &str) -> impl Iterator<Item = &'a Domain> + use<'a> {
        let first = Domain {
            host: host.into(),
            path: String::new(),
        };
        self.domains
            .range(first.clone()..)
            .take_while(move |domain| domain.host == first.host)
    }
}

fn list<T: Ord>(
    typed: &[String],
    field: &str,
    parse: fn(&str) -> Result<T, String>,
    mistakes: &mut Vec<String>,
) -> BTreeSet<T> {
    if typed.len() > MAX_ITEMS {
        mistakes.push(format!(
            "spec.{field}: has more than {MAX_ITEMS} items; move some to another DomainGrant"
        ));
    }
    let read = |(index, item): (usize, &String)| {
        parse(item)
            .map_err(|cause| mistakes.push(format!("spec.{field}[{index}]: {cause}")))
            .ok()
    };
    typed
        .iter()
        .take(MAX_ITEMS)
        .enumerate()
        .filter_map(read)
        .collect()
}

fn annotation(typed: &str) -> Result<String, String> {
    let key = typed.trim();
    let stem = key.strip_suffix('*').unwrap_or(key);
    let (domain, name) = stem
        .split_once('/')
        .map_or((None, stem), |(domain, name)| (Some(domain), name));
    let is_name = (stem != key || !name.is_empty())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    match (domain.map(dns_name).transpose(), is_name) {
        (Ok(Some(domain)), true) => Ok(format!("{domain}/{name}{}", &key[stem.len()..])),
        (Ok(None), true) => Ok(key.into()),
        _ => Err(format!(
            "{typed:?} is not an annotation's key; write it as example.com/name, or example.com/*"
        )),
    }
}

impl Domain {
    fn parse(typed: &str) -> Result<Self, String> {
        let refuse = |cause: &str| Err(format!("{typed:?} {cause}"));
        let text = typed.trim();
        if text.contains("://") {
            return refuse("is a URL; leave the scheme out");
        }
        if text.contains([',', ' ']) {
            return refuse("is a list; give each domain as an item of its own");
        }
        let (host, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        if host.trim_end_matches('.').is_empty() || host == "*" {
            return refuse(
                "names no host, and no grant can give every host; write a wildcard as *.example.com",
            );
        }
        let host = Host::parse(host).map_err(|cause| match cause.split_once("; ") {
            // Those remedies are for a FunctionIngress.
            Some((cause, _)) if cause.contains("IP address") || cause.contains("misplaced") => {
                format!("{cause}; give a host name, or a wildcard such as *.example.com")
            }
            _ => cause,
        })?;
        // A path always stands for everything below it, which people also write with a star.
        match Mount::parse(path.strip_suffix("/*").unwrap_or(path), None) {
            Ok(Mount::Prefix(path)) => Ok(Self {
                host: host.as_str().into(),
                path,
            }),
            Ok(_) => {
                refuse("has a regex for a path; give a plain one, which covers everything below it")
            }
            Err(cause) => Err(cause),
        }
    }

    /// The names and wildcards that a host falls under, the most specific first.
    pub fn hosts_over(host: &str) -> impl Iterator<Item = String> {
        let wildcards = host.trim_start_matches("*.").match_indices('.');
        let skipped = if host.starts_with("*.") { 2 } else { 0 };
        std::iter::once(host.into())
            .chain(wildcards.map(move |(at, _)| format!("*{}", &host[skipped + at..])))
    }

    pub fn mount(&self) -> Mount {
        Mount::Prefix(self.path.clone())
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.host, self.path)
    }
}
