//! The ListenerSets of one secret on one Gateway.
//!
//! Two sets for one host would conflict, so those who share a secret share the sets, and one of them holds them all. A
//! host stays in the set that it is in, and a new one goes where there is room.
//!
//! A *set* here is always a ListenerSet, which adds HTTPS listeners to a Gateway. The *holder* is the FunctionIngress
//! that is elected to write the sets, and the others are *guests*. A listener of the Gateway's own *keeps* a host if it
//! has to go on getting that host's requests, which a set's listener would take from it.

use std::collections::{BTreeMap, BTreeSet};

use super::admission::Admission;
use super::parent_listeners::is_explicitly_named;
use super::resolved::Attachment;
use super::{certificate, election, gateway_policies};
use crate::api::gateway::{Listener, ListenerSetSpec, MAX_LISTENERS, ParentReference};
use crate::api::{Key, Kind, Object, Spec};
use crate::cluster::{Claim, View};
use crate::model::{ListenerSet, Problem, SharedObject, Support, acceptance};
use crate::served::ParsedObject;
use crate::served::listener::covers;
use crate::values::{Host, derived_name};

/// Whether a ListenerSet may have a listener for a host. Each of its listeners is for one hostname, so `domain: ""`
/// gets none, and nor does a host that the Gateway keeps.
pub fn can_have(host: &Host, admission: Admission, view: &View) -> bool {
    !host.is_any() && !is_kept_by_gateway(host.as_str(), admission, view)
}

/// Whether a host has to stay on one of the Gateway's own listeners, and so out of every set.
fn is_kept_by_gateway(host: &str, admission: Admission, view: &View) -> bool {
    listeners_keeping(host, admission, view).next().is_some()
}

/// The Gateway's own listeners that keep a host from the ListenerSets. If there are any, the host is served through
/// these or not at all.
pub fn listeners_keeping<'a>(
    host: &'a str,
    admission: Admission<'a>,
    view: &'a View,
) -> impl Iterator<Item = &'a Listener> {
    let listeners = admission.listeners.iter();
    listeners.filter(move |listener| keeps_host(listener, host, admission, view))
}

/// Whether a listener of the Gateway's own is to get a host's HTTPS requests, so that no ListenerSet may have the host.
/// The usual question is whether `shop.example.com` stays on a listener for `*.example.com`.
///
/// A set takes a host from every route on the Gateway, so all FunctionIngresses have to come to the same answer. That
/// is why this asks what the others rely on, and not only what this spec wants.
fn keeps_host(listener: &Listener, host: &str, admission: Admission, view: &View) -> bool {
    let Admission { gateway, spec, .. } = admission;
    let is_https_for_host =
        listener.protocol == "HTTPS" && Host::parse(host).is_ok_and(|host| covers(listener, &host));
    if !is_https_for_host {
        return false;
    }
    // A listener for the very host would win over a set's. A wildcard would lose, and the requests would then go round
    // any policy that it has.
    if listener.hostname.as_deref() == Some(host)
        || gateway_policies::has_own_policy(gateway, listener, view)
    {
        return true;
    }
    // Sets belong to a secret, so a spec that names none has no set to keep the host from.
    let Some(secret) = spec.secret() else {
        return false;
    };

    let first_set = first_set_key(&spec.key.sibling(secret), gateway);
    // The user chose this listener by `sectionName`. That counts only for the spec's own hosts, and not for those of
    // others who share the secret.
    let is_users_choice = is_explicitly_named(listener, gateway, spec)
        && spec.hosts().any(|own| own.as_str() == host);
    if set_with_host(&first_set, host, view).is_some() {
        // The host is in a set already, and leaves it only if nobody else uses the sets. Others' routes may be on that
        // set's listener, and would get this FunctionIngress's requests if its routes alone moved off it.
        return is_users_choice
            && !is_claimed_by_others(&Claim::Needs(SharedObject::ListenerSet(first_set)), view);
    }
    // The host is in no set yet. It stays out if another FunctionIngress serves it on the Gateway's own listener, or if
    // this listener may have a policy that cannot be read.
    let is_needed_by_others = is_claimed_by_others(
        &Claim::OnOwnListener(gateway.to_string(), host.into()),
        view,
    );
    is_users_choice || is_needed_by_others || gateway_policies::are_unknown(gateway, view)
}

/// Whether the objects of any other FunctionIngress make this claim, such as that they need a set.
fn is_claimed_by_others(claim: &Claim, view: &View) -> bool {
    view.other_holders(claim).next().is_some()
}

/// The key of a secret's first ListenerSet on a Gateway, in the secret's namespace, whether or not it exists. It depends
/// on those two alone, so all who share the secret arrive at it, and their election goes by it. Further ones add `-2`,
/// `-3` and so on. Clusters have these names, so what goes into the hash can never change.
fn first_set_key(secret: &Key, gateway: &Key) -> Key {
    secret.sibling(&derived_name(
        secret.name(),
        &["listeners", &gateway.to_string()],
    ))
}

/// The set that has a listener for a host now: `first_set`, or one of those that are named after it.
fn set_with_host(first_set: &Key, host: &str, view: &View) -> Option<Key> {
    let name = view.detail_of(&Claim::Listens(first_set.clone(), host.into()))?;
    Some(first_set.sibling(name))
}

/// The sets of one secret on one Gateway, as one FunctionIngress sees them.
pub struct SharedSets<'a> {
    admission: Admission<'a>,
    secret: &'a Key,
    /// The port of each listener.
    port: i32,
    first_set: Key,
    view: &'a View<'a>,
}

impl<'a> SharedSets<'a> {
    pub fn new(admission: Admission<'a>, secret: &'a Key, port: i32, view: &'a View<'a>) -> Self {
        Self {
            admission,
            secret,
            port,
            first_set: first_set_key(secret, admission.gateway),
            view,
        }
    }

    /// Gives the sets that the routes attach to, after electing who writes them. If this FunctionIngress does, the sets
    /// are added to `attachment` to be written. If another does, any reason to wait for it is added.
    pub fn join(&self, attachment: &mut Attachment) -> BTreeSet<Key> {
        let mut own_hosts = Vec::new();
        for host in self.admission.hosts {
            if can_have(host, self.admission, self.view) {
                own_hosts.push(host.as_str());
            }
        }
        let shared = SharedObject::ListenerSet(self.first_set.clone());
        match election::lost_to(&shared, election::NO_RANK, || None, self.view) {
            Some(holder) => self.join_as_guest(&own_hosts, holder.key, attachment),
            None => self.join_as_holder(&own_hosts, attachment),
        }
    }

    /// Gives the sets, written by `holder`, that have `own_hosts`. A host that is in none of them yet attaches to the
    /// first, until the holder adds it. That wait, or a set that the Gateway has not accepted, is added to `attachment`
    /// as a delay, which keeps the FunctionIngress from being Ready.
    fn join_as_guest(
        &self,
        own_hosts: &[&str],
        holder: &Key,
        attachment: &mut Attachment,
    ) -> BTreeSet<Key> {
        let mut sets = BTreeSet::new();
        let mut first_unlisted = None;
        for &host in own_hosts {
            if let Some(set) = set_with_host(&self.first_set, host, self.view) {
                sets.insert(set);
            } else {
                sets.insert(self.first_set.clone());
                first_unlisted.get_or_insert(host);
            }
        }
        if let Some(host) = first_unlisted {
            attachment.delays.push(Problem::NoListenerYet {
                set: self.first_set.clone(),
                host: host.to_string(),
                holder: holder.clone(),
            });
        } else if let Some(problem) = sets.iter().find_map(|set| self.why_not_accepted(set)) {
            attachment.delays.push(problem);
        }
        sets
    }

    /// Why the Gateway has not accepted a set that exists. A guest has to look for itself, because the set is not among
    /// its own objects.
    fn why_not_accepted(&self, set: &Key) -> Option<Problem> {
        // The spec of a set that many share is slow to read. Only its parent matters here, and that is known.
        let without_spec = self.view.get_without_spec(Kind::ListenerSet, set)?;
        let spec = Spec::ListenerSet(ListenerSetSpec {
            parent_ref: ParentReference::new(Kind::Gateway, self.admission.gateway, None),
            ..ListenerSetSpec::default()
        });
        let set = Object {
            spec,
            ..without_spec
        };
        // This compares a wanted object with the present one, and then reads its status. A guest wants the set as it
        // is.
        acceptance::check(&set, Some(&set))
    }

    /// Adds the sets for everyone's hosts to `attachment`, since the holder writes them for its guests too. Gives only
    /// those that have one of `own_hosts`, for its own routes to attach to.
    fn join_as_holder(&self, own_hosts: &[&str], attachment: &mut Attachment) -> BTreeSet<Key> {
        let mut attached = BTreeSet::new();
        for (key, hosts) in self.distribute(self.everyones_hosts()) {
            if hosts.iter().any(|host| own_hosts.contains(&host.as_str())) {
                attached.insert(key.clone());
            }
            // Another parent on the same Gateway may have added the set already.
            if attachment.listener_sets.iter().all(|set| set.key != key) {
                attachment.listener_sets.push(ListenerSet {
                    key,
                    gateway: self.admission.gateway.clone(),
                    secret: self.secret.clone(),
                    hosts,
                    port: self.port,
                });
            }
        }
        attached
    }

    /// The hosts that need a listener in one of the sets: those of all who share the secret, unless the Gateway keeps
    /// them. A host that has been taken out of the spec keeps its listener until its routes have left it.
    fn everyones_hosts(&self) -> Vec<String> {
        let view = self.view;
        let mut hosts = certificate::hosts(self.admission.spec, self.secret, view);
        // Add the hosts that our existing routes still serve through these sets.
        for object in &view.own {
            let parsed = ParsedObject::of(object, view.profiles());
            if !parsed.needs().iter().any(|need| self.includes(need)) {
                continue;
            }
            for host in parsed.hosts() {
                if !host.is_any() && !hosts.iter().any(|listed| listed == host.as_str()) {
                    hosts.push(host.as_str().into());
                }
            }
        }
        hosts.retain(|host| !is_kept_by_gateway(host, self.admission, view));
        hosts
    }

    /// Whether something that an existing route depends on is one of these sets: the first, or one that is numbered
    /// after it.
    fn includes(&self, need: &Support) -> bool {
        match need {
            Support::Shared(SharedObject::ListenerSet(set)) => {
                ListenerSet::first_of_family(set) == self.first_set
            }
            _ => false,
        }
    }

    /// The hosts of each set, since a set has room for only 64 listeners. A host stays in the set that it is in,
    /// because its routes attach to that set by name. A new one goes in the first that has room.
    fn distribute(&self, hosts: Vec<String>) -> BTreeMap<Key, Vec<String>> {
        // Count the hosts that stay first, so that a new host cannot take the place of one that comes later in the
        // list.
        let mut current_sets = Vec::new();
        let mut sizes: BTreeMap<Key, usize> = BTreeMap::new();
        for host in &hosts {
            let current = self
                .view
                .untracked(|| set_with_host(&self.first_set, host, self.view));
            if let Some(set) = &current {
                *sizes.entry(set.clone()).or_default() += 1;
            }
            current_sets.push(current);
        }

        let mut sets: BTreeMap<Key, Vec<String>> = BTreeMap::new();
        let mut number = 1;
        for (host, current) in hosts.into_iter().zip(current_sets) {
            let set = match current {
                Some(set) => set,
                None => self.take_room(&mut number, &mut sizes),
            };
            sets.entry(set).or_default().push(host);
        }
        sets
    }

    /// Counts one more listener in the first set that has room, and gives that set. The search starts at the set with
    /// this `number`, which is left where it ends, so that full sets are passed over only once.
    fn take_room(&self, number: &mut u32, sizes: &mut BTreeMap<Key, usize>) -> Key {
        loop {
            let set = ListenerSet::numbered(&self.first_set, *number);
            let size = sizes.entry(set.clone()).or_default();
            if *size < MAX_LISTENERS {
                *size += 1;
                return set;
            }
            *number += 1;
        }
    }
}
