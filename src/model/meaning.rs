//! What one of our objects does, read from the object itself: where it serves, and what it leans on.
//!
//! Wanted and present objects are read alike, so nothing has to be remembered between passes or across a restart.

use super::{Conditions, Location, Mount, Profile, Profiles, Purpose, Record, Team, Use};
use crate::api::{Id, Key, Kind, Object, traefik};

/// Something that several FunctionIngresses use, and one of them holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shared {
    /// The request for the certificate in this secret.
    Certificate(Key),
    /// The master Ingress of this class and host.
    Master(String, String),
    ListenerSet(Key),
}

/// An object without which a route does not work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Support {
    /// By the name that Ingresses use for it.
    Middleware(String),
    /// A policy that attaches to an HTTPRoute, by its kind and name.
    Attached(Id),
    /// A Service that stands for the gateway, for a team or for a variant's share, by its name.
    Service(String),
    ReferenceGrant(Key),
    Shared(Shared),
}

pub struct Meaning<'a> {
    pub object: &'a Object,
    pub record: Record,
    /// The proxy that an Ingress is written for, if it is a known one.
    pub proxy: Option<&'static Profile>,
}

impl<'a> Meaning<'a> {
    pub fn of(object: &'a Object, profiles: Profiles) -> Self {
        let record = Record::of(object).unwrap_or_default();
        // The incumbent records no proxy, but its rewrite gives that away.
        let rewrites = |proxy: &&Profile| proxy.rewrites(&object.meta.annotations).next().is_some();
        let proxy = match &record.proxy {
            Some(name) => profiles.named(name),
            None => profiles.of_kind(object.kind).find(rewrites),
        };
        Self {
            object,
            record,
            proxy,
        }
    }

    pub fn class(&self) -> &'a str {
        self.object.class().unwrap_or_default()
    }

    /// The empty name is any host.
    pub fn hosts(&self) -> Vec<&'a str> {
        let mut hosts: Vec<_> = match (self.object.ingress(), self.object.http_route()) {
            (Some(spec), _) => spec
                .rules
                .iter()
                .filter(|rule| rule.is_route())
                .map(|rule| &*rule.host)
                .collect(),
            (_, Some(spec)) if spec.hostnames.is_empty() => vec![""],
            (_, Some(spec)) => spec.hostnames.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        };
        hosts.dedup();
        hosts
    }

    pub fn locations(&self) -> Vec<Location> {
        let mut locations = Vec::new();
        for host in self.hosts() {
            for mount in &self.record.mounts {
                match self.object.http_route() {
                    None => {
                        locations.push(Location::on_class(self.class(), self.proxy, host, mount))
                    }
                    Some(spec) => locations.extend((spec.parent_refs.iter()).map(|parent| {
                        Location::on_parent(parent, self.object.key.namespace(), host, mount)
                    })),
                }
            }
        }
        locations
    }

    /// Its matches on methods and headers that would beat a longer path.
    pub fn outranking(&self) -> Vec<(Mount, Conditions)> {
        let rules = self.object.http_route().map_or(&[][..], |spec| &spec.rules);
        let of = |mount: &Mount| {
            Vec::from_iter(
                mount
                    .conditions_in(rules)
                    .into_iter()
                    .map(|it| (mount.clone(), it)),
            )
        };
        self.record.outranking.iter().flat_map(of).collect()
    }

    /// Whether it answers every request with a redirect.
    pub fn redirects(&self) -> bool {
        let mut filters = self
            .object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.rules)
            .flat_map(|it| &it.filters);
        self.record.redirects || filters.any(|filter| filter.request_redirect.is_some())
    }

    /// Whether any request gets through it to a back end.
    pub fn forwards(&self) -> bool {
        let is_route =
            self.object.kind == Kind::Ingress && self.record.master.is_none() && !self.redirects();
        is_route
            || self
                .object
                .http_route()
                .is_some_and(|spec| spec.has_backends())
    }

    pub fn is_minion(&self) -> bool {
        self.proxy
            .is_some_and(|proxy| proxy.is_minion(&self.object.meta.annotations))
    }

    /// What the object is to routes, unless it is a route itself.
    pub fn provides(&self) -> Option<Support> {
        let key = &self.object.key;
        Some(match self.object.kind {
            Kind::Middleware => Support::Middleware(traefik::reference_to(key)),
            Kind::Service => Support::Service(key.name().into()),
            Kind::ReferenceGrant => Support::ReferenceGrant(key.clone()),
            kind if Kind::ATTACHED.contains(&kind) => Support::Attached(self.object.id()),
            Kind::Certificate => Support::Shared(Shared::Certificate(key.clone())),
            Kind::ListenerSet => Support::Shared(Shared::ListenerSet(key.clone())),
            _ => self.record.master.and(self.masters().next())?,
        })
    }

    /// That includes users' Middlewares, and shared objects that others hold.
    pub fn needs(&self) -> Vec<Support> {
        let list = self
            .proxy
            .and_then(|proxy| proxy.find(Purpose::Middlewares, &self.object.meta.annotations));
        let middlewares = list
            .into_iter()
            .flat_map(|(_, list)| traefik::references(list));
        let parents = self
            .object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.parent_refs);
        let sets = parents.map(|parent| parent.target(self.object.key.namespace()));
        let sets = sets.filter(|(kind, _)| *kind == Kind::ListenerSet);
        let rules = || {
            self.object
                .http_route()
                .into_iter()
                .flat_map(|spec| &spec.rules)
        };
        let extensions = rules()
            .flat_map(|rule| rule.all_filters())
            .filter_map(|filter| filter.extension_ref.as_ref());
        let shares = rules()
            .flat_map(|rule| &rule.backend_refs)
            .filter(|backend| !backend.filters.is_empty());
        let attached = self.record.attached.iter().filter_map(|(kind, name)| {
            Some(Support::Attached((
                Kind::ATTACHED
                    .into_iter()
                    .find(|known| known.name() == kind)?,
                name.clone(),
            )))
        });
        (middlewares.map(|reference| Support::Middleware(reference.into())))
            .chain(extensions.map(|it| {
                Support::Middleware(traefik::reference_to(&self.object.key.sibling(&it.name)))
            }))
            .chain(attached)
            .chain(shares.map(|backend| Support::Service(backend.name.clone())))
            .chain(self.ways_to_gateway())
            .chain(sets.map(|(_, key)| Support::Shared(Shared::ListenerSet(key))))
            .chain(
                self.is_minion()
                    .then(|| self.masters())
                    .into_iter()
                    .flatten(),
            )
            .collect()
    }

    /// What a team's route needs to get to the gateway in another namespace.
    fn ways_to_gateway(&self) -> impl Iterator<Item = Support> {
        let used = self.record.uses.iter().flat_map(|uses| &uses.everywhere);
        let service = used.filter_map(|used| {
            if let Use::StandIn(name, _) = used {
                Some(name.clone())
            } else {
                None
            }
        });
        let rules = self
            .object
            .http_route()
            .into_iter()
            .flat_map(|spec| &spec.rules);
        let mut backends = rules.flat_map(|rule| &rule.backend_refs);
        let gateway =
            backends.find_map(|backend| Some(Key::new(backend.namespace.as_ref()?, &backend.name)));
        let grant =
            gateway.map(|gateway| Team::reference_grant(&gateway, self.object.key.namespace()));
        service
            .map(Support::Service)
            .chain(grant.map(Support::ReferenceGrant))
    }

    fn masters(&self) -> impl Iterator<Item = Support> {
        self.hosts()
            .into_iter()
            .map(|host| Support::Shared(Shared::Master(self.class().into(), host.into())))
    }
}
