//! The ListenerSets of one secret on one Gateway. Two for one host would conflict, so those who share a secret share the
//! sets, and one of them holds them all. A host stays in the set that it is in, and a new one goes where there is room.

use std::collections::{BTreeMap, BTreeSet};

use super::{Attachment, certificate, election, gateway_policies};
use crate::api::gateway::{Listener, ListenerSetSpec, MAX_LISTENERS, ParentRef};
use crate::api::{Key, Kind, Object, Spec};
use crate::cluster::{Claim, View};
use crate::model::{ListenerSet, Parent, Problem, SharedObject, Support, ValidSpec, acceptance};
use crate::served::ParsedObject;
use crate::served::listener::covers;
use crate::values::{Host, derived_name};

pub struct Request<'a> {
    pub gateway: &'a Key,
    /// Those of the HTTPRoutes that are to attach.
    pub hosts: &'a [&'a Host],
    pub secret: Key,
    pub port: i32,
    /// Whether a listener of the Gateway's own keeps a host.
    pub is_taken: &'a dyn Fn(&str) -> bool,
}

fn first_set(secret: &Key, gateway: &Key) -> Key {
    secret.sibling(&derived_name(
        secret.name(),
        &["listeners", &gateway.to_string()],
    ))
}

/// Whether a listener of the Gateway's own is to get a host's HTTPS requests, so that no ListenerSet may have that host.
///
/// One for the very host would win over ours. A wildcard would lose, and the requests would go round its policies. A set
/// takes a host from every route on it, so all FunctionIngresses have to come to the same answer.
pub fn keeps_host(
    listener: &Listener,
    host: &str,
    gateway: &Key,
    spec: &ValidSpec,
    view: &View,
) -> bool {
    if listener.protocol != "HTTPS" || !Host::parse(host).is_ok_and(|host| covers(listener, &host))
    {
        return false;
    }
    if listener.hostname.as_deref() == Some(host)
        || gateway_policies::listener_has_one(gateway, listener, view)
    {
        return true;
    }
    let Some(secret) = spec.secret() else {
        return false;
    };
    let first = first_set(&spec.key.sibling(secret), gateway);
    let is_in_set = view
        .detail_of(&Claim::Listens(first.clone(), host.into()))
        .is_some();
    let is_named = |parent: &Parent| {
        parent.gateway == *gateway && parent.section.as_ref() == Some(&listener.name)
    };
    let is_own_choice =
        spec.parents.iter().any(is_named) && spec.hosts().any(|own| own.as_str() == host);
    if is_in_set {
        // Others' routes may be on that set's listener, and would then get this one's requests.
        return is_own_choice
            && view
                .others(&Claim::Needs(SharedObject::ListenerSet(first)))
                .next()
                .is_none();
    }
    let is_needed = view
        .others(&Claim::OnOwnListener(gateway.to_string(), host.into()))
        .next()
        .is_some();
    is_own_choice || is_needed || gateway_policies::are_unknown(gateway, view)
}

/// Gives the sets that the routes attach to.
pub fn share(
    request: &Request,
    spec: &ValidSpec,
    view: &View,
    result: &mut Attachment,
) -> BTreeSet<Key> {
    let Request {
        gateway,
        secret,
        port,
        is_taken,
        ..
    } = request;
    let first = first_set(secret, gateway);
    let set_of = |host: &str| {
        view.detail_of(&Claim::Listens(first.clone(), host.into()))
            .map(|name| first.sibling(name))
    };
    let own_hosts = || {
        request
            .hosts
            .iter()
            .map(|host| host.as_str())
            .filter(|host| !host.is_empty() && !is_taken(host))
    };

    if let Some(holder) =
        election::lost_to(&SharedObject::ListenerSet(first.clone()), 0, || None, view)
    {
        let sets: BTreeSet<_> = own_hosts()
            .map(|host| set_of(host).unwrap_or_else(|| first.clone()))
            .collect();
        // Of its spec, only the parent matters here, and that is known.
        let parent_ref = ParentRef::new(Kind::Gateway, gateway, None);
        let spec = Spec::ListenerSet(ListenerSetSpec {
            parent_ref,
            ..ListenerSetSpec::default()
        });
        let found = sets
            .iter()
            .filter_map(|key| view.get_without_spec(Kind::ListenerSet, key));
        let found = found.map(|set| Object {
            spec: spec.clone(),
            ..set
        });
        result
            .delays
            .extend(match own_hosts().find(|host| set_of(host).is_none()) {
                Some(host) => Some(Problem::NoListenerYet {
                    set: first.clone(),
                    host: host.to_string(),
                    holder: holder.key.clone(),
                }),
                None => found
                    .into_iter()
                    .find_map(|set| acceptance::check(&set, Some(&set))),
            });
        return sets;
    }

    let mut hosts = certificate::hosts(spec, secret, view);
    // A host keeps its listener until its routes have left it.
    let is_ours = |need: &Support| matches!(need, Support::Shared(SharedObject::ListenerSet(key)) if ListenerSet::first_beside(key) == first);
    let own = view
        .own
        .iter()
        .map(|object| ParsedObject::of(object, view.profiles()));
    for host in own
        .filter(|parsed| parsed.needs().iter().any(is_ours))
        .flat_map(|parsed| parsed.hosts())
    {
        if !host.is_any() && !hosts.iter().any(|listed| listed == host.as_str()) {
            hosts.push(host.as_str().into());
        }
    }
    hosts.retain(|host| !is_taken(host));

    let mut places: Vec<_> = view.unrecorded(|| hosts.iter().map(|host| set_of(host)).collect());
    let mut sizes = BTreeMap::new();
    places
        .iter()
        .flatten()
        .for_each(|key| *sizes.entry(key.clone()).or_insert(0) += 1);
    let mut keys = (1..)
        .map(|number| ListenerSet::numbered(&first, number))
        .peekable();
    for place in places.iter_mut().filter(|place| place.is_none()) {
        while keys
            .next_if(|key| sizes.get(key) >= Some(&MAX_LISTENERS))
            .is_some()
        {}
        *place = keys.peek().cloned();
        place
            .iter()
            .for_each(|key| *sizes.entry(key.clone()).or_insert(0) += 1);
    }
    let mut sets: BTreeMap<Key, Vec<String>> = BTreeMap::new();
    places
        .into_iter()
        .flatten()
        .zip(hosts)
        .for_each(|(key, host)| sets.entry(key).or_default().push(host));

    let has_own_host =
        |hosts: &[String]| own_hosts().any(|own| hosts.iter().any(|host| host == own));
    let attached = sets
        .iter()
        .filter(|(_, hosts)| has_own_host(hosts))
        .map(|(key, _)| key.clone())
        .collect();
    sets.retain(|key, _| result.listener_sets.iter().all(|set| set.key != *key));
    let set = |(key, hosts)| ListenerSet {
        key,
        gateway: (*gateway).clone(),
        secret: secret.clone(),
        hosts,
        port: *port,
    };
    result.listener_sets.extend(sets.into_iter().map(set));
    attached
}
