//! When a call may be sent: not before the server's `Retry-After`, and for a watch, only if nothing can have been missed.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use http::{Method, Request, Response, StatusCode, header};
use tokio::time::Instant;

/// The server ends each watch after this long, so a longer silence means that the connection is dead.
pub const WATCH_SECONDS: u32 = 20;
/// How long after a watch began the next is asked for, if the server ended it on time.
const ON_TIME: Range<Duration> = Duration::from_millis(19_950)..Duration::from_secs(24);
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
            Method::GET if has_parameter(request, "watch=true") => Use::Watch,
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
    /// For each collection, when its last watch began, if one has since it was listed.
    watches: HashMap<String, Instant>,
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

    /// Whether a request would resume a watch that was cut short or went silent. The server may have been restored from
    /// a backup meanwhile. It would then take the old `resourceVersion` for one that is yet to come, and say nothing.
    pub fn resumes_after_a_gap<B>(&mut self, lane: &Lane, request: &Request<B>) -> bool {
        let collection = request.uri().path();
        match lane.0 {
            Use::Watch => self
                .watches
                .insert(collection.into(), Instant::now())
                .is_some_and(|last| !ON_TIME.contains(&last.elapsed())),
            Use::Read if has_parameter(request, "limit=") => {
                self.watches.remove(collection);
                false
            }
            Use::Read | Use::Write => false,
        }
    }
}

fn has_parameter<B>(request: &Request<B>, start: &str) -> bool {
    request
        .uri()
        .query()
        .is_some_and(|query| query.split('&').any(|pair| pair.starts_with(start)))
}
