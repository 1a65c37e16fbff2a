//! Files that stand for a cluster, for the commands that run with none.

use std::path::PathBuf;

use super::flags::SharedFlags;
use super::unapplied::future_creation_time;
use super::{input, output};
use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, ListFailure, Namespaces};
use crate::kube::ServedApis;
use crate::pipeline;

/// A cluster in memory that has only what some files hold.
pub struct Files {
    pub cluster: Cluster,
    /// The objects of our own kinds, in the order given.
    pub sources: Vec<ObjectSource>,
}

/// Where an object of one of our own kinds comes from.
pub struct ObjectSource {
    pub kind: Kind,
    pub key: Key,
    pub file: String,
    /// The file names the namespace, which is otherwise the default.
    pub has_namespace: bool,
}

/// An empty cluster of this 1.x release, or of the newest, with every optional CRD.
pub fn assumed(minor: Option<u64>, shared: &SharedFlags) -> anyhow::Result<Cluster> {
    let mut cluster = pipeline::empty_cluster();
    let served = ServedApis::assumed(minor.unwrap_or(u64::MAX));
    cluster.set_capabilities(served.capabilities(&shared.restrictions()));
    // What the input lacks may well be in the cluster.
    cluster.set_namespaces(Namespaces {
        watched: Some(Vec::new()),
        ..shared.namespaces()?
    });
    let why = "that Service is not in the input; add it with another -f";
    cluster.set_list_failure(
        &(Kind::Service, None),
        Some(ListFailure::Forbidden(why.into())),
    );
    Ok(cluster)
}

/// Reads files into an [`assumed`] cluster. `note` is shown each object before it goes in.
pub fn read(
    paths: &[PathBuf],
    minor: Option<u64>,
    shared: &SharedFlags,
    note: &mut dyn FnMut(&Object),
) -> anyhow::Result<Files> {
    let mut cluster = assumed(minor, shared)?;
    let mut sources = Vec::new();
    for manifest in input::read_all(paths, &shared.first_namespace()?)? {
        let mut object = manifest.object;
        if object.kind.is_ours() {
            if object.meta.created == 0 {
                object.meta.created = future_creation_time(sources.len());
            }
            sources.push(ObjectSource {
                kind: object.kind,
                key: object.key.clone(),
                file: manifest.file,
                has_namespace: manifest.has_namespace,
            });
        }
        note(&object);
        cluster.put(object, 0);
    }
    if sources.is_empty() {
        output::warning("the input has no FunctionIngress");
    }
    Ok(Files { cluster, sources })
}
