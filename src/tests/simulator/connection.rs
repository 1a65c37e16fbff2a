//! The operator's connection to the server in memory.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

use super::server::{Server, error};
use crate::api::{Key, Kind, Object};
use crate::kube::{Change, ObjectApi};

/// How long calls and watches take.
pub enum Delays {
    None,
    /// Each takes a random time, so that passes overlap and watches lag behind writes.
    Random(Mutex<Rng>),
    /// Each takes this long, and a webhook times out on each write in the namespace [`HANGS`].
    Fixed(Duration),
}

/// The namespace in which every create and update hangs, and then fails.
pub const HANGS: &str = "hangs";
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(10);

/// What the connections of one run of the operator share.
pub struct Network {
    pub server: Mutex<Server>,
    /// This channel ticks after each change on the server.
    pub changed: watch::Sender<()>,
    pub delays: Delays,
    /// The operator is about to be given its memory back, so it needs no list.
    pub skips_lists: bool,
}

impl Network {
    /// Changes the server, and tells the watches.
    pub fn change<T>(&self, change: impl FnOnce(&mut Server) -> T) -> T {
        let result = change(&mut self.server.lock());
        self.changed.send_replace(());
        result
    }

    /// Waits until something is true of the server, and gives how long that took on the simulator's clock.
    pub async fn time_until(&self, is_true: impl Fn(&Server) -> bool) -> Duration {
        let started = Instant::now();
        let mut changed = self.changed.subscribe();
        let wait = changed.wait_for(|()| is_true(&self.server.lock()));
        assert!(
            timeout(Duration::from_secs(3600), wait).await.is_ok(),
            "it never came true"
        );
        started.elapsed()
    }
}

pub struct Connection {
    pub network: Arc<Network>,
    pub kind: Kind,
    pub api_version: &'static str,
}

impl Connection {
    async fn delay(&self) {
        let time = match &self.network.delays {
            Delays::None => return,
            Delays::Random(rng) => Duration::from_millis(rng.lock().u64(1..20)),
            Delays::Fixed(time) => *time,
        };
        sleep(time).await;
    }

    async fn call(
        &self,
        call: impl FnOnce(&mut Server) -> kube::Result<Object>,
    ) -> kube::Result<Object> {
        self.delay().await;
        self.network.change(call)
    }

    async fn write(&self, old: Option<&Object>, new: Option<&Object>) -> kube::Result<Object> {
        if new.is_some_and(|new| new.key.namespace() == HANGS) {
            sleep(WEBHOOK_TIMEOUT).await;
            return Err(error(
                500,
                "failed calling webhook: context deadline exceeded",
            ));
        }
        self.call(|server| server.write(old, new)).await
    }
}

#[async_trait]
impl ObjectApi for Connection {
    fn api_version(&self) -> &'static str {
        self.api_version
    }

    async fn list(
        &self,
        _: Option<&str>,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> kube::Result<String> {
        if !self.network.skips_lists {
            let mut server = self.network.server.lock();
            server.take_changes(self.kind);
            for object in server.objects().filter(|object| object.kind == self.kind) {
                each(object.clone());
            }
        }
        Ok(String::new())
    }

    async fn watch(
        &self,
        _: Option<&str>,
        _: String,
        each: &mut (dyn FnMut(Change) + Send),
    ) -> kube::Error {
        let mut changed = self.network.changed.subscribe();
        while changed.changed().await.is_ok() {
            self.delay().await;
            let changes = self.network.server.lock().take_changes(self.kind);
            for change in changes {
                each(change);
            }
        }
        error(503, "the server is gone")
    }

    async fn get(&self, key: &Key) -> kube::Result<Object> {
        self.call(|server| {
            server
                .get(self.kind, key)
                .cloned()
                .ok_or(error(404, "not found"))
        })
        .await
    }

    async fn writer_of(&self, _: &Key, _: &str) -> Option<String> {
        None
    }

    async fn create(&self, new: &Object) -> kube::Result<Object> {
        self.write(None, Some(new)).await
    }

    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object> {
        self.write(Some(old), Some(new)).await
    }

    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object> {
        self.call(|server| server.write_status(old, status)).await
    }

    async fn delete(&self, old: &Object) -> kube::Result<()> {
        self.write(Some(old), None).await?;
        Ok(())
    }
}
