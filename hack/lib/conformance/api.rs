//! Objects of any kind as plain JSON, in the cluster that a kubeconfig names.

use std::collections::HashMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Context;
use kube::api::{DeleteParams, DynamicObject, GroupVersionKind, TypeMeta};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::discovery::{ApiResource, Scope};
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub struct Api {
    pub client: kube::Client,
    /// What discovery has said about each kind. `None` if the cluster does not serve it.
    kinds: Mutex<HashMap<GroupVersionKind, Option<(ApiResource, Scope)>>>,
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The part of a manifest that says which object it is.
pub fn named(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object["metadata"]["namespace"] = namespace.into();
    }
    object
}

pub fn describe(object: &Value) -> String {
    format!(
        "{} {}",
        text(&object["kind"]),
        text(&object["metadata"]["name"])
    )
}

/// Looks until `look` finds something, and gives up after `patience`.
pub async fn until<T>(
    patience: Duration,
    mut look: impl AsyncFnMut() -> anyhow::Result<Option<T>>,
) -> anyhow::Result<Option<T>> {
    let started = Instant::now();
    loop {
        let found = look().await?;
        if found.is_some() || started.elapsed() > patience {
            return Ok(found);
        }
        tokio::time::sleep(Duration::from_millis(50).max(started.elapsed() / 10)).await;
    }
}

impl Api {
    pub async fn connect(kubeconfig: &Path, context: Option<String>) -> anyhow::Result<Self> {
        let file = Kubeconfig::read_from(kubeconfig)?;
        let options = KubeConfigOptions {
            context,
            ..KubeConfigOptions::default()
        };
        let config = kube::Config::from_custom_kubeconfig(file, &options).await?;
        Ok(Self {
            client: config.try_into()?,
            kinds: Mutex::default(),
        })
    }

    /// `None` if the cluster does not serve the object's kind.
    async fn of(&self, object: &Value) -> anyhow::Result<Option<kube::Api<DynamicObject>>> {
        let kind: TypeMeta = serde::Deserialize::deserialize(object)?;
        let kind = GroupVersionKind::try_from(kind)?;
        let mut kinds = self.kinds.lock().await;
        if !kinds.contains_key(&kind) {
            let found = match kube::discovery::pinned_kind(&self.client, &kind).await {
                Ok((resource, capabilities)) => Some((resource, capabilities.scope)),
                Err(kube::Error::Discovery(_)) => None,
                Err(kube::Error::Api(status)) if status.code == 404 => None,
                Err(error) => return Err(error.into()),
            };
            kinds.insert(kind.clone(), found);
        }
        let (client, namespace) = (self.client.clone(), text(&object["metadata"]["namespace"]));
        Ok(match &kinds[&kind] {
            Some((resource, Scope::Cluster)) => Some(kube::Api::all_with(client, resource)),
            Some((resource, _)) => Some(kube::Api::namespaced_with(client, namespace, resource)),
            None => None,
        })
    }

    pub async fn serves(&self, object: &Value) -> anyhow::Result<bool> {
        Ok(self.of(object).await?.is_some())
    }

    /// The stored object that has this one's kind and name.
    pub async fn get(&self, object: &Value) -> anyhow::Result<Option<Value>> {
        let Some(api) = self.of(object).await? else {
            return Ok(None);
        };
        let found = api.get_opt(text(&object["metadata"]["name"])).await;
        let found = found.with_context(|| format!("cannot read {}", describe(object)))?;
        Ok(found.map(|found| json!(found)))
    }

    /// All that have this one's kind and namespace, and that the selector of fields chooses.
    pub async fn list(&self, object: &Value, fields: &str) -> anyhow::Result<Vec<Value>> {
        let Some(api) = self.of(object).await? else {
            return Ok(Vec::new());
        };
        let list = api
            .list(&kube::api::ListParams::default().fields(fields))
            .await?;
        Ok(list.into_iter().map(|item| json!(item)).collect())
    }

    /// Creates or replaces, and gives the object as it is stored.
    pub async fn put(&self, object: &Value) -> anyhow::Result<Value> {
        let context = || format!("cannot write {}", describe(object));
        let api = self.of(object).await?.with_context(|| {
            format!(
                "the cluster does not serve {}; apply its CRD",
                text(&object["kind"])
            )
        })?;
        let name = text(&object["metadata"]["name"]);
        let mut new: DynamicObject = serde_json::from_value(object.clone())?;
        loop {
            let Some(old) = api.get_opt(name).await.with_context(context)? else {
                return Ok(json!(
                    api.create(&Default::default(), &new)
                        .await
                        .with_context(context)?
                ));
            };
            new.metadata.resource_version = old.metadata.resource_version;
            match api.replace(name, &Default::default(), &new).await {
                // Its status was written meanwhile.
                Err(kube::Error::Api(status)) if status.code == 409 => {}
                result => return Ok(json!(result.with_context(context)?)),
            }
        }
    }

    pub async fn delete(&self, object: &Value) -> anyhow::Result<()> {
        let Some(api) = self.of(object).await? else {
            return Ok(());
        };
        match api
            .delete(
                text(&object["metadata"]["name"]),
                &DeleteParams::background(),
            )
            .await
        {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
            Err(error) => Err(error).with_context(|| format!("cannot delete {}", describe(object))),
        }
    }
}

/// An object without what differs from one run to the next, apart from when it was created, which decides ties.
pub fn for_recording(mut object: Value) -> Value {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        let kept = [
            "name",
            "namespace",
            "annotations",
            "labels",
            "creationTimestamp",
        ];
        metadata.retain(|key, _| kept.contains(&key.as_str()));
    }
    // Whether a route is served depends on what the Gateway has said of its policy.
    let mut ancestors = Vec::new();
    for ancestor in items(&object["status"]["ancestors"]) {
        let brief = |condition: &Value| json!({"type": condition["type"], "status": condition["status"], "reason": condition["reason"], "message": condition["message"]});
        let conditions: Value = items(&ancestor["conditions"]).iter().map(brief).collect();
        ancestors.push(json!({"ancestorRef": ancestor["ancestorRef"], "conditions": conditions}));
    }
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|key, _| !["status", "data", "stringData"].contains(&key.as_str()));
    }
    if !ancestors.is_empty() {
        object["status"] = json!({"ancestors": ancestors});
    }
    object
}
