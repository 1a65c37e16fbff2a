//! The places where requests come in, and the routes that each serves.

use std::collections::BTreeMap;

use super::{
    ClassEvidence, ParsedObject, Profile, Profiles, Reader, Request, RoutingModel, Surroundings,
    listener,
};
use crate::api::gateway::{Listener, ParentRef};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::model::{Record, acceptance};
use crate::values::Host;

/// An ingress class, or a Gateway.
pub struct Entrance<'a> {
    /// Such as `class nginx`, or `Gateway infra/edge`.
    pub name: String,
    pub profile: &'static Profile,
    /// Whether its controller is one of those whose ways are known.
    pub is_known: bool,
    profiles: Profiles,
    /// Each route, and the listeners that it is on. An Ingress needs none. An error says why it is not served.
    routes: Vec<(&'a Object, Result<Vec<&'a Listener>, String>)>,
    listeners: Vec<&'a Listener>,
    /// `None` for a class.
    gateway: Option<Key>,
}

type ByName<'a> = BTreeMap<(Kind, Key), &'a Object>;

impl<'a> Entrance<'a> {
    /// Those that have a route.
    pub fn all(
        objects: &[&'a Object],
        profiles: Profiles,
        capabilities: &Capabilities,
    ) -> Vec<Self> {
        let by_name: ByName = objects
            .iter()
            .map(|object| ((object.kind, object.key.clone()), *object))
            .collect();
        let mut all = BTreeMap::<String, Self>::new();
        for ingress in objects.iter().filter(|object| object.kind == Kind::Ingress) {
            let Some(class) = ingress.class() else {
                continue;
            };
            let name = format!("class {class}");
            let new = || {
                Self::new(
                    name.clone(),
                    of_class(class, objects, &by_name, profiles, capabilities),
                    profiles,
                    Kind::Ingress,
                )
            };
            all.entry(name.clone())
                .or_insert_with(new)
                .routes
                .push((ingress, Ok(Vec::new())));
        }
        for ingress in objects
            .iter()
            .filter(|object| object.kind == Kind::Ingress && object.class().is_none())
        {
            for entrance in all.values_mut() {
                let why = || {
                    format!(
                        "it names no class, and {} ignores such an Ingress by default",
                        entrance.profile.title
                    )
                };
                entrance.routes.push((
                    ingress,
                    entrance
                        .profile
                        .matching
                        .serves_classless
                        .then(Vec::new)
                        .ok_or_else(why),
                ));
            }
        }
        for route in objects {
            for parent in route
                .http_route()
                .into_iter()
                .flat_map(|spec| &spec.parent_refs)
            {
                let (gateway, listeners) = attach(route, parent, &by_name);
                let name = format!("Gateway {gateway}");
                let new = || {
                    Self::new(
                        name.clone(),
                        of_gateway(&gateway, &by_name, profiles),
                        profiles,
                        Kind::HttpRoute,
                    )
                };
                let entrance = all.entry(name.clone()).or_insert_with(new);
                entrance.gateway = Some(gateway.clone());
                entrance.listeners.extend(listeners.iter().flatten());
                entrance.routes.push((route, listeners));
            }
        }
        all.into_values().collect()
    }

    fn new(
        name: String,
        profile: Option<&'static Profile>,
        profiles: Profiles,
        kind: Kind,
    ) -> Self {
        Self {
            name,
            profile: profile.unwrap_or(profiles.unknown_of(kind)),
            profiles,
            is_known: profile.is_some(),
            routes: Vec::new(),
            listeners: Vec::new(),
            gateway: None,
        }
    }

    /// The routes that could get a request, or that could get any.
    pub fn served<'s>(
        &self,
        request: Option<&Request>,
        around: &'s dyn Surroundings,
    ) -> RoutingModel<'s> {
        self.served_by(self.profile.reader, request, around)
    }

    /// The same routes in the other proxy that may be serving them, with what that is called.
    pub fn twin<'s>(
        &self,
        request: &Request,
        around: &'s dyn Surroundings,
    ) -> Option<(&'static str, RoutingModel<'s>)> {
        let (title, reader) = self.profile.reader.twin?;
        Some((title, self.served_by(reader, Some(request), around)))
    }

    fn served_by<'s>(
        &self,
        reader: &'static Reader,
        request: Option<&Request>,
        around: &'s dyn Surroundings,
    ) -> RoutingModel<'s> {
        let mut routes = Vec::new();
        for (route, listeners) in &self.routes {
            let is_for_host = request.is_none_or(|request| is_for(route, &request.host));
            if is_for_host && self.why_not(route, listeners, request).is_none() {
                routes.push(*route);
            }
        }
        routes.dedup_by_key(|route| &route.key);
        let mut served = RoutingModel::new(routes, self.profile, reader, self.profiles, around);
        let listener = request.and_then(|request| self.closest_listener(request));
        served.listener = self
            .gateway
            .clone()
            .map(|gateway| (gateway, listener.map(|listener| listener.name.clone())));
        served
    }

    /// The listener whose hostname fits a request best.
    fn closest_listener(&self, request: &Request) -> Option<&'a Listener> {
        let able = self
            .listeners
            .iter()
            .copied()
            .filter(|listener| takes(listener, request));
        listener::closest(able, &request.host)
    }

    /// The other routes for the request's host, with why they are not served.
    pub fn unserved(&self, request: &Request) -> Vec<(&'a Object, String)> {
        let reasons = self
            .routes
            .chunk_by(|a, b| a.0.key == b.0.key)
            .filter_map(|by_parent| {
                let all = by_parent.iter().map(|(route, listeners)| {
                    Some((*route, self.why_not(route, listeners, Some(request))?))
                });
                all.collect::<Option<Vec<_>>>()?.into_iter().next()
            });
        reasons
            .filter(|(route, _)| is_for(route, &request.host))
            .collect()
    }

    fn why_not(
        &self,
        route: &&Object,
        on: &Result<Vec<&Listener>, String>,
        request: Option<&Request>,
    ) -> Option<String> {
        let (on, request) = match (on, request) {
            (Err(why), _) => return Some(why.clone()),
            (Ok(on), Some(request)) if route.kind == Kind::HttpRoute => (on, request),
            _ => return None,
        };
        let fits = |listener: &Listener| takes(listener, request);
        if !on.iter().any(|listener| fits(listener)) {
            return Some(format!(
                "it is on no {} listener for {}",
                request.scheme().to_uppercase(),
                request.host
            ));
        }
        if !self.profile.matching.isolates_listeners {
            return None;
        }
        let closest = self.closest_listener(request)?;
        let is_on_it = on
            .iter()
            .any(|listener| fits(listener) && listener.hostname == closest.hostname);
        (!is_on_it).then(|| {
            format!(
                "the request goes to the listener {}, and the route is on another",
                closest.name
            )
        })
    }
}

/// An Ingress with no rules may have a default back end.
fn is_for(route: &Object, host: &Host) -> bool {
    let hosts = route.hosts();
    hosts.is_empty() || hosts.iter().any(|own| own.covers(host))
}

fn takes(listener: &Listener, request: &Request) -> bool {
    listener.protocol.eq_ignore_ascii_case(request.scheme())
        && listener::host(listener).covers(&request.host)
}

fn controller<'a>(kind: Kind, class: &str, by_name: &ByName<'a>) -> Option<&'a str> {
    Some(
        &by_name
            .get(&(kind, Key::new("", class)))?
            .class_spec()?
            .controller,
    )
}

fn of_class(
    class: &str,
    objects: &[&Object],
    by_name: &ByName,
    profiles: Profiles,
    capabilities: &Capabilities,
) -> Option<&'static Profile> {
    let name = class.to_ascii_lowercase();
    let mut evidence = ClassEvidence {
        name: &name,
        controller: controller(Kind::IngressClass, class, by_name),
        ..ClassEvidence::default()
    };
    for ingress in objects
        .iter()
        .filter(|object| object.class() == Some(class))
    {
        match Record::of(ingress).map(|record| record.proxy) {
            Some(Some(recorded)) => evidence.recorded = profiles.named(&recorded),
            Some(None) => {
                evidence.adopted = evidence
                    .adopted
                    .or(ParsedObject::of(ingress, profiles).proxy)
            }
            None => {}
        }
        if evidence.recorded.is_some() {
            break;
        }
    }
    profiles.of_class(&evidence, capabilities)
}

fn of_gateway(key: &Key, by_name: &ByName, profiles: Profiles) -> Option<&'static Profile> {
    let class = &by_name
        .get(&(Kind::Gateway, key.clone()))?
        .gateway()?
        .gateway_class_name;
    let controller = controller(Kind::GatewayClass, class, by_name)?;
    profiles.running_as(Kind::HttpRoute, controller)
}

/// The Gateway behind a parent, and the listeners that take the route.
fn attach<'a>(
    route: &Object,
    parent: &ParentRef,
    by_name: &ByName<'a>,
) -> (Key, Result<Vec<&'a Listener>, String>) {
    let (kind, key) = parent.target(route.key.namespace());
    let found = by_name.get(&(kind, key.clone())).copied();
    let (gateway, listeners) = match (
        found.and_then(Object::gateway),
        found.and_then(Object::listener_set),
    ) {
        (Some(spec), _) => (key.clone(), &spec.listeners),
        (_, Some(spec)) => (spec.parent_ref.target(key.namespace()).1, &spec.listeners),
        _ => {
            return (
                key.clone(),
                Err(format!("its parent, {} {key}, was not found", kind.name())),
            );
        }
    };
    if let Some(cause) = acceptance::refusal_by(route, parent) {
        return (
            gateway,
            Err(format!("{} {key} refused it: {cause}", kind.name())),
        );
    }
    let admits = |listener: &&Listener| {
        let is_named = parent
            .section_name
            .as_ref()
            .is_none_or(|name| *name == listener.name);
        is_named && listener::admits(listener, key.namespace(), route.key.namespace())
    };
    let listeners = Vec::from_iter(listeners.iter().filter(admits));
    let none = || format!("no listener of {} {key} takes it", kind.name());
    (
        gateway,
        if listeners.is_empty() {
            Err(none())
        } else {
            Ok(listeners)
        },
    )
}
