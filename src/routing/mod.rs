//! What a proxy does with a request, worked out from the objects that it reads.
//!
//! `routes`, `explain` and the simulator all go by this. It has to predict the recordings of real proxies in
//! `tests/conformance`. It shares nothing with `proxy/` but a few names, so that the simulator can find that module's mistakes.

mod controllers;
mod entrance;
mod entry;
mod gateways;
mod journey;
mod middlewares;
mod nginx;
mod path;
mod router;
mod surroundings;
mod table;
mod traefik;

pub use entrance::Entrance;
pub use entry::Entry;
#[cfg(test)]
pub use journey::Step;
pub use journey::{End, Journey};
pub use path::encode;
pub use surroundings::Surroundings;
pub use table::{Contest, Loss, Table};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    pub is_https: bool,
    pub host: String,
    /// As it is sent.
    pub path: String,
    /// Without its question mark.
    pub query: String,
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn get(is_https: bool, host: &str, path: &str) -> Self {
        Self {
            method: "GET".into(),
            is_https,
            host: host.into(),
            path: path.into(),
            ..Self::default()
        }
    }

    pub fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }

    /// The same path and query somewhere else.
    fn url_on(&self, scheme: &str, authority: &str) -> String {
        let mark = if self.query.is_empty() { "" } else { "?" };
        format!("{scheme}://{authority}{}{mark}{}", self.path, self.query)
    }
}

/// Whether a host, a wildcard for any number of labels, or the empty name covers `host`.
pub fn covers(pattern: &str, host: &str) -> bool {
    pattern.is_empty()
        || pattern == host
        || pattern
            .strip_prefix('*')
            .is_some_and(|end| host.ends_with(end))
}
