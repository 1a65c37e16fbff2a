//! The objects that routes refer to.

use std::collections::{BTreeMap, BTreeSet};

use crate::api::gateway::Reference;
use crate::api::{Key, Kind, Object, Port, ServicePort, ServiceSpec, envoy, traefik};

#[derive(Default)]
pub struct Surroundings<'a> {
    /// By the name that Traefik gives each.
    pub(super) middlewares: BTreeMap<String, &'a Object>,
    /// Those that exist and cannot be read, by the same name.
    unreadable_middlewares: BTreeSet<String>,
    /// By the HTTPRoute that they attach to.
    pub(super) policies: BTreeMap<Key, Vec<&'a Object>>,
    /// By their kind, and the Gateway and the listener that they attach to.
    on_gateways: BTreeMap<(Kind, Key, Option<String>), &'a Object>,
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
            if Kind::ON_GATEWAYS.contains(&object.kind) {
                for (gateway, listener) in envoy::gateways_of(object) {
                    // Of several, the oldest applies.
                    let known = all
                        .on_gateways
                        .entry((object.kind, gateway, listener))
                        .or_insert(object);
                    if object.meta.created < known.meta.created {
                        *known = object;
                    }
                }
            } else if let Some(spec) = object.attached() {
                let is_route =
                    |target: &&Reference| target.kind.as_deref() == Some(Kind::HttpRoute.name());
                for target in spec.target_refs.iter().filter(is_route) {
                    let route = object.key.sibling(&target.name);
                    all.policies.entry(route).or_default().push(object);
                }
            }
            all.services
                .extend(object.service().map(|spec| (&object.key, spec)));
        }
        all
    }

    /// The policies of a Gateway's own that apply on one listener. A listener's policy takes the place of the Gateway's.
    pub(super) fn policies_on(&self, gateway: &Key, listener: Option<&str>) -> Vec<&'a Object> {
        let find = |kind, listener: Option<&str>| {
            self.on_gateways
                .get(&(kind, gateway.clone(), listener.map(String::from)))
        };
        let closest = |kind| find(kind, listener).or(find(kind, None)).copied();
        Kind::ON_GATEWAYS.into_iter().filter_map(closest).collect()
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
