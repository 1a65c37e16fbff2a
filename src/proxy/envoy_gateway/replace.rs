//! Decides when a guarded HTTPRoute has to be replaced by a new one, and not changed in place.
//!
//! A route and its policy cannot change in one write. So when a guard and its route both change, a new HTTPRoute takes
//! the place of the old: otherwise the old function could be reached through the new guard. A new longer mount with a
//! guard of its own is such a change too, since the route gets that mount's requests until it is served. So is a new
//! ListenerSet among the parents, which has to accept the guard first.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::attach::{has_same_guards, policy_for, stored_policy};
use super::kinds::SECURITY_POLICY;
use crate::api::{Kind, Object};
use crate::model::{Mount, Record, WantedObject};
use crate::proxy::build::PackedRoute;
use crate::resolve::Resolved;

/// A guarded mount that is wanted, and is not served yet.
struct ArrivingMount<'a> {
    mount: &'a Mount,
    /// The record of the HTTPRoute that is to serve it.
    record: &'a Record,
}

/// Gives the names of the HTTPRoutes that have to stay as they are now, until others have replaced them.
pub fn routes_to_replace(all: &[PackedRoute], resolved: &Resolved) -> Vec<String> {
    let arriving = LazyCell::new(|| arriving_mounts(all, resolved));
    let mut names = Vec::new();
    for (route, specs) in all {
        if route.is_withheld {
            continue;
        }
        let name = route.object.key.name();
        let Some(old) = Object::find(resolved.own, Kind::HttpRoute, name) else {
            continue;
        };
        let moves_guards = changes_guards(route, specs, resolved)
            && (old.spec != route.object.spec || stands_in_for_any(&route.record, &arriving));
        let awaits_new_parent =
            !route.record.guards.is_empty() && gains_listener_set(old, &route.object);
        if (moves_guards || awaits_new_parent) && is_guarded(old) {
            names.push(name.into());
        }
    }
    names
}

fn arriving_mounts<'a>(all: &'a [PackedRoute], resolved: &Resolved) -> Vec<ArrivingMount<'a>> {
    let mut served = BTreeSet::new();
    for object in resolved.own {
        if object.kind == Kind::HttpRoute
            && let Some(record) = Record::of(object)
            && !record.redirects
        {
            served.extend(record.mounts);
        }
    }
    let mut arriving = Vec::new();
    for (route, _) in all {
        let record = &route.record;
        if record.guards.is_empty() {
            continue;
        }
        for mount in &record.mounts {
            if !served.contains(mount) {
                arriving.push(ArrivingMount { mount, record });
            }
        }
    }
    arriving
}

/// Whether a route gets the requests of an arriving mount that has another policy, until that mount is served.
fn stands_in_for_any(record: &Record, arriving: &[ArrivingMount]) -> bool {
    for longer in arriving {
        if longer.record.policy != record.policy
            && record.mounts.iter().any(|own| own.covers(longer.mount))
        {
            return true;
        }
    }
    false
}

/// Whether the route has a SecurityPolicy already, and is to have other guards in it.
fn changes_guards(route: &WantedObject, specs: &[(Kind, Value)], resolved: &Resolved) -> bool {
    for (kind, spec) in specs {
        if *kind != SECURITY_POLICY {
            continue;
        }
        let policy = policy_for(route, *kind, spec, resolved);
        if let Some(old) = stored_policy(&policy, resolved)
            && !has_same_guards(old, &policy)
        {
            return true;
        }
    }
    false
}

fn is_guarded(route: &Object) -> bool {
    Record::of(route).is_some_and(|record| !record.guards.is_empty())
}

fn gains_listener_set(old: &Object, new: &Object) -> bool {
    let (Some(old_spec), Some(new_spec)) = (old.http_route(), new.http_route()) else {
        return false;
    };
    for parent in &new_spec.parent_refs {
        let (kind, _) = parent.target(new.key.namespace());
        if kind == Kind::ListenerSet && !old_spec.parent_refs.contains(parent) {
            return true;
        }
    }
    false
}
