//! What one object does, as far as the order of writes depends on it.

use std::sync::Arc;

use crate::api::{Id, Kind, Object};
use crate::model::{Conditions, Location, Mount, Specificity, Support};
use crate::served::{LoadedRoute, ParsedObject, Proxies};

/// What one object serves, needs and provides. The default is the effect of an object that does not exist.
#[derive(Default)]
pub struct Effect {
    /// The object's entries in the proxy's table. Only a route has any.
    pub loaded: Option<LoadedRoute>,
    pub serves: Vec<ServedLocation>,
    /// The mounts of those locations, in the case in which the user wrote them.
    pub mounts: Vec<Mount>,
    /// The object answers every request with a redirect.
    pub redirects: bool,
    /// The object's matches on methods and headers that would beat a longer path.
    pub outranking: Vec<(Mount, Conditions)>,
    pub exclusive_paths: Vec<ExclusivePath>,
    /// The objects without which this one does not work, such as the Middlewares that an Ingress lists.
    pub needs: Vec<Support>,
    /// The support that the object is to routes, unless it is a route itself.
    pub provides: Option<Support>,
    /// On an ingress-nginx canary, the main Ingress, whose requests it takes a part of.
    pub follows: Option<Id>,
    /// The object serves one location only until the route's own object can.
    pub is_temporary: bool,
}

/// A location that an object serves, and how.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct ServedLocation {
    pub location: Location,
    /// A hash of what becomes of a request there. Two objects that do the same there have the same hash.
    pub hash: u64,
}

/// A path that the proxy's webhook lets only one Ingress have at a time.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ExclusivePath {
    class: String,
    host: String,
    path: String,
}

impl Effect {
    /// Reads what an object does from the object alone, so that existing and wanted ones can be compared.
    pub fn of(object: &Arc<Object>, proxies: &Proxies) -> Self {
        Self::read(object, None, proxies)
    }

    /// Reads a temporary copy. However it is spelt, it does what the wanted object will do, so its entries get the hash
    /// of that object's.
    ///
    /// Otherwise a request that meets the copy would seem to meet an entry that is neither old nor wanted.
    pub fn of_copy(copy: &Arc<Object>, hash: u64, proxies: &Proxies) -> Self {
        Self::read(copy, Some(hash), proxies)
    }

    /// Reads an object's effect. With `wanted_hash`, each entry has that hash in place of its own.
    fn read(object: &Arc<Object>, wanted_hash: Option<u64>, proxies: &Proxies) -> Self {
        let parsed = ParsedObject::of(object, proxies.profiles);
        let main = parsed.record.follows.clone();
        let mut effect = Self {
            redirects: parsed.redirects(),
            outranking: parsed.outranking(),
            exclusive_paths: exclusive_paths(&parsed),
            needs: parsed.needs(),
            provides: parsed.provides(),
            follows: main.map(|name| (Kind::Ingress, name)),
            is_temporary: parsed.record.temporary,
            ..Self::default()
        };
        // A support, such as a Middleware, serves no location. Nor does a canary: it does nothing until the Ingress
        // that it follows is there, so it cannot stand in for that one.
        if !object.kind.is_route() || effect.follows.is_some() {
            return effect;
        }

        let loaded = LoadedRoute::with_effect(object.clone(), &parsed, proxies, wanted_hash);
        for location in parsed.locations() {
            let hash = loaded.effect_at(&location);
            effect.serves.push(ServedLocation { location, hash });
        }
        effect.loaded = Some(loaded);
        effect.mounts = parsed.record.mounts;
        effect
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.serves.iter().map(|served| &served.location)
    }

    pub fn has_location(&self, location: &Location) -> bool {
        self.locations().any(|own| own == location)
    }

    /// The specificity of the object's least specific location, such as that of `/` if it serves `/` and `/admin`.
    ///
    /// Writes are sorted by this, since that location is the one that could catch other routes' requests. It is `None`
    /// for an object that serves nothing.
    pub fn least_specificity(&self) -> Option<Specificity> {
        self.locations().map(Location::specificity).min()
    }
}

/// The paths of an Ingress that its proxy's webhook lets no other Ingress have. Only ingress-nginx declares any. The
/// order of writes has to free such a path before another Ingress takes it, or that write would be refused.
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
