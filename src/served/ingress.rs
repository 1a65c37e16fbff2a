//! An Ingress's entries, as the API describes them.

use std::sync::Arc;

use super::{Entry, ParsedObject, Profile, Share};
use crate::api::{IngressBackend, IngressPath, Object};
use crate::model::Mount;
use crate::values::Host;

pub fn entries(
    object: &Arc<Object>,
    parsed: &ParsedObject,
    profile: &'static Profile,
) -> Vec<Entry> {
    let mut entries = Vec::new();
    let Some(spec) = object.ingress() else {
        return entries;
    };
    let default_on = |host: Host| {
        Some(Entry {
            hosts: vec![host],
            is_default: true,
            shares: shares(spec.default_backend.as_ref()?, object),
            ..Entry::new(object, profile, "", None)
        })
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
        entries.extend(default_on(host));
    }
    if spec.rules.is_empty() {
        entries.extend(default_on(Host::default()));
    }
    entries
}

/// An Ingress of ours has one mount.
fn mount_of(path: &IngressPath, parsed: &ParsedObject) -> Option<Mount> {
    if path.is_acme_challenge() {
        return None;
    }
    parsed
        .record
        .mounts
        .first()
        .cloned()
        .or_else(|| Mount::of_path(path))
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
