//! One FunctionIngress's own routes, in a table for each class and listener that they are on.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, ParsedObject, Profile, Profiles, Request, RequestPart, Table};
use crate::api::{Kind, Object};
use crate::model::{Conditions, Location, METHODS};
use crate::values::Host;

/// The proxy of each class, Gateway or ListenerSet, by its name. `None` is one that is not known.
pub struct Proxies {
    pub profiles: Profiles,
    by_entry_point: BTreeMap<String, Option<&'static Profile>>,
}

/// An entry point, and one of its listeners or all that are not named elsewhere.
pub type ListenerId = (String, String);

/// One Ingress or HTTPRoute, as the proxy of each place that it is on reads it.
#[derive(Clone)]
pub struct LoadedRoute {
    pub object: Arc<Object>,
    hosts: Vec<Host>,
    on: Vec<Reading>,
}

/// The entries that the proxy of one place makes of an object.
#[derive(Clone)]
struct Reading {
    place: ListenerId,
    proxy: &'static Profile,
    entries: Arc<[Arc<Entry>]>,
}

#[derive(Clone, Default)]
pub struct Tables(BTreeMap<ListenerId, (&'static Profile, Table)>);

impl Proxies {
    pub fn new(profiles: Profiles) -> Self {
        Self {
            profiles,
            by_entry_point: BTreeMap::new(),
        }
    }

    /// The first answer for an entry point stands.
    pub fn note(&mut self, entry_point: &str, find: impl FnOnce() -> Option<&'static Profile>) {
        if !self.by_entry_point.contains_key(entry_point) {
            self.by_entry_point.insert(entry_point.into(), find());
        }
    }

    fn at(&self, entry_point: &str, parsed: &ParsedObject) -> &'static Profile {
        let known = self.by_entry_point.get(entry_point).copied().flatten();
        known
            .or(parsed.proxy)
            .unwrap_or(self.profiles.unknown_of(parsed.object.kind))
    }
}

impl LoadedRoute {
    pub fn of(object: Arc<Object>, parsed: &ParsedObject, proxies: &Proxies) -> Self {
        Self::with(object, parsed, proxies, |_| {})
    }

    /// `adjust` can change each entry.
    pub fn with(
        object: Arc<Object>,
        parsed: &ParsedObject,
        proxies: &Proxies,
        adjust: impl Fn(&mut Entry),
    ) -> Self {
        let mut places = Vec::new();
        if object.kind == Kind::Ingress {
            places.push((parsed.class().to_owned(), String::new()));
        }
        for parent in object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.parent_refs)
        {
            let (_, key) = parent.target(object.key.namespace());
            places.push((
                key.to_string(),
                parent.section_name.clone().unwrap_or_default(),
            ));
        }
        let mut on: Vec<Reading> = Vec::new();
        for place in places {
            let proxy = proxies.at(&place.0, parsed);
            let entries = match on.iter().find(|other| other.proxy.name == proxy.name) {
                Some(reading) => reading.entries.clone(),
                None => {
                    let mut entries = Entry::all_of(&object, parsed, proxy, proxy.reader);
                    entries.iter_mut().for_each(&adjust);
                    entries.into_iter().map(Arc::new).collect()
                }
            };
            on.push(Reading {
                place,
                proxy,
                entries,
            });
        }
        Self {
            hosts: object.hosts(),
            object,
            on,
        }
    }

    /// The hash of what it does at one of its locations.
    pub fn effect_at(&self, at: &Location) -> u64 {
        let is_there = |entry: &&Arc<Entry>| {
            entry.hosts.contains(&at.host)
                && entry.mount.as_ref().is_some_and(|mount| {
                    *mount == at.mount
                        || (entry.profile.matching.ignores_case
                            && mount.in_lower_case() == at.mount)
                })
        };
        self.entries()
            .find(is_there)
            .map_or(0, |entry| entry.effect)
    }

    /// The methods that any of its matches asks for.
    pub fn methods(&self) -> impl Iterator<Item = String> {
        let conditions = self.entries().flat_map(|entry| &entry.conditions);
        conditions
            .filter(|condition| condition.part == RequestPart::Method)
            .map(|condition| condition.value.clone())
    }

    fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.on.iter().flat_map(|reading| reading.entries.iter())
    }
}

impl Tables {
    /// Every place has to be known before the first route is inserted, since a route on all listeners is in each table.
    pub fn add_places<'a>(&mut self, routes: impl IntoIterator<Item = &'a LoadedRoute>) {
        for Reading { place, proxy, .. } in routes.into_iter().flat_map(|route| &route.on) {
            if !self.0.contains_key(place) {
                self.0
                    .insert(place.clone(), (proxy, Table::new(proxy.reader)));
            }
        }
    }

    pub fn insert(&mut self, route: &LoadedRoute) {
        self.for_each_of(route, |table, entries| {
            table.insert(&route.object, &route.hosts, entries)
        });
    }

    pub fn remove(&mut self, route: &LoadedRoute) {
        self.for_each_of(route, |table, entries| {
            table.remove(&route.object, &route.hosts, entries)
        });
    }

    fn for_each_of(&mut self, route: &LoadedRoute, change: impl Fn(&mut Table, &[Arc<Entry>])) {
        for ((entry_point, listener), (_, table)) in &mut self.0 {
            let is_there = |reading: &&Reading| {
                let (its_entry_point, its_listener) = &reading.place;
                its_entry_point == entry_point
                    && (its_listener.is_empty() || its_listener == listener)
            };
            if let Some(reading) = route.on.iter().find(is_there) {
                change(table, &reading.entries);
            }
        }
    }

    /// The entries that may get a sample.
    pub fn route(&self, place: &ListenerId, sample: &Request) -> Vec<Arc<Entry>> {
        self.0
            .get(place)
            .map(|(_, table)| table.route(sample, None))
            .unwrap_or_default()
    }

    /// Two hosts with the same digests route each path alike.
    pub fn digests(&self, place: &ListenerId, host: &Host) -> Vec<u64> {
        self.0
            .get(place)
            .map(|(_, table)| table.digests(host))
            .unwrap_or_default()
    }

    pub fn ignores_case(&self, place: &ListenerId) -> bool {
        self.0
            .get(place)
            .is_some_and(|(proxy, _)| proxy.matching.ignores_case)
    }

    /// The places where a route at this location is served.
    pub fn around(&self, at: &Location) -> Vec<&ListenerId> {
        let is_there = |(entry_point, listener): &&ListenerId| {
            *entry_point == at.entry_point && (at.listener.is_empty() || at.listener == *listener)
        };
        self.0.keys().filter(is_there).collect()
    }

    /// The entries that get a location's requests now, with any method.
    pub fn catching(&self, at: &Location) -> Vec<Arc<Entry>> {
        let mut entries: Vec<Arc<Entry>> = Vec::new();
        for place in self.around(at) {
            for method in METHODS {
                let conditions = Conditions {
                    method: Some(method.into()),
                    ..Conditions::default()
                };
                for entry in self.route(place, &Request::sample(&at.host, &at.mount, &conditions)) {
                    if !entries.iter().any(|known| known.effect == entry.effect) {
                        entries.push(entry);
                    }
                }
            }
        }
        entries
    }
}
