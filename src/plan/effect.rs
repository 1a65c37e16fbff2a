//! What an object does to requests, in a form that can be compared.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::api::{Id, Kind, Object, annotation};
use crate::model::{
    Conditions, Location, Meaning, Mount, Profile, Profiles, Purpose, Support, Threat, record,
};

/// What becomes of a request at one location.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Behaviour {
    /// With a hash of the back end, the rewrite and the guards.
    Forwards(u64),
    /// With a hash of where to.
    Redirects(u64),
    /// Another FunctionIngress serves the location.
    Theirs,
    /// The spec has a route there that nothing can serve, or that has lost to one for only some methods.
    Unsupported,
}

#[derive(Clone, Default)]
pub struct Effect {
    pub serves: Vec<(Location, Behaviour)>,
    /// The class, host and path of each entry that no other Ingress may have at the same time.
    pub unique_paths: Vec<[String; 3]>,
    pub needs: Vec<Support>,
    pub provides: Option<Support>,
    pub is_temporary: bool,
    /// For a canary, the Ingress whose requests it takes.
    pub main: Option<Id>,
    /// It would match more than it should if any route on its host were rewritten.
    pub is_plain: bool,
    /// Its matches on methods and headers that would beat a longer path.
    pub outranking: Vec<(Mount, Conditions)>,
}

impl Effect {
    pub fn of(object: &Object, profiles: Profiles) -> Self {
        let meaning = Meaning::of(object, profiles);
        let paths = |host: &str| -> Vec<_> {
            let rules = object
                .ingress()
                .into_iter()
                .flat_map(|spec| &spec.rules)
                .filter(|rule| rule.host == host);
            rules
                .flat_map(|rule| &rule.paths)
                .filter(|path| !path.is_acme_challenge())
                .collect()
        };
        // Any annotation may guard or rewrite, apart from these.
        let is_inert = |key: &str| key == annotation::CLASS || is_bookkeeping(key);
        let annotations = hash(Vec::from_iter(
            object
                .meta
                .annotations
                .iter()
                .filter(|(key, _)| !is_inert(key)),
        ));
        let kind = if meaning.redirects() {
            Behaviour::Redirects
        } else {
            Behaviour::Forwards
        };
        // An HTTPRoute does the same on every host and parent. Its policy may be in objects that attach to it.
        let mut of_mounts = BTreeMap::new();
        let mut behaviour = |location: &Location| match object.http_route() {
            Some(spec) => *of_mounts.entry(location.mount.clone()).or_insert_with(|| {
                let rules = Vec::from_iter(
                    spec.rules
                        .iter()
                        .filter(|rule| location.mount.has_rule(rule)),
                );
                hash((rules, &meaning.record.policy))
            }),
            None => hash((annotations, paths(&location.host))),
        };

        let mut unique_paths = Vec::new();
        let checking = meaning
            .proxy
            .filter(|proxy| proxy.matching.refuses_duplicates.is_some());
        if checking.is_some_and(|proxy| {
            proxy
                .find(Purpose::Canary, &object.meta.annotations)
                .is_none()
        }) {
            for host in meaning.hosts() {
                let texts = paths(host).into_iter().filter_map(|path| path.path.clone());
                unique_paths.extend(texts.map(|path| [meaning.class().into(), host.into(), path]));
            }
        }
        let threats = |proxy: &Profile, at: &Location| match paths(&at.host)[..] {
            [path] if !at.mount.is_root() => (proxy.matching.threats)(path, &at.mount),
            _ => Vec::new(),
        };
        // A canary does nothing until the route's own Ingress is there, so it cannot stand in for that.
        let locations = if meaning.record.canary_of.is_some() {
            Vec::new()
        } else {
            meaning.locations()
        };
        let mut all = meaning
            .proxy
            .iter()
            .zip(locations.first())
            .flat_map(|(proxy, at)| threats(proxy, at));
        let is_plain = all.any(|threat| matches!(threat, Threat::AnyRewrite));
        let serves = locations.into_iter().map(|location| {
            let behaviour = kind(behaviour(&location));
            (location, behaviour)
        });
        Self {
            serves: serves.collect(),
            unique_paths,
            needs: meaning.needs(),
            provides: meaning.provides(),
            is_temporary: meaning.record.temporary,
            main: meaning
                .record
                .canary_of
                .clone()
                .map(|name| (Kind::Ingress, name)),
            is_plain,
            outranking: meaning.outranking(),
        }
    }

    pub fn locations(&self) -> impl Iterator<Item = &Location> {
        self.serves.iter().map(|(location, _)| location)
    }
}

/// Whether an annotation is about the object's owner or its certificate, and not about its requests.
pub fn is_bookkeeping(key: &str) -> bool {
    [record::ANNOTATION, record::INCUMBENT_ANNOTATION].contains(&key)
        || annotation::FOR_CERTIFICATES.contains(&key)
}

fn hash(what: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(what)
}
