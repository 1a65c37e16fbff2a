//! The parts of a team's objects that no grant covers any more. It goes by the objects alone.

use super::Asked;
use super::verdict::{self, Verdict};
use crate::api::{Kind, Spec};
use crate::cluster::View;
use crate::model::{Revoked, Settings, Team};
use crate::served::ParsedObject;

/// `is_granted` is whether the FunctionIngress's present spec is.
pub fn revoked(is_granted: bool, settings: &Settings, view: &View) -> Vec<Revoked> {
    let own = Team::of(view.key, settings)
        .into_iter()
        .flat_map(|_| &view.own)
        .filter(|it| !it.meta.terminating);
    own.filter_map(|object| part_of(&ParsedObject::of(object, view.profiles()), is_granted, view))
        .collect()
}

fn part_of(parsed: &ParsedObject, is_granted: bool, view: &View) -> Option<Revoked> {
    let ParsedObject { object, record, .. } = parsed;
    let is_refused = |asked: &Asked| matches!(verdict::of(asked, view), Verdict::Refused(_));
    let served = parsed.object.host_names();
    let (mut hosts, mut mounts) = (whole_hosts(parsed), Vec::new());
    hosts.retain(|host| is_refused(&Asked::WholeHost(host)));

    let is_all_refused = match &record.uses {
        Some(uses) => uses
            .everywhere
            .iter()
            .any(|used| is_refused(&Asked::Use(used.clone()))),
        // It was written before grants applied, so only the spec says where it leads.
        None => !is_granted && view.cannot_read(Kind::DomainGrant, "").is_none(),
    };
    if is_all_refused {
        hosts.extend(&served);
    }
    let is_lost = |host, mount: &_| is_refused(&Asked::Mount(host, Clone::clone(mount)));
    let (lost, left): (Vec<_>, Vec<_>) = served.iter().copied().partition(|host| {
        !record.mounts.is_empty() && record.mounts.iter().all(|mount| is_lost(host, mount))
    });
    hosts.extend(lost);
    for mount in &record.mounts {
        let mut used = record
            .uses
            .iter()
            .flat_map(|uses| &uses.at)
            .filter(|(at, _)| at == mount);
        // An HTTPRoute has each of its mounts on each of its hosts.
        if left
            .iter()
            .any(|host| !hosts.contains(host) && is_lost(host, mount))
            || used.any(|(_, used)| is_refused(&Asked::Use(used.clone())))
        {
            mounts.push(mount.clone());
        }
    }
    let hosts: Vec<_> = hosts.into_iter().map(String::from).collect();
    (!hosts.is_empty() || !mounts.is_empty()).then(|| Revoked {
        object: (*object).clone(),
        hosts,
        mounts,
    })
}

/// The hosts that an object has a say over, such as which certificate they have.
fn whole_hosts<'a>(parsed: &ParsedObject<'a>) -> Vec<&'a str> {
    let ParsedObject { object, record, .. } = parsed;
    let mut hosts: Vec<_> = match &object.spec {
        Spec::Ingress(spec) => spec
            .tls
            .iter()
            .filter(|_| record.tls)
            .flat_map(|entry| &entry.hosts)
            .collect(),
        Spec::Certificate(spec) => spec.dns_names.iter().collect(),
        Spec::ListenerSet(spec) => spec
            .listeners
            .iter()
            .filter_map(|listener| listener.hostname.as_ref())
            .collect(),
        _ => Vec::new(),
    };
    let has_say = record.redirects || record.uses.as_ref().is_some_and(|uses| uses.whole_hosts);
    let served = parsed.object.host_names().into_iter().filter(|_| has_say);
    hosts.drain(..).map(String::as_str).chain(served).collect()
}

/// All that an object has, unless it was written before grants applied.
pub(super) fn asked_by<'a>(parsed: &ParsedObject<'a>) -> Vec<Asked<'a>> {
    let Some(uses) = &parsed.record.uses else {
        return Vec::new();
    };
    let mounts = |host| {
        parsed
            .record
            .mounts
            .iter()
            .map(move |mount| Asked::Mount(host, mount.clone()))
    };
    let used = uses
        .everywhere
        .iter()
        .chain(uses.at.iter().map(|(_, used)| used))
        .cloned()
        .map(Asked::Use);
    let hosts = whole_hosts(parsed).into_iter().map(Asked::WholeHost);
    parsed
        .object
        .host_names()
        .into_iter()
        .flat_map(mounts)
        .chain(hosts)
        .chain(used)
        .collect()
}
