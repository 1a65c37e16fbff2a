//! A request, as far as proxies route by it.

use crate::model::{Conditions, Mount};
use crate::values::Host;

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub is_https: bool,
    pub host: Host,
    /// The path as it is sent.
    pub path: String,
    /// The query, without its question mark.
    pub query: String,
    pub headers: Vec<(String, String)>,
    /// For a sample: the mount whose requests it stands for.
    pub stands_for: Option<Mount>,
}

impl Request {
    pub fn get(is_https: bool, host: &str, path: &str) -> Self {
        Self {
            method: "GET".into(),
            is_https,
            host: Host::stored(host),
            path: path.into(),
            ..Self::default()
        }
    }

    /// A sample stands for all of a mount's requests that no longer mount would get, over either scheme.
    ///
    /// The operator routes only samples. It never runs a regex for one, since anyone can write a regex that is slow: an
    /// entry with a regex is taken to match its own mount.
    pub fn sample(host: &Host, mount: &Mount, conditions: &Conditions) -> Self {
        let path = match mount {
            // No mount has a space in it, so no longer mount matches this path.
            Mount::Prefix(path) => format!("{path}/ "),
            Mount::Exact(path) | Mount::Regex(path) => path.clone(),
        };
        Self {
            method: conditions.method.clone().unwrap_or_default(),
            host: host.clone(),
            path,
            headers: conditions.headers.clone().into_iter().collect(),
            stands_for: Some(mount.clone()),
            ..Self::default()
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }

    /// The URL with the request's path and query on another scheme and authority.
    pub fn url_on(&self, scheme: &str, authority: &str) -> String {
        format!("{scheme}://{authority}{}", self.with_query(&self.path))
    }

    pub fn with_query(&self, path: &str) -> String {
        let mark = if self.query.is_empty() { "" } else { "?" };
        format!("{path}{mark}{}", self.query)
    }
}
