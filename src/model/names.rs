//! Hosts, ports and object names.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
        let (star, name) = text.strip_prefix("*.").map_or(("", text), |name| ("*.", name));
        if name.contains('*') {
            return refuse("has a misplaced *; write a wildcard as *.example.com, or \"\" for any host");
        }
        match idna::domain_to_ascii(name) {
            Ok(name) if star.len() + name.len() <= 253 && name.split('.').all(is_label) => {
                Ok(Self(format!("{star}{name}")))
            }
            _ => refuse("is not a host name; use letters, digits and dashes, 63 at most between dots and 253 in all"),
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

fn is_label(text: &str) -> bool {
    text.len() <= 63 && is_word(text)
}

fn is_word(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// The name of a namespace, a Service or a port.
pub fn dns_label(typed: &str) -> Result<String, String> {
    let name = typed.trim().to_ascii_lowercase();
    if is_label(&name) {
        return Ok(name);
    }
    Err(format!("{typed:?} is not a valid name; use at most 63 letters, digits and inner dashes"))
}

/// The name of most other objects.
pub fn dns_name(typed: &str) -> Result<String, String> {
    let name = typed.trim().to_ascii_lowercase();
    if name.len() <= 253 && name.split('.').all(is_word) {
        return Ok(name);
    }
    Err(format!("{typed:?} is not a valid name; use at most 253 letters, digits, inner dashes and dots"))
}

/// A name as Traefik sees it: with each run of punctuation as one dash, so that `x.y` is `x-y`.
pub fn collapse(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// A stable name of at most 63 characters that starts like `stem` and differs whenever `stem` or `parts` do,
/// even once it is collapsed.
pub fn derived_name(stem: &str, parts: &[&str]) -> String {
    let digest = Sha256::digest(format!("{stem}\0{}", parts.join("\0")));
    let hash: String = digest.iter().take(5).map(|byte| format!("{byte:02x}")).collect();
    let mut start = collapse(stem);
    start.truncate(52);
    format!("{}-{hash}", start.trim_end_matches('-'))
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Port {
    Number(i32),
    Name(String),
}

impl FromStr for Port {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        match (typed.trim().parse::<i128>(), dns_label(typed)) {
            (Ok(number @ 1..=65535), _) => Ok(Self::Number(number as i32)),
            (Err(_), Ok(name)) if name.len() <= 15 && !name.contains("--") => Ok(Self::Name(name)),
            _ => Err(format!(
                "{typed:?} is not a port; give a number from 1 to 65535, or a port's name of at most 15 characters"
            )),
        }
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// A port of a Service in the FunctionIngress's namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Backend {
    pub service: String,
    pub port: Port,
}

impl FromStr for Backend {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let (service, port) = typed.split_once(':').ok_or("write it as NAME:PORT, such as gateway:8080")?;
        Ok(Self { service: dns_label(service)?, port: port.parse()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_names_are_valid_distinct_and_the_same_in_every_release() {
        assert_eq!(derived_name("api", &["openfaas", "route"]), "api-6789ed6262");
        assert_ne!(derived_name("x.y", &[]), derived_name("x-y", &[]));
        assert_ne!(derived_name("a", &["b", "c"]), derived_name("a", &["bc"]));
        for stem in ["a--b.c", &"a-".repeat(120), &"a".repeat(253)] {
            let name = derived_name(stem, &[]);
            assert!(is_label(&name) && !name.contains("--"), "{name}");
        }
    }
}
