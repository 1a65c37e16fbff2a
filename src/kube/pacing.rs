//! When a call may be sent, which is not before the server's `Retry-After`.

use std::collections::HashMap;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use tokio::time::Instant;

const LONGEST_RETRY_AFTER_SECONDS: u64 = 60;

/// One way of using one resource. A server that throttles one may well serve the others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PacingLane {
    access: Access,
    /// The API and the resource's name, such as `api/v1/services`.
    resource: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Access {
    Read,
    Watch,
    Write,
}

impl PacingLane {
    pub fn for_request<B>(request: &Request<B>) -> Self {
        let access = match *request.method() {
            Method::GET if asks_to_watch(request) => Access::Watch,
            Method::GET => Access::Read,
            _ => Access::Write,
        };
        Self {
            access,
            resource: resource_in(request.uri().path()),
        }
    }

    pub fn is_watch(&self) -> bool {
        self.access == Access::Watch
    }
}

/// The API and the resource that a URL's path is for, without any namespace or object's name.
fn resource_in(path: &str) -> String {
    let segments: Vec<_> = path.split('/').skip(1).collect();
    // The core API is at `/api/VERSION`, and any other at `/apis/GROUP/VERSION`.
    let api_length = if segments.first() == Some(&"api") {
        2
    } else {
        3
    };
    let (api, rest) = segments.split_at(api_length.min(segments.len()));
    let resource = match rest {
        ["namespaces", _, resource, ..] | [resource, ..] => *resource,
        [] => "",
    };
    format!("{}/{resource}", api.join("/"))
}

/// The lanes that the server has asked the operator to keep out of, and until when.
#[derive(Default)]
pub struct Pacing {
    closed_until: HashMap<PacingLane, Instant>,
}

impl Pacing {
    /// How long the lane is closed for.
    pub fn wait(&self, lane: &PacingLane) -> Duration {
        match self.closed_until.get(lane) {
            Some(until) => until.saturating_duration_since(Instant::now()),
            None => Duration::ZERO,
        }
    }

    /// Closes the lane if the response asks for a wait. A wait that is under way is never shortened.
    pub fn note_answer<B>(&mut self, lane: PacingLane, response: &Response<B>) {
        let seconds = match retry_after_seconds(response) {
            Some(seconds) => seconds.min(LONGEST_RETRY_AFTER_SECONDS),
            None if response.status() == StatusCode::TOO_MANY_REQUESTS => 1,
            None => return,
        };
        let wait = Duration::from_secs(seconds).max(self.wait(&lane));
        self.closed_until.insert(lane, Instant::now() + wait);
    }
}

fn retry_after_seconds<B>(response: &Response<B>) -> Option<u64> {
    let value = response.headers().get(header::RETRY_AFTER)?;
    value.to_str().ok()?.parse().ok()
}

fn asks_to_watch<B>(request: &Request<B>) -> bool {
    let query = request.uri().query().unwrap_or_default();
    query.split('&').any(|pair| pair == "watch=true")
}
