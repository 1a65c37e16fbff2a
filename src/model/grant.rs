//! A DomainGrant, read as people type it. An entry with a mistake is left out, and the others still count.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::{Mount, PathError};
use crate::api::domain_grant::{DomainGrantSpec, MAX_ITEMS};
use crate::api::{Object, json};
use crate::values::{Host, HostError, HostFault, NameError, dns_label, dns_name};

const NAMESPACES: &str = "namespaces";

/// What a DomainGrant gives to the teams in `namespaces`.
#[derive(Default)]
pub struct Grant {
    pub name: String,
    pub namespaces: BTreeSet<String>,
    pub domains: BTreeSet<Domain>,
    pub function_namespaces: BTreeSet<String>,
    /// The keys that the teams may set. Each may end in `*`.
    pub annotations: BTreeSet<String>,
    pub mistakes: Vec<GrantMistake>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GrantMistake {
    /// The grant could not be read whole, so it has only the first entries of each list.
    Unreadable {
        why: String,
    },
    WrongType {
        cause: String,
    },
    TooManyItems {
        list: &'static str,
        limit: usize,
    },
    Entry {
        list: &'static str,
        index: usize,
        error: EntryError,
    },
}

/// One item of a grant's `domains`: a host, or a path on one with all that is below it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Domain {
    /// A name or a wildcard.
    pub host: String,
    /// Whole segments, with no trailing slash. Empty for the whole host.
    pub path: String,
}

/// Why one item of a list is left out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EntryError {
    #[error("{typed:?} is not an annotation's key; write it as example.com/name, or example.com/*")]
    NotAKey { typed: String },
    #[error("{typed:?} is a URL; leave the scheme out")]
    Url { typed: String },
    #[error("{typed:?} is a list; give each domain as an item of its own")]
    List { typed: String },
    #[error(
        "{typed:?} names no host, and no grant can give every host; write a wildcard as *.example.com"
    )]
    EveryHost { typed: String },
    #[error("{typed:?} is an IP address; give a host name, or a wildcard such as *.example.com")]
    IpAddress { typed: String },
    #[error("{typed:?} has a misplaced *; give a host name, or a wildcard such as *.example.com")]
    MisplacedStar { typed: String },
    #[error("{typed:?} has a regex for a path; give a plain one, which covers everything below it")]
    Regex { typed: String },
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(transparent)]
    Path(#[from] PathError),
}

impl Grant {
    pub fn read(object: &Object) -> Self {
        let mut mistakes = Vec::new();
        if let Some(why) = &object.unreadable {
            mistakes.push(GrantMistake::Unreadable { why: why.clone() });
        }
        let stored = object.domain_grant().unwrap_or(&Value::Null);
        let spec: DomainGrantSpec = match serde_path_to_error::deserialize(stored) {
            Ok(spec) => spec,
            Err(error) => {
                let cause = json::in_plain_words(&error);
                mistakes.push(GrantMistake::WrongType { cause });
                DomainGrantSpec::default()
            }
        };
        let function_namespaces = spec.function_namespaces.unwrap_or_default();
        let annotations = spec.annotations.unwrap_or_default();
        Self {
            name: object.key.name().into(),
            namespaces: parse_list(&spec.namespaces, NAMESPACES, parse_namespace, &mut mistakes),
            domains: parse_list(&spec.domains, "domains", Domain::parse, &mut mistakes),
            function_namespaces: parse_list(
                &function_namespaces,
                "functionNamespaces",
                parse_namespace,
                &mut mistakes,
            ),
            annotations: parse_list(
                &annotations,
                "annotations",
                parse_annotation_key,
                &mut mistakes,
            ),
            mistakes,
        }
    }

    /// Whether a mistake may have left out a namespace that the grant was meant to name.
    pub fn may_lack_a_namespace(&self) -> bool {
        self.mistakes.iter().any(GrantMistake::may_hide_a_namespace)
    }

    /// Gives the grant's entries for exactly this name or wildcard.
    pub fn domains_on<'a>(&'a self, host: &str) -> impl Iterator<Item = &'a Domain> + use<'a> {
        let first = Domain {
            host: host.into(),
            path: String::new(),
        };
        self.domains
            .range(first.clone()..)
            .take_while(move |domain| domain.host == first.host)
    }
}

impl GrantMistake {
    fn may_hide_a_namespace(&self) -> bool {
        match self {
            Self::Unreadable { .. } => true,
            Self::WrongType { .. } => false,
            Self::TooManyItems { list, .. } | Self::Entry { list, .. } => *list == NAMESPACES,
        }
    }
}

/// Parses the items of the field called `list`. Those that are wrong are left out, and added to `mistakes`.
fn parse_list<T: Ord>(
    typed: &[String],
    list: &'static str,
    parse: fn(&str) -> Result<T, EntryError>,
    mistakes: &mut Vec<GrantMistake>,
) -> BTreeSet<T> {
    if typed.len() > MAX_ITEMS {
        mistakes.push(GrantMistake::TooManyItems {
            list,
            limit: MAX_ITEMS,
        });
    }
    let mut entries = BTreeSet::new();
    for (index, item) in typed.iter().take(MAX_ITEMS).enumerate() {
        match parse(item) {
            Ok(entry) => {
                entries.insert(entry);
            }
            Err(error) => mistakes.push(GrantMistake::Entry { list, index, error }),
        }
    }
    entries
}

fn parse_namespace(typed: &str) -> Result<String, EntryError> {
    Ok(dns_label(typed)?)
}

/// Parses an annotation's key, which may have a domain before a slash and a star at its end.
fn parse_annotation_key(typed: &str) -> Result<String, EntryError> {
    let key = typed.trim();
    let (stem, star) = match key.strip_suffix('*') {
        Some(stem) => (stem, "*"),
        None => (key, ""),
    };
    let (domain, name) = match stem.split_once('/') {
        Some((domain, name)) => (Some(domain), name),
        None => (None, stem),
    };
    let lacks_name = name.is_empty() && star.is_empty();
    if lacks_name || !name.chars().all(is_key_character) {
        return Err(EntryError::NotAKey {
            typed: typed.into(),
        });
    }
    match domain.map(dns_name) {
        None => Ok(key.into()),
        Some(Ok(domain)) => Ok(format!("{domain}/{name}{star}")),
        Some(Err(_)) => Err(EntryError::NotAKey {
            typed: typed.into(),
        }),
    }
}

fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

fn parse_host(typed: &str) -> Result<Host, EntryError> {
    match Host::parse(typed) {
        Ok(host) => Ok(host),
        // The usual messages for these two faults give a remedy that is for a FunctionIngress.
        Err(HostError::Malformed {
            typed,
            fault: HostFault::IpAddress,
        }) => Err(EntryError::IpAddress { typed }),
        Err(HostError::Malformed {
            typed,
            fault: HostFault::MisplacedStar,
        }) => Err(EntryError::MisplacedStar { typed }),
        Err(other) => Err(other.into()),
    }
}

impl Domain {
    fn parse(typed: &str) -> Result<Self, EntryError> {
        let text = typed.trim();
        let typed = typed.to_owned();
        if text.contains("://") {
            return Err(EntryError::Url { typed });
        }
        if text.contains([',', ' ']) {
            return Err(EntryError::List { typed });
        }
        let (host, path) = text.split_at(text.find('/').unwrap_or(text.len()));
        if host.trim_end_matches('.').is_empty() || host == "*" {
            return Err(EntryError::EveryHost { typed });
        }
        let host = parse_host(host)?;
        // A path always stands for everything below it, which people also write with a star.
        match Mount::parse(path.strip_suffix("/*").unwrap_or(path), None)? {
            Mount::Prefix(path) => Ok(Self {
                host: host.as_str().into(),
                path,
            }),
            _ => Err(EntryError::Regex { typed }),
        }
    }

    /// The names and wildcards that a host falls under, the most specific first.
    pub fn hosts_over(host: &str) -> impl Iterator<Item = String> {
        let hosts = Host::stored(host).and_wider().into_iter();
        hosts
            .filter(|wider| !wider.is_any())
            .map(|wider| wider.as_str().into())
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
