//! What becomes of annotations on a proxy that does not read them. One that guards is never dropped, and the user is
//! told of any other.

mod by_hand;

use super::{policy, profiles, unknown};
use crate::api::{Kind, Labels};
use crate::model::{Obstacle, Place, Replacement, Report, Warning};
use crate::policy::{Field, Guarding};
use crate::resolve::{Class, Resolved};
use crate::served::{self, Filter, FilterEffect, ParsedObject, Profile, Purpose};

/// Each is an Event.
const MAX_WARNINGS: usize = 20;

/// Where the routes are to be served.
pub struct Destination<'a> {
    resolved: &'a Resolved<'a>,
    proxy: &'a Profile,
    /// `None` for a Gateway.
    class: Option<&'a Class>,
    /// The proxies of the Ingresses that the routes are leaving for it. `None` is an unknown one.
    left: Vec<Option<&'static Profile>>,
}

/// An annotation, as the proxy that it is for reads it.
struct Foreign {
    title: &'static str,
    guards: Guarding,
    /// The field of the spec that does the same.
    field: Option<&'static str>,
}

impl<'a> Destination<'a> {
    pub fn new(resolved: &'a Resolved<'a>, proxy: &'a Profile, class: Option<&'a Class>) -> Self {
        let destination = Self {
            resolved,
            proxy,
            class,
            left: Vec::new(),
        };
        let left = destination
            .routes()
            .filter(|old| old.object.kind == Kind::Ingress && destination.is_left(old));
        let mut left: Vec<_> = left.map(|old| old.proxy).collect();
        left.dedup_by_key(|proxy| proxy.map(|proxy| proxy.name));
        Self {
            left,
            ..destination
        }
    }

    /// Refuses routes that would lose a guard here, and warns of whatever else does nothing.
    pub fn check(&self, report: &mut Report) -> Result<(), Obstacle> {
        let Resolved { spec, filters, .. } = self.resolved;
        let has_guard = self.has_guard(&spec.annotations, &filters.listed);
        let place = self.name();
        let mut warnings = Vec::new();
        for (key, value) in &spec.annotations {
            let here = self.reads(key, value, &filters.listed);
            let Some(Foreign {
                title,
                guards,
                field,
            }) = self.foreign(key, value, &filters.listed)
            else {
                continue;
            };
            if guards != Guarding::No && here.is_none_or(|here| here == Guarding::No) && !has_guard
            {
                return Err(Obstacle::GuardLost {
                    key: key.clone(),
                    proxy: title,
                    place,
                    remedy: self.remedy(field),
                });
            }
            match (here, field) {
                (Some(_), _) if guards != Guarding::No && self.is_a_guess(key) => {
                    warnings.push(Warning::GuardOnlyIfServedBy {
                        key: key.to_string(),
                        place: place.clone(),
                        proxy: title,
                    })
                }
                (Some(_), _) => {}
                (None, Some(field)) => warnings.push(Warning::ForAnotherProxyWithField {
                    key: key.to_string(),
                    proxy: title,
                    place: place.clone(),
                    field,
                }),
                (None, None) => warnings.push(Warning::ForAnotherProxy {
                    key: key.to_string(),
                    proxy: title,
                    place: place.clone(),
                }),
            }
        }
        if !has_guard {
            self.routes()
                .filter(|old| self.is_left(old))
                .try_for_each(|old| self.check_move(&old))?;
        }
        if warnings.len() > MAX_WARNINGS {
            let more = warnings.drain(MAX_WARNINGS..).count();
            warnings.push(Warning::MoreForOtherProxies {
                more,
                place: place.clone(),
            });
        }
        warnings
            .into_iter()
            .for_each(|warning| report.warn(warning));
        Ok(())
    }

    fn routes(&self) -> impl Iterator<Item = ParsedObject<'_>> {
        let routes = self
            .resolved
            .own
            .iter()
            .filter(|object| object.kind.is_route());
        routes
            .map(|object| ParsedObject::of(object, profiles()))
            .filter(|parsed| !parsed.record.temporary)
    }

    /// Whether the routes are moving here from where `old` serves them.
    fn is_left(&self, old: &ParsedObject) -> bool {
        match (self.class, old.object.kind) {
            (None, kind) => kind == Kind::Ingress,
            (Some(class), Kind::Ingress) => {
                old.class() != class.name
                    || old.proxy.is_some_and(|proxy| proxy.name != self.proxy.name)
            }
            (Some(_), _) => self.resolved.spec.parents.is_empty(),
        }
    }

    fn has_guard(&self, annotations: &Labels, list: &[Filter]) -> bool {
        // A list that cannot be read is trusted, in this as in its rewrite.
        let is_trusted = self.resolved.filters.are_trusted
            && self.proxy.find(Purpose::Filters, annotations).is_some();
        is_trusted
            || policy::guards_every_route(self.resolved)
            || annotations
                .iter()
                .any(|(key, value)| self.reads(key, value, list) == Some(Guarding::Yes))
    }

    /// `None` if the annotation does nothing here.
    fn reads(&self, key: &str, value: &str, list: &[Filter]) -> Option<Guarding> {
        let Some(class) = self.class.filter(|_| self.proxy.name == Profile::UNKNOWN) else {
            return self
                .proxy
                .purpose_of(key)
                .map(|purpose| guards(purpose, value, list));
        };
        match self.foreign(key, value, list) {
            Some(foreign) if self.is_a_guess(key) => {
                (class.controller.is_none() && self.left.is_empty()).then_some(foreign.guards)
            }
            _ => Some(unknown::guards(key, value)),
        }
    }

    /// Whether an annotation is some other proxy's, unless that is the one behind an unknown class.
    fn is_a_guess(&self, key: &str) -> bool {
        let class = self.class.filter(|_| self.proxy.name == Profile::UNKNOWN);
        class.is_some_and(|class| unknown::is_anothers(key, class))
    }

    fn foreign(&self, key: &str, value: &str, list: &[Filter]) -> Option<Foreign> {
        let others = profiles()
            .of_kind(Kind::Ingress)
            .filter(|other| other.name != self.proxy.name);
        let declared = others.filter_map(|other| {
            let purpose = other.purpose_of(key)?;
            let listed =
                FilterEffect::of_all(list.iter().filter(|_| purpose == Purpose::Filters)).fields();
            let field = purpose.field().or(listed
                .iter()
                .max_by_key(|field| field.is_guard())
                .map(|field| field.path()));
            let is_lacking = |it: &Field| !self.proxy.features.policy.contains(it);
            let field = field.filter(|path| {
                !Field::ALL
                    .iter()
                    .any(|it| it.path() == *path && is_lacking(it))
            });
            Some(Foreign {
                title: other.title,
                guards: guards(purpose, value, list),
                field,
            })
        });
        let guessed = || {
            let (title, guards) = (unknown::title_of(key), unknown::guards(key, value));
            // Under any other domain, a word such as "auth" is most likely about something else.
            let may_be_a_proxys = self.class.is_none() || self.left.iter().any(Option::is_none);
            let title = title.or_else(|| {
                (guards != Guarding::No && may_be_a_proxys).then_some("another proxy")
            })?;
            self.proxy.purpose_of(key).is_none().then_some(Foreign {
                title,
                guards,
                field: None,
            })
        };
        declared
            .min_by_key(|foreign| (std::cmp::Reverse(foreign.guards), foreign.field.is_none()))
            .or_else(guessed)
    }

    fn name(&self) -> Place {
        match self.class {
            Some(class) if self.proxy.name == Profile::UNKNOWN => Place::Class(class.name.clone()),
            Some(class) => Place::ClassOf(class.name.clone(), self.proxy.title),
            None => Place::AnyHttpRoute,
        }
    }

    fn remedy(&self, field: Option<&'static str>) -> Replacement {
        match field {
            Some(field) => Replacement::Field(field),
            None if self.class.is_some() => Replacement::ProxysOwn,
            None => Replacement::GatewaysPolicy,
        }
    }
}

fn guards(purpose: Purpose, value: &str, list: &[Filter]) -> Guarding {
    served::guards::with_purpose(purpose, value, FilterEffect::of_all(list).guards())
}
