//! An Ingress's entries, as the API describes them.

use std::sync::Arc;

use super::{Entry, ParsedObject, Profile, Share};
use crate::api::{IngressBackend, IngressPath, Object};
use crate::model::Mount;
use crate::values::Host;

/// Makes an entry for each path on each host, and for the default back end. An object that is not an Ingress has none.
pub fn entries(
    object: &Arc<Object>,
    parsed: &ParsedObject,
    profile: &'static Profile,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let Some(spec) = object.ingress() else {
        return entries;
    };
    for rule in &spec.rules {
        let host = Host::stored(&rule.host);
        let effect = parsed.effect_on_host(&rule.paths);
        for path in &rule.paths {
            let path_type = if path.is_untyped() {
                None
            } else {
                path.path_type
            };
            entries.push(Entry {
                hosts: vec![host.clone()],
                shares: shares(&path.backend, object),
                mount: mount_of(path, parsed),
                effect,
                ..Entry::new(object, profile, path.text(), path_type)
            });
        }
        if let Some(backend) = &spec.default_backend {
            entries.push(default_entry(object, profile, backend, host));
        }
    }
    if spec.rules.is_empty()
        && let Some(backend) = &spec.default_backend
    {
        entries.push(default_entry(object, profile, backend, Host::default()));
    }
    entries
}

/// The entry for an Ingress's default back end on one host.
fn default_entry(
    object: &Arc<Object>,
    profile: &'static Profile,
    backend: &IngressBackend,
    host: Host,
) -> Entry {
    Entry {
        hosts: vec![host],
        is_default: true,
        shares: shares(backend, object),
        ..Entry::new(object, profile, "", None)
    }
}

/// The mount that a path is meant for. An Ingress of ours has just one, in its record. Anyone else's goes by its path.
fn mount_of(path: &IngressPath, parsed: &ParsedObject) -> Option<Mount> {
    if path.is_acme_challenge() {
        return None;
    }
    match parsed.record.mounts.first() {
        Some(mount) => Some(mount.clone()),
        None => Mount::of_path(path),
    }
}

fn shares(backend: &IngressBackend, ingress: &Object) -> Vec<Share> {
    match backend {
        IngressBackend::Service(backend) => vec![Share {
            service: ingress.key.sibling(&backend.service),
            port: Some(backend.port.clone()),
            weight: 1,
            index: 0,
        }],
        IngressBackend::Resource { .. } => Vec::new(),
    }
}
