//! Host names.

use std::fmt;
use std::net::IpAddr;

use crate::api::is_label;

const MAX_LENGTH: usize = 253;

/// A lower-case ASCII host name, `*.` and one, or empty for any host.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host(String);

impl Host {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let text = typed.trim();
        if text.is_empty() {
            return Ok(Self(String::new()));
        }
        let text = text.strip_suffix('.').unwrap_or(text);
        let refuse = |cause: &str| Err(format!("{typed:?} {cause}"));
        // Converting an international name takes time that grows with the square of its length.
        if text.len() > 4 * MAX_LENGTH {
            return Err(format!(
                "is too long; a host name has at most {MAX_LENGTH} characters"
            ));
        }
        if text.contains('/') {
            return refuse("is a URL; give only the host name, and put the rest in path and tls");
        }
        if text.contains([',', ' ']) {
            return refuse("is a list; give one host name, and put the others in aliases");
        }
        if text.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() {
            return refuse("is an IP address; give a host name, or \"\" for any host");
        }
        if text.contains(':') {
            return refuse("has a port; leave it out, as the ingress controller decides the port");
        }
        let (star, name) = text
            .strip_prefix("*.")
            .map_or(("", text), |name| ("*.", name));
        if name.contains('*') {
            return refuse(
                "has a misplaced *; write a wildcard as *.example.com, or \"\" for any host",
            );
        }
        match idna::domain_to_ascii(name) {
            Ok(name) if star.len() + name.len() <= MAX_LENGTH && name.split('.').all(is_label) => {
                Ok(Self(format!("{star}{name}")))
            }
            _ => refuse(
                "is not a host name; use letters, digits and dashes, 63 at most between dots and 253 in all",
            ),
        }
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
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_any() { "*" } else { &self.0 })
    }
}
