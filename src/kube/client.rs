//! The one client behind [`ObjectApi`]: POST to create, and a merge patch with a `resourceVersion` to change.
//! That behaves the same on every Kubernetes version, which server-side apply does not.

use std::sync::Arc;

use async_trait::async_trait;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use kube::api::{DeleteParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::{ApiResource, Request};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Client};
use serde_json::{Value, json};

use super::pacing::WATCH_SECONDS;
use super::paging::PAGE_SIZE;
use super::{ObjectApi, Wire, decode, encode, resource};
use crate::api::json::{items, merge_patch, text};
use crate::api::{Key, Kind, Object};

pub fn connect(client: &Client, kind: Kind, api_version: &'static str) -> Arc<dyn ObjectApi> {
    Arc::new(Versioned {
        client: client.clone(),
        kind,
        api_version,
        resource: resource(kind, api_version),
    })
}

struct Versioned {
    client: Client,
    kind: Kind,
    api_version: &'static str,
    resource: ApiResource,
}

impl Versioned {
    fn api(&self, namespace: Option<&str>) -> Api<Wire> {
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &self.resource),
            None => Api::all_with(self.client.clone(), &self.resource),
        }
    }

    fn beside(&self, key: &Key) -> Api<Wire> {
        self.api(self.kind.is_namespaced().then(|| key.namespace()))
    }

    fn read(&self, wire: Wire) -> Object {
        decode(self.kind, self.api_version, wire)
    }

    /// A list of the one object with this name, if there is one.
    async fn list_one(&self, api: Api<Wire>, name: &str) -> Option<Value> {
        let only_it = ListParams::default().fields(&format!("metadata.name={name}"));
        let request = Request::new(api.resource_url()).list(&only_it).ok()?;
        serde_json::from_str(&self.client.request_text(request).await.ok()?).ok()
    }

    /// A manifest in which an empty map is present, so that a patch removes keys and not the whole map.
    fn patchable(&self, object: &Object) -> Value {
        let mut manifest = encode(object, self.api_version);
        manifest["metadata"]["annotations"] = json!(object.meta.annotations);
        manifest["metadata"]["labels"] = json!(object.meta.labels);
        manifest
    }
}

#[async_trait]
impl ObjectApi for Versioned {
    fn api_version(&self) -> &'static str {
        self.api_version
    }

    async fn revision(&self, namespace: Option<&str>) -> Option<u64> {
        text(&self.list_one(self.api(namespace), "none").await?["metadata"]["resourceVersion"])
            .parse()
            .ok()
    }

    fn watch(&self, namespace: Option<&str>) -> BoxStream<'static, watcher::Result<Event<Object>>> {
        let (kind, api_version) = (self.kind, self.api_version);
        let read = move |wire| decode(kind, api_version, wire);
        let config = watcher::Config::default()
            .page_size(PAGE_SIZE)
            .timeout(WATCH_SECONDS);
        watcher::watcher(self.api(namespace), config)
            .map_ok(move |event| match event {
                Event::Init => Event::Init,
                Event::InitApply(wire) => Event::InitApply(read(wire)),
                Event::InitDone => Event::InitDone,
                Event::Apply(wire) => Event::Apply(read(wire)),
                Event::Delete(wire) => Event::Delete(read(wire)),
            })
            .boxed()
    }

    async fn get(&self, key: &Key) -> kube::Result<Object> {
        Ok(self.read(self.beside(key).get(key.name()).await?))
    }

    /// It lists, because the operator has no other need of the right to get.
    async fn writer_of(&self, key: &Key, field: &str) -> Option<String> {
        let list = self.list_one(self.beside(key), key.name()).await?;
        let has_field = |entry: &&Value| {
            entry["fieldsV1"]
                .to_string()
                .contains(&json!(format!("f:{field}")).to_string())
        };
        let entries = items(&list["items"][0]["metadata"]["managedFields"])
            .iter()
            .filter(has_field);
        let others = entries.filter(|entry| entry["manager"] != env!("CARGO_PKG_NAME"));
        others
            .max_by_key(|entry| text(&entry["time"]))
            .map(|entry| text(&entry["manager"]).into())
    }

    async fn create(&self, new: &Object) -> kube::Result<Object> {
        let body =
            serde_json::to_vec(&encode(new, self.api_version)).map_err(kube::Error::SerdeError)?;
        let request =
            Request::new(self.beside(&new.key).resource_url()).create(&PostParams::default(), body);
        Ok(self.read(
            self.client
                .request(request.map_err(kube::Error::BuildRequest)?)
                .await?,
        ))
    }

    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object> {
        let mut patch = merge_patch(&self.patchable(old), &self.patchable(new));
        patch["metadata"]["resourceVersion"] = json!(old.meta.resource_version);
        Ok(self.read(
            self.beside(&old.key)
                .patch(
                    old.key.name(),
                    &PatchParams::default(),
                    &Patch::Merge(patch),
                )
                .await?,
        ))
    }

    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object> {
        let mut patch = json!({"metadata": {"resourceVersion": old.meta.resource_version}});
        patch["status"] = merge_patch(old.own_status(), status);
        let patch = Patch::Merge(patch);
        Ok(self.read(
            self.beside(&old.key)
                .patch_status(old.key.name(), &PatchParams::default(), &patch)
                .await?,
        ))
    }

    async fn delete(&self, old: &Object) -> kube::Result<()> {
        let unchanged = Preconditions {
            uid: Some(old.meta.uid.clone()),
            resource_version: Some(old.meta.resource_version.clone()),
        };
        self.beside(&old.key)
            .delete(
                old.key.name(),
                &DeleteParams::default().preconditions(unchanged),
            )
            .await?;
        Ok(())
    }
}
