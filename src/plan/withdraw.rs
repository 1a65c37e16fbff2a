//! A route is withdrawn if it lacks a guard that its policy asks for, or a grant, and the plan leaves it so.
//!
//! These writes do not keep to the rules of order: a guard and a grant come before keeping a route up.

use std::collections::{BTreeMap, BTreeSet};

use super::fate::Target;
use super::write::Write;
use crate::api::gateway::Rule;
use crate::api::{Id, Object, Spec};
use crate::model::{Mount, Record, Revoked, UnguardedRoute};
use crate::served::{ParsedObject, Profiles};

pub struct Withdrawal {
    /// It is not needed once all of these are written.
    pub mended_by: Vec<Id>,
    /// The writes to try until one works: an object's other hosts and mounts stay if they can.
    pub ways: Vec<Write>,
    /// It is for want of a grant. The team that it is about must not be able to put it off.
    pub is_revocation: bool,
}

pub fn withdrawals(
    open: &[UnguardedRoute],
    revoked: &[Revoked],
    targets: &[Target],
    profiles: Profiles,
) -> Vec<Withdrawal> {
    let open = open.iter().map(|it| (&it.object, &[][..], &it.mounts));
    let revoked_ids = BTreeSet::from_iter(revoked.iter().map(|it| it.object.id()));
    let mut parts: BTreeMap<Id, (_, Vec<_>, Vec<_>)> = BTreeMap::new();
    for (object, hosts, mounts) in open.chain(
        revoked
            .iter()
            .map(|it| (&it.object, &it.hosts[..], &it.mounts)),
    ) {
        let part = parts
            .entry(object.id())
            .or_insert((object, Vec::new(), Vec::new()));
        part.1.extend_from_slice(hosts);
        part.2.extend_from_slice(mounts);
    }
    let withdrawal = |(object, hosts, mounts): (&Object, Vec<_>, Vec<_>)| {
        let update =
            without(object, &hosts, &mounts).map(|new| Write::unordered(Some(object), new));
        let ways = update
            .into_iter()
            .chain([Write::delete(object.clone())])
            .collect();
        Withdrawal {
            mended_by: mended_by(object, targets, profiles),
            ways,
            is_revocation: revoked_ids.contains(&object.id()),
        }
    };
    parts.into_values().map(withdrawal).collect()
}

/// If the object itself is as it should be, the fault is in what it refers to.
fn mended_by(object: &Object, targets: &[Target], profiles: Profiles) -> Vec<Id> {
    let is_wrong = |target: &&Target| !target.is_settled();
    if !targets
        .iter()
        .any(|target| *target.new == *object && !is_wrong(&target))
    {
        return vec![object.id()];
    }
    let needs = ParsedObject::of(object, profiles).needs();
    let is_needed = |target: &&Target| {
        ParsedObject::of(&target.new, profiles)
            .provides()
            .is_some_and(|it| needs.contains(&it))
    };
    targets
        .iter()
        .filter(is_wrong)
        .filter(is_needed)
        .map(|target| target.new.id())
        .collect()
}

/// What is left of an object without these hosts and mounts, if anything is.
fn without(object: &Object, hosts: &[String], mounts: &[Mount]) -> Option<Object> {
    let mut left = object.clone();
    let stays = |host: &String| !hosts.contains(host);
    let has_some = match &mut left.spec {
        // An Ingress has one mount.
        Spec::Ingress(spec) => {
            spec.rules.retain(|rule| stays(&rule.host));
            spec.tls
                .iter_mut()
                .for_each(|entry| entry.hosts.retain(stays));
            spec.tls.retain(|entry| !entry.hosts.is_empty());
            let holds_host = Record::of(object).is_some_and(|record| record.host_rank.is_some());
            mounts.is_empty()
                && spec
                    .rules
                    .iter()
                    .any(|rule| rule.is_route() && (holds_host || !rule.paths.is_empty()))
        }
        Spec::HttpRoute(spec) => {
            let mut record = Record::of(object)?;
            drop_rules(&mut spec.rules, &record.mounts, mounts);
            record.mounts.retain(|mount| !mounts.contains(mount));
            record
                .uses
                .iter_mut()
                .for_each(|uses| uses.at.retain(|(mount, _)| !mounts.contains(mount)));
            // With no hostnames it would serve every host.
            spec.hostnames.retain(stays);
            let has_some =
                !record.mounts.is_empty() && (hosts.is_empty() || !spec.hostnames.is_empty());
            record.store(&mut left);
            has_some
        }
        Spec::Certificate(spec) => {
            spec.dns_names.retain(stays);
            !spec.dns_names.is_empty()
        }
        Spec::ListenerSet(spec) => {
            spec.listeners
                .retain(|listener| listener.hostname.iter().all(stays));
            !spec.listeners.is_empty()
        }
        _ => false,
    };
    (has_some && left.spec != object.spec).then_some(left)
}

/// A rule that matches no mount turns some requests away, and belongs to the mount before it.
fn drop_rules(rules: &mut Vec<Rule>, all: &[Mount], dropped: &[Mount]) {
    let mut is_dropped = false;
    rules.retain(|rule| {
        if let Some(mount) = all.iter().find(|mount| mount.has_rule(rule)) {
            is_dropped = dropped.contains(mount);
        }
        !is_dropped
    });
}
