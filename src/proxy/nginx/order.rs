//! The writes of an edit that ingress-nginx needs before all others.

use std::collections::{BTreeMap, BTreeSet};

use super::respell_triggers;
use crate::api::{Id, IngressBackend, Kind, Object};
use crate::model::{Location, Mount};
use crate::served::{Edit, FirstSteps, ParsedObject, RespellTrigger};

pub fn first_steps(edit: &Edit) -> FirstSteps {
    let mut write = BTreeSet::new();
    // One rewrite changes what every plain path on its host matches, so those are respelt first.
    for (old, new) in &edit.written {
        if old.as_ref().is_some_and(has_plain_path) && !has_plain_path(new) {
            write.insert(new.object.id());
        }
    }
    FirstSteps {
        delete: canaries_in_the_way(edit),
        write,
    }
}

/// Whether it would match more than it should if any route on its host were rewritten.
fn has_plain_path(ingress: &ParsedObject) -> bool {
    let mut rules = ingress
        .object
        .ingress()
        .into_iter()
        .flat_map(|spec| &spec.rules);
    let (Some(rule), Some(mount)) = (
        rules.find(|rule| !rule.paths.is_empty()),
        ingress.record.mounts.first(),
    ) else {
        return false;
    };
    match Vec::from_iter(rule.paths.iter().filter(|path| !path.is_acme_challenge()))[..] {
        [path] if !mount.is_root() && ingress.record.follows.is_none() => {
            respell_triggers(path, mount)
                .iter()
                .any(|trigger| matches!(trigger, RespellTrigger::AnyRewrite))
        }
        _ => false,
    }
}

/// A canary attaches to the Service of whichever Ingress has its path, and takes a part of all the requests to that Service.
/// So it has to go before its path comes to lead to a Service that other routes may have too, such as the gateway's. One
/// whose function becomes the route's own can stay.
fn canaries_in_the_way(edit: &Edit) -> BTreeSet<Id> {
    let is_canary = |ingress: &&ParsedObject| ingress.record.follows.is_some();
    let deleted = edit
        .deleted
        .iter()
        .filter(is_canary)
        .map(|canary| (canary, false));
    let updated = edit
        .written
        .iter()
        .filter(|(_, new)| is_canary(&new))
        .filter_map(|(old, _)| old.as_ref());
    let canaries =
        Vec::from_iter(deleted.chain(updated.filter(is_canary).map(|canary| (canary, true))));
    let mut in_the_way = BTreeSet::new();
    if canaries.is_empty() {
        return in_the_way;
    }
    let arriving = arriving(edit);
    for (canary, stays) in canaries {
        let main = canary.record.follows.as_deref().unwrap_or_default();
        let harmless = [
            backend(canary.object),
            Object::find(edit.present, Kind::Ingress, main).and_then(backend),
        ];
        for location in canary.locations() {
            for new in arriving.get(&as_spelt(&location)).into_iter().flatten() {
                // A route that keeps its canary has been checked for a Service that no other route has.
                let is_its_route = stays && new.key.name() == main;
                if !harmless.contains(&backend(new)) && !is_its_route {
                    in_the_way.insert(canary.object.id());
                }
            }
        }
    }
    in_the_way
}

/// The Ingresses whose paths or back ends change, by where they will serve.
fn arriving<'a>(edit: &Edit<'a>) -> BTreeMap<Location, Vec<&'a Object>> {
    let mut arriving: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (old, new) in &edit.written {
        if new.record.follows.is_none()
            && old
                .as_ref()
                .is_none_or(|old| old.object.spec != new.object.spec)
        {
            for location in new.locations() {
                arriving
                    .entry(as_spelt(&location))
                    .or_default()
                    .push(new.object);
            }
        }
    }
    arriving
}

/// An Exact path and a Prefix of the same text can be spelt alike.
fn as_spelt(location: &Location) -> Location {
    location.with_mount(Mount::Prefix(location.mount.path().into()))
}

fn backend(ingress: &Object) -> Option<&IngressBackend> {
    let mut paths = ingress.ingress()?.rules.iter().flat_map(|rule| &rule.paths);
    paths
        .find(|path| !path.is_acme_challenge())
        .map(|path| &path.backend)
}
