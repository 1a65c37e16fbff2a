//! What F5 NGINX does with the Ingresses.

use std::sync::Arc;

use super::masters::{Role, has_host};
use crate::api::{Object, PathType};
use crate::model::Support;
use crate::proxy::nginx::read::refuse_climbing;
use crate::served::{
    Entry, Journey, Mark, ParsedObject, PathTest, Reader, Request, Surroundings, path,
};

pub static READER: Reader = Reader {
    has_deep_wildcards: true,
    redirects_with_tls: true,
    screen: refuse_climbing,
    prepare: path::decoded_with_slashes_and_cleaned,
    read,
    affects_host: |ingress| Role::of(ingress) != Role::Minion,
    check,
    pass,
    follows: &["rewrites"],
    needs,
    marks,
    ..Reader::INGRESS
};

fn read(entry: &mut Entry) {
    if entry.path_type != Some(PathType::Exact) {
        entry.test = PathTest::Text(entry.path.clone());
    }
}

/// The oldest Ingress that is no minion has the host. Minions are served only if that one is a master.
fn check(entries: &mut [Arc<Entry>], owners: &[Arc<Object>], _: &dyn Surroundings) {
    let owner = owners.iter().min_by_key(|ingress| ingress.meta.created);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        match owner.map(|owner| (owner, Role::of(owner))) {
            None => entry.leave_out("it is a minion, and its host has no master"),
            Some((master, Role::Master)) if Role::of(&entry.object) == Role::Minion => {
                entry.host_holder = Some(master.clone())
            }
            Some((owner, Role::Alone)) if owner.key == entry.object.key => {}
            Some((owner, _)) => {
                entry.leave_out(format!("F5 NGINX gives the whole host to {owner}"))
            }
        }
    }
    // Minions' paths are compared as text, and the oldest has each.
    let loaded = Vec::from_iter(
        entries
            .iter()
            .filter(|entry| entry.left_out.is_none())
            .cloned(),
    );
    for entry in entries {
        let is_older = |other: &&Arc<Entry>| {
            other.path == entry.path && other.object.meta.created < entry.object.meta.created
        };
        if let Some(other) = loaded.iter().find(is_older) {
            Arc::make_mut(entry)
                .leave_out(format!("{} is older, and has the same path", other.object));
        }
    }
}

fn pass(entry: &Entry, request: &Request, journey: &mut Journey, _: &dyn Surroundings) {
    for rule in entry.annotation("rewrites").unwrap_or_default().split(';') {
        if let Some((name, target)) = rule.split_once("rewrite=")
            && entry
                .shares
                .iter()
                .any(|share| name.trim() == format!("serviceName={}", share.service.name()))
        {
            journey.path = journey.path.replacen(&entry.path, target.trim(), 1);
            return;
        }
    }
    journey.path = request.path.clone();
}

fn needs(ingress: &ParsedObject) -> Vec<Support> {
    if Role::of(ingress.object) != Role::Minion {
        return Vec::new();
    }
    ingress
        .hosts()
        .iter()
        .map(|host| ingress.holder_of(host))
        .collect()
}

fn marks(ingress: &ParsedObject) -> Vec<Mark> {
    if Role::of(ingress.object) == Role::Minion || ingress.record.mounts.is_empty() {
        return Vec::new();
    }
    ingress
        .hosts()
        .iter()
        .map(|host| has_host(ingress.class(), host))
        .collect()
}
