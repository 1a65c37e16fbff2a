//! The objects that should exist for a FunctionIngress.

use super::{Location, Reason, Record, Report};
use crate::api::{Id, Key, Kind, KindRole, Object, Spec};

/// What the proxy stage hands to the planner: the objects, and where they fall short of the spec.
#[derive(Default)]
pub struct Wanted {
    pub objects: Vec<WantedObject>,
    /// Where the spec has a route that the proxy cannot serve safely.
    pub unsupported: Vec<Location>,
    /// Where the spec has a route, and another FunctionIngress serves.
    pub lost: Vec<Location>,
    /// The locations in `lost` where the other FunctionIngress matches only some methods, so that nothing serves the
    /// rest as the spec says.
    pub lost_to_methods: Vec<Location>,
    /// Where something could not be made as the spec says.
    pub incomplete: IncompleteKinds,
    /// The spec has moved from Ingresses to HTTPRoutes, or the other way: the kind that it no longer asks for.
    pub retired: Option<Kind>,
    /// A Gateway lacks something, or has not accepted a shared object, so the HTTPRoutes may not serve.
    pub is_unattached: bool,
    /// An HTTPRoute has no back ends until its guard is accepted, so it cannot take another's place yet.
    pub has_closed_route: bool,
    /// Objects that do harm while they exist, and so go even if the last good objects otherwise stay.
    pub harmful: Vec<Id>,
    /// Another FunctionIngress is still creating an object that these need, so it is too early to write or report.
    pub awaits: Option<Key>,
}

/// An object as the operator would create it, before its record and owner are added.
pub struct WantedObject {
    pub object: Object,
    pub record: Record,
    /// The object's route has lost a conflict, so the object is not to be written.
    pub is_withheld: bool,
}

/// The kinds of route for which something is missing. Nothing that they serve may be taken away meanwhile.
#[derive(Clone, Copy, Default)]
pub struct IncompleteKinds {
    /// Ingresses go together with their filters, their Services, and the Ingresses that hold their hosts.
    pub ingresses: bool,
    /// HTTPRoutes go together with their ListenerSets, policies and Certificates.
    pub http_routes: bool,
}

impl Wanted {
    /// Gives what is wanted of a spec that says nothing usable: what was written before stays as it is. But once every
    /// route has been withdrawn for want of a grant, what they needed goes too.
    pub fn unknown(own: &[Object], report: &Report) -> Self {
        if report.reason() == Reason::NotAllowed && !own.iter().any(serves_a_route) {
            return Self::default();
        }
        Self {
            incomplete: IncompleteKinds::EVERYTHING,
            ..Self::default()
        }
    }

    /// Adds an object unless it is there already, since routes can share what they refer to.
    pub fn add(&mut self, object: Object) {
        for other in &self.objects {
            if other.object.kind == object.kind && other.object.key == object.key {
                return;
            }
        }
        self.objects.push(WantedObject {
            object,
            record: Record::default(),
            is_withheld: false,
        });
    }
}

/// Whether an object is an Ingress or an HTTPRoute, other than an Ingress that holds a host for all who share it.
fn serves_a_route(object: &Object) -> bool {
    object.kind.is_route() && Record::of(object).is_none_or(|record| record.host_rank.is_none())
}

impl WantedObject {
    /// Takes an HTTPRoute's back ends away.
    pub fn close(&mut self) {
        self.record.guards.clear();
        if let Spec::HttpRoute(spec) = &mut self.object.spec {
            spec.close();
        }
    }

    /// The secret for which this Ingress asks cert-manager.
    pub fn requested_secret(&self) -> Option<Key> {
        self.record.requested_secret(&self.object)
    }
}

impl IncompleteKinds {
    pub const EVERYTHING: Self = Self {
        ingresses: true,
        http_routes: true,
    };

    /// Whether objects of this kind go together with routes that are incomplete.
    pub fn covers(self, kind: Kind) -> bool {
        if Self::is_for_ingresses(kind) {
            self.ingresses
        } else {
            self.http_routes
        }
    }

    /// Notes that something of this kind is missing.
    pub fn set(&mut self, kind: Kind) {
        if Self::is_for_ingresses(kind) {
            self.ingresses = true;
        } else {
            self.http_routes = true;
        }
    }

    fn is_for_ingresses(kind: Kind) -> bool {
        matches!(kind, Kind::Ingress | Kind::Service) || kind.has_role(KindRole::Filter)
    }
}
