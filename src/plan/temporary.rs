//! The in-between forms of a route's object, for an edit that no order of whole objects makes safe.
//!
//! A *location* is a mount, such as the Prefix `/admin`, on one host of one class or Gateway. An object's *record* is
//! the annotation in which the operator notes, among other things, which mounts it serves.

use crate::api::function_ingress::API_VERSION;
use crate::api::gateway::HttpRouteSpec;
use crate::api::{IngressSpec, Key, Meta, Object, Spec, Status};
use crate::model::record::is_bookkeeping;
use crate::model::{Location, Record};
use crate::served::{ParsedObject, Profiles};
use crate::values::derived_name;

/// Makes a further object that serves one of `wanted`'s locations, just as `wanted` will. The copy has other writers'
/// annotations too, since those may guard. `owner` is the FunctionIngress.
pub fn copy(wanted: &Object, location: &Location, owner: &Object, profiles: Profiles) -> Object {
    let ParsedObject {
        mut record, proxy, ..
    } = ParsedObject::of(wanted, profiles);
    let mut annotations = wanted.meta.annotations.clone();
    // Annotations about the owner or the certificate are for the real object alone, and do not affect requests.
    annotations.retain(|key, _| !is_bookkeeping(key));
    let mut spec = wanted.spec.clone();
    match &mut spec {
        Spec::Ingress(spec) => limit_ingress(spec, location),
        Spec::HttpRoute(spec) => limit_http_route(spec, &mut record, location),
        _ => {}
    }

    let mut copy = Object {
        kind: wanted.kind,
        key: key_of_copy(&spec, location, &owner.key),
        meta: Meta {
            annotations,
            labels: wanted.meta.labels.clone(),
            owners: vec![owner.as_owner(API_VERSION)],
            ..Meta::default()
        },
        spec,
        status: Status::None,
        unreadable: None,
    };
    // The copy has to exist beside an object with the same path, which ingress-nginx's webhook refuses unless the copy
    // is exempted from it.
    if let Some(proxy) = proxy {
        (proxy.reader.share_paths)(&mut copy);
    }
    record.temporary = true;
    record.stamp(&mut copy, &owner.key);
    copy
}

/// Cuts an Ingress down to one location's host. It has only one mount anyway. The paths that cert-manager has added for
/// ACME challenges are left out, since they are no part of the route.
fn limit_ingress(spec: &mut IngressSpec, location: &Location) {
    spec.rules
        .retain(|rule| rule.host == location.host.as_str() && !rule.paths.is_empty());
    for rule in &mut spec.rules {
        rule.paths.retain(|path| !path.is_acme_challenge());
    }
}

/// Cuts an HTTPRoute and its record down to one location's host and mount.
fn limit_http_route(spec: &mut HttpRouteSpec, record: &mut Record, location: &Location) {
    spec.hostnames.retain(|host| host == location.host.as_str());
    // Only the other mounts' rules go. A rule that matches no mount is there to turn requests away, so it stays.
    for mount in &record.mounts {
        if *mount != location.mount {
            spec.rules.retain(|rule| !mount.has_rule(rule));
        }
    }
    record.mounts.retain(|mount| *mount == location.mount);

    // A policy attaches to an HTTPRoute by its name, so no guard of that kind would be on the copy. The copy is then
    // closed, and lets no request through.
    if !record.attached.is_empty() && !record.guards.is_empty() {
        spec.close();
    }
    record.attached.clear();
}

/// Names a copy after its FunctionIngress and where it serves, so that a later pass finds it again.
fn key_of_copy(spec: &Spec, location: &Location, owner: &Key) -> Key {
    // A copy of an HTTPRoute keeps all of its parents, so it is named after them all, and not after one Gateway.
    let entry_points = match spec {
        Spec::HttpRoute(spec) => serde_json::to_string(&spec.parent_refs).unwrap_or_default(),
        _ => location.entry_point.clone(),
    };
    let parts = [
        owner.namespace(),
        "temporary",
        &entry_points,
        location.host.as_str(),
        &location.mount.to_string(),
    ];
    owner.sibling(&derived_name(owner.name(), &parts))
}

/// Gives the object without the rule that serves `location`: an Ingress has a rule for each host, and an HTTPRoute one
/// for each mount. Gives `None` if that rule is its last.
///
/// This lets an object give up one location early, when two objects each wait for a part of the other to go. It is also
/// `None` for another kind, and for an HTTPRoute with no record to say which mounts it has.
pub fn without(object: &Object, location: &Location) -> Option<Object> {
    let mut narrowed = object.clone();
    match &mut narrowed.spec {
        Spec::Ingress(spec) => {
            spec.rules
                .retain(|rule| rule.host != location.host.as_str());
            if spec.rules.is_empty() {
                return None;
            }
        }
        Spec::HttpRoute(spec) => {
            let mut record = Record::of(object)?;
            record.mounts.retain(|mount| *mount != location.mount);
            if record.mounts.is_empty() {
                return None;
            }
            spec.rules.retain(|rule| !location.mount.has_rule(rule));
            record.store(&mut narrowed);
        }
        _ => return None,
    }
    Some(narrowed)
}
