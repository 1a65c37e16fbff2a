//! Host names, and the one answer to whether a host matches another.

use std::fmt;
use std::net::IpAddr;

use arcstr::ArcStr;

use super::names::is_label;

const MAX_LENGTH: usize = 253;

/// A lower-case ASCII host name, `*.` and one, or empty for any host.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host(ArcStr);

/// Why a text is not a host.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum HostError {
    #[error("is too long; a host name has at most {MAX_LENGTH} characters")]
    TooLong,
    #[error("{typed:?} {fault}")]
    Malformed { typed: String, fault: HostFault },
}

/// What is wrong with a malformed host. Each message follows the text that was typed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum HostFault {
    #[error("is a URL; give only the host name, and put the rest in path and tls")]
    Url,
    #[error("is a list; give one host name, and put the others in aliases")]
    List,
    #[error("is an IP address; give a host name, or \"\" for any host")]
    IpAddress,
    #[error("has a port; leave it out, as the ingress controller decides the port")]
    Port,
    #[error("has a misplaced *; write a wildcard as *.example.com, or \"\" for any host")]
    MisplacedStar,
    #[error(
        "is not a host name; use letters, digits and dashes, 63 at most between dots and 253 in all"
    )]
    NotAName,
}

/// How closely a host names the requests that it covers. A named host beats any wildcard, and then the longer wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct HostSpecificity {
    is_named: bool,
    length: usize,
}

impl Host {
    /// Parses a host as people type it: in any case, with or without a final dot, and perhaps not in ASCII.
    pub fn parse(typed: &str) -> Result<Self, HostError> {
        let text = typed.trim();
        if text.is_empty() {
            return Ok(Self::default());
        }
        let text = text.strip_suffix('.').unwrap_or(text);
        // Converting an international name takes time that grows with the square of its length.
        if text.len() > 4 * MAX_LENGTH {
            return Err(HostError::TooLong);
        }
        Self::parse_name(text).map_err(|fault| HostError::Malformed {
            typed: typed.into(),
            fault,
        })
    }

    fn parse_name(text: &str) -> Result<Self, HostFault> {
        if text.contains('/') {
            return Err(HostFault::Url);
        }
        if text.contains([',', ' ']) {
            return Err(HostFault::List);
        }
        if text.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
            return Err(HostFault::IpAddress);
        }
        if text.contains(':') {
            return Err(HostFault::Port);
        }
        let (star, name) = match text.strip_prefix("*.") {
            Some(name) => ("*.", name),
            None => ("", text),
        };
        if name.contains('*') {
            return Err(HostFault::MisplacedStar);
        }
        match idna::domain_to_ascii(name) {
            Ok(name) if star.len() + name.len() <= MAX_LENGTH && name.split('.').all(is_label) => {
                Ok(Self::stored(&format!("{star}{name}")))
            }
            _ => Err(HostFault::NotAName),
        }
    }

    /// A host as an object in the cluster has it, which the API server has checked.
    pub fn stored(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_any(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_wildcard(&self) -> bool {
        self.0.starts_with('*')
    }

    /// Whether this is one host, and so neither a wildcard nor any host.
    pub fn is_named(&self) -> bool {
        !self.is_any() && !self.is_wildcard()
    }

    /// Whether every request for `other` is one for this host. A wildcard stands for any number of labels.
    pub fn covers(&self, other: &Self) -> bool {
        match self.0.strip_prefix('*') {
            Some(end) => other.0.ends_with(end),
            None => self.is_any() || self == other,
        }
    }

    /// The hosts that cover this one, from itself through each wildcard to any host.
    pub fn and_wider(&self) -> Vec<Self> {
        let mut hosts = vec![self.clone()];
        let name = self.0.trim_start_matches("*.");
        for (dot, _) in name.match_indices('.') {
            hosts.push(Self::stored(&["*", &name[dot..]].concat()));
        }
        if !self.is_any() {
            hosts.push(Self::default());
        }
        hosts
    }

    /// Whether this is a wildcard that needs to stand for more than one label to cover `other`.
    pub fn is_far_above(&self, other: &Self) -> bool {
        self.is_wildcard() && other.0.matches('.').count() > self.0.matches('.').count()
    }

    /// Of two hosts that cover a request, the one with the greater specificity is the closer.
    pub fn specificity(&self) -> HostSpecificity {
        HostSpecificity {
            is_named: self.is_named(),
            length: self.0.len(),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_any() { "*" } else { &self.0 })
    }
}
