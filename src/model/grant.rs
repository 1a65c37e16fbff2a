//! A DomainGrant, read as people type it. An entry with a mistake is left out, and the others still count.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::{Mount, PathError};
use crate::api::Object;
use crate::api::domain_grant::{DomainGrantSpec, MAX_ITEMS};
use crate::values::{Host, HostError, HostFault, NameError, dns_label, dns_name};

const NAMESPACES: &str = "namespaces";

#[derive(Default)]
pub struct Grant {
    pub name: String,
    pub namespaces: BTreeSet<String>,
    pub domains: BTreeSet<Domain>,
    pub function_namespaces: BTreeSet<String>,
    /// Keys, each of which may end in `*`.
    pub annotations: BTreeSet<String>,
    pub mistakes: Vec<GrantMistake>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GrantMistake {
    /// It could not be read whole, so it has only the first entries of each list.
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
        let stored = object.domain_grant().unwrap_or(&Value::Null);
        let mut mistakes = Vec::from_iter(
            object
                .unreadable
                .clone()
                .map(|why| GrantMistake::Unreadable { why }),
        );
        let spec: DomainGrantSpec =
            serde_path_to_error::deserialize(stored).unwrap_or_else(|error| {
                mistakes.push(GrantMistake::WrongType {
                    cause: crate::api::json::in_plain_words(&error),
                });
                DomainGrantSpec::default()
            });
        let (functions, annotations) = (
            spec.function_namespaces.unwrap_or_default(),
            spec.annotations,
        );
        Self {
            name: object.key.name().into(),

            namespaces: list(&spec.namespaces, NAMESPACES, namespace, &mut mistakes),
            domains: list(&spec.domains, "domains", Domain::parse, &mut mistakes),
            function_namespaces: list(&functions, "functionNamespaces", namespace, &mut mistakes),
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
        self.mistakes.iter().any(|mistake| match mistake {
            GrantMistake::Unreadable { .. } => true,
            GrantMistake::WrongType { .. } => false,
            GrantMistake::TooManyItems { list, .. } | GrantMistake::Entry { list, .. } => {
                *list == NAMESPACES
            }
        })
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
            Ok(entry) => _ = entries.insert(entry),
            Err(error) => mistakes.push(GrantMistake::Entry { list, index, error }),
        }
    }
    entries
}

fn namespace(typed: &str) -> Result<String, EntryError> {
    Ok(dns_label(typed)?)
}

fn annotation(typed: &str) -> Result<String, EntryError> {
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
        _ => Err(EntryError::NotAKey {
            typed: typed.to_string(),
        }),
    }
}

impl Domain {
    fn parse(typed: &str) -> Result<Self, EntryError> {
        let (text, typed) = (typed.trim(), typed.to_owned());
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
        let host = Host::parse(host).map_err(|error| match error {
            // The remedies of these two are for a FunctionIngress.
            HostError::Malformed {
                typed,
                fault: HostFault::IpAddress,
            } => EntryError::IpAddress { typed },
            HostError::Malformed {
                typed,
                fault: HostFault::MisplacedStar,
            } => EntryError::MisplacedStar { typed },
            other => other.into(),
        })?;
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
