//! A routing table: which location gets a request, and what becomes of it there.
//!
//! A request is itself written as a location, and stands for all those that nothing more specific would get.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;
use std::mem::discriminant;

use super::effect::Behaviour;
use crate::model::{Location, Mount};

/// By entry point, listener, host and mount, so that a search need not spell out each location that it tries.
#[derive(Clone, Default)]
pub struct Table(BTreeMap<String, BTreeMap<String, BTreeMap<String, Mounts>>>);

/// Where several objects serve one location, the proxy may pick any of them.
type Mounts = BTreeMap<Mount, Vec<Behaviour>>;

/// The location that gets a request, on all listeners, and what may become of the request there.
#[derive(Default)]
pub struct Answer {
    pub location: Option<Location>,
    pub behaviours: Vec<Behaviour>,
}

impl Table {
    pub fn replace(&mut self, old: &[(Location, Behaviour)], new: &[(Location, Behaviour)]) {
        for (location, behaviour) in old {
            let all = self.at_mut(location);
            if let Some(at) = all.iter().position(|found| found == behaviour) {
                all.swap_remove(at);
            }
        }
        for (location, behaviour) in new {
            self.at_mut(location).push(*behaviour);
        }
    }

    /// The behaviours at exactly this location.
    pub fn at(
        &self,
        Location {
            entry_point,
            listener,
            host,
            mount,
        }: &Location,
    ) -> &[Behaviour] {
        self.mounts(entry_point, listener, host)
            .and_then(|mounts| mounts.get(mount))
            .map_or(&[], Vec::as_slice)
    }

    /// The most specific host wins, and on it the longest mount.
    pub fn answer(
        &self,
        Location {
            entry_point,
            listener,
            host,
            mount,
        }: &Location,
    ) -> Answer {
        let wildcards = host
            .match_indices('.')
            .map(|(at, _)| Cow::from(["*", &host[at..]].concat()));
        for host in once(host.into()).chain(wildcards).chain(["".into()]) {
            let on_all = if listener.is_empty() {
                None
            } else {
                self.mounts(entry_point, "", &host)
            };
            let places = [self.mounts(entry_point, listener, &host), on_all];
            if places.iter().all(Option::is_none) {
                continue;
            }
            let above = mount
                .ancestors()
                .map(|path| Cow::Owned(Mount::Prefix(path.into())));
            for mount in once(Cow::Borrowed(mount)).chain(above) {
                let found = places
                    .iter()
                    .flatten()
                    .filter_map(|mounts| mounts.get(&*mount));
                let behaviours = Vec::from_iter(found.flatten().copied());
                if !behaviours.is_empty() {
                    return Answer {
                        location: Some(Location::on_gateway(entry_point, "", &host, &mount)),
                        behaviours,
                    };
                }
            }
        }
        Answer::default()
    }

    fn mounts(&self, entry_point: &str, listener: &str, host: &str) -> Option<&Mounts> {
        self.0.get(entry_point)?.get(listener)?.get(host)
    }

    fn at_mut(&mut self, location: &Location) -> &mut Vec<Behaviour> {
        let Location {
            entry_point,
            listener,
            host,
            mount,
        } = location.clone();
        let hosts = self
            .0
            .entry(entry_point)
            .or_default()
            .entry(listener)
            .or_default();
        hosts.entry(host).or_default().entry(mount).or_default()
    }
}

impl Answer {
    /// Whether a request that gets this answer may well get `other`'s behaviour.
    pub fn includes(&self, other: &Self) -> bool {
        self.behaviours
            .iter()
            .any(|behaviour| other.behaviours.contains(behaviour))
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
    pub fn for_tables(tables: [&Table; 2]) -> Self {
        let mut all = Self::default();
        for (entry_point, listeners) in tables.into_iter().flat_map(|table| &table.0) {
            for (listener, hosts) in listeners {
                all.listeners
                    .insert((entry_point.clone(), listener.clone()));
                all.hosts.extend(hosts.keys().cloned());
                all.mounts
                    .extend(hosts.values().flat_map(Mounts::keys).cloned());
            }
        }
        all
    }

    /// One on each host of each listener.
    pub fn for_mount(&self, mount: &Mount) -> impl Iterator<Item = Location> {
        let places = self
            .listeners
            .iter()
            .flat_map(|listener| self.hosts.iter().map(move |host| (listener, host)));
        places.map(|((entry_point, listener), host)| {
            Location::on_gateway(entry_point, listener, host, mount)
        })
    }

    /// Those that `location` could get.
    pub fn under(&self, location: &Location) -> impl Iterator<Item = Location> {
        let hosts: Vec<_> = self
            .hosts
            .iter()
            .filter(|host| Location::host_covers(&location.host, host))
            .collect();
        let (mut requests, first) = (Vec::new(), (location.entry_point.clone(), String::new()));
        for mount in self
            .starting_as(&location.mount)
            .filter(|mount| location.mount.covers(mount))
        {
            for (entry_point, listener) in self
                .listeners
                .range(first.clone()..)
                .take_while(|it| it.0 == first.0)
            {
                requests.extend(
                    hosts
                        .iter()
                        .map(|host| Location::on_gateway(entry_point, listener, host, mount)),
                );
            }
        }
        requests
            .into_iter()
            .filter(|request| location.covers(request))
    }

    /// The mounts of any type whose text starts with this one's.
    fn starting_as(&self, mount: &Mount) -> impl Iterator<Item = &Mount> {
        let (Mount::Prefix(start) | Mount::Exact(start) | Mount::Regex(start)) = mount;
        [Mount::Prefix, Mount::Exact, Mount::Regex]
            .into_iter()
            .flat_map(move |of_type| {
                let first = of_type(start.clone());
                let wanted = discriminant(&first);
                self.mounts.range(first..).take_while(move |it| {
                    discriminant(*it) == wanted && it.path().starts_with(start)
                })
            })
    }
}
