//! The writes of an edit that ingress-nginx needs before all others.

use std::collections::{BTreeMap, BTreeSet};

use super::paths::respell_triggers;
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

/// Whether the Ingress would match more than it should if any route on its host were rewritten.
fn has_plain_path(ingress: &ParsedObject) -> bool {
    let Some(spec) = ingress.object.ingress() else {
        return false;
    };
    let Some(rule) = spec.rules.iter().find(|rule| !rule.paths.is_empty()) else {
        return false;
    };
    let Some(mount) = ingress.record.mounts.first() else {
        return false;
    };
    if mount.is_root() || is_canary(ingress) {
        return false;
    }
    let own_paths = Vec::from_iter(rule.paths.iter().filter(|path| !path.is_acme_challenge()));
    let [path] = own_paths[..] else {
        return false;
    };
    let triggers = respell_triggers(path, mount);
    triggers
        .iter()
        .any(|trigger| matches!(trigger, RespellTrigger::AnyRewrite))
}

fn is_canary(ingress: &ParsedObject) -> bool {
    ingress.record.follows.is_some()
}

/// A canary that an edit deletes or updates, as it is before the edit.
struct EditedCanary<'a> {
    ingress: &'a ParsedObject<'a>,
    /// The edit updates it, and it is still a canary afterwards.
    stays: bool,
}

/// The Ingresses that an edit brings to each location.
type Arrivals<'a> = BTreeMap<Location, Vec<&'a Object>>;

/// A canary attaches to the Service of whichever Ingress has its path, and takes a part of all the requests to that
/// Service. So it has to go before its path comes to lead to a Service that other routes may have too, such as the
/// gateway's. A canary whose function becomes the route's own can stay.
fn canaries_in_the_way(edit: &Edit) -> BTreeSet<Id> {
    let mut in_the_way = BTreeSet::new();
    let canaries = edited_canaries(edit);
    if canaries.is_empty() {
        return in_the_way;
    }
    let arrivals = arrivals(edit);
    for canary in canaries {
        if is_in_the_way(&canary, &arrivals, edit.present) {
            in_the_way.insert(canary.ingress.object.id());
        }
    }
    in_the_way
}

fn edited_canaries<'a>(edit: &'a Edit) -> Vec<EditedCanary<'a>> {
    let mut canaries = Vec::new();
    for ingress in &edit.deleted {
        if is_canary(ingress) {
            canaries.push(EditedCanary {
                ingress,
                stays: false,
            });
        }
    }
    for (old, new) in &edit.written {
        if let Some(ingress) = old
            && is_canary(ingress)
            && is_canary(new)
        {
            canaries.push(EditedCanary {
                ingress,
                stays: true,
            });
        }
    }
    canaries
}

fn is_in_the_way(canary: &EditedCanary, arrivals: &Arrivals, present: &[Object]) -> bool {
    let main = canary.ingress.record.follows.as_deref().unwrap_or_default();
    let harmless = [
        backend(canary.ingress.object),
        Object::find(present, Kind::Ingress, main).and_then(backend),
    ];
    for location in canary.ingress.locations() {
        let Some(arriving) = arrivals.get(&as_spelt(&location)) else {
            continue;
        };
        for new in arriving {
            // A route that keeps its canary has been checked for a Service that no other route has.
            let keeps_canary = canary.stays && new.key.name() == main;
            if !harmless.contains(&backend(new)) && !keeps_canary {
                return true;
            }
        }
    }
    false
}

/// The Ingresses whose paths or back ends change, by where they will serve.
fn arrivals<'a>(edit: &Edit<'a>) -> Arrivals<'a> {
    let mut arrivals = Arrivals::new();
    for (old, new) in &edit.written {
        if is_canary(new) || matches!(old, Some(old) if old.object.spec == new.object.spec) {
            continue;
        }
        for location in new.locations() {
            arrivals
                .entry(as_spelt(&location))
                .or_default()
                .push(new.object);
        }
    }
    arrivals
}

/// An Exact path and a Prefix of the same text can be spelt alike.
fn as_spelt(location: &Location) -> Location {
    location.with_mount(Mount::Prefix(location.mount.path().into()))
}

fn backend(ingress: &Object) -> Option<&IngressBackend> {
    let mut paths = ingress.ingress()?.rules.iter().flat_map(|rule| &rule.paths);
    let path = paths.find(|path| !path.is_acme_challenge())?;
    Some(&path.backend)
}
