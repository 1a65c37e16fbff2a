//! The in-between forms of a route's object, for an edit that no order of whole objects makes safe.

use crate::api::function_ingress::API_VERSION;
use crate::api::{Meta, Object, Spec, Status};
use crate::model::record::is_bookkeeping;
use crate::model::{Location, Record};
use crate::served::{ParsedObject, Profiles};
use crate::values::derived_name;

/// A further object that serves one of `wanted`'s mounts on one host, just as `wanted` will. It has other writers'
/// annotations too, since those may guard.
pub fn copy(wanted: &Object, at: &Location, owner: &Object, profiles: Profiles) -> Object {
    let ParsedObject {
        mut record, proxy, ..
    } = ParsedObject::of(wanted, profiles);
    let mut annotations = wanted.meta.annotations.clone();
    annotations.retain(|key, _| !is_bookkeeping(key));
    let mut spec = wanted.spec.clone();
    let mut entry_points = at.entry_point.clone();
    match &mut spec {
        Spec::Ingress(spec) => {
            spec.rules
                .retain(|rule| rule.host == at.host.as_str() && !rule.paths.is_empty());
            spec.rules
                .iter_mut()
                .for_each(|rule| rule.paths.retain(|path| !path.is_acme_challenge()));
        }
        Spec::HttpRoute(spec) => {
            spec.hostnames.retain(|host| host == at.host.as_str());
            // A rule that matches no mount is there to turn requests away, so it stays.
            let others: Vec<_> = record
                .mounts
                .extract_if(.., |mount| *mount != at.mount)
                .collect();
            spec.rules
                .retain(|rule| others.iter().all(|other| !other.has_rule(rule)));
            // A policy attaches to an HTTPRoute by its name, so no guard of that kind would be on the copy.
            if !std::mem::take(&mut record.attached).is_empty() && !record.guards.is_empty() {
                spec.close();
            }
            entry_points = serde_json::to_string(&spec.parent_refs).unwrap_or_default();
        }
        _ => {}
    }
    let parts = [
        owner.key.namespace(),
        "temporary",
        &entry_points,
        at.host.as_str(),
        &at.mount.to_string(),
    ];
    let key = owner.key.sibling(&derived_name(owner.key.name(), &parts));
    let (labels, owners) = (
        wanted.meta.labels.clone(),
        vec![owner.as_owner(API_VERSION)],
    );
    let meta = Meta {
        annotations,
        labels,
        owners,
        ..Meta::default()
    };
    let mut copy = Object {
        kind: wanted.kind,
        key,
        meta,
        spec,
        status: Status::None,
        unreadable: None,
    };
    if let Some(proxy) = proxy {
        (proxy.reader.share_paths)(&mut copy);
    }
    Record {
        temporary: true,
        ..record
    }
    .stamp(&mut copy, &owner.key);
    copy
}

/// The object without the rule that serves `location`: an Ingress has one for each host, and an HTTPRoute one for each
/// mount. `None` if that is its last.
pub fn without(object: &Object, location: &Location) -> Option<Object> {
    let mut narrowed = object.clone();
    match &mut narrowed.spec {
        Spec::Ingress(spec) => {
            spec.rules
                .retain(|rule| rule.host != location.host.as_str());
            spec.rules.first()?;
        }
        Spec::HttpRoute(spec) => {
            let mut record = Record::of(object)?;
            record.mounts.retain(|mount| *mount != location.mount);
            record.mounts.first()?;
            spec.rules.retain(|rule| !location.mount.has_rule(rule));
            record.store(&mut narrowed);
        }
        _ => return None,
    }
    Some(narrowed)
}
