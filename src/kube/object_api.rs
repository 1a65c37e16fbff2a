//! What the operator can do with the objects of one kind. `client.rs` implements it for a real API server.

use async_trait::async_trait;
use serde_json::Value;

use crate::api::{Key, Object};

/// One kind, at the version that the cluster serves. Callers see only the model.
///
/// A `namespace` of `None` is every namespace.
#[async_trait]
pub trait ObjectApi: Send + Sync {
    fn api_version(&self) -> &'static str;
    /// Gives each object to `each`, and then returns the `resourceVersion` to watch from.
    async fn list(
        &self,
        namespace: Option<&str>,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> kube::Result<String>;
    /// Gives each change since a list to `each`, until one may have been missed, and then returns why.
    async fn watch(
        &self,
        namespace: Option<&str>,
        from: String,
        each: &mut (dyn FnMut(Change) + Send),
    ) -> kube::Error;
    async fn get(&self, key: &Key) -> kube::Result<Object>;
    /// Who, other than the operator, last set the field with this name, as far as `managedFields` shows.
    async fn writer_of(&self, key: &Key, field: &str) -> Option<String>;
    async fn create(&self, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs, and fails if the object is no longer `old`.
    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object>;
    /// Sends only what differs in the status, and fails if the object is no longer `old`.
    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object>;
    /// Fails if the object is no longer `old`.
    async fn delete(&self, old: &Object) -> kube::Result<()>;
}

/// What a watch reports.
pub enum Change {
    /// The object was created or changed.
    Put(Object),
    Deleted(Object),
}
