//! What one of our objects does, read from the object itself: where it serves, and what it leans on.
//!
//! Wanted and present objects are read alike, so nothing has to be remembered between passes or across a restart.

use super::Surroundings;
use std::cell::OnceCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::{Profile, Profiles, Purpose};
use crate::api::gateway::HttpRouteSpec;
use crate::api::{Id, IngressPath, Key, Kind, Object, annotation};
use crate::model::{Conditions, Location, Mount, Record, SharedObject, Support, Team, Use, record};
use crate::values::Host;

pub struct ParsedObject<'a> {
    pub object: &'a Object,
    pub record: Record,
    /// The proxy that an Ingress is written for, if it is a known one.
    pub proxy: Option<&'static Profile>,
    profiles: Profiles,
    /// A hash of the annotations that may bear on a request.
    annotations_hash: OnceCell<u64>,
}

impl<'a> ParsedObject<'a> {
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
            profiles,
            annotations_hash: OnceCell::new(),
        }
    }

    pub fn class(&self) -> &'a str {
        self.object.class().unwrap_or_default()
    }

    pub fn hosts(&self) -> Vec<Host> {
        self.object.hosts()
    }

    /// For an Ingress whose record and rewrite do not say which proxy it is for.
    pub fn proxy_of_class(&self, around: &dyn Surroundings) -> Option<&'static Profile> {
        self.profiles.behind_class(self.object.class()?, around)
    }

    /// An HTTPRoute's record names no proxy, so it may be for any Gateway.
    pub fn possible_proxies(&self) -> Vec<&'static Profile> {
        match self.proxy {
            Some(proxy) => vec![proxy],
            None if self.object.kind == Kind::HttpRoute => {
                self.profiles.of_kind(Kind::HttpRoute).collect()
            }
            None => Vec::new(),
        }
    }

    pub fn locations(&self) -> Vec<Location> {
        let mut locations = Vec::new();
        for host in &self.hosts() {
            for mount in &self.record.mounts {
                let Some(spec) = self.object.http_route() else {
                    locations.push(self.proxy.unwrap_or(self.profiles.unknown).locate(
                        self.class(),
                        host,
                        mount,
                    ));
                    continue;
                };
                for parent in &spec.parent_refs {
                    locations.push(Location::on_parent(
                        parent,
                        self.object.key.namespace(),
                        host,
                        mount,
                    ));
                }
            }
        }
        locations
    }

    /// A hash of what an Ingress does on a host where it has these paths. Any annotation may guard or rewrite, apart from a few.
    pub fn effect_on_host(&self, paths: &[IngressPath]) -> u64 {
        let annotations = self.annotations_hash.get_or_init(|| {
            let all = self.object.meta.annotations.iter();
            hash(Vec::from_iter(all.filter(|(key, _)| {
                *key != annotation::CLASS && !record::is_bookkeeping(key)
            })))
        });
        hash((
            annotations,
            Vec::from_iter(paths.iter().filter(|path| !path.is_acme_challenge())),
        ))
    }

    /// The same for each mount of an HTTPRoute, which does the same on every host. Its policy may be in other objects.
    pub fn effects_of_mounts(&self) -> Vec<(&Mount, u64)> {
        let rules = self.object.http_route().map_or(&[][..], |spec| &spec.rules);
        let effect = |mount: &Mount| {
            hash((
                Vec::from_iter(rules.iter().filter(|rule| mount.has_rule(rule))),
                &self.record.policy,
            ))
        };
        self.record
            .mounts
            .iter()
            .map(|mount| (mount, effect(mount)))
            .collect()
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
        let is_route = self.object.kind == Kind::Ingress
            && self.record.host_rank.is_none()
            && !self.redirects();
        is_route
            || self
                .object
                .http_route()
                .is_some_and(|spec| spec.has_backends())
    }

    /// What the object is to routes, unless it is a route itself.
    pub fn provides(&self) -> Option<Support> {
        let key = &self.object.key;
        Some(match self.object.kind {
            Kind::OfProxy(_) | Kind::Service => Support::Own(self.object.id()),
            Kind::ReferenceGrant => Support::ReferenceGrant(key.clone()),
            Kind::Certificate => Support::Shared(SharedObject::Certificate(key.clone())),
            Kind::ListenerSet => Support::Shared(SharedObject::ListenerSet(key.clone())),
            _ if self.record.host_rank.is_some() => self.holder_of(self.hosts().first()?),
            _ => return None,
        })
    }

    /// The Ingress that has one of this one's hosts for all.
    pub fn holder_of(&self, host: &Host) -> Support {
        Support::Shared(SharedObject::Host(
            self.class().into(),
            host.as_str().into(),
        ))
    }

    /// That includes shared objects that others hold.
    pub fn needs(&self) -> Vec<Support> {
        let mut needs = Vec::new();
        for used in self.record.uses.iter().flat_map(|uses| &uses.everywhere) {
            if let Use::StandIn(service, _) = used {
                needs.push(Support::Own((Kind::Service, service.clone())));
            }
        }
        if let Some(proxy) = self.proxy {
            needs.extend(self.own_filters(proxy).into_iter().map(Support::Own));
            needs.extend((proxy.reader.needs)(self));
        }
        if let Some(spec) = self.object.http_route() {
            self.add_needs_of_http_route(spec, &mut needs);
        }
        needs
    }

    /// The filters that the operator wrote, among those that an Ingress lists.
    fn own_filters(&self, proxy: &Profile) -> Vec<Id> {
        let (Some(syntax), Some((_, list))) = (
            proxy.filters,
            proxy.find(Purpose::Filters, &self.object.meta.annotations),
        ) else {
            return Vec::new();
        };
        let owner = self
            .object
            .key
            .sibling(self.record.owner.as_ref().unwrap_or(&self.record.name));
        annotation::items(list)
            .filter_map(|name| (syntax.as_own)(name, &owner))
            .collect()
    }

    fn add_needs_of_http_route(&self, spec: &HttpRouteSpec, needs: &mut Vec<Support>) {
        let namespace = self.object.key.namespace();
        let own = |kind: &str, name: &String| {
            let known = self
                .profiles
                .kinds
                .iter()
                .find(|known| known.name() == kind && known.is_owned())?;
            Some(Support::Own((*known, name.clone())))
        };
        for rule in &spec.rules {
            for extension in rule
                .all_filters()
                .filter_map(|filter| filter.extension_ref.as_ref())
            {
                needs.extend(own(
                    extension.kind.as_deref().unwrap_or_default(),
                    &extension.name,
                ));
            }
            for backend in &rule.backend_refs {
                // A share of the gateway's requests has a Service of its own, and a filter on that.
                if !backend.filters.is_empty() {
                    needs.push(Support::Own((Kind::Service, backend.name.clone())));
                }
                if let Some(gateways) = &backend.namespace {
                    let grant = Support::ReferenceGrant(Team::reference_grant(
                        &Key::new(gateways, &backend.name),
                        namespace,
                    ));
                    if !needs.contains(&grant) {
                        needs.push(grant);
                    }
                }
            }
        }
        needs.extend(
            self.record
                .attached
                .iter()
                .filter_map(|(kind, name)| own(kind, name)),
        );
        for parent in &spec.parent_refs {
            if let (Kind::ListenerSet, key) = parent.target(namespace) {
                needs.push(Support::Shared(SharedObject::ListenerSet(key)));
            }
        }
    }
}

fn hash(what: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(what)
}
