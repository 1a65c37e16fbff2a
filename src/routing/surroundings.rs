//! The objects that routes refer to.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::{Key, Kind, Object, Port, ServicePort, ServiceSpec, traefik};

#[derive(Default)]
pub struct Surroundings<'a> {
    /// By the name that Traefik gives each.
    pub(super) middlewares: BTreeMap<String, &'a Object>,
    /// Those that exist and cannot be read, by the same name.
    unreadable_middlewares: BTreeSet<String>,
    /// By the HTTPRoute that they attach to.
    pub(super) policies: BTreeMap<Key, Vec<&'a Object>>,
    services: BTreeMap<&'a Key, &'a ServiceSpec>,
    /// The kinds that could not be read, of which nothing is known to be missing.
    unread: Vec<Kind>,
}

impl<'a> Surroundings<'a> {
    pub fn new(objects: impl IntoIterator<Item = &'a Object>, unread: &[Kind]) -> Self {
        let mut all = Self {
            unread: unread.into(),
            ..Self::default()
        };
        for object in objects {
            if object.middleware().is_some() && object.unreadable.is_some() {
                all.unreadable_middlewares
                    .insert(traefik::reference_to(&object.key));
            } else if object.middleware().is_some() {
                all.middlewares
                    .insert(traefik::reference_to(&object.key), object);
            }
            for target in object
                .attached()
                .into_iter()
                .flat_map(|spec| &spec.target_refs)
            {
                all.policies
                    .entry(object.key.sibling(&target.name))
                    .or_default()
                    .push(object);
            }
            all.services
                .extend(object.service().map(|spec| (&object.key, spec)));
        }
        all
    }

    pub(super) fn lacks_service(&self, key: &Key) -> bool {
        !self.unread.contains(&Kind::Service) && !self.services.contains_key(key)
    }

    pub(super) fn lacks_port(&self, key: &Key, port: &Port) -> bool {
        let is_it = |listed: &ServicePort| {
            *port == Port::Number(listed.port)
                || listed.name.clone().map(Port::Name).as_ref() == Some(port)
        };
        self.services
            .get(key)
            .is_some_and(|spec| !spec.is_external_name() && !spec.ports.iter().any(is_it))
    }

    /// Traefik's other providers have Middlewares too, and those are not in the cluster.
    pub(super) fn lacks_middleware(&self, reference: &str) -> bool {
        reference.ends_with(traefik::PROVIDER)
            && !self.unread.contains(&Kind::Middleware)
            && !self.middlewares.contains_key(reference)
            && !self.unreadable_middlewares.contains(reference)
    }
}
