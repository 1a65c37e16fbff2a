//! Reads what `migrate` goes by, from files or from the cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::bail;
use serde_json::Value;

use crate::api::function_ingress::API_VERSION;
use crate::api::json::to_json;
use crate::api::{Key, Kind, KindRole, Object, Owner};
use crate::cli::connection::Connection;
use crate::cli::flags::SharedFlags;
use crate::cli::snapshot::{Extent, NONE_FOUND, Snapshot};
use crate::cli::{files, output};
use crate::cluster::Cluster;
use crate::kube::encode;

/// The FunctionIngresses to migrate, and the objects around them.
pub struct Inventory {
    pub cluster: Cluster,
    /// The FunctionIngresses, in the order in which to print them.
    pub function_ingresses: Vec<Key>,
    /// The FunctionIngresses whose file gives no namespace.
    without_namespace: Vec<Key>,
    pub uncached: UncachedDetails,
}

/// What `migrate` needs, and a [`Cluster`] does not keep whole.
#[derive(Default)]
pub struct UncachedDetails {
    pub filters: Vec<Object>,
    /// The ownerReferences of each FunctionIngress.
    owners: BTreeMap<Key, Vec<Owner>>,
}

impl UncachedDetails {
    fn note(&mut self, object: &Object) {
        // The outline of an unreadable object must not be taken for all that it does.
        if object.unreadable.is_some() {
            return;
        }
        if object.kind == Kind::FunctionIngress {
            self.owners
                .insert(object.key.clone(), object.meta.owners.clone());
        } else if object.kind.has_role(KindRole::Filter) {
            self.filters.push(object.clone());
        }
    }
}

impl Inventory {
    pub fn of_files(paths: &[PathBuf], shared: &SharedFlags) -> anyhow::Result<Self> {
        let mut uncached = UncachedDetails::default();
        let files = files::read(paths, None, shared, &mut |object| uncached.note(object))?;
        let mut function_ingresses = Vec::new();
        let mut without_namespace = Vec::new();
        for source in files.sources {
            if source.kind == Kind::FunctionIngressSet {
                output::warning(format_args!(
                    "{}: FunctionIngressSet {} is not converted, or printed",
                    source.file, source.key
                ));
            } else if source.kind == Kind::FunctionIngress {
                if !source.has_namespace {
                    without_namespace.push(source.key.clone());
                }
                function_ingresses.push(source.key);
            }
        }
        Ok(Self {
            cluster: files.cluster,
            function_ingresses,
            without_namespace,
            uncached,
        })
    }

    pub async fn of_cluster(connection: &Connection, shared: &SharedFlags) -> anyhow::Result<Self> {
        let snapshot =
            Snapshot::take(connection, shared, shared.namespaces()?, Extent::Watched).await?;
        if let Some(why) = snapshot.why_unlisted(Kind::FunctionIngress) {
            bail!(why);
        }
        for failed in &snapshot.failed_lists {
            output::warning(&failed.why);
        }
        let mut uncached = UncachedDetails::default();
        for object in snapshot.watched() {
            uncached.note(object);
        }
        let cluster = snapshot.cluster();
        let function_ingresses: Vec<_> = cluster
            .all(Kind::FunctionIngress)
            .map(|object| object.key)
            .collect();
        if function_ingresses.is_empty() {
            output::warning(NONE_FOUND);
        }
        Ok(Self {
            cluster,
            function_ingresses,
            without_namespace: Vec::new(),
            uncached,
        })
    }

    /// Encodes a FunctionIngress for printing, with the owners that it came with, and no namespace if it had none.
    pub fn manifest(&mut self, mut object: Object) -> Value {
        object.meta.owners = self.uncached.owners.remove(&object.key).unwrap_or_default();
        let mut manifest = encode(&object, API_VERSION);
        if self.without_namespace.contains(&object.key) {
            manifest["metadata"]["namespace"] = Value::Null;
        }
        to_json(manifest)
    }
}
