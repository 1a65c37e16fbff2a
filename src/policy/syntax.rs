//! The kinds of value that several fields have: lists, header names and URLs.

use std::error::Error;
use std::fmt;
use std::net::IpAddr;

use serde::Serialize;

use super::error::PolicyError;
use crate::values::{Host, is_plain_word};

/// The most items in a list of headers, methods or origins.
pub const MAX_ITEMS: usize = 64;
/// The most bytes in a URL, and in an item of a list.
const MAX_LENGTH: usize = 1024;

/// An HTTP or HTTPS URL, in the plain form that every proxy reads alike.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Url {
    pub is_https: bool,
    pub host: String,
    pub port: Option<u16>,
    /// The path, with its query.
    pub path: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("is empty; give at least one, or leave the field out")]
    EmptyList,
    #[error("has {count} items, and the limit is {limit}; give fewer")]
    TooManyItems { count: usize, limit: usize },
    #[error("is longer than the limit of {MAX_LENGTH} bytes")]
    TooLong,
    #[error("is a list; give each as an item of its own")]
    ListInAnItem,
    #[error("does not work on every proxy; list the headers")]
    EveryHeader,
    #[error("is not a header's name; use letters, digits and dashes")]
    NotAHeader,
    #[error("has no scheme that every proxy takes; start it with https:// or http://")]
    NoScheme,
    #[error("has a $, which only some proxies take for a variable; write the URL out")]
    Variable,
    #[error("has a wildcard, which proxies read in different ways; name each host")]
    Wildcard,
    #[error("has a user name or an IPv6 address; give a host name")]
    OddAuthority,
    #[error("has {0:?}; remove it")]
    Character(char),
    #[error("has no valid port; give 1 to 65535")]
    Port,
    #[error("has no valid host; use letters, digits, dashes and dots")]
    Host,
}

/// An error, after the text that it is about.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} {1}")]
pub struct Quoted<E>(pub String, pub E);

/// Parses a list with `clean`, which gives an item's usual form. Of items that differ only in case, the first is kept.
pub fn list<E: Error + Send + Sync + 'static>(
    typed: &[String],
    limit: usize,
    clean: fn(&str) -> Result<String, E>,
) -> Result<Vec<String>, PolicyError> {
    if typed.is_empty() {
        return Err(PolicyError::new(SyntaxError::EmptyList));
    }
    if typed.len() > limit {
        return Err(PolicyError::new(SyntaxError::TooManyItems {
            count: typed.len(),
            limit,
        }));
    }
    let mut items: Vec<String> = Vec::new();
    for (index, item) in typed.iter().enumerate() {
        let item = clean_item(item, clean).map_err(|error| PolicyError {
            place: format!("[{index}]"),
            ..error
        })?;
        if !items
            .iter()
            .any(|earlier| earlier.eq_ignore_ascii_case(&item))
        {
            items.push(item);
        }
    }
    Ok(items)
}

fn clean_item<E: Error + Send + Sync + 'static>(
    typed: &str,
    clean: fn(&str) -> Result<String, E>,
) -> Result<String, PolicyError> {
    let text = typed.trim();
    if text.len() > MAX_LENGTH {
        return Err(PolicyError::new(Quoted(typed.into(), SyntaxError::TooLong)));
    }
    if text.contains([',', ' ']) {
        return Err(PolicyError::new(Quoted(
            typed.into(),
            SyntaxError::ListInAnItem,
        )));
    }
    clean(text).map_err(|cause| PolicyError::new(Quoted(typed.into(), cause)))
}

/// Parses the list of header names in `field`, or gives `default` if the field is not set.
pub fn headers(
    field: &str,
    typed: &Option<Vec<String>>,
    default: &[&str],
) -> Result<Vec<String>, PolicyError> {
    match typed {
        Some(typed) => list(typed, MAX_ITEMS, header).map_err(|error| error.within(field)),
        None => Ok(default.iter().map(|&name| name.into()).collect()),
    }
}

fn header(typed: &str) -> Result<String, SyntaxError> {
    if typed == "*" {
        return Err(SyntaxError::EveryHeader);
    }
    if !is_plain_word(typed) {
        return Err(SyntaxError::NotAHeader);
    }
    Ok(typed.into())
}

impl Url {
    pub fn parse(typed: &str) -> Result<Self, SyntaxError> {
        if typed.len() > MAX_LENGTH {
            return Err(SyntaxError::TooLong);
        }
        let (is_https, rest) = match typed.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (true, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (false, rest),
            _ => return Err(SyntaxError::NoScheme),
        };
        if rest.contains('$') {
            return Err(SyntaxError::Variable);
        }
        let (authority, path) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        if authority.contains('*') {
            return Err(SyntaxError::Wildcard);
        }
        if authority.contains(['@', '[']) {
            return Err(SyntaxError::OddAuthority);
        }
        for character in path.chars() {
            if !character.is_ascii_alphanumeric() && !"-._~/:,?&=%+@".contains(character) {
                return Err(SyntaxError::Character(character));
            }
        }
        let (host, port) = match authority.split_once(':') {
            Some((host, port)) => (host, Some(port)),
            None => (authority, None),
        };
        Ok(Self {
            is_https,
            host: parse_host(host)?,
            port: port.map(parse_port).transpose()?,
            path: format!("/{}", path.strip_prefix('/').unwrap_or(path)),
        })
    }
}

fn parse_host(typed: &str) -> Result<String, SyntaxError> {
    if let Ok(name) = Host::parse(typed)
        && !name.is_any()
    {
        return Ok(name.as_str().into());
    }
    match typed.parse::<IpAddr>() {
        Ok(address) => Ok(address.to_string()),
        Err(_) => Err(SyntaxError::Host),
    }
}

fn parse_port(typed: &str) -> Result<u16, SyntaxError> {
    match typed.parse() {
        Ok(port @ 1..) => Ok(port),
        _ => Err(SyntaxError::Port),
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.is_https { "https" } else { "http" };
        write!(f, "{scheme}://{}", self.host)?;
        if let Some(port) = self.port {
            write!(f, ":{port}")?;
        }
        f.write_str(&self.path)
    }
}
