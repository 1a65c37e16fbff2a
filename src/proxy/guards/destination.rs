//! The class or Gateway where the routes are to be served, and what an annotation means there and elsewhere.

use std::cmp::Reverse;

use crate::api::{Kind, Object};
use crate::model::{Place, Replacement};
use crate::policy::{Guarding, PolicyField};
use crate::proxy::registry::profiles;
use crate::proxy::{policy, unknown};
use crate::resolve::{Class, Resolved};
use crate::served::{self, Filter, FilterEffect, ParsedObject, Profile, Purpose};

/// Where the routes are to be served.
pub struct RouteDestination<'a> {
    pub(super) resolved: &'a Resolved<'a>,
    proxy: &'a Profile,
    /// `None` for a Gateway.
    class: Option<&'a Class>,
    /// The proxies of the Ingresses that the routes are leaving to come here. `None` is an unknown proxy.
    proxies_left: Vec<Option<&'static Profile>>,
}

/// An annotation that is for another proxy, as that proxy reads it.
pub(super) struct ForeignAnnotation {
    /// That proxy's title.
    pub proxy: &'static str,
    pub guarding: Guarding,
    /// The field of the spec that does the same at the destination.
    pub field: Option<&'static str>,
}

impl<'a> RouteDestination<'a> {
    pub fn on_class(resolved: &'a Resolved<'a>, proxy: &'a Profile, class: &'a Class) -> Self {
        Self::new(resolved, proxy, Some(class))
    }

    pub fn on_gateway(resolved: &'a Resolved<'a>, proxy: &'a Profile) -> Self {
        Self::new(resolved, proxy, None)
    }

    fn new(resolved: &'a Resolved<'a>, proxy: &'a Profile, class: Option<&'a Class>) -> Self {
        let mut destination = Self {
            resolved,
            proxy,
            class,
            proxies_left: Vec::new(),
        };
        for old in lasting_routes(resolved.own) {
            if old.object.kind == Kind::Ingress && destination.is_move_from(&old) {
                destination.proxies_left.push(old.proxy);
            }
        }
        destination
    }

    /// Whether the routes are moving here from where `old` serves them.
    pub(super) fn is_move_from(&self, old: &ParsedObject) -> bool {
        let is_ingress = old.object.kind == Kind::Ingress;
        match self.class {
            None => is_ingress,
            Some(class) if is_ingress => {
                old.class() != class.name
                    || old.proxy.is_some_and(|proxy| proxy.name != self.proxy.name)
            }
            Some(_) => self.resolved.spec.parents.is_empty(),
        }
    }

    /// Whether the spec guards every route here, by its policies or by its annotations.
    pub(super) fn spec_has_guard(&self) -> bool {
        let Resolved { spec, filters, .. } = self.resolved;
        // A list that cannot be read is trusted, in this as in its rewrite.
        let has_trusted_list = filters.are_trusted
            && self
                .proxy
                .annotation_for(Purpose::Filters, &spec.annotations)
                .is_some();
        if has_trusted_list || policy::guards_every_route(self.resolved) {
            return true;
        }
        let mut annotations = spec.annotations.iter();
        annotations.any(|(key, value)| {
            self.guarding_here(key, value, &filters.listed) == Some(Guarding::Yes)
        })
    }

    /// Whether an annotation guards the routes here. Gives `None` if it does nothing here at all. `filters` are those
    /// that it lists, if it is a list.
    pub(super) fn guarding_here(
        &self,
        key: &str,
        value: &str,
        filters: &[Filter],
    ) -> Option<Guarding> {
        let Some(class) = self.class_of_unknown_proxy() else {
            let purpose = self.proxy.purpose_of(key)?;
            return Some(guarding(purpose, value, filters));
        };
        if self.is_a_guess(key)
            && let Some(foreign) = self.as_foreign(key, value, filters)
        {
            let may_be_that_proxy = class.controller.is_none() && self.proxies_left.is_empty();
            return if may_be_that_proxy {
                Some(foreign.guarding)
            } else {
                None
            };
        }
        Some(unknown::guarding(key, value))
    }

    /// Whether an annotation is some other proxy's, and so works only if that proxy is the one behind an unknown class.
    pub(super) fn is_a_guess(&self, key: &str) -> bool {
        match self.class_of_unknown_proxy() {
            Some(class) => unknown::is_for_another_proxy(key, class),
            None => false,
        }
    }

    fn class_of_unknown_proxy(&self) -> Option<&'a Class> {
        if self.proxy.name == Profile::UNKNOWN {
            self.class
        } else {
            None
        }
    }

    /// What an annotation means to another ingress controller, if any reads it. Of several, the one for which it is
    /// most of a guard counts, and then one for which a field does the same.
    pub(super) fn as_foreign(
        &self,
        key: &str,
        value: &str,
        filters: &[Filter],
    ) -> Option<ForeignAnnotation> {
        let mut readings = Vec::new();
        for other in profiles().of_kind(Kind::Ingress) {
            if other.name != self.proxy.name
                && let Some(purpose) = other.purpose_of(key)
            {
                readings.push(ForeignAnnotation {
                    proxy: other.title,
                    guarding: guarding(purpose, value, filters),
                    field: self.field_for(purpose, filters),
                });
            }
        }
        if readings.is_empty() {
            return self.guess_foreign(key, value);
        }
        readings
            .into_iter()
            .min_by_key(|reading| (Reverse(reading.guarding), reading.field.is_none()))
    }

    /// The field that does the same as an annotation with this purpose, unless the proxy here cannot apply it.
    fn field_for(&self, purpose: Purpose, filters: &[Filter]) -> Option<&'static str> {
        let path = match purpose.field() {
            Some(path) => path,
            None if purpose == Purpose::Filters => {
                let fields = FilterEffect::of_all(filters).fields();
                fields.iter().max_by_key(|field| field.is_guard())?.path()
            }
            None => return None,
        };
        for field in PolicyField::ALL {
            if field.path() == path && !self.proxy.features.policy.contains(&field) {
                return None;
            }
        }
        Some(path)
    }

    /// What an annotation that no known proxy declares is likely to mean to some other.
    fn guess_foreign(&self, key: &str, value: &str) -> Option<ForeignAnnotation> {
        if self.proxy.purpose_of(key).is_some() {
            return None;
        }
        let guarding = unknown::guarding(key, value);
        // Under a domain that is no controller's, a word such as "auth" is most likely about something else.
        let may_be_a_proxys = self.class.is_none() || self.proxies_left.iter().any(Option::is_none);
        let proxy = match unknown::title_of(key) {
            Some(title) => title,
            None if guarding != Guarding::No && may_be_a_proxys => "another proxy",
            None => return None,
        };
        Some(ForeignAnnotation {
            proxy,
            guarding,
            field: None,
        })
    }

    /// The destination as messages name it.
    pub(super) fn place(&self) -> Place {
        match self.class {
            Some(class) if self.proxy.name == Profile::UNKNOWN => Place::Class(class.name.clone()),
            Some(class) => Place::ClassOf(class.name.clone(), self.proxy.title),
            None => Place::AnyHttpRoute,
        }
    }

    /// What to use here instead of a guard that would be lost. `field` is the one that does the same, if any does.
    pub(super) fn remedy(&self, field: Option<&'static str>) -> Replacement {
        match field {
            Some(field) => Replacement::Field(field),
            None if self.class.is_some() => Replacement::ProxysOwn,
            None => Replacement::GatewaysPolicy,
        }
    }
}

/// The Ingresses and HTTPRoutes among a FunctionIngress's objects, apart from temporary ones.
pub(super) fn lasting_routes(own: &[Object]) -> impl Iterator<Item = ParsedObject<'_>> {
    let routes = own.iter().filter(|object| object.kind.is_route());
    routes
        .map(|object| ParsedObject::of(object, profiles()))
        .filter(|parsed| !parsed.record.temporary)
}

fn guarding(purpose: Purpose, value: &str, filters: &[Filter]) -> Guarding {
    served::guards::with_purpose(purpose, value, FilterEffect::of_all(filters).guards())
}
