//! The operator's connection to the server in memory.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::sleep;

use super::server::{Server, error};
use crate::api::{Key, Kind, Object};
use crate::kube::{Change, ObjectApi};

/// What the connections of one run of the operator share.
pub struct Network {
    pub server: Mutex<Server>,
    /// It ticks after each change on the server.
    pub changed: watch::Sender<()>,
    /// With this, each call and each watch takes a random time, so that passes overlap.
    pub delays: Option<Mutex<Rng>>,
    /// The operator is about to be given its memory back, so it needs no list.
    pub skips_lists: bool,
}

pub struct Connection {
    pub network: Arc<Network>,
    pub kind: Kind,
    pub api_version: &'static str,
}

impl Connection {
    async fn delay(&self) {
        if let Some(rng) = &self.network.delays {
            let milliseconds = rng.lock().u64(1..20);
            sleep(Duration::from_millis(milliseconds)).await;
        }
    }

    async fn call(
        &self,
        call: impl FnOnce(&mut Server) -> kube::Result<Object>,
    ) -> kube::Result<Object> {
        self.delay().await;
        let answer = call(&mut self.network.server.lock());
        self.network.changed.send_replace(());
        answer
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
        self.call(|server| server.write(None, Some(new))).await
    }

    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object> {
        self.call(|server| server.write(Some(old), Some(new))).await
    }

    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object> {
        self.call(|server| server.write_status(old, status)).await
    }

    async fn delete(&self, old: &Object) -> kube::Result<()> {
        self.call(|server| server.write(Some(old), None)).await?;
        Ok(())
    }
}
