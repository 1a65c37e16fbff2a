//! Tries out edits to a FunctionIngress on a cluster in memory.

use crate::api::Object;
use crate::cluster::{Cluster, Ending};
use crate::model::{Report, Settings};
use crate::pipeline;

/// Puts the object in the cluster as an edit would, with the next generation.
pub fn edit(object: &Object, cluster: &mut Cluster) {
    let mut object = object.clone();
    object.meta.generation = match cluster.get(object.kind, &object.key) {
        Some(old) => old.meta.generation + 1,
        None => 1,
    };
    cluster.put(object, 0);
}

/// Makes the edit, and gives what the operator would say of it before writing anything.
pub fn try_out(object: &Object, cluster: &mut Cluster, settings: &Settings) -> Report {
    edit(object, cluster);
    let pass = pipeline::begin(cluster, &object.key, settings);
    cluster.end_pass(&object.key, Ending::Done);
    pass.and_then(|pass| pass.report).unwrap_or_default()
}
