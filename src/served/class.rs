//! Which proxy serves a class.

use super::{Profile, Profiles, Surroundings};
use crate::api::{Capabilities, Key, Kind, Object};

/// All that is known about one ingress class.
#[derive(Default)]
pub struct ClassEvidence<'a> {
    /// The class's name, in lower case.
    pub name: &'a str,
    /// The IngressClass's `spec.controller`.
    pub controller: Option<&'a str>,
    /// The proxy that the user says it is.
    pub stated: Option<&'static Profile>,
    /// The proxy that one of our Ingresses of this class was written for. This is still known once the IngressClass
    /// has gone.
    pub recorded: Option<&'static Profile>,
    /// The proxy that an adopted Ingress's rewrite is for.
    pub adopted: Option<&'static Profile>,
}

impl Profiles {
    /// The proxy that serves a class. Its IngressClass decides, and without one, the best of the other evidence.
    pub fn of_class(
        self,
        evidence: &ClassEvidence,
        capabilities: &Capabilities,
    ) -> Option<&'static Profile> {
        if let Some(controller) = evidence.controller {
            return self
                .by_controller_or_name(controller, evidence.name)
                .map(newest_release);
        }
        let by_name = self.by_class_name(evidence.name);
        let proxy = evidence
            .stated
            .or(evidence.recorded)
            .or(by_name)
            .or(evidence.adopted)?;
        let newest = newest_release(proxy);
        // Once a route is written for the newer release, losing sight of its CRDs does not mean the older one.
        if evidence
            .recorded
            .is_some_and(|recorded| recorded.name == newest.name)
        {
            return Some(newest);
        }
        Some(self.release_meant(newest, capabilities))
    }

    /// An older release of a proxy, if the cluster is one on which that is meant, and otherwise the newest.
    fn release_meant(
        self,
        newest: &'static Profile,
        capabilities: &Capabilities,
    ) -> &'static Profile {
        for proxy in self.of_kind(Kind::Ingress) {
            if let Some(older_than) = proxy.older_than
                && older_than.newer.name == newest.name
                && (older_than.is_meant)(capabilities)
            {
                return proxy;
            }
        }
        newest
    }

    /// The proxy of a class about which only its name and its IngressClass are known.
    pub fn behind_class(self, class: &str, around: &dyn Surroundings) -> Option<&'static Profile> {
        let name = class.to_ascii_lowercase();
        let found = around.get(Kind::IngressClass, &Key::new("", &name)).found();
        match found.as_ref().and_then(Object::class_spec) {
            Some(spec) => self.by_controller_or_name(&spec.controller, &name),
            None => self.by_class_name(&name),
        }
    }

    fn by_controller_or_name(self, controller: &str, class: &str) -> Option<&'static Profile> {
        self.running_as(Kind::Ingress, controller)
            .or(self.by_class_name(class))
    }

    pub fn by_class_name(self, class: &str) -> Option<&'static Profile> {
        self.of_kind(Kind::Ingress)
            .find(|proxy| proxy.class == Some(class))
    }

    /// The proxy for routes of this kind whose IngressClass or GatewayClass names this controller.
    pub fn running_as(self, kind: Kind, controller: &str) -> Option<&'static Profile> {
        self.of_kind(kind).find(|proxy| proxy.runs_as(controller))
    }
}

fn newest_release(proxy: &'static Profile) -> &'static Profile {
    match proxy.older_than {
        Some(older_than) => older_than.newer,
        None => proxy,
    }
}
