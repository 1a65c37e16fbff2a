//! One request of every kind that a FunctionIngress's routes, old and new, can tell apart.
//!
//! A *mount* is the part of a host that a route claims, such as the Prefix `/admin`. Each write is tried on these
//! samples, in place of all the requests that could be sent.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::Effect;
use crate::model::{Conditions, Location, Mount};
use crate::served::Request;
use crate::values::Host;

/// The hosts, mounts, methods and headers that the routes name, from which sample requests are made.
#[derive(Default)]
pub struct Samples {
    hosts: BTreeSet<Host>,
    /// The keys are the mounts' paths in lower case, so that the mounts under one are side by side on any proxy.
    mounts: BTreeMap<String, BTreeSet<Mount>>,
    /// The methods that any route is limited to.
    methods: BTreeSet<String>,
    /// For each Prefix: the conditions with which it would beat a longer path.
    outranking: BTreeMap<Mount, BTreeSet<Conditions>>,
}

impl Samples {
    /// Adds the hosts, mounts, methods and headers that one object routes by, so that each is tried.
    pub fn add_object(&mut self, effect: &Effect) {
        for location in effect.locations() {
            self.hosts.insert(location.host.clone());
        }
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

    /// Adds a location that the spec has and no object serves, so that a write that would catch its requests is
    /// noticed.
    pub fn add_location(&mut self, location: &Location) {
        self.hosts.insert(location.host.clone());
        self.add_mount(&location.mount);
    }

    /// Adds a mount to those that are sampled. A Prefix `/a` adds the Exact path `/a` too, since its own sample is a
    /// path below `/a/`.
    fn add_mount(&mut self, mount: &Mount) {
        let mounts = self
            .mounts
            .entry(mount.path().to_ascii_lowercase())
            .or_default();
        mounts.insert(mount.clone());
        // Some proxies need one entry for `/a` and another for `/a/`, so the two can go different ways. The root has
        // only one form.
        if let Mount::Prefix(path) = mount
            && !mount.is_root()
        {
            mounts.insert(Mount::Exact(path.clone()));
        }
    }

    /// The sampled hosts whose requests a route for `host` could get. For `a.example.com` that is only itself, and for
    /// `*.example.com` it is also `a.example.com`.
    pub fn hosts_under(&self, host: &Host) -> Vec<&Host> {
        if host.is_named() {
            return Vec::from_iter(self.hosts.get(host));
        }
        self.hosts
            .iter()
            .filter(|other| host.covers(other))
            .collect()
    }

    /// The mounts whose requests a route at `mount` could get. For the Prefix `/a`, those are `/a` and `/a/b`, but not
    /// `/ab`.
    ///
    /// Case is ignored, since some proxies ignore it. On the others, that only costs a few needless samples.
    pub fn mounts_under(&self, mount: &Mount) -> Vec<&Mount> {
        let start = mount.path().to_ascii_lowercase();
        let mut under = Vec::new();
        for (path, mounts) in self.mounts.range(start.clone()..) {
            // The paths are sorted, so no later one has this start either.
            if !path.starts_with(&start) {
                break;
            }
            for other in mounts {
                if mount.covers_in_any_case(other) {
                    under.push(other);
                }
            }
        }
        under
    }

    /// The requests to one mount that may go to different places, because of their methods and headers.
    pub fn requests_to(&self, host: &Host, mount: &Mount) -> Vec<Request> {
        let mut requests = Vec::new();
        for conditions in self.conditions_to_try(mount) {
            let request = Request::sample(host, mount, &conditions);
            // Where the conditions leave the method open, each method that a route names is tried too.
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

    /// First no conditions at all, and then each set with which a shorter Prefix would take a request from `mount`.
    ///
    /// On some Gateways, `/` with a match on a header beats `/admin` without one. Only a request with that header shows
    /// it.
    fn conditions_to_try(&self, mount: &Mount) -> Vec<Conditions> {
        let mut to_try = vec![Conditions::default()];
        for path in mount.ancestors() {
            if let Some(conditions) = self.outranking.get(&Mount::Prefix(path.into())) {
                to_try.extend(conditions.iter().cloned());
            }
        }
        to_try
    }
}
