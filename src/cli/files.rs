//! Files that stand for a cluster, for the commands that run with none.

use std::path::PathBuf;

use super::flags::SharedFlags;
use super::{input, output};
use crate::api::{Key, Kind, Object};
use crate::cluster::{Cluster, ListFailure, Namespaces};
use crate::kube::ServedApis;
use crate::pipeline;

pub struct Files {
    pub cluster: Cluster,
    /// In the order given.
    pub sources: Vec<Source>,
}

/// Where an object of one of our own kinds comes from.
pub struct Source {
    pub kind: Kind,
    pub key: Key,
    pub file: String,
    pub has_namespace: bool,
}

/// An empty cluster of this 1.x release, or of the newest, with every optional CRD.
pub fn assumed(minor: Option<u64>, shared: &SharedFlags) -> anyhow::Result<Cluster> {
    let mut cluster = pipeline::empty_cluster();
    cluster.set_capabilities(
        ServedApis::assumed(minor.unwrap_or(u64::MAX)).capabilities(&shared.restrictions()),
    );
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

/// The same, with what these files hold.
pub fn read(
    paths: &[PathBuf],
    minor: Option<u64>,
    shared: &SharedFlags,
    note: &mut dyn FnMut(&Object),
) -> anyhow::Result<Files> {
    let (mut cluster, mut sources) = (assumed(minor, shared)?, Vec::new());
    for input::Found {
        mut object,
        file,
        has_namespace,
    } in input::read_all(paths, &shared.first_namespace()?)?
    {
        if object.kind.is_ours() {
            // What does not exist yet would be created after what does, in the order given.
            if object.meta.created == 0 {
                object.meta.created = i64::from(u32::MAX) + sources.len() as i64;
            }
            sources.push(Source {
                kind: object.kind,
                key: object.key.clone(),
                file,
                has_namespace,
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
