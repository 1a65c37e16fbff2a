//! The one client behind [`ObjectApi`]: POST to create, and a merge patch with a `resourceVersion` to change.
//! That behaves the same on every Kubernetes version, which server-side apply does not.
//!
//! Every answer is read as text, because kube's `Api` would parse it with no limits.

use std::sync::Arc;

use async_trait::async_trait;
use kube::api::{
    DeleteParams, DynamicObject, ListParams, Patch, PatchParams, PostParams, Preconditions,
};
use kube::core::params::GetParams;
use kube::core::{ApiResource, Request, request};
use kube::{Client, Resource};
use serde_json::{Value, json};

use super::decode::decode;
use super::encode::encode;
use super::list::Lister;
use super::object_api::{Change, ObjectApi};
use super::versions::resource;
use super::watch::Watch;
use crate::api::json::merge_patch;
use crate::api::{Key, Kind, Object, split};

/// Gives the API for one kind, at the version that was chosen for it. This makes no call to the server.
pub fn connect(client: &Client, kind: Kind, api_version: &'static str) -> Arc<dyn ObjectApi> {
    Arc::new(KindClient {
        client: client.clone(),
        lister: Lister::new(client.clone()),
        kind,
        api_version,
        resource: resource(kind, api_version),
    })
}

struct KindClient {
    client: Client,
    lister: Lister,
    kind: Kind,
    api_version: &'static str,
    resource: ApiResource,
}

impl KindClient {
    fn url(&self, namespace: Option<&str>) -> String {
        DynamicObject::url_path(&self.resource, namespace)
    }

    /// Builds requests for the collection that has the object with this key.
    fn collection_of(&self, key: &Key) -> Request {
        if self.kind.is_namespaced() {
            Request::new(self.url(Some(key.namespace())))
        } else {
            Request::new(self.url(None))
        }
    }

    fn read(&self, json: &str) -> kube::Result<Object> {
        decode(self.kind, self.api_version, json).map_err(kube::Error::SerdeError)
    }

    async fn send(
        &self,
        request: Result<http::Request<Vec<u8>>, request::Error>,
    ) -> kube::Result<String> {
        self.client
            .request_text(request.map_err(kube::Error::BuildRequest)?)
            .await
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
impl ObjectApi for KindClient {
    fn api_version(&self) -> &'static str {
        self.api_version
    }

    async fn list(
        &self,
        namespace: Option<&str>,
        each: &mut (dyn FnMut(Object) + Send),
    ) -> kube::Result<String> {
        let read_each = |json: &str| {
            each(self.read(json)?);
            Ok(())
        };
        self.lister
            .list(&self.url(namespace), ListParams::default(), read_each)
            .await
    }

    async fn watch(
        &self,
        namespace: Option<&str>,
        from: String,
        each: &mut (dyn FnMut(Change) + Send),
    ) -> kube::Error {
        let watch = Watch {
            client: &self.client,
            url: self.url(namespace),
            position: from,
            decode: &|json| self.read(json),
            each,
        };
        let Err(error) = watch.follow().await;
        error
    }

    async fn get(&self, key: &Key) -> kube::Result<Object> {
        let request = self
            .collection_of(key)
            .get(key.name(), &GetParams::default());
        self.read(&self.send(request).await?)
    }

    /// This lists the one object, because the operator has no other need of the right to get.
    async fn writer_of(&self, key: &Key, field: &str) -> Option<String> {
        let by_name = ListParams::default().fields(&format!("metadata.name={}", key.name()));
        let mut writer = None;
        let note_writer = |json: &str| {
            writer = last_other_manager(json, field);
            Ok(())
        };
        self.lister
            .list(&self.collection_of(key).url_path, by_name, note_writer)
            .await
            .ok()?;
        writer
    }

    async fn create(&self, new: &Object) -> kube::Result<Object> {
        let body = encode(new, self.api_version).to_string().into();
        let request = self
            .collection_of(&new.key)
            .create(&PostParams::default(), body);
        self.read(&self.send(request).await?)
    }

    async fn update(&self, old: &Object, new: &Object) -> kube::Result<Object> {
        let mut patch = merge_patch(&self.patchable(old), &self.patchable(new));
        patch["metadata"]["resourceVersion"] = json!(old.meta.resource_version);
        let request = self.collection_of(&old.key).patch(
            old.key.name(),
            &PatchParams::default(),
            &Patch::Merge(patch),
        );
        self.read(&self.send(request).await?)
    }

    async fn update_status(&self, old: &Object, status: &Value) -> kube::Result<Object> {
        let mut patch = json!({"metadata": {"resourceVersion": old.meta.resource_version}});
        patch["status"] = merge_patch(old.own_status(), status);
        let request = self.collection_of(&old.key).patch_subresource(
            "status",
            old.key.name(),
            &PatchParams::default(),
            &Patch::Merge(patch),
        );
        self.read(&self.send(request).await?)
    }

    async fn delete(&self, old: &Object) -> kube::Result<()> {
        let unchanged = Preconditions {
            uid: Some(old.meta.uid.clone()),
            resource_version: Some(old.meta.resource_version.clone()),
        };
        let params = DeleteParams::default().preconditions(unchanged);
        self.send(self.collection_of(&old.key).delete(old.key.name(), &params))
            .await?;
        Ok(())
    }
}

/// Of the managers other than the operator that have set `field` on an object, the latest.
fn last_other_manager(json: &str, field: &str) -> Option<String> {
    let [metadata] = split::fields(json, ["metadata"]).ok()?;
    let [entries] = split::fields(metadata, ["managedFields"]).ok()?;
    let key = json!(format!("f:{field}")).to_string();
    let mut others = Vec::new();
    for entry in split::items(entries).ok()? {
        let [manager, time, fields] = split::fields(entry, ["manager", "time", "fieldsV1"]).ok()?;
        let manager: String = serde_json::from_str(manager).unwrap_or_default();
        if manager != env!("CARGO_PKG_NAME") && fields.contains(&key) {
            others.push((time, manager));
        }
    }
    let (_, latest) = others.into_iter().max_by_key(|(time, _)| *time)?;
    Some(latest)
}
