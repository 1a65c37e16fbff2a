//! When a call may be sent, which is not before the server's `Retry-After`.

use std::collections::HashMap;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use tokio::time::Instant;

const LONGEST_RETRY_AFTER: u64 = 60;

/// One way of using one resource. A server that throttles one may well serve the others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Lane(Use, String);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Read,
    Watch,
    Write,
}

impl Lane {
    pub fn of<B>(request: &Request<B>) -> Self {
        let parts: Vec<_> = request.uri().path().split('/').skip(1).collect();
        let (api, rest) =
            parts.split_at(
                parts
                    .len()
                    .min(if parts.first() == Some(&"api") { 2 } else { 3 }),
            );
        let resource = if let ["namespaces", _, resource, ..] | [resource, ..] = rest {
            *resource
        } else {
            ""
        };
        let used = match *request.method() {
            Method::GET if asks_to_watch(request) => Use::Watch,
            Method::GET => Use::Read,
            _ => Use::Write,
        };
        Self(used, format!("{}/{resource}", api.join("/")))
    }

    pub fn is_watch(&self) -> bool {
        self.0 == Use::Watch
    }
}

#[derive(Default)]
pub struct Pacing {
    closed_until: HashMap<Lane, Instant>,
}

impl Pacing {
    /// How long the lane is closed for.
    pub fn wait(&self, lane: &Lane) -> Duration {
        self.closed_until.get(lane).map_or(Duration::ZERO, |until| {
            until.saturating_duration_since(Instant::now())
        })
    }

    pub fn note_answer<B>(&mut self, lane: Lane, response: &Response<B>) {
        let asked = response
            .headers()
            .get(header::RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
        if let Some(seconds) =
            asked.or((response.status() == StatusCode::TOO_MANY_REQUESTS).then_some(1))
        {
            let wait = Duration::from_secs(seconds.min(LONGEST_RETRY_AFTER)).max(self.wait(&lane));
            self.closed_until.insert(lane, Instant::now() + wait);
        }
    }
}

fn asks_to_watch<B>(request: &Request<B>) -> bool {
    let query = request.uri().query().unwrap_or_default();
    query.split('&').any(|pair| pair == "watch=true")
}
