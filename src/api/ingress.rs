//! An Ingress's spec, in no particular version.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Backend;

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
    /// Empty for any host.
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
        [Self::Prefix, Self::Exact, Self::ImplementationSpecific]
            .into_iter()
            .find(|known| known.to_string().eq_ignore_ascii_case(typed))
            .ok_or_else(|| UnknownPathType(typed.into()))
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
    /// Whether it is there for more than ACME challenges.
    pub fn is_route(&self) -> bool {
        self.paths.is_empty() || !self.paths.iter().all(IngressPath::is_acme_challenge)
    }
}

impl IngressPath {
    pub fn text(&self) -> &str {
        self.path.as_deref().unwrap_or_default()
    }

    /// Whether the controller decides how it matches.
    pub fn is_untyped(&self) -> bool {
        self.path_type
            .is_none_or(|typed| typed == PathType::ImplementationSpecific)
    }

    /// Whether an ACME client put this here to answer one challenge.
    pub fn is_acme_challenge(&self) -> bool {
        let token = self
            .path
            .as_deref()
            .and_then(|path| path.strip_prefix("/.well-known/acme-challenge/"));
        token.is_some_and(|token| {
            !token.is_empty()
                && token
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        })
    }
}
