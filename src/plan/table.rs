//! A routing table: which location gets a request, and what becomes of it there.
//!
//! A request is itself written as a location, and stands for all those that nothing more specific would get.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::Behaviour;
use crate::model::{Location, Mount};

#[derive(Clone, Default)]
pub struct Table {
    /// Where several objects serve one location, the proxy may pick any of them.
    entries: BTreeMap<Location, Vec<Behaviour>>,
}

/// The location that gets a request, on all listeners, and what may become of the request there.
#[derive(Default)]
pub struct Answer {
    pub location: Option<Location>,
    pub behaviours: Vec<Behaviour>,
}

impl Table {
    pub fn replace(&mut self, old: &[(Location, Behaviour)], new: &[(Location, Behaviour)]) {
        for (location, behaviour) in old {
            if let Some(all) = self.entries.get_mut(location)
                && let Some(at) = all.iter().position(|found| found == behaviour)
            {
                all.swap_remove(at);
            }
        }
        for (location, behaviour) in new {
            self.entries.entry(location.clone()).or_default().push(*behaviour);
        }
    }

    /// The behaviours at exactly this location.
    pub fn at(&self, location: &Location) -> &[Behaviour] {
        self.entries.get(location).map_or(&[], Vec::as_slice)
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.entries.keys()
    }

    /// The most specific host wins, and on it the longest mount.
    pub fn answer(&self, request: &Location) -> Answer {
        let wildcards = request.host.match_indices('.').map(|(at, _)| format!("*{}", &request.host[at..]));
        for host in std::iter::once(request.host.clone()).chain(wildcards).chain([String::new()]) {
            let above = request.mount.ancestors().map(|path| Mount::Prefix(path.into()));
            let mut location = Location { host, ..request.clone() };
            for mount in std::iter::once(request.mount.clone()).chain(above) {
                location.mount = mount;
                let mut behaviours = self.at(&location).to_vec();
                if !location.listener.is_empty() {
                    behaviours.extend(self.at(&location.on_all_listeners()));
                }
                if !behaviours.is_empty() {
                    return Answer { location: Some(location.on_all_listeners()), behaviours };
                }
            }
        }
        Answer::default()
    }
}

impl Answer {
    /// Whether a request that gets this answer may well get `other`'s behaviour.
    pub fn includes(&self, other: &Self) -> bool {
        self.behaviours.iter().any(|behaviour| other.behaviours.contains(behaviour))
    }
}

/// One request of every kind that some locations can tell apart.
#[derive(Clone, Default)]
pub struct Requests {
    listeners: BTreeSet<(String, String)>,
    hosts: BTreeSet<String>,
    mounts: BTreeSet<Mount>,
}

impl Requests {
    pub fn for_locations<'a>(locations: impl Iterator<Item = &'a Location>) -> Self {
        let mut all = Self::default();
        for Location { entry_point, listener, host, mount } in locations.cloned() {
            all.listeners.insert((entry_point, listener));
            all.hosts.insert(host);
            all.mounts.insert(mount);
        }
        all
    }

    /// One on each host of each listener.
    pub fn for_mount(&self, mount: &Mount) -> impl Iterator<Item = Location> {
        let places = self.listeners.iter().flat_map(|listener| self.hosts.iter().map(move |host| (listener, host)));
        places.map(|((entry_point, listener), host)| Location::on_gateway(entry_point, listener, host, mount))
    }

    /// Those that `location` could get.
    pub fn under(&self, location: &Location) -> impl Iterator<Item = Location> {
        let hosts: Vec<_> = self.hosts.iter().filter(|host| Location::host_covers(&location.host, host)).collect();
        let (mut requests, first) = (Vec::new(), (location.entry_point.clone(), String::new()));
        for mount in self.mounts.iter().filter(|mount| location.mount.covers(mount)) {
            for (entry_point, listener) in self.listeners.range(first.clone()..).take_while(|it| it.0 == first.0) {
                requests.extend(hosts.iter().map(|host| Location::on_gateway(entry_point, listener, host, mount)));
            }
        }
        requests.into_iter().filter(|request| location.covers(request))
    }
}
