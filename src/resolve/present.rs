//! What exists under the names that are wanted, and who else leans on what is no longer wanted.

use std::borrow::Cow;

use super::{certificate, election, gateways, grants};
use crate::api::{Key, Kind, Object};
use crate::cluster::{Claim, View};
use crate::model::{Present, Record, Settings, SharedObject, Support, Wanted, record};
use crate::served::{ParsedObject, Proxies};

pub fn present<'a>(
    function_ingress: &'a Object,
    wanted: &Wanted,
    is_granted: bool,
    settings: &Settings,
    view: &'a View,
) -> Present<'a> {
    let mut present = Present {
        function_ingress,
        own: &view.own,
        in_the_way: Vec::new(),
        inherited: Vec::new(),
        needed_by_others: Vec::new(),
        replaced: Vec::new(),
        revoked: grants::revoked(is_granted, settings, view),
        ingress_version: view.capabilities().api_version(Kind::Ingress),
    };
    let is_own =
        |object: &Object| Object::find(&view.own, object.kind, object.key.name()).is_some();
    for wanted in &wanted.objects {
        let object = &wanted.object;
        // Only the winner of the election wants a shared object.
        if let Some(other) = (!is_own(object))
            .then(|| view.get(object.kind, &object.key).found())
            .flatten()
        {
            let can_change_hands = match other.kind {
                Kind::Certificate => certificate::can_change_hands(&other, view),
                Kind::ListenerSet => record::owner_of(&other).is_some(),
                Kind::ReferenceGrant => Record::of(&other).is_some(),
                _ => false,
            };
            if can_change_hands {
                &mut present.inherited
            } else {
                &mut present.in_the_way
            }
            .push(other);
        }
        if let Some(secret) = wanted.asks_for()
            && let Some(found) = view.get(Kind::Certificate, &secret).found()
            && !is_own(&found)
            && certificate::can_change_hands(&found, view)
        {
            present.inherited.push(found);
        }
    }

    for object in view
        .own
        .iter()
        .filter(|object| matches!(object.kind, Kind::Ingress | Kind::ListenerSet))
    {
        let parsed = ParsedObject::of(object, view.profiles());
        let Some(Support::Shared(shared)) = parsed.provides() else {
            continue;
        };
        let successor = election::lost_to(
            &shared,
            rank_as_others_see_it(&parsed, &shared, view),
            || None,
            view,
        );
        // A ListenerSet is not replaced, but changes hands.
        if object.kind == Kind::Ingress && successor.is_some_and(|successor| !successor.is_pending)
        {
            present.replaced.push(object.id());
        } else if view.others(&Claim::Needs(shared)).next().is_some() {
            present.needed_by_others.push(object.id());
        }
    }
    present
}

/// A holder that no longer needs the object has none.
fn rank_as_others_see_it(parsed: &ParsedObject, shared: &SharedObject, view: &View) -> u8 {
    parsed
        .record
        .host_rank
        .filter(|_| view.is_made_by(&Claim::Needs(shared.clone()), view.key))
        .unwrap_or(0)
}

/// The proxy of each class and each Gateway that the FunctionIngress has routes on, or is to.
pub fn proxies(wanted: &Wanted, view: &View) -> Proxies {
    let mut proxies = Proxies::new(view.profiles());
    let own = view.own.iter().filter(|object| object.kind.is_route());
    let own = own.map(|object| (object, Cow::Owned(Record::of(object).unwrap_or_default())));
    let wanted = wanted
        .objects
        .iter()
        .map(|wanted| (&wanted.object, Cow::Borrowed(&wanted.record)));
    // What is wanted knows best, so it comes first.
    for (object, record) in wanted.chain(own) {
        if let (Some(class), Some(name)) = (object.class(), &record.proxy) {
            proxies.note(class, || view.profiles().named(name));
        }
        for parent in object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.parent_refs)
        {
            let (kind, key) = parent.target(object.key.namespace());
            proxies.note(&key.to_string(), || {
                let (namespace, name) = record.parents.first()?.0.split_once('/')?;
                let gateway = if kind == Kind::Gateway {
                    key.clone()
                } else {
                    Key::new(namespace, name)
                };
                gateways::proxy_of(&view.get(Kind::Gateway, &gateway).found()?, view).ok()
            });
        }
    }
    proxies
}
