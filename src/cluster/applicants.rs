//! A free path goes to the oldest FunctionIngress that asks for it, in whatever order their passes come.
//!
//! Urgent work goes first and namespaces take turns, so a younger one may be planned before an older one has been looked
//! at. These are the hosts and mounts that each one's spec names, for as long as it may lack some of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::roster::Seniority;
use super::{Claim, Cluster, Dependency};
use crate::api::{Key, Object};
use crate::model::Reason;
use crate::validate;

#[derive(Clone, Default)]
pub struct Applicants {
    /// For each host, the mounts that each applicant names. They are in lower case, since some proxies ignore it.
    by_host: BTreeMap<(Dependency, Seniority), Arc<[Dependency]>>,
    /// Where each is in `by_host`.
    hosts: BTreeMap<Key, (i64, Box<[Dependency]>)>,
}

impl Applicants {
    pub fn remove(&mut self, key: &Key) {
        if let Some((created, hosts)) = self.hosts.remove(key) {
            for host in hosts {
                self.by_host.remove(&(host, (created, key.clone())));
            }
        }
    }
}

impl Cluster {
    pub(super) fn note_applicant(&mut self, function_ingress: &Object) {
        let (key, created) = (&function_ingress.key, function_ingress.meta.created);
        let (hosts, mounts) = validate::asked_places(function_ingress);
        let hosts: Box<[_]> = hosts.iter().map(|host| self.topic(host)).collect();
        let mounts: Arc<[_]> = mounts
            .iter()
            .map(|mount| self.topic(&mount.in_lower_case()))
            .collect();
        self.applicants.remove(key);
        for &host in &hosts {
            self.applicants
                .by_host
                .insert((host, (created, key.clone())), mounts.clone());
        }
        self.applicants.hosts.insert(key.clone(), (created, hosts));
    }

    /// An older FunctionIngress that is due, and that asks for a path which the plan for `key` would take.
    pub(super) fn older_applicant(&self, key: &Key) -> Option<Key> {
        let mut mounts_by_host: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for (claim, _) in self.planned_by.get(key)? {
            if let Claim::Serves(at) = claim {
                mounts_by_host
                    .entry(self.topic(&at.host))
                    .or_default()
                    .insert(self.topic(&at.mount.in_lower_case()));
            }
        }
        let own = self.roster.seniority(key)?;
        for (host, mounts) in mounts_by_host {
            let older = (host, (i64::MIN, Key::default()))..(host, own.clone());
            for ((_, (_, other)), asked) in self.applicants.by_host.range(older) {
                if asked.iter().any(|mount| mounts.contains(mount)) && self.is_about_to_apply(other)
                {
                    return Some(other.clone());
                }
            }
        }
        None
    }

    /// One that was last found to have no grant holds nobody up, however often it is edited, until its grants change.
    fn is_about_to_apply(&self, key: &Key) -> bool {
        let was_refused = self
            .roster
            .get(key)
            .is_some_and(|entry| entry.memo.reason == Some(Reason::NotAllowed));
        self.schedule.is_about_to_start(key) && (!was_refused || self.schedule.has_new_grants(key))
    }
}
