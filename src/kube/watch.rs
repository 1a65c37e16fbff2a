//! Follows a collection's changes, for as long as none can have been missed.
//!
//! kube's watcher resumes any watch that ends. But a server whose etcd was restored meanwhile takes
//! the old `resourceVersion` for one that is yet to come, and says nothing. So only a watch that the
//! server ended on time is resumed here. After any other, the caller lists again.

use std::convert::Infallible;
use std::pin::pin;
use std::time::Duration;

use futures::{AsyncBufReadExt, StreamExt};
use kube::Client;
use kube::api::WatchParams;
use kube::core::Request;
use serde::Deserialize;
use tokio::time::{Instant, timeout};

use super::errors::Late;
use super::object_api::Change;
use crate::api::{Object, split};

/// The server ends each watch after this long. A watch is otherwise silent while nothing changes,
/// so this is also how soon a dead connection is noticed.
const WATCH_SECONDS: u32 = 20;
/// A watch that ends sooner than this was cut short.
const SHORTEST: Duration = Duration::from_millis(19_950);
/// A watch that has not ended by now is dead, or had to wait for a server that was away.
const LONGEST: Duration = Duration::from_secs(24);

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EventType {
    Added,
    Modified,
    Deleted,
    /// A bookmark's object has only a `resourceVersion`.
    Bookmark,
    /// An error's object is a Status.
    Error,
}

/// A watch of one collection, which goes on over many requests.
pub struct Watch<'a> {
    pub client: &'a Client,
    pub url: String,
    /// The `resourceVersion` up to which every change has been handed over.
    pub position: String,
    pub decode: &'a (dyn Fn(&str) -> kube::Result<Object> + Sync),
    /// Is given each change.
    pub each: &'a mut (dyn FnMut(Change) + Send),
}

impl Watch<'_> {
    /// Hands over each change, and returns only when one may have been missed.
    pub async fn follow(mut self) -> kube::Result<Infallible> {
        loop {
            let started = Instant::now();
            timeout(LONGEST, self.one_request())
                .await
                .map_err(Late::from)??;
            if !(SHORTEST..LONGEST).contains(&started.elapsed()) {
                return Err(kube::Error::Service("the watch did not end on time".into()));
            }
        }
    }

    async fn one_request(&mut self) -> kube::Result<()> {
        let params = WatchParams::default().timeout(WATCH_SECONDS);
        let request = Request::new(&self.url).watch(&params, &self.position);
        let request = request.map_err(kube::Error::BuildRequest)?;
        let mut lines = pin!(self.client.request_stream(request).await?.lines());
        while let Some(line) = lines.next().await {
            self.take_event(&line.map_err(kube::Error::ReadEvents)?)?;
        }
        Ok(())
    }

    fn take_event(&mut self, line: &str) -> kube::Result<()> {
        let [event_type, json] =
            split::fields(line, ["type", "object"]).map_err(kube::Error::SerdeError)?;
        let event_type = serde_json::from_str(event_type).map_err(kube::Error::SerdeError)?;
        if let EventType::Error = event_type {
            let status = serde_json::from_str(json).map_err(kube::Error::SerdeError)?;
            return Err(kube::Error::Api(status));
        }
        let object = (self.decode)(json)?;
        self.position.clone_from(&object.meta.resource_version);
        match event_type {
            EventType::Added | EventType::Modified => (self.each)(Change::Put(object)),
            EventType::Deleted => (self.each)(Change::Deleted(object)),
            EventType::Bookmark | EventType::Error => {}
        }
        Ok(())
    }
}
