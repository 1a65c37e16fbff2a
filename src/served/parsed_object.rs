//! What one of our objects does, read from the object itself: where it serves, and what it leans on.
//!
//! Wanted and present objects are read alike, so nothing has to be remembered between passes or across a restart.

use std::cell::OnceCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::{Profile, Profiles, Purpose, Surroundings};
use crate::api::gateway::{HttpRouteRule, HttpRouteSpec};
use crate::api::{Id, IngressPath, Key, Kind, Object, annotation};
use crate::model::{Conditions, Location, Mount, Record, SharedObject, Support, Team, Use, record};
use crate::values::Host;

/// An object, with its record parsed and its proxy looked up.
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
        let proxy = match &record.proxy {
            Some(name) => profiles.named(name),
            None => proxy_by_rewrite(object, profiles),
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

    /// The proxy of an Ingress's class, for when its record and its rewrite do not say which proxy it is for.
    pub fn proxy_of_class(&self, around: &dyn Surroundings) -> Option<&'static Profile> {
        self.profiles.behind_class(self.object.class()?, around)
    }

    /// The known proxies that may serve the object. An HTTPRoute's record names none, so it may be for any Gateway.
    pub fn possible_proxies(&self) -> Vec<&'static Profile> {
        match self.proxy {
            Some(proxy) => vec![proxy],
            None if self.object.kind == Kind::HttpRoute => {
                self.profiles.of_kind(Kind::HttpRoute).collect()
            }
            None => Vec::new(),
        }
    }

    /// Each mount on each host, on an Ingress's class or on each of an HTTPRoute's parents.
    pub fn locations(&self) -> Vec<Location> {
        let namespace = self.object.key.namespace();
        let proxy = self.proxy.unwrap_or(self.profiles.unknown);
        let mut locations = Vec::new();
        for host in &self.hosts() {
            for mount in &self.record.mounts {
                if let Some(spec) = self.object.http_route() {
                    for parent in &spec.parent_refs {
                        locations.push(Location::on_parent(parent, namespace, host, mount));
                    }
                } else {
                    locations.push(proxy.locate(self.class(), host, mount));
                }
            }
        }
        locations
    }

    /// A hash of what an Ingress does on a host where it has these paths.
    pub fn effect_on_host(&self, paths: &[IngressPath]) -> u64 {
        let annotations = self
            .annotations_hash
            .get_or_init(|| self.hash_annotations());
        let paths = Vec::from_iter(paths.iter().filter(|path| !path.is_acme_challenge()));
        hash((annotations, paths))
    }

    /// Hashes every annotation but the class and bookkeeping, since any other may guard or rewrite.
    fn hash_annotations(&self) -> u64 {
        let mut relevant = Vec::new();
        for (key, value) in &self.object.meta.annotations {
            if key != annotation::CLASS && !record::is_bookkeeping(key) {
                relevant.push((key, value));
            }
        }
        hash(relevant)
    }

    /// A hash of what an HTTPRoute does at each mount, which is the same on every host. Its policy may be in other
    /// objects, so the record's hash of that is included.
    pub fn effects_of_mounts(&self) -> Vec<(&Mount, u64)> {
        let mut effects = Vec::new();
        for mount in &self.record.mounts {
            let rules =
                Vec::from_iter(self.http_rules().iter().filter(|rule| mount.has_rule(rule)));
            effects.push((mount, hash((rules, &self.record.policy))));
        }
        effects
    }

    /// An HTTPRoute's rules. Any other object has none.
    fn http_rules(&self) -> &[HttpRouteRule] {
        match self.object.http_route() {
            Some(spec) => &spec.rules,
            None => &[],
        }
    }

    /// An HTTPRoute's matches on methods and headers that would beat a longer path.
    pub fn outranking(&self) -> Vec<(Mount, Conditions)> {
        let mut matches = Vec::new();
        for mount in &self.record.outranking {
            for conditions in mount.conditions_in(self.http_rules()) {
                matches.push((mount.clone(), conditions));
            }
        }
        matches
    }

    /// Whether the object answers every request with a redirect.
    pub fn redirects(&self) -> bool {
        let mut filters = self.http_rules().iter().flat_map(|rule| &rule.filters);
        self.record.redirects || filters.any(|filter| filter.request_redirect.is_some())
    }

    /// Whether any request gets through the object to a back end.
    pub fn forwards(&self) -> bool {
        if let Some(spec) = self.object.http_route() {
            return spec.has_backends();
        }
        let only_holds_host = self.record.host_rank.is_some();
        self.object.kind == Kind::Ingress && !only_holds_host && !self.redirects()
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

    /// The support that stands for the Ingress that holds a host of this class for all of that host's routes.
    pub fn holder_of(&self, host: &Host) -> Support {
        Support::Shared(SharedObject::Host(
            self.class().into(),
            host.as_str().into(),
        ))
    }

    /// The supports without which the route does not work, including shared objects that others hold.
    pub fn needs(&self) -> Vec<Support> {
        let mut needs = Vec::new();
        if let Some(uses) = &self.record.uses {
            for used in &uses.everywhere {
                if let Use::StandIn(service, _) = used {
                    needs.push(Support::Own((Kind::Service, service.clone())));
                }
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
        let Some(syntax) = proxy.filters else {
            return Vec::new();
        };
        let Some((_, list)) = proxy.annotation_for(Purpose::Filters, &self.object.meta.annotations)
        else {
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

    /// Adds what an HTTPRoute's rules refer to, the policies that attach to it, and the ListenerSets that it is on.
    fn add_needs_of_http_route(&self, spec: &HttpRouteSpec, needs: &mut Vec<Support>) {
        for rule in &spec.rules {
            self.add_needs_of_rule(rule, needs);
        }
        for (kind, name) in &self.record.attached {
            if let Some(policy) = self.own_support(kind, name) {
                needs.push(policy);
            }
        }
        for parent in &spec.parent_refs {
            if let (Kind::ListenerSet, key) = parent.target(self.object.key.namespace()) {
                needs.push(Support::Shared(SharedObject::ListenerSet(key)));
            }
        }
    }

    fn add_needs_of_rule(&self, rule: &HttpRouteRule, needs: &mut Vec<Support>) {
        for filter in rule.all_filters() {
            if let Some(extension) = &filter.extension_ref
                && let Some(support) = self.own_support(
                    extension.kind.as_deref().unwrap_or_default(),
                    &extension.name,
                )
            {
                needs.push(support);
            }
        }
        for backend in &rule.backend_refs {
            // A share of the gateway's requests has a Service of its own, and a filter on that.
            if !backend.filters.is_empty() {
                needs.push(Support::Own((Kind::Service, backend.name.clone())));
            }
            if let Some(namespace) = &backend.namespace {
                let service = Key::new(namespace, &backend.name);
                let grant = Support::ReferenceGrant(Team::reference_grant(
                    &service,
                    self.object.key.namespace(),
                ));
                if !needs.contains(&grant) {
                    needs.push(grant);
                }
            }
        }
    }

    /// The support of this kind and name, if the kind is one that a FunctionIngress can own.
    fn own_support(&self, kind_name: &str, name: &str) -> Option<Support> {
        let mut kinds = self.profiles.kinds.iter();
        let kind = kinds.find(|kind| kind.name() == kind_name && kind.is_owned())?;
        Some(Support::Own((*kind, name.to_owned())))
    }
}

/// The proxy that an object has a rewrite for. The incumbent records no proxy, but its rewrite gives that away.
fn proxy_by_rewrite(object: &Object, profiles: Profiles) -> Option<&'static Profile> {
    let annotations = &object.meta.annotations;
    profiles
        .of_kind(object.kind)
        .find(|proxy| proxy.rewrites(annotations).next().is_some())
}

fn hash(what: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(what)
}
