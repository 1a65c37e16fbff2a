//! One request of every kind that a FunctionIngress's routes, old and new, can tell apart.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::Effect;
use crate::model::{Conditions, Location, Mount};
use crate::served::Request;
use crate::values::Host;

#[derive(Default)]
pub struct Samples {
    hosts: BTreeSet<Host>,
    /// By their paths in lower case, so that the mounts under one are side by side on any proxy.
    mounts: BTreeMap<String, BTreeSet<Mount>>,
    /// The methods that any route is limited to.
    methods: BTreeSet<String>,
    /// For each Prefix: the conditions with which it would beat a longer path.
    outranking: BTreeMap<Mount, BTreeSet<Conditions>>,
}

impl Samples {
    pub fn add_object(&mut self, effect: &Effect) {
        self.hosts
            .extend(effect.locations().map(|location| location.host.clone()));
        for mount in &effect.mounts {
            self.add_mount(mount);
        }
        if let Some(loaded) = &effect.loaded {
            self.methods.extend(loaded.methods());
        }
        for (mount, conditions) in &effect.outranking {
            self.outranking
                .entry(mount.clone())
                .or_default()
                .insert(conditions.clone());
        }
    }

    pub fn add_location(&mut self, location: &Location) {
        self.hosts.insert(location.host.clone());
        self.add_mount(&location.mount);
    }

    fn add_mount(&mut self, mount: &Mount) {
        let mounts = self
            .mounts
            .entry(mount.path().to_ascii_lowercase())
            .or_default();
        mounts.insert(mount.clone());
        // Some proxies need a path of its own for `/a`, beside the one for `/a/`.
        if let Mount::Prefix(path) = mount
            && !mount.is_root()
        {
            mounts.insert(Mount::Exact(path.clone()));
        }
    }

    /// The hosts whose requests a route for this one could get.
    pub fn hosts_under(&self, host: &Host) -> Vec<&Host> {
        if host.is_named() {
            return Vec::from_iter(self.hosts.get(host));
        }
        self.hosts
            .iter()
            .filter(|other| host.covers(other))
            .collect()
    }

    /// The mounts whose requests a route at this one could get.
    pub fn mounts_under(&self, mount: &Mount) -> Vec<&Mount> {
        let start = mount.path().to_ascii_lowercase();
        let mut found = Vec::new();
        for (path, mounts) in self.mounts.range(start.clone()..) {
            if !path.starts_with(&start) {
                break;
            }
            found.extend(
                mounts
                    .iter()
                    .filter(|other| mount.covers_in_any_case(other)),
            );
        }
        found
    }

    /// The requests to one mount that may go to different places.
    pub fn at(&self, host: &Host, mount: &Mount) -> Vec<Request> {
        let mut all = vec![Conditions::default()];
        for path in mount.ancestors() {
            if let Some(conditions) = self.outranking.get(&Mount::Prefix(path.into())) {
                all.extend(conditions.iter().cloned());
            }
        }
        let mut requests = Vec::new();
        for conditions in all {
            let request = Request::sample(host, mount, &conditions);
            if conditions.method.is_none() {
                for method in &self.methods {
                    requests.push(Request {
                        method: method.clone(),
                        ..request.clone()
                    });
                }
            }
            requests.push(request);
        }
        requests
    }
}
