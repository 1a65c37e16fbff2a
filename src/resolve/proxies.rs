//! Which proxy reads each of a FunctionIngress's routes, old and new.
//!
//! An object's *record* is the annotation in which the operator notes what it wrote there, and for which proxy.

use super::parent;
use crate::api::{Key, Kind, Object};
use crate::cluster::View;
use crate::model::{Record, Wanted};
use crate::served::{Profile, Proxies};

/// The proxy of each class and each Gateway that the FunctionIngress has routes on, or is to. Proxies read the same
/// path differently, so this is needed to tell where a request goes before and after each write.
pub fn proxies(wanted: &Wanted, view: &View) -> Proxies {
    let mut proxies = Proxies::new(view.profiles());
    // The first answer for a class or a Gateway stands. Wanted objects go first, because their proxy was worked out in
    // this pass, and an existing object's may be out of date.
    for wanted in &wanted.objects {
        note_proxies_of(&wanted.object, &wanted.record, view, &mut proxies);
    }
    for route in view.own.iter().filter(|object| object.kind.is_route()) {
        let record = Record::of(route).unwrap_or_default();
        note_proxies_of(route, &record, view, &mut proxies);
    }
    proxies
}

/// Notes the proxy of an Ingress's class, or of each of an HTTPRoute's parents, unless that has one already. An
/// Ingress's comes from its record, which outlasts the IngressClass.
fn note_proxies_of(object: &Object, record: &Record, view: &View, proxies: &mut Proxies) {
    if let Some(class) = object.class()
        && let Some(name) = &record.proxy
    {
        proxies.note(class, || view.profiles().named(name));
    }
    if let Some(http_route) = object.http_route() {
        for parent_ref in &http_route.parent_refs {
            let (kind, key) = parent_ref.target(object.key.namespace());
            proxies.note(&key.to_string(), || {
                proxy_of_parent(kind, &key, record, view)
            });
        }
    }
}

/// The implementation behind an HTTPRoute's parent, which is a Gateway or a ListenerSet with this `key`. A ListenerSet
/// is not read, but is taken to be on the first Gateway in the record.
///
/// Gives `None` if the record lists no Gateway, even for a parent that is one, or if the Gateway or its implementation
/// is unknown.
fn proxy_of_parent(
    kind: Kind,
    key: &Key,
    record: &Record,
    view: &View,
) -> Option<&'static Profile> {
    // The record has each Gateway as `namespace/name`, with a listener.
    let (first_gateway, _) = record.parents.first()?;
    let (namespace, name) = first_gateway.split_once('/')?;
    let gateway_key = if kind == Kind::Gateway {
        key.clone()
    } else {
        Key::new(namespace, name)
    };
    let gateway = view.get(Kind::Gateway, &gateway_key).found()?;
    parent::profile_of_gateway(&gateway, view).ok()
}
