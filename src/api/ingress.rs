//! An Ingress's spec, in no particular version.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Backend;
use crate::values::is_plain_word;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IngressSpec {
    pub class: Option<String>,
    pub default_backend: Option<IngressBackend>,
    pub tls: Vec<TlsEntry>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TlsEntry {
    pub hosts: Vec<String>,
    pub secret: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The host, which is empty for any host.
    pub host: String,
    pub paths: Vec<IngressPath>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct IngressPath {
    pub path: Option<String>,
    pub path_type: Option<PathType>,
    pub backend: IngressBackend,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum IngressBackend {
    Service(Backend),
    Resource {
        group: Option<String>,
        kind: String,
        name: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PathType {
    Prefix,
    Exact,
    ImplementationSpecific,
}

impl PathType {
    pub fn parse(typed: &str) -> Result<Self, UnknownPathType> {
        for known in [Self::Prefix, Self::Exact, Self::ImplementationSpecific] {
            if known.to_string().eq_ignore_ascii_case(typed) {
                return Ok(known);
            }
        }
        Err(UnknownPathType(typed.into()))
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a path type; use Prefix, Exact or ImplementationSpecific")]
pub struct UnknownPathType(String);

impl fmt::Display for PathType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Rule {
    /// Whether the rule is there for more than ACME challenges.
    pub fn is_route(&self) -> bool {
        self.paths.is_empty() || !self.paths.iter().all(IngressPath::is_acme_challenge)
    }
}

impl IngressPath {
    pub fn text(&self) -> &str {
        self.path.as_deref().unwrap_or_default()
    }

    /// Whether the controller decides how the path matches.
    pub fn is_untyped(&self) -> bool {
        matches!(
            self.path_type,
            None | Some(PathType::ImplementationSpecific)
        )
    }

    /// Whether an ACME client put this path here to answer one challenge.
    pub fn is_acme_challenge(&self) -> bool {
        let token = self.text().strip_prefix("/.well-known/acme-challenge/");
        token.is_some_and(is_plain_word)
    }
}
