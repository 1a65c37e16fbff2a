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
    followed_annotations: &["rewrites"],
    needs,
    marks,
    ..Reader::INGRESS
};

fn read(entry: &mut Entry) {
    if entry.path_type != Some(PathType::Exact) {
        entry.test = PathTest::Text(entry.path.clone());
    }
}

fn check(entries: &mut [Arc<Entry>], owners: &[Arc<Object>], _: &dyn Surroundings) {
    give_host_to_oldest(entries, owners);
    leave_out_younger_duplicates(entries);
}

/// The oldest Ingress that is no minion has the host. Minions are served only if that one is a master.
fn give_host_to_oldest(entries: &mut [Arc<Entry>], owners: &[Arc<Object>]) {
    let owner = owners.iter().min_by_key(|ingress| ingress.meta.created);
    for entry in entries.iter_mut().map(Arc::make_mut) {
        let Some(owner) = owner else {
            entry.leave_out("it is a minion, and its host has no master");
            continue;
        };
        match Role::of(owner) {
            Role::Master if Role::of(&entry.object) == Role::Minion => {
                entry.host_holder = Some(owner.clone())
            }
            Role::Alone if owner.key == entry.object.key => {}
            _ => entry.leave_out(format!("F5 NGINX gives the whole host to {owner}")),
        }
    }
}

/// Minions' paths are compared as text, and the oldest minion has each.
fn leave_out_younger_duplicates(entries: &mut [Arc<Entry>]) {
    let loaded = Vec::from_iter(
        entries
            .iter()
            .filter(|entry| entry.left_out.is_none())
            .cloned(),
    );
    for entry in entries {
        if let Some(older) = loaded.iter().find(|other| is_older_duplicate(other, entry)) {
            Arc::make_mut(entry)
                .leave_out(format!("{} is older, and has the same path", older.object));
        }
    }
}

fn is_older_duplicate(other: &Entry, entry: &Entry) -> bool {
    other.path == entry.path && other.object.meta.created < entry.object.meta.created
}

/// Applies the rule in `rewrites` that names the entry's Service. Without one, the path goes on as it was sent.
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

/// A minion needs the master of each of its hosts.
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
