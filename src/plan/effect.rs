//! What one object does, as far as the order of writes depends on it.

use std::sync::Arc;

use crate::api::{Id, Kind, Object};
use crate::model::{Conditions, Location, Mount, Support};
use crate::served::{LoadedRoute, ParsedObject, Proxies};

#[derive(Default)]
pub struct Effect {
    /// Its entries in the proxy's table. Only a route has any.
    pub loaded: Option<LoadedRoute>,
    /// Each location that it serves, with a hash of what becomes of a request there.
    pub serves: Vec<(Location, u64)>,
    /// The mounts of those locations, in the case in which the user wrote them.
    pub mounts: Vec<Mount>,
    pub redirects: bool,
    /// Its matches on methods and headers that would beat a longer path.
    pub outranking: Vec<(Mount, Conditions)>,
    pub exclusive_paths: Vec<ExclusivePath>,
    pub needs: Vec<Support>,
    pub provides: Option<Support>,
    /// The Ingress whose requests it takes a part of, if it has no route of its own.
    pub follows: Option<Id>,
    pub is_temporary: bool,
}

/// A path that the proxy's webhook lets only one Ingress have at a time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExclusivePath {
    class: String,
    host: String,
    path: String,
}

impl Effect {
    pub fn of(object: &Arc<Object>, proxies: &Proxies) -> Self {
        Self::read(object, None, proxies)
    }

    /// For a temporary copy. However it is spelt, it does what the wanted object will do, which has this hash.
    pub fn of_copy(copy: &Arc<Object>, hash: u64, proxies: &Proxies) -> Self {
        Self::read(copy, Some(hash), proxies)
    }

    fn read(object: &Arc<Object>, hash: Option<u64>, proxies: &Proxies) -> Self {
        let parsed = ParsedObject::of(object, proxies.profiles);
        let mut effect = Self {
            redirects: parsed.redirects(),
            outranking: parsed.outranking(),
            exclusive_paths: exclusive_paths(&parsed),
            needs: parsed.needs(),
            provides: parsed.provides(),
            follows: parsed
                .record
                .follows
                .clone()
                .map(|name| (Kind::Ingress, name)),
            is_temporary: parsed.record.temporary,
            ..Self::default()
        };
        // One that follows another does nothing until that one is there, so it cannot stand in for it.
        if object.kind.is_route() && effect.follows.is_none() {
            let loaded = LoadedRoute::with(object.clone(), &parsed, proxies, |entry| {
                entry.effect = hash.unwrap_or(entry.effect);
            });
            for location in parsed.locations() {
                let hash = loaded.effect_at(&location);
                effect.serves.push((location, hash));
            }
            effect.loaded = Some(loaded);
            effect.mounts = parsed.record.mounts;
        }
        effect
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.serves.iter().map(|(location, _)| location)
    }

    pub fn has_location(&self, location: &Location) -> bool {
        self.locations().any(|own| own == location)
    }
}

fn exclusive_paths(parsed: &ParsedObject) -> Vec<ExclusivePath> {
    let Some(proxy) = parsed.proxy else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for (host, path) in (proxy.reader.exclusive_paths)(parsed.object) {
        paths.push(ExclusivePath {
            class: parsed.class().into(),
            host,
            path,
        });
    }
    paths
}
