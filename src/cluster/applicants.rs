//! A free path goes to the oldest FunctionIngress that asks for it, in whatever order their passes come.
//!
//! Urgent work goes first and namespaces take turns, so a younger one may be planned before an older one has been
//! looked at. So the hosts and mounts that each spec names are kept here, for as long as it may lack some of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Dependency;
use super::roster::Seniority;
use crate::api::Key;

/// The FunctionIngresses that may still be waiting for a path. Hosts and mounts are kept as hashes.
#[derive(Clone, Default)]
pub struct Applicants {
    /// For each host, the mounts that each applicant names. They are in lower case, since some proxies ignore it.
    by_host: BTreeMap<(Dependency, Seniority), Arc<[Dependency]>>,
    /// When each applicant was created, and its hosts, which together find it in `by_host`.
    hosts: BTreeMap<Key, (i64, Box<[Dependency]>)>,
}

impl Applicants {
    /// Replaces what a FunctionIngress is known to ask for.
    pub fn insert(
        &mut self,
        key: &Key,
        created: i64,
        hosts: Box<[Dependency]>,
        mounts: Arc<[Dependency]>,
    ) {
        self.remove(key);
        for &host in &hosts {
            self.by_host
                .insert((host, (created, key.clone())), mounts.clone());
        }
        self.hosts.insert(key.clone(), (created, hosts));
    }

    pub fn remove(&mut self, key: &Key) {
        if let Some((created, hosts)) = self.hosts.remove(key) {
            for host in hosts {
                self.by_host.remove(&(host, (created, key.clone())));
            }
        }
    }

    /// The applicants for a host that come before this seniority, oldest first, each with the mounts that it names.
    pub fn older_than(
        &self,
        seniority: Seniority,
        host: Dependency,
    ) -> impl Iterator<Item = (&Key, &[Dependency])> {
        let oldest = (i64::MIN, Key::default());
        self.by_host
            .range((host, oldest)..(host, seniority))
            .map(|((_, (_, applicant)), mounts)| (applicant, &**mounts))
    }
}
