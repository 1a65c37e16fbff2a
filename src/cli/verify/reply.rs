//! The answer to one request, and what it shows about who gave it.

use std::net::IpAddr;

use http::HeaderMap;

use crate::model::Route;

/// How the gateway starts its answer for a function that is not deployed.
const NOT_DEPLOYED: &str = "error finding function";

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    /// The start of an error's body.
    pub body: String,
    /// The two ends of the connection, as this machine sees them.
    pub from: IpAddr,
    pub to: IpAddr,
}

impl Reply {
    /// Gives a header's value, which is empty if the header is missing or is not text.
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    /// Whether the reply has the header that the OpenFaaS gateway adds when it calls a function, and not to its own
    /// pages.
    pub fn is_from_function(&self) -> bool {
        self.headers.contains_key("x-start-time")
    }

    pub fn says_not_deployed(&self) -> bool {
        self.body.starts_with(NOT_DEPLOYED)
    }

    /// Whether the proxy passed the request on, as far as the reply shows.
    pub fn got_through(&self, route: &Route) -> bool {
        let is_from_gateway = self.says_not_deployed() || (route.is_async() && self.status == 405);
        self.is_from_function() || is_from_gateway || (200..300).contains(&self.status)
    }
}
