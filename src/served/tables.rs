//! One FunctionIngress's own routes, in a table for each class and listener that they are on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, ParsedObject, Profile, Profiles, Request, RequestPart, Table};
use crate::api::{Kind, Object};
use crate::model::{Conditions, Location, METHODS};
use crate::values::Host;

/// The proxy of each class, Gateway or ListenerSet.
pub struct Proxies {
    pub profiles: Profiles,
    /// `None` stands for a proxy that is not known.
    by_entry_point: BTreeMap<String, Option<&'static Profile>>,
}

/// A class, or a listener of a Gateway. Each has a table of its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListenerId {
    /// An ingress class, or the `namespace/name` of a Gateway or a ListenerSet.
    pub entry_point: String,
    /// The listener's name. It is empty for a class, and for all of the listeners that no route names.
    pub name: String,
}

/// One Ingress or HTTPRoute, as the proxy of each listener that it is on reads it.
#[derive(Clone)]
pub struct LoadedRoute {
    pub object: Arc<Object>,
    hosts: Vec<Host>,
    readings: Vec<Reading>,
}

/// The entries that the proxy of one listener makes of an object.
#[derive(Clone)]
struct Reading {
    listener: ListenerId,
    proxy: &'static Profile,
    entries: Arc<[Arc<Entry>]>,
}

/// A routing table for each class and listener.
#[derive(Clone, Default)]
pub struct Tables {
    by_listener: BTreeMap<ListenerId, ListenerTable>,
}

#[derive(Clone)]
struct ListenerTable {
    proxy: &'static Profile,
    table: Table,
}

impl ListenerId {
    /// Whether a route is served here if it is on this entry point and listener. An empty `listener` stands for all.
    fn serves(&self, entry_point: &str, listener: &str) -> bool {
        self.entry_point == entry_point && (listener.is_empty() || self.name == listener)
    }
}

impl Proxies {
    pub fn new(profiles: Profiles) -> Self {
        Self {
            profiles,
            by_entry_point: BTreeMap::new(),
        }
    }

    /// Notes which proxy serves an entry point. The first answer stands, so `find` is called only for a new one.
    pub fn note(&mut self, entry_point: &str, find: impl FnOnce() -> Option<&'static Profile>) {
        if !self.by_entry_point.contains_key(entry_point) {
            self.by_entry_point.insert(entry_point.into(), find());
        }
    }

    /// The proxy that reads a route on an entry point: the entry point's if that is known, or else the route's own.
    fn proxy_at(&self, entry_point: &str, parsed: &ParsedObject) -> &'static Profile {
        let known = self.by_entry_point.get(entry_point).copied().flatten();
        known
            .or(parsed.proxy)
            .unwrap_or(self.profiles.unknown_of(parsed.object.kind))
    }
}

impl LoadedRoute {
    pub fn of(object: Arc<Object>, parsed: &ParsedObject, proxies: &Proxies) -> Self {
        Self::with_effect(object, parsed, proxies, None)
    }

    /// Loads a route. With `effect`, each entry has that hash in place of its own.
    pub fn with_effect(
        object: Arc<Object>,
        parsed: &ParsedObject,
        proxies: &Proxies,
        effect: Option<u64>,
    ) -> Self {
        let mut readings: Vec<Reading> = Vec::new();
        for listener in listeners_of(&object) {
            let proxy = proxies.proxy_at(&listener.entry_point, parsed);
            // Listeners with the same proxy share their entries.
            let entries = match readings.iter().find(|other| other.proxy.name == proxy.name) {
                Some(reading) => reading.entries.clone(),
                None => read_entries(&object, parsed, proxy, effect),
            };
            readings.push(Reading {
                listener,
                proxy,
                entries,
            });
        }
        Self {
            hosts: object.hosts(),
            object,
            readings,
        }
    }

    /// The route's entries on one listener, if it is served there.
    fn entries_on(&self, listener: &ListenerId) -> Option<&[Arc<Entry>]> {
        for reading in &self.readings {
            if listener.serves(&reading.listener.entry_point, &reading.listener.name) {
                return Some(&reading.entries);
            }
        }
        None
    }

    /// The hash of what the route does at one of its locations.
    pub fn effect_at(&self, location: &Location) -> u64 {
        match self.entries().find(|entry| is_at(entry, location)) {
            Some(entry) => entry.effect,
            None => 0,
        }
    }

    /// The methods that any of the route's matches asks for.
    pub fn methods(&self) -> impl Iterator<Item = String> {
        let conditions = self.entries().flat_map(|entry| &entry.conditions);
        conditions
            .filter(|condition| condition.part == RequestPart::Method)
            .map(|condition| condition.value.clone())
    }

    fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.readings
            .iter()
            .flat_map(|reading| reading.entries.iter())
    }
}

/// The class of an Ingress, or the listeners that an HTTPRoute's parents name.
fn listeners_of(route: &Object) -> Vec<ListenerId> {
    let mut listeners = Vec::new();
    if route.kind == Kind::Ingress {
        listeners.push(ListenerId {
            entry_point: route.class().unwrap_or_default().to_owned(),
            name: String::new(),
        });
    }
    if let Some(spec) = route.http_route() {
        for parent in &spec.parent_refs {
            let (_, key) = parent.target(route.key.namespace());
            listeners.push(ListenerId {
                entry_point: key.to_string(),
                name: parent.section_name.clone().unwrap_or_default(),
            });
        }
    }
    listeners
}

fn read_entries(
    object: &Arc<Object>,
    parsed: &ParsedObject,
    proxy: &'static Profile,
    effect: Option<u64>,
) -> Arc<[Arc<Entry>]> {
    let mut entries = Entry::all_of(object, parsed, proxy, proxy.reader);
    if let Some(effect) = effect {
        for entry in &mut entries {
            entry.effect = effect;
        }
    }
    entries.into_iter().map(Arc::new).collect()
}

/// Whether an entry has a location's host and mount.
fn is_at(entry: &Entry, location: &Location) -> bool {
    let Some(mount) = &entry.mount else {
        return false;
    };
    if !entry.hosts.contains(&location.host) {
        return false;
    }
    *mount == location.mount
        || (entry.profile.matching.ignores_case && mount.in_lower_case() == location.mount)
}

impl Tables {
    /// Adds an empty table for each listener that these routes are on. That has to be done for every route before the
    /// first is inserted, since a route on all listeners goes into each of their tables.
    pub fn add_listeners<'a>(&mut self, routes: impl IntoIterator<Item = &'a LoadedRoute>) {
        for route in routes {
            for Reading {
                listener, proxy, ..
            } in &route.readings
            {
                if !self.by_listener.contains_key(listener) {
                    let table = Table::new(proxy.reader);
                    self.by_listener
                        .insert(listener.clone(), ListenerTable { proxy, table });
                }
            }
        }
    }

    pub fn insert(&mut self, route: &LoadedRoute) {
        for (listener, ListenerTable { table, .. }) in &mut self.by_listener {
            if let Some(entries) = route.entries_on(listener) {
                table.insert(&route.object, &route.hosts, entries);
            }
        }
    }

    pub fn remove(&mut self, route: &LoadedRoute) {
        for (listener, ListenerTable { table, .. }) in &mut self.by_listener {
            if let Some(entries) = route.entries_on(listener) {
                table.remove(&route.object, &route.hosts, entries);
            }
        }
    }

    /// The entries that may get a sample.
    pub fn route(&self, listener: &ListenerId, sample: &Request) -> Vec<Arc<Entry>> {
        match self.by_listener.get(listener) {
            Some(found) => found.table.route(sample, None),
            None => Vec::new(),
        }
    }

    /// Sums up a host's entries on one listener. Two hosts with the same digests route each path alike.
    pub fn digests(&self, listener: &ListenerId, host: &Host) -> Vec<u64> {
        match self.by_listener.get(listener) {
            Some(found) => found.table.digests(host),
            None => Vec::new(),
        }
    }

    /// Whether a request that no route of its own host matches goes on to a wildcard's routes.
    pub fn falls_through(&self, listener: &ListenerId) -> bool {
        self.by_listener
            .get(listener)
            .is_some_and(|known| known.table.reader.falls_through)
    }

    pub fn ignores_case(&self, listener: &ListenerId) -> bool {
        self.by_listener
            .get(listener)
            .is_some_and(|found| found.proxy.matching.ignores_case)
    }

    /// The listeners on which a route at this location is served.
    pub fn listeners_at(&self, location: &Location) -> Vec<&ListenerId> {
        self.by_listener
            .keys()
            .filter(|listener| listener.serves(&location.entry_point, &location.listener))
            .collect()
    }

    /// The entries that get a location's requests now, with any method. Of those that do the same, only one is given.
    pub fn catching(&self, location: &Location) -> Vec<Arc<Entry>> {
        let mut entries: Vec<Arc<Entry>> = Vec::new();
        for listener in self.listeners_at(location) {
            for method in METHODS {
                let conditions = Conditions {
                    method: Some(method.into()),
                    ..Conditions::default()
                };
                let sample = Request::sample(&location.host, &location.mount, &conditions);
                for entry in self.route(listener, &sample) {
                    if !entries.iter().any(|known| known.effect == entry.effect) {
                        entries.push(entry);
                    }
                }
            }
        }
        entries
    }
}
