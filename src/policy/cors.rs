//! `cors`: the web pages that may call from a browser.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::PolicyError;
use super::setting::{FieldInfo, Parse, Setting};
use super::syntax::{self, MAX_ITEMS, SyntaxError, Url};
use crate::values::{duration, given};

pub const ABOUT: FieldInfo = FieldInfo {
    path: "spec.policy.cors",
    guard: None,
    calls_out: false,
};

const SECONDS_IN_A_YEAR: u64 = 365 * 86_400;
const METHODS: [&str; 9] = [
    "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT", "TRACE",
];
const DEFAULT_METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];
const DEFAULT_HEADERS: [&str; 2] = ["Authorization", "Content-Type"];

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CorsSpec {
    /// Origins such as "https://app.example.com", or "*" alone for any. Required.
    pub origins: Option<Vec<String>>,
    /// Defaults to GET, HEAD, POST, PUT, PATCH and DELETE.
    pub methods: Option<Vec<String>>,
    /// The headers that a page may send. Defaults to Authorization and Content-Type.
    pub headers: Option<Vec<String>>,
    /// The headers of a response that a page may read.
    pub expose_headers: Option<Vec<String>>,
    /// Let a page send cookies and logins. Not with the origin "*".
    pub credentials: Option<bool>,
    /// How long a browser may remember the answer. Defaults to "10m".
    pub max_age: Option<String>,
}

/// A valid `cors`. Every default is filled in, since no two proxies have the same defaults.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cors {
    /// The origins as browsers send them, or `*` alone.
    pub origins: Vec<String>,
    pub methods: Vec<String>,
    pub headers: Vec<String>,
    pub expose_headers: Vec<String>,
    pub credentials: bool,
    pub max_age_seconds: u64,
}

#[derive(Debug, thiserror::Error)]
enum CorsError {
    #[error("is required; list the pages' origins, or \"*\"")]
    NoOrigins,
    #[error("\"*\" already means every origin; give it alone, or remove it")]
    StarAmongOrigins,
    #[error("browsers refuse credentials with the origin \"*\"; list the origins")]
    CredentialsForEveryone,
    #[error("{0:?} is not a time of up to a year; write it as 600s or 10m")]
    MaxAge(String),
    #[error("has a path; an origin is only a scheme, a host and a port")]
    OriginWithPath,
    #[error("is not a method; use {}", METHODS.join(", "))]
    NotAMethod,
    #[error(transparent)]
    Url(#[from] SyntaxError),
}

impl Parse for Cors {
    type Typed = CorsSpec;

    fn parse(typed: &CorsSpec) -> Result<Self, PolicyError> {
        let origins = parse_origins(&typed.origins).map_err(|error| error.within("origins"))?;
        let credentials = typed.credentials == Some(true);
        if origins == ["*"] && credentials {
            return Err(PolicyError::at(
                "credentials",
                CorsError::CredentialsForEveryone,
            ));
        }
        let max_age_seconds = parse_max_age(given(&typed.max_age).unwrap_or("10m"))?;
        Ok(Self {
            origins,
            methods: parse_methods(&typed.methods)?,
            headers: syntax::headers("headers", &typed.headers, &DEFAULT_HEADERS)?,
            expose_headers: syntax::headers("exposeHeaders", &typed.expose_headers, &[])?,
            credentials,
            max_age_seconds,
        })
    }
}

impl Setting for Cors {
    fn summary(&self) -> String {
        self.origins.join(",")
    }

    fn url_called(&self) -> Option<&Url> {
        None
    }
}

fn parse_origins(typed: &Option<Vec<String>>) -> Result<Vec<String>, PolicyError> {
    let Some(typed) = typed else {
        return Err(PolicyError::new(CorsError::NoOrigins));
    };
    let origins = syntax::list(typed, MAX_ITEMS, parse_origin)?;
    if origins.len() > 1 && origins.iter().any(|origin| origin == "*") {
        return Err(PolicyError::new(CorsError::StarAmongOrigins));
    }
    Ok(origins)
}

/// Gives an origin as a browser sends it: in lower case, with no path and no default port.
fn parse_origin(typed: &str) -> Result<String, CorsError> {
    if typed == "*" {
        return Ok(typed.into());
    }
    let mut url = Url::parse(typed)?;
    if !url.path.trim_matches('/').is_empty() {
        return Err(CorsError::OriginWithPath);
    }
    url.path.clear();
    let default_port = if url.is_https { 443 } else { 80 };
    if url.port == Some(default_port) {
        url.port = None;
    }
    Ok(url.to_string())
}

/// Gives the time in whole seconds.
fn parse_max_age(typed: &str) -> Result<u64, PolicyError> {
    match duration::parse(typed) {
        Ok(time) if time.as_secs() <= SECONDS_IN_A_YEAR => Ok(time.as_secs()),
        _ => Err(PolicyError::at("maxAge", CorsError::MaxAge(typed.into()))),
    }
}

fn parse_methods(typed: &Option<Vec<String>>) -> Result<Vec<String>, PolicyError> {
    let Some(typed) = typed else {
        return Ok(DEFAULT_METHODS.map(String::from).into());
    };
    syntax::list(typed, MAX_ITEMS, parse_method).map_err(|error| error.within("methods"))
}

fn parse_method(typed: &str) -> Result<String, CorsError> {
    for known in METHODS {
        if known.eq_ignore_ascii_case(typed) {
            return Ok(known.into());
        }
    }
    Err(CorsError::NotAMethod)
}
