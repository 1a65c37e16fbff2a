//! The places where requests come in, and the routes that each serves.

use std::collections::BTreeMap;

use super::{
    ClassEvidence, ParsedObject, Profile, Profiles, Reader, Request, RoutingModel, Surroundings,
    listener,
};
use crate::api::gateway::{Listener, ParentReference};
use crate::api::{Capabilities, Key, Kind, Object};
use crate::model::{Record, acceptance};
use crate::values::Host;

/// An ingress class, or a Gateway.
pub struct Entrance<'a> {
    /// What messages call the entrance, such as `class nginx` or `Gateway infra/edge`.
    pub name: String,
    pub profile: &'static Profile,
    /// Whether its controller is one of those whose ways are known.
    pub is_known: bool,
    profiles: Profiles,
    /// An HTTPRoute is here once for each of its parents that leads to this Gateway.
    routes: Vec<EntranceRoute<'a>>,
    listeners: Vec<&'a Listener>,
    /// The Gateway's key. A class has none.
    gateway: Option<Key>,
}

/// One route on an entrance.
struct EntranceRoute<'a> {
    route: &'a Object,
    /// The listeners that take the route, or why it is not served. An Ingress needs none.
    listeners: Result<Vec<&'a Listener>, String>,
}

type ByName<'a> = BTreeMap<(Kind, Key), &'a Object>;

impl<'a> Entrance<'a> {
    /// Finds every entrance that has a route, in the order of their names.
    pub fn all(
        objects: &[&'a Object],
        profiles: Profiles,
        capabilities: &Capabilities,
    ) -> Vec<Self> {
        let mut by_name = ByName::new();
        for &object in objects {
            by_name.insert((object.kind, object.key.clone()), object);
        }
        let mut entrances = Self::classes(objects, &by_name, profiles, capabilities);
        entrances.append(&mut Self::gateways(objects, &by_name, profiles));
        entrances.into_values().collect()
    }

    /// An entrance for each class that an Ingress names. An Ingress that names none is added to them all.
    fn classes(
        objects: &[&'a Object],
        by_name: &ByName<'a>,
        profiles: Profiles,
        capabilities: &Capabilities,
    ) -> BTreeMap<String, Self> {
        let mut entrances = BTreeMap::new();
        let mut classless = Vec::new();
        for &route in objects {
            if route.kind != Kind::Ingress {
                continue;
            }
            let Some(class) = route.class() else {
                classless.push(route);
                continue;
            };
            let name = format!("class {class}");
            let entrance = entrances.entry(name.clone()).or_insert_with(|| {
                let profile = proxy_of_class(class, objects, by_name, profiles, capabilities);
                Self::new(name, profile, profiles, Kind::Ingress)
            });
            let listeners = Ok(Vec::new());
            entrance.routes.push(EntranceRoute { route, listeners });
        }
        for route in classless {
            for entrance in entrances.values_mut() {
                entrance.add_classless(route);
            }
        }
        entrances
    }

    fn add_classless(&mut self, route: &'a Object) {
        let listeners = if self.profile.matching.serves_classless {
            Ok(Vec::new())
        } else {
            Err(format!(
                "it names no class, and {} ignores such an Ingress by default",
                self.profile.title
            ))
        };
        self.routes.push(EntranceRoute { route, listeners });
    }

    /// An entrance for each Gateway that an HTTPRoute's parent leads to.
    fn gateways(
        objects: &[&'a Object],
        by_name: &ByName<'a>,
        profiles: Profiles,
    ) -> BTreeMap<String, Self> {
        let mut entrances = BTreeMap::new();
        for &route in objects {
            let Some(spec) = route.http_route() else {
                continue;
            };
            for parent in &spec.parent_refs {
                let (gateway, listeners) = attach(route, parent, by_name);
                let name = format!("Gateway {gateway}");
                let entrance = entrances.entry(name.clone()).or_insert_with(|| {
                    let profile = proxy_of_gateway(&gateway, by_name, profiles);
                    Self::new(name, profile, profiles, Kind::HttpRoute)
                });
                entrance.gateway = Some(gateway);
                if let Ok(listeners) = &listeners {
                    entrance.listeners.extend(listeners);
                }
                entrance.routes.push(EntranceRoute { route, listeners });
            }
        }
        entrances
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

    /// A model of the routes that could get a request. Without a request, it has all that are served.
    pub fn served<'s>(
        &self,
        request: Option<&Request>,
        around: &'s dyn Surroundings,
    ) -> RoutingModel<'s> {
        self.served_by(self.profile.reader, request, around)
    }

    /// A model of the same routes in the other proxy that may be serving them, with that proxy's title.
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
        for attachment in &self.routes {
            let is_served = match request {
                Some(request) => {
                    is_for(attachment.route, &request.host)
                        && self.why_unserved(attachment, request).is_none()
                }
                None => attachment.listeners.is_ok(),
            };
            if is_served {
                routes.push(attachment.route);
            }
        }
        routes.dedup_by_key(|route| &route.key);
        let mut served = RoutingModel::new(routes, self.profile, reader, self.profiles, around);
        let listener = request.and_then(|request| self.closest_listener(request));
        if let Some(gateway) = &self.gateway {
            let name = listener.map(|listener| listener.name.clone());
            served.listener = Some((gateway.clone(), name));
        }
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

    /// The routes for a request's host that cannot get it, each with why not.
    pub fn unserved(&self, request: &Request) -> Vec<(&'a Object, String)> {
        let mut unserved = Vec::new();
        for attachments in self.routes.chunk_by(|a, b| a.route.key == b.route.key) {
            // A route is served if any one of its parents serves it. If none does, the first gives the reason.
            if let [first, others @ ..] = attachments
                && is_for(first.route, &request.host)
                && let Some(why) = self.why_unserved(first, request)
                && others
                    .iter()
                    .all(|other| self.why_unserved(other, request).is_some())
            {
                unserved.push((first.route, why));
            }
        }
        unserved
    }

    /// Why a request cannot reach a route through one of its parents, if it cannot.
    fn why_unserved(&self, attachment: &EntranceRoute, request: &Request) -> Option<String> {
        let listeners = match &attachment.listeners {
            Ok(listeners) => listeners,
            Err(why) => return Some(why.clone()),
        };
        if attachment.route.kind != Kind::HttpRoute {
            return None;
        }
        if !listeners.iter().any(|listener| takes(listener, request)) {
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
        let is_on_closest = listeners
            .iter()
            .any(|listener| takes(listener, request) && listener.hostname == closest.hostname);
        if is_on_closest {
            return None;
        }
        Some(format!(
            "the request goes to the listener {}, and the route is on another",
            closest.name
        ))
    }
}

/// Whether a route may get requests for a host. An Ingress with no rules may have a default back end.
fn is_for(route: &Object, host: &Host) -> bool {
    let hosts = route.hosts();
    hosts.is_empty() || hosts.iter().any(|own| own.covers(host))
}

/// Whether a listener has a request's protocol, and covers its host.
fn takes(listener: &Listener, request: &Request) -> bool {
    listener.protocol.eq_ignore_ascii_case(request.scheme())
        && listener::host(listener).covers(&request.host)
}

/// The controller that an IngressClass or a GatewayClass names.
fn controller<'a>(kind: Kind, class: &str, by_name: &ByName<'a>) -> Option<&'a str> {
    let class = by_name.get(&(kind, Key::new("", class)))?;
    Some(&class.class_spec()?.controller)
}

/// The proxy of a class, going by its IngressClass and by what our Ingresses of that class were written for.
fn proxy_of_class(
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
    for ingress in objects {
        if ingress.class() != Some(class) {
            continue;
        }
        let Some(record) = Record::of(ingress) else {
            continue;
        };
        if let Some(recorded) = &record.proxy {
            evidence.recorded = profiles.named(recorded);
        } else if evidence.adopted.is_none() {
            evidence.adopted = ParsedObject::of(ingress, profiles).proxy;
        }
        if evidence.recorded.is_some() {
            break;
        }
    }
    profiles.of_class(&evidence, capabilities)
}

fn proxy_of_gateway(key: &Key, by_name: &ByName, profiles: Profiles) -> Option<&'static Profile> {
    let class = &by_name
        .get(&(Kind::Gateway, key.clone()))?
        .gateway()?
        .gateway_class_name;
    let controller = controller(Kind::GatewayClass, class, by_name)?;
    profiles.running_as(Kind::HttpRoute, controller)
}

/// The Gateway behind a parent, and either the listeners that take the route or why none does.
fn attach<'a>(
    route: &Object,
    parent: &ParentReference,
    by_name: &ByName<'a>,
) -> (Key, Result<Vec<&'a Listener>, String>) {
    let (kind, key) = parent.target(route.key.namespace());
    let Some((gateway, listeners)) = gateway_and_listeners(kind, &key, by_name) else {
        let why = format!("its parent, {} {key}, was not found", kind.name());
        return (key, Err(why));
    };
    if let Some(cause) = acceptance::refusal_by(route, parent) {
        let why = format!("{} {key} refused it: {cause}", kind.name());
        return (gateway, Err(why));
    }

    let mut admitting = Vec::new();
    for listener in listeners {
        if listener::is_selected_by(listener, parent.section_name.as_deref())
            && listener::allows(listener, key.namespace(), route.key.namespace())
        {
            admitting.push(listener);
        }
    }
    if admitting.is_empty() {
        let why = format!("no listener of {} {key} takes it", kind.name());
        return (gateway, Err(why));
    }
    (gateway, Ok(admitting))
}

/// Looks up a Gateway or a ListenerSet. Gives the Gateway that it is or belongs to, and its own listeners.
fn gateway_and_listeners<'a>(
    kind: Kind,
    key: &Key,
    by_name: &ByName<'a>,
) -> Option<(Key, &'a [Listener])> {
    let parent = *by_name.get(&(kind, key.clone()))?;
    if let Some(spec) = parent.gateway() {
        return Some((key.clone(), &spec.listeners));
    }
    let spec = parent.listener_set()?;
    let (_, gateway) = spec.parent_ref.target(key.namespace());
    Some((gateway, &spec.listeners))
}
